"""From the explanations of one change to the best law that covers it and its kin."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import log2
from typing import NamedTuple

import numpy as np

from .. import table as t
from ..grids import Ints, Mask
from ..language import effects, relations, terms
from ..language.conditions import IS, WITHIN, Condition, flag
from ..language.expressions import Expression, Type, type_of
from ..language.laws import Law, Selector, confidence_of
from ..perception.sprites import sprite_of
from .abduction import probes_for
from .beam import PENALTY, REWARD
from .history import ROWS
from .literals import MOST_POSITIVES
from .selectors import SelectorSearch
from .stages import Examples, Explanation, Stage, steps_in
from .vocabulary import Vocabulary, columns_of, describe

MOST_KIN = 300
MOST_NEGATIVES = 192
ROUNDS = 3
SHORTLIST = 3
"""How many of a change's explanations get a selector search."""
A_STEP = 3
"""One step gives at most so many rows of evidence, but for the step of the change itself."""

EFFORT_A_STEP = 4
MOST_CREDIT = 120
"""Each step earns searches, which can be saved up to this many."""

ALLOWANCE = 13.0
"""How much surprise a law may have beyond what its evidence pays for."""

_COMMON = (
    *(terms.action(), terms.arrow_key(), terms.colours(), terms.is_board(), terms.is_point()),
    *(terms.clicked(), terms.moving(), terms.any_moving(), terms.size(), terms.level()),
    relations.of(relations.the_clicked(), terms.colours()),
    relations.of(relations.the_clicked_figure(), terms.place()),
)
_SELF_GUARDED = {effects.next_colour.name, effects.next_look.name}


class Puzzle(NamedTuple):
    """A missed change: its pixels if it is a repainting, its size, and its abduction set."""

    region: Mask | None
    size: int
    explanations: Iterable[Explanation]


@dataclass(frozen=True)
class Fit:
    """A law, the past rows that it selects, and what its conditions cost."""

    law: Law
    examples: Examples
    surprise: float

    @property
    def score(self) -> float:
        """Evidence less surprise."""
        return worth(*map(weight, self.examples), self.surprise)


def weight(rows: Ints) -> float:
    """How much evidence some rows are. Those of one step say little more than one of them."""
    steps = len(steps_in(rows))
    return steps + 0.3 * min(len(rows) - steps, 3 * steps)


def worth(right: float, wrong: float, surprise: float) -> float:
    """What a law's record is worth. Below `-ALLOWANCE` it is better not stated."""
    return REWARD * right - PENALTY * wrong - surprise if right > wrong else -np.inf


def _distinct(*groups: Ints | Sequence[int]) -> Ints:
    rows = np.concatenate([np.asarray(group, np.int64) for group in groups])
    return rows[np.sort(np.unique(rows, return_index=True)[1])]


