"""Laws as conjunctions of literals, and the search for those that best compress examples."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from ....worldmodel.compiled import allocating
from .views import VIEW_COUNT, WAYS, Views

MOST_LAWS = 12
"""The most laws that one effect may have."""
MOST_LITERALS = 7
BEAM = 3
MISS_BITS = 9.0
"""What it costs to list one example that the laws get wrong."""
LACKS_BITS = 0.7
"""How many more bits the condition "lacks" costs than "has"."""
HEAD_START_BITS = 8
"""The bits that every law is granted, so that a single example can pay for one."""
COST_WEIGHT = 0.3
"""How much a literal's cost counts while the search chooses what to lengthen."""
ALL_WAYS = 0b1111
_SMOOTHING = 0.01


class Literal(NamedTuple):
    """One condition: that a view has a kind, or lacks it."""

    lacks: int
    view: int
    bit: int


type Law = tuple[Literal, ...]
type Counts = NDArray[np.int64]
"""A count for each literal, (2, views, 64)."""


class Examples(NamedTuple):
    """A set of cells from a history, on which laws are tested.

    A law covers a cell if it holds in any of the cell's ways.
    """

    views: Views
    """The views of the whole history, (cells, ways, views)."""
    cells: NDArray[np.int64]
    ways: NDArray[np.int64]
    """For each example, a bit for each way that is still in question."""

    @classmethod
    def in_any_way(cls, views: Views, chosen: NDArray[np.bool_]) -> "Examples":
        """Make an example of each chosen cell, with all four ways in question."""
        cells = np.flatnonzero(chosen)
        return cls(views, cells, np.full(len(cells), ALL_WAYS))

    @classmethod
    def in_one_way(cls, views: Views, chosen: NDArray[np.bool_]) -> "Examples":
        """Make an example of each chosen pair of a cell and a way."""
        cells, ways = np.nonzero(chosen)
        return cls(views, np.ascontiguousarray(cells), 1 << ways)

    @property
    def size(self) -> int:
        return len(self.cells)

    def tally(self) -> Counts:
        """How many of the examples each literal covers."""
        return _tally(*self)

    def meeting(self, literal: Literal) -> "Examples":
        """Return the examples that a literal covers, in the ways in which it holds."""
        ways = _ways_left(*self, *literal)
        return Examples(self.views, self.cells[ways > 0], ways[ways > 0])

    def uncovered_by(self, law: Law) -> "Examples":
        ways = self.ways
        for literal in law:
            ways = _ways_left(self.views, self.cells, ways, *literal)
        return Examples(self.views, self.cells[ways == 0], self.ways[ways == 0])


def holds(laws: Iterable[Law], views: Views) -> NDArray[np.bool_]:
    """Return a mask, (..., ways), of where any of the laws holds."""
    fired = np.zeros(views.shape[:-1], bool)
    for law in laws:
        met = np.ones_like(fired)
        for lacks, view, bit in law:
            met &= (views[..., view] >> np.uint64(bit) & np.uint64(1)) != lacks
        fired |= met
    return fired


def fit(
    yes: Examples, no: Examples, no_tally: Counts, view_costs: NDArray[np.float64]
) -> list[Law]:
    """Find laws that cover `yes` and not `no`, adding one at a time while they save bits."""
    prices = view_costs[:, None] + np.array([0, LACKS_BITS])[:, None, None] + np.zeros(64)
    laws: list[Law] = []
    while yes.size and len(laws) < MOST_LAWS and (law := _best_law(yes, no, no_tally, prices)):
        laws.append(law)
        yes = yes.uncovered_by(law)
    return laws


class _Draft(NamedTuple):
    """An unfinished law, with the examples that it covers without its last literal."""

    law: Law
    cost: float
    promise: float
    yes: Examples
    no: Examples


def _best_law(yes: Examples, no: Examples, no_tally: Counts, prices: NDArray[np.float64]) -> Law:
    """The law that saves most bits, by beam search. It is empty if none saves any."""
    best: Law = ()
    most_saved = 0.0
    beam = [_Draft((), 0.0, 0.0, yes, no)]
    for _ in range(MOST_LITERALS):
        drafts: dict[frozenset[Literal], _Draft] = {}
        for law, cost, _, good, bad in beam:
            if law:
                good, bad = good.meeting(law[-1]), bad.meeting(law[-1])
            hits, slips = good.tally(), bad.tally() if law else no_tally
            gains = _gains(hits, slips, good.size, bad.size) - COST_WEIGHT * prices
            saved = MISS_BITS * (hits - slips) - cost - prices + HEAD_START_BITS
            for literal in _worth_trying(gains, np.where(hits, saved, -np.inf)):
                longer = (*law, literal)
                if saved[literal] > most_saved:
                    best, most_saved = longer, saved[literal]
                hit, slip, price = hits[literal], slips[literal], prices[literal]
                if slip and MISS_BITS * hit - cost - price + HEAD_START_BITS > most_saved:
                    told = hit * (np.log2(no.size + 1) - np.log2(1 + slip / hit))
                    promise = told - COST_WEIGHT * (cost + price)
                    drafts[frozenset(longer)] = _Draft(longer, cost + price, promise, good, bad)
        beam = sorted(drafts.values(), key=lambda draft: -draft.promise)[:BEAM]
    return best


def _gains(hits: Counts, slips: Counts, good: int, bad: int) -> NDArray[np.float64]:
    """Each literal's gain in information, as in FOIL, or minus infinity if it is of no use."""
    before = np.log2((good + _SMOOTHING) / (good + bad + _SMOOTHING))
    after = np.log2((hits + _SMOOTHING) / (hits + slips + _SMOOTHING))
    return np.where((hits > 0) & (slips < bad), hits * (after - before), -np.inf)


def _worth_trying(gains: NDArray[np.float64], saved: NDArray[np.float64]) -> list[Literal]:
    """Return the literals that gain most, and the one that would best complete the law."""
    places = {*np.argsort(-gains, None)[:BEAM].tolist(), int(saved.argmax())}
    literals = (Literal(*map(int, np.unravel_index(place, gains.shape))) for place in places)
    return [literal for literal in literals if np.isfinite(gains[literal])]


@allocating
def _tally(views: Views, cells: NDArray[np.int64], ways: NDArray[np.int64]) -> Counts:
    counts = np.zeros((2, VIEW_COUNT, 64), np.int64)
    counts[1] = len(cells)
    for example, cell in enumerate(cells):
        for view in range(VIEW_COUNT):
            in_some, in_all = np.uint64(0), ~np.uint64(0)
            for way in range(len(WAYS)):
                if ways[example] >> way & 1:
                    in_some |= views[cell, way, view]
                    in_all &= views[cell, way, view]
            while in_some:
                bit = trailing_zeros(in_some)  # pyright: ignore[reportCallIssue]
                counts[0, view, bit] += 1
                counts[1, view, bit] -= np.int64(in_all >> bit & np.uint64(1))
                in_some &= in_some - np.uint64(1)
    return counts


@allocating
def _ways_left(
    views: Views, cells: NDArray[np.int64], ways: NDArray[np.int64], lacks: int, view: int, bit: int
) -> NDArray[np.int64]:
    left = ways.copy()
    for example, cell in enumerate(cells):
        for way in range(len(WAYS)):
            if (views[cell, way, view] >> np.uint64(bit) & np.uint64(1)) == lacks:
                left[example] &= ~(1 << way)
    return left
