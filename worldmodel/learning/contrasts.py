"""Proposes further conditions for a law, by contrasting its hits with its false alarms."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..language.laws import Condition, Effect, Law
from ..language.prices import condition_bits
from ..language.words import Aspect, Fact, Verb, View
from ..running.tape import Numbers
from .descriptions import Description
from .families import Families
from .literals import Words
from .odds import split_bits
from .search import search, worth_trying
from .trials import Evidence

WORDS = 32
"""The size of the largest sample."""
LAYOUTS = {0: (1, 4), 2: (4, 2), 32: (16, 1)}
"""For the shift from a case to its unit: how many of a unit's cases a sample holds, and how many
words of hits it has, and of false alarms."""
CHOICE_BITS = 6.0
"""What a condition has to save beyond its price, as the best of thousands fits noise a little."""
CAUTION = 1.5
"""So many standard errors are taken off the contrast that a sample shows."""
MOST_PROPOSED, MOST_CANDIDATES = 3, 8
"""How many single conditions are proposed, and how many counts of each sort are priced."""
SAMPLE_BITS = 150.0
"""What is at stake in a search for several conditions at once, unless the hits are few."""
COLUMN_WORK, COUNTS_WORK, SEARCH_WORK = 1500, 400_000, 200_000

type _Hope = tuple[float, Condition]
"""A condition, after the bits that it should save."""


class LawCases(NamedTuple):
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


def shift_of(effect: Effect) -> int:
    """How many of a case's bits are left out of its unit."""
    return 32 if effect.stage == Verb.PAY else 0 if effect.is_aimed else 2


class Contrast:
    """Proposes conditions for the laws of one effect. They may be counts if it `may_count`."""

    def __init__(
        self, evidence: Evidence, families: Families, effect: Effect, may_count: bool
    ) -> None:
        self._evidence, self._effect, self._may_count = evidence, effect, may_count
        self._description, self._shift = Description(evidence, families, WORDS), shift_of(effect)
        self._rng = np.random.default_rng(evidence.history.reel.count)

    def proposals(self, found: LawCases) -> list[frozenset[Condition]]:
        """The most promising single conditions, and a conjunction that leaves few false alarms."""
        table, live = self._sampled(found)
        prices = self._description.prices()
        if self._effect.verb == Verb.MOVE:
            aspects = self._description.literals >> 40 & 15
            prices[np.tile(np.isin(aspects, [Aspect.GOING, Aspect.GOING_ANY_WAY]), 2)] = np.inf
        hopes = [*self._literals(found, table, live, prices)]
        if self._may_count:
            hopes += sorted(self._counts(found), key=lambda hope: -hope[0])[:1]
        hopes.sort(key=lambda hope: -hope[0])
        singles = (frozenset([condition]) for _, condition in hopes[:MOST_PROPOSED])
        return [*filter(None, dict.fromkeys([*singles, self._conjunction(table, live, prices)]))]

    def _sampled(self, found: LawCases) -> tuple[Words, Words]:
        """(2 * literals, 2, ways, words): which sampled hits and alarms pass each literal, asserted
        and then denied. Then the bits that are in use."""
        ways, words = LAYOUTS[self._shift]
        self._description.begin(self._effect.stage)
        for side, units in enumerate((found.hits, found.alarms)):
            some = self._rng.permutation(units)[: 64 * words]
            starts, ends = (found.cases.searchsorted(u << self._shift) for u in (some, some + 1))
            for way in range(ways):
                places = np.flatnonzero(starts + way < ends)
                first = 64 * words * (side * ways + way)
                self._description.add(found.cases[starts[places] + way], first + places)
                self._evidence.work += COLUMN_WORK * len(places)
        bits, live = self._description.rows(2 * ways * words)
        table = np.concatenate([bits, ~bits]) & live
        return table.reshape(-1, 2, ways, words), live.reshape(2, ways, words)

    def _literals(
        self, found: LawCases, table: Words, live: Words, prices: np.ndarray
    ) -> Iterator[_Hope]:
        """The conditions that a sample speaks for. A unit passes if any of its cases does."""
        passing, sizes = (
            np.bitwise_count(np.bitwise_or.reduce(bits, axis=-2)).sum(axis=-1, dtype=int)
            for bits in (table, live)
        )
        shares, smoothed = passing / sizes, (passing + 0.5) / (sizes + 1)
        errors = CAUTION * (sizes < found.counts) * np.sqrt(smoothed * (1 - smoothed) / sizes)
        # A literal that holds of every hit in a sample is taken to hold of them all.
        hits = np.where(shares[:, 0] < 1, shares[:, 0] - errors[:, 0], 1).clip(0)
        alarms = (shares[:, 1] + errors[:, 1]).clip(max=1)
        places = np.flatnonzero((hits > alarms) & np.isfinite(prices))
        part = hits[places] * len(found.hits), alarms[places] * len(found.alarms)
        bits = self._evidence.templates.bits(found.law)
        savings, seen = split_bits(found.counts, part, bits, prices[places] + CHOICE_BITS), set()
        for rank in np.argsort(-savings, kind="stable")[: 8 * MOST_PROPOSED].tolist():
            if savings[rank] > -CHOICE_BITS and (counts := (*passing[places[rank]],)) not in seen:
                seen.add(counts)
                yield savings[rank], self._description.condition(int(places[rank]))

    def _conjunction(self, table: Words, live: Words, prices: np.ndarray) -> frozenset[Condition]:
        """What the search for certain laws finds in a sample. Its conditions may tell nothing one
        by one."""
        ways = live.shape[1]
        table = np.concatenate([table[:, 0, :, 0], table[:, 1].reshape(len(table), -1)], axis=1)
        live = np.concatenate([live[0, :, 0], live[1].ravel()])
        order = worth_trying(table, live, ways, prices)
        stake = SAMPLE_BITS / max(int(np.bitwise_count(live[0])), 16)
        self._evidence.work += SEARCH_WORK
        rows = order[search(table[order], live, ways, prices[order], stake, 0.0)]
        return frozenset(map(self._description.condition, rows.tolist()))

    def _counts(self, found: LawCases) -> Iterator[_Hope]:
        """The timers, counters and flags that would help."""
        evidence, history = self._evidence, self._evidence.history
        memories, numbers = history.memories, history.reel.frames["memory"]
        frames = (units >> 32 - self._shift for units in (found.hits, found.alarms))
        weights = np.array([np.bincount(numbers[f], minlength=len(memories)) for f in frames])
        bits, (all_hits, all_alarms) = evidence.templates.bits(found.law), found.counts
        evidence.work += COUNTS_WORK
        # Endings are too few to choose among all pairs of events.
        may_pair = self._effect.stage != Verb.PAY
        for count, hits, alarms in evidence.memories.telling(
            memories, weights, MOST_CANDIDATES, may_pair
        ):
            denied = bool(hits * all_alarms < alarms * all_hits)
            part = (all_hits - hits, all_alarms - alarms) if denied else (hits, alarms)
            condition = Condition(View.MOMENT, Aspect.IS, Fact.COUNT, frozenset([count]), denied)
            more = condition_bits(condition, self._effect.stage) + CHOICE_BITS
            if (saving := float(split_bits(found.counts, part, bits, more))) > 0:
                yield saving, condition
