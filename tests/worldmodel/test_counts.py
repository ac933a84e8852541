"""Timers, counters and flags: how they are run, and how they are invented."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulegym.worldmodel import SymbolicWorldModel, Theory

HEAD = """
The channels from 0 up are called "walker", "lamp" and "coin".
Each cell has 3 channels, which are layers.
Key 0 points left and key 1 points right.
A walker moves forwards if the key points forwards.
A coin vanishes if a walker is here.
A lamp vanishes.
"""
LIGHTS = "A cell makes a lamp if it is anything in column 0 and the action is key 3 and {}."
COUNTS = {
    "the count of steps since a walker moved is 2": lambda past: since(past, "moved") == 2,
    "just now a coin vanished": lambda past: bool(past) and since(past, "taken") == 0,
    "the count of times that the action was key 2 is odd": lambda past: times(past, 2) % 2 == 1,
    "the count of times that a coin changed is at least 2": lambda past: times(past, "taken") >= 2,
    "the count of times that the action was key 2 since a coin vanished is at least 3": (
        lambda past: times(past[len(past) - since(past, "taken") :], 2) >= 3
    ),
}


def since(past, event):
    return next((n for n, step in enumerate(reversed(past)) if event in step), len(past))


def times(past, event):
    return sum(event in step for step in past)


class Corridor:
    """A walker takes coins, and key 3 lights a lamp for one step if a rule holds."""

    def __init__(self, rule):
        self.rule, self.at, self.coins, self.past, self.is_lit = rule, 4, {2, 6, 7}, [], False

    @property
    def grid(self):
        grid = np.zeros((1, 9, 3), np.uint8)
        grid[0, self.at, 0], grid[0, 0, 1], grid[0, [*self.coins], 2] = 1, self.is_lit, 1
        return grid

    def step(self, key):
        self.is_lit, was = key == 3 and self.rule(self.past), self.at
        self.at = min(max(self.at + {0: -1, 1: 1}.get(key, 0), 0), 8)
        events = {key, *["moved"] * (self.at != was), *["taken"] * (self.at in self.coins)}
        self.past.append(events)
        self.coins.discard(self.at)
        return self.grid


@settings(max_examples=25)
@given(st.sampled_from([*COUNTS]), st.lists(st.integers(0, 3), max_size=14))
def test_the_model_and_its_simulator_count_as_the_words_say(count, keys):
    world = Corridor(COUNTS[count])
    model = SymbolicWorldModel(Theory.parse(HEAD + LIGHTS.format(count))).frozen()
    model.reset(world.grid)
    simulator = model.simulator()
    packed = simulator.start
    for key in keys:
        guess, packed = model.predict(key), simulator.step(packed, key)[0]
        model.learn(key, grid := world.step(key))
        assert np.array_equal(guess, grid)
        assert np.array_equal(simulator.expand(packed).grid, grid)
        assert simulator.shrink(model.state) == packed


def share_foreseen(model, rule, seed):
    rng, right = np.random.default_rng(seed), []
    for _ in range(8):
        world = Corridor(rule)
        model.reset(world.grid)
        for key in rng.integers(4, size=50).tolist():
            guess, grid = model.predict(key), world.step(key)
            right.append(np.array_equal(guess, grid))
            model.learn(key, grid)
    return np.mean(right[-100:])


@pytest.mark.parametrize(("seed", "count"), [*enumerate([*COUNTS][::2])])
def test_timers_and_counters_are_invented_and_named(seed, count):
    model = SymbolicWorldModel(exceptions=False)
    assert share_foreseen(model, COUNTS[count], seed) >= 0.98, str(model.theory)
    assert "the count of" in str(model.theory)
    assert not any(law.chance for law in model.theory.laws), str(model.theory)


def test_without_counts_a_counter_is_not_learned():
    model, rule = SymbolicWorldModel(exceptions=False, counts=False), [*COUNTS.values()][2]
    assert share_foreseen(model, rule, 1) < 0.95
    assert not any(law.counts for law in model.theory.laws)


def test_a_rhythm_is_followed_whatever_its_length():
    theory = Theory.parse(
        HEAD + LIGHTS.format("the count of steps since a walker moved is as high as last time")
    )
    for pause in (2, 5):
        world, model = Corridor(lambda _: False), SymbolicWorldModel(theory).frozen()
        model.reset(world.grid)
        lit = []
        for key in [1, *[3] * pause, 0, *[3] * (pause + 2)]:
            lit.append(bool(model.predict(key)[0, 0, 1]))
            model.learn(key, world.step(key))
        assert np.flatnonzero(lit[pause + 2 :]).tolist() == [pause]
