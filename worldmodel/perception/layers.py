"""Moving things: they leave the backdrop for layers of their own, and join by common fate.

Seen and imagined steps both go through `move`, so they give equal scenes.
"""

from .. import table as t
from ..compiled import inner, kernel
from ..grids import EDGE
from ..table import Image, Table, Thing
from ..workspace import ATLAS, UNSEEN, Space
from .scene import draw, gather, remove, spread_out
from .settings import SETTINGS

REWIND = -32768
"""The `dx` of the board's own row that stands for going back one change."""


@inner
def ground_colour(table: Table, image: Image, thing: Thing, likely: int) -> int:
    """The commonest colour just outside a thing's box. Its own count for less, and `likely` for
    much more. On a coarse board it is the floor, if any of that is there or the board is tiled."""
    floor = table.hidden[t.FLOOR] if table.cellular and likely < 0 else EDGE
    if floor != EDGE and table.pitch == thing.area == 1:
        return floor
    votes, best = table.values[32:], -1
    left, top, right, bottom = thing.x, thing.y, thing.x + thing.width, thing.y + thing.height
    # The first sixteen colours met get a tally each: the colour, then its votes.
    count = 0
    for y in range(max(top - 1, 0), min(bottom + 1, table.height)):
        stride = right - left + 1 if top <= y < bottom else 1
        for x in range(left - 1, right + 1, stride):
            if not 0 <= x < table.width:
                continue
            colour, k = image[y, x], 0
            while k < count and votes[k] != colour:
                k += 2
            if k == count < 32:
                votes[k], votes[k + 1], count = colour, 0, count + 2
            if k < count:
                own = thing.colours & t.folded(colour)
                if colour == floor != thing.colour:
                    return floor
                votes[k + 1] += 2 if own else 15 if colour == likely else 3
                best = k if best < 0 or votes[k + 1] > votes[best + 1] else best
    return votes[best] if best >= 0 else thing.colour


@inner
def _fill(table: Table, thing: Thing, colour: int) -> None:
    for i in range(thing.first, thing.first + thing.count):
        run = table.runs[i]
        for x in range(thing.x + run.x, thing.x + run.x + run.length):
            if t.on_frame(table, x, thing.y + run.y):
                table.backdrop[thing.y + run.y, x] = colour


@inner
def _make_room(space: Space) -> bool:
    """Let the lowest mover that is at rest sink back into the backdrop, if there are too many."""
    for i in range(space.mover_count if space.mover_count == t.MOST_MOVERS else 0):
        mover = space.movers[i]
        if not (mover.dx or mover.dy or mover.avatar):
            draw(space.table, mover, space.table.backdrop)
            remove(space, i)
            break
    return space.mover_count < t.MOST_MOVERS


@inner
def lift(space: Space, thing: Thing) -> bool:
    """Give a thing of the backdrop a layer, unless it has left with a larger one."""
    table = space.table
    for i in range(thing.first, thing.first + thing.count):
        run = table.runs[i]
        for x in range(thing.x + run.x, thing.x + run.x + run.length):
            if t.colour_at(table, table.backdrop, x, thing.y + run.y) != run.colour:
                return False
    if table.mover_runs + thing.count > t.MOVER_RUNS or not _make_room(space):
        return False
    space.movers[space.mover_count] = thing
    mover = space.movers[space.mover_count]
    mover.kind, mover.first, mover.layer = t.MOVER, table.mover_runs, 0
    for i in range(thing.count):
        table.runs[mover.first + i] = table.runs[thing.first + i]
    table.mover_runs += thing.count
    space.mover_count += 1
    _fill(table, thing, ground_colour(table, table.backdrop, thing, EDGE))
    return True


@inner
def _floor_ahead(space: Space, mover: Thing) -> int:
    """The colour that a mover mostly goes onto, if it is plentiful; else `EDGE`."""
    table, votes, best = space.table, space.votes, EDGE
    for tallying in (1, 0):
        for i in range(mover.first, mover.first + mover.count):
            run = table.runs[i]
            for x in range(mover.x + run.x, mover.x + run.x + run.length):
                colour = t.colour_at(
                    table, table.backdrop, x + mover.dx, mover.y + run.y + mover.dy
                )
                if colour != EDGE and not mover.colours & t.folded(colour):
                    votes[colour] = (votes[colour] + 1) * tallying
                    if tallying and (best == EDGE or votes[colour] > votes[best]):
                        best = colour
    plenty = 0
    for row in range(1, space.still_things):
        thing = table.things[row]
        plenty += thing.area * (thing.kind == t.BLOB and thing.colour == best)
    return best if plenty > 3 * mover.area else EDGE


