"""Some cases, described by the literals that hold of each, with the prices of those literals."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..language import prices
from ..language.counts import Count
from ..language.laws import Condition
from ..language.words import MINE, Aspect, Attribute, Fact, Verb, View
from ..running.tape import Numbers
from .families import Families
from .literals import MOST_LITERALS, SLOTS, Table, Words, tabulate
from .trials import Evidence

_ALLOWED = {
    stage: (np.isfinite(bits[..., 0]) << np.arange(len(Aspect))).sum(axis=1).astype(np.int32)
    for stage, bits in prices.FEATURE_BITS.items()
}


class Description:
    """A table with a row for each literal, and a bit in it for each of `64 * words` columns."""

    def __init__(self, evidence: Evidence, families: Families, words: int) -> None:
        self._evidence, self._families = evidence, families
        self._bits = np.zeros((MOST_LITERALS, words), np.uint64)
        self._literals, self._slots = np.zeros(MOST_LITERALS, int), np.zeros(SLOTS + 1, np.int32)

    def begin(self, stage: Verb, counts: Sequence[Count] = ()) -> None:
        """Forget all cases. The next ones are of a stage, and some counts are asked of them."""
        self._stage, self._counts, self._slots[:] = stage, [*counts], 0
        self._is_used = np.zeros(64 * self._bits.shape[1], bool)
        words = _ALLOWED[stage], self._evidence.compiler.ways, self._families.numbers
        self._table = Table(self._bits, self._literals, self._slots, *words)

    def add(self, cases: Sequence[int] | Numbers, columns: Sequence[int] | Numbers) -> None:
        """Describe some cases, each in a column of its own."""
        self._is_used[columns] = True
        self._evidence.note_counts(self._counts)
        tape = self._evidence.history.reel.tape
        tabulate(tape, self._table, np.array(cases, int), np.array(columns, int))

    @property
    def literals(self) -> Numbers:
        """That of each row."""
        return self._literals[: self._slots[SLOTS]]

    def rows(self, words: int) -> tuple[Words, Words]:
        """The first words of each row, and the bits among them that are in use."""
        live = np.packbits(self._is_used[: 64 * words], bitorder="little").view(np.uint64)
        return self._bits[: self._slots[SLOTS], :words], live

    def prices(self) -> NDArray[np.float64]:
        """(2 * literals,): each asserted, and then each denied."""
        literals = self.literals
        views, aspects, attributes = literals >> 44, literals >> 40 & 15, literals >> 32 & 255
        values = literals.astype(np.int32)
        facts = prices.FACT_BITS[attributes.clip(max=len(prices.FACT_BITS) - 1), values.clip(0, 2)]
        named = prices.ATTRIBUTE_BITS[attributes] + prices.MINE_BITS * (values == MINE)
        features = prices.FEATURE_BITS[self._stage][views, aspects].T
        if (
            not self._evidence.history.catalogue.is_layered
        ):  # Every view of a picture holds a patch.
            is_there = (aspects == Aspect.IS) | (aspects == Aspect.WAS)
            features[:, is_there & (attributes == Attribute.ANY) & (views >= View.HERE)] = np.inf
        features += prices.particular_bits(views, attributes, np.array([[False], [True]]))
        return (features + np.where(views == View.MOMENT, facts, named)).ravel()

    def condition(self, place: int) -> Condition:
        """The condition that has a place in `prices`."""
        denied, row = divmod(int(place), len(self.literals))
        literal, catalogue = int(self._literals[row]), self._evidence.history.catalogue
        view, aspect = View(literal >> 44), Aspect(literal >> 40 & 15)
        attribute, codes = literal >> 32 & 255, [int(self._literals[row].astype(np.int32))]
        if view == View.MOMENT:
            value = self._counts[codes[0]] if attribute == Fact.COUNT else codes[0]
            return Condition(view, aspect, attribute, frozenset([value]), bool(denied))
        if attribute == Attribute.FAMILY:
            attribute, codes = Attribute.KIND, self._families.members(codes[0])
        values = frozenset(catalogue.meaning(attribute, code) for code in codes)
        return Condition(view, aspect, attribute, values, bool(denied))
