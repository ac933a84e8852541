"""The commands, on a grid world and on Sokoban levels."""

import itertools
import json
import shutil

import gymnasium
import pytest
from meadow import GATE, LOSE, UP, WALKER, WIN, Meadow, Scripted

from rulegym.agents.players import load_player
from rulegym.agents.players.arc import RESTART, GridPlayer
from rulegym.envs.arc3.environment import ArcAgi3Env
from rulegym.envs.errors import InputError
from rulegym.envs.wrappers import LimitLives
from rulegym.eval.players import AgentSettings, keeping, play
from rulegym.eval.runs import changed_settings, start_run
from rulegym.worldmodel import Ending, Theory
from rulegym.worldmodel.grids import Action

MEADOW = ("--env", "meadow:Meadow-v0")
MINIGRID = ("--env", "minigrid:MiniGrid-Empty-Random-5x5-v0")
FULL_VIEW = ("--wrapper", "minigrid.wrappers:FullyObsWrapper")
HALLS = "#####\n#@$.#\n#####\n\n#####\n#.$@#\n#####\n\n" * 2


class Listener(GridPlayer):
    def __init__(self, keys):
        self.keys = iter(keys)

    def begin(self, reply):
        self.replies = [reply]

    def choose(self):
        return Action(next(self.keys))

    def observe(self, action, reply):
        self.replies.append(reply)


@pytest.fixture
def results(rulegym, tmp_path):
    def run(*arguments):
        outcome = rulegym(*arguments, "--workers", 1, "--json", "out.json", "--overwrite")
        assert outcome.status == 0, outcome.err
        return json.loads((tmp_path / "out.json").read_text())

    return run


def test_a_users_player_is_reset_once_and_sees_the_environments_own_observations():
    player = Scripted([key + 2 for key in (*WIN, *LOSE)])
    tally = play(Meadow("dict", start=2), player, actions=15)
    assert tally.episodes == [(4, "won", 1.5), (3, "ended", 0)] * 2
    assert (player.games, player.seen[0][0].keys()) == (1, {"board", "score"})


def test_a_world_that_never_ends_is_played_for_its_actions():
    tally = play(Meadow(), Scripted([UP]), actions=50)
    assert (tally.actions, tally.episodes) == (50, [])


def test_a_shipped_player_is_told_how_each_episode_ended():
    player = Listener([*WIN, *LOSE, *[UP] * 6])
    play(gymnasium.wrappers.TimeLimit(Meadow(start=-3), 5), player, actions=13)
    coin, won, lost, late = (player.replies[n] for n in (2, 4, 7, 12))
    assert (coin.keys, coin.reward, coin.last_frames) == ((0, 1, 2, 3), 0.5, ())
    assert (won.last_frames[0][1, 5], won.frame[1, 5]) == (WALKER, GATE)
    told = [(reply.ending, reply.moved_on) for reply in (won, lost, late)]
    assert told == [(Ending.WIN, False), (Ending.LOSE, True), (Ending.NONE, True)]
    with pytest.raises(InputError, match="GridWorld"):
        load_player("explorer").reset(*Meadow().reset())


def test_a_shipped_player_is_told_when_a_level_is_left_unwon(tmp_path):
    (path := tmp_path / "halls.txt").write_text(HALLS)
    player = Listener([1] * 200)
    play(LimitLives(ArcAgi3Env(levels=path, animation=True)), player, actions=200)
    last = player.replies[-1]
    assert (last.ending, last.moved_on, len(last.last_frames)) == (Ending.LOSE, True, 1)
    assert RESTART.key not in last.keys


def test_eval_agent_keeps_each_episode_and_a_recording_that_can_be_scored(results, rulegym):
    agent = ("--agent", f"meadow:Scripted(script={WIN + LOSE})", "--record", "--out", "run")
    found = results(
        "eval", "agent", *MEADOW, "--env-kwargs", '{"form": "first"}', *agent, "--actions", 12
    )
    row = found["games"]["meadow:Meadow-v0"]
    for counts in (row, found["summary"]):
        assert [counts[key] for key in ("episodes", "wins", "actions")] == [3, 2, 12]
    assert (row["episode_actions"], row["episode_outcomes"]) == ([4, 3, 4], ["won", "ended", "won"])
    assert (row["episode_ends"], next(iter(found["summary"].items()))) == (
        [4, 7, 11],
        ("mean_return", 1),
    )
    scored = results("eval", "worldmodel", "--recordings", "run", "--model", "copy", "--out", "wm")
    row = scored["games"]["meadow:Meadow-v0"]
    assert (row["transitions"], row["exact_changes"], row["change_f1"]) == (9, 0, 0)
    assert rulegym("report", "run", "wm").status == 0


@pytest.mark.parametrize("agent", ["explorer", "worldmodel"])
@pytest.mark.parametrize("seed", range(3))
def test_a_shipped_player_wins_more_than_chance(seed, agent):
    def wins(name):
        return play(
            Meadow("last", wander=True), load_player(name, seed), actions=300, seed=seed
        ).wins

    assert wins(agent) > wins("random")


