"""From the explanations of one change to the law that shortens the description of the past most.

A law earns for each change that the theory misses and it explains, and for the laws that it
replaces. It pays for its surprise and its counterexamples.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import count
from math import log2
from operator import and_, or_
from typing import Any, NamedTuple

import numpy as np

from ..grids import Ints, Mask
from ..language.conditions import HAS, IS, LACKS, WITHIN, Condition, flag
from ..language.expressions import Expression
from ..language.laws import Law, Selector, confidence_of
from ..language.values import ColourMap, LookMap
from ..perception.sprites import sprite_of
from .abduction import probes_for
from .generalisation import ACTION, AHEAD, AVATAR, SELF_GUARDED, common_conditions
from .history import ROWS
from .literals import MOST_POSITIVES
from .selectors import Sample, SelectorSearch
from .settings import SETTINGS
from .stages import Examples, Explanation, Stage, among, steps_in
from .vocabulary import Vocabulary

NO_ROWS = np.empty(0, np.int64)


class Residual(NamedTuple):
    """A missed change: its pixels if it is a repainting, its size, and its abduction set."""

    region: Mask | None
    size: int
    explanations: Iterable[Explanation]
    marginal: bool = False
    """Whether the change is of a readout at the frame's edge, which waits for effort to spare."""


class Candidate(NamedTuple):
    """An effect that is right on the past row `seed`. It explains a `share` of the change in hand,
    and `breadth` times that much of the whole step."""

    seed: int
    effect: Expression
    examples: Examples
    share: float
    breadth: float

    def prior_score(self) -> float:
        """The effect's score before any selector is sought: like changes, less its cost."""
        fresh, right = weight(self.examples.fresh), weight(self.examples.positives)
        doubt = (
            cost_of(self.effect)
            + SETTINGS.partial_cost * (1 - self.share)
            - min(2 * log2(self.breadth), 6)
        )
        return (
            SETTINGS.change_reward * self.share * (log2(1 + fresh) + 0.5 * log2(1 + right))
            - SETTINGS.effect_weight * doubt
        )


class Record(NamedTuple):
    """What a law of the theory costs, and the slots of the steps in which it is right."""

    cost: float
    steps: set[int]


@dataclass(frozen=True)
class Fit:
    """A law, the past rows that it selects, and what its conditions cost."""

    law: Law
    examples: Examples
    surprise: float
    credit: float = 0.0
    """The cost of the laws that this one may replace."""

    @property
    def earnings(self) -> float:
        """The worth of the changes that the law newly explains, and of the laws it replaces."""
        return SETTINGS.change_reward * weight(self.examples.fresh) + self.credit

    @property
    def score(self) -> float:
        """Earnings less surprise and counterexamples."""
        right, wrong = weight(self.examples.positives), weight(self.examples.negatives)
        return (
            self.earnings - SETTINGS.counterexample_penalty * wrong - self.surprise
            if right > wrong
            else -np.inf
        )


def weight(rows: Ints) -> float:
    """How much evidence some rows are. Those of one step say little more than one of them."""
    steps = len(steps_in(rows))
    return steps + SETTINGS.same_step_weight * min(len(rows) - steps, 3 * steps)


def cost_of(effect: Expression) -> float:
    """An effect's surprise. A table adds a little for its further entries."""
    tables = (leaf.pairs for leaf in effect.arguments if isinstance(leaf, ColourMap | LookMap))
    return effect.surprise + sum(
        min(SETTINGS.entry_cost * (len(pairs) - 1), 1.0) for pairs in tables
    )


def _led_by(seed: int, rows: Ints) -> Ints:
    return np.append(seed, rows[rows != seed])


