"""Finds the moves that best account for the difference between two boards."""

from collections import Counter
from collections.abc import Container, Mapping
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..boards.board import HEADING, HOME, LOOK, PLACES, Things, X, Y, centres_of, names_of
from ..grids import Ints, Mask
from ..language.words import NO_WAY, WAYS
from ..running.tape import MOST_TICKS, Numbers

MOST_CHANGES = 200
"""A layer in which more things than this have gone, or have come, has been drawn anew."""
UNMATCHED = 25.0
"""The cost of saying that one thing has gone and another has come. The other costs follow."""
BEND, OBEDIENCE, FORESIGHT = 2.0, -0.5, -1.0
KIN, FAR_KIN = 1.5, 3.0
"""For turning into a kind of the same family: at all, and after more than one step."""
STRANGER_ALONG_KEY, STRANGER_IN_PLACE, STRANGER_NEARBY = 4.0, 6.0, 7.0

type Place = tuple[int, int]
type Routes = dict[int, list[int]]
"""For each thing that moves, its way in each tick."""


class Leanings(NamedTuple):
    """What tells against a long walk on a board of layers."""

    shape: tuple[int, ...]
    """A thing that is at the opposite edge has jumped."""
    steppers: Mask
    """The looks that seldom go far. One that is back at its home has jumped."""
    fleeting: Mask
    """Those of them that often come and go, which is likelier than that one has gone far."""


