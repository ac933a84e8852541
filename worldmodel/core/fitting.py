"""Finds the laws that describe the history most briefly, one target at a time.

A search runs on a small sample. Its best law is then tried against the whole history, and the
false alarms join the sample. So a search costs the same, however long the history is.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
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
MOST_COUNTEREXAMPLES = 512
MOST_ROUNDS, ALARMS_A_ROUND = 12, 24
MOVES = Target(Effect.MOVE, -1)
"""Stands for the moves of every layer, which are fitted together."""


class Tactic(NamedTuple):
    """A way to cover the examples, taking one law after another."""

    examples: int
    """How many a search sees. With few, a short law beats a long one that explains more."""
    offers_old: bool
    keeps_old: bool = False
    """Whether an old law that has no false alarm is taken without a search."""


TACTICS = (
    Tactic(128, offers_old=True),
    Tactic(6, offers_old=False),
    Tactic(128, offers_old=True, keeps_old=True),
)
"""Each is greedy, and misses some short theories that another finds."""


class Fit(NamedTuple):
    """Some laws as they were found, the same narrowed for use, and their count of errors."""

    found: tuple[Law, ...] = ()
    laws: tuple[Law, ...] = ()
    errors: int = 0


class _Cover(NamedTuple):
    laws: list[Law]
    errors: int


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
        """The shortest description that any tactic finds for a target, or for `MOVES`."""
        if target.effect == Effect.GIVE_WAY:
            self._refuting[target].clear()  # What is pressed depends on the laws of motion.
        cover = self._cover_moves if target == MOVES else partial(self._cover, target)
        tactics = TACTICS if old.found else TACTICS[:1]
        covers = (cover(evidence, t, old.found if t.offers_old else ()) for t in tactics)
        found, errors = min(covers, key=self._bits)
        if target == MOVES:
            recall_setting_out(evidence.tape, compile_laws(found, evidence.kinds))
        laws = (narrowed(evidence.trial(law), evidence, self._families) for law in found)
        return Fit(tuple(found), tuple(laws), errors)

    def _bits(self, cover: _Cover) -> float:
        return ERROR_BITS * cover.errors + sum(law_bits(law, self._families) for law in cover.laws)

    def _cover(
        self, target: Target, evidence: Evidence, tactic: Tactic, old: Sequence[Law]
    ) -> _Cover:
        """The laws of a change, or of giving way."""
        examples, known = evidence.examples(target), [*map(evidence.trial, old)]
        left, chosen = set(examples), list[Trial]()
        while len(chosen) < MOST_LAWS and (
            best := self._next(evidence, tactic, {target: left}, known)
        ):
            chosen.append(best)
            left -= best.hits
        for trial in reversed(chosen.copy()):
            others = [other for other in chosen if other is not trial]
            if self._saving(trial, examples.difference(*(other.hits for other in others))) <= 0:
                chosen = others
        missed = examples.difference(*(trial.hits for trial in chosen))
        return _Cover([t.law for t in chosen], len(missed) + sum(len(t.alarms) for t in chosen))

    def _cover_moves(self, evidence: Evidence, tactic: Tactic, old: Sequence[Law]) -> _Cover:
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
            known = [evidence.trial(law) for law in old if law not in laws and left[law.target]]
            if len(laws) == MOST_LAWS or not (best := self._next(evidence, tactic, left, known)):
                alarms = sum(len(trial.alarms) for trial in chosen)
                return _Cover(laws, alarms + sum(map(len, left.values())))
            laws.append(best.law)

    def _next(
        self, evidence: Evidence, tactic: Tactic, left: dict[Target, set[int]], known: list[Trial]
    ) -> Trial | None:
        """The law to take for the examples that are `left`, if any saves bits."""
        best, most = None, 0.0
        for trial in known:
            saving = self._saving(trial, left[trial.law.target])
            if tactic.keeps_old and saving > 0 and not trial.alarms:
                return trial
            if saving > most:
                best, most = trial, saving
        for target, examples in sorted(left.items(), key=lambda item: -len(item[1])):
            if ERROR_BITS * len(examples) <= most:
                break
            trial = self._discover(
                evidence, target, self._sample(sorted(examples), tactic.examples)
            )
            if trial and (saving := self._saving(trial, examples)) > most:
                best, most = trial, saving
        return best

    def _saving(self, trial: Trial, unexplained: set[int]) -> float:
        mended = len(trial.hits & unexplained) - len(trial.alarms)
        return ERROR_BITS * mended - law_bits(trial.law, self._families)

    def _discover(self, evidence: Evidence, target: Target, sample: list[int]) -> Trial | None:
        """The law that saves most on these examples, if any saves something."""
        ways = ways_of(target)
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
