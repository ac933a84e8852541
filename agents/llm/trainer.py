"""Train a language-model pair from reward, keeping the last finite checkpoint."""

from collections.abc import Callable
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
from torch import Tensor, nn

from ...envs.referential import Episodes, Source, stage_at
from ..neural.channels import entropy_and_information, policy_loss, sampled
from ..neural.hardware import Hardware
from ..neural.optimisers import Learner, rate_share
from ..neural.trainer import Report, refuse_non_finite
from ..neural.weights import section
from . import ADAPTERS
from .adapted import load_tokenizer
from .pair import LanguagePair, Recipe, read_adapters
from .seats import UNSCORED
from .settings import LanguageSettings
from .text import Tokens


class LanguageTrainer:
    """A pair in training. A step's randomness depends only on the seed and the step's number."""

    def __init__(self, settings: LanguageSettings, source: Source, hardware: Hardware) -> None:
        self.settings, self.source, self.device = settings, source, hardware.device
        recipe = Recipe(
            model=settings.model,
            rank=settings.rank,
            alpha=settings.alpha,
            tokens=Tokens.of(load_tokenizer(settings.model), settings.vocabulary),
            length=settings.message_length,
            canvas=source.canvas,
            bf16=settings.precision == "bfloat16",
        )
        self.pair = LanguagePair(recipe, self.device, settings.seed)
        self.learners = [
            Learner(self.pair.speaker.model, settings.optimiser, settings.reward.speaker_rate),
            Learner(self.pair.executor.model, settings.optimiser),
        ]
        self.step, self.total = 0, settings.steps

    def start(self, folder: Path) -> None:
        """Take up the folder's checkpoint, if it has one."""
        if (folder / ADAPTERS).exists():
            _, tensors = read_adapters(folder / ADAPTERS)
            self.pair.restore(tensors)
            for number, learner in enumerate(self.learners):
                learner.restore(section(tensors, f"learner{number}"))
            self.step = int(tensors["step"])

    def train(
        self,
        folder: Path,
        on_report: Callable[[Report], None] = lambda report: None,
        on_step: Callable[[int], None] = lambda step: None,
    ) -> None:
        """Train to the end, with a report and a checkpoint at intervals."""
        recent = []
        while self.step < self.total:
            recent.append(self.take_step())
            adapters = self.pair.adapters().values()
            refuse_non_finite(recent[-1]["loss"], adapters, self.step, folder / ADAPTERS)
            on_step(self.step)
            if self.step % self.settings.checkpoint_every == 0 or self.step == self.total:
                means = {name: fmean(step[name] for step in recent) for name in recent[0]}
                on_report(Report(self.step, "game", means))
                self._save(folder)
                recent = []

    def take_step(self) -> dict[str, float]:
        settings, progress = self.settings, self.step / self.total
        rng = np.random.default_rng([settings.seed, self.step])
        stage, stage_progress = stage_at(self.source.stages(settings.order), progress)
        episodes = self.source.sample(
            stage.mixture, rng, settings.batch, settings.demonstrations + 1
        )
        measures = self._play(episodes, rng)
        measures["loss"].backward()
        for learner in self.learners:
            learner.set_rate(rate_share(settings.optimiser, self.step, progress, stage_progress))
            learner.step()
        self.step += 1
        return {name: value.item() for name, value in measures.items()}

    def _play(self, batch: Episodes, rng: np.random.Generator) -> dict[str, Tensor]:
        """Only integers reach the executor, and only a score for each message comes back."""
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
        entropy, information = entropy_and_information(logits.detach())
        return {
            "loss": surprise.mean() + speaker_loss,
            "executor_loss": surprise.mean(),
            "token_accuracy": accuracy.mean(),
            "training_exact_match": (accuracy == 1).float().mean(),
            "entropy": entropy,
            "information": information,
        }

    def _save(self, folder: Path) -> None:
        extra = {"step": torch.tensor(self.step)}
        for number, learner in enumerate(self.learners):
            extra |= {f"learner{number}.{name}": value for name, value in learner.state().items()}
        self.pair.save(folder, extra)
