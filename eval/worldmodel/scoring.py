"""Score a model on one life, in which each transition is predicted before it is learned."""

from collections.abc import Iterable
from math import isclose
from typing import Any

from ...agents.models import WorldModel
from ...envs.errors import InputError
from ...envs.games import AnyStep
from ...envs.gridworlds.spaces import Grid
from ...worldmodel import Theory
from .captions import lines_of
from .chance import ChanceScorer
from .fit import Attempt, Opening, misfit
from .lives import GOES_ON, LOSES, WINS, Event, LevelEnd, Transition, events
from .metrics import METRICS, ending_f1, literal_bits, mean, perception_of, with_quarters
from .replays import Auditor
from .timed_model import TimedModel

REPLAY_INTERVAL = 20
REWARD_TOLERANCE = 1e-4


def score_life(
    model: WorldModel, steps: Iterable[AnyStep], replay_every: int = REPLAY_INTERVAL
) -> dict[str, Any]:
    """Score a model on the steps of a life, and return every metric.

    `replay_every` is the interval at which regressions are sought: 1 finds all, and 0 none.
    """
    scorer = Scorer(model, replay_every)
    for event in events(steps):
        scorer.see(event)
    return scorer.results()


class Scorer:
    """Takes a life's events one at a time, and keeps a curve with a point for each transition."""

    def __init__(self, model: WorldModel, replay_every: int = REPLAY_INTERVAL) -> None:
        self.curves: dict[str, list[float | None]] = {name: [] for name in METRICS}
        self.example: tuple[Transition, Grid] | None = None
        """The latest transition with a true change, and the model's guess at it."""
        self._timed = TimedModel(model)
        self._chance = ChanceScorer(self._timed)
        self._opening, self._attempts = Opening(), list[Attempt]()
        self._replay_every = replay_every
        freeze = getattr(model, "frozen", None)
        self._auditor = Auditor(freeze, replay_every) if freeze else None
        self._fingerprint = self._timed.fingerprint()
        self._law_count = self._timed.law_count
        self._law_curve: list[int | None] = []
        self._endings: list[tuple[int, int]] = []
        self._rewards: list[float] = []
        self._revisions = self._shrinking = 0

    def see(self, event: Event) -> None:
        if isinstance(event, Transition):
            self._score_transition(event)
        elif isinstance(event, LevelEnd):
            self._score_ending(event)
            self._score_reward(event)
        self._opening.add(event)
        self._timed.show(event)
        learns = isinstance(event, Transition) or (
            isinstance(event, LevelEnd) and hasattr(self._timed.model, "learn_ending")
        )
        revised = learns and self._note_revision()
        if isinstance(event, Transition):
            self._law_curve.append(self._law_count)
        if self._auditor is not None:
            self._auditor.see(event, revised)

    def results(self) -> dict[str, Any]:
        """Return the metrics. Those that need a method which the model lacks are None."""
        if not (transitions := len(self.curves["exact_frames"])):
            raise InputError("There is nothing to score, since every step began or ended a level.")
        results: dict[str, Any] = {"transitions": transitions}
        for name, curve in self.curves.items():
            results |= with_quarters(name, curve)
        theory, law_count = self._timed.theory, self._law_count
        curves: dict[str, Any] = dict(self.curves)
        if self._chance.curve:
            curves["log_likelihood"] = self._chance.curve
        if law_count is not None:
            curves["laws"] = self._law_curve
        return results | {
            **self._chance.results(),
            "win_f1": ending_f1(self._endings, WINS),
            "loss_f1": ending_f1(self._endings, LOSES),
            "exact_rewards": mean(self._rewards),
            "revisions": None if theory is None else self._revisions,
            "revisions_with_fewer_laws": None if law_count is None else self._shrinking,
            "law_count": law_count,
            **self._replayed(),
            "cpu_seconds": self._timed.cpu_seconds,
            "laws": [] if theory is None else lines_of(theory),
            "curves": curves,
        }

    def misfit(self) -> str | None:
        """Return a sentence if the model has a symbolic theory that predicts worse than `patch`."""
        if not isinstance(self._timed.theory, Theory):
            return None
        return misfit(self._timed.theory, self._opening.events, self._attempts)

    def _score_transition(self, transition: Transition) -> None:
        guess = self._timed.predict(transition.action, transition.before.shape)
        perception = perception_of(transition)
        for name, metric in METRICS.items():
            self.curves[name].append(metric(transition.before, transition.after, guess, perception))
        if self.curves["change_f1"][-1] is not None:
            self.example = transition, guess
        if not self._opening.is_full:
            self._attempts.append(Attempt(transition, guess))
        self._score_ending(transition)
        self._score_reward(transition)
        # This comes last because it is not timed, and a model may reuse its work in later calls.
        self._chance.see(transition, guess)

    def _score_ending(self, event: Transition | LevelEnd) -> None:
        """Score the predicted ending, unless the true one is neither a win nor a loss."""
        ending = event.ending if isinstance(event, LevelEnd) else GOES_ON
        certain = isinstance(event, Transition) or event.certain
        if certain and (guess := self._timed.predict_ending(event.action)) is not None:
            self._endings.append((ending, guess))

    def _score_reward(self, event: Transition | LevelEnd) -> None:
        """Score the predicted reward.

        Steps that rightly pay nothing are left out, being nearly all.
        """
        guess = None if event.reward is None else self._timed.predict_reward(event.action)
        if guess is not None and event.reward is not None and (guess or event.reward):
            self._rewards.append(isclose(guess, event.reward, rel_tol=REWARD_TOLERANCE))

    def _note_revision(self) -> bool:
        """Whether the theory changed. With no theory to look at, it may have."""
        earlier, self._fingerprint = self._fingerprint, self._timed.fingerprint()
        revised = earlier is not self._fingerprint and bool(earlier != self._fingerprint)
        laws_before, self._law_count = self._law_count, self._timed.law_count
        self._revisions += revised
        self._shrinking += revised and (self._law_count or 0) < (laws_before or 0)
        return revised or self._timed.theory is None

    def _replayed(self) -> dict[str, float | None]:
        bits = getattr(self._timed.theory, "bits", None)
        if self._auditor is None:
            return {"theory_bits": bits, "regressions": None, "coverage": None, "compression": None}
        reproduced = self._auditor.finish()
        total = sum(len(true) for _, true in self._auditor.past)
        return {
            "theory_bits": bits,
            "regressions": self._auditor.regressions if self._replay_every else None,
            "coverage": len(reproduced) / total if total else None,
            "compression": sum(map(literal_bits, reproduced)) / bits if bits else None,
        }
