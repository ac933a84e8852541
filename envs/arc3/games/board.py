"""Square tiles on the 64 by 64 frame, and the pixel art that stands on them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np
from arcengine import Sprite
from numpy.typing import NDArray

from ..actions import CLICK, SIDE, Action

type Cell = tuple[int, int]
"""The position of a tile, as (column, row)."""

type Art = NDArray[np.int8]
"""A small picture, (height, width), of colours, with -1 where it is transparent."""

WHITE, SILVER, GREY, SLATE, CHARCOAL, BLACK, MAGENTA, PINK = range(8)
RED, BLUE, SKY, YELLOW, ORANGE, MAROON, GREEN, PURPLE = range(8, 16)

UNDO = 7
DIRECTIONS = {1: (0, -1), 2: (0, 1), 3: (-1, 0), 4: (1, 0)}
ARROWS: tuple[Action, ...] = tuple((number, 0, 0) for number in DIRECTIONS)


@cache
def art(rows: str, colour: int = WHITE) -> Art:
    """Read rows of hexadecimal colours, in which `.` is transparent and `#` is `colour`."""
    marks = {".": -1, "#": colour}
    return np.array(
        [[marks[mark] if mark in marks else int(mark, 16) for mark in row] for row in rows.split()],
        dtype=np.int8,
    )


def neighbour(cell: Cell, direction: int, distance: int = 1) -> Cell:
    """The cell that arrow number `direction` leads to."""
    dx, dy = DIRECTIONS[direction]
    return cell[0] + dx * distance, cell[1] + dy * distance


def connected(cells: Iterable[Cell]) -> bool:
    """Whether arrows lead from any one of the cells to all the others."""
    unreached = set(cells)
    reached = [unreached.pop()]
    for cell in reached:
        beside = unreached & {neighbour(cell, direction) for direction in DIRECTIONS}
        unreached -= beside
        reached += beside
    return not unreached


def sprite(pixels: Art, x: int = 0, y: int = 0) -> Sprite:
    """Make an engine sprite. It gets a name, because the engine is slow to draw a random one."""
    return Sprite(pixels, name="piece", x=x, y=y)


@dataclass(frozen=True)
class TileGrid:
    """A grid of `width` by `height` tiles, each `tile` pixels wide.

    It is centred on the frame, apart from a shift of `lift` pixels.
    """

    width: int
    height: int
    tile: int
    lift: int = 0

    def cells(self) -> list[Cell]:
        return [(x, y) for y in range(self.height) for x in range(self.width)]

    def corner(self, cell: Cell) -> tuple[int, int]:
        """The top left pixel of a cell."""
        left = (SIDE - self.width * self.tile) // 2
        top = (SIDE - self.height * self.tile) // 2 - self.lift
        return left + cell[0] * self.tile, top + cell[1] * self.tile

    def click(self, cell: Cell) -> Action:
        x, y = self.corner(cell)
        return CLICK, x + self.tile // 2, y + self.tile // 2

    def clicked(self, action: Action) -> Cell:
        """The cell under a click, which may lie off the board."""
        left, top = self.corner((0, 0))
        return (action[1] - left) // self.tile, (action[2] - top) // self.tile

    def place(self, pixels: Art, cell: Cell) -> Sprite:
        """A sprite centred on a cell."""
        x, y = self.corner(cell)
        height, width = pixels.shape
        return sprite(pixels, x + (self.tile - width) // 2, y + (self.tile - height) // 2)

    def ground(self, cells: Iterable[Cell], colour: int, rim: int) -> Sprite:
        """Make one sprite for a floor of any shape, with a rim that is one pixel wide."""
        pixels = np.full((SIDE, SIDE), -1, dtype=np.int8)
        corners = [self.corner(cell) for cell in cells]
        for x, y in corners:
            pixels[y - 1 : y + self.tile + 1, x - 1 : x + self.tile + 1] = rim
        for x, y in corners:
            pixels[y : y + self.tile, x : x + self.tile] = colour
        return sprite(pixels)
