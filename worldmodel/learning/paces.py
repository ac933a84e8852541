"""Find the hidden counter behind one bar on one level, by letting every likely pace compete."""

from collections import deque
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from ..compiled import kernel
from ..grids import VALUES, Ints
from ..language import gauges
from ..language.bars import Bar
from ..language.gauges import (
    ALWAYS,
    ARROW,
    NEVER,
    OTHER,
    POINTER,
    UNDO,
    UNLESS_INERT,
    WHEN_CHANGING,
    Pace,
    advance,
)

WRONG_READING_COST = 9.0
"""What a wrong reading costs a pace: enough to outweigh most of its prior."""
MOST_WRONG_READINGS = 4.2
"""A pace that falls so many wrong readings behind the best is dropped, which bounds the
work."""
MOST_TICKS = 1000
"""A new best pace's count is worked out from so many of the level's latest steps."""
INERT_KEYS_COST = 7.0
"""The cost of all keys counting, whatever their roles, but for some that are inert."""
ROUNDING_COSTS = (0.0, 1.0, 1.0)
"""The cost of each of `ROUNDINGS`. Most games round to the nearest."""
HEAD_STARTS = (4.0, 1.5, 3.0, 3.0)
"""What a pace gains by keeping the last level's ticks, budget, rounding and unit."""

TICK_CHOICES = {
    ARROW: {ALWAYS: 0.0, WHEN_CHANGING: 2.0, NEVER: 3.0},
    OTHER: {ALWAYS: 0.0, WHEN_CHANGING: 2.0, NEVER: 2.5},
    POINTER: {ALWAYS: 0.0, WHEN_CHANGING: 1.0, UNLESS_INERT: 11.0, NEVER: 1.5},
    UNDO: {ALWAYS: 0.0, NEVER: 0.3},
}
"""For each role of an action, the surprise of each way in which it may count."""

KEYS = VALUES + 1

BUDGETS = (*range(3, 260), *range(260, 660, 4), *range(700, 2050, 50))


def _budget_surprise(budget: int, length: int) -> float:
    """Designers choose round budgets, or ones that suit the bar."""
    if budget == length:
        return 0.0
    suits = budget % length == 0 or length % budget == 0
    roundness = (
        4.0 * (budget % 25 == 0 or suits) or 3.0 * (budget % 10 == 0) or 2 * (budget % 5 == 0)
    )
    return 4.5 - roundness + abs(np.log2(budget / 80))


@lru_cache(maxsize=16)
def _all_paces(length: int, thickness: int) -> tuple[Ints, np.ndarray]:
    """Every pace as (ticks, budget, rounding, unit), with its surprise."""
    rules = {}
    for choice in product(*(ways.items() for ways in TICK_CHOICES.values())):
        groups = zip(TICK_CHOICES, choice, strict=True)
        ticks = sum(way << gauges.OUTCOMES * role for role, (way, _) in groups)
        rules[ticks] = sum(surprise for _, surprise in choice)
    keys = sum(UNLESS_INERT << gauges.OUTCOMES * role for role in (ARROW, OTHER, UNDO))
    for way, surprise in TICK_CHOICES[POINTER].items():
        rules[keys | way << gauges.OUTCOMES * POINTER] = INERT_KEYS_COST + surprise
    budgets = {budget: _budget_surprise(budget, length) for budget in BUDGETS}
    units = {thickness: 1.0, 1: 0.0} if length % thickness == 0 else {1: 0.0}
    parts = rules, budgets, dict(enumerate(ROUNDING_COSTS)), units
    paces = np.stack(np.meshgrid(*([*part] for part in parts), indexing="ij"), axis=-1)
    surprises = sum(np.meshgrid(*([*part.values()] for part in parts), indexing="ij"))
    return paces.reshape(-1, len(parts)), np.ravel(surprises)


class Tick(NamedTuple):
    """One step of one bar. `fresh` says that its count starts from nothing."""

    fresh: bool
    old: int
    new: int
    role: int
    changed: bool
    target: int
    """The key, or the colour that was clicked, as a set in which keys come from `KEYS` up."""

    def occasion(self, inert: int) -> int:
        """The action's role with its outcome."""
        idle = gauges.INERT if self.target & inert else gauges.IDLE
        return gauges.OUTCOMES * self.role + (gauges.CHANGING if self.changed else idle)


@kernel
def _score_paces(
    length: int, paces: Ints, counts: Ints, costs: np.ndarray, old: int, new: int, occasion: int
) -> None:
    for i in range(len(paces)):
        pace = Pace(paces[i, 0], paces[i, 1], paces[i, 2], paces[i, 3], 0)
        counts[i], guess = advance(length, pace, counts[i], old, occasion)
        costs[i] += WRONG_READING_COST * (guess != new)


class PaceSearch:
    """Scores every pace for one bar on one level, and follows the best."""

    def __init__(self, bar: Bar, pace: Pace | None, known_inert: int) -> None:
        self._length = bar.length
        self._paces, costs = _all_paces(bar.length, bar.thickness)
        self._costs = costs - (self._paces == pace[:-1]) @ HEAD_STARTS if pace else costs.copy()
        self._counts = np.zeros(len(costs), np.int64)
        self._ticks: deque[Tick] = deque(maxlen=MOST_TICKS)
        self.pace = pace or Pace(0, bar.length, 0)
        self.inert = self._unmoved = known_inert
        self._costly = 0
        """The keys and clicked colours that have left the bar alone, and that have moved it."""
        self.count = 0

    def _follow(self, tick: Tick) -> bool:
        """Run the present pace through a tick, and say if it was right."""
        count = 0 if tick.fresh else self.count
        self.count, guess = advance(
            self._length, self.pace, count, tick.old, tick.occasion(self.inert)
        )
        return guess == tick.new

    def observe(self, tick: Tick) -> bool:
        """Learn from a tick, and say whether it was foreseen."""
        self._ticks.append(tick)
        if tick.new == tick.old:
            self._unmoved |= tick.target
        elif not tick.changed:
            self._costly |= tick.target
        inert = self._unmoved & ~self._costly
        self._counts *= not tick.fresh
        step = tick.old, tick.new, tick.occasion(inert)
        _score_paces(self._length, self._paces, self._counts, self._costs, *step)
        margin = MOST_WRONG_READINGS * WRONG_READING_COST
        alive = self._costs < self._costs.min() + margin
        if 4 * np.count_nonzero(alive) < 3 * len(alive):
            self._paces, self._counts = self._paces[alive], self._counts[alive]
            self._costs = self._costs[alive]
        if self._follow(tick):
            return True
        refills = int(tick.new == 0) if tick.old == self._length else self.pace.refills
        leader = Pace(*self._paces[self._costs.argmin()].tolist())._replace(refills=refills)
        for role, targets in ((POINTER, (1 << KEYS) - 1), (OTHER, -1 << KEYS)):
            if leader.ticks >> gauges.OUTCOMES * role & ALWAYS != UNLESS_INERT:
                inert &= ~targets
        if (leader, inert) != (self.pace, self.inert):
            self.pace, self.inert = leader, inert
            for past in self._ticks:
                self._follow(past)
        return False
