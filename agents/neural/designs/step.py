"""One step of an executor that goes word by word: it resizes the grid, moves cells and paints."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from ....envs.referential.grids import COLOURS, PAD
from ..interfaces import Dimensions
from ..layers import EdgeLinear, one_hot
from ..recipe import Networks
from .census import COLUMN, COORDINATES, COUNTS, ROW, TRAITS, Census

EDGES = 4
"""How many edges a grid has: top, left, bottom and right."""
OFFSETS = 3
"""How many ways a count can be used: as it is, one less, or one more."""
BRUSHES = COLOURS + 4
"""How many ways a cell can be painted.

It takes a fixed colour, the one moved there, its old one, the commonest or the rarest.
"""
MOVED = COLOURS
FEATURES = 2 * COLOURS + 1 + TRAITS + EDGES
GAIN = 4.0
"""A scale on the weights, which lets a move's logits grow sharp within a few hundred steps."""
FAINT = -1.5
"""The initial logit of a cell's arriving where nothing sends it."""
WINDOW = 6
"""The unit of a working area's side. A grid gets the smallest multiple that holds it."""
CELLS_AT_ONCE = 16_384
"""The most cells in one call. More would outgrow the processor's cache and take twice as long."""


class SoftGrids(NamedTuple):
    """Unfinished grids, as probabilities. Rounding them between steps would stop learning."""

    colours: Tensor
    """The chance of each colour in each cell, (boards, side, side, COLOURS)."""
    sizes: Tensor
    """The chance of each height and width from 1, (boards, 2, side)."""

    @classmethod
    def of(cls, grids: Tensor) -> Self:
        return cls(one_hot(grids % PAD, COLOURS), one_hot(Census(grids).sizes - 1, grids.shape[-1]))

    def take(self, rows: Tensor) -> "SoftGrids":
        return SoftGrids(self.colours[rows], self.sizes[rows])


def inside(sizes: Tensor) -> Tensor:
    """Turn the chances of sizes into each cell's chance of being inside the grid."""
    reach = sizes.flip(-1).cumsum(-1).flip(-1)
    return (reach[:, 0, :, None] * reach[:, 1, None, :])[..., None]


def edges(sizes: Tensor) -> list[Tensor]:
    """Return each cell's chances of being in the first and last row, and likewise column."""
    side = sizes.shape[-1]
    first = (torch.arange(side, device=sizes.device) == 0).float()
    ends = torch.stack([first.expand_as(sizes), sizes], -1)
    return [ends[:, 0, :, None].expand(-1, -1, side, -1), ends[:, 1, None].expand(-1, side, -1, -1)]


class Lexicon(nn.Module):
    """A learned tensor for each symbol. All start as `idle`, which tends to leave a grid alone."""

    idle: Tensor

    def __init__(self, symbols: int, idle: Tensor, gain: float = GAIN) -> None:
        super().__init__()
        self.gain = gain
        self.register_buffer("idle", idle, persistent=False)
        self.entries = nn.Parameter(torch.zeros(symbols, *idle.shape))

    def forward(self, symbol: Tensor, side: int | None = None) -> Tensor:
        """Look up a symbol's tensor. With `side`, return only that corner of its last two axes."""
        entries = self.idle + self.gain * self.entries
        return torch.tensordot(symbol, entries[..., :side, :side] if side else entries, 1)


class Lookup(nn.Module):
    """Turns counts into logits over positions, in a way that depends on the symbol.

    Each output weighs every count and its neighbours, and has a full table for the `free` counts.
    """

    def __init__(self, symbols: int, idle: Tensor, free: slice, canvas: int) -> None:
        super().__init__()
        self.free = free
        self.taps = Lexicon(symbols, functional.pad(idle[..., None], (1, 1)))
        tables = torch.zeros(len(idle), idle[:, free].shape[1], canvas, canvas)
        self.tables = Lexicon(symbols, tables, GAIN / 2)

    def forward(self, symbol: Tensor, counts: Tensor) -> Tensor:
        """Turn one-hot counts (boards, counts, n, side) into logits (boards, outputs, n, side)."""
        boards, _, n, side = counts.shape
        taps = self.taps(symbol).transpose(2, 3).flatten(1, 2)
        less, same, more = (taps @ counts.flatten(2)).view(boards, -1, OFFSETS, n, side).unbind(2)
        near = same + functional.pad(less, (-1, 1)) + functional.pad(more, (1, -1))
        tables = self.tables(symbol, side).permute(0, 2, 3, 1, 4).flatten(3).flatten(1, 2)
        free = counts[:, self.free].transpose(1, 2).flatten(2) @ tables
        return near + free.view(boards, n, -1, side).transpose(1, 2)


