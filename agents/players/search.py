"""Best-first search along the edges that were taken and those that are only foreseen."""

import heapq
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

from ...envs.arc3.actions import FIRST_CLICK, RESET, encode
from .events import Event, Events
from .foresight import Foresight
from .foresight.guess import RISK
from .goals.induction import TOLERANCE
from .goals.statement import Measure
from .graph import MOST_SURPRISES, UNTRIED, Graph, Route
from .view import View

MET = 0.3
"""A distance below which a goal is met."""
GREED = 2.5
"""The actions that one stride towards the goal is worth."""
KNOWN_EDGE_WORK = 0.2
RESET_COST = 3.0
MOST_DOUBTS = 3
"""What lies beyond more doubtful steps than this is fancy, and would crowd out what is likely."""
HORIZON = 25
"""The actions that halve the worth of a new event."""


@dataclass(frozen=True)
class Position:
    """Where a search starts, with the actions left in this life and in a new one."""

    graph: Graph
    view: View
    available: tuple[int, ...]
    actions_left: float
    actions_anew: float
    refills: frozenset[int] = frozenset()
    """The colours of things that fill the budget again when they are taken."""
    stake: float = 0.0
    """The actions that a RESET would throw away. If infinite, none is considered."""


class Step(NamedTuple):
    view: View
    action: int
    doubt: float
    cost: float
    actions_left: float
    previous: "Step | None"
    restarted: bool = False
    doubts: int = 0

    def route(self) -> Route:
        route: Route = []
        step = self
        while step.previous is not None:
            route.append((step.action, step.view))
            step = step.previous
        return route[::-1]


class Search:
    """`essence` reduces a view to what matters, so that views that agree on it count as one."""

    def __init__(
        self, start: Position, foresight: Foresight, essence: Callable[[View], Hashable]
    ) -> None:
        self._start, self._foresight, self._essence = start, foresight, essence
        self.work = 0.0
        """The cost of the edges looked at so far."""
        self._limit = 0.0

    def beat(
        self, measure: Measure, record: float, stride: float, effort: float
    ) -> tuple[Route, float]:
        """The way to the unvisited view of least distance, if that is below `record`.

        The search ends once `effort` has been spent since the last improvement.
        """
        best, self._limit = None, effort
        for step, distance in self._spread(measure, GREED / stride):
            # Going back to where the goal was nearest is no use if all that changed is undone.
            if (
                distance + 2 * TOLERANCE * step.restarted < record
                and step.view.key not in self._start.graph.states
            ):
                best, record = step, distance - MET / 3
                self._limit = min(self.work + effort / 2, 2 * effort)
                if record < MET:
                    break
        return best.route() if best else [], record

    def wonder(
        self, events: Events, doubt_worth: float, least: float, effort: float
    ) -> tuple[Route, Event | None] | None:
        """The way to the newest kind of event, or to a step whose outcome is in doubt.

        What is far is worth less, and nothing that is worth under `least` will do.
        """
        found, self._limit = None, effort
        for step, _ in self._spread(lambda view: 0.0, 0.0):
            nearness = HORIZON / (HORIZON + step.cost)
            if nearness <= least:
                break
            worth, event = events.newest(step.view)
            if 0 < step.doubt < RISK and doubt_worth > worth:
                worth, event = doubt_worth, None
            if worth * nearness > least:
                found, least = (step.route(), event), worth * nearness
                self._limit = min(self._limit, 2 * self.work + effort / 8)
        return found

    def _spread(self, measure: Measure, greed: float) -> Iterator[tuple[Step, float]]:
        """Each step to a new view, with its distance, until the work passes the limit."""
        start = self._start
        queue = [(0.0, 0, Step(start.view, -1, 0.0, 0.0, start.actions_left, None))]
        reached = {self._essence(start.view): start.actions_left}
        count = 0
        while queue and self.work < self._limit:
            for step in self._onward(heapq.heappop(queue)[-1]):
                essence, spare = self._essence(step.view), step.actions_left
                # A view is worth reaching again with far more of the budget left.
                if essence in reached and not spare > reached[essence] + 1.5:
                    if step.doubt and not greed:
                        yield step, 0.0
                    continue
                reached[essence], count = spare, count + 1
                distance = measure(step.view)
                yield step, distance
                if spare >= 0.7 and step.doubts <= MOST_DOUBTS:
                    heapq.heappush(queue, (step.cost + greed * distance, count, step))

    def _onward(self, step: Step) -> Iterator[Step]:
        for action, view, doubt in self._edges(step.view):
            refilled = any(view.areas[c] < step.view.areas[c] for c in self._start.refills)
            left = self._start.actions_anew if refilled else step.actions_left - 1
            yield Step(
                view,
                action,
                doubt,
                step.cost + 1 + doubt,
                left,
                step,
                step.restarted,
                step.doubts + (doubt > 0),
            )
        if step.previous is None and self._start.stake < inf:
            graph, anew = self._start.graph, self._start.actions_anew
            cost = RESET_COST + self._start.stake
            yield Step(graph.views[graph.start], encode(RESET), 0.0, cost, anew, step, True)

    def _edges(self, view: View) -> Iterator[tuple[int, View, float]]:
        graph, tried = self._start.graph, ()
        if (state := graph.states.get(view.key)) is not None:
            slots = graph.slots(state)
            targets = graph.targets[slots]
            for slot in slots.start + ((targets >= 0) & (targets != state)).nonzero()[0]:
                if graph.surprises[slot] < MOST_SURPRISES:
                    self.work += KNOWN_EDGE_WORK
                    yield int(graph.actions[slot]), graph.views[graph.targets[slot]], 0.0
            tried = set(graph.actions[slots][targets != UNTRIED].tolist())
        for action in self._foresight.actions(view, self._start.available):
            if action not in tried:
                spent = self._foresight.work
                guess = self._foresight.guess(view, action)
                self.work += max(self._foresight.work - spent, KNOWN_EDGE_WORK)
                if guess is not None:
                    yield action, guess.view, guess.doubt
                elif action < FIRST_CLICK:
                    yield action, view, 1.0
