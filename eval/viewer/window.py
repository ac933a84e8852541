"""Runs a screen in a resizable pygame window."""

import os
import sys
import time

import pygame

from ...envs.errors import InputError
from .canvas import Gesture
from .pace import Redraws
from .pixel_canvas import PixelCanvas
from .screen import Screen

COLUMNS, ROWS = 160, 46
"""Text grows with the window so as to keep about this many cells."""
CELL, SMALLEST_CELL = 8, 7
SMALLEST_WINDOW = 600, 420
FRAMES_A_SECOND = 30
DISPLAY_VARIABLES = "DISPLAY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR", "SDL_VIDEODRIVER"
KEY_NAMES = {"return": "enter", "[+]": "+", "[-]": "-"}
BUTTONS: dict[int, Gesture] = {pygame.BUTTON_LEFT: "click", pygame.BUTTON_RIGHT: "right_click"}


def require_display() -> None:
    """Start pygame's display, or say what works without one."""
    if not _start_display():
        raise InputError("There is no display to open a window on. Add --terminal to stay here.")


def _start_display() -> bool:
    # With none of these, probing for a display only makes Wayland print an error of its own.
    if sys.platform == "linux" and not any(map(os.environ.get, DISPLAY_VARIABLES)):
        return False
    try:
        pygame.display.init()
    except pygame.error:
        return False
    # With no display, SDL quietly falls back on a driver whose windows nobody can see.
    driver = pygame.display.get_driver()
    return driver not in ("offscreen", "dummy") or os.environ.get("SDL_VIDEODRIVER") == driver


def key_name(event: pygame.Event) -> str:
    """The name under which screens know a pressed key."""
    name = pygame.key.name(event.key)
    if event.mod & (pygame.KMOD_CTRL | pygame.KMOD_GUI):
        return f"ctrl+{name}"
    typed = getattr(event, "unicode", "")
    return typed.lower() if "!" <= typed <= "~" else KEY_NAMES.get(name, name)


class PygameWindow:
    def __init__(self, screen: Screen) -> None:
        require_display()
        self.screen = screen
        wanted = COLUMNS * CELL, ROWS * 2 * CELL
        desktop = pygame.display.get_desktop_sizes()[0]
        size = [min(side, int(0.95 * room)) for side, room in zip(wanted, desktop, strict=True)]
        self.window = pygame.Window(f"RuleGym: {screen.title}", size, resizable=True)
        self.window.minimum_size = SMALLEST_WINDOW
        pygame.key.set_repeat(350, 70)
        self._pointer = 0, 0
        self.draw()

    def run(self) -> None:
        """Return when the user quits."""
        redraws = Redraws(FRAMES_A_SECOND)
        try:
            while not self.screen.finished:
                now = time.monotonic()
                if redraws.due(now, self.advance(now)):
                    self.draw()
                time.sleep(redraws.TICK_SECONDS)
        finally:
            self.window.destroy()

    def advance(self, now: float) -> bool:
        """Handle the waiting events, and say whether anything has happened."""
        events = pygame.event.get()
        for event in events:
            self._handle(event)
        return self.screen.tick(now) or bool(events)

    def draw(self) -> None:
        surface = self.window.get_surface()
        cell = max(SMALLEST_CELL, min(surface.width // COLUMNS, surface.height // (2 * ROWS)))
        self.canvas = PixelCanvas(surface, cell)
        self.screen.draw(self.canvas)
        self.window.flip()

    def _handle(self, event: pygame.Event) -> None:
        self._pointer = getattr(event, "pos", self._pointer)
        match event.type:
            case pygame.QUIT | pygame.WINDOWCLOSE:
                self.screen.finished = True
            case pygame.KEYDOWN:
                self.screen.press(key_name(event))
            case pygame.MOUSEBUTTONDOWN if event.button in BUTTONS:
                self._gesture(BUTTONS[event.button])
            case pygame.MOUSEMOTION:
                self._gesture("drag" if event.buttons[0] else "move")
            case pygame.MOUSEWHEEL if event.y:
                self._gesture("wheel_up" if event.y > 0 else "wheel_down")

    def _gesture(self, gesture: Gesture) -> None:
        x, y = self._pointer
        self.canvas.mouse(gesture, (x + 0.5) / self.canvas.cell, (y + 0.5) / (2 * self.canvas.cell))
