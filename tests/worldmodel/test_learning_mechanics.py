"""The model really learns each kind of mechanic, and then predicts whole frames."""

import numpy as np
import pytest
from toy_worlds import Maze, Paints, Wheel, live

from rulegym.worldmodel import SymbolicWorldModel

CRATES = "#######  #.....#  #.$.$.#  #..@..#  #.$.$.#  #.....#  #######"
COINS = "#########  #o.o.o.o#  #.o.@.o.#  #o.o.o.o#  #########"
ICE = "#########  #....#..#  #.@.,...#  #.......#  ##.....##  #########"


def lives(build, count, steps, **ingredients):
    model, exact = SymbolicWorldModel(**ingredients), []
    for seed in range(count):
        exact.append(live(build(), steps, model, seed)[1])
    return model, exact


@pytest.mark.parametrize(
    "build",
    [
        Maze,
        lambda: Maze(turning=True),
        lambda: Maze(ICE, sliding=True),
        lambda: Maze(CRATES),
        lambda: Maze(COINS),
        lambda: Maze(budget=75),
        Paints,
        Wheel,
    ],
    ids=[
        "walls",
        "turning",
        "sliding",
        "pushing",
        "vanishing",
        "budget bar",
        "hidden brush",
        "wheel",
    ],
)
def test_laws_alone_predict_a_new_life(build):
    model, exact = lives(build, 6, 40, memory=False)
    assert not all(exact[0])
    assert np.mean(exact[-1]) >= 0.95, str(model.theory)
    assert len(model.theory) <= 10, model.theory


def test_one_move_teaches_all_four_and_the_law_is_readable():
    model, _, _ = live(Maze(), 60)
    text = str(model.theory)
    assert "colours == {9, 12}" in text
    for key, vector in {1: (0, -4), 2: (0, 4), 3: (-4, 0), 4: (4, 0)}.items():
        assert f"ACTION{key}: move := {vector}" in text
    assert len(model.theory) == 1


def test_laws_carry_over_to_another_level():
    model, _, _ = live(Maze(), 80)
    _, exact, _ = live(Maze("######  #..#.#  #.#@.#  #....#  ######"), 40, model)
    assert all(exact)


def test_a_law_is_revised_and_not_dropped_where_a_level_differs():
    model, _, _ = live(Maze(), 80)
    live(Maze(ICE, sliding=True), 60, model)
    _, exact, _ = live(Maze(), 40, model, seed=5)
    assert np.mean(exact) >= 0.9, model.theory


@pytest.mark.parametrize("budget", [30, 75, 100, 150])
def test_a_fractional_rate_is_found(budget):
    model, exact, _ = live(Maze("#####  #.@.#  #...#  #####", budget), budget)
    assert model.theory.gauges[0].latest.budget == budget
    assert all(exact[budget // 2 :])


def test_undo_becomes_one_law():
    world = Maze(CRATES)
    world.keys = (1, 2, 3, 4, 7)
    model, _, _ = live(world, 80)
    undoing = [law for law in model.theory.laws if law.actions >> 7 & 1]
    assert [str(law.transforms[0]) for law in undoing] == ["rewind"]


@pytest.mark.parametrize(
    ("ingredient", "build"),
    [
        ("gauges", lambda: Maze(budget=100)),
        ("tracking", lambda: Maze(CRATES)),
        ("painting", Paints),
    ],
)
def test_each_ingredient_earns_its_place(ingredient, build):
    with_it, without = (lives(build, 1, 70, **{ingredient: on})[1] for on in (True, False))
    assert np.mean(with_it) > np.mean(without) + 0.05
