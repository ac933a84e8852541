"""The goals of the present level, how near each has come, and how much faith is left in it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ..scenery import Scenery
from ..view import View
from .hunches import hunches
from .induction import TOLERANCE, induce
from .statement import Goal, Measure

PATIENCE = 40
"""The actions without progress that halve the faith in a goal of weight 1."""
LEAST_BELIEF = 0.4
LONGEST_REST = 64
MOST_PURSUITS = 24
MOST_MEASURED = 50_000


@dataclass
class Pursuit:
    """A goal in one level."""

    goal: Goal
    weight: float
    measure: Measure
    induced: bool = False
    stalled: int = 0
    """Actions spent on it since it last came nearer than ever."""
    plans: int = 0
    """The plans made for it since then. A long one counts as several."""
    failures: int = 0
    """The searches in a row that found no way nearer."""
    rests_until: int = 0
    neglect: float = 0.0
    """Grows while it is not searched for, so that every hunch has its turn."""
    _distances: list[float] = field(default_factory=list)
    _measured: dict[int, float] = field(default_factory=dict)

    @property
    def faith(self) -> float:
        patience = PATIENCE * max(self.weight, 0.5) ** 2
        return self.weight * patience / (patience + self.stalled)

    @property
    def urge(self) -> float:
        """The worth of one more plan, on the scale of an untried action's promise."""
        return max(self.faith, min(self.weight * self.neglect, 0.9)) / (1 + self.plans / 2)

    @property
    def strong(self) -> bool:
        return self.weight >= 1

    @property
    def believed(self) -> bool:
        """Whether it comes from a win, and this level has not yet worn it out."""
        return self.induced and self.faith > LEAST_BELIEF

    def rest(self, now: int) -> None:
        """Put off the next search after one that failed, and for longer each time."""
        wait = min(2**self.failures, LONGEST_REST) if self.strong else 10 * (self.failures + 1)
        self.failures, self.rests_until = min(self.failures + 1, 10), now + wait

    def distance(self, view: View) -> float:
        if (distance := self._measured.get(view.key)) is None:
            if len(self._measured) > MOST_MEASURED:
                self._measured.clear()
            distance = self._measured[view.key] = self.measure(view)
        return distance

    def distances(self, views: Sequence[View]) -> NDArray[np.float64]:
        """(states,): the distance of each view of the graph, which only ever grows."""
        record = min(self._distances, default=-np.inf)
        fresh = [self.distance(view) for view in views[len(self._distances) :]]
        if fresh and min(fresh) < record - TOLERANCE:
            self.stalled = self.plans = self.failures = self.rests_until = 0
        self._distances += fresh
        return np.array(self._distances)

    def remeasure(self, measure: Measure) -> None:
        self.measure, self._distances, self.rests_until = measure, [], 0
        self._measured.clear()


class Agenda:
    """Hunches come from the level's looks, and beliefs from the levels that were won."""

    def __init__(self, scenery: Scenery) -> None:
        self._scenery = scenery
        self.beliefs: dict[Goal, float] = {}
        self.begin_level()

    def begin_level(self) -> None:
        self._pursuits: dict[Goal, Pursuit] = {}
        self.forget_distances()

    def forget_distances(self) -> None:
        self._version = -1

    def pursuits(self) -> list[Pursuit]:
        """The most trusted first."""
        if self._version != self._scenery.version:
            self._version = self._scenery.version
            self._draw_up()
        return sorted(self._pursuits.values(), key=lambda pursuit: -pursuit.faith)

    def wake(self, thoroughly: bool) -> None:
        """Something new has happened, after which the likeliest goals may be within reach."""
        for pursuit in self.pursuits()[:2]:
            if thoroughly:
                pursuit.failures, pursuit.plans = min(pursuit.failures, 2), 0
            if pursuit.failures < 6:
                pursuit.rests_until, pursuit.plans = 0, pursuit.plans // 2

    def learn(self, earlier: Sequence[View], winning: Sequence[View]) -> None:
        self.beliefs = induce(self.beliefs, hunches(self._scenery), self._scenery, earlier, winning)

    def _draw_up(self) -> None:
        weights = hunches(self._scenery)
        if self.beliefs:
            weights = {goal: weight / 3 for goal, weight in weights.items()}
        for goal, weight in self.beliefs.items():
            weights[goal] = max(weight, weights.get(goal, 0))
        former, self._pursuits = self._pursuits, {}
        for goal in sorted(weights, key=lambda goal: -weights[goal]):
            if len(self._pursuits) == MOST_PURSUITS or weights[goal] < 0.05:
                break
            if (measure := goal.measure(self._scenery)) is not None:
                pursuit = self._pursuits[goal] = former.get(goal) or Pursuit(goal, 0, measure)
                pursuit.weight, pursuit.induced = weights[goal], goal in self.beliefs
                pursuit.remeasure(measure)
