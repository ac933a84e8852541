"""The stepwise design's executor: one learned step, taken once for each symbol but `END`."""

import torch
from torch import Tensor
from torch.nn import functional

from ....envs.referential.episodes import END
from ..interfaces import Dimensions, ExecutorNetwork
from ..layers import one_hot
from ..recipe import Networks
from .step import Board, Step, inside

DOUBT = 1e-3
"""Added to every chance, so that a wrong message costs a bounded loss."""


class StepwiseExecutor(ExecutorNetwork):
    """Real vectors, and symbols that carry a gradient, blend the symbols' tables."""

    pace = 5.0

    def __init__(self, networks: Networks, dimensions: Dimensions) -> None:
        super().__init__()
        self.symbols = dimensions.symbol_width
        self.step = Step(networks, dimensions)

    def forward(self, message: Tensor, query: Tensor) -> Tensor:
        message = message[:, : _spoken(message)]
        if not message.requires_grad and (message.amax(-1) == 1).all():
            return self._follow(message.argmax(-1), query)
        board = Board.of(query)
        for vector in message.unbind(1):
            board = self._advance(board, vector)
        return _answers(board)

    def trace(self, message: Tensor, query: Tensor) -> Tensor:
        """(episodes, length, canvas, canvas, 11): the answer after each symbol."""
        return torch.stack([self(message[:, : n + 1], query) for n in range(message.shape[1])], 1)

    def _follow(self, symbols: Tensor, query: Tensor) -> Tensor:
        """Adjacent episodes with one query share the work for as long as their symbols agree."""
        fresh = functional.pad((query[1:] != query[:-1]).flatten(1).any(1), (1, 0), value=True)
        board, places = Board.of(query[fresh]), fresh.cumsum(0) - 1
        for symbol in symbols.unbind(1):
            branches, places = (places * self.symbols + symbol).unique(return_inverse=True)
            parents, said = branches // self.symbols, branches % self.symbols
            board = self._advance(board.take(parents), one_hot(said, self.symbols))
        return _answers(board)[places]

    def _advance(self, board: Board, symbol: Tensor) -> Board:
        rows = (symbol[:, END] != 1).nonzero()[:, 0]
        if not len(rows):
            return board
        after = self.step(board.take(rows), symbol[rows])
        return Board(*(old.index_put((rows,), new) for old, new in zip(board, after, strict=True)))


def _spoken(message: Tensor) -> int:
    """The length of the longest message without its trailing `END`s, and at least 1."""
    used = (message[..., END] != 1).any(0).nonzero()
    return int(used[-1]) + 1 if len(used) else 1


def _answers(board: Board) -> Tensor:
    within = inside(board.sizes)
    chances = torch.cat([board.colours * within, 1 - within], -1).clamp(min=0)
    return ((chances + DOUBT) / (1 + DOUBT * chances.shape[-1])).log()
