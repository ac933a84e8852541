"""How the general design sees a grid: cells, their neighbours, lines, colours and objects."""

from functools import cached_property

import torch
from torch import Tensor
from torch.nn import functional

from ....envs.referential.grids import COLOURS, PAD
from .census import Census

NEIGHBOURS = ((0, 1), (2, 1), (1, 0), (1, 2), (0, 0), (0, 2), (2, 0), (2, 2))
"""Places in a square of 3 by 3. The four that share a side with its middle come first."""
SIGHTS = len(NEIGHBOURS) + 4
"""How many colours a cell sees: its neighbours', and the first in each direction."""
GROUPS = 5
"""How many groups a cell belongs to: its object, its colour, its row, its column and the grid."""
LOOKS = 2 + 2 * SIGHTS + 4 + GROUPS


class Survey(Census):
    """The fixed features through which the general design sees a batch of grids.

    Nothing here is learned, and nothing ranks or selects. Cells are in reading order.
    """

    def line_order(self) -> Tensor:
        return self.sizes[..., None] - 1 - self.index

    @cached_property
    def sights(self) -> Tensor:
        """The colours that each cell sees, (grids, cells, SIGHTS).

        Beyond the edge is `PAD`, and an empty line gives 0.
        """
        seen = [*self._around(self.grids, PAD)]
        coloured = self.grids * self.filled
        for lines, back in ((coloured, lambda g: g), (coloured.mT, lambda g: g.mT)):
            seen += back(self._last(lines)), back(self._last(lines.flip(-1)).flip(-1))
        return torch.stack(seen, -1).flatten(1, 2)

    @cached_property
    def objects(self) -> Tensor:
        """A label for each cell, which cells of one colour share if their sides join them.

        Labels spread by hooking and shortcutting, which takes a logarithmic number of rounds.
        """
        cells = torch.arange(self.side**2, device=self.grids.device)
        beside = torch.stack(self._around(cells.view(self.side, -1), 0)[:4]).flatten(1)
        joined = (self.sights[..., :4] == self.grids.flatten(1)[..., None]).mT
        links = torch.where(joined & self.inside.flatten(1)[:, None], beside, cells).flatten(1)
        labels = cells.expand(len(links), -1)
        for _ in range(len(cells).bit_length()):
            best = labels.gather(1, links).unflatten(1, (4, -1)).amax(1)
            labels = labels.scatter_reduce(1, labels, best, "amax").maximum(best)
            labels = labels.gather(1, labels)
        return labels

    def sums(self, marks: Tensor) -> Tensor:
        """Sum marks (grids, cells, n) over each cell's groups, as (grids, cells, GROUPS * n)."""
        marks = marks.float() * self.inside.flatten(1)[..., None]
        objects = self.objects[..., None].expand_as(marks)
        colours, square = self.colours.flatten(1, 2), marks.unflatten(1, (self.side, -1))
        lines = (square.sum(axes, keepdim=True).expand_as(square) for axes in (2, 1, (1, 2)))
        by_object = torch.zeros_like(marks).scatter_add(1, objects, marks).gather(1, objects)
        by_colour = colours @ (colours.mT @ marks)
        return torch.cat([by_object, by_colour, *(line.flatten(1, 2) for line in lines)], -1)

    @cached_property
    def crowds(self) -> Tensor:
        """The number of coloured cells in each of a cell's groups, (grids, cells, GROUPS)."""
        return self.sums(self.filled.flatten(1)[..., None])

    def looks(self) -> Tensor:
        """Return each cell's features that no recolouring changes, as (grids, cells, LOOKS)."""
        own, sights = self.grids.flatten(1)[..., None], self.sights
        coloured = (sights > 0) & (sights < COLOURS)
        flags = [(own > 0) & (own < PAD), own < PAD, coloured, coloured & (sights == own)]
        flags = torch.cat([*flags, sights[..., :4] == PAD], -1)
        return torch.cat([flags.float(), self.crowds.log1p()], -1)

    def contest(self, scores: Tensor) -> Tensor:
        """Rate scores (grids, cells, n): 1 for the best of any coloured cell, and less below."""
        coloured = self.filled.flatten(1)[..., None] > 0
        best = scores.masked_fill(~coloured, -1e4).amax(1, keepdim=True)
        return (scores - best).clamp(-20, 0).exp()

    def _around(self, cells: Tensor, beyond: int) -> list[Tensor]:
        framed, side = functional.pad(cells, (1, 1, 1, 1), value=beyond), self.side
        return [framed[..., y : y + side, x : x + side] for y, x in NEIGHBOURS]

    def _last(self, lines: Tensor) -> Tensor:
        """The nearest colour before each cell of a line."""
        keys = (lines > 0) * (self.index * 16 + lines)
        return functional.pad(keys.cummax(-1).values & 15, (1, -1))
