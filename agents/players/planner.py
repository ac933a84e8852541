"""Decide which goal to search for, and how hard, within a budget of work.

Work is counted in guesses, not in seconds, so that a seed gives the same game at any speed.
"""

from collections.abc import Callable, Hashable
from typing import NamedTuple

import numpy as np

from .foresight import Foresight
from .goals.agenda import Agenda, Pursuit
from .goals.forms import FAR
from .goals.induction import TOLERANCE
from .graph import Route
from .scenery import Scenery
from .search import Position, Search
from .view import View

WORK_PER_LEVEL, WORK_PER_ACTION = 16_000.0, 6
WORK_PER_SURE_LEVEL, WORK_PER_SURE_ACTION = 40_000.0, 80
"""Search pays best with a goal from a win and foresight that is proving exact."""
SURE = 0.7
EFFORT = 800
GOALS_PER_PLAN = 4
NEAR = 8.0
"""A weak hunch is followed only if it can be brought this near."""
WONDER = 0.35
"""The worth of a new kind of event, on the scale of an untried action's promise."""
NEGLECT = 0.025
"""What each action adds to the urge of a waiting goal, as a share of its weight."""


class Plan(NamedTuple):
    route: Route
    aim: str
    pursuit: Pursuit | None


class Planner:
    """Weighs goals and new events against plain exploration, and searches for the worthier."""

    def __init__(self, scenery: Scenery, agenda: Agenda, foresight: Foresight) -> None:
        self._scenery, self._agenda, self._foresight = scenery, agenda, foresight
        self._clock = 0

    def begin_level(self) -> None:
        self._work = WORK_PER_SURE_LEVEL if self._foresight.accuracy > SURE else WORK_PER_LEVEL
        self._wonders = self._wonder_after = 0

    def tick(self, pursuit: Pursuit | None) -> None:
        """Count an action that was taken for `pursuit`."""
        self._clock += 1
        self._work += WORK_PER_SURE_ACTION if self._sure(pursuit) else WORK_PER_ACTION
        if pursuit is not None:
            pursuit.stalled += 1
        for waiting in self._agenda.pursuits():
            waiting.neglect += NEGLECT

    def _sure(self, pursuit: Pursuit | None) -> bool:
        return pursuit is not None and pursuit.believed and self._foresight.accuracy > SURE

    def plan(self, here: Position, rival: float) -> Plan | None:
        """A plan that is worth more than `rival`, the promise of the best untried action."""
        pursuits = self._agenda.pursuits()
        # While a strong goal is coming nearer, the weak ones would only undo its progress.
        least = pursuits[0].faith / (2.5 + pursuits[0].stalled / 4) if pursuits else 0.0
        wonder = WONDER / (1 + self._wonders / 8)
        awake = [p for p in pursuits if p.rests_until <= self._clock and p.urge > max(rival, least)]
        for pursuit in [p for p in awake if p.urge >= wonder][:GOALS_PER_PLAN]:
            if plan := self._pursue(here, pursuit):
                return plan
        if wonder > max(rival, least) and (plan := self._wonder(here)):
            return plan
        weak = [p for p in awake if p.urge < wonder][:GOALS_PER_PLAN]
        return next(filter(None, (self._pursue(here, pursuit) for pursuit in weak)), None)

    def _wonder(self, here: Position) -> Plan | None:
        if self._wonder_after > self._clock or self._work <= 0:
            return None
        search = Search(here, self._foresight, lambda view: view.key)
        route = search.wonder(min(EFFORT, self._work / 8))
        self._work -= search.work
        self._wonders += 1
        if not route:
            self._wonder_after = self._clock + 10
            return None
        return Plan(route, "see what happens where the outcome is in doubt (a new event)", None)

    def _pursue(self, here: Position, pursuit: Pursuit) -> Plan | None:
        if self._work <= 0:
            return None
        effort = min(np.inf if self._sure(pursuit) else EFFORT * pursuit.faith, self._work / 8)
        if pursuit.believed and pursuit.failures:
            effort = min(effort * 2**pursuit.failures, self._work / 2)
        record, pursuit.neglect = self._record(here, pursuit), 0.0
        search = Search(here, self._foresight, self._essence(pursuit))
        route, reached = search.beat(pursuit.measure, record, self._scenery.stride, effort)
        self._work -= search.work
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
