"""What one step of each phase of training minimises.

An objective maps a batch to named scalars. `loss` is minimised, and all of them are logged.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ...envs.referential.grids import CLASSES, COLOURS
from .batches import TrainingBatch
from .channels import CHANNELS, most_probable, perturb, policy_loss, variety_loss
from .interfaces import ExecutorNetwork, Perception, SpeakerNetwork
from .layers import one_hot
from .losses import ACCURACIES, choose_among, cross_entropy, disagreement, info_nce, tolerant
from .messages import garbled, lengths, sent
from .recipe import Reward

type Measures = dict[str, Tensor]
type Objective = Callable[[TrainingBatch], Measures]

_eager_variety_loss: Any = torch.compiler.disable(variety_loss)
"""`variety_loss` without compiling, which fails in Triton 3.6 at the paper's batch size."""


@dataclass(frozen=True)
class ContrastObjective:
    """The contrastive loss: two halves of a rule's pairs should look alike, and unlike others."""

    perception: Perception

    def __call__(self, batch: TrainingBatch) -> Measures:
        seen = self.perception(batch.inputs.long(), batch.outputs.long(), _halves(batch))
        return {"loss": _contrast(self.perception, seen)}


class Questions(NamedTuple):
    """What an executor is asked with each message, and what it should and should not answer."""

    queries: Tensor
    targets: Tensor
    distractors: Tensor

    def repeated(self, times: int) -> "Questions":
        return Questions(*(_repeated(each, times) for each in self))

    def judge(self, answers: Tensor) -> "ExecutorOutput":
        """Score answers. Among distractors, the answer is the grid that the executor picks."""
        if not self.distractors.shape[1]:
            return ExecutorOutput(
                self.queries, self.targets, answers, cross_entropy(answers, self.targets)
            )
        candidates = torch.cat([self.distractors, self.targets[:, None]], 1)
        choices = choose_among(answers, candidates)
        picked = candidates.take_along_dim(choices.argmax(1)[:, None, None, None], 1)[:, 0]
        return ExecutorOutput(self.queries, self.targets, one_hot(picked, CLASSES), -choices[:, -1])


