"""Find which things moved between a table's canvas and its truth, and by how much.

Moves are chosen greedily by the changed pixels that they account for. Whatever they leave
unexplained is repainting. The moves that the rows hold at first are the theory's, and are hints.
"""

from typing import Any

from .. import table as t
from ..compiled import inner, kernel
from ..grids import LONGEST_SIDE
from ..table import Table, Thing
from ..workspace import Space
from . import matching as m
from .avatar import follow_avatar, follow_hidden, share_out_push
from .displacements import best_move
from .moves import PENDING, SETTLED, explain_pixels, settle
from .settings import SETTINGS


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
def _rarity(table: Table, thing: Thing) -> float:
    """From 0 to 1: a thing that has few twins, or is known to move, is no tile of the floor."""
    twins = 0
    for row in range(1, table.count * (thing.layer == 0)):
        twins += table.things[row].look == thing.look
    return 1 / max(twins, 1)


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
    return (
        tiles >= SETTINGS.fewest_permuted and 4 * pixels > 3 * space.changed and not table.cellular
    )


@inner
def _is_floor_tile(table: Table, thing: Thing) -> bool:
    """Whether, under a key on a fine board, a thing is one of a floor's many plain tiles. One of
    those seems to move whenever something steps from one to the next."""
    count, plain = 0, thing.kind == t.BLOB and thing.area == thing.width * thing.height > 4
    for row in range(table.count * (plain and not table.cellular and table.role != t.POINTER)):
        count += table.things[row].look == thing.look
    return count >= SETTINGS.fewest_floor_tiles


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
    space.fired[0] = follow_avatar(space)
    chosen = min(abs(space.fired[0]), 1)
    for _ in range(SETTINGS.most_moves):
        best, best_score, vector = 0, SETTINGS.least_score, 0
        for row in range(1, table.count):
            if table.things[row].law != SETTLED:
                score, move = best_move(space, row, chosen, unsure)
                score += (
                    SETTINGS.rarity_bonus
                    * _rarity(table, table.things[row])
                    * (score >= SETTINGS.least_score)
                )
                if score >= best_score:
                    best, best_score, vector = row, score, move
        if not best:
            break
        dx, dy = t.unpack(vector)
        settle(table, best, dx, dy)
        explain_pixels(space, table.things[best], 0, 0, m.VACATED)
        if vector:
            explain_pixels(space, table.things[best], dx, dy, m.ENTERED)
            space.fired[chosen], chosen = vector, chosen + 1
    for k in range(chosen):
        dx, dy = t.unpack(space.fired[k])
        for row in range(1, table.count):
            if not table.things[row].riding:
                share_out_push(table, row, dx, dy)
    follow_hidden(space)
