"""A few cases, described, and the best conditions for telling its examples from the others."""

from collections.abc import Sequence

import numpy as np

from ..language import prices
from ..language.laws import Condition, Effect, Law
from ..language.templates import Templates
from ..language.words import MINE, Aspect, Attribute, Verb, View
from ..running.program import Compiler
from ..running.reel import Reel
from ..running.tape import Numbers
from .families import Families
from .literals import MOST_LITERALS, SLOTS, Table, Words, tabulate
from .search import gains, search
from .trials import MOST_WAYS

MOST_COUNTEREXAMPLES = 640
WORDS = MOST_WAYS + MOST_COUNTEREXAMPLES // 64
_MIXERS = np.random.default_rng(0).integers(2**63, size=WORDS, dtype=np.uint64) | np.uint64(1)
_ALLOWED = {
    stage: (np.isfinite(bits[..., 0]) << np.arange(len(Aspect))).sum(axis=1).astype(np.int32)
    for stage, bits in prices.FEATURE_BITS.items()
}


class Sample:
    """Holds up to 64 examples and some counterexamples, until it is begun again."""

    def __init__(self, families: Families) -> None:
        self._families = families
        self._bits = np.zeros((MOST_LITERALS, WORDS), np.uint64)
        self._literals, self._slots = np.zeros(MOST_LITERALS, int), np.zeros(SLOTS + 1, np.int32)

    def begin(
        self, reel: Reel, compiler: Compiler, stage: Verb, examples: Sequence[Sequence[int]]
    ) -> None:
        """Describe some examples, each of which is a few cases."""
        self._tape, self._catalogue, self._stage = reel.tape, compiler.catalogue, stage
        self._slots[:] = 0
        words = _ALLOWED[stage], compiler.ways, self._families.numbers
        self._table = Table(self._bits, self._literals, self._slots, *words)
        self._ways, self._is_used = max(map(len, examples)), np.zeros(64 * WORDS, bool)
        self._end = 64 * self._ways
        columns = [64 * way + n for n, cases in enumerate(examples) for way in range(len(cases))]
        self._describe([case for cases in examples for case in cases], columns)

    def _describe(self, cases: Sequence[int], columns: Sequence[int]) -> None:
        self._is_used[columns] = True
        tabulate(self._tape, self._table, np.array(cases, int), np.array(columns, int))

    def refute(self, cases: Sequence[int]) -> None:
        """Add some counterexamples."""
        start, self._end = self._end, self._end + len(cases)
        self._describe(cases, [*range(start, self._end)])

    def _rows(self) -> tuple[Words, Words]:
        words = -(-self._end // 64)
        live = np.packbits(self._is_used[: 64 * words], bitorder="little").view(np.uint64)
        return self._bits[: self._slots[SLOTS], :words], live

    def _prices(self) -> np.ndarray:
        """(2 * literals,): each asserted, and then each denied."""
        literals = self._literals[: self._slots[SLOTS]]
        views, aspects, attributes = literals >> 44, literals >> 40 & 15, literals >> 32 & 255
        values = literals.astype(np.int32)
        facts = prices.FACT_BITS[attributes.clip(max=len(prices.FACT_BITS) - 1), values.clip(0, 2)]
        named = prices.ATTRIBUTE_BITS[attributes] + prices.MINE_BITS * (values == MINE)
        features = prices.FEATURE_BITS[self._stage][views, aspects].T
        if not self._catalogue.is_layered:  # Every view of a picture holds some patch.
            is_there = (aspects == Aspect.IS) | (aspects == Aspect.WAS)
            features[:, is_there & (attributes == Attribute.ANY) & (views >= View.HERE)] = np.inf
        features += prices.particular_bits(views, attributes, np.array([[False], [True]]))
        return (features + np.where(views == View.MOMENT, facts, named)).ravel()

    def _condition(self, row: int, denied: bool) -> Condition:
        literal = int(self._literals[row])
        view, aspect, attribute = (
            View(literal >> 44),
            Aspect(literal >> 40 & 15),
            literal >> 32 & 255,
        )
        values = [int(self._literals[row].astype(np.int32))]
        if view != View.MOMENT and attribute == Attribute.FAMILY:
            attribute, values = Attribute.KIND, self._families.members(values[0])
        if view != View.MOMENT:
            values = [self._catalogue.meaning(attribute, value) for value in values]
        return Condition(view, aspect, attribute, frozenset(values), denied)

    def best_law(self, effect: Effect, templates: Templates, stake: float) -> Law | None:
        """The law that saves most bits, if any saves some, when each wrong case costs a `stake`."""
        (bits, live), costs, ways = self._rows(), self._prices(), self._ways
        table = np.concatenate([bits, ~bits])
        keeps = (table[:, :ways] & live[:ways]).any(axis=1) & np.isfinite(costs)
        order = np.flatnonzero(keeps & (~table[:, ways:] & live[ways:]).any(axis=1))
        order = order[costs[order].argsort(kind="stable")]
        digests = (table[order] & live) @ _MIXERS[: len(live)]
        order = order[np.sort(np.unique(digests, return_index=True)[1])]  # The cheapest of equals.
        least = prices.LAW_BITS + prices.effect_bits(effect)
        options = [order[search(table[order], live, ways, costs[order], stake, least)]]
        features = np.concatenate([self._literals[: len(bits)] >> 40] * 2) + 1024 * (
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
                denials = (divmod(row, len(bits)) for row in rows.tolist())
                law = Law(
                    effect, frozenset(self._condition(row, bool(denied)) for denied, row in denials)
                )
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
        literals = self._literals[rows % count]
        attributes = literals >> 32 & 255
        if not slot.values:
            return rows[(attributes >= Attribute.KIND) | (attributes <= Attribute.FAMILY)]
        return rows[
            (attributes == slot.attribute) & (literals.astype(np.int32) == min(slot.values))
        ]

    def shared(self, view: View, aspect: Aspect) -> list[Condition]:
        """What holds of every case in one view and aspect."""
        bits, live = self._rows()
        is_asked = self._literals[: len(bits)] >> 40 == 16 * view + aspect
        rows = np.flatnonzero(is_asked & (bits == live).all(axis=1))
        return [self._condition(row, False) for row in rows.tolist()]
