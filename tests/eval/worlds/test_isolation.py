import json
import signal
from pathlib import Path

import numpy as np
import pytest
from arc3_fixtures import CORRIDOR_SOURCE, WALK, install_game

from rulegym.envs.arc3.catalog import GameError, find_game
from rulegym.envs.arc3.environment import ArcAgi3Env
from rulegym.envs.arc3.recordings import read_recording
from rulegym.eval.worlds.isolation import IsolatedEnv

HARMLESS = CORRIDOR_SOURCE.replace("[1, 2, 4, 6]", "[4]")
LOOP = "while True:\n                try: sum(range(10**15))\n                except: pass"
"""It holds the GIL, and would swallow any exception."""
LIMIT = ("--games-dir", "games", "--step-seconds", 1, "--workers", 1)


def on_fourth_step(statement):
    start = "    def step(self):\n"
    count = "        self.steps = getattr(self, 'steps', 0) + (self.action.id.value == 4)\n"
    return HARMLESS.replace(
        start, f"{start}{count}        if self.steps == 4:\n            {statement}\n"
    )


@pytest.fixture
def stalling(rulegym):
    install_game(Path("games"), source=on_fourth_step(LOOP), baseline_actions=[2, 2, 2])
    Path("walker.py").write_text("class Walker:\n    reset = act = lambda *_: 4\n")


def test_a_stalled_game_is_scored_as_far_as_it_got_and_the_others_go_on(rulegym, stalling):
    install_game(Path("games"), "load-0002", "while True: pass", baseline_actions=[1])
    games = ("--games", "corr,load,gems", "--actions", 9, "--json", "out.json")
    outcome = rulegym("eval", "agent", "--agent", "walker:Walker", *games, *LIMIT)
    results = json.loads(Path("out.json").read_text())
    stalled, unloaded, gems = results["games"].values()
    assert (outcome.status, unloaded["score"], gems["actions"]) == (1, 0, 9)
    assert (stalled["levels"], stalled["actions"], stalled["score"]) == (
        1,
        3,
        pytest.approx(100 / 6),
    )
    assert "1 seconds of taking ACTION4" in results["failures"]["corr-0001"]
    assert "1 seconds of loading" in results["failures"]["load-0002"]


def test_a_world_model_is_scored_on_the_life_before_the_stall(rulegym, stalling):
    outcome = rulegym("eval", "worldmodel", "--model", "copy", "--json", "out.json", *LIMIT)
    results = json.loads(Path("out.json").read_text())
    assert (outcome.status, list(results["failures"])) == (1, ["corr-0001"])
    assert results["games"]["corr-0001"]["transitions"] == 2


def test_a_recording_keeps_the_life_before_the_stall(rulegym, stalling):
    assert rulegym("record", "--out", "life.jsonl", *LIMIT).status == 1
    assert [step.action[0] for step in read_recording("life.jsonl")] == [0, 4, 4, 4]


def test_an_isolated_game_plays_as_it_does_here_though_it_prints_and_then_exits(tmp_path):
    source = "print('hello')\n" + on_fourth_step("raise SystemExit(7)")
    game = find_game("corr", install_game(tmp_path, source=source))
    with IsolatedEnv(game, level=1) as there, ArcAgi3Env(game, level=1) as here:
        np.testing.assert_equal(there.reset(seed=3), here.reset(seed=3))
        for _ in range(3):
            np.testing.assert_equal(there.step(WALK), here.step(WALK))
        with pytest.raises(GameError, match="ended its process on taking ACTION4"):
            there.step(WALK)


STALLING_WRAPPER = """
import time
import gymnasium

class Stalling(gymnasium.Wrapper):
    steps = 0

    def step(self, action):
        self.steps += 1
        if self.steps == 4:
            try:
                time.sleep(20)
            except Exception:
                pass
        return self.env.step(action)
"""


@pytest.mark.parametrize(
    ("command", "counted"),
    [
        (("agent", "--agent", "random"), "actions"),
        (("worldmodel", "--model", "copy"), "transitions"),
    ],
)
def test_a_stalled_grid_world_is_scored_as_far_as_it_got(rulegym, command, counted):
    Path("stalling.py").write_text(STALLING_WRAPPER)
    world = ("--env", "meadow:Meadow-v0", "--wrapper", "stalling:Stalling", "--actions", 9)
    handler = signal.getsignal(signal.SIGALRM)
    outcome = rulegym("eval", *command, *world, "--step-seconds", 0.5, "--json", "out.json")
    results = json.loads(Path("out.json").read_text())
    assert (outcome.status, results["games"]["meadow:Meadow-v0"][counted]) == (1, 3)
    assert "0.5 seconds of taking action" in results["failures"]["meadow:Meadow-v0"]
    assert signal.getsignal(signal.SIGALRM) == handler