class ExecutorOutput(NamedTuple):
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
class GameObjective:
    """The loss of the game, in which the speaker speaks and the executor learns to give the target.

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
    agreement: float = 0.0
    rivals: int = 0
    temperature: float = 1.0
    final_temperature: float | None = None

    def __call__(self, batch: TrainingBatch) -> Measures:
        group = self.reward.group if self.reward else 1
        context, contrast = self._perceive(batch)
        grids = batch.queries, batch.targets, batch.distractors
        asked = Questions(*(each.long() for each in grids)).repeated(group)
        cooling = (self.final_temperature or self.temperature) / self.temperature
        temperature = self.temperature * cooling ** batch.progress[0]
        choose = self.speaker.channel or CHANNELS[self.channel](batch.noise, temperature)
        logits, message = self.speaker.say(_repeated(context, group), choose)
        outcome, taught = self._listen(message, asked)
        loss, measures, costs = taught + contrast, outcome.measures(), 0.0
        if asked.distractors.shape[1]:
            measures["training_choice_accuracy"] = measures.pop("training_exact_match")
        if self.rivals:
            ranks = perturb(logits, batch.noise[:, : logits.shape[1]])
            loss = loss + self._rivalry(context, ranks, message, asked)
        if self.speaker.ending is not None:
            spoken = lengths(message)
            measures["length"], costs = spoken.mean(), batch.length_cost * spoken
            loss = loss + costs.mean()
        floor = self.entropy_floor
        if self.reward:
            floor = floor + self.reward.exploration * (1 - batch.progress[0])
            if self.reward.credit == "symbol":
                rewards = self._gains(self.reward, message, asked)[:, : logits.shape[1]]
            else:
                rewards = outcome.rewards(self.reward, self.tolerance) - costs
            # Symbols after the end take no part in the outcome, and so earn no credit for it.
            said = message if self.speaker.ending is None else message * sent(message)
            rewards = rewards.unflatten(0, (-1, group))
            loss = loss + policy_loss(self.reward, logits, said[:, : logits.shape[1]], rewards)
        if not self.speaker.continuous:
            phrase = self.speaker.head.phrase
            variety, code = _eager_variety_loss(logits, floor, self.information, phrase)
            loss, measures = loss + variety, measures | code
        return {"loss": loss, **measures}

    def _listen(self, message: Tensor, asked: Questions) -> tuple[ExecutorOutput, Tensor]:
        """Return the executor's output for each message, and the loss that it is to learn from."""
        heard = self._deliver(self._without_gradient_by_words(message) if self.rivals else message)
        if self.reward is None or self.reward.teach == "all":
            outcome = lesson = self._answer(heard, asked)
        else:
            with torch.no_grad():
                outcome = self._answer(heard, asked)
            rows = torch.arange(len(heard), device=heard.device).view(-1, self.reward.group)
            best = rows[:, 0] + outcome.losses.view_as(rows).argmin(1)
            lesson = self._answer(heard[best], Questions(*(each[best] for each in asked)))
        return outcome, tolerant(lesson.losses, self.tolerance).mean()

    def _answer(self, heard: Tensor, asked: Questions) -> ExecutorOutput:
        return asked.judge(self.executor(heard, asked.queries))

    @torch.no_grad()
    def _gains(self, reward: Reward, message: Tensor, asked: Questions) -> Tensor:
        """Return what each symbol adds to the score of the executor's answer, (messages, length).

        The score before the first is the same for a whole group, so 0 can stand for it.
        """
        states = self.executor.states(self._deliver(message), asked.queries).unbind(1)
        scores = [asked.judge(state).rewards(reward, self.tolerance) for state in states]
        return torch.stack([0 * scores[0], *scores], 1).diff()

    def _rivalry(self, context: Tensor, ranks: Tensor, message: Tensor, asked: Questions) -> Tensor:
        """Return a loss of zero whose gradient by the message's words is what `_slopes` finds."""
        words = slice(0, ranks.shape[1], self.speaker.head.phrase)
        slopes = self._slopes(context, ranks[:, words], message, asked)
        return ((message - message.detach())[:, words] * slopes).sum((1, 2)).mean()

    @torch.no_grad()
    def _slopes(self, context: Tensor, ranks: Tensor, message: Tensor, asked: Questions) -> Tensor:
        """Estimate the loss's gradient by each word's one-hot entries, by finite differences.

        The entry of a word is the loss with that word in place of the one said.

        It is the loss with that word in its place. The word said and its nearest `rivals` are
        tried, and the others get the mean.
        """
        (_, words, vocabulary), phrase = ranks.shape, self.speaker.head.phrase
        tried = ranks.topk(min(self.rivals + 1, vocabulary)).indices
        variants = message[:, None, None].repeat(1, *tried.shape[1:], 1, 1)
        for word in range(words):
            variants[:, word, :, word * phrase] = one_hot(tried[:, word], vocabulary)
        variants, each = variants.flatten(0, 2), tried[0].numel()
        if phrase > 1:
            variants = self.speaker.reword(_repeated(context, each), variants)[1]
        outcome = self._answer(self._deliver(variants), asked.repeated(each))
        losses = tolerant(outcome.losses, self.tolerance).view_as(tried)
        return losses.mean(-1, keepdim=True).expand_as(ranks).scatter(2, tried, losses)

    def _without_gradient_by_words(self, message: Tensor) -> Tensor:
        if (phrase := self.speaker.head.phrase) == 1:
            return message.detach()
        arguments = torch.arange(message.shape[1], device=message.device) % phrase > 0
        return message.where(arguments[:, None], message.detach())

    def _deliver(self, message: Tensor) -> Tensor:
        """What the executor hears. Noise can end a message early, or hide its end."""
        message = self.speaker.finish(message)
        return self.speaker.finish(garbled(message, self.noise)) if self.noise else message

    def _perceive(self, batch: TrainingBatch) -> tuple[Tensor, Tensor | float]:
        """Each episode's vector, and the weighted losses on two halves of its pairs."""
        grids = batch.inputs.long(), batch.outputs.long()
        if not (self.contrast or self.agreement):
            return self.speaker.perception(*grids, batch.shown).flatten(0, 1), 0.0
        seen = self.speaker.perception(*grids, torch.cat([_halves(batch), batch.shown], 1))
        halves, loss = seen[:, :2], 0.0
        if self.contrast:
            loss = batch.contrast[0] * _contrast(self.speaker.perception, halves)
        if self.agreement and not self.speaker.continuous:
            first = self.speaker.say(halves.flatten(0, 1), most_probable)[0][:, 0]
            chances = first.softmax(-1).unflatten(0, (-1, 2))
            loss = loss + self.agreement * disagreement(*chances.unbind(1))
        return seen[:, 2:].flatten(0, 1), loss


def _repeated(rows: Tensor, times: int) -> Tensor:
    """Repeat each row, as `repeat_interleave` does, but without waiting for the GPU."""
    return rows.unsqueeze(1).expand(-1, times, *rows.shape[1:]).flatten(0, 1)


def _contrast(perception: Perception, halves: Tensor) -> Tensor:
    """Return the InfoNCE loss between the two halves of (rules, 2, width)."""
    loss = info_nce(*halves.unbind(1))
    if not perception.colour_width:
        return loss
    # The part about shape is short, and would be drowned by the ten colours' parts.
    shape = halves[..., : -COLOURS * perception.colour_width]
    return (loss + info_nce(*shape.unbind(1))) / 2


def _halves(batch: TrainingBatch) -> Tensor:
    """Return masks of the even and the odd pairs, as (rules, 2, pairs)."""
    rules, _, pairs = batch.shown.shape
    even = torch.arange(pairs, device=batch.shown.device) % 2 == 0
    return torch.stack([even, ~even]).expand(rules, -1, -1)
