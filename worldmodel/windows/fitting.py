"""Finds the window, if there is one, that describes some steps in far fewer bits than none does."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ..boards.catalogue import Catalogue
from ..cells import Cell
from ..grids import BYTE, Ints
from ..language.windows import Pan, Window
from ..language.words import NO_WAY, WAYS
from .registration import WRONG_BITS, Overlay, overlay_views
from .sight import Vantage

LEAST_SAVED = 50
"""The bits that a window has to save."""
MOST_LEFT = 0.25
"""The share that a window may leave unexplained: of the changes in the steps that move it, and of
the cells that are taken to be hidden."""
FEWEST_CHANGES = 4
"""The steps that move a window change more cells than this, on average."""
MOST_UNSEEN = 3
"""So many of the commonest values are tried as the one that stands for a hidden cell."""
NO_VALUE = -1


class Steps(NamedTuple):
    """Some steps that have changed the view. The views are stacks of (height, width) values."""

    keys: Ints
    before: Ints
    after: Ints


class _Candidate(NamedTuple):
    vantage: Vantage
    overlay: Overlay
    pans: dict[int, Pan]
    made: Ints
    """The pan of each step."""

    def of_steps(self, table: Ints) -> Ints:
        """The entry of each step's own pan, from a part of the overlay."""
        return table[np.arange(len(table)), self.made]


def _pivots(steps: Steps) -> Iterator[tuple[int, int]]:
    """The cells on the view's middle lines that seldom change, those nearest its centre first."""
    _, height, width = steps.before.shape
    is_steady = (steps.before != steps.after).mean(axis=0) <= 0.5
    ys, xs = np.nonzero(is_steady)
    down, across = abs(2 * ys + 1 - height), abs(2 * xs + 1 - width)
    for n in np.argsort(down + across, kind="stable").tolist():
        if min(down[n], across[n]) <= 1:
            yield int(ys[n]), int(xs[n])


def _vantage(views: Ints, pivot: tuple[int, int]) -> Vantage:
    """A value is taken to mean "unseen" if it lies just where some others would hide the board."""
    counts, (y, x) = np.bincount(views.ravel()), pivot
    counts[views[:, max(y - 1, 0) : y + 2, max(x - 1, 0) : x + 2]] = 0
    for value in np.argsort(-counts, kind="stable")[:MOST_UNSEEN].tolist():
        if counts[value]:
            vantage = Vantage(pivot, value).revised(views)
            if vantage.errors(views) <= MOST_LEFT * counts[value]:
                return vantage
    return Vantage(pivot, NO_VALUE)


def _candidate(steps: Steps, vantage: Vantage) -> _Candidate:
    """A key has a pan if that explains its steps clearly better than any other does. A key that
    only ever changes one cell has none, although a turn to face the unknown would explain that."""
    overlay, pans = overlay_views(vantage, steps.before, steps.after), dict[int, Pan]()
    bits = np.minimum(overlay.bits, overlay.bits[:, :1])
    made = np.zeros(len(bits), int)
    for key in np.unique(steps.keys).tolist():
        is_own = steps.keys == key
        totals, wrong = bits[is_own].sum(axis=0), overlay.wrong[is_own]
        best, second = np.argsort(totals, kind="stable")[:2]
        is_usual = totals[best] < totals[Pan.STAY] / 2 or not wrong[:, best].any()
        is_clear = totals[second] - totals[best] >= WRONG_BITS and wrong[:, Pan.STAY].max() > 1
        if is_usual and is_clear and best != Pan.STAY:
            pans[key] = Pan(best)
            made[is_own & (overlay.wrong[:, best] <= overlay.wrong[:, Pan.STAY])] = best
    return _Candidate(vantage, overlay, pans, made)


