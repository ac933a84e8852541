"""States as bytes, small and hashable: the registers, the movers, and how the backdrop differs
from the level's map. The scenes that undo can bring back follow in the same form.

A state is 16-bit numbers: its first scene's length in two, the bars' counts and readings, the
registers, the number of movers, each mover with its runs, and the backdrop's runs.
"""

import numpy as np

from . import table as t
from .compiled import inner
from .grids import NO_KEY, Ints
from .perception.layers import look_through
from .perception.things import add_run, clear, describe
from .table import Thing
from .workspace import LONGEST_STATE, Space

COUNTS = 2
READINGS = COUNTS + t.MOST_BARS
HIDDEN = READINGS + t.MOST_BARS
MOVERS = HIDDEN + t.REGISTERS
UNDO_DEPTH = 48
EVERYTHING = -1
"""The mask of registers that keeps them all."""

MOVER_FIELDS = 12
"""The numbers that are kept of a mover before its runs, the last being their count."""
BLANKS = np.zeros(t.REGISTERS, np.int64)
"""What each register holds on a new board."""
BLANKS[[t.CLICK_X, t.SELECTION_X, t.PICK_X, t.HELD, t.FLOOR]] = -1
BLANKS[[t.LAST_ACTION, t.LAST_CHANGE, t.FACING]] = NO_KEY


def scene_length_of(packed: bytes) -> int:
    """How many numbers a state's first scene has."""
    high, low = memoryview(packed)[:4].cast("h")
    return high * 4096 + low


