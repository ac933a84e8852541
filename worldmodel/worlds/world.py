"""A world as a theory has it: its boards are read, and its steps are imagined."""

import copy
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..boards.board import Board, with_hidden
from ..boards.catalogue import Catalogue
from ..boards.cutting import Cutter
from ..grids import CLICK, Action, Ending, Ints
from ..language.words import NO_WAY, Verb
from ..reading.layers import LayerReader
from ..reading.pictures import PictureReader
from ..reading.settings import Reading, Setting
from ..reading.stacks import StackReader
from ..recency import remember
from ..running.dice import LIKELIEST, MOST_DRAWS
from ..running.engine import Engine, Guess
from ..running.holding import held_after
from ..running.outcomes import MOST_COURSES, Courses
from ..running.program import Compiler
from ..running.reel import Moment
from ..theories.theory import Theory
from .budgets import actions_left, advanced, first_readings, occasion_of
from .state import State

MOST_SETTINGS, UNDO_DEPTH = 64, 32


class Expectation(NamedTuple):
    """An imagined step."""

    state: State
    ending: Ending
    reward: int
    """In millionths."""


class ModelWorld:
    """Runs one theory."""

    def __init__(self, theory: Theory) -> None:
        unknown = theory.window.unseen if theory.window else None
        is_stacked = theory.stack is not None
        self.catalogue = Catalogue(theory.channels, theory.is_layered, unknown, is_stacked)
        self.cutter, self.theory = Cutter(self.catalogue), theory
        self.engine = Engine(Compiler(self.catalogue, theory.facings), self.cutter)
        self.engine.obey(theory.laws)
        reader = StackReader if is_stacked else LayerReader if theory.is_layered else PictureReader
        self.reader = reader(self.catalogue, self.cutter, theory.sprites)
        if isinstance(self.reader, StackReader):
            self.reader.order = theory.stack or ()
        self._settings: dict[tuple[object, ...], Setting] = {}
        self._levels = 0

    def twin(self) -> "ModelWorld":
        """A copy that the original's later learning leaves alone. They share a catalogue."""
        twin = copy.copy(self)
        twin.reader, twin.engine = copy.copy(self.reader), Engine(self.engine.compiler, self.cutter)
        twin.engine.obey(self.engine.laws)
        twin._settings = {name: replace(setting) for name, setting in self._settings.items()}
        return twin

    def setting(self, grid: Ints) -> Setting:
        """The level that begins with a grid."""
        name = grid.shape, grid.tobytes()
        if (setting := self._settings.get(name)) is None:
            self._levels += 1
            setting = self.reader.setting(grid, self._levels, self.theory.stride)
            setting.stride = setting.scale * self.theory.stride_cells or setting.stride
            if any(law.effect.verb == Verb.MOVE for law in self.theory.laws):
                setting.spacing = 0  # With no stride, these laws move things by their own size.
        return remember(self._settings, name, setting, MOST_SETTINGS)

    def begin(self, grid: Ints, setting: Setting) -> State:
        """The state of a new board."""
        moment = Moment(level=setting.level, ground=setting.ground)
        readings = first_readings(self.theory.gauges, grid)
        return State(grid, self.reader.first(grid, setting), setting, moment, readings)

    def moment(self, state: State, action: Action) -> Moment:
        """All that the laws know of a step besides its board."""
        pointed, setting = dict(self.theory.arrows).get(action.key, NO_WAY), state.setting
        given = action.key, pointed, action.y, action.x, actions_left(self.theory.gauges, state)
        return Moment(
            setting.step, setting.floor, self.theory.is_layered, *given, *state.moment.hidden
        )

    def imagine(self, state: State, action: Action, seed: int = LIKELIEST) -> Expectation:
        """What the laws alone expect or, given a seed, one thing that they allow."""
        if action.key in self.theory.undo:
            board, reading = state.past[-1] if state.past else (state.board, state.reading)
            return Expectation(self.after(state, action, board, reading), Ending.NONE, 0)
        guess = self.engine.imagine(state.reading.board, self.moment(state, action), seed)
        return Expectation(self._shown(state, action, guess.board), guess.ending, guess.reward)

    def _shown(self, state: State, action: Action, board: Board) -> State:
        reading = Reading(board, state.reading.is_guessed)
        return self.after(state, action, self.reader.write(board, state.setting), reading)

    def _courses(self, state: State, action: Action, board: Ints) -> Courses:
        """The courses of a step that has led to a grid."""

        def misses(guess: Guess) -> int:
            return int(np.count_nonzero(self.reader.write(guess.board, state.setting) != board))

        return Courses(self.engine, state.reading.board, self.moment(state, action), misses)

    def closest(self, state: State, action: Action, board: Ints) -> tuple[State, float]:
        """The next state that the laws allow which is most like a real grid, and the logarithm of
        its probability."""
        if action.key in self.theory.undo:
            return self.imagine(state, action).state, 0.0
        courses = self._courses(state, action, board)
        course = courses.closest(MOST_DRAWS)
        return self._shown(state, action, course.guess.board), courses.log_probability(course)

    def allows(
        self, state: State, action: Action, board: Ints, ending: Ending, reward: int
    ) -> bool:
        """Whether the laws of chance can take a step to a grid, an ending and a reward."""
        if action.key in self.theory.undo or not self.engine.has_chance:
            return False
        course = self._courses(state, action, board).closest(MOST_COURSES)
        return not course.misses and course.guess[2:] == (ending, reward)

    def read(
        self, state: State, action: Action, guess: State, board: Ints, learns: bool = False
    ) -> tuple[Board, Reading]:
        """The next reading, and the board before it with any ground that the step has bared."""
        expected, moment = guess.reading.board, self.moment(state, action)
        is_foreseen = np.array_equal(guess.board, board)
        before, reading = self.reader.follow(
            None if is_foreseen else board, state.reading, expected, state.setting, moment, learns
        )
        if is_foreseen or learns:
            return before, reading
        things = with_hidden(reading.board.things, before.things, expected.things)
        return before, reading._replace(board=reading.board._replace(things=things))

    def after(self, state: State, action: Action, board: Ints, reading: Reading) -> State:
        """The state that follows another, given its board."""
        changed, old = not np.array_equal(board, state.board), state.moment
        picked = (
            (action.y, action.x) if changed and action.key == CLICK else (old.pick_y, old.pick_x)
        )
        hidden = {
            "last_key": action.key,
            "clock": old.clock + 1,
            "held": self._held(state, reading.board),
            "tallies": self.engine.tallied(
                old.tallies, action.key, state.reading.board, reading.board
            ),
        }
        past = state.past
        if action.key in self.theory.undo:
            past = past[:-1]
        elif changed:
            past = (*past[1 - UNDO_DEPTH :], (state.board, state.reading))
        bars = {}, {}
        if state.readings:
            bars = advanced(
                self.theory.gauges, state, occasion_of(self.theory, state, action, changed)
            )
        return State(
            board,
            reading,
            state.setting,
            Moment(
                pick_y=picked[0], pick_x=picked[1], **hidden, level=old.level, ground=old.ground
            ),
            *bars,
            past,
        )

    def _held(self, state: State, board: Board) -> int:
        """The look that is in hand once a state's board has become another."""
        (old, things), held = state.reading.board, int(state.moment.held)
        if old is board.backdrop:
            return held
        backdrop = old.pixels.flatten(), old.owners.ravel(), old.patches
        new, areas = board.backdrop.pixels.flatten(), np.empty(len(old.patches), np.int32)
        both, floor = (things, board.things), int(state.setting.floor)
        return held_after(self.catalogue.rows, backdrop, new, both, floor, held, areas)