@inner
def _guess_beneath(space: Space, mover: Thing) -> None:
    """What a first move uncovers: whatever lies both ahead and behind, or else the ground. After
    a jump, that is what the mover lands on."""
    table, backdrop = space.table, space.table.backdrop
    ahead = _floor_ahead(space, mover)
    likely = EDGE if table.cellular and table.hidden[t.FLOOR] >= 0 else ahead
    jumps = likely != EDGE and (abs(mover.dx) > mover.width or abs(mover.dy) > mover.height)
    _fill(table, mover, ahead if jumps else ground_colour(table, backdrop, mover, likely))
    for i in range(mover.first, mover.first + mover.count):
        run = table.runs[i]
        y = mover.y + run.y
        for x in range(mover.x + run.x, mover.x + run.x + run.length):
            ahead = t.colour_at(table, backdrop, x + mover.dx, y + mover.dy)
            behind = t.colour_at(table, backdrop, x - mover.dx, y - mover.dy)
            if ahead == behind != EDGE and t.on_frame(table, x, y) and not table.cellular:
                backdrop[y, x] = ahead


@inner
def _set_off(space: Space, thing: Thing) -> None:
    """Hand a row's move to its mover, which may have to be lifted or split off first."""
    if not thing.layer:
        lift(space, thing)
        return
    for i in range(space.mover_count):
        mover = space.movers[i]
        if mover.layer != thing.layer or mover.dx or mover.dy:
            continue
        if thing.kind == t.MOVER or mover.colours == thing.colours:
            mover.dx, mover.dy = thing.dx, thing.dy
        elif space.mover_count < t.MOST_MOVERS:
            box = mover.x, mover.y, mover.x + mover.width, mover.y + mover.height
            space.movers[space.mover_count] = mover
            part = space.movers[space.mover_count]
            spread_out(space, mover, thing.colour, True)
            if gather(space, part, *box):
                part.dx, part.dy, part.layer, part.avatar = thing.dx, thing.dy, 0, 0
                part.has_moved = -1
                space.mover_count += 1
                spread_out(space, mover, thing.colour, False)
                if not gather(space, mover, *box):
                    remove(space, i)
        return


