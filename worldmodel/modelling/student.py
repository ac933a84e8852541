"""Learns from real steps: how to read them, and then their laws."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, TypeGuard

import numpy as np

from ..boards.board import Board
from ..grids import CLICK, Action, Ending, Ints
from ..language.laws import Law
from ..learning.learner import Learner
from ..learning.sifting import Excuses
from ..reading.discovery import Discoverer, Seen
from ..reading.pictures import PictureReader, has_scrolled
from ..reading.settings import Reading, Setting
from ..reading.stacks import StackReader
from ..running.reel import Moment
from ..worlds.state import State
from ..worlds.world import ModelWorld

MOST_READ_AGAIN, MOST_PIXELS = 600, 150 * 64 * 64
"""When the reading changes, the boards that began within so many steps, and so many pixels, are
read again. So is the present one, unless it has had `MOST_KEPT` steps."""
MOST_KEPT = 400
MOST_DISCOVERIES = 4
FEWEST_UNDOINGS = 3
"""A key undoes once it has gone back more than so often. Each other change costs it as much."""


class RealStep(NamedTuple):
    """A real step, as it came."""

    action: Action
    board: Ints | None
    """None if a level has ended unseen."""
    ending: Ending = Ending.NONE
    reward: int = 0


class _Life(NamedTuple):
    first: Ints
    setting: Setting
    moment: Moment
    steps_before: int
    experiences: list[RealStep]


def _is_followed(board: Ints | None, state: State) -> TypeGuard[Ints]:
    """Whether a step's outcome was seen, and shows what has become of each thing."""
    return board is not None and not has_scrolled(state.board, board, state.setting)


