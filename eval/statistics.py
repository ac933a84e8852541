"""Intervals and tests, on scores laid out as (runs, programs) arrays.

A program is whatever every run was scored on: a held-out rule, a rule family or a game.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

RESAMPLES = 10_000
BATCH = 500
TAILS = (0.025, 0.975)
MOST_EXACT_SPLITS = 200_000

DIFFERENCE = (1, -1)
INTERACTION = (1, -1, -1, 1)
"""The weights of the contrasts `a - b` and `(a - b) - (c - d)`."""

type Scores = NDArray[np.float64]


class Interval(NamedTuple):
    """An estimate with its 95% interval, whose ends are NaN where the data give none."""

    estimate: float
    low: float
    high: float


@dataclass(frozen=True)
class ContrastEstimate:
    """A weighted sum of conditions' means, under the hierarchical bootstrap.

    `percentile` and `percentile_p` are the plain bootstrap's, as in the paper. With a handful of
    runs that interval is too narrow, and with noisy programs too wide. `interval` has the same
    shape, scaled to the width that Student's t gives for an unbiased estimate of the variance.
    Each two-sided p is below 0.05 just when its own interval leaves out zero.
    """

    interval: Interval
    p: float
    percentile: Interval
    percentile_p: float


class PermutationTest(NamedTuple):
    p: float
    smallest_p: float
    exact: bool


def bootstrap_interval(
    values: ArrayLike, rng: np.random.Generator, resamples: int = RESAMPLES
) -> Interval:
    """The mean of (n,) independent `values`, with its percentile bootstrap interval."""
    sample = np.asarray(values, dtype=float)
    if not len(sample):
        return Interval(np.nan, np.nan, np.nan)
    return hierarchical_bootstrap([sample[None]], [1], rng, resamples).percentile


def linearised(scores: ArrayLike, weights: ArrayLike) -> Scores:
    """Transform scores so that their plain mean along the last axis is their weighted mean.

    They are the delta method's terms for that ratio, so resampling them gives its interval too.
    """
    values, shares = np.asarray(scores, dtype=float), np.asarray(weights, dtype=float)
    shares = shares / shares.mean(axis=-1, keepdims=True)
    mean = (shares * values).mean(axis=-1, keepdims=True)
    return values + (shares - 1) * (values - mean)


def share_interval(
    scores: ArrayLike, programs: ArrayLike, rng: np.random.Generator, resamples: int = RESAMPLES
) -> Interval:
    """The mean of (episodes,) `scores` from 0 to 1, with an interval over their `programs`."""
    _, owners, counts = np.unique(programs, return_inverse=True, return_counts=True)
    means = np.bincount(owners, np.asarray(scores, dtype=float)) / counts
    interval = bootstrap_interval(linearised(means, counts), rng, resamples)
    return Interval(*np.clip(interval, 0, 1).tolist())


def weighted_interval(scores: ArrayLike, weights: ArrayLike, rng: np.random.Generator) -> Interval:
    """The mean over runs of each run's weighted mean, with an interval over runs and programs.

    Both arrays are (runs, programs). A score that is NaN is left out. Scores that are all the same
    give no interval, since they say nothing of how far others might differ.
    """
    values = np.asarray(scores, dtype=float)
    known = ~np.isnan(values)
    if not known.any():
        return Interval(np.nan, np.nan, np.nan)
    if np.ptp(values[known]) == 0:
        return Interval(float(values[known][0]), np.nan, np.nan)
    kept = np.ix_(known.any(axis=1), known.any(axis=0))
    terms = linearised(np.where(known, values, 0)[kept], np.where(known, weights, 0)[kept])
    return hierarchical_bootstrap([terms], [1], rng).interval


def hierarchical_bootstrap(
    conditions: Sequence[ArrayLike],
    weights: Sequence[float],
    rng: np.random.Generator,
    resamples: int = RESAMPLES,
) -> ContrastEstimate:
    """Resample runs within each (runs, programs) condition, and programs jointly across them."""
    from scipy import stats

    terms = [w * np.asarray(c, dtype=float) for c, w in zip(conditions, weights, strict=True)]
    estimate = float(sum(term.mean() for term in terms))
    if all(term.size == 1 for term in terms):
        unknown = Interval(estimate, np.nan, np.nan)
        return ContrastEstimate(unknown, np.nan, unknown, np.nan)
    sizes = (min(BATCH, resamples - done) for done in range(0, resamples, BATCH))
    draws = np.concatenate([_resample(terms, size, rng) for size in sizes])
    low, high = (float(end) for end in np.quantile(draws, TAILS))
    error, freedom = _standard_error(terms)
    reach = float(stats.t.ppf(TAILS[1], freedom))
    scale = 1.0 if math.isclose(low, high, abs_tol=1e-12) else 2 * reach * error / (high - low)
    interval = Interval(estimate, *(estimate + scale * (end - estimate) for end in (low, high)))
    draws = draws.round(12)  # A tie with zero must not hang on rounding error.
    beyond = min(np.sum(draws <= 0), np.sum(draws >= 0))
    return ContrastEstimate(
        interval,
        _p_of(interval, reach, freedom),
        Interval(estimate, low, high),
        min(1.0, 2 * (int(beyond) + 1) / (resamples + 1)),
    )


def welch_test(first: ArrayLike, second: ArrayLike) -> float:
    """The two-sided p-value of Welch's t-test on (runs,) means. NaN where they do not vary."""
    from scipy import stats

    samples = [np.asarray(sample, dtype=float) for sample in (first, second)]
    if min(map(len, samples)) < 2 or all(np.ptp(sample) == 0 for sample in samples):
        return np.nan
    a, b = ((sample.mean(), sample.std(ddof=1), len(sample)) for sample in samples)
    return float(stats.ttest_ind_from_stats(*a, *b, equal_var=False).pvalue)


