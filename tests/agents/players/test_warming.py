from concurrent.futures import ThreadPoolExecutor

import pytest
from arcengine import ActionInput
from corridor_game import Corr
from numba import njit

from rulegym.agents.players import warming
from rulegym.agents.players.adapter import OfficialAgent
from rulegym.agents.players.random import RandomPlayer
from rulegym.envs.arc3.games import BUNDLED


@pytest.fixture(autouse=True)
def fresh_process(monkeypatch):
    monkeypatch.setattr(warming, "_warm", set())


def test_a_cold_player_plays_on_until_its_later_loops_are_compiled(monkeypatch, capsys):
    early, late = njit(lambda: 1), njit(lambda: 1)

    def act(player, observation, info):
        player.taken = getattr(player, "taken", 0) + 1
        return early() if player.taken < 50 else late()

    monkeypatch.setattr(RandomPlayer, "act", act)
    warming.warm_up("random")
    assert late.signatures
    out, err = capsys.readouterr()
    assert out == "" and "6 of 6" in err


def test_a_warm_player_plays_briefly_and_once_whatever_the_threads(monkeypatch, capsys):
    taken = []
    monkeypatch.setattr(RandomPlayer, "act", lambda *_: taken.append(1) or 1)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(warming.warm_up, ["random"] * 3))
    assert len(taken) == len(BUNDLED) * warming.LOADING_ACTIONS
    assert capsys.readouterr().err.count("\n") == 1


class Costly(RandomPlayer):
    games = 0

    def reset(self, observation, info):
        Costly.games += 1


def test_the_official_agent_warms_up_a_shipped_player_but_not_a_users(capsys):
    frame = Corr().perform_action(ActionInput())
    for name in ("random", f"{__name__}:Costly"):
        type("Agent", (OfficialAgent,), {"player_name": name})().choose_action([], frame)
        assert ("Warming up" in capsys.readouterr().err) == (name == "random")
    assert Costly.games == 1
