"""The interfaces that every network design provides.

Grids are int64 canvases, with `PAD` outside the grid. A message is (episodes, length, width):
one-hot rows as wide as the vocabulary, or real vectors in the continuous channel.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

import torch
from pydantic import Field
from torch import Tensor, nn

from ...envs.referential.grids import LARGEST_SIDE
from .layers import one_hot
from .messages import EndBias, ended, padded

PHRASE = 3
"""How many symbols a phrase has: a word, and two arguments that stand for colours."""

type Choose = Callable[[Tensor, slice], Tensor]
"""Turns the logits (episodes, n, width) at a slice of n positions into that part of the message."""


@dataclass(frozen=True)
class Dimensions:
    """The sizes that the game fixes."""

    canvas: Annotated[int, Field(ge=1, le=LARGEST_SIDE)]
    largest_input: Annotated[int, Field(ge=1, le=LARGEST_SIDE)]
    length: Annotated[int, Field(ge=1, le=64)]
    symbol_width: Annotated[int, Field(ge=2, le=2048)]


class Perception(nn.Module, ABC):
    """The part of a speaker that turns demonstrations into one vector.

    It has two steps, so that a pair that serves in several episodes is encoded once.
    """

    width: int
    colour_width: int = 0
    """If not 0, the vector ends with this many numbers about each of the ten colours in turn."""

    @abstractmethod
    def encode(self, inputs: Tensor, outputs: Tensor) -> Tensor:
        """Encode inputs and outputs, each (pairs, canvas, canvas), as (pairs, features)."""

    @abstractmethod
    def combine(self, encoded: Tensor, shown: Tensor) -> Tensor:
        """Pool each episode's shown pairs, (episodes, pairs, features), into (episodes, width)."""

    def forward(self, inputs: Tensor, outputs: Tensor, shown: Tensor) -> Tensor:
        """Turn grids (rules, pairs, canvas, canvas) into vectors (rules, episodes, width).

        `shown` (rules, episodes, pairs) says which of its rule's pairs each episode sees.
        """
        rules, episodes, pairs = shown.shape
        encoded = self.encode(inputs.flatten(0, 1), outputs.flatten(0, 1))
        encoded = encoded.view(rules, 1, pairs, -1).expand(-1, episodes, -1, -1)
        return self.combine(encoded.flatten(0, 1), shown.flatten(0, 1)).view(rules, episodes, -1)


class Head(nn.Module, ABC):
    """The part of a speaker that turns the vector of its perception into a message."""

    phrase = 1
    """How many symbols a phrase has. The first is a word, and the others are its arguments."""

    @abstractmethod
    def forward(self, context: Tensor, choose: Choose) -> tuple[Tensor, Tensor]:
        """Return the logits and the message, each (episodes, length, symbol_width)."""


class SpeakerNetwork(nn.Module):
    """A speaker's whole network: its perception and its head.

    `channel` is a user's own, and learns with the speaker. `ending` lets messages end early.
    """

    def __init__(
        self,
        perception: Perception,
        head: Head,
        length: int,
        channel: nn.Module | None = None,
        ending: EndBias | None = None,
        continuous: bool = False,
    ) -> None:
        super().__init__()
        self.perception, self.head, self.channel, self.ending = perception, head, channel, ending
        self.length, self.continuous = length, continuous
        self.words: int | None = None
        """The most words that it may say, which is set only during a lesson."""

    def voice(self) -> nn.Module:
        """Return all of the network's parts except its perception."""
        return nn.ModuleList(part for part in self.children() if part is not self.perception)

    def say(self, context: Tensor, choose: Choose) -> tuple[Tensor, Tensor]:
        """Return the head's logits and its symbols, including those after an early end.

        A head may say fewer symbols than a message has. `END` fills the rest.
        """
        ending = self.ending or (lambda logits, _: logits)
        logits, message = self.head(context, lambda part, at: choose(ending(part, at), at))
        allowed = self.words and self.words * self.head.phrase
        logits, message = logits[:, :allowed], message[:, :allowed]
        return ending(logits, slice(logits.shape[1])), padded(message, self.length)

    def reword(self, context: Tensor, message: Tensor) -> tuple[Tensor, Tensor]:
        """Speak as `say` does, with the words of `message` and their likeliest arguments."""

        def choose(logits: Tensor, at: slice) -> Tensor:
            if (at.start or 0) % self.head.phrase:
                return one_hot(logits.argmax(-1), logits.shape[-1])
            return message[:, at]

        return self.say(context, choose)

    def finish(self, message: Tensor) -> Tensor:
        """The message as it is sent: without the symbols after an early end, if it can have one."""
        return message if self.ending is None else ended(message)


class ExecutorNetwork(nn.Module, ABC):
    pace = 1.0
    """A factor on this executor's learning rate."""

    @abstractmethod
    def forward(self, message: Tensor, query: Tensor) -> Tensor:
        """Return each cell's 11 log-probabilities, for queries (episodes, canvas, canvas)."""

    def states(self, message: Tensor, query: Tensor) -> Tensor:
        """Return the answer after each symbol, as (episodes, length, canvas, canvas, 11).

        A design with no `trace` of its own hears the message with the later symbols left blank.
        """
        if (trace := getattr(self, "trace", None)) is not None:
            return trace(message, query)
        heard = message.new_ones(message.shape[1], message.shape[1]).tril()
        return torch.stack([self(message * mask[:, None], query) for mask in heard], 1)
