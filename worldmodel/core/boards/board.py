"""A board is a backdrop, cut into patches of one value, with a list of things on it."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...compiled import allocating, inner
from ...grids import VALUES, Immutable, Ints
from ..language.pictures import Look
from ..language.words import BACKDROP_LAYER, NO_WAY, WAYS
from .catalogue import CLEAR, Catalogue
from .lattice import Lattice

type Things = NDArray[np.int32]
"""A row for each thing, with these columns. The last two are hidden, and follow the thing."""
LOOK, Y, X, HEADING, HOME, COLUMNS = range(6)
PLACES = 1024
"""A place is written as one number, `PLACES * y + x`."""
MOST_FOLLOWED = 64
MOST_KEPT = 256
"""How many backdrops a `Cutter` remembers."""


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
    return _ordered(catalogue, placed)[0]


def _ordered(catalogue: Catalogue, placed: Ints) -> tuple[Things, Ints]:
    """The things of `in_order`, and the row that each comes from."""
    places = PLACES * placed[:, Y] + placed[:, X]
    things = np.column_stack([placed, np.full(len(placed), NO_WAY), places]).astype(np.int32)
    order = np.lexsort((places, placed[:, LOOK], catalogue.rows["rank"][placed[:, LOOK]]))
    return things[order], order


def names_of(things: Ints) -> Ints:
    """One number for each thing's look and place."""
    return things[:, LOOK].astype(np.int64) * PLACES**2 + things[:, Y] * PLACES + things[:, X]


def centres_of(looks: np.ndarray, things: Ints) -> Ints:
    """(things, 2)"""
    rows = looks[things[:, LOOK]]
    return things[:, Y : X + 1] + np.column_stack([rows["height"], rows["width"]]) // 2


@allocating
def cell_colours(pixels: Ints, pitch: int, left: int, top: int) -> Ints:
    """A picture with each cell of a lattice in the value that fills most of it, if any does."""
    colours, (height, width) = pixels.copy(), pixels.shape
    for y in range(top - pitch if top else 0, height, pitch):
        for x in range(left - pitch if left else 0, width, pitch):
            cell, best, lead = colours[max(y, 0) : y + pitch, max(x, 0) : x + pitch], 0, 0
            for value in cell.flat:
                best = best if lead else value
                lead += 1 if value == best else -1
            cell[:] = best
    return colours


@inner
def _root(parents: Ints, pixel: int) -> int:
    while parents[pixel] != pixel:
        parents[pixel] = parents[parents[pixel]]
        pixel = parents[pixel]
    return pixel


@allocating
def regions(values: Ints, by_corners: bool = True) -> tuple[Ints, Ints]:
    """Number the regions of one value that join by sides, and perhaps by corners. Gives each
    pixel's region, or -1 if it is below 0, and each region's top, left, bottom, right,
    area and digest."""
    height, width = values.shape
    parents, owners, count = np.arange(values.size), np.full((height, width), -1, np.int32), 0
    for y in range(height):
        for x in range(width):
            for side in range(4 if by_corners else 2):
                v, u = ((y, x - 1), (y - 1, x), (y - 1, x - 1), (y - 1, x + 1))[side]
                if v < 0 or not 0 <= u < width or values[v, u] != values[y, x]:
                    continue
                one, other = _root(parents, v * width + u), _root(parents, y * width + x)
                parents[max(one, other)] = min(one, other)
    found = np.empty((values.size, 6), np.int64)
    for y in range(height):
        for x in range(width):
            if values[y, x] < 0:
                continue
            v, u = divmod(_root(parents, y * width + x), width)
            if v == y and u == x:
                owners[y, x], count = count, count + 1
                new = found[count - 1]
                new[0], new[1], new[2], new[3], new[4], new[5] = (
                    y,
                    x,
                    y,
                    x,
                    0,
                    values[y, x] % VALUES,
                )
            owners[y, x] = owners[v, u]
            row = found[owners[y, x]]
            row[1], row[2], row[3] = min(row[1], x), y + 1, max(row[3], x + 1)
            row[4], row[5] = (
                row[4] + 1,
                (row[5] + 1 + (y - v) * PLACES + x - u) * 0x2545F4914F6CDD1D,
            )
    return owners, found[:count]


class Cutter:
    """Cuts backdrops into patches, and remembers the latest."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._looks: dict[int, int] = {}
        self._backdrops: dict[Hashable, Backdrop] = {}

    def cut(self, values: Ints, lattice: Lattice) -> Backdrop:
        """The backdrop that has these values."""
        pixels = values.astype(np.int16)
        name = pixels.shape, pixels.tobytes(), lattice
        if (backdrop := self._backdrops.pop(name, None)) is None:
            backdrop = self._cut(pixels, lattice)
        self._backdrops[name] = backdrop
        if len(self._backdrops) > MOST_KEPT:
            del self._backdrops[next(iter(self._backdrops))]
        return backdrop

    def _cut(self, pixels: Ints, lattice: Lattice) -> Backdrop:
        values, (pitch, left, top) = pixels.astype(np.int32), lattice
        if pitch:  # Cells are kept apart, but not the details that are drawn across them.
            ys, xs = (np.arange(side, dtype=np.int32) for side in pixels.shape)
            cells = 1 + 2 * ((ys[:, None] - top) // pitch % 2) + (xs - left) // pitch % 2
            values += VALUES * cells * (pixels == cell_colours(pixels, *lattice))
        owners, found = regions(values, False)
        digests = found[:, -1].tolist()
        for region, digest in enumerate(digests):
            if digest not in self._looks:
                top, left, bottom, right = found[region, :4]
                box = np.s_[top:bottom, left:right]
                picture = self._catalogue.picture(
                    np.where(owners[box] == region, pixels[box], CLEAR)
                )
                self._looks[digest] = self._catalogue.number(Look(BACKDROP_LAYER, picture))
        placed = np.column_stack([[self._looks[digest] for digest in digests], found[:, :2]])
        patches, order = _ordered(self._catalogue, placed)
        pixels.flags.writeable = False
        owners = order.argsort().astype(np.int32)[owners]
        return Backdrop(pixels, patches, owners, lattice)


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
