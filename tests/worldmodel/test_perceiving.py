"""What the model makes of frames, before any law: cells, things, movers and bars."""

import numpy as np
import pytest
import toy_worlds as toys
from hypothesis import example, given
from hypothesis import strategies as st
from toy_worlds import RIGHT

from rulegym.worldmodel import SymbolicWorldModel, Theory
from rulegym.worldmodel.boards.lattice import Lattice, find_lattice

places = st.tuples(st.integers(0, 60), st.integers(0, 60))


def watch(world, plan, *ways):
    model = SymbolicWorldModel()
    model.reset(world.start(plan))
    for way in ways:
        toys.teach(model, world, world.keys[way])
    return model


def movers(state):
    return sorted(entity[:4] for entity in state.entities if entity.kind == "mover")


@given(st.integers(0, 2**32), st.integers(2, 6), st.integers(0, 7), st.integers(0, 7))
def test_the_pitch_and_offset_of_an_enlarged_grid_are_found(seed, pitch, left, top):
    """Only a frame of more than 32 pixels a side is taken to have a margin."""
    cells = np.random.default_rng(seed).integers(4, size=(17, 18), dtype=np.uint8)
    frame = np.pad(cells.repeat(pitch, 0).repeat(pitch, 1), ((top, 0), (left, 0)))
    assert find_lattice(frame) == Lattice(pitch, left % pitch, top % pitch)


@pytest.mark.parametrize("pitch", [1, 2, 3, 4, 7])
def test_the_pitch_of_a_room_with_only_a_hero_is_found_wherever_it_stands(pitch):
    world = toys.Walking(pitch=pitch, scattered_tiles="")
    assert {find_lattice(world.start()).pitch for _ in range(40)} == {pitch}


def test_noise_has_no_lattice():
    assert find_lattice(np.random.default_rng(0).integers(4, size=(64, 64))).pitch == 1


@pytest.mark.xfail(
    reason="One long jump is not taken for a move.", raises=AssertionError, strict=True
)
@example((0, 0), (0, 13))
@given(places, places)
def test_a_sprite_of_two_colours_moves_as_one(start, end):
    model, frames = SymbolicWorldModel(), np.zeros((2, 64, 64), int)
    for frame, (x, y) in zip(frames, (start, end), strict=True):
        frame[y : y + 4, x : x + 4] = [[12], [12], [9], [9]]
    model.reset(frames[0])
    model.learn(1, frames[1])
    assert movers(model.state) == [(*end, 4, 4)] * (start != end)


def test_the_floor_is_remembered_beneath_a_mover():
    model, _ = toys.live(world := toys.Walking(scattered_tiles="#~~~~~~"), 80)
    model.reset(world.start("###### #@~..# #....# ######"))
    toys.teach(model, world, world.keys[RIGHT])
    assert world.colours["~"] not in model.state.frame
    assert world.colours["~"] in model.predict(world.keys[RIGHT])


@pytest.mark.parametrize("row", ["#@.$...#", "#@$....#"])
def test_a_pusher_and_its_load_stay_two_things(row):
    model = watch(toys.Pushing(), f"######## {row} #......# ########", RIGHT, RIGHT, RIGHT)
    assert movers(model.state) == [(12, 3, 3, 3), (15, 3, 3, 3)]


def test_a_bar_is_kept_apart_from_the_board():
    world = toys.Budget(budget=16)
    model = watch(world, "######## #.....@# " + "#......# " * 5 + "########", RIGHT, RIGHT)
    ((bar, spent),) = model.state.readings.items()
    assert (bar.length, bar.thickness, spent) == (32, 1, 4)
    world.count = 0
    assert np.array_equal(model.state.board, world.frame())


def test_a_hidden_player_stays_under_a_cover_that_changes_colour():
    model, frame = SymbolicWorldModel(), np.zeros((5, 9), int)
    frame[2, 1], frame[2, 4] = 1, 2
    model.reset(frame)
    for key, row in (0, [0, 1, 0, 2]), (0, [0, 0, 1, 2]), (0, [0, 0, 0, 2]), (1, [0, 0, 0, 3]):
        frame[2, 1:5] = row
        model.learn(key, frame)
    assert movers(model.state) == [(4, 2, 1, 1)]


@pytest.mark.xfail(
    reason="The guard is not found to be a sprite.", raises=AssertionError, strict=True
)
def test_a_guard_that_steps_from_tile_to_tile_is_the_mover_and_the_tiles_stay():
    def maze(y):
        frame = np.full((64, 64), 5, np.uint8)
        for top, left in np.mgrid[10:52:6, 10:52:6].reshape(2, -1).T:
            frame[top : top + 3, left : left + 3] = 0
        frame[y : y + 3, 22:25], frame[y + 2, 23] = 12, 15
        return frame

    model = SymbolicWorldModel()
    model.reset(maze(10))
    for y in (16, 22, 28):
        model.learn(5, maze(y))
    assert [(e.x, e.y) for e in model.state.entities if e.kind == "mover"] == [(22, 28)]
    assert (model.predict(5) == maze(34)).all()


def test_a_lone_cell_with_channels_is_a_sprite_although_it_bares_an_unseen_ground():
    before = np.zeros((7, 3, 3), int) + np.array([2, 5, 0])
    before[1:-1, 1] = (5, 2, 0), (4, 2, 0), (10, 0, 2), (4, 5, 2), (6, 1, 0)
    after = before.copy()
    after[2:4, 1] = (10, 0, 2), (1, 0, 0)
    model = SymbolicWorldModel(Theory.parse("Each cell has 3 channels, which describe one thing."))
    model.reset(before)
    model.learn(2, after)
    assert [sprite.picture.colours for sprite in model.theory.sprites] == [((10, 0, 2),)]
