"""The core, on small worlds whose rules are written out here in plain Python."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from rulegym.worldmodel.core import CoreModel, history
from rulegym.worldmodel.core.alignment import align
from rulegym.worldmodel.core.kinds import Kinds
from rulegym.worldmodel.core.simulator import Simulator
from rulegym.worldmodel.core.tape import IS

WALL, PLAYER, CRATE, COIN = 1, 2, 3, 4
GROUND, SOLID = 0, 1
ARROWS = np.array([(0, 1), (-1, 0), (1, 0), (0, -1)])
"""An unusual order, which has to be learned. Key 4 does nothing."""


def board(rng, side=8):
    grid = np.zeros((side, side, 2), np.int32)
    grid[..., SOLID] = WALL
    grid[1:-1, 1:-1, SOLID] = rng.choice([0, WALL, CRATE], (side - 2,) * 2, p=[0.7, 0.08, 0.22])
    grid[..., GROUND] = COIN * (rng.random((side, side)) < 0.3) * (grid[..., SOLID] == 0)
    grid[side // 2, side // 2] = 0, PLAYER
    return grid


def shift(solid, place, way):
    solid[*(place + way)], solid[*place] = solid[*place], 0


def push(grid, at, way):
    solid = grid[..., SOLID]
    if solid[*(at + way)] == CRATE and not solid[*(at + 2 * way)]:
        shift(solid, at + way, way)
    if not solid[*(at + way)]:
        shift(solid, at, way)


def pull(grid, at, way):
    solid = grid[..., SOLID]
    if not solid[*(at + way)]:
        shift(solid, at, way)
        if solid[*(at - way)] == CRATE:
            shift(solid, at - way, way)


def slide(grid, at, way):
    while not grid[*(at + way), SOLID]:
        shift(grid[..., SOLID], at, way)
        at = at + way


def swap(grid, at, way):
    solid = grid[..., SOLID]
    if solid[*(at + way)] != WALL:
        solid[*at], solid[*(at + way)] = solid[*(at + way)], PLAYER


def eat(grid, at, way):
    if grid[*(at + way), SOLID] != WALL:
        shift(grid[..., SOLID], at, way)


def collect(grid, at, way):
    push(grid, at, way)
    grid[grid[..., SOLID] == PLAYER, GROUND] = 0


def live(model, rule, rng, boards, view=lambda grid: grid):
    """The share of changed boards that a model predicts exactly, in 30 steps on each board."""
    right = []
    for _ in range(boards):
        model.reset(view(grid := board(rng)))
        for key in rng.integers(5, size=30).tolist():
            before, grid = grid, grid.copy()
            if key < 4:
                rule(grid, np.argwhere(grid[..., SOLID] == PLAYER)[0], ARROWS[key])
            if (before != grid).any():
                right.append(np.array_equal(model.predict(key), view(grid)))
            model.learn(key, view(grid))
    return np.mean(right)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("rule", [push, pull, slide, swap, eat, collect])
def test_a_mechanic_is_composed_and_holds_on_new_boards(rule, seed):
    model, rng = CoreModel(exceptions=False), np.random.default_rng(seed)
    live(model, rule, rng, boards=10)
    assert live(model, rule, rng, boards=4) >= 0.98
    assert len(model.laws) <= 5


@pytest.mark.parametrize("seed", range(3))
def test_sokoban_takes_two_sentences(seed):
    model = CoreModel()
    names = {WALL: "wall", PLAYER: "player", CRATE: "crate"}
    model.name(["east", "north", "south", "west", "wait"], values=[names])
    live(model, push, np.random.default_rng(seed), 8, lambda grid: grid[..., SOLID])
    *arrows, walking, pushing, exceptions = str(model).splitlines()
    assert (len(arrows), arrows[1]) == (4, "The key north points up.")
    assert walking == "A player moves forwards if the key points forwards."
    assert pushing == "A crate moves forwards if a player behind sets out forwards."
    assert exceptions.startswith("0 of")


@given(st.lists(arrays(np.int16, (3, 4, 2), elements=st.integers(-1, 2)), min_size=2, max_size=6))
def test_it_is_exact_on_its_past_whatever_happens(grids):
    model = CoreModel()
    model.reset(grids[0])
    for key, grid in enumerate(grids[1:]):
        model.learn(key, grid)
    for key, (before, after) in enumerate(pairwise(grids)):
        model.reset(before)
        np.testing.assert_equal(model.predict(key), after)
    assert "distinct steps" in str(model)


@given(arrays(np.int16, (2, 4, 5, 1), elements=st.integers(0, 3)), st.integers(-1, 3))
def test_aligned_moves_make_no_thing_from_nothing(grids, pointed):
    kinds = Kinds(1)
    old, new = map(kinds.read, grids)
    moves = align(old[..., 0], new[..., 0], pointed, np.arange(9))
    simulator = Simulator(kinds)
    simulator.run(old, 0, script := np.array([(*move, 0) for move in moves], int).reshape(-1, 4))
    before, after = (np.bincount(b.ravel(), minlength=9)[1:] for b in (old, simulator.board(IS)))
    assert (after <= before).all()
    assert sorted(simulator.script().tolist()) == sorted(script.tolist())


def test_laws_outlast_a_full_history_and_more_kinds_than_a_word_holds(monkeypatch):
    monkeypatch.setattr(history, "MOST_BYTES", 3_000_000)
    model, rng = CoreModel(exceptions=False), np.random.default_rng(0)
    live(model, push, rng, boards=6)
    model.reset(np.arange(10, 210).reshape(10, 10, 2))
    assert live(model, push, rng, boards=12) >= 0.98
    assert int(str(model).splitlines()[-1].split()[2]) < 100


def test_bad_input_names_its_cause():
    model = CoreModel()
    with pytest.raises(RuntimeError, match="reset"):
        model.predict(0)
    model.reset(np.zeros((3, 3), int))
    for call, cause in [
        (lambda: model.predict((6, 1, 1)), "no clicks"),
        (lambda: model.predict(55), "0 to 54"),
        (lambda: model.learn(0, np.zeros((4, 3), int)), "shape"),
        (lambda: model.reset(np.zeros((3, 3, 2), int)), "1 layers, not 2"),
    ]:
        with pytest.raises(ValueError, match=cause):
            call()
