"""Abduction for moves: every small expression that may compute an observed displacement."""

from collections.abc import Iterator, Sequence
from functools import reduce
from operator import or_
from typing import Any

import numpy as np

from .. import table as t
from ..grids import EDGE, WAYS, Vector, members, set_of
from ..language import channels, effects, facing, step_terms, terms
from ..language import relations as r
from ..language import vectors as v
from ..language.expressions import Expression, Primitive, Type, type_of
from ..language.laws import Law
from ..language.program import evaluate, expression_code
from ..language.values import Colours, Currents
from ..perception.layers import REWIND
from ..table import Table
from .settings import SETTINGS
from .stages import Explanation
from .vocabulary import Vocabulary

_VELOCITY = "velocity_x", "velocity_y"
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
    """Slides by cells or by the thing's size, over the colours that this or any move crossed."""
    distance = abs(vector[0]) + abs(vector[1])
    size = int(table["things"][row]["width" if vector[0] else "height"])
    known = _known(laws, v.slide)
    yield from (v.slide(*arguments) for arguments in known)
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
            yield from (v.slide(unit, Colours(floor.mask | crossed)) for unit, floor in known)


def _pursuits(table: Table, row: int, distance: int) -> Iterator[Expression]:
    """A step towards the player, the click, or the nearest thing of some colour."""
    things = table["things"][1 : table["count"]]
    small = things[
        np.isin(things["kind"], (t.MOVER, t.BLOB)) & (things["area"] <= table["largest"])
    ]
    targets, orders = [r.the_avatar(), r.the_clicked()], range(len(v.AN_ORDER))
    if row != table["avatar"]:
        targets += map(r.the_nearest, np.unique(small["colour"]).tolist()[:8])
    for target in targets:
        yield from (v.chase(target, length(table, distance), order) for order in orders)
    for sign, short in ((1, 0), (1, 1), (-1, 0)) if row != table["avatar"] else ():
        step = length(table, sign * distance)
        yield from (v.pursue(r.the_avatar(), step, order, short) for order in orders)


def _followings(table: Table, row: int, leaders: Sequence[int]) -> Iterator[Expression]:
    """The move of something whose own move is explained, as it is, mirrored or in part."""
    colours = (int(table["things"][other]["colour"]) for other in leaders if other != row)
    # Twins that seem to follow each other have no leader.
    colours = (c for c in colours if not table["cellular"] or c != table["things"][row]["colour"])
    sources = [r.the_avatar(), *map(r.the_nearest, [*dict.fromkeys(colours)][:3])]
    for source in map(v.motion_of, sources):
        yield source
        yield from (v.scaled(source, x, y) for x, y in ((-1, 1), (1, -1), (-1, -1), (1, 0), (0, 1)))
        yield from (v.fraction(source, parts) for parts in (2, 3, 4))


def _drifts(table: Table, move: Vector, laws: Sequence[Law]) -> Iterator[Expression]:
    """A known step along the arrow, and then a constant, as on a belt or in a wind."""
    steps = (law.effect.arguments[0] for law in laws if law.effect.name == effects.move.name)
    known = (s for s in dict.fromkeys(steps) if isinstance(s, Expression) and s.name in _STEERED)
    for step in known:
        dx, dy = t.unpack(evaluate(table, expression_code(step), 0, int(table["avatar"])))
        if (dx, dy) != move:
            yield v.plus(step, constant(table, move[0] - dx, move[1] - dy))


def _known(laws: Sequence[Law], word: Primitive) -> list[Any]:
    """The arguments of a word, wherever the laws' effects have it."""
    nodes = (node for law in laws for node in law.effect.walk() if isinstance(node, Expression))
    return [*dict.fromkeys(node.arguments for node in nodes if node.name == word.name)]


def _patrols(table: Table, row: int, laws: Sequence[Law]) -> Iterator[Expression]:
    """Patrols: a thing keeps its last move, and turns at what is or has been in its way."""
    last, move = (table["things"][row][[*pair]].tolist() for pair in (_VELOCITY, ("dx", "dy")))
    met, size = colours_of(table, terms.at(v.momentum()), row), abs(move[0] + move[1])
    known = [walls.mask for _, walls, _ in _known(laws, v.patrol)]
    firsts = [constant(table, x * size, y * size) for x, y in ((0, 0), *WAYS)]
    for walls in filter(None, dict.fromkeys(mask | met * (last != move) for mask in (*known, 0))):
        yield from (v.patrol(first, Colours(walls), turn) for turn in (1, 0, 2) for first in firsts)


