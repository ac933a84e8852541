"""The laws of one stage, which compete for the same events."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from ..language.laws import Effect, Law
from ..language.prices import ERROR_BITS
from ..language.words import Verb
from .fitting import MOST_LAWS, Fitter, most_bits
from .history import Record

PATIENCE = 8
"""An effect that has n errors already is fitted again only after n / PATIENCE more refutations."""
SETTLED = 4
"""A law that has held in so many cases keeps its events, unless one effect can explain them all."""
MOST_MISSED = 10
"""A picture with more events that one effect has not explained is left as an exception."""
MOST_FITS = 16
"""How many effects one revision may fit."""

type Proposer = Callable[[Record, int], Iterable[Effect]]
"""Lists the effects that might have brought about an event of a step."""


class Patience:
    """Spares the effects that no law fits well from being fitted at every step."""

    def __init__(self) -> None:
        self.errors, self._refutations = Counter[object](), Counter[object]()

    def has_run_out(self, effect: object) -> bool:
        """Count a refutation, and say whether it is time for another fit."""
        self._refutations[effect] += 1
        if is_due := self._refutations[effect] >= self.errors[effect] / PATIENCE:
            del self._refutations[effect]
        return is_due


class Ledger:
    """Keeps the set of laws that describes a stage's events most briefly."""

    def __init__(self, stage: Verb) -> None:
        self._stage, self._patience = stage, Patience()
        self.laws: dict[Law, int] = {}
        """Each law, with the count of errors that it had when it was last chosen."""

    def revise(self, fitter: Fitter, records: Sequence[Record], propose: Proposer) -> None:
        """Fit again each effect that has raised a false alarm, or that might explain an event of
        these steps that is missed."""
        trial, fitted = fitter.evidence.trial, set[Effect]()
        is_layered = fitter.evidence.history.catalogue.is_layered
        for law, errors in [*self.laws.items()]:
            if law.effect not in fitted and law in self.laws and trial(law).errors > errors:
                fitted.add(law.effect)
                self._fit(fitter, law.effect)
        explained, tried = self._explained(fitter), 0
        for record in records:
            reach: dict[Effect, set[int]] = {}
            for event in record.events[self._stage]:
                if event in explained or tried >= MOST_FITS:
                    continue
                tried += 1
                for effect in propose(record, event):
                    if effect not in reach:
                        reach[effect] = fitter.evidence.explained_in(effect, record)
                    if event in reach[effect] and effect not in fitted:
                        fitted.add(effect)
                        tried += self._fit(fitter, effect) / 2
                explained = self._explained(fitter)
                if len({*record.events[self._stage]} - explained) > MOST_MISSED and not is_layered:
                    break
        self._condense(fitter)

    def trusted(self, fitter: Fitter) -> Iterator[Law]:
        """The laws that cost no more than the steps in which they have held can bear."""
        for trial in map(fitter.evidence.trial, self.laws):
            if trial.bits <= most_bits(trial.law.effect, trial.hits.values()):
                yield trial.law

    def _explained(self, fitter: Fitter) -> set[int]:
        return set[int]().union(*(fitter.evidence.trial(law).hits for law in self.laws))

    def _fit(self, fitter: Fitter, effect: Effect) -> bool:
        """An effect is offered the events that no law explains, and those of the laws that it
        could wholly replace."""
        if not self._patience.has_run_out(effect):
            return False
        old, reach = [law for law in self.laws if law.effect == effect], fitter.events(effect)
        others = (fitter.evidence.trial(law).hits for law in self.laws if law.effect != effect)
        settled = (hits for hits in others if len({*hits.values()}) >= SETTLED)
        events = reach.difference(*(hits for hits in settled if not hits.keys() <= reach))
        cover = fitter.cover(effect, events, old, min(len(old) + 2, MOST_LAWS))
        self._patience.errors[effect] = cover.errors
        self.laws = {law: errors for law, errors in self.laws.items() if law.effect != effect}
        self.laws |= {law: fitter.evidence.trial(law).errors for law in cover.laws}
        return True

    def _condense(self, fitter: Fitter) -> None:
        """Drop the laws that do not pay for themselves, the dearest for each event first."""
        trials = [*map(fitter.evidence.trial, self.laws)]
        costs = {trial: trial.bits + ERROR_BITS * trial.penalty for trial in trials}
        claims = Counter(event for trial in trials for event in trial.hits)
        for trial in sorted(trials, key=lambda t: -costs[t] / (len(t.hits) or 1)):
            if ERROR_BITS * sum(claims[event] == 1 for event in trial.hits) <= costs[trial]:
                claims.subtract(trial.hits.keys())
                del self.laws[trial.law]