def permutation_test(
    first: ArrayLike, second: ArrayLike, rng: np.random.Generator
) -> PermutationTest:
    """The share of relabellings of (runs,) means that leave as large a gap between the groups.

    Every relabelling is tried, or `RESAMPLES` random ones past `MOST_EXACT_SPLITS`.
    """
    from scipy import stats

    a, b = np.asarray(first, dtype=float), np.asarray(second, dtype=float)
    if min(len(a), len(b)) < 2:
        return PermutationTest(np.nan, np.nan, exact=True)
    splits = math.comb(len(a) + len(b), len(a))
    exact = splits <= MOST_EXACT_SPLITS
    test = stats.permutation_test(
        (a, b),
        lambda x, y, axis: np.abs(x.mean(axis) - y.mean(axis)).round(12),
        n_resamples=splits if exact else RESAMPLES,
        batch=RESAMPLES,
        alternative="greater",
        rng=rng,
    )
    # Swapping two groups of one size gives the same gap again.
    smallest = (2 if len(a) == len(b) else 1) / splits if exact else 1 / (RESAMPLES + 1)
    return PermutationTest(float(test.pvalue), smallest, exact)


def _resample(terms: Sequence[Scores], size: int, rng: np.random.Generator) -> Scores:
    def shares(count: int) -> Scores:
        return rng.multinomial(count, np.full(count, 1 / count), size) / count

    by_program = sum(shares(len(term)) @ term for term in terms)
    return (by_program * shares(terms[0].shape[1])).sum(axis=1)


def _p_of(interval: Interval, reach: float, freedom: float) -> float:
    """The p of the t-test that an interval of `reach` standard errors inverts.

    It is NaN for an estimate that is not zero and has no spread to be tested against.
    """
    from scipy import stats

    estimate, low, high = interval
    if abs(estimate) < 1e-12:
        return 1.0
    margin = estimate - low if estimate > 0 else high - estimate
    if margin < 1e-12:
        return np.nan
    return 2 * float(stats.t.sf(reach * abs(estimate) / margin, freedom))


def _standard_error(terms: Sequence[Scores]) -> tuple[float, float]:
    """Return the standard error of the summed means, and Satterthwaite's degrees of freedom."""
    programs = terms[0].shape[1]
    replicated = [term for term in terms if len(term) > 1]
    parts = [(term.mean(axis=1).var(ddof=1) / len(term), len(term) - 1) for term in replicated]
    if programs > 1:
        by_program = np.sum([term.mean(axis=0) for term in terms], axis=0).var(ddof=1) / programs
        # Noise in single scores shows among both runs and programs, and must count once.
        noise = sum(_residual_variance(term) / term.size for term in replicated)
        by_runs = sum(variance for variance, _ in parts)
        parts.append((max(by_program - min(noise, by_runs), 0.0), programs - 1))
    total = sum(variance for variance, _ in parts)
    if total == 0:
        return 0.0, math.inf
    return math.sqrt(total), total**2 / sum(variance**2 / degrees for variance, degrees in parts)


def _residual_variance(scores: Scores) -> float:
    residuals = scores - scores.mean(axis=0) - scores.mean(axis=1, keepdims=True) + scores.mean()
    return float((residuals**2).sum() / ((scores.shape[0] - 1) * (scores.shape[1] - 1)))
