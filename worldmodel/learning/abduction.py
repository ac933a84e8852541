"""Abduction for moves: every small expression that may compute an observed displacement."""

from collections.abc import Iterator, Sequence
from functools import reduce
from operator import or_

import numpy as np

from .. import table as t
from ..grids import EDGE, Vector, members
from ..language import effects, terms
from ..language import relations as r
from ..language import vectors as v
from ..language.expressions import Expression, Type, type_of
from ..language.laws import Law
from ..language.program import evaluate, expression_code
from ..language.values import Colours
from ..perception.layers import REWIND
from ..table import Table
from .stages import Explanation
from .vocabulary import Vocabulary

_STEERED = {v.arrow.name, v.stride.name}


def length(table: Table, pixels: int) -> Expression:
    """A length, in cells if it is a whole number of them."""
    cells, rest = divmod(pixels, int(table["pitch"]))
    return v.pixels(pixels) if rest else v.cells(cells)


def constant(table: Table, dx: int, dy: int) -> Expression:
    """A vector, in cells if it is a whole number of them."""
    pitch = int(table["pitch"])
    return v.by(dx, dy) if dx % pitch or dy % pitch else v.by_cells(dx // pitch, dy // pitch)


def colours_of(table: Table, term: Expression, row: int) -> int:
    """A set of colours in full, with all its words."""
    mask = 0
    for word in range(table["words"]):
        table["word"] = word
        mask |= evaluate(table, expression_code(term), 0, row) << t.WORD * word
    table["word"] = 0
    return mask


def _along_the_arrow(table: Table, distance: int, heading: Vector) -> Iterator[Expression]:
    yield from (v.arrow(length(table, distance)), v.stride())
    if table["pitch"] > 1 and not table["cellular"]:
        yield v.arrow(v.pixels(distance))
    mirror = (-1, 1) if (distance < 0) == bool(heading[0]) else (1, -1)
    yield v.scaled(v.arrow(length(table, abs(distance))), *mirror)


def _slides(
    table: Table, row: int, vector: Vector, along: int, laws: Sequence[Law]
) -> Iterator[Expression]:
    """Sliding by cells or by its own size, over the colours that this move and others crossed."""
    distance = abs(vector[0]) + abs(vector[1])
    size = int(table["things"][row]["width" if vector[0] else "height"])
    known = [n for law in laws for n in law.effect.walk() if isinstance(n, Expression)]
    known = [node for node in known if node.name == v.slide.name]
    yield from known
    strides = (n for n in range(size, 2 * size) if distance % n == 0 and n < distance)
    for cell in dict.fromkeys((int(table["pitch"]), *strides)) if distance > size or known else ():
        dx, dy = (part * cell // distance for part in vector)
        stops = (terms.at(v.by(dx * n, dy * n)) for n in range(1, distance // cell + 1))
        crossed = reduce(or_, (colours_of(table, stop, row) for stop in stops), 0)
        if crossed and EDGE not in members(crossed):
            step = (
                v.arrow(length(table, cell * np.sign(along).item()))
                if along
                else constant(table, dx, dy)
            )
            yield v.slide(step, Colours(crossed))
            for unit, floor in (node.arguments for node in known):
                if isinstance(floor, Colours):
                    yield v.slide(unit, Colours(floor.mask | crossed))


def _pursuits(table: Table, row: int, distance: int) -> Iterator[Expression]:
    """A step towards the player, the click, or the nearest thing of some colour."""
    things = table["things"][1 : table["count"]]
    small = things[
        np.isin(things["kind"], (t.MOVER, t.BLOB)) & (things["area"] <= table["largest"])
    ]
    targets, orders = [r.the_pilot(), r.the_clicked()], range(len(v.AN_ORDER))
    if row != table["pilot"]:
        targets += map(r.the_nearest, np.unique(small["colour"]).tolist()[:8])
    for target in targets:
        yield from (v.chase(target, length(table, distance), order) for order in orders)
    for sign, short in ((1, 0), (1, 1), (-1, 0)) if row != table["pilot"] else ():
        step = length(table, sign * distance)
        yield from (v.pursue(r.the_pilot(), step, order, short) for order in orders)


def _followings(table: Table, row: int, leaders: Sequence[int]) -> Iterator[Expression]:
    """The move of something whose own move is explained, as it is, mirrored or in part."""
    colours = (int(table["things"][other]["colour"]) for other in leaders if other != row)
    sources = [r.the_pilot(), *map(r.the_nearest, [*dict.fromkeys(colours)][:3])]
    for source in map(v.motion_of, sources):
        yield source
        yield from (v.scaled(source, x, y) for x, y in ((-1, 1), (1, -1), (-1, -1), (1, 0), (0, 1)))
        yield from (v.fraction(source, parts) for parts in (2, 3, 4))


def _drifts(table: Table, move: Vector, laws: Sequence[Law]) -> Iterator[Expression]:
    """A known step along the arrow, and then a constant, as on a belt or in a wind."""
    steps = (law.effect.arguments[0] for law in laws if law.effect.name == effects.move.name)
    known = (s for s in dict.fromkeys(steps) if isinstance(s, Expression) and s.name in _STEERED)
    for step in known:
        dx, dy = t.unpack(evaluate(table, expression_code(step), 0, int(table["pilot"])))
        if (dx, dy) != move:
            yield v.plus(step, constant(table, move[0] - dx, move[1] - dy))


def _displacements(
    table: Table, row: int, leaders: Sequence[int], laws: Sequence[Law]
) -> Iterator[Expression]:
    """Vectors that may equal a row's move. The constant always does."""
    x, y, dx, dy = table["things"][row][["x", "y", "dx", "dy"]].tolist()
    heading, distance = (int(table["heading_x"]), int(table["heading_y"])), abs(dx) + abs(dy)
    along = dx * heading[0] + dy * heading[1]
    along *= abs(along) == distance
    yield from _followings(table, row, leaders)
    if along:
        yield from _along_the_arrow(table, along, heading)
    yield constant(table, dx, dy)
    if not row:
        return
    yield from (v.to(x + dx, y + dy), v.to_home(), v.onto(r.the_selection()))
    yield from (
        v.momentum(),
        v.times(v.momentum(), -1),
        *(v.turned(v.momentum(), n) for n in (0, 1)),
    )
    if not (dx and dy):
        yield v.onward(length(table, distance))
        yield from _pursuits(table, row, distance)
        yield from _slides(table, row, (dx, dy), along, laws)
    if any(heading):
        yield from _drifts(table, (dx, dy), laws)
        yield v.onto(r.of(r.the_met(v.stride()), r.partner()))
    if table["click_x"] >= 0:
        for target in (v.to_click(), v.onto(r.the_clicked())):
            yield from (target, v.scaled(target, int(dx != 0), int(dy != 0)))
        yield from (v.fraction(v.to_click(), parts) for parts in (2, 3, 4))


def motions(
    table: Table, row: int, leaders: Sequence[int], laws: Sequence[Law]
) -> Iterator[Explanation]:
    """Effects that may move a row as it moved. `leaders` are the rows whose moves are explained."""
    if table["things"][row]["dx"] == REWIND:
        yield Explanation(row, effects.rewind())
        return
    effect, thing = effects.move if row else effects.scroll, table["things"][row]
    pushed = evaluate(table, expression_code(v.push()), 0, row)
    if pushed == t.pack(int(thing["dx"]), int(thing["dy"])) and not thing["pilot"]:
        yield Explanation(row, effect(v.push()))
        return
    for vector in _displacements(table, row, leaders, laws):
        yield Explanation(row, effect(vector))


def probes_for(table: Table, row: int, effect: Expression) -> Vocabulary:
    """Terms that suit an effect, beyond the standing vocabulary or at less surprise."""
    things, pilot, probes = table["things"], r.the_pilot(), dict[Expression, float]()
    hero = things[table["pilot"]]
    speed = max(abs(int(hero["dx"] + hero["dy"])), 0) or abs(
        int(hero["velocity_x"] + hero["velocity_y"])
    )
    if speed := speed or (int(hero["width"]) if table["pilot"] else 0):
        way = v.arrow if table["role"] == t.ARROW else v.onward
        ahead, behind = way(length(table, speed)), way(length(table, -speed))
        doubt = 0.0 if table["role"] == t.ARROW else 1.5 if table["role"] == t.OTHER else 3.0
        probes |= {terms.at(behind): 3.5 + doubt, terms.at(ahead): 4.0 + doubt}
        probes[r.of(pilot, terms.at(ahead))] = 3.5 + doubt
        probes[r.of(pilot, terms.along(ahead))] = 4.0 + doubt
    if table["click_x"] >= 0 and row not in (table["clicked"], table["clicked_whole"]):
        probes[r.of(r.the_clicked_figure(), terms.place())] = 4.0
    movers = things[: table["count"]][things["kind"][: table["count"]] == t.MOVER]
    if things[row]["layer"] and np.count_nonzero(movers["look"] == things[row]["look"]) == 2:
        probes |= {terms.home_x(): 3.0, terms.home_y(): 3.1}
    if type_of(effect) == Type.ENDING:
        probes |= {r.of(pilot, terms.shown_before()): 2.0, r.of(pilot, terms.beneath()): 2.2}
        probes |= {terms.shown_colours(): 2.0, terms.board_colours(): 3.0, terms.level(): 9.0}
        probes |= {terms.actions_left(): 2.5, r.of(pilot, terms.shown()): 3.0}
        probes |= {r.of(pilot, terms.around()): 4.5, terms.bar_spent(): 3.0}
    if effect.name == effects.move.name and isinstance(vector := effect.arguments[0], Expression):
        probes |= _way_probes(table, row, vector)
    return probes


def _way_probes(table: Table, row: int, vector: Expression) -> Vocabulary:
    """What lies in the way of a move."""
    if vector.name == v.slide.name:
        return {}
    probes = {terms.at(vector): 1.6, terms.along(vector): 1.5, terms.at(v.times(vector, -1)): 2.2}
    probes |= {terms.at(v.times(vector, 2)): 3.0, terms.at(v.times(vector, 3)): 6.0}
    things = table["things"][: table["count"]]
    loads = things["colour"][(things["kind"] == t.MOVER) & (things["pilot"] == 0)]
    probes |= {terms.past(load, vector): 2.4 for load in np.unique(loads).tolist()[:3]}
    if vector.name == v.plus.name and isinstance(step := vector.arguments[0], Expression):
        probes[terms.at(step)] = 1.0
    if vector.name in (v.times.name, v.turned.name):
        probes[terms.along(v.momentum())] = 1.5
    return probes
