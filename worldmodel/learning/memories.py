"""Invents hidden state. Every event is counted since every other, in a table that is called a
memory, so any timer, counter or flag can be tried against the history."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..boards.catalogue import Catalogue
from ..compiled import kernel
from ..grids import Mask
from ..language.counts import (
    BEGINNING,
    EACH_STEP,
    HIGHEST_COUNT,
    Count,
    CountState,
    CountStates,
    Event,
    is_just_now,
)
from ..language.words import Comparison, Happening
from ..running.counting import is_shown, passes, settled
from ..running.tape import Numbers, Small

EVENTS = 40
"""So many events are told apart, in the order in which they first happen."""
SHAPE, LAST_TOTALS, UNCOUNTED = (EVENTS + 1, EVENTS), EVENTS, EVENTS - 1
"""A memory has a row for what is counted, and a column for what that is counted since. Its last row
has the totals that the timers last reached. The last event never happens."""
FLOORS = np.array([*range(16), 16, 24, 32, 48, 64, 100, 150, 200, 300, 400, 600, 1000])
"""The least total of each bin of a histogram. Only the first 16 hold a single total."""
EXACT, ODD_BIN, AS_BEFORE_BIN = 16, len(FLOORS), len(FLOORS) + 1
_BINS = FLOORS.searchsorted(np.arange(HIGHEST_COUNT + 1), "right") - 1
MOST_TIMERS = 3
_SHOWN = Happening.CHANGED, Happening.MOVED, Happening.APPEARED, Happening.VANISHED

type Memory = NDArray[np.int16]


class Candidate(NamedTuple):
    """A count, with how many of some hits and false alarms it holds for."""

    asked: Count
    hits: int
    alarms: int


@kernel
def _add_up(memories: Memory, weights: Numbers, bins: Numbers, totals: Numbers) -> None:
    """Add each memory's two weights to a histogram for each pair of events."""
    for number in range(len(memories)):
        hits, alarms = weights[0, number], weights[1, number]
        if not (hits or alarms):
            continue
        for counted in range(totals.shape[1]):
            for since in range(totals.shape[2]):
                total = memories[number, counted, since]
                is_due = counted == 0 and total == memories[number, LAST_TOTALS, since]
                for side, weight in ((0, hits), (1, alarms)):
                    totals[side, counted, since, bins[total]] += weight
                    totals[side, counted, since, ODD_BIN] += weight * (total & 1)
                    totals[side, counted, since, AS_BEFORE_BIN] += weight * is_due


