"""The simulator: a theory's laws compiled for one board, for search."""

import threading
from collections.abc import Container, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..boards.board import Board, Things, X, Y
from ..grids import CLICK, MILLIONTHS, Action, AnyAction, Ending, Frame, GridSpec, Ints
from ..language.laws import Law
from ..language.words import MOST_LEFT, NO_WAY
from ..running.advancing import Given
from ..running.dice import LIKELIEST, seed_from
from ..running.packing import PHASE
from ..running.situations import Cast
from ..worlds.budgets import actions_left, advanced, occasion_of
from ..worlds.confidence import UNTRIED, TrackRecord
from ..worlds.state import State
from ..worlds.world import ModelWorld
from .packer import WORD, Packer
from .stepper import Stepper

_ENDINGS = tuple(Ending)


class Simulator:
    """Steps small hashable states by a theory's laws, and draws no picture unless asked.

    A state is `bytes`. It holds what differs from the state in which the simulator was made, and
    only the hidden state that some law reads. The theory's exceptions play no part, and a key that
    undoes leaves a state as it is. `model.simulator()` makes one.
    """

    def __init__(
        self, world: ModelWorld, state: State, spec: GridSpec, cast: Cast, record: TrackRecord
    ) -> None:
        self.theory, self._made_from = world.theory, (world, state, spec, cast, record)
        self._base, self._spec, self.record = state, spec, record
        """`record` has the confidence in each situation that has been met."""
        self._packer, self._lock = Packer(world, state), threading.Lock()
        self.stepper = Stepper(world, state, self._packer, cast)
        """Steps states without their budgets, and lends its workshop to compiled code."""
        self._actions: dict[Any, tuple[Action, Given | None]] = {}
        self._bars = (*state.readings,)
        self._end = -2 * WORD * len(self._bars) or None
        """Where a state's budget begins: the reading of each bar, and then its hidden count."""
        self._budgets: dict[Any, Any] = {}
        self.start = self.shrink(state)
        """The state in which the simulator was made."""
        self.reward = 0.0
        """What the last `step` earned."""

    def shrink(self, state: State) -> bytes:
        """A state of the model, on this board, as the simulator holds it."""
        level, own = state.level, self._base.level
        is_alike = level is own or (
            level.catalogue is own.catalogue and np.array_equal(level.first, own.first)
        )
        if not is_alike:
            raise ValueError("The state belongs to another board. Make a new simulator for it.")
        return self._packer.pack(state) + self._budget(state.readings, state.counts)

    def _budget(self, *numbers: Mapping[Any, int]) -> bytes:
        return np.array(
            [[own.get(bar, 0) for bar in self._bars] for own in numbers], "i4"
        ).tobytes()

    def _gauged(self, state: State, budget: bytes) -> State:
        rows = np.frombuffer(budget, np.int32).reshape(2, -1).tolist()
        readings, counts = (dict(zip(self._bars, row, strict=True)) for row in rows)
        return replace(state, readings=readings, counts=counts)

    def _describe(self, given: AnyAction) -> tuple[Action, Given | None]:
        action = self._spec.action(given, self._base.level.shape)
        key, x, y = map(int, action)
        if key == CLICK:
            self._spec.action((self._spec.click, x, y), self._base.level.shape)
        if key in self.theory.undo:
            return action, None
        return action, (key, dict(self.theory.arrows).get(key, NO_WAY), y, x, MOST_LEFT, LIKELIEST)

    def step(
        self, state: bytes, action: AnyAction, rng: np.random.Generator | None = None
    ) -> tuple[bytes, Ending, float]:
        """The next state, the ending, and the confidence in them, which says how well the steps of
        this situation have been predicted. With a generator, chance is sampled, and otherwise it
        takes its likeliest course."""
        try:
            checked, given = self._actions[action]
        except KeyError:
            checked, given = self._actions[action] = self._describe(action)
        except TypeError:
            checked, given = self._describe(action)
        if given is None:
            self.reward = 0.0
            return state, Ending.NONE, 0.0
        if rng is not None:
            given = (*given[:5], seed_from(rng))
        with self._lock:
            if self._end is None:
                after, _, situation, ending, reward = self.stepper.step(state, given)
            else:
                after, situation, ending, reward = self._spend(state, checked, given)
        self.reward = reward / MILLIONTHS
        return after, _ENDINGS[ending], self.record.get(situation, UNTRIED)

    def _spend(self, state: bytes, action: Action, given: Given) -> tuple[bytes, int, int, int]:
        """A step on a board with budget bars."""
        packed, budget, gauges = state[: self._end], state[self._end :], self.theory.gauges
        if budget not in self._budgets:
            self._budgets[budget] = actions_left(gauges, self._gauged(self._base, budget))
        after, changed, *told = self.stepper.step(
            packed, (*given[:4], self._budgets[budget], given[5])
        )
        before = self._packer.state(packed) if action.key == CLICK else self._base
        name = budget, occasion_of(self.theory, before, action, changed)
        if name not in self._budgets:
            spent = advanced(gauges, self._gauged(self._base, budget), name[1])
            self._budgets[name] = self._budget(*spent)
        return after + self._budgets[name], told[0], told[1], told[2]

    def laws(self, state: bytes, action: AnyAction) -> list[Law]:
        """The laws that fire in a step."""
        checked, given = self._describe(action)
        if given is None:
            return []
        with self._lock:
            if self._end is None:
                self.stepper.step(state, given)
            else:
                self._spend(state, checked, given)
            return self.stepper.fired()

    def position(self, state: bytes) -> bytes:
        """A state without its budget and its clock, by which a search knows it again."""
        return state[WORD * PHASE : self._end]

    def parts(self, state: bytes) -> tuple[Ints, Things, int]:
        """The values of a state's backdrop, its things, and the look that is in hand, or 0. They
        are much quicker to get than `expand`."""
        return self._packer.unpack(state[: self._end])

    def without(self, state: bytes, corners: Container[tuple[int, int]]) -> bytes:
        """A state without the things that have their top left corners at some places (x, y)."""
        whole = self.expand(state)
        backdrop, things = whole.reading.board
        kept = things[[(row[X], row[Y]) not in corners for row in things.tolist()]]
        reading = whole.reading._replace(board=Board(backdrop, kept))
        return self.shrink(replace(whole, reading=reading))

    def expand(self, state: bytes) -> State:
        """A state as the model gives it, with its entities and its picture."""
        whole = self._packer.state(state[: self._end])
        return whole if self._end is None else self._gauged(whole, state[self._end :])

    def frame(self, state: bytes) -> Frame:
        """A state's picture."""
        return self.expand(state).frame

    def __reduce__(self) -> tuple[Any, ...]:
        return Simulator, self._made_from

    def __deepcopy__(self, memo: dict[int, Any]) -> "Simulator":
        return Simulator(*self._made_from)
