"""The three channels: how logits become a message in training, and how the speaker learns of it."""

from collections.abc import Callable

import torch
from torch import Tensor

from .interfaces import Choose
from .layers import one_hot
from .recipe import Reward

ADVANTAGE_SOFTENING = 0.05


def most_probable(logits: Tensor, positions: slice) -> Tensor:
    return one_hot(logits.argmax(-1), logits.shape[-1])


def sampled(noise: Tensor) -> Choose:
    """The reward channel: bare samples, through which no gradient passes."""
    return lambda logits, positions: most_probable(perturb(logits, noise[:, positions]), positions)


def straight_through(noise: Tensor) -> Choose:
    """The Gumbel channel: the same samples, with the gradient of a softmax at temperature 1."""

    def choose(logits: Tensor, positions: slice) -> Tensor:
        perturbed = perturb(logits, noise[:, positions])
        soft = perturbed.softmax(-1)
        return most_probable(perturbed, positions) + (soft - soft.detach())

    return choose


def unconstrained(logits: Tensor, positions: slice) -> Tensor:
    """The continuous channel: the head's vectors themselves, scaled to about a one-hot's length."""
    return torch.nn.functional.normalize(logits, dim=-1)


CHANNELS: dict[str, Callable[[Tensor], Choose]] = {
    "reward": sampled,
    "gumbel": straight_through,
    "continuous": lambda _: unconstrained,
    "most probable": lambda _: most_probable,
}


def policy_loss(settings: Reward, logits: Tensor, message: Tensor, rewards: Tensor) -> Tensor:
    """REINFORCE with a group baseline, the entropy floor and the information term.

    `rewards` is (episodes, group), and the others are (episodes * group, length, vocabulary). Each
    term is a mean over the positions of the message, unless the policy gradient is `summed`.
    """
    log_chances = logits.log_softmax(-1)
    information = entropy_and_information(logits)[1]
    loss = shortfall(logits, settings.entropy_floor) - settings.information * information
    if settings.policy_gradient:
        spread = rewards.std(1, keepdim=True) + ADVANTAGE_SOFTENING
        advantages = (rewards - rewards.mean(1, keepdim=True)) / spread
        said = (log_chances * message).sum(-1)
        loss = (
            loss
            - (advantages.flatten() * (said.sum(-1) if settings.summed else said.mean(-1))).mean()
        )
    return loss


def shortfall(logits: Tensor, floor: float) -> Tensor:
    """How far the entropy of a choice lies below `floor`, as a mean over all choices."""
    return (floor - _entropy(logits.softmax(-1))).relu().mean()


def entropy_and_information(logits: Tensor) -> tuple[Tensor, Tensor]:
    """Nats a position: the entropy within an episode, and how far that of the batch exceeds it."""
    chances = logits.softmax(-1)
    within = _entropy(chances).mean()
    return within, _entropy(chances.mean(0)).mean() - within


def _entropy(chances: Tensor) -> Tensor:
    return -(chances * (chances + 1e-12).log()).sum(-1)


def perturb(logits: Tensor, uniform: Tensor) -> Tensor:
    """Add Gumbel noise, after which the largest logit is a sample."""
    return logits - (-uniform.clamp(min=1e-10).log()).log()
