import json
import logging
import os
import pickle
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
import requests
from arc3_fixtures import (
    ANONYMOUS_KEY,
    CORRIDOR_SOURCE,
    LOSE,
    RESET,
    UNOFFERED,
    WALK,
    install_game,
    serve,
)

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


def test_each_request_carries_the_latest_cookie(env, server):
    env.step(WALK)
    env.close()
    assert [cookies for _, cookies in server.requests[-3:]] == [{"renewals": n} for n in "123"]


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


@pytest.mark.parametrize(
    ("mode", "asked", "competition"),
    [(" Competition", None, True), ("competition", False, False), ("offline", True, True)],
)
def test_competition_mode_is_asked_for_by_argument_or_else_by_variable(
    server, monkeypatch, mode, asked, competition
):
    monkeypatch.setenv("OPERATION_MODE", mode)
    assert Scorecard(competition=asked).close().get("competition_mode", False) == competition
    assert os.environ["OPERATION_MODE"] == mode


def test_the_variable_takes_neither_local_play_nor_downloads_to_a_scorecard(
    server, monkeypatch, rulegym
):
    monkeypatch.setenv("OPERATION_MODE", "competition")
    assert rulegym("games", "--download").status == 0
    assert ArcAgi3Env("hall").reset()[1]["levels_completed"] == 0
    assert server.count("/scorecard/open") == 0


@pytest.fixture
def competition(tmp_path, monkeypatch, clock):
    """A server that imposes the mode on a client that has not asked for it."""
    with serve(install_game(tmp_path), monkeypatch, competition=True) as server:
        yield server


def test_a_competition_allows_one_run_and_hides_the_scores_and_says_so(competition):
    card = Scorecard()
    env = ArcAgi3Env("corr", online=card)
    np.testing.assert_equal(env.reset(), env.reset())
    env.step(WALK)
    for again in (env, ArcAgi3Env("corr", online=card)):
        with pytest.raises(toolkit.CompetitionError, match="competition mode allows only one"):
            again.reset()
    with pytest.raises(toolkit.CompetitionError, match=r"hides its scores.*close\(\)"):
        card.results()
    with pytest.raises(toolkit.CompetitionError, match="cannot open multiple scorecards"):
        Scorecard()
    assert env.step(WALK)[1] == 1
    assert card.close()["total_levels_completed"] == 1


def test_a_competition_run_goes_on_from_its_level_after_a_failure(competition):
    with ArcAgi3Env("corr", online=True) as env:
        env.reset()
        env.step(WALK), env.step(WALK)
        competition.refusals[WALK_PATH] = [500]
        with pytest.raises(toolkit.ApiError):
            env.step(WALK)
        assert env.reset()[1]["levels_completed"] == 1
        assert sum(env.step(WALK)[1] for _ in range(4)) == 2


def test_a_player_is_scored_in_a_competition(competition, rulegym, tmp_path):
    source = tmp_path / "corr" / "0001" / "corr.py"
    source.write_text(source.read_text().replace("[1, 2, 4, 6]", "[4]"))
    outcome = rulegym("eval", "agent", "--online", "--agent", "random", "--json", "a.json")
    assert outcome.status == 0, outcome.err
    assert json.loads((tmp_path / "a.json").read_text())["summary"]["levels"] == 3


NO_BOARD = [{"error": "SERVER_ERROR"}, {"frame": [], "state": "GAME_OVER"}, {"frame": [[[1]]]}]


@pytest.mark.parametrize("answer", NO_BOARD)
def test_a_reply_with_no_board_leaves_the_state_unknown_until_a_reset(env, server, answer):
    for path, fail in ((WALK_PATH, lambda: env.step(WALK)), ("/api/cmd/RESET", env.reset)):
        server.answers[path] = [answer]
        with pytest.raises(toolkit.ApiError, match=r"corr-0001, but it drew (no|a) frame"):
            fail()
        for action in (WALK, UNOFFERED):
            with pytest.raises(toolkit.ApiError, match=r"unknown.*Call reset"):
                env.step(action)
        env.reset()
        assert [env.step(WALK)[1] for _ in range(2)] == [0, 1]


def test_a_reply_with_no_scorecard_is_named(server):
    server.answers["/api/scorecard/open"] = [{}]
    with pytest.raises(toolkit.ApiError, match="its reply has no 'card_id'"):
        Scorecard()


@pytest.fixture
def versions(tmp_path, monkeypatch, clock):
    """Two versions of one game, whose backgrounds are their numbers."""
    for number in (1, 2):
        source = CORRIDOR_SOURCE.replace("background=0", f"background={number}")
        install_game(tmp_path / "served", f"corr-{number}", source)
    with serve(tmp_path / "served", monkeypatch) as server:
        yield server


def test_each_version_is_played_and_downloaded_as_itself(versions, rulegym):
    assert rulegym("games", "--download", "--games-dir", "got").status == 0
    for number in (1, 2):
        for place in ({"online": True}, {"games_dir": "got"}):
            with ArcAgi3Env(f"corr-{number}", **place) as env:
                assert (env.reset()[0][63, 63], env.game_id) == (number, f"corr-{number}")
    with ArcAgi3Env("corr", online=True) as env:
        assert env.game_id == f"corr-{env.reset()[0][63, 63]}"


def test_a_version_that_the_server_will_not_give_is_refused_before_any_run(versions):
    for name in ("corr", "corr-2"):
        versions.answers[f"/api/games/{name}"] = [{"game_id": "corr-1"}]
    with pytest.raises(toolkit.ApiError, match="gives corr-1 when asked for corr-2"):
        ArcAgi3Env("corr-2", online=True).reset()
    assert versions.count("/RESET") == 0


def test_the_option_game_plays_on_the_same_scorecard(env, server):
    env.reset(options={"game": "hall"})
    assert env.game_id == "hall-0002"
    env.close()
    assert server.count("/scorecard/open") == server.count("/scorecard/close") == 1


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