class Mover(nn.Module, ABC):
    """The base of every kind of step, in which a word sets the grid's size and moves its cells."""

    def __init__(self, dimensions: Dimensions) -> None:
        super().__init__()
        self.symbols, canvas = dimensions.symbol_width, dimensions.canvas
        stay = torch.zeros(EDGES, COUNTS)
        stay[0, ROW] = stay[1, COLUMN] = 1
        self.resize = Lookup(self.symbols, torch.eye(2, 4), slice(2), canvas)
        self.send = Lookup(self.symbols, stay, COORDINATES, canvas)

    @abstractmethod
    def rewrite(self, grids: Tensor, old: Tensor, sizes: Tensor, phrase: Tensor, /) -> Tensor:
        """Return the new colours, from the likeliest grids, their soft colours and new sizes."""

    def forward(self, board: SoftGrids, phrase: Tensor) -> SoftGrids:
        """Take one step. `phrase`, (boards, n * symbol_width), is a word and then any arguments."""
        canvas, word = board.sizes.shape[-1], phrase[:, : self.symbols]
        within = inside(one_hot(board.sizes.argmax(-1), canvas))
        grids = torch.where(within[..., 0] > 0, board.colours.argmax(-1), PAD)
        extents = torch.cat([board.sizes, one_hot(Census(grids).spans - 1, canvas)], 1)
        sizes = self.resize(word, extents[:, :, None])[:, :, 0].float().softmax(-1)
        old, new = board.colours * within, torch.full_like(board.colours, 1 / COLOURS)
        largest = torch.cat([board.sizes, sizes], 1).argmax(-1).amax(-1)
        sides = (WINDOW * (largest // WINDOW + 1)).clamp(max=canvas)
        if grids.is_cuda:
            window = torch.arange(canvas, device=grids.device) < sides[:, None, None]
            whole = self.rewrite(grids, old, sizes * window, phrase).float()
            return SoftGrids(whole.where((window.mT & window)[..., None], new), sizes)
        for rows, side in _windows(sides):
            part = (rows, slice(side), slice(side))
            seen = grids[part], old[part], sizes[rows, :, :side], phrase[rows]
            new[part] = self.rewrite(*seen).float()
        return SoftGrids(new, sizes)

    def move(
        self, census: Census, old: Tensor, sizes: Tensor, word: Tensor, reach: Tensor
    ) -> Tensor:
        """Move the cells. Each names rows and columns, from either edge, and goes where they cross.

        `reach` (boards, cells) is added to the logit of each of a cell's arrivals.
        """
        side = census.side
        near, far = self.send(word, one_hot(census.counts(), side)).chunk(2, 1)
        mirror = functional.pad(sizes, (0, side - 1)).unfold(-1, side, 1)
        logits = near + far @ mirror + reach[:, None, :, None] / 2
        rows, columns = logits.float().clamp(-30, 30).exp().unbind(1)
        sent = columns[..., None] * old.flatten(1, 2)[:, :, None]
        background = one_hot(census.index[0], COLOURS)
        arrivals = (rows.mT @ sent.flatten(2)).view_as(old) + background
        return arrivals / arrivals.sum(-1, keepdim=True)


class PaintingMover(Mover):
    """The step of the stepwise design, which paints each cell by its traits in the census."""

    def __init__(self, networks: Networks, dimensions: Dimensions) -> None:
        super().__init__(dimensions)
        width = networks.executor_cell_width
        keep = torch.zeros(FEATURES + width + 1, BRUSHES)
        keep[-1, MOVED] = 1
        self.reach = Lexicon(self.symbols, torch.full((2,), FAINT))
        self.look = EdgeLinear(FEATURES, width, std=FEATURES**-0.5)
        self.paint = Lexicon(self.symbols, keep, gain=1.0)

    def rewrite(self, grids: Tensor, old: Tensor, sizes: Tensor, symbol: Tensor) -> Tensor:
        census = Census(grids)
        reach = torch.where(census.filled.flatten(1) > 0, *self.reach(symbol).chunk(2, 1))
        moved = self.move(census, old, sizes, symbol, reach)
        parts = [moved, old, (moved * old).sum(-1, keepdim=True), census.traits(), *edges(sizes)]
        features, weights = torch.cat(parts, -1).flatten(1, 2), self.paint(symbol)
        features = torch.cat([features, self.look(features).relu()], -1)
        # A softmax over a short last axis is several times slower.
        brushes = torch.baddbmm(weights[:, -1:], features, weights[:, :-1]).mT.softmax(1).mT
        inks, kept, restored, extremes = brushes.split([COLOURS, 1, 1, 2], -1)
        copied = kept * moved.flatten(1, 2) + restored * old.flatten(1, 2)
        return (inks + copied + extremes @ census.extremes).view_as(old)


def _windows(sides: Tensor) -> Iterator[tuple[Tensor, int]]:
    """Group the rows of a batch by their side, in groups of a size that suits the cache."""
    for side in sides.unique().tolist():
        for rows in (sides == side).nonzero()[:, 0].split(CELLS_AT_ONCE // side**2):
            yield rows, side
