"""One stage of a step as the learner sees it: its history, and what can be asked of that."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..grids import Ints, Mask
from ..language.expressions import Expression
from ..language.laws import Law
from ..language.program import expression_code
from . import evidence
from .history import ROWS, History
from .settings import SETTINGS

MOST_LAWS = 4096
"""The most laws of one stage. The learner keeps far fewer, but a user may write more."""


class Examples(NamedTuple):
    """Past rows on which an effect is right, and on which it is wrong, the latest first."""

    positives: Ints
    negatives: Ints
    fresh: Ints
    """The positives whose change the laws miss."""
    explained: Ints

    @classmethod
    def of(cls, rows: Ints, verdicts: Ints) -> "Examples":
        """Rows sorted by their verdicts."""
        fresh, explained = (rows[verdicts == v] for v in (evidence.FRESH, evidence.EXPLAINED))
        overruled = (verdicts < evidence.WRONG) & (-verdicts <= (len(fresh) + len(explained)) // 2)
        return cls(rows[verdicts > 0], rows[(verdicts < 0) & ~overruled], fresh, explained)


class Explanation(NamedTuple):
    """An effect that, applied to a row of the step in hand, may bring about a change."""

    row: int
    effect: Expression


def steps_in(rows: Ints) -> set[int]:
    """The slots that past rows lie in."""
    return set((rows // ROWS).tolist())


def among(rows: Ints, others: set[int] | Ints) -> Mask:
    """Which rows are among some others. For so few, it is far quicker than `np.isin`."""
    known = others if isinstance(others, set) else set(others.tolist())
    return np.fromiter(map(known.__contains__, rows.tolist()), bool, len(rows))


def code_of(laws: Sequence[Law]) -> Ints:
    """Laws compiled end to end."""
    return np.concatenate([np.empty(0, np.int64), *(law.code for law in laws)])


class Stage:
    """Runs the compiled passes of `evidence` over one history."""

    def __init__(self, capacity: int) -> None:
        self.history = History(capacity)
        self._scratch = np.zeros((4, MOST_LAWS), np.int64)

    def record(self, tables: np.ndarray) -> int:
        """Add an array of one table to the history, and give its slot."""
        slot = self.history.add(tables)
        evidence.find_active(self.history.tables[slot])
        return slot

    def try_laws(self, slot: int, laws: Sequence[Law]) -> list[int]:
        """For each law, whether it was right (1), wrong (-1) or silent in a step."""
        out, table = np.zeros(len(laws), np.int64), self.history.tables[slot]
        evidence.try_laws(table, code_of(laws), self._scratch[0], out)
        verdicts = zip(laws, out.tolist(), strict=True)
        return [0 if evidence.WRONG > v >= -law.held else max(v, -1) for law, v in verdicts]

    def errors(self, laws: Sequence[Law]) -> Callable[..., int]:
        """A function of a slot, and maybe of the index of a law to leave out, that gives how much
        the laws leave wrong in that step. What they miss is noted in its table, and makes an effect
        that brings it about `fresh`."""
        code, tables = code_of(laws), self.history.tables
        self._scratch[3, : len(laws)] = [min(law.held, 2**14) for law in laws]
        return lambda slot, skipped=-1: evidence.errors(
            tables[slot], code, skipped + 1, self._scratch
        )

    def gain(self, slot: int, explanation: Explanation, region: Mask | None) -> tuple[int, int]:
        """How much an explanation gets right, or -1 if it is wrong, and how much in a region."""
        table, (row, effect) = self.history.tables[slot], explanation
        if region is not None:
            return evidence.corrected(table, expression_code(effect), row, region)
        gain = min(evidence.verdict(table, expression_code(effect), 0, row), 1)
        return gain, gain

    def similar(self, row: int, most: int) -> Ints:
        """The latest past rows that resemble one, and that took part in a change."""
        out = np.empty(most, np.int64)
        return out[: evidence.similar(self.history.tables, self.history.order, row, out)]

    def examples(self, effect: Expression, rows: Ints) -> Examples:
        """Sort past rows by an effect's verdict."""
        out = np.empty(len(rows), np.int64)
        evidence.verdicts(self.history.tables, expression_code(effect), rows, out)
        return Examples.of(rows, out)

    def check(self, law: Law, most: int = SETTINGS.most_checked) -> Examples:
        """The past rows that a law selects."""
        history, out = self.history, np.empty((most, 2), np.int64)
        count = evidence.check(history.tables, history.order, law.code, self._scratch[0], out)
        return Examples.of(*out[:count].T)
