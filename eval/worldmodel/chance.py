"""Score the probabilities that a model gives: to what happened, and to its own predictions."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from ...envs.gridworlds.spaces import Grid
from .lives import Transition
from .metrics import mean, with_quarters
from .timed_model import TimedModel

BINS = 10
"""The number of equal ranges of probability in the reliability table."""
BLIND_GUESS = -math.log(256)
"""The log-likelihood of guessing one entry of a grid among 256 values, with no knowledge."""


class ScoredForecast(NamedTuple):
    """The probability that a model gave to its own prediction, and whether that was exact."""

    probability: float
    is_exact: bool


class ChanceScorer:
    """Collects a model's probabilities over a life. It collects none if the model gives none."""

    def __init__(self, timed: TimedModel) -> None:
        self.curve: list[float | None] = []
        """The log-likelihood of each transition."""
        self._timed = timed
        self._forecasts: list[ScoredForecast] = []
        self._ruled_out: list[float] = []

    def see(self, transition: Transition, guess: Grid) -> None:
        """Score a transition for which the model predicted `guess`, before the model learns it."""
        action, truth = transition.action, transition.after
        if (of_truth := self._timed.log_likelihood(action, truth)) is None:
            return
        is_exact = np.array_equal(guess, truth)
        of_guess = of_truth if is_exact else self._timed.log_likelihood(action, guess)
        assert of_guess is not None
        self._forecasts.append(ScoredForecast(math.exp(of_guess), is_exact))
        # Minus infinity would hide every other step from the mean, and JSON cannot hold it.
        self._ruled_out.append(of_truth == -math.inf)
        self.curve.append(BLIND_GUESS * truth.size if self._ruled_out[-1] else of_truth)

    def results(self) -> dict[str, Any]:
        """Return the metrics, which are all None for a model that gives no probabilities."""
        table = reliability(self._forecasts)
        return with_quarters("log_likelihood", self.curve) | {
            "ruled_out": mean(self._ruled_out),
            "calibration_error": calibration_error(table) if table else None,
            "reliability": table or None,
        }


def reliability(forecasts: Sequence[ScoredForecast]) -> dict[str, dict[str, float]]:
    """Group forecasts by their probability, and say how often those of each group were exact."""
    groups: list[list[ScoredForecast]] = [[] for _ in range(BINS)]
    for forecast in forecasts:
        # Rounding keeps exp(log(0.7)) in the range that begins at 0.7.
        groups[min(int(round(forecast.probability * BINS, 9)), BINS - 1)].append(forecast)
    return {
        f"{place / BINS:.1f} to {(place + 1) / BINS:.1f}": {
            "transitions": len(group),
            "probability": fmean(forecast.probability for forecast in group),
            "exact": fmean(forecast.is_exact for forecast in group),
        }
        for place, group in enumerate(groups)
        if group
    }


def calibration_error(table: dict[str, dict[str, float]]) -> float:
    """Return the expected calibration error: the mean gap between probability and exact share."""
    gaps = [abs(row["probability"] - row["exact"]) for row in table.values()]
    return fmean(gaps, weights=[row["transitions"] for row in table.values()])
