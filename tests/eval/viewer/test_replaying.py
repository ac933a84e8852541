import numpy as np
import pytest
from PIL import Image, ImageSequence

from rulegym.envs.arc3.recordings import read_recording
from rulegym.envs.errors import InputError
from rulegym.envs.palette import ARC3_PALETTE
from rulegym.eval.viewer.arc3 import film, replay
from rulegym.eval.viewer.arc3.replay import open_replay


def board_of(picture):
    """(64, 64, 3) from a film with no model."""
    return np.asarray(picture.convert("RGB"))[48:560:8, 16:528:8]


def test_a_replay_plays_every_frame_and_stops(drive, recording):
    driver = drive(open_replay(recording, "none", 0, None, 30))
    seen = {driver.screen.position}
    while driver.screen.pace.running:
        driver.settle(0.1)
        seen.add(driver.screen.position)
    assert seen >= set(range(1, sum(len(step.frames) for step in read_recording(recording))))
    assert "level 3/5" in driver.text()


def test_keys_and_the_slider_scrub(drive, recording):
    driver = drive(open_replay(recording, "none", 0, None, 4))
    screen, last = driver.screen, len(list(read_recording(recording))) - 1
    visited = []
    for key in ("home", "left", "right", "down", "down", "up", "left", "end", "right"):
        driver.press(key)
        visited.append(screen.index)
    assert visited == [0, 0, 1, 2, last, 2, 1, last, last]
    (slider,) = (zone.grid for zone in driver.window.canvas.zones if "drag" in zone.handlers)
    driver.click(driver.on_grid(slider, 0, 0))
    assert screen.index == 0
    driver.move(driver.on_grid(slider, slider[0] - 1, 0), dragging=True)
    assert screen.index == last
    driver.press(",")
    assert screen.position == screen.ends[-1] - 2


def test_scrubbing_back_shows_the_laws_of_that_moment(drive, recording):
    driver = drive(open_replay(recording, "viewer_agents:Diarist", 0, None, 4))
    driver.press("end")
    assert driver.text().count("saw") == driver.screen.index - 2, "wins are not learned from"
    driver.press("home", "right")
    assert driver.text().count("saw") == 1


def test_the_last_lesson_stays_while_the_model_catches_up(drive, recording):
    driver = drive(open_replay(recording, "viewer_agents:Diarist", 0, None, 4))
    driver.press("right")
    driver.screen.press("end")
    assert driver.text().count("saw") == 1
    assert "thinking" in driver.text()


def test_a_gif_has_the_recording_s_frames_and_pace(rulegym, recording, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "absent")
    assert rulegym("replay", recording, "--out", "a.gif", "--last", 2, "--speed", 2).status == 0
    steps = list(read_recording(recording))[:3]
    with Image.open("a.gif") as gif:
        shots = [(board_of(shot), shot.info["duration"]) for shot in ImageSequence.Iterator(gif)]
    frames = [frame for step in steps for frame in step.frames]
    assert np.array_equal([board for board, _ in shots], ARC3_PALETTE[frames])
    assert sum(duration for _, duration in shots) == 3 * 500 + (len(frames) - 3) * 50 + 2000


def test_an_mp4_decodes_with_the_model_s_panel(rulegym, recording):
    ffmpeg = pytest.importorskip("imageio_ffmpeg")
    arguments = "--first", 1, "--last", 1, "--model", "copy"
    assert rulegym("replay", recording, "--out", "a b.mp4", *arguments).status == 0
    details, *pictures = ffmpeg.read_frames("a b.mp4")
    assert details["size"] == film.WITH_MODEL
    assert 2.25 <= details["duration"] < 3
    assert len(set(pictures)) > 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--out", "a.avi"], "ends in .gif or .mp4"),
        (["--out", "kept.gif"], "exists already"),
        (["--out", "a.gif", "--first", 99], "no action 99"),
        (["--out", "a.gif", "--first", 3, "--last", 2], "comes before"),
        (["--out", "a.gif", "--model", "pach"], "Did you mean patch"),
        (["--out", "kept.gif", "--overwrite", "--model", "viewer_agents:Crasher"], "KeyError"),
    ],
)
def test_a_refused_film_leaves_the_folder_as_it_was(rulegym, recording, tmp_path, arguments, cause):
    (tmp_path / "kept.gif").write_text("mine")
    outcome = rulegym("replay", recording, *arguments)
    assert (outcome.status, cause in outcome.err) == (2, True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_size_limits_say_what_to_do(rulegym, recording, monkeypatch):
    monkeypatch.setattr(film, "MOST_GIF_PIXELS", 10**6)
    assert "Write an .mp4" in rulegym("replay", recording, "--out", "a.gif").err
    monkeypatch.setattr(replay, "MOST_FRAMES", 5)
    with pytest.raises(InputError, match="--last"):
        open_replay(recording, "none", 0, None, 4)


def test_a_recording_that_is_cut_short_is_filmed_with_one_plain_line(rulegym, recording, tmp_path):
    (tmp_path / "cut.jsonl").write_bytes(recording.read_bytes()[:-99])
    outcome = rulegym("replay", "cut.jsonl", "--out", "a.gif", "--first", 4)
    assert outcome.status == 0
    assert outcome.err.startswith("cut.jsonl is cut short")
    assert outcome.err.count("\n") == 1
