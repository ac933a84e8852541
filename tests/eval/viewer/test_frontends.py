import threading
from contextlib import closing

import numpy as np
import pygame
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from prompt_toolkit.application import create_app_session
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output import DummyOutput
from viewer_agents import EveryKey

from rulegym.eval.viewer.arc3.opening import open_game
from rulegym.eval.viewer.arc3.replay import open_replay
from rulegym.eval.viewer.pace import Redraws
from rulegym.eval.viewer.pixel_canvas import PixelCanvas
from rulegym.eval.viewer.referential.play import open_seat
from rulegym.eval.viewer.terminal import Terminal
from rulegym.eval.viewer.text_canvas import TextCanvas, resample
from rulegym.eval.viewer.window import PygameWindow


@pytest.fixture(scope="module")
def screens(recording):
    playing = open_game("pucks", model="viewer_agents:Diarist", agent="viewer_agents:Climber")
    playing.press("up")
    playing.worker.deliver(wait=True)
    playing.learner.worker.deliver(wait=True)
    screens = [
        playing,
        open_replay(recording, "copy", 0, None, 4),
        open_seat("speaker", partner="viewer_agents:Painter", library="small"),
        open_seat("executor", partner="viewer_agents:Counter", library="small"),
    ]
    yield screens
    for screen in screens:
        screen.close()


@settings(max_examples=30)
@given(columns=st.integers(0, 200), rows=st.integers(0, 60))
def test_every_screen_draws_within_any_size(screens, columns, rows):
    for screen in screens:
        canvas = TextCanvas(columns, rows)
        screen.draw(canvas)
        assert [sum(len(text) for _, text in line) for line in canvas.lines()] == [columns] * rows
        screen.draw(PixelCanvas(pygame.Surface((columns * 7, rows * 14)), 7))
        if columns >= 80 and rows >= 24:
            assert screen.title in str(canvas)
            assert "quit" in str(canvas)


@given(arrays(np.int64, (8, 8), elements=st.integers(0, 3)), st.integers(1, 3))
def test_enlarging_a_picture_repeats_its_pixels(pixels, scale):
    enlarged = resample(pixels, 8 * scale, 8 * scale)
    assert np.array_equal(enlarged, pixels.repeat(scale, 0).repeat(scale, 1))


@given(st.integers(0, 63), st.integers(0, 63), st.sampled_from([8, 16, 24, 32]))
def test_shrinking_a_picture_keeps_a_lone_pixel(x, y, side):
    pixels = np.zeros((64, 64), np.int64)
    pixels[y, x] = 7
    assert (resample(pixels, side, side) == 7).sum() == 1


def test_a_screen_at_rest_is_drawn_once_more_and_then_left_alone():
    redraws = Redraws(frames_a_second=8)
    stirrings = {0, 1, 2, 3, 40}
    drawn = [tick for tick in range(44) if redraws.due(tick / 16, tick in stirrings)]
    assert drawn == [0, 2, 4, 6, 8, 40, 42]


def test_control_codes_in_a_user_s_text_do_not_reach_the_terminal():
    canvas = TextCanvas(12, 1)
    canvas.text(canvas.box, "a\x1b[2Jb\x07")
    assert str(canvas).strip() == "a [2Jb"


def test_the_terminal_takes_the_codes_of_keys_and_of_the_mouse():
    with (
        closing(open_game(EveryKey, model="none")) as screen,
        create_pipe_input() as keyboard,
        create_app_session(keyboard, DummyOutput()),
    ):
        actions, play = [], screen.match.play
        screen.match.play = lambda action: (actions.append(action), play(action))[1]
        terminal, drawn = Terminal(screen), threading.Event()

        def type_once_drawn(_):
            if not drawn.is_set():
                drawn.set()
                (board,) = {zone.box for zone in terminal.canvas.zones if zone.grid == (64, 64)}
                click = f"\x1b[<0;{int(board.left) + 11};{int(board.top) + 6}M"
                keyboard.send_text(f"\x1b[A\x1bOBAd \x1a{click}r\x03")

        terminal.application.after_render += type_once_drawn
        terminal.run()
        screen.worker.deliver(wait=True)
    assert actions == [1, 2, 3, 4, 5, 6, 7 + 64 * 10 + 10, 0]


@pytest.mark.parametrize("game", ["gems", "referential"])
def test_the_command_opens_a_window_until_it_is_closed(rulegym, monkeypatch, game):
    titles, run = [], PygameWindow.run

    def close_at_once(window):
        titles.append(window.window.title)
        pygame.event.post(pygame.Event(pygame.QUIT))
        run(window)

    monkeypatch.setattr(PygameWindow, "run", close_at_once)
    assert rulegym("play", game).status == 0
    assert titles == ["RuleGym: gems" if game == "gems" else "RuleGym: speaker"]


@pytest.mark.parametrize("display", ["", ":dead"])
def test_with_no_display_the_command_points_to_the_terminal(rulegym, monkeypatch, display):
    pygame.display.init()
    monkeypatch.delenv("SDL_VIDEODRIVER")
    monkeypatch.setenv("DISPLAY", display)
    monkeypatch.setattr(pygame.display, "get_driver", lambda: "offscreen")
    outcome = rulegym("play")
    assert outcome.status == 2
    assert "no display" in outcome.err
    assert "--terminal" in outcome.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--terminal"], "needs a terminal"),
        (["gem"], "Did you mean gems"),
        (["referentail"], "Did you mean referential"),
        (["gems", "--seat", "speaker"], "--seat is only for"),
        (["referential", "--level", 1], "--level is only for"),
        (["--agent", "randum", "--model", "none"], "Did you mean random"),
    ],
)
def test_mistakes_in_the_command_are_named(rulegym, arguments, cause):
    outcome = rulegym("play", *arguments)
    assert (outcome.status, cause in outcome.err) == (2, True)
