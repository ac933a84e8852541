"""Decides when the laws of an effect are sifted, and whether the result replaces them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..language.laws import Effect, Law, has_chance
from ..language.prices import ERROR_BITS, STEP_BITS
from .credit import Credit
from .fitting import Cover, Fitter
from .repeats import Repeats
from .sifting import Excuses, Recall, Sieve, Sifted

POOR_BITS = 110.0
"""An effect whose laws and errors cost less than this is not reviewed, unless it has chance."""
GROWTH, LONGEST_WAIT = 1.6, 1000
"""A thorough review is due once the count of steps has grown so many times, or by so many."""
BEARABLE_SHARE = 0.15
"""A quick review is due once new errors cost this share of what all did after the last one."""
MARGIN = 0.45
"""Certain laws are kept unless they are longer by this share, lest errors be called chance."""
STALE_STEPS = 80
"""A chance may be wrong without any error, so one is also due after so many steps, if there is
credit to spare. Each review that changes little doubles this, up to eight times."""
MOST_CREDIT, EXTRA_WORK = 100_000_000, 50_000_000
"""In a thorough review, the search for certain laws may do so much more than in a revision."""


class _Last(NamedTuple):
    """What the last review of an effect has found."""

    bits: float = 0.0
    errors: int = 0
    done_at: int = 0
    thorough_at: int = 0
    """The count of steps at the last review, and at the last thorough one."""
    patience: int = 1


class Reviewer:
    """An effect that has a law of chance is revised by reviews alone."""

    def __init__(self, excuses: Excuses) -> None:
        self._excuses, self.repeats = excuses, Repeats()
        """Where these show a world to be certain, nothing is put down to chance."""
        self._last: dict[Effect, _Last] = {}
        self._credits = {stage: Credit(MOST_CREDIT, MOST_CREDIT // 4) for stage in STEP_BITS}
        """Each stage has its own, so that none can starve another."""

    def note_step(self) -> None:
        """Earn the work of one more step."""
        for credit in self._credits.values():
            credit.earn()

    def is_overdue(self, effect: Effect) -> bool:
        """Whether so many steps have passed that an effect is to have a thorough review."""
        last, credit = self._last.get(effect, _Last()).thorough_at, self._credits[effect.stage]
        return not credit.is_in_debt and credit.steps >= min(GROWTH * last, last + LONGEST_WAIT)

    def is_stale(self, effect: Effect) -> bool:
        """Whether the chances of an effect are to be found again."""
        last, credit = self._last.get(effect, _Last()), self._credits[effect.stage]
        is_old = credit.steps >= last.done_at + STALE_STEPS * last.patience
        is_refuted = self.repeats.show_certainty and not credit.is_in_debt
        return is_refuted or self.is_overdue(effect) or (is_old and credit.left > credit.most // 8)

    def reviewed(
        self,
        fitter: Fitter,
        effect: Effect,
        events: set[int],
        old: Sequence[Law],
        certain: Callable[[], Cover],
        recall: Recall = lambda _: None,
    ) -> list[Law] | None:
        """Laws for an effect's events, or None if no review is due. `certain` finds the shortest
        laws that have no chance."""
        now, last = fitter.standing(events, old), self._last.get(effect, _Last())
        credit, is_thorough = self._credits[effect.stage], self.is_overdue(effect)
        if has_chance(old):
            has_erred = ERROR_BITS * (now.errors - last.errors) > BEARABLE_SHARE * last.bits
            is_due = has_erred or self.is_stale(effect)
        else:
            is_due = now.bits > POOR_BITS and (is_thorough or now.bits > GROWTH * last.bits)
        if credit.is_in_debt or not is_due:
            return None
        spent, fitter.evidence.work = fitter.evidence.work, 0
        has_doubt = self._excuses.chance and (has_chance(old) or self.repeats.allow_chance)
        has_doubt &= not self.repeats.show_certainty
        excuses = self._excuses._replace(chance=has_doubt)
        sieve = Sieve(fitter.evidence, fitter.families, effect, events, excuses, recall)
        options, starts = [now], list[tuple[Sequence[Law], bool]]([(old, False)])
        if has_chance(old):
            options = list[Cover]()
            starts.append((old, True))
        if has_chance(old) and is_thorough:
            fitter.evidence.work -= EXTRA_WORK
            options = [certain()]
            starts.append(((), False))
            fitter.evidence.work += EXTRA_WORK
        if options:
            starts.append(([*filter(fitter.is_solid, options[0].laws)], True))
        options += (_completed(fitter, effect, sieve.sifted(*start), old) for start in starts)
        best = min(options, key=lambda cover: cover.bits * (1 + MARGIN * has_chance(cover.laws)))
        is_alike = {law.conditions for law in old} == {law.conditions for law in best.laws}
        times = credit.steps, credit.steps if is_thorough else last.thorough_at
        patience = min(2 * last.patience, 8) if is_alike else 1
        recall(best.laws)
        errors = fitter.standing(events, best.laws).errors
        self._last[effect] = _Last(best.bits, errors, *times, patience)
        credit.spend(fitter.evidence.work)
        fitter.evidence.work = spent
        return best.laws


def _completed(fitter: Fitter, effect: Effect, sifted: Sifted, old: Sequence[Law]) -> Cover:
    """Some sifted laws, with certain ones for what they miss."""
    laws, missed, bits = sifted
    spent, fitter.evidence.work = fitter.evidence.work, 0
    rest = fitter.mended(effect, missed, [law for law in old if not law.chance])
    fitter.evidence.work += spent
    return Cover([*laws, *rest.laws], rest.errors, bits + rest.bits)