def checked(packed: bytes) -> bytes:
    """Bytes that are laid out as a state is. Compiled code would crash on others."""
    whole = isinstance(packed, bytes) and len(packed) > 2 * MOVERS
    if not (whole and MOVERS < scene_length_of(packed) <= len(packed) // 2):
        raise ValueError("This is no state. Pass the simulator's `start`, or what `step` gave.")
    return packed


@inner
def scene_length(state: Ints, at: int) -> int:
    return state[at] * 4096 + state[at + 1]


@inner
def _load_mover(space: Space, state: Ints, at: int) -> int:
    table, mover = space.table, space.movers[space.mover_count]
    clear(mover, t.MOVER, table.mover_runs)
    mover.x, mover.y, flags = state[at], state[at + 1], state[at + 2]
    mover.has_moved, mover.avatar, mover.autonomous = flags & 1, flags >> 1 & 1, flags >> 2
    mover.velocity_x, mover.velocity_y = state[at + 3], state[at + 4]
    mover.home_x, mover.home_y = mover.x + state[at + 5], mover.y + state[at + 6]
    for i in range(4):
        mover.under |= (state[at + 7 + i] & 0xFFFF) << 16 * i
    count, at = state[at + 11], at + MOVER_FIELDS
    for i in range(at, at + 4 * count, 4):
        add_run(table, mover, state[i], state[i + 1], state[i + 2], state[i + 3])
    describe(space, mover)
    table.mover_runs, space.mover_count = table.mover_runs + count, space.mover_count + 1
    return at + 4 * count


@inner
def load_scene(space: Space, state: Ints, start: int) -> None:
    """Set up the camera, the movers and the backdrop of the scene that begins at `start`."""
    table = space.table
    for register in (t.CAMERA_X, t.CAMERA_Y):
        table.hidden[register] = state[start + HIDDEN + register]
    look_through(space)
    table.mover_runs = space.mover_count = 0
    at = start + MOVERS + 1
    for _ in range(state[start + MOVERS]):
        at = _load_mover(space, state, at)
    t.copy_image(table, table.origin, table.backdrop)
    for i in range(at, start + scene_length(state, start), 4):
        for x in range(state[i], state[i] + state[i + 2]):
            table.backdrop[state[i + 1], x] = state[i + 3]


@inner
def load(space: Space, state: Ints) -> None:
    """Set the workspace up from a state. Its table is then still to be filled."""
    for i in range(t.MOST_BARS):
        space.counts[i], space.readings[i] = state[COUNTS + i], state[READINGS + i]
    for register in range(t.REGISTERS):
        space.table.hidden[register] = state[HIDDEN + register]
    load_scene(space, state, 0)


@inner
def _store_mover(space: Space, mover: Thing, at: int) -> int:
    out = space.out
    out[at], out[at + 1] = mover.x, mover.y
    out[at + 2] = (mover.has_moved != 0) | mover.avatar << 1 | mover.autonomous << 2
    out[at + 3], out[at + 4] = mover.velocity_x, mover.velocity_y
    out[at + 5], out[at + 6] = mover.home_x - mover.x, mover.home_y - mover.y
    for i in range(4):
        out[at + 7 + i] = mover.under >> 16 * i
    out[at + 11], at = mover.count, at + MOVER_FIELDS
    for i in range(mover.first, mover.first + mover.count):
        run = space.table.runs[i]
        out[at], out[at + 1], out[at + 2], out[at + 3] = run.x, run.y, run.length, run.colour
        at += 4
    return at


@inner
def _store_movers(space: Space, at: int) -> int:
    """Layers matter only where movers overlap. Otherwise movers go in reading order, so that
    equal scenes give equal bytes."""
    ranks, order = space.slots, space.rows
    for i in range(space.mover_count):
        mover, height = space.movers[i], 0
        for j in range(i):
            if t.gap(mover, space.movers[j]) < 0:
                height = max(height, (ranks[j] >> 20) + 1)
        ranks[i], k = height << 20 | (mover.y + 512 & 1023) << 10 | mover.x + 512 & 1023, i
        while k and ranks[order[k - 1]] > ranks[i]:
            order[k], k = order[k - 1], k - 1
        order[k] = i
    for k in range(space.mover_count):
        at = _store_mover(space, space.movers[order[k]], at)
    return at


@inner
def _store_backdrop(space: Space, at: int) -> int:
    table, out = space.table, space.out
    for y in range(table.height):
        if not t.row_differs(table, table.backdrop, table.origin, y):
            continue
        row, x = table.backdrop[y], 0
        while x < table.width:
            start, x = x, x + 1
            if row[start] != table.origin[y, start]:
                while x < table.width and row[x] == row[start] != table.origin[y, x]:
                    x += 1
                out[at], out[at + 1], out[at + 2], out[at + 3] = start, y, x - start, row[start]
                at += 4
    return at


@inner
def _blank_unread(out: Ints, start: int, kept: int) -> None:
    """Blank the hidden state that is not `kept`, in the scene that begins at `start`."""
    for register in range(t.REGISTERS if kept != EVERYTHING else 0):
        if not kept >> register & 1:
            out[start + HIDDEN + register] = BLANKS[register]
    at = start + MOVERS + 1
    for _ in range(out[start + MOVERS] if kept != EVERYTHING else 0):
        for i in range(3, 7):
            out[at + i] *= kept >> (t.VELOCITY if i < 5 else t.HOME) & 1
        at += MOVER_FIELDS + 4 * out[at + 11]


@inner
def store(space: Space, kept: int, past: Ints, start: int, depth: int) -> int:
    """Write the workspace's state into `out`, and give its length. Registers outside the mask
    `kept` are blanked. Up to `depth` scenes follow, from `start` in the state `past`."""
    out = space.out
    for i in range(t.MOST_BARS):
        out[COUNTS + i], out[READINGS + i] = space.counts[i], space.readings[i]
    for register in range(t.REGISTERS):
        out[HIDDEN + register] = space.table.hidden[register]
    out[MOVERS] = space.mover_count
    at = _store_backdrop(space, _store_movers(space, MOVERS + 1))
    _blank_unread(out, 0, kept)
    out[0], out[1] = divmod(at, 4096)
    for _ in range(depth):
        if start >= len(past) or at + scene_length(past, start) > LONGEST_STATE:
            break
        length = scene_length(past, start)
        for i in range(length):
            out[at + i] = past[start + i]
        _blank_unread(out, at, kept)
        at, start = at + length, start + length
    return at
