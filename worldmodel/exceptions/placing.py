"""Finds where on a board each precedent fits best."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..boards.records import Rows, dtype_of
from ..compiled import allocating, inner
from ..grids import LONGEST_SIDE, Ints
from .lapses import rim_depth
from .precedents import MOST_PIECES, ClickedPatch, Precedent

WORST_FIT = 0.5
"""A piece does not fit where more than this share of its surroundings is different."""
SHIFT_COST, CLICKED_SHIFT_COST, FREE_SHIFT_COST = 0.02, 0.06, 0.005
"""For each doubling of the distance from where a piece is expected: beside the first piece, by the
click, or merely where it was before. They are shares of the surroundings too."""
NOWHERE = -(2**15)

MARKS = np.random.default_rng(0).integers(2**30, size=(LONGEST_SIDE, LONGEST_SIDE))
"""A change is known by the sum of its differences, each times the mark of its place."""


@lru_cache(maxsize=64)
def marks_of(shape: tuple[int, ...]) -> Ints:
    """`MARKS` for a board. Its rim does not count, since an unforeseen display may tick there."""
    marks, margin = np.zeros(shape, np.int64), rim_depth(shape)
    inner = np.s_[margin : shape[0] - margin, margin : shape[1] - margin]
    marks[inner] = MARKS[inner]
    return marks


class Fit:
    """How well one precedent fits."""

    precedent: float
    unlike: float
    """The share of its pieces' surroundings that differs, by weight."""
    unlike_rim: float
    """The same, of the pixels that touch them."""
    is_apart: float
    """Whether its pieces lie otherwise to each other than they did."""
    missing: float
    """The share of its change that fits nowhere."""
    astray: float
    """How far its first piece is from where it is expected."""
    remote: float
    """How far it is from the last change on the board."""
    mark: float
    shifts: Rows[float]


FIT = dtype_of(Fit, np.float64, shifts=2 * MOST_PIECES)


class Shelf(NamedTuple):
    """Some precedents in flat arrays."""

    pixels: Any
    bounds: Ints
    """(pieces, 3): where each begins in `pixels`, where its surroundings do, and its end."""
    firsts: Ints
    """(precedents + 1,): where each begins in `bounds`."""
    clicks: Ints

    @classmethod
    def of(cls, precedents: Sequence[Precedent]) -> "Shelf":
        sizes = np.concatenate([precedent.pieces for precedent in precedents])
        ends = sizes.sum(axis=1).cumsum()
        bounds = np.column_stack([ends - sizes.sum(axis=1), ends - sizes[:, 1], ends])
        firsts = np.cumsum([0, *(len(precedent.pieces) for precedent in precedents)])
        pixels = np.frombuffer(
            b"".join(p.pixels.tobytes() for p in precedents), precedents[0].pixels.dtype
        )
        clicks = np.fromiter(chain.from_iterable(p.click for p in precedents), np.int64)
        return cls(pixels, bounds, firsts, clicks.reshape(len(precedents), -1))


class Sight(NamedTuple):
    """A board, turned one way."""

    values: Ints
    marks: Ints
    remoteness: Ints
    """Each pixel's distance to the last change."""
    click: ClickedPatch


class Index(NamedTuple):
    """A board's places, sorted by their values."""

    order: Ints
    starts: Ints
    most: int
    """A value that has more places than this is not sought."""


@inner
def _count(index: Index, value: int) -> int:
    return index.starts[value + 1] - index.starts[value] if value + 1 < len(index.starts) else 0


@inner
def _differs(values: Ints, pixel: Any, dy: int, dx: int) -> bool:
    y, x = pixel.y + dy, pixel.x + dx
    return not (0 <= y < values.shape[0] and 0 <= x < values.shape[1]) or values[y, x] != pixel.old


@inner
def _unlikeness(values: Ints, pixels: Any, bounds: Ints, dy: int, dx: int, most: float) -> float:
    """The weight of a shifted piece's surroundings that differs. It is infinite if it is above
    `most`, or if what is to change is not there."""
    for place in range(bounds[0], min(bounds[0] + 4, bounds[1])):
        if _differs(values, pixels[place], dy, dx):
            return np.inf
    weight = 0.0
    for place in range(bounds[1], bounds[2]):
        if _differs(values, pixels[place], dy, dx):
            weight += pixels[place].weight
            if weight > most:
                return np.inf
    for place in range(bounds[0], bounds[1]):
        if _differs(values, pixels[place], dy, dx):
            return np.inf
    return weight


