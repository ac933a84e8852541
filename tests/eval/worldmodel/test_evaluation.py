import json
import shutil
from pathlib import Path

import pytest
from arc3_fixtures import install_game

from rulegym.envs.arc3.recordings import read_recording
from rulegym.envs.wrappers.disguise import Guise
from rulegym.eval.runs import start_run
from rulegym.eval.worldmodel import WorldModelSettings, evaluate
from rulegym.eval.worldmodel.captions import lines_of
from rulegym.eval.worldmodel.display import print_results
from rulegym.worldmodel import Theory

KEYS = {
    *("exact_changes", "exact_changes_q4", "exact_stills", "win_f1", "loss_f1"),
    *("change_f1", "change_f1_q4", "pixel_f1", "exact_frames", "exact_frames_q4"),
    *("revisions", "regressions", "compression", "coverage", "cpu_seconds"),
}


@pytest.fixture
def score(rulegym):
    def run(*arguments, model="copy"):
        options = ("--model", model, "--workers", 1, "--json", "out.json", "--overwrite")
        outcome = rulegym("eval", "worldmodel", *options, *arguments)
        results = Path("out.json")
        return outcome, json.loads(results.read_text()) if results.exists() else None

    return run


@pytest.fixture
def record(rulegym):
    def run(*arguments):
        return rulegym("record", "--workers", 1, "--actions", 12, *arguments)

    return run


def test_the_summary_is_the_plain_mean_over_games(score):
    outcome, results = score("--games", "gems,crates", "--actions", 20, model="patch")
    gems, crates = results["games"].values()
    assert outcome.status == 0 and "crates" in outcome.out
    assert set(results["summary"]) & set(gems) >= KEYS
    assert results["summary"]["change_f1"] == (gems["change_f1"] + crates["change_f1"]) / 2 > 0
    assert results["summary"]["coverage"] is None


def test_a_recording_scores_as_the_live_game_does(score, record):
    life = ("--games", "crates", "--level", 2, "--seed", 5)
    assert record(*life).status == 0
    assert next(read_recording("recordings/crates.level2.seed5.jsonl.xz")).levels_completed == 2
    live = score(*life, "--actions", 12, model="patch")[1]
    recorded = score("--recordings", "recordings", model="patch")[1]
    assert recorded["games"]["crates"]["curves"] == live["games"]["crates"]["curves"]


def test_recordings_of_one_game_are_all_kept_and_a_bad_one_loses_no_other(score, record):
    record("--games", "gems", "--out", "a.jsonl")
    Path("b.jsonl").write_text(Path("a.jsonl").read_text()[:-50])
    Path("bad.jsonl").write_text("[]")
    outcome, results = score("--recordings", "a.jsonl", "bad.jsonl", "b.jsonl")
    assert [game["transitions"] for game in results["games"].values()] == [12, 11]
    assert (list(results["games"]), list(results["failures"])) == (["gems", "gems#2"], ["bad"])
    assert outcome.status == 1
    assert "bad.jsonl, line 1" in outcome.err and "b.jsonl is cut short" in outcome.err


def test_a_game_that_crashes_loses_no_other(score, tmp_path):
    install_game(tmp_path / "games")
    outcome, results = score("--games", "corr,gems", "--games-dir", "games", "--actions", 30)
    assert (list(results["games"]), outcome.status) == (["gems"], 1)
    assert "corr-0001 failed on taking ACTION2" in results["failures"]["corr-0001"]


def test_a_users_model_that_raises_has_its_traceback_saved(score):
    Path("broken_model.py").write_text(
        "class Model:\n    reset = learn = lambda *_: None\n    predict = lambda *_: 1 / 0\n"
    )
    outcome, _ = score("--games", "gems", "--out", "run", model="broken_model:Model")
    assert outcome.status == 1 and "ZeroDivisionError" in outcome.err
    assert "broken_model.py" in Path("run/games/gems.error.txt").read_text()


