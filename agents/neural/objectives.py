"""What one step of each phase of training minimises.

An objective maps a batch to named scalars. `loss` is minimised, and all of them are logged.
"""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from ...envs.referential.grids import COLOURS
from .batches import Batch
from .channels import CHANNELS, entropy_and_information, policy_loss
from .interfaces import ExecutorNetwork, Perception, SpeakerNetwork
from .losses import REWARDS, cross_entropy, info_nce
from .messages import ended, garbled, lengths, sent
from .settings import Reward

type Measures = dict[str, Tensor]
type Objective = Callable[[Batch], Measures]


@dataclass(frozen=True)
class Contrast:
    """Two halves of a rule's pairs should look alike, and unlike those of other rules."""

    perception: Perception

    def __call__(self, batch: Batch) -> Measures:
        seen = self.perception(batch.inputs.long(), batch.outputs.long(), _halves(batch))
        return {"loss": _contrast(self.perception, seen)}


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

    def __call__(self, batch: Batch) -> Measures:
        group = self.reward.group if self.reward else 1
        context, contrast = self._perceive(batch)
        context, queries, targets = (
            each.unsqueeze(1).expand(-1, group, *each.shape[1:]).flatten(0, 1)
            for each in (context, batch.queries.long(), batch.targets.long())
        )
        choose = self.speaker.channel or CHANNELS[self.channel](batch.noise)
        logits, message = self.speaker.say(context, choose)
        answers = self.executor(self._deliver(message), queries)
        executor_loss = cross_entropy(answers, targets).mean()
        measures = {
            "loss": executor_loss + contrast,
            "executor_loss": executor_loss,
            "training_exact_match": (answers.argmax(-1) == targets).all(2).all(1).float().mean(),
        }
        costs = torch.zeros_like(executor_loss)
        if self.speaker.ending is not None:
            spoken = lengths(message)
            measures["length"], costs = spoken.mean(), batch.length_cost * spoken
            measures["loss"] = measures["loss"] + costs.mean()
            # Symbols after the end take no part in the outcome, and so earn no credit for it.
            message = message * sent(message)
        if self.reward:
            rewards = REWARDS[self.reward.measure](answers.detach(), queries, targets) - costs
            speaker_loss = policy_loss(self.reward, logits, message, rewards.view(-1, group))
            measures["loss"] = measures["loss"] + speaker_loss
        if not self.speaker.continuous:
            measures["entropy"], measures["information"] = entropy_and_information(logits.detach())
        return measures

    def _deliver(self, message: Tensor) -> Tensor:
        """What the executor hears. Noise can end a message early, or hide its end."""
        end = ended if self.speaker.ending is not None else lambda whole: whole
        return end(garbled(end(message), self.noise)) if self.noise else end(message)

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
