"""Things that move one cell at a time: the moves between two grids, and the grid after a move."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from .views import WAYS, Going, Layered

# What it costs to say that a thing which went is one which came. Distance costs 1 a cell.
CORNER_COST = 2
ARROW_DISCOUNT = 0.5
CHANGED_COST = 6
"""The cost of matching a thing with one of another value in the same place."""
STEPPED_AND_CHANGED_COST = 4
UNMATCHED_COST = 25


class Route(NamedTuple):
    """The path of one thing: where it began, and the way that it went in each tick."""

    layer: int
    start: NDArray[np.int64]
    ways: list[int]


def routes_between(before: Layered, after: Layered, key: int) -> Iterator[Route]:
    """Find the cheapest set of moves that explains the change of a grid, layer by layer."""
    for layer in range(before.shape[2]):
        old = before[..., layer]
        for start, gap in _matches(old, after[..., layer], key):
            ways = _ways_across(gap, key)
            line = start + np.arange(len(ways))[:, None] * WAYS[ways[0]]
            if len(set(ways)) == 1 and (old[*line.T] == old[*start]).all():
                # A row of like things that shifts by one looks as if its last had jumped it.
                yield from (Route(layer, place, ways[:1]) for place in line)
            else:
                yield Route(layer, start, ways)


def going_by(routes: list[Route], tick: int, grid: Layered) -> Going:
    """The moves that the routes make in one tick."""
    rows, columns, layers = grid.shape
    going = np.zeros((rows, columns, len(WAYS), layers), bool)
    for layer, start, ways in routes:
        if tick < len(ways):
            y, x = start + WAYS[ways[:tick]].sum(0)
            going[y, x, ways[tick], layer] = True
    return going


def moved(grid: Layered, going: Going) -> Layered:
    """Return the grid after a tick's moves. A thing that would leave the grid stays where it is."""
    ys, xs, ways, layers = np.nonzero(going)
    ends = np.clip(np.stack([ys, xs], 1) + WAYS[ways], 0, np.array(grid.shape[:2]) - 1)
    after = grid.copy()
    after[ys, xs, layers] = 0
    after[*ends.T, layers] = grid[ys, xs, layers]
    return after


def _matches(
    old: NDArray[np.int64], new: NDArray[np.int64], key: int
) -> Iterator[tuple[NDArray[np.int64], NDArray[np.int64]]]:
    """The place that each moved thing of one layer left, and the offset to where it ended."""
    gone, come = (np.argwhere((old != new) & (plane != 0)) for plane in (old, new))
    if not len(gone) or not len(come):
        return
    gaps = come[None] - gone[:, None]
    distances = abs(gaps).sum(2)
    stepped = (gaps == (WAYS[key] if key < len(WAYS) else 0)).all(2)
    costs = np.select(
        [old[*gone.T][:, None] == new[*come.T][None], stepped, distances == 0],
        [
            distances + CORNER_COST * gaps.all(2) - ARROW_DISCOUNT * stepped,
            STEPPED_AND_CHANGED_COST,
            CHANGED_COST,
        ],
        UNMATCHED_COST,
    ).clip(max=UNMATCHED_COST)
    for i, j in zip(*linear_sum_assignment(costs), strict=True):
        if costs[i, j] < UNMATCHED_COST and distances[i, j]:
            yield gone[i], gaps[i, j]


def _ways_across(gap: NDArray[np.int64], key: int) -> list[int]:
    """Split an offset into single moves, with those along the pressed arrow first."""
    order = sorted(range(len(WAYS)), key=lambda way: way != key)
    return [way for way in order for _ in range(WAYS[way] @ gap)]
