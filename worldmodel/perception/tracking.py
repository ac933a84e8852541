"""Find which things moved between a table's canvas and its truth, and by how much.

Moves are chosen greedily by the changed pixels that they account for. Whatever they leave
unexplained is repainting. The moves that the rows hold at first are the theory's, and are hints.
"""

from typing import Any

from .. import table as t
from ..compiled import inner, kernel
from ..grids import EDGE, LONGEST_SIDE
from ..table import Table, Thing
from ..workspace import ATLAS, Space
from . import matching as m
from .layers import ground_colour
from .scene import thing_at

MOST_MOVES = 24
WORTHWHILE = 0.9
RARITY = 0.6
"""Of two things that trade places, the rarer is likelier to have moved."""
RESHUFFLED = 4
FEWEST_TILES = 10
SETTLED, PENDING, SEARCHED = range(3)
"""What `law` says of a row while it is tracked."""


@inner
def _find_changes(space: Space) -> int:
    table, count = space.table, 0
    for y in range(table.height):
        for x in range(table.width):
            space.loose[y, x] = table.canvas[y, x] != table.truth[y, x]
            space.stack[count] = y * LONGEST_SIDE + x
            count += space.loose[y, x] != 0 and count < len(space.stack) - 1
    return count


@inner
def _is_disturbed(space: Space, thing: Thing) -> bool:
    table = space.table
    if thing.kind == t.MOVER and thing.under:
        return True
    for i in range(thing.first, thing.first + thing.count * (thing.area <= table.largest)):
        run = table.runs[i]
        y = thing.y + run.y
        for x in range(thing.x + run.x, thing.x + run.x + run.length):
            if t.colour_at(table, table.canvas, x, y) == run.colour and space.loose[y, x]:
                return thing.kind != t.POINT
    return False


@inner
def _is_steered(table: Table, vector: int, unsure: bool) -> bool:
    """Whether a move goes the arrow's way, or along an axis under a key that may be an arrow."""
    dx, dy = t.unpack(vector)
    along = t.sign(dx) == table.heading_x and t.sign(dy) == table.heading_y
    return along or (unsure and (dx == 0 or dy == 0))


@inner
def _is_train(table: Table, thing: Thing, vector: int) -> bool:
    """Whether a group is a line of things, each of which steps into the next one's place."""
    dx, dy = t.unpack(vector)
    length, breadth = (thing.width, thing.height) if dx else (thing.height, thing.width)
    loose = thing.kind == t.GROUP
    if thing.kind == t.BLOB and table.cellular:
        # A row of loads has its pusher behind it, where a long thing leaves what it goes onto.
        x, y = thing.x + (thing.width - 1) * (dx < 0), thing.y + (thing.height - 1) * (dy < 0)
        u, v = thing.x + (thing.width - 1) * (dx > 0), thing.y + (thing.height - 1) * (dy > 0)
        loose = table.truth[y, x] != t.colour_at(table, table.canvas, u + dx, v + dy)
    return loose and breadth <= abs(dx + dy) < length


@inner
def _find_floors(space: Space) -> None:
    """Tally in `votes` how much of a coarse board each colour covers. Once the floor is known,
    it alone counts."""
    table = space.table
    for row in range(1, table.count * (table.cellular and table.hidden[t.FLOOR] < 0)):
        thing = table.things[row]
        space.votes[thing.colour] += thing.area * (thing.kind == t.BLOB)
    if table.cellular and table.hidden[t.FLOOR] >= 0:
        space.votes[table.hidden[t.FLOOR]] += table.width * table.height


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
def _find_hidden(space: Space) -> None:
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
            _settle(table, row, dx, dy)


@inner
def _score(space: Space, row: int, vector: int, floor: int, chosen: int, unsure: bool) -> float:
    table, thing = space.table, space.table.things[row]
    if not vector:
        return m.turning(space, thing, floor)
    hinted, shared = vector == space.slots[row], False
    for k in range(chosen):
        shared |= space.fired[k] == vector
    hinted |= vector == table.facings[thing.colour] * table.pitch
    steered = _is_steered(table, vector, unsure)
    score = m.fit(space, thing, vector, floor, steered or hinted, shared)
    if score < 0 or ((steered or table.cellular) and _is_train(table, thing, vector)):
        return m.NO_FIT
    displaced = t.colour_at(table, space.loose, thing.x, thing.y) == m.ENTERED
    sure = displaced or _is_steered(table, vector, False)
    if not (sure or shared or hinted) and m.is_recolouring(table, thing, vector):
        return m.NO_FIT
    dx, dy = t.unpack(vector)
    distance, speed = abs(dx) + abs(dy), abs(thing.velocity_x) + abs(thing.velocity_y)
    home = dx == thing.home_x - thing.x and dy == thing.home_y - thing.y
    return score + 0.5 * (shared + hinted + (distance == speed)) + 0.45 * home - distance / 256


