import json
import sys

import pytest
from arc3_fixtures import install_game, serve
from gymnasium.error import ResetNeeded
from hypothesis import given
from hypothesis import strategies as st

from rulegym.envs.arc3.actions import encode
from rulegym.envs.arc3.environment import ArcAgi3Env
from rulegym.envs.arc3.games import solve
from rulegym.envs.arc3.recordings import read_recording
from rulegym.envs.arc3.toolkit import import_toolkit
from rulegym.envs.wrappers.disguise import Guise
from rulegym.eval.players import AgentSettings, playing, rows
from rulegym.eval.players.score import game_score
from rulegym.eval.runs import Run
from rulegym.worldmodel import Theory

SCRIPTS = '''
from corridor_game import Corr

class Corridor(Corr):
    def __init__(self, keys, label):
        super().__init__()
        self._available_actions = keys

class Scripted:
    script = ()
    def reset(self, observation, info):
        self.actions = iter(self.script)
    def act(self, observation, info):
        return next(self.actions)

class Stumbler(Scripted):
    """Walks, loses, restarts, wins a level, resets, and wins the rest."""
    script = (4, 1, 0, 4, 4, 0, 4, 4, 4, 4)

class Given(Scripted):
    def __init__(self, script):
        self.script = script

class Halting(Stumbler):
    games = 0
    def reset(self, observation, info):
        Halting.games += 1
        if Halting.games == 2:
            raise KeyboardInterrupt
        super().reset(observation, info)

class Quitter(Scripted):
    script = (4, 4, 4)

class Babbler(Scripted):
    script = ("left",)
'''


@pytest.fixture
def evaluate(rulegym, tmp_path):
    (tmp_path / "scripted_players.py").write_text(SCRIPTS)

    def run(*arguments):
        outcome = rulegym("eval", "agent", "--workers", 1, "--json", "out.json", *arguments)
        path = tmp_path / "out.json"
        return outcome, json.loads(path.read_text()) if path.exists() else None

    yield run
    sys.modules.pop("scripted_players", None)


@pytest.fixture
def games(tmp_path):
    return install_game(tmp_path / "games", baseline_actions=[2, 3, 4])


@given(st.lists(st.tuples(st.integers(0, 300), st.integers(1, 300)), min_size=1), st.data())
def test_the_score_is_the_toolkits(levels, data):
    import_toolkit()
    from arc_agi.scorecard import EnvironmentScoreCalculator

    won, calculator = data.draw(st.integers(0, len(levels))), EnvironmentScoreCalculator()
    for index, (own, human) in enumerate(levels):
        calculator.add_level(index + 1, index < won, own, human)
    own, human = zip(*levels, strict=True)
    assert game_score(own[:won], human) == pytest.approx(calculator.to_score().score)


def test_every_action_counts_and_the_run_is_recorded(evaluate, games, tmp_path):
    outcome, results = evaluate(
        "--agent", "scripted_players:Stumbler", "--games-dir", games, "--record", "--out", "run"
    )
    row = results["games"]["corr-0001"]
    assert outcome.status == 0
    assert (row["levels"], row["actions"], row["level_actions"]) == (3, 10, [5, 3, 2])
    assert row["score"] == pytest.approx((16 + 2 * 100 + 3 * 115) / 6)
    assert "5 (2), 3 (3), 2 (4)" in outcome.out
    steps = read_recording(tmp_path / "run" / "recordings" / "corr-0001.jsonl.gz")
    assert [step.action[0] for step in steps] == [0, 4, 1, 0, 4, 4, 0, 4, 4, 4, 4]


def test_a_game_without_figures_has_no_score_and_a_broken_one_scores_nothing(evaluate, games):
    install_game(games, "hall-0002", baseline_actions=[1])
    install_game(games, "oops-0003", source="raise OSError('no')", baseline_actions=[1, 1])
    outcome, results = evaluate("--agent", "scripted_players:Stumbler", "--games-dir", games)
    scores = [row["score"] for row in results["games"].values()]
    assert scores == [pytest.approx(93.5), None, 0]
    assert (results["summary"]["levels"], results["summary"]["score"]) == (6, pytest.approx(46.75))
    assert outcome.status == 1
    assert list(results["failures"]) == ["oops-0003"]


def test_a_bundled_game_is_scored_against_its_solver(evaluate):
    _, results = evaluate("--agent", "random", "--games", "gems", "--actions", 9, "--seed", 4)
    assert results["games"]["gems"]["baseline_actions"] == list(map(len, solve("gems", 4)))
    assert results["summary"]["actions"] == 9


