"""Tries laws against the frames of a tape."""

from typing import NamedTuple

import numpy as np

from .cases import describe, find_examples, try_law
from .kinds import Kinds, Words
from .language import Effect, Law, Target
from .program import FOLLOWS, compile_laws
from .tape import Numbers, Tape

MOST_EXAMPLES, MOST_ALARMS = 2**16, 2**11


class Trial(NamedTuple):
    """A law, the examples that it explains, and the cases in which it fires wrongly."""

    law: Law
    hits: set[int]
    alarms: list[int]


class Evidence:
    """What some frames say of each target."""

    def __init__(self, tape: Tape, kinds: Kinds) -> None:
        self.tape, self.kinds = tape, kinds
        self._hits, self._alarms = np.empty(MOST_EXAMPLES, int), np.empty(MOST_ALARMS, int)
        self._examples: dict[Target, set[int]] = {}
        self._trials: dict[Law, Trial] = {}

    def examples(self, target: Target) -> set[int]:
        """The cases in which a target happened."""
        if target not in self._examples:
            program = compile_laws([Law(target, frozenset())], self.kinds)
            count = find_examples(self.tape, program, self._hits)
            self._examples[target] = {*self._hits[:count].tolist()}
        return self._examples[target].copy()

    def trial(self, law: Law) -> Trial:
        """How a law fares. The trial is cut short if it has very many false alarms."""
        if law in self._trials:
            return self._trials[law]
        program = compile_laws([law], self.kinds)
        hits, alarms = try_law(self.tape, program, self._hits, self._alarms)
        trial = Trial(law, {*self._hits[:hits].tolist()}, self._alarms[:alarms].tolist())
        # What sets out is written anew while the laws of motion are being chosen.
        if not (law.target.effect == Effect.MOVE and program.laws[0, FOLLOWS]):
            self._trials[law] = trial
        return trial

    def refutes(self, target: Target, laws: list[Law]) -> bool:
        """Whether those of some laws that have a target are wrong in any case."""
        trials = [self.trial(law) for law in laws if law.target == target]
        missed = self.examples(target).difference(*(trial.hits for trial in trials))
        return bool(missed) or any(trial.alarms for trial in trials)

    def describe(self, cases: Numbers | list[int], target: Target) -> Words:
        """(cases, features, words): the kinds that each case has in each view and aspect."""
        return describe(self.tape, np.asarray(cases, np.int64), target.layer)


def ways_of(target: Target) -> int:
    """In how many ways an example may be explained. A change has no way of its own."""
    return 4 if target.effect == Effect.BECOME else 1
