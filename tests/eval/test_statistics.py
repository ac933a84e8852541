import math
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from rulegym.eval.experiments.comparison.calibration import Design, coverage
from rulegym.eval.statistics import (
    DIFFERENCE,
    INTERACTION,
    bootstrap_interval,
    hierarchical_bootstrap,
    linearised,
    permutation_test,
    share_interval,
    welch_test,
)

run_means = st.lists(st.integers(0, 10), min_size=2, max_size=5)


def rng():
    return np.random.default_rng(0)


def test_the_interval_covers_95_percent_where_plain_percentiles_fall_short():
    held = coverage(Design((3, 3), 20, 0.15), studies=400, resamples=200)
    assert 0.92 <= held["interval"] <= 0.98
    assert held["percentile"] < held["interval"] - 0.03


def test_the_bootstrap_agrees_with_a_plain_loop():
    draw = rng()
    a, b = draw.random((4, 12)), draw.random((3, 12))
    plain = []
    for _ in range(4000):
        programs = draw.integers(12, size=12)
        first, second = (c[draw.integers(len(c), size=len(c))][:, programs] for c in (a, b))
        plain.append(first.mean() - second.mean())
    found = hierarchical_bootstrap([a, b], DIFFERENCE, rng()).percentile
    assert found[1:] == pytest.approx(np.quantile(plain, [0.025, 0.975]), abs=0.02)


def test_programs_are_resampled_jointly():
    difficulty = rng().random((1, 30))
    contrast = hierarchical_bootstrap([difficulty + 0.1, difficulty], DIFFERENCE, rng(), 500)
    assert contrast.interval == pytest.approx((0.1, 0.1, 0.1))
    assert contrast.percentile_p < 0.01
    assert math.isnan(contrast.p)


@given(st.integers(0, 10**6), st.integers(1, 4), st.integers(2, 8), st.floats(-2, 2))
def test_p_is_below_5_percent_just_when_the_interval_leaves_out_zero(seed, runs, programs, gap):
    a, b = np.random.default_rng(seed).exponential(size=(2, runs, programs))
    contrast = hierarchical_bootstrap([a + gap, b], DIFFERENCE, rng(), 200)
    assert (contrast.p < 0.05) == (not contrast.interval.low <= 0 <= contrast.interval.high)


def test_p_of_single_runs_is_that_of_the_paired_t_test():
    a, b = [20.0, 4.0], [0.0, 1.0]
    contrast = hierarchical_bootstrap([[a], [b]], DIFFERENCE, rng())
    assert contrast.p == pytest.approx(stats.ttest_rel(a, b).pvalue)


def test_equal_effects_have_no_interaction():
    a, b = rng().random((2, 1, 30))
    contrast = hierarchical_bootstrap([a + 0.3, a, b + 0.3, b], INTERACTION, rng(), 500)
    assert contrast.interval == pytest.approx((0, 0, 0))
    assert contrast.p == 1


def test_one_value_gives_no_interval():
    estimate, low, high = bootstrap_interval([0.4], rng())
    assert estimate == 0.4
    assert math.isnan(low)
    assert math.isnan(high)


@given(run_means, run_means)
def test_the_permutation_test_counts_every_relabelling(a, b):
    pooled = np.array(a + b) / 10
    gaps = [
        abs(pooled[list(chosen)].mean() - np.delete(pooled, chosen).mean())
        for chosen in combinations(range(len(pooled)), len(a))
    ]
    test = permutation_test(pooled[: len(a)], pooled[len(a) :], rng())
    assert test.p == pytest.approx(np.mean(np.array(gaps) >= gaps[0] - 1e-9))
    assert test.exact
    assert test.p >= test.smallest_p


def test_eight_runs_all_above_six_give_the_papers_p_value():
    test = permutation_test(np.arange(8) + 10, np.arange(6), rng())
    assert test.p == test.smallest_p == pytest.approx(1 / 3003)


def test_many_runs_are_permuted_at_random():
    assert not permutation_test(np.arange(15), np.arange(15) + 0.5, rng()).exact


def test_welch_allows_unequal_variances_and_declines_constant_runs():
    a, b = [0.1, 0.5, 0.9], [0.2, 0.21, 0.22, 0.19]
    assert welch_test(a, b) == pytest.approx(stats.ttest_ind(a, b, equal_var=False).pvalue)
    assert math.isnan(welch_test([1, 1], [2, 2]))
    assert math.isnan(welch_test([1], [2, 3]))


@given(st.lists(st.tuples(st.floats(0, 1), st.integers(1, 10)), min_size=1, max_size=8))
def test_linearised_scores_have_the_weighted_mean(programs):
    scores, weights = np.transpose(programs)
    assert linearised(scores, weights).mean() == pytest.approx(np.average(scores, weights=weights))
    assert linearised(scores, np.full(len(scores), 7)).tolist() == scores.tolist()


def test_a_shares_interval_is_that_of_resampling_whole_programs():
    rng = np.random.default_rng(0)
    counts = rng.integers(1, 11, 100)
    solved = rng.binomial(counts, rng.beta(1, counts / 3))
    draws = rng.integers(100, size=(10_000, 100))
    direct = np.quantile(solved[draws].sum(1) / counts[draws].sum(1), [0.025, 0.975])
    scores = np.concatenate([np.arange(n) < k for n, k in zip(counts, solved, strict=True)])
    interval = share_interval(scores, np.repeat(np.arange(100), counts), rng)
    assert interval == pytest.approx([scores.mean(), *direct], abs=0.005)
