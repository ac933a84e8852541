"""Train a pair, step by step, and resume from where a run stopped."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np
from torch import Tensor

from ...envs.errors import InputError
from ...envs.referential import Source
from .batches import draw_batch
from .checkpoints import CHECKPOINT, PAIR, fill, load_pair
from .hardware import Hardware
from .networks import seeded
from .optimisers import Updater, learner_states, restore_learners
from .pair import NeuralPair
from .phases import Phase, plan_phases
from .population import Population
from .requirements import NEEDS_SYMBOLS
from .settings import TrainingSettings
from .stepping import stepper
from .training import BaseTrainer, Remainder, Report, schedule
from .weights import read_weights, write_weights

CHECKED = 200
"""How many episodes a decoder is checked on."""


class Trainer(BaseTrainer):
    """Trains a population of speakers and executors, phase by phase."""

    checkpoint = CHECKPOINT

    def __init__(self, settings: TrainingSettings, source: Source, hardware: Hardware) -> None:
        self.settings, self.source, self.hardware = settings, source, hardware
        self.networks = Population(settings, source).to(hardware.device)
        self.blueprint = self.networks.blueprint
        self.speaker, self.executor = self.networks.speakers[0], self.networks.executors[0]
        if self.speaker.continuous and settings.varies_symbols:
            raise InputError(NEEDS_SYMBOLS)
        design = settings.networks.design
        if hardware.compiled and design in ("stepwise", "general"):
            raise InputError(f"The {design} design cannot be compiled. Leave out --compile.")
        self.phases = plan_phases(settings, source, self.networks)
        self.total = sum(phase.steps for phase in self.phases)
        self.checkpoint_every = settings.checkpoint_every
        self._learners: list[Updater] = []
        self._restored: dict[str, Tensor] = {}
        self.can_rehearse = False

    @property
    def pair(self) -> NeuralPair:
        """The first of the `pairs`, which is the one that is scored."""
        return self.pairs[0]

    @property
    def pairs(self) -> list[NeuralPair]:
        """The k-th speaker with the k-th executor, for each k. The shorter list is repeated.

        Speakers get their decoders only at the very end, and only if those pass the check.
        """
        roles: list[list[Any]] = [self.networks.speakers, self.networks.executors]
        blueprint = self.blueprint
        if self.can_rehearse:
            roles.append(self.networks.decoders)
            blueprint = replace(blueprint, drafts=self.settings.drafts)
        partners = islice(zip(*map(cycle, roles), strict=False), max(map(len, roles)))
        settings = self.settings.model_dump(mode="json")
        return [NeuralPair(blueprint, settings, *pair) for pair in partners]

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
        """Train to the end, then save the pairs."""
        super().train(folder, on_report, on_step)
        self.check_decoders()
        for number, pair in enumerate(self.pairs, 1):
            pair.save(folder / (PAIR if number == 1 else PAIR.replace(".", f"{number}.")))

    def check_decoders(self) -> None:
        """Let the speakers keep their decoders if rehearsal solves no fewer training episodes."""
        self.can_rehearse = self.settings.drafts > 1
        if self.can_rehearse:
            rng = np.random.default_rng([self.settings.seed, self.total])
            episodes = self.source.sample("train", rng, CHECKED, augment=self.settings.augment)
            gains = (p.rehearsing().solves(episodes) - p.solves(episodes) for p in self.pairs)
            self.can_rehearse = min(gains) >= 0

    def steps(self, phase: Phase, done: int = 0) -> Iterator[dict[str, Tensor]]:
        """Take the steps of a phase after the first `done`, and yield the measures of each."""
        learners = self._begin(phase, resumed=done > 0)
        steppers = [stepper(objective, learners, self.hardware) for objective in phase.objectives]
        for number, stage in schedule(learners, phase.stages, phase.steps, done):
            progress = number / phase.steps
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

    def _begin(self, phase: Phase, resumed: bool) -> list[Updater]:
        self.networks.learn_only(list(phase.trained))
        for speaker in self.networks.speakers:
            speaker.words = phase.words
        self._learners = [
            Updater(network, self.settings.optimiser, scale, self.hardware)
            for network, scale in phase.trained.items()
            if any(weight.requires_grad for weight in network.parameters())
        ]
        if resumed:
            restore_learners(self._learners, self._restored)
        return self._learners

    def _remainders(self, folder: Path) -> Iterator[Remainder]:
        first = 0
        for phase in self.phases:
            last = first + phase.steps
            if self.step < last:
                yield Remainder(phase.name, last, self.steps(phase, self.step - first))
            first = last

    def _weights(self) -> Iterable[Tensor]:
        return self.networks.parameters()

    def _save(self, folder: Path) -> None:
        tensors = dict(self.networks.state_dict()) | learner_states(self._learners)
        facts = {"step": self.step, "settings": self.settings.model_dump(mode="json")}
        write_weights(folder / CHECKPOINT, self.blueprint, facts, tensors)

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
