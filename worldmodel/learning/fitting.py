"""Finds the laws that describe an effect's examples most briefly.

A search runs on a small sample. Its best law is then tried against the whole history, and the
false alarms join the sample. So a search costs the same, however long the history is.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ..language.counts import EACH_STEP, MOST_COUNTS, Count
from ..language.laws import Effect, Law
from ..language.prices import ERROR_BITS, LAW_BITS, STEP_BITS, effect_bits
from ..language.words import Verb
from ..running.engine import Engine
from .families import Families
from .narrowing import is_broad, plain, with_kinds, with_subject
from .samples import MOST_COUNTEREXAMPLES, Sample
from .trials import Evidence, Examples, Trial, row_of

MOST_LAWS = 12
"""For one effect, and for all moves together, which may have twice as many in a world of chance."""
MOST_ROUNDS, ALARMS_A_ROUND = 12, 24
SEARCH_WORK, MOST_WORK = 60_000, 25_000_000
"""What a search counts for, and the work after which one revision makes no more searches."""

SOLID_BITS = 3.0
"""A law is solid if it costs no more than this for each event, with its errors."""
MOST_MENDED = 3
"""How many laws are sought for the events that sifted laws miss."""
MOST_RECALLED = min(128, MOST_COUNTEREXAMPLES - MOST_ROUNDS * ALARMS_A_ROUND)
"""How many of an effect's earlier counterexamples a search begins with."""


class Tactic(NamedTuple):
    """A way to cover the examples, taking one law after another."""

    examples: int
    """How many a search sees. With few, a short law beats a long one that explains more."""
    offers_old: bool
    keeps_old: bool = False
    """Whether an old law that has no false alarm is taken without a search."""


TACTICS = (
    Tactic(64, offers_old=True),
    Tactic(6, offers_old=False),
    Tactic(64, offers_old=True, keeps_old=True),
)
"""Each is greedy, and misses some short theories that another finds."""


class Cover(NamedTuple):
    """Some laws, the count of their errors, and the bits of both."""

    laws: list[Law]
    errors: int
    bits: float

    @classmethod
    def of(cls, trials: Sequence[Trial], missed: int) -> "Cover":
        errors = missed + sum(trial.errors for trial in trials)
        return cls(
            [t.law for t in trials], errors, ERROR_BITS * errors + sum(t.bits for t in trials)
        )


def most_bits(effect: Effect, cases: Iterable[int]) -> float:
    """What a law of some cases may cost. The events of one step are not independent, so one that
    has held in few steps must have cheap conditions, or it is likely to rest on a coincidence."""
    return effect_bits(effect) + STEP_BITS[effect.stage] * len({case >> 32 for case in cases})


def saving(trial: Trial, unexplained: set[int]) -> float:
    """The bits that a law saves on some events."""
    mended = len(trial.hits.keys() & unexplained) - trial.penalty
    return ERROR_BITS * mended - trial.bits


