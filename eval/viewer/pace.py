"""Pause, single step and speed, for whatever plays by itself; and when to draw it."""

from .screen import Command, Phrase
from .theme import GOOD, NOTICE

SPEEDS = (0.25, 0.5, 1, 2, 4, 8, 15, 30)
"""Steps a second."""


class Pacer:
    """Decides when an agent or a replay takes its next step, by a speed that the user sets."""

    def __init__(self, speed: float, running: bool = True) -> None:
        self.speed, self.running = speed, running
        self._owed = 0
        self._last: float | None = None

    def due(self, now: float) -> bool:
        """Whether to take a step now. A yes counts as the step taken."""
        if self._last is None:
            self._last = now
        if self._owed:
            self._owed -= 1
        elif not self.running or now - self._last < 1 / self.speed:
            return False
        self._last = now
        return True

    def hold(self, now: float) -> None:
        """Count the wait for the next step from now."""
        self._last = now

    def pause(self) -> None:
        self.running, self._owed = False, 0

    def toggle(self) -> None:
        self.running, self._owed = not self.running, 0

    def step(self) -> None:
        self.running = False
        self._owed += 1

    def faster(self) -> None:
        self.speed = min((speed for speed in SPEEDS if speed > self.speed), default=self.speed)

    def slower(self) -> None:
        self.speed = max((speed for speed in SPEEDS if speed < self.speed), default=self.speed)

    def commands(self) -> list[Command]:
        return [
            Command(("p",), self.toggle, "pause" if self.running else "play "),
            Command(("n",), self.step, "step"),
            *self.speed_commands(),
        ]

    def speed_commands(self) -> list[Command]:
        return [
            Command(("-", "_"), self.slower, "slower"),
            Command(("+", "="), self.faster, "faster"),
        ]

    def phrase(self) -> Phrase:
        if self.running:
            return f"playing {self.speed:g}/s", GOOD
        return f"paused {self.speed:g}/s", NOTICE


class Redraws:
    """Decides when to draw: at a steady rate while anything happens, and not at all at rest."""

    TICK_SECONDS = 1 / 120
    LINGER_SECONDS = 0.2

    def __init__(self, frames_a_second: int) -> None:
        self._interval = 1 / frames_a_second
        self._drawn = self._stirred = float("-inf")

    def due(self, now: float, stirred: bool) -> bool:
        if stirred:
            self._stirred = now
        if now - self._drawn < self._interval or self._drawn > self._stirred + self.LINGER_SECONDS:
            return False
        self._drawn = now
        return True
