"""From the explanations of one change to the best law that covers it and its kin."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from .. import table as t
from ..frames import HEADINGS, Ints
from ..language import terms, vectors
from ..language.conditions import Condition, Relation, values_of
from ..language.expressions import Expression
from ..language.laws import ARROWS, Law, Selector, select
from ..perception import columns as c
from .abduction import Explanation
from .generalisation import widened
from .literals import MOST_POSITIVES
from .selectors import PENALTY, REWARD, SelectorSearch, Vocabulary
from .stages import Puzzle, Stage

WINDOW = 400
"""Examples are drawn from this many recent steps; a selector is then checked against them all."""
MOST_KIN = 1200
MOST_NEGATIVES = (192, 96, 96)
"""Of the same colours under a like action; of the seed's own step; of the remaining kin."""
ROUNDS = 3
SHORTLIST = 3
"""How many of a change's explanations get a selector search."""

EFFORT_A_STEP = 3
MOST_CREDIT = 90
"""Each step earns searches, which can be saved up to this many. Without any, misses are patched."""
ROWS_A_SEARCH = 6000
"""Checking so many past rows costs one search: a long history makes revision rarer, not slower."""

ALLOWANCE = 13.0
"""How much surprise a law may have beyond what its evidence pays for."""

NO_ROWS = np.empty(0, np.int64)

_STEERED = {word.name for word in (vectors.arrow, vectors.stride)} | {"face"}


class Examples(NamedTuple):
    """Rows on which a transform brings about a change, and rows on which it is wrong."""

    positives: Ints
    negatives: Ints


@dataclass(frozen=True)
class Fit:
    """A law with one transform, every past row that it selects, and its verdicts there."""

    law: Law
    rows: Ints
    verdicts: Ints
    surprise: float
    evidence: int
    """Its support, without the changes to other kinds of thing that a sound law explains."""

    @property
    def score(self) -> float:
        """Evidence less surprise."""
        return worth(self.evidence, int((self.verdicts < 0).sum()), self.surprise)


def worth(right: int, wrong: int, surprise: float) -> float:
    """What a law's record is worth. Below `-ALLOWANCE` it is better memorised or forgotten."""
    return REWARD * right - PENALTY * wrong - surprise if right > 2 * wrong else -np.inf


def _latest(rows: Ints, most: int) -> Ints:
    return rows[::-1][:most]


def _distinct(*groups: Ints | Sequence[int]) -> Ints:
    rows = np.concatenate([np.asarray(group, np.int64) for group in groups])
    return rows[np.sort(np.unique(rows, return_index=True)[1])]


type Settled = Mapping[Expression, Sequence[int]]
"""For each transform of the theory, the rows that well-supported laws explain with it."""


