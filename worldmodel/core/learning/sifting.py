"""Explains what no short, certain law does, by a missing condition, a hidden count or chance.

A broad law is sifted: one condition after another picks out the cases in which it holds more often,
for as long as that shortens the history. What still fails in the end is put down to chance, or to
error. The next law is sifted from the cases that are left.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...grids import MILLIONTHS
from ..language.laws import Chance, Condition, Effect, Law, names_subject
from ..language.prices import ERROR_BITS, condition_bits
from ..language.words import Aspect, Fact, Verb, View
from ..running.tape import Numbers
from .descriptions import Description
from .families import Families
from .odds import odds_of, split_bits
from .search import LONGEST_LAW
from .trials import Evidence, row_of
from .verdicts import LOST

WORDS = 32
"""The size of the largest sample."""
LAYOUTS = {0: (1, 4), 2: (4, 2), 32: (16, 1)}
"""For the shift from a case to its unit: how many of a unit's cases a sample holds, and how many
words of hits it has, and of false alarms."""
CHOICE_BITS = 6.0
"""What a condition has to save beyond its price, as the best of thousands fits noise a little."""
CAUTION = 1.5
"""So many standard errors are taken off the contrast that a sample shows."""
MOST_TRIED, MOST_CANDIDATES = 3, 8
"""How many of the most promising conditions are tried on the whole history, and how many counts of
each sort are priced."""
MOST_SIFTED = 16
COLUMN_WORK, COUNTS_WORK, CASE_WORK = 1500, 400_000, 8
_UNSURE = Chance(MILLIONTHS // 2)


class Excuses(NamedTuple):
    """What a learner may put a law's failures down to, besides a missing condition."""

    chance: bool = True
    counts: bool = True


class Outcomes(NamedTuple):
    """The cases in which a law has held, and those in which it has not. Cases that come to one draw
    of chance are one *unit*, such as the four ways of an effect that has no way."""

    law: Law
    hits: Numbers
    alarms: Numbers
    """Each of these is units, in order."""
    cases: Numbers
    """All the law's cases, in order."""
    explained: Numbers
    """Rows (unit, event)."""
    overruled: int = 0
    """Its further false alarms, which an earlier law prevents if this one has a chance too."""

    @property
    def counts(self) -> tuple[int, int]:
        return len(self.hits), len(self.alarms)


class Sifted(NamedTuple):
    """Some laws, the events that they miss, and the bits of the laws and of all their doubts."""

    laws: list[Law]
    missed: set[int]
    bits: float


def _distinct(numbers: Numbers) -> Numbers:
    """Those of some numbers that are in order."""
    return numbers[np.diff(numbers, prepend=-1) != 0]


def _among(numbers: Numbers, ordered: Numbers) -> np.ndarray:
    return ordered.searchsorted(numbers) < ordered.searchsorted(numbers, "right")


