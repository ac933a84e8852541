"""Runs steps by some laws, on a tape of its own."""

from collections.abc import Sequence

import numpy as np

from .frames import read_board
from .kinds import Board, Kinds
from .language import MOST_KEYS, NO_WAY, Law
from .program import compile_laws
from .step import MOST_TICKS, run
from .tape import AFTER, COLUMNS, END, PLANES, WENT, Numbers, Tape, frame_size

LONGEST_SIDE = 128
NO_SCRIPT = np.zeros((0, 4), np.int64)


class Simulator:
    """Holds the last step that it has run, until it runs the next."""

    def __init__(self, kinds: Kinds) -> None:
        self._kinds, self.arrows = kinds, np.full(MOST_KEYS, NO_WAY)
        self._make_room(0)
        self.obey([])

    def obey(self, laws: Sequence[Law]) -> None:
        """Take up some laws, and any kinds that are new."""
        self._program = compile_laws(laws, self._kinds)
        self._tape = self._tape._replace(layers=self._kinds.of_layers)
        if self._tape.cells.shape[2] != self._kinds.words:
            self._make_room(self._room)

    def _make_room(self, cells: int) -> None:
        frames, self._room = MOST_TICKS + 2, cells
        self._tape = Tape(
            cells=np.empty((frames * cells, PLANES, self._kinds.words), np.uint64),
            frames=np.zeros((frames, COLUMNS), np.int64),
            layers=self._kinds.of_layers,
            arrows=self.arrows,
            places=np.zeros(LONGEST_SIDE + 1, np.int64),
            fired=np.zeros(4 * cells, np.int64),
        )

    def run(self, board: Board, key: int, script: Numbers | None = None) -> None:
        """Run a step. Its moves are the laws', or else the rows (tick, cell, way, layer)."""
        if (cells := frame_size(*board.shape[:2])) > self._room:
            self._make_room(cells)
        scripted, self._shape = script is not None, board.shape
        rows = NO_SCRIPT if script is None else script
        self._frames = run(self._tape, board, key, self._program, rows, scripted)

    @property
    def ticks(self) -> Tape:
        """The step's frames in which things may move."""
        return self._tape._replace(frames=self._tape.frames[: self._frames - 1])

    @property
    def changes(self) -> Tape:
        """The step's last frame, in which things may change."""
        return self._tape._replace(frames=self._tape.frames[self._frames - 1 : self._frames])

    def board(self, plane: int = AFTER) -> Board:
        """What the step's last frame holds: by default, the board that it leaves."""
        board = np.empty(self._shape, np.int16)
        read_board(self._tape, self._frames - 1, plane, board)
        return board

    def script(self) -> Numbers:
        """The moves that the step has made."""
        size = self._tape.frames[0, END]
        went = self._tape.cells[: (self._frames - 2) * size, WENT:]
        cells, ways = np.nonzero(went.any(axis=2))
        which, layers = np.nonzero((went[cells, ways][:, None] & self._tape.layers).any(axis=2))
        rows = np.stack([*np.divmod(cells[which], size), ways[which], layers], axis=1)
        return rows[rows[:, 1] > 0]  # A frame's first cell is its summary.
