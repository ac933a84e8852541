"""What happens to a message on its way: it ends at its first `END`, and noise garbles it.

Messages are (episodes, length, vocabulary), one-hot, and keep whatever gradient they carry.
"""

from itertools import accumulate

import torch
from torch import Tensor, nn

from ...envs.referential.episodes import END
from .layers import one_hot

ENDING_GAIN = 5.0
"""A scale that lets the bias outgrow a head's logits in the few hundred steps of a short run."""


class EndBias(nn.Module):
    """A learned bias towards `END` at each position, which a standardised head could not have."""

    def __init__(self, length: int) -> None:
        super().__init__()
        self.bias = nn.Parameter(torch.zeros(length, 1))

    def forward(self, logits: Tensor, positions: slice) -> Tensor:
        return logits + ENDING_GAIN * self.bias[positions] * _end_like(logits)


def sent(message: Tensor) -> Tensor:
    """Return a mask, (episodes, length, 1), that is 1 up to and including the first `END`."""
    goes_on = (1 - message[:, :-1, END]).unbind(1)
    # The gradient of `cumprod` waits for the GPU, to look for zeros.
    products = accumulate(goes_on, torch.mul, initial=torch.ones_like(message[:, 0, END]))
    return torch.stack(list(products), 1)[..., None]


def ended(message: Tensor) -> Tensor:
    """Replace every symbol after a message's first `END` with `END`."""
    mask = sent(message)
    return mask * message + (1 - mask) * _end_like(message)


def padded(message: Tensor, length: int) -> Tensor:
    """The message, with `END` added until it is `length` long."""
    missing = length - message.shape[1]
    return torch.cat([message, _end_like(message).expand(len(message), missing, -1)], 1)


def lengths(message: Tensor) -> Tensor:
    """Count the symbols before each message's first `END`."""
    return (sent(message)[..., 0] * (1 - message[..., END])).sum(1)


def garbled(message: Tensor, noise: float) -> Tensor:
    """Draw each symbol anew from the whole vocabulary, with the probability `noise`."""
    *places, vocabulary = message.shape
    hit = torch.rand(*places, 1, device=message.device) < noise
    drawn = torch.randint(vocabulary, places, device=message.device)
    return torch.where(hit, one_hot(drawn, vocabulary), message)


def _end_like(message: Tensor) -> Tensor:
    return (torch.arange(message.shape[-1], device=message.device) == END).float()
