"""Revise the laws of one stage after a step: test them all, and edit only those implicated."""

from collections import Counter
from collections.abc import Iterable, Sequence
from enum import StrEnum

import numpy as np

from ..language.laws import Law
from ..language.values import sprite_bits
from .evidence import WRONG
from .fitting import Fit, Fitter, Record, cost_of, weight
from .random_movers import RandomMovers
from .residuals import residuals
from .settings import SETTINGS
from .stages import Stage, among, steps_in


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
    """The bound on revision left no search for the change."""
    GAUGE = "gauge"


def _strength(law: Law) -> tuple[bool, int]:
    """An exception overrules the rule, but a law that has lately failed overrules none."""
    return not law.failed or law.confidence > SETTINGS.recovered, -law.held


def _is_elaborate(law: Law) -> bool:
    return law.bits + sum(map(sprite_bits, law.sprites())) > SETTINGS.elaborate_bits


def _is_of(law: Law, colours: set[int]) -> bool:
    return law.portrait is not None and not colours.isdisjoint(law.portrait.grid.ravel().tolist())


class Reviser:
    """Learns the laws of one stage online."""

    def __init__(self, capacity: int, extra_cost: float, probing: bool, memory: bool) -> None:
        self.stage = Stage(capacity)
        self._laws: list[Law] = []
        self._records: dict[Law, Record] = {}
        self._random_movers = RandomMovers()
        self._last_held: dict[Law, int] = {}
        self._fitter, self._memory = Fitter(self.stage, self._records, probing, extra_cost), memory

    def _trusted(self) -> list[Law]:
        return [law for law in self._laws if law.trusted]

    def _review(self, slots: Iterable[int]) -> None:
        """Note again what the laws miss in some steps."""
        errors = self.stage.errors(self._trusted())
        for slot in slots:
            errors(slot)

    def _remove(self, law: Law) -> set[int]:
        self._laws.remove(law)
        return self._records.pop(law).steps

    def _add(self, fit: Fit) -> None:
        """Adopt a law, and drop those that it makes needless."""
        law, steps = self._fitter.finished(fit), steps_in(fit.examples.positives)
        stale = steps_in(fit.examples.fresh)
        if law in self._records:
            self._remove(law)
        rivals = [old for old, (_, own) in self._records.items() if 2 * len(own & steps) > len(own)]
        self._laws.append(law)
        self._laws.sort(key=_strength)
        self._records[law] = Record(SETTINGS.law_cost + cost_of(law.effect) + fit.surprise, steps)
        self._last_held[law] = self.stage.history.steps
        for old in sorted(rivals, key=lambda old: old.held) if law.trusted else ():
            if self._is_needless(old, steps):
                self._remove(old)
        self._review(stale)

    def _is_needless(self, law: Law, covered: set[int]) -> bool:
        laws = [other for other in self._laws if other.trusted or other == law]
        errors, index = self.stage.errors(laws), laws.index(law)
        slots = sorted(self._records[law].steps, key=covered.__contains__)
        for slot in slots[: max(SETTINGS.trials, len(slots) - len(covered))]:
            without = errors(slot, index)
            if without > errors(slot):
                return False
        return True

    def _specialise(self, law: Law) -> None:
        """Find a better selector for a law that has erred, and another law for what that loses."""
        fitter, old = self._fitter, self.stage.check(law)
        if self._records[law].steps and self._is_needless(law, set()):
            self._remove(law)
            return
        if not (len(old.positives) and len(old.negatives)):
            return
        fit = fitter.refit(law.effect, old)
        kept = fit.examples.positives[among(fit.examples.positives, old.positives)]
        corrected = weight(old.negatives) - weight(fit.examples.negatives)
        if (
            corrected <= 0
            or not len(kept)
            or fit.surprise > SETTINGS.allowance + SETTINGS.change_reward * weight(kept)
        ):
            return
        lost = old.positives[~among(old.positives, kept)]
        # Some coincidence sets any one failure apart, so a sound law waits for a plain reason.
        added = SETTINGS.law_cost + cost_of(law.effect) + fit.surprise - self._records[law].cost
        if (
            law.held >= SETTINGS.sound
            and added + SETTINGS.split_cost * bool(len(lost))
            > SETTINGS.cost_per_failure * corrected
        ):
            return
        stale = self._remove(law)
        self._add(fit)
        self._review(stale - steps_in(kept) | steps_in(lost))
        if len(lost) and fitter.credit > 0:
            rest = fitter.refit(law.effect, old._replace(positives=lost))
            if rest.score > -SETTINGS.allowance:
                self._add(rest)

    def _explain(self, slot: int) -> Counter[Miss]:
        misses, tried = Counter[Miss](), set[int]()
        while len(tried) < SETTINGS.most_residuals and self.stage.errors(self._trusted())(slot):
            found = residuals(self.stage, slot, self._laws, self._memory, tried)
            name, residual = next(((n, p) for n, p in found if n not in tried), (0, None))
            if residual is None:
                break
            tried.add(name)
            if self._fitter.credit <= SETTINGS.margin_credit * residual.marginal:
                return misses + Counter([Miss.EFFORT])
            if fit := self._fitter.explain(slot, residual):
                known = any(law.effect == fit.law.effect for law in self._laws)
                misses[Miss.SELECTOR if known else Miss.TRANSFORM] += 1
                self._add(fit)
            else:
                misses[Miss.UNNAMED] += 1
        return misses

    def _retire(self) -> None:
        """Drop the hopeless laws, and beyond the limit those that have long been of no use."""
        now = self.stage.history.steps
        self._last_held = {law: self._last_held.get(law, now) for law in self._laws}
        by_use = sorted(
            self._laws,
            key=lambda law: (
                self._last_held[law]
                + SETTINGS.steps_per_success * min(law.held, SETTINGS.most_successes)
            ),
        )
        for rank, law in enumerate(reversed(by_use)):
            idle = (
                law.held == 1
                and now - self._last_held[law] > SETTINGS.patience
                and _is_elaborate(law)
            )
            if rank >= SETTINGS.most_laws or law.confidence < SETTINGS.least_confidence or idle:
                self._review(self._remove(law))

    def _test(self, laws: Sequence[Law], slot: int) -> list[Law]:
        """Put every law to the test of a new step, and give the trusted ones that fail it."""
        verdicts = list(zip(laws, self.stage.try_laws(slot, laws), strict=True))
        self._laws = [law.tested(verdict > 0) if verdict else law for law, verdict in verdicts]
        records = dict(self._records)
        self._records.clear()
        for law, verdict in verdicts:
            record = records.get(law) or Record(SETTINGS.law_cost + cost_of(law.effect), set())
            self._records[law] = record
            record.steps.discard(slot)
            if verdict > 0:
                record.steps.add(slot)
                self._last_held[law] = self.stage.history.steps
        return [law for law, verdict in verdicts if verdict == WRONG and law.trusted]

    def observe(
        self, laws: Sequence[Law], tables: np.ndarray
    ) -> tuple[Sequence[Law], Counter[Miss]]:
        """The laws after one step, and what stood in the way of those that were given."""
        slot = self.stage.record(tables)
        erred = self.stage.errors([law for law in laws if law.trusted])(slot)
        if random_colours := self._random_movers.observe(self.stage.history.tables[slot]):
            laws = [law for law in laws if not _is_of(law, random_colours)]
            erred = self.stage.errors([law for law in laws if law.trusted])(slot)
        failing = self._test(list(dict.fromkeys(laws)), slot)
        # A law that errs is revised even where another overrules it, or it would soon be in doubt.
        if not (erred or (failing and tables[0]["cellular"])):
            if any(
                law.held <= SETTINGS.young and slot in self._records[law].steps
                for law in self._laws
            ):
                self._fitter.add_effort()
            return self._laws, Counter()
        self.stage.history.keep(slot)
        self._laws.sort(key=_strength)
        self._fitter.search.favour(self._laws)
        misses = Counter({Miss.FALSE_ALARM: len(failing)})
        # A new move or reward may overrule a failing law, unless that has overruled a right one.
        right = {law.portrait for law in self._trusted() if slot in self._records[law].steps}
        if moving := tables[0]["stage"] in (0, 2) and right.isdisjoint(
            law.portrait for law in failing
        ):
            misses += self._explain(slot)
        for law in sorted(failing, key=lambda law: -law.held)[: SETTINGS.most_refits]:
            if law in self._records and self._fitter.credit > -SETTINGS.overdraft:
                self._specialise(law)
        if not moving:
            misses += self._explain(slot)
        self._retire()
        return self._laws, misses