class Student:
    """Revises a world's theory."""

    def __init__(self, world: ModelWorld, templates: Sequence[Law], excuses: Excuses) -> None:
        self._world, theory = world, world.theory
        self._learner = Learner(world.engine, dict(theory.arrows), templates, excuses)
        self._lives: list[_Life] = []
        self._undoings = Counter[int]()
        reader = world.reader
        self._discoverer = (
            Discoverer(world.catalogue, reader) if isinstance(reader, PictureReader) else None
        )

    @property
    def was_lucky(self) -> bool:
        """Whether chance explains the last step, which the laws did not expect."""
        return self._learner.was_lucky

    def begin(self, state: State) -> None:
        """Note that a new board begins, or that the next step starts from another state than the
        last has led to."""
        most = min(MOST_READ_AGAIN, MOST_PIXELS // state.board.size)
        while sum(len(life.experiences) + 1 for life in self._lives) > most:
            del self._lives[0]
        life = _Life(state.board, state.setting, state.moment, self._learner.count, [])
        self._lives.append(life)

    def learn(self, state: State, guess: State, experience: RealStep) -> tuple[State, State]:
        """Learn from a step. Gives the states before and after it, as they are now read."""
        world, (action, board, *_) = self._world, experience
        if self._lives and len(self._lives[-1].experiences) == MOST_KEPT:
            self._lives = []
        if self._lives:
            self._lives[-1].experiences.append(experience)
        undo, sprites = world.theory.undo, len(world.reader.sprites)
        before, reading = self._read(state, guess, experience)
        if world.theory.undo != undo:
            self._learner.forget_keys(world.theory.undo)
        has_new_cell = state.setting.lattice.pitch == 1 and len(world.reader.sprites) > sprites
        is_new = has_new_cell or world.theory.undo != undo
        is_new |= _is_followed(board, state) and self._changes_its_mind(
            state, action, Seen(state.board, before), Seen(board, reading.board)
        )
        if is_new and self._lives:
            state, after = self._read_again(by_laws=not (has_new_cell and world.catalogue.channels))
        else:
            state, after = self._observe(state, experience, before, reading)
        self._learner.revise()
        if (tallies := self._learner.tallies) != after.moment.tallies:
            after = replace(after, moment=after.moment._replace(tallies=tallies))
        knows_cells = any(sprite.in_cells for sprite in world.theory.sprites)
        pitch = state.setting.lattice.pitch
        has_own_scale = pitch > 1 or world.theory.is_layered or (pitch == 1 and knows_cells)
        found = {"laws": (*world.engine.laws,), "facings": world.engine.compiler.facings}
        found |= {
            "arrows": tuple(sorted(self._learner.arrows.items())),
            "sprites": world.reader.sprites,
        }
        if isinstance(world.reader, StackReader):
            found["stack"] = world.reader.order
        found["stride"] = world.theory.stride if has_own_scale else state.setting.stride
        if any(getattr(world.theory, name) != part for name, part in found.items()):
            world.theory = replace(world.theory, **found)
        return state, after

    def _read(self, state: State, guess: State, experience: RealStep) -> tuple[Board, Reading]:
        board = guess.board if experience.board is None else experience.board
        if experience.action.key != CLICK and state.past and not np.array_equal(board, state.board):
            self._note_undoing(experience.action.key, state, guess, board)
        return self._world.read(state, experience.action, guess, board, learns=True)

    def _note_undoing(self, key: int, state: State, guess: State, board: Ints) -> None:
        world, undo = self._world, self._world.theory.undo
        if key not in undo and state.moment.last_key == key:
            return  # Until the key is known, what it does twice is not in the state's past.
        goes_back = np.array_equal(board, state.past[-1][0])
        is_telling = key in undo or not np.array_equal(board, guess.board)
        # To take back a change of one cell is no more than to turn, or to switch, the other way.
        is_telling &= int(np.atleast_3d(board != state.board).any(axis=2).sum()) > 1
        self._undoings[key] += is_telling if goes_back else -FEWEST_UNDOINGS
        if abs(self._undoings[key]) > FEWEST_UNDOINGS and goes_back == (self._undoings[key] > 0):
            keys = {*undo, key} if goes_back else {*undo} - {key}
            if keys != {*undo}:
                world.theory = replace(world.theory, undo=(*sorted(keys),))

    def _changes_its_mind(self, state: State, action: Action, before: Seen, after: Seen) -> bool:
        """Whether a step has changed the sprites or the length of a move."""
        world, discoverer, is_new = self._world, self._discoverer, False
        if discoverer is None or action.key in world.theory.undo or self._learner.is_in_debt:
            return False
        moment, setting = world.moment(state, action), state.setting
        for _ in range(MOST_DISCOVERIES):
            if before.board.backdrop is after.board.backdrop or not discoverer.discover(
                before, after, setting, moment
            ):
                break
            is_new, first = True, world.reader.first(before.grid, setting)
            earlier, reading = world.reader.follow(
                after.grid, first, first.board, setting, moment, True
            )
            before, after = Seen(before.grid, earlier), Seen(after.grid, reading.board)
        if is_new and self._lives:
            life = self._lives[-1]
            grids = [life.first, *(e.board for e in life.experiences if e.board is not None)]
            discoverer.look_back(grids, setting)
        elif before.board.backdrop is not after.board.backdrop:
            is_new |= discoverer.look_back([before.grid, after.grid], setting)
        is_new |= setting.note_strides(world.catalogue, before.board.things, after.board.things)
        return is_new or discoverer.refute(before.board, after.board)

    def _observe(
        self, state: State, experience: RealStep, before: Board, reading: Reading
    ) -> tuple[State, State]:
        world, (action, board, ending, reward) = self._world, experience
        if before is not state.reading.board:
            state = replace(state, reading=state.reading._replace(board=before))
        if action.key not in world.theory.undo:
            step = before, world.moment(state, action), reading.board, ending, reward
            reading = reading._replace(
                board=self._learner.observe(*step, is_seen=_is_followed(board, state))
            )
        return state, world.after(state, action, state.board if board is None else board, reading)

    def _read_again(self, by_laws: bool) -> tuple[State, State]:
        """Go over the latest boards, and give the last two states. Laws that took a new sprite of
        one cell for paint would make it paint again, so the reading need not go `by_laws`."""
        world, lives, states = self._world, self._lives, list[State]()
        self._learner.forget_since(lives[0].steps_before)
        self._lives = []
        for life in lives:
            self._lives.append(life._replace(steps_before=self._learner.count))
            states = [replace(world.begin(life.first, life.setting), moment=life.moment)]
            for experience in life.experiences:
                state, action = states[-1], experience.action
                is_guided = by_laws or experience.board is None
                guess = world.imagine(state, action).state if is_guided else state
                board = guess.board if experience.board is None else experience.board
                before, reading = world.read(state, action, guess, board, learns=True)
                states = [*self._observe(state, experience, before, reading)]
        return states[0], states[1]
