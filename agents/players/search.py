"""Best-first search for a goal, along the edges that were taken and those that are foreseen."""

import heapq
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...envs.arc3.actions import RESET, encode
from .foresight import Foresight
from .goals.forms import Measure
from .graph import MOST_SURPRISES, UNTRIED, Graph, Route
from .view import View

MET = 0.3
"""A distance below which a goal is met."""
GREED = 2.5
"""The actions that one stride towards the goal is worth."""
KNOWN_EDGE_WORK = 0.2


class Step(NamedTuple):
    view: View
    action: int
    cost: float
    previous: "Step | None"

    def route(self) -> Route:
        route: Route = []
        step = self
        while step.previous is not None:
            route.append((step.action, step.view))
            step = step.previous
        return route[::-1]


@dataclass
class Search:
    """`essence` reduces a view to what matters, so that views that agree on it count as one."""

    graph: Graph
    foresight: Foresight
    actions: Sequence[int]
    measure: Measure
    essence: Callable[[View], Hashable]
    stride: float
    work: float = 0.0
    """The edges looked at so far, with known ones counting for little."""

    def beat(self, origin: View, record: float, effort: float) -> tuple[Route, float]:
        """The way to the nearest that an unvisited view comes, if that is nearer than `record`.

        The search ends when `effort` has been spent since the last improvement.
        """
        here = Step(origin, -1, 0.0, None)
        queue = [(0.0, 0, here)]
        reached = {self.essence(origin)}
        best, limit = here, effort
        while queue and self.work < limit and record > MET:
            *_, step = heapq.heappop(queue)
            for action, view, doubt in self._edges(step.view, step is here):
                if (essence := self.essence(view)) in reached:
                    continue
                reached.add(essence)
                onward = Step(view, action, step.cost + 1 + doubt, step)
                distance = self.measure(view)
                if distance < record and view.key not in self.graph.states:
                    best, record = onward, distance - MET / 3
                    limit = min(self.work + effort, 3 * effort)
                priority = onward.cost + GREED * distance / self.stride
                heapq.heappush(queue, (priority, len(reached), onward))
        return best.route(), record

    def _edges(self, view: View, may_reset: bool) -> Iterator[tuple[int, View, float]]:
        graph, actions = self.graph, self.actions
        if (state := graph.states.get(view.key)) is not None:
            slots = graph.slots(state)
            targets = graph.targets[slots]
            for slot in slots.start + ((targets >= 0) & (targets != state)).nonzero()[0]:
                if graph.surprises[slot] < MOST_SURPRISES:
                    self.work += KNOWN_EDGE_WORK
                    yield int(graph.actions[slot]), graph.views[graph.targets[slot]], 0.0
            untried = set(graph.actions[slots][targets == UNTRIED].tolist())
            actions = [action for action in actions if action in untried]
        for action in actions:
            spent = self.foresight.work
            guess = self.foresight.guess(view, action)
            self.work += max(self.foresight.work - spent, KNOWN_EDGE_WORK)
            if guess is not None:
                yield action, guess.view, guess.doubt
        if may_reset:
            yield encode(RESET), graph.views[graph.start], 1.0
