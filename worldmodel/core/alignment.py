"""Finds the moves that best account for the difference between two boards, in one layer."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..grids import Ints
from .language import NO_WAY, WAYS
from .step import MOST_TICKS
from .tape import Numbers, cell_at

MOST_CHANGES = 200
"""A layer in which more things than this have gone, or have come, has been drawn anew."""
UNMATCHED = 25.0
"""The cost of saying that one thing has gone and another has come. The other costs follow."""
BEND, OBEDIENCE = 2.0, -0.5
KIN, FAR_KIN = 1.5, 3.0
"""For turning into a kind of the same family: at all, and after more than one step."""
STRANGER_ALONG_KEY, STRANGER_IN_PLACE, STRANGER_NEARBY = 4.0, 6.0, 7.0

type Place = tuple[int, int]
type Routes = dict[Place, list[int]]
"""For each thing that moves: where it is, and its way in each tick from now on."""
type Move = tuple[int, int, int]
"""A tick, a cell of that tick's frame, and a way."""


def align(old: Ints, new: Ints, pointed: int, families: Numbers) -> list[Move]:
    """The moves between two planes of kinds, when the key has `pointed` some way or none.
    `families` has the same number for all the kinds of a family."""
    routes = _routes(old, new, pointed, families)
    while True:
        moves, stuck = _schedule(routes, old, new)
        if not stuck:
            return moves
        # A thing that cannot have walked there has jumped, which is left to the laws of change.
        longest = max(len(routes[start]) for start in stuck)
        routes = {s: route for s, route in routes.items() if s not in stuck or len(route) < longest}


def _next(place: Place, way: int) -> Place:
    return place[0] + WAYS[way][0], place[1] + WAYS[way][1]


def _routes(old: Ints, new: Ints, pointed: int, families: Numbers) -> Routes:
    differs = old != new
    gone, come = np.argwhere(differs & (old > 0)), np.argwhere(differs & (new > 0))
    if not (0 < len(gone) <= MOST_CHANGES and 0 < len(come) <= MOST_CHANGES):
        return {}
    gaps = come[None] - gone[:, None]
    costs = _costs(old[*gone.T][:, None], new[*come.T][None], gaps, pointed, families)
    routes: Routes = {}
    for source, end in zip(*linear_sum_assignment(costs), strict=True):
        if costs[source, end] < UNMATCHED and (route := _route(gaps[source, end], pointed)):
            line: list[Place] = [(int(gone[source, 0]), int(gone[source, 1]))]
            for way in route[:-1]:
                line.append(_next(line[-1], way))
            if len({*route}) == 1 and all(old[place] == old[line[0]] for place in line):
                routes |= dict.fromkeys(line, route[:1])  # Like things shift as one row.
            else:
                routes[line[0]] = route
    return routes


def _costs(was: Ints, now: Ints, gaps: Numbers, pointed: int, families: Numbers) -> Numbers:
    """(gone, come): how unlikely it is that each thing that has gone is each that has come."""
    far = abs(gaps).sum(axis=2)
    obeys = (gaps == WAYS[pointed]).all(axis=2) & (pointed != NO_WAY)
    way = (far > 0) + np.log2(far.clip(1)) + BEND * gaps.all(axis=2) + OBEDIENCE * obeys
    nearby = (far == 1) & (pointed == NO_WAY)
    stranger = [STRANGER_ALONG_KEY, STRANGER_IN_PLACE, STRANGER_NEARBY]
    changed = np.select([obeys, far == 0, nearby], stranger, UNMATCHED)
    akin = np.where(families[was] == families[now], way + KIN + FAR_KIN * (far > 1), UNMATCHED)
    return np.where(was == now, way, np.minimum(changed, akin))


def _route(gap: Numbers, pointed: int) -> list[int]:
    """One straight stretch and then another. The key's way comes first, and falling last."""
    ways = sorted(range(4), key=lambda way: (way != pointed, not way & 1))
    return [way for way in ways for _ in range(gap @ WAYS[way])]


def _schedule(routes: Routes, old: Ints, new: Ints) -> tuple[list[Move], set[Place]]:
    """The moves along some routes, and the starts of the things that get stuck on them."""
    moves, held, unchanged = list[Move](), old > 0, old == new
    starts, stuck = {start: start for start in routes}, set[Place]()
    for tick in range(MOST_TICKS):
        if not routes:
            break
        going = _possible(routes, held, unchanged)
        stuck |= {starts[place] for place in routes if place not in going}
        for place, way in going.items():
            moves.append((tick, cell_at(*place, old.shape[1]), way))
            held[place] = False
        starts = {_next(place, way): starts[place] for place, way in going.items()}
        routes = {_next(p, way): routes[p][1:] for p, way in going.items() if routes[p][1:]}
        for place in starts:
            held[place] = True
    return moves, stuck | {starts[place] for place in routes}


def _possible(routes: Routes, held: np.ndarray, unchanged: np.ndarray) -> dict[Place, int]:
    """The first moves of those routes whose next cell is free, is left, or loses its thing."""
    going, entered, count = dict[Place, int](), set[Place](), -1
    while len(going) > count:
        count = len(going)
        for place, (way, *rest) in routes.items():
            ahead = _next(place, way)
            replaces = ahead not in routes and not (unchanged[ahead] and rest)
            swaps = routes.get(ahead) == [way ^ 2] and not rest
            has_room = not held[ahead] or ahead in going or replaces or swaps
            if has_room and place not in going and ahead not in entered:
                going[place] = way
                entered.add(ahead)
    return going
