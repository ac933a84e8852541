"""The forms of goal. Each speaks only of colours and looks, so that it holds on other levels too.

A goal's `measure` gives the function that says how far a view is from it, in about pixels, or None
if the level offers nothing for the goal to speak of.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numba import njit

from ....envs.arc3.actions import SIDE
from ....envs.arc3.steps import Frame
from ..scenery import Scenery
from ..view import AREA, BOTTOM, COLOUR, LEFT, LOOK, RIGHT, TOP, Ints, Mask, View

type Measure = Callable[[View], float]

MOST_POINTS = 48
FAR = float(SIDE)
ERRAND = 2 * FAR
"""What a thing left to collect adds to the distance: more than any way across the board."""
LARGEST_MARK = 200
"""More fixed pixels of one colour than this are decoration, not marks of where things belong."""
COLOUR_NAMES = (
    *("white", "silver", "grey", "slate", "charcoal", "black", "magenta", "pink"),
    *("red", "blue", "sky-blue", "yellow", "orange", "maroon", "green", "purple"),
)


class Goal(Protocol):
    """Hashable, and readable through `str`."""

    def measure(self, scenery: Scenery) -> Measure | None: ...

    def colours(self, scenery: Scenery) -> list[int]:
        """The colours whose positions matter to it."""
        ...


@dataclass(frozen=True)
class Cover:
    """Movers of one colour come to lie on, in or in line with all fixtures of another."""

    mover: int
    target: int
    look: int | None = None

    def measure(self, scenery: Scenery) -> Measure | None:
        blobs, own = scenery.first.blobs, self.mover == self.target
        still = scenery.pinned if own else scenery.fixed
        targets = still & (blobs[:, COLOUR] == self.target)
        if self.look is not None:
            targets &= blobs[:, LOOK] == self.look
        coloured = (scenery.fixed | scenery.loose) & (blobs[:, COLOUR] == self.mover)
        if not (own or (coloured & ~still).any()):
            still = still & ~coloured
        if not (targets.any() and ((coloured & ~still).any() or not own)):
            return None
        points, stationary = _points(scenery.first, targets), scenery.stationary(still)
        specks = bool(blobs[coloured & ~still, AREA].max(initial=0) < 4)
        covered = scenery.first.areas[self.mover] - blobs[targets, AREA].sum()

        def measure(view: View) -> float:
            distance = _chamfer(view.pixels, stationary, self.mover, points, specks)
            # A mover that lies on fixtures of its own colour shows only as missing pixels.
            merged = own and distance >= FAR and view.areas[self.mover] <= covered
            return 0.0 if merged else distance

        return measure

    def colours(self, scenery: Scenery) -> list[int]:
        return [self.mover]

    def __str__(self) -> str:
        which = "" if self.look is None else " of one shape"
        return f"bring {COLOUR_NAMES[self.mover]} onto the {COLOUR_NAMES[self.target]}{which}"


@dataclass(frozen=True)
class Sort:
    """Every mover comes to the fixtures of its own colour, except for the `ignored` colours."""

    ignored: frozenset[int] = frozenset()

    def measure(self, scenery: Scenery) -> Measure | None:
        parts = [Cover(colour, colour).measure(scenery) for colour in self.colours(scenery)]
        measures = [part for part in parts if part is not None]
        return (lambda view: sum(measure(view) for measure in measures)) if measures else None

    def colours(self, scenery: Scenery) -> list[int]:
        blobs, pinned = scenery.first.blobs, scenery.pinned
        marks = np.bincount(blobs[pinned, COLOUR], blobs[pinned, AREA], len(scenery.ground))
        moving = set(blobs[scenery.loose & ~pinned, COLOUR].tolist()) - self.ignored
        return sorted(colour for colour in moving if 0 < marks[colour] <= LARGEST_MARK)

    def __str__(self) -> str:
        return "bring each mover to the marks of its own colour"


@dataclass(frozen=True)
class Collect:
    """Things of a colour vanish as a mover reaches them. Two movers of one colour meet."""

    mover: int
    target: int

    def measure(self, scenery: Scenery) -> Measure | None:
        first = scenery.first
        targets = first.things & (first.blobs[:, COLOUR] == self.target)
        if self.mover == self.target:
            targets &= scenery.movers(first) & (first.blobs[:, AREA] > 3)
        if targets.sum() < 1 + (self.mover == self.target) or scenery.ground[self.target]:
            return None
        size = float(np.median(first.blobs[targets, AREA]))

        def measure(view: View) -> float:
            movers = scenery.movers(view) & (view.blobs[:, COLOUR] == self.mover)
            if not movers.any() and self.mover != self.target:
                return ERRAND * (1 + targets.sum())
            return _errand(view.blobs, movers, self.target, size) - ERRAND * (
                self.mover == self.target
            )

        return measure

    def colours(self, scenery: Scenery) -> list[int]:
        return [self.mover, self.target]

    def __str__(self) -> str:
        if self.mover == self.target:
            return f"make the {COLOUR_NAMES[self.mover]} movers meet"
        return f"reach every {COLOUR_NAMES[self.target]} thing with {COLOUR_NAMES[self.mover]}"


@dataclass(frozen=True)
class Clear:
    """A colour vanishes from the board."""

    colour: int

    def measure(self, scenery: Scenery) -> Measure | None:
        blobs = scenery.first.blobs
        areas = blobs[blobs[:, COLOUR] == self.colour, AREA]
        if not len(areas):
            return None
        size = float(np.clip(np.median(areas), 4, 64))
        return lambda view: 4 * np.count_nonzero(view.pixels == self.colour) / size

    def colours(self, scenery: Scenery) -> list[int]:
        return [self.colour]

    def __str__(self) -> str:
        return f"make the {COLOUR_NAMES[self.colour]} vanish"


def _points(view: View, rows: Mask) -> Ints:
    """(k, 2): the (y, x) of these blobs' pixels, thinned out evenly if they are many."""
    points = np.argwhere(rows[view.labels])
    chosen = np.linspace(0, len(points) - 1, min(len(points), MOST_POINTS)).round().astype(int)
    return np.ascontiguousarray(points[chosen])


