"""Intervals and tests, on scores laid out as (runs, programs) arrays."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

RESAMPLES = 10_000
CONFIDENCE = 0.95


class Interval(NamedTuple):
    """An estimate with its 95% interval, whose ends are NaN where the data give none."""

    estimate: float
    low: float
    high: float


def bootstrap_interval(
    values: ArrayLike, rng: np.random.Generator, resamples: int = RESAMPLES
) -> Interval:
    """The mean of (n,) independent `values`, with its percentile bootstrap interval."""
    from scipy import stats

    sample = np.asarray(values, dtype=float)
    if len(sample) < 2:
        return Interval(float(sample[0]) if len(sample) else np.nan, np.nan, np.nan)
    low, high = stats.bootstrap(
        (sample,), np.mean, n_resamples=resamples, batch=500, method="percentile", rng=rng
    ).confidence_interval
    return Interval(float(sample.mean()), float(low), float(high))
