"""Learn a gauge for every budget bar that shows itself, across levels."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from ..grids import Frame
from ..language import gauges
from ..language.gauges import Gauge, Pace
from ..perception.bars import Bar, Readings
from .pacing import LevelPacer, Tick

MOST_RACES = 3
"""The races of so many levels are kept, and the paces of `MOST_PACES`."""
MOST_PACES = 16
MOST_MOMENTS = 64
MOST_GAUGES = 12


class Moment(NamedTuple):
    """What a gauge needs of a step, kept so that a bar found late can be fitted to the past."""

    level: int
    fresh: bool
    frame: Frame
    before: Readings
    after: Readings
    role: int
    changed: bool
    clicked: int


class Pacer:
    """Learns the gauge of one bar."""

    def __init__(self, bar: Bar, known: Gauge | None) -> None:
        self.gauge = known or Gauge(bar, Pace(0, bar.length, 0))
        self._levels: dict[int, LevelPacer] = {}
        self._current: LevelPacer | None = None
        self._paced = known is not None

    @property
    def count(self) -> int:
        """The hidden count on the present board."""
        return self._current.count if self._current else 0

    def observe(self, moment: Moment) -> bool:
        """Learn from a step, and say whether the bar did as foreseen."""
        gauge, bar = self.gauge, self.gauge.bar
        drawn = bar in moment.before
        old = moment.before[bar] if drawn else bar.read(moment.frame)
        fresh, self._current = moment.fresh or self._current is None, None
        if old is None or moment.after.get(bar, gauges.HIDDEN if drawn else old) == gauges.HIDDEN:
            return True
        if moment.level not in self._levels:
            pace = gauge.pace(moment.level) if self._paced else None
            self._levels = dict([*self._levels.items()][1 - MOST_RACES :])
            self._levels[moment.level] = LevelPacer(bar, pace, gauge.inert)
        self._current = race = self._levels[moment.level]
        foreseen = race.observe(Tick(fresh, old, moment.after.get(bar, old), *moment[-3:]))
        if not foreseen:
            paces = {level: gauge.pace(level) for level in self._levels}
            paces = dict(gauge.paces) | paces | {moment.level: race.pace}
            others = [(level, pace) for level, pace in paces.items() if pace != race.pace]
            self.gauge, self._paced = (
                Gauge(bar, race.pace, (*others[-MOST_PACES:],), race.inert),
                True,
            )
        return foreseen


class Gauging:
    """Learns a gauge for every bar that shows itself."""

    def __init__(self) -> None:
        self._pacers: dict[Bar, Pacer] = {}
        self._moments: deque[Moment] = deque(maxlen=MOST_MOMENTS)

    @property
    def counts(self) -> Readings:
        """The hidden counts on the present board."""
        return {bar: pacer.count for bar, pacer in self._pacers.items()}

    def observe(self, known: Sequence[Gauge], moment: Moment) -> tuple[tuple[Gauge, ...], int]:
        """The gauges after a step, and how many of the known ones mispredicted it."""
        pacers = {}
        for gauge in known:
            pacer = self._pacers.get(gauge.bar)
            pacers[gauge.bar] = pacer if pacer and pacer.gauge is gauge else Pacer(gauge.bar, gauge)
        for bar in moment.after:
            if bar not in pacers:
                pacers[bar] = Pacer(bar, None)
                for past in self._moments:
                    pacers[bar].observe(past)
        self._pacers = dict([*pacers.items()][-MOST_GAUGES:])
        self._moments.append(moment)
        misses = sum(not pacer.observe(moment) for pacer in self._pacers.values())
        return tuple(pacer.gauge for pacer in self._pacers.values()), misses
