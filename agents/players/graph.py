"""The states that a player has seen in one level, and where each action led.

Every action that a state offers has a *slot*. Slots lie in flat arrays, a state's side by side, so
that all the untried actions of a level can be weighed at once.
"""

from dataclasses import dataclass

import numpy as np
from numba import njit

from ...envs.arc3.actions import RESET, encode
from .usefulness import Usefulness
from .view import Ints, View

UNTRIED, FATAL = -1, -2
SPARE, SPARE_SLOTS = -1, 3
"""Each state has slots that lead nowhere until `claim` gives them a click that was not offered."""
UNREACHED = 10**6
MOST_SLOTS = 400_000
MOST_STATES = 5_000
MOST_SURPRISES = 3
"""An edge that has led elsewhere this often depends on something unseen, and is not relied on."""


class Graph:
    """State 0 is the first that was added, and `start` is where RESET leads."""

    def __init__(self, usefulness: Usefulness, rng: np.random.Generator) -> None:
        self._rng = rng
        self._usefulness = usefulness
        self.views: list[View] = []
        self.states: dict[int, int] = {}
        self.start = 0
        self.size = 0
        self._bounds = np.zeros(MOST_STATES + 1, np.int64)
        self.sources, self.actions, self.handles, self.targets, self.surprises = np.zeros(
            (5, MOST_SLOTS), np.int64
        )
        self.appeal = np.zeros(MOST_SLOTS)
        """For each slot, a factor on its promise that starts near 1, to break ties, and falls."""

    @property
    def full(self) -> bool:
        return len(self.views) >= MOST_STATES - 1 or self.size > MOST_SLOTS - 1_000

    def add(self, view: View, available: tuple[int, ...], seen: View) -> int:
        """The state in which `seen` is on the screen. A new one is drawn as `view`."""
        if seen.key in self.states:
            return self.states[seen.key]
        if view.key not in self.states:
            state = self.states[view.key] = len(self.views)
            self.views.append(view)
            actions, handles = self._usefulness.offer(view, available)
            actions, handles = actions + [SPARE] * SPARE_SLOTS, handles + [0] * SPARE_SLOTS
            self.size = self._bounds[state + 1] = self.size + len(actions)
            slots = self.slots(state)
            self.sources[slots], self.actions[slots], self.handles[slots] = state, actions, handles
            self.targets[slots] = np.where(self.actions[slots] == SPARE, FATAL, UNTRIED)
            self.appeal[slots] = self._rng.uniform(0.9, 1.0, len(actions))
        return self.states.setdefault(seen.key, self.states[view.key])

    def slots(self, state: int) -> slice:
        return slice(int(self._bounds[state]), int(self._bounds[state + 1]))

    def slot(self, state: int, action: int) -> int | None:
        slots = self.slots(state)
        found = np.flatnonzero(self.actions[slots] == action)
        return slots.start + int(found[0]) if len(found) else None

    def claim(self, state: int, action: int) -> int | None:
        """The action's slot, which is a spare one if the state did not offer it."""
        if (slot := self.slot(state, action)) is None and (slot := self.slot(state, SPARE)):
            self.actions[slot] = action
        return slot

    def link(self, slot: int, target: int) -> None:
        if self.targets[slot] not in (UNTRIED, FATAL, target):
            self.surprises[slot] += 1
        self.targets[slot] = target

    def untried(self) -> Ints:
        return np.flatnonzero(self.targets[: self.size] == UNTRIED)

    def ways(self, state: int, actions_left: float) -> "Ways":
        """The shortest ways from `state`, through a RESET where that is shorter or safer."""
        edges = (self._bounds[: len(self.views) + 1], self.targets, self.surprises)
        direct, direct_slots = _spread(*edges, state)
        anew, anew_slots = _spread(*edges, self.start)
        resets = (anew + 1 < direct) | ((direct >= actions_left) & (anew < UNREACHED))
        lengths = np.where(resets, anew + 1, direct)
        return Ways(self, lengths, resets, direct_slots, anew_slots)


type Route = list[tuple[int, View | None]]
"""Action indices, each with the view that it should lead to, if that is known."""


@dataclass(frozen=True)
class Ways:
    """For each state: the length of the way there, whether it begins with a RESET, and the slot by
    which the state is entered on the direct way and on the way from the start."""

    graph: Graph
    lengths: Ints
    resets: np.ndarray
    direct: Ints
    anew: Ints

    def to(self, state: int) -> Route:
        graph, reset = self.graph, self.resets[state]
        entries = self.anew if reset else self.direct
        route: Route = []
        while (slot := entries[state]) >= 0:
            route.append((int(graph.actions[slot]), graph.views[state]))
            state = int(graph.sources[slot])
        if reset:
            route.append((encode(RESET), graph.views[graph.start]))
        return route[::-1]


@njit(cache=True)
def _spread(bounds: Ints, targets: Ints, surprises: Ints, origin: int) -> tuple[Ints, Ints]:
    """Breadth-first search: each state's distance from `origin`, and the slot that enters it."""
    distances = np.full(len(bounds) - 1, UNREACHED)
    entries = np.full(len(distances), -1)
    distances[origin] = 0
    queue = [origin]
    for state in queue:
        for slot in range(bounds[state], bounds[state + 1]):
            target = targets[slot]
            if target >= 0 and distances[target] == UNREACHED and surprises[slot] < MOST_SURPRISES:
                distances[target], entries[target] = distances[state] + 1, slot
                queue.append(target)
    return distances, entries
