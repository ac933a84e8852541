"""Worlds that are drawn from the law language."""

import gymnasium
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulegym.envs.errors import InputError
from rulegym.eval.worldmodel.lives import random_life
from rulegym.eval.worldmodel.scoring import score_life
from rulegym.worldmodel import SymbolicWorldModel, Theory


def make(**options):
    return gymnasium.make("rulegym.envs:RuleGym/Generated-v0", **options)


def exact_changes(env, model, steps, seed):
    return score_life(model, random_life(env, steps, seed), 0)["exact_changes"]


@settings(max_examples=8, derandomize=True)
@given(st.integers(0, 10**6), st.integers(1, 3))
def test_the_learner_recovers_what_was_drawn(world, rules):
    env, model = make(world=world, rules=rules), SymbolicWorldModel(exceptions=False)
    exact_changes(env, model, 400, seed=0)
    assert exact_changes(env, model.frozen(), 100, seed=1) >= 0.9


def test_the_theory_is_the_truth_and_has_as_many_rules_as_asked():
    env = make(world=3, rules=5, side=11)
    theory = Theory.parse(str(env.unwrapped.theory))
    assert len(theory) == 5 + 1
    assert exact_changes(env, SymbolicWorldModel(theory).frozen(), 100, seed=0) == 1
    assert theory != make(world=4, rules=5).unwrapped.theory


def test_a_win_pays_and_ends_the_episode():
    env, outcomes = make(rules=1), set()
    env.reset(seed=0)
    for action in np.random.default_rng(0).integers(5, size=600):
        _, reward, won, late, info = env.step(action)
        outcomes.add((reward, won, info["is_success"]))
        if won or late:
            env.reset()
    assert outcomes == {(0, False, False), (1, True, True)}


@pytest.mark.parametrize("option", [{"rules": 9}, {"world": -1}, {"side": 2.5}, {"limit": 0}])
def test_a_bad_option_is_named(option):
    with pytest.raises(InputError, match=f"`{next(iter(option))}` must be a whole number"):
        make(**option)
