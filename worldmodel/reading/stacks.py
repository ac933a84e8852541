"""Reads a grid whose channels list each cell's things from the top down.

A thing changes channel whenever it is covered or bared, so a channel is no layer. Each number is
read as a layer of its own instead.
"""

from collections.abc import Iterable

import numpy as np

from ..boards.board import LOOK, Board, X, Y
from ..grids import Ints
from ..language.pictures import Look, Picture
from ..running.reel import Moment
from .layers import LayerReader
from .settings import Reading, Setting


class StackReader(LayerReader):
    """Learns the `order` in which things lie, from the top down."""

    order: tuple[int, ...] = ()

    def setting(self, grid: Ints, level: int, stride: int) -> Setting:
        return super().setting(np.zeros_like(grid), level, stride)

    def _codes(self, numbers: Ints, channels: Ints) -> Ints:
        return numbers

    def _look(self, code: int) -> int:
        cell = (code, *[0] * (self._catalogue.channels - 1))
        return self._catalogue.number(Look(code, Picture.dot(cell)))

    def first(self, grid: Ints, setting: Setting) -> Reading:
        if grid.min() < 0:
            raise ValueError("Where channels list a cell's things, no number is below 0.")
        grid = grid.copy()
        grid[..., 1:][grid[..., 1:] == grid[..., :-1]] = 0  # A place holds one thing of a layer.
        return super().first(grid, setting)

    def follow(
        self,
        grid: Ints | None,
        before: Reading,
        guess: Board,
        setting: Setting,
        moment: Moment,
        learns: bool,
    ) -> tuple[Board, Reading]:
        if learns and grid is not None:
            pairs = np.stack([grid[..., :-1], grid[..., 1:]], axis=-1).reshape(-1, 2)
            for upper, lower in sorted({*map(tuple, pairs[pairs.all(axis=1)].tolist())}):
                self._put_over(upper, lower)
        return super().follow(grid, before, guess, setting, moment, learns)

    def _put_over(self, upper: int, lower: int) -> None:
        order = [*dict.fromkeys([*self.order, upper, lower])]
        if order.index(upper) > (place := order.index(lower)):
            order.insert(place, order.pop(order.index(upper)))
        self.order = (*order,)

    def write(self, board: Board, setting: Setting) -> Ints:
        grid = np.zeros((*board.backdrop.pixels.shape, self._catalogue.channels), np.int32)
        numbers = self._catalogue.rows["layer"][board.things[:, LOOK]]
        for number in from_the_bottom(self.order, numbers.tolist()):
            ys, xs = board.things[numbers == number][:, [Y, X]].T
            grid[ys, xs, 1:], grid[ys, xs, 0] = grid[ys, xs, :-1], number
        return grid


def from_the_bottom(order: tuple[int, ...], numbers: Iterable[int]) -> list[int]:
    """Some numbers, each once, from the lowest thing up. What an order lacks lies on top."""
    present = {*numbers}
    return [n for n in reversed(order) if n in present] + sorted(present.difference(order))


def has_no_gaps(grid: Ints) -> bool:
    """Whether each cell's numbers are in its first channels, as those of a stack are."""
    return bool(grid.min() >= 0 and not ((grid[..., :-1] == 0) & (grid[..., 1:] != 0)).any())


def has_changed_depth(before: Ints, after: Ints) -> bool:
    """Whether some number has passed between the first channel and the others."""
    is_changed = (before != after).any(axis=2)
    was, now = before[is_changed], after[is_changed]
    for number in {*was[:, 1:].flat, *now[:, 1:].flat} - {0}:
        gains = (now == number).sum(axis=0) - (was == number).sum(axis=0)
        if gains[0] and not gains.sum():
            return True
    return False
