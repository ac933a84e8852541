import json
import signal
import time
from collections import Counter
from pathlib import Path

import pytest

from rulegym.agents import load_pair
from rulegym.agents.neural.trainer import Trainer
from rulegym.eval.experiments.sweep.plan import read_plan
from rulegym.eval.runs import Run

TRAIN = ("train", "referential")
SWEEPS = Path(__file__).parents[4] / "sweeps"
TINY = """
steps = 4
rules = 4
checkpoint_every = 2
splits = ["singles"]

[networks]
width = 16
speaker_cell_width = 8
executor_cell_width = 8
passes = 1
"""


@pytest.fixture
def train(rulegym):
    Path("tiny.toml").write_text(TINY)
    return lambda *options: rulegym(*TRAIN, "tiny.toml", "--device", "cpu", *options)


def test_a_run_shows_its_code_forming_and_leaves_a_pair_that_scores_the_same(train, rulegym):
    outcome = train("--out", "run", "--json", "trained.json")
    assert outcome.status == 0, outcome.err
    lines = Run("run").metrics()
    assert [line["step"] for line in lines] == [2, 4]
    assert f"{lines[-1]['distinct_messages']} messages  {lines[-1]['names']} names" in outcome.out
    assert {"exact_match", "collapsed", "entropy"} <= lines[-1].keys()
    rulegym("eval", "referential", "--pair", "run", "--split", "singles", "--json", "scored.json")
    trained, scored = (json.loads(Path(f"{n}.json").read_text()) for n in ("trained", "scored"))
    assert trained["splits"] == scored["splits"]


def test_options_win_over_the_file_and_the_file_over_the_preset(train):
    train("--out", "run", "--steps", 1, "--set", "networks.head=plain", "--channel", "continuous")
    settings = Run("run").settings
    networks = settings["networks"]
    assert (settings["steps"], networks["head"]) == (1, "plain")
    assert (networks["width"], networks["design"]) == (16, "pointer")
    assert len(load_pair("run").speaker.speak([([[1]], [[2]])])[0]) == 16


def test_a_run_killed_after_logging_a_step_resumes_to_the_same_log(train, rulegym, monkeypatch):
    save = Trainer._save

    def die_at_the_second_checkpoint(trainer, folder):
        if trainer.step == 4:
            raise OSError("No space left on device")
        save(trainer, folder)

    train("--out", "whole")
    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "_save", die_at_the_second_checkpoint)
        assert train("--out", "cut").status == 2
    assert "from step 2" in rulegym(*TRAIN, "--resume", "cut", "--device", "cpu").out
    assert Run("cut").metrics() == Run("whole").metrics()
    assert Run("cut").results()["splits"] == Run("whole").results()["splits"]


@pytest.mark.parametrize(("stop", "step"), [(signal.SIGINT, 1), (signal.SIGTERM, 3)])
def test_a_stopped_run_says_how_to_go_on_and_counts_all_its_time(
    train, rulegym, monkeypatch, stop, step
):
    steps, clock = Trainer.steps, time.monotonic

    def an_hour_and_then_a_signal(trainer, *arguments):
        for measures in steps(trainer, *arguments):
            if trainer.step == step:
                patch.setattr(time, "monotonic", lambda: clock() + 3600)
                signal.raise_signal(stop)
            yield measures

    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "steps", an_hour_and_then_a_signal)
        stopped = train("--out", "run")
    assert stopped.status == 128 + stop
    assert ("checkpoint.safetensors" in stopped.err) == (step > 2)
    resumed = rulegym(*stopped.err.partition("Go on with: rulegym")[2].split())
    assert f"from step {step - 1} to 4" in resumed.out
    assert Run("run").results()["training"]["seconds"] > 3600


@pytest.mark.parametrize("filed", ["", 'library = "b"'])
def test_tasks_win_over_the_library_of_a_preset_or_a_file(train, filed):
    pair = {"input": [[1, 0]], "output": [[0, 1]]}
    Path("task.json").write_text(json.dumps({"train": [pair, pair], "test": [pair]}))
    Path("tiny.toml").write_text(filed + TINY.replace("singles", "tasks"))
    outcome = train("--tasks", "task.json", "--steps", 1, "--out", "run")
    assert outcome.status == 0, outcome.err
    assert Run("run").results()["source"] == "task.json"


