"""A few cases, described, and the best conditions for telling its examples from the others."""

from collections.abc import Sequence

import numpy as np

from ..language import prices
from ..language.counts import Count
from ..language.laws import Condition, Effect, Law
from ..language.templates import Templates
from ..language.words import Aspect, Attribute, Verb, View
from ..running.tape import Numbers
from .descriptions import Description
from .families import Families
from .literals import Words
from .search import gains, search, worth_trying
from .trials import MOST_WAYS, Evidence

MOST_COUNTEREXAMPLES = 640
WORDS = MOST_WAYS + MOST_COUNTEREXAMPLES // 64


class Sample:
    """Holds up to 64 examples and some counterexamples, until it is begun again."""

    def __init__(self, evidence: Evidence, families: Families) -> None:
        self._description = Description(evidence, families, WORDS)

    def begin(
        self, stage: Verb, examples: Sequence[Sequence[int]], counts: Sequence[Count] = ()
    ) -> None:
        """Describe some examples, each of which is a few cases. Laws may ask about some counts."""
        self._description.begin(stage, counts)
        self._ways = max(map(len, examples))
        self._end = 64 * self._ways
        columns = [64 * way + n for n, cases in enumerate(examples) for way in range(len(cases))]
        self._description.add([case for cases in examples for case in cases], columns)

    def refute(self, cases: Sequence[int]) -> None:
        """Add some counterexamples."""
        start, self._end = self._end, self._end + len(cases)
        self._description.add(cases, [*range(start, self._end)])

    def _rows(self) -> tuple[Words, Words]:
        return self._description.rows(-(-self._end // 64))

    def best_law(self, effect: Effect, templates: Templates, stake: float) -> Law | None:
        """The law that saves most bits, if any saves some, when each wrong case costs a `stake`."""
        (bits, live), costs, ways = self._rows(), self._description.prices(), self._ways
        table = np.concatenate([bits, ~bits])
        keeps = (table[:, :ways] & live[:ways]).any(axis=1) & np.isfinite(costs)
        order = worth_trying(table, live, ways, costs)
        least = prices.LAW_BITS + prices.effect_bits(effect)
        options = [order[search(table[order], live, ways, costs[order], stake, least)]]
        features = np.concatenate([self._description.literals >> 40] * 2) + 1024 * (
            np.arange(len(table)) >= len(bits)
        )
        for slots in templates.slots[effect.verb]:
            passed, rows = live, list[int]()
            for slot in sorted(slots, key=lambda slot: (slot.denied, slot.view)):
                fitting = np.flatnonzero(
                    keeps & (features == 16 * slot.view + slot.aspect + 1024 * slot.denied)
                )
                if not len(fitting := self._filling(fitting, slot, len(bits))):
                    break
                rows.append(
                    fitting[
                        (gains(table[fitting] & passed, ways) * stake - costs[fitting]).argmax()
                    ]
                )
                passed = passed & table[rows[-1]]
            else:
                options.append(np.array(rows, int))
        if filled := options[1:]:
            options.append(self._extended(table, order, costs, filled, stake))
        best, most = None, 0.0
        for rows in options:
            gain = stake * gains(np.bitwise_and.reduce([live, *table[rows]])[None], ways)[0]
            if gain > most:
                law = Law(effect, frozenset(map(self._description.condition, rows.tolist())))
                if gain - templates.bits(law) > most:
                    best, most = law, gain - templates.bits(law)
        return best

    def _extended(
        self, table: Words, order: Numbers, costs: np.ndarray, filled: list[Numbers], stake: float
    ) -> Numbers:
        """The most telling of some filled templates, with any further conditions that it needs."""
        live, ways = self._rows()[1], self._ways
        passing = np.array([np.bitwise_and.reduce([live, *table[rows]]) for rows in filled])
        hits, net = gains(passing[:, :ways], ways), gains(passing, ways)
        best = (hits - np.log2(1 + hits - net) / stake).argmax()
        if not 0 < hits[best] > net[best]:
            return filled[best]
        more = search(table[order], passing[best], ways, costs[order], stake, 0.0)
        return np.concatenate([filled[best], order[more]])

    def _filling(self, rows: np.ndarray, slot: Condition, count: int) -> np.ndarray:
        """Those of some rows of a slot's view and aspect that fill it in."""
        literals = self._description.literals[rows % count]
        attributes = literals >> 32 & 255
        if not slot.values:
            return rows[(attributes >= Attribute.KIND) | (attributes <= Attribute.FAMILY)]
        return rows[
            (attributes == slot.attribute) & (literals.astype(np.int32) == min(slot.values))
        ]

    def shared(self, view: View, aspect: Aspect) -> list[Condition]:
        """What holds of every case in one view and aspect."""
        bits, live = self._rows()
        is_asked = self._description.literals >> 40 == 16 * view + aspect
        rows = np.flatnonzero(is_asked & (bits == live).all(axis=1))
        return [*map(self._description.condition, rows.tolist())]
