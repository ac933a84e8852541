"""Cuts a backdrop into patches: the regions of one value, within each cell of a lattice."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from ..compiled import allocating, inner, kernel
from ..grids import VALUES, Ints
from ..language.pictures import Look
from ..language.words import BACKDROP_LAYER, NO_WAY
from ..recency import remember
from .board import COLUMNS, HEADING, HOME, LOOK, PLACES, Backdrop, Things, X, Y
from .catalogue import CLEAR, Catalogue, LookRow
from .lattice import Lattice
from .records import Rows

MOST_KEPT = 256
"""How many backdrops a `Cutter` remembers."""
TOP, LEFT, BOTTOM, RIGHT, AREA, DIGEST, REGION_COLUMNS = range(7)
UNKNOWN = -1
"""In place of a count of patches: one of them has a look that has no number yet."""


@inner
def _fill_cells(colours: Ints, pitch: int, left: int, top: int) -> None:
    height, width = colours.shape
    for y in range(top - pitch if top else 0, height, pitch):
        for x in range(left - pitch if left else 0, width, pitch):
            best, lead = 0, 0
            for v in range(max(y, 0), min(y + pitch, height)):
                for u in range(max(x, 0), min(x + pitch, width)):
                    best = best if lead else colours[v, u]
                    lead += 1 if colours[v, u] == best else -1
            for v in range(max(y, 0), min(y + pitch, height)):
                for u in range(max(x, 0), min(x + pitch, width)):
                    colours[v, u] = best


@allocating
def cell_colours(pixels: Ints, pitch: int, left: int, top: int) -> Ints:
    """A picture with each cell of a lattice in the value that fills most of it, if any does."""
    colours = pixels.copy()
    _fill_cells(colours, pitch, left, top)
    return colours


@inner
def _root(parents: Ints, pixel: int) -> int:
    while parents[pixel] != pixel:
        parents[pixel] = parents[parents[pixel]]
        pixel = parents[pixel]
    return pixel


@inner
def _join(values: Ints, reach: int, parents: Ints, starts: Ints, ends: Ints) -> None:
    """Part each row into runs of one value, which go by their first pixels. Give each run its end,
    and a parent by which those of one region lead to its first. They touch within a `reach`."""
    height, width = values.shape
    for y in range(height):
        row, x = values[y], 0
        while x < width:
            run, end = y * width + x, x + 1
            while end < width and row[end] == row[x]:
                end += 1
            starts[y, x:end], parents[run], ends[run] = run, run, end
            u = max(x - reach, 0) if y else width
            while u < min(end + reach, width):
                above = starts[y - 1, u] + 0
                if values[y - 1, u] == row[x]:
                    one, other = _root(parents, above), _root(parents, run)
                    parents[max(one, other)] = min(one, other)
                u = ends[above]
            x = end


@inner
def _label(values: Ints, by_corners: bool, parents: Ints, owners: Ints, found: Ints) -> int:
    """Write what `regions` gives, and count the regions."""
    # No region has a higher number than its first run, so none overwrites an end that is unread.
    (height, width), count, ends = values.shape, 0, found[:, DIGEST]
    _join(values, int(by_corners), parents, owners, ends)
    for y in range(height):
        end = 0
        while end < width:
            x, end, owner = end, ends[y * width + end], -1
            if values[y, x] >= 0:
                v, u = divmod(_root(parents, y * width + x), width)
                if v == y and u == x:
                    owners[y, x], new, count = count, found[count], count + 1
                    new[TOP], new[LEFT], new[RIGHT], new[AREA] = y, x, x, 0
                    new[DIGEST] = values[y, x] % VALUES
                owner = owners[v, u] + 0
                row, run = found[owner], ((y - v) * PLACES + x - u) * PLACES + end - x
                row[LEFT], row[BOTTOM], row[RIGHT] = min(row[LEFT], x), y + 1, max(row[RIGHT], end)
                row[AREA] += end - x
                row[DIGEST] = (row[DIGEST] ^ row[DIGEST] >> 32 ^ run << 16) * 0x2545F4914F6CDD1D
            owners[y, x:end] = owner
    return count


@allocating
def regions(values: Ints, by_corners: bool = True) -> tuple[Ints, Ints]:
    """Number the regions of one value that join by sides, and perhaps by corners. Gives each
    pixel's region, or -1 if it is below 0, and each region's top, left, bottom, right,
    area and digest."""
    owners = np.empty(values.shape, np.int32)
    found = np.empty((values.size, REGION_COLUMNS), np.int64)
    return owners, found[
        : _label(values, by_corners, np.empty(values.size, np.int64), owners, found)
    ]


class Shears(NamedTuple):
    """What `cut` works in, and where it leaves its result."""

    known: Ints
    """(2, looks): the digests of the patches that have looks, in order, and those looks."""
    rasters: Ints
    """(2, height, width): scratch, and then the patch of each pixel."""
    numbers: Ints
    """(2, pixels): scratch."""
    found: Ints
    patches: Things


@inner
def _look_of(known: Ints, digest: int) -> int:
    low, high = 0, known.shape[1]
    while low < high:
        middle = (low + high) // 2
        if known[0, middle] == digest:
            return known[1, middle]
        low, high = (middle + 1, high) if known[0, middle] < digest else (low, middle)
    return UNKNOWN


@inner
def _sort(keys: Ints, order: Ints, count: int) -> None:
    for gap in (1750, 301, 57, 10, 4, 1):
        for place in range(gap, count):
            key, region = keys[place], order[place]
            while place >= gap and key < keys[place - gap]:
                keys[place], order[place], place = (
                    keys[place - gap],
                    order[place - gap],
                    place - gap,
                )
            keys[place], order[place] = key, region


@inner
def _part_cells(pixels: Ints, pitch: int, left: int, top: int, values: Ints) -> None:
    """Give neighbouring cells other values, but not the details that are drawn across them."""
    height, width = pixels.shape
    for y in range(height):
        for x in range(width):
            values[y, x] = pixels[y, x]
    if pitch > 1:
        _fill_cells(values, pitch, left, top)
    if pitch:
        for y in range(height):
            row = 1 + 2 * ((y - top + pitch) // pitch & 1)
            for x in range(width):
                cell = row + ((x - left + pitch) // pitch & 1 if pitch > 1 else x & 1)
                values[y, x] = pixels[y, x] + VALUES * cell * (pixels[y, x] == values[y, x])


@kernel
def cut(pixels: Ints, lattice: tuple[int, int, int], looks: Rows[LookRow], shears: Shears) -> int:
    """Leave a backdrop's patches and their owners in `shears`, and count them. If it is `UNKNOWN`,
    the owners are rows of `shears.found`."""
    values, owners, found = shears.rasters[0], shears.rasters[1], shears.found
    keys, order = shears.numbers[0], shears.numbers[1]
    _part_cells(pixels, lattice[0], lattice[1], lattice[2], values)
    count = _label(values, False, keys, owners, found)
    for region in range(count):
        look = found[region, AREA] = _look_of(shears.known, found[region, DIGEST])
        if look == UNKNOWN:
            return UNKNOWN
        place = PLACES * found[region, TOP] + found[region, LEFT]
        keys[region], order[region] = looks[look].rank << 32 | (look & 0x7FFF) << 17 | place, region
    _sort(keys, order, count)
    for number in range(count):
        patch, row = shears.patches[number], found[order[number]]
        patch[LOOK], patch[Y], patch[X] = row[AREA], row[TOP], row[LEFT]
        patch[HEADING], patch[HOME] = NO_WAY, PLACES * row[TOP] + row[LEFT]
        keys[order[number]] = number
    for y in range(owners.shape[0]):
        for x in range(owners.shape[1]):
            owners[y, x] = keys[owners[y, x]]
    return count


class Cutter:
    """Cuts backdrops into patches, and remembers the latest."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._known = np.zeros((2, 0), np.int64)
        self._backdrops: dict[Hashable, Backdrop] = {}

    def shears(self, shape: tuple[int, ...]) -> Shears:
        """Room to cut a backdrop of some shape, with the looks that are known by now."""
        size = shape[0] * shape[1]
        numbers, found = np.empty((2, size), np.int64), np.empty((size, REGION_COLUMNS), np.int64)
        rasters, patches = np.empty((2, *shape), np.int32), np.empty((size, COLUMNS), np.int32)
        return Shears(self._known, rasters, numbers, found, patches)

    def cut(self, values: Ints, lattice: Lattice) -> Backdrop:
        """The backdrop that has these values."""
        pixels = values.astype(np.int16, order="C")
        name = pixels.shape, pixels.tobytes(), lattice
        backdrop = self._backdrops.get(name) or self._cut(pixels, lattice)
        return remember(self._backdrops, name, backdrop, MOST_KEPT)

    def _cut(self, pixels: Ints, lattice: Lattice) -> Backdrop:
        shears, (pitch, left, top) = self.shears(pixels.shape), map(int, lattice)
        while (count := cut(pixels, (pitch, left, top), self._catalogue.rows, shears)) == UNKNOWN:
            self._number(pixels, shears.rasters[1], shears.found)
            shears = shears._replace(known=self._known)
        pixels.flags.writeable = False
        return Backdrop(pixels, shears.patches[:count].copy(), shears.rasters[1].copy(), lattice)

    def _number(self, pixels: Ints, owners: Ints, found: Ints) -> None:
        """Give a look to each region that has none."""
        digests, firsts = np.unique(found[: owners.max() + 1, DIGEST], return_index=True)
        known, looks = self._known, dict[int, int]()
        places = known[0].searchsorted(digests)
        is_new = places == known[0].searchsorted(digests, "right")
        for region in np.sort(firsts[is_new]).tolist():
            top, left, bottom, right = found[region, :AREA]
            box = np.s_[top:bottom, left:right]
            picture = self._catalogue.picture(np.where(owners[box] == region, pixels[box], CLEAR))
            looks[region] = self._catalogue.number(Look(BACKDROP_LAYER, picture))
        new = np.array([digests[is_new], [looks[region] for region in firsts[is_new].tolist()]])
        self._known = np.ascontiguousarray(np.insert(known, places[is_new], new, axis=1))
