"""Decide what to search for, and how hard, within a budget of work.

Work is counted in guesses, not in seconds, so that a seed gives the same game at any speed.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from .events import Events
from .foresight import Foresight
from .goals.agenda import Agenda, Pursuit
from .goals.induction import TOLERANCE
from .goals.statement import FAR
from .graph import Route
from .scenery import Scenery
from .search import Position, Search
from .view import View

SURE = 0.7
"""The accuracy of foresight above which a deep search pays."""
EFFORT, MOST_EFFORT = 600.0, 40_000.0
GOALS_PER_PLAN = 4
NEAR = 8.0
"""A weak hunch is followed only if it can be brought this near."""
WONDER = 0.5
"""The worth of a new kind of event, on the scale of an untried action's promise."""
NEGLECT = 0.025
"""What each action adds to the urge of a waiting goal, as a share of its weight."""


class Plan(NamedTuple):
    route: Route
    aim: str
    pursuit: Pursuit | None


@dataclass
class Purse:
    """Work for one kind of search. It saves up, since many shallow searches find nothing."""

    balance: float
    income: float

    def effort(self, failures: int, first: float = EFFORT) -> float:
        """What a search may spend after so many failures in a row, or 0 if it has to wait."""
        wanted = min(first * 2**failures, MOST_EFFORT)
        if failures == 0 and self.balance > -MOST_EFFORT / 4:
            return min(wanted, max(self.balance / 2, EFFORT / 2))
        return min(wanted, self.balance / 2) if self.balance > min(wanted, 4 * EFFORT) else 0.0


class Planner:
    """Weighs goals and new events against plain exploration, and searches for the worthier."""

    def __init__(self, scenery: Scenery, agenda: Agenda, foresight: Foresight) -> None:
        self._scenery, self._agenda, self._foresight = scenery, agenda, foresight
        self._clock = 0

    def begin_level(self) -> None:
        self._beliefs, self._hunches = Purse(30_000, 70), Purse(10_000, 20)
        self._events = Purse(10_000, 40)
        self._doubts = self._wonder_after = self._fruitless = 0

    def tick(self, pursuit: Pursuit | None) -> None:
        """Count an action that was taken for `pursuit`."""
        self._clock += 1
        for purse in (self._beliefs, self._hunches, self._events):
            purse.balance += purse.income * (1.0 if self._foresight.accuracy > SURE else 0.3)
        if pursuit is not None:
            pursuit.stalled += 1
        for waiting in self._agenda.pursuits():
            waiting.neglect += NEGLECT

    def wake(self) -> None:
        """Something has been learned, which may bring new events within reach."""
        self._wonder_after = min(self._wonder_after, self._clock + 3)

    def plan(self, here: Position, events: Events, rival: float) -> Plan | None:
        """A plan that is worth more than `rival`, the promise of the best untried action."""
        pursuits = self._agenda.pursuits()
        if pursuits:
            # While a strong goal is coming nearer, the weak ones would only undo its progress.
            rival = max(rival, pursuits[0].faith / (2.5 + pursuits[0].stalled / 4))
        awake = [p for p in pursuits if p.rests_until <= self._clock and p.urge > rival]
        return (
            self._first(here, [pursuit for pursuit in awake if pursuit.urge >= WONDER])
            or self._wonder(here, events, rival)
            or self._first(here, [pursuit for pursuit in awake if pursuit.urge < WONDER])
        )

    def _first(self, here: Position, pursuits: list[Pursuit]) -> Plan | None:
        plans = (self._pursue(here, pursuit) for pursuit in pursuits[:GOALS_PER_PLAN])
        return next(filter(None, plans), None)

    def _wonder(self, here: Position, events: Events, rival: float) -> Plan | None:
        effort = self._events.effort(self._fruitless, 2 * EFFORT)
        if rival >= WONDER or self._wonder_after > self._clock or not effort:
            return None
        search = Search(here, self._foresight, lambda view: view.key)
        found = search.wonder(events, 1 / (1 + self._doubts / 16), rival / WONDER, effort)
        self._events.balance -= search.work
        if found is None:
            self._fruitless = min(self._fruitless + 1, 4) if search.work >= effort else 0
            self._wonder_after = self._clock + 4 * 2**self._fruitless
            return None
        route, event = found
        self._fruitless = max(self._fruitless - 1, 0)
        if event is None:
            self._doubts += 1
            return Plan(route, "see what happens where the outcome is in doubt", None)
        events.attempt(event)
        return Plan(route, f"{events.describe(event)} (a new kind of event)", None)

    def _pursue(self, here: Position, pursuit: Pursuit) -> Plan | None:
        purse = self._beliefs if pursuit.strong else self._hunches
        sure = pursuit.believed and self._foresight.accuracy > SURE
        effort = purse.effort(pursuit.failures, EFFORT * (6 if sure else max(pursuit.faith, 0.6)))
        if not effort:
            return None
        record, pursuit.neglect = self._record(here, pursuit), 0.0
        # What has been achieved is thrown away only once a search from here has failed.
        start = replace(here, stake=np.inf if here.stake and not pursuit.failures else 0.0)
        search = Search(start, self._foresight, self._essence(pursuit))
        route, reached = search.beat(pursuit.distance, record, self._scenery.stride, effort)
        purse.balance -= search.work
        if route and (pursuit.strong or reached < NEAR or reached < record - FAR / 2):
            pursuit.failures, pursuit.plans = 0, pursuit.plans + max(1, len(route) // 8)
            source = "induced from a win" if pursuit.induced else "a hunch"
            return Plan(route, f"{pursuit.goal} ({source})", pursuit)
        pursuit.rest(self._clock)
        return None

    def _record(self, here: Position, pursuit: Pursuit) -> float:
        """The distance to beat."""
        distances, context = pursuit.distances(here.graph.views), self._scenery.context
        nearest = np.flatnonzero(distances < distances.min() + TOLERANCE)
        if any(context(here.graph.views[state]) == context(here.view) for state in nearest):
            return distances.min() - TOLERANCE
        # Something has changed since, such as a key taken, so it is worth going back.
        return distances.min() + TOLERANCE

    def _essence(self, pursuit: Pursuit) -> Callable[[View], Hashable]:
        """Tiles that the goal does not speak of are all alike."""
        blank = self._foresight.shuffle.colours.copy()
        blank[pursuit.goal.colours(self._scenery)] = False
        if not blank.any():
            return lambda view: view.key
        table = bytes.maketrans(bytes(blank.nonzero()[0].tolist()), b"\xff" * int(blank.sum()))
        return lambda view: hash(view.pixels.tobytes().translate(table))
