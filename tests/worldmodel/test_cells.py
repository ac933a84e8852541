"""A world's own grids, with channels or with any integers, are read as frames and written back."""

import numpy as np
import pytest
import toy_worlds as toys
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from toy_worlds import accuracy, live, teach

from rulegym.worldmodel import SymbolicWorldModel, Theory
from rulegym.worldmodel.table import HELD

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


def test_doors_of_a_hue_that_was_never_seen_open_to_the_key_of_that_hue_alone():
    model, _ = live(world := toys.Unlocking(hues=(0, 1)), 600)
    model, right = model.frozen(), []
    world.hues = 2, 3
    world.start("####### #..d..# #d@o..# #.....# #######")
    world.things, world.facing = {(3, 2): (5, 2, 0), (1, 2): (4, 3, 2), (3, 1): (4, 2, 2)}, 0
    model.reset(world.frame())
    turn = "left", "left"
    for meaning in "take", *turn, "open", *turn, "forward", "left", "open", "forward":
        right.append(teach(model, world, world.keys[meaning]).right)
    assert (world.hero, world.things[1, 2]) == ((3, 1), (4, 3, 2))
    assert all(right), str(model.theory)
    assert model.theory.cells[model.state.register(HELD)] == (5, 2, 0)


@pytest.mark.parametrize("build", [toys.Unlocking, toys.Stacked])
def test_a_theory_of_cells_is_read_back_and_predicts_alike(build):
    theory = live(build(), 300)[0].theory
    read = Theory.parse(str(theory))
    assert read == theory == Theory.from_dict(theory.to_dict())
    assert accuracy(live(build(), 100, SymbolicWorldModel(read).frozen())[1]) >= 0.95, str(theory)
