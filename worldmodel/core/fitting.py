"""Finds the laws that describe the history most briefly, one target at a time.

A search runs on a small sample. Its best law is then tried against the whole history, and the
false alarms join the sample. So a search costs the same, however long the history is.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .cases import recall_setting_out
from .language import Effect, Kind, Law, Target
from .narrowing import narrowed
from .prices import ERROR_BITS, LAW_BITS, law_bits
from .program import compile_laws
from .trials import Evidence, Trial, ways_of
from .vocabulary import Vocabulary

MOST_LAWS = 12
"""For one target, and for all moves together."""
MOST_EXAMPLES, MOST_COUNTEREXAMPLES = 128, 512
MOST_ROUNDS, ALARMS_A_ROUND = 12, 24


class Fit(NamedTuple):
    """Some laws as they were found, the same narrowed for use, and their count of errors."""

    found: tuple[Law, ...] = ()
    laws: tuple[Law, ...] = ()
    errors: int = 0


class Fitter:
    """Covers a target's examples law by law, and keeps the cases that refute its guesses."""

    def __init__(self) -> None:
        self._rng = np.random.default_rng(0)
        self._refuting = defaultdict[Target, dict[int, None]](dict)

    def speak(self, vocabulary: Vocabulary, families: Sequence[frozenset[Kind]]) -> None:
        """Use these words from now on."""
        self._vocabulary, self._families = vocabulary, families

    def forget_cases(self) -> None:
        """Note that the history has been written out again, so its cases have new numbers."""
        self._refuting.clear()

    def fit(self, evidence: Evidence, target: Target, old: Fit) -> Fit:
        """The laws of a change, or of giving way. The old ones compete with new ones."""
        if target.effect == Effect.GIVE_WAY:
            self._refuting[target].clear()  # What is pressed depends on the laws of motion.
        examples, known = evidence.examples(target), [*map(evidence.trial, old.found)]
        left, chosen = set(examples), list[Trial]()
        while left and len(chosen) < MOST_LAWS:
            offers = [*known, *filter(None, [self._discover(evidence, target, left)])]
            best = max(offers, key=lambda trial: self._saving(trial, left), default=None)
            if best is None or self._saving(best, left) <= 0:
                break
            chosen.append(best)
            left -= best.hits
        for trial in reversed(chosen.copy()):
            others = [other for other in chosen if other is not trial]
            if self._saving(trial, examples.difference(*(other.hits for other in others))) <= 0:
                chosen = others
        return self._finished(evidence, chosen, len(left))

    def fit_moves(self, evidence: Evidence, old: Fit) -> Fit:
        """The laws of motion of all layers, in the order of their causes.

        A law may ask only about what the laws before it have set going. So two things that always
        move together can never be each other's only reason.
        """
        targets = (Target(Effect.MOVE, layer) for layer in range(evidence.kinds.layers))
        left, laws = {target: evidence.examples(target) for target in targets}, list[Law]()
        while True:
            recall_setting_out(evidence.tape, compile_laws(laws, evidence.kinds))
            chosen = [*map(evidence.trial, laws)]
            for trial in chosen:
                left[trial.law.target] -= trial.hits
            unused = [law for law in old.found if law not in laws and left[law.target]]
            if len(laws) == MOST_LAWS or not (best := self._next_move(evidence, left, unused)):
                return self._finished(evidence, chosen, sum(map(len, left.values())))
            laws.append(best)

    def _next_move(
        self, evidence: Evidence, left: dict[Target, set[int]], known: list[Law]
    ) -> Law | None:
        trials = map(evidence.trial, known)
        savings = {trial.law: self._saving(trial, left[trial.law.target]) for trial in trials}
        for target in sorted(left, key=lambda target: -len(left[target])):
            may_win = ERROR_BITS * len(left[target]) > max([0, *savings.values()])
            if may_win and (trial := self._discover(evidence, target, left[target])):
                savings[trial.law] = self._saving(trial, left[target])
        best = max(savings, key=savings.__getitem__, default=None)
        return best if best and savings[best] > 0 else None

    def _saving(self, trial: Trial, unexplained: set[int]) -> float:
        mended = len(trial.hits & unexplained) - len(trial.alarms)
        return ERROR_BITS * mended - law_bits(trial.law, self._families)

    def _finished(self, evidence: Evidence, chosen: list[Trial], missed: int) -> Fit:
        laws = tuple(narrowed(trial, evidence, self._families) for trial in chosen)
        errors = missed + sum(len(trial.alarms) for trial in chosen)
        return Fit(tuple(trial.law for trial in chosen), laws, errors)

    def _discover(self, evidence: Evidence, target: Target, examples: set[int]) -> Trial | None:
        """The law that saves most on these examples, if any saves something."""
        sample, ways = self._sample(sorted(examples), MOST_EXAMPLES), ways_of(target)
        padded = np.resize(sample, 64 * -(-len(sample) // 64))
        used = np.tile(np.arange(len(padded)) < len(sample), ways)
        refuting = dict.fromkeys([*self._refuting[target]][-MOST_COUNTEREXAMPLES:])
        self._refuting[target] = refuting
        cases = np.concatenate([*(padded + way for way in range(ways)), [*refuting]])
        seen = evidence.describe(cases, target)
        for _ in range(MOST_ROUNDS):
            conditions, saved = self._vocabulary.best_conditions(target.effect, seen, used, ways)
            if saved <= LAW_BITS:
                return None
            trial = evidence.trial(Law(target, conditions))
            new = self._sample([c for c in trial.alarms if c not in refuting], ALARMS_A_ROUND)
            if not new:
                return trial
            refuting |= dict.fromkeys(new)
            seen = np.concatenate([seen, evidence.describe(new, target)])
        return None

    def _sample(self, cases: list[int], most: int) -> list[int]:
        return cases if len(cases) <= most else self._rng.choice(cases, most, False).tolist()
