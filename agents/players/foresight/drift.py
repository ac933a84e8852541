"""An action moves the same things as far as it did before, unless something is in their way."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ....envs.arc3.steps import Frame
from ..backdrop import FREE
from ..motion import Body
from ..scenery import Scenery
from ..view import COLOUR, HIDDEN, LEFT, LOOK, TOP, Mask, View
from .guess import ARROWS, Experience, Guess, control
from .obstacles import Obstacles, Passage
from .patrol import Patrol, across
from .sprite import LEAST_MATCH, Sprite

REMEMBERED = 6
SMALLEST_LOAD = 4
MOST_BODIES = 8
SECOND_LOAD = FREE + 1
"""The bit that stands for a load behind a load, as if that were a colour."""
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
    load: tuple[Sprite, int, int] | None = None
    """What it would push, and where that is."""

    @property
    def way(self) -> tuple[int, int, tuple[int, ...]]:
        """What `Obstacles` needs to know of the move."""
        return self.habit.sprite.colour, self.ahead, (self.x, self.y, self.habit.dx, self.habit.dy)


class Drift:
    """Keeps each control's latest precedents: the sets of bodies that it has moved together."""

    cost = 1.1

    def __init__(self, scenery: Scenery) -> None:
        self._scenery = scenery
        self._obstacles = Obstacles(scenery)
        self._precedents: dict[int, list[list[Habit]]] = {}
        self._loads: dict[int, Sprite] = {}
        self._patrol = Patrol(scenery)
        self._linked = False
        """Whether an obstacle to one body has lately stopped them all."""

    def begin_level(self) -> None:
        self._obstacles.begin_level()
        self._patrol.begin_level()
        self._precedents = {key: was for key, was in self._precedents.items() if key in ARROWS}

    def guess(self, view: View, action: int) -> Guess | None:
        if not (found := self._expected(view, action)):
            return None
        passages = [self._judge(body, view, action) for body in found]
        moving = [body for body, passage in zip(found, passages, strict=True) if passage.open]
        doubt = max(passage.doubt for passage in passages)
        if not moving or (self._linked and len(moving) < len(found)):
            return Guess(view, doubt)
        pixels = view.pixels.copy()
        parts = [
            (body.habit, *part)
            for body in moving
            for part in ((body.habit.sprite, body.x, body.y), body.load)
            if part
        ]
        for _, sprite, x, y in parts:
            sprite.erase(pixels, self._scenery.backdrop.left_behind, x, y)
        for habit, sprite, x, y in parts:
            sprite.draw(pixels, x + habit.dx, y + habit.dy)
        if action in ARROWS:
            self._patrol.advance(view, pixels, moving[0].habit.sprite.floor)
        return Guess(View(pixels), doubt)

    def loses(self, view: View, action: int) -> bool:
        """Whether an arrow would steer into colours that have lost a life before."""
        if not (self._obstacles.deadly and action in ARROWS):
            return False
        return any(self._obstacles.kills(*body.way[:2]) for body in self._expected(view, action))

    def learn(self, experience: Experience) -> None:
        expected = self._expected(experience.before, experience.action)
        unexplained = (
            self._patrol.steered(experience) if experience.action in ARROWS else experience.bodies
        )[:MOST_BODIES]
        barred = [bool(self._obstacles.untried(*body.way[:2])) for body in expected]
        if any(barred) and not all(barred) and not experience.lost:
            self._linked = not unexplained
        habits = []
        for body in expected:
            if experience.action in ARROWS and self._patrol.roams(body.habit.sprite.colour):
                continue
            actual = next((other for other in unexplained if body.row in other.before), None)
            if _came_true(body, actual, experience):
                self._obstacles.passed(*body.way)
                self._obstacles.entered(body.ahead, experience.before, experience.after)
                load = _load_of(body, unexplained, experience)
                if load is not None and len(load.cells) >= SMALLEST_LOAD:
                    self._loads[load.colours] = load
                    unexplained = [
                        b for b in unexplained if (b.dx, b.dy) != (body.habit.dx, body.habit.dy)
                    ]
                habits.append(_confirm(body.habit, None if load else actual, experience))
                unexplained = [
                    other
                    for other in unexplained
                    if not _overlaps(
                        body.habit.sprite, body.x, body.y, experience.before, other.before[0]
                    )
                ]
            elif (
                actual is None
                or body.habit.confirmed >= SETTLED
                or across(actual, experience.action)
            ):
                # A settled habit outlives one exception, such as a trap that throws the body back.
                unexplained = [other for other in unexplained if other is not actual]
                if self._linked and any(barred) and not self._obstacles.untried(*body.way[:2]):
                    habits.append(body.habit)
                else:
                    habits += self._excuse(body, experience, actual is not None)
        habits += [self._adopt(body, experience) for body in unexplained]
        if any(habit.confirmed != PRESUMED for habit in habits):
            self._remember(control(experience.before, experience.action), habits)

    def _judge(self, body: Found, view: View, action: int) -> Passage:
        if action in ARROWS:
            return self._obstacles.judge(*body.way, view)
        return Passage(not body.ahead >> HIDDEN & 1, 0.0)

    def _excuse(self, body: Found, experience: Experience, thrown: bool) -> list[Habit]:
        """Blame something for a body's failing to move, and say what becomes of its habit."""
        habit = body.habit
        barred = self._obstacles.untried(*body.way[:2])
        if habit.confirmed == PRESUMED and not (barred or experience.lost):
            return [replace(habit, dx=0, dy=0, confirmed=0)]
        if experience.action in ARROWS:
            if experience.lost and self._patrol.present:
                self._obstacles.risked(body.way[2])
            elif experience.lost:
                self._obstacles.killed(*body.way, experience.before)
            else:
                self._obstacles.stopped(*body.way, experience.before)
        if thrown:
            return (
                [replace(habit, confirmed=1)]
                if not barred and len(experience.bodies) == 1
                else [habit]
            )
        return [habit] if barred or not experience.bodies else []

    def _adopt(self, body: Body, experience: Experience) -> Habit:
        habit = Habit(Sprite.of(body, experience.before, experience.after), body.dx, body.dy)
        x, y = habit.sprite.lead[LEFT] - body.dx, habit.sprite.lead[TOP] - body.dy
        ahead = habit.sprite.ahead(experience.before, x, y, body.dx, body.dy)
        if experience.action in ARROWS and not across(body, experience.action):
            self._obstacles.passed(*Found(habit, body.before[0], x, y, ahead).way)
        return habit

    def _remember(self, name: int, habits: list[Habit]) -> None:
        others = [was for was in self._precedents.pop(name, []) if _cast(was) != _cast(habits)]
        self._precedents[name] = [habits, *others][:REMEMBERED]

    def _expected(self, view: View, action: int) -> list[Found]:
        """The latest precedent whose bodies are here, or else one presumed from another arrow."""
        precedents = self._precedents.get(control(view, action), [])
        if not (precedents or action in ARROWS):
            return []
        fixtures = self._scenery.fixtures(view)
        for habits in precedents:
            if found := _find_all(view, habits, fixtures):
                return [self._laden(body, view) for body in found]
        for key in reversed(self._precedents) if action in ARROWS else ():
            for habits in self._precedents[key][:2] if key in ARROWS and key != action else ():
                if found := _find_all(
                    view, _presumed(habits, ARROWS[key], ARROWS[action]), fixtures
                ):
                    return [self._laden(body, view) for body in found]
        return []

    def _laden(self, body: Found, view: View) -> Found:
        """The body with what it would push, whose way must be clear too."""
        habit = body.habit
        for load in self._loads.values():
            if not (body.ahead >> load.colour & 1 and load.colour != habit.sprite.colour):
                continue
            if at := load.struck(view, habit.sprite, body.x + habit.dx, body.y + habit.dy):
                ahead = load.ahead(view, *at, habit.dx, habit.dy) & ~habit.sprite.colours
                if ahead >> load.colour & 1 and ahead & load.colours == load.colours:
                    beyond = load.struck(
                        View(_without(view, load, at)), load, at[0] + habit.dx, at[1] + habit.dy
                    )
                    ahead |= bool(beyond) << SECOND_LOAD
                return body._replace(ahead=body.ahead | ahead, load=(load, *at))
        return body


