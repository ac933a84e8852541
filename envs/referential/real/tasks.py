"""ARC tasks as a source of episodes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..episodes import Episodes, Indices, Source
from ..grids import Demonstration
from .examples import assemble, pick, stack


class ArcTask(NamedTuple):
    name: str
    demonstrations: list[Demonstration]
    tests: list[Demonstration]


class Tasks(Source):
    """ARC tasks as a source of episodes.

    Each task is a rule, and each of its tests is an episode with the task's own demonstrations.

    Training draws on the demonstrations alone, so no test is ever trained on.
    """

    split_names = ("tasks", "train")
    scored_splits = ("tasks",)

    def __init__(self, name: str, tasks: Sequence[ArcTask]) -> None:
        self.name, self.tasks = name, tuple(tasks)
        self.rules = [(task.name,) for task in tasks]
        pairs = [pair for task in tasks for pair in (*task.demonstrations, *task.tests)]
        self.largest_input = max(max(before.shape) for before, _ in pairs)
        self.canvas = max(self.largest_input, *(max(after.shape) for _, after in pairs))
        self.demonstrations = max(len(task.demonstrations) for task in tasks)

    def draw(
        self, rules: Indices, rng: np.random.Generator, pairs: int = 4, augment: bool = False
    ) -> Episodes:
        examples = []
        for rule in rules:
            shown = self.tasks[rule].demonstrations
            chosen = pick(len(shown), int(rng.integers(len(shown))), pairs, rng)
            examples.append(stack([shown[n] for n in chosen], self.canvas))
        return assemble(examples, rules, (pairs, self.canvas), rng, augment)

    def pose(
        self,
        rules: Indices,
        rng: np.random.Generator,
        demonstrations: int | None = None,
        augment: bool = False,
    ) -> Episodes:
        tests = [(rule, rng.integers(len(self.tasks[rule].tests))) for rule in rules]
        return self._episodes(tests, rng, demonstrations, augment)

    def exam(
        self,
        split: str,
        rng: np.random.Generator,
        per_rule: int | None = None,
        demonstrations: int | None = None,
        augment: bool = False,
    ) -> Episodes:
        """Return an episode for every test, once or `per_rule` times."""
        tests = [
            (rule, n) for rule in self.split(split) for n in range(len(self.tasks[rule].tests))
        ]
        return self._episodes(tests * (per_rule or 1), rng, demonstrations, augment)

    def _split(self, name: str) -> Indices:
        return np.arange(len(self.tasks))

    def _episodes(
        self,
        tests: Sequence[tuple[int, int | np.integer]],
        rng: np.random.Generator,
        demonstrations: int | None,
        augment: bool,
    ) -> Episodes:
        shown = demonstrations or self.demonstrations
        examples = [
            stack(
                [*self.tasks[rule].demonstrations[:shown], self.tasks[rule].tests[n]], self.canvas
            )
            for rule, n in tests
        ]
        rules = np.array([rule for rule, _ in tests])
        return assemble(examples, rules, (shown + 1, self.canvas), rng, augment)
