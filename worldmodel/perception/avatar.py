"""The moves that matching alone misses: those of the avatar, and of the loads that it pushes."""

import numpy as np

from .. import table as t
from ..compiled import inner
from ..grids import EDGE, LONGEST_SIDE, Frame, Vector
from ..table import Table, Thing
from ..workspace import Space
from . import matching as m
from .layers import ground_colour
from .moves import explain_pixels, settle
from .scene import thing_at

_IMAGES = "canvas", "backdrop"


@inner
def _is_new(space: Space, x: int, y: int) -> bool:
    """Whether a cell of a tiled board has come to show a value that nothing had: whatever stood
    there has turned, and not left."""
    table = space.table
    if not (t.is_tiled(table) and t.on_frame(table, x, y)):
        return False
    new = table.truth[y, x] != table.backdrop[y, x]
    for row in range(1, table.count):
        new = new and table.things[row].colour != table.truth[y, x]
    return new


@inner
def _has_gone_under(space: Space, mover: Thing, dx: int, dy: int) -> bool:
    """Whether a mover is gone from sight, and something that stays lies where it would be."""
    table = space.table
    ground, shown = ground_colour(table, table.canvas, mover, EDGE), False
    for i in range(mover.first, mover.first + mover.count):
        run = table.runs[i]
        y = mover.y + run.y
        for x in range(mover.x + run.x, mover.x + run.x + run.length):
            ahead = t.colour_at(table, table.truth, x + dx, y + dy)
            if ahead < 0 or ahead == ground or ahead != table.canvas[y + dy, x + dx]:
                return False
            if t.colour_at(table, table.truth, x, y) == run.colour or _is_new(space, x, y):
                return False
            shown |= t.colour_at(table, table.canvas, x, y) == run.colour
    return shown


@inner
def follow_hidden(space: Space) -> None:
    """The player, or a load that it runs into, may have passed beneath what lay ahead."""
    table = space.table
    avatar = table.things[table.avatar]
    for row in range(1, table.count * (table.avatar > 0 and table.role == t.ARROW)):
        mover = table.things[row]
        if mover.kind != t.MOVER or mover.dx or mover.dy:
            continue
        dx, dy = avatar.dx + 0, avatar.dy + 0
        if mover.avatar:
            dx, dy = table.heading_x * avatar.width, table.heading_y * avatar.height
        loaded = t.holds(
            mover, avatar.x + avatar.width // 2 + dx, avatar.y + avatar.height // 2 + dy
        )
        if (mover.avatar or loaded) and (dx or dy) and _has_gone_under(space, mover, dx, dy):
            settle(table, row, dx, dy)


@inner
def _twin_at(table: Table, thing: Thing, dx: int, dy: int) -> int:
    for row in range(1, table.count):
        other = table.things[row]
        if other.look == thing.look and other.x == thing.x + dx and other.y == thing.y + dy:
            return row
    return 0


@inner
def share_out_push(table: Table, row: int, dx: int, dy: int) -> None:
    """A load that seems to have jumped over a row of its twins has pushed them all by a step."""
    thing = table.things[row]
    steps = (abs(thing.dx) + abs(thing.dy)) // (abs(dx) + abs(dy))
    if steps < 2 or thing.dx != steps * dx or thing.dy != steps * dy:
        return
    for k in range(1, steps):
        if not _twin_at(table, thing, k * dx, k * dy):
            return
    for k in range(steps):
        settle(table, _twin_at(table, thing, k * dx, k * dy), dx, dy)


@inner
def _appears(space: Space, colour: int) -> bool:
    """Whether any pixel has changed to a colour."""
    for k in range(space.changed):
        y, x = divmod(space.stack[k], LONGEST_SIDE)
        if space.table.truth[y, x] == colour:
            return True
    return False


@inner
def _step_on(space: Space, row: int, dx: int, dy: int) -> None:
    settle(space.table, row, dx, dy)
    explain_pixels(space, space.table.things[row], 0, 0, m.VACATED)
    explain_pixels(space, space.table.things[row], dx, dy, m.ENTERED)


@inner
def follow_avatar(space: Space) -> int:
    """A player of one cell that has gone on by a cell is followed first, whatever else has come
    and gone there. It, or a load that it pushes, may take another colour. Gives its move, or 0."""
    table, pitch = space.table, space.table.pitch
    avatar = table.things[table.avatar]
    way = t.pack(table.heading_x, table.heading_y) or table.facings[avatar.colour] + 0
    dx, dy = t.unpack(way * pitch)
    x, y = avatar.x + dx, avatar.y + dy
    plain = avatar.area == pitch * pitch and avatar.colours == t.folded(avatar.colour)
    if not (table.cellular and plain and way and t.on_frame(table, x, y) and space.loose[y, x]):
        return 0
    if t.colour_at(table, space.loose, avatar.x, avatar.y) != m.CHANGED:
        return 0
    load = thing_at(table, x, y, False)
    bared = table.truth[avatar.y, avatar.x] == table.backdrop[avatar.y, avatar.x]
    bared |= t.is_tiled(table) and not _is_new(space, avatar.x + 0, avatar.y + 0)
    if table.truth[y, x] != avatar.colour and (_appears(space, avatar.colour + 0) or not bared):
        return 0
    _step_on(space, table.avatar, dx, dy)
    thing = table.things[load]
    loose = thing.area == avatar.area and thing.colour != table.hidden[t.FLOOR]
    beyond = t.colour_at(table, space.loose, x + dx, y + dy) == m.CHANGED
    if loose and beyond and not _appears(space, thing.colour + 0):
        _step_on(space, load, dx, dy)
    return way * pitch


def follow_vanished(table: Table, guess: Vector, truth: Frame) -> None:
    """A player that has gone from its place, and shows nowhere, has moved as the theory says:
    under an exit, or into the jaws of whatever it met."""
    things = table["things"][: table["count"]]
    avatar = things[table["avatar"]]
    x, y, width, height, dx, dy = avatar[["x", "y", "width", "height", "dx", "dy"]].tolist()
    box = np.s_[max(y, 0) : max(y + height, 0), max(x, 0) : max(x + width, 0)]
    if table["avatar"] and any(guess) and not (dx or dy):
        canvas, backdrop = (table[n][: len(truth), : truth.shape[1]][box] for n in _IMAGES)
        bared = ((truth[box] == backdrop) & (canvas != backdrop)).any()
        if bared and avatar["colour"] in canvas and avatar["colour"] not in truth[box]:
            own = things["layer"] == avatar["layer"]
            things["dx"][own], things["dy"][own] = guess
            things["riding"][own] = things["kind"][own] == t.PART
