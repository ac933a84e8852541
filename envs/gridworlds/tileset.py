"""The picture of each distinct cell of a world, which lets a recording be replayed in its look."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np

from ..errors import InputError
from .spaces import Grid, Picture

type Cell = tuple[int, ...]
type StoredTile = tuple[Cell, list[str]]
"""A cell's values, and its rows of pixels, with six hexadecimal digits for each pixel."""

MOST_PIXELS = 2**21
"""The most pixels in all of a world's tiles together. Cells that appear later get no tile."""
CHEQUERS = np.array([[64] * 3, [128] * 3], np.uint8)


@dataclass(frozen=True)
class Tileset:
    """Tiles of one size, cut out of a world's own pictures. Adding some gives a new value."""

    size: tuple[int, int] = (0, 0)
    """A tile's height and width."""
    pixels: Mapping[Cell, bytes] = field(default_factory=dict, repr=False)

    def __deepcopy__(self, _: Any) -> "Tileset":
        return self

    def with_cells_of(self, grid: Grid, draw: Callable[[Grid], Picture | None]) -> "Tileset":
        """Return these tiles and those of a grid, if its picture has a square for each cell."""
        if self.pixels and self.pixels.keys() >= set(_cells(grid)):
            return self
        (rows, columns), picture = grid.shape[:2], draw(grid)
        if picture is None:
            return self
        side = len(picture) // rows
        if picture.shape[:2] != (rows * side, columns * side):
            return self
        tiles = (tile for band in np.split(picture, rows) for tile in np.split(band, columns, 1))
        return self._with(zip(_cells(grid), tiles, strict=True))

    def with_stored(self, stored: Iterable[StoredTile]) -> "Tileset":
        """Return these tiles and those of a recording's line."""
        try:
            return self._with((cell, _parsed(rows)) for cell, rows in stored)
        except ValueError:
            raise InputError("a tile is not a rectangle of hexadecimal pixels") from None

    def stored_since(self, earlier: "Tileset") -> list[StoredTile]:
        """The tiles that were added to an earlier set, for a recording's line."""
        new = islice(self.pixels.items(), len(earlier.pixels), None)
        return [(cell, pixels.hex(" ", 3 * self.size[1]).split()) for cell, pixels in new]

    def draw(self, grid: Grid) -> Picture | None:
        """Draw a grid. A cell that never appeared, as in a wrong guess, is chequered."""
        if not self.pixels:
            return None
        unknown = CHEQUERS[np.indices(self.size).sum(0) % 2].tobytes()
        pixels = b"".join(self.pixels.get(cell, unknown) for cell in _cells(grid))
        tiles = np.frombuffer(pixels, np.uint8).reshape(*grid.shape[:2], *self.size, 3)
        return tiles.swapaxes(1, 2).reshape(len(grid) * self.size[0], -1, 3)

    def _with(self, tiles: Iterable[tuple[Cell, Picture]]) -> "Tileset":
        size, new = self.size, dict[Cell, bytes]()
        for cell, tile in tiles:
            size = size if all(size) else (tile.shape[0], tile.shape[1])
            room = 0 < (len(self.pixels) + len(new) + 1) * size[0] * size[1] <= MOST_PIXELS
            if room and tile.shape == (*size, 3) and cell not in self.pixels:
                new[cell] = tile.astype(np.uint8).tobytes()
        return Tileset(size, {**self.pixels, **new}) if new else self


def _cells(grid: Grid) -> list[Cell]:
    return list(map(tuple, grid.reshape(grid.shape[0] * grid.shape[1], -1).tolist()))


def _parsed(rows: list[str]) -> Picture:
    return np.array([list(bytes.fromhex(row)) for row in rows], np.uint8).reshape(len(rows), -1, 3)