def _portals(table: Table, row: int) -> Iterator[Expression]:
    """A step onto something, which ends on or beyond its twin, at home, or on another kind."""
    dx, dy = table["things"][row][["dx", "dy"]].tolist()
    floor, ahead = int(table["hidden"][t.FLOOR]), colours_of(table, terms.at(v.stride()), row)
    if not table["cellular"] or abs(dx) + abs(dy) <= table["pitch"] or ahead == set_of([floor]):
        return
    twin = v.onto(r.of(r.the_met(v.stride()), r.partner()))
    yield from (twin, v.plus(twin, v.stride()))
    if (t.sign(dx), t.sign(dy)) != (table["heading_x"], table["heading_y"]) and ahead:
        yield v.to_home()
    if (
        dx
        and dy
        and (goal := evaluate(table, expression_code(v.colour_met(v.by(dx, dy))), 0, row))
        not in (floor, EDGE)
    ):
        yield v.onto(r.the_nearest(goal))


def _currents(table: Table, row: int, move: Vector, laws: Sequence[Law]) -> Iterator[Expression]:
    """A step along the arrow, from whose end the ground has carried a thing on."""
    thing, step = table["things"][row], v.arrow(length(table, int(table["things"][row]["width"])))
    first, last = (colours_of(table, terms.at(way), row) for way in (step, v.by(*move)))
    own, floor = colours_of(table, terms.beneath(), row), int(table["hidden"][t.FLOOR])
    known = [arguments[1:3] for arguments in _known(laws, v.carried)]
    if evaluate(table, expression_code(step), 0, row) == t.pack(*move):
        grounds = []
    else:
        grounds = [n for n in members(first | own) if n not in (floor, EDGE, thing["colour"])]
    for over, currents in (*known, (Colours(set_of([floor]) * (floor != EDGE)), Currents(()))):
        tables = [dict(currents.pairs) | {n: way} for n in grounds for way in ((0, 0), *WAYS)]
        for pairs in filter(None, [dict(currents.pairs), *tables]):
            free, flows = (
                Colours(over.mask | last | set_of(pairs)),
                Currents((*sorted(pairs.items()),)),
            )
            yield from (v.carried(step, free, flows, far) for far in (0, 1))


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
    facing_x, facing_y = t.unpack(int(table["facings"][table["things"][row]["colour"]]))
    if row and abs(forward := dx * facing_x + dy * facing_y) == distance:
        yield facing.ahead(length(table, forward))
    yield constant(table, dx, dy)
    if not row:
        return
    if table["cellular"] and distance + table["pitch"] == table["width" if dx else "height"]:
        yield v.wrapped((facing.ahead if facing_x or facing_y else v.arrow)(v.cells(1)))
    yield from (v.to(x + dx, y + dy), v.to_home(), v.onto(r.the_selection()))
    yield from (
        v.momentum(),
        v.times(v.momentum(), -1),
        *(v.turned(v.momentum(), n) for n in (0, 1)),
    )
    if not (dx and dy):
        yield v.onward(length(table, distance))
        yield from _pursuits(table, row, distance)
        yield from _patrols(table, row, laws) if row != table["avatar"] else ()
        yield from _slides(table, row, (dx, dy), along, laws)
    if any(heading):
        yield from _currents(table, row, (dx, dy), laws) if row == table["avatar"] else ()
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
    # These are never right by chance, so no constant need compete with them.
    for vector in _portals(table, row) if thing["avatar"] else [v.push()]:
        if evaluate(table, expression_code(vector), 0, row) == t.pack(
            *thing[["dx", "dy"]].tolist()
        ):
            yield Explanation(row, effect(vector))
            return
    for vector in _displacements(table, row, leaders, laws):
        yield Explanation(row, effect(vector))
    yield from (Explanation(row, law.effect) for law in laws if table["cellular"])


