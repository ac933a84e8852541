"""Runs a screen in the terminal, with keys and the mouse."""

import asyncio
import os
import sys
import time

from prompt_toolkit import Application
from prompt_toolkit.key_binding import KeyBindings
from prompt_toolkit.layout import Layout, UIContent, UIControl, Window
from prompt_toolkit.mouse_events import MouseButton, MouseEvent, MouseEventType
from prompt_toolkit.output import ColorDepth
from prompt_toolkit.patch_stdout import patch_stdout

from ...envs.errors import InputError
from .canvas import Gesture
from .pace import Redraws
from .screen import Screen
from .text_canvas import Line, TextCanvas

FRAMES_A_SECOND = 25
KEY_NAMES = {
    **{name: name for name in ("up", "down", "left", "right", "home", "end", "tab", "enter")},
    **{"escape": "escape", "backspace": "backspace", "space": "space"},
    **{"pageup": "page up", "pagedown": "page down"},
    **{f"c-{letter}": f"ctrl+{letter}" for letter in "cnqz"},
}
GESTURES: dict[tuple[MouseEventType, MouseButton], Gesture] = {
    (MouseEventType.MOUSE_DOWN, MouseButton.LEFT): "click",
    (MouseEventType.MOUSE_DOWN, MouseButton.RIGHT): "right_click",
    (MouseEventType.MOUSE_MOVE, MouseButton.LEFT): "drag",
    (MouseEventType.MOUSE_MOVE, MouseButton.NONE): "move",
    (MouseEventType.SCROLL_UP, MouseButton.NONE): "wheel_up",
    (MouseEventType.SCROLL_DOWN, MouseButton.NONE): "wheel_down",
}


def require_terminal() -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise InputError("The terminal mode needs a terminal, and input or output is redirected.")


class Terminal(UIControl):
    """A screen as a full-screen prompt_toolkit application."""

    def __init__(self, screen: Screen) -> None:
        self.screen = screen
        self.canvas = TextCanvas(0, 0)
        self._lines: list[Line] = []
        self._touched = False
        true_colour = os.environ.get("COLORTERM") in ("truecolor", "24bit")
        self.application = Application[None](
            Layout(Window(self)),
            key_bindings=self._key_bindings(),
            full_screen=True,
            mouse_support=True,
            color_depth=ColorDepth.TRUE_COLOR if true_colour else ColorDepth.DEPTH_8_BIT,
        )
        self.application.ttimeoutlen = 0.1

    def run(self) -> None:
        """Return when the user quits."""
        # What an agent prints goes to the scrollback, and not over the screen.
        with patch_stdout():
            self.application.run(pre_run=self._start_clock)

    def _start_clock(self) -> None:
        self.application.create_background_task(self._keep_time())

    async def _keep_time(self) -> None:
        redraws = Redraws(FRAMES_A_SECOND)
        try:
            while not self.screen.finished:
                now = time.monotonic()
                stirred, self._touched = self.screen.tick(now) or self._touched, False
                if redraws.due(now, stirred):
                    self._refresh()
                await asyncio.sleep(redraws.TICK_SECONDS)
        except Exception as error:
            self.application.exit(exception=error)
        else:
            self.application.exit()

    def _refresh(self) -> None:
        shown = self._lines
        self._draw(int(self.canvas.box.width), int(self.canvas.box.height))
        if self._lines != shown:
            self.application.invalidate()

    def _draw(self, columns: int, rows: int) -> None:
        self.canvas = TextCanvas(columns, rows)
        self.screen.draw(self.canvas)
        self._lines = self.canvas.lines()

    def _key_bindings(self) -> KeyBindings:
        bindings = KeyBindings()
        characters = {chr(code): chr(code).lower() for code in range(ord("!"), ord("~") + 1)}
        for key, name in (KEY_NAMES | characters).items():
            bindings.add(key, eager=True)(lambda _, name=name: self._press(name))
        return bindings

    def _press(self, key: str) -> None:
        self._touched = True
        self.screen.press(key)

    def create_content(self, width: int, height: int) -> UIContent:
        if self.canvas.box[2:] != (width, height):
            self._draw(width, height)
        lines = self._lines
        return UIContent(lambda row: [*lines[row]], line_count=len(lines), show_cursor=False)

    def mouse_handler(self, mouse_event: MouseEvent) -> None:
        if gesture := GESTURES.get((mouse_event.event_type, mouse_event.button)):
            self._touched = True
            # A quarter of the way down is the middle of the upper of a cell's two pixels.
            self.canvas.mouse(gesture, mouse_event.position.x + 0.5, mouse_event.position.y + 0.25)
