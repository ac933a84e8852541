"""The channels, each of which turns logits into a message and teaches the speaker."""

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
    """Return the reward channel, which sends samples and lets no gradient pass."""
    return lambda logits, positions: most_probable(perturb(logits, noise[:, positions]), positions)


def straight_through(noise: Tensor, temperature: Tensor | float = 1.0) -> Choose:
    """Return the Gumbel channel, which sends samples with the gradient of a tempered softmax."""

    def choose(logits: Tensor, positions: slice) -> Tensor:
        perturbed = perturb(logits, noise[:, positions])
        soft = (perturbed / temperature).softmax(-1)
        return most_probable(perturbed, positions) + (soft - soft.detach())

    return choose


def unconstrained(logits: Tensor, positions: slice) -> Tensor:
    """The continuous channel: the head's vectors themselves, scaled to about a one-hot's length."""
    return torch.nn.functional.normalize(logits, dim=-1)


CHANNELS: dict[str, Callable[[Tensor, Tensor], Choose]] = {
    "reward": lambda noise, _: sampled(noise),
    "gumbel": straight_through,
    "differences": straight_through,
    "continuous": lambda *_: unconstrained,
    "most probable": lambda *_: most_probable,
}
"""The builder of each channel, which takes a batch's noise and the temperature."""


def policy_loss(settings: Reward, logits: Tensor, message: Tensor, rewards: Tensor) -> Tensor:
    """Return the REINFORCE loss with a group baseline, averaged over positions unless `summed`.

    `rewards` is (episodes, group), or (episodes, group, length) to give each symbol its own. The
    others are (episodes * group, length, vocabulary).
    """
    if not settings.policy_gradient:
        return logits.new_zeros(())
    spread = rewards.std(1, keepdim=True) + ADVANTAGE_SOFTENING
    advantages = (rewards - rewards.mean(1, keepdim=True)) / spread
    gains = advantages.reshape(len(logits), -1) * (logits.log_softmax(-1) * message).sum(-1)
    return -(gains.sum(-1) if settings.summed else gains).mean()


def variety_loss(
    logits: Tensor, floor: Tensor | float, weight: float, phrase: int = 1
) -> tuple[Tensor, dict[str, Tensor]]:
    """Return the loss that keeps a code varied: the entropy floor and the information term.

    `entropy` is that of a choice, and `information` is how far that of the batch exceeds it. Both
    are in nats a word, which is the first of each `phrase` of symbols. The floor holds for each
    choice of a symbol, so an unsure one excuses no other.
    """
    chances = logits[:, ::phrase].softmax(-1)
    entropy = _entropy(chances).mean()
    information = _entropy(chances.mean(0)).mean() - entropy
    shortfall = (floor - _entropy(logits.softmax(-1))).relu().mean()
    return shortfall - weight * information, {"entropy": entropy, "information": information}


def _entropy(chances: Tensor) -> Tensor:
    return -(chances * (chances + 1e-12).log()).sum(-1)


def perturb(logits: Tensor, uniform: Tensor) -> Tensor:
    """Add Gumbel noise, after which the largest logit is a sample."""
    return logits - (-uniform.clamp(min=1e-10).log()).log()
