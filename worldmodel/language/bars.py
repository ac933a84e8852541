"""Budget bars: long strips that turn from one colour to another, cell by cell from one end."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..grids import Frame

MOST_BARS = 4
"""On one board."""
DIRECTIONS = ("right", "left", "down", "up")


def facing[T: np.generic](image: NDArray[T], direction: int) -> NDArray[T]:
    """A view of the image in which the given direction runs along rows, to the right."""
    view = image.T if direction >= 2 else image
    return view[:, ::-1] if direction % 2 else view


class Bar(NamedTuple):
    """A strip, placed in the view of the frame in which it is spent from left to right."""

    direction: int
    offset: int
    thickness: int
    start: int
    length: int
    full: int
    spent: int

    def strip[T: np.generic](self, image: NDArray[T]) -> NDArray[T]:
        """A (thickness, length) view of the bar's pixels."""
        rows = slice(self.offset, self.offset + self.thickness)
        return facing(image, self.direction)[rows, self.start : self.start + self.length]

    def read(self, frame: Frame) -> int | None:
        """How many cells are spent, or None if the frame does not show this bar."""
        if (strip := self.strip(frame)).shape != (self.thickness, self.length):
            return None
        rows = strip.tolist()
        level = rows[0].count(self.spent)
        line = [self.spent] * level + [self.full] * (self.length - level)
        return level if rows == [line] * self.thickness else None

    def covers(self, x: int, y: int, shape: tuple[int, int]) -> bool:
        """Whether a pixel of a frame of that shape belongs to the bar."""
        image = np.zeros(shape, np.uint16)
        image[y, x] = 1
        return bool(self.strip(image).any())


type Readings = dict[Bar, int]
"""The spent cells of each bar that shows, in drawing order. Never mutated."""


def overlay(board: Frame, readings: Readings) -> Frame:
    """The frame: a board with its bars drawn on."""
    frame = board.copy()
    for bar, level in readings.items():
        bar.strip(frame)[:, :level] = bar.spent
    return frame
