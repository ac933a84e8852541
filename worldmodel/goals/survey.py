"""What a search keeps of each state: its fingerprints, and what lies around the pilot."""

from typing import Any, NamedTuple

from .. import table as t
from ..compiled import inner, kernel
from ..grids import EDGE, Frame, Ints, Mask
from ..perception.things import mix
from .facts import NONE

KEY, CONTEXT, PALETTE, X, Y, WIDTH, HEIGHT, TOUCHED, BENEATH, AHEAD = range(10)
BEYOND = AHEAD + 4
FIELDS = BEYOND + 4
MOST_TOUCHED = 62
"""Visits are kept of so many sites, as the bits of one number."""


class Survey(NamedTuple):
    """One state. A colour near the pilot is the rarest there, and they go in `WAYS`' order."""

    board: Frame
    """Its picture, in which no mover is hidden."""
    key: int
    """A fingerprint of `board`, without the displays."""
    context: int
    """One of how much there is of each colour, covered or not. Moves leave it alone."""
    palette: int
    """One of which colours there are."""
    pilot: tuple[int, int, int, int]
    """The box of what the keys steer. It is empty if nothing is known to be steered."""
    touched: int
    """The sites that the pilot stands on, as a bit mask."""
    beneath: int
    ahead: list[int]
    beyond: list[int]

    @classmethod
    def of(cls, board: Frame, fields: list[int]) -> "Survey":
        """From what `survey` has written."""
        key, context, palette, x, y, width, height, touched, beneath = fields[:AHEAD]
        near = fields[AHEAD:BEYOND], fields[BEYOND:]
        return cls(board, key, context, palette, (x, y, width, height), touched, beneath, *near)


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
    for y in range(table.height):
        for x in range(table.width):
            board[y, x] = table.canvas[y, x]
    for i in range(space.mover_count):
        mover = space.movers[i]
        for j in range(mover.first, mover.first + mover.count * (mover.under != 0)):
            run = table.runs[j]
            for x in range(mover.x + run.x, mover.x + run.x + run.length):
                if t.on_frame(table, x, mover.y + run.y):
                    board[mover.y + run.y, x] = run.colour


@kernel
def survey(
    spaces: Any,
    mask: Mask,
    counters: Mask,
    areas: Ints,
    sites: Ints,
    stride: int,
    board: Frame,
    out: Ints,
) -> None:
    """Copy the workspace's picture into `board`, and write its fields. `areas` are the colours'
    usual ones, and `stride` is the pilot's step in pixels, or 0 if that is its own size."""
    space = spaces[0]
    table, key, context, palette, piloted = space.table, 0, 0, 0, -1
    _draw(space, board)
    for y in range(table.height):
        line = 0
        for x in range(table.width):
            line += (board[y, x] + 1) * mask[y, x] * ((x * x * x + 7) * 2654435761 % 65521)
        key = key * 1000003 + line
        last, share = EDGE, 0
        for x in range(table.width):
            if not counters[y, x]:
                if table.backdrop[y, x] != last:
                    last = table.backdrop[y, x] + 0
                    share, palette = mix(last), palette | t.folded(last)
                context += share
    for i in range(space.mover_count):
        mover = space.movers[i]
        palette, piloted = palette | mover.colours, i if mover.pilot else piloted
        for j in range(mover.first, mover.first + mover.count):
            context += mix(table.runs[j].colour + 0) * table.runs[j].length
    for i in range(FIELDS):
        out[i] = 0
    out[KEY], out[CONTEXT], out[PALETTE] = key, context, palette
    if piloted >= 0:
        _look_around(table, space.movers[piloted], mask, areas, sites, stride, out)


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
        out[AHEAD + way] = _rarest(
            table, table.canvas, mask, areas, pilot, near * across, near * down
        )
        out[BEYOND + way] = _rarest(
            table, table.canvas, mask, areas, pilot, far * across, far * down
        )
