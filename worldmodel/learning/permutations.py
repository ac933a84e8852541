"""Abduction for tiles that change places: the shortest permutation that like steps bear out."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from scipy.optimize import linear_sum_assignment

from .. import table as t
from ..grids import Ints
from ..language import rewriting
from ..language.values import Rings
from .history import History
from .repaints import Change
from .settings import SETTINGS
from .stages import Explanation

IMPOSSIBLE = 1e6


def _tiles(change: Change) -> tuple[int, int, Ints] | None:
    """The commonest size of the things that changed, and the (x, y) of all things of that size."""
    things = change.things[np.isin(change.things["kind"], (t.BLOB, t.CELL, t.MOVER))]
    height, width = change.missed.shape
    x, y, across, down = (things[name].astype(int) for name in ("x", "y", "width", "height"))
    things = things[(x >= 0) & (y >= 0) & (x + across <= width) & (y + down <= height)]
    changed = things[(change.canvas != change.truth)[things["y"], things["x"]]]
    sizes = Counter(changed[["width", "height"]].tolist()).most_common(1)
    if not sizes or sizes[0][1] < SETTINGS.fewest_tiles:
        return None
    across, down = sizes[0][0]
    tiles = things[(things["width"] == across) & (things["height"] == down)]
    places = np.unique(np.stack([tiles["x"], tiles["y"]], axis=1).astype(int), axis=0)
    return (across, down, places) if len(places) <= SETTINGS.most_tiles else None


def _like_steps(history: History, table: t.Table) -> list[t.Table]:
    """The latest steps of this level with the same key, or with a click on the same figure."""
    tables, order, figure = history.tables, history.order, table["things"][table["clicked_whole"]]
    like = (tables["level"][order] == table["level"]) & (tables["key"][order] == table["key"])
    for axis, side in (("x", "width"), ("y", "height")) if table["click_x"] >= 0 else ():
        within = tables[f"click_{axis}"][order] - figure[axis]
        like &= (within >= 0) & (within < figure[side])
    return [tables[slot] for slot in order[like][: SETTINGS.permutation_steps]]


def _assign(costs: np.ndarray) -> Ints:
    """Each place's successor. Neighbours that trade places are likelier to be part of a ring."""
    places, successors = linear_sum_assignment(costs)
    for _ in range(3):
        swapped = places[(successors[successors] == places) & (successors != places)]
        if not len(swapped):
            break
        costs[swapped, successors[swapped]] += SETTINGS.swap_cost
        _, successors = linear_sum_assignment(costs)
    return successors


def permutations(change: Change, history: History) -> Iterator[Explanation]:
    """Tiles hand their pictures on."""
    if not (found := _tiles(change)):
        return
    width, height, places = found
    xs, ys = (
        places[:, 0, None, None] + np.arange(width),
        places[:, 1, None, None] + np.arange(height)[:, None],
    )
    weights = np.arange(1, width * height + 1).reshape(height, width) ** 3 * 2654435761 % 2**31
    allowed, stirred = np.ones((len(places),) * 2, bool), np.zeros(len(places), bool)
    for table in _like_steps(history, change.table):
        old, new = (
            (table[name][ys, xs] * weights).sum(axis=(1, 2)) for name in ("canvas", "truth")
        )
        if (old != new).any() and np.array_equal(np.sort(old), np.sort(new)):
            allowed &= old[:, None] == new
            stirred |= old != new
    if not stirred.any():
        return
    distances = np.linalg.norm(places[:, None] - places, axis=-1)
    near = distances[stirred][:, stirred]
    distances /= np.median(np.where(near > 0, near, np.inf).min(axis=1))
    costs = np.minimum(distances, SETTINGS.longest_jump) ** 2 + distances / 10
    index = {place: i for i, place in enumerate(map(tuple, places.tolist()))}
    for rings in change.known(Rings):
        for ring in (ring for ring in rings.rounds if all(place in index for place in ring)):
            a = np.array([index[place] for place in ring])
            b = np.roll(a, 1)
            costs[a, b], costs[b, a] = np.minimum(costs[a, b], 0.6), np.minimum(costs[b, a], 0.6)
    successors = _assign(np.where(allowed, costs, IMPOSSIBLE))
    rounds, left = [], {i for i in range(len(places)) if successors[i] != i}
    while left:
        ring = [min(left)]
        while successors[ring[-1]] != ring[0]:
            ring.append(int(successors[ring[-1]]))
        left -= set(ring)
        rounds.append(tuple(map(tuple, places[ring].tolist())))
    yield Explanation(0, rewriting.shuffle(Rings(width, height, tuple(rounds))))
