"""Selector search: the cheapest conjunction that admits like changes and excludes the rest."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..grids import Ints
from ..language import relations, step_terms, terms
from ..language.conditions import HAS, IS, WITHIN, Condition
from ..language.expressions import Expression, Type, type_of
from ..language.laws import Law, Selector
from ..language.program import evaluate, expression_code
from ..perception.sprites import Sprite, sprite_of
from ..table import ARROW, WORD
from .beam_search import beam_search
from .history import ROWS, History
from .literals import SURPRISE, literals
from .repaints import stencil_of
from .settings import SETTINGS
from .vocabulary import Descriptions, Vocabulary, columns_of, describe, standing

INCIDENTAL = {step_terms.level.name: 6.0, step_terms.walked.name: -3.0} | {
    word.name: 2.5
    for word in (
        *(terms.x, terms.y, terms.right, terms.bottom, terms.place, terms.home_x, terms.home_y),
        *(terms.twins_towards, terms.leaving_home, terms.just_changed, relations.the_neighbour),
    )
}
"""What the surprise of some words gains on a coarse board, whose rules are mostly of kinds of
things and of what lies beside them. Where a thing is, and when, tells steps apart by chance."""


class Sample(NamedTuple):
    """Rows for a selector to admit: those that the laws miss, and those that laws explain which
    cost `credit` bits in all."""

    fresh: Ints
    explained: Ints
    credit: float

    @property
    def rows(self) -> Ints:
        """The fresh rows, then the explained ones."""
        return np.concatenate([self.fresh, self.explained])


def _of_a_picture(history: History, term: Expression, relation: int, row: int) -> Condition:
    """The condition that a look or a shape is, or is not, what it is for a past row. The board
    stands for a thing that is not there, and has neither: it is known by having no colours."""
    (table, it), colours = history.locate(row), terms.colours()
    if term.name == relations.of.name:
        it = evaluate(table, expression_code(term.arguments[0]), 0, it)
        colours = relations.of(term.arguments[0], colours)
    if not table["things"][it]["look"]:
        return Condition(colours, relation, 0)
    sprite = sprite_of(table, it)
    if type_of(term) == Type.SHAPE:
        sprite = stencil_of(sprite)
    return Condition(term, relation, sprite)


@lru_cache(maxsize=8)
def _doubts(columns: tuple[Expression, ...], arrow: bool) -> np.ndarray:
    doubts = INCIDENTAL | {step_terms.action.name: SETTINGS.one_arrow_cost * arrow}
    return np.array([max(doubts.get(word.name, 0.0) for word in t.words()) for t in columns])


class SelectorSearch:
    """Searches one history. `extra_cost` adds to the surprise of every term but the probes."""

    def __init__(self, history: History, extra_cost: float) -> None:
        self._extra_cost = extra_cost
        self.history = history
        self._standing = standing()
        self._terms = tuple(self._standing)
        self._descriptions = Descriptions(history)
        self._proven: set[Condition] = set()
        self._proven_terms: set[Expression] = set()
        self._costs: np.ndarray | None = None
        self._keys: dict[tuple[Expression, ...], Ints] = {}

    def favour(self, laws: Iterable[Law]) -> None:
        """Let what sound laws ask be cheaper to ask again."""
        proven = {
            c for law in laws if law.held >= SETTINGS.proven and law.trusted for c in law.conditions
        }
        if proven != self._proven:
            self._proven, self._proven_terms = proven, {condition.term for condition in proven}
            self._costs = None
        if self._costs is None or len(self._keys) > 256:
            self._keys.clear()

    def _term_surprise(self, term: Expression, probes: Vocabulary) -> float:
        discount = SETTINGS.term_discount if term in self._proven_terms else 1.0
        return discount * probes.get(
            term, self._standing.get(term, term.surprise) + self._extra_cost
        )

    def surprise(self, condition: Condition, probes: Vocabulary) -> float:
        """What the search charges for a condition."""
        term, relation, value = condition
        members = value.bit_count() - 1 if isinstance(value, int) and condition.on_sets else 0
        cost = self._term_surprise(term, probes) + float(SURPRISE[relation])
        discount = SETTINGS.condition_discount if condition in self._proven else 1.0
        return discount * (cost + SETTINGS.member_cost * members)

    def _discount(
        self,
        columns: tuple[Expression, ...],
        probes: tuple[Expression, ...],
        found: Ints,
        costs: np.ndarray,
    ) -> None:
        """Lower the cost of each (column, relation, value) that a sound law has."""
        if probes not in self._keys:
            places, keys = {term: column for column, term in enumerate(columns)}, [-1]
            for term, relation, value in self._proven:
                if isinstance(value, Sprite):
                    value = value.look if type_of(term) == Type.LOOK else value.shape
                if term in places:
                    keys.append((value % 2**48 * 8 + relation) * 1024 + places[term])
            self._keys[probes] = np.sort(keys)
        keys, own = self._keys[probes], (found[:, 2] % 2**48 * 8 + found[:, 1]) * 1024 + found[:, 0]
        costs[keys[np.searchsorted(keys, own, "right") - 1] == own] *= SETTINGS.condition_discount

    def __call__(self, sample: Sample, negatives: Ints, probes: Vocabulary) -> Selector:
        """The best selector that admits the first fresh row. The hardest negatives come first."""
        positives = sample.rows
        if not len(negatives):
            return ()
        history, rows = self.history, np.concatenate([positives, negatives])
        words = int(history.tables[history.order[0]]["words"])
        usual, extra = columns_of(self._terms, words), columns_of(tuple(probes), words)
        if self._costs is None or len(self._costs) != len(usual.terms):
            self._costs = np.array([self._term_surprise(term, {}) for term in usual.terms])
        values = np.hstack([self._descriptions(usual, rows), describe(history, extra, rows)])
        surprises = np.append(self._costs, [self._term_surprise(t, probes) for t in extra.terms])
        if (table := history.tables[rows[0] // ROWS])["cellular"]:
            surprises[: len(usual.terms)] += _doubts(usual.terms, bool(table["role"] == ARROW))
        columns, kinds = usual.terms + extra.terms, np.append(usual.kinds, extra.kinds)
        layout = np.vstack([usual.layout, extra.layout])
        found, costs, bitsets = literals(values.T.copy(), kinds, surprises, len(positives))
        self._discount(columns, extra.terms, found, costs)
        path = beam_search(
            costs, bitsets, len(sample.fresh), len(positives), sample.credit, len(negatives)
        )
        selector = []
        for column, relation, value in found[path[path >= 0]].tolist():
            term = columns[column]
            if type_of(term) in (Type.LOOK, Type.SHAPE):
                row = int(rows[np.argmax(values[:, column] == value)])
                selector.append(_of_a_picture(history, term, relation, row))
            else:
                # A channel holds one number, so there is one way to say that it is among some.
                if type_of(term) is Type.READINGS and relation in (IS, HAS):
                    relation = WITHIN
                selector.append(Condition(term, relation, value << WORD * int(layout[column, 1])))
        return tuple(selector)
