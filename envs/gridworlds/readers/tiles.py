"""Reads a picture that is made of tiles."""

import zlib
from collections import Counter, deque
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from ..spaces import LARGEST_VALUE, Grid, Picture, read_only, unplayable
from .reader import Reader
from .tiling import Tiling

MOST_TILES = 4000
WATCHED_STEPS, MOST_NOVEL_STEPS = 40, 30
"""The first steps that are watched, and the most of them in which new tiles may appear."""
ADVICE = "Use the environment's own wrapper or option for symbolic observations."
COLOUR_WORDS = {
    "black": (0, 0, 0),
    "dark grey": (70, 70, 70),
    "grey": (128, 128, 128),
    "white": (255, 255, 255),
    "red": (230, 30, 30),
    "orange": (250, 140, 0),
    "yellow": (245, 235, 30),
    "green": (30, 200, 40),
    "cyan": (30, 220, 230),
    "blue": (30, 50, 230),
    "purple": (130, 40, 190),
    "pink": (250, 150, 200),
    "brown": (130, 80, 30),
}


class TileReader(Reader):
    """A reader of tiled pictures.

    It numbers each tile by a digest of its pixels, so that every process gives it the same number.
    """

    bounds = 0, LARGEST_VALUE

    def __init__(self, space: spaces.Space[Any], tiling: Tiling, channels_first: bool) -> None:
        self._space, self._tiling, self._channels_first = space, tiling, channels_first
        self._tiles: dict[int, Picture] = {}
        self._novel = deque[bool](maxlen=WATCHED_STEPS)
        self._looks = Counter[str]()

    def grid(self, observation: Any) -> Grid:
        picture = np.asarray(observation, np.uint8)
        tiles = self._tiling.cut(np.moveaxis(picture, 0, -1) if self._channels_first else picture)
        numbers = [[zlib.crc32(tile.tobytes()) >> 1 for tile in row] for row in tiles]
        grid = np.array(numbers, np.int32)
        new = {
            number: _in_colour(tiles[y, x])
            for y, row in enumerate(numbers)
            for x, number in enumerate(row)
            if number not in self._tiles
        }
        self._admit(new)
        return read_only(grid)

    def draw(self, grid: Grid) -> Picture:
        unseen = np.zeros((self._tiling.height, self._tiling.width, 3), np.uint8)
        rows = [[self._tiles.get(number, unseen) for number in row] for row in grid.tolist()]
        return np.concatenate([np.concatenate(row, axis=1) for row in rows])

    def _admit(self, new: dict[int, Picture]) -> None:
        self._tiles |= new
        self._novel.append(bool(new))
        if len(self._tiles) > MOST_TILES or sum(self._novel) > MOST_NOVEL_STEPS:
            raise unplayable(
                "observation",
                self._space,
                f"Its pictures are not made of a fixed set of tiles: {len(self._tiles):,} have "
                f"appeared so far. Changing light, noise and smooth motion all do that. {ADVICE}",
            )
        if new:
            names = {number: self._name(tile) for number, tile in new.items()}
            self.names = self.names.with_values(names, channels=0)

    def _name(self, tile: Picture) -> str:
        """A tile's commonest colours in words, with a number if another tile has the same."""
        gaps = tile.reshape(-1, 1, 3).astype(int) - np.array([*COLOUR_WORDS.values()])
        words = Counter([*COLOUR_WORDS][nearest] for nearest in (gaps**2).sum(2).argmin(1))
        look = " and ".join(word for word, _ in words.most_common(2))
        self._looks[look] += 1
        return look if self._looks[look] == 1 else f"{look} {self._looks[look]}"


def _in_colour(tile: NDArray[np.uint8]) -> Picture:
    """A copy of a tile with three bands, from one that is grey or has a fourth."""
    bands = tile.reshape(*tile.shape[:2], -1)
    return np.array(np.broadcast_to(bands[..., :3], (*tile.shape[:2], 3)))