def _is_credible(steps: Steps, candidate: _Candidate) -> bool:
    """Whether the window is borne out. A world in full view can look like a window in some of
    these ways, as when a walker crosses a blank field, or a row of things marches."""
    (pivot, unseen, _), overlay, pans, made = candidate
    has_moved, ways = made != Pan.STAY, {pan.way for pan in pans.values()}
    if len({*pans.values()}) < 2 or ways == {NO_WAY} or not has_moved.any():
        return False
    before, after = steps.before[has_moved], steps.after[has_moved]
    changes = np.count_nonzero(before != after)
    saved = overlay.bits[:, Pan.STAY].sum() - candidate.of_steps(overlay.bits).sum()
    left = candidate.of_steps(overlay.wrong)[has_moved].sum()
    keys_move = np.isin(steps.keys, [*pans])
    return bool(
        saved >= LEAST_SAVED
        and changes > FEWEST_CHANGES * len(before)
        and left <= MOST_LEFT * overlay.wrong[has_moved, Pan.STAY].sum()
        and (steps.before == steps.after)[keys_move, *pivot].all()
        and (unseen != NO_VALUE or _has_outskirts(before, after))
    )


def _has_outskirts(before: Ints, after: Ints) -> bool:
    """Whether things have come into the view or left it, and have not only moved about in it."""
    views = (np.sort(stack.reshape(len(stack), -1)) for stack in (before, after))
    return bool(np.not_equal(*views).any(axis=1).mean() >= MOST_LEFT)


def _spare_numbers(cells: Iterable[Cell]) -> list[int]:
    """The highest bytes that none of some cells has in its first channel, for the map's own use."""
    taken = {cell[0] if isinstance(cell, tuple) else cell for cell in cells}
    return [number for number in range(BYTE - 1, -BYTE, -1) if number not in taken]


def _window(steps: Steps, first: Ints, candidate: _Candidate, catalogue: Catalogue) -> Window:
    (pivot, unseen, opaque), overlay, pans, _ = candidate
    cells, channels, shape = catalogue.cells, catalogue.channels, (len(first), len(first[0]))
    numbers = _spare_numbers(cells[value] for value in np.unique(steps[1:]).tolist())

    def cell(number: int, last: int = 0) -> Cell:
        return (number, *[0] * (channels - 2), last)[:channels] if channels else number

    shifts = [pan.way for pan in pans.values() if pan.way != NO_WAY]
    reaches = np.dot(WAYS, np.subtract(shape, 1) - 2 * np.array(pivot))
    faces = max(shifts, key=reaches.__getitem__) if any(p.turns for p in pans.values()) else NO_WAY
    shown, viewer = int(first[pivot]), [cell(number) for number in numbers[1:5]]
    if channels > 1:
        viewer = [cell(numbers[1], way) for way in range(4)]
    is_unique = ((steps.after == shown).sum(axis=(1, 2)) <= 1).all()
    if faces == NO_WAY:
        viewer = [cells[shown] if is_unique else viewer[0]]
    entered = Counter(candidate.of_steps(overlay.entered).tolist())
    ground = max(entered.keys() - {unseen} or {shown}, key=lambda value: (entered[value], value))
    return Window(
        shape,
        pivot,
        cells[shown],
        faces=faces,
        viewer=tuple(viewer),
        ground=cells[ground if is_unique else shown],
        unseen=cell(numbers[0]) if unseen == NO_VALUE else cells[unseen],
        pans=tuple(sorted(pans.items())),
        opaque=frozenset(cells[value] for value in opaque),
    )


def fit_window(steps: Steps, first: Ints, catalogue: Catalogue) -> Window | None:
    """The window of some steps, or None. `first` is a board's first view, with nothing in hand."""
    views = np.concatenate([steps.before[:1], steps.after])
    candidates = (_candidate(steps, _vantage(views, pivot)) for pivot in _pivots(steps))
    credible = [candidate for candidate in candidates if _is_credible(steps, candidate)]
    if not credible:
        return None

    def bits(candidate: _Candidate) -> int:
        errors = candidate.vantage.errors(views)
        return int(candidate.of_steps(candidate.overlay.bits).sum()) + WRONG_BITS * errors

    return _window(steps, first, min(credible, key=bits), catalogue)
