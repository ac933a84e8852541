"""The laws of one stage, which compete for the same events."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from ..language.laws import Effect, Law, has_chance, names_place
from ..language.prices import ERROR_BITS
from ..language.words import Verb
from .fitting import MOST_LAWS, Fitter, most_bits
from .history import TapedStep
from .odds import bits_a_hit
from .reviews import Reviewer
from .trials import Trial

PATIENCE = 8
"""An effect that has n errors already is fitted again only after n / PATIENCE more refutations."""
SETTLED = 4
"""A law that has held in so many cases keeps its events, unless one effect can explain them all."""
MOST_MISSED = 10
"""A step with more events that no one effect explains is left as an exception, if it is in a
picture or in a world of chance."""
MOST_FITS = 20
"""How many effects one revision may fit."""

type Proposer = Callable[[TapedStep, int], Iterable[Effect]]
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

    def __init__(self, stage: Verb, reviewer: Reviewer) -> None:
        self.stage, self._patience, self._reviewer = stage, Patience(), reviewer
        self._fitted = set[Effect]()
        """The effects that the present revision has dealt with."""
        self.laws: dict[Law, int] = {}
        """Each law, with the count of errors that it had when it was last chosen."""

    def revise(self, fitter: Fitter, records: Sequence[TapedStep], propose: Proposer) -> None:
        """Fit again each effect that has raised a false alarm, and then those that might explain
        one of its events better, or an event of these steps that is missed."""
        history, self._fitted = fitter.evidence.history, set()
        trials = map(fitter.evidence.trial, self.laws)
        refuted = [trial for trial in trials if trial.errors > self.laws[trial.law]]
        for trial in refuted:
            self._fit(fitter, trial.law.effect)
        for effect in dict.fromkeys(law.effect for law in self.laws if law.chance):
            if self._reviewer.is_overdue(effect):
                self._reconsider(fitter, effect, propose)
            elif self._reviewer.is_stale(effect):
                self._fit(fitter, effect)
        for record in records:
            missed = {*record.events[self.stage]} - self._explained(fitter)
            may_be_redrawn = fitter.evidence.templates.is_wary or not history.catalogue.is_layered
            if may_be_redrawn and len(missed) > MOST_MISSED:
                self._explain_most(fitter, record, missed, propose)
                continue
            for _ in range(min(len(missed), MOST_FITS)):
                missed.remove(event := min(missed))
                self._explain(fitter, record, event, propose)
                missed -= self._explained(fitter)
                if not missed:
                    break
        for trial in refuted:
            self._offer_last(fitter, trial.hits, propose)
        self._condense(fitter)

    def _reconsider(self, fitter: Fitter, effect: Effect, propose: Proposer) -> None:
        """Find an effect's chances again, and offer one of its events to other effects."""
        hits = fitter.evidence.trial(next(law for law in self.laws if law.effect == effect)).hits
        self._fit(fitter, effect)
        self._offer_last(fitter, hits, propose)

    def _offer_last(self, fitter: Fitter, hits: dict[int, int], propose: Proposer) -> None:
        """Offer the last event that a law has explained, if any, to other effects."""
        for event, case in [*hits.items()][-1:]:
            self._explain(fitter, fitter.evidence.history.record_at(case >> 32), event, propose)

    def _explain(self, fitter: Fitter, record: TapedStep, event: int, propose: Proposer) -> None:
        if len(self._fitted) > MOST_FITS:
            return
        for effect in propose(record, event):
            if effect not in self._fitted and event in fitter.evidence.explained_in(effect, record):
                self._fit(fitter, effect)

    def _explain_most(
        self, fitter: Fitter, record: TapedStep, missed: set[int], propose: Proposer
    ) -> None:
        """Fit the effects that might explain most of many events, until one does."""
        history = fitter.evidence.history
        for effect in propose(record, sorted(missed)[len(missed) // 2]):
            reach = missed & fitter.evidence.explained_in(effect, record)
            if effect not in self._fitted and 2 * len(reach) + history.catalogue.is_layered > len(
                missed
            ):
                self._fit(fitter, effect)
                if missed <= self._explained(fitter):
                    return

    def trusted(self, fitter: Fitter) -> Iterator[Law]:
        """The laws that cost no more than the steps in which they have held can bear. One that
        names a place, and has held only once, is trusted only on that step's level."""
        frames = fitter.evidence.history.reel.frames
        level = frames["level"][fitter.evidence.history.reel.count - 1]
        for trial in map(fitter.evidence.trial, self.laws):
            steps = {case >> 32 for case in trial.hits.values()}
            is_local = len(steps) == 1 and any(map(names_place, trial.law.conditions))
            if is_local and frames["level"][min(steps)] != level:
                continue
            if trial.law.chance or trial.bits <= most_bits(trial.law.effect, trial.hits.values()):
                yield trial.law

    def _explained(self, fitter: Fitter) -> set[int]:
        return set[int]().union(*(fitter.evidence.trial(law).hits for law in self.laws))

    def _fit(self, fitter: Fitter, effect: Effect) -> None:
        """An effect is offered the events that no law explains, and those of the laws that it
        could wholly replace."""
        is_due = effect not in self._fitted and self._patience.has_run_out(effect)
        self._fitted.add(effect)
        if not is_due:
            return
        old, reach = [law for law in self.laws if law.effect == effect], fitter.events(effect)
        rivals = (law for law in self.laws if law.effect != effect and not law.chance)
        others = (fitter.evidence.trial(law).hits for law in rivals)
        settled = (hits for hits in others if len({*hits.values()}) >= SETTLED)
        events = reach.difference(*(hits for hits in settled if not hits.keys() <= reach))
        certain = [law for law in old if not law.chance]
        cover = partial(fitter.cover, effect, events, certain, min(len(old) + 2, MOST_LAWS))
        laws = old
        if not has_chance(old):
            laws, self._patience.errors[effect], _ = cover()
        if (reviewed := self._reviewer.reviewed(fitter, effect, events, laws, cover)) is not None:
            laws = reviewed
        if has_chance(laws):
            self._patience.errors[effect] = 0
        self.laws = {law: errors for law, errors in self.laws.items() if law.effect != effect}
        self.laws |= {law: fitter.evidence.trial(law).errors for law in laws}

    def _condense(self, fitter: Fitter) -> None:
        """Drop the laws that do not pay for themselves, the dearest for each event first. A law of
        chance has a claim only to what certain laws, and the earlier laws of its effect, leave."""
        trials, claims = [*map(fitter.evidence.trial, self.laws)], Counter[int]()
        self._drop_dear({trial: trial.hits for trial in trials if not trial.law.chance}, claims)
        decided, claimed = defaultdict[Effect, set[int]](set), {}
        for trial in trials:
            if trial.law.chance:
                earlier = decided[trial.law.effect]
                claimed[trial] = {e: case for e, case in trial.hits.items() if e not in earlier}
                earlier.update(trial.hits)
        self._drop_dear(claimed, claims)

    def _drop_dear(self, claimed: dict[Trial, dict[int, int]], claims: Counter[int]) -> None:
        """Judge some laws by the events, with their cases, that each lays claim to."""
        costs = {}
        for trial, hits in claimed.items():
            claims.update(hits.keys())
            costs[trial] = trial.bits + ERROR_BITS * trial.penalty
            if trial.law.chance:
                costs[trial] += bits_a_hit(trial.law.chance) * len({*hits.values()})
        for trial in sorted(claimed, key=lambda t: -costs[t] / (len(claimed[t]) or 1)):
            if ERROR_BITS * sum(claims[event] == 1 for event in claimed[trial]) <= costs[trial]:
                claims.subtract(claimed[trial].keys())
                del self.laws[trial.law]