def probes_for(table: Table, row: int, effect: Expression) -> Vocabulary:
    """Terms that suit an effect, beyond the standing vocabulary or at less surprise."""
    things, avatar, probes = table["things"], r.the_avatar(), dict[Expression, float]()
    hero = things[table["avatar"]]
    speed = abs(int(hero["dx"] + hero["dy"])) or abs(int(hero["velocity_x"] + hero["velocity_y"]))
    if speed := speed or (int(hero["width"]) if table["avatar"] else 0):
        way = v.arrow if table["role"] == t.ARROW else v.onward
        ahead, behind = way(length(table, speed)), way(length(table, -speed))
        doubt = 0.0 if table["role"] == t.ARROW else 1.5 if table["role"] == t.OTHER else 3.0
        probes |= {terms.at(behind): 3.5 + doubt, terms.at(ahead): 4.0 + doubt}
        probes[r.of(avatar, terms.at(ahead))] = 3.5 + doubt
        probes[r.of(avatar, terms.along(ahead))] = 4.0 + doubt
    if table["click_x"] >= 0 and row not in (table["clicked"], table["clicked_whole"]):
        probes[r.of(r.the_clicked_figure(), terms.place())] = 4.0
    movers = things[: table["count"]][things["kind"][: table["count"]] == t.MOVER]
    if things[row]["layer"] and np.count_nonzero(movers["look"] == things[row]["look"]) == 2:
        probes |= {terms.home_x(): 3.0, terms.home_y(): 3.1}
    if row != table["avatar"] and type_of(effect) is Type.MOTION and table["cellular"]:
        resting = not things[row]["velocity_x"] | things[row]["velocity_y"]
        probes |= {terms.velocity(): 1.5} if resting else {}
    if type_of(effect) in (Type.REWARD, Type.ENDING):
        probes |= {step_terms.shifted_colours(more): 3.2 for more in (0, 1) if table["cellular"]}
        probes |= {r.of(avatar, terms.shown_before()): 2.0, r.of(avatar, terms.beneath()): 2.2}
        probes |= {
            step_terms.shown_colours(): 2.0,
            step_terms.board_colours(): 3.0,
            step_terms.level(): 9.0,
        }
        probes |= {step_terms.actions_left(): 2.5, r.of(avatar, terms.shown()): 3.0}
        probes |= {r.of(avatar, terms.around()): 4.5, step_terms.bar_spent(): 3.0}
        probes |= {r.of(avatar, terms.company()): 1.8, step_terms.made_for(): 2.3}
    if effect.name == effects.move.name and isinstance(vector := effect.arguments[0], Expression):
        probes |= _way_probes(table, row, vector)
    if type_of(effect) is Type.REWARD:
        probes |= {step_terms.trodden(onto): 2.0 for onto in (0, 1)}
        probes |= {step_terms.action(): 2.0, r.of(avatar, terms.moving()): 2.5}
        probes |= {step_terms.shown_colours(): 5.0, step_terms.board_colours(): 5.0}
    if things[row]["kind"] == t.POINT and table["click_x"] < 0:
        probes |= {step_terms.held(): 1.8}
    if table["channels"] > 1:
        # Naming whole values explains the past as well, and says nothing of a new one.
        probes = {term: cost + SETTINGS.whole_value_cost for term, cost in probes.items()}
        probes |= _channel_probes(table, row, effect)
    return probes


def _channel_probes(table: Table, row: int, effect: Expression) -> Vocabulary:
    """The channels of a thing, of what is held, and of what lies in the way."""
    places = {step_terms.held(): 2.2, facing.colour_ahead(): 3.0, step_terms.underfoot(): 3.0}
    probes = {step_terms.held(): 1.8} if table["things"][row]["kind"] == t.POINT else {}
    if type_of(effect) in (Type.REWARD, Type.ENDING):
        places = dict.fromkeys(places, 1.6) | {
            step_terms.underfoot(): 1.4,
            step_terms.made_for(): 1.7,
        }
    elif effect == effects.move(facing.ahead(v.cells(1))):
        places |= {facing.colour_ahead(): 1.0, v.colour_met(facing.ahead(v.cells(2))): 2.5}
    elif effect.name == effects.move.name:
        way = effect.arguments[0]
        places |= {v.colour_met(way): 1.0, v.colour_met(v.times(way, 2)): 2.5}
    for k in range(table["channels"]):
        # The leading channel most often says what a thing is.
        doubt = 0.2 * bool(k)
        probes |= {channels.channel_of(k, place): cost + doubt for place, cost in places.items()}
        if row:
            probes |= {channels.channel(k): 1.0 + doubt, channels.agrees(k, step_terms.held()): 1.4}
    return probes


def _way_probes(table: Table, row: int, vector: Expression) -> Vocabulary:
    """What lies in the way of a move."""
    if vector.name in (v.slide.name, v.patrol.name):
        return {}
    jumps = r.the_met(v.stride()) in vector.walk() or vector.name in (v.onto.name, v.to_home.name)
    if jumps and table["cellular"] and row == table["avatar"] and table["role"] == t.ARROW:
        return {terms.at(v.stride()): 0.5}
    if vector.name == v.carried.name:
        return {terms.at(vector.arguments[0]): 1.6}
    probes = {terms.at(vector): 1.6, terms.along(vector): 1.5, terms.at(v.times(vector, -1)): 2.2}
    probes |= {terms.at(v.times(vector, 2)): 3.0, terms.at(v.times(vector, 3)): 6.0}
    things = table["things"][: table["count"]]
    loads = things["colour"][(things["kind"] == t.MOVER) & (things["avatar"] == 0)]
    for load in np.unique(loads).tolist()[:3]:
        probes |= {terms.past_one(load, vector): 2.3, terms.past(load, vector): 2.4}
    if vector.name == v.plus.name and isinstance(step := vector.arguments[0], Expression):
        probes[terms.at(step)] = 1.0
    if vector.name in (v.times.name, v.turned.name):
        probes[terms.along(v.momentum())] = 1.5
    return probes
