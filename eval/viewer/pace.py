"""Pause, single step and speed, for whatever plays by itself."""

from .screen import Command, Phrase
from .theme import GOOD, NOTICE

SPEEDS = (0.25, 0.5, 1, 2, 4, 8, 15, 30, 60)
"""Steps a second."""


class Pace:
    def __init__(self, speed: float, running: bool = True) -> None:
        self.speed, self.running = speed, running
        self._owed = 0
        self._last = float("-inf")

    def due(self, now: float) -> bool:
        """Whether to take a step now. A yes counts as the step taken."""
        if self._owed:
            self._owed -= 1
        elif not self.running or now - self._last < 1 / self.speed:
            return False
        self._last = now
        return True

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
