import pytest
from meadow import WIN

from rulegym.envs.games import read_steps
from rulegym.envs.gridworlds import World
from rulegym.eval.viewer.arc3.opening import open_game
from rulegym.eval.viewer.arc3.replay import open_replay

MEADOW = World("meadow:Meadow-v0", {"form": "last", "start": 4})


def test_a_person_plays_by_digits_and_the_recording_replays(drive, tmp_path):
    path = tmp_path / "life.jsonl"
    driver = drive(open_game(MEADOW, model="copy", record=path))
    driver.press(*map(str, WIN[:2]))
    assert all(words in driver.text() for words in ("reward 0.5", "2 pixels"))
    driver.press(*map(str, WIN[2:]))
    assert "episode 2  won 1  actions 4" in driver.text()
    assert [step.key for step in read_steps(path)] == [None, *WIN]
    replay = drive(open_replay(path, "copy", 0, None, 4))
    replay.press("end")
    assert "episode 2  won 1  actions 4" in replay.text()


def test_an_agent_plays_and_a_person_takes_over(drive):
    driver = drive(open_game(MEADOW, agent="worldmodel"))
    for _ in range(6):
        driver.settle(1)
    driver.press("1")
    screen = driver.screen
    assert (screen.failure(), screen.pace.running, screen.tally.step.key) == (None, False, 1)
    assert screen.tally.actions > 3


def test_minigrid_shows_its_own_picture_and_the_names_of_its_actions(drive):
    pytest.importorskip("minigrid")
    driver = drive(open_game(World("minigrid:MiniGrid-Empty-5x5-v0"), model="none"))
    driver.press("up")
    assert (driver.screen.tally.step.key, "forward" in driver.text()) == (2, True)
    picture = driver.pixels()
    driver.press("v")
    assert (picture != driver.pixels()).any(axis=2).mean() > 0.2


def test_a_random_life_is_recorded_and_filmed(rulegym, tmp_path):
    recorded = rulegym("record", "--env", "meadow:Meadow-v0", "--actions", 5, "--workers", 1)
    assert recorded.status == rulegym("replay", "recordings", "--out", "life.gif").status == 0
    assert (tmp_path / "life.gif").stat().st_size > 1000
