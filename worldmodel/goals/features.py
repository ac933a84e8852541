"""What a search keeps of each state: its fingerprints, its movers, and what lies by the avatar."""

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


class Features(NamedTuple):
    """The features of one state. A colour near the avatar is the rarest one there."""

    board: Frame
    """The state's picture, in which no mover is hidden."""
    movers: Ints
    """(n, 5): each one's box, and its colours as a folded mask."""
    key: int
    """A fingerprint of `board`, without the displays."""
    context: int
    """A fingerprint of each colour's area, covered or not. Moves and turns leave it alone."""
    palette: int
    """A fingerprint of which colours there are."""
    avatar: tuple[int, int, int, int]
    """The box of what the keys steer. It is empty if nothing is known to be steered."""
    facing: int
    """The way that the avatar's look says that it faces, or `NO_WAY`."""
    held: int
    """The colour that an avatar that faces a way is carrying, or `EDGE`."""
    touched: int
    """The sites that the avatar stands on, as a bit mask."""
    beneath: int
    contact: int
    """Twice the colour of the mover nearest the avatar plus `OVERLAP` or `SIDE_BY_SIDE`, or else
    `NONE`."""
    ahead: list[int]
    beyond: list[int]
    """The colours one step from the avatar, and two, in the order of `WAYS`."""

    @property
    def pose(self) -> tuple[object, ...]:
        """Where the avatar stands and faces."""
        return self.avatar, self.facing

    @classmethod
    def of(cls, board: Frame, movers: Ints, fields: list[int]) -> "Features":
        """The features that `extract_features` has written."""
        box = fields[X], fields[Y], fields[WIDTH], fields[HEIGHT]
        near = fields[AHEAD:BEYOND], fields[BEYOND:]
        return cls._make((board, movers, *fields[:X], box, *fields[FACING:AHEAD], *near))


@inner
def _rarest(table: Any, image: Any, mask: Mask, areas: Ints, avatar: Any, dx: int, dy: int) -> int:
    """The rarest colour that the avatar's box would newly cover, or with no move that it covers."""
    best = NONE
    for y in range(avatar.y + dy, avatar.y + dy + avatar.height):
        for x in range(avatar.x + dx, avatar.x + dx + avatar.width):
            if (
                t.on_frame(table, x, y)
                and mask[y, x]
                and not ((dx or dy) and t.holds(avatar, x, y))
            ):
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
def extract_features(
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
    movers. `areas` are the colours' usual ones, and `stride` is the avatar's step in pixels, or 0
    if that is its own size."""
    space = spaces[0]
    table, key, avatar_at = space.table, np.uint64(0), -1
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
        row[4], avatar_at = mover.colours, i if mover.avatar else avatar_at
        for j in range(mover.first, mover.first + mover.count * (not table.facings[mover.colour])):
            out[CONTEXT] += _SHARES[table.runs[j].colour] * table.runs[j].length
            out[PALETTE] |= 1 << (table.runs[j].colour & 63)
    if avatar_at >= 0:
        _look_around(table, space.movers[avatar_at], mask, areas, sites, stride, out)
        _note_contact(space, avatar_at, stride, out)
    return space.mover_count


@inner
def _note_contact(space: Any, avatar_at: int, stride: int, out: Ints) -> None:
    avatar = space.movers[avatar_at]
    least = max(stride, avatar.width) + 1
    for i in range(space.mover_count):
        mover = space.movers[i]
        across = abs(2 * (mover.x - avatar.x) + mover.width - avatar.width)
        way = (across + abs(2 * (mover.y - avatar.y) + mover.height - avatar.height)) // 2
        if i != avatar_at and way < least:
            least, out[CONTACT] = way, 2 * mover.colour + (t.gap(mover, avatar) >= 0)


@inner
def _look_around(
    table: Any, avatar: Any, mask: Mask, areas: Ints, sites: Ints, stride: int, out: Ints
) -> None:
    out[X], out[Y], out[WIDTH], out[HEIGHT] = avatar.x, avatar.y, avatar.width, avatar.height
    for i in range(min(len(sites), MOST_TOUCHED)):
        x, y, width, height = sites[i, 0], sites[i, 1], sites[i, 2], sites[i, 3]
        across, down = avatar.x + avatar.width // 2 - x, avatar.y + avatar.height // 2 - y
        inside = 0 <= across < width and 0 <= down < height
        out[TOUCHED] |= (inside or t.holds(avatar, x + width // 2, y + height // 2)) << i
    out[BENEATH] = _rarest(table, table.backdrop, mask, areas, avatar, 0, 0)
    for way in range(4):
        sign, size = 2 * (way % 2) - 1, (avatar.height if way < 2 else avatar.width) + 0
        near = sign * (min(stride, max(size, table.pitch)) if stride else size)
        far = near + sign * max(size, abs(near))
        across, down = way // 2, 1 - way // 2
        if table.facings[avatar.colour] == t.pack(sign * across, sign * down):
            out[FACING], out[HELD] = way, table.hidden[t.HELD]
        out[AHEAD + way] = _rarest(
            table, table.canvas, mask, areas, avatar, near * across, near * down
        )
        out[BEYOND + way] = _rarest(
            table, table.canvas, mask, areas, avatar, far * across, far * down
        )
