"""Find which entities moved between a scene and the next picture, and by how much.

Moves are chosen greedily by the changed pixels that they account for. Whatever they leave
unexplained is repainting.
"""

import numpy as np
from numba import njit

from ..frames import SIDE, Frame, Ints, on_frame
from . import columns as c
from .layers import Moves, Vector
from .matching import CHANGED, ENTERED, NO_FIT, VACATED, Evidence, best_move
from .scene import Scene

MOST_MOVES = 12
MOST_CHANGED_PIXELS = 1400
"""A transition that changes more is a cut to another picture, in which nothing is tracked."""


@njit(cache=True)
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


def _is_recolouring(scene: Scene, row: int, vector: Vector, after: Frame) -> bool:
    """Whether a jump lands exactly on another entity of its shape, so that the two may as well
    have traded colours. A mover that uncovers its backdrop has really gone."""
    rows = scene.entities.rows
    place = rows[row, [c.X, c.Y, c.SHAPE]] + (*vector, 0)
    if not (rows[:, [c.X, c.Y, c.SHAPE]] == place).all(axis=1).any():
        return False
    xs, ys, _ = on_frame(*scene.pixels(row))
    return not rows[row, c.LAYER] or bool((after[ys, xs] != scene.backdrop[ys, xs]).all())


def _mark(marks: Ints, xs: Ints, ys: Ints, mark: int) -> None:
    xs, ys = on_frame(xs, ys)
    marks[ys, xs] = np.maximum(marks[ys, xs], mark)


def overlapping(scene: Scene, row: int) -> set[int]:
    """The rows of the same layer that share pixels with this one, itself included."""
    rows = scene.entities.rows
    x, y, width, height = rows[row, : c.AREA].tolist()
    near = (rows[:, c.X] < x + width) & (x < rows[:, c.X] + rows[:, c.WIDTH])
    near &= (rows[:, c.Y] < y + height) & (y < rows[:, c.Y] + rows[:, c.HEIGHT])
    near &= (rows[:, c.LAYER] == rows[row, c.LAYER]) & (rows[:, c.AREA] <= c.LARGEST_FIGURE)

    def places(row: int) -> list[int]:
        xs, ys, _ = scene.pixels(row)
        return (ys * 1024 + xs).tolist()

    own = set(places(row))
    return {other for other in np.flatnonzero(near).tolist() if not own.isdisjoint(places(other))}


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
        if (dx or dy) and not steered:
            score = NO_FIT if _is_recolouring(scene, row, (dx, dy), after) else score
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