def _thinned(rows: Ints, most: int, seed: int) -> Ints:
    """Up to `most` rows, of which any other step than the seed's gives only a few."""
    steps = rows // ROWS
    crowded = np.zeros(len(rows), bool)
    crowded[A_STEP:] = (steps[A_STEP:] == steps[:-A_STEP]) & (steps[A_STEP:] != seed // ROWS)
    return rows[~crowded][:most]


class Fitter:
    """Writes laws for one stage."""

    def __init__(self, stage: Stage, probing: bool) -> None:
        self._stage, self._probing = stage, probing
        self.search = SelectorSearch(stage.history)
        self._effort: float = -MOST_CREDIT

    @property
    def credit(self) -> float:
        """The searches that it may still make. Counting work, not time, keeps runs repeatable."""
        earned = EFFORT_A_STEP * self._stage.history.steps
        self._effort = max(self._effort, earned - MOST_CREDIT)
        return earned - self._effort

    def _common(self, rows: Ints) -> dict[Expression, list[int]]:
        """The distinct values that some rows have for the terms that usually matter."""
        history = self._stage.history
        columns = columns_of(_COMMON, int(history.tables[history.order[0]]["words"]))
        values: dict[Expression, list[int]] = {}
        table = describe(history, columns, rows).T.tolist()
        for term, word, column in zip(columns.terms, columns.layout[:, 1].tolist(), table, strict=True):
            lower = values.get(term, [0] * len(rows))
            values[term] = [a | b << t.WORD * word for a, b in zip(lower, column, strict=True)]
        return {term: [*set(column)] for term, column in values.items()}

    def _cautions(self, effect: Expression, rows: Ints) -> Iterator[Condition]:
        """What all the changes have in common, of the things that usually matter.

        No counterexample asks for these yet, but a law that assumes them raises fewer false alarms.
        """
        found = self._common(rows)
        action, arrow, colours, board, point, clicked, moving, stirred, size, level, *focus = _COMMON
        same = {term: values[0] for term, values in found.items() if len(values) == 1}
        if type_of(effect) == Type.ENDING:
            yield flag(board)
            return
        if same.get(arrow):
            yield flag(arrow)
        elif len(found[action]) <= 3:
            yield Condition(action, WITHIN, sum(found[action]))
        yield from (flag(term) for term in (board, point, moving) if same.get(term))
        if same.get(colours) and effect.name not in _SELF_GUARDED:
            yield Condition(colours, IS, same[colours])
        table = self._stage.history.tables[rows[0] // ROWS]
        if table["cellular"] and same.get(size) == 1 and not same.get(point):
            yield Condition(size, IS, 1)
        if same.get(clicked) and not (same.get(board) or same.get(point)):
            yield flag(clicked)
        elif same.get(focus[0]):
            yield Condition(focus[0], IS, same[focus[0]])
        if effect.name == "shuffle":
            places = (level, focus[1]) if same.get(focus[0]) else (level,)
            yield from (Condition(term, IS, same[term]) for term in places if term in same)
        del stirred

    def _law(self, selector: Selector, effect: Expression, probes: Vocabulary) -> Fit:
        selector = _tidy(selector)
        examples = self._stage.check(Law(selector, effect))
        return Fit(
            Law(selector, effect), examples, sum(self.search.surprise(c, probes) for c in selector)
        )

    def _fit(self, seed: int, effect: Expression, positives: Ints, known: Ints) -> Fit:
        """Search on a sample, and again with whatever counterexamples the history then shows."""
        stage, history = self._stage, self._stage.history
        probes = probes_for(*history.locate(seed), effect) if self._probing else {}
        positives = _thinned(_distinct([seed], positives), MOST_POSITIVES, seed)
        base = tuple(self._cautions(effect, positives))
        first = stage.check(Law(base, effect), 2 * MOST_NEGATIVES)
        negatives = _distinct(known[:32], _thinned(first.negatives, MOST_NEGATIVES, seed))
        for _ in range(ROUNDS):
            self._effort += 1
            fit = self._law(base + self.search(positives, negatives, probes), effect, probes)
            unseen = np.setdiff1d(fit.examples.negatives, negatives, assume_unique=True)
            if not len(unseen):
                break
            negatives = _distinct(_thinned(unseen, MOST_NEGATIVES // 2, seed), negatives)
        if not len(covered := fit.examples.positives):
            return fit
        cautions = tuple(self._cautions(effect, _thinned(covered, MOST_POSITIVES, seed)))
        if set(cautions) <= set(fit.law.conditions):
            return fit
        return self._law(fit.law.conditions + cautions, effect, probes)

    def _best_fit(self, seed: int, effect: Expression, positives: Ints, known: Ints) -> Fit:
        """The better of a law for the seed's own colours and action, and one for all its kin."""
        tables = self._stage.history.tables
        slots, rows = np.divmod(np.append(positives, seed), ROWS)
        colours, roles = tables["things"]["colours"][slots, rows], tables["role"][slots]
        near = ((colours == colours[-1]) & (roles == roles[-1]))[:-1]
        if near.all() or effect.name in _SELF_GUARDED:
            return self._fit(seed, effect, positives, known)
        fit = self._fit(seed, effect, positives[near], known)
        if self.credit > 0 and REWARD * weight(positives) - 2 > fit.score:
            return max(fit, self._fit(seed, effect, positives, known), key=lambda fit: fit.score)
        return fit

    def finished(self, fit: Fit) -> Law:
        """A fit's law with its record, and with the commonest look that it has held of."""
        history = self._stage.history
        (positives, negatives), law = fit.examples, fit.law
        wrong = steps_in(negatives)
        held = len(steps_in(positives) - wrong)
        rows = positives[:MOST_POSITIVES]
        looks = history.tables["things"]["look"][rows // ROWS, rows % ROWS].tolist()
        look = max(looks, key=looks.count)
        portrait = sprite_of(*history.locate(int(rows[looks.index(look)]))) if look else None
        confidence = confidence_of(held, len(wrong))
        return Law(law.conditions, law.effect, held, len(wrong), confidence, portrait)

    def measure(self, law: Law) -> Fit:
        """A law as the history now bears it out."""
        return self._law(law.conditions, law.effect, {})

    def refit(self, effect: Expression, seed: int, record: Examples) -> Fit:
        """A new selector for an effect whose law has erred, given what it got right and wrong."""
        kin = self._stage.examples(effect, self._stage.kin(seed, True, MOST_KIN))
        positives = _distinct(record.positives, kin.positives)
        return self._best_fit(seed, effect, positives, record.negatives)

    def solve(self, slot: int, puzzle: Puzzle) -> Fit | None:
        """The best law for a change, favouring explanations that it shares with past changes."""
        stage, kin, ranked = self._stage, dict[int, Ints](), []
        self._effort += 1
        for explanation in dict.fromkeys(puzzle.explanations):
            if (gain := stage.gain(slot, explanation, puzzle.region)) <= 0:
                continue
            seed, effect = slot * ROWS + explanation.row, explanation.effect
            if seed not in kin:
                kin[seed] = stage.kin(seed, True, MOST_KIN)
            positives = stage.examples(effect, kin[seed]).positives
            share = gain / puzzle.size
            breadth = stage.gain(slot, explanation, stage.missed.view(bool)) / gain
            doubt = effect.surprise + 6 * (1 - share) - min(2 * log2(max(breadth, 1)), 6)
            support = REWARD * share * log2(1 + weight(positives))
            ranked.append((support - 0.4 * doubt, share, doubt, seed, effect, positives))
        ranked.sort(key=lambda entry: -entry[0])
        best, best_score = None, -np.inf
        for _, share, doubt, seed, effect, positives in ranked[: SHORTLIST if self.credit > 10 else 1]:
            if REWARD * share * weight(positives) - doubt - 1 <= best_score:
                continue
            fit = self._best_fit(seed, effect, positives, positives[:0])
            score = fit.score - (1 - share) * REWARD * weight(fit.examples.positives) - doubt
            if fit.score > -ALLOWANCE and score > best_score:
                best, best_score = fit, score
        return best


def _tidy(conditions: Selector) -> Selector:
    """Drop repeats, and whatever an equality on the same term makes idle."""
    fixed = {condition.term for condition in conditions if condition.relation == IS}
    return tuple(c for c in dict.fromkeys(conditions) if c.relation == IS or c.term not in fixed)
