"""Which of several things that look alike has gone where, on a coarse board.

The tracker matches one thing at a time, and so mixes up twins that meet, cross or hide.
"""

import numpy as np
from scipy.optimize import linear_sum_assignment

from .. import table as t
from ..grids import WAYS, Frame, Vector
from ..table import Table
from .settings import SETTINGS


def _moves(thing: t.Thing, guess: Vector, pitch: int) -> dict[Vector, float]:
    """The moves that a thing may have made, each with its cost."""
    tracked, (dx, dy) = thing[["dx", "dy"]].tolist(), thing[["velocity_x", "velocity_y"]].tolist()
    costs = [(tracked, 2.0), *(((wx * pitch, wy * pitch), 1.0 + 0.1 * abs(wy)) for wx, wy in WAYS)]
    costs += (((wx * pitch, wy * pitch), 1.5) for wx in (-1, 1) for wy in (-1, 1))
    costs += ((0, 0), 0.6), ((-dx, -dy), 0.5), ((dx, dy), 0.3), (guess, 0.2 if any(guess) else 0.6)
    return dict(sorted(costs, key=lambda pair: -pair[1]))


def _match(
    table: Table, rows: list[int], guesses: list[Vector], truth: Frame, covers: set[Vector]
) -> list[Vector]:
    things, pitch = table["things"], int(table["pitch"])
    places: dict[Vector, int] = {}
    costs = np.full((len(rows), 14 * len(rows)), np.inf)
    chosen: dict[tuple[int, int], Vector] = {}
    for k, row in enumerate(rows):
        (x, y, colour), costs[k, k] = things[row][["x", "y", "colour"]].tolist(), SETTINGS.gone_cost
        for (dx, dy), cost in _moves(things[row], guesses[row], pitch).items():
            place = u, v = x + dx, y + dy
            if shown := 0 <= u < truth.shape[1] and 0 <= v < len(truth) and truth[v, u] == colour:
                column = places.setdefault(place, len(rows) + len(places))
                costs[k, column], chosen[k, column] = cost - SETTINGS.seen_bonus, (dx, dy)
            # Each has a column of its own for its best way of going unseen.
            if (shown or place in covers) and (
                cost := cost + (SETTINGS.shared_cost if shown else SETTINGS.hidden_cost)
            ) < costs[k, k]:
                costs[k, k], chosen[k, k] = cost, (dx, dy)
    return [chosen.get(pair, (0, 0)) for pair in zip(*linear_sum_assignment(costs), strict=True)]


def rematch(table: Table, guesses: list[Vector], truth: Frame) -> None:
    """Once the rows are tracked, match afresh the cells of each colour that moves by itself.
    `guesses` has the theory's move for each row."""
    things, pitch = table["things"][: table["count"]], int(table["pitch"])
    single = (things["width"] == pitch) & (things["area"] == pitch**2) & (things["kind"] != t.PART)
    single &= (things["colours"] & (things["colours"] - 1) == 0) & (things["colours"] != 0)
    moves, avatar = np.stack([things["dx"], things["dy"]], axis=1), things[table["avatar"]]
    ends = np.stack([things["x"], things["y"]], axis=1) + moves
    stirred = single & (things["riding"] == 0) & (moves.any(axis=1) | np.any(guesses, axis=1))
    for colour in np.unique(things["colour"][stirred]).tolist():
        own = things["colour"] == colour
        rows = np.flatnonzero(single & own & (things["riding"] == 0))
        steered = (own & (things["avatar"] > 0)).any() or colour == table["hidden"][t.FLOOR]
        loads = (things["x"][rows] == ends[table["avatar"], 0]) & (
            things["y"][rows] == ends[table["avatar"], 1]
        )
        pushed = (moves[rows[loads]] @ avatar[["dx", "dy"]].tolist() > 0).any()
        whole = (own & things["riding"].astype(bool)).any()
        if not (steered or pushed or whole or len(rows) > SETTINGS.most_twins):
            others = single & ~own & ((things["layer"] > 0) | moves.any(axis=1))
            matched = _match(
                table, rows.tolist(), guesses, truth, {*map(tuple, ends[others].tolist())}
            )
            things["dx"][rows], things["dy"][rows] = np.transpose(matched)
