"""Find the hidden counter behind one bar on one level, by letting every likely pace compete."""

from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from ..compiled import kernel
from ..frames import CLICK, HEADINGS, INTERACT, UNDO, Ints
from ..language import gauges
from ..language.gauges import Occasion, Pace, advance
from ..perception.bars import Bar

ERROR = 9.0
"""What a wrong reading costs a pace, in the bits of its prior."""
MARGIN = 4.2 * ERROR
"""A pace that falls this far behind the best leaves the race, which bounds the work."""

ALWAYS, UNLESS_INERT, WHEN_CHANGING, NEVER = 0b111, 0b110, 0b100, 0
"""Which outcomes of an action count."""

TICK_CHOICES = {
    tuple(HEADINGS): {ALWAYS: 0.0, WHEN_CHANGING: 2.0, NEVER: 3.0},
    (INTERACT,): {ALWAYS: 0.0, WHEN_CHANGING: 2.0, NEVER: 2.5},
    (CLICK,): {ALWAYS: 0.0, WHEN_CHANGING: 1.0, UNLESS_INERT: 11.0, NEVER: 1.5},
    (UNDO,): {ALWAYS: 0.0, NEVER: 0.3},
}
"""For each group of actions, the surprise of each way in which it may count."""

BUDGETS = (*range(3, 260), *range(260, 660, 4), *range(700, 2050, 50))
ROUNDING_SURPRISE = (0.0, 1.0, 1.0)
LOYALTY = (4.0, 1.5, 3.0, 3.0)
"""The head start of the last level's ticks, budget, rounding and unit."""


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
def _field(length: int, thickness: int) -> tuple[Ints, np.ndarray]:
    """Every pace as (ticks, budget, rounding, unit), with its surprise."""
    rules = {}
    for choice in product(*(ways.items() for ways in TICK_CHOICES.values())):
        groups = zip(TICK_CHOICES, choice, strict=True)
        ticks = sum(way << gauges.OUTCOMES * a for actions, (way, _) in groups for a in actions)
        rules[ticks] = sum(surprise for _, surprise in choice)
    budgets = {budget: _budget_surprise(budget, length) for budget in BUDGETS}
    units = {thickness: 1.0, 1: 0.0} if length % thickness == 0 else {1: 0.0}
    parts = rules, budgets, dict(enumerate(ROUNDING_SURPRISE)), units
    paces = np.stack(np.meshgrid(*([*part] for part in parts), indexing="ij"), axis=-1)
    surprises = sum(np.meshgrid(*([*part.values()] for part in parts), indexing="ij"))
    return paces.reshape(-1, len(parts)), np.ravel(surprises)


class Tick(NamedTuple):
    """One step of one bar. `fresh` says that its count starts from nothing."""

    fresh: bool
    old: int
    new: int
    occasion: Occasion
    situation: int


@kernel
def _race(
    length: int, paces: Ints, counts: Ints, costs: np.ndarray, old: int, new: int, occasion: int
) -> None:
    for i in range(len(paces)):
        pace = Pace(paces[i, 0], paces[i, 1], paces[i, 2], paces[i, 3], 0)
        counts[i], guess = advance(length, pace, counts[i], old, occasion)
        costs[i] += ERROR * (guess != new)


class LevelPacer:
    """The race of paces for one bar on one level, and the patches that its leader needs."""

    def __init__(self, bar: Bar, pace: Pace | None, known_inert: frozenset[int]) -> None:
        self._length = bar.length
        self._paces, costs = _field(bar.length, bar.thickness)
        self._costs = costs - (self._paces == pace[:-1]) @ LOYALTY if pace else costs.copy()
        self._counts = np.zeros(len(costs), np.int64)
        self._ticks: list[Tick] = []
        self._truths: dict[int, int] = {}
        self.pace = pace or Pace(0, bar.length, 0)
        self.patches: dict[int, int] = {}
        self.inert = self._known_inert = known_inert
        self.count = 0
        self._unmoved: set[int] = set()
        self._costly: set[int] = {-1}
        """Click targets: those that have left the bar alone, and those that have moved it."""

    def _follow(self, tick: Tick) -> bool:
        """Run the present pace through a tick, patch it if need be, and say if it was right."""
        count = 0 if tick.fresh else self.count
        self.count, guess = advance(
            self._length, self.pace, count, tick.old, tick.occasion.number(self.inert)
        )
        key = tick.situation ^ self.count
        right = self.patches.get(key, guess) == tick.new
        if self._truths.setdefault(key, tick.new) != guess:
            self.patches[key] = self._truths[key]
        return right

    def observe(self, tick: Tick) -> bool:
        """Learn from a tick, and say whether it was foreseen."""
        self._ticks.append(tick)
        (self._unmoved if tick.new == tick.old else self._costly).add(tick.occasion.target)
        inert = self._known_inert | (self._unmoved - self._costly)
        self._counts *= not tick.fresh
        step = tick.old, tick.new, tick.occasion.number(inert)
        _race(self._length, self._paces, self._counts, self._costs, *step)
        alive = self._costs < self._costs.min() + MARGIN
        if 4 * np.count_nonzero(alive) < 3 * len(alive):
            self._paces, self._counts = self._paces[alive], self._counts[alive]
            self._costs = self._costs[alive]
        if self._follow(tick):
            return True
        refills = int(tick.new == 0) if tick.old == self._length else self.pace.refills
        leader = Pace(*self._paces[self._costs.argmin()].tolist())._replace(refills=refills)
        if leader.ticks >> gauges.OUTCOMES * CLICK & ALWAYS != UNLESS_INERT:
            inert = self._known_inert
        if (leader, inert) != (self.pace, self.inert):
            self.pace, self.inert, self.patches, self._truths = leader, inert, {}, {}
            for past in self._ticks:
                self._follow(past)
        return False
