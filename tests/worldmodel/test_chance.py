"""Laws that hold by chance: how they run, what probability they give, and how they are learned."""

from collections import Counter

import numpy as np
import pytest

from rulegym.worldmodel import SymbolicWorldModel, Theory

HEAD = """
The channels from 0 up are called "walker" and "coin".
Each cell has 2 channels, which are layers.
Key 0 points up, key 1 points left, key 2 points down and key 3 points right.
"""
ICE = """
With chance 0.6, a walker moves forwards if the key points forwards.
With chance 0.15, a walker moves forwards if the key points sideways.
"""
WAYS = (-1, 0), (0, -1), (1, 0), (0, 1)


def board(walker, coins=(), side=5):
    grid = np.zeros((side, side, 2), np.uint8)
    grid[(*walker, 0)] = 1
    for coin in coins:
        grid[(*coin, 1)] = 1
    return grid


def place_of(grid):
    return tuple(np.argwhere(grid[..., 0])[0].tolist())


def model_of(laws, grid):
    model = SymbolicWorldModel(Theory.parse(HEAD + laws))
    model.reset(grid)
    return model


def test_samples_follow_the_printed_chances_in_the_model_and_in_its_simulator():
    model, rng = model_of(ICE, board((2, 2))), np.random.default_rng(0)
    simulator = model.simulator()
    drawn = [model.sample(0, rng) for _ in range(600)]
    stepped = [simulator.expand(simulator.step(simulator.start, 0, rng)[0]).grid for _ in drawn]
    for grids in (drawn, stepped):
        shares = {place: n / len(grids) for place, n in Counter(map(place_of, grids)).items()}
        expected = {(1, 2): 0.6, (2, 1): 0.15, (2, 3): 0.15, (2, 2): 0.1}
        assert shares == pytest.approx(expected, abs=0.05)
    assert place_of(model.predict(0)) == (1, 2)


def test_a_likelihood_adds_up_all_the_ways_to_one_grid():
    model = model_of(ICE, board((0, 2)))
    stays, slips, leaps = (model.log_likelihood(0, board(at)) for at in [(0, 2), (0, 1), (4, 4)])
    assert np.exp(stays - slips) == pytest.approx((0.6 + 0.1) / 0.15)
    assert -np.inf < leaps < slips - 3
    assert sum(np.exp(model.log_likelihood(0, board(at))) for at in np.ndindex(5, 5)) <= 1


def test_what_happens_in_just_one_place_happens_once_or_not_at_all():
    law = "With chance 0.8 and in just one place, a cell makes a coin, unless anything is here."
    model, rng = model_of(law, board((0, 0), side=3)), np.random.default_rng(0)
    coins = np.array([model.sample(4, rng)[..., 1] for _ in range(500)])
    assert coins.sum(axis=(1, 2)).max() == 1
    assert coins.mean(axis=0).ravel() == pytest.approx([0] + [0.1] * 8, abs=0.04)


def test_of_two_laws_with_one_effect_the_first_decides():
    laws = """
    With chance 0.2, a coin vanishes if a walker is here.
    With chance 0.9, a coin vanishes.
    """
    model, rng = model_of(laws, board((0, 0), [(0, 0), (3, 3)])), np.random.default_rng(0)
    left = np.mean([model.sample(4, rng)[..., 1] for _ in range(500)], axis=0)
    assert (left[0, 0], left[3, 3]) == pytest.approx((0.8, 0.1), abs=0.06)


def test_a_reward_may_come_by_chance():
    model = model_of("With chance 0.25, the board earns 2.", board((0, 0)))
    rng = np.random.default_rng(0)
    rewards = [model.imagine(model.state, 0, rng).reward for _ in range(500)]
    assert (model.predict_reward(0), np.mean(rewards)) == pytest.approx((0, 0.5), abs=0.12)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("With chance 0, a coin vanishes.", "more than 0"),
        ("With chance 1.5, a coin vanishes.", "not from 0 to 1"),
        ("With chance 0.5, a coin passes whatever is in its way.", "have no chance"),
        ("With chance 0.5 and in just one place, a coin moves forwards.", "only a change"),
    ],
)
def test_a_chance_that_cannot_be_is_refused(line, cause):
    with pytest.raises(ValueError, match=cause):
        Theory.parse(HEAD + line)


def walk(model, seed, steps, slip, spawn=0.0):
    """Teach a model a walk, and give the log-likelihoods of its last third."""
    rng, at, coins, scores = np.random.default_rng(seed), (3, 3), set(), []
    model.reset(board(at, side=7))
    for step in range(steps):
        key = int(rng.integers(4))
        way = (key + rng.choice([0, 1, 3], p=[1 - slip, slip / 2, slip / 2])) % 4
        at = tuple(np.clip(np.add(at, WAYS[way]), 0, 6).tolist())
        coins = {(0, int(rng.integers(7)))} - coins if rng.random() < spawn else set()
        grid = board(at, coins, side=7)
        if 3 * step > 2 * steps:
            scores.append(model.log_likelihood(key, grid))
        model.learn(key, grid)
    return np.mean(scores)


@pytest.mark.parametrize("seed", range(3))
def test_ice_is_learned_nearly_as_well_as_it_can_be(seed):
    model = SymbolicWorldModel()
    score = walk(model, seed, 400, slip=0.4)
    assert score > -1.15, str(model.theory)  # The ice itself has an entropy of 0.95.
    assert len(model.theory.laws) <= 3, str(model.theory)
    assert Theory.parse(str(model.theory)).laws == model.theory.laws


def test_without_chance_ice_is_not_learned():
    model = SymbolicWorldModel(chance=False)
    assert walk(model, 0, 150, slip=0.4) < -2
    assert not any(law.chance for law in model.theory.laws)


def test_a_spawner_is_learned_beside_a_certain_walk():
    model = SymbolicWorldModel()
    walk(model, 0, 400, slip=0, spawn=0.6)
    rng = np.random.default_rng(0)
    model.reset(board((3, 3), side=7))
    grids = np.array([model.sample(0, rng) for _ in range(300)])
    assert {place_of(grid) for grid in grids} == {(2, 3)}, str(model.theory)
    assert grids[:, 0, :, 1].sum(axis=1).mean() == pytest.approx(0.6, abs=0.15), str(model.theory)
    assert grids[:, 1:, :, 1].sum() < 10, str(model.theory)


def test_a_chance_that_was_given_gives_way_to_the_one_that_is_seen():
    model = SymbolicWorldModel(
        Theory.parse(HEAD + ICE.replace("0.6", "0.3").replace("0.15", "0.35"))
    )
    walk(model, 0, 400, slip=0.2)
    model.reset(board((3, 3), side=7))
    assert np.exp(model.log_likelihood(0, board((2, 3), side=7))) > 0.65, str(model.theory)
