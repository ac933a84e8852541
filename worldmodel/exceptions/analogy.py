"""Chooses between the laws, an analogy with an exception, and no change, by their records."""

import copy
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..grids import CLICK, Action, Ints
from ..worlds.state import State
from .library import Candidates, PrecedentIndex
from .placing import marks_of

MOST_TRIED = 8
TRUSTED = 0.9
"""While the laws' record for an action is above this, no analogy is looked for."""
LAW_MEMORY, SORT_MEMORY = 0.6, 0.9
"""How much of a record is left after one more step: an action's, and that of a sort of analogy."""
ODDS = {
    "hits": 1.1,
    "misses": -0.9,
    "agrees": 1.4,
    "unlike": -3.1,
    "unlike_rim": -2.3,
    "missing": -6.1,
    "remote": -0.9,
    "is_turned": -1.1,
    "is_reversed": -0.4,
    "same_level": 0.6,
    "is_click": 0.5,
    "other_colour": -0.6,
    "same_button": -0.6,
    "astray": -1.0,
    "is_astray": 3.2,
    "button_astray": 2.3,
}
LAW_ODDS, IDLE_ODDS = (-2.5, 3.7, 1.3), (-2.3, 1.9)
"""The log odds that an analogy is right are the sum of its features times `ODDS`. Those of the
laws, and of nothing happening, are a constant plus a factor times their record for the action and,
for the laws, in all. All were fitted by maximum likelihood on the design games."""


class Analogy(NamedTuple):
    """What the precedents say of one step."""

    cause: Hashable
    """The key, and the colour that is clicked."""
    law_mark: float
    """The mark of the change that the laws expect."""
    before: Ints
    """The values of the board before the step."""
    marks: dict[Hashable, float]
    """For each sort of analogy, the mark of the change that its best one expects."""
    board: Ints | None = None
    """The board to expect, unless the laws are likelier to be right."""


def _mark(old: Ints, new: Ints) -> float:
    """The mark of the change between two boards' values."""
    return 0.0 if new is old else float((marks_of(old.shape) * (new - old)).sum())


def _values(state: State, board: Ints, old: Ints) -> Ints:
    """A later board's values, given the state's own."""
    return old if np.array_equal(board, state.board) else state.level.catalogue.values(board)


class Analogist:
    """Holds the precedents, and the records by which it chooses."""

    def __init__(self) -> None:
        self.library = PrecedentIndex()
        self._overall = 1.0
        self._laws: dict[Hashable, float] = {}
        """How often the laws have lately been right: in all, and for each cause."""
        self._idle: dict[Hashable, float] = {}
        """How often each cause has lately changed nothing."""
        self._sorts: dict[Hashable, tuple[float, float]] = {}
        """How often each sort of analogy has lately been right, and wrong."""

    def copy(self) -> "Analogist":
        twin = copy.copy(self)
        twin._laws, twin._idle, twin._sorts = dict(self._laws), dict(self._idle), dict(self._sorts)
        return twin

    def consult(
        self,
        state: State,
        action: Action,
        arrows: Mapping[int, int],
        by_law: Ints,
        stands: Callable[[Hashable], bool] | None,
    ) -> Analogy:
        """Weigh the precedents against the board that is expected `by_law`. One counts only while
        its exception `stands`, and with None the laws are not to be overruled."""
        clicked = state.board[action.y, action.x].tobytes() if action.key == CLICK else None
        old = state.level.catalogue.values(state.board)
        new = _values(state, by_law, old)
        cause, law_mark = (action.key, clicked), _mark(old, new)
        record = self._laws.get((cause, law_mark == 0), self._overall)
        if record > TRUSTED or not self.library.entries:
            return Analogy(cause, law_mark, old, {})
        candidates = self.library.candidates(state, old, action, arrows)
        marks, key = candidates.fits["mark"], None if action.key in arrows else action.key
        sorts = [(key, sort) for sort in candidates.sorts.tolist()]
        odds = self._odds(candidates, sorts, law_mark)
        order = odds.argsort(kind="stable").tolist()
        analogy = Analogy(cause, law_mark, old, {sorts[row]: float(marks[row]) for row in order})
        if stands is None:
            return analogy
        by_laws = np.dot(LAW_ODDS, (1, record, self._overall))
        idle = IDLE_ODDS[0] + IDLE_ODDS[1] * self._idle.get(cause, 0.5) if law_mark else -np.inf
        values = np.where(marks_of(old.shape), old, new)  # Only the laws foresee the rim.
        for row in order[::-1][:MOST_TRIED]:
            if odds[row] <= max(by_laws, idle):
                break
            if marks[row] == law_mark:
                return analogy
            if stands(self.library.source(candidates, row)):
                self.library.carry_out(candidates, row, values)
                return analogy._replace(board=state.level.catalogue.grid(values))
        if idle > by_laws:
            return analogy._replace(board=state.level.catalogue.grid(values))
        return analogy

    def _odds(
        self, candidates: Candidates, sorts: Sequence[Hashable], law_mark: float
    ) -> np.ndarray:
        counts = np.reshape([self._sorts.get(sort, (0, 0)) for sort in sorts], (-1, 2))
        hits, misses = np.log2(1 + counts.T)
        features = {"hits": hits, "misses": misses, "agrees": candidates.fits["mark"] == law_mark}
        features |= candidates.features
        return np.dot([*ODDS.values()], [features[name] for name in ODDS])

    def learn(self, analogy: Analogy, state: State, board: Ints) -> None:
        """Note who was right about a step from a state, which has led to a board."""
        mark = _mark(analogy.before, _values(state, board, analogy.before))
        name = analogy.cause, analogy.law_mark == 0
        self._laws[name] = _moved(self._laws.get(name, self._overall), mark == analogy.law_mark)
        self._overall = _moved(self._overall, mark == analogy.law_mark)
        self._idle[analogy.cause] = _moved(self._idle.get(analogy.cause, 0.5), mark == 0)
        for sort, expected in analogy.marks.items():
            hits, misses = (SORT_MEMORY * count for count in self._sorts.get(sort, (0, 0)))
            self._sorts[sort] = hits + (expected == mark), misses + (expected != mark)


def _moved(record: float, is_right: bool) -> float:
    return LAW_MEMORY * record + (1 - LAW_MEMORY) * is_right
