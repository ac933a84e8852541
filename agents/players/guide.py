"""Leads the graph's exploration towards a goal, where the laws know no way to it.

It needs only the goal's distance on the boards that have really been seen.
"""

from collections import defaultdict
from collections.abc import Mapping
from math import inf

import numpy as np
from numpy.typing import NDArray

from ...worldmodel.grids import CLICK, Ints
from ...worldmodel.language.goals import Goal
from ...worldmodel.planning.searcher import Searcher
from .arc import RESTART
from .graph import UNREACHED, Graph
from .settings import SETTINGS


class Guide:
    """Chooses a goal for one level's graph, and keeps its distance from each state."""

    def __init__(self) -> None:
        self.goal: Goal = ()
        """The one that leads, if any is worth it."""
        self._spent = defaultdict[Goal, float](float)
        """The actions that each goal has led, which count for less as time goes on."""
        self._in_vain = 0.0
        """The actions that any goal has led. They count for half whenever one comes nearer."""
        self._graph: Graph | None = None
        self._basis: object = None
        self._distances = np.zeros(0)

    def choose(self, worths: Mapping[Goal, float]) -> None:
        """Take the goal that is worth most, given how long it and the others have led in vain."""
        shared = SETTINGS.shared_fatigue * sum(self._spent.values())
        left = {
            goal: worth / (1 + (self._spent[goal] + shared) / SETTINGS.stamina) ** 2
            for goal, worth in worths.items()
        }
        left[()] = SETTINGS.least_lead
        best = max(left, key=left.__getitem__)
        if left.get(self.goal, 0) * SETTINGS.loyalty < left[best]:
            self.goal = best

    def spend(self, actions: int) -> None:
        """Count the actions of a route that has been chosen."""
        if self.goal:
            self._spent[self.goal] += actions
            self._in_vain += actions
        else:
            for goal in self._spent:
                self._spent[goal] *= SETTINGS.recovery**actions

    def _measure(self, graph: Graph, searcher: Searcher) -> None:
        """Find the distances that are lacking. A state that is nearer than any before refreshes
        the goal."""
        count, most, goal = len(graph.boards), SETTINGS.most_measured, self.goal
        basis = goal, searcher.places.rows_for(goal).tobytes(), len(searcher.panels.twins)
        wanted = [*range(len(self._distances), count)[-most:]]
        if graph is not self._graph or basis != self._basis:
            nearest = np.argsort(self._distances)[: most // 4] if graph is self._graph else []
            wanted = [graph.start, *nearest, *range(count)[-most:]]
            self._graph, self._basis, self._distances = graph, basis, np.zeros(0)
        record, lacking = self._distances.min(initial=inf), count - len(self._distances)
        self._distances = np.concatenate([self._distances, np.full(lacking, inf)])
        for state in dict.fromkeys(wanted):
            self._distances[state] = searcher.distance(graph.boards[state], goal)
        if self._distances.min() < record < inf:
            self._spent[goal] /= 2
            self._in_vain /= 2

    def merits(
        self, graph: Graph, slots: Ints, ways: Ints, searcher: Searcher
    ) -> NDArray[np.float64]:
        """A factor for each of some untried slots, which lie so far away. It is greatest near the
        goal, and for an action that has led nearer when it was last taken. It evens out as
        goals lead in vain, since the way may first go away from them."""
        self._measure(graph, searcher)
        distances, tried = self._distances.clip(max=1e9), graph.tried()
        gains = np.zeros(graph.action_classes[: len(graph.actions)].max() + 1)
        gains[graph.action_classes[tried]] = (
            distances[graph.sources[tried]] - distances[graph.targets[tried]]
        )
        lag = distances[graph.sources[slots]]
        lag = (lag - lag[ways < UNREACHED].min(initial=1e9)).clip(0)
        momentum = SETTINGS.momentum ** np.sign(gains[graph.action_classes[slots]])
        is_key = np.array(
            [(graph.actions[slot] or RESTART).key != CLICK for slot in slots[lag == 0]]
        )
        momentum[lag == 0] *= np.where(is_key, SETTINGS.finishing, 1.0)
        merits = momentum * (1 + ways) / (1 + ways + SETTINGS.lag_cost * lag) ** 2
        return merits ** (1 / (1 + self._in_vain / SETTINGS.faith))
