"""Budget bars: long strips that turn from one colour to another, cell by cell from one end."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..frames import SIDE, Frame
from . import columns as c
from .segmentation import describe, label

THICKEST = 4
SHORTEST = 10
RIM = 3
"""A thin bar that starts this near a corner of the frame may have its own colour beside it."""
MARGIN = 12
INLAND = (40, 2)
"""A strip further than `MARGIN` from the edge is a bar only if it is this long and thin."""
MOST_CHANGED_REGIONS = 400

DIRECTIONS = ("right", "left", "down", "up")


def _facing(image: Frame, direction: int) -> Frame:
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

    def strip(self, image: Frame) -> Frame:
        """A (thickness, length) view of the bar's pixels."""
        rows = slice(self.offset, self.offset + self.thickness)
        return _facing(image, self.direction)[rows, self.start : self.start + self.length]

    def read(self, frame: Frame) -> int | None:
        """How many cells are spent, or None if the frame does not show this bar."""
        pixels = self.strip(frame).tobytes()
        level = pixels.count(self.spent, 0, self.length)
        line = bytes([self.spent] * level + [self.full] * (self.length - level))
        return level if pixels == line * self.thickness else None

    def covers(self, x: int, y: int) -> bool:
        """Whether a pixel belongs to the bar."""
        image = np.zeros((SIDE, SIDE), np.uint8)
        image[y, x] = 1
        return bool(self.strip(image).any())

    def __str__(self) -> str:
        line = "column" if self.direction >= 2 else "row"
        way = DIRECTIONS[self.direction]
        return f"{self.length}-cell bar in {line} {self.offset} ({self.full}→{self.spent}, {way})"


type Readings = dict[Bar, int]
"""The spent cells of each bar that has moved on this board, in drawing order. Never mutated."""


def overlay(board: Frame, readings: Readings) -> Frame:
    """The frame: a board with its bars drawn on."""
    frame = board.copy()
    for bar, level in readings.items():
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
    start = SIDE - start - step if direction % 2 else start
    old, new, first = (_facing(image, direction) for image in (before, after, first))
    rows = slice(offset, offset + thickness)
    full, spent = int(old[offset, start]), int(new[offset, start])
    end = start + step + _run((new[rows, start + step :] == full).all(axis=0))
    was_full = (first[rows, :start] == full) & (old[rows, :start] == spent)
    behind = _run(was_full.all(axis=0)[::-1])
    bar = Bar(direction, offset, thickness, start - behind, end - start + behind, full, spent)
    depth = min(offset, SIDE - offset - thickness)
    shortest, thickest = (SHORTEST, THICKEST) if depth < MARGIN else INLAND
    if thickness > thickest or bar.length < max(shortest, 5 * step):
        return None
    around = slice(max(offset - 1, 0), offset + thickness + 1), slice(max(start - 1, 0), end + 1)
    stirred = np.count_nonzero((old[around] == full) != (new[around] == full))
    beside = np.count_nonzero(new[around] == full) - (end - start - step) * thickness
    quiet = np.count_nonzero(old[around] != new[around]) == step * thickness
    quiet &= np.count_nonzero(new[around] == spent) == (step + bool(behind)) * thickness
    blends = quiet and depth < RIM and thickness <= INLAND[1] and bar.start < RIM
    alone = blends or beside <= bar.length // 3
    from_the_end = start == 0 or (old[rows, start - 1] != full).all()
    return bar if alone and from_the_end and stirred == step * thickness else None


def _new_bars(before: Frame, after: Frame, first: Frame, known: Readings) -> Iterator[Bar]:
    # A region is keyed by both of its colours, so it is never mixed with a neighbour's change.
    unknown = before != after
    for bar in known:
        bar.strip(unknown.view(np.uint8))[:] = 0 if bar.read(after) is not None else 1
    unknown &= before != after
    if not unknown.any():
        return
    keys = np.where(unknown, (before.astype(np.int16) * 16 + after) % 127, -1).astype(np.int8)
    labels, count = label(keys, False)
    if count > MOST_CHANGED_REGIONS:
        return
    regions, _ = describe(before.astype(np.int8), labels, count, c.BLOB)
    for x, y, width, height, area in regions[:, : c.AREA + 1].tolist():
        if area == width * height and min(width, height) <= THICKEST:
            box = x, y, width, height
            bars = (_bar_from(way, box, before, after, first) for way in range(len(DIRECTIONS)))
            if bar := max(filter(None, bars), key=lambda bar: bar.length, default=None):
                yield bar


def read_bars(
    board: Frame, known: Readings, before: Frame, after: Frame, first: Frame
) -> tuple[Readings, Frame]:
    """The bars that `after` shows, and `after` with their spent cells left as on `board`.

    `before` is the last frame, and `first` the one with which this board began.
    """
    bars = list(dict.fromkeys([*known, *_new_bars(before, after, first, known)]))
    peeled, target, readings = after.copy(), after.copy(), {}
    for bar in reversed(bars):
        if (level := bar.read(peeled)) is not None:
            readings[bar] = level
            bar.strip(peeled)[:] = bar.full
            bar.strip(target)[:, :level] = bar.strip(board)[:, :level]
    return dict(reversed(readings.items())), target
