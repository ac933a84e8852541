"""Predicts a world's steps and learns from them, for as long as its grids are read in one way."""

import copy
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..cells import Cell
from ..exceptions.memory import Exceptions, Memo, Memory, Recollection
from ..grids import CLICK, Action, Ending, Ints
from ..language.bars import Readings
from ..language.laws import Law
from ..learning.sifting import Excuses
from ..reading.pictures import PictureReader
from ..theories.theory import Theory
from ..worlds.budgets import BarLearner, read_bars
from ..worlds.confidence import UNTRIED, TrackRecord, note_step, situation
from ..worlds.rereading import read_again
from ..worlds.state import Level, State
from ..worlds.world import Expectation, ModelWorld
from .likelihood import Reliability, log_closeness
from .mapping import Stitch, first_state, on_map, opening_of
from .steering import Steering
from .student import RealStep, Student

MOST_STARTS = 64
"""How many first grids and first states are kept. The oldest go first."""
NO_BOARD = "The model has seen no board yet. Call reset(frame) first."


class Faculties(NamedTuple):
    """What a model may use to explain its world."""

    templates: Sequence[Law]
    excuses: Excuses
    recalls: bool
    """Whether it keeps exceptions."""


class _Guess(NamedTuple):
    before: State
    action: Action
    by_law: Expectation
    recalled: Recollection

    @property
    def expected(self) -> Expectation:
        """By the whole theory, with its exceptions."""
        return self.recalled.outcome


