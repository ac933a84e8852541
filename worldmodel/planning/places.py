"""Finds the places of a picture that has no cells: the small figures that never move."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import Any, cast

import numpy as np
from scipy import ndimage

from ..boards.catalogue import LARGEST_THING
from ..grids import VALUES, Ints, Mask
from ..language.goals import Demand, Filling
from ..language.words import View
from ..worlds.state import State
from .kit import ANY_VALUE, HUES, LARGEST_SPECK, PLACE
from .panels import Box, centres_along

MOST_FIGURES, MOST_PLACES, MOST_CELLS = 48, 12, 40
"""A colour with more figures than this is a pattern. So is one whose figures make more places, or
whose places have more cells."""
WIDEST_CORNERS = 16
"""Four like figures at a square's corners are one outline. So are specks that nearly touch."""
LEAST_ENCLOSED = 0.1
"""A figure that encloses this share of its box is an outline."""
RARE_SHARE = 0.06
"""A colour that fills more of the board does not say what belongs where."""
_TOUCHING = np.ones((3, 3), bool)


def _labelled(mask: Mask) -> Ints:
    return cast(Any, ndimage.label(mask, _TOUCHING))[0]


class Places:
    """The places of one level. A figure is fixed unless it is a known sprite, or until it moves."""

    def __init__(self, first: State, board: Mask) -> None:
        self._first, self._board, self._catalogue = first.frame, board, first.level.catalogue
        self._floor = first.setting.floor
        self.is_picture = not (first.setting.lattice.pitch or self._catalogue.channels)
        self._figures = np.zeros(board.shape, int)
        self._areas = np.bincount(self._first[board], minlength=1)
        if self.is_picture:
            for value in np.flatnonzero(self._areas).tolist():
                labels = _labelled(board & (self._first == value))
                self._figures += (labels > 0) * (labels + self._figures.max())
        self._is_loose = np.zeros(self._figures.max() + 1, bool)
        self._loads = set[int]()
        """The values that have been seen where they did not begin."""
        self.version = 0
        self._find()
        self.note_sprites(first)

    def note_sprites(self, first: State) -> None:
        """Take in how the level's first state is now read."""
        is_large = np.bincount(self._figures.ravel())[self._figures] > LARGEST_SPECK
        is_sprite = (self._figures > 0) & is_large & (first.frame != first.backdrop)
        self._loosen(is_sprite, {*first.frame[is_sprite].tolist()})

    def note(self, before: State, after: State) -> None:
        """Take in a real step. A figure that loses pixels while its colour loses none has moved."""
        if not self.is_picture:
            return
        changed = self._board & (before.frame != after.frame)
        old, new = before.frame[changed], after.frame[changed]
        kept = [*({*old.tolist()} - (Counter(old.tolist()) - Counter(new.tolist())).keys())]
        has_left = changed & (before.frame == self._first) & np.isin(before.frame, kept)
        self._loosen(has_left, {*new[new != self._first[changed]].tolist()})

    def _loosen(self, pixels: Mask, loads: set[int]) -> None:
        figures, loads = self._figures[pixels & (self._first != self._floor)], loads - {self._floor}
        if not (self._is_loose[figures].all() and loads <= self._loads):
            self._is_loose[figures], self._loads = True, self._loads | loads
            self._find()

    def _find(self) -> None:
        is_loose = self._is_loose[self._figures]
        areas = np.bincount(self._figures.ravel())[self._figures]
        self.fixed = (~is_loose * (VALUES * areas + self._first)).ravel()
        """For each pixel: what `kit.SurveyKit.fixed` says."""
        self.fits = list[tuple[Any, Any]]()
        """The colours of places, each with another colour whose loose figures have their size."""
        rows, sizes, cells = [], self._loose_sizes(), self._catalogue.cells
        for value in np.unique(self._first[(self._figures > 0) & ~is_loose]).tolist():
            places = [*_places_of(self._board & (self._first == value) & ~is_loose)]
            points = [point for _, own in places for point in own]
            if value == self._floor or len(places) > MOST_PLACES or len(points) > MOST_CELLS:
                continue
            is_rare = self._areas[value] < RARE_SHARE * self._board.size
            rows += [(y, x, value, is_rare and value in self._loads, 0, 0) for y, x in points]
            fitting = (load for load, own in sizes.items() if all(own & s for s, _ in places))
            self.fits += [(cells[value], cells[n]) for n in fitting if places and n != value]
        self.rows: Any = np.array(rows, PLACE)
        self.version += 1

    def _loose_sizes(self) -> dict[int, set[tuple[int, int]]]:
        sizes = defaultdict[int, set[tuple[int, int]]](set)
        for figure, box in enumerate(ndimage.find_objects(self._figures), 1):
            if self._is_loose[figure]:
                own = self._figures[box] == figure
                sizes[int(self._first[box][own][0])].add(_size(own))
        return sizes

    def terms_of(self, demand: Filling) -> tuple[int, int, int]:
        """A demand's subject, its other colours and its view, as compiled code knows them."""
        value = self._catalogue.value
        subject = ANY_VALUE if demand.colour is None else value(demand.colour)
        other = 2**HUES - 1 if demand.load is None else 1 << value(demand.load) % HUES
        return subject, other, View.LINE_AHEAD if demand.is_in_line else View.HERE

    def rows_for(self, demands: Iterable[Demand]) -> Any:
        """The cells of the places of which some demands speak."""
        values = {self.terms_of(each)[0] for each in demands if isinstance(each, Filling)}
        is_paired = (self.rows["is_paired"] > 0) & (ANY_VALUE in values)
        return (
            self.rows[is_paired | np.isin(self.rows["value"], [*values])]
            if values
            else self.rows[:0]
        )

    def filled(self, rows: Any) -> Iterator[Filling]:
        """The demands that hold of some surveyed rows."""
        cells, paired = self._catalogue.cells, rows[rows["is_paired"] > 0]
        for is_in_line, field in enumerate(("here", "in_line")):
            if len(paired) and (paired[field] >> paired["value"] % HUES & 1).all():
                yield Filling(is_in_line=bool(is_in_line))
        for value in {*rows["value"].tolist()}:
            if (here := rows["here"][rows["value"] == value]).all():
                shared = int(np.bitwise_and.reduce(here))
                yield Filling(cells[value])
                yield from (
                    Filling(cells[value], cells[n]) for n in self._loads if shared >> n % HUES & 1
                )


