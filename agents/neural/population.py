"""The networks of a run: one pair, or several speakers and executors, of whom some are replaced."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from torch import nn

from ...envs.referential import Source
from .interfaces import ExecutorNetwork, SpeakerNetwork
from .networks import blueprint_of, build_executor, build_speaker, seeded
from .settings import TrainingSettings


class Population(nn.ModuleDict):
    """Every network, under its name in a checkpoint: `speaker`, `speaker2`, `executor` and so on.

    A decoder is its speaker's own, for predictive pretraining or rehearsal. No executor meets it.
    """

    def __init__(self, settings: TrainingSettings, source: Source) -> None:
        super().__init__()
        self.settings, self.blueprint = settings, blueprint_of(settings, source)
        speakers = settings.speakers or 1
        decoders = speakers * (settings.perception == "predictive" or settings.drafts > 1)
        with seeded(settings.seed):
            self.speakers: list[SpeakerNetwork] = self._add("speaker", speakers)
            self.decoders: list[ExecutorNetwork] = self._add("decoder", decoders)
            self.executors: list[ExecutorNetwork] = self._add("executor", settings.executors or 1)
        self._fixed = {weight for weight in self.parameters() if not weight.requires_grad}

    def learn_only(self, networks: list[nn.Module]) -> None:
        """Freeze all other networks. A weight that a user's module froze itself stays frozen."""
        learning = {weight for network in networks for weight in network.parameters()}
        for weight in self.parameters():
            weight.requires_grad_(weight in learning and weight not in self._fixed)

    def replace(self, step: int, rng: np.random.Generator) -> Iterator[nn.Module]:
        """Give new weights to each agent whose turn comes at this step of the game, and yield it.

        Nobody is replaced so late that the newcomer has less than a whole interval to learn in.
        """
        for role, members, every in (
            ("speaker", self.speakers, self.settings.replace_speaker_every),
            ("executor", self.executors, self.settings.replace_executor_every),
        ):
            if every and step % every == 0 and 0 < step <= self.settings.steps - every:
                oldest = members[(step // every - 1) % len(members)]
                with seeded(int(rng.integers(2**63))):
                    newcomer = self._build(role)
                if role == "speaker" and self.settings.frozen_perception:
                    newcomer.perception = oldest.perception
                oldest.load_state_dict(newcomer.state_dict())
                yield oldest

    def _add(self, role: str, count: int) -> list[Any]:
        members = [self._build(role) for _ in range(count)]
        self.update({f"{role}{n if n > 1 else ''}": each for n, each in enumerate(members, 1)})
        return members

    def _build(self, role: str) -> Any:
        return (build_speaker if role == "speaker" else build_executor)(self.blueprint)
