"""What one step of each phase of training minimises.

An objective maps a batch to named scalars. `loss` is minimised, and all of them are logged.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ...envs.referential.grids import COLOURS
from .batches import Batch
from .channels import CHANNELS, perturb, policy_loss, variety_loss
from .interfaces import ExecutorNetwork, Perception, SpeakerNetwork
from .layers import one_hot
from .losses import ACCURACIES, cross_entropy, info_nce, tolerant
from .messages import garbled, lengths, sent
from .recipe import Reward

type Measures = dict[str, Tensor]
type Objective = Callable[[Batch], Measures]

_eager_variety_loss: Any = torch.compiler.disable(variety_loss)
"""Triton 3.6 fails to compile the entropy floor at the paper's batch size."""


@dataclass(frozen=True)
class Contrast:
    """Two halves of a rule's pairs should look alike, and unlike those of other rules."""

    perception: Perception

    def __call__(self, batch: Batch) -> Measures:
        seen = self.perception(batch.inputs.long(), batch.outputs.long(), _halves(batch))
        return {"loss": _contrast(self.perception, seen)}


class Outcome(NamedTuple):
    """An executor's answer to each message, and its cross-entropy."""

    queries: Tensor
    targets: Tensor
    answers: Tensor
    losses: Tensor

    def measures(self) -> Measures:
        exact = (self.answers.argmax(-1) == self.targets).all(2).all(1)
        return {"executor_loss": self.losses.mean(), "training_exact_match": exact.float().mean()}

    def rewards(self, reward: Reward, tolerance: float) -> Tensor:
        if reward.measure == "likelihood":
            return -tolerant(self.losses.detach(), tolerance)
        return ACCURACIES[reward.measure](self.answers, self.queries, self.targets)


@dataclass(frozen=True)
class Game:
    """The speaker speaks through a channel, and the executor is trained to give the target.

    With `reward`, each episode has a group of messages, and the speaker learns from their scores.
    """

    speaker: SpeakerNetwork
    executor: ExecutorNetwork
    channel: str
    reward: Reward | None = None
    contrast: bool = False
    noise: float | None = None
    tolerance: float = 0.0
    entropy_floor: float = 0.0
    information: float = 0.0
    rivals: int = 0

    def __call__(self, batch: Batch) -> Measures:
        group = self.reward.group if self.reward else 1
        context, contrast = self._perceive(batch)
        context, queries, targets = (
            each.unsqueeze(1).expand(-1, group, *each.shape[1:]).flatten(0, 1)
            for each in (context, batch.queries.long(), batch.targets.long())
        )
        choose = self.speaker.channel or CHANNELS[self.channel](batch.noise)
        logits, message = self.speaker.say(context, choose)
        outcome, taught = self._listen(message, queries, targets)
        loss, measures, costs = taught + contrast, outcome.measures(), 0.0
        if self.rivals:
            loss = loss + self._rivalry(logits, message, batch.noise, outcome)
        if self.speaker.ending is not None:
            spoken = lengths(message)
            measures["length"], costs = spoken.mean(), batch.length_cost * spoken
            loss = loss + costs.mean()
            # Symbols after the end take no part in the outcome, and so earn no credit for it.
            message = message * sent(message)
        if self.reward:
            rewards = (outcome.rewards(self.reward, self.tolerance) - costs).view(-1, group)
            loss = loss + policy_loss(self.reward, logits, message[:, : logits.shape[1]], rewards)
        if not self.speaker.continuous:
            variety, code = _eager_variety_loss(logits, self.entropy_floor, self.information)
            loss, measures = loss + variety, measures | code
        return {"loss": loss, **measures}

    def _listen(self, message: Tensor, queries: Tensor, targets: Tensor) -> tuple[Outcome, Tensor]:
        """What comes of each message, and the loss that the executor is to learn from."""
        heard = self._deliver(message.detach() if self.rivals else message)
        if self.reward is None or self.reward.teach == "all":
            outcome = lesson = self._answer(heard, queries, targets)
        else:
            with torch.no_grad():
                outcome = self._answer(heard, queries, targets)
            rows = torch.arange(len(heard), device=heard.device).view(-1, self.reward.group)
            best = rows[:, 0] + outcome.losses.view_as(rows).argmin(1)
            lesson = self._answer(heard[best], queries[best], targets[best])
        return outcome, tolerant(lesson.losses, self.tolerance).mean()

    def _answer(self, heard: Tensor, queries: Tensor, targets: Tensor) -> Outcome:
        answers = self.executor(heard, queries)
        return Outcome(queries, targets, answers, cross_entropy(answers, targets))

    def _rivalry(self, logits: Tensor, message: Tensor, noise: Tensor, outcome: Outcome) -> Tensor:
        """Zero, with the gradient by the message that `_slopes` finds."""
        ranks = perturb(logits, noise[:, : logits.shape[1]])
        slopes = self._slopes(message, ranks, outcome.queries, outcome.targets)
        return ((message - message.detach())[:, : slopes.shape[1]] * slopes).sum((1, 2)).mean()

    @torch.no_grad()
    def _slopes(self, message: Tensor, ranks: Tensor, queries: Tensor, targets: Tensor) -> Tensor:
        """The loss's gradient by each one-hot entry, by finite differences, shaped like `ranks`.

        It is the loss with that symbol in its place. The symbol said and its nearest `rivals` are
        tried, and the others get the mean.
        """
        _, positions, vocabulary = ranks.shape
        tried = ranks.topk(min(self.rivals + 1, vocabulary)).indices
        variants = message[:, None, None].repeat(1, *tried.shape[1:], 1, 1)
        for position in range(positions):
            variants[:, position, :, position] = one_hot(tried[:, position], vocabulary)
        grids = (each.repeat_interleave(tried[0].numel(), 0) for each in (queries, targets))
        outcome = self._answer(self._deliver(variants.flatten(0, 2)), *grids)
        losses = tolerant(outcome.losses, self.tolerance).view_as(tried)
        return losses.mean(-1, keepdim=True).expand_as(ranks).scatter(2, tried, losses)

    def _deliver(self, message: Tensor) -> Tensor:
        """What the executor hears. Noise can end a message early, or hide its end."""
        message = self.speaker.finish(message)
        return self.speaker.finish(garbled(message, self.noise)) if self.noise else message

    def _perceive(self, batch: Batch) -> tuple[Tensor, Tensor | float]:
        """Each episode's vector, and the weighted contrastive loss."""
        grids = batch.inputs.long(), batch.outputs.long()
        if not self.contrast:
            return self.speaker.perception(*grids, batch.shown).flatten(0, 1), 0.0
        seen = self.speaker.perception(*grids, torch.cat([_halves(batch), batch.shown], 1))
        contrast = batch.contrast[0] * _contrast(self.speaker.perception, seen[:, :2])
        return seen[:, 2:].flatten(0, 1), contrast


def _contrast(perception: Perception, halves: Tensor) -> Tensor:
    """InfoNCE between the two of (rules, 2, width)."""
    loss = info_nce(*halves.unbind(1))
    if not perception.colour_width:
        return loss
    # The part about shape is short, and would be drowned by the ten colours' parts.
    shape = halves[..., : -COLOURS * perception.colour_width]
    return (loss + info_nce(*shape.unbind(1))) / 2


def _halves(batch: Batch) -> Tensor:
    """(rules, 2, pairs): masks of the even and the odd pairs."""
    rules, _, pairs = batch.shown.shape
    even = torch.arange(pairs, device=batch.shown.device) % 2 == 0
    return torch.stack([even, ~even]).expand(rules, -1, -1)
