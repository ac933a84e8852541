"""The conditions that a search may try, and the best conjunction of them for a sample of cases."""

from collections.abc import Sequence

import numpy as np

from .cases import ASPECTS
from .kinds import Kinds, Words
from .language import AXES, Aspect, Condition, Effect, Kind, View
from .prices import FEATURE_BITS, fact_bits, kinds_bits
from .search import search, tabulate

FACTS = [*(frozenset([fact]) for fact in range(64)), *AXES]


class Vocabulary:
    """A condition may name a kind, a layer, or a family: the kinds that turn into each other."""

    def __init__(self, kinds: Kinds, families: Sequence[frozenset[Kind]]) -> None:
        named = [*(frozenset([kind]) for kind in kinds.listed), *families]
        self._sets = [*FACTS, *named]
        self._masks = np.array([kinds.bits(members) for members in self._sets])
        self._prices = np.array([*map(fact_bits, FACTS), *(kinds_bits(s, families) for s in named)])

    def best_conditions(
        self, effect: Effect, seen: Words, used: np.ndarray, ways: int
    ) -> tuple[frozenset[Condition], float]:
        """The conjunction that saves most bits, and those bits.

        `seen` describes the examples in each of their `ways`, in rows of which only some are
        `used`, and then the counterexamples.
        """
        features, sets = self._tests(np.bitwise_or.reduce(seen))
        table = tabulate(seen, features, self._masks[sets])
        table = np.concatenate([table, ~table])
        prices = (FEATURE_BITS[effect].reshape(-1, 2)[features].T + self._prices[sets]).ravel()
        in_use = np.zeros(64 * table.shape[1], bool)
        in_use[: len(used)], in_use[len(used) : len(seen)] = used, True
        live, split = np.packbits(in_use, bitorder="little").view(np.uint64), len(used) // 64
        keeps = (table[:, :split] & live[:split]).any(axis=1)
        excludes = (~table[:, split:] & live[split:]).any(axis=1)
        order = np.flatnonzero(keeps & excludes & np.isfinite(prices))
        order = order[prices[order].argsort(kind="stable")]
        saved, chosen = search(table[order], live, split // ways, ways, prices[order])
        conditions = set[Condition]()
        for literal in order[chosen].tolist():
            denied, test = divmod(literal, len(features))
            view, aspect = divmod(int(features[test]), ASPECTS)
            members = self._sets[sets[test]]
            conditions.add(Condition(View(view), Aspect(aspect), members, bool(denied)))
        return frozenset(conditions), saved

    def _tests(self, met: Words) -> tuple[np.ndarray, np.ndarray]:
        """The features, and the sets of kinds, that go together in some case."""
        features, sets = np.nonzero((met[ASPECTS:, None] & self._masks[len(FACTS) :]).any(axis=2))
        (facts,) = np.nonzero(met[0, 0] & self._masks[: len(FACTS), 0])
        features = np.concatenate([features + ASPECTS, np.zeros_like(facts)])
        return features, np.concatenate([sets + len(FACTS), facts])
