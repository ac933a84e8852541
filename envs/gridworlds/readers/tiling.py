"""Finds the tiles that a picture is made of, from the picture alone."""

from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..spaces import LONGEST_SIDE

SMALLEST_TILE, LARGEST_TILE = 3, 128
FEWEST_CELLS = 9
MOST_DISTINCT_SHARE = 0.7
LEAST_GAIN = 1.3
"""The least factor by which cutting a picture off its true tiles multiplies its distinct pieces."""


class Tiling(NamedTuple):
    """The size of a tile in pixels, and the margins before the first."""

    height: int
    width: int
    top: int = 0
    left: int = 0

    def cut(self, picture: NDArray[Any]) -> NDArray[Any]:
        """Cut a picture into its whole tiles, (rows, columns, height, width, ...)."""
        inside = picture[self.top :, self.left :]
        rows, columns = inside.shape[0] // self.height, inside.shape[1] // self.width
        inside = inside[: rows * self.height, : columns * self.width]
        shape = rows, self.height, columns, self.width, *picture.shape[2:]
        return inside.reshape(shape).swapaxes(1, 2)


def colours_of(picture: NDArray[np.uint8]) -> NDArray[np.uint32]:
    """Return one number for each pixel's colour, (height, width), whatever its bands."""
    bands = picture.reshape(*picture.shape[:2], -1).astype(np.uint32)
    return bands @ (256 ** np.arange(bands.shape[2])).astype(np.uint32)


def find_tiling(picture: NDArray[np.uint8], stated: Any = None) -> Tiling:
    """The tiles that repeat most clearly. Without any, these are the squares of one colour, which
    may be single pixels. The side that a world has `stated` is believed if it fits."""
    sides = np.array(picture.shape[:2])
    fits = isinstance(stated, int) and stated > 1 and not (sides % stated).any()
    if fits and (sides // stated).prod() >= FEWEST_CELLS:
        return Tiling(stated, stated)
    colours = colours_of(picture)
    scale, _, top, left = pixels = _enlarged_pixels(colours)
    small = pixels.cut(colours)[:, :, 0, 0]
    merits = {
        tiling: (merit, tiling.height * tiling.width)
        for tiling in _candidates(*small.shape)
        if _has_plain_margins(small, tiling) and (merit := _merit(small, tiling))
    }
    best = max(merits, key=merits.__getitem__, default=Tiling(1, 1))
    height, width, down, across = (scale * number for number in best)
    return Tiling(height, width, top + down, left + across)


def _enlarged_pixels(colours: NDArray[np.uint32]) -> Tiling:
    """The largest squares of one colour that a picture is made of, inside any even margin."""
    across = np.flatnonzero((colours[1:] != colours[:-1]).any(axis=1)) + 1
    down = np.flatnonzero((colours[:, 1:] != colours[:, :-1]).any(axis=0)) + 1
    if not (len(across) or len(down)):
        return Tiling(1, 1)
    if len(across) and len(down):
        (height, width), top, left = colours.shape, int(across[0]), int(down[0])
        inside = [*(across - top), *(down - left), height - 2 * top, width - 2 * left]
        scale = max(int(np.gcd.reduce(inside)), 1)
        framed = Tiling(scale, scale, top % scale, left % scale)
        if framed.top == framed.left and _has_plain_margins(colours, framed):
            return framed
    scale = int(np.gcd.reduce([*across, *down, *colours.shape]))
    return Tiling(scale, scale)


def _candidates(height: int, width: int) -> Iterator[Tiling]:
    """List the tilings to try. Square tiles may leave a margin, while others fill the picture."""
    sides = range(SMALLEST_TILE, LARGEST_TILE + 1)
    for high, wide in product(sides, sides):
        (rows, below), (columns, beside) = divmod(height, high), divmod(width, wide)
        if rows * columns < FEWEST_CELLS or max(rows, columns) > LONGEST_SIDE:
            continue
        if high == wide:
            margins = dict.fromkeys([(0, 0), (below // 2, beside // 2), (below, beside)])
            yield from (Tiling(high, wide, *margin) for margin in margins)
        elif not (below or beside) and max(high, wide) < 2 * min(high, wide):
            yield Tiling(high, wide)


def _has_plain_margins(colours: NDArray[np.uint32], tiling: Tiling) -> bool:
    margins = np.ones(colours.shape, bool)
    tiling.cut(margins)[...] = False
    outside = colours[margins]
    return bool((outside == outside[:1]).all())


def _merit(colours: NDArray[np.uint32], tiling: Tiling) -> float:
    """Rate a tiling.

    The rating is high if the picture has few distinct pieces when it is cut here, and many when it
    is cut a little off. Blocks of several true tiles get 0, since a shift by one tile does them no
    harm.
    """
    tiles, whole = tiling.cut(colours), Tiling(tiling.height, tiling.width)
    distinct = _count_distinct(tiles)
    if distinct > MOST_DISTINCT_SHARE * tiles.shape[0] * tiles.shape[1]:
        return 0.0
    board = tiles.swapaxes(1, 2).reshape(tiles.shape[0] * tiling.height, -1)
    shifts = {(max(whole.height // n, 1), max(whole.width // n, 1)) for n in (2, 3, 5)}

    def gain(down: int, across: int) -> float:
        return _count_distinct(whole.cut(np.roll(board, (down, across), (0, 1)))) / distinct

    least = min(gain(down, across) for down, across in shifts)
    if least < LEAST_GAIN or any(min(gain(y, 0), gain(0, x)) < 1 for y, x in shifts):
        return 0.0
    return least / distinct


def _count_distinct(tiles: NDArray[Any]) -> int:
    return len({tile.tobytes() for row in tiles for tile in row})
