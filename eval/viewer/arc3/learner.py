"""A world model that learns in the background from the steps that it is shown."""

from collections import deque
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

from ....agents.models import WorldModel, load_model
from ....envs.games import AnyStep
from ....envs.gridworlds.spaces import Grid
from ...worldmodel.captions import Caption, captions
from ...worldmodel.lives import Transition, step_events
from ...worldmodel.metrics import change_f1, exact_change, mean, perception_of
from ...worldmodel.timed_model import TimedModel
from ..worker import Worker, describe_failure

NO_MODEL = "none"
SMOOTHING = 10
"""The curve is the share of so many of the latest changed boards that were predicted exactly."""

type Models = tuple[WorldModel, WorldModel]


@dataclass(frozen=True)
class Snapshot:
    """What the screen shows of the model after a step: its guess, its scores and its laws."""

    guess: Grid | None = None
    """What it predicted before it saw `truth`. Both are None for a step that is not scored."""
    truth: Grid | None = None
    laws: tuple[Caption, ...] | None = None
    """The lines of its theory, if it has one."""
    law_count: int | None = None
    points: int = 0
    """How much of the learner's curve there is so far."""
    change_f1: float | None = None
    """The mean of the latest steps that have one."""


class LiveLearner:
    """A world model that learns on another thread, while the screen shows how it is doing.

    `snapshots` has the latest snapshot or, with `keep`, one for every step so far.
    """

    def __init__(self, model: WorldModel, name: str, keep: bool = False) -> None:
        self.name = name
        self.snapshots: deque[Snapshot] = deque(maxlen=None if keep else 1)
        self.curve: list[float] = []
        self.failure: str | None = None
        self.pointed: tuple[tuple[int, int], list[str]] | None = None
        """The pixel that is pointed at, and the laws that speak of its entity."""
        self.worker = Worker()
        self._timed = TimedModel(model)
        self._recent_exact: deque[float] = deque(maxlen=SMOOTHING)
        self._recent_f1: deque[float] = deque(maxlen=SMOOTHING)
        self._fingerprint: Any = None
        self._snapshot = Snapshot()
        self._previous: AnyStep | None = None
        self._asked: tuple[tuple[int, int] | None, AnyStep | None] = None, None

    def show(self, step: AnyStep, models: Models | None = None) -> None:
        """Queue a step to be predicted, scored and learned. With `models`, the first of them
        predicts it and the second has learned it."""
        previous, self._previous = self._previous, step
        self.worker.submit(lambda: self._guarded(self._learn, previous, step, models), self._keep)

    def point(self, pixel: tuple[int, int] | None) -> None:
        """Bring `pointed` up to date. Only an idle model is asked, so questions cannot pile up."""
        if pixel is None or not hasattr(self._timed.model, "laws_at"):
            self.pointed, self._asked = None, (None, None)
        elif not self.worker.backlog and self._asked != (pixel, self._previous):
            self._asked = pixel, self._previous
            self.worker.submit(
                lambda: self._guarded(self._laws_at, pixel),
                lambda laws: setattr(self, "pointed", (pixel, laws or [])),
            )

    def _keep(self, snapshot: Snapshot | None) -> None:
        if snapshot is not None:
            self.snapshots.append(snapshot)

    def _guarded(self, work: Any, *arguments: Any) -> Any:
        try:
            return None if self.failure else work(*arguments)
        except Exception as error:
            self.failure = describe_failure(f"The model {self.name}", error)

    def _laws_at(self, pixel: tuple[int, int]) -> list[str]:
        model: Any = self._timed.model
        return [line for law in model.laws_at(*pixel) for line in str(law).splitlines()]

    def _learn(self, previous: AnyStep | None, step: AnyStep, models: Models | None) -> Snapshot:
        guess = truth = None
        before, after = models or (self._timed.model,) * 2
        self._timed.model = before
        for event in step_events(previous, step):
            if isinstance(event, Transition):
                truth, view = event.after, perception_of(event)
                guess = self._timed.predict(event.action, truth.shape)
                if (exact := exact_change(event.before, truth, guess, view)) is not None:
                    self._recent_exact.append(exact)
                    self.curve.append(fmean(self._recent_exact))
                if (f1 := change_f1(event.before, truth, guess, view)) is not None:
                    self._recent_f1.append(f1)
            if not models:
                self._timed.show(event)
        self._timed.model = after
        scores = {"points": len(self.curve), "change_f1": mean(self._recent_f1)}
        snapshot = replace(self._snapshot, guess=guess, truth=truth, **scores)
        theory, fingerprint = self._timed.theory, self._timed.fingerprint()
        # Theories that differ only in their names are equal, and are written differently.
        if theory is not None and fingerprint is not self._fingerprint:
            # A replay keeps every snapshot, so they share the lines that have not changed.
            known = {caption: caption for caption in snapshot.laws or ()}
            laws = tuple(known.get(caption, caption) for caption in captions(theory))
            snapshot = replace(snapshot, laws=laws, law_count=self._timed.law_count)
        self._fingerprint, self._snapshot = fingerprint, snapshot
        return snapshot


def load_learner(name: str, keep: bool = False, for_arc3: bool = True) -> LiveLearner | None:
    """A learner for a shipped model or a user's `module:Class`. The name `none` gives None."""
    return None if name == NO_MODEL else LiveLearner(load_model(name, for_arc3), name, keep)
