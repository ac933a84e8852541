"""What screens draw on. All measures are in character cells, twice as tall as they are wide."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .theme import TEXT, Colour

type Picture = NDArray[np.uint8]
"""(height, width, 3)"""

type Gesture = Literal["click", "right_click", "drag", "move", "wheel_up", "wheel_down"]


class Box(NamedTuple):
    """A rectangle. Only that of a fitted picture has fractions."""

    left: float
    top: float
    width: float
    height: float

    def cut_top(self, rows: float, gap: int = 0) -> tuple["Box", "Box"]:
        """The first `rows`, and what lies below them and the gap."""
        rows = max(0, min(rows, self.height))
        rest = Box(self.left, self.top + rows + gap, self.width, max(0, self.height - rows - gap))
        return self._replace(height=rows), rest

    def cut_left(self, columns: float, gap: int = 0) -> tuple["Box", "Box"]:
        """The first `columns`, and what lies to the right of them and the gap."""
        columns = max(0, min(columns, self.width))
        left, width = self.left + columns + gap, max(0, self.width - columns - gap)
        return self._replace(width=columns), Box(left, self.top, width, self.height)

    def columns(self, count: int, gap: int = 0) -> list["Box"]:
        """Equal parts, side by side."""
        width = max(0, (self.width - gap * (count - 1)) // count)
        stride = (self.width - width) / max(count - 1, 1)
        return [
            self._replace(left=self.left + round(n * stride), width=width) for n in range(count)
        ]

    def inset(self, columns: int, rows: int = 0) -> "Box":
        width, height = max(0, self.width - 2 * columns), max(0, self.height - 2 * rows)
        return Box(self.left + columns, self.top + rows, width, height)

    def holds(self, x: float, y: float) -> bool:
        return 0 <= x - self.left < self.width and 0 <= y - self.top < self.height


class Zone(NamedTuple):
    """A box that answers the mouse. Its handlers get the (column, row) within `grid`."""

    box: Box
    grid: tuple[int, int]
    handlers: dict[str, Callable[[int, int], object]]


class Canvas(ABC):
    """One drawn frame, which remembers where it answers the mouse."""

    margin = 1
    """The rows that are left empty around the parts of a screen."""

    def __init__(self, columns: int, rows: int) -> None:
        self.box = Box(0, 0, columns, rows)
        self.zones: list[Zone] = []

    def listen(
        self, box: Box, grid: tuple[int, int] = (1, 1), **handlers: Callable[[int, int], object]
    ) -> None:
        """Call a handler, named after its `Gesture`, when the mouse makes that gesture in `box`."""
        self.zones.append(Zone(box, grid, handlers))

    def mouse(self, gesture: Gesture, x: float, y: float) -> None:
        """Hand a gesture to the frontmost zone that wants it."""
        for box, (columns, rows), handlers in reversed(self.zones):
            if gesture in handlers and box.holds(x, y):
                column = (x - box.left) * columns / box.width
                row = (y - box.top) * rows / box.height
                handlers[gesture](int(column), int(row))
                return

    def text(self, box: Box, text: str, colour: Colour = TEXT, bold: bool = False) -> None:
        """Write one line at the top left of a box, cut short if it does not fit."""
        width = int(box.width)
        if width < 1 or box.height < 1 or not text:
            return
        fitting = text if len(text) <= width else text[: width - 1] + "…"
        plain = "".join(letter if letter.isprintable() else " " for letter in fitting)
        self._write(box, plain, colour, bold)

    def label(self, box: Box, text: str, colour: Colour) -> None:
        """Write a few bold characters in the middle of a box."""
        margin = max(0, box.width - len(text)) / 2
        line = Box(box.left + margin, box.top + (box.height - 1) / 2, box.width - margin, 1)
        if box.height >= 1:
            self.text(line, text, colour, bold=True)

    def glyph(self, box: Box, character: str, colour: Colour) -> None:
        """Write one character in the middle of a box, as large as the canvas can."""
        self.label(box, character, colour)

    @abstractmethod
    def _write(self, box: Box, text: str, colour: Colour, bold: bool) -> None: ...

    @abstractmethod
    def fill(self, box: Box, colour: Colour) -> None:
        """Paint a box."""

    @abstractmethod
    def fit(self, box: Box, columns: int, rows: int) -> Box:
        """Where a picture of so many square pixels lies when it is centred in `box`."""

    def padded(self, box: Box) -> Box:
        """A box with a hair's breadth left around it, where that can be drawn."""
        return box

    def resolves(self, box: Box, columns: int) -> bool:
        """Whether each of a picture's columns can be seen in a box."""
        return True

    @abstractmethod
    def picture(self, box: Box, picture: Picture, ruled: bool = False) -> None:
        """Draw a picture in the box that `fit` gave, with lines between its pixels if `ruled`."""

    @abstractmethod
    def curve(self, box: Box, values: Sequence[float], colour: Colour) -> None:
        """Plot values from 0 to 1."""

    @abstractmethod
    def marker(self, x: float, y: float, colour: Colour) -> None:
        """Draw attention to a point."""

    def mark(self, box: Box, grid: tuple[int, int], cell: tuple[int, int], colour: Colour) -> None:
        """Put a marker on one (column, row) of a picture, if the picture has it."""
        x = box.left + (cell[0] + 0.5) * box.width / grid[0]
        y = box.top + (cell[1] + 0.5) * box.height / grid[1]
        if box.holds(x, y):
            self.marker(x, y, colour)
