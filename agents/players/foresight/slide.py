"""An arrow sends a thing on, stride by stride, until something stops it."""

from math import gcd
from typing import NamedTuple

import numpy as np
from numba import njit

from ....envs.arc3.actions import SIDE
from ....envs.arc3.steps import Frame
from ..view import AREA, HIDDEN, LEFT, LOOK, TOP, Ints, View
from .guess import ARROWS, Experience, Guess
from .obstacles import UNTRIED_DOUBT

EDGE = 1 << HIDDEN
NO_LOOK = -1


class Course(NamedTuple):
    """The slider's (k, 2) pixels, one (2,) stride, how many are clear, and the colours beyond."""

    cells: Ints
    step: Ints
    strides: int
    obstacle: int


class Slide:
    """Knows the slider by a blob that only it has, so that it may be of any colour otherwise."""

    cost = 0.6

    def __init__(self) -> None:
        self._marks: set[int] = set()
        """The looks that have been part of everything that slid."""
        self._adopt(NO_LOOK)

    def begin_level(self) -> None:
        """What slides, and over what, is the same on every level."""

    def learn(self, experience: Experience) -> None:
        if experience.action not in ARROWS:
            return
        if experience.lost:
            if course := self._course(experience.before, experience.action):
                self._deadly |= course.obstacle & ~self._stoppers
            return
        before, (dx, dy) = experience.before, ARROWS[experience.action]
        if experience.steered:
            self._recognise(experience)
        start, end = _place(before, self._mark), _place(experience.after, self._mark)
        if start is None or end is None:
            return
        length = int((end - start) @ (dx, dy))
        if length < 0 or (end - start != (length * dx, length * dy)).any():
            return
        if length:
            self._lengths.add(length)
        if stride := gcd(*self._lengths):
            way = _way(before.pixels, self._cells + start, stride * dx, stride * dy).tolist()
            for colours in way[: length // stride]:
                self._passed |= colours & ~EDGE
            for colours in way[length // stride :][:1]:
                self._stoppers = (self._stoppers | colours) & ~self._passed

    def guess(self, view: View, action: int) -> Guess | None:
        if (course := self._course(view, action)) is None:
            return None
        untried = not course.obstacle & self._stoppers
        end, pixels = course.cells + (course.strides + untried) * course.step, view.pixels.copy()
        pixels.T[*course.cells.T] = self._floor
        pixels.T[*end.T] = view.pixels.T[*course.cells.T]
        return Guess(View(pixels), UNTRIED_DOUBT * untried)

    def risk(self, view: View, action: int) -> float:
        """1 if the slide would end at a colour that has lost a life, and else 0."""
        course = self._course(view, action) if self._deadly else None
        return float(course is not None and bool(course.obstacle & self._deadly))

    def _course(self, view: View, action: int) -> Course | None:
        if len(self._lengths) < 2 or action not in ARROWS:
            return None
        if (start := _place(view, self._mark)) is None:
            return None
        cells, step = self._cells + start, gcd(*self._lengths) * np.array(ARROWS[action])
        if cells.min() < 0 or cells.max() >= SIDE:
            return None
        strange = _way(view.pixels, cells, *step) & ~self._passed
        strides = int(np.flatnonzero(strange)[0])
        return Course(cells, step, strides, int(strange[strides]))

    def _adopt(self, mark: int) -> None:
        self._mark, self._floor = mark, 0
        self._cells: Ints = np.zeros((0, 2), np.int64)
        """(k, 2): the x and y of the slider's pixels, from its mark."""
        self._lengths: set[int] = set()
        self._passed, self._stoppers, self._deadly = 0, EDGE, 0
        """Sets of colours, as bit masks."""

    def _recognise(self, experience: Experience) -> None:
        before, after, rows = experience.before, experience.after, experience.bodies[0].before
        areas = {
            look: area
            for look, area in before.blobs[list(rows)][:, [LOOK, AREA]].tolist()
            if before.only(look) is not None and after.only(look) is not None
        }
        self._marks = self._marks & areas.keys() or set(areas)
        if self._marks and self._mark not in self._marks:
            self._adopt(min(sorted(self._marks), key=areas.__getitem__))
        body, place = before.covered_by(rows), _place(before, self._mark)
        if place is not None and self._mark in areas and body.sum() >= len(self._cells):
            self._cells = np.argwhere(body.T) - place
            self._floor = int(np.bincount(after.pixels[body]).argmax())


def _place(view: View, look: int) -> Ints | None:
    """(2,): the x and y of the only blob of a look."""
    row = view.only(look)
    return None if row is None else view.blobs[row, LEFT : TOP + 1]


@njit(cache=True)
def _way(pixels: Frame, cells: Ints, dx: int, dy: int) -> Ints:
    """For each stride ahead, a bit for each colour that the cells would cover. The edge is last."""
    own = np.zeros((SIDE, SIDE), np.bool_)
    for x, y in cells:
        if 0 <= x < SIDE and 0 <= y < SIDE:
            own[y, x] = True
    way = np.zeros(SIDE // max(abs(dx), abs(dy)) + 1, np.int64)
    for stride in range(len(way)):
        for x, y in cells:
            u, v = x + (stride + 1) * dx, y + (stride + 1) * dy
            if not (0 <= u < SIDE and 0 <= v < SIDE):
                way[stride] |= EDGE
            elif not own[v, u]:
                way[stride] |= 1 << pixels[v, u]
    return way
