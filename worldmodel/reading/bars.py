"""Finds the budget bars in frames, and takes them off."""

from collections.abc import Iterator, Sequence
from typing import cast

import numpy as np
from scipy import ndimage

from ..grids import VALUES, Frame
from ..language.bars import DIRECTIONS, Bar, Readings, facing

SMALLEST_FRAME = 32
"""A frame with a shorter side has no room for bars or displays."""
THICKEST_BAR = 4
"""A thicker strip is part of the board."""
SHORTEST_BAR = 10
"""A shorter strip is likelier to be a thing that shrinks."""
BAR_CORNER = 3
"""A thin bar that starts this near a corner of the frame may have its own colour beside it."""
BAR_MARGIN = 12
"""Bars mostly lie this near an edge."""
MOST_CHANGED_REGIONS = 12
"""A change of colour in more regions than this is no bar's advance."""
MOST_COLOUR_CHANGES = 12
"""So many of a step's smallest changes of colour are searched for bars, which bounds the
cost."""
SHORTEST_INLAND_BAR = 40
"""A strip further from the edge is a bar only if it is this long."""
THIN_BAR = 2
"""A bar further from the edge, or one that blends into a corner, is at most this thick."""

type Box = tuple[int, int, int, int]
"""A rectangle's x, y, width and height."""


def _run(flags: np.ndarray) -> int:
    return len(flags) if flags.all() else int(flags.argmin())


def _bar_from(direction: int, box: Box, before: Frame, after: Frame, first: Frame) -> Bar | None:
    """The bar, if any, whose advance in this direction is the changed rectangle `box`."""
    x, y, width, height = box
    start, offset, step, thickness = (y, x, height, width) if direction >= 2 else box
    old, new, first = (facing(image, direction) for image in (before, after, first))
    start = old.shape[1] - start - step if direction % 2 else start
    depth = min(offset, len(old) - offset - thickness)
    if thickness > (THICKEST_BAR if depth < BAR_MARGIN else THIN_BAR):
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
        SHORTEST_BAR if depth < BAR_MARGIN else SHORTEST_INLAND_BAR,
        5 * step,
    ):
        return None
    around = slice(max(offset - 1, 0), offset + thickness + 1), slice(max(start - 1, 0), end + 1)
    stirred = np.count_nonzero((old[around] == full) != (new[around] == full))
    beside = np.count_nonzero(new[around] == full) - (end - start - step) * thickness
    quiet = np.count_nonzero(old[around] != new[around]) == step * thickness
    quiet &= np.count_nonzero(new[around] == spent) == (step + bool(behind)) * thickness
    blends = quiet and depth < BAR_CORNER and thickness <= THIN_BAR and bar.start < BAR_CORNER
    alone = blends or beside <= bar.length // 3
    from_the_end = start == 0 or (old[rows, start - 1] != full).all()
    return bar if alone and from_the_end and stirred == step * thickness else None


def _advances(unknown: np.ndarray, before: Frame, after: Frame) -> Iterator[Box]:
    """Each thin rectangle that has gone from one colour to another."""
    changes = np.where(unknown, before.astype(np.int32) * VALUES + after + 1, 0)
    kinds, sizes = np.unique(changes[unknown], return_counts=True)
    for kind in kinds[np.argsort(sizes, kind="stable")[:MOST_COLOUR_CHANGES]]:
        labels, count = cast(tuple[np.ndarray, int], ndimage.label(changes == kind))
        if count > MOST_CHANGED_REGIONS:
            continue
        for ys, xs in ndimage.find_objects(labels):
            width, height = xs.stop - xs.start, ys.stop - ys.start
            if min(width, height) <= THICKEST_BAR and labels[ys, xs].all():
                yield xs.start, ys.start, width, height


def _new_bars(before: Frame, after: Frame, first: Frame, known: Readings) -> Iterator[Bar]:
    unknown = before != after
    for bar in known:
        bar.strip(unknown)[:] = bar.read(after) is None
    unknown &= before != after
    # Once a board has a bar, others are looked for only along its edges.
    if known:
        unknown[THICKEST_BAR:-THICKEST_BAR, THICKEST_BAR:-THICKEST_BAR] = False
    if not unknown.any():
        return
    for box in _advances(unknown, before, after):
        bars = (_bar_from(way, box, before, after, first) for way in range(len(DIRECTIONS)))
        if bar := max(filter(None, bars), key=lambda bar: bar.length, default=None):
            yield bar


def find_bars(known: Readings, before: Frame, after: Frame, first: Frame) -> list[Bar]:
    """The bars that have advanced for the first time. `first` is the board's first frame."""
    if min(after.shape) < SMALLEST_FRAME:
        return []
    return [bar for bar in _new_bars(before, after, first, known) if bar not in known]


def peel(board: Frame, bars: Sequence[Bar], frame: Frame) -> tuple[Readings, Frame]:
    """The bars that a frame shows, and the frame with their spent cells left as on `board`."""
    peeled, target, readings = frame.copy(), frame.copy(), {}
    for bar in reversed(bars):
        if (level := bar.read(peeled)) is not None:
            readings[bar] = level
            bar.strip(peeled)[:] = bar.full
            bar.strip(target)[:, :level] = bar.strip(board)[:, :level]
    return dict(reversed(readings.items())), target