class Fitter:
    """Writes laws for one stage."""

    def __init__(self, stage: Stage, vocabulary: Vocabulary, probing: bool) -> None:
        self._stage, self._probing = stage, probing
        self._search = SelectorSearch(stage.history, vocabulary)
        self._effort: float = -MOST_CREDIT

    @property
    def credit(self) -> float:
        """The searches that it may still make. Counting work, not time, keeps runs repeatable."""
        earned = EFFORT_A_STEP * len(self._stage.history.table.steps)
        self._effort = max(self._effort, earned - MOST_CREDIT)
        return earned - self._effort

    def _kin(self, row: int) -> Ints:
        """Recent rows that resemble this one in colours, in shape or in being clicked."""
        table = self._stage.history.table
        start = int(table.steps[max(len(table.steps) - WINDOW, 0), t.FIRST])
        recent, own = table.entities[start:], table.entities[row]
        alike = recent[:, c.COLOURS] == own[c.COLOURS]
        others = (recent[:, c.SHAPE] == own[c.SHAPE]) | (recent[:, c.LAYER] * own[c.LAYER] > 0)
        groups = [np.flatnonzero(mask)[-MOST_KIN:] + start for mask in (alike, others & ~alike)]
        if terms.clicked().evaluate(table, np.array([row]))[0]:
            groups.append((table.steps[:, t.FIRST] + table.steps[:, t.CLICKED])[-WINDOW:])
        return np.unique(np.concatenate(groups))

    def _examples(self, transform: Expression, kin: Ints) -> Examples:
        verdicts = self._stage.verdicts(transform, kin)
        return Examples(kin[verdicts > 0], kin[verdicts < 0])

    def _sample(self, seed: Explanation, examples: Examples) -> Examples:
        table = self._stage.history.table
        own, negatives = np.array([seed.row]), examples.negatives
        actions = np.maximum(table.step(t.ACTION, negatives), len(HEADINGS))
        hard = actions == max(table.step(t.ACTION, own)[0], len(HEADINGS))
        hard &= table.own(c.COLOURS, negatives) == table.entities[seed.row, c.COLOURS]
        beside = self._examples(seed.transform, table.rows_of(table.entities[seed.row, c.STEP]))
        groups = negatives[hard], beside.negatives, negatives[~hard]
        positives = _distinct(own, examples.positives[::-1])[:MOST_POSITIVES]
        return Examples(positives, _distinct(*map(_latest, groups, MOST_NEGATIVES)))

    def _cautions(self, seed: Explanation, covered: Ints) -> Iterator[Condition]:
        """What all the covered changes have in common, of the things that usually matter.

        No counterexample asks for these yet, but a law that assumes them raises fewer false alarms.
        """
        table = self._stage.history.table
        actions = int(np.bitwise_or.reduce(values_of(terms.action(), table, covered)))
        names = {node.name for node in seed.transform.walk() if isinstance(node, Expression)}
        moved = table.step(t.ACTION, covered).max() in HEADINGS and bool(
            terms.moving_colours().evaluate(table, covered).all()
        )
        if actions & ARROWS and (names & _STEERED or moved or (actions & ARROWS).bit_count() > 2):
            actions |= ARROWS
        yield Condition(terms.action(), Relation.WITHIN.value, actions)
        for term in (terms.colours(), terms.clicked(), terms.moving()):
            values = values_of(term, table, covered)
            if values.min() == values.max() and (values[0] or term == terms.colours()):
                yield Condition(term, Relation.IS.value, int(values[0]))

    def _check(self, selector: Selector, transform: Expression) -> tuple[Law, Ints, Ints]:
        """Try a selector on the whole history: the law, the rows that it selects, its verdicts."""
        law, history = Law.of(selector, transform), self._stage.history
        rows = history.rows_under(law.actions, law.required(terms.colours()))
        self._effort += len(rows) / ROWS_A_SEARCH
        rows = select(law.tests, history.table, rows)
        self._effort += len(rows) / ROWS_A_SEARCH
        verdicts = self._stage.verdicts(transform, rows)
        return replace(law, support=int((verdicts > 0).sum())), rows, verdicts

    def _foreign(self, seed: Explanation, settled: Settled) -> Ints:
        """Explained rows in other colours. Counting them would tempt a crate's law to take in
        the player's moves, by whatever the two happen to share."""
        table, rows = self._stage.history.table, np.array(settled.get(seed.transform, []), np.int64)
        return rows[table.own(c.COLOURS, rows) != table.entities[seed.row, c.COLOURS]]

    def _fit(
        self, seed: Explanation, examples: Examples, settled: Settled, culprits: Ints = NO_ROWS
    ) -> Fit:
        """Search on a sample, and again with whatever counterexamples the history then shows."""
        table, foreign = self._stage.history.table, self._foreign(seed, settled)
        probes = self._stage.probes(seed) if self._probing else {}
        examples = examples._replace(positives=np.setdiff1d(examples.positives, foreign))
        positives, negatives = self._sample(seed, examples)
        unseen, rounds = culprits, 0
        while True:
            negatives = _distinct(_latest(unseen, MOST_NEGATIVES[1]), negatives)
            selector = self._search(positives, negatives, probes)
            cautions = self._cautions(seed, select(selector, table, positives))
            law, rows, verdicts = self._check(_tidy((*selector, *cautions)), seed.transform)
            unseen = np.setdiff1d(rows[verdicts < 0], negatives, assume_unique=True)
            self._effort, rounds = self._effort + 1, rounds + 1
            if rounds == ROUNDS or not len(unseen):
                break
        surprise = sum(self._search.surprise(condition, probes) for condition in law.tests)
        return Fit(law, rows, verdicts, surprise, len(np.setdiff1d(rows[verdicts > 0], foreign)))

    def refit(self, seed: Explanation, record: Examples, settled: Settled) -> Fit:
        """A new selector for a law that has erred, given what it got right and wrong."""
        examples = self._examples(seed.transform, self._kin(seed.row))
        positives = np.union1d(examples.positives, record.positives[-WINDOW:])
        return self._fit(seed, examples._replace(positives=positives), settled, record.negatives)

    def solve(self, puzzle: Puzzle, settled: Settled) -> Fit | None:
        """The best law for a change, favouring explanations that it shares with past changes."""
        kin: dict[int, Ints] = {}
        ranked = []
        self._effort += 1
        for seed in dict.fromkeys(widened(puzzle.explanations, settled)):
            gain = int(self._stage.verdicts(seed.transform, np.array([seed.row]))[0])
            if gain <= 0:
                continue
            if seed.row not in kin:
                kin[seed.row] = self._kin(seed.row)
            examples = self._examples(seed.transform, kin[seed.row])
            share = min(gain / puzzle.size, 1.0)
            doubt = seed.transform.surprise + 6 * (1 - share)
            evidence = REWARD * share * np.log2(1 + len(examples.positives))
            ranked.append((evidence - 0.4 * doubt, share, doubt, seed, examples))
        ranked.sort(key=lambda entry: -entry[0])
        best, best_score = None, -np.inf
        for _, share, doubt, seed, examples in ranked[: SHORTLIST if self.credit > 10 else 1]:
            if REWARD * share * len(examples.positives) - doubt - 1 <= best_score:
                continue
            fit = self._fit(seed, examples, settled)
            score = fit.score - (1 - share) * REWARD * fit.evidence - doubt
            if fit.score > -ALLOWANCE and score > best_score:
                best, best_score = fit, score
        return best


def _tidy(conditions: Selector) -> Selector:
    """Drop whatever an equality on the same term makes idle."""
    fixed = {condition.term for condition in conditions if condition.relation == Relation.IS}
    return tuple(c for c in conditions if c.relation == Relation.IS or c.term not in fixed)