@inner
def _best_shift(
    values: Ints, index: Index, pixels: Any, bounds: Ints, y: int, x: int, rate: float
) -> tuple[int, int, float]:
    """The shift at which a piece fits best, given the one that is expected. Any other has to match
    the piece's rarest colour, or that of its surroundings."""
    first, weighty = pixels[bounds[0]], pixels[min(bounds[1], bounds[2] - 1)]
    if 0 < _count(index, weighty.old) < _count(index, first.old) // 2:
        first = weighty
    unlike = _unlikeness(values, pixels, bounds, y, x, WORST_FIT)
    best, least = (y if unlike < np.inf else NOWHERE, x, unlike), unlike
    if not 0 < _count(index, first.old) <= index.most:
        return best
    for place in index.order[index.starts[first.old] : index.starts[first.old + 1]]:
        if least <= rate:
            break
        dy, dx = place // values.shape[1] - first.y, place % values.shape[1] - first.x
        unlike = _unlikeness(values, pixels, bounds, dy, dx, min(least - rate, WORST_FIT))
        if unlike < least:
            cost = unlike + rate * np.log2(1 + abs(dy - y) + abs(dx - x))
            if cost < least:
                best, least = (dy, dx, unlike), cost
    return best


@inner
def _note_piece(sight: Sight, pixels: Any, bounds: Ints, dy: int, dx: int, fit: Fit) -> None:
    for pixel in pixels[bounds[0] : bounds[1]]:
        fit.mark += sight.marks[pixel.y + dy, pixel.x + dx] * (pixel.new - pixel.old)
        fit.remote = min(fit.remote, float(sight.remoteness[pixel.y + dy, pixel.x + dx]))
    touching = unlike = 0
    for pixel in pixels[bounds[1] : bounds[2]]:
        touching += pixel.far == 1
        unlike += pixel.far == 1 and _differs(sight.values, pixel, dy, dx)
    fit.unlike_rim += unlike / max(touching, 1)


@inner
def _expected_shift(now: ClickedPatch, then: Ints) -> tuple[int, int]:
    """A change keeps its place beside the clicked patch, or beside the click if that is unlike."""
    if now.height and now.height == then[4] and now.width == then[5]:
        return now.top - then[2], now.left - then[3]
    return now.y - then[0], now.x - then[1]


@allocating
def place(shelf: Shelf, wanted: Ints, sight: Sight, most: int, fits: Rows[Fit]) -> int:
    """Write a row of `fits`, which are blank, for each wanted precedent that fits. Count them.
    A piece is sought away from its expected place only by a colour that has at `most` so many."""
    values, count = sight.values, 0
    starts = np.zeros(values.max() + 3, np.int64)
    for value in values.flat:
        starts[value + 2] += 1
    starts, order = starts.cumsum(), np.empty(values.size, np.int64)
    for at, value in enumerate(values.flat):
        order[starts[value + 1]], starts[value + 1] = at, starts[value + 1] + 1
    index = Index(order, starts, most)
    for number in wanted:
        fit, (y, x) = fits[count], _expected_shift(sight.click, shelf.clicks[number])
        rate, found, size = CLICKED_SHIFT_COST if sight.click.y >= 0 else FREE_SHIFT_COST, 0, 0
        fit.precedent, fit.remote = number, 2 * LONGEST_SIDE
        for piece in range(shelf.firsts[number + 1] - shelf.firsts[number]):
            bounds = shelf.bounds[shelf.firsts[number] + piece]
            dy, dx, unlike = _best_shift(values, index, shelf.pixels, bounds, y, x, rate)
            if dy == NOWHERE and not found:
                break
            fit.shifts[2 * piece], fit.shifts[2 * piece + 1] = dy, dx
            size += bounds[1] - bounds[0]
            if dy == NOWHERE:
                fit.missing += bounds[1] - bounds[0]
                continue
            if not found:
                fit.astray, y, x, rate = abs(dy - y) + abs(dx - x), dy, dx, SHIFT_COST
            fit.is_apart = max(fit.is_apart, dy != y or dx != x)
            fit.unlike, found = fit.unlike + unlike, found + 1
            _note_piece(sight, shelf.pixels, bounds, dy, dx, fit)
        if found:
            fit.unlike, fit.unlike_rim = fit.unlike / found, fit.unlike_rim / found
            fit.missing, count = fit.missing / size, count + 1
    return count


def carry_out(precedent: Precedent, shifts: NDArray[np.float64], values: Ints) -> None:
    """Make a precedent's change in some values, with each piece shifted as a `Fit` says."""
    start = 0
    for (changed, around), (dy, dx) in zip(
        precedent.pieces.tolist(), shifts.astype(int).reshape(-1, 2).tolist(), strict=False
    ):
        pixels, start = precedent.pixels[start : start + changed], start + changed + around
        if dy != NOWHERE:
            values[pixels["y"] + dy, pixels["x"] + dx] = pixels["new"]
