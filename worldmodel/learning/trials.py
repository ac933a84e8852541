"""Tries laws against the history."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..language.counts import Count
from ..language.laws import Effect, Law, counts_of
from ..language.templates import Templates
from ..language.words import BOARD_LAYER, Attribute, Verb
from ..running.engine import Engine
from ..running.program import Compiler, Program
from ..running.tape import Numbers, Tape
from .history import History, TapedStep
from .memories import Memories
from .verdicts import MOST_EVENTS, recall_setting_out, try_law

MOST_HITS, MOST_ALARMS, MOST_CASES = 2**16, 2**9, 2**20
MOST_TRIALS = 2000
CALL_WORK, FRAME_WORK = 4000, 6
"""What a trial costs for starting, and for each frame, in the units of `Reel.work`."""
MOST_WAYS = 8
"""So many cases are kept for an example, any one of which would explain it."""

type Examples = dict[tuple[int, ...], list[int]]
"""For the events that an effect can explain at one stroke, the cases in which it would."""


@dataclass(eq=False)
class Trial:
    """A law, the events that it explains and their cases, and the cases in which it is wrong."""

    law: Law
    bits: float
    hits: dict[int, int] = field(default_factory=dict)
    alarms: list[int] = field(default_factory=list)
    """Latest first. A trial is cut short if it has very many."""
    errors: int = 0
    """The alarms, not counting the ways of one subject apart."""
    frames: int = 0

    @property
    def penalty(self) -> float:
        """Its errors in events. Each undoes as many as one of its cases explains."""
        return self.errors and self.errors * max(
            len(self.hits) / (len({*self.hits.values()}) or 1), 1
        )


class Evidence:
    """What a history says of each law. Trials are kept, and go on as the history grows."""

    def __init__(
        self, history: History, engine: Engine, templates: Templates, memories: Memories
    ) -> None:
        self.history, self._engine, self.templates = history, engine, templates
        self.memories = memories
        self._hits, self._alarms = np.empty((MOST_HITS, 2), int), np.empty(MOST_ALARMS, int)
        self._events = np.empty(2 * MOST_EVENTS + 1, int)
        self._trials: dict[Law, Trial] = {}
        self._examples: dict[Effect, tuple[int, Examples]] = {}
        self._fickle = set[Law]()
        self.work = 0
        self._noted: tuple[tuple[Count, ...], int] | None = None
        self._recalled: tuple[tuple[Law, ...], int] = (), 0

    @property
    def compiler(self) -> Compiler:
        return self._engine.compiler

    def note_counts(self, counts: Sequence[Count]) -> None:
        """Give each frame a bit for each of some counts, in place of those that it had."""
        history = self.history
        if self._noted != (noted := ((*counts,), history.reel.count if counts else 0)):
            self._noted, frames = noted, history.reel.frames[: history.reel.count]
            bits = np.zeros(len(history.memories), int)
            for place, count in enumerate(counts):
                bits |= self.memories.hold(count, history.memories).astype(int) << place
            frames["counts"] = bits[frames["memory"]]

    def _compiled(self, laws: Sequence[Law]) -> tuple[Tape, Program]:
        """The tape is taken last, since compiling may number new looks and so move its arrays."""
        if counts := counts_of(laws):
            self.note_counts(counts)
        program = self.compiler.compile(laws, self._engine.met.looks)
        return self.history.reel.tape, program

    def cases(self, law: Law) -> tuple[Numbers, Numbers]:
        """A law's hits, as rows (case, event), and all its false alarms. If those are too many,
        both are the latest."""
        reel, alarms = self.history.reel, np.empty(MOST_CASES, int)
        given = *self._compiled([law]), 0, reel.count, reel.fired
        hit_count, alarm_count = try_law(*given, self._events, self._hits, alarms)
        self.work += reel.work() + CALL_WORK + FRAME_WORK * reel.count
        return self._hits[:hit_count].copy(), alarms[:alarm_count]

    def _try(self, law: Law, first: int, last: int, room: int) -> tuple[list[list[int]], list[int]]:
        reel, scratch = self.history.reel, (self._events, self._hits, self._alarms[:room])
        hits, alarms = try_law(*self._compiled([law]), first, last, reel.fired, *scratch)
        self.work += reel.work() + CALL_WORK + FRAME_WORK * (last - first)
        wrong = self._alarms[:alarms]
        if alarms and self._gives_usual_reward(law):
            wrong = wrong[reel.frames["reward"][wrong >> 32] == 0]
        return self._hits[:hits].tolist(), wrong.tolist()

    def _gives_usual_reward(self, law: Law) -> bool:
        """Whether a law pays, with no condition, what most steps earn. Any other law of reward
        overrules it, so it is wrong only where nothing was earned."""
        if law.conditions or law.effect[:2] != (Verb.PAY, BOARD_LAYER):
            return False
        rewards = [record.step.reward for record in self.history.records]
        return 2 * rewards.count(law.effect.argument[0]) > len(rewards)

    def recall(self, laws: Sequence[Law]) -> None:
        """Note in the history what some laws of motion say set out."""
        reel, (earlier, done) = self.history.reel, self._recalled
        self._recalled, ranges = ((*laws,), reel.count), [(0, done, reel.count)]
        if earlier != (*laws,):
            for law in self._fickle:
                self._trials.pop(law, None)
            self._fickle.clear()
            ranges.append((len(earlier) * (earlier == (*laws[: len(earlier)],)), 0, done))
        for recalled, first, last in ranges:
            if first < last:
                recall_setting_out(*self._compiled(laws), recalled, first, last, reel.fired)
                self.work += reel.work() + CALL_WORK

    def first_alarms(self, law: Law, most: int) -> list[int]:
        """The latest false alarms of a law, found without a whole trial if there are many."""
        if law not in self._trials:
            hits, alarms = self._try(law, 0, self.history.reel.count, most)
            if len(alarms) == most:
                return alarms
            self._extend(self._begun(law), hits, alarms)
        return self.trial(law).alarms

    def _begun(self, law: Law) -> Trial:
        if len(self._trials) > MOST_TRIALS:
            self._trials.clear()
        trial = self._trials[law] = Trial(law, self.templates.bits(law))
        return trial

    def _extend(self, trial: Trial, hits: list[list[int]], alarms: list[int]) -> None:
        if trial.law.reads_intentions:
            self._fickle.add(trial.law)
        trial.hits |= {event: case for case, event in hits}
        trial.alarms, trial.frames = alarms + trial.alarms, self.history.reel.count
        shift = {Verb.MOVE: 0, Verb.BECOME: 2, Verb.PAY: 32}[trial.law.effect.stage]
        trial.errors += len({case >> shift for case in alarms})

    def trial(self, law: Law) -> Trial:
        """How a law fares. A law of chance has no false alarms."""
        trial, count = self._trials.get(law) or self._begun(law), self.history.reel.count
        if trial.frames < count and len(trial.alarms) < MOST_ALARMS:
            self._extend(
                trial, *self._try(law, trial.frames, count, 0 if law.chance else MOST_ALARMS)
            )
        return trial

    def explained_in(self, effect: Effect, record: TapedStep) -> set[int]:
        """The events of one step that an effect can explain."""
        hits, _ = self._try(Law(effect), record.first, record.final + 1, 0)
        return {event for _, event in hits}

    def _is_idle(self, row: int) -> bool:
        """Whether a thing has never moved, and faces no way. Any thing at all could be the subject
        of an ending, so such a one is left out."""
        thing, ways = self.history.reel.things[row], self.compiler.ways
        if thing["heading"] >= 0:
            return False
        kind = self.history.catalogue.rows["attributes"][thing["look"], Attribute.KIND]
        return not (0 <= kind < len(ways) and ways[kind] >= 0)

    def examples(self, effect: Effect) -> Examples:
        """All that an effect can explain."""
        if effect not in self._examples and len(self._examples) > MOST_TRIALS:
            self._examples.clear()
        (done, examples), count = self._examples.get(effect, (0, {})), self.history.reel.count
        if done < count:
            events: dict[int, list[int]] = {}
            for case, event in self._try(Law(effect), done, count, 0)[0][::-1]:
                events.setdefault(case, []).append(event)
            for case, explained in events.items():
                if effect.stage == Verb.PAY and effect.layer > 0 and self._is_idle(row_of(case)):
                    continue
                if len(cases := examples.setdefault((*explained,), [])) < MOST_WAYS:
                    cases.append(case)
            self._examples[effect] = count, examples
        return examples


def row_of(case: Any) -> Any:
    """The row of a case's subject. It also takes arrays."""
    return (case & 0xFFFFFFFF) >> 2
