"""Exceptions apply by analogy where the laws have been wrong, and nowhere else."""

import numpy as np
import pytest

from rulegym.worldmodel import SymbolicWorldModel, Theory

CLICK, SIDE = 6, 64


class Tide:
    """A click on the button raises a sea by two rows. Its ragged surface rises with it, and leaves
    the rest of the sea as it is, so that no patch keeps its shape."""

    def __init__(self, seed):
        self.surface = np.random.default_rng(seed).integers(2, 12, (3, 20))
        self.level = 52

    def frame(self):
        frame = np.zeros((SIDE, SIDE), np.uint8)
        frame[self.level :, 20:40], frame[5:8, 5:8] = 1, 14
        frame[self.level - 3 : self.level, 20:40] = self.surface
        return frame

    def step(self, action):
        self.level -= 2 * (action == (CLICK, 6, 6))
        return self.frame()


def play(model, world, actions):
    right = []
    for action in actions:
        guess, frame = model.predict(action), world.step(action)
        right.append(np.array_equal(guess, frame))
        model.learn(action, frame)
    return right


def risen(seed, steps, **options):
    model, world = SymbolicWorldModel(**options), Tide(seed)
    model.reset(world.frame())
    return model, world, play(model, world, [(CLICK, 6, 6)] * steps)


@pytest.mark.parametrize("seed", range(3))
def test_a_change_that_no_law_gives_is_foreseen_further_on(seed):
    assert all(risen(seed, 8)[2][3:])


def test_with_no_exceptions_it_is_foreseen_later_if_at_all():
    assert sum(risen(0, 8, exceptions=False)[2]) < sum(risen(0, 8)[2])


def test_a_click_on_something_else_is_not_taken_for_the_button():
    model, world, _ = risen(0, 6)
    assert play(model, world, [(CLICK, 50, 10), (CLICK, 30, 60)]) == [True, True]


def test_exceptions_that_are_read_from_text_are_precedents_too():
    model, world, _ = risen(0, 1)
    theory = Theory.parse(str(model.theory))
    assert theory == model.theory
    assert (len(theory.laws), len(theory.exceptions)) == (0, 1)
    reader = SymbolicWorldModel(theory).frozen()
    reader.reset(world.frame())
    assert play(reader, world, [(CLICK, 6, 6)] * 6)[-3:] == [True] * 3


def test_a_frozen_copy_is_left_alone_by_later_steps():
    model, world, _ = risen(0, 1)
    frozen = model.frozen()
    guess = frozen.predict((CLICK, 6, 6))
    play(model, world, [(CLICK, 6, 6)] * 5)
    assert np.array_equal(frozen.frozen().predict((CLICK, 6, 6)), guess)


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
