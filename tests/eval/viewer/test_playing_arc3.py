import numpy as np
import pygame
import pytest
from viewer_agents import EveryKey, Ponderer

from rulegym.envs.arc3.games import BUNDLED, solve
from rulegym.envs.arc3.recordings import read_recording
from rulegym.envs.palette import ARC3_PALETTE
from rulegym.eval.viewer.arc3.opening import open_game
from rulegym.eval.viewer.arc3.panels import sketched
from rulegym.eval.viewer.theme import ACCENT, BAD, GOOD

ARROWS = {1: "up", 2: "down", 3: "left", 4: "right"}
BOARD = 64, 64
DIARIST = "viewer_agents:Diarist"


def perform(driver, actions):
    for number, x, y in actions:
        if number == 6:
            driver.click(driver.on_grid(BOARD, x, y))
        else:
            driver.press(ARROWS[number])


def test_the_official_keys_reach_the_game_and_its_recording(drive, tmp_path):
    driver = drive(open_game(EveryKey, model="none", record=tmp_path / "mine.jsonl"))
    driver.press(
        "up", "down", "left", "right", "w", "s", "a", "d", "space", "f", "ctrl+z", "z", "r"
    )
    driver.screen.match.env.close()
    numbers = [step.action[0] for step in read_recording(tmp_path / "mine.jsonl")]
    assert numbers == [0, 1, 2, 3, 4, 1, 2, 3, 4, 5, 5, 7, 0]
    assert "actions 12" in driver.text()


def test_a_mixed_game_is_won_by_keys_and_mouse_and_another_begins(drive):
    driver = drive(open_game("bridges", model="none", level=4, seed=3))
    assert "level 5/5" in driver.text()
    perform(driver, solve("bridges", 3)[4])
    assert "won!" in driver.text()
    driver.press("ctrl+n")
    assert "actions 0" in driver.text()
    assert driver.screen.match.env.game_seed == 4


@pytest.mark.parametrize("size", [(600, 420), (1900, 1000), (700, 1100)])
def test_the_board_and_its_clicks_follow_a_resize(drive, size):
    driver = drive(open_game("lamps", model=DIARIST))
    driver.window.window.size = size
    driver.settle()
    assert driver.pixels().shape[:2] == size[::-1]
    assert np.array_equal(driver.board(), ARC3_PALETTE[driver.screen.frame])
    for corner in [(0, 0), (63, 63), (5, 60)]:
        driver.click(driver.on_grid(BOARD, *corner))
        assert driver.screen.counted.step.action == (6, *corner)


def test_a_click_game_can_be_played_with_no_mouse(drive):
    driver = drive(open_game("lamps", model="none"))
    driver.press("l", "l", "i", "return")
    assert driver.screen.counted.step.action == (6, 34, 31)
    before = driver.screen.frame
    driver.press("tab")
    x, y = driver.screen.pointer
    assert before[y, x] != BUNDLED["lamps"].background


def test_buttons_can_be_clicked_and_a_game_over_says_what_to_do(drive):
    driver = drive(open_game("gems", model="none"))
    for _ in range(BUNDLED["gems"].tiers[0].budget):
        driver.click(driver.at("↑"))
    assert "game over  R restarts the level" in driver.text()
    driver.click(driver.at("restart"))
    assert "game over" not in driver.text()


def test_every_frame_of_an_animation_is_shown(drive):
    driver = drive(open_game("pucks", model="none"))
    driver.press("right")
    frames = driver.screen.counted.step.frames
    assert len(frames) > 1
    for frame in frames:
        assert np.array_equal(driver.board(), ARC3_PALETTE[frame])
        driver.settle(0.051)


def test_the_model_s_errors_curve_and_laws_stand_beside_the_board(drive):
    driver = drive(open_game("gems", model=DIARIST))
    before, (action, *_) = driver.screen.frame, BUNDLED["gems"](seed=0).solution(0)
    assert not (driver.pixels() == BAD).all(axis=-1).any()
    perform(driver, [action])
    text = driver.text()
    assert f"Wrong  {(before != driver.screen.frame).sum()} pixels" in text
    assert (driver.pixels() == BAD).all(axis=-1).any()
    assert "Exact changes  0.00" in text
    assert f"[bold]saw {action[0]}" in text


