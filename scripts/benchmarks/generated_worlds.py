"""How well the symbolic world model recovers the laws of generated worlds."""

import argparse

import gymnasium
import numpy as np

from ...eval.worldmodel.lives import random_life
from ...eval.worldmodel.scoring import score_life
from ...worldmodel import SymbolicWorldModel

LEARNING_STEPS, TEST_STEPS = 300, 150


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
            score_life(model := SymbolicWorldModel(), random_life(env, LEARNING_STEPS, 0), 0)
            results = score_life(model.frozen(), random_life(env, TEST_STEPS, 1), 0)
            scores.append(results["exact_changes"])
        print(f"{rules} rules: mean {np.mean(scores):.3f}, least {min(scores):.3f}")


if __name__ == "__main__":
    main()
