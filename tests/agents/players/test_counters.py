import math

import numpy as np
import pytest
from arc3_fixtures import board
from hypothesis import given
from hypothesis import strategies as st
from player_driving import watch

from rulegym.agents.players.counters import Counters


def with_bar(spent, row=63, thickness=1):
    return board((11, 0, row, 64, thickness), (3, 64 - spent, row, spent, thickness))


@given(st.floats(0.4, 4), st.sampled_from([0, 30, 61]), st.integers(1, 3), st.integers(0, 3))
def test_a_bar_is_masked_wherever_it_lies_and_whatever_its_rate(rate, row, thickness, turns):
    frames = [np.rot90(with_bar(round(rate * n), row, thickness), turns) for n in range(15)]
    assert np.array_equal(watch(frames).mask, frames[0] == 11)


@pytest.mark.parametrize("row", [0, 30])
def test_a_small_thing_that_walks_in_a_line_is_not_masked(row):
    assert not watch([board((9, 2 * n, row, 2, 2)) for n in range(20)]).mask.any()


def test_an_arm_that_one_button_extends_is_not_masked():
    counters = Counters()
    for n in range(1, 12):
        counters.learn(board((9, 5, 30, 3 * n, 3)), (6, 9, 50), board((9, 5, 30, 3 * n + 3, 3)))
    assert not counters.mask.any()


def test_the_budget_counts_once_an_empty_bar_has_ended_a_life():
    frames = [with_bar(4 * n) for n in range(17)]
    counters = watch(frames[:16])
    assert not counters.ran_out(frames[5], 1, frames[6], lost=True)
    assert counters.actions_left(frames[6]) == math.inf
    assert counters.ran_out(frames[15], 1, frames[16], lost=True)
    assert counters.actions_left(frames[6]) == 10
