"""Learn a gauge for every budget bar that shows itself, across levels."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from ..grids import Frame
from ..language import gauges
from ..language.bars import Bar, Readings
from ..language.gauges import Gauge, Pace
from .paces import KEYS, PaceSearch, Tick

MOST_SEARCHES = 3
"""The searches for a pace of so many levels are kept, since each holds large arrays."""
MOST_PACES = 16
"""A gauge states the paces of so many levels."""
BAR_STEPS = 64
"""A bar that is found late is fitted to so many past steps."""
MOST_GAUGES = 12
"""The theory keeps the gauges of so many of the latest bars."""


class BarStep(NamedTuple):
    """What a gauge needs of a step, kept so that a bar found late can be fitted to the past."""

    level: int
    fresh: bool
    frame: Frame
    before: Readings
    after: Readings
    role: int
    changed: bool
    target: int


class OneGaugeLearner:
    """Learns the gauge of one bar."""

    def __init__(self, bar: Bar, known: Gauge | None) -> None:
        self.gauge = known or Gauge(bar, Pace(0, bar.length, 0))
        self._levels: dict[int, PaceSearch] = {}
        self._current: PaceSearch | None = None
        self._paced = known is not None

    @property
    def count(self) -> int:
        """The hidden count on the present board."""
        return self._current.count if self._current else 0

    def observe(self, bar_step: BarStep) -> None:
        """Learn from a step."""
        gauge, bar = self.gauge, self.gauge.bar
        drawn = bar in bar_step.before
        old = bar_step.before[bar] if drawn else bar.read(bar_step.frame)
        fresh, self._current = bar_step.fresh or self._current is None, None
        if old is None or bar_step.after.get(bar, gauges.HIDDEN if drawn else old) == gauges.HIDDEN:
            return
        if bar_step.level not in self._levels:
            pace = gauge.pace(bar_step.level) if self._paced else None
            self._levels = dict([*self._levels.items()][1 - MOST_SEARCHES :])
            inert = gauge.inert | gauge.inert_keys << KEYS
            self._levels[bar_step.level] = PaceSearch(bar, pace, inert)
        self._current = search = self._levels[bar_step.level]
        foreseen = search.observe(Tick(fresh, old, bar_step.after.get(bar, old), *bar_step[-3:]))
        if not foreseen:
            paces = {level: gauge.pace(level) for level in self._levels}
            paces = dict(gauge.paces) | paces | {bar_step.level: search.pace}
            others = [(level, pace) for level, pace in paces.items() if pace != search.pace]
            keys, colours = divmod(search.inert, 1 << KEYS)
            self.gauge = Gauge(bar, search.pace, tuple(others[-MOST_PACES:]), colours, keys)
            self._paced = True


class GaugeLearner:
    """Learns a gauge for every bar that shows itself."""

    def __init__(self) -> None:
        self._learners: dict[Bar, OneGaugeLearner] = {}
        self._steps: deque[BarStep] = deque(maxlen=BAR_STEPS)

    @property
    def counts(self) -> Readings:
        """The hidden counts on the present board."""
        return {bar: learner.count for bar, learner in self._learners.items()}

    def observe(self, known: Sequence[Gauge], bar_step: BarStep) -> tuple[Gauge, ...]:
        """The gauges after a step."""
        learners = {}
        for gauge in known:
            learner = self._learners.get(gauge.bar)
            learners[gauge.bar] = (
                learner if learner and learner.gauge == gauge else OneGaugeLearner(gauge.bar, gauge)
            )
        for bar in bar_step.after:
            if bar not in learners:
                learners[bar] = OneGaugeLearner(bar, None)
                for past in self._steps:
                    learners[bar].observe(past)
        self._learners = dict([*learners.items()][-MOST_GAUGES:])
        self._steps.append(bar_step)
        for learner in self._learners.values():
            learner.observe(bar_step)
        return tuple(learner.gauge for learner in self._learners.values())