def test_a_player_that_crashes_keeps_what_it_has_won(evaluate, games):
    outcome, results = evaluate("--agent", "scripted_players:Quitter", "--games-dir", games)
    assert (outcome.status, results["summary"]["levels"]) == (1, 1)
    assert "StopIteration" in outcome.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--agent", "explorr"], "Did you mean explorer"),
        (["--games", "gem"], "Did you mean gems"),
        (["--online", "--games-dir", "."], "Leave out --games-dir"),
        (["--agent", "scripted_players:Babbler", "--games", "gems"], "not 'left'"),
    ],
)
def test_bad_input_is_named_with_no_traceback(evaluate, arguments, message):
    outcome, _ = evaluate(*arguments)
    assert outcome.status != 0
    assert message in outcome.err
    assert "Traceback" not in outcome.err


def test_online_play_agrees_with_the_servers_scorecard(evaluate, games, monkeypatch):
    with serve(games, monkeypatch) as server:
        outcome, results = evaluate("--agent", "scripted_players:Stumbler", "--online")
    assert outcome.status == 0
    assert server.count("/scorecard/close") == 1
    assert results["scorecard"]["id"] in outcome.out
    assert results["summary"]["levels"] == 3
    assert results["summary"]["score"] == results["scorecard"]["score"]
    # Online, a RESET of a level that has had no action is not sent.
    assert results["scorecard"]["score"] == pytest.approx(game_score([5, 2, 2], [2, 3, 4]))


def test_a_disguised_game_is_won_by_the_disguised_keys(evaluate, games):
    walk = Guise.draw(1).action((4, 0, 0))
    assert walk != (4, 0, 0)
    agent = f"scripted_players:Given(script={[encode(walk)] * 6})"
    options = ("--games-dir", games, "--disguise", 1, "--record", "--out", "run")
    _, results = evaluate("--agent", agent, *options)
    assert results["games"]["corr-0001"]["level_actions"] == [2, 2, 2]
    assert Run("run").settings["disguise"] == 1


def test_games_with_arguments_are_told_apart(evaluate):
    names = [f"scripted_players:Corridor(keys={keys}, label='a/b, c')" for keys in ([1, 2], [4])]
    options = ("--games", ",".join(names), "--record", "--actions", 6)
    _, results = evaluate("--agent", "scripted_players:Given([4, 4, 4, 4, 4, 4])", *options)
    assert [results["games"][name]["levels"] for name in names] == [0, 3]


def test_online_play_that_was_stopped_plays_only_the_other_games(evaluate, games, monkeypatch):
    install_game(games, "hall-0002", baseline_actions=[2, 3, 4])
    options = ("--agent", "scripted_players:Halting", "--online", "--out", "run")
    with serve(games, monkeypatch) as server:
        assert evaluate(*options)[0].status == 130
        _, results = evaluate(*options)
    assert server.count("/scorecard/close") == 2
    first, second = results["games"].values()
    assert first["score"] == second["score"] > 0
    assert results["scorecard"]["earlier"] == [first["scorecard"]] != [second["scorecard"]]


def test_a_player_is_warmed_up_before_its_game_starts_and_off_its_clock(monkeypatch):
    env, clock = ArcAgi3Env("gems"), [0.0]

    def warm_up(name):
        assert name == "random"
        with pytest.raises(ResetNeeded):
            env.step(1)
        clock[0] += 60

    monkeypatch.setattr(rows, "warm_up", warm_up)
    monkeypatch.setattr(playing, "cpu_time", lambda: clock[0])
    row = rows.play_game(env, AgentSettings(agent="random", actions=3))
    assert (clock, row["actions"], row["ms_per_action"]) == ([60], 3, 0)


def test_the_final_theory_is_kept_and_a_run_that_starts_from_it_is_marked(evaluate, tmp_path):
    _, first = evaluate("--games", "gems", "--actions", 30, "--out", "first")
    path = tmp_path / "first" / "theories" / "gems.txt"
    assert str(Theory.load(path)).splitlines() == first["games"]["gems"]["laws"]
    assert "given_theory" not in first
    (tmp_path / "out.json").unlink()
    outcome, second = evaluate("--games", "gems", "--actions", 1, "--theory", path)
    assert second["given_theory"]
    assert "no competition result" in outcome.err
    assert len(second["games"]["gems"]["laws"]) >= len(first["games"]["gems"]["laws"])


@pytest.mark.parametrize(
    ("text", "more", "cause"),
    [
        (None, (), "Cannot read"),
        ("Everything flies.", (), "line 1"),
        ("", ("--agent", "explorer"), "takes no theory"),
        ("", ("--online",), "takes no --theory"),
    ],
)
def test_a_theory_that_cannot_be_used_is_refused(evaluate, tmp_path, text, more, cause):
    path = tmp_path / "theory.txt"
    if text is not None:
        path.write_text(text) if text else Theory().save(path)
    outcome, results = evaluate("--theory", path, *more)
    assert (outcome.status > 0, results) == (True, None)
    assert cause in " ".join(outcome.err.split())
