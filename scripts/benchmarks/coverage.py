"""How often the 95% intervals of `rulegym compare` hold the true value, in simulated studies.

A study scores each run on the same programs, ten episodes each. The chance of solving an episode
is the condition's mean, plus an effect of the run, of the program, and of the program under that
condition, each uniform about zero. So the true contrast is known exactly.
"""

from dataclasses import dataclass

import numpy as np
import typer

from ...eval.experiments.tables import print_table
from ...eval.scoring.statistics import DIFFERENCE, INTERACTION, hierarchical_bootstrap

MEANS = (0.55, 0.45, 0.5, 0.5)
EPISODES = 10
PROGRAM_SPREAD = 0.2
PROGRAM_BY_CONDITION_SPREAD = 0.1


@dataclass(frozen=True)
class Design:
    runs: tuple[int, ...]
    programs: int
    run_spread: float


DESIGNS = {
    "8 against 6 runs": Design((8, 6), 100, 0.05),
    "3 against 3 runs": Design((3, 3), 100, 0.05),
    "3 against 3 runs that differ widely": Design((3, 3), 100, 0.15),
    "3 against 3 runs that hardly differ": Design((3, 3), 100, 0.005),
    "3 against 3 runs on 25 games": Design((3, 3), 25, 0.05),
    "3 against 3 runs on 2 games": Design((3, 3), 2, 0.05),
    "1 against 1 run on 5 games": Design((1, 1), 5, 0.0),
    "interaction, 3 runs a cell": Design((3, 3, 3, 3), 100, 0.05),
}


def simulate(design: Design, rng: np.random.Generator) -> list[np.ndarray]:
    """One study: a (runs, programs) array of accuracies for each condition."""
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


def main(studies: int = 1000, resamples: int = 1000) -> None:
    rows = {name: coverage(design, studies, resamples) for name, design in DESIGNS.items()}
    print_table(rows, title=f"Coverage of 95% intervals in {studies:,} studies", label="design")


if __name__ == "__main__":
    typer.run(main)
