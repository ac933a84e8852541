"""Train a pair, step by step, and resume from where a run stopped."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from ...envs.errors import InputError
from ...envs.referential import Source, stage_at
from .batches import draw_batch
from .checkpoints import CHECKPOINT, PAIR, fill, load_pair
from .hardware import Hardware
from .networks import seeded
from .optimisers import Learner, rate_share
from .pair import NeuralPair
from .phases import Phase, plan_phases
from .population import Population
from .requirements import NEEDS_SYMBOLS
from .settings import TrainingSettings
from .stepping import stepper
from .weights import read_weights, section, write_weights


class DivergedError(InputError):
    """The loss or a weight is no longer finite."""


@dataclass(frozen=True)
class Report:
    """The means of the objective's measures since the last report."""

    step: int
    phase: str
    measures: dict[str, float]


def refuse_non_finite(loss: float, weights: Iterable[Tensor], step: int, checkpoint: Path) -> None:
    """Stop a run that has diverged, before it can replace its last good checkpoint."""
    if math.isfinite(loss) and nn.utils.get_total_norm(list(weights), math.inf).isfinite():
        return
    kept = f"The last good checkpoint is {checkpoint}. " if checkpoint.exists() else ""
    raise DivergedError(
        f"The loss stopped being finite by step {step}. {kept}Try a lower optimiser.learning_rate."
    )


class Trainer:
    """A pair in training. A step's randomness depends only on the seed and the step's number."""

    def __init__(self, settings: TrainingSettings, source: Source, hardware: Hardware) -> None:
        self.settings, self.source, self.hardware = settings, source, hardware
        self.networks = Population(settings, source).to(hardware.device)
        self.blueprint = self.networks.blueprint
        self.speaker, self.executor = self.networks.speakers[0], self.networks.executors[0]
        if self.speaker.continuous and settings.varies_symbols:
            raise InputError(NEEDS_SYMBOLS)
        self.phases = plan_phases(settings, source, self.networks)
        self.total = sum(phase.steps for phase in self.phases)
        self.step = 0
        self._learners: list[Learner] = []
        self._restored: dict[str, Tensor] = {}

    @property
    def pair(self) -> NeuralPair:
        """The first pair as it is now. It shares the weights that go on learning."""
        return self.pairs[0]

    @property
    def pairs(self) -> list[NeuralPair]:
        """The k-th speaker with the k-th executor. The fewer of the two come round again."""
        roles = self.networks.speakers, self.networks.executors
        partners = islice(zip(*map(cycle, roles), strict=False), max(map(len, roles)))
        return [NeuralPair(self.blueprint, *pair) for pair in partners]

    def start(self, folder: Path) -> None:
        """Take up the folder's checkpoint if it has one. Otherwise copy perception, if asked to."""
        if (folder / CHECKPOINT).exists():
            _, facts, self._restored = read_weights(folder / CHECKPOINT)
            fill(self.networks, self._restored, folder / CHECKPOINT)
            self.step = facts["step"]
        elif self.settings.perception_from is not None:
            self._copy_perception(self.settings.perception_from)

    def train(
        self,
        folder: Path,
        on_report: Callable[[Report], None] = lambda report: None,
        on_step: Callable[[int], None] = lambda step: None,
    ) -> None:
        """Train to the end, with a report and a checkpoint at intervals, then save the pair."""
        first = 0
        for phase in self.phases:
            if self.step < first + phase.steps:
                for report in self._reports(phase, first, on_step):
                    weights = self.networks.parameters()
                    refuse_non_finite(
                        report.measures["loss"], weights, self.step, folder / CHECKPOINT
                    )
                    on_report(report)
                    self._save(folder / CHECKPOINT)
            first += phase.steps
        for number, pair in enumerate(self.pairs, 1):
            path = folder / (PAIR if number == 1 else PAIR.replace(".", f"{number}."))
            pair.save(path, {"settings": self.settings.model_dump(mode="json")})

    def steps(self, phase: Phase, done: int = 0) -> Iterator[dict[str, Tensor]]:
        """Take the steps of a phase after the first `done`, and yield the measures of each."""
        learners = self._begin(phase, resumed=done > 0)
        steppers = [stepper(objective, learners, self.hardware) for objective in phase.objectives]
        for number in range(done, phase.steps):
            progress = number / phase.steps
            stage, stage_progress = stage_at(phase.stages, progress)
            share = rate_share(self.settings.optimiser, number, progress, stage_progress)
            for learner in learners:
                learner.set_rate(share)
            rng = np.random.default_rng([self.settings.seed, self.step])
            batch = draw_batch(
                self.settings, self.source, stage.mixture, rng, phase.messages, progress
            )
            if phase.name == "game":
                self._replace(number, rng)
            self.step += 1
            with seeded(int(rng.integers(2**63))):
                measures = steppers[rng.integers(len(steppers))](batch)
            yield measures

    def _replace(self, step: int, rng: np.random.Generator) -> None:
        for newcomer in self.networks.replace(step, rng):
            weights = set(newcomer.parameters())
            for learner in self._learners:
                if weights.intersection(learner.parameters):
                    learner.forget()

    def _begin(self, phase: Phase, resumed: bool) -> list[Learner]:
        self.networks.learn_only(list(phase.trained))
        self._learners = [
            Learner(network, self.settings.optimiser, scale, self.hardware)
            for network, scale in phase.trained.items()
            if any(weight.requires_grad for weight in network.parameters())
        ]
        for number, learner in enumerate(self._learners if resumed else []):
            learner.restore(section(self._restored, f"learner{number}"))
        return self._learners

    def _reports(
        self, phase: Phase, first: int, on_step: Callable[[int], None]
    ) -> Iterator[Report]:
        sums, count = 0, 0
        for measures in self.steps(phase, self.step - first):
            sums, count = sums + torch.stack(list(measures.values())), count + 1
            on_step(self.step)
            if self.step % self.settings.checkpoint_every == 0 or self.step == first + phase.steps:
                means = dict(zip(measures, (sums / count).tolist(), strict=True))
                yield Report(self.step, phase.name, means)
                sums, count = 0, 0

    def _save(self, path: Path) -> None:
        tensors = dict(self.networks.state_dict())
        for number, learner in enumerate(self._learners):
            tensors |= {f"learner{number}.{key}": value for key, value in learner.state().items()}
        write_weights(path, self.blueprint, {"step": self.step}, tensors)

    def _copy_perception(self, name: str) -> None:
        try:
            weights = load_pair(name).speaker.network.perception.state_dict()
            for speaker in self.networks.speakers:
                speaker.perception.load_state_dict(weights)
        except RuntimeError:
            raise InputError(
                f"Cannot copy perception from {name}: its networks or its canvas differ from this "
                "run's."
            ) from None
