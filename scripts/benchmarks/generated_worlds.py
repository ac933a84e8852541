"""How well the core recovers the laws of generated worlds."""

import argparse

import gymnasium
import numpy as np

from ...worldmodel import Ending
from ...worldmodel.core import CoreModel

LEARNING_STEPS, TEST_STEPS = 300, 150


def exact_changes(env: gymnasium.Env, model: CoreModel, steps: int, seed: int) -> float:
    """The share of changed boards that a model predicts exactly, under random play."""
    rng, right = np.random.default_rng(seed), []
    model.reset(before := env.reset(seed=seed)[0])
    for action in rng.integers(5, size=steps).tolist():
        after, reward, won, late, _ = env.step(action)
        if not np.array_equal(before, after):
            right.append(np.array_equal(model.predict(action), after))
        model.learn_ending(action, Ending(won), after, float(reward))
        before = after
        if won or late:
            model.reset(before := env.reset()[0])
    return float(np.mean(right))


def main() -> None:
    """Learn each world for 300 steps, and then predict fresh boards with the theory frozen."""
    parser = argparse.ArgumentParser(description=main.__doc__)
    parser.add_argument("--worlds", type=int, default=10, help="for each count of rules")
    parser.add_argument("--first", type=int, default=0, help="the first world")
    worlds, first = (given := parser.parse_args()).worlds, given.first
    for rules in range(1, 9):
        scores = []
        for world in range(first, first + worlds):
            env = gymnasium.make("rulegym.envs:RuleGym/Generated-v0", world=world, rules=rules)
            exact_changes(env, model := CoreModel(), LEARNING_STEPS, 0)
            scores.append(exact_changes(env, model.frozen(), TEST_STEPS, 1))
        print(f"{rules} rules: mean {np.mean(scores):.3f}, least {min(scores):.3f}")


if __name__ == "__main__":
    main()
