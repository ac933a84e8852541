"""A board as layers: a remembered backdrop, and over it the things that have moved."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from ..compiled import kernel
from ..frames import SIDE, Frame, Ints, Mask, digest
from . import columns as c
from .segmentation import THE_BOARD, Entities, join, segment_backdrop, segment_sprite
from .sprites import Sprite, Stamp


class Mover(NamedTuple):
    """A thing that has moved, with its whole shape even where that is hidden."""

    stamp: Stamp
    velocity: tuple[int, int] = (0, 0)
    moved_at: int = 0
    steered_at: int = 0
    """The clock when it last went the way of an arrow key."""
    home: tuple[int, int] = (0, 0)
    under: int = 0
    """The colours that it has been seen to pass beneath, as a bit mask."""


@kernel
def _draw(canvas: Frame, cells: Ints, x: int, y: int, under: int) -> None:
    for i in range(len(cells)):
        u, v = x + cells[i, 0], y + cells[i, 1]
        if 0 <= u < SIDE and 0 <= v < SIDE and not under >> canvas[v, u] & 1:
            canvas[v, u] = cells[i, 2]


def draw(canvas: Frame, stamp: Stamp, under: int = 0) -> None:
    """Put a stamp on the canvas, except over the colours in the mask `under`."""
    _draw(canvas, stamp.sprite.cells, stamp.x, stamp.y, under)


@lru_cache(maxsize=256)
def _backdrop_entities(pixels: bytes) -> Entities:
    grid = np.frombuffer(pixels, np.int8).reshape(SIDE, SIDE).copy()
    return join([THE_BOARD, segment_backdrop(grid)])


@lru_cache(maxsize=1024)
def _sprite_entities(sprite: Sprite) -> Entities:
    return segment_sprite(sprite.grid)


def _mover_entities(mover: Mover, layer: int) -> Entities:
    rows, cells = _sprite_entities(mover.stamp.sprite)
    _, x, y = mover.stamp
    placing = [0] * c.COLUMN_COUNT
    placing[c.X], placing[c.Y], placing[c.LAYER], placing[c.MOVED_AT] = x, y, layer, mover.moved_at
    placing[c.VELOCITY_X], placing[c.VELOCITY_Y] = mover.velocity
    placing[c.HOME_X], placing[c.HOME_Y] = mover.home[0] - x, mover.home[1] - y
    return Entities(rows + np.array(placing, np.int32), cells)


@dataclass(frozen=True, eq=False)
class Scene:
    """The backdrop and the movers, lowest first. Budget bars show here as they were at first."""

    backdrop: Frame
    movers: tuple[Mover, ...] = ()

    @cached_property
    def board(self) -> Frame:
        """The layers drawn into one picture."""
        canvas = self.backdrop.copy()
        for mover in self.movers:
            draw(canvas, mover.stamp, mover.under)
        return canvas

    @cached_property
    def digest(self) -> int:
        """A fingerprint of `board`."""
        return digest(self.board.tobytes())

    @cached_property
    def entities(self) -> Entities:
        """The board itself in row 0, the backdrop's entities, then each mover and its parts."""
        still = _backdrop_entities(self.backdrop.tobytes())
        if not self.movers:
            return still
        return join([still, *(_mover_entities(m, i) for i, m in enumerate(self.movers, 1))])

    @cached_property
    def pilot(self) -> int:
        """The row of the mover that last followed an arrow key, or 0."""
        latest = max(((m.steered_at, i) for i, m in enumerate(self.movers, 1)), default=(0, 0))
        return int(np.argmax(self.entities.rows[:, c.LAYER] == latest[1])) if latest[0] else 0

    def meeting(self, x: int, y: int, width: int, height: int) -> Mask:
        """Which entities' boxes overlap the given one."""
        rows = self.entities.rows
        across = (rows[:, c.X] < x + width) & (x < rows[:, c.X] + rows[:, c.WIDTH])
        return across & (rows[:, c.Y] < y + height) & (y < rows[:, c.Y] + rows[:, c.HEIGHT])

    def pixels(self, row: int) -> tuple[Ints, Ints, Ints]:
        """The xs, ys and colours of an entity, hidden pixels included."""
        rows, cells = self.entities
        start = rows[row, c.START]
        own = cells[start : start + rows[row, c.AREA]].astype(np.int64)
        return own[:, 0] + rows[row, c.X], own[:, 1] + rows[row, c.Y], own[:, 2]
