import gymnasium
import numpy as np
import pytest
from meadow import WIN
from puzzlescript_games import use_corridors

from rulegym.envs.arc3.recorder import Record
from rulegym.envs.games import read_steps
from rulegym.envs.gridworlds import World
from rulegym.eval.viewer.arc3.match import Match
from rulegym.eval.viewer.arc3.opening import open_game
from rulegym.eval.viewer.arc3.replay import open_replay
from rulegym.eval.viewer.arc3.world import keys_for
from rulegym.scripts.commands import play

MEADOW = World("meadow:Meadow-v0", {"form": "last", "start": 4})


def test_a_person_plays_by_digits_and_the_recording_replays(drive, tmp_path):
    path = tmp_path / "life.jsonl"
    driver = drive(open_game(MEADOW, model="copy", record=path))
    driver.press(*map(str, WIN[:2]))
    assert all(words in driver.text() for words in ("reward 0.5", "2 cells"))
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
    assert (screen.failure(), screen.pace.running, screen.counted.step.key) == (None, False, 1)
    assert screen.counted.actions > 3


def test_minigrid_shows_its_own_picture_and_the_names_of_its_actions(drive):
    pytest.importorskip("minigrid")
    driver = drive(open_game(World("minigrid:MiniGrid-Empty-5x5-v0"), model="none"))
    driver.press("up")
    assert (driver.screen.counted.step.key, "forward" in driver.text()) == (2, True)
    picture = driver.pixels()
    driver.press("v")
    assert (picture != driver.pixels()).any(axis=2).mean() > 0.2


def test_the_map_of_a_partial_view_is_drawn_as_the_agent_believes_it(drive):
    pytest.importorskip("minigrid")
    driver = drive(open_game(World("minigrid:MiniGrid-DoorKey-8x8-v0"), agent="worldmodel"))
    assert "Map" not in driver.text()
    driver.press("left", "up", "left", "up", "right", "up", "right", "left")
    seen = driver.screen.match.agent.model.state.is_known.sum()
    assert (f"Map  {seen} cells seen" in driver.text(), driver.screen.failure()) == (True, None)


def test_a_random_life_is_recorded_and_filmed(rulegym, tmp_path):
    recorded = rulegym("record", "--env", "meadow:Meadow-v0", "--actions", 5, "--workers", 1)
    assert recorded.status == rulegym("replay", "recordings", "--out", "life.gif").status == 0
    assert (tmp_path / "life.gif").stat().st_size > 1000


def columns_with(driver, colour):
    return np.flatnonzero((driver.pixels() == colour).all(axis=2).any(axis=0))


def test_keys_follow_the_names_and_every_action_keeps_one_of_its_own():
    keys = keys_for(["south", "forward", "north", "fire", "use", "restart", *[""] * 12])
    assert [each[0] for each in keys[:6]] == ["down", "1", "up", "space", "4", "r"]
    assert all(keys)
    assert len({key for each in keys for key in each}) == sum(map(len, keys))


def test_a_puzzlescript_file_is_played_in_its_sprites(drive, rulegym, monkeypatch, tmp_path):
    use_corridors(monkeypatch)
    drivers = []
    monkeypatch.setattr(play, "show", lambda build, _: drivers.append(drive(build())))
    (tmp_path / "mine.txt").touch()
    assert rulegym("play", "mine.txt", "--level", 1, "--model", "copy").status == 0
    (driver,) = drivers
    red = 255, 0, 0
    start = columns_with(driver, red)[0]
    driver.press("right")
    on_board, *_, predicted = columns_with(driver, red)
    assert start < on_board < 400 < predicted
    driver.press("r")
    assert "episode 2  won 0  actions 2  restart  lost" in driver.text()
    driver.press("v")
    assert ("Hero" in driver.text(), len(columns_with(driver, red))) == (True, 0)
    assert "only for ARC-AGI-3" in rulegym("play", "mine.txt", "--online").err


def test_a_small_level_is_shown_without_its_padding(drive, monkeypatch):
    use_corridors(monkeypatch)
    look = drive(open_game(World("RuleGym/PuzzleScript-v0"), model="none")).screen.look
    grid = np.pad(np.ones((2, 3, 2), int), [(0, 2), (0, 1), (0, 0)])
    assert grid[look.extent(grid)].shape == (2, 3, 2)
    grid[3, 3, 1] = 1
    assert grid[look.extent(grid)].shape == grid.shape


def test_a_text_world_shows_its_characters_and_how_an_episode_ended(drive):
    driver = drive(open_game(World("FrozenLake-v1", {"is_slippery": False}), model="none"))
    letters = [word for word in driver.text().replace("▀", " ").split() if word in [*"SFHG"]]
    assert "".join(letters) == "SFFFFHFHFFFHHFFG"
    first = columns_with(driver, (255, 90, 90))
    driver.press("right")
    assert columns_with(driver, (255, 90, 90)).min() > first.max()
    driver.press("down")
    assert "actions 2  down  ended" in driver.text()


def test_an_action_that_the_mask_forbids_is_not_taken(drive):
    taxi = next(name for name in gymnasium.registry if name.startswith("Taxi"))
    driver = drive(open_game(World(taxi), model="none"))
    step = driver.screen.counted.step
    dimmed = [command.label for command in driver.screen.commands() if not command.available]
    assert dimmed == [step.names.actions[key] for key in step.forbidden]
    driver.press(*map(str, step.forbidden), str(step.allowed[0]))
    assert (driver.screen.counted.actions, driver.screen.counted.step.key) == (1, step.allowed[0])


def test_a_picture_in_fractions_is_not_black(monkeypatch):
    world = MEADOW.open()
    monkeypatch.setattr(world.unwrapped, "render_mode", "rgb_array")
    monkeypatch.setattr(world, "render", lambda: np.full((2, 2, 3), 0.2))
    assert (Match(world, None, "").start(0).picture == 51).all()


def test_a_replay_has_the_sprites_of_every_game_in_the_recording(drive, monkeypatch, tmp_path):
    use_corridors(monkeypatch)
    path = tmp_path / "life.jsonl"
    with Record(world := World("RuleGym/PuzzleScript-v0").open(), path) as env:
        env.reset()
        padded = world.last_step.frame
        env.reset(options={"level": 1})
    replay = drive(open_replay(path, "none", 0, None, 4)).screen
    assert np.array_equal(replay.look.picture(padded), world.draw(padded))
