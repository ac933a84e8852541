"""Revise the laws of one stage after a step: test them all, and edit only those implicated."""

from collections import Counter
from collections.abc import Sequence
from enum import StrEnum

import numpy as np

from ..language.laws import Law
from .evidence import WRONG
from .fitting import ALLOWANCE, Fit, Fitter
from .history import ROWS
from .puzzles import puzzles
from .stages import Examples, Stage, code_of, steps_in

MOST_PUZZLES = 5
"""How many changes one revision tries to explain."""
MOST_REFITS = 3
MOST_LAWS = 80
"""A fuller stage forgets the laws that have been of least use."""
HOPELESS = 0.2
"""A law with less confidence than this is dropped."""
TRIALS = 6
"""A law is needless if so many of its latest steps come out as well without it."""


class Miss(StrEnum):
    """The part of the theory that stood in the way of a right prediction."""

    SELECTOR = "selector"
    """A law had the right effect, but did not select the thing."""
    FALSE_ALARM = "false alarm"
    """A law selected a thing that did something else."""
    TRANSFORM = "transform"
    """No law had the effect."""
    UNNAMED = "unnamed"
    """No selector could tell the change from its counterexamples."""
    EFFORT = "effort"
    """The bound on revision left no search for it."""
    GAUGE = "gauge"


class Reviser:
    """Learns the laws of one stage online."""

    def __init__(self, capacity: int, probing: bool, memory: bool) -> None:
        self.stage = Stage(capacity)
        self._fitter, self._memory = Fitter(self.stage, probing), memory
        self._laws: list[Law] = []
        self._last_held: dict[Law, int] = {}

    def _trusted(self) -> list[Law]:
        return [law for law in self._laws if law.trusted]

    def _add(self, fit: Fit) -> None:
        """Adopt a law, and drop those that it makes needless."""
        law, stage = self._fitter.finished(fit), self.stage
        steps = steps_in(fit.examples.positives)
        self._laws = [old for old in self._laws if old != law]
        rivals = {
            index
            for slot in list(dict.fromkeys((fit.examples.positives // ROWS).tolist()))[:24]
            for index, verdict in enumerate(stage.try_laws(slot, self._laws))
            if verdict > 0
        }
        rivals = [self._laws[index] for index in sorted(rivals)]
        self._laws.append(law)
        self._last_held[law] = stage.history.steps
        for old in sorted(rivals, key=lambda old: old.held) if law.trusted else ():
            if old.held <= 2 * law.held + 2 and self._is_needless(old, steps):
                self._laws.remove(old)

    def _is_needless(self, law: Law, covered: set[int]) -> bool:
        positives = self.stage.check(law).positives
        slots = list(dict.fromkeys((positives // ROWS).tolist()))
        if len(set(slots) - covered) > len(slots) // 2:
            return False
        laws = [other for other in self._laws if other.trusted or other is law]
        code, index = code_of(laws), laws.index(law)
        trials = sorted(slots, key=covered.__contains__)[:TRIALS]
        return all(self.stage.errors(s, code, index) <= self.stage.errors(s, code) for s in trials)

    def _specialise(self, law: Law) -> None:
        """Find a better selector for a law that has erred, and another law for what that loses."""
        fitter, old = self._fitter, self._fitter.measure(law)
        if not len(positives := old.examples.positives):
            return
        fit = fitter.refit(law.effect, int(positives[0]), old.examples)
        if not (fit.score > old.score and fit.score > -ALLOWANCE):
            return
        self._laws.remove(law)
        self._add(fit)
        lost = positives[~np.isin(positives, fit.examples.positives)]
        if len(lost) and fitter.credit > 0:
            rest = fitter.refit(law.effect, int(lost[0]), Examples(lost, old.examples.negatives))
            if rest.score > -ALLOWANCE / 2:
                self._add(rest)

    def _explain(self, slot: int) -> Counter[Miss]:
        misses, tried = Counter[Miss](), set[int]()
        while len(tried) < MOST_PUZZLES and self.stage.errors(slot, code_of(self._trusted())):
            found = puzzles(self.stage, slot, self._laws, self._memory)
            name, puzzle = next(((n, p) for n, p in found if n not in tried), (-1, None))
            if puzzle is None:
                break
            tried.add(name)
            if self._fitter.credit <= 0:
                return misses + Counter([Miss.EFFORT])
            if fit := self._fitter.solve(slot, puzzle):
                known = any(law.effect == fit.law.effect for law in self._laws)
                misses[Miss.SELECTOR if known else Miss.TRANSFORM] += 1
                self._add(fit)
            else:
                misses[Miss.UNNAMED] += 1
        return misses

    def _retire(self) -> None:
        """Drop the hopeless laws, and beyond the limit those that have long been of no use."""
        now = self.stage.history.steps
        self._laws = [law for law in self._laws if law.confidence >= HOPELESS]
        self._last_held = {law: self._last_held.get(law, now) for law in self._laws}
        if len(self._laws) > MOST_LAWS:
            by_use = sorted(self._laws, key=lambda law: self._last_held[law] + 50 * min(law.held, 20))
            kept = set(by_use[-MOST_LAWS:])
            self._laws = [law for law in self._laws if law in kept]

    def observe(
        self, laws: Sequence[Law], tables: np.ndarray
    ) -> tuple[Sequence[Law], Counter[Miss]]:
        """The laws after one step, and what stood in the way of those that were given."""
        stage = self.stage
        slot = stage.record(tables)
        erred = stage.errors(slot, code_of([law for law in laws if law.trusted]))
        verdicts = list(zip(laws, stage.try_laws(slot, laws), strict=True))
        self._laws = [law.tested(verdict > 0) if verdict else law for law, verdict in verdicts]
        self._last_held |= {law: stage.history.steps for law, verdict in verdicts if verdict > 0}
        if not erred:
            return self._laws, Counter()
        stage.history.keep(slot)
        culprits = [law for law, verdict in verdicts if verdict == WRONG and law.trusted]
        self._fitter.search.favour(self._laws)
        for law in sorted(culprits, key=lambda law: -law.held)[:MOST_REFITS]:
            if law in self._laws and self._fitter.credit > -20:
                self._specialise(law)
        misses = self._explain(slot) + Counter({Miss.FALSE_ALARM: len(culprits)})
        self._retire()
        return self._laws, misses
