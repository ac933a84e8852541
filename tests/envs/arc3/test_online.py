import logging
import os
import pickle
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
import requests
from arc3_fixtures import ANONYMOUS_KEY, LOSE, RESET, UNOFFERED, WALK, install_game, serve

from rulegym.envs.arc3 import catalog, toolkit
from rulegym.envs.arc3.environment import ArcAgi3Env
from rulegym.envs.arc3.online import Scorecard
from rulegym.envs.arc3.recordings import read_recording
from rulegym.envs.errors import InputError

WALK_PATH = "/api/cmd/ACTION4"


class Clock:
    """Stands for the `time` module, and sleeps in no time."""

    now = 0.0

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(toolkit, "time", Clock())
    monkeypatch.setattr(toolkit, "RATE_LIMIT", toolkit.RateLimit(toolkit.REQUESTS_PER_MINUTE))
    return toolkit.time


@pytest.fixture
def server(tmp_path, monkeypatch, clock):
    install_game(install_game(tmp_path / "served"), "hall-0002")
    monkeypatch.setattr(catalog, "cache_folder", lambda: tmp_path / "cache")
    with serve(tmp_path / "served", monkeypatch) as server:
        yield server


@pytest.fixture
def env(server):
    with ArcAgi3Env("corr", online=True, animation=True) as env:
        env.reset()
        yield env


def test_online_play_is_local_play_through_resets_losses_and_the_win(env, tmp_path):
    local = ArcAgi3Env("corr", tmp_path / "served", animation=True)
    local.reset(seed=0)
    actions = [RESET, 500, WALK, WALK, RESET, RESET, UNOFFERED, LOSE, WALK, RESET, *[WALK] * 5]
    for action in actions:
        np.testing.assert_equal(env.step(action), local.step(action))
    assert env.last_step.levels_completed == 3
    np.testing.assert_equal(env.reset(), local.reset(seed=0))


def test_a_shared_scorecard_counts_each_game_and_closes_once(server):
    with Scorecard() as card:
        for name in card.games():
            with gymnasium.make("RuleGym/ArcAgi3-v0", game=name, online=card) as env:
                assert env.spec.kwargs["online"] is card
                env.reset()
                env.step(WALK), env.step(WALK)
        assert card.results()["total_levels_completed"] == 2
    assert {game["id"] for game in card.close()["environments"]} == {"corr-0001", "hall-0002"}
    assert server.count("/scorecard/close") == 1


def test_an_environments_own_scorecard_closes_with_it_or_on_a_mistyped_name(env, server):
    env.close()
    with pytest.raises(InputError, match="Did you mean corr"):
        ArcAgi3Env("cor", online=True)
    assert server.count("/scorecard/open") == server.count("/scorecard/close") == 2


def test_cookies_are_kept(env, server):
    env.step(WALK)
    assert server.requests[-1] == (WALK_PATH, {"affinity": "seven"})


def test_no_minute_holds_more_than_600_requests(clock):
    times = []
    for _ in range(1500):
        toolkit.RATE_LIMIT.wait()
        times.append(clock.now)
        clock.sleep(0.01)
    assert min(np.subtract(times[600:], times[:-600])) == pytest.approx(60)


def test_actions_wait_for_the_rate_limit(env, clock, monkeypatch):
    monkeypatch.setattr(toolkit, "RATE_LIMIT", toolkit.RateLimit(2))
    for _ in range(3):
        env.step(WALK)
    assert clock.now == 60


@pytest.mark.parametrize(
    "path", ["/api/games", "/api/games/corr", "/api/scorecard/open", "/api/cmd/RESET", WALK_PATH]
)
def test_too_many_requests_is_waited_out(server, clock, path):
    server.refusals[path] = [429, 429]
    with ArcAgi3Env("corr", online=True) as env:
        env.reset()
        assert [env.step(WALK)[1] for _ in range(2)] == [0, 1]
    assert clock.now == 3


def test_a_server_that_always_refuses_is_given_up_on(env, server):
    server.refusals[WALK_PATH] = [429] * 99
    with pytest.raises(InputError, match=r"ACTION4 in corr-0001.*429"):
        env.step(WALK)


