"""How the rows of games and seeds become a suite's figures."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulegym.eval.benchmarks.figures import combined, failed_row
from rulegym.eval.benchmarks.tasks import BenchmarkTask

GAME = BenchmarkTask(name="game", actions=200, levels=5)


def course(won, count):
    return {"levels": won, "win_levels": count, "share_won": won / count}


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(1, 5)), min_size=1, max_size=6))
def test_the_share_of_levels_is_all_wins_over_all_levels(games):
    games = [(min(won, count), count) for won, count in games]
    rows = [[course(*game)] for game in games]
    won, count = np.sum(games, axis=0)
    assert combined("share_won", rows).estimate == pytest.approx(won / count)
    assert combined("levels", rows).estimate == pytest.approx(won)
    assert combined("win_levels", rows).estimate == count


def test_a_total_is_the_mean_of_the_seeds_totals_and_lies_within_its_interval():
    rows = [[course(won, 5) for won in seeds] for seeds in ([1, 2], [5, 4], [0, 1], [3, 3])]
    estimate, low, high = combined("levels", rows)
    assert 0 <= low < estimate == pytest.approx(9.5)
    assert estimate < high


def test_seeds_that_disagree_widen_the_interval():
    def width(gap):
        rows = [[{"score": game + gap * seed} for seed in (-1, 0, 1)] for game in range(45, 55)]
        _, low, high = combined("score", rows)
        return high - low

    assert width(10) > 3 * width(0)


def test_the_interval_of_one_world_is_over_its_test_episodes():
    estimate, low, high = combined("won", [[{"won": [True, False] * 50}]])
    assert (estimate, low, high) == pytest.approx((0.5, 0.4, 0.6), abs=0.01)


def test_each_world_weighs_the_same_whatever_its_number_of_episodes():
    assert combined("won", [[{"won": [1] * 90}], [{"won": [0] * 10}]]).estimate == 0.5


def test_a_failed_game_counts_as_nothing_won_or_predicted():
    def beside_a_failure(key, row):
        return combined(key, [[row], [failed_row(GAME)]]).estimate

    assert beside_a_failure("share_won", course(3, 3)) == pytest.approx(3 / 8)
    assert beside_a_failure("exact_changes", {"exact_changes": 1.0}) == 0.5
    assert beside_a_failure("ms_per_action", {"ms_per_action": 7.0, "actions": 10}) == 7
    assert combined("won", [[{"won": [1, 1]}, failed_row(GAME)]]).estimate == 0.5


def test_a_failed_seed_leaves_no_return_since_zero_could_be_a_good_one():
    assert math.isnan(combined("return", [[{"return": [-13, -13]}, failed_row(GAME)]]).estimate)


def test_a_game_whose_board_never_changes_is_left_out_of_the_changed_boards():
    rows = [[{"exact_changes": value}] for value in (0.2, None, 0.6)]
    assert combined("exact_changes", rows).estimate == pytest.approx(0.4)


def test_the_steps_to_learn_are_the_slowest_seeds_and_none_if_one_never_learns():
    def steps(*seeds):
        return combined("steps_to_learn", [[{"steps_to_learn": n} for n in seeds]]).estimate

    assert steps(300, 900, 500) == 900
    assert math.isnan(steps(300, None))


def test_scores_that_never_differ_claim_no_interval():
    estimate, low, high = combined("won", [[{"won": [True] * 5}]])
    assert (estimate, math.isnan(low), math.isnan(high)) == (1, True, True)
