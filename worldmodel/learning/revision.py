"""Keep one chapter of the theory exact on every step so far, by editing only what is implicated.

Each law's record says where it has fired. An edit marks the steps whose prediction it can change,
and only those are predicted again; whatever the laws then leave wrong there is patched.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from itertools import groupby

import numpy as np

from .. import table as t
from ..forward import Firing, fire
from ..frames import Ints
from ..language.expressions import Expression
from ..language.laws import Law
from ..perception import columns as c
from ..theory import Chapter
from ..transition import Transition
from .abduction import Explanation
from .fitting import ALLOWANCE, Examples, Fit, Fitter, Settled, worth
from .stages import Stage

MOST_PUZZLES = 5
"""How many changes one revision tries to explain. The others are patched."""
MOST_REFITS = 3
MOST_LAWS = 120
"""A fuller chapter turns its least useful laws into patches, which cost no time."""
SOUND = 15.0
"""The score from which a law's changes count as settled."""
LARGEST_DISSOLVED = 150
"""A law that explains more is condensed only into one that does the same to the same rows."""


class Miss(StrEnum):
    """The part of the theory that stood in the way of a right prediction."""

    SELECTOR = "selector"
    """A law had the right transform, but did not select the entity."""
    FALSE_ALARM = "false alarm"
    """A law selected an entity that did something else."""
    TRANSFORM = "transform"
    """No law had the transform."""
    UNNAMED = "unnamed"
    """No selector could tell the change from its counterexamples, so it was memorised."""
    EFFORT = "effort"
    """The bound on revision left no search for it, so it was memorised."""
    GAUGE = "gauge"
    AMBIGUOUS = "ambiguous"
    """The same situation has led to something else before."""


@dataclass(eq=False)
class Record:
    """A law with one transform, and the rows on which it has been right and wrong."""

    law: Law
    surprise: float
    rank: tuple[int, ...]
    """Its fixed place in the chapter, so that old clashes are always settled alike."""
    credit: int = 0
    """The support that it brought along in a loaded theory."""
    right: list[int] = field(default_factory=list)
    wrong: list[int] = field(default_factory=list)
    steps: list[int] = field(default_factory=list)

    @property
    def score(self) -> float:
        """Evidence less surprise."""
        return worth(self.credit + len(self.right), len(self.wrong), self.surprise)


