"""An action moves the same things as far as it did before, unless something is in their way."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numba import njit

from ....envs.arc3.actions import FIRST_CLICK, SIDE
from ....envs.arc3.steps import Frame
from ..motion import Body, box_of
from ..scenery import FREE, Scenery
from ..view import AREA, BOTTOM, COLOUR, HIDDEN, LEFT, LOOK, PLACE, RIGHT, TOP, Ints, Mask, View
from .guess import Experience, Guess, control
from .obstacles import Obstacles

ARROWS = {1: (0, -1), 2: (0, 1), 3: (-1, 0), 4: (1, 0)}
"""The directions that the official keys stand for. They are only a first guess."""
REMEMBERED = 6
MOST_BODIES = 8


@dataclass(frozen=True, eq=False)
class Habit:
    """How a body moves under one control, and how to find it again."""

    lead: Ints
    """(9,): its largest blob, as last seen."""
    margins: Ints
    """(4,): its box, less the lead's."""
    colours: int
    """A bit for each of its colours."""
    floor: int
    dx: int
    dy: int
    confirmed: int = 0
    """How often it has moved so. It is -1 if this is only presumed from another arrow."""


class Found(NamedTuple):
    """A habit's body in some view: its lead's row, (n,) its blobs, and the colours in its way."""

    habit: Habit
    row: int
    members: Mask
    ahead: int
    spot: tuple[int, int, int]

    @property
    def colour(self) -> int:
        return int(self.habit.lead[COLOUR])


class Drift:
    """Keeps each control's latest precedents: the sets of bodies that it has moved together."""

    def __init__(self, scenery: Scenery) -> None:
        self._scenery = scenery
        self._obstacles = Obstacles(scenery)
        self._precedents: dict[int, list[list[Habit]]] = {}

    def begin_level(self) -> None:
        self._obstacles.begin_level()
        self._precedents = {key: was for key, was in self._precedents.items() if key in ARROWS}

    def guess(self, view: View, action: int) -> Guess | None:
        found = self._expected(view, action)
        if not found:
            return None
        doubts = [
            self._obstacles.doubt(body.colour, body.ahead, body.spot, view)
            if action in ARROWS
            else 0
            for body in found
        ]
        moving = [body for body, doubt in zip(found, doubts, strict=True) if doubt is not None]
        if not moving:
            return Guess(view)
        shifts = np.zeros((len(view.blobs), 3), np.int64)
        for body in moving:
            shifts[body.members] = body.habit.dx, body.habit.dy, body.habit.floor
        pixels = _draw(view.pixels, view.labels, view.blobs, shifts, self._scenery.backdrop)
        return Guess(View(pixels), max(doubt or 0.0 for doubt in doubts))

    def learn(self, experience: Experience) -> None:
        before, action = experience.before, experience.action
        moved = {row: body for body in experience.bodies[:MOST_BODIES] for row in body.before}
        kept, expected = [], self._expected(before, action)
        for body in expected:
            habit, actual = body.habit, moved.get(body.row)
            if actual and (habit.confirmed < 2 or (actual.dx, actual.dy) == (habit.dx, habit.dy)):
                continue
            # A settled habit outlives one exception, such as a trap that throws the body back.
            moved = {row: other for row, other in moved.items() if other is not actual}
            kept += self._unmoved(body, experience, actual is not None)
        habits = [self._adopt(body, experience, expected) for body in dict.fromkeys(moved.values())]
        if habits or any(habit.confirmed >= 0 for habit in kept):
            self._remember(control(before, action), habits + kept)

    def _unmoved(self, body: Found, experience: Experience, thrown: bool) -> list[Habit]:
        """Blame something for a body's failing to move, and say what becomes of its habit."""
        habit = body.habit
        barred = self._obstacles.untried(body.colour, body.ahead)
        if habit.confirmed < 0 and not (barred or experience.lost):
            return [replace(habit, dx=0, dy=0, confirmed=0)]
        if experience.action in ARROWS:
            self._obstacles.stopped(body.colour, body.ahead, body.spot, experience.before)
        if thrown:
            return [replace(habit, confirmed=habit.confirmed if barred else 1)]
        return [habit] if barred or not experience.bodies else []

    def _adopt(self, body: Body, experience: Experience, expected: list[Found]) -> Habit:
        before, after = experience.before, experience.after
        lead = after.blobs[body.after[0]]
        members = np.zeros(len(before.blobs), bool)
        members[list(body.before)] = True
        ahead = _ahead(before.pixels, before.labels, before.blobs, members, body.dx, body.dy)
        spot = (int(before.blobs[body.before[0], PLACE]), body.dx, body.dy)
        self._obstacles.passed(int(lead[COLOUR]), ahead, spot)
        colours = sum(1 << colour for colour in set(after.blobs[list(body.after), COLOUR].tolist()))
        uncovered = after.pixels[members[before.labels] & (before.pixels != after.pixels)]
        counts = np.bincount(uncovered, minlength=HIDDEN + 1) * (~colours >> np.arange(17) & 1)
        again = (f.habit.confirmed for f in expected if f.spot == spot)
        margins = box_of(after, body.after) - lead[LEFT : BOTTOM + 1]
        confirmed = max(next(again, 0), 0) + 1
        return Habit(lead, margins, colours, int(counts.argmax()), body.dx, body.dy, confirmed)

    def _remember(self, name: int, habits: list[Habit]) -> None:
        others = [was for was in self._precedents.get(name, []) if _cast(was) != _cast(habits)]
        self._precedents.pop(name, None)
        self._precedents[name] = [habits, *others][:REMEMBERED]

    def _expected(self, view: View, action: int) -> list[Found]:
        """The latest precedent whose bodies are all here, or else one presumed, or a part of one."""
        precedents = self._precedents.get(control(view, action), [])
        if action in ARROWS:
            others = [key for key in reversed(self._precedents) if key in ARROWS and key != action]
        else:
            others = []
        partial: list[Found] = []
        for habits in precedents:
            if len(found := _find_all(view, habits)) == len(habits):
                return found
            partial = partial or found
        for key in others:
            habits = _presumed(self._precedents[key][0], ARROWS[key], ARROWS[action])
            if habits and len(found := _find_all(view, habits)) == len(habits):
                return found
        return partial if action in ARROWS or action >= FIRST_CLICK else []