def _thinned(rows: Ints, most: int, seed: int) -> Ints:
    """Up to `most` rows, of which any other step than the seed's gives only a few."""
    steps = rows // ROWS
    crowded = np.zeros(len(rows), bool)
    crowded[SETTINGS.rows_per_step :] = (
        steps[SETTINGS.rows_per_step :] == steps[: -SETTINGS.rows_per_step]
    ) & (steps[SETTINGS.rows_per_step :] != seed // ROWS)
    return rows[~crowded][:most]


def _spread(rows: Ints, most: int) -> Ints:
    return rows if len(rows) <= most else rows[np.linspace(0, len(rows) - 1, most).astype(int)]


class Fitter:
    """Writes laws for one stage. `records` has the theory's laws, which a new one may replace."""

    def __init__(
        self, stage: Stage, records: Mapping[Law, Record], probing: bool, extra_cost: float
    ) -> None:
        self._stage, self._records, self._probing = stage, records, probing
        self.search = SelectorSearch(stage.history, extra_cost)
        self._effort: float = -SETTINGS.most_credit

    @property
    def credit(self) -> float:
        """The searches that may still be made. Counting work, not time, keeps runs repeatable."""
        earned = SETTINGS.effort_per_step * self._stage.history.steps
        self._effort = max(self._effort, earned - SETTINGS.most_credit)
        return earned - self._effort

    def add_effort(self) -> None:
        """Add the credit that a young law earns by proving right."""
        self._effort -= SETTINGS.effort_per_success

    def _replaced(self, examples: Examples, horizon: bool = False) -> tuple[set[int], float]:
        """The steps and the cost of the laws that some right rows may make needless. With
        `horizon`, the rows are only the latest of their kind."""
        explained = examples.explained
        steps, found, credit = steps_in(examples.positives), set[int](), 0.0
        for cost, own in self._records.values() if len(explained) else ():
            if own and (own <= steps or (horizon and len(own & steps) >= min(0.8 * len(own), 20))):
                found, credit = found | own, max(credit, cost) + 0.5 * min(credit, cost)
        found &= steps_in(explained)
        return found, credit * bool(found)

    def _sample(self, seed: int, examples: Examples) -> Sample:
        fresh = _thinned(_led_by(seed, examples.fresh), MOST_POSITIVES // 2, seed)
        steps, credit = self._replaced(examples, True)
        rows = examples.explained[among(examples.explained // ROWS, steps)]
        return Sample(fresh, _spread(rows, MOST_POSITIVES - len(fresh)), credit)

    def _law(
        self, selector: Selector, free: Selector, effect: Expression, probes: Vocabulary
    ) -> Fit:
        law = Law(_tidy(free + selector), effect)
        surprise = sum(self.search.surprise(c, probes) for c in selector if c not in free)
        examples = self._stage.check(law)
        return Fit(law, examples, surprise, self._replaced(examples)[1])

    def _fit(self, effect: Expression, sample: Sample, known: Ints) -> Fit:
        """Search on a sample, and again with whatever counterexamples the history then shows."""
        stage, history, seed = self._stage, self._stage.history, int(sample.fresh[0])
        probes = probes_for(*history.locate(seed), effect) if self._probing else {}
        base = tuple(common_conditions(history, effect, sample.rows))
        first = stage.check(Law(base, effect), 2 * SETTINGS.most_negatives)
        negatives = _thinned(first.negatives, SETTINGS.most_negatives, seed)
        # What has just gone wrong must not go wrong again, so it counts twice.
        negatives = np.concatenate([known[among(known, first.negatives)][:2], negatives])
        laps = count(1)
        while True:
            self._effort += 1
            selector = self.search(sample, negatives, probes)
            fit = self._law(selector, base, effect, probes)
            unseen = fit.examples.negatives[~among(fit.examples.negatives, negatives)]
            if not len(unseen) or next(laps) == SETTINGS.rounds:
                break
            negatives = np.concatenate(
                [_thinned(unseen, SETTINGS.most_negatives // 2, seed), negatives]
            )
        if not len(covered := fit.examples.positives):
            return fit
        free = tuple(common_conditions(history, effect, _spread(covered, MOST_POSITIVES)))
        if set(_tidy(fit.law.conditions + free)) == set(fit.law.conditions):
            return fit
        return self._law(selector, _tidy(base + free), effect, probes)

    def _best_fit(self, effect: Expression, sample: Sample, known: Ints = NO_ROWS) -> Fit:
        """The better of a law for the seed's own colours and action, and one for all like rows."""
        tables = self._stage.history.tables
        slots, rows = np.divmod(sample.rows, ROWS)
        colours, roles = tables["things"]["colours"][slots, rows], tables["role"][slots]
        near = (roles == roles[0]) & ((colours == colours[0]) | (effect.name in SELF_GUARDED))
        wide = self._fit(effect, sample, known)
        if (
            near.all()
            or self.credit <= 0
            or wide.score > wide.earnings - SETTINGS.law_cost > SETTINGS.change_reward
        ):
            return wide
        fresh, explained = np.split(near, [len(sample.fresh)])
        credit = sample.credit * explained.any()
        narrow = Sample(sample.fresh[fresh], sample.explained[explained], credit)
        return max(self._fit(effect, narrow, known), wide, key=lambda fit: fit.score)

    def finished(self, fit: Fit) -> Law:
        """A fit's law with its record, and with the commonest look that it has held of."""
        history, (positives, negatives, *_) = self._stage.history, fit.examples
        wrong = steps_in(negatives)
        held = len(steps_in(positives) - wrong)
        rows = positives[:MOST_POSITIVES]
        looks = history.tables["things"]["look"][rows // ROWS, rows % ROWS].tolist()
        look = max(looks, key=looks.count)
        # The cell ahead has no look of its own, and a player that faces a way has one for each.
        table = history.tables[rows[0] // ROWS]
        if {flag(AHEAD), *[flag(AVATAR)] * bool(table["facing_count"])} & {*fit.law.conditions}:
            look = 0
        portrait = sprite_of(*history.locate(int(rows[looks.index(look)]))) if look else None
        confidence = confidence_of(held, len(wrong))
        return replace(
            fit.law, held=held, failed=len(wrong), confidence=confidence, portrait=portrait
        )

    def refit(self, effect: Expression, examples: Examples) -> Fit:
        """A selector for an effect whose law was withdrawn, given what that got right and wrong."""
        seed = int(examples.positives[0])
        rows = _thinned(examples.positives, SETTINGS.most_similar, seed)
        sample = Sample(_spread(rows, MOST_POSITIVES - 1), NO_ROWS, 0.0)
        return self._best_fit(effect, sample, examples.negatives)

    def _candidates(self, slot: int, residual: Residual) -> Iterator[Candidate]:
        """The explanations that are right in their own step, with their records on similar rows."""
        stage, similar = self._stage, dict[int, Ints]()
        for explanation in dict.fromkeys(residual.explanations):
            gain, wanted = stage.gain(slot, explanation, residual.region)
            if gain <= 0 or (share := wanted / residual.size) < SETTINGS.least_share:
                continue
            seed, effect = slot * ROWS + explanation.row, explanation.effect
            if seed not in similar:
                similar[seed] = stage.similar(seed, SETTINGS.most_similar)
            examples = stage.examples(effect, similar[seed])
            if seed in examples.fresh or wanted == residual.size:
                yield Candidate(seed, effect, examples, share, gain / wanted)

    def explain(self, slot: int, residual: Residual) -> Fit | None:
        """A law for a change, from the explanation that it best shares with past changes."""
        self._effort += 1 if residual.region is None else SETTINGS.abduction_effort
        ranked = sorted(self._candidates(slot, residual), key=Candidate.prior_score, reverse=True)
        # A coarse board's searches are cheap enough to let a few effects show what they need.
        rivals = SETTINGS.rivals if self._stage.history.tables[slot]["cellular"] else 1
        best, most = None, -np.inf
        for candidate in ranked[:rivals]:
            if best and (
                self.credit <= 0
                or candidate.prior_score() < ranked[0].prior_score() - SETTINGS.rival_margin
            ):
                break
            fit = self._best_fit(candidate.effect, self._sample(candidate.seed, candidate.examples))
            worth = candidate.prior_score() + SETTINGS.selector_weight * (
                fit.score - fit.earnings + fit.credit
            )
            if fit.score > -SETTINGS.allowance * candidate.share and worth > most:
                best, most = fit, worth
        return best


def _tidy(conditions: Selector) -> Selector:
    """Drop repeats and whatever an equality on the same term makes idle, and say once what a
    set is within, and what it lacks."""
    fixed = {condition.term for condition in conditions if condition.relation == IS}
    merged: dict[tuple[Expression, int, object], Any] = {}
    for term, relation, value in conditions:
        if relation == IS or term not in fixed:
            if term == ACTION and relation in (IS, HAS):
                relation = WITHIN
            name = term, relation, None if relation in (WITHIN, LACKS) else value
            join = and_ if relation == WITHIN else or_
            merged[name] = (
                join(merged[name], value) if name in merged and name[2] is None else value
            )
    for term in {term for term, relation, _ in merged if relation == WITHIN}:
        merged[term, WITHIN, None] &= ~merged.pop((term, LACKS, None), 0)
    return tuple(Condition(term, relation, value) for (term, relation, _), value in merged.items())
