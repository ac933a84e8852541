"""A world's own grids, with channels or with any integers, are read as frames and written back."""

import numpy as np
import pytest
import toy_worlds as toys
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from toy_worlds import accuracy, live, teach

from rulegym.agents.models import load_model
from rulegym.worldmodel import SymbolicWorldModel, Theory

CELLS = {
    "channels": np.array([[1, 0, 0], [10, 0, 3]], np.uint8),
    "one channel": np.array([[-7], [900]]),
    "one-hot": np.array([[False, False], [False, True]]),
    "negative": np.array([0, -1], np.int8),
}


def corridor(cells, here):
    return cells[np.eye(9, dtype=int)[[here]]]


@st.composite
def grids(draw, channels):
    """Small numbers in any type, which look like the model's own values, or some large ones."""
    dtype, numbers = draw(
        st.sampled_from(
            [
                *((dtype, [0, 1, 2, 5]) for dtype in (np.uint8, np.uint16, np.int32)),
                (np.uint16, [0, 1, 255, 256, 2048]),
                (np.int32, [-2, 0, 3, 2**31 - 1, 1_234_567_890]),
            ]
        )
    )
    return draw(arrays(dtype, (2, 3, *channels), elements=st.sampled_from(numbers)))


LIVES = st.sampled_from([(), (), (1,), (3,)]).flatmap(lambda n: st.lists(grids(n), max_size=5))


@settings(max_examples=60)
@given(LIVES)
def test_writing_undoes_reading_whatever_came_before_or_after(life):
    model, frames = SymbolicWorldModel(), []
    for grid in life:
        frames.append(model.read(grid))
        written = model.write(frames[-1])
        assert written.tolist() == grid.tolist()
        assert written.dtype == grid.dtype
    assert [model.write(frame).tolist() for frame in frames] == [grid.tolist() for grid in life]
    assert Theory.parse(str(model.theory)) == model.theory


def painted(here, first):
    """A walker in a corridor, under 20 rows of cells that all differ from each other."""
    grid = np.arange(first, first + 21 * 20).reshape(21, 20)
    grid[0] = np.where(np.arange(20) == here, 5000, 5001)
    return grid[::-1]


@pytest.mark.parametrize("form", [np.int32, lambda grid: np.stack(np.divmod(grid, 50), axis=-1)])
@pytest.mark.parametrize("name", ["symbolic", "patch"])
def test_a_board_of_hundreds_of_distinct_cells_is_learned(name, form):
    model = SymbolicWorldModel() if name == "symbolic" else load_model(name)
    model.reset(form(painted(3, 0)))
    for here in range(4, 9):
        model.learn(1, form(painted(here, 0)))
    model.reset(form(painted(4, 0)))
    assert np.array_equal(model.predict(1), form(painted(5, 0)))
    if name == "symbolic":
        model = SymbolicWorldModel(Theory.parse(str(model.theory)))
        model.reset(form(painted(12, 1000)))
        assert np.array_equal(model.predict(1), form(painted(13, 1000)))


def test_a_game_is_learned_as_well_after_thousands_of_other_cells():
    model = SymbolicWorldModel()
    model.read(np.arange(-3800, 0).reshape(50, 76))
    assert accuracy(live(toys.Pushing(), 120, model)[1][60:]) >= 0.9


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
    with pytest.raises(ValueError, match=r"with 3 channels, and this grid.* has 2 channels"):
        model.reset(np.zeros((4, 4, 2), int))
    with pytest.raises(ValueError, match="at most 4,096 distinct cells"):
        model.reset(np.arange(64 * 64 * 3).reshape(64, 64, 3))


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.int64])
@pytest.mark.parametrize(
    ("text", "shape", "cause"),
    [
        ("Each cell has 2 channels, which are layers.", (4, 4), "2 channels.* has no channels"),
        ("Each cell has 2 channels, which are layers.", (4, 4, 1), "2 channels.* has 1 channel"),
        ("Anything blue vanishes.", (4, 4, 3), "with no channels.* has 3 channels"),
    ],
)
def test_a_theory_of_other_channels_is_refused_at_reset(text, shape, cause, dtype):
    with pytest.raises(ValueError, match=cause):
        SymbolicWorldModel(Theory.parse(text)).reset(np.zeros(shape, dtype))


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


@pytest.mark.parametrize("build", [toys.Unlocking, toys.Stacked])
def test_a_theory_of_cells_is_read_back_and_predicts_alike(build):
    theory = live(build(), 300)[0].theory
    read = Theory.parse(str(theory))
    assert read == theory == Theory.from_dict(theory.to_dict())
    assert accuracy(live(build(), 100, SymbolicWorldModel(read).frozen())[1]) >= 0.95, str(theory)
