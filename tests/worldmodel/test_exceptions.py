"""Exceptions apply by analogy where the laws have been wrong, and nowhere else."""

import numpy as np
import pytest

from rulegym.worldmodel import SymbolicWorldModel, Theory

CLICK, SIDE = 6, 64
BUTTON = CLICK, 6, 6


class Tower:
    """A click on the button adds a storey, which is a motley figure, to the top of a tower."""

    def __init__(self, seed):
        self.storey = np.random.default_rng(seed).integers(2, 12, (3, 12))
        self.height = 1

    def frame(self):
        frame = np.zeros((SIDE, SIDE), np.uint8)
        frame[5:8, 5:8] = 14
        frame[58 - 3 * self.height : 58, 20:32] = np.tile(self.storey, (self.height, 1))
        return frame

    def step(self, action):
        self.height += action == BUTTON
        return self.frame()


def play(model, world, actions):
    right = []
    for action in actions:
        guess, frame = model.predict(action), world.step(action)
        right.append(np.array_equal(guess, frame))
        model.learn(action, frame)
    return right


def built(seed, actions, **options):
    model, world = SymbolicWorldModel(**options), Tower(seed)
    model.reset(world.frame())
    return model, world, play(model, world, actions)


@pytest.mark.parametrize("seed", range(3))
def test_a_change_that_no_law_gives_is_foreseen_further_on(seed):
    assert all(built(seed, [BUTTON] * 8)[2][2:])
    assert not all(built(seed, [BUTTON] * 8, exceptions=False)[2][2:])


def test_a_click_on_something_else_is_not_taken_for_the_button():
    model, world, _ = built(0, [BUTTON, (CLICK, 55, 20), BUTTON, BUTTON, BUTTON])
    assert play(model, world, [(CLICK, 50, 10), (CLICK, 40, 60), BUTTON]) == [True] * 3


def test_exceptions_that_are_read_from_text_are_precedents_too():
    model, world, _ = built(0, [BUTTON])
    theory = Theory.parse(str(model.theory))
    assert theory == model.theory
    assert (len(theory.laws), len(theory.exceptions)) == (0, 1)
    reader = SymbolicWorldModel(theory).frozen()
    reader.reset(world.frame())
    assert play(reader, world, [BUTTON] * 6)[-3:] == [True] * 3


def test_a_frozen_copy_is_left_alone_by_later_steps():
    model, world, _ = built(0, [(CLICK, 55, 20)])
    frozen, first = model.frozen(), world.frame()
    play(model, world, [BUTTON] * 5)
    assert np.array_equal(frozen.predict(BUTTON), first)


def test_an_undo_that_leaves_a_trace_is_remembered():
    start, marked, traced = (np.zeros((8, 8), np.uint8) for _ in range(3))
    marked[2, 2], marked[5, 5], traced[5, 5] = 3, 4, 4
    model, guesses = SymbolicWorldModel(Theory(undo=(7,))), []
    for _ in range(2):
        model.reset(start)
        model.learn(1, marked)
        guesses.append(model.predict(7))
        model.learn(7, traced)
    assert np.array_equal(guesses, [start, traced])
