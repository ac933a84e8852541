"""The cell lattice: most games draw a small grid enlarged."""

from typing import NamedTuple

import numpy as np

from ..grids import Frame

SMALL_SIDE = 32
"""A frame up to this size is taken to have no margin, and no detail finer than its cells."""
COARSE_CELLS = 16
"""On a board of up to so many cells a side, each is likely to be a thing of its own."""
CORNERS_PER_DETAIL = 3
"""Each cell that holds finer detail must be outweighed by so many corners on the lattice."""
FEWEST_CELLS = 3
"""A lattice has so many cells a side, since a wider pitch fits a sparse board by chance."""
FEWEST_CORNERS = 4
"""Fewer corners on a lattice than one cell has are no evidence for it."""


class Lattice(NamedTuple):
    """Cells of `pitch` pixels a side, one of which has its corner at (x, y)."""

    pitch: int = 1
    x: int = 0
    y: int = 0

    def is_coarse(self, shape: tuple[int, ...]) -> bool:
        """Whether cells are so few that each is likely to be a thing of its own."""
        return max(shape) <= (SMALL_SIDE if self.pitch == 1 else COARSE_CELLS * self.pitch)


def _corners(frame: Frame, margin: int) -> tuple[np.ndarray, np.ndarray]:
    """The xs and ys of the points where an upright and a level edge between colours meet."""
    inside = frame[margin : frame.shape[0] - margin, margin : frame.shape[1] - margin]
    upright, level = np.diff(inside, axis=1) != 0, np.diff(inside, axis=0) != 0
    ys, xs = np.nonzero((upright[:-1] | upright[1:]) & (level[:, :-1] | level[:, 1:]))
    return xs + margin + 1, ys + margin + 1


def margin_of(shape: tuple[int, ...]) -> int:
    """How far in from its edges a frame may hold readouts that are no part of the board."""
    return min(shape) // 16 if max(shape) > SMALL_SIDE else 0


def find_lattice(frame: Frame) -> Lattice:
    """The lattice that says most about where the frame's corners lie. A sparse board has so few
    that readouts and specks can outvote them, so it is looked at again without those."""
    margin = margin_of(frame.shape)
    if (found := _best_lattice(frame, margin, margin)).pitch > 1 or not margin:
        return found
    return _best_lattice(_despeckled(frame), 2 * margin, 0)


def _despeckled(frame: Frame) -> Frame:
    """The frame without the single pixels that lie within another colour."""
    sides = np.array([np.roll(frame, shift, axis) for shift in (1, -1) for axis in (0, 1)])
    return np.where((sides == sides[0]).all(axis=0), sides[0], frame)


def _best_lattice(frame: Frame, margin: int, lenient: int) -> Lattice:
    """The best lattice. Unless `lenient`, it has every corner, and fills a small frame exactly."""
    (xs, ys), best, best_score = _corners(frame, margin), Lattice(), 0.0
    for pitch in range(2, min(frame.shape) // FEWEST_CELLS + 1):
        places = ys % pitch * pitch + xs % pitch
        y, x = divmod(int(np.bincount(places, minlength=1).argmax()), pitch)
        off = places != y * pitch + x
        on = len(xs) - np.count_nonzero(off)
        detailed = len(np.unique((ys[off] - y) // pitch * 256 + (xs[off] - x) // pitch))
        exact = not detailed and bool(margin or not any(side % pitch for side in frame.shape))
        fits = on >= max(FEWEST_CORNERS, CORNERS_PER_DETAIL * detailed) and (lenient or exact)
        if fits and (score := on * np.log(pitch) - CORNERS_PER_DETAIL * detailed) > best_score:
            best, best_score = Lattice(pitch, x, y), score
    return best
