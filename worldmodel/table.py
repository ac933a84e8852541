"""What laws read: a row for every entity of one step, or of every step so far.

One step and the whole history have the same layout, so each expression has one vectorised
definition that serves both prediction and learning.
"""

from array import array
from collections import defaultdict
from functools import partial
from hashlib import blake2b
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .compiled import kernel
from .frames import CLICK, SIDE, Action, Ints
from .perception import columns as c
from .perception.scene import Scene
from .state import State
from .transition import heading_of

ACTION, CLICK_X, CLICK_Y, HEADING_X, HEADING_Y = range(5)
FIRST, COUNT, PILOT, CLICKED, SELECTED, PICKED = range(5, 11)
CLOCK, INTERACTIONS, IDLE, LAST_ACTION, LAST_CHANGE, FACING = range(11, 17)
LAST_CLICK_X, LAST_CLICK_Y, SELECTION_X, SELECTION_Y = range(17, 21)
BOARD, LEVEL, IDLE_ACTIONS, BAR_SPENT = range(21, 25)
"""The columns of `Table.steps`. A step's `COUNT` rows begin at `FIRST`, with the board's own;
`PILOT` to `PICKED` count from there, and are 0 where there is no such entity."""

CANVAS, BACKDROP, BEFORE, EARLIER = range(4)
"""The pictures of `Table.images`: the scene, its lowest layer, the board before this action, and
the board before its last change."""


class Table(NamedTuple):
    """entities (rows, 18), cells (pixels, 3), steps (steps, 25), images (steps, 4, 64, 64)."""

    entities: Ints
    cells: Ints
    steps: Ints
    images: Ints

    def own(self, column: int, rows: Ints) -> Ints:
        """A column of the given entities."""
        return self.entities[rows, column]

    def step(self, column: int, rows: Ints) -> Ints:
        """A column of the steps that the given entities belong to."""
        return self.steps[self.entities[rows, c.STEP], column]

    def rows_of(self, step: int) -> Ints:
        """The rows of one step."""
        first, count = self.steps[step, FIRST], self.steps[step, COUNT]
        return np.arange(first, first + count)


@kernel
def row_at(entities: Ints, cells: Ints, x: int, y: int) -> int:
    """The smallest entity of the highest layer with a pixel at (x, y), or 0."""
    best = 0
    for row in range(1, len(entities)):
        dx, dy = x - entities[row, c.X], y - entities[row, c.Y]
        if not (0 <= dx < entities[row, c.WIDTH] and 0 <= dy < entities[row, c.HEIGHT]):
            continue
        higher = entities[row, c.LAYER] > entities[best, c.LAYER]
        if best == 0 or higher or entities[row, c.AREA] < entities[best, c.AREA]:
            for i in range(entities[row, c.START], entities[row, c.START] + entities[row, c.AREA]):
                if cells[i, 0] == dx and cells[i, 1] == dy:
                    best = row
                    break
    return best


def tabulate(state: State, action: Action, scene: Scene) -> Table:
    """The table of one step. `scene` is the state's own, or what the step's moves made of it."""
    entities, cells = scene.entities
    number, x, y = action if action[0] == CLICK else (action[0], -1, -1)
    clock, *counters, last_click, selection, pick = state.hidden
    pointed = [
        row_at(entities, cells, *at) if at[0] >= 0 else 0 for at in ((x, y), selection, pick)
    ]
    spent = any(level == bar.length for bar, level in state.readings.items())
    step = (
        *(number, x, y, *heading_of(action)),
        *(0, len(entities), scene.pilot, *pointed),
        *(clock, *counters, *last_click, *selection),
        *(state.scene.digest, state.first.digest, state.idle_actions, spent),
    )
    images = np.array([[scene.board, scene.backdrop, state.scene.board, state.earlier]])
    return Table(entities, cells, np.array([step], np.int32), images)


class Buffer:
    """An array that grows along its first axis, by half whenever it is full."""

    def __init__(self, dtype: type, *shape: int) -> None:
        self._store: NDArray[Any] = np.empty((0, *shape), dtype)
        self.view = self._store
        """What has been added so far."""

    def extend(self, values: Ints) -> None:
        """Add entries at the end."""
        start, end = len(self.view), len(self.view) + len(values)
        if end > len(self._store):
            self._store = np.empty((end * 3 // 2, *self._store.shape[1:]), self._store.dtype)
            self._store[:start] = self.view
        self._store[start:end] = values
        self.view = self._store[:end]


class History:
    """The tables of all steps, joined end to end."""

    def __init__(self) -> None:
        self._buffers = (
            Buffer(np.int32, c.COLUMN_COUNT),
            Buffer(np.int8, 3),
            Buffer(np.int32, BAR_SPENT + 1),
            Buffer(np.uint8, EARLIER + 1, SIDE, SIDE),
        )
        self._pools: dict[bytes, int] = {}
        self._rows_by_look: dict[tuple[int, int], array[int]] = defaultdict(partial(array, "q"))
        self.table = Table(*(buffer.view for buffer in self._buffers))

    def append(self, table: Table) -> None:
        """Add the table of one step. Steps with the same cells share them."""
        first, pool_end, step, _ = map(len, self.table)
        pool = self._pools.setdefault(blake2b(table.cells.tobytes()).digest(), pool_end)
        entities, steps = table.entities.copy(), table.steps.copy()
        entities[:, c.START] += pool
        entities[:, c.STEP], steps[:, FIRST] = step, first
        cells = table.cells if pool == pool_end else table.cells[:0]
        for buffer, part in zip(self._buffers, (entities, cells, steps, table.images), strict=True):
            buffer.extend(part)
        self.table = Table(*(buffer.view for buffer in self._buffers))
        action = int(steps[0, ACTION])
        for row, colours in enumerate(entities[:, c.COLOURS].tolist(), first):
            self._rows_by_look[action, colours].append(row)

    def rows_under(self, actions: int, colours: int | None) -> Ints:
        """The rows of the steps whose action is in a mask, and that have those colours if given."""
        groups = [
            np.array(rows)
            for (action, own), rows in self._rows_by_look.items()
            if actions >> action & 1 and colours in (None, own)
        ]
        return np.sort(np.concatenate([np.empty(0, np.int64), *groups]), kind="stable")
