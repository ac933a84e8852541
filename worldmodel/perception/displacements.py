"""Searching for the displacement of one thing that best explains the next picture."""

from .. import table as t
from ..compiled import inner
from ..grids import EDGE, LONGEST_SIDE
from ..table import Table, Thing
from ..workspace import ATLAS, Space
from . import matching as m
from .layers import ground_colour
from .moves import PENDING, SEARCHED
from .settings import SETTINGS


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
    return (
        score
        + SETTINGS.agreement_bonus * (shared + hinted + (distance == speed))
        + SETTINGS.home_bonus * home
        - distance / 256
    )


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
def best_move(space: Space, row: int, chosen: int, unsure: bool) -> tuple[float, int]:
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
