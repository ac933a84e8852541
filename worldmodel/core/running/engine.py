"""Imagines steps by some laws."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...grids import Ending
from ..boards.board import COLUMNS, LOOK, Board, Cutter, Things
from ..boards.drawing import RIM, draw
from ..boards.records import with_room
from ..language.laws import Law
from ..language.words import Verb
from .program import Compiler
from .reel import Moment, Reel
from .step import judge, run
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
    """The looks that have been on a board, for which laws must know their results."""

    def __init__(self, compiler: Compiler) -> None:
        self.looks: list[int] = []
        self._catalogue, self._is_met = compiler.catalogue, np.zeros(0, bool)

    def add(self, things: Things) -> None:
        rows = self._catalogue.rows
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
        self.compiler, self.met, self._cutter = compiler, Met(compiler), cutter
        self._reel = Reel(compiler.catalogue)
        self._after, self._paints = (
            np.zeros((0, COLUMNS + 1), np.int32),
            np.zeros((0, RIM + 2), np.int32),
        )
        self.obey(())

    def obey(self, laws: Sequence[Law]) -> None:
        """Take up some laws."""
        self.laws, self._compiled_for = laws, -1
        self._judges = any(law.effect.stage == Verb.PAY for law in laws)

    def imagine(self, board: Board, moment: Moment) -> Guess:
        """What the laws alone expect."""
        reel, backdrop, catalogue = self._reel, board.backdrop, self.compiler.catalogue
        self.met.add(board.things)
        self.met.add(backdrop.patches)
        if self._compiled_for != len(self.met.looks):
            self._program = self.compiler.compile(self.laws, self.met.looks)
            self._compiled_for = len(self.met.looks)
        room = 2 * (len(board.things) + len(backdrop.patches)) + 8
        self._after, self._paints = (
            with_room(self._after, 0, room),
            with_room(self._paints, 0, room),
        )
        reel.rewind(backdrop)
        reel.begin(board, moment, MOST_TICKS)
        self._changes, count, painted = run(
            reel.tape, board.things, self._program, reel.fired, self._after, self._paints
        )
        if painted:
            pixels = backdrop.pixels.copy()
            draw(pixels, self._paints[:painted], catalogue.rows, catalogue.pixels, True)
            backdrop = self._cutter.cut(pixels, backdrop.lattice)
        after, ending, reward = self._after[:count], 0, 0
        if self._judges:
            reel.keep(self._changes)
            final = reel.finish(backdrop, after)
            ending, reward = judge(reel.tape, final, self._program, reel.fired)
        board = Board(backdrop, after[:, :COLUMNS].copy())
        return Guess(board, after[:, COLUMNS].copy(), Ending(ending), reward)

    def script(self) -> Small:
        """The moves of the last step, as rows (tick, thing, way)."""
        frames, ticks = self._reel.frames, self._changes - 1
        start, end = frames["things"][[0, ticks]]
        went = self._reel.things["went"][start:end].reshape(ticks, (end - start) // max(ticks, 1))
        moves = np.nonzero(went >= 0)
        return np.column_stack([*moves, went[moves]]).astype(np.int32)