class Sieve:
    """Sifts the laws of one effect, for some of the events that it can explain."""

    def __init__(
        self,
        evidence: Evidence,
        families: Families,
        effect: Effect,
        events: set[int],
        excuses: Excuses,
    ) -> None:
        self._excuses = excuses
        self._evidence, self._effect, self._events = evidence, effect, events
        self._description = Description(evidence, families, WORDS)
        self._shift = 32 if effect.stage == Verb.PAY else 0 if effect.is_aimed else 2
        self._rng = np.random.default_rng(len(events))
        self._tried: dict[Law, Outcomes] = {}
        others = {event for events in evidence.examples(effect) for event in events} - events
        self._others = np.array(sorted(others), int)

    def sifted(self, seeds: Sequence[Law]) -> Sifted:
        """Laws that narrow each of some seeds in turn, and then any others that save bits."""
        self._left, self._taken = np.array(sorted(self._events), int), np.zeros(0, int)
        self._busy = self._others[self._others % 4 == LOST] // 4
        """The rows whose fate certain laws decide."""
        laws, bits = list[Law](), 0.0
        for seed in (*(law._replace(chance=None) for law in seeds), Law(self._effect)):
            while len(laws) < MOST_SIFTED and len((found := self._outcomes(seed)).hits):
                found = found if seed.reads_intentions else self._widened(self._narrowed(found))
                law, cost = self._priced(found)
                events = np.unique(found.explained[:, 1])
                if ERROR_BITS * len(events) <= cost:
                    break
                laws.append(law)
                if not law.chance:
                    self._busy = np.union1d(self._busy, events[events % 4 == LOST] // 4)
                bits, self._left = bits + cost, np.setdiff1d(self._left, events)
                self._taken = np.sort(np.concatenate([self._taken, found.hits, found.alarms]))
        return Sifted(laws, {*self._left.tolist()}, bits)

    def _priced(self, found: Outcomes) -> tuple[Law, float]:
        """A law with the chance that suits it, and the bits of it and of its outcomes."""
        bits = self._evidence.templates.bits(found.law)
        if found.law.reads_intentions or not self._excuses.chance:
            return found.law, bits + ERROR_BITS * (len(found.alarms) + found.overruled)
        hits, alarms = (units >> 32 - self._shift for units in (found.hits, found.alarms))
        is_change, history = self._effect.stage == Verb.BECOME, self._evidence.history
        chance, doubt = odds_of(hits, alarms, found.overruled, is_change, history.fair_from)
        return found.law._replace(chance=chance), bits + doubt

    def _outcomes(self, law: Law) -> Outcomes:
        """A law's outcomes in the cases that no earlier law has taken."""
        if law not in self._tried:
            unsure = None if law.reads_intentions else _UNSURE
            hits, alarms = self._evidence.cases(law._replace(chance=unsure))

            cases, alarms = (
                _distinct(np.sort(np.concatenate([hits[:, 0], alarms]))),
                np.sort(alarms),
            )
            hits[:, 0] >>= self._shift
            self._tried[law] = Outcomes(law, hits, _distinct(alarms >> self._shift), cases, hits)
        _, _, alarms, cases, explained, _ = self._tried[law]
        self._evidence.work += CASE_WORK * len(cases)
        explained = explained[_among(explained[:, 1], self._left)]
        is_overruled = _among(alarms, self._taken)
        if len(self._busy) and self._effect.verb <= Verb.BECOME:
            is_overruled |= _among(row_of(alarms << self._shift), self._busy)
        found = np.unique(explained[:, 0]), alarms[~is_overruled], cases, explained
        return Outcomes(law, *found, int(is_overruled.sum()))

    def _saving(self, whole: Outcomes, part: Outcomes) -> float:
        """What it saves to give a part of a law's cases a longer law."""
        bits = self._evidence.templates.bits
        more = bits(part.law) - bits(whole.law) + CHOICE_BITS
        return float(split_bits(whole.counts, part.counts, bits(whole.law), more))

    def _narrowed(self, found: Outcomes) -> Outcomes:
        while len(found.alarms) and len(found.law.conditions) < LONGEST_LAW:
            hopes = [*self._conditions(found)]
            if self._excuses.counts:
                hopes += self._counts(found)
            hopes.sort(key=lambda hope: -hope[0])
            laws = (found.law._replace(conditions=found.law.conditions | {c}) for _, c in hopes)
            parts = [self._outcomes(law) for law, _ in zip(laws, range(MOST_TRIED), strict=False)]
            savings = [self._saving(found, part) for part in parts]
            if max(savings, default=0) <= 0:
                break
            found = parts[int(np.argmax(savings))]
        return found

    def _widened(self, found: Outcomes) -> Outcomes:
        """A law without those of its conditions that no longer pay."""
        stage = self._effect.stage
        ordered = sorted(found.law.conditions, key=lambda c: (-condition_bits(c, stage), repr(c)))
        for condition in ordered:
            if not names_subject(condition) or condition.denied:
                law = found.law._replace(conditions=found.law.conditions - {condition})
                if self._saving(whole := self._outcomes(law), found) + CHOICE_BITS <= 0:
                    found = whole
        return found

    def _conditions(self, found: Outcomes) -> Iterator[tuple[float, Condition]]:
        """The conditions that a sample speaks for, each with the bits that it should save."""
        passing, sizes = self._sampled(found)
        is_partial, shares = np.less(sizes, found.counts), passing / sizes
        smoothed = (passing + 0.5) / np.add(sizes, 1)
        errors = is_partial * np.sqrt(smoothed * (1 - smoothed) / sizes)
        prices, literals = self._description.prices(), self._description.literals
        # A literal that holds of every hit in a sample is taken to hold of them all.
        hits = np.where(shares[:, 0] < 1, shares[:, 0] - CAUTION * errors[:, 0], 1).clip(0)
        alarms = (shares[:, 1] + CAUTION * errors[:, 1]).clip(max=1)
        if self._effect.verb == Verb.MOVE:
            asks = np.isin(literals >> 40 & 15, [Aspect.GOING, Aspect.GOING_ANY_WAY])
            prices[np.tile(asks, 2)] = np.inf
        places = np.flatnonzero((hits > alarms) & np.isfinite(prices))
        part = hits[places] * len(found.hits), alarms[places] * len(found.alarms)
        bits = self._evidence.templates.bits(found.law)
        savings, seen = split_bits(found.counts, part, bits, prices[places] + CHOICE_BITS), set()
        for rank in np.argsort(-savings, kind="stable")[: 8 * MOST_TRIED].tolist():
            if savings[rank] > -CHOICE_BITS and (counts := (*passing[places[rank]],)) not in seen:
                seen.add(counts)
                yield savings[rank], self._description.condition(places[rank])

    def _sampled(self, found: Outcomes) -> tuple[Numbers, tuple[int, int]]:
        """(2 * literals, 2): how many sampled hits and alarms pass each literal, asserted and then
        denied. Then the sizes of the two samples. A unit passes if any of its cases does."""
        (ways, words), sizes = LAYOUTS[self._shift], list[int]()
        self._description.begin(self._effect.stage)
        for side, units in enumerate((found.hits, found.alarms)):
            some = self._rng.permutation(units)[: 64 * words]
            starts, ends = (found.cases.searchsorted(u << self._shift) for u in (some, some + 1))
            for way in range(ways):
                places = np.flatnonzero(starts + way < ends)
                first = 64 * words * (side * ways + way)
                self._description.add(found.cases[starts[places] + way], first + places)
                self._evidence.work += COLUMN_WORK * len(places)
            sizes.append(len(some))
        bits, live = self._description.rows(2 * ways * words)
        table = (np.concatenate([bits, ~bits]) & live).reshape(-1, 2, ways, words)
        passing = np.bitwise_count(np.bitwise_or.reduce(table, axis=2)).sum(axis=2, dtype=int)
        return passing, (sizes[0], sizes[1])

    def _counts(self, found: Outcomes) -> Iterator[tuple[float, Condition]]:
        """The timers, counters and flags that would help, each with the bits that it saves."""
        evidence, history = self._evidence, self._evidence.history
        memories, numbers = history.memories, history.reel.frames["memory"]
        frames = (units >> 32 - self._shift for units in (found.hits, found.alarms))
        weights = np.array([np.bincount(numbers[f], minlength=len(memories)) for f in frames])
        bits, (all_hits, all_alarms) = evidence.templates.bits(found.law), found.counts
        evidence.work += COUNTS_WORK
        best: list[tuple[float, Condition]] = []
        for count, hits, alarms in evidence.memories.telling(memories, weights, MOST_CANDIDATES):
            denied = hits * all_alarms < alarms * all_hits
            part = (all_hits - hits, all_alarms - alarms) if denied else (hits, alarms)
            condition = Condition(View.MOMENT, Aspect.IS, Fact.COUNT, frozenset([count]), denied)
            more = condition_bits(condition, self._effect.stage) + CHOICE_BITS
            best.append((float(split_bits(found.counts, part, bits, more)), condition))
        yield from sorted((hope for hope in best if hope[0] > 0), key=lambda hope: -hope[0])[:1]
