"""A window: the way in which a world's observations are cut from a larger board."""

from enum import IntEnum
from typing import NamedTuple

from ..cells import Cell
from .words import NO_WAY


class Pan(IntEnum):
    """What a step does to a window. A shift goes by one cell, in the window's own directions."""

    STAY = 0
    UP = 1
    LEFT = 2
    DOWN = 3
    RIGHT = 4
    TURN_LEFT = 5
    TURN_RIGHT = 6

    @property
    def way(self) -> int:
        """The way of a shift, or `NO_WAY`."""
        return self - Pan.UP if Pan.UP <= self <= Pan.RIGHT else NO_WAY

    @property
    def turns(self) -> int:
        """The quarter turns to the left."""
        return {Pan.TURN_LEFT: 1, Pan.TURN_RIGHT: 3}.get(self, 0)


class Window(NamedTuple):
    """A view that follows one thing, the *viewer*. Laws are learned and run on a map of the larger
    board, which has one value for each of the window's cells."""

    shape: tuple[int, int]
    """Its height and width in cells."""
    pivot: tuple[int, int]
    """The row and the column in which the viewer stays."""
    shown: Cell
    """What the pivot shows."""
    pitch: int = 1
    """The side of a cell in pixels."""
    faces: int = NO_WAY
    """If the window turns with the viewer: the way in which the viewer faces in it."""
    shows_hand: bool = False
    """Whether the pivot shows what is in hand, while anything is."""
    viewer: tuple[Cell, ...] = ()
    """How the map draws the viewer: one cell, or one for each way if the window turns."""
    ground: Cell = 0
    """What the viewer is taken to start on."""
    unseen: Cell = 0
    """What the map holds where nothing is known, and the view where something is hidden."""
    pans: tuple[tuple[int, Pan], ...] = ()
    """Each key that moves the window unless something is in the way, with that move."""
    opaque: frozenset[Cell] = frozenset()
    """The cells that hide what lies behind them."""

    @property
    def size(self) -> tuple[int, int]:
        """The height and the width of an observation."""
        return self.shape[0] * self.pitch, self.shape[1] * self.pitch
