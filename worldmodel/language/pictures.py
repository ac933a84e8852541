"""Small pictures, which are how laws name the looks of things."""

from collections.abc import Callable
from functools import lru_cache
from math import gcd
from typing import NamedTuple, Self
from zlib import crc32

import numpy as np

from ..cells import Cell
from ..grids import Ints

SYMMETRIES = range(8)
"""Four quarter turns left, and the same four after a flip."""


def turned(image: Ints, symmetry: int) -> Ints:
    """A view of an image under one of the `SYMMETRIES`."""
    image = image[:, ::-1] if symmetry >= 4 else image
    for _ in range(symmetry % 4):
        image = image.T[::-1]
    return image


class Picture(NamedTuple):
    """Some cells in a rectangle, in which other places are clear."""

    width: int
    packed: bytes
    colours: tuple[Cell, ...]
    """In order, each once."""

    def __hash__(self) -> int:
        """The same in every process, unlike that of bytes. Sets of pictures, and of the conditions
        and laws that name them, are therefore always in the same order."""
        return crc32(self.packed) ^ hash(self.colours)

    @classmethod
    def of(cls, marks: Ints, colour: Callable[[int], Cell]) -> Self:
        """The picture of some numbers, each of which stands for a `colour`. Below 0 is clear."""
        used = np.unique(marks[marks >= 0])
        meanings = [*map(colour, used.tolist())]
        colours = tuple(sorted({*meanings}))
        numbers = np.array([*map(colours.index, meanings), -1], "<i2")
        places = np.where(marks >= 0, used.searchsorted(marks), -1)
        return cls(marks.shape[1], numbers[places].tobytes(), colours)

    @classmethod
    def dot(cls, colour: Cell) -> Self:
        """One cell."""
        return cls(1, bytes(2), (colour,))

    @property
    def marks(self) -> Ints:
        """(height, width): places in `colours`, and -1 where it is clear."""
        return np.frombuffer(self.packed, "<i2").reshape(-1, self.width)

    @property
    def size(self) -> tuple[int, int]:
        """Its height and width."""
        return len(self.packed) // 2 // self.width, self.width

    def _with(self, marks: Ints) -> Self:
        return self._replace(width=marks.shape[1], packed=marks.tobytes())

    def turned(self, symmetry: int) -> Self:
        """The picture under one of the `SYMMETRIES`."""
        return self._with(turned(self.marks, symmetry))

    def enlarged(self, scale: int) -> Self:
        return self._with(self.marks.repeat(scale, 0).repeat(scale, 1))

    def reduced(self) -> Self:
        """The smallest picture of which this is an enlargement."""
        marks = self.marks
        edges = (np.flatnonzero((m[1:] != m[:-1]).any(axis=1)) + 1 for m in (marks, marks.T))
        scale = gcd(*marks.shape, *np.concatenate([*edges]).tolist())
        return self._with(marks[::scale, ::scale])

    def recoloured(self, change: Callable[[Cell], Cell]) -> Self:
        return self.of(self.marks, lambda mark: change(self.colours[mark]))


@lru_cache(maxsize=4096)
def symmetries(picture: Picture) -> tuple[Picture, ...]:
    """A picture under each of the `SYMMETRIES`."""
    return tuple(map(picture.turned, SYMMETRIES))


@lru_cache(maxsize=4096)
def kind_of(picture: Picture) -> Picture:
    """The one picture that stands for all the turns, flips and enlargements of this one."""
    return min(symmetries(picture.reduced()))


def shape_of(picture: Picture) -> Picture:
    """The one picture that stands for all the turns, flips and colourings of this one."""
    return min(symmetries(Picture(picture.width, picture.marks.clip(max=0).tobytes(), (0,))))


class Look(NamedTuple):
    """A picture in a layer."""

    layer: int
    picture: Picture
