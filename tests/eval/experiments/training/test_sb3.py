import json
import signal
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file, save_file

from rulegym.agents.sb3 import training
from rulegym.agents.sb3.blueprints import PlayerBlueprint
from rulegym.agents.sb3.saved import load_policy, save_policy
from rulegym.envs.wrappers import ActionMenu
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


@pytest.mark.parametrize(("algorithm", "steps"), [("ppo", 2560), ("dqn", 1400)])
@pytest.mark.parametrize("seed", range(3))
def test_a_player_learns_a_game_and_is_scored_like_any_agent(seed, rulegym, algorithm, steps):
    Path("signal_game.py").write_text(GAME)
    game = "signal_game:Signal"
    options = [
        "--game",
        game,
        "--steps",
        steps,
        "--width",
        8,
        "--seed",
        seed,
        "--learning-rate",
        0.02,
    ]
    trained = rulegym("train", "sb3", "--algo", algorithm, *options, "--actions", 1, "--out", "run")
    assert trained.status == 0, trained.err
    summary = Run("run").results()["summary"]
    assert summary["levels"] >= 0.9 > summary["random_levels"]
    assert not list(Path("run").glob("*.zip"))
    rulegym("eval", "agent", "--agent", "run", "--games", game, "--json", "scores.json")
    assert json.loads(Path("scores.json").read_text())["summary"]["levels"] == 1


@pytest.mark.parametrize("seed", range(3))
def test_a_speaker_learns_names_that_the_search_executor_knows(seed, rulegym):
    options = ["--library", "small", "--message-length", 1, "--vocabulary", 13]
    options += ["--steps", 9000, "--seed", seed, "--reward", "exact_match"]
    assert rulegym("train", "sb3", "--seat", "speaker", *options, "--out", "run").status == 0
    summary = Run("run").results()["summary"]
    assert summary["singles_exact_match"] > 2 * summary["best_constant_exact_match"]
    rulegym(
        "eval", "referential", "--speaker", "run", "--split", "singles", "--json", "scores.json"
    )
    scores = json.loads(Path("scores.json").read_text())
    assert scores["splits"]["singles"]["exact_match"] == summary["singles_exact_match"]


def test_a_policy_of_keys_gets_no_score_in_a_game_of_clicks(rulegym):
    blueprint = PlayerBlueprint(algorithm="ppo", width=4, menu=ActionMenu((1, 2, 3, 4)))
    save_policy(Path("keys"), blueprint, blueprint.build())
    options = ["eval", "agent", "--agent", "keys", "--actions", 2, "--workers", 1, "--out", "run"]
    alone = rulegym(*options, "--games", "lamps")
    assert alone.status == 2
    assert "lamps: The policy has none of this game's actions" in alone.err
    assert not Path("run").exists()
    assert rulegym(*options, "--games", "gems,lamps").status == 1
    results = Run("run").results()
    assert [row["score"] for row in results["games"].values()] == [0, None]
    assert results["summary"]["score"] is None


@pytest.fixture
def stop_at(rulegym, monkeypatch):
    """Train on `GAME` with a report every 512 steps, and send SIGTERM at a step."""
    Path("signal_game.py").write_text(GAME)
    monkeypatch.setattr(training, "REPORT_EVERY", 512)

    def run(step, *options):
        def watch(reporter):
            if reporter.num_timesteps >= step:
                signal.raise_signal(signal.SIGTERM)
            return True

        small = ["--game", "signal_game:Signal", "--width", 4, "--actions", 1, "--out", "run"]
        with monkeypatch.context() as patch:
            patch.setattr(training._Reporter, "_on_step", watch)
            return rulegym("train", "sb3", *small, *options)

    return run


def updates(folder):
    states = load_policy(Path(folder)).policy.optimizer.state.values()
    return max(int(state.get("step", 0)) for state in states)


def test_a_stopped_run_goes_on_with_its_optimiser_and_its_schedule(stop_at, rulegym, monkeypatch):
    stopped = stop_at(528, "--steps", 1024)
    assert "sb3.safetensors" in stopped.err
    kept, rates = load_policy(Path("run")), []
    assert (kept.step, updates("run")) == (512, 12)

    def stand_still(optimiser):
        rates.append(optimiser.param_groups[0]["lr"])
        optimiser.param_groups[0]["lr"] = 0
        step(optimiser)
        optimiser.param_groups[0]["lr"] = rates[-1]

    step = torch.optim.Adam.step
    monkeypatch.setattr(torch.optim.Adam, "step", stand_still)
    resumed = rulegym(*stopped.err.partition("Go on with: rulegym")[2].split())
    assert resumed.status == 0, resumed.err
    assert [line["step"] for line in Run("run").metrics()] == [512, 1024]
    assert updates("run") == 24
    assert rates == pytest.approx([1e-4] * 12)
    final = load_policy(Path("run")).policy
    torch.testing.assert_close(final.state_dict(), kept.policy.state_dict())


def test_a_resumed_dqn_fills_its_buffer_before_it_learns_again(stop_at, rulegym):
    stop_at(1040, "--algo", "dqn", "--steps", 1100)
    assert updates("run") == 2
    assert "from step 1,024" in rulegym("train", "sb3", "--resume", "run").out
    assert Run("run").finished
    assert updates("run") == 2


def test_a_stopped_run_of_version_1_goes_on_from_its_policy(stop_at, rulegym):
    stop_at(528, "--steps", 512 + 1)
    weights, description = Path("run/sb3.safetensors"), Path("run/sb3.json")
    old = {k: t.clone() for k, t in load_file(weights).items() if not k.startswith("training.")}
    save_file(old, weights)
    description.write_text(json.dumps(json.loads(description.read_text()) | {"version": 1}))
    assert "from step 512" in rulegym("train", "sb3", "--resume", "run").out
    assert (load_policy(Path("run")).step, updates("run")) == (1024, 12)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--algo", "pop"], "Did you mean ppo"),
        (["--game", "gem"], "Did you mean gems"),
        (["--seat", "speaker", "--algo", "dqn"], "Only ppo"),
        (["--seat", "speaker", "--split", "single"], "Did you mean singles"),
        (["--resume", "run"], "Give no others"),
        (["--library", "b"], "a setting of --seat speaker"),
    ],
)
def test_bad_settings_are_refused_and_leave_no_run(rulegym, options, cause):
    outcome = rulegym("train", "sb3", *options, "--out", "run")
    assert outcome.status == 2
    assert cause in outcome.err
    assert not Path("run").exists()
