"""The speaker's seat: change a symbol, and see the executor's grid change."""

from functools import partial

import numpy as np

from ...referential.interactions import Interactions
from ..canvas import Box, Canvas
from ..screen import Command
from ..theme import ACCENT, MUTED
from ..widgets import card
from .panels import draw_symbols
from .seat import SeatScreen


class SpeakerScreen(SeatScreen):
    title = "speaker"
    chosen = 0
    """The position in the message that keys change."""
    reading = ""
    """What the message means to an executor that has `explain(message)`."""

    def begin(self) -> None:
        self.message: list[int] = self.dealt.messages[0].tolist()
        self._sent = list(self.message)
        self._typed = ""
        self._hear(self.dealt)

    def commands(self) -> list[Command]:
        return [
            Command(("left", "a"), lambda: self._choose(self.chosen - 1), ""),
            Command(("right", "d", "tab"), lambda: self._choose(self.chosen + 1), "position"),
            Command(("up", "w"), lambda: self._turn(1, self.chosen), ""),
            Command(("down", "s"), lambda: self._turn(-1, self.chosen), "symbol"),
            *(Command((digit,), partial(self._type, digit)) for digit in "0123456789"),
            Command(("x",), lambda: self._say([0] * len(self.message)), "clear"),
            Command(("r",), lambda: self._say(self.dealt.messages[0].tolist()), "restore"),
            Command(("enter",), self.next_episode, "next"),
            *super().commands(),
        ]

    def tick(self, now: float) -> bool:
        moving = super().tick(now)
        # Only the latest message is sent, however many changes a slow executor has missed.
        if self.message != self._sent and not self.worker.backlog:
            self._sent = list(self.message)
            job = partial(
                self.played.answered_again, self.match.pair.executor, np.array([self._sent])
            )
            self.consult(job, self._hear)
        return moving or bool(self.worker.backlog)

    def draw_seat(self, canvas: Canvas, above: Box, message: Box, below: Box) -> None:
        self.draw_examples(canvas, above)
        hint = ("choose a position, then click or type a symbol", MUTED)
        inside = card(canvas, message, "Message", (self.reading, ACCENT) if self.reading else hint)
        roomy = int(inside.height > 2)
        tiles, keyboard = inside.inset(0, roomy).cut_top(1 + 2 * roomy, roomy)
        vocabulary = self.match.game.vocabulary
        digits = len(str(vocabulary - 1))
        draw_symbols(
            canvas,
            tiles,
            self.message,
            digits + 6,
            self.chosen,
            click=self._choose,
            wheel_up=partial(self._turn, 1),
            wheel_down=partial(self._turn, -1),
        )
        symbol = self.message[self.chosen]
        keys = keyboard.cut_top(1)[0]
        draw_symbols(canvas, keys, range(vocabulary), digits + 2, symbol, click=self._set)
        self.draw_grids(canvas, below)

    def _hear(self, played: Interactions) -> None:
        self.played = played
        if explain := getattr(self.match.pair.executor, "explain", None):
            self.consult(partial(explain, played.messages[0].tolist()), self._read)

    def _read(self, reading: object) -> None:
        self.reading = f"reads as: {reading}"

    def _say(self, message: list[int]) -> None:
        self.pace.pause()
        self.message, self._typed = message, ""

    def _choose(self, position: int) -> None:
        self.chosen, self._typed = position % len(self.message), ""

    def _set(self, symbol: int) -> None:
        self._say([*self.message[: self.chosen], symbol, *self.message[self.chosen + 1 :]])

    def _turn(self, by: int, position: int) -> None:
        self._choose(position)
        self._set((self.message[position] + by) % self.match.game.vocabulary)

    def _type(self, digit: str) -> None:
        """Type a digit, which joins those just before it if together they are still a symbol."""
        for number in (self._typed + digit, digit):
            if int(number) < self.match.game.vocabulary:
                self._set(int(number))
                self._typed = number
                return
