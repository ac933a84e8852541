import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from rulegym.agents.llm.text import CHARACTERS, GridWriter, write

grids = arrays(
    np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=5), elements=st.integers(0, 9)
)


def test_a_grid_is_rows_of_digits():
    assert "".join(CHARACTERS[c] for c in write(np.array([[1, 0], [9, 2]]))) == "10\n92."


@given(grids)
def test_any_grid_that_fits_can_be_written(grid):
    writer = GridWriter(5)
    for character in write(grid):
        assert not writer.done
        assert writer.allowed()[character]
        writer.add(character)
    assert writer.done
    assert np.array_equal(writer.grid, grid)


@given(st.randoms(), st.integers(1, 4))
def test_any_allowed_choices_end_in_a_rectangle_that_fits(random, largest):
    writer = GridWriter(largest)
    for _ in range(largest * (largest + 1)):
        writer.add(random.choice(np.flatnonzero(writer.allowed()).tolist()))
    assert writer.done
    assert 1 <= min(writer.grid.shape) <= max(writer.grid.shape) <= largest