@inner
def _outermost(table: Table, thing: Thing, wx: int, wy: int) -> tuple[int, int]:
    x = y = 0
    for i in range(thing.first, thing.first + thing.count):
        run = table.runs[i]
        u = run.x + (run.length - 1) * (wx > 0)
        if i == thing.first or wx * (u - x) + wy * (run.y - y) > 0:
            x, y = u, run.y + 0
    return thing.x + x, thing.y + y


@inner
def _search(space: Space, row: int, floor: int, chosen: int, unsure: bool) -> int:
    """The best of the displacements that take an outermost pixel to a changed one."""
    table, thing = space.table, space.table.things[row]
    best, best_score, turn = 0, 0.0, space.tried[0, 0] % 255 + 1
    for y in range(ATLAS if turn == 1 else 0):
        for x in range(ATLAS):
            space.tried[y, x] = 0
    space.tried[0, 0] = turn
    for way in (0, 8, 2, 6, 1, 3, 5, 7):
        left, top = _outermost(table, thing, way % 3 - 1, way // 3 - 1)
        for k in range(space.changed):
            y, x = divmod(space.stack[k], LONGEST_SIDE)
            dx, dy = x - left, y - top
            open_ = space.loose[y, x] == m.CHANGED and thing.colours & t.folded(table.truth[y, x])
            if open_ and space.tried[dy % ATLAS, dx % ATLAS] != turn:
                space.tried[dy % ATLAS, dx % ATLAS] = turn
                score = _score(space, row, t.pack(dx, dy), floor, chosen, unsure)
                if score > best_score:
                    best, best_score = t.pack(dx, dy), score
    return best


@inner
def _best_move(space: Space, row: int, chosen: int, unsure: bool) -> tuple[float, int]:
    """The score and vector of a row's best displacement; 0 for turning in place."""
    table, thing, found = space.table, space.table.things[row], space.owners
    floor = ground_colour(table, table.canvas, thing, EDGE)
    t.mark(table, thing, 1)
    stale = thing.law == SEARCHED and found[row] != 0
    if thing.law == PENDING or (
        stale and _score(space, row, found[row] + 0, floor, chosen, unsure) < 0
    ):
        found[row], thing.law = _search(space, row, floor, chosen, unsure), SEARCHED
    best, best_score = 0, m.NO_FIT
    for k in range(chosen + 3):
        vector = (
            space.fired[k] if k < chosen else (0, found[row] + 0, space.slots[row] + 0)[k - chosen]
        )
        score = _score(space, row, vector, floor, chosen, unsure)
        if score > best_score:
            best, best_score = vector, score
    t.mark(table, thing, 0)
    return best_score, best


@inner
def _rarity(table: Table, thing: Thing) -> float:
    """From 0 to 1: a thing that has few twins, or is known to move, is no tile of the floor."""
    twins = 0
    for row in range(1, table.count * (thing.layer == 0)):
        twins += table.things[row].look == thing.look
    return 1 / max(twins, 1)


@inner
def _explain(space: Space, thing: Thing, dx: int, dy: int, known: int) -> None:
    table = space.table
    for i in range(thing.first, thing.first + thing.count):
        run = table.runs[i]
        y, left = thing.y + run.y + dy, thing.x + run.x + dx
        for x in range(left, left + run.length):
            if t.on_frame(table, x, y):
                space.loose[y, x] = max(space.loose[y, x], known)


@inner
def _shares_pixels(table: Table, thing: Thing) -> bool:
    for i in range(thing.first, thing.first + thing.count):
        run = table.runs[i]
        for x in range(thing.x + run.x, thing.x + run.x + run.length):
            if t.colour_at(table, table.marks, x, thing.y + run.y) > 0:
                return True
    return False


@inner
def _settle(table: Table, row: int, dx: int, dy: int) -> None:
    """Give a row its move. Smaller rows with pixels of it ride along, and larger ones stay."""
    thing = table.things[row]
    t.mark(table, thing, 1)
    for other_row in range(1, table.count):
        other = table.things[other_row]
        near = other.layer == thing.layer and t.gap(thing, other) < 0 and other.kind != t.POINT
        if near and other.area <= table.largest and _shares_pixels(table, other):
            riding = other.area < thing.area
            other.law, other.riding, other.dx, other.dy = SETTLED, riding, dx * riding, dy * riding
    t.mark(table, thing, 0)
    thing.law, thing.riding, thing.dx, thing.dy = SETTLED, 0, dx, dy


@inner
def _twin_at(table: Table, thing: Thing, dx: int, dy: int) -> int:
    for row in range(1, table.count):
        other = table.things[row]
        if other.look == thing.look and other.x == thing.x + dx and other.y == thing.y + dy:
            return row
    return 0


@inner
def _share_out(table: Table, row: int, dx: int, dy: int) -> None:
    """A load that seems to have jumped over a row of its twins has pushed them all by a step."""
    thing = table.things[row]
    steps = (abs(thing.dx) + abs(thing.dy)) // (abs(dx) + abs(dy))
    if steps < 2 or thing.dx != steps * dx or thing.dy != steps * dy:
        return
    for k in range(1, steps):
        if not _twin_at(table, thing, k * dx, k * dy):
            return
    for k in range(steps):
        _settle(table, _twin_at(table, thing, k * dx, k * dy), dx, dy)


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
    _settle(space.table, row, dx, dy)
    _explain(space, space.table.things[row], 0, 0, m.VACATED)
    _explain(space, space.table.things[row], dx, dy, m.ENTERED)


@inner
def _follow_avatar(space: Space) -> int:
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


@kernel
def settle_guesses(table: Table) -> None:
    """Take the theory's moves as true, the largest thing's first."""
    while True:
        best = 0
        for row in range(1, table.count):
            thing = table.things[row]
            if thing.law and (not best or thing.area > table.things[best].area):
                best = row
        if not best:
            return
        _settle(table, best, table.things[best].dx + 0, table.things[best].dy + 0)


@inner
def _is_permutation(space: Space) -> bool:
    """Whether the change is mostly of many tiles that stand apart, and stay in other colours."""
    table, tiles, pixels = space.table, 0, 0
    for row in range(1, table.count):
        thing = table.things[row]
        colour = t.colour_at(table, table.truth, thing.x + thing.width // 2, thing.y)
        plain = thing.colours == t.folded(thing.colour) and thing.kind != t.CELL
        if not plain or colour == thing.colour or thing.area != thing.width * thing.height:
            continue
        inside = outside = 0
        for y in range(thing.y - 1, thing.y + thing.height + 1):
            for x in range(thing.x - 1, thing.x + thing.width + 1):
                if t.colour_at(table, table.truth, x, y) == colour:
                    inside, outside = (
                        inside + t.holds(thing, x, y),
                        outside + (not t.holds(thing, x, y)),
                    )
        if inside == thing.area and 2 * outside <= thing.width + thing.height:
            tiles, pixels = tiles + 1, pixels + inside
    return tiles >= RESHUFFLED and 4 * pixels > 3 * space.changed and not table.cellular


@inner
def _is_floor_tile(table: Table, thing: Thing) -> bool:
    """Whether, under a key on a fine board, a thing is one of a floor's many plain tiles. One of
    those seems to move whenever something steps from one to the next."""
    count, plain = 0, thing.kind == t.BLOB and thing.area == thing.width * thing.height > 4
    for row in range(table.count * (plain and not table.cellular and table.role != t.POINTER)):
        count += table.things[row].look == thing.look
    return count >= FEWEST_TILES


@kernel
def track(spaces: Any, unsure: bool) -> None:
    """Give each row its move. `unsure` says that the key may be an arrow of any direction."""
    space = spaces[0]
    table = space.table
    space.changed = _find_changes(space)
    cut = 3 * space.changed > table.width * table.height > 256 or _is_permutation(space)
    _find_floors(space)
    for row in range(table.count):
        thing = table.things[row]
        space.slots[row], space.owners[row] = t.pack(thing.dx, thing.dy), 0
        thing.dx = thing.dy = thing.riding = 0
        floor = thing.kind != t.GROUP and 5 * space.votes[thing.colour] > table.width * table.height
        loose = thing.layer or (thing.colours and not (floor or t.is_marginal(table, thing)))
        stirred = loose and not cut and _is_disturbed(space, thing)
        thing.law = PENDING if stirred and not _is_floor_tile(table, thing) else SETTLED
    for colour in range(len(space.votes)):
        space.votes[colour] = 0
    space.fired[0] = _follow_avatar(space)
    chosen = min(abs(space.fired[0]), 1)
    for _ in range(MOST_MOVES):
        best, best_score, vector = 0, WORTHWHILE, 0
        for row in range(1, table.count):
            if table.things[row].law != SETTLED:
                score, move = _best_move(space, row, chosen, unsure)
                score += RARITY * _rarity(table, table.things[row]) * (score >= WORTHWHILE)
                if score >= best_score:
                    best, best_score, vector = row, score, move
        if not best:
            break
        dx, dy = t.unpack(vector)
        _settle(table, best, dx, dy)
        _explain(space, table.things[best], 0, 0, m.VACATED)
        if vector:
            _explain(space, table.things[best], dx, dy, m.ENTERED)
            space.fired[chosen], chosen = vector, chosen + 1
    for k in range(chosen):
        dx, dy = t.unpack(space.fired[k])
        for row in range(1, table.count):
            if not table.things[row].riding:
                _share_out(table, row, dx, dy)
    _find_hidden(space)