def _without(view: View, sprite: Sprite, at: tuple[int, int]) -> Frame:
    pixels = view.pixels.copy()
    sprite.erase(pixels, np.full_like(pixels, FREE), *at)
    return pixels


def _load_of(body: Found, bodies: list[Body], experience: Experience) -> Sprite | None:
    """What lay in a body's way and moved as it did."""
    habit, before, after = body.habit, experience.before, experience.after
    for other in bodies:
        old = tuple(
            row for row in other.before if not _overlaps(habit.sprite, body.x, body.y, before, row)
        )
        new = tuple(
            row
            for row in other.after
            if not _overlaps(habit.sprite, body.x + habit.dx, body.y + habit.dy, after, row)
        )
        if (
            (other.dx, other.dy) == (habit.dx, habit.dy)
            and old
            and new
            and body.ahead >> before.blobs[old[0], COLOUR] & 1
        ):
            return Sprite.of(Body(old, new, habit.dx, habit.dy), before, after)
    return None


def _came_true(body: Found, actual: Body | None, experience: Experience) -> bool:
    habit, x, y = body.habit, body.x, body.y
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


def _overlaps(sprite: Sprite, x: int, y: int, view: View, row: int) -> bool:
    """Whether a blob is mostly a piece of the sprite there."""
    drawn = np.full_like(view.pixels, FREE)
    sprite.draw(drawn, x, y)
    return bool(np.mean(drawn[view.labels == row] != FREE) > 0.5)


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


def _find_all(view: View, habits: list[Habit], fixtures: Mask) -> list[Found]:
    """The bodies of a precedent, or none if one of its best confirmed is not here."""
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
