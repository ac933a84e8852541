"""Leads the graph's exploration towards a goal, where the laws know no way to it.

It needs only the goal's distance on the boards that have really been seen.
"""

from math import inf

import numpy as np
from numpy.typing import NDArray

from ...worldmodel.grids import Ints
from ...worldmodel.language.goals import Goal
from ...worldmodel.planning.searcher import Searcher
from .graph import Graph
from .settings import SETTINGS


class Guide:
    """Keeps one goal's distance from each state of one graph."""

    def __init__(self) -> None:
        self._basis: object = None
        self._distances = np.zeros(0)
        self.has_gained = False
        """Whether the last call has found a state that is nearer than any before."""

    def _measure(self, graph: Graph, searcher: Searcher, goal: Goal) -> None:
        basis = graph, goal, searcher.places.rows_for(goal).tobytes(), len(searcher.panels.twins)
        count, known = len(graph.boards), len(self._distances)
        wanted = [*range(known, count)[-SETTINGS.most_measured :]]
        if basis != self._basis:
            is_same_graph = isinstance(self._basis, tuple) and self._basis[0] is graph
            best = np.argsort(self._distances)[: SETTINGS.most_measured * is_same_graph // 4]
            wanted = [graph.start, *best.tolist(), *range(count)[-SETTINGS.most_measured :]]
            self._basis, self._distances = basis, np.zeros(0)
        record = self._distances.min(initial=inf)
        self._distances = np.pad(
            self._distances, (0, count - len(self._distances)), constant_values=inf
        )
        for state in dict.fromkeys(wanted):
            self._distances[state] = searcher.distance(graph.boards[state], goal)
        self.has_gained = bool(self._distances.min() < record < inf)

    def merits(
        self, graph: Graph, slots: Ints, ways: Ints, searcher: Searcher, goal: Goal
    ) -> NDArray[np.float64]:
        """A factor for each of some untried slots, which lie so far away. It is greatest near the
        goal, and for an action that has led nearer when it was last taken."""
        self._measure(graph, searcher, goal)
        distances, tried = self._distances.clip(max=1e9), graph.tried()
        gains = np.zeros(graph.action_classes[: len(graph.actions)].max() + 1)
        gains[graph.action_classes[tried]] = (
            distances[graph.sources[tried]] - distances[graph.targets[tried]]
        )
        lag = distances[graph.sources[slots]] - distances.min()
        momentum = SETTINGS.momentum ** np.sign(gains[graph.action_classes[slots]])
        nearness = (1 + ways) / (1 + ways + SETTINGS.lag_cost * lag) ** 2
        return momentum * nearness + SETTINGS.unguided / (1 + ways)
