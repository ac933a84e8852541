"""Repainting a scene: each changed pixel goes to the layer that owns it.

Seen and imagined steps both go through `repaint`, so they give equal scenes.
"""

from .. import table as t
from ..compiled import inner
from ..grids import EDGE, LONGEST_SIDE
from ..table import Image, Table, Thing
from ..workspace import Space
from .layers import ground_colour
from .scene import flatten, gather, remove, spread_out
from .settings import SETTINGS

COVERING = 2
"""In `loose`, beside 0 and 1: the pixel has changed in front of a mover."""


@inner
def _count_marked(table: Table, thing: Thing, image: Image) -> int:
    count = 0
    for i in range(thing.first, thing.first + thing.count):
        run = table.runs[i]
        for x in range(thing.x + run.x, thing.x + run.x + run.length):
            count += t.colour_at(table, image, x, thing.y + run.y) > 0
    return count


@inner
def _annex(space: Space, mover: Thing, target: Image, ground: int) -> int:
    """Add to the sheet the loose pixels in a mover's colours that hang together with it, on
    the ground or within its box."""
    table, stack, size, gained = space.table, space.stack, 0, 0
    for y in range(max(mover.y, 0), min(mover.y + mover.height, table.height)):
        for x in range(max(mover.x, 0), min(mover.x + mover.width, table.width)):
            if space.sheet[y, x]:
                stack[size], size = y * LONGEST_SIDE + x, size + 1
    while size:
        size -= 1
        top, left = divmod(stack[size], LONGEST_SIDE)
        for y in range(max(top - 1, 0), min(top + 2, table.height)):
            for x in range(max(left - 1, 0), min(left + 2, table.width)):
                own = mover.colours & t.folded(target[y, x])
                free = table.canvas[y, x] == ground or t.holds(mover, x, y)
                if own and free and space.loose[y, x] and not space.sheet[y, x]:
                    space.sheet[y, x], space.loose[y, x] = target[y, x] + 1, 0
                    stack[size], size, gained = y * LONGEST_SIDE + x, size + 1, gained + 1
    return gained


@inner
def _keep_covered(space: Space, mover: Thing, target: Image, ground: int) -> None:
    """Where what covers a mover changes colour, the mover stays beneath it."""
    table, under = space.table, mover.under
    for y in range(max(mover.y, 0), min(mover.y + mover.height, table.height) if under else 0):
        for x in range(max(mover.x, 0), min(mover.x + mover.width, table.width)):
            own, old, new = space.sheet[y, x] - 1, table.canvas[y, x], target[y, x]
            covered = own >= 0 and own != old and under & t.folded(old) != 0
            if covered and space.loose[y, x] and own != new != ground:
                space.loose[y, x], mover.under = COVERING, mover.under | t.folded(new)


@inner
def _repaint_mover(space: Space, depth: int, target: Image) -> bool:
    """Give a mover the loose pixels that are its own. False if nothing is left of it."""
    table, mover, below = space.table, space.movers[depth], space.spare
    flatten(space, depth, below)
    ground = ground_colour(table, target, mover, EDGE)
    spread_out(space, mover, EDGE, False)
    whole = _count_marked(table, mover, space.loose) == mover.area
    cellular = table.cellular and mover.whole
    gained = 0 if cellular or (whole and mover.area < 4) else _annex(space, mover, target, ground)
    _keep_covered(space, mover, target, ground)
    hidden, bare = 0, not gained and (mover.dx != 0 or mover.dy != 0 or not whole)
    for y in range(max(mover.y, 0), min(mover.y + mover.height, table.height)):
        for x in range(max(mover.x, 0), min(mover.x + mover.width, table.width)):
            if space.sheet[y, x] and space.loose[y, x] == 1:
                hidden |= t.folded(target[y, x])
                bare = bare and target[y, x] == below[y, x] != ground
    for y in range(max(mover.y, 0), min(mover.y + mover.height, table.height)):
        for x in range(max(mover.x, 0), min(mover.x + mover.width, table.width)):
            if space.sheet[y, x] and space.loose[y, x] == 1:
                lost = not bare and (target[y, x] == below[y, x] or target[y, x] == ground)
                space.loose[y, x] = lost
                if not bare:
                    space.sheet[y, x] = 0 if lost else target[y, x] + 1
    mover.under |= hidden * bare
    if gained:
        return gather(space, mover, 0, 0, table.width, table.height)
    return gather(space, mover, mover.x, mover.y, mover.x + mover.width, mover.y + mover.height)


@inner
def _take_pickup(space: Space, thing: Thing, target: Image) -> None:
    """A small thing that vanishes while it is partly covered goes as a whole."""
    table, colour = space.table, EDGE
    for filling in (False, True):
        for i in range(thing.first, thing.first + thing.count):
            run = table.runs[i]
            y = thing.y + run.y
            for x in range(thing.x + run.x, thing.x + run.x + run.length):
                if filling:
                    table.backdrop[y, x] = colour
                elif space.loose[y, x] and (colour < 0 or colour == target[y, x]):
                    colour = target[y, x] + 0
                elif space.loose[y, x] or table.canvas[y, x] == run.colour:
                    return
        if colour == EDGE:
            return


@inner
def _paint_loose(space: Space, target: Image) -> None:
    table = space.table
    for y in range(table.height):
        for x in range(t.span(table)):
            table.backdrop[y, x] = target[y, x] if space.loose[y, x] else table.backdrop[y, x]


@inner
def _repaint_backdrop(space: Space, target: Image) -> None:
    table = space.table
    for row in range(1, space.still_things):
        thing = table.things[row]
        for i in range(space.mover_count if thing.area <= SETTINGS.largest_pickup else 0):
            if t.gap(thing, space.movers[i]) < 0:
                _take_pickup(space, thing, target)
                break
    _paint_loose(space, target)


@inner
def _find_loose(space: Space, image: Image, target: Image) -> None:
    for y in range(space.table.height):
        for x in range(t.span(space.table)):
            space.loose[y, x] = image[y, x] != target[y, x]


@inner
def repaint(space: Space, target: Image) -> None:
    """Change the layers so that they show `target`."""
    table = space.table
    _find_loose(space, table.canvas, target)
    for depth in range(space.mover_count - 1, -1, -1):
        touched = _count_marked(table, space.movers[depth], space.loose)
        if touched and not _repaint_mover(space, depth, target):
            remove(space, depth)
    _repaint_backdrop(space, target)
    # A mover that still contradicts the picture was misread, and is forgotten.
    flatten(space, space.mover_count, space.spare)
    while t.differ(table, space.spare, target):
        _find_loose(space, space.spare, target)
        for depth in range(space.mover_count - 1, -1, -1):
            if _count_marked(table, space.movers[depth], space.loose):
                remove(space, depth)
        _paint_loose(space, target)
        flatten(space, space.mover_count, space.spare)
