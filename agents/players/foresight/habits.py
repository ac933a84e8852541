"""How one body moves under one control, and that body as it is found in a view."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..backdrop import FREE
from ..motion import Body
from ..view import COLOUR, LOOK, Mask, View
from .guess import Experience
from .sprite import LEAST_MATCH, Sprite

PRESUMED, SETTLED = -1, 2
SECOND_LOAD = FREE + 1
"""The bit that stands for a load behind a load, as if that were a colour."""


@dataclass(frozen=True, eq=False)
class Habit:
    sprite: Sprite
    dx: int
    dy: int
    confirmed: int = 1
    """How often it has moved so, or `PRESUMED` from what another arrow does."""

    def agrees(self, body: Body) -> bool:
        return (body.dx, body.dy) == (self.dx, self.dy)

    def scaled(self, scale: float) -> "Habit":
        dx, dy = round(self.dx * scale), round(self.dy * scale)
        return Habit(self.sprite.scaled(scale), dx, dy, min(self.confirmed, 1))

    def confirm(self, actual: Body | None, experience: Experience) -> "Habit":
        """The habit with one more success, and with a fresh picture if a whole one was seen."""
        sprite = self.sprite
        if actual is not None and self.agrees(actual):
            fresh = Sprite.of(actual, experience.before, experience.after)
            steady = experience.before.blobs[actual.before[0], LOOK] == fresh.lead[LOOK]
            growth = len(fresh.cells) - len(sprite.cells)
            if growth == 0 or (steady and growth > 0):
                sprite = fresh
        return Habit(sprite, self.dx, self.dy, max(self.confirmed, 0) + 1)


class Found(NamedTuple):
    """A habit's body in some view: its lead's row, its position, and the colours in its way."""

    habit: Habit
    row: int
    x: int
    y: int
    ahead: int
    load: tuple[Sprite, int, int] | None = None
    """What it would push, and where that is."""

    @property
    def colour(self) -> int:
        return self.habit.sprite.colour

    @property
    def spot(self) -> tuple[int, ...]:
        """Names this very move."""
        return self.x, self.y, self.habit.dx, self.habit.dy

    @property
    def end(self) -> tuple[int, int]:
        return self.x + self.habit.dx, self.y + self.habit.dy

    def holds(self, view: View, row: int, moved: bool = False) -> bool:
        """Whether a blob is mostly a piece of the body, before its move or after."""
        drawn = np.full_like(view.pixels, FREE)
        self.habit.sprite.draw(drawn, *(self.end if moved else (self.x, self.y)))
        return bool(np.mean(drawn[view.labels == row] != FREE) > 0.5)

    def came_true(self, actual: Body | None, after: View) -> bool:
        """Whether it moved as is its habit, even if it is now cut or merged."""
        if actual is not None and self.habit.agrees(actual):
            return True
        there = self.habit.sprite.match(after, *self.end)
        return there >= LEAST_MATCH and there > self.habit.sprite.match(after, self.x, self.y)

    def shifted_its_load(self, after: View) -> bool:
        if self.load is None:
            return False
        load, x, y = self.load
        return load.match(after, x + self.habit.dx, y + self.habit.dy) >= LEAST_MATCH

    def pushed(self, bodies: list[Body], experience: Experience) -> Sprite | None:
        """What lay in its way and moved as it did."""
        before, after = experience.before, experience.after
        for body in filter(self.habit.agrees, bodies):
            old = tuple(row for row in body.before if not self.holds(before, row))
            new = tuple(row for row in body.after if not self.holds(after, row, moved=True))
            whole = old and new and before.blobs[old[0], LOOK] == after.blobs[new[0], LOOK]
            if whole and self.ahead >> before.blobs[old[0], COLOUR] & 1:
                load = Sprite.of(Body(old, new, body.dx, body.dy), before, after)
                # The pusher hides what the load has left behind.
                return replace(load, floor=self.habit.sprite.floor)
        return None

    def laden(self, view: View, loads: list[Sprite]) -> "Found":
        """The body with what it would push, whose way must be clear too."""
        sprite, dx, dy = self.habit.sprite, self.habit.dx, self.habit.dy
        for load in loads:
            in_the_way = self.ahead >> load.colour & 1 and load.colour != self.colour
            if in_the_way and (at := load.struck(view, sprite, *self.end)):
                ahead = load.ahead(view, *at, dx, dy) & ~sprite.colours
                if ahead & load.colours == load.colours:
                    rest = view.pixels.copy()
                    load.erase(rest, np.full_like(rest, FREE), *at)
                    beyond = load.struck(View(rest), load, at[0] + dx, at[1] + dy)
                    ahead |= bool(beyond) << SECOND_LOAD
                return self._replace(ahead=self.ahead | ahead, load=(load, *at))
        return self


def presume(habits: list[Habit], known: tuple[int, int], wanted: tuple[int, int]) -> list[Habit]:
    """What the arrow that points the `wanted` way should do, given the habits under another."""
    presumed = []
    for habit in habits:
        along = habit.dx * known[0] + habit.dy * known[1]
        if along and abs(along) == abs(habit.dx) + abs(habit.dy):
            opposite = known[0] * wanted[0] + known[1] * wanted[1] < 0
            step = along if opposite else abs(along)
            presumed.append(Habit(habit.sprite, wanted[0] * step, wanted[1] * step, PRESUMED))
    return presumed


def find_all(view: View, habits: list[Habit], fixtures: Mask) -> list[Found]:
    """The bodies of these habits, or none if one of the best confirmed is not here."""
    found, taken = [], fixtures.copy()
    surest = max((habit.confirmed for habit in habits), default=0)
    for habit in habits:
        row, x, y = habit.sprite.find(view, taken)
        if row >= 0:
            taken[row] = True
            ahead = habit.sprite.ahead(view, x, y, habit.dx, habit.dy)
            found.append(Found(habit, row, x, y, ahead))
        elif habit.confirmed == surest:
            return []
    return found
