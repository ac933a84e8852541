"""An action moves the same things as far as it did before, unless something is in their way."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ....envs.arc3.actions import SIDE
from ..motion import Body
from ..scenery import Scenery
from ..view import BOTTOM, LEFT, LOOK, RIGHT, TOP, View
from .guess import Experience, Guess, control
from .obstacles import Obstacles
from .sprite import LEAST_MATCH, Sprite

ARROWS = {1: (0, -1), 2: (0, 1), 3: (-1, 0), 4: (1, 0)}
"""The directions that the official keys stand for. They are only a first guess."""
REMEMBERED = 6
MOST_BODIES = 8
PRESUMED, SETTLED = -1, 2


@dataclass(frozen=True, eq=False)
class Habit:
    """How a body moves under one control."""

    sprite: Sprite
    dx: int
    dy: int
    confirmed: int = 1
    """How often it has moved so, or `PRESUMED` from what another arrow does."""


class Found(NamedTuple):
    """A habit's body in some view: its lead's row, its position, and the colours in its way."""

    habit: Habit
    row: int
    x: int
    y: int
    ahead: int

    @property
    def way(self) -> tuple[int, int, tuple[int, ...]]:
        """What `Obstacles` needs to know of the move."""
        return self.habit.sprite.colour, self.ahead, (self.x, self.y, self.habit.dx, self.habit.dy)


class Drift:
    """Keeps each control's latest precedents: the sets of bodies that it has moved together."""

    cost = 0.7

    def __init__(self, scenery: Scenery) -> None:
        self._scenery = scenery
        self._obstacles = Obstacles(scenery)
        self._precedents: dict[int, list[list[Habit]]] = {}
        self._linked = False
        """Whether an obstacle to one body has lately stopped them all."""

    def begin_level(self) -> None:
        self._obstacles.begin_level()
        self._precedents = {key: was for key, was in self._precedents.items() if key in ARROWS}

    def guess(self, view: View, action: int) -> Guess | None:
        if not (found := self._expected(view, action)):
            return None
        doubts = [self._doubt(body, view, action) for body in found]
        moving = [body for body, doubt in zip(found, doubts, strict=True) if doubt is not None]
        if not moving or (self._linked and len(moving) < len(found)):
            return Guess(view)
        pixels = view.pixels.copy()
        for habit, _, x, y, _ in moving:
            habit.sprite.erase(pixels, self._scenery.backdrop, x, y)
        for habit, _, x, y, _ in moving:
            habit.sprite.draw(pixels, x + habit.dx, y + habit.dy)
        return Guess(View(pixels), max(doubt or 0.0 for doubt in doubts))

    def learn(self, experience: Experience) -> None:
        expected = self._expected(experience.before, experience.action)
        unexplained = experience.bodies[:MOST_BODIES]
        barred = [bool(self._obstacles.untried(*body.way[:2])) for body in expected]
        if any(barred) and not all(barred) and not experience.lost:
            self._linked = not unexplained
        habits = []
        for body in expected:
            actual = next((other for other in unexplained if body.row in other.before), None)
            if _came_true(body, actual, experience):
                self._obstacles.passed(*body.way)
                habits.append(_confirm(body.habit, actual, experience))
                unexplained = [
                    other for other in unexplained if not _part_of(other, body, experience.before)
                ]
            elif actual is None or body.habit.confirmed >= SETTLED:
                # A settled habit outlives one exception, such as a trap that throws the body back.
                unexplained = [other for other in unexplained if other is not actual]
                if self._linked and any(barred) and not self._obstacles.untried(*body.way[:2]):
                    habits.append(body.habit)
                else:
                    habits += self._excuse(body, experience, actual is not None)
        habits += [self._adopt(body, experience) for body in unexplained]
        if any(habit.confirmed != PRESUMED for habit in habits):
            self._remember(control(experience.before, experience.action), habits)

    def _doubt(self, body: Found, view: View, action: int) -> float | None:
        lead = body.habit.sprite.lead
        x = body.x + body.habit.dx + (lead[RIGHT] - lead[LEFT]) // 2
        y = body.y + body.habit.dy + (lead[BOTTOM] - lead[TOP]) // 2
        if not (0 <= x < SIDE and 0 <= y < SIDE):
            return None
        return self._obstacles.doubt(*body.way, view) if action in ARROWS else 0.0

    def _excuse(self, body: Found, experience: Experience, thrown: bool) -> list[Habit]:
        """Blame something for a body's failing to move, and say what becomes of its habit."""
        habit = body.habit
        barred = self._obstacles.untried(*body.way[:2])
        if habit.confirmed == PRESUMED and not (barred or experience.lost):
            return [replace(habit, dx=0, dy=0, confirmed=0)]
        if experience.action in ARROWS:
            self._obstacles.stopped(*body.way, experience.before)
        if thrown:
            return [replace(habit, confirmed=habit.confirmed if barred else 1)]
        return [habit] if barred or not experience.bodies else []

    def _adopt(self, body: Body, experience: Experience) -> Habit:
        habit = Habit(Sprite.of(body, experience.before, experience.after), body.dx, body.dy)
        x, y = habit.sprite.lead[LEFT] - body.dx, habit.sprite.lead[TOP] - body.dy
        ahead = habit.sprite.ahead(experience.before, x, y, body.dx, body.dy)
        self._obstacles.passed(*Found(habit, body.before[0], x, y, ahead).way)
        return habit

    def _remember(self, name: int, habits: list[Habit]) -> None:
        others = [was for was in self._precedents.pop(name, []) if _cast(was) != _cast(habits)]
        self._precedents[name] = [habits, *others][:REMEMBERED]

    def _expected(self, view: View, action: int) -> list[Found]:
        """The latest precedent whose bodies are here, or else one presumed from another arrow."""
        precedents = self._precedents.get(control(view, action), [])
        for habits in precedents:
            if found := _find_all(view, habits):
                return found
        for key in reversed(self._precedents) if action in ARROWS else ():
            for habits in self._precedents[key][:2] if key in ARROWS and key != action else ():
                if found := _find_all(view, _presumed(habits, ARROWS[key], ARROWS[action])):
                    return found
        return []