class Aligner:
    """Aligns the things of one layer. `families` has one number for all the looks of a family. A
    thing that has gone several steps has jumped, unless each was in one of the `far_ways`."""

    def __init__(
        self,
        looks: np.ndarray,
        families: Numbers,
        stride: int,
        pointed: int,
        far_ways: Container[int],
        leanings: Leanings | None,
        has_chance: bool,
    ) -> None:
        self._has_chance = has_chance
        self._looks, self._families, self._stride = looks, families, stride
        self._pointed, self._far_ways, self._leanings = pointed, far_ways, leanings

    def routes(self, old: Things, new: Things, foreseen: Mapping[int, list[int]]) -> Routes:
        """The routes of some things. Those that the laws have `foreseen` are preferred."""
        routes = self._seen_routes(old, new, foreseen)
        if not self._leanings:
            return routes
        # Nothing shows whether a thing has moved before it vanished or jumped, so the laws decide.
        places = {(y, x) for y, x in new[:, Y : X + 1].tolist()}
        for thing, route in foreseen.items():
            place = int(old[thing, Y]), int(old[thing, X])
            is_unseen = thing not in routes and len(route) == 1 and place not in places
            if is_unseen and (end := self._next(place, route[0])) not in places:
                routes[thing] = route
                places.add(end)
        return routes

    def _seen_routes(self, old: Things, new: Things, foreseen: Mapping[int, list[int]]) -> Routes:
        old_names, new_names = names_of(old), names_of(new)
        stays = np.isin(old_names, new_names)
        gone, come = np.flatnonzero(~stays), new[~np.isin(new_names, old_names)]
        if not (0 < len(gone) <= MOST_CHANGES and 0 < len(come) <= MOST_CHANGES):
            return {}
        starts = centres_of(self._looks, old)
        gaps, rests = np.divmod(centres_of(self._looks, come) - starts[gone, None], self._stride)
        is_expected = np.zeros(gaps.shape[:2], bool)
        for row, thing in enumerate(gone.tolist()):
            if thing in foreseen:
                is_expected[row] = (gaps[row] == np.sum([WAYS[w] for w in foreseen[thing]], 0)).all(
                    1
                )
        costs = self._costs(old[gone, LOOK, None], come[:, LOOK], gaps) + FORESIGHT * is_expected
        costs[rests.any(axis=2)] = UNMATCHED
        if self._leanings:
            costs[_has_jumped(self._leanings, old, gone, come) & ~is_expected] = UNMATCHED
        places: list[Place] = [(y, x) for y, x in starts.tolist()]
        at = {place: thing for thing, place in enumerate(places)}
        routes: Routes = {}
        for row, end in zip(*linear_sum_assignment(costs), strict=True):
            thing, route = int(gone[row]), self._route(gaps[row, end])
            if costs[row, end] >= UNMATCHED + FORESIGHT or not route:
                continue
            line = [thing]
            for way in route[:-1]:
                line.append(at.get(self._next(places[line[-1]], way), -1))
            if len({*route}) == 1 and min(line) >= 0 and np.ptp(old[line, LOOK]) == 0:
                routes |= dict.fromkeys(line, route[:1])  # Like things shift as one row.
            elif is_expected[row, end]:
                routes[thing] = foreseen[thing]
            elif self._is_walked(route):
                routes[thing] = route
        unchanged = {places[n] for n in np.flatnonzero(stays)}
        ends = Counter[Place]((y, x) for y, x in centres_of(self._looks, new).tolist())
        while stuck := self._stuck(routes, places, unchanged, ends):
            # A thing that cannot have walked there has jumped, which is left to the laws of change.
            longest = max(len(routes[thing]) for thing in stuck)
            routes = {t: r for t, r in routes.items() if t not in stuck or len(r) < longest}
        return routes

    def _is_walked(self, route: list[int]) -> bool:
        """Whether a route is likelier than a jump, as one further step after the key's is."""
        is_short = len(route) == 1 or (len(route) == 2 and route[0] == self._pointed)
        return is_short or all(way in self._far_ways for way in route)

    def _next(self, place: Place, way: int) -> Place:
        return place[0] + self._stride * WAYS[way][0], place[1] + self._stride * WAYS[way][1]

    def _costs(self, was: Ints, now: Ints, gaps: Numbers) -> Numbers:
        """(gone, come): how unlikely it is that each thing that has gone is each that has come."""
        far, pointed = abs(gaps).sum(axis=2), self._pointed
        obeys = (gaps == WAYS[pointed]).all(axis=2) & (pointed != NO_WAY)
        way = (far > 0) + np.log2(far.clip(1)) + BEND * gaps.all(axis=2) + OBEDIENCE * obeys
        if self._has_chance:
            # Things that wander are likelier to have gone a little each, than one to have gone far.
            way = np.minimum((gaps**2).sum(axis=2), UNMATCHED / 2) + OBEDIENCE * obeys
        nearby = (far == 1) & (pointed == NO_WAY)
        stranger = [STRANGER_ALONG_KEY, STRANGER_IN_PLACE, STRANGER_NEARBY]
        changed = np.select([obeys, far == 0, nearby], stranger, UNMATCHED)
        is_kin = self._families[was] == self._families[now]
        akin = np.where(is_kin, way + KIN + FAR_KIN * (far > 1), UNMATCHED)
        return np.where(was == now, way, np.minimum(changed, akin))

    def _route(self, gap: Numbers) -> list[int]:
        """One straight stretch and then another. The key's way comes first, and falling last."""
        ways = sorted(range(4), key=lambda way: (way != self._pointed, not way & 1))
        return [way for way in ways for _ in range(gap @ WAYS[way])]

    def _stuck(
        self, routes: Routes, starts: list[Place], unchanged: set[Place], ends: Counter[Place]
    ) -> set[int]:
        """The things whose routes lead through another that stays, or together into a place at
        which no several things end."""
        places = {thing: starts[thing] for thing in routes}
        stuck = {thing for thing, route in routes.items() if len(route) > MOST_TICKS}
        staying = unchanged - {*places.values()}
        for tick in range(min(max(map(len, routes.values()), default=0), MOST_TICKS)):
            entered = set[Place]()
            for thing, route in routes.items():
                if tick < len(route):
                    place = places[thing] = self._next(places[thing], route[tick])
                    collides = place in entered and ends[place] < 2
                    if collides or (place in staying and tick + 1 < len(route)):
                        stuck.add(thing)
                    entered.add(place)
        return stuck


def _has_jumped(leanings: Leanings, old: Things, gone: Numbers, come: Things) -> Mask:
    """(gone, come): whether it is unlikely that one has walked to where the other is."""
    gaps, looks = come[:, Y:HEADING] - old[gone, None, Y:HEADING], old[gone, LOOK, None]
    is_across = ((abs(gaps) > 2) & (abs(gaps) + 1 == leanings.shape)).any(axis=2)
    is_home = old[gone, HOME, None] == PLACES * come[:, Y] + come[:, X]
    firsts = old[gone, None, :HEADING].repeat(len(come), axis=1)
    firsts[..., Y:] += np.sign(gaps)
    is_row = np.isin(names_of(firsts.reshape(-1, HEADING)), names_of(old)).reshape(is_home.shape)
    is_far = (abs(gaps).sum(axis=2) > 1) & ~(is_row & ~gaps.all(axis=2))
    return is_far & (is_across | leanings.steppers[looks] & (is_home | leanings.fleeting[looks]))
