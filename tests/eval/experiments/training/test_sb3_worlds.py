import json
import shlex
import signal
from pathlib import Path

import numpy as np
import pytest

from rulegym.agents.sb3 import training
from rulegym.agents.sb3.saved import load_policy
from rulegym.eval.runs import Run

SIGNS = "sb3_worlds:Signs-v0"


@pytest.fixture
def train(rulegym, monkeypatch):
    """Train with short rollouts, and a report every 128 steps."""
    monkeypatch.setitem(training.PPO_WORLD, "n_steps", 16)
    monkeypatch.setitem(training.DQN_WORLD, "learning_starts", 64)
    monkeypatch.setattr(training, "REPORT_EVERY", 128)

    def run(*options, env=SIGNS, steps=128, width=4):
        small = ["--steps", steps, "--width", width, "--actions", 30, "--out", "run"]
        return rulegym("train", "sb3", "--env", env, *small, *options)

    return run


@pytest.mark.parametrize("algorithm", ["ppo", "dqn"])
@pytest.mark.parametrize("seed", range(3))
def test_a_policy_learns_wide_values_within_the_mask_and_plays_like_any_agent(
    seed, train, rulegym, algorithm
):
    trained = train(
        "--algo", algorithm, "--seed", seed, "--learning-rate", 0.005, steps=1024, width=16
    )
    assert trained.status == 0, trained.err
    results = Run("run").results()
    assert next(iter(results["summary"])) == "mean_return"
    assert results["summary"]["frozen_return"] == 1 > results["summary"]["mean_return"]
    advised = shlex.split(trained.out.partition("further with: rulegym")[2].splitlines()[0])
    assert rulegym(*advised, "--actions", 30, "--json", "played.json").status == 0
    played = json.loads(Path("played.json").read_text())["games"][SIGNS]
    assert played["mean_return"] == 1
    assert {key for key in played if key.startswith("episode")} <= set(results["games"][SIGNS])


@pytest.mark.parametrize(
    "world",
    [
        "Taxi-v4",
        "minatar:MinAtar/Breakout-v1",
        "minigrid:MiniGrid-Empty-5x5-v0 --wrapper minigrid.wrappers:RGBImgObsWrapper",
    ],
)
def test_text_channels_and_tiles_train_as_typed(train, world):
    env, *options = world.split()
    trained = train("--algo", "dqn", *options, env=env, steps=72)
    assert trained.status == 0, trained.err
    assert Run("run").results()["games"][env]["actions"] == 72


def test_a_board_that_outgrows_the_canvas_starts_the_training_again(train):
    assert train("--env-kwargs", '{"grows_after": 20}', steps=256).status == 0
    assert load_policy(Path("run")).blueprint.canvas.width == 8
    assert Run("run").results()["games"][SIGNS]["episode_ends"] == list(range(1, 257))


def test_a_world_whose_episode_never_ends_has_no_return_and_says_why(train):
    trained = train("--algo", "maskable-ppo", "--env-kwargs", '{"ends": false}')
    assert "max_episode_steps" in trained.err
    summary = Run("run").results()["summary"]
    assert (summary["mean_return"], summary["episodes"], summary["actions"]) == (None, 0, 128)
    assert summary["reward"] > 0


def test_a_stopped_training_keeps_its_episodes_and_its_clocks(train, rulegym, monkeypatch):
    def stop(reporter):
        if reporter.num_timesteps >= 300:
            signal.raise_signal(signal.SIGTERM)
        return True

    with monkeypatch.context() as patch:
        patch.setattr(training._Reporter, "_on_step", stop)
        assert train("--env-kwargs", '{"length": 4}', steps=384).status == 143
    assert "from step 256" in rulegym("train", "sb3", "--resume", "run").out
    row = Run("run").results()["games"][SIGNS]
    assert row["episode_ends"] == list(range(1, 385))
    assert row["episode_starts"] == list(range(384))
    assert (np.diff(row["episode_seconds"]) >= 0).all()
    assert row["reward"] == sum(row["episode_rewards"]) == row["wins"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--env", SIGNS, "--game", "gems"], "does not go with --env"),
        (["--env", SIGNS, "--seat", "speaker"], "a setting of --seat player"),
        (["--wrapper", "a:B"], "Name one with --env"),
        (["--env", SIGNS, "--env-kwargs", "[]"], "one JSON object"),
        (["--env", "CartPole-v1"], "Cannot play the observation space"),
    ],
)
def test_bad_worlds_are_refused_and_leave_no_run(rulegym, options, cause):
    outcome = rulegym("train", "sb3", *options, "--out", "run")
    assert outcome.status == 2
    assert cause in outcome.err
    assert not Path("run").exists()
