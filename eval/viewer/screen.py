"""What the window and the terminal run: something that keeps time, draws itself and takes keys."""

import textwrap
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import NamedTuple

from .canvas import Box, Canvas
from .theme import ACCENT, BAD, CARD, MUTED, RAISED, TEXT, Colour

ARROW_KEYS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
KEY_CAPS = {"up": "↑", "down": "↓", "left": "←", "right": "→", "escape": "Esc"}

type Phrase = tuple[str, Colour]


class Command(NamedTuple):
    """Something that the user can do. One with a label also has a button, showing its first key.

    Keys are lower-case characters, or names such as `up`, `space`, `enter` and `ctrl+z`.
    """

    keys: tuple[str, ...]
    run: Callable[[], object]
    label: str | None = None
    available: bool = True
    """Otherwise its button is dimmed."""


class Screen(ABC):
    title: str
    finished = False

    @abstractmethod
    def commands(self) -> list[Command]:
        """All that keys do just now, but for quitting."""

    @abstractmethod
    def status(self) -> list[Phrase]:
        """What follows the title."""

    @abstractmethod
    def draw_body(self, canvas: Canvas, box: Box) -> None:
        """Draw what lies between the status line and the buttons."""

    @abstractmethod
    def tick(self, now: float) -> bool:
        """Move on to a time in seconds, and say whether anything is still in motion.

        This never waits for a game, a model or an agent.
        """

    @abstractmethod
    def close(self) -> None:
        """Stop the work in the background."""

    def failure(self) -> str | None:
        """What has gone wrong in a model or an agent. The screen goes on without it."""
        return None

    def press(self, key: str) -> None:
        for command in self._all_commands():
            if key in command.keys:
                command.run()
                return

    def draw(self, canvas: Canvas, buttons: bool = True) -> None:
        gap = canvas.margin
        page = canvas.box.inset(1 + gap, gap)
        header, page = page.cut_top(1, gap)
        draw_phrases(canvas, header, [(self.title, ACCENT), *self.status()])
        if failure := self.failure():
            for text in textwrap.wrap(
                failure, max(1, int(page.width)), max_lines=3, placeholder="…"
            ):
                line, page = page.cut_top(1)
                canvas.text(line, text, BAD)
            _, page = page.cut_top(gap)
        rows = _rows_of_buttons(self._all_commands(), page.width) if buttons else []
        body, footer = page.cut_top(page.height - len(rows) * (1 + gap), gap)
        self.draw_body(canvas, body)
        for row in rows:
            line, footer = footer.cut_top(1, gap)
            for command in row:
                button, line = line.cut_left(_button_width(command), 1)
                _draw_button(canvas, button, command)

    def _all_commands(self) -> list[Command]:
        return [*self.commands(), Command(("escape", "ctrl+c", "ctrl+q"), self._finish, "quit")]

    def _finish(self) -> None:
        self.finished = True


def draw_phrases(canvas: Canvas, line: Box, phrases: Iterable[Phrase]) -> None:
    """Write phrases along a line, the first in bold."""
    for position, (text, colour) in enumerate(phrases):
        room, line = line.cut_left(len(text), 2)
        canvas.text(room, text, colour, bold=position == 0)


def _cap(command: Command) -> str:
    return KEY_CAPS.get(command.keys[0], command.keys[0].title())


def _button_width(command: Command) -> int:
    return len(f" {_cap(command)} ") + (len(f" {command.label} ") if command.label else 0)


def _rows_of_buttons(commands: list[Command], width: float) -> list[list[Command]]:
    rows: list[list[Command]] = []
    room = 0
    for command in (command for command in commands if command.label is not None):
        if _button_width(command) > room:
            rows.append([])
            room = width
        rows[-1].append(command)
        room -= _button_width(command) + 1
    return rows


def _draw_button(canvas: Canvas, box: Box, command: Command) -> None:
    cap, label = box.cut_left(len(_cap(command)) + 2)
    canvas.fill(box, CARD)
    canvas.fill(cap, RAISED if command.available else CARD)
    canvas.text(
        cap.inset(1), _cap(command), TEXT if command.available else MUTED, bold=command.available
    )
    canvas.text(label.inset(1), command.label or "", MUTED)
    canvas.listen(box, click=lambda *_: command.run())
