"""How well one displacement of one entity explains the next picture."""

from typing import NamedTuple

import numpy as np

from ..compiled import inner, kernel
from ..frames import COLOUR_COUNT, SIDE, Frame, Ints
from . import columns as c
from .layers import Vector, ground_colour

SAME, CHANGED, VACATED, ENTERED = range(4)
"""What is known of each pixel: the last two are explained by a move that is already chosen."""

NO_FIT = -1e9
TINY = 4
"""Smaller entities turn up by chance wherever much changes."""


class Evidence(NamedTuple):
    """The two pictures, the marks, the (y, x) of `CHANGED` pixels and the vectors chosen so far."""

    before: Frame
    after: Frame
    marks: Ints
    changed: Ints
    chosen: Ints
    heading: Vector


class Figure(NamedTuple):
    """An entity's row, cells and (height, width) footprint, and the colour that it stands on."""

    row: Ints
    cells: Ints
    footprint: Ints
    floor: int


@inner
def _owns(own: Ints, x: int, y: int) -> bool:
    return 0 <= x < own.shape[1] and 0 <= y < own.shape[0] and own[y, x] != 0


@inner
def _arrival(
    figure: Figure, dx: int, dy: int, seen: Evidence, spare: int
) -> tuple[int, int, int, int, int, int]:
    """Destination pixels that are: right, of those new, of those on a place just vacated; in
    another of the figure's colours, of those new; and plainly wrong, which stops past `spare`."""
    row, cells, own, floor = figure
    after, marks = seen.after, seen.marks
    exact = new = following = near = near_new = wrong = 0
    for i in range(len(cells)):
        x, y = row[c.X] + cells[i, 0] + dx, row[c.Y] + cells[i, 1] + dy
        if not (0 <= x < SIDE and 0 <= y < SIDE) or marks[y, x] == ENTERED:
            continue
        colour, mark = after[y, x], marks[y, x]
        was_own = _owns(own, x - row[c.X], y - row[c.Y])
        if colour == cells[i, 2]:
            exact, new, following = (
                exact + 1,
                new + (mark == CHANGED),
                following + (mark == VACATED),
            )
        elif row[c.COLOURS] >> colour & 1 and (mark != SAME or was_own):
            near, near_new = near + 1, near_new + (mark == CHANGED)
        elif colour == floor or (mark != SAME and not was_own):
            wrong += 1
            if wrong > spare:
                break
    return exact, new, following, near, near_new, wrong


@inner
def _departure(figure: Figure, dx: int, dy: int, seen: Evidence) -> tuple[int, int]:
    """Pixels left behind that changed, and those that still show the figure."""
    row, cells, own, _ = figure
    cleared = lingering = 0
    for i in range(len(cells)):
        x, y = row[c.X] + cells[i, 0], row[c.Y] + cells[i, 1]
        if 0 <= x < SIDE and 0 <= y < SIDE and not _owns(own, cells[i, 0] - dx, cells[i, 1] - dy):
            cleared += seen.marks[y, x] == CHANGED
            lingering += seen.marks[y, x] == SAME and seen.after[y, x] == cells[i, 2]
    return cleared, lingering


@inner
def _same_colours(figure: Figure, dx: int, dy: int, after: Frame) -> bool:
    """Whether the destination has the figure's histogram, as when a sprite turns as it moves."""
    row, cells, _, _ = figure
    balance = np.zeros(COLOUR_COUNT, np.int32)
    for i in range(len(cells)):
        x, y = row[c.X] + cells[i, 0] + dx, row[c.Y] + cells[i, 1] + dy
        if not (0 <= x < SIDE and 0 <= y < SIDE):
            return False
        balance[cells[i, 2]] += 1
        balance[after[y, x]] -= 1
    return not balance.any()


@inner
def _embedded(figure: Figure, dx: int, dy: int, after: Frame) -> int:
    """How many cells would run on, in their own colour, past the destination's outline."""
    row, cells, own, _ = figure
    count = 0
    for i in range(len(cells)):
        for u, v in ((1, 0), (-1, 0), (0, 1), (0, -1)):
            x, y = row[c.X] + cells[i, 0] + dx + u, row[c.Y] + cells[i, 1] + dy + v
            if 0 <= x < SIDE and 0 <= y < SIDE and not _owns(own, cells[i, 0] + u, cells[i, 1] + v):
                count += after[y, x] == cells[i, 2]
    return count


