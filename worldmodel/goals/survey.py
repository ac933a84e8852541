"""What a search keeps of each state: its fingerprints, its movers, and what lies by the pilot."""

from typing import Any, NamedTuple

import numpy as np

from .. import table as t
from ..compiled import inner, kernel
from ..grids import EDGE, LONGEST_SIDE, VALUES, Frame, Ints, Mask
from .facts import NONE

KEY, CONTEXT, PALETTE, X, Y, WIDTH, HEIGHT, FACING, HELD, TOUCHED, BENEATH, CONTACT = range(12)
AHEAD = CONTACT + 1
BEYOND = AHEAD + 4
FIELDS = BEYOND + 4
MOST_TOUCHED = 62
"""Visits are kept of so many sites, as the bits of one number."""
NO_WAY = -1
OVERLAP, SIDE_BY_SIDE = range(2)

_RANDOM = np.random.default_rng(0)
WEIGHTS = _RANDOM.integers(1, 2**32, (LONGEST_SIDE, LONGEST_SIDE), np.uint32)
"""A picture's fingerprint is the sum of its pixels by these."""
_SHARES = _RANDOM.integers(1, 2**48, VALUES)


class Survey(NamedTuple):
    """One state. A colour near the pilot is the rarest there, and they go in `WAYS`' order."""

    board: Frame
    """Its picture, in which no mover is hidden."""
    movers: Ints
    """(n, 5): each one's box, and its colours as a folded mask."""
    key: int
    """A fingerprint of `board`, without the displays."""
    context: int
    """One of how much there is of each colour, covered or not. Moves and turns leave it alone."""
    palette: int
    """One of which colours there are."""
    pilot: tuple[int, int, int, int]
    """The box of what the keys steer. It is empty if nothing is known to be steered."""
    facing: int
    """The way that the pilot's look says that it faces, or `NO_WAY`."""
    held: int
    """The colour that a pilot that faces a way is carrying, or `EDGE`."""
    touched: int
    """The sites that the pilot stands on, as a bit mask."""
    beneath: int
    contact: int
    """Twice the colour of the mover nearest the pilot plus `OVERLAP` or `SIDE_BY_SIDE`, or else
    `NONE`."""
    ahead: list[int]
    beyond: list[int]

    @property
    def pose(self) -> tuple[object, ...]:
        """Where the pilot stands and faces."""
        return self.pilot, self.facing

    @classmethod
    def of(cls, board: Frame, movers: Ints, fields: list[int]) -> "Survey":
        """From what `survey` has written."""
        box = fields[X], fields[Y], fields[WIDTH], fields[HEIGHT]
        near = fields[AHEAD:BEYOND], fields[BEYOND:]
        return cls._make((board, movers, *fields[:X], box, *fields[FACING:AHEAD], *near))


@inner
def _rarest(table: Any, image: Any, mask: Mask, areas: Ints, pilot: Any, dx: int, dy: int) -> int:
    """The rarest colour that the pilot's box would newly cover, or with no move that it covers."""
    best = NONE
    for y in range(pilot.y + dy, pilot.y + dy + pilot.height):
        for x in range(pilot.x + dx, pilot.x + dx + pilot.width):
            if t.on_frame(table, x, y) and mask[y, x] and not ((dx or dy) and t.holds(pilot, x, y)):
                colour = image[y, x] + 0
                best = colour if best < 0 or areas[colour] < areas[best] else best
    return EDGE if best < 0 else best


@inner
def _draw(space: Any, board: Frame) -> None:
    """Copy the canvas, with the movers that have passed under something shown on top of it."""
    table = space.table
    for y in range(board.shape[0]):
        for x in range(board.shape[1]):
            board[y, x] = table.canvas[y, x]
    for i in range(space.mover_count):
        mover = space.movers[i]
        for j in range(mover.first, mover.first + mover.count * (mover.under != 0)):
            run = table.runs[j]
            for x in range(mover.x + run.x, mover.x + run.x + run.length):
                if t.on_frame(table, x, mover.y + run.y):
                    board[mover.y + run.y, x] = run.colour


