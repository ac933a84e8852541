"""Find which entities moved between a scene and the next picture, and by how much.

Moves are chosen greedily by the changed pixels that they account for. Whatever they leave
unexplained is repainting.
"""

import numpy as np

from ..compiled import kernel
from ..frames import SIDE, Frame, Ints, on_frame, places
from . import columns as c
from .layers import Moves, Vector
from .matching import CHANGED, ENTERED, NO_FIT, VACATED, Evidence, best_move
from .scene import Scene

MOST_MOVES = 12
FLOOR_TILES = 6
MOST_CHANGED_PIXELS = 1400
"""A transition that changes more is a cut to another picture, in which nothing is tracked."""


@kernel
def _disturbed(rows: Ints, cells: Ints, before: Frame, after: Frame) -> Ints:
    """How many of each figure's visible pixels have changed."""
    counts = np.zeros(len(rows), np.int32)
    for r in range(len(rows)):
        if rows[r, c.AREA] <= c.LARGEST_FIGURE:
            for i in range(rows[r, c.START], rows[r, c.START] + rows[r, c.AREA]):
                x, y = rows[r, c.X] + cells[i, 0], rows[r, c.Y] + cells[i, 1]
                if 0 <= x < SIDE and 0 <= y < SIDE and before[y, x] == cells[i, 2] != after[y, x]:
                    counts[r] += 1
    return counts


def _is_recolouring(scene: Scene, row: int, vector: Vector, after: Frame, arrow: bool) -> bool:
    """Whether an entity that seems to have jumped is still there, in other colours.

    It has really gone if it leaves its known backdrop or the colour around it or, under an arrow
    key, one more tile of a floor on which it was the odd one out.
    """
    rows = scene.entities.rows
    xs, ys, _ = on_frame(*scene.pixels(row))
    vacated = ~np.isin(places(xs, ys), places(xs + vector[0], ys + vector[1]))
    xs, ys = xs[vacated], ys[vacated]
    left = after[ys, xs]
    if rows[row, c.LAYER]:
        return bool((left != scene.backdrop[ys, xs]).all() and left.min() == left.max())
    x, y, width, height = rows[row, : c.AREA].tolist()
    colour = np.bincount(left).argmax()
    shows = after == colour
    inside = np.count_nonzero(shows[y : y + height, x : x + width])
    grown = shows[max(y - 1, 0) : y + height + 1, max(x - 1, 0) : x + width + 1]
    if np.count_nonzero(grown) > inside + 1:
        return False
    twins = rows[rows[:, c.SHAPE] == rows[row, c.SHAPE]]
    odd = arrow and np.count_nonzero(twins[:, c.LOOK] == rows[row, c.LOOK]) <= 2
    return not (odd and np.count_nonzero(twins[:, c.COLOURS] == 1 << colour) >= FLOOR_TILES)


def _is_train(row: Ints, vector: Vector) -> bool:
    """Whether a group is a line of things, each of which steps into the next one's place."""
    length, breadth = row[[c.WIDTH, c.HEIGHT] if vector[0] else [c.HEIGHT, c.WIDTH]]
    return row[c.KIND] == c.GROUP and breadth <= abs(vector[0] + vector[1]) < length


def _mark(marks: Ints, xs: Ints, ys: Ints, mark: int) -> None:
    xs, ys = on_frame(xs, ys)
    marks[ys, xs] = np.maximum(marks[ys, xs], mark)


def overlapping(scene: Scene, row: int) -> set[int]:
    """The rows of the same layer that share pixels with this one, itself included."""
    rows = scene.entities.rows
    near = scene.meeting(*rows[row, : c.AREA].tolist())
    near &= (rows[:, c.LAYER] == rows[row, c.LAYER]) & (rows[:, c.AREA] <= c.LARGEST_FIGURE)

    def pixels(row: int) -> list[int]:
        return places(*scene.pixels(row)[:2]).tolist()

    own = set(pixels(row))
    return {other for other in np.flatnonzero(near).tolist() if not own.isdisjoint(pixels(other))}


def track(scene: Scene, after: Frame, heading: Vector) -> Moves:
    """The moves that best explain how the scene's board became `after`."""
    marks = (scene.board != after).astype(np.int8)
    if not 0 < np.count_nonzero(marks) <= MOST_CHANGED_PIXELS:
        return {}
    rows, cells = scene.entities
    pending = set(np.flatnonzero(_disturbed(rows, cells, scene.board, after)).tolist())
    moves: dict[int, Vector] = {}

    def best(row: int) -> tuple[float, int, Vector]:
        own = cells[rows[row, c.START] : rows[row, c.START] + rows[row, c.AREA]]
        score, dx, dy = best_move(rows[row], own, seen)
        steered = (np.sign(dx), np.sign(dy)) == heading
        if not (dx or dy) or (not steered and (dx, dy) in moves.values()):
            return score, row, (dx, dy)
        if steered:
            misread = _is_train(rows[row], (dx, dy))
        else:
            misread = _is_recolouring(scene, row, (dx, dy), after, any(heading))
        score = NO_FIT if misread else score
        return score, row, (dx, dy)

    while pending and len(moves) < MOST_MOVES:
        changed = np.ascontiguousarray(np.argwhere(marks == CHANGED))
        chosen = np.array(sorted(set(moves.values())), np.int64).reshape(-1, 2)
        seen = Evidence(scene.board, after, marks, changed, chosen, heading)
        score, row, (dx, dy) = max(map(best, pending))
        if score < 0.9:
            break
        pending -= overlapping(scene, row)
        xs, ys, _ = scene.pixels(row)
        _mark(marks, xs, ys, VACATED)
        if dx or dy:
            _mark(marks, xs + dx, ys + dy, ENTERED)
            moves[row] = dx, dy
    return moves
