"""The training loop that all networks share: its schedule, reports and checkpoints."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn

from ...envs.errors import InputError
from ...envs.referential import Stage, stage_at
from ..pairs import Pair
from .objectives import Measures
from .optimisers import Updater, rate_share


class DivergedError(InputError):
    """Training has diverged: the loss or a weight is no longer finite."""


@dataclass(frozen=True)
class Report:
    """The means of the objective's measures since the last report."""

    step: int
    phase: str
    measures: dict[str, float]


class Remainder(NamedTuple):
    """What is left to do of a phase."""

    phase: str
    last_step: int
    steps: Iterator[Measures]


def schedule(
    learners: Sequence[Updater], stages: Sequence[Stage], steps: int, done: int = 0
) -> Iterator[tuple[int, Stage]]:
    """Yield the number and stage of each step after the first `done`, and set its rates."""
    for number in range(done, steps):
        progress = number / steps
        stage, stage_progress = stage_at(stages, progress)
        for learner in learners:
            learner.set_rate(rate_share(learner.settings, number, progress, stage_progress))
        yield number, stage


class BaseTrainer(ABC):
    """The base of every trainer. A step's randomness depends only on the seed and its number."""

    step = 0
    total: int
    checkpoint: str
    """The name of the checkpoint in a run folder."""
    checkpoint_every: int

    @property
    @abstractmethod
    def pair(self) -> Pair:
        """The pair as it is now, which shares the weights that go on learning."""

    @abstractmethod
    def start(self, folder: Path) -> None:
        """Take up the folder's checkpoint, if it has one."""

    def train(
        self,
        folder: Path,
        on_report: Callable[[Report], None] = lambda report: None,
        on_step: Callable[[int], None] = lambda step: None,
    ) -> None:
        """Train to the end, with a report and a checkpoint at intervals and after each phase."""
        for phase, last_step, steps in self._remainders(folder):
            sums, count = 0, 0
            for measures in steps:
                # The sums stay on the device, since reading a number would wait for the GPU.
                sums, count = sums + torch.stack(list(measures.values())), count + 1
                on_step(self.step)
                if self.step % self.checkpoint_every == 0 or self.step == last_step:
                    means = dict(zip(measures, (sums / count).tolist(), strict=True))
                    self._refuse_non_finite(means["loss"], folder)
                    on_report(Report(self.step, phase, means))
                    self._save(folder)
                    sums, count = 0, 0

    @abstractmethod
    def _remainders(self, folder: Path) -> Iterator[Remainder]:
        """The phases that are not over. Taking one of their steps advances `step`."""

    @abstractmethod
    def _weights(self) -> Iterable[Tensor]: ...

    @abstractmethod
    def _save(self, folder: Path) -> None:
        """Write the checkpoint."""

    def _refuse_non_finite(self, loss: float, folder: Path) -> None:
        """Stop a run that has diverged, before it can replace its last good checkpoint."""
        largest = nn.utils.get_total_norm(list(self._weights()), math.inf)
        if math.isfinite(loss) and largest.isfinite():
            return
        path = folder / self.checkpoint
        kept = f"The last good checkpoint is {path}. " if path.exists() else ""
        raise DivergedError(
            f"The loss stopped being finite by step {self.step}. {kept}"
            "Try a lower optimiser.learning_rate, or eager steps in float32."
        )
