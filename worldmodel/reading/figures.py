"""Finds the figures that have moved between two backdrops, which may be sprites."""

from collections.abc import Iterator

import numpy as np
from scipy import ndimage

from ..boards.board import LOOK, Backdrop, X, Y
from ..boards.catalogue import CLEAR, LARGEST_THING, Catalogue
from ..boards.cutting import cell_colours, regions
from ..grids import Ints, Mask
from ..language.pictures import Picture
from ..language.words import NO_WAY, WAYS, Attribute
from .matching import around, box_of
from .parsing import PLENTIFUL, is_ground

MOST_STIRRED = 60
"""A step that changes more patches than this has drawn the board anew."""
MOST_SEEDS, LONGEST_STEP = 4, 8
LEAST_STIRRED, LEAST_ARRIVED, FEWEST_PIXELS = 0.3, 0.9, 9
LEAST_GROUND = 0.4
"""A board on which no colour has this share is all tiles, and has no ground."""
FEWEST_SHUFFLED = 2
"""So many patches that change colour in place are a shuffle, in which nothing moves."""


class _Stirred:
    """The small patches of a backdrop that a step has changed."""

    def __init__(self, catalogue: Catalogue, backdrop: Backdrop, changed: Mask) -> None:
        self.backdrop, rows = backdrop, catalogue.rows[backdrop.patches[:, LOOK]]
        self.areas, self.inks = rows["area"], rows["ink"]
        self.shapes = rows["attributes"][:, Attribute.SHAPE]
        self.shares = np.bincount(backdrop.owners[changed], minlength=len(rows)) / self.areas
        self.patches = np.flatnonzero((self.shares > 0) & (self.areas <= LARGEST_THING))

    def likeness(self, patch: int) -> tuple[int, int]:
        return self.inks[patch], self.shapes[patch]

    def mask(self, patches: Ints) -> Mask:
        return np.isin(self.backdrop.owners, patches)

    def starting_at(self, corner: Ints) -> Ints:
        return self.patches[(self.backdrop.patches[self.patches, Y : X + 1] == corner).all(axis=1)]


def cut_out(catalogue: Catalogue, values: Ints, mask: Mask) -> tuple[Picture, tuple[int, int]]:
    """The picture of the values under a mask, and the row and column of its corner."""
    top, left, bottom, right = box_of(mask).tolist()
    return catalogue.picture(np.where(mask, values, CLEAR)[top:bottom, left:right]), (top, left)


def _joined(mask: Mask, seed: Mask) -> Mask:
    owners, _ = regions(np.where(mask | seed, 0, -1).astype(np.int32))
    return owners == owners[seed][0]


def shuffled_cells(catalogue: Catalogue, old: Backdrop, new: Backdrop) -> list[Picture]:
    """The cells of a lattice that have changed places, if several kinds have and no ground has."""
    if not old.lattice.pitch:
        return []
    was, now = (cell_colours(backdrop.pixels, *old.lattice) for backdrop in (old, new))
    values = np.union1d(was[was != now], now[was != now])
    shares = np.bincount(was.ravel(), minlength=values.max(initial=0) + 1) / was.size
    if len(values) <= FEWEST_SHUFFLED or shares[values].max() > LEAST_GROUND:
        return []
    return [Picture.dot(catalogue.cells[value]) for value in values]


def moved_figures(
    catalogue: Catalogue, old: Backdrop, new: Backdrop, way: int
) -> Iterator[Picture]:
    """Figures that may have gone from one place and come in another. On a lattice each cell stands
    for itself. Elsewhere, what has moved together is one figure."""
    if pitch := old.lattice.pitch:
        was, now = (cell_colours(backdrop.pixels, *old.lattice) for backdrop in (old, new))
        plenty = np.bincount(was.ravel())
        for value in sorted(
            np.intersect1d(was[was != now], now[was != now]), key=plenty.__getitem__
        )[:MOST_SEEDS]:
            left, came = (was == value) & (now != value), (now == value) & (was != value)
            # A thing that no arrow steers has moved only if it has swapped, or bared the ground.
            grounds = np.flatnonzero(plenty >= min(plenty.max(), PLENTIFUL * was.size))
            bares = np.isin(now[left], [*grounds, *was[came]]).all() or way != NO_WAY
            # A cell with channels says enough to be known again, if it has no like.
            is_known_again = catalogue.channels and plenty[value] == 1 and came[around(left)].any()
            if (bares or is_known_again) and not is_ground(np.array([value]), old.pixels):
                yield Picture.dot(catalogue.cells[value]).enlarged(pitch)
        return
    for mask in _masks(catalogue, old, new, way):
        yield cut_out(catalogue, old.pixels, mask)[0]


