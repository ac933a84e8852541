"""Fixed counts of a grid's cells, through which both agents of the stepwise design see it."""

from functools import cached_property

import torch
from torch import Tensor
from torch.nn import functional

from ....envs.referential.grids import COLOURS, PAD
from ..layers import one_hot

COUNTS = 10
"""How many counts place a cell: five along the vertical, and then the same five across."""
ROW, COLUMN = 0, COUNTS // 2
"""The two counts that are a cell's plain coordinates."""
COORDINATES = slice(ROW, COUNTS, COLUMN)
TRAITS = 18
"""How many features a cell has, beside its colour."""
MANY_CELLS = 6
_NEIGHBOURS = ((0, 1), (2, 1), (1, 0), (1, 2))


class Census:
    """Counts of a batch of canvases (grids, side, side). Nothing here is learned.

    A tensor with an axis of 2 has the rows first and the columns second.
    """

    def __init__(self, grids: Tensor) -> None:
        self.grids, self.side = grids, grids.shape[-1]
        self.index = torch.arange(self.side, device=grids.device)
        self.inside = grids != PAD
        self.filled = (self.inside & (grids > 0)).long()
        self.sizes = torch.stack([self.inside[:, :, 0], self.inside[:, 0]], 1).sum(-1)
        self.lines = torch.stack([self.filled.sum(2), self.filled.sum(1)], 1)
        near, far = ((ends.cumsum(-1) == 0).sum(-1) for ends in (self.lines, self.lines.flip(-1)))
        self.margins = near % self.side
        self.spans = torch.where(near < self.side, self.side - near - far, self.sizes)

    @cached_property
    def ranks(self) -> Tensor:
        """Each line's rank by fullness, (grids, 2, side). Equally full lines keep their order."""
        return self.lines.argsort(dim=-1, descending=True, stable=True).argsort(-1)

    @cached_property
    def colours(self) -> Tensor:
        """The one-hot colours, (grids, side, side, COLOURS), which are all zero in the padding."""
        return one_hot(self.grids, COLOURS)

    @cached_property
    def amounts(self) -> Tensor:
        """How many cells have each colour, (grids, COLOURS)."""
        return self.colours.sum((1, 2))

    @cached_property
    def extremes(self) -> Tensor:
        """The commonest and rarest colour, or else the background, one-hot (grids, 2, COLOURS)."""
        amounts = functional.pad(self.amounts[:, 1:], (1, 0))
        scarcity = torch.where(amounts > 0, 1 / amounts, 0)
        return one_hot(torch.stack([amounts, scarcity], 1).argmax(-1), COLOURS)

    def line_order(self) -> Tensor:
        """Return the order of the lines, (grids, 2, side), which is the third of `counts`."""
        return self.ranks

    def counts(self) -> Tensor:
        """Return the counts that place each cell, (grids, COUNTS, side * side).

        Those of a background cell can be negative.

        Along each axis they are: the index of the cell's line, from the edge and from the first
        coloured line; the line's rank; and the coloured cells before the cell and after it.
        """
        index = self.index.expand_as(self.lines)
        by_line = torch.stack([index, index - self.margins[..., None], self.line_order()], 2)
        filled = torch.stack([self.filled, self.filled.mT], 1)
        running = filled.cumsum(2)
        by_cell = torch.stack([running - filled, running[:, :, -1:] - running], 2)
        both = torch.cat([by_line[..., None].expand(-1, -1, -1, -1, self.side), by_cell], 2)
        return torch.cat([both[:, 0], both[:, 1].mT], 1).flatten(2)

    def traits(self) -> Tensor:
        """Describe each cell's neighbours, lines and colour, as (grids, side, side, TRAITS)."""
        side = self.side
        framed = functional.pad(self.filled.float(), (1, 1, 1, 1))
        neighbours = [framed[:, y : y + side, x : x + side] for y, x in _NEIGHBOURS]
        index = self.index.expand_as(self.lines)
        by_line = torch.stack([index, self.lines / 2, self.lines > 0, self.ranks == 0], -1)
        total = self.lines[:, 0].sum(-1).clamp(max=MANY_CELLS)
        variety = (self.amounts[:, 1:] > 0).sum(-1).clamp(max=2)
        parts = [
            torch.stack(neighbours, -1),
            by_line[:, 0, :, None],
            by_line[:, 1, None],
            self.colours @ self.extremes.mT[:, None],
            torch.stack([total, variety], -1)[:, None, None],
            self.filled[..., None],
            self.inside[..., None],
        ]
        return torch.cat([part.float().expand(-1, side, side, -1) for part in parts], -1)