@inner
def share_a_fate(table: Table, a: Thing, b: Thing) -> bool:
    """First moves side by side make one thing, and so does riding inside. A push does not."""
    if a.dx != b.dx or a.dy != b.dy or (table.cellular and a.whole and b.whole):
        return False
    if abs(a.x - b.x) == abs(a.dx) and abs(a.y - b.y) == abs(a.dy):
        return False
    side = max(a.x + a.width, b.x + b.width) - min(a.x, b.x)
    square = side == max(a.y + a.height, b.y + b.height) - min(a.y, b.y)
    if square and a.area + b.area == side * side:
        return True
    fresh = a.has_moved <= 0 and b.has_moved <= 0
    scrap = min(a.area, b.area) < min(SETTINGS.scrap, max(a.area, b.area) // 4)
    return t.gap(a, b) <= (0 if fresh or scrap else -1)


@inner
def _merge(space: Space) -> None:
    i = 0
    while i < space.mover_count:
        a, j = space.movers[i], i + 1
        while (a.dx or a.dy) and j < space.mover_count:
            b = space.movers[j]
            if not share_a_fate(space.table, a, b):
                j += 1
                continue
            spread_out(space, a, EDGE, False)
            spread_out(space, b, EDGE, False)
            right, bottom = max(a.x + a.width, b.x + b.width), max(a.y + a.height, b.y + b.height)
            a.avatar, a.has_moved = a.avatar | b.avatar, max(a.has_moved, b.has_moved)
            space.movers[t.MOST_MOVERS] = a
            if gather(space, a, min(a.x, b.x), min(a.y, b.y), right, bottom):
                remove(space, j)
                j = i + 1
            else:
                space.movers[i], j = space.movers[t.MOST_MOVERS], j + 1
        i += 1


@inner
def _choose_avatar(space: Space) -> None:
    """The avatar follows the arrows or faces a way. Until one does, what a key moves stands in."""
    table, old, new = space.table, -1, -1
    for i in range(space.mover_count):
        old = i if space.movers[i].avatar else old
    for i in range(space.mover_count):
        mover = space.movers[i]
        if not (mover.dx or mover.dy) or table.role == t.POINTER or t.is_marginal(table, mover):
            continue
        steered = t.sign(mover.dx) == table.heading_x and t.sign(mover.dy) == table.heading_y
        steered |= table.facings[mover.colour] != 0
        if table.role == t.ARROW and not steered and i != old:
            mover.autonomous = 1
        if old < 0 or (steered and not mover.autonomous) or (steered and i == old):
            # Of a pusher and its load, the pusher is the one behind.
            lead = 0 if new < 0 else space.movers[new].x - mover.x
            lead = lead * mover.dx + (0 if new < 0 else space.movers[new].y - mover.y) * mover.dy
            if new < 0 or i == old or (new != old and steered and lead > 0):
                new = i
    for i in range(space.mover_count if new >= 0 else 0):
        space.movers[i].avatar = i == new


@inner
def _advance(space: Space) -> None:
    """Displace the movers that are under way, and raise them, the avatar highest."""
    for avatar in (0, 1):
        i = 0
        for _ in range(space.mover_count):
            mover = space.movers[i]
            if not (mover.dx or mover.dy) or mover.avatar != avatar:
                i += 1
                continue
            mover.x, mover.y, mover.has_moved = mover.x + mover.dx, mover.y + mover.dy, 1
            mover.velocity_x, mover.velocity_y = mover.dx, mover.dy
            remove(space, i)
            space.movers[space.mover_count] = space.movers[t.MOST_MOVERS]
            space.mover_count += 1


@inner
def look_through(space: Space) -> None:
    """Cut `origin` out of the atlas, where the camera stands."""
    table = space.table
    x, y = table.hidden[t.CAMERA_X], table.hidden[t.CAMERA_Y]
    if space.has_origin and space.origin_x == x and space.origin_y == y:
        return
    space.has_origin, space.origin_x, space.origin_y = 1, x, y
    for v in range(table.height):
        for u in range(table.width):
            table.origin[v, u] = max(space.atlas[(y + v) % ATLAS, (x + u) % ATLAS], 0)


@inner
def _scroll(space: Space, dx: int, dy: int) -> None:
    """Move the view. What it has never shown is guessed to go on as its edge does."""
    table, hidden = space.table, space.table.hidden
    hidden[t.CAMERA_X] = (hidden[t.CAMERA_X] + dx) % ATLAS
    hidden[t.CAMERA_Y] = (hidden[t.CAMERA_Y] + dy) % ATLAS
    look_through(space)
    t.copy_image(table, table.backdrop, space.spare)
    for y in range(table.height):
        for x in range(table.width):
            seen = space.atlas[(hidden[t.CAMERA_Y] + y) % ATLAS, (hidden[t.CAMERA_X] + x) % ATLAS]
            u, v = min(max(x + dx, 0), table.width - 1), min(max(y + dy, 0), table.height - 1)
            stays = t.on_frame(table, x + dx, y + dy)
            table.backdrop[y, x] = space.spare[v, u] if stays or seen == UNSEEN else seen
    for i in range(space.mover_count):
        mover = space.movers[i]
        mover.x, mover.y = mover.x - dx, mover.y - dy
        mover.home_x, mover.home_y = mover.home_x - dx, mover.home_y - dy


@inner
def _drop_strays(space: Space) -> None:
    for i in range(space.mover_count - 1, -1, -1):
        if t.gap(space.movers[i], space.table.things[0]) > SETTINGS.furthest_off_frame:
            remove(space, i)


@inner
def depart(space: Space) -> int:
    """Hand the rows' moves to movers, the largest first, and count them. None is made yet."""
    table, rows, count = space.table, space.rows, 0
    for row in range(1, table.count):
        thing = table.things[row]
        if (thing.dx or thing.dy) and not thing.riding and thing.kind != t.POINT:
            k = count
            while k and table.things[rows[k - 1]].area < thing.area:
                rows[k], k = rows[k - 1], k - 1
            rows[k], count = row, count + 1
    for k in range(count):
        _set_off(space, table.things[rows[k]])
    for i in range(space.mover_count if count else 0):
        mover = space.movers[i]
        if (mover.dx or mover.dy) and not mover.has_moved:
            _guess_beneath(space, mover)
            mover.has_moved = -1
    if count:
        _merge(space)
    return count


@inner
def move(space: Space) -> bool:
    """Carry out the rows' moves, and say whether there were any. The board's is the camera's."""
    table, count = space.table, depart(space)
    if count:
        _choose_avatar(space)
        _advance(space)
    board = table.things[0]
    if board.dx or board.dy:
        _scroll(space, board.dx, board.dy)
    _drop_strays(space)
    return bool(count or board.dx or board.dy)


@kernel
def ground_of(table: Table, row: int) -> int:
    """The colour that a thing of the backdrop is taken to stand on."""
    return ground_colour(table, table.backdrop, table.things[row], EDGE)
