"""Small pictures with transparent pixels, which laws store."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..grids import Frame, Ints, Mask
from ..table import Table
from .things import look_of

CLEAR = -1
TURNS = (0, 5, 3, 6)
"""The symmetries that turn a picture by 0 to 3 quarters."""


class Sprite(NamedTuple):
    """A picture as int16 bytes in reading order. One that is `in_cells` is drawn at the pitch."""

    width: int
    height: int
    pixels: bytes
    in_cells: bool = True

    @classmethod
    def of(cls, grid: Ints, pitch: int = 1) -> "Sprite":
        """The sprite of a grid, in cells if the grid is an enlargement by the pitch."""
        small = grid[::pitch, ::pitch]
        whole = pitch == 1 or np.array_equal(small.repeat(pitch, 0).repeat(pitch, 1), grid)
        grid = small if whole else grid
        return cls(grid.shape[1], grid.shape[0], grid.astype(np.int16).tobytes(), whole)

    @property
    def grid(self) -> Ints:
        """(height, width) colours, `CLEAR` where transparent. Read-only."""
        return np.frombuffer(self.pixels, np.int16).reshape(self.height, self.width)

    def enlarged(self, pitch: int) -> Ints:
        """The grid as it is drawn on a board with this pitch."""
        return self.grid.repeat(pitch, 0).repeat(pitch, 1) if self.in_cells else self.grid

    def turned(self, symmetry: int) -> "Sprite":
        """Flipped across (1), flipped down (2) and transposed (4), in that order."""
        return Sprite.of(turned(self.grid, symmetry))._replace(in_cells=self.in_cells)

    @property
    def look(self) -> int:
        """The `look` of a thing with this picture."""
        return _fingerprints(self)[0]

    @property
    def shape(self) -> int:
        """The `shape` of a thing with this picture."""
        return _fingerprints(self)[1]


@lru_cache(maxsize=4096)
def _fingerprints(sprite: Sprite) -> tuple[int, int]:
    return look_of(sprite.grid)


def turned(grid: Ints, symmetry: int) -> Ints:
    """A grid flipped across (1), flipped down (2) and transposed (4), in that order."""
    grid = grid[:: -1 if symmetry & 2 else 1, :: -1 if symmetry & 1 else 1]
    return grid.T if symmetry & 4 else grid


def grid_of(table: Table, row: int) -> Ints:
    """A thing's pixels within its box, hidden ones included."""
    thing = table["things"][row]
    grid = np.full((thing["height"], thing["width"]), CLEAR, np.int16)
    first = int(thing["first"])
    for x, y, length, colour in table["runs"][first : first + thing["count"]].tolist():
        grid[y, x : x + length] = colour
    return grid


def sprite_of(table: Table, row: int) -> Sprite:
    """A thing's picture."""
    return Sprite.of(grid_of(table, row), int(table["pitch"]))


def box_of(mask: Mask) -> tuple[slice, slice]:
    """The rows and columns that hold all of a mask."""
    ys, xs = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    return slice(int(ys[0]), int(ys[-1]) + 1), slice(int(xs[0]), int(xs[-1]) + 1)


class Stamp(NamedTuple):
    """A sprite with its top left corner at the pixel (x, y)."""

    sprite: Sprite
    x: int
    y: int

    @classmethod
    def of(cls, mask: Mask, picture: Frame, pitch: int) -> "Stamp":
        """The masked pixels of a picture."""
        box = box_of(mask)
        grid = np.where(mask[box], picture[box].astype(np.int16), CLEAR)
        return cls(Sprite.of(grid, pitch), box[1].start, box[0].start)