def _size(mask: Mask) -> tuple[int, int]:
    return min(mask.shape), max(mask.shape)


def _places_of(mask: Mask) -> Iterator[tuple[set[tuple[int, int]], list[tuple[int, int]]]]:
    """The places that one colour's pixels make. Each has the sizes of what would fit it, and the
    middles of its cells."""
    labels = _labelled(mask)
    if labels.max() > MOST_FIGURES:
        return
    boxes = dict(enumerate(ndimage.find_objects(labels), 1))
    for corners in _squares(boxes):
        first, last = boxes[corners[0]], boxes[corners[-1]]
        side = last[0].start - first[0].stop
        labels[np.isin(labels, corners)] = 0
        yield {(side, side)}, [(first[0].stop + side // 2, first[1].stop + side // 2)]
    is_speck = (labels > 0) & (np.bincount(labels.ravel())[labels] <= LARGEST_SPECK)
    dotted = _labelled(ndimage.binary_dilation(is_speck, _TOUCHING) > 0) + len(boxes)
    labels = np.where(is_speck, dotted, labels)
    for label, box in enumerate(ndimage.find_objects(labels), 1):
        if box and (own := labels[box] == label).size <= LARGEST_THING:
            inside = _enclosed(own)
            region: Any = inside if inside.mean() > LEAST_ENCLOSED else own
            if label > len(boxes):
                region = np.ones_like(own)
            (inner,) = ndimage.find_objects(region.astype(int))
            top, left = box[0].start + inner[0].start, box[1].start + inner[1].start
            cells = [(top + y, left + x) for y, x in _middles(region[inner])]
            yield {_size(own), _size(region[inner])}, cells


def _squares(boxes: dict[int, Box]) -> Iterator[tuple[int, ...]]:
    """Fours of equal boxes at the corners of a square with room inside, the smallest first."""
    named = {
        (y.start, x.start, y.stop - y.start, x.stop - x.start): n for n, (y, x) in boxes.items()
    }
    pairs = (pair for pair in combinations(sorted(named), 2) if pair[0][0] == pair[1][0])
    taken = set[int | None]([None])
    for side, (y, x, *size) in sorted((right[1] - left[1], left) for left, right in pairs):
        corners: Any = [named.get((y + v, x + u, *size)) for v in (0, side) for u in (0, side)]
        if 2 * max(size) < side <= WIDEST_CORNERS and taken.isdisjoint(corners):
            taken.update(corners)
            yield (*corners,)


def _enclosed(own: Mask) -> Mask:
    """The pixels that have a figure on two opposite sides."""
    between = np.zeros_like(own)
    for axis in (0, 1):
        later = np.flip(np.logical_or.accumulate(np.flip(own, axis), axis), axis)
        between |= np.logical_or.accumulate(own, axis) & later
    return between & ~own


def _middles(region: Mask) -> list[tuple[int, int]]:
    """The middles of a region's cells, which are as wide as the region is thick."""
    depths: Any = ndimage.distance_transform_cdt(np.pad(np.kron(region, np.ones((2, 2))), 1))
    counts = (max(round(side / depths.max()), 1) for side in region.shape)
    ys, xs = (
        centres_along(side, count).tolist()
        for side, count in zip(region.shape, counts, strict=True)
    )
    return [(y, x) for y in ys for x in xs if region[y, x]]
