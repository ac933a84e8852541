"""The core as a world model: it predicts each grid, and then learns from it."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike

import numpy as np
from numpy.typing import ArrayLike

from ..cells import as_grid
from ..grids import MILLIONTHS, Action, AnyAction, Ending, GridSpec, Ints
from .budgets import BarLearner, read_bars
from .memory import Exceptions, Memo, Memory, redrawn
from .reading.layers import has_moved_in_ground
from .state import State
from .student import Experience, Student
from .text.templates import SHIPPED, read_templates
from .theory import Theory
from .world import Outcome, World

LARGEST_REWARD = 1e9
MOST_UNDECIDED = 500
"""Within so many steps, a grid's channels may turn out to be no layers."""


class CoreModel:
    """Learns an unknown world's laws online, from single experiences and with no gradients.

    Args:
        theory: What to start from. By default the model knows nothing.
        templates: A file of familiar mechanics, or None for none.
        exceptions: With False, the model predicts by its laws alone.
    """

    def __init__(
        self,
        theory: Theory | None = None,
        templates: str | PathLike[str] | None = SHIPPED,
        exceptions: bool = True,
    ) -> None:
        if not isinstance(theory, Theory | None):
            raise TypeError(f"A model starts from a Theory, not a {type(theory).__name__}.")
        self._prior = self.theory = Theory() if theory is None else theory
        self._templates = () if templates is None else read_templates(templates)
        self._recalls, self._is_frozen = exceptions, False
        self._state: State | None = None
        self._guess: tuple[State, Action, Outcome, Outcome] | None = None
        self._undecided: list[Ints | Experience] | None = None

    @property
    def state(self) -> State:
        """The present state, which `imagine` can start from."""
        if self._state is None:
            raise RuntimeError("The model has seen no board yet. Call reset(frame) first.")
        return self._state

    def name(
        self,
        actions: Sequence[str] = (),
        channels: Sequence[str] = (),
        values: Sequence[Mapping[int, str]] = (),
    ) -> None:
        """Take the world's names, which change how the theory reads and never what it predicts."""
        self.theory = replace(
            self.theory, labels=self.theory.labels.extended(actions, channels, values)
        )

    def _enter(self, channels: int, is_layered: bool) -> None:
        self.theory = replace(
            self._prior, channels=channels, is_layered=is_layered, labels=self.theory.labels
        )
        self._world, self._memory, self._bars = (
            World(self.theory),
            Memory(self.theory.exceptions),
            BarLearner(),
        )
        self._student = None if self._is_frozen else Student(self._world, self._templates)

    def _checked(self, frame: ArrayLike, shape: tuple[int, ...] | None = None) -> Ints:
        grid = as_grid(frame, shape)
        channels, known = grid.shape[2] if grid.ndim == 3 else 0, self.theory.channels
        if channels != known and (known or self.theory.laws or self._state):
            has = f"has {known or 'no'} channels"
            raise ValueError(f"The theory's world {has}, and this grid has the shape {grid.shape}.")
        self._dtype = grid.dtype
        return grid.astype(np.int32)

    def reset(self, frame: ArrayLike) -> None:
        """Begin a new board: the start, a restart or the next level. The theory is kept."""
        grid = self._checked(frame)
        if self._state is None:
            is_open = not self.theory.channels and grid.ndim == 3
            self._undecided = [] if is_open else None
            self._enter(grid.shape[2] if grid.ndim == 3 else 0, is_open or self.theory.is_layered)
        if self._undecided is not None:
            self._undecided.append(grid)
        self._state = self._first = self._world.begin(grid, self._world.setting(grid))
        if self._student:
            self._student.begin(self._state)

    def imagine(self, state: State, action: AnyAction) -> Outcome:
        """Carry any state through an action by the present theory, changing nothing."""
        return self._imagine(state, GridSpec().action(action, state.board.shape[:2]))[1]

    def _imagine(self, state: State, action: Action) -> tuple[Outcome, Outcome]:
        """What the laws expect, and what the whole theory does."""
        if self._guess and self._guess[0] is state and self._guess[1] == action:
            return self._guess[2:]
        world = self._world
        by_law = outcome = world.imagine(state, action)
        if self._recalls and (lapse := self._memory.exception(world, state, action, by_law)):
            board = redrawn(state.board, lapse)
            reading = world.read(state, action, by_law.state, board)[1]
            outcome = Outcome(
                world.after(state, action, board, reading), lapse.ending, lapse.reward
            )
        self._guess = state, action, by_law, outcome
        return by_law, outcome

    def predict(self, action: AnyAction) -> Ints:
        """The grid that is expected after a key's number, or a triple (number, x, y)."""
        grid = self.imagine(self.state, action).state.grid
        narrow = grid.astype(self._dtype)
        return narrow if np.array_equal(narrow, grid) else grid.copy()

    def predict_ending(self, action: AnyAction) -> Ending:
        """Whether the action is expected to win or lose the level."""
        return self.imagine(self.state, action).ending

    def predict_reward(self, action: AnyAction) -> float:
        """What the action is expected to earn."""
        return self.imagine(self.state, action).reward / MILLIONTHS

    def learn(self, action: AnyAction, frame: ArrayLike, reward: float = 0.0) -> None:
        """Follow the world to its next grid, and revise the theory if it expected another, or
        another reward."""
        self.learn_ending(action, Ending.NONE, as_grid(frame), reward)

    def learn_ending(
        self, action: AnyAction, ending: Ending, frame: ArrayLike | None = None, reward: float = 0.0
    ) -> None:
        """Learn, in place of `learn`, that the action has won or lost the level, and from the grid
        in which it did if there is one. `reset` with the next board follows."""
        shape = self.state.board.shape[:2]
        if not abs(reward) <= LARGEST_REWARD:
            raise ValueError(f"A reward is a number up to a thousand million, not {reward!r}.")
        action, ending = GridSpec().action(action, shape), Ending(ending)
        grid = None if frame is None else self._checked(frame, shape)
        self._see(Experience(action, grid, ending, round(float(reward) * MILLIONTHS)))

    def _see(self, experience: Experience) -> None:
        if self._undecided is not None and self._student and self._reads_afresh(experience):
            return
        state, world, action = self.state, self._world, experience.action
        by_law, expected = self._imagine(state, action)
        self._guess, guess = None, by_law.state
        readings, board = guess.readings, guess.board
        if experience.board is not None:
            if not np.array_equal(guess.grid, experience.board):
                readings, board = read_bars(state, experience.board, self._first.grid)
            experience = experience._replace(board=board)
        if not self._student:
            after = world.after(state, action, board, world.read(state, action, guess, board)[1])
            self._state = replace(after, readings=readings)
            return
        earlier = world.theory
        before, after = self._student.learn(state, guess, experience)
        if experience.board is not None:
            world.theory = self._bars.learn(world.theory, state, action, readings, board)
        self._state = replace(after, readings=readings, counts=self._bars.counts)
        memo = Memo(replace(before, past=()), action, board, experience.ending, experience.reward)
        # A loss may be the budget's, which a board's fingerprint leaves out.
        is_timed = experience.ending == Ending.LOSE and state.readings
        if action.key not in world.theory.undo and not is_timed:
            self._memory.add(memo, memo.agrees(by_law))
        if world.theory is not earlier or expected is not by_law or not memo.agrees(by_law):
            exceptions = Exceptions(self._memory, world.twin()) if self._recalls else ()
            self.theory = replace(world.theory, exceptions=exceptions, labels=self.theory.labels)

    def _reads_afresh(self, experience: Experience) -> bool:
        """Go over all that has happened if a move shows that channels are no layers."""
        past, grid = self._undecided or [], experience.board
        past.append(experience)
        if len(past) > MOST_UNDECIDED:
            self._undecided = None
        if (
            self._undecided is None
            or grid is None
            or not has_moved_in_ground(self.state.board, grid)
        ):
            return False
        self._undecided, dtype = None, self._dtype
        self._enter(grid.shape[2], is_layered=False)
        for event in past:
            if isinstance(event, Experience):
                self._see(event)
            else:
                self.reset(event)
        self._dtype = dtype
        return True

    def frozen(self) -> "CoreModel":
        """A copy whose `learn` follows the world's state and leaves the theory alone."""
        twin = copy.copy(self)
        twin._is_frozen, twin._student, twin._undecided, twin._guess = True, None, None, None
        if self._state is not None:
            twin._world, twin._memory = self._world.twin(), copy.copy(self._memory)
            twin._memory.steps = dict(self._memory.steps)
        return twin