def test_a_reopened_run_repeats_no_finished_life(tmp_path):
    settings = WorldModelSettings(model="copy", games=("gems", "crates"), actions=5)
    with start_run("eval worldmodel", settings, tmp_path / "run") as run:
        first = evaluate(settings, run, 1)
        (run.folder / "games" / "crates.json").unlink()
        second = evaluate(settings, run, 1)
    assert [line["game"] for line in run.metrics()] == ["gems", "crates", "crates"]
    assert first["games"]["gems"] == second["games"]["gems"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--games", "gem"), "Did you mean gems"),
        (("--model", "pach"), "Did you mean patch"),
        (("--recordings", "absent"), "no file or folder absent"),
        (("--recordings", ".", "--games", "gems"), "Recordings say what was played"),
        (("--audit", "--quick"), "after every revision"),
        (("--games", "gems", "crates"), "commas between games"),
    ],
)
def test_bad_options_are_refused_and_leave_no_run(score, arguments, message):
    outcome, results = score(*arguments)
    assert (outcome.status, results, list(Path().glob("runs/*"))) == (2, None, [])
    assert message in outcome.err


def test_record_replaces_nothing_unasked(record):
    record("--games", "gems", "--out", "a.jsonl")
    shutil.copy("a.jsonl", "kept")
    assert record("--games", "crates", "--out", "a.jsonl").status == 2
    assert Path("a.jsonl").read_bytes() == Path("kept").read_bytes()
    assert record("--games", "crates", "--out", "a.jsonl", "--overwrite").status == 0
    assert next(read_recording("a.jsonl")).game_id == "crates"
    assert "can hold one game" in record("--out", "b.jsonl").err


def test_the_symbolic_model_has_every_figure_and_its_laws_are_printed_and_saved(score):
    options = ("--games", "crates", "--actions", 25, "--audit", "--out", "run")
    outcome, results = score(*options, model="symbolic")
    game = results["games"]["crates"]
    assert None not in [game[key] for key in KEYS - {"win_f1", "loss_f1"}]
    first_law = game["laws"][game["laws"].index("# Laws") + 1]
    assert first_law in " ".join(outcome.out.split())
    assert lines_of(Theory.load(Path("run/games/crates.theory.json"))) == game["laws"]
    assert Path("run/games/crates.laws.txt").read_text("utf-8").splitlines() == game["laws"]


def test_a_disguise_changes_what_the_model_sees_of_a_game_and_its_recording_alike(score, record):
    life = ("--games", "pucks", "--actions", 12)
    record(*life)
    plain = score(*life, model="patch")[1]["samples"][0]["panels"]
    live = score(*life, "--disguise", 3, model="patch")[1]["samples"][0]["panels"]
    recorded = score("--recordings", "recordings", "--disguise", 3, model="patch")[1]
    assert recorded["samples"][0]["panels"] == live
    assert live[-1]["grid"] == Guise.draw(3).frame(plain[-1]["grid"]).tolist()


def test_a_recording_added_between_two_legs_gets_its_own_result(record):
    settings = WorldModelSettings(model="copy", recordings=(Path("lives"),))
    record("--games", "gems", "--out", "lives/b.jsonl")
    with start_run("eval worldmodel", settings, Path("run")) as run:
        evaluate(settings, run, 1)
        record("--games", "gems", "--actions", 5, "--out", "lives/a.jsonl")
        games = evaluate(settings, run, 1)["games"]
    assert [game["transitions"] for game in games.values()] == [5, 12]


@pytest.mark.parametrize("old", ["gems", "crates"])
def test_a_run_resumes_from_a_life_that_was_saved_without_the_exact_boards(tmp_path, old, capsys):
    settings = WorldModelSettings(model="copy", games=("gems", "crates"), actions=5)
    with start_run("eval worldmodel", settings, tmp_path / "run") as run:
        first = evaluate(settings, run, 1)
        path = run.folder / "games" / f"{old}.json"
        life = json.loads(path.read_text())
        newer = ("exact_changes", "exact_stills", "win_f1", "loss_f1")
        for part in (life["metrics"], life["metrics"]["curves"]):
            for key in [key for key in part if key.startswith(newer)]:
                del part[key]
        path.write_text(json.dumps(life))
        second = evaluate(settings, run, 1)
    assert second["summary"] == {
        key: value for key, value in first["summary"].items() if not key.startswith(newer)
    }
    print_results(second, 0)
    assert "change F1" in capsys.readouterr().out
