"""The steps that have been seen: as they came, and written out as frames for the learner."""

from typing import NamedTuple

import numpy as np

from .frames import write_outcome
from .kinds import Board
from .simulator import Simulator
from .tape import COLUMNS, END, PLANES, START, Numbers, Tape

MOST_BYTES = 2**27
"""Past this many bytes of frames, the older half of the history is forgotten."""


class Step(NamedTuple):
    """A real step, and the moves that are taken to have happened in it."""

    before: Board
    key: int
    after: Board
    script: Numbers


class _Reel:
    """A tape that grows."""

    def __init__(self, words: int) -> None:
        self._cells = np.zeros((0, PLANES, words), np.uint64)
        self._frames = np.zeros((0, COLUMNS), np.int64)
        self._size = self._count = 0

    @property
    def bytes(self) -> int:
        return self._cells[: self._size].nbytes

    def append(self, source: Tape) -> None:
        rows = source.frames.copy()
        cells = source.cells[rows[0, START] : rows[-1, END]]
        rows[:, START : END + 1] += self._size - rows[0, START]
        self._cells = _written(self._cells, self._size, cells)
        self._frames = _written(self._frames, self._count, rows)
        self._size, self._count = self._size + len(cells), self._count + len(rows)

    def tape(self, like: Tape) -> Tape:
        return like._replace(cells=self._cells, frames=self._frames[: self._count])


def _written(array: np.ndarray, start: int, rows: np.ndarray) -> np.ndarray:
    """An array with some rows put in it. It is replaced by a larger one if it has no room."""
    if (end := start + len(rows)) > len(array):
        larger = np.empty((2 * end, *array.shape[1:]), array.dtype)
        larger[:start] = array[:start]
        array = larger
    array[start:end] = rows
    return array


class History:
    """Some steps. To read them in another way, make a new history of them."""

    def __init__(self, simulator: Simulator, words: int) -> None:
        self._simulator, self.words = simulator, words
        self._ticks, self._changes = _Reel(words), _Reel(words)
        self._outcomes: dict[tuple[object, ...], Board] = {}
        self.steps: list[Step] = []

    @property
    def is_full(self) -> bool:
        return self._ticks.bytes + self._changes.bytes > MOST_BYTES

    @property
    def ticks(self) -> Tape:
        """The frames in which things may move."""
        return self._ticks.tape(self._simulator.ticks)

    @property
    def changes(self) -> Tape:
        """The frames in which things may change."""
        return self._changes.tape(self._simulator.ticks)

    def add(self, step: Step) -> None:
        """Keep a step, and write out its frames."""
        self._simulator.run(step.before, step.key, step.script)
        write_outcome(changes := self._simulator.changes, 0, step.after)
        self._ticks.append(self._simulator.ticks)
        self._changes.append(changes)
        self._outcomes[_situation(step.before, step.key)] = step.after
        self.steps.append(step)

    def outcome(self, board: Board, key: int) -> Board | None:
        """What came of a key on this very board, the last time."""
        return self._outcomes.get(_situation(board, key))


def _situation(board: Board, key: int) -> tuple[object, ...]:
    return board.shape, board.tobytes(), key