class Fitter:
    """Covers examples law by law, and keeps the cases that refute its guesses. Unless it
    `may_count`, it invents no timer."""

    def __init__(
        self, evidence: Evidence, engine: Engine, families: Families, may_count: bool
    ) -> None:
        self.evidence, self._engine, self.families = evidence, engine, families
        self._may_count = may_count
        self.is_thorough = True
        """If not, only the quickest tactic is tried, which mends the old laws."""
        self._rng, self._sample = np.random.default_rng(0), Sample(evidence, families)
        self._refuting = defaultdict[Effect, dict[int, None]](dict)
        self._narrowed: dict[Law, tuple[object, Law]] = {}

    def events(self, effect: Effect) -> set[int]:
        """All the events that an effect can explain."""
        return {event for events in self.evidence.examples(effect) for event in events}

    def cover(self, effect: Effect, events: set[int], old: Sequence[Law], most: int) -> Cover:
        """The shortest laws of an effect that any tactic finds for some events."""
        if effect.verb == Verb.PASS:
            self._refuting[effect].clear()  # What is blocked depends on the laws of motion.
        tactics = TACTICS if old and self.is_thorough else TACTICS[-1:]
        covers = (
            self._cover(effect, events, t, old if t.offers_old else (), most) for t in tactics
        )
        return min(covers, key=lambda cover: cover.bits)

    def mended(self, effect: Effect, events: set[int], old: Sequence[Law]) -> Cover:
        """Laws for a few events, which are old ones wherever those will do."""
        return self._cover(effect, events, TACTICS[-1], old, MOST_MENDED)

    def standing(self, events: set[int], laws: Sequence[Law]) -> Cover:
        """How some laws fare on some events, leaving out the bits that chance costs."""
        trials = [*map(self.evidence.trial, laws)]
        return Cover.of(trials, len(events.difference(*(trial.hits for trial in trials))))

    def is_solid(self, law: Law) -> bool:
        """Whether a law explains its events more briefly than chance is likely to."""
        trial = self.evidence.trial(law)
        return trial.bits + ERROR_BITS * trial.errors <= SOLID_BITS * len(trial.hits)

    def cover_moves(
        self, layers: Collection[int], old: Sequence[Law], given: Sequence[Law]
    ) -> Cover:
        """The shortest laws of motion for some layers, where those of the others are `given`."""
        tactics = TACTICS if old and self.is_thorough else TACTICS[-1:]
        covers = (self._cover_moves(layers, t, old if t.offers_old else (), given) for t in tactics)
        best = min(covers, key=lambda cover: cover.bits)
        self.evidence.recall([*given, *best.laws])
        return best

    def _cover(
        self, effect: Effect, events: set[int], tactic: Tactic, old: Sequence[Law], most: int
    ) -> Cover:
        left, chosen, known = set(events), list[Trial](), [*map(self.evidence.trial, old)]
        while len(chosen) < most and (best := self._next(tactic, {effect: left}, known)):
            chosen.append(best)
            left -= best.hits.keys()
        for trial in reversed(chosen.copy()):
            others = [other for other in chosen if other is not trial]
            if saving(trial, events.difference(*(other.hits for other in others))) <= 0:
                chosen = others
        missed = events.difference(*(trial.hits for trial in chosen))
        return Cover.of(chosen, len(missed))

    def _cover_moves(
        self, layers: Collection[int], tactic: Tactic, old: Sequence[Law], given: Sequence[Law]
    ) -> Cover:
        """The laws of motion in the order of their causes.

        A law may ask only about what the laws before it have set going. So two things that always
        move together can never be each other's only reason.
        """
        evidence, laws = self.evidence, list[Law]()
        left = {effect: self.events(effect) for effect in (Effect(Verb.MOVE, n) for n in layers)}
        while True:
            if any(left.values()) or any(law.reads_intentions for law in laws):
                evidence.recall([*given, *laws])
            chosen = [*map(evidence.trial, laws)]
            for trial in chosen:
                left[trial.law.effect] -= trial.hits.keys()
            known = [evidence.trial(law) for law in old if law not in laws and left.get(law.effect)]
            may_search = len(laws) < MOST_LAWS * (1 + self._engine.has_chance)
            if not (best := self._next(tactic, left, known, may_search)):
                return Cover.of(chosen, sum(map(len, left.values())))
            laws.append(best.law)
            left[best.law.effect] -= best.hits.keys()

    def _next(
        self,
        tactic: Tactic,
        left: dict[Effect, set[int]],
        known: list[Trial],
        may_search: bool = True,
    ) -> Trial | None:
        """The law to take for the events that are `left`, if any saves bits."""
        best, most = None, 0.0
        for trial in known:
            saved = saving(trial, left[trial.law.effect])
            if tactic.keeps_old and saved > 0 and not trial.alarms:
                return trial
            if saved > most:
                best, most = trial, saved
        for effect, events in sorted(left.items(), key=lambda item: -len(item[1])):
            if not may_search or ERROR_BITS * len(events) - LAW_BITS <= most:
                break
            examples = self.evidence.examples(effect)
            examples = {key: cases for key, cases in examples.items() if not events.isdisjoint(key)}
            trial = self._discover(effect, examples, tactic.examples, len(events))
            if trial and (saved := saving(trial, events)) > most:
                best, most = trial, saved
        return best

    def _counts(self, effect: Effect, examples: Examples) -> list[Count]:
        """The counts that a new law may ask about: the theory's own, and any timer that reads the
        same in most of the examples."""
        counts, history = [*self._engine.counts], self.evidence.history
        if effect.stage == Verb.PAY:
            return [count for count in counts if count.counted == EACH_STEP]
        if self._may_count:
            frames = [cases[0] >> 32 for cases in examples.values()]
            moments = np.unique(history.reel.frames["memory"][frames])
            counts += self.evidence.memories.timers(history.memories, moments)
        return [*dict.fromkeys(counts)][:MOST_COUNTS]

    def _discover(self, effect: Effect, examples: Examples, most: int, events: int) -> Trial | None:
        """The law that saves most on some examples, which have so many events."""
        if not examples or self.evidence.work > MOST_WORK:
            return None
        sample = self._sample
        bearable = most_bits(effect, (cases[0] for cases in examples.values())) + 0.1
        stake = min(ERROR_BITS * max(events, len(examples)), bearable) / len(examples)
        counts = self._counts(effect, examples)
        sample.begin(effect.stage, self._some([*examples.values()], most), counts)
        refuting = self._refuting[effect] = dict.fromkeys(
            [*self._refuting[effect]][-MOST_RECALLED:]
        )
        sample.refute([*refuting])
        for _ in range(MOST_ROUNDS):
            self.evidence.work += SEARCH_WORK
            law = sample.best_law(
                effect,
                self.evidence.templates,
                stake,
            )
            if law is None:
                return None
            alarms = self.evidence.first_alarms(law, 4 * ALARMS_A_ROUND)
            if refuting.keys() >= {*alarms}:
                alarms = self.evidence.trial(law).alarms
            if not (new := self._some([c for c in alarms if c not in refuting], ALARMS_A_ROUND)):
                return self.evidence.trial(law)
            refuting |= dict.fromkeys(new)
            sample.refute(new)
        return None

    def _some[T](self, items: list[T], most: int) -> list[T]:
        if len(items) <= most:
            return items
        return [items[place] for place in self._rng.choice(len(items), most, False).tolist()]

    def narrowed(self, law: Law) -> Law:
        """A law that explains the same events, and is as particular as they allow."""
        trial, reel, compiler = (
            self.evidence.trial(law),
            self.evidence.history.reel,
            self._engine.compiler,
        )
        basis = (
            len(trial.hits),
            trial.frames * any(map(is_broad, law.conditions)),
            self.families.numbers.tobytes(),
        )
        if not trial.hits or self._narrowed.get(law, (None,))[0] == basis:
            return self._narrowed.get(law, (None, law))[1]
        narrow, cases = law, [*dict.fromkeys(trial.hits.values())]
        if any(map(is_broad, law.conditions)):
            some = [*self._some(cases[:-1], 31), cases[-1]]
            self._sample.begin(law.effect.stage, [[case] for case in some])
            narrow = with_kinds(law, self._sample, compiler.catalogue.is_layered)
            rival = self.evidence.trial(narrow)
            if len(rival.hits) < len(trial.hits) or rival.errors > trial.errors:
                narrow = law
        looks = np.unique(reel.things["look"][[*map(row_of, cases)]])
        narrow = with_subject(plain(narrow), looks, compiler.catalogue, self.families)
        self._narrowed[law] = basis, narrow
        return narrow
