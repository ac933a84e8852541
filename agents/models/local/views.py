"""What can be seen from each cell while facing each way. A view is a set of kinds, as 64 bits."""

import numpy as np
from numpy.typing import NDArray

from ....worldmodel.compiled import allocating, inner

type Layered = NDArray[np.int64]
"""A grid of values, (rows, columns, layers), with 0 for nothing."""
type Bits = NDArray[np.uint64]
type Views = NDArray[np.uint64]
"""The views of cells, (..., ways, views).

A grid has rows and columns first, and a history has cells.
"""
type Going = NDArray[np.bool_]
"""A mask, (rows, columns, ways, layers), of the things that move in one tick."""

WAYS = np.array([(-1, 0), (0, -1), (1, 0), (0, 1)])
"""Up, left, down and right, as rows and columns. The keys 0 to 3 are their arrows."""
EDGE = np.uint64(1 << 63)
"""The kind of whatever lies beyond the grid."""
LAST_BIT = 62
"""The bit that all further kinds share once the lower bits are taken. So do further keys."""

# The views of a board at rest. FIRST is the nearest cell with more than floor in it, LINE is every
# cell up to the edge, and PAST is the nearest cell that differs from the next one.
KEY, HERE, AHEAD, BEHIND, TWO_AHEAD, TWO_BEHIND, SIDES, AROUND = range(8)
FIRST_AHEAD, FIRST_BEHIND, LINE_AHEAD, LINE_BEHIND, PAST_BEHIND, PAST_AHEAD, ANYWHERE = range(8, 15)
# Six more for laws of moving. CAME is what arrived in the last tick, heading the way that is faced.
STAYS_AHEAD, MOVES_AHEAD, CAME, CAME_BEHIND, SIDES_AHEAD, SIDES_BEHIND = range(15, 21)
# In their place, six for laws of changing, which look back over the step.
WAS_HERE, WAS_AHEAD, WAS_BEHIND, ARRIVED, DEPARTED, MOVED_ANYWHERE = range(15, 21)
VIEW_COUNT = 21

_COSTS_AT_REST = (1, 0.5, 1.5, 1.5, 3, 3, 4, 3, 4, 4, 5, 5, 3, 4, 6)
MOVE_COSTS = np.array([*_COSTS_AT_REST, 1, 2.5, 1.5, 3, 4, 4])
CHANGE_COSTS = np.array([*_COSTS_AT_REST, 1.5, 2.5, 2.5, 1.5, 1.5, 3])
"""The bits that a law pays for speaking of each view."""

# The view KEY holds no kinds. Its lowest four bits say how far the arrow is turned from the way
# that is faced, and these say the rest.
_NO_ARROW, _FACING, _KEYS, _ANY_ARROW, _LATER_TICK, _MORE_KEYS = 4, 5, 10, 19, 20, 21


class Kinds:
    """Gives each kind a bit when it is first seen, and another to "anything in this layer"."""

    def __init__(self, bits: dict[int | tuple[int, int], int] | None = None) -> None:
        self._bits = dict(bits or {})

    def copy(self) -> "Kinds":
        return Kinds(self._bits)

    def of(self, grid: Layered) -> Bits:
        """Return each thing's two bits, as (rows, columns, layers)."""
        kinds = np.zeros(grid.shape, np.uint64)
        for layer in range(grid.shape[2]):
            plane = grid[..., layer]
            for value in sorted(set(plane.ravel().tolist())):
                bits = self._bit(layer) | self._bit((layer, value))
                if value:
                    kinds[..., layer][plane == value] = bits
        return kinds

    def _bit(self, kind: int | tuple[int, int]) -> int:
        return 1 << self._bits.setdefault(kind, min(len(self._bits), LAST_BIT))


def views_at_rest(kinds: Bits, key: int | None) -> Views:
    """Compute the first fifteen views. After a step's first tick, `key` is None."""
    # Where there are several layers, the lowest is the floor.
    floor = np.bitwise_or.reduce(kinds[..., 0], None) if kinds.shape[2] > 1 else np.uint64(0)
    views = _look_around(np.bitwise_or.reduce(kinds, 2), floor)
    views[..., KEY] = [_key_bits(key, way) | 1 << _FACING + way for way in range(len(WAYS))]
    return views