class Reasoner:
    """Starts from a theory, and gives some cells the values from 0 up. It takes only grids and
    actions that have been checked."""

    def __init__(self, theory: Theory, faculties: Faculties, cells: Sequence[Cell]) -> None:
        self.theory = theory
        """That of `world`, with the exceptions and the latest names."""
        self.world = ModelWorld(theory)
        for cell in cells:
            self.world.catalogue.value(cell)
        self.state: State | None = None
        self.openings: tuple[State, ...] = ()
        self.keys: tuple[int, ...] = ()
        self.record: TrackRecord = {}
        self.steering, self._reliability = Steering(), Reliability()
        self._recalls, self._memory = faculties.recalls, Memory(theory.exceptions)
        self.student: Student | None = Student(self.world, faculties.templates, faculties.excuses)
        """None once it is frozen."""
        self._bars = BarLearner()
        self._guess: _Guess | None = None
        self._twin: ModelWorld | None = None

    @property
    def present(self) -> State:
        """The present state."""
        if self.state is None:
            raise RuntimeError(NO_BOARD)
        return self.state

    def begin(self, grid: Ints) -> None:
        """Begin a new board."""
        world = self.world
        if world.theory.window and grid.shape[:2] == world.theory.window.size:
            self.state = first_state(world, grid)
        else:
            state, level = world.begin(grid, world.setting(grid)), Level(grid, world.catalogue)
            self.state = self.placed(state, level)
        self.openings = (*self.openings[1 - MOST_STARTS :], self.state)
        if self.student:
            self.student.begin(self.state)

    def placed(self, state: State, level: Level, **changes: Any) -> State:
        """A state that the laws have given, as one of a level."""
        window = self.world.theory.window if level.is_map else None
        sprites = self.world.reader.sprites
        return replace(state, level=level, sprites=sprites, window=window, **changes)

    def current(self, state: State) -> State:
        """A state as it is now read."""
        is_read = state.sprites is self.world.reader.sprites
        if is_read and state.setting is self.present.setting:
            return state
        return read_again(self.world, state)

    def expect(self, state: State, action: Action) -> Expectation:
        """What the theory expects of a step, with its exceptions."""
        return self._imagine(state, action).expected

    def _imagine(self, state: State, action: Action) -> _Guess:
        if self._guess and self._guess.before is state and self._guess.action == action:
            return self._guess
        recalled = Recollection(by_law := self.world.imagine(state, action))
        if self._recalls:
            recalled = self._memory.recall(self.world, state, action, by_law)
        self._guess = _Guess(state, action, by_law, recalled)
        return self._guess

    def snapshot(self) -> ModelWorld:
        """A twin of the world, which later learning leaves alone."""
        if self._twin is None or self._twin.theory is not self.world.theory:
            self._twin = self.world.twin()
        return self._twin

    def log_likelihood(self, action: Action, grid: Ints) -> float:
        """The logarithm of the probability that an action leads to a grid."""
        state, world = self.present, self.world
        guess = self._imagine(state, action)
        expected, by_chance = guess.expected.state, 0.0
        if world.engine.has_chance and guess.expected is guess.by_law:
            real = self.recognise(state, action, grid)
            expected, by_chance = world.closest(state, action, (real.unrevealed or real).board)
        met = situation(world, self.steering.cast, state, action)
        view, values = self.placed(expected, state.level).view, world.catalogue.values
        doubt = self._reliability.doubt(self.record.get(met, UNTRIED))
        return by_chance + log_closeness(values(view), values(grid), doubt)

    def _separated(self, guess: _Guess, grid: Ints | None) -> tuple[Readings, Ints]:
        """The readings of the bars that a step's grid shows, and that grid with them unspent."""
        state = guess.by_law.state
        if grid is None or np.array_equal(state.grid, grid):
            return state.readings, state.board
        return read_bars(guess.before, grid, guess.before.level.first)

    def _recognised(self, guess: _Guess, readings: Readings, board: Ints) -> State:
        (state, action, by_law, _), world = guess, self.world
        after = world.after(state, action, board, world.read(state, action, by_law.state, board)[1])
        return self.placed(after, state.level, readings=readings)

    def recognise(self, state: State, action: Action, grid: Ints) -> State:
        """The state that a grid shows if an action led there from a state."""
        stitch = Stitch(self.world, state := self.current(state), RealStep(action, grid))
        guess = self._imagine(state, action)
        return stitch.finish(self._recognised(guess, *self._separated(guess, stitch.step.board)))

    def follow(self, action: Action, grid: Ints) -> None:
        """Follow the world to its next grid, and leave the theory alone."""
        self._arrive(state := self.recognise(self.present, action, grid))
        self._note_fronts(state)

    def _note_fronts(self, state: State) -> None:
        if isinstance(reader := self.world.reader, PictureReader):
            reader.note_fronts(state.board, state.reading.board, state.setting)

    def _arrive(self, state: State) -> None:
        self.state = state
        if state.unrevealed:
            self.openings = (*self.openings[:-1], opening_of(self.world, state))

    def review(self, action: Action, grid: Ints) -> None:
        """Follow a step, and note whether the theory predicts it."""
        before = self.present
        self.follow(action, grid)
        self._note(self._imagine(before, action), before, self.present.unrevealed or self.present)

    def _note(self, guess: _Guess, before: State, after: State, was_lucky: bool = False) -> None:
        """Take in what a step shows besides laws: what moves, and how far the laws are trusted."""
        key, things = guess.action.key, (before.reading.board.things, after.reading.board.things)
        self.keys = tuple(sorted({*self.keys, key} - {CLICK}))
        catalogue, theory = self.world.catalogue, self.world.theory
        self.steering = self.steering.after(catalogue, theory, things[0], key, things[1])
        met = situation(self.world, self.steering.cast, before, guess.action)
        was_allowed = was_lucky or np.array_equal(guess.expected.state.grid, after.grid)
        self._reliability = self._reliability.after(self.record.get(met, UNTRIED), was_allowed)
        was_lawful = was_lucky or np.array_equal(guess.by_law.state.board, after.board)
        note_step(self.record, met, was_lawful)

    def learn(self, step: RealStep) -> None:
        """Learn from a step as the world gave it."""
        step, world = step._replace(action=on_map(self.present, step.action)), self.world
        stitch = Stitch(world, self.present, step)
        if self.student and (window := stitch.revised_window()) != world.theory.window:
            world.theory = replace(world.theory, window=window)
            self.theory = replace(self.theory, window=window)
        self._see(stitch.step)
        learned = self.present
        self._arrive(state := stitch.finish(learned))
        if self.student and (state.unrevealed or state.moment != learned.moment):
            self.student.begin(state)

    def _see(self, experience: RealStep) -> None:
        state, world, action = self.present, self.world, experience.action
        guess, self._guess = self._imagine(state, action), None
        readings, board = self._separated(guess, experience.board)
        if experience.board is not None:
            self._memory.judge(guess.recalled, state, board)
        if not self.student:
            self.state = self._recognised(guess, readings, board)
            self._note_fronts(self.state)
            return
        earlier, by_law = world.theory, guess.by_law
        if experience.board is not None:
            experience = experience._replace(board=board)
        before, after = self.student.learn(state, by_law.state, experience)
        if experience.board is not None:
            world.theory = self._bars.learn(world.theory, state, action, readings, board)
        self.state = self.placed(after, state.level, readings=readings, counts=self._bars.counts)
        self._note(guess, before, self.state, self.student.was_lucky)
        past = before.past[-1:] if action.key in world.theory.undo else ()
        memo = Memo(
            self.placed(before, state.level, past=past),
            action,
            board,
            experience.ending,
            experience.reward,
        )
        # A loss may be the budget's, which a board's fingerprint leaves out.
        is_timed = experience.ending == Ending.LOSE and state.readings
        if self._recalls and not (is_timed or self.student.was_lucky):
            self._memory.add(memo, memo.agrees(by_law))
        if world.theory is not earlier or guess.expected is not by_law or not memo.agrees(by_law):
            exceptions = (
                Exceptions(self._memory, world.twin()) if self._recalls else self.theory.exceptions
            )
            self.theory = with_names_of(self.theory, replace(world.theory, exceptions=exceptions))

    def frozen(self) -> "Reasoner":
        """A copy that learns nothing."""
        twin = copy.copy(self)
        twin.student, twin._guess, twin.record = None, None, dict(self.record)
        twin.world, twin._memory = self.world.twin(), self._memory.copy()
        twin._take_own_setting()
        return twin

    def _take_own_setting(self) -> None:
        if (state := self.state) is not None:
            own = replace(state.setting) if state.window else self.world.setting(state.level.first)
            self.state = replace(state, setting=own)

    def __deepcopy__(self, memo: dict[int, Any]) -> "Reasoner":
        if self.student is None:
            return self.frozen()
        twin = memo[id(self)] = copy.copy(self)
        memo[id(self.world.cutter)] = self.world.cutter  # It goes with the catalogue.
        vars(twin).update(copy.deepcopy(vars(self) | {"_guess": None, "_twin": None}, memo))
        twin._take_own_setting()
        return twin


def with_names_of(named: Theory, theory: Theory) -> Theory:
    """A theory with the names of another."""
    return replace(theory, labels=named.labels, names=named.names)
