"""Common fate, pixel by pixel: what has moved as one is taken to have been one before the step.

A sprite's outline often shares its colour with a wall or a rail, so that no blob has it alone.
"""

from typing import Any

import numpy as np

from .. import table as t
from ..compiled import kernel
from ..grids import Mask
from ..table import Table
from ..workspace import Workspace
from .layers import depart, ground_of, share_a_fate
from .recognition import lift_grid
from .scene import tabulate
from .settings import SETTINGS
from .sprites import CLEAR, box_of, grid_of


@kernel
def _will_join(table: Table, rows: Any) -> bool:
    for i in rows:
        for j in rows:
            if i < j and share_a_fate(table, table.things[i], table.things[j]):
                return True
    return False


@kernel
def _join(spaces: Any) -> None:
    space = spaces[0]
    table = space.table
    dx, dy = table.things[0].dx + 0, table.things[0].dy + 0
    depart(space)
    tabulate(space)
    table.things[0].dx, table.things[0].dy = dx, dy
    for row in range(table.count):
        table.things[row].riding = table.things[row].kind == t.PART


def _footprints(table: Table, rows: list[int], shape: tuple[int, ...]) -> tuple[Mask, Mask]:
    """The pixels that the moving things leave, and that they come to."""
    pad = max(shape)
    left, entered = np.zeros((2, shape[0] + 2 * pad, shape[1] + 2 * pad), bool)
    for row in rows:
        x, y, dx, dy = table["things"][row][["x", "y", "dx", "dy"]].tolist()
        own = grid_of(table, row) != CLEAR
        for mask, u, v in ((left, x + pad, y + pad), (entered, x + dx + pad, y + dy + pad)):
            if (window := mask[v : v + len(own), u : u + own.shape[1]]).shape == own.shape:
                window |= own
    return left[pad:-pad, pad:-pad], entered[pad:-pad, pad:-pad]


def _lift_outline(workspace: Workspace, row: int, left: Mask, entered: Mask) -> bool:
    """Lift the pixels around a thing that have moved with it, if enough of them show it."""
    table, canvas, truth = workspace.table, workspace.image("canvas"), workspace.image("truth")
    x, y, width, height, dx, dy = table["things"][row][
        ["x", "y", "width", "height", "dx", "dy"]
    ].tolist()
    top, bottom = (
        max(y - SETTINGS.outline_reach, 0, -dy),
        min(y + height + SETTINGS.outline_reach, len(canvas) - max(dy, 0)),
    )
    first, last = (
        max(x - SETTINGS.outline_reach, 0, -dx),
        min(x + width + SETTINGS.outline_reach, canvas.shape[1] - max(dx, 0)),
    )
    if top >= bottom or first >= last:
        return False
    here, there = (
        np.s_[top:bottom, first:last],
        np.s_[top + dy : bottom + dy, first + dx : last + dx],
    )
    old = canvas[here]
    follows = (truth[there] == old) & ~left[here] & (workspace.image("backdrop")[here] == old)
    stirred = (canvas != truth) & ~entered
    gone, come = follows & stirred[here], follows & stirred[there] & ~left[there]
    # The ground seems to follow anything, but only its own colours are seen both to go and come.
    colours = np.intersect1d(old[gone], old[come])
    own = np.isin(old, colours[colours != _ground(table, row, truth[here][~entered[here]])])
    if (
        min(np.count_nonzero(own & gone), np.count_nonzero(own & come))
        < SETTINGS.fewest_outline_pixels
    ):
        return False
    box = box_of(own & (gone | come))
    grid = np.where(own & follows, old.astype(np.int16), CLEAR)[box].copy()
    if lifted := lift_grid(workspace.spaces, grid, first + box[1].start, top + box[0].start, False):
        outline = workspace.space["movers"][workspace.space["mover_count"] - 1]
        outline["dx"], outline["dy"] = dx, dy
    return lifted


def _ground(table: Table, row: int, uncovered: np.ndarray) -> int:
    return int(np.bincount(uncovered).argmax()) if len(uncovered) else ground_of(table, row)


def regroup(workspace: Workspace) -> None:
    """Once the rows have their moves, make one row of whatever has moved as one."""
    table = workspace.table
    things = table["things"][: table["count"]]
    rows = np.flatnonzero((things["dx"] | things["dy"] != 0) & (things["riding"] == 0))
    if not len(rows := rows[rows > 0]):
        return
    joins = _will_join(table, rows)
    if not table["cellular"]:
        left, entered = _footprints(table, rows.tolist(), workspace.image("canvas").shape)
        if ((workspace.image("canvas") != workspace.image("truth")) & ~left & ~entered).any():
            for row in rows[np.argsort(-things["area"][rows], kind="stable")[:2]].tolist():
                joins |= _lift_outline(workspace, row, left, entered)
    if joins:
        _join(workspace.spaces)