def add_move_views(views: Views, going: Bits, came: Bits) -> None:
    """Fill in the last six views, from the kinds that are `going` and that `came` each way."""
    views[..., MOVES_AHEAD] = shifted(going, 1) & ~EDGE
    views[..., STAYS_AHEAD] = views[..., AHEAD] & ~views[..., MOVES_AHEAD]
    views[..., CAME] = came
    views[..., CAME_BEHIND] = shifted(came, -1)
    views[..., SIDES_AHEAD] = shifted(views[..., SIDES], 1)
    views[..., SIDES_BEHIND] = shifted(views[..., SIDES], -1)


def add_change_views(views: Views, first: Views, arrived: Bits, departed: Bits) -> None:
    """Fill in the last six views, from those of the step's `first` tick and from its moves."""
    views[..., [WAS_HERE, WAS_AHEAD, WAS_BEHIND]] = first[..., [HERE, AHEAD, BEHIND]]
    views[..., ARRIVED] = arrived
    views[..., DEPARTED] = departed
    views[..., MOVED_ANYWHERE] = np.bitwise_or.reduce(departed, (0, 1))


def kinds_going(kinds: Bits, going: Going) -> Bits:
    """Return the kinds that leave each cell in each way, as (rows, columns, ways)."""
    return np.bitwise_or.reduce(kinds[:, :, None] * going, 3)


@allocating
def shifted(planes: Bits, distance: int) -> Bits:
    """Return what each way's plane holds `distance` cells ahead, as (rows, columns, ways)."""
    ahead = np.zeros_like(planes)
    for y, x, way in np.ndindex(planes.shape):
        dy, dx = distance * WAYS[way, 0], distance * WAYS[way, 1]
        ahead[y, x, way] = _at(planes[:, :, way], y + dy, x + dx)
    return ahead


def _key_bits(key: int | None, facing: int) -> int:
    if key is None:
        return 1 << _LATER_TICK
    if key < len(WAYS):
        return 1 << (key - facing) % len(WAYS) | 1 << _KEYS + key | 1 << _ANY_ARROW
    own = _KEYS + key
    if own >= _ANY_ARROW:
        own = min(own - _ANY_ARROW + _MORE_KEYS, LAST_BIT)
    return 1 << _NO_ARROW | 1 << own


@inner
def _at(board: Bits, y: int, x: int) -> np.uint64:
    return board[y, x] if 0 <= y < board.shape[0] and 0 <= x < board.shape[1] else EDGE


@allocating
def _look_around(board: Bits, floor: np.uint64) -> Views:
    rows, columns = board.shape
    views = np.zeros((rows, columns, len(WAYS), VIEW_COUNT), np.uint64)
    anywhere = np.uint64(0)
    for cell in board.ravel():
        anywhere |= cell
    for y, x, way in np.ndindex(rows, columns, len(WAYS)):
        dy, dx, view = WAYS[way, 0], WAYS[way, 1], views[y, x, way]
        for name, n in ((HERE, 0), (AHEAD, 1), (BEHIND, -1), (TWO_AHEAD, 2), (TWO_BEHIND, -2)):
            view[name] = _at(board, y + n * dy, x + n * dx)
        view[SIDES] = _at(board, y + dx, x + dy) | _at(board, y - dx, x - dy)
        view[AROUND] = view[SIDES] | view[AHEAD] | view[BEHIND]
        view[ANYWHERE] = anywhere
        view[FIRST_AHEAD], view[LINE_AHEAD], view[PAST_AHEAD] = _along(board, floor, y, x, dy, dx)
        behind = _along(board, floor, y, x, -dy, -dx)
        view[FIRST_BEHIND], view[LINE_BEHIND], view[PAST_BEHIND] = behind
    return views


@inner
def _along(
    board: Bits, floor: np.uint64, y: int, x: int, dy: int, dx: int
) -> tuple[np.uint64, np.uint64, np.uint64]:
    """The views FIRST, LINE and PAST in one direction."""
    first = line = past = cell = np.uint64(0)
    next_cell = _at(board, y + dy, x + dx)
    while cell != EDGE:
        y, x = y + dy, x + dx
        cell = _at(board, y, x)
        line |= cell
        if not first and cell & ~floor:
            first = cell
        if not past and cell != next_cell:
            past = cell
    return first, line, past
