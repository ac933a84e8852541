"""Reads a grid whose channels are layers: each entry that is not 0 is a thing of one cell."""

import numpy as np

from ..boards.board import LOOK, Board, X, Y, in_order
from ..boards.catalogue import Catalogue
from ..boards.cutting import Cutter
from ..boards.lattice import Lattice
from ..grids import Ints
from ..language.contents import Sprite
from ..language.pictures import Look, Picture
from ..language.words import Attribute
from ..running.reel import Moment
from .settings import Reading, Setting


class LayerReader:
    """Its boards have a blank backdrop. It has nothing to learn, so it never has any sprites."""

    def __init__(self, catalogue: Catalogue, cutter: Cutter, sprites: tuple[Sprite, ...]) -> None:
        self._catalogue, self._cutter, self.sprites = catalogue, cutter, sprites
        self._looks: dict[int, int] = {}

    def setting(self, grid: Ints, level: int, stride: int) -> Setting:
        """A first grid's setting. A layer that fills it is ground."""
        ground = sum(2 << layer for layer in np.flatnonzero(grid.all(axis=(0, 1))).tolist())
        nowhere = np.zeros((0, 0), bool)
        return Setting(level, Lattice(), 1, 0, nowhere, np.zeros((0, 0), int), ground)

    def _codes(self, numbers: Ints, channels: Ints) -> Ints:
        """What `_look` takes for some numbers that lie in some channels."""
        return numbers.astype(int) * self._catalogue.channels + channels

    def _look(self, code: int) -> int:
        if code not in self._looks:
            number, layer = divmod(code, count := self._catalogue.channels)
            cell = tuple(number * (channel == layer) for channel in range(count))
            self._looks[code] = self._catalogue.number(Look(layer + 1, Picture.dot(cell)))
        return self._looks[code]

    def first(self, grid: Ints, setting: Setting) -> Reading:
        """A grid of (rows, columns, layers) as a board."""
        catalogue, (ys, xs, layers) = self._catalogue, np.nonzero(grid)
        codes, places = np.unique(self._codes(grid[ys, xs, layers], layers), return_inverse=True)
        looks = np.array([*map(self._look, codes.tolist())], int)[places]
        blank = np.full(grid.shape[:2], catalogue.value((0,) * catalogue.channels))
        things = in_order(catalogue, np.column_stack([looks, ys, xs]))
        return Reading(Board(self._cutter.cut(blank, Lattice()), things), setting.fronts)

    def follow(
        self,
        grid: Ints | None,
        before: Reading,
        guess: Board,
        setting: Setting,
        moment: Moment,
        learns: bool,
    ) -> tuple[Board, Reading]:
        """The board before a step, and the reading of the next grid, which is None if foreseen."""
        return before.board, before._replace(board=guess) if grid is None else self.first(
            grid, setting
        )

    def write(self, board: Board, setting: Setting) -> Ints:
        """The grid that a board shows."""
        rows = self._catalogue.rows
        grid = np.zeros((*board.backdrop.pixels.shape, self._catalogue.channels), np.int32)
        looks, ys, xs = board.things[:, LOOK], board.things[:, Y], board.things[:, X]
        layers = rows["layer"][looks] - 1
        grid[ys, xs, layers] = rows["attributes"][looks, Attribute.CHANNEL + layers]
        return grid


def has_moved_over_ground(before: Ints, after: Ints) -> bool:
    """Whether just two cells have changed, and a number has passed between them while every channel
    that has no gaps has stayed as it was. The channels are then layers."""
    is_changed = (before != after).any(axis=2)
    was, now, is_full = before[is_changed], after[is_changed], before.all(axis=(0, 1))
    has_passed = len(was) == 2 and (was == now[::-1])[:, ~is_full].all()
    return bool(has_passed and is_full.any() and (was == now)[:, is_full].all())


def has_moved_in_ground(before: Ints, after: Ints) -> bool:
    """Whether a few cells have changed, and numbers have passed among them in a channel that has no
    gaps. A layer needs gaps to move into, so such channels describe one thing a cell."""
    is_changed = (before != after).any(axis=2)
    was, now = before[is_changed], after[is_changed]
    if len(was) == 2:
        has_passed = (was == now[::-1]).any(axis=0)
    else:
        has_passed = (np.sort(was, axis=0) == np.sort(now, axis=0)).all(axis=0) & (len(was) > 2)
    return bool((has_passed & (was != now).all(axis=0) & before.all(axis=(0, 1))).any())
