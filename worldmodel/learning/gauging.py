"""Learn a gauge for every budget bar that shows itself, across levels."""

from collections.abc import Iterable
from typing import NamedTuple

from ..forward import occasion_of
from ..frames import Frame
from ..language import gauges
from ..language.gauges import Gauge, Occasion, Pace
from ..perception.bars import Bar, Readings
from ..transition import Transition
from .pacing import LevelPacer, Tick


class Moment(NamedTuple):
    """What a gauge needs of a step, kept so that a bar found late can be fitted to the past."""

    level: int
    clock: int
    frame: Frame
    before: Readings
    after: Readings
    occasion: Occasion
    situation: int


class Pacer:
    """Learns the gauge of one bar."""

    def __init__(self, bar: Bar, known: Gauge | None, memory: bool) -> None:
        self.bar, self._memory = bar, memory
        self._known = known or Gauge(bar, Pace(0, bar.length, 0))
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
            pace = self._known.paces.get(moment.level, self._latest)
            self._levels[moment.level] = LevelPacer(bar, pace, self._known.inert)
        self._current = level = self._levels[moment.level]
        new = moment.after.get(bar, gauges.HIDDEN if drawn else old)
        foreseen = level.observe(Tick(fresh, old, new, moment.occasion, moment.situation))
        self._latest = self._latest if foreseen and self._latest else level.pace
        return foreseen

    def gauge(self) -> Gauge:
        """The law as it stands."""
        known, latest = self._known, self._latest or self._known.latest
        paces = {**known.paces, **{key: level.pace for key, level in self._levels.items()}}
        patches = dict(known.patches)
        for level in self._levels.values() if self._memory else ():
            patches |= level.patches
        inert = known.inert.union(*(level.inert for level in self._levels.values()))
        paces = {key: pace for key, pace in paces.items() if pace != latest}
        return Gauge(self.bar, latest, paces, patches, inert)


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