def _came_true(body: Found, actual: Body | None, experience: Experience) -> bool:
    habit, _, x, y, _ = body
    if actual is not None and (actual.dx, actual.dy) == (habit.dx, habit.dy):
        return True
    there = habit.sprite.match(experience.after, x + habit.dx, y + habit.dy)
    return there >= LEAST_MATCH and there > habit.sprite.match(experience.after, x, y)


def _confirm(habit: Habit, actual: Body | None, experience: Experience) -> Habit:
    """The habit with one more success, and with a fresh picture if a whole one was seen."""
    sprite, confirmed = habit.sprite, max(habit.confirmed, 0) + 1
    if actual is not None and (actual.dx, actual.dy) == (habit.dx, habit.dy):
        fresh = Sprite.of(actual, experience.before, experience.after)
        steady = experience.before.blobs[actual.before[0], LOOK] == fresh.lead[LOOK]
        if len(fresh.cells) == len(sprite.cells) or (
            steady and len(fresh.cells) > len(sprite.cells)
        ):
            sprite = fresh
    return Habit(sprite, habit.dx, habit.dy, confirmed)


def _part_of(other: Body, body: Found, view: View) -> bool:
    """Whether what seemed to move is mostly a piece of `body`."""
    drawn = np.full_like(view.pixels, 255)
    body.habit.sprite.draw(drawn, body.x, body.y)
    return bool(np.mean(drawn[view.labels == other.before[0]] != 255) > 0.5)


def _cast(habits: list[Habit]) -> list[tuple[int, int]]:
    return sorted((habit.sprite.colours, len(habit.sprite.cells) // 8) for habit in habits)


def _presumed(habits: list[Habit], known: tuple[int, int], wanted: tuple[int, int]) -> list[Habit]:
    """What one arrow should do, given what another does."""
    presumed = []
    for habit in habits:
        along = habit.dx * known[0] + habit.dy * known[1]
        if along and abs(along) == abs(habit.dx) + abs(habit.dy):
            opposite = known[0] * wanted[0] + known[1] * wanted[1] < 0
            step = along if opposite else abs(along)
            presumed.append(Habit(habit.sprite, wanted[0] * step, wanted[1] * step, PRESUMED))
    return presumed


def _find_all(view: View, habits: list[Habit]) -> list[Found]:
    """The bodies of a precedent, or none if one of its best confirmed is not here."""
    found, taken = [], np.zeros(len(view.blobs), bool)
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
