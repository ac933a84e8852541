import json
from pathlib import Path

import pytest

from rulegym.eval.runs import Run

GAME = '''
from arcengine import ARCBaseGame, Camera, Level

class Signal(ARCBaseGame):
    """Press 1 on a red board and 2 on a blue one. The wrong key loses."""

    def __init__(self, seed=0):
        self.key = 1 + seed % 2
        camera = Camera(background=7 + self.key)
        super().__init__("signal", [Level()], camera, available_actions=[1, 2])

    def step(self):
        if self.action.id.value:
            self.next_level() if self.action.id.value == self.key else self.lose()
        self.complete_action()
'''


@pytest.mark.parametrize(("algorithm", "steps"), [("ppo", 1536), ("dqn", 1400)])
def test_a_player_learns_a_game_and_is_scored_like_any_agent(rulegym, algorithm, steps):
    Path("signal_game.py").write_text(GAME)
    game = "signal_game:Signal"
    options = ["--game", game, "--steps", steps, "--width", 8, "--learning-rate", 0.02]
    trained = rulegym("train", "sb3", "--algo", algorithm, *options, "--actions", 1, "--out", "run")
    assert trained.status == 0, trained.err
    summary = Run("run").results()["summary"]
    assert summary["levels"] >= 0.9 > summary["random_levels"]
    assert not list(Path("run").glob("*.zip"))
    rulegym("eval", "agent", "--agent", "run", "--games", game, "--json", "scores.json")
    assert json.loads(Path("scores.json").read_text())["summary"]["levels"] == 1


def test_a_speaker_learns_names_that_the_search_executor_knows(rulegym):
    options = ["--library", "small", "--message-length", 1, "--vocabulary", 13]
    options += ["--steps", 6000, "--reward", "exact_match"]
    assert rulegym("train", "sb3", "--seat", "speaker", *options, "--out", "run").status == 0
    summary = Run("run").results()["summary"]
    assert summary["singles_exact_match"] > 2 * summary["best_constant_exact_match"]
    rulegym(
        "eval", "referential", "--speaker", "run", "--split", "singles", "--json", "scores.json"
    )
    scores = json.loads(Path("scores.json").read_text())
    assert scores["splits"]["singles"]["exact_match"] == summary["singles_exact_match"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--algo", "pop"], "Did you mean ppo"),
        (["--game", "gem"], "Did you mean gems"),
        (["--seat", "speaker", "--algo", "dqn"], "Use ppo"),
        (["--seat", "speaker", "--split", "single"], "Did you mean singles"),
        (["--library", "b"], "a setting of --seat speaker"),
    ],
)
def test_bad_settings_are_refused_and_leave_no_run(rulegym, options, cause):
    outcome = rulegym("train", "sb3", *options, "--out", "run")
    assert outcome.status == 2
    assert cause in outcome.err
    assert not Path("run").exists()