def test_a_theory_of_minigrid_is_kept_and_plays_again(results, tmp_path):
    pytest.importorskip("minigrid")
    first = results("eval", "agent", *MINIGRID, *FULL_VIEW, "--actions", 150, "--out", "first")
    (theory,) = (tmp_path / "first" / "theories").iterdir()
    again = results("eval", "agent", *MINIGRID, *FULL_VIEW, "--actions", 40, "--theory", theory)
    assert min(first["summary"]["wins"], again["summary"]["wins"]) >= 3
    assert again["given_theory"]


def test_a_run_is_a_player_that_can_be_tested_frozen(results):
    world = (*MEADOW, "--env-kwargs", '{"wander": true}')
    first = results("eval", "agent", *world, "--actions", 250, "--out", "first")
    tested = results("eval", "agent", *world, "--agent", "first", "--frozen", "--actions", 60)
    (learned,), (row,) = first["games"].values(), tested["games"].values()
    assert (row["wins"] == row["episodes"] > 8, row["laws"]) == (True, learned["laws"])


def test_a_saved_player_gives_no_competition_result(results):
    load_player("explorer").save("kept")
    assert results("eval", "agent", "--agent", "kept", "--games", "gems", "--actions", 2)[
        "given_theory"
    ]
    with pytest.raises(ValueError, match="no saved player"):
        AgentSettings(agent="kept", online=True)


@pytest.mark.parametrize("stop", [KeyboardInterrupt, SystemError])
def test_a_stopped_run_keeps_its_theory_and_goes_on(rulegym, tmp_path, monkeypatch, stop):
    """A `SystemError` stands for a kill, after which nothing more is written."""
    command = ("eval", "agent", *MEADOW, "--actions", 150, "--record", "--out", "run")
    steps, step = itertools.count(1), Meadow.step

    def stopping(env, action):
        if next(steps) == 101:
            if stop is SystemError:
                shutil.copytree("run", "killed", ignore=shutil.ignore_patterns("*.lock"))
            raise KeyboardInterrupt
        return step(env, action)

    monkeypatch.setattr(Meadow, "step", stopping)
    if stop is SystemError:
        monkeypatch.setattr(keeping, "SHORTEST_PAUSE_SECONDS", 0)
        monkeypatch.setattr(keeping, "PAUSE_OVER_WRITING", 0)
    assert rulegym(*command).status == 130
    if stop is SystemError:
        shutil.rmtree("run")
        shutil.move("killed", "run")
    assert len(Theory.load(next(tmp_path.glob("run/theories/*")))) > 0
    kept = json.loads((tmp_path / "run/progress.json").read_text())
    assert 90 < kept["actions"] <= 100
    assert rulegym(*command).status == 0
    (row,) = json.loads((tmp_path / "run/results.json").read_text())["games"].values()
    assert (row["actions"], next(steps)) == (150, 102 + 150 - kept["actions"])
    earlier = [actions for actions, *_ in kept["episodes"]]
    assert row["episode_actions"] == earlier + [4] * ((150 - kept["actions"]) // 4)
    assert len([*tmp_path.glob("run/recordings/*")]) == 2


@pytest.mark.parametrize("seed", range(3))
def test_the_symbolic_model_learns_a_grid_world_and_its_rewards(seed, results):
    found = results(
        "eval",
        "worldmodel",
        *MEADOW,
        "--env-kwargs",
        '{"form": "last"}',
        "--actions",
        400,
        "--seed",
        seed,
    )
    summary = found["summary"]
    assert min(summary["exact_changes_q4"], summary["coverage"]) > 0.9
    assert summary["exact_rewards"] > 0.5
    (row,) = found["games"].values()
    assert row["laws"]
    assert "undoes" not in " ".join(row["laws"])


def test_an_unwon_level_of_a_file_does_not_end_the_run(results, tmp_path):
    (tmp_path / "halls.txt").write_text(HALLS)
    agent = "meadow:Scripted(script=[4, 0])"
    found = results(
        "eval",
        "agent",
        "--games",
        "crates",
        "--levels",
        "halls.txt",
        "--agent",
        agent,
        "--lives",
        2,
    )
    row = found["games"]["crates"]
    assert (row["levels"], row["win_levels"], row["level_actions"]) == (2, 4, [1, 1])
    assert row["episode_outcomes"] == ["won", "truncated"] * 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((*MEADOW, "--games", "gems"), "--games does not go with --env"),
        ((*MEADOW, "--disguise", 0), "--disguise does not go with --env"),
        ((*MEADOW, "--env-kwargs", "{size: 3}"), "not valid JSON"),
        ((*MEADOW, "--env-kwargs", "[3]"), "one JSON object"),
        (FULL_VIEW, "Name it with --env"),
        (("--env", "CartPole-v1"), "Cannot play the observation space Box"),
        ((*MEADOW, "--agent", "meadow:Scripted", "--frozen"), "no method frozen"),
        (("--lives", 2), "--levels"),
        (("--levels", "nowhere.txt"), "Cannot read nowhere.txt"),
    ],
)
def test_bad_options_name_the_cause(rulegym, arguments, cause):
    outcome = rulegym("eval", "agent", "--agent", "random", *arguments)
    assert (outcome.status != 0, cause in outcome.err) == (True, True), outcome.err


def test_a_run_is_not_resumed_with_more_arguments_for_its_environment(tmp_path):
    with start_run("eval agent", AgentSettings(env="a"), tmp_path / "run") as run:
        more = AgentSettings(env="a", env_kwargs={"size": 3})
        assert changed_settings(run, more) == ["env_kwargs.size"]