def _masks(catalogue: Catalogue, old: Backdrop, new: Backdrop, way: int) -> Iterator[Mask]:
    changed = old.pixels != new.pixels
    gone, come = _Stirred(catalogue, old, changed), _Stirred(catalogue, new, changed)
    if len(gone.patches) > MOST_STIRRED:
        return
    arrivals, seeds, recoloured = {*map(come.likeness, come.patches.tolist())}, list[int](), 0
    for patch in gone.patches.tolist():
        successors = come.starting_at(old.patches[patch, Y : X + 1])
        is_recoloured = gone.shares[patch] == 1 and gone.shapes[patch] in come.shapes[successors]
        is_bared = is_ground(gone.inks[[patch]], old.pixels) and gone.shares[patch] < 1
        if is_recoloured and gone.areas[patch] > 1:
            recoloured += 1
        elif gone.likeness(patch) in arrivals and not is_bared:
            seeds.append(patch)
    if recoloured >= FEWEST_SHUFFLED and way == NO_WAY:
        return
    matched = gone.mask(np.array(seeds, int))
    stirred = matched | gone.mask(gone.patches[gone.shares[gone.patches] > 0.5])
    for seed in sorted(seeds, key=lambda patch: -gone.areas[patch] * gone.shares[patch])[
        :MOST_SEEDS
    ]:
        own = old.owners == seed
        likes = come.patches[new.patches[come.patches, LOOK] == old.patches[seed, LOOK]]
        shifts = new.patches[likes, Y : X + 1] - old.patches[seed, Y : X + 1]
        nearest = sorted(filter(any, shifts.tolist()), key=lambda s: abs(s[0]) + abs(s[1]))[:2]
        masks = [_shifted_with(gone, new, changed, own, shift) for shift in nearest]
        for mask in *masks, _joined(matched, own), _joined(stirred, own):
            is_part = stirred[around(mask)].all()
            bares_ground = (come.shares[new.owners[mask & changed]] < LEAST_STIRRED).any()
            if not is_part and (bares_ground or way != NO_WAY):
                yield mask
    if way != NO_WAY:
        yield from _steered(gone, new, way)


def _steered(gone: _Stirred, new: Backdrop, way: int) -> Iterator[Mask]:
    """The largest figure that shows again a little way along the arrow. It need be no whole patch,
    as it may have touched something of its own colour."""
    old, (dy, dx) = gone.backdrop, WAYS[way]
    is_loose = gone.mask(gone.patches[gone.shares[gone.patches] > LEAST_STIRRED])
    shifts = ((-far * dy, -far * dx) for far in range(1, LONGEST_STEP + 1))
    arrivals = [is_loose & (np.roll(new.pixels, shift, (0, 1)) == old.pixels) for shift in shifts]
    arrives = max(arrivals, key=np.count_nonzero)
    owners, found = regions(np.where(arrives, 0, -1).astype(np.int32))
    if len(found) and found[:, 4].max() >= max(LEAST_ARRIVED * is_loose.sum(), FEWEST_PIXELS):
        yield owners == found[:, 4].argmax()


def _shifted_with(
    gone: _Stirred, new: Backdrop, changed: Mask, seed: Mask, shift: list[int]
) -> Mask:
    """The small patches joined to a seed that show again after the same shift."""
    old, back = gone.backdrop, (-shift[0], -shift[1])
    arrives = np.roll(new.pixels, back, (0, 1)) == old.pixels
    is_whole = np.bincount(old.owners[arrives], minlength=len(gone.areas)) == gone.areas
    is_whole &= gone.areas <= LARGEST_THING
    is_new = np.bincount(old.owners[np.roll(changed, back, (0, 1))], minlength=len(gone.areas)) > 0
    figure = _joined((is_whole & is_new & (gone.shares > 0))[old.owners], seed)
    return figure | (ndimage.binary_fill_holes(figure) & is_whole[old.owners])
