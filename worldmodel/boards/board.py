"""A board is a backdrop, cut into patches of one value, with a list of things on it."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..compiled import inner
from ..grids import Immutable, Ints
from ..language.words import NO_WAY, WAYS
from .catalogue import Catalogue, LookRow
from .lattice import Lattice
from .records import Rows

type Things = NDArray[np.int32]
"""A row for each thing, with these columns. The last two are hidden, and follow the thing."""
LOOK, Y, X, HEADING, HOME, COLUMNS = range(6)
PLACES = 1024
"""A place is written as one number, `PLACES * y + x`."""
MOST_FOLLOWED = 64


@dataclass(frozen=True, eq=False)
class Backdrop(Immutable):
    """What lies behind all things."""

    pixels: Ints
    """(height, width) values."""
    patches: Things
    owners: NDArray[np.int32]
    """(height, width): the patch that each pixel belongs to."""
    lattice: Lattice
    """Its pitch is 0 unless each of its cells is cut out as a patch."""


class Board(NamedTuple):
    """One moment of a world."""

    backdrop: Backdrop
    things: Things
    """Sorted by `in_order`."""

    @property
    def fingerprint(self) -> Hashable:
        """Equal for boards with the same looks in the same places."""
        return self.backdrop.pixels.tobytes(), self.things[:, :HEADING].tobytes()


def in_order(catalogue: Catalogue, placed: Ints) -> Things:
    """New things from rows (look, y, x), with those of one look together and in reading order."""
    places = PLACES * placed[:, Y] + placed[:, X]
    things = np.column_stack([placed, np.full(len(placed), NO_WAY), places]).astype(np.int32)
    order = np.lexsort((places, placed[:, LOOK], catalogue.rows["rank"][placed[:, LOOK]]))
    return things[order]


def names_of(things: Ints) -> Ints:
    """One number for each thing's look and place."""
    return things[:, LOOK].astype(np.int64) * PLACES**2 + things[:, Y] * PLACES + things[:, X]


def centres_of(looks: np.ndarray, things: Ints) -> Ints:
    """(things, 2)"""
    rows = looks[things[:, LOOK]]
    return things[:, Y : X + 1] + np.column_stack([rows["height"], rows["width"]]) // 2


@inner
def compare(looks: Rows[LookRow], one: Ints, other: Ints) -> int:
    """Below 0 if one thing comes before the other on a board, and above 0 if it comes after."""
    if one[LOOK] != other[LOOK]:
        return looks[one[LOOK]].rank - looks[other[LOOK]].rank or one[LOOK] - other[LOOK]
    return PLACES * (one[Y] - other[Y]) + one[X] - other[X]


def with_hidden(things: Things, before: Things, guessed: Things) -> Things:
    """Newly read things with their hidden columns: those that were guessed for them, or else those
    of the nearest thing of their look that has left its place."""
    things, names = things.copy(), names_of(things)
    _, own, theirs = np.intersect1d(names, names_of(guessed), return_indices=True)
    things[own] = guessed[theirs]
    left = before[~np.isin(names_of(before), names[own])]
    for thing in np.setdiff1d(np.arange(len(things)), own)[:MOST_FOLLOWED].tolist():
        if len(alike := left[left[:, LOOK] == things[thing, LOOK]]):
            gaps = things[thing, Y:HEADING] - alike[:, Y:HEADING]
            nearest = abs(gaps).sum(axis=1).argmin()
            things[thing, HEADING:] = alike[nearest, HEADING:]
            if gaps[nearest].any():
                things[thing, HEADING] = np.dot(WAYS, gaps[nearest]).argmax()
    return things
