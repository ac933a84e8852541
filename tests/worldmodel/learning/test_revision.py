"""The promise of revision: exact on the frame just missed, and on every frame before it."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from toy_worlds import Maze, Paints, live, replay

from rulegym.worldmodel import SymbolicWorldModel
from rulegym.worldmodel.language import terms

boxes = st.tuples(*[st.integers(0, 60)] * 2, *[st.integers(1, 12)] * 2, st.integers(0, 15))
actions = st.tuples(st.integers(1, 7), st.integers(0, 63), st.integers(0, 63))


@settings(max_examples=25)
@given(st.lists(st.tuples(actions, st.lists(boxes, max_size=2)), min_size=1, max_size=14))
def test_no_revision_forgets_even_in_a_lawless_world(steps):
    world, model = Maze(budget=50), SymbolicWorldModel()
    life = [(None, world.frame())]
    model.reset(world.frame())
    for action, scribbles in steps:
        frame = world.step(action)
        for x, y, width, height, colour in scribbles:
            frame[y : y + height, x : x + width] = colour
        model.learn(action, frame)
        life.append((action, frame))
        assert all(replay(model, life))


def test_the_past_stays_exact_across_levels():
    model, life = SymbolicWorldModel(), []
    crates = "######  #.$..#  #.@$.#  #o..o#  ######"
    for seed, world in enumerate([Maze(budget=40), Maze(crates, budget=64), Paints(), Maze()]):
        life += live(world, 35, model, seed)[2]
        assert all(replay(model, life))


def test_an_ambiguous_case_is_reported_and_the_past_is_kept():
    blank, model = np.zeros((64, 64), np.uint8), SymbolicWorldModel()
    red, blue = blank.copy(), blank.copy()
    red[5:9, 5:9], blue[5:9, 5:9] = 8, 9
    for outcome in (red, blue):
        model.reset(blank)
        model.learn((5, 0, 0), outcome)
    assert model.misses["ambiguous"] == 1
    assert replay(model, [(None, blank), ((5, 0, 0), red)]) == [True]


def test_a_right_prediction_leaves_the_theory_untouched():
    world, generator = Maze(), np.random.default_rng(1)
    model, _, _ = live(world, 80)
    theory = model.theory
    for _ in range(20):
        action = world.random_action(generator)
        model.learn(action, world.step(action))
    assert model.theory is theory


def test_condensation_dissolves_special_cases_into_a_general_law():
    model = SymbolicWorldModel()
    frame = np.zeros((64, 64), np.uint8)
    for index in range(8):
        frame[10:14, 6 * index : 6 * index + 2 + index % 3] = 8 + index
    model.reset(frame)
    # Clicking the floor does nothing; clicking any tile turns it grey.
    for action in [(6, 30, 40), *((6, 6 * index, 11) for index in range(8))]:
        frame = np.where((frame == frame[action[2], action[1]]) & (frame > 0), 2, frame)
        model.learn(action, frame)
    (law,) = model.theory.laws
    assert law.support >= 2
    assert law.required(terms.colours()) is None
    assert model.misses.total() <= 3


def test_without_memory_nothing_is_memorised():
    model, generator = SymbolicWorldModel(memory=False), np.random.default_rng(0)
    model.reset(np.zeros((64, 64), int))
    for _ in range(6):
        model.learn((5, 0, 0), generator.integers(3, size=(8, 8)).repeat(8, 0).repeat(8, 1))
    assert model.theory.patch_count == 0
    assert not any(law.memorised for law in model.theory.laws)
