"""The cell lattice: most games draw a small grid enlarged."""

from typing import NamedTuple

import numpy as np

from ..grids import Frame

SMALL_SIDE = 32
"""A frame up to this size is taken to have no margin, and no detail finer than its cells."""
COARSE_CELLS = 16
ON_THE_LATTICE = 0.65
"""The share of all corners that must lie on a larger frame's lattice."""
FEWEST_CELLS = 3
FEWEST_CORNERS = 4


class Lattice(NamedTuple):
    """Cells of `pitch` pixels a side, one of which has its corner at (x, y)."""

    pitch: int = 1
    x: int = 0
    y: int = 0

    def is_coarse(self, shape: tuple[int, int]) -> bool:
        """Whether cells are so few that each is likely to be a thing of its own."""
        return max(shape) <= (SMALL_SIDE if self.pitch == 1 else COARSE_CELLS * self.pitch)


def _corners(frame: Frame, margin: int) -> tuple[np.ndarray, np.ndarray]:
    """The xs and ys of the points where an upright and a level edge between colours meet."""
    inside = frame[margin : frame.shape[0] - margin, margin : frame.shape[1] - margin]
    upright, level = np.diff(inside, axis=1) != 0, np.diff(inside, axis=0) != 0
    ys, xs = np.nonzero((upright[:-1] | upright[1:]) & (level[:, :-1] | level[:, 1:]))
    return xs + margin + 1, ys + margin + 1


def find_lattice(frame: Frame) -> Lattice:
    """The coarsest lattice that the frame's corners lie on. Its margin may hold finer things."""
    large = max(frame.shape) > SMALL_SIDE
    xs, ys = _corners(frame, min(frame.shape) // 16 if large else 0)
    needed = max(len(xs) * (ON_THE_LATTICE if large else 1), FEWEST_CORNERS)
    found = []
    for pitch in range(min(frame.shape) // FEWEST_CELLS, 1, -1):
        counts = np.bincount(ys % pitch * pitch + xs % pitch, minlength=1)
        if counts.max() >= needed and (large or not any(side % pitch for side in frame.shape)):
            y, x = divmod(int(counts.argmax()), pitch)
            found.append((int(counts.max()), Lattice(pitch, x, y)))
    # A finer lattice is better if it takes in a whole further thing.
    most = max((count for count, _ in found), default=0)
    slack = max(FEWEST_CORNERS - 1, len(xs) // 8)
    return next((lattice for count, lattice in found if count >= most - slack), Lattice())