def test_an_action_that_timed_out_is_never_sent_again(env, server, monkeypatch):
    post = requests.Session.post

    def answer_too_late(*arguments, **options):
        post(*arguments, **options)
        raise requests.ReadTimeout

    with monkeypatch.context() as patch:
        patch.setattr(requests.Session, "post", answer_too_late)
        with pytest.raises(InputError, match="may have been carried out"):
            env.step(WALK)
    with pytest.raises(InputError, match="Call reset"):
        env.step(WALK)
    assert server.count(WALK_PATH) == 1
    env.reset()
    assert env.step(WALK)[1] == 0


@pytest.mark.parametrize("key", [ANONYMOUS_KEY, "my-own-secret"])
def test_the_key_is_never_shown_or_stored(server, monkeypatch, capsys, caplog, key):
    if key != ANONYMOUS_KEY:
        monkeypatch.setenv("ARC_API_KEY", key)
    caplog.set_level(logging.DEBUG)
    server.refusals[WALK_PATH] = [401]
    with Scorecard() as card:
        env = ArcAgi3Env("corr", online=card)
        env.reset()
        with pytest.raises(InputError, match="refused for <key>") as failure:
            env.step(WALK)
        with pytest.raises(TypeError, match="cannot be pickled"):
            pickle.dumps(env)
    assert key not in f"{failure.value}{card.close()}{caplog.text}"
    assert capsys.readouterr() == ("", "")


def test_the_mode_is_ours_whatever_the_environment_says(server, monkeypatch):
    monkeypatch.setenv("OPERATION_MODE", "competition")
    with Scorecard() as card:
        assert not card.results().get("competition_mode")
    assert ArcAgi3Env().reset()[1]["levels_completed"] == 0
    assert os.environ["OPERATION_MODE"] == "competition"
    assert server.count("/scorecard/open") == 1


def test_importing_the_toolkit_takes_nothing_from_env_files_and_prints_nothing(tmp_path):
    (tmp_path / ".env").write_text("FROM_DOT_ENV=1")
    (tmp_path / ".env.example").write_text("FROM_EXAMPLE=1")
    program = (
        "import os; from rulegym.envs.arc3.toolkit import import_toolkit;"
        "import_toolkit().scorecard.logger.info('noise');"
        "print({'FROM_DOT_ENV', 'FROM_EXAMPLE'} & set(os.environ))"
    )
    run = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True)
    assert run.stdout.split() == [b"set()"], run.stderr


def test_games_are_downloaded_once_and_then_play_offline(server, rulegym, tmp_path):
    first, second = (rulegym("games", "--download") for _ in range(2))
    assert (first.status, second.status, server.count("/source")) == (0, 0, 2)
    assert "hall-0002" in second.out
    stored = "".join(path.read_text() for path in (tmp_path / "cache").rglob("*.*"))
    assert ANONYMOUS_KEY not in first.out + first.err + stored
    server.requests.clear()
    assert ArcAgi3Env("hall").reset()[1]["win_levels"] == 3
    assert rulegym("games").status == 0
    assert server.requests == []


def test_a_failed_download_leaves_no_half_game_and_is_made_up_later(server, rulegym):
    server.refusals["/api/games/corr-0001/source"] = [500]
    failed = rulegym("games", "--download")
    assert failed.status == 2 and "corr-0001" in failed.err
    assert [game.id for game in catalog.games_on_disk()] == ["hall-0002"]
    assert rulegym("games", "--download").status == 0
    assert len(catalog.games_on_disk()) == 2


def test_an_unreachable_server_is_one_clear_line(tmp_path, monkeypatch, rulegym):
    with serve(install_game(tmp_path), monkeypatch):
        assert "corr-0001" in rulegym("games", "--online").out
    outcome = rulegym("games", "--online")
    assert outcome.status == 2 and "no connection to http://127.0.0.1" in outcome.err


def test_an_online_life_is_recorded(server, rulegym, tmp_path):
    source = tmp_path / "served" / "hall" / "0002" / "hall.py"
    source.write_text(source.read_text().replace("[1, 2, 4, 6]", "[1, 6]"))
    outcome = rulegym("record", "--online", "--games", "hall", "--actions", 9, "--out", "a.jsonl")
    assert outcome.status == 0, outcome.err
    assert len(list(read_recording("a.jsonl"))) == 10
    assert server.count("/scorecard/close") == 1
