import re
import socket
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from itertools import cycle
from pathlib import Path
from threading import Barrier

import pytest
from arc3_fixtures import CORRIDOR_SOURCE, LOSE, RESET, UNOFFERED, WALK, install_game, serve
from arcengine import ActionInput, FrameData, GameAction, GameState
from corridor_game import Corr
from hypothesis import given
from hypothesis import strategies as st

from rulegym.agents.players.adapter import OfficialAgent
from rulegym.envs.arc3.actions import encode
from rulegym.envs.arc3.games import BUNDLED
from rulegym.envs.arc3.toolkit import Toolkit, import_toolkit
from rulegym.envs.errors import InputError


class Script:
    def __init__(self, actions):
        self.actions = cycle(actions)

    def act(self, observation, info):
        return next(self.actions)


def agent_with(**attributes):
    return type("Agent", (OfficialAgent,), attributes)()


def official_loop(agent, game, limit, between=lambda: None):
    frames = [FrameData()]
    while len(frames) <= limit and not agent.is_done(frames, frames[-1]):
        action = agent.choose_action(frames, frames[-1])
        between()
        sent = ActionInput(id=action, data=action.action_data.model_dump())
        frames.append(game.perform_action(sent))
    return frames[1:]


@pytest.mark.parametrize("game", ["gems", "lamps"])
def test_the_adapter_wins_levels_in_the_official_loop(game, monkeypatch):
    monkeypatch.setattr("rulegym.agents.players.warming._warm", {"worldmodel"})
    frames = official_loop(OfficialAgent(), BUNDLED[game](seed=0), 120)
    assert frames[0].action_input.id is GameAction.RESET
    assert frames[-1].levels_completed >= 2


def test_each_thread_sends_its_own_click():
    both_have_chosen = Barrier(2, timeout=30)

    def click(x):
        agent = agent_with(_player=Script([encode((6, x, 9))]))
        sent = official_loop(agent, Corr(), 2, both_have_chosen.wait)[-1].action_input
        assert sent.id is GameAction.ACTION6
        return sent.data["x"]

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(click, (1, 2))) == [1, 2]
    assert GameAction.ACTION6.action_data.x == 0


def test_a_click_stands_in_for_the_enum_member_as_far_as_a_server(tmp_path, monkeypatch):
    with serve(install_game(tmp_path), monkeypatch):
        game = Toolkit().make("corr-0001")
        click = agent_with(_player=Script([encode((6, 30, 9))])).choose_action(
            [], game.observation_space
        )
        assert game.step(click, data=click.action_data.model_dump()).frame[-1][9, 30] == 3
    assert (click.name, click.value, click.is_complex()) == ("ACTION6", 6, True)
    assert click in {GameAction.ACTION6} and click != GameAction.RESET


@given(st.lists(st.sampled_from([RESET, WALK, LOSE, UNOFFERED]), max_size=8), st.booleans())
def test_no_player_can_wipe_its_progress(actions, stuck):
    script = Script([WALK, WALK, *actions, *[RESET] * (250 if stuck else 1)])
    frames = official_loop(agent_with(_player=script), Corr(), 14)
    assert frames[-1].levels_completed >= 1
    assert not any(frame.full_reset for frame in frames[1:])
    assert GameAction.ACTION5 not in [frame.action_input.id for frame in frames]


def test_a_reset_is_sent_in_a_touched_level_and_after_a_game_over():
    frames = official_loop(agent_with(_player=Script([WALK, RESET, LOSE, WALK])), Corr(), 5)
    assert [frame.action_input.id.value for frame in frames] == [RESET, WALK, RESET, LOSE, RESET]


def test_a_reply_with_no_frames_is_not_answered_by_a_reset():
    agent = agent_with(_player=Script([WALK]))
    frames = official_loop(agent, Corr(), 3)
    assert agent.choose_action(frames, FrameData()) is not GameAction.RESET


def test_a_level_that_is_lost_before_any_action_ends_the_game_with_its_progress():
    agent = agent_with(_player=Script([WALK]))
    frames = official_loop(agent, Corr(), 3)
    assert agent.is_done(frames, frames[-1].model_copy(update={"state": GameState.GAME_OVER}))


def test_the_seed_fixes_the_actions():
    def actions(seed):
        agent = agent_with(player_name="random", seed=seed)
        return [frame.action_input for frame in official_loop(agent, BUNDLED["pucks"](seed=0), 12)]

    assert actions(1) == actions(1) != actions(2)


def test_the_agent_is_done_at_its_deadline():
    def played(deadline):
        return len(official_loop(agent_with(_player=Script([WALK]), deadline=deadline), Corr(), 3))

    assert played(datetime.now()) == played(datetime.now(UTC)) == 0
    assert played(datetime.now() + timedelta(hours=1)) == 3
    with pytest.raises(InputError, match="deadline is a datetime"):
        played(600)


def test_the_documented_notebook_fills_a_scorecard_with_the_network_off(tmp_path, monkeypatch):
    def refuse(*arguments, **options):
        pytest.fail("The notebook used the network.")

    import_toolkit()
    source = CORRIDOR_SOURCE.replace("[1, 2, 4, 6]", "[4, 6]")
    for game_id in ("corr-0001", "hall-0002"):
        install_game(tmp_path / "games", game_id, source, baseline_actions=[2, 2, 2])
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("OPERATION_MODE", raising=False)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    page = (Path(__file__).parents[3] / "docs" / "competition.md").read_text(encoding="utf-8")
    cell = re.findall(r"```python\n(.*?)```", page, re.DOTALL)[-1]
    exec(cell, names := {})
    assert names["scorecard"].total_levels_completed == 6
    assert names["scorecard"].score > 0
    assert "hall-0002" in Path("scorecard.json").read_text()