def test_an_order_for_real_rules_is_refused_by_both_trainers_and_by_a_sweep(train, rulegym):
    pair = {"input": [[1, 0]], "output": [[0, 1]]}
    Path("task.json").write_text(json.dumps({"train": [pair, pair], "test": [pair]}))
    Path("sweep.toml").write_text(
        'command = "train referential"\nsettings.tasks = "task.json"\ngrid.order = ["staged"]'
    )
    for outcome in (
        train("--tasks", "task.json", "--order", "staged"),
        rulegym("train", "llm", "--set", "tasks=task.json", "--order", "reversed"),
        rulegym("sweep", "sweep.toml", "--dry-run"),
    ):
        assert outcome.status == 2
        assert "real rules have no stages" in outcome.err


def test_a_library_wins_over_the_tasks_of_a_file(train):
    Path("tiny.toml").write_text('tasks = "re_arc.zip"\nfamilies = 3' + TINY)
    assert train("--library", "small", "--steps", 1, "--out", "run").status == 0
    assert Run("run").results()["source"] == "small"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--preset", "quik"], "Did you mean quick"),
        (["--channel", "gumble"], "Did you mean gumbel"),
        (["--set", "reward.informaton=0.1"], "reward.information"),
        (["--set", "steps"], "KEY=VALUE"),
        (["--set", "splits=" + "[" * 5000], "--set splits is nested more than"),
        (["--set", "a." * 5000 + "b=1"], "nested more than"),
        (["--steps", 0], "steps cannot be 0"),
        (["--set", "perception=copied"], "perception_from"),
        (["--set", "networks={design='paper', head='pointing'}"], "needs the pointer design"),
        (["--channel", "continuous", "--set", "noise=0.1"], "channel is continuous"),
        (["--set", "replace_executor_every=3"], "at most half of the game's 4 steps"),
        (["--set", "networks.head=none"], "a speaker of your own"),
        (["--executor", "absent:Executor"], "Cannot import 'absent'"),
        (["--order", "staged", "--set", "perception=predictive"], "after predictive pretraining"),
        (["--order", "reversed", "--set", "stage_shares=[0,0,1]"], "only the last stage"),
        (["--cuda-graphs"], "needs a CUDA device"),
        (["--set", 'splits=["single"]'], "Did you mean singles"),
        (["--library", "a", "--tasks", "somewhere"], "not both"),
        (["--device", "cdua"], "Did you mean cuda"),
        (["--resume", "run"], "Give no others"),
    ],
)
def test_bad_settings_are_refused_before_any_training(train, options, cause):
    outcome = train("--out", "run", *options)
    assert outcome.status == 2
    assert cause in outcome.err
    assert not Path("run").exists()


@pytest.mark.parametrize(
    ("name", "jobs"), [("order", 25), ("composition", 12), ("order-paper", 48), ("re-arc", 2)]
)
def test_the_shipped_sweeps_are_valid(name, jobs):
    assert len(read_plan(SWEEPS / f"{name}.toml").points) == jobs


@pytest.mark.parametrize("file", sorted(SWEEPS.glob("contrasts/*.toml")), ids=lambda f: f.stem)
def test_each_condition_of_the_papers_contrasts_has_three_seeds(file):
    assert set(Counter(point.condition for point in read_plan(file).points).values()) == {3}


@pytest.mark.usefixtures("jobs_in_this_process")
def test_a_sweep_draws_the_curves_that_it_names(rulegym):
    def sweep_with(curve):
        head = (
            f'command = "train referential"\ncurves = ["{curve}"]\ngrid.seed = [0, 1]\n[settings]'
        )
        Path("s.toml").write_text(head + TINY.replace("[networks]", "[settings.networks]"))
        return rulegym("sweep", "s.toml", "--workers", 1, "--out", "sweep")

    assert "Did you mean names" in sweep_with("name").err
    assert sweep_with("names").status == 0
    assert Run("sweep").results()["summary"]["finished_earlier"] == 2
    assert {path.name for path in Path("sweep/figures").iterdir()} == {"curves.png", "curves.pdf"}


def test_a_speaker_rehearses_only_if_asked_and_only_if_it_has_a_decoder(rulegym):
    exam = ("eval", "referential", "--split", "validation", "--episodes", 1)
    for name, drafts in (("one", ()), ("many", ("--drafts", 32))):
        rulegym(*exam, "--pair", "reward", *drafts, "--out", name)
    one, many = (Run(n).results()["splits"]["validation"]["exact_match"] for n in ("one", "many"))
    assert one + 0.1 < many
    assert "notes" not in Run("one").results()
    assert "32 messages on a decoder" in Run("many").results()["notes"][0]
    assert "this one has none" in rulegym(*exam, "--pair", "search", "--drafts", 2).err
