"""The cell lattice: most games draw a small grid enlarged."""

from typing import NamedTuple

import numpy as np

from ..grids import Frame

SMALL_SIDE = 32
"""A frame up to this size is taken to have no margin, and no detail finer than its cells."""
COARSE_CELLS = 16
ON_THE_LINES = 0.8
"""The share of all edges between colours that must lie on a larger frame's lattice."""
FEWEST_LINES = 3


class Lattice(NamedTuple):
    """Cells of `pitch` pixels a side, one of which has its corner at (x, y)."""

    pitch: int = 1
    x: int = 0
    y: int = 0

    def is_coarse(self, shape: tuple[int, int]) -> bool:
        """Whether cells are so few that each is likely to be a thing of its own."""
        return max(shape) <= (SMALL_SIDE if self.pitch == 1 else COARSE_CELLS * self.pitch)


def _best_lines(edges: np.ndarray, pitch: int) -> tuple[int, int]:
    """The offset whose lines hold the most edges, and how many; none if the lines are too few."""
    lines = np.pad(edges, (0, -len(edges) % pitch)).reshape(-1, pitch)
    offset = int(lines.sum(axis=0).argmax())
    return offset, int(lines[:, offset].sum()) * (np.count_nonzero(lines[:, offset]) >= 2)


def find_lattice(frame: Frame) -> Lattice:
    """The coarsest lattice that the frame's edges lie on. Its margin may hold finer things."""
    large = max(frame.shape) > SMALL_SIDE
    margin = min(frame.shape) // 16 if large else 0
    inside = frame[margin : frame.shape[0] - margin, margin : frame.shape[1] - margin]
    across, down = (
        np.pad((np.diff(inside, axis=axis) != 0).sum(axis=1 - axis), (margin + 1, 0))
        for axis in (1, 0)
    )
    if np.count_nonzero(across) + np.count_nonzero(down) < 2 * FEWEST_LINES:
        return Lattice()
    needed = (across.sum() + down.sum()) * (ON_THE_LINES if large else 1)
    for pitch in range(min(frame.shape) // FEWEST_LINES, 1, -1):
        (x, upright), (y, level) = _best_lines(across, pitch), _best_lines(down, pitch)
        if upright + level >= needed:
            return Lattice(pitch, x, y)
    return Lattice()
