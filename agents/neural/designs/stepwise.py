"""The stepwise design's executor: one learned step, taken once for each symbol but `END`."""

import math
from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

from ....envs.referential.episodes import END
from ..interfaces import Dimensions, ExecutorNetwork
from ..messages import padded
from ..recipe import Networks
from .step import Mover, PaintingMover, SoftGrids, inside

DOUBT = 1e-3
"""A small amount that is added to every chance, so that a wrong message has a bounded loss."""


class StepwiseExecutor(ExecutorNetwork):
    """An executor that takes one learned step for each word of the message.

    Real vectors, and symbols that carry a gradient, blend the symbols' tables.

    A CPU skips all the work that it can. A GPU does it all, in shapes that never change.
    """

    pace = 5.0
    phrase = 1
    """How many symbols one step reads: a word, and its arguments."""
    kind_of_step: Callable[[Networks, Dimensions], Mover] = PaintingMover

    def __init__(self, networks: Networks, dimensions: Dimensions) -> None:
        super().__init__()
        self.symbols = dimensions.symbol_width
        self.step = self.kind_of_step(networks, dimensions)

    def forward(self, message: Tensor, query: Tensor) -> Tensor:
        steps = math.ceil(message.shape[1] / self.phrase)
        phrases = padded(message, steps * self.phrase).unflatten(1, (steps, -1))
        if not query.is_cuda:
            phrases = phrases[:, : _spoken(phrases[:, :, 0])]
            if not message.requires_grad and (message.amax(-1) == 1).all():
                return self._follow(phrases, query)
        board = SoftGrids.of(query)
        for phrase in phrases.flatten(2).unbind(1):
            board = self._advance(board, phrase)
        return _answers(board)

    def trace(self, message: Tensor, query: Tensor) -> Tensor:
        """Return the answer after each symbol, as (episodes, length, canvas, canvas, 11)."""
        return torch.stack([self(message[:, : n + 1], query) for n in range(message.shape[1])], 1)

    def _follow(self, phrases: Tensor, query: Tensor) -> Tensor:
        """Execute whole symbols.

        Adjacent episodes of one query share work while their symbols agree.
        """
        fresh = functional.pad((query[1:] != query[:-1]).flatten(1).any(1), (1, 0), value=True)
        board, places = SoftGrids.of(query[fresh]), fresh.cumsum(0) - 1
        episodes = torch.arange(len(query), device=query.device)
        for phrase in phrases.unbind(1):
            paths = places
            for symbol in phrase.argmax(-1).unbind(1):
                paths = paths * self.symbols + symbol
            branches, taken = paths.unique(return_inverse=True)
            leaders = torch.empty_like(branches).scatter(0, taken, episodes)
            board = self._advance(board.take(places[leaders]), phrase[leaders].flatten(1))
            places = taken
        return _answers(board)[places]

    def _advance(self, board: SoftGrids, phrase: Tensor) -> SoftGrids:
        spoken = phrase[:, END] != 1
        if phrase.is_cuda:
            colours, sizes = self.step(board, phrase)
            colours = colours.where(spoken[:, None, None, None], board.colours)
            return SoftGrids(colours, sizes.where(spoken[:, None, None], board.sizes))
        rows = spoken.nonzero()[:, 0]
        if not len(rows):
            return board
        after = self.step(board.take(rows), phrase[rows])
        return SoftGrids(
            *(old.index_put((rows,), new) for old, new in zip(board, after, strict=True))
        )


def _spoken(words: Tensor) -> int:
    """The length of the longest message without its trailing `END`s, and at least 1."""
    used = (words[..., END] != 1).any(0).nonzero()
    return int(used[-1]) + 1 if len(used) else 1


def _answers(board: SoftGrids) -> Tensor:
    within = inside(board.sizes)
    chances = torch.cat([board.colours * within, 1 - within], -1).clamp(min=0)
    return ((chances + DOUBT) / (1 + DOUBT * chances.shape[-1])).log()