@inner
def _tally_backdrop(table: Any, counters: Mask, out: Ints) -> None:
    context = palette = 0
    for y in range(counters.shape[0]):
        for x in range(counters.shape[1]):
            if not counters[y, x]:
                context += _SHARES[table.backdrop[y, x]]
                palette |= 1 << (table.backdrop[y, x] & 63)
    out[CONTEXT], out[PALETTE] = context, palette


@kernel
def survey(
    spaces: Any,
    mask: Mask,
    counters: Mask,
    areas: Ints,
    sites: Ints,
    stride: int,
    board: Frame,
    movers: Ints,
    out: Ints,
) -> int:
    """Copy the workspace's picture into `board`, write its movers and fields, and count the
    movers. `areas` are the colours' usual ones, and `stride` is the pilot's step in pixels, or 0
    if that is its own size."""
    space = spaces[0]
    table, key, piloted = space.table, np.uint64(0), -1
    _draw(space, board)
    for y in range(board.shape[0]):
        for x in range(board.shape[1]):
            key += np.uint64(board[y, x] * np.uint8(mask[y, x])) * np.uint64(WEIGHTS[y, x])
    for i in range(FIELDS):
        out[i] = 0
    out[KEY], out[FACING], out[HELD], out[CONTACT] = key, NO_WAY, EDGE, NONE
    _tally_backdrop(table, counters, out)
    for i in range(space.mover_count):
        mover, row = space.movers[i], movers[i]
        row[0], row[1], row[2], row[3] = mover.x, mover.y, mover.width, mover.height
        row[4], piloted = mover.colours, i if mover.pilot else piloted
        for j in range(mover.first, mover.first + mover.count * (not table.facings[mover.colour])):
            out[CONTEXT] += _SHARES[table.runs[j].colour] * table.runs[j].length
            out[PALETTE] |= 1 << (table.runs[j].colour & 63)
    if piloted >= 0:
        _look_around(table, space.movers[piloted], mask, areas, sites, stride, out)
        _note_contact(space, piloted, stride, out)
    return space.mover_count


@inner
def _note_contact(space: Any, piloted: int, stride: int, out: Ints) -> None:
    pilot = space.movers[piloted]
    least = max(stride, pilot.width) + 1
    for i in range(space.mover_count):
        mover = space.movers[i]
        across = abs(2 * (mover.x - pilot.x) + mover.width - pilot.width)
        way = (across + abs(2 * (mover.y - pilot.y) + mover.height - pilot.height)) // 2
        if i != piloted and way < least:
            least, out[CONTACT] = way, 2 * mover.colour + (t.gap(mover, pilot) >= 0)


@inner
def _look_around(
    table: Any, pilot: Any, mask: Mask, areas: Ints, sites: Ints, stride: int, out: Ints
) -> None:
    out[X], out[Y], out[WIDTH], out[HEIGHT] = pilot.x, pilot.y, pilot.width, pilot.height
    for i in range(min(len(sites), MOST_TOUCHED)):
        x, y, width, height = sites[i, 0], sites[i, 1], sites[i, 2], sites[i, 3]
        across, down = pilot.x + pilot.width // 2 - x, pilot.y + pilot.height // 2 - y
        inside = 0 <= across < width and 0 <= down < height
        out[TOUCHED] |= (inside or t.holds(pilot, x + width // 2, y + height // 2)) << i
    out[BENEATH] = _rarest(table, table.backdrop, mask, areas, pilot, 0, 0)
    for way in range(4):
        sign, size = 2 * (way % 2) - 1, (pilot.height if way < 2 else pilot.width) + 0
        near = sign * (min(stride, max(size, table.pitch)) if stride else size)
        far = near + sign * max(size, abs(near))
        across, down = way // 2, 1 - way // 2
        if table.facings[pilot.colour] == t.pack(sign * across, sign * down):
            out[FACING], out[HELD] = way, table.hidden[t.HELD]
        out[AHEAD + way] = _rarest(
            table, table.canvas, mask, areas, pilot, near * across, near * down
        )
        out[BEYOND + way] = _rarest(
            table, table.canvas, mask, areas, pilot, far * across, far * down
        )
