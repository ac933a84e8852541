"""Learn the hidden counter behind each budget bar, by letting every likely pace compete."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from ..compiled import kernel
from ..forward import occasion_of
from ..frames import CLICK, HEADINGS, INTERACT, UNDO, Frame, Ints
from ..language import gauges
from ..language.gauges import Gauge, Pace, advance
from ..perception.bars import Bar, Readings
from ..transition import Transition

ERROR = 9.0
"""What a wrong reading costs a pace, in the bits of its prior."""
MARGIN = 4.2 * ERROR
"""A pace that falls this far behind the best leaves the race, which bounds the work."""

ALWAYS, ON_FIGURES, WHEN_CHANGING, NEVER = 0b111, 0b110, 0b100, 0
"""Which outcomes of an action count."""

TICK_CHOICES = {
    tuple(HEADINGS): {ALWAYS: 0.0, WHEN_CHANGING: 2.0, NEVER: 3.0},
    (INTERACT,): {ALWAYS: 0.0, WHEN_CHANGING: 2.0, NEVER: 2.5},
    (CLICK,): {ALWAYS: 0.0, WHEN_CHANGING: 1.0, ON_FIGURES: 2.5, NEVER: 1.5},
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
        ticks = sum(way << gauges.occasion(a, 0) for actions, (way, _) in groups for a in actions)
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
    occasion: int
    situation: int


@kernel
def _race(length: int, paces: Ints, counts: Ints, costs: np.ndarray, tick: Tick) -> None:
    for i in range(len(paces)):
        pace = Pace(paces[i, 0], paces[i, 1], paces[i, 2], paces[i, 3], 0)
        count = 0 if tick.fresh else counts[i]
        counts[i], guess = advance(length, pace, count, tick.old, tick.occasion)
        costs[i] += ERROR * (guess != tick.new)


class LevelPacer:
    """The race of paces for one bar on one level, and the patches that its leader needs."""

    def __init__(self, bar: Bar, pace: Pace | None) -> None:
        self._length = bar.length
        self._paces, costs = _field(bar.length, bar.thickness)
        self._costs = costs - (self._paces == pace[:-1]) @ LOYALTY if pace else costs.copy()
        self._counts = np.zeros(len(costs), np.int64)
        self._ticks: list[Tick] = []
        self._truths: dict[int, int] = {}
        self.pace = pace or Pace(0, bar.length, 0)
        self.patches: dict[int, int] = {}
        self.count = 0

    def _follow(self, tick: Tick) -> bool:
        """Run the present pace through a tick, patch it if need be, and say if it was right."""
        count = 0 if tick.fresh else self.count
        self.count, guess = advance(self._length, self.pace, count, tick.old, tick.occasion)
        key = tick.situation ^ self.count
        right = self.patches.get(key, guess) == tick.new
        if self._truths.setdefault(key, tick.new) != guess:
            self.patches[key] = self._truths[key]
        return right

    def observe(self, tick: Tick) -> bool:
        """Learn from a tick, and say whether it was foreseen."""
        self._ticks.append(tick)
        _race(self._length, self._paces, self._counts, self._costs, tick)
        alive = self._costs < self._costs.min() + MARGIN
        if 4 * np.count_nonzero(alive) < 3 * len(alive):
            self._paces, self._counts = self._paces[alive], self._counts[alive]
            self._costs = self._costs[alive]
        if self._follow(tick):
            return True
        refills = int(tick.new == 0) if tick.old == self._length else self.pace.refills
        leader = Pace(*self._paces[self._costs.argmin()].tolist())._replace(refills=refills)
        if leader != self.pace:
            self.pace, self.patches, self._truths = leader, {}, {}
            for past in self._ticks:
                self._follow(past)
        return False


class Moment(NamedTuple):
    """What a gauge needs of a step, kept so that a bar found late can be fitted to the past."""

    level: int
    clock: int
    frame: Frame
    before: Readings
    after: Readings
    occasion: int
    situation: int


class Pacer:
    """Learns the gauge of one bar."""

    def __init__(self, bar: Bar, known: Gauge | None, memory: bool) -> None:
        self.bar, self._known, self._memory = bar, known, memory
        self._levels: dict[int, LevelPacer] = {}
        self._current: LevelPacer | None = None
        self._latest = known.latest if known else None

    @property
    def count(self) -> int:
        """The hidden count on the present board."""
        return self._current.count if self._current else 0

    def observe(self, moment: Moment) -> bool:
        """Learn from a step, and say whether the bar did as foreseen."""
        bar, drawn = self.bar, self.bar in moment.before
        old = moment.before[bar] if drawn else bar.read(moment.frame)
        fresh, self._current = moment.clock == 0 or self._current is None, None
        if old is None:
            return True
        if moment.level not in self._levels:
            pace = self._known.paces.get(moment.level) if self._known else None
            self._levels[moment.level] = LevelPacer(bar, pace or self._latest)
        self._current = level = self._levels[moment.level]
        new = moment.after.get(bar, gauges.HIDDEN if drawn else old)
        foreseen = level.observe(Tick(fresh, old, new, moment.occasion, moment.situation))
        self._latest = self._latest if foreseen and self._latest else level.pace
        return foreseen

    def gauge(self) -> Gauge:
        """The law as it stands."""
        latest = self._latest or Pace(0, self.bar.length, 0)
        known = self._known or Gauge(self.bar, latest)
        paces = {**known.paces, **{key: level.pace for key, level in self._levels.items()}}
        patches = dict(known.patches)
        for level in self._levels.values() if self._memory else ():
            patches |= level.patches
        return Gauge(self.bar, latest, {k: p for k, p in paces.items() if p != latest}, patches)


class Gauging:
    """Learns a gauge for every bar that shows itself."""

    def __init__(self, known: Iterable[Gauge], memory: bool) -> None:
        self.gauges = tuple(known)
        self._memory = memory
        self._pacers = {gauge.bar: Pacer(gauge.bar, gauge, memory) for gauge in self.gauges}
        self._moments: list[Moment] = []

    @property
    def counts(self) -> dict[Bar, int]:
        """The hidden counts on the present board."""
        return {bar: pacer.count for bar, pacer in self._pacers.items()}

    def observe(self, transition: Transition) -> int:
        """Learn from a step, and count the bars that were mispredicted in it."""
        state, action = transition.before, transition.action
        for bar in transition.readings.keys() - self._pacers.keys():
            self._pacers[bar] = Pacer(bar, None, self._memory)
            for moment in self._moments:
                self._pacers[bar].observe(moment)
        moment = Moment(
            *(state.first.digest, state.hidden.clock, state.frame),
            *(state.readings, transition.readings),
            *(occasion_of(state, action, transition.changed), state.situation(action)),
        )
        self._moments.append(moment)
        misses = sum(not pacer.observe(moment) for pacer in self._pacers.values())
        if misses or len(self._pacers) > len(self.gauges):
            self.gauges = tuple(pacer.gauge() for pacer in self._pacers.values())
        return misses
