"""A world's own grids, with channels or with any integers, are read as frames and written back."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from rulegym.worldmodel import SymbolicWorldModel, Theory

CELLS = {
    "channels": np.array([[1, 0, 0], [10, 0, 3]], np.uint8),
    "one channel": np.array([[-7], [900]]),
    "one-hot": np.array([[False, False], [False, True]]),
    "negative": np.array([0, -1], np.int8),
}


def corridor(cells, here):
    return cells[np.eye(9, dtype=int)[[here]]]


@settings(max_examples=25)
@given(st.sampled_from([(), (1,), (3,)]), st.data())
def test_writing_undoes_reading_whatever_came_before(channels, data):
    model = SymbolicWorldModel()
    for _ in range(3):
        grid = data.draw(arrays(np.int64, (2, 3, *channels), elements=st.integers(-2, 5)))
        model.reset(grid)
        frame = model.read(grid)
        assert (frame.dtype, frame.shape) == (np.uint8, (2, 3))
        assert np.array_equal(model.read(frame), frame)
        assert np.array_equal(model.write(frame), grid)
    assert Theory.parse(str(model.theory)) == model.theory


@pytest.mark.parametrize("name", CELLS)
def test_a_saved_theory_predicts_in_the_worlds_own_form(name, tmp_path):
    model, here, cells = SymbolicWorldModel(), 3, CELLS[name]
    model.reset(corridor(cells, here))
    for key in (0, 0, 1, 1, 1):
        here += 1 if key else -1
        model.learn(key, corridor(cells, here))
    model.theory.save(tmp_path / "theory.txt")
    fresh = SymbolicWorldModel(Theory.load(tmp_path / "theory.txt"))
    fresh.reset(corridor(cells, 0))
    assert fresh.predict(1).dtype == cells.dtype
    assert np.array_equal(fresh.predict(1), corridor(cells, 1)), str(model.theory)


def test_a_grid_of_another_form_is_refused():
    model = SymbolicWorldModel()
    model.reset(np.zeros((4, 4, 3), int))
    with pytest.raises(ValueError, match="has 3 channels, not 2"):
        model.reset(np.zeros((4, 4, 2), int))
    with pytest.raises(ValueError, match="value 5 stands for no cell"):
        model.reset(np.full((4, 4), 5))
    with pytest.raises(ValueError, match="at most 256 distinct cells"):
        model.reset(np.arange(900).reshape(10, 30, 3))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("The values from 0 up stand for (1, 2) and (1, 2).", "each listed once"),
        ("The values from 0 up stand for (1, 2) and 3.", "different numbers of channels"),
        ("The values from 0 up stand for (1, 2).\nAnything (1, 3) vanishes.", "no value stands"),
    ],
)
def test_a_mistake_about_the_cells_is_named(text, cause):
    with pytest.raises(ValueError, match=cause):
        Theory.parse(text)