class Memories:
    """Numbers the events of one world, and reads the memories that go by those numbers."""

    def __init__(self, catalogue: Catalogue, given: Iterable[Count]) -> None:
        self._catalogue, self._numbers = catalogue, {EACH_STEP: 0, BEGINNING: 0}
        for count in given:
            self._number(count.counted)
            self._number(count.since)

    def _number(self, event: Event) -> int:
        if event not in self._numbers and len(self._numbers) <= UNCOUNTED:
            self._numbers[event] = len(self._numbers) - 1
        return self._numbers.get(event, UNCOUNTED)

    @staticmethod
    def blank() -> Memory:
        """The memory of a new board."""
        memory = np.zeros(SHAPE, np.int16)
        memory[LAST_TOTALS] = CountState().last_total
        return memory

    def after(self, memory: Memory, key: int, changes: Small) -> Memory:
        """The memory that follows a step."""
        events = [Event(Happening.KEY, key)]
        for value, left, come in changes.tolist():
            cell = self._catalogue.cells[value]
            events += (Event(sort, cell) for sort in _SHOWN if is_shown(sort, left, come))
        happened, new = [n for n in map(self._number, events) if n != UNCOUNTED], memory.copy()
        new[LAST_TOTALS, happened] = memory[0, happened]
        new[[0, *happened]] += 1
        new[:LAST_TOTALS, happened] = 0
        return new if new[0, 0] <= HIGHEST_COUNT else np.minimum(new, HIGHEST_COUNT)

    def _place(self, count: Count) -> tuple[int, int]:
        return self._numbers.get(count[0], UNCOUNTED), self._numbers.get(count[1], UNCOUNTED)

    def tallies(self, counts: Iterable[Count], memory: Memory) -> CountStates:
        """What a state with some memory has for some counts."""
        found = []
        for count in counts:
            counted, since = self._place(count)
            tally = CountState(settled(count.comparison, count.number, int(memory[counted, since])))
            if count.comparison == Comparison.AS_BEFORE:
                tally = tally._replace(last_total=int(memory[LAST_TOTALS, since]))
            if is_just_now(count) and not memory[0, 0]:
                tally = CountState(1)
            found.append((count, tally))
        return tuple(found)

    def hold(self, count: Count, memories: Memory) -> Mask:
        """Whether a count holds in each of some memories."""
        counted, since = self._place(count)
        totals: Any = memories[:, counted, since], memories[:, LAST_TOTALS, since]
        holds = np.asarray(passes(count.comparison, count.number, *totals))
        return holds & (memories[:, 0, 0] > 0) if is_just_now(count) else holds

    def timers(self, memories: Memory, examples: Numbers) -> list[Count]:
        """The timers that read the same in most of some memories, and seldom in the others.
        Each step has two memories, and the first of them is from before it."""
        if len(examples) < 2:
            return []
        events = [BEGINNING, *[*self._numbers][2:]]
        readings, shown = memories[::2, 0, : len(events)], memories[examples, 0, : len(events)]
        usual = np.sort(shown, axis=0)[len(shown) // 2]
        hits, cases = (shown == usual).sum(axis=0), (readings == usual).sum(axis=0)
        has_been_restarted = usual < readings[examples // 2, 0].max()
        is_telling = (2 * hits > len(shown)) & (2 * cases < len(readings)) & has_been_restarted
        order = np.argsort(-(hits**2) / cases.clip(1), kind="stable")
        return [
            Count(EACH_STEP, events[n], Comparison.EXACTLY, int(usual[n]))
            for n in order[is_telling[order]][:MOST_TIMERS].tolist()
        ]

    def telling(
        self, memories: Memory, weights: Numbers, most: int, may_pair: bool
    ) -> Iterator[Candidate]:
        """The counts that best tell hits from false alarms. `weights` is (2, memories), and says
        how many of each there have been with each memory. Unless it `may_pair`, no count names two
        events."""
        since = [BEGINNING, *[*self._numbers][2:]]
        counted = [EACH_STEP, *since[1:]]
        totals = np.zeros((2, len(since), len(since), AS_BEFORE_BIN + 1), int)
        _add_up(memories, weights, _BINS, totals)
        at_least = totals[..., ODD_BIN - 1 : 0 : -1].cumsum(axis=-1)[..., ::-1]
        passing = np.concatenate([totals[..., :EXACT], at_least, totals[..., ODD_BIN:]], axis=-1)
        tests = [(Comparison.EXACTLY, number) for number in range(EXACT)]
        tests += [(Comparison.AT_LEAST, number) for number in FLOORS[1:].tolist()]
        tests += [(Comparison.ODD, 0), (Comparison.AS_BEFORE, 0)]
        (hits, alarms), cases = weights.sum(axis=1), passing.sum(axis=0)
        excess = passing[0] - cases * hits / (hits + alarms)
        contrast = excess**2 / (cases * (hits + alarms - cases)).clip(1)
        # Pairs of events are many, and would crowd out the timers and the plain counters.
        is_pair = np.zeros(contrast.shape, bool)
        is_pair[1:, 1:] = True
        for scores in (contrast * ~is_pair, contrast * is_pair * may_pair):
            for place in np.argpartition(-scores, most, axis=None)[:most].tolist():
                one, other, test = np.unravel_index(place, scores.shape)
                if scores[one, other, test]:
                    count = Count(counted[one], since[other], *tests[test])
                    yield Candidate(count, *passing[:, one, other, test].tolist())