@njit(cache=True)
def _chamfer(pixels: Frame, stationary: Frame, colour: int, points: Ints, specks: bool) -> float:
    """The mean distance from each point to the nearest pixel of a mover of `colour`, or `FAR`.

    A pixel with no neighbour of its colour counts only if the mover is one of such `specks`.
    """
    nearest = np.full(len(points), SIDE * SIDE)
    for y in range(SIDE):
        for x in range(SIDE):
            if pixels[y, x] != colour or stationary[y, x] == colour:
                continue
            if specks or _neighbours(pixels, x, y):
                for i in range(len(points)):
                    nearest[i] = min(nearest[i], (points[i, 0] - y) ** 2 + (points[i, 1] - x) ** 2)
    return np.sqrt(nearest).mean()


@njit(cache=True)
def _neighbours(pixels: Frame, x: int, y: int) -> int:
    count = -1
    for v in range(max(y - 1, 0), min(y + 2, SIDE)):
        for u in range(max(x - 1, 0), min(x + 2, SIDE)):
            count += pixels[v, u] == pixels[y, x]
    return count


@njit(cache=True)
def _errand(blobs: Ints, movers: Mask, colour: int, size: float) -> float:
    """`ERRAND` for each thing of `colour` that is left, and the way to the nearest."""
    left, nearest = 0.0, ERRAND
    for row in np.flatnonzero(blobs[:, COLOUR] == colour):
        left += blobs[row, AREA] / size
        for mover in np.flatnonzero(movers):
            if mover != row:
                offset = blobs[mover] - blobs[row]
                steps = abs(offset[LEFT] + offset[RIGHT]) + abs(offset[TOP] + offset[BOTTOM])
                nearest = min(nearest, steps / 2)
    return ERRAND * left + (nearest if nearest < ERRAND else 0.0)
