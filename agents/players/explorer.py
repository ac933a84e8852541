"""A player with no theory: it maps the level, and goes to the most promising untried action."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...envs.arc3.actions import RESET, available_in, decode, describe, encode
from ...envs.arc3.steps import Frame, GameState
from .counters import Counters
from .graph import FATAL, UNREACHED, UNTRIED, Graph, Route, Ways
from .usefulness import Usefulness
from .view import Ints, View

RESTART = encode(RESET)
HOPELESS = 1e-4
"""When no untried action promises more, the map is missing something and is drawn again."""


@dataclass(frozen=True)
class Turn:
    """An action index and what came of it within one level. Frames are (64, 64) and unmasked."""

    before: Frame
    action: int
    after: Frame
    lost: bool
    out_of_budget: bool
    animated: bool


class Explorer:
    """Keeps a graph of the level's states, in which counters are masked."""

    def __init__(self) -> None:
        self._rng = np.random.default_rng(0)

    def seed(self, seed: int) -> None:
        self._rng = np.random.default_rng(seed)

    def reset(self, observation: Frame, info: Mapping[str, Any]) -> None:
        self._begin_game()
        self._levels = info["levels_completed"]
        self._available = available_in(info["action_mask"])
        self._action: int | None = None
        self._aim = "Looking at the board"
        self._begin_level(np.array(observation, np.uint8))

    def act(self, observation: Frame, info: Mapping[str, Any]) -> int:
        self._digest(observation, info)
        if info["state"] == GameState.GAME_OVER:
            self._route = deque([(RESTART, None)])
        elif not self._route:
            self._route = deque(self._plan())
        self._action, self._expected = self._route.popleft()
        return self._action

    def follow(self, observation: Frame, info: Mapping[str, Any], action: int) -> None:
        """Learn as `act` does, when someone else chooses the action."""
        self._digest(observation, info)
        self._route.clear()
        self._action = RESTART if info["state"] == GameState.GAME_OVER else action
        self._expected = None

    def explain(self) -> str:
        """The current goal and plan."""
        steps = [describe(decode(action)) for action, _ in self._route]
        if self._action is not None:
            steps.insert(0, describe(decode(self._action)))
        more = f" and {len(steps) - 6} more" if len(steps) > 6 else ""
        return f"Goal: {self._aim}\nPlan: {', '.join(steps[:6]) or 'none yet'}{more}"

    @property
    def view(self) -> View:
        """What the player sees now."""
        return self.graph.views[self._state]

    def _begin_game(self) -> None:
        self.counters = Counters()
        self.usefulness = Usefulness()

    def _digest(self, observation: Frame, info: Mapping[str, Any]) -> None:
        frame = np.array(observation, np.uint8)
        self._available = available_in(info["action_mask"])
        if info["levels_completed"] != self._levels:
            self._levels = info["levels_completed"]
            self._win(info.get("frames", (frame,))[:-1])
            self._begin_level(frame)
        elif self._action is not None:
            lost, action = info["state"] == GameState.GAME_OVER, self._action
            spent = action != RESTART and self.counters.ran_out(self._frame, action, frame, lost)
            if action == RESTART:
                self.counters.lifespan.restart()
            self._observe(
                Turn(self._frame, action, frame, lost, spent, len(info.get("frames", ())) > 1)
            )

    def _begin_level(self, frame: Frame) -> None:
        self.counters.begin_level()
        self.usefulness.soften()
        self._first = self._frame = frame
        self._turns: list[Turn] = []
        self._expected: View | None = None
        self._redraw()

    def _win(self, frames: tuple[Frame, ...]) -> None:
        """Learn from the action that won the level. `frames` show the winning position."""
        if self._action is not None:
            slot = self.graph.slot(self._state, self._action)
            if slot is not None:
                self.usefulness.learn(self.graph.handles[slot], 1.0)

    def _observe(self, turn: Turn) -> None:
        self._frame = turn.after
        self._turns.append(turn)
        ordinary = not (turn.action == RESTART or turn.lost or turn.out_of_budget)
        if ordinary and self.counters.learn(turn.before, decode(turn.action), turn.after):
            if not self._levels:
                self.usefulness.forget()
            self._redraw()
        elif self.graph.full:
            self._start_over()
        else:
            self._record(turn)
            if not self._as_expected():
                self._route.clear()

    def _as_expected(self) -> bool:
        return self._expected is None or self._expected.key == self.view.key

    def _redraw(self) -> None:
        """Build the graph from the level's turns, under the present mask."""
        self._new_graph()
        if self._turns:
            self._enter(self._turns[0].before, None)
        for turn in self._turns:
            self._record(turn)

    def _start_over(self) -> None:
        self._turns = []
        self._new_graph()
        self._enter(self._frame, None)

    def _new_graph(self) -> None:
        self._route: deque[tuple[int, View | None]] = deque()
        self.graph = Graph(self.usefulness, self._rng)
        self._enter(self._first, RESTART)

    def _enter(self, frame: Frame, action: int | None) -> None:
        """Move to the state that `frame` shows. `action` led there from the present one."""
        seen = self.counters.view(frame)
        self._state = self.graph.add(self._interpret(seen, action), self._available, seen)
        self._fresh = action == RESTART
        if self._fresh:
            self.graph.start = self._state

    def _interpret(self, seen: View, action: int | None) -> View:
        """The view to keep for a frame that `action` has led to."""
        return seen

    def _record(self, turn: Turn) -> None:
        source, known = self._state, len(self.graph.views)
        if not turn.lost:
            self._enter(turn.after, turn.action)
        if turn.action == RESTART or turn.out_of_budget:
            return
        if (slot := self.graph.claim(source, turn.action)) is None:
            return
        if self.graph.targets[slot] == UNTRIED:
            gain = 0.0 if turn.lost else self._gain(source, self._state >= known)
            self.usefulness.learn(self.graph.handles[slot], gain)
        self.graph.link(slot, FATAL if turn.lost else self._state)

    def _gain(self, source: int, new: bool) -> float:
        """What it was worth to go from `source` to the present state."""
        return 1.0 if new else 0.0 if source == self._state else 0.3

    def _ways(self) -> Ways:
        left = np.inf if self._fresh else self.counters.budget(self._frame, self._first)[0]
        return self.graph.ways(self._state, left)

    def _promise(self, slots: Ints, nearness: NDArray[np.float64]) -> NDArray[np.float64]:
        """The worth of trying each slot, for each action that it takes to do so."""
        return self.usefulness.rates()[self.graph.handles[slots]] * nearness

    def _nearness(self, slots: Ints, ways: Ways) -> NDArray[np.float64]:
        nearness = (ways.lengths < UNREACHED) / (1 + ways.lengths)
        return self.graph.appeal[slots] * nearness[self.graph.sources[slots]]

    def _plan(self) -> Route:
        ways, slots = self._ways(), self.graph.untried()
        promise = self._promise(slots, self._nearness(slots, ways))
        if promise.max(initial=0) < HOPELESS:
            return self._unstick()
        return self._try(int(slots[promise.argmax()]), ways)

    def _try(self, slot: int, ways: Ways) -> Route:
        # If the way fails, the slot is still untried, and must not be chosen for ever.
        self.graph.appeal[slot] *= 0.5
        action = int(self.graph.actions[slot])
        self._aim = f"try {describe(decode(action))} where it has not been tried"
        return [*ways.to(self.graph.sources[slot]), (action, None)]

    def _unstick(self) -> Route:
        self._aim = "map the level again, since nothing untried is promising"
        self.usefulness.refine(self._rng)
        self.usefulness.soften()
        self._start_over()
        offered, _ = self.usefulness.offer(self.view, self._available)
        return [(int(self._rng.choice(offered)) if offered else RESTART, None)]
