"""Reads a `Dict` or a `Tuple`, whose entries together make one grid."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..names import Names
from ..spaces import Entry, Grid, Picture, entry_in, read_only, with_entry
from .attributes import Attributes, title_of
from .reader import Reader


class EntriesReader(Reader):
    """Stacks the grids of some entries as channels, and draws any attributes under them.

    `depths` are the entries' numbers of channels, with 0 for a plain grid.
    """

    def __init__(
        self,
        readers: Mapping[Entry, Reader],
        depths: Mapping[Entry, int],
        attributes: Attributes | None,
    ) -> None:
        self._readers, self._depths, self._attributes = readers, depths, attributes
        lows, highs = zip(*(reader.bounds for reader in readers.values()), strict=True)
        self.bounds = min(lows), max(*highs, attributes.highest if attributes else min(lows))
        self._only = next(iter(readers.values())) if len(readers) == 1 else None
        self._parts: list[Names] = []
        self._shown: dict[int, str] = {}
        """The names of the attributes' values that have been seen."""

    def grid(self, observation: Any) -> Grid:
        grids = [r.grid(entry_in(observation, entry)) for entry, r in self._readers.items()]
        grid, named = grids[0] if self._only else _stacked(grids), len(self._shown)
        if self._attributes:
            drawn = self._attributes.drawn(observation, grid.shape[1])
            for code in sorted({*drawn.ravel().tolist()} - self._shown.keys()):
                self._shown[code] = self._attributes.name(code)
            below = np.zeros((*drawn.shape, *grid.shape[2:]), np.int32)
            np.atleast_3d(below)[..., 0] = drawn
            grid = np.concatenate([grid, below], dtype=np.int32, casting="unsafe")
        parts = [reader.names for reader in self._readers.values()]
        if parts != self._parts or len(self._shown) > named:
            self._parts, self.names = parts, self._stacked_names()
            if self._shown:
                self.names = self.names.with_values(self._shown, np.atleast_3d(grid).shape[2])
        return read_only(grid)

    def _stacked_names(self) -> Names:
        if self._only:
            return self._only.names
        channels, values = list[str](), list[Mapping[int, str]]()
        for entry, reader in self._readers.items():
            title, depth = title_of(entry), self._depths[entry]
            numbered = [f"{title} {number}" for number in range(depth)] if depth > 1 else [title]
            channels += reader.names.channels or numbered
            values += reader.names.values or [{}] * len(numbered)
        return Names((), tuple(channels), tuple(values))

    def _board(self, grid: Grid) -> Grid:
        return grid[: -self._attributes.rows(grid.shape[1])] if self._attributes else grid

    def observation(self, grid: Grid, others: Any = None) -> Any:
        board = self._board(grid)
        ends = np.cumsum([max(depth, 1) for depth in self._depths.values()])
        layers = np.split(np.atleast_3d(board), ends[:-1], axis=2)
        for (entry, reader), layer in zip(self._readers.items(), layers, strict=True):
            if (
                part := reader.observation(layer if self._depths[entry] else layer[..., 0])
            ) is None:
                return None
            others = with_entry(others, entry, part)
        if self._attributes:
            others = self._attributes.put_back(np.atleast_3d(grid)[len(board) :, :, 0], others)
        return others

    def draw(self, grid: Grid) -> Picture | None:
        return self._only.draw(self._board(grid)) if self._only else None


def _stacked(grids: list[Grid]) -> Grid:
    """Stack grids as channels of integers.

    NumPy alone would give floats for signed numbers beside unsigned ones of 64 bits.
    """
    stacked = np.dstack(grids)
    return stacked.astype(np.int64) if stacked.dtype.kind == "f" else stacked
