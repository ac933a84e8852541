"""Imagines steps by some laws."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..boards.board import COLUMNS, LOOK, Board, Things
from ..boards.cutting import Cutter
from ..boards.drawing import RIM, draw
from ..boards.records import with_room
from ..grids import Ending
from ..language.counts import CountStates
from ..language.laws import Law, counts_of, has_chance
from ..language.words import Verb
from .counting import count_step, counts_that_hold
from .dice import LIKELIEST
from .program import Compiler, Program
from .reel import Moment, Reel
from .step import judge, run
from .tallies import changes_between, laid_out, tallies_of
from .tape import MOST_TICKS, Small

LARGEST_MET = 256
"""Laws work out new looks only from patches of at most so many pixels."""


class Guess(NamedTuple):
    """What the laws expect of a step."""

    board: Board
    origins: Small
    """For each thing, its number before the step, or -1."""
    ending: Ending
    reward: int


class Met:
    """The looks that have been on a board, and some laws that are compiled for them."""

    def __init__(self, compiler: Compiler) -> None:
        self.looks: list[int] = []
        self.compiler, self._is_met = compiler, np.zeros(0, bool)
        self.obey(())

    def obey(self, laws: Sequence[Law]) -> None:
        """Take up some laws."""
        self._laws, self._compiled_for = laws, -1

    def program(self) -> Program:
        """The laws' tables, which have results for every look that has been met."""
        if self._compiled_for != len(self.looks):
            self._program = self.compiler.compile(self._laws, self.looks)
            self._compiled_for = len(self.looks)
        return self._program

    def add(self, things: Things) -> None:
        rows = self.compiler.catalogue.rows
        self._is_met = with_room(self._is_met, len(self._is_met), len(rows))
        if not self._is_met[things[:, LOOK]].all():
            new = np.unique(things[~self._is_met[things[:, LOOK]], LOOK])
            self._is_met[new] = True
            is_square = (
                rows["area"][new] == np.maximum(rows["height"][new], rows["width"][new]) ** 2
            )
            is_small = is_square & (rows["area"][new] <= LARGEST_MET)
            self.looks += new[(rows["layer"][new] > 0) | is_small].tolist()


class Engine:
    """Holds the last step that it has imagined, until it imagines the next."""

    def __init__(self, compiler: Compiler, cutter: Cutter) -> None:
        self.met, self._cutter = Met(compiler), cutter
        self._reel = Reel(compiler.catalogue)
        self._after, self._paints = (
            np.zeros((0, COLUMNS + 1), np.int32),
            np.zeros((0, RIM + 2), np.int32),
        )
        self.obey(())

    @property
    def compiler(self) -> Compiler:
        return self.met.compiler

    @property
    def dice(self) -> np.void:
        """The draws of the last step, and the wishes for the next."""
        return self._reel.dice[0]

    def obey(self, laws: Sequence[Law]) -> None:
        """Take up some laws."""
        self.laws, self.counts = laws, counts_of(laws)
        self.met.obey(laws)
        self._judges = any(law.effect.stage == Verb.PAY for law in laws)
        self.has_chance = has_chance(laws)

    def tallied(self, tallies: CountStates, key: int, before: Board, after: Board) -> CountStates:
        """The tallies of the laws' counts, after a step from one board to another."""
        if not self.counts:
            return ()
        numbers = laid_out(self.counts, tallies)
        changes = changes_between(self.compiler.catalogue, before, after)
        count_step(self.met.program().counts, numbers, int(key), changes)
        return tallies_of(self.counts, numbers)

    def _note_counts(self, frame: int, tallies: CountStates) -> None:
        bits = counts_that_hold(self.met.program().counts, laid_out(self.counts, tallies))
        self._reel.frames["counts"][frame] = bits

    def imagine(self, board: Board, moment: Moment, seed: int = LIKELIEST) -> Guess:
        """What the laws alone expect or, given a seed, one thing that they allow."""
        reel, backdrop, catalogue = self._reel, board.backdrop, self.compiler.catalogue
        self.met.add(board.things)
        self.met.add(backdrop.patches)
        program = self.met.program()
        room = 2 * (len(board.things) + len(backdrop.patches)) + 8
        self._after, self._paints = (
            with_room(self._after, 0, room),
            with_room(self._paints, 0, room),
        )
        reel.rewind(backdrop)
        reel.begin(board, moment, MOST_TICKS)
        if self.counts:
            self._note_counts(0, moment.tallies)
        if self.has_chance:
            self.dice["seed"] = seed
        self._changes, count, painted = run(
            reel.tape, board.things, program, reel.fired, self._after, self._paints
        )
        if painted:
            pixels = backdrop.pixels.copy()
            draw(pixels, self._paints[:painted], catalogue.rows, catalogue.pixels, True)
            backdrop = self._cutter.cut(pixels, backdrop.lattice)
        after, ending, reward = self._after[:count], 0, 0
        result = Board(backdrop, after[:, :COLUMNS].copy())
        if self._judges:
            reel.keep(self._changes)
            final = reel.finish(backdrop, after)
            if self.counts:
                self._note_counts(final, self.tallied(moment.tallies, moment.key, board, result))
            ending, reward = judge(reel.tape, final, program, reel.fired)
        return Guess(result, after[:, COLUMNS].copy(), Ending(ending), reward)

    def script(self) -> Small:
        """The moves of the last step, as rows (tick, thing, way)."""
        frames, ticks = self._reel.frames, self._changes - 1
        start, end = frames["things"][[0, ticks]]
        went = self._reel.things["went"][start:end].reshape(ticks, (end - start) // max(ticks, 1))
        moves = np.nonzero(went >= 0)
        return np.column_stack([*moves, went[moves]]).astype(np.int32)
