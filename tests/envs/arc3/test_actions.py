import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulegym.envs.arc3.actions import ACTION_COUNT, available_in, decode, encode, mask_of
from rulegym.envs.errors import InputError


def test_indices_are_laid_out_as_published():
    assert ACTION_COUNT == 4103
    assert [decode(index)[0] for index in range(8)] == [0, 1, 2, 3, 4, 5, 7, 6]
    assert decode(7 + 64 * 40 + 12) == (6, 12, 40)
    assert all(encode(decode(index)) == index for index in range(ACTION_COUNT))


@pytest.mark.parametrize("index", [np.int64(100), np.uint16(100), np.array(100)])
def test_numpy_integers_decode_to_python_ints(index):
    assert [type(part) for part in decode(index)] == [int] * 3


@pytest.mark.parametrize("action", [(6, 64, 0), (6, 0, -1), (8, 0, 0)])
def test_impossible_actions_are_refused(action):
    with pytest.raises(InputError):
        encode(action)


@pytest.mark.parametrize("index", [-1, 4103, 1.5, (6, 1, 1), "ACTION1"])
def test_impossible_indices_are_refused(index):
    with pytest.raises(InputError, match="0 to 4102"):
        decode(index)


@given(st.sets(st.integers(1, 7)))
def test_a_mask_allows_reset_and_exactly_the_available_actions(available):
    mask = mask_of(available)
    assert {decode(index)[0] for index in np.flatnonzero(mask)[:9]} == {0} | available
    assert mask[7:].sum() == (4096 if 6 in available else 0)
    assert available_in(mask) == tuple(sorted(available))
