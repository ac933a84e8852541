import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import ndimage
from toy_worlds import HERO, Maze

from rulegym.worldmodel import State
from rulegym.worldmodel.perception import columns as c
from rulegym.worldmodel.perception.segmentation import label
from rulegym.worldmodel.transition import perceive

coarse = arrays(np.uint8, (8, 8), elements=st.integers(0, 3)).map(
    lambda grid: grid.repeat(8, 0).repeat(8, 1)
)
places = st.tuples(st.integers(0, 60), st.integers(0, 60))


def follow(state, action, frame):
    seen = perceive(state, action, frame)
    return state.after(action, seen.moves, seen.scene, seen.readings, {}), seen


def with_hero(x, y):
    frame = np.zeros((64, 64), np.uint8)
    frame[y : y + 4, x : x + 4] = HERO
    return frame


@given(arrays(np.int8, (12, 12), elements=st.integers(-1, 2)), st.booleans())
def test_labelling_agrees_with_scipy(keys, diagonal):
    labels, count = label(keys, diagonal)
    structure = np.ones((3, 3)) if diagonal else None
    assert count == sum(ndimage.label(keys == key, structure)[1] for key in range(3))
    assert np.array_equal(labels < 0, keys < 0)


@given(st.lists(st.tuples(st.integers(1, 7), coarse), min_size=2, max_size=6))
def test_the_layers_always_draw_the_frame_that_was_seen(steps):
    state = State.begin(steps[0][1])
    for number, frame in steps[1:]:
        state, _ = follow(state, (number, 0, 0), frame)
        assert np.array_equal(state.frame, frame)


@given(places, places)
def test_a_sprite_of_two_colours_moves_as_one(start, end):
    _, seen = follow(State.begin(with_hero(*start)), (5, 0, 0), with_hero(*end))
    vector = end[0] - start[0], end[1] - start[1]
    assert list(seen.moves.values()) == ([vector] if start != end else [])
    assert np.array_equal(seen.moved.board, with_hero(*end))


def test_the_backdrop_is_remembered_beneath_a_mover():
    world = Maze("#####  #@,.#  #####")
    rug = world.frame() == 10
    state, _ = follow(State.begin(world.frame()), (4, 0, 0), world.step((4, 0, 0)))
    assert not (state.frame == 10).any()
    assert (state.scene.backdrop[rug] == 10).all()


@pytest.mark.parametrize("row", ["#@.$..#", "#@$...#"])
def test_a_pusher_and_its_load_stay_two_things(row):
    world = Maze(f"#######  {row}  #######")
    state = State.begin(world.frame())
    for _ in range(3):
        state, _ = follow(state, (4, 0, 0), world.step((4, 0, 0)))
    assert sorted(e.colours for e in state.entities if e.kind == "mover") == [
        1 << 9 | 1 << 12,
        1 << 7 | 1 << 13,
    ]
    assert state.scene.entities.rows[state.scene.pilot, c.COLOURS] == 1 << 9 | 1 << 12


def test_a_bar_is_kept_apart_from_the_board():
    world = Maze(budget=32)
    start = State.begin(world.frame())
    state, seen = follow(start, (5, 0, 0), world.step((5, 0, 0)))
    ((bar, spent),) = state.readings.items()
    assert (bar.length, bar.thickness, spent) == (64, 1, 2)
    assert not seen.changed
    assert np.array_equal(state.board, start.board)
