"""What is known of the boards that begin with one picture."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..boards.board import LOOK, PLACES, Board, Things, X, Y, centres_of, names_of
from ..boards.catalogue import Catalogue
from ..boards.lattice import Lattice
from ..grids import Ints, Mask
from ..language.words import NONE, Attribute

MOST_MOVERS = 24
SMALLEST_SPACED, FEWEST_SPACED, MOST_SPACED = 4, 4, 200


def spacing_of(catalogue: Catalogue, patches: Things) -> int:
    """The commonest distance, along a row or a column, from a patch to the next of its shape. It is
    0 unless several lie so."""
    rows = catalogue.rows[patches[:, LOOK]]
    shapes, votes = rows["attributes"][:, Attribute.SHAPE], Counter[int]()
    for shape in np.unique(shapes[(shapes != NONE) & (rows["area"] >= SMALLEST_SPACED)]):
        places = patches[shapes == shape, Y : X + 1][:MOST_SPACED]
        gaps = abs(places[:, None] - places)
        nearest = np.where((gaps > 0).sum(axis=2) == 1, gaps.max(axis=2), PLACES).min(axis=1)
        if len(nearest := nearest[nearest < PLACES]) >= FEWEST_SPACED:
            votes.update(nearest.tolist())
    return max(votes, key=votes.__getitem__, default=0)


class Reading(NamedTuple):
    """A grid as a board."""

    board: Board
    is_guessed: Mask
    """The pixels of the backdrop that have never shown."""


@dataclass
class Setting:
    """A level."""

    level: int
    """Levels count from 1, in the order in which they first appear."""
    lattice: Lattice
    """Its pitch is 0 unless each of its cells is a patch."""
    stride: int
    """The usual length of a move, or 0 until one has been seen."""
    floor: int
    fronts: Mask
    """The pixels of the backdrop that things pass behind."""
    grounds: Ints
    """What has been found under the things of the first picture, or `CLEAR`."""
    ground: int = 0
    """The layers that fill the board, as bits."""
    spacing: int = 0
    """How far apart its like patches usually are, or 0."""
    scale: int = 1
    """The side of a cell, even where cells are too small to be patches."""
    strides: Counter[int] = field(default_factory=Counter)

    @property
    def step(self) -> int:
        """How far "ahead" is, or 0 for a thing's own size."""
        return self.stride or self.spacing

    def note_strides(self, catalogue: Catalogue, before: Things, after: Things) -> bool:
        """Count how far things have moved along an axis, and say if the usual length is new."""
        if self.lattice.pitch or np.array_equal(old := names_of(before), new := names_of(after)):
            return False
        gone, come, looks = before[~np.isin(old, new)], after[~np.isin(new, old)], catalogue.rows
        if not (0 < len(gone) <= MOST_MOVERS and len(come)):
            return False
        shapes = looks["attributes"][:, Attribute.SHAPE]
        gaps = abs(centres_of(looks, come) - centres_of(looks, gone)[:, None])
        far = np.where(shapes[gone[:, LOOK], None] == shapes[come[:, LOOK]], gaps.sum(2), 2**20)
        nearest = gaps[np.arange(len(gone)), far.argmin(axis=1)][far.min(axis=1) < 2**20]
        self.strides.update({*nearest.max(axis=1)[(nearest > 0).sum(axis=1) == 1].tolist()})
        earlier, self.stride = (
            self.stride,
            max(self.strides, key=self._support, default=self.stride),
        )
        return self.stride != earlier

    def _support(self, stride: int) -> float:
        """A longer move counts for half, as it may be several."""
        multiples = sum(count for length, count in self.strides.items() if length % stride == 0)
        return self.strides[stride] + multiples + (stride == self.stride)
