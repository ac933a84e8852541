"""How a player sees a frame: counters hidden, and the rest cut into blobs of one colour.

The fixed perception drops single pixels and merges what is nested. A player may have to click
either, and looks at thousands of imagined frames, so it keeps every blob and measures less.
"""

from functools import cached_property

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy import ndimage

from ...envs.arc3.actions import FIRST_CLICK, SIDE
from ...envs.arc3.steps import COLOURS, Frame

type Ints = NDArray[np.int64]
type Mask = NDArray[np.bool_]

HIDDEN = COLOURS
"""The colour of a masked pixel, and of what lies off the board."""
COLOUR_NAMES = (
    *("white", "silver", "grey", "slate", "charcoal", "black", "magenta", "pink"),
    *("red", "blue", "sky-blue", "yellow", "orange", "maroon", "green", "purple"),
)
GROUND_AREA = 400
"""A blob this large is floor, wall or sky, not a thing."""
COLOUR, AREA, LEFT, TOP, RIGHT, BOTTOM, LOOK, PLACE, HEART = range(9)
"""The columns of a table of blobs. RIGHT and BOTTOM are exclusive. LOOK hashes colour and shape,
PLACE numbers the bounding box, and HEART is the flat position of the most central pixel."""
BOX = slice(LEFT, BOTTOM + 1)


class View:
    """A (64, 64) frame whose counters are `HIDDEN`. Equal pictures have equal keys."""

    def __init__(self, pixels: Frame) -> None:
        self.pixels = pixels
        self.key = hash(pixels.tobytes())

    @cached_property
    def _segments(self) -> tuple[NDArray[np.int16], Ints]:
        return _segment(self.pixels)

    @property
    def labels(self) -> NDArray[np.int16]:
        """(64, 64): each pixel's row in `blobs`."""
        return self._segments[0]

    @property
    def blobs(self) -> Ints:
        """(n, 9): the 8-connected regions of one colour, in reading order."""
        return self._segments[1]

    @cached_property
    def areas(self) -> Ints:
        """(17,): the pixels of each colour."""
        return np.bincount(self.pixels.ravel(), minlength=HIDDEN + 1)

    @cached_property
    def things(self) -> Mask:
        """(n,): which blobs are neither ground nor hidden."""
        return (self.blobs[:, AREA] < GROUND_AREA) & (self.blobs[:, COLOUR] != HIDDEN)

    def under(self, click: int) -> Ints:
        """(9,): the blob that a click's action index lands on."""
        return self.blobs[self.labels.flat[click - FIRST_CLICK]]

    def in_place_of(self, blobs: Ints) -> Ints:
        """(..., 9): the blobs that lie at the hearts of another view's (..., 9) blobs."""
        return self.blobs[self.labels.flat[blobs[..., HEART]]]

    def only(self, look: int) -> int | None:
        """The row of the blob of a look, if there is exactly one."""
        rows = np.flatnonzero(self.blobs[:, LOOK] == look)
        return int(rows[0]) if len(rows) == 1 else None

    def covered_by(self, rows: tuple[int, ...]) -> Mask:
        """(64, 64): the pixels of these blobs."""
        chosen = np.zeros(len(self.blobs), bool)
        chosen[list(rows)] = True
        return chosen[self.labels]

    def marks(self) -> Ints:
        """(n,): for each blob, a hash of its look and place."""
        return self.blobs[:, LOOK] * 31 + self.blobs[:, PLACE]


def grown(mask: Mask, reach: tuple[int, int]) -> Mask:
    """A (64, 64) mask, widened by so many rows and columns on every side."""
    return np.asarray(ndimage.maximum_filter(mask, [2 * side + 1 for side in reach]), bool)


def boxes_of(mask: Mask) -> list[tuple[slice, slice]]:
    """The rows and columns of each 4-connected region of a (64, 64) mask."""
    labels = np.zeros(mask.shape, np.int32)
    ndimage.label(mask, output=labels)
    return ndimage.find_objects(labels)


@njit(cache=True)
def _segment(pixels: Frame) -> tuple[NDArray[np.int16], Ints]:
    runs, roots = _join_runs(pixels)
    labels = np.empty((SIDE, SIDE), np.int16)
    blobs = np.zeros((np.sum(roots == np.arange(len(roots))), HEART + 1), np.int64)
    rows = np.empty(len(runs), np.int64)
    count = 0
    for run, (y, start, stop) in enumerate(runs):
        if roots[run] == run:
            rows[run] = count
            blobs[count, COLOUR] = blobs[count, LOOK] = pixels[y, start]
            blobs[count, LEFT], blobs[count, TOP] = start, y
            count += 1
        row = rows[run] = rows[roots[run]]
        labels[y, start:stop] = row
        blobs[row, AREA] += stop - start
        blobs[row, LEFT] = min(blobs[row, LEFT], start)
        blobs[row, RIGHT] = max(blobs[row, RIGHT], stop)
        blobs[row, BOTTOM] = y + 1
    _describe(blobs, runs, rows)
    return labels, blobs


@njit(cache=True)
def _join_runs(pixels: Frame) -> tuple[Ints, Ints]:
    """(r, 3) runs of one colour as (y, start, stop), and for each an earlier run of its blob."""
    runs = np.empty((SIDE * SIDE, 3), np.int64)
    roots = np.empty(SIDE * SIDE, np.int64)
    count = above = 0
    for y in range(SIDE):
        first, start = count, 0
        for stop in range(1, SIDE + 1):
            if stop < SIDE and pixels[y, stop] == pixels[y, start]:
                continue
            runs[count, 0], runs[count, 1], runs[count, 2] = y, start, stop
            roots[count] = count
            while above < first and runs[above, 2] < start:
                above += 1
            for other in range(above, first):
                if runs[other, 1] > stop:
                    break
                if pixels[y - 1, runs[other, 1]] == pixels[y, start]:
                    one, two = _root(roots, other), _root(roots, count)
                    roots[max(one, two)] = min(one, two)
            count, start = count + 1, stop
        above = first
    return runs[:count], roots[:count]


@njit(cache=True)
def _root(roots: Ints, run: int) -> int:
    while roots[run] != run:
        roots[run] = roots[roots[run]]
        run = roots[run]
    return run


@njit(cache=True)
def _describe(blobs: Ints, runs: Ints, rows: Ints) -> None:
    """Fill in LOOK, PLACE and HEART."""
    nearest = np.full(len(blobs), 4 * SIDE)
    for run, (y, start, stop) in enumerate(runs):
        row = rows[run]
        left, top = blobs[row, LEFT], blobs[row, TOP]
        right, bottom = blobs[row, RIGHT], blobs[row, BOTTOM]
        blobs[row, PLACE] = left << 21 | top << 14 | right << 7 | bottom
        if blobs[row, AREA] < GROUND_AREA:
            stroke = (y - top) << 14 | (start - left) << 7 | (stop - left)
            blobs[row, LOOK] = (blobs[row, LOOK] * 1_000_003 + stroke) % (2**42 - 11)
        x = min(max((left + right) // 2, start), stop - 1)
        distance = abs(x - (left + right) // 2) + abs(y - (top + bottom) // 2)
        if distance < nearest[row]:
            nearest[row], blobs[row, HEART] = distance, y * SIDE + x
