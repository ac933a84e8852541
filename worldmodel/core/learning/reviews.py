"""Decides when the laws of an effect are sifted, and whether the result replaces them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..language.laws import Effect, Law
from ..language.prices import ERROR_BITS
from .fitting import Cover, Fitter
from .sifting import Excuses, Sieve

POOR_BITS = 110.0
"""An effect whose laws and errors cost less than this is not reviewed."""
GROWTH = 1.6
"""A thorough review is due once the count of steps has grown so many times."""
BEARABLE_SHARE = 0.15
"""A quick review is due once new errors cost this share of what all did after the last one."""
WORK_A_STEP, MOST_CREDIT = 600_000, 100_000_000
"""Each step earns so much work for reviews, which wait while they are in debt."""


class _Last(NamedTuple):
    """What the last review of an effect has found."""

    bits: float = 0.0
    errors: int = 0
    thorough_at: int = 0
    """The count of steps at the last thorough review."""


def has_chance(laws: Sequence[Law]) -> bool:
    """Whether any of some laws holds only by chance."""
    return any(law.chance for law in laws)


class Reviewer:
    """An effect that has a law of chance is revised by reviews alone."""

    def __init__(self, excuses: Excuses) -> None:
        self._excuses = excuses
        self._last: dict[Effect, _Last] = {}
        self._steps, self._credit = 0, MOST_CREDIT // 4

    def note_step(self) -> None:
        """Earn the work of one more step."""
        self._steps, self._credit = self._steps + 1, min(self._credit + WORK_A_STEP, MOST_CREDIT)

    def is_overdue(self, effect: Effect) -> bool:
        """Whether so many steps have passed that an effect's chances should be found again."""
        last = self._last.get(effect, _Last())
        return self._credit > 0 and self._steps >= GROWTH * last.thorough_at

    def reviewed(
        self,
        fitter: Fitter,
        effect: Effect,
        events: set[int],
        old: Sequence[Law],
        certain: Callable[[], Cover],
    ) -> list[Law] | None:
        """Laws for an effect's events, or None if no review is due. `certain` finds the shortest
        laws that have no chance."""
        now, last = fitter.standing(events, old), self._last.get(effect, _Last())
        is_thorough, is_chancy = self.is_overdue(effect), has_chance(old)
        has_erred = ERROR_BITS * (now.errors - last.errors) > BEARABLE_SHARE * last.bits
        has_grown = has_erred if is_chancy else now.bits > GROWTH * last.bits
        is_poor = is_chancy or now.bits > POOR_BITS
        if not (is_poor and self._credit > 0 and (is_thorough or has_grown)):
            return None
        spent, fitter.evidence.work = fitter.evidence.work, 0
        sieve = Sieve(fitter.evidence, fitter.families, effect, events, self._excuses)
        options = [] if is_chancy else [now]
        if is_chancy and is_thorough:
            options.append(certain())
        seedings = [old] if is_chancy else []
        seedings += ([*filter(fitter.is_solid, cover.laws)] for cover in options)
        options += (self._completed(fitter, effect, sieve, seeds, old) for seeds in seedings)
        best = min(options, key=lambda cover: cover.bits)
        errors = fitter.standing(events, best.laws).errors
        self._last[effect] = _Last(best.bits, errors, self._steps if is_thorough else last[2])
        self._credit, fitter.evidence.work = self._credit - fitter.evidence.work, spent
        return best.laws

    def _completed(
        self, fitter: Fitter, effect: Effect, sieve: Sieve, seeds: Sequence[Law], old: Sequence[Law]
    ) -> Cover:
        """The laws that are sifted from some seeds, with certain ones for what they miss."""
        laws, missed, bits = sieve.sifted(seeds)
        spent, fitter.evidence.work = fitter.evidence.work, 0
        rest = fitter.mended(effect, missed, [law for law in old if not law.chance])
        fitter.evidence.work += spent
        return Cover([*laws, *rest.laws], rest.errors, bits + rest.bits)