@inner
def _fit(figure: Figure, dx: int, dy: int, seen: Evidence, shared: bool) -> float:
    """About the number of changed pixels explained. `shared` says that others move likewise."""
    area, kind = len(figure.cells), figure.row[c.KIND]
    known = kind == c.MOVER
    steered = (dx != 0 or dy != 0) and (np.sign(dx), np.sign(dy)) == seen.heading
    spare = area // 5 if known and steered else area // 16
    exact, new, following, near, near_new, wrong = _arrival(figure, dx, dy, seen, spare)
    if wrong > spare:
        return NO_FIT
    if steered or shared:
        turned = near > 0 and exact + near == area and _same_colours(figure, dx, dy, seen.after)
        enough = turned or (exact >= area * 0.35 if known else exact >= area * 0.7 and not near)
    else:
        enough = kind != c.PART and exact >= area * (0.6 if known else 0.9) and not near
        enough = enough and _embedded(figure, dx, dy, seen.after) <= area // 16
    if area < TINY and not shared:
        enough = enough and len(seen.changed) <= 4 * TINY
    if not enough:
        return NO_FIT
    cleared, lingering = _departure(figure, dx, dy, seen)
    gained = new + 0.8 * near_new + 0.5 * following * shared
    leaves = cleared > 0 if lingering else True
    if not (leaves and (gained or (shared and cleared))):
        return NO_FIT
    if lingering and not (steered or shared or known):
        return NO_FIT
    unseen = area - exact - near - wrong
    return gained + cleared - wrong - 0.6 * lingering - 0.2 * unseen + 0.4 * steered + 0.2 * known


@inner
def _turning(figure: Figure, seen: Evidence) -> float:
    """The score of a sprite that stays where it is, and only rearranges its colours."""
    area, kind = len(figure.cells), figure.row[c.KIND]
    # A literal 0 would have numba compile `_arrival` a second time.
    still = area - area
    exact, _, _, near, near_new, _ = _arrival(figure, still, still, seen, area)
    square = figure.row[c.WIDTH] == figure.row[c.HEIGHT] and area <= 64
    if exact + near == area and (kind == c.MOVER or (square and 2 * near >= area)):
        return near_new + 1.0 if near_new else NO_FIT
    return NO_FIT


@inner
def _candidates(figure: Figure, seen: Evidence) -> Ints:
    """Displacements that are already chosen, or take an outermost cell to a changed pixel."""
    row, cells, _, _ = figure
    count = len(seen.chosen)
    found = np.empty((count + 9 * len(seen.changed), 2), np.int64)
    tried = np.zeros((4 * SIDE, 4 * SIDE), np.bool_)
    for i in range(count):
        found[i, 0], found[i, 1] = seen.chosen[i, 0], seen.chosen[i, 1]
    for way in range(9):
        wx, wy, far = way % 3 - 1, way // 3 - 1, 0
        for i in range(len(cells)):
            if wx * (cells[i, 0] - cells[far, 0]) + wy * (cells[i, 1] - cells[far, 1]) > 0:
                far = i
        for i in range(len(seen.changed)):
            y, x = seen.changed[i, 0], seen.changed[i, 1]
            dx, dy = x - row[c.X] - cells[far, 0], y - row[c.Y] - cells[far, 1]
            own_colour = row[c.COLOURS] >> seen.after[y, x] & 1
            if own_colour and not tried[dy & 255, dx & 255] and (dx or dy):
                tried[dy & 255, dx & 255] = True
                found[count, 0], found[count, 1] = dx, dy
                count += 1
    return found[:count]


@kernel
def best_move(row: Ints, cells: Ints, seen: Evidence) -> tuple[float, int, int]:
    """The score and vector of an entity's best displacement; (0, 0) for turning in place."""
    own = np.zeros((row[c.HEIGHT], row[c.WIDTH]), np.int8)
    for i in range(len(cells)):
        own[cells[i, 1], cells[i, 0]] = 1
    floor = ground_colour(
        seen.before, row[c.X], row[c.Y], row[c.WIDTH], row[c.HEIGHT], row[c.COLOURS], 0
    )
    figure = Figure(row, cells, own, floor)
    best, best_x, best_y = _turning(figure, seen), 0, 0
    found = _candidates(figure, seen)
    speed = abs(row[c.VELOCITY_X]) + abs(row[c.VELOCITY_Y])
    for i in range(len(found)):
        dx, dy, shared = found[i, 0], found[i, 1], i < len(seen.chosen)
        distance = abs(dx) + abs(dy)
        score = _fit(figure, dx, dy, seen, shared)
        score += 0.5 * shared + 0.5 * (distance == speed) - distance / 256
        score += 0.45 * (dx == row[c.HOME_X] and dy == row[c.HOME_Y])
        if score > best:
            best, best_x, best_y = score, dx, dy
    return best, best_x, best_y
