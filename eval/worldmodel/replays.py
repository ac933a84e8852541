"""Replay a model's past through frozen copies of it, to find what it keeps and what it forgets."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ...agents.models import WorldModel
from ...envs.arc3.perception import Change
from ...envs.gridworlds import Names
from .lives import Event, Transition
from .metrics import perception_of
from .timed_model import TimedModel

type Changes = frozenset[Change]
type Past = list[tuple[Event, Changes]]
"""A model's past: each event with its true changes."""


class Replay:
    """One theory's pass over the past, which can be carried on as the past grows."""

    def __init__(self, frozen: WorldModel) -> None:
        self._timed = TimedModel(frozen)
        self.reproduced: list[Changes] = []

    def catch_up(self, past: Past) -> None:
        for event, true in past[len(self.reproduced) :]:
            hits = self._hits(event, true) if isinstance(event, Transition) else true
            self.reproduced.append(hits)
            self._timed.show(event)

    def lost_any_of(self, earlier: "Replay") -> bool:
        pairs = zip(earlier.reproduced, self.reproduced, strict=False)
        return any(then is not now and not then <= now for then, now in pairs)

    def _hits(self, transition: Transition, true: Changes) -> Changes:
        if not true:
            return true
        guess = self._timed.predict(transition.action, transition.before.shape)
        if np.array_equal(guess, transition.after):
            return true
        return true & perception_of(transition).changes(transition.before, guess)


class Auditor:
    """Counts regressions by a replay every `interval` transitions, or none at an interval of 0.

    The past is replayed only if the theory has changed since the last replay.
    """

    def __init__(self, freeze: Callable[[], WorldModel], interval: int) -> None:
        self.regressions = 0
        self.past: Past = []
        self._freeze = freeze
        self._interval = interval
        self._transitions = 0
        self._replay: Replay | None = None
        self._outdated = True

    def see(self, event: Event, revised: bool = False) -> None:
        """Note an event once the model has learned from it."""
        scored = isinstance(event, Transition)
        true = perception_of(event).changes(event.before, event.after) if scored else frozenset()
        self.past.append((replace(event, names=Names()), true))  # A copy has the latest names.
        if not (scored or revised):
            return
        self._transitions += scored
        if revised and self._replay is not None and not self._outdated:
            # The outgoing theory answers for all that happened while it stood.
            self._replay.catch_up(self.past)
        self._outdated |= revised
        if self._outdated and self._interval and self._transitions % self._interval == 0:
            self._replay_afresh()

    def finish(self) -> list[Change]:
        """Return the past changes that the final theory reproduces."""
        replay = self._replay_afresh() if self._outdated or not self._replay else self._replay
        replay.catch_up(self.past)
        return [change for hits in replay.reproduced for change in hits]

    def _replay_afresh(self) -> Replay:
        replay = Replay(self._freeze())
        replay.catch_up(self.past)
        if self._replay is not None and replay.lost_any_of(self._replay):
            self.regressions += 1
        self._replay, self._outdated = replay, False
        return replay