class Reviser[Patch: tuple]:
    """Learns one chapter online."""

    def __init__(
        self, stage: Stage[Patch], fitter: Fitter, chapter: Chapter[Patch], memory: bool
    ) -> None:
        self.chapter = chapter
        self._stage, self._fitter, self._memory = stage, fitter, memory
        laws = (replace(law, transforms=(how,)) for law in chapter.laws for how in law.transforms)
        self._records = [Record(law, 0, (-1, i), law.support) for i, law in enumerate(laws)]
        self._patches = dict(chapter.patches)
        self._written = 0
        self._firings: list[dict[Record, Ints]] = []
        self._situations: list[int] = []
        self._first_seen: dict[int, int] = {}
        self._inexact: set[int] = set()
        """The steps on which some law is wrong, or the laws alone are not enough."""
        self._stale: set[int] = set()
        self._edited = False

    def _ordered(self, step: int, without: Record | None = None) -> list[Firing]:
        firings = sorted(self._firings[step].items(), key=lambda item: item[0].rank)
        return [Firing(record.law, rows) for record, rows in firings if record is not without]

    def _note(self, record: Record, rows: Ints, verdicts: Ints) -> None:
        steps = self._stage.history.table.own(c.STEP, rows)
        bounds = [0, *(np.flatnonzero(np.diff(steps)) + 1).tolist(), len(rows)]
        for step, start, end in zip(steps[bounds[:-1]].tolist(), bounds, bounds[1:], strict=False):
            self._firings[step][record] = rows[start:end]
            record.steps.append(step)
        record.right += rows[verdicts > 0].tolist()
        record.wrong += rows[verdicts < 0].tolist()
        self._inexact.update(steps[verdicts < 0].tolist())

    def _steps_of(self, rows: Iterable[int]) -> set[int]:
        return set(self._stage.history.table.own(c.STEP, np.fromiter(rows, np.int64)).tolist())

    def _add(self, fit: Fit) -> Record:
        self._written += 1
        twin = next((r for r in self._records if r.law.conditions == fit.law.conditions), None)
        place = twin.rank[:3] if twin else (fit.law.memorised, fit.law.support, self._written)
        record = Record(fit.law, fit.surprise, (*place, self._written))
        self._note(record, fit.rows, fit.verdicts)
        self._records.append(record)
        self._stale |= self._inexact.intersection(record.steps)
        self._edited = True
        return record

    def _remove(self, record: Record, lost: Iterable[int]) -> None:
        """Strike a law out. `lost` are the rows that it explained and no other is known to."""
        for step in record.steps:
            del self._firings[step][record]
        self._records.remove(record)
        self._stale |= self._inexact.intersection(record.steps) | self._steps_of(lost)
        self._edited = True

    def _is_redundant(self, record: Record) -> bool:
        steps, errors = sorted(self._steps_of(record.right)), self._stage.errors
        return all(len(self._firings[step]) > 1 for step in steps) and all(
            errors(step, self._ordered(step, without=record)) <= errors(step, self._ordered(step))
            for step in steps
        )

    def _condense(self, newcomer: Record) -> None:
        """Dissolve the laws that the newcomer makes needless, which shortens the description.

        The least general go first, and of those the most surprising.
        """
        covered, steps = set(newcomer.right), self._steps_of(newcomer.right)
        rivals = {record for step in steps for record in self._firings[step] if not record.credit}
        rivals.discard(newcomer)
        for record in sorted(rivals, key=lambda r: (len(r.right), -r.surprise, r.rank)):
            same = record.law.transforms == newcomer.law.transforms
            if same and covered.issuperset(record.right):
                self._remove(record, ())
            elif len(record.right) <= LARGEST_DISSOLVED and self._is_redundant(record):
                self._remove(record, record.right)

    def _settled(self, without: Record | None = None) -> Settled:
        settled: dict[Expression, list[int]] = {}
        for record in self._records:
            rows = settled.setdefault(record.law.transforms[0], [])
            if record is not without and record.score >= SOUND:
                rows += record.right
        return settled

    def _specialise(self, record: Record) -> None:
        """Give a law that has erred a better selector, or drop it, or let the error be patched."""
        fit = None
        if record.right and self._fitter.credit > 0:
            seed = Explanation(record.right[-1], record.law.transforms[0])
            examples = Examples(np.array(record.right), np.array(record.wrong))
            fit = self._fitter.refit(seed, examples, self._settled(without=record))
        if fit and fit.score > max(record.score, -ALLOWANCE):
            self._remove(record, set(record.right).difference(fit.rows.tolist()))
            self._condense(self._add(fit))
        elif record.score <= -ALLOWANCE:
            self._remove(record, record.right)

    def _explain(self, step: int, budget: int) -> list[Miss]:
        """Write laws for up to `budget` of a step's missed changes, and say what each lacked."""
        misses: list[Miss] = []
        tried: set[int] = set()
        while len(misses) < budget and self._fitter.credit > 0:
            puzzles = self._stage.puzzles(step, self._ordered(step))
            if not (puzzle := next((p for p in puzzles if p.name not in tried), None)):
                break
            tried.add(puzzle.name)
            fit = self._fitter.solve(puzzle, self._settled())
            rivals = [
                r.law for r in self._records if fit and r.law.transforms == fit.law.transforms
            ]
            if not fit or any(law.conditions == fit.law.conditions for law in rivals):
                misses.append(Miss.UNNAMED)
                continue
            misses.append(Miss.SELECTOR if rivals else Miss.TRANSFORM)
            self._condense(self._add(fit))
        return misses

    def _retire(self) -> None:
        while len(self._records) > MOST_LAWS:
            record = min(self._records, key=lambda r: (r.credit + len(r.right), r.steps[-1:]))
            self._remove(record, record.right)

    def _repatch(self, step: int) -> bool:
        """Bring a step's patch up to date. False if an earlier step has the right to its key."""
        firings, key = self._ordered(step), self._situations[step]
        patch = self._stage.patch(step, firings)
        if patch:
            self._inexact.add(step)
        if not self._memory or self._patches.get(key, ()) == patch:
            return True
        if self._first_seen[key] != step:
            return False
        self._edited = True
        if patch:
            self._patches[key] = patch
        else:
            del self._patches[key]
        return True

    def _publish(self) -> None:
        """Laws with the same conditions lie side by side, and merge their transforms."""
        laws = []
        self._records.sort(key=lambda record: record.rank)
        for _, group in groupby((r.law for r in self._records), key=lambda law: law.conditions):
            first, *rest = group
            more = tuple(law.transforms[0] for law in rest)
            laws.append(replace(first, transforms=first.transforms + more) if more else first)
        self.chapter, self._edited = Chapter(tuple(laws), dict(self._patches)), False

    def _witness(self, transition: Transition) -> int:
        """Add a step to the evidence, with the verdict on each law that fires in it."""
        table, step = self._stage.record(transition), len(self._firings)
        situation = transition.before.situation(transition.action)
        self._firings.append({})
        self._situations.append(situation)
        self._first_seen.setdefault(situation, step)
        action, board = transition.action[0], transition.before.scene.digest
        records = {id(r.law): r for r in self._records if r.law.allows(action, board)}
        first = self._stage.history.table.steps[step, t.FIRST]
        for law, rows in fire((record.law for record in records.values()), table):
            verdicts = self._stage.verdicts(law.transforms[0], rows + first)
            self._note(records[id(law)], rows + first, verdicts)
        return step

    def observe(self, transition: Transition) -> Counter[Miss]:
        """Learn from one step, and attribute whatever the chapter got wrong in it."""
        step, misses = self._witness(transition), Counter[Miss]()
        patch = self._stage.patch(step, self._ordered(step))
        if patch == self._patches.get(self._situations[step], ()):
            self._inexact |= {step} if patch else set()
            return misses
        self._inexact.add(step)
        first = self._stage.history.table.steps[step, t.FIRST]
        culprits = [r for r in self._firings[step] if r.wrong and r.wrong[-1] >= first]
        misses[Miss.FALSE_ALARM] += len(culprits)
        for record in culprits[:MOST_REFITS]:
            if record in self._records:
                self._specialise(record)
        found = self._explain(step, MOST_PUZZLES)
        misses.update(found if found or culprits else [Miss.EFFORT])
        budget = MOST_PUZZLES - len(found)
        for reopened in sorted(self._stale - self._inexact, reverse=True)[:MOST_PUZZLES]:
            budget -= len(self._explain(reopened, budget))
        self._retire()
        for stale in sorted(self._stale - {step}):
            self._repatch(stale)
        self._stale.clear()
        misses[Miss.AMBIGUOUS] += not self._repatch(step)
        if self._edited:
            self._publish()
        return +misses
