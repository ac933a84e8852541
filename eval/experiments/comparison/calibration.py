"""Simulated studies, which show how often the intervals of a comparison hold the true value.

A study scores each run on the same programs, ten episodes each. The chance of solving an episode
is the condition's mean, plus an effect of the run, of the program, and of the program under that
condition, each uniform about zero. So the true contrast is known exactly.
"""

from dataclasses import dataclass

import numpy as np

from ...statistics import DIFFERENCE, INTERACTION, hierarchical_bootstrap

MEANS = (0.55, 0.45, 0.5, 0.5)
EPISODES = 10
PROGRAM_SPREAD = 0.2
PROGRAM_BY_CONDITION_SPREAD = 0.1


@dataclass(frozen=True)
class Design:
    runs: tuple[int, ...]
    programs: int
    run_spread: float


def simulate(design: Design, rng: np.random.Generator) -> list[np.ndarray]:
    """Simulate one study, and return a (runs, programs) array of accuracies for each condition."""
    programs = PROGRAM_SPREAD * rng.uniform(-1, 1, design.programs)
    conditions = []
    for mean, runs in zip(MEANS, design.runs, strict=False):
        chance = mean + programs + design.run_spread * rng.uniform(-1, 1, (runs, 1))
        chance += PROGRAM_BY_CONDITION_SPREAD * rng.uniform(-1, 1, design.programs)
        conditions.append(rng.binomial(EPISODES, chance) / EPISODES)
    return conditions


def coverage(design: Design, studies: int, resamples: int, seed: int = 0) -> dict[str, float]:
    """The share of studies in which each kind of interval holds the truth."""
    rng = np.random.default_rng(seed)
    weights = DIFFERENCE if len(design.runs) == len(DIFFERENCE) else INTERACTION
    truth = np.dot(weights, MEANS[: len(weights)])
    held = []
    for _ in range(studies):
        contrast = hierarchical_bootstrap(simulate(design, rng), weights, rng, resamples)
        held.append([i.low <= truth <= i.high for i in (contrast.interval, contrast.percentile)])
    return dict(zip(("interval", "percentile"), np.mean(held, axis=0).tolist(), strict=True))
