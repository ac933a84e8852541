import base64
import re
from pathlib import Path

import numpy as np
import pytest
from made_runs import make_run
from scipy import stats

from rulegym.envs.errors import InputError
from rulegym.eval.experiments.report.returns import SECONDS, STEPS, band, histories_of


def results(returns, world="Maze-v0", length=10, timed=True):
    row = {"episode_rewards": returns, "episode_actions": [length] * len(returns)}
    if timed:
        ends = [length * (n + 1) for n in range(len(returns))]
        row |= {"episode_ends": ends, "episode_seconds": [end / 100 for end in ends]}
    return {"games": {world: row}}


def band_of(*runs, clock=STEPS):
    return band(histories_of({"a": runs})["Maze-v0"]["a"], clock)


def test_the_band_is_students_interval_over_the_seeds():
    seeds = [0.0, 1.0, 5.0]
    found = band_of(*(results([value] * 4) for value in seeds))
    low, high = stats.ttest_1samp(seeds, 0).confidence_interval()
    assert np.allclose([found.mean, found.low, found.high], [[2], [low], [high]])


def test_a_curve_never_looks_ahead_and_forgets_the_early_episodes():
    found = band_of(results([0] * 10 + [1] * 10), clock=SECONDS)
    assert (found.times[0], found.times[-1]) == (0.1, 2.0)
    assert not found.mean[found.times < 1.1].any()
    assert found.mean[-1] == 1
    assert np.isnan(found.low).all()


def test_a_curve_spans_only_the_steps_that_every_seed_covers():
    found = band_of(results([1] * 9), results([1] * 2, length=30, timed=False))
    assert (found.times[0], found.times[-1]) == (30, 60)


def test_a_quick_win_waits_for_the_slow_loss_that_began_before_it():
    run = results([1, 0])
    run["games"]["Maze-v0"]["episode_starts"] = [1, 0]
    found = band_of(run)
    assert (found.times.tolist(), found.mean.tolist()) == ([20], [0.5])


@pytest.mark.parametrize("returns", [[1, None], [1], ["a", "b"], 3])
def test_malformed_episodes_are_refused(returns):
    row = {"episode_rewards": returns, "episode_actions": [1, 1]}
    with pytest.raises(InputError, match="episodes of w are malformed"):
        histories_of({"a": [{"games": {"w": row}}]})


def test_a_report_draws_new_and_older_runs_together_by_condition_and_world(rulegym):
    for seed, world in [(0, "A-v0"), (1, "A-v0"), (0, "$B$")]:
        old, new = results([0, seed], world, timed=False), results([1] * (1 - seed), world)
        make_run(Path("all", f"old-{seed}-{world}"), old, agent="random", seed=seed, env=world)
        make_run(
            Path("all", f"new-{seed}-{world}"),
            new,
            "train sb3",
            algorithm="ppo",
            seed=seed,
            env=world,
        )
    assert rulegym("report", "all").status == 0
    page = Path("all/report.html").read_text()
    figure = base64.b64decode(re.findall(r'base64,([^"]*)" alt="return', page)[0]).decode()
    texts = re.findall(r">([^<>]+)</text>", figure)
    assert texts.count(STEPS) == texts.count(SECONDS) == 2
    shown = {"A-v0", "$B$", "ppo", "random", "2 runs", "1 of 2 runs ended an episode"}
    assert shown <= set(texts)
