import json
import logging

import pytest
from arc3_fixtures import LOSE, RELAPSING_SOURCE, RESET, UNOFFERED, WALK, board, install_game, step
from arcengine import GameAction
from hypothesis import example, given
from hypothesis import strategies as st

from rulegym.envs.arc3.catalog import find_game
from rulegym.envs.arc3.environment import ArcAgi3Env
from rulegym.envs.arc3.progress import Progress
from rulegym.envs.arc3.steps import GameState
from rulegym.envs.arc3.toolkit import import_toolkit
from rulegym.envs.errors import InputError
from rulegym.eval.players.score import scorecard_entries
from rulegym.eval.worlds.isolation import IsolatedEnv

BASELINE = [2, 3, 4]


@pytest.fixture(scope="module")
def games(tmp_path_factory):
    folder = tmp_path_factory.mktemp("games")
    return install_game(folder, source=RELAPSING_SOURCE, baseline_actions=BASELINE)


@pytest.fixture(scope="module")
def arcade(games):
    toolkit = import_toolkit()
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("OPERATION_MODE", raising=False)
        return toolkit.Arcade(
            operation_mode=toolkit.OperationMode.OFFLINE,
            environments_dir=str(games),
            logger=logging.Logger("toolkit", logging.CRITICAL),
        )


@given(st.lists(st.sampled_from([RESET, LOSE, UNOFFERED, WALK, WALK, WALK]), max_size=30))
@example([WALK, WALK, RESET] * 5)
@example([WALK, WALK, RESET, *[UNOFFERED] * 20, *[WALK] * 2, *[UNOFFERED] * 20, *[WALK] * 2])
def test_a_game_that_restarts_itself_is_counted_as_the_toolkit_does(games, arcade, actions):
    card = arcade.open_scorecard()
    theirs, env = arcade.make("corr", scorecard_id=card), ArcAgi3Env("corr", games)
    (_, info), paid = env.reset(seed=0), 0.0
    for action in actions:
        sent = RESET if info["state"] == GameState.GAME_OVER else action
        _, reward, won, _, info = env.step(action)
        assert info["levels_completed"] == theirs.step(GameAction.from_id(sent)).levels_completed
        paid += reward
        if won:
            break
    (game,) = arcade.close_scorecard(card).environments
    ours = scorecard_entries(env.progress, BASELINE)
    assert paid == info["levels_won"] == game.levels_completed == len(ours["level_actions"])
    assert ours["score"] == pytest.approx(game.score)
    assert env.progress.plays == [run.level_actions[: run.levels_completed] for run in game.runs]
    assert ours["level_actions"] in env.progress.plays
    assert ours["restarts"] == len(game.runs) - 1


def test_a_count_that_falls_unannounced_or_passes_the_last_level_wins_nothing_twice():
    progress = Progress(step(0, board()))
    won = [progress.count(step(4, board(), levels=count)) for count in (1, 0, 1, 2, 3, 4, 5)]
    assert (won, progress.plays) == ([1, 0, 0, 1, 1, 0, 0], [[1, 3, 1]])


@pytest.mark.parametrize("kind", [ArcAgi3Env, IsolatedEnv])
def test_a_game_that_cannot_stay_on_a_later_level_refuses_it(games, kind):
    with kind(find_game("corr", games), level=2) as env:
        with pytest.raises(InputError, match=r"cannot start on level 2.*goes to level 0"):
            env.reset(seed=0)
        assert env.reset(options={"level": 0})[1]["levels_won"] == 0


def test_eval_agent_reports_the_best_play(games, rulegym, tmp_path):
    agent = f"meadow:Scripted({[UNOFFERED, WALK, WALK, RESET, WALK, WALK, RESET]})"
    options = ("--games-dir", games, "--actions", 14, "--json", "o.json")
    assert rulegym("eval", "agent", "--agent", agent, *options).status == 0
    (row,) = json.loads((tmp_path / "o.json").read_text())["games"].values()
    assert (row["levels"], row["level_actions"], row["restarts"]) == (1, [2], 4)
    assert (row["score"], row["actions"]) == (pytest.approx(100 / 6), 14)
