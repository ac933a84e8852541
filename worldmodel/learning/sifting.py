"""Explains what no short, certain law does, by a missing condition, a hidden count or chance.

A broad law is sifted: one condition after another picks out the cases in which it holds more often,
for as long as that shortens the history. What still fails in the end is put down to chance, or to
error. The next law is sifted from the cases that are left.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..grids import MILLIONTHS
from ..language.laws import Chance, Effect, Law, names_subject
from ..language.prices import ERROR_BITS, condition_bits
from ..language.words import Verb
from ..running.tape import Numbers
from .contrasts import CHOICE_BITS, Contrast, LawCases, shift_of
from .families import Families
from .odds import odds_of, split_bits
from .trials import Evidence, row_of
from .verdicts import LOST

MOST_SIFTED, LONGEST_SIFTED = 16, 8
"""How many laws an effect may get, and how many conditions each."""
HIT_BITS = 0.5
"""What a further hit is worth to a law. It is little, since a later law may explain it."""
CASE_WORK, MOST_WORK = 8, 200_000_000
"""What a case counts for, and the work after which a review sifts no further."""
_UNSURE = Chance(MILLIONTHS // 2)

type Recall = Callable[[Sequence[Law]], None]
"""Notes in the history what sets out, if an effect has some laws."""


class Excuses(NamedTuple):
    """What a learner may put a law's failures down to, besides a missing condition."""

    chance: bool = True
    counts: bool = True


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
        recall: Recall,
    ) -> None:
        self._excuses, self._recall = excuses, recall
        self._evidence, self._effect, self._events = evidence, effect, events
        self._contrast = Contrast(evidence, families, effect, excuses.counts)
        self._shift = shift_of(effect)
        self._tried: dict[Law, LawCases] = {}
        others = {event for events in evidence.examples(effect) for event in events} - events
        self._others = np.array(sorted(others), int)

    def sifted(self, seeds: Sequence[Law], may_narrow: bool) -> Sifted:
        """Those of some seeds that save bits, perhaps each after narrower laws for its surest
        cases, and then any further laws that do."""
        self._left, self._taken = np.array(sorted(self._events), int), np.zeros(0, int)
        self._busy = self._others[self._others % 4 == LOST] // 4
        """The rows whose fate certain laws decide."""
        self._laws, self._bits = list[Law](), 0.0
        for seed in (law._replace(chance=None) for law in seeds):
            if seed.reads_intentions:
                # A move may follow only what earlier laws set going, so none is its own cause.
                self._recall(self._laws)
                self._tried.pop(seed, None)
            elif may_narrow:
                self._sift(seed)
            self._take(self._outcomes(seed))
        self._sift(Law(self._effect))
        self._recall(self._laws)
        return Sifted(self._laws, {*self._left.tolist()}, self._bits)

    @property
    def _is_spent(self) -> bool:
        return self._evidence.work > MOST_WORK

    def _sift(self, seed: Law) -> None:
        while len(self._laws) < MOST_SIFTED and len((found := self._outcomes(seed)).hits):
            if self._is_spent or not self._take(self._widened(self._narrowed(found))):
                return

    def _take(self, found: LawCases) -> bool:
        """Add a law if it saves bits, and say whether it does."""
        (law, bits), events = self._priced(found), np.unique(found.explained[:, 1])
        if ERROR_BITS * len(events) <= bits:
            return False
        self._laws.append(law)
        self._bits, self._left = self._bits + bits, np.setdiff1d(self._left, events)
        self._taken = np.sort(np.concatenate([self._taken, found.hits, found.alarms]))
        if not law.chance:
            self._busy = np.union1d(self._busy, events[events % 4 == LOST] // 4)
        return True

    def _priced(self, found: LawCases) -> tuple[Law, float]:
        """A law with the chance that suits it, and the bits of it and of its outcomes."""
        bits = self._evidence.templates.bits(found.law)
        if found.law.reads_intentions or not self._excuses.chance:
            return found.law, bits + ERROR_BITS * (len(found.alarms) + found.overruled)
        hits, alarms = (units >> 32 - self._shift for units in (found.hits, found.alarms))
        is_change, history = self._effect.stage == Verb.BECOME, self._evidence.history
        chance, doubt = odds_of(hits, alarms, found.overruled, is_change, history.fair_from)
        return found.law._replace(chance=chance), bits + doubt

    def _outcomes(self, law: Law) -> LawCases:
        """A law's outcomes in the cases that no earlier law has taken."""
        if law not in self._tried:
            unsure = None if law.reads_intentions else _UNSURE
            hits, alarms = self._evidence.cases(law._replace(chance=unsure))

            cases, alarms = (
                _distinct(np.sort(np.concatenate([hits[:, 0], alarms]))),
                np.sort(alarms),
            )
            hits[:, 0] >>= self._shift
            self._tried[law] = LawCases(law, hits, _distinct(alarms >> self._shift), cases, hits)
        _, _, alarms, cases, explained, _ = self._tried[law]
        self._evidence.work += CASE_WORK * len(cases)
        explained = explained[_among(explained[:, 1], self._left)]
        is_overruled = _among(alarms, self._taken)
        if len(self._busy) and self._effect.verb <= Verb.BECOME:
            is_overruled |= _among(row_of(alarms << self._shift), self._busy)
        found = np.unique(explained[:, 0]), alarms[~is_overruled], cases, explained
        return LawCases(law, *found, int(is_overruled.sum()))

    def _saving(self, whole: LawCases, part: LawCases) -> float:
        """What it saves to give a part of a law's cases a longer law."""
        bits = self._evidence.templates.bits
        added = len(part.law.conditions) - len(whole.law.conditions)
        more = bits(part.law) - bits(whole.law) + CHOICE_BITS * added
        return float(split_bits(whole.counts, part.counts, bits(whole.law), more))

    def _narrowed(self, found: LawCases) -> LawCases:
        while len(found.alarms) and len(asked := found.law.conditions) < LONGEST_SIFTED:
            if self._is_spent:
                break
            laws = (Law(self._effect, asked | more) for more in self._contrast.proposals(found))
            parts = [*map(self._outcomes, laws)]
            savings = [self._saving(found, part) for part in parts]
            if max(savings, default=0) <= 0:
                break
            found = parts[int(np.argmax(savings))]
        return found

    def _widened(self, found: LawCases) -> LawCases:
        """A law without those of its conditions that no longer pay."""
        stage = self._effect.stage
        ordered = sorted(found.law.conditions, key=lambda c: (-condition_bits(c, stage), repr(c)))
        for condition in ordered:
            if not names_subject(condition) or condition.denied:
                law = found.law._replace(conditions=found.law.conditions - {condition})
                whole = self._outcomes(law)
                gained = HIT_BITS * (len(whole.hits) - len(found.hits))
                if self._priced(whole)[1] - gained <= self._priced(found)[1]:
                    found = whole
        return found
