"""Finds the lattice that a step shows, where a level's first picture has had too little in it."""

import numpy as np

from ..boards.cutting import cell_colours
from ..boards.lattice import Lattice, find_lattice, margin_of
from ..grids import Ints

LEAST_IN_CELLS = 0.6
"""A step shows a lattice if this share of what it changes is whole cells."""


def is_one_pixel_step(before: Ints, after: Ints) -> bool:
    """Whether all that has happened is that a pixel has taken its neighbour's place, and pushed any
    others before it. Then every pixel of the board is a cell, however many there are."""
    ys, xs = np.nonzero(np.atleast_3d(before != after).any(axis=2))
    if len(ys) not in (2, 3) or (np.ptp(ys) and np.ptp(xs)):
        return False
    line = np.s_[ys.min() : ys.max() + 1, xs.min() : xs.max() + 1]
    old, new = (grid[line].reshape(np.ptp(ys) + np.ptp(xs) + 1, -1) for grid in (before, after))
    for was, now in ((old, new), (old[::-1], new[::-1])):
        if (was[0] != was[1]).any() and np.array_equal(np.roll(was, 1, axis=0), now):
            return len(was) == 2 or len(ys) == 3
    return False


def _is_in_cells(before: Ints, after: Ints, lattice: Lattice) -> bool:
    """Whether a step has mostly changed whole cells. Readouts in the margin do not count."""
    margin = margin_of(before.shape)
    inner = np.s_[margin : before.shape[0] - margin, margin : before.shape[1] - margin]
    was, now = (cell_colours(picture, *lattice)[inner] for picture in (before, after))
    is_changed, is_recoloured = (before != after)[inner], was != now
    return (is_changed & is_recoloured).sum() > LEAST_IN_CELLS * (is_changed | is_recoloured).sum()


def finer_lattice(before: Ints, after: Ints, known: Lattice) -> Lattice | None:
    """The lattice of the cells that a step has changed, if the known one has no such cells."""
    if known.pitch == 1 or (known.pitch and _is_in_cells(before, after, known)):
        return None
    found = find_lattice(after.astype(np.uint16))
    is_finer = found.pitch > 1 and found.pitch != known.pitch and known.pitch % found.pitch == 0
    is_shown = is_finer and found.is_coarse(after.shape) and _is_in_cells(before, after, found)
    return found if is_shown else None
