"""Train a language-model pair from reward, keeping the last finite checkpoint."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from ...envs.referential import Episodes, Source
from ..neural.channels import policy_loss, sampled, variety_loss
from ..neural.hardware import Hardware
from ..neural.objectives import Measures
from ..neural.optimisers import Updater, descend, learner_states, restore_learners
from ..neural.training import BaseTrainer, Remainder, schedule
from ..pairs.loading import ADAPTERS
from .adapted import load_tokenizer
from .pair import AdapterRecipe, LanguagePair, read_adapters
from .seats import UNSCORED
from .settings import LanguageSettings
from .text import Tokens


class LanguageTrainer(BaseTrainer):
    """Trains the adapters of both agents, in one phase."""

    checkpoint = ADAPTERS

    def __init__(self, settings: LanguageSettings, source: Source, hardware: Hardware) -> None:
        self.settings, self.source, self.device = settings, source, hardware.device
        recipe = AdapterRecipe(
            model=settings.model,
            rank=settings.rank,
            alpha=settings.alpha,
            tokens=Tokens.of(load_tokenizer(settings.model), settings.vocabulary),
            length=settings.message_length,
            canvas=source.canvas,
            bf16=settings.precision == "bfloat16",
        )
        self._pair = LanguagePair(recipe, self.device, settings.seed)
        self.learners = [
            Updater(self.pair.speaker.model, settings.optimiser, settings.reward.speaker_rate),
            Updater(self.pair.executor.model, settings.optimiser),
        ]
        self.total, self.checkpoint_every = settings.steps, settings.checkpoint_every

    @property
    def pair(self) -> LanguagePair:
        return self._pair

    def start(self, folder: Path) -> None:
        if (folder / ADAPTERS).exists():
            _, tensors = read_adapters(folder / ADAPTERS)
            self.pair.restore(tensors)
            restore_learners(self.learners, tensors)
            self.step = int(tensors["step"])

    def steps(self) -> Iterator[Measures]:
        """Take the steps that are left, and yield the measures of each."""
        settings, stages = self.settings, self.source.stages(self.settings.order)
        for number, stage in schedule(self.learners, stages, self.total, self.step):
            rng = np.random.default_rng([settings.seed, number])
            pairs = settings.demonstrations + 1
            measures = self._play(
                self.source.sample(stage.mixture, rng, settings.batch, pairs), rng
            )
            descend(measures["loss"], self.learners)
            self.step += 1
            yield {name: value.detach() for name, value in measures.items()}

    def _remainders(self, folder: Path) -> Iterator[Remainder]:
        yield Remainder("game", self.total, self._checked_steps(folder))

    def _checked_steps(self, folder: Path) -> Iterator[Measures]:
        """Take steps, and stop at once if the run diverges, since each step is slow."""
        for measures in self.steps():
            self._refuse_non_finite(measures["loss"].item(), folder)
            yield measures

    def _weights(self) -> Iterable[Tensor]:
        return self.pair.adapters().values()

    def _play(self, batch: Episodes, rng: np.random.Generator) -> Measures:
        """Play a batch of episodes, and return the losses and measures.

        Only integers reach the executor, and only a score for each message comes back.
        """
        reward = self.settings.reward
        episodes = [batch[row] for row in range(len(batch))]
        shape = (
            len(episodes) * reward.group,
            self.settings.message_length,
            self.settings.vocabulary,
        )
        noise = torch.tensor(rng.random(shape, np.float32), device=self.device)
        logits, messages = self.pair.speaker.say(
            [episode.demonstrations for episode in episodes], sampled(noise), reward.group
        )
        grouped = [episode for episode in episodes for _ in range(reward.group)]
        answers, right = self.pair.executor.teacher_force(
            messages.argmax(-1).tolist(),
            [episode.query for episode in grouped],
            [episode.target for episode in grouped],
        )
        lengths = (right != UNSCORED).sum(1)
        surprise = nn.functional.cross_entropy(answers.mT, right, reduction="none").sum(1) / lengths
        accuracy = (answers.argmax(-1) == right).sum(1) / lengths
        rewards = -surprise.detach() if reward.measure == "likelihood" else accuracy
        speaker_loss = policy_loss(reward, logits, messages, rewards.view(-1, reward.group))
        variety, code = variety_loss(logits, reward.entropy_floor, reward.information)
        return {
            "loss": surprise.mean() + speaker_loss + variety,
            "executor_loss": surprise.mean(),
            "token_accuracy": accuracy.mean(),
            "training_exact_match": (accuracy == 1).float().mean(),
            **code,
        }

    def _save(self, folder: Path) -> None:
        self.pair.save(folder, {"step": torch.tensor(self.step)} | learner_states(self.learners))