def _cast(habits: list[Habit]) -> list[tuple[int, int]]:
    return sorted((habit.colours, int(habit.lead[AREA]) // 8) for habit in habits)


def _presumed(habits: list[Habit], known: tuple[int, int], wanted: tuple[int, int]) -> list[Habit]:
    """What one arrow should do, given what another does."""
    presumed = []
    for habit in habits:
        along = habit.dx * known[0] + habit.dy * known[1]
        if along and abs(along) == abs(habit.dx) + abs(habit.dy):
            opposite = known[0] * wanted[0] + known[1] * wanted[1] < 0
            step = along if opposite else abs(along)
            presumed.append(replace(habit, dx=wanted[0] * step, dy=wanted[1] * step, confirmed=-1))
    return presumed


def _find_all(view: View, habits: list[Habit]) -> list[Found]:
    found, taken = [], np.zeros(len(view.blobs), bool)
    for habit in habits:
        row, members = _find(view.blobs, habit.lead, habit.margins, habit.colours, taken)
        if row >= 0:
            ahead = _ahead(view.pixels, view.labels, view.blobs, members, habit.dx, habit.dy)
            spot = (int(view.blobs[row, PLACE]), habit.dx, habit.dy)
            found.append(Found(habit, row, members, ahead, spot))
    return found


@njit(cache=True)
def _find(blobs: Ints, lead: Ints, margins: Ints, colours: int, taken: Mask) -> tuple[int, Mask]:
    """The likest free blob that carries all of a body's colours, and its blobs, which are taken."""
    best, least, best_members = -1, 10**6, np.zeros(len(blobs), np.bool_)
    for row, blob in enumerate(blobs):
        if taken[row] or blob[COLOUR] != lead[COLOUR] or not 0.6 < blob[AREA] / lead[AREA] < 1.67:
            continue
        left, top, right, bottom = blob[LEFT : BOTTOM + 1] + margins
        members, present = np.zeros(len(blobs), np.bool_), 0
        for index, part in enumerate(blobs):
            inside = left <= part[LEFT] and top <= part[TOP]
            inside = inside and part[RIGHT] <= right and part[BOTTOM] <= bottom
            if inside and colours >> part[COLOUR] & 1 and not taken[index]:
                members[index], present = True, present | 1 << part[COLOUR]
        cost = abs(blob[LEFT] - lead[LEFT]) + abs(blob[TOP] - lead[TOP])
        cost += 40 * (blob[LOOK] != lead[LOOK]) + 4 * abs(blob[AREA] - lead[AREA])
        if present == colours and cost < least:
            best, least, best_members = row, cost, members
    taken |= best_members
    return best, best_members


@njit(cache=True)
def _ahead(pixels: Frame, labels: np.ndarray, blobs: Ints, members: Mask, dx: int, dy: int) -> int:
    """A bit for each colour that a body's edge would sweep over."""
    colours, steps = 0, max(abs(dx), abs(dy))
    for row in np.flatnonzero(members):
        for y in range(blobs[row, TOP], blobs[row, BOTTOM]):
            for x in range(blobs[row, LEFT], blobs[row, RIGHT]):
                for step in range(1, steps + 1 if labels[y, x] == row else 0):
                    u, v = x + dx * step // steps, y + dy * step // steps
                    if not (0 <= u < SIDE and 0 <= v < SIDE):
                        colours |= 1 << HIDDEN
                    elif members[labels[v, u]]:
                        break
                    else:
                        colours |= 1 << np.int64(pixels[v, u])
    return colours


@njit(cache=True)
def _draw(pixels: Frame, labels: np.ndarray, blobs: Ints, shifts: Ints, backdrop: Frame) -> Frame:
    """The frame with each blob moved by its row of (n, 3) `shifts`: dx, dy, and the floor's colour."""
    drawn = pixels.copy()
    for erasing in (True, False):
        for row in np.flatnonzero(shifts[:, 0] | shifts[:, 1]):
            dx, dy, floor = shifts[row]
            for y in range(blobs[row, TOP], blobs[row, BOTTOM]):
                for x in range(blobs[row, LEFT], blobs[row, RIGHT]):
                    if labels[y, x] != row:
                        continue
                    if erasing:
                        drawn[y, x] = floor if backdrop[y, x] == FREE else backdrop[y, x]
                    elif (
                        0 <= x + dx < SIDE
                        and 0 <= y + dy < SIDE
                        and pixels[y + dy, x + dx] != HIDDEN
                    ):
                        drawn[y + dy, x + dx] = pixels[y, x]
    return drawn
