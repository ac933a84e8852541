"""Small pictures with transparent pixels."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..frames import Ints, digest

CLEAR = -1
WIDEST = 127
"""Offsets within a sprite fit in a byte. Only what trails far off the frame is ever squeezed."""


class Sprite(NamedTuple):
    """A picture cropped to its opaque pixels, as int8 bytes in reading order."""

    width: int
    height: int
    pixels: bytes

    @property
    def grid(self) -> Ints:
        """(height, width) colours, `CLEAR` where transparent."""
        return np.frombuffer(self.pixels, np.int8).reshape(self.height, self.width).copy()

    @property
    def cells(self) -> Ints:
        """(area, 3): dx, dy and colour of each opaque pixel. Shared: do not write to it."""
        return _cells(self)

    def __str__(self) -> str:
        return f"sprite#{digest(self.pixels) & 0xFFF:03x}[{self.width}×{self.height}]"


@lru_cache(maxsize=4096)
def _cells(sprite: Sprite) -> Ints:
    grid = sprite.grid
    ys, xs = np.nonzero(grid != CLEAR)
    return np.ascontiguousarray(np.stack([xs, ys, grid[ys, xs]], axis=1), dtype=np.int8)


class Stamp(NamedTuple):
    """A sprite with its top left corner at (x, y)."""

    sprite: Sprite
    x: int
    y: int

    @classmethod
    def of(cls, xs: Ints, ys: Ints, colours: Ints) -> "Stamp":
        """The stamp of the given pixels; a later one replaces an earlier one at the same place."""
        xs, ys = np.minimum(xs, xs.min() + WIDEST - 1), np.minimum(ys, ys.min() + WIDEST - 1)
        x, y = int(xs.min()), int(ys.min())
        grid = np.full((int(ys.max()) - y + 1, int(xs.max()) - x + 1), CLEAR, np.int8)
        grid[ys - y, xs - x] = colours
        return cls(Sprite(grid.shape[1], grid.shape[0], grid.tobytes()), x, y)

    def pixels(self) -> tuple[Ints, Ints, Ints]:
        """The xs, ys and colours of the opaque pixels, on the frame or off it."""
        cells = self.sprite.cells.astype(np.int64)
        return cells[:, 0] + self.x, cells[:, 1] + self.y, cells[:, 2]
