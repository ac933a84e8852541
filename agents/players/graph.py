"""The states that a player has seen in one level, and where each action led.

Every action that a state offers has a *slot*. Slots lie in flat arrays, a state's side by side, so
that all the untried actions of a level can be weighed at once.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...worldmodel import State
from ...worldmodel.compiled import allocating
from ...worldmodel.grids import Action, Ints
from .arc import RESTART
from .settings import SETTINGS

UNTRIED, FATAL = -1, -2
SPARE_SLOTS = 3
"""Each state has slots that lead nowhere until `claim` gives them a click that was not offered."""
UNREACHED = 10**6
MOST_SLOTS = 400_000

type Route = list[tuple[Action, int | None]]
"""Actions, each with the state that it should lead to, if that is known."""


class Graph:
    """States are numbered as they are added, and `start` is where `RESTART` leads."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        self.states: dict[int, int] = {}
        """Each state's number, by a fingerprint of its picture."""
        self.boards: list[State] = []
        """How each state was first seen."""
        self.start = 0
        self.wins = set[int]()
        """The slots that have won the level."""
        self._taken: dict[int, None] = {}
        self.actions: list[Action | None] = []
        self._bounds = np.zeros(SETTINGS.most_states + 1, np.int64)
        self.sources, self.action_classes, self.targets, self.surprises = np.zeros(
            (4, MOST_SLOTS), int
        )
        self.priority = np.zeros(MOST_SLOTS)
        """For each slot, a factor on its promise that starts near 1, to break ties, and falls."""

    @property
    def full(self) -> bool:
        return len(self.states) >= SETTINGS.most_states - 1 or len(self.actions) > 0.9 * MOST_SLOTS

    def add(self, key: int, board: State, offers: Mapping[Action, int]) -> None:
        """Add a state that offers these actions, with their classes."""
        state = self.states[key] = len(self.states)
        self.boards.append(board)
        self.actions += [*offers, *[None] * SPARE_SLOTS]
        self._bounds[state + 1] = len(self.actions)
        slots = self.slots(state)
        self.sources[slots], self.action_classes[slots] = (
            state,
            [*offers.values(), *[0] * SPARE_SLOTS],
        )
        self.targets[slots] = [UNTRIED] * len(offers) + [FATAL] * SPARE_SLOTS
        self.priority[slots] = self._rng.uniform(0.9, 1.0, len(offers) + SPARE_SLOTS)

    def slots(self, state: int) -> slice:
        return slice(int(self._bounds[state]), int(self._bounds[state + 1]))

    def slot(self, state: int, action: Action | None) -> int | None:
        own = self.actions[slots := self.slots(state)]
        return slots.start + own.index(action) if action in own else None

    def claim(self, state: int, action: Action) -> int | None:
        """The action's slot, which is a spare one if the state did not offer it."""
        if (slot := self.slot(state, action)) is None and (slot := self.slot(state, None)):
            self.actions[slot] = action
        return slot

    def link(self, slot: int, target: int) -> None:
        if self.targets[slot] not in (UNTRIED, FATAL, target):
            self.surprises[slot] += 1
        self.targets[slot] = target
        self._taken.pop(slot, None)
        if target >= 0:
            self._taken[slot] = None

    def tried(self) -> Ints:
        """The slots that have led to a state, the latest last."""
        return np.fromiter(self._taken, int, len(self._taken))

    def untried(self) -> Ints:
        return np.flatnonzero(self.targets[: len(self.actions)] == UNTRIED)

    def ways(self, state: int, actions_left: float, may_restart: bool = True) -> "Ways":
        """The shortest ways from `state`, through a restart where that is shorter or safer."""
        size = len(self.actions)
        sound = self.surprises[:size] < SETTINGS.most_surprises
        edges = self._bounds[: len(self.states) + 1], np.where(sound, self.targets[:size], FATAL)
        direct, direct_slots = _breadth_first(*edges, state)
        anew, anew_slots = _breadth_first(*edges, self.start)
        restarts = (anew + 1 < direct) | ((direct >= actions_left) & (anew < UNREACHED))
        restarts &= may_restart
        return Ways(self, np.where(restarts, anew + 1, direct), restarts, direct_slots, anew_slots)


@dataclass(frozen=True)
class Ways:
    """For each state: the length of the way there, whether it begins with a restart, and the slot
    by which the state is entered on the direct way and on the way from the start."""

    graph: Graph
    lengths: Ints
    restarts: np.ndarray
    direct: Ints
    anew: Ints

    def to(self, state: int) -> Route:
        graph, restart = self.graph, self.restarts[state]
        entries = self.anew if restart else self.direct
        route: Route = []
        while (slot := entries[state]) >= 0:
            route.append((graph.actions[slot], state))
            state = int(graph.sources[slot])
        if restart:
            route.append((RESTART, graph.start))
        return route[::-1]


@allocating
def _breadth_first(bounds: Ints, targets: Ints, origin: int) -> tuple[Ints, Ints]:
    """Breadth-first search: each state's distance from `origin`, and the slot that enters it."""
    distances = np.full(len(bounds) - 1, UNREACHED)
    entries = np.full(len(distances), -1)
    distances[origin] = 0
    queue = [origin]
    for state in queue:
        for slot in range(bounds[state], bounds[state + 1]):
            target = targets[slot]
            if target >= 0 and distances[target] == UNREACHED:
                distances[target], entries[target] = distances[state] + 1, slot
                queue.append(target)
    return distances, entries
