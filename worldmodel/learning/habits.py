"""What the things of each kind usually do, by which a step is read as moves or as changes."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from enum import IntEnum, auto

import numpy as np

from ..boards.board import LOOK, PLACES, X, Y
from ..running.tape import Small
from .history import TapedStep

USUAL = 0.85
"""A kind has a habit if at least this share of its doings fit it."""
FEWEST = 4
"""No habit is drawn from fewer doings."""


class Doing(IntEnum):
    STEP = auto()
    """A move of one step."""
    HOP = auto()
    """A move of two."""
    TRIP = auto()
    """A longer move."""
    TRAILING = auto()
    """A hop or a trip to where a thing of another kind has just been."""
    BIRTH = auto()
    DEATH = auto()


class Habits:
    """Counts the steps in which each kind, by its number, has done each thing."""

    def __init__(self) -> None:
        self._doings = defaultdict[int, Counter[Doing]](Counter)

    def learn(self, record: TapedStep, kinds: Small) -> None:
        """Note a step, given the kind of each look."""
        step, origins = record.step, record.origins
        before, after = kinds[record.moved[:, LOOK]], kinds[step.after.things[:, LOOK]]
        lengths, is_dead = (
            np.bincount(step.script[:, 1], minlength=len(before)),
            np.ones(len(before), bool),
        )
        is_dead[origins[origins >= 0]] = False
        done = {(kind, Doing.BIRTH) for kind in after[origins < 0].tolist()}
        done |= {(kind, Doing.DEATH) for kind in before[is_dead].tolist()}
        movers = np.flatnonzero(lengths)
        starts, ends = (
            PLACES * t[movers, Y] + t[movers, X] for t in (step.before.things, record.moved)
        )
        left = dict(zip(starts.tolist(), before[movers].tolist(), strict=True))
        for kind, length, end in np.column_stack([before[movers], lengths[movers], ends]).tolist():
            done.add((kind, (Doing.STEP, Doing.HOP, Doing.TRIP)[min(length, 3) - 1]))
            if length > 1 and left.get(end, kind) != kind:
                done.add((kind, Doing.TRAILING))
        for kind, doing in done:
            self._doings[kind][doing] += 1

    def only_walk(self, kinds: Iterable[int]) -> bool:
        """Whether some kinds have done little but go a step or two, and perhaps vanish."""
        done = sum((self._doings[kind] for kind in kinds), Counter[Doing]())
        return done[Doing.STEP] + done[Doing.HOP] >= USUAL * (_moves(done) + done[Doing.BIRTH])

    def steppers(self) -> set[int]:
        """The kinds whose moves are mostly of one step."""
        return {
            kind
            for kind, done in self._doings.items()
            if done[Doing.STEP] >= max(FEWEST, USUAL * _moves(done))
        }

    def fleeting(self) -> set[int]:
        """The kinds that have often come, and often gone."""
        doings = self._doings.items()
        return {k for k, done in doings if min(done[Doing.BIRTH], done[Doing.DEATH]) >= FEWEST}

    def trails(self) -> set[int]:
        """The kinds that seem to go wherever another has been, and so are likely made there."""
        return {
            kind
            for kind, done in self._doings.items()
            if done[Doing.TRAILING] >= FEWEST and 2 * done[Doing.TRAILING] > _moves(done)
        }


def _moves(done: Counter[Doing]) -> int:
    return done[Doing.STEP] + done[Doing.HOP] + done[Doing.TRIP]
