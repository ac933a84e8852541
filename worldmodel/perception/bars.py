"""Budget bars: long strips that turn from one colour to another, cell by cell from one end."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from ..grids import VALUES, Frame
from .settings import SETTINGS

DIRECTIONS = ("right", "left", "down", "up")


def _facing[T: np.generic](image: NDArray[T], direction: int) -> NDArray[T]:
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
        return _facing(image, self.direction)[rows, self.start : self.start + self.length]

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


def overlay(board: Frame, readings: Readings, scrolled: bool) -> Frame:
    """The frame: a board with its bars drawn on. Until it has scrolled, it shows them unspent."""
    frame = board.copy()
    for bar, level in readings.items():
        if scrolled:
            bar.strip(frame)[:] = bar.full
        bar.strip(frame)[:, :level] = bar.spent
    return frame


def _run(flags: np.ndarray) -> int:
    return len(flags) if flags.all() else int(flags.argmin())


def _bar_from(
    direction: int, box: tuple[int, int, int, int], before: Frame, after: Frame, first: Frame
) -> Bar | None:
    """The bar, if any, whose advance in this direction is the changed rectangle `box`."""
    x, y, width, height = box
    start, offset, step, thickness = (y, x, height, width) if direction >= 2 else box
    old, new, first = (_facing(image, direction) for image in (before, after, first))
    start = old.shape[1] - start - step if direction % 2 else start
    depth = min(offset, len(old) - offset - thickness)
    if thickness > (SETTINGS.thickest_bar if depth < SETTINGS.bar_margin else SETTINGS.thin_bar):
        return None
    rows = slice(offset, offset + thickness)
    full, spent = int(old[offset, start]), int(new[offset, start])
    ahead = new[offset, start + step : start + step + 2].tolist()
    if ahead.count(full) < 2 and not (start and old[offset, start - 1] == spent):
        return None
    end = start + step + _run((new[rows, start + step :] == full).all(axis=0))
    was_full = (first[rows, :start] == full) & (old[rows, :start] == spent)
    behind = _run(was_full.all(axis=0)[::-1])
    bar = Bar(direction, offset, thickness, start - behind, end - start + behind, full, spent)
    if bar.length < max(
        SETTINGS.shortest_bar if depth < SETTINGS.bar_margin else SETTINGS.shortest_inland_bar,
        5 * step,
    ):
        return None
    around = slice(max(offset - 1, 0), offset + thickness + 1), slice(max(start - 1, 0), end + 1)
    stirred = np.count_nonzero((old[around] == full) != (new[around] == full))
    beside = np.count_nonzero(new[around] == full) - (end - start - step) * thickness
    quiet = np.count_nonzero(old[around] != new[around]) == step * thickness
    quiet &= np.count_nonzero(new[around] == spent) == (step + bool(behind)) * thickness
    blends = (
        quiet
        and depth < SETTINGS.bar_corner
        and thickness <= SETTINGS.thin_bar
        and bar.start < SETTINGS.bar_corner
    )
    alone = blends or beside <= bar.length // 3
    from_the_end = start == 0 or (old[rows, start - 1] != full).all()
    return bar if alone and from_the_end and stirred == step * thickness else None


def _advances(unknown: np.ndarray, before: Frame, after: Frame) -> Iterator[tuple[int, ...]]:
    """The (x, y, width, height) of each thin rectangle that has gone from one colour to another."""
    changes = np.where(unknown, before.astype(np.int32) * VALUES + after + 1, 0)
    kinds, sizes = np.unique(changes[unknown], return_counts=True)
    for kind in kinds[np.argsort(sizes, kind="stable")[: SETTINGS.most_colour_changes]]:
        labels, count = cast(tuple[np.ndarray, int], ndimage.label(changes == kind))
        for ys, xs in (
            ndimage.find_objects(labels) if count <= SETTINGS.most_changed_regions else ()
        ):
            width, height = xs.stop - xs.start, ys.stop - ys.start
            if min(width, height) <= SETTINGS.thickest_bar and labels[ys, xs].all():
                yield xs.start, ys.start, width, height


def _new_bars(before: Frame, after: Frame, first: Frame, known: Readings) -> Iterator[Bar]:
    unknown = before != after
    for bar in known:
        bar.strip(unknown)[:] = bar.read(after) is None
    unknown &= before != after
    # Once a board has a bar, others are looked for only along its edges.
    unknown[
        SETTINGS.thickest_bar : -SETTINGS.thickest_bar,
        SETTINGS.thickest_bar : -SETTINGS.thickest_bar,
    ] &= not known
    for x, y, width, height in _advances(unknown, before, after) if unknown.any() else ():
        box = x, y, width, height
        bars = (_bar_from(way, box, before, after, first) for way in range(len(DIRECTIONS)))
        if bar := max(filter(None, bars), key=lambda bar: bar.length, default=None):
            yield bar


def find_bars(known: Readings, before: Frame, after: Frame, first: Frame) -> list[Bar]:
    """The bars that have advanced for the first time. `first` is the board's first frame."""
    small = min(after.shape) < SETTINGS.smallest_frame
    return (
        [] if small else [bar for bar in _new_bars(before, after, first, known) if bar not in known]
    )


def peel(board: Frame, bars: Sequence[Bar], frame: Frame) -> tuple[Readings, Frame]:
    """The bars that a frame shows, and the frame with their spent cells left as on `board`."""
    peeled, target, readings = frame.copy(), frame.copy(), {}
    for bar in reversed(bars):
        if (level := bar.read(peeled)) is not None:
            readings[bar] = level
            bar.strip(peeled)[:] = bar.full
            bar.strip(target)[:, :level] = bar.strip(board)[:, :level]
    return dict(reversed(readings.items())), target