def test_pointing_at_an_entity_shows_its_laws(drive):
    driver = drive(open_game("gems", model=DIARIST))
    driver.press("up")
    y, x = np.argwhere(driver.screen.frame == 9)[0].tolist()
    driver.move(driver.on_grid(BOARD, x, y))
    assert "colour 9 lies here" in driver.text()
    assert "saw 1" not in driver.text()
    driver.move((1, 1))
    assert "saw 1" in driver.text()


def test_the_game_goes_on_while_the_model_thinks(drive):
    driver = drive(open_game("gems", model="viewer_agents:Ponderer"))
    for _ in range(3):
        driver.post(pygame.KEYDOWN, key=pygame.K_UP, mod=0)
    driver.frame()
    driver.screen.worker.deliver(wait=True)
    driver.frame()
    assert "actions 3" in driver.text()
    assert "thinking, 3 behind" in driver.text()
    Ponderer.may_go_on.set()
    driver.settle()
    assert driver.text().count("saw 1") == 3


def test_the_laws_the_prediction_and_the_plan_are_the_playing_agent_s_own(drive):
    driver = drive(open_game("gems", model=DIARIST, agent="worldmodel"))
    screen, agent = driver.screen, driver.screen.match.agent
    driver.press("p")
    for _ in range(150):
        driver.press("n")
        driver.settle(1)
        sketch = agent.sketch()
        if screen.counted.step.levels_completed and len(sketch.way) > 3 and sketch.named.any():
            break
    driver.settle(1)
    before = agent.model.frozen()
    driver.press("n")
    driver.settle(1)
    snapshot = screen.learner.snapshots[-1]
    assert (snapshot.guess == before.predict(screen.counted.step.action)).all()
    assert set(agent.theory.to_dict()["laws"]) <= {text for text, _ in snapshot.laws}
    picture = sketched(screen.frame, agent.sketch())
    assert all((picture == colour).all(axis=-1).any() for colour in (ACCENT, GOOD))
    assert "induced from a win" in " ".join(driver.text().split())


def test_an_agent_can_be_paused_stepped_and_hurried(drive):
    driver = drive(open_game("crates", model="none", agent="viewer_agents:Climber", speed=2))

    def actions_in_a_second():
        before = driver.screen.counted.actions
        for _ in range(8):
            driver.settle(1 / 8)
        return driver.screen.counted.actions - before

    assert actions_in_a_second() == 2
    assert "Goal: the top" in driver.text()
    driver.press("=")
    assert actions_in_a_second() == 4
    driver.press("p")
    assert actions_in_a_second() == 0
    before = driver.screen.counted.actions
    driver.press("n")
    assert (actions_in_a_second(), driver.screen.counted.actions) == (0, before + 1)


@pytest.mark.parametrize(("name", "resets"), [("Follower", 1), ("Climber", 2)])
def test_an_agent_is_never_misled_by_a_takeover(drive, name, resets):
    driver = drive(open_game("crates", model="none", agent=f"viewer_agents:{name}"))
    driver.press("n", "left", "right")
    driver.settle(5)
    assert driver.screen.counted.step.action[0] == 4
    driver.press("p")
    agent = driver.screen.match.agent
    assert driver.screen.counted.step.action[0] == 1
    assert (agent.resets, getattr(agent, "followed", (3, 4))) == (resets, (3, 4))


@pytest.mark.parametrize(
    ("broken", "cause"),
    [
        ({"model": "viewer_agents:Crasher"}, "KeyError: 'oops' (viewer_agents.py, line"),
        ({"model": "none", "agent": "viewer_agents:Wild"}, "not 9999"),
    ],
)
def test_a_broken_model_or_agent_is_named_and_the_game_goes_on(drive, broken, cause):
    driver = drive(open_game("gems", **broken))
    driver.press("n", "up", "up")
    assert cause in driver.screen.failure()
    assert "failed" in driver.text()
    assert "actions 2" in driver.text()
