"""`rulegym benchmark`, as a user runs it."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from arc3_fixtures import WALK, install_game

from rulegym.eval.benchmarks import baselines, definitions
from rulegym.eval.runs.results import read_results

PLAYERS = f"""
import os
from pathlib import Path

class Walker:
    '''Notes each game that it begins. It breaks in the second while the file `broken` exists.'''
    def reset(self, observation, info):
        with open("begun", "a") as begun:
            begun.write(".")
        if Path("broken").exists() and len(Path("begun").read_text()) == 2:
            self.break_down()
    def break_down(self):
        raise RuntimeError("out of order")
    def act(self, observation, info):
        return {WALK}

class Crasher(Walker):
    def break_down(self):
        os._exit(9)
"""
SUITE = """
protocol = "arc3"
origin = "They come from the tests."
splits = { design = ["gems", "crates", "jars", "lamps"], report = ["pucks", "bridges"] }
model = { baselines = [], games_a_job = 1, figures = [] }

[agent]
baselines = ["random"]
games_a_job = 2
figures = ["levels", "win_levels", "ms_per_action"]
short_games = 2
rules = [{ actions = 12 }]
published = [
  { who = "Others", conditions = "with more actions.", figures = { levels = 17 } },
  { who = "Rivals", conditions = "elsewhere.", figures = { levels = 9 }, splits = ["report"] },
]
"""
CORRIDORS = ("arc3", "--games-dir", "games", "--games", "all", "--actions", 30, "--no-baselines")


@pytest.fixture
def benchmark(rulegym, tmp_path, monkeypatch):
    """The command, with a suite `small`, and an empty file of baselines."""
    shutil.copytree(definitions.FOLDER, tmp_path / "suites")
    (tmp_path / "suites" / "small.toml").write_text(SUITE)
    monkeypatch.setattr(definitions, "FOLDER", tmp_path / "suites")
    empty = {"format": "rulegym.baselines", "version": 1, "entries": {}}
    (tmp_path / "baselines.json").write_text(json.dumps(empty))
    monkeypatch.setattr(baselines, "FILE", tmp_path / "baselines.json")
    monkeypatch.setattr("rulegym.eval.players.rows.warm_up", lambda _: None)
    (tmp_path / "own_players.py").write_text(PLAYERS)
    monkeypatch.delitem(sys.modules, "own_players", raising=False)
    monkeypatch.syspath_prepend(tmp_path)
    return lambda *arguments: rulegym("benchmark", *arguments, "--workers", 1)


@pytest.fixture
def walker(benchmark, jobs_in_this_process):
    return lambda *arguments: benchmark(*arguments, "--agent", "own_players:Walker")


def results(folder):
    return read_results(Path(folder) / "results.json")


def begun():
    return len(Path("begun").read_text())


def test_the_figures_stand_beside_the_baselines_and_the_published_ones(walker):
    done = walker("small", "--seeds", "2-3", "--json", "figures.json")
    found = read_results(Path("figures.json"))
    [row] = [line for line in done.out.splitlines() if "17 (a)" in line]
    assert (done.status, row.split()[:2]) == (0, ["levels", "won"])
    assert "(a) Others: with more actions." in done.out
    assert "Rivals" not in done.out
    assert "lamps" in done.out
    assert (found["seeds"], found["summary"]["win_levels"], begun()) == ([2, 3], 21, 8)
    chance = found["baselines"]["random"]["figures"]["levels"]
    assert chance["low"] <= chance["estimate"] <= chance["high"]


def test_a_game_scores_as_it_does_in_eval_agent(benchmark, jobs_in_this_process, rulegym):
    options = "--agent", "random", "--games", "gems,jars", "--actions", 150
    benchmark("arc3", *options, "--no-baselines", "--seeds", 1, "--out", "ours")
    rulegym("eval", "agent", *options, "--seed", 1, "--workers", 1, "--out", "theirs")
    ours, theirs = results("ours")["summary"], results("theirs")["summary"]
    assert ours["levels"] == theirs["levels"] > 0
    assert ours["score"] == pytest.approx(theirs["score"])


def test_only_totals_are_printed_for_the_held_out_games(walker):
    out = walker("small", "--split", "report").out
    assert "levels won" in out
    assert "pucks" not in out


def test_the_short_form_keeps_games_from_all_over_the_split(walker):
    walker("small", "--short", "--no-baselines", "--out", "run")
    assert list(results("run")["games"]) == ["gems", "jars"]


def test_a_failed_game_counts_as_nothing_and_is_all_that_a_second_run_repeats(walker):
    for name in ("abcd", "efgh"):
        install_game(Path("games"), f"{name}-0001")
    Path("broken").touch()
    first = walker(*CORRIDORS, "--out", "run")
    levels = [game["levels"] for game in results("run")["games"].values()]
    assert (first.status, levels) == (1, [3, 0])
    assert "efgh (own_players:Walker, seed 0) failed: RuntimeError: out of order" in first.err
    second = walker(*CORRIDORS, "--out", "run")
    assert (second.status, results("run")["summary"]["levels"], begun()) == (0, 6, 3)


def test_a_process_that_dies_keeps_the_games_that_it_had_finished(benchmark):
    Path("broken").touch()
    options = "--games", "gems,jars", "--no-baselines", "--out", "run"
    done = benchmark("small", "--agent", "own_players:Crasher", *options)
    assert done.status == 1
    assert list(results("run")["failures"]) == ["jars (own_players:Crasher, seed 0)"]
    assert "status 9" in done.err


def test_a_run_grows_by_seeds_and_refuses_other_settings(walker):
    walker("small", "--short", "--out", "run")
    grown = walker("small", "--short", "--seeds", "0,1", "--out", "run")
    assert (begun(), list(results("run")["by_seed"])) == (4, ["0", "1"])
    assert "2 of 4 jobs finished earlier" in grown.out
    assert "other settings for short" in walker("small", "--out", "run").err


def test_shipped_baselines_are_used_only_under_the_conditions_of_their_measurement(walker):
    def random_figures(*options):
        walker("small", *options, "--out", "run", "--overwrite")
        return results("run")["baselines"]["random"], results("run")["jobs"]["jobs"]

    measured, jobs = random_figures("--short")
    assert (measured["shipped"], jobs) == (False, 2)
    assert baselines.ship_baselines(results("run")) == ["random"]
    shipped, jobs = random_figures("--short", "--seeds", 5)
    assert (shipped["shipped"], shipped["seeds"], jobs) == (True, [0], 1)
    assert shipped["figures"] == {k: measured["figures"][k] for k in ("levels", "win_levels")}
    for other in (["--baselines"], ["--actions", 11], ["--split", "report"], ["--games", "gems"]):
        assert not random_figures("--short", *other)[0]["shipped"]


def test_a_model_is_measured_beside_its_own_baselines(benchmark, jobs_in_this_process):
    options = "--games", "FrozenLake-v1", "--actions", 40, "--out", "run"
    assert benchmark("toy-text", "--model", "patch", *options).status == 0
    copied = results("run")["baselines"]["copy"]["figures"]["exact_changes"]["estimate"]
    assert results("run")["summary"]["exact_changes"] > copied == 0
    assert list(results("run")["baselines"]) == ["copy", "patch", "local"]


def test_a_player_that_cannot_freeze_is_marked(walker):
    options = "--games", "Taxi-v4", "--actions", 5, "--episodes", 1, "--no-baselines"
    out = walker("toy-text", *options).out
    assert "Walker has no frozen()" in out
    assert "Taxi-v4: mean return" in out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("minigird", "Did you mean minigrid"),
        ("small --split test", "Unknown split of small 'test'"),
        ("small --agent random --model copy", "--agent or --model"),
        ("small --agent nobody", "Unknown player"),
        ("small --seeds 3-1", "--seeds must list"),
        ("small --seeds 0-999999", "--seeds must list"),
        ("small --games gems,nowhere,absent", "Cannot open nowhere, absent."),
        ("small --games nowhere", "They come from the tests."),
        ("small --games all", "needs a --games-dir"),
        ("small --episodes 3", "no test episodes"),
        ("small --levels levels.txt", "takes no --levels"),
        ("small --recordings lives", "--recordings needs --model"),
        ("arc3 --games-dir .", "as01, av01, bd01, bi01, bn04 and 55 more"),
        ("arc3 --games-dir nowhere", "--games-dir nowhere does not exist"),
        ("boxoban", "--levels"),
        ("minigrid --games Nowhere", "Cannot open Nowhere"),
        ("puzzlescript", "increpare/PuzzleScript"),
        ("vgdl", "botcs/RC_RL"),
    ],
)
def test_bad_input_is_refused_before_any_work(benchmark, monkeypatch, arguments, message):
    monkeypatch.delenv("PUZZLESCRIPT", raising=False)
    monkeypatch.delenv("VGDL", raising=False)
    done = benchmark(*arguments.split())
    assert (done.status, Path("runs").exists()) == (2, False)
    assert message in done.err


@pytest.mark.skipif("PUZZLESCRIPT" not in os.environ, reason="needs the engine in $PUZZLESCRIPT")
def test_a_puzzlescript_game_of_no_list_is_found_by_its_file(benchmark, jobs_in_this_process):
    shutil.copy(Path(os.environ["PUZZLESCRIPT"], "src/demo/microban.txt"), "Mine, copied.txt")
    options = "--model", "copy", "--actions", 5, "--no-baselines", "--out", "run"
    assert benchmark("puzzlescript", "--games", "Mine, copied.txt", *options).status == 0
    assert list(results("run")["games"]) == ["Mine, copied.txt"]
