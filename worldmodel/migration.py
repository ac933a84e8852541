"""Theories of version 1, in today's language.

Whatever has no exact counterpart goes into `kept` as it was stored: patches, and the originals of
laws and gauges that could be carried over only roughly, or not at all.
"""

import json
from collections.abc import Iterator
from functools import reduce
from typing import Any

import numpy as np

from .grids import CLICK, EDGE, LONGEST_SIDE, WAYS, set_of
from .language import fingerprints, relations, step_terms, terms
from .language.conditions import (
    ABOVE,
    HAS,
    IS,
    IS_NOT,
    LACKS,
    WITHIN,
    Condition,
    Relation,
    flag,
)
from .language.controls import Controls
from .language.expressions import COMPARABLE, PRIMITIVES, Argument, Expression, Type, type_of
from .language.gauges import ALWAYS, OUTCOMES, ROUNDINGS, Gauge, Pace
from .language.laws import Law, confidence_of
from .language.program import MOST_NODES
from .language.values import Colours
from .language.vectors import pixels
from .parts import Parts
from .perception.bars import DIRECTIONS, Bar
from .perception.sprites import CLEAR, Sprite
from .table import pack
from .text.bars import LARGEST_BUDGET
from .text.clauses import VERBS
from .text.phrases import A_SMALL_NUMBER

CONTROLS = Controls(tuple(enumerate(WAYS, 1)), undo=(7,))
"""What version 1 took every game's keys to be."""
_SIDE, _EDGE, _CLICK, _NO_ACTION = 64, 16, 6, 0
_ANY_ACTION, _ARROWS = 0b11111110, 0b11110
_ROLES = ((5,), (1, 2, 3, 4), (_CLICK,), (7,))
"""The actions of each role."""
_DIGITS = {f"{colour:x}": colour for colour in range(_EDGE)} | {".": CLEAR}
_FINGERPRINTS = {
    "look": fingerprints.had_look,
    "shape": fingerprints.had_shape,
    "context": fingerprints.had_context,
    "board": fingerprints.had_board,
    "level": fingerprints.had_level,
}
_RETIRED = {
    *("own_colour", "gap", "fixed_area", "count", "way", "scatter", "the_model", "unlike"),
    *("idle_actions", "only", "also", *_FINGERPRINTS),
}
"""Words that have no namesake of the same meaning."""
_RENAMED = {"the_pilot": relations.the_avatar.name}


class _NoCounterpartError(Exception):
    """A part of a version 1 theory that today's language cannot say."""


def _number(value: Any, low: int = -(2**31), high: int = 2**31) -> int:
    if type(value) is not int or not low <= value <= high:
        raise ValueError(f"{value!r} is not a whole number from {low} to {high}")
    return value


def _members(mask: int) -> list[int]:
    return [number for number in range(_EDGE + 1) if mask >> number & 1]


def _colours(mask: int) -> int:
    return set_of(EDGE if colour == _EDGE else colour for colour in _members(mask))


def _actions(mask: int) -> int:
    return set_of(CLICK if key == _CLICK else key for key in _members(mask & _ANY_ACTION))


def _sprite(text: str) -> Sprite:
    grid = np.array([[_DIGITS[digit] for digit in row] for row in text.split("/")])
    if max(grid.shape) > LONGEST_SIDE or (grid == CLEAR).all():
        raise _NoCounterpartError
    return Sprite.of(grid)._replace(in_cells=False)


def _floor(data: list[Any]) -> list[int]:
    if data[0] not in ("only", "also"):
        raise _NoCounterpartError
    return [_number(data[1], 0, _EDGE - 1), *(_floor(data[2]) if data[0] == "also" else [])]


def _argument(data: Any, taken: Any) -> Argument:
    if taken is Sprite:
        return _sprite(data)
    if taken is Colours:
        return Colours(set_of(_floor(data)))
    if taken is Type.LENGTH:
        return pixels(_argument(data, pixels.takes[0]))
    if taken is None or isinstance(taken, Type):
        return _expression(data, taken)
    allowed = range(len(taken)) if isinstance(taken, tuple) else taken
    if _number(data) not in (A_SMALL_NUMBER if taken is int else allowed):
        raise _NoCounterpartError
    return data


def _expression(data: list[Any], wanted: Type | None) -> Expression:
    name, *arguments = data
    name = _RENAMED.get(name, name)
    if name in _RETIRED:
        raise _NoCounterpartError
    if name not in PRIMITIVES:
        raise ValueError(f"the language has no word {name!r}")
    takes = PRIMITIVES[name].takes
    arguments += [0] * (name == "chase")  # It always went the longer way first.
    if len(arguments) != len(takes):
        raise ValueError(f"{name} is given the wrong number of arguments")
    expression = Expression(name, tuple(map(_argument, arguments, takes)))
    if type_of(expression) not in (COMPARABLE if wanted is None else (wanted,)):
        raise ValueError(f"{name} is misplaced")
    if len(expression.words()) >= MOST_NODES:
        raise _NoCounterpartError
    return expression


def _truth(term: Expression, relation: int, value: int) -> Condition:
    if relation not in (IS, IS_NOT) or value not in (0, 1):
        raise _NoCounterpartError
    return Condition(term, IS, int((relation == IS) == value))


def _idleness(relation: int, mask: int) -> Iterator[Condition]:
    """Only whether there were idle keys, and idle clicks, is known now."""
    clicks = 1 << _CLICK
    for term, kind in (
        (step_terms.idle_keys(), _ANY_ACTION ^ clicks),
        (step_terms.idle_clicks(), clicks),
    ):
        if (relation == IS and mask & kind) or (relation == HAS and not mask & ~kind):
            yield Condition(term, ABOVE, 0)
        elif (relation in (IS, WITHIN) and not mask & kind) or (relation == LACKS and mask & kind):
            yield Condition(term, IS, 0)


def _on_actions(term: Expression, relation: int, mask: int) -> list[Condition]:
    """No action was a member, and is now the empty set."""
    if not mask >> _NO_ACTION & 1 or relation not in (HAS, LACKS):
        return [Condition(term, relation, _actions(mask))]
    if relation == HAS:
        return [Condition(term, WITHIN, _actions(mask))]
    return [Condition(term, HAS, _actions(~mask))]


def _conditions(data: list[Any], relation: int, value: int) -> list[Condition]:
    name, *arguments = data
    if name == "of":
        owner, term = arguments
        thing, own = _expression(owner, Type.THING), _conditions(term, relation, value)
        return [each._replace(term=relations.of(thing, each.term)) for each in own]
    if name == "idle_actions":
        return [*_idleness(relation, value)]
    if word := _FINGERPRINTS.get(name):
        given = zip([value, *arguments], word.takes, strict=True)
        return [_truth(word(*(_argument(*each) for each in given)), relation, 1)]
    if (name, relation, value) == ("colours", IS, 0):
        return [flag(terms.is_board())]
    return _comparisons(_expression(data, None), relation, value)


def _comparisons(term: Expression, relation: int, value: int) -> list[Condition]:
    if (gives := type_of(term)) is Type.FLAG:
        return [_truth(term, relation, value)]
    if relation not in VERBS[gives] or abs(value) >= 2**20 or gives in (Type.LOOK, Type.SHAPE):
        raise _NoCounterpartError
    if gives is Type.ACTIONS:
        return _on_actions(term, relation, value)
    if gives is Type.PLACE:
        y = (value + 128) // 256
        value = pack(value - 256 * y, y)
    return [Condition(term, relation, _colours(value) if gives is Type.COLOURS else value)]


def _laws(data: dict[str, Any], stage: Type) -> list[Law]:
    """One law for each of the transforms."""
    actions, held = _number(data["actions"], 0, _ANY_ACTION), _number(data["support"], 0)
    conditions = [Condition(step_terms.action(), WITHIN, _actions(actions))] * (
        actions != _ANY_ACTION
    )
    conditions = [flag(step_terms.arrow_key())] if actions == _ARROWS else conditions
    for term, relation, value in (*data["focus"], *data["selector"]):
        conditions += _conditions(term, Relation[relation.upper()].value, _number(value))
    if flag(terms.is_board()) not in conditions:
        conditions.append(flag(fingerprints.was_thing(1)))
    selector = tuple(dict.fromkeys(conditions))
    effects = [_expression(transform, stage) for transform in data["transforms"]]
    return [Law(selector, effect, held, 0, confidence_of(held, 0)) for effect in effects]


def _outcomes(pace: dict[str, Any]) -> list[set[int]]:
    """For each role, the outcomes that count for each of its actions."""
    ticks = _number(pace["ticks"], 0)
    return [{ticks >> OUTCOMES * action & ALWAYS for action in role} for role in _ROLES]


def _pace(data: dict[str, Any]) -> Pace:
    ticks = sum(reduce(int.__or__, own) << OUTCOMES * i for i, own in enumerate(_outcomes(data)))
    budget = min(_number(data["budget"], 1), LARGEST_BUDGET)
    rounding, unit = _number(data["rounding"], 0, len(ROUNDINGS) - 1), _number(data["unit"], 1)
    return Pace(ticks, budget, rounding, min(unit, LONGEST_SIDE), _number(data["refills"], 0, 1))


def _gauge(data: dict[str, Any]) -> Gauge:
    bar = Bar(**{name: _number(value, 0, _SIDE) for name, value in data["bar"].items()})
    fits = max(bar.offset + bar.thickness, bar.start + bar.length) <= _SIDE
    shows = bar.thickness and bar.length and bar.full != bar.spent
    if not (fits and shows and bar.direction < len(DIRECTIONS)):
        raise ValueError(f"{bar!r} is no bar of a frame")
    paces = [(_number(int(level), 0), _pace(pace)) for level, pace in data["paces"].items()]
    return Gauge(bar, _pace(data["latest"]), tuple(paces))


def _is_exact(gauge: dict[str, Any]) -> bool:
    paces = [gauge["latest"], *gauge["paces"].values()]
    by_role = all(len(own) == 1 for pace in paces for own in _outcomes(pace))
    fits = all(pace["budget"] <= LARGEST_BUDGET and pace["unit"] <= LONGEST_SIDE for pace in paces)
    return by_role and fits and not (gauge["patches"] or gauge["inert"])


def _migrate(data: dict[str, Any]) -> Parts:
    laws, kept = [], []
    for chapter, stage in (("motion", Type.MOTION), ("painting", Type.PAINT)):
        for law in data[chapter]["laws"]:
            try:
                laws += _laws(law, stage)
                exact = "idle_actions" not in str(law)
            except _NoCounterpartError:
                exact = False
            kept += [] if exact else [{f"{chapter} law": law}]
        kept += [{f"{chapter} patch": dict([each])} for each in data[chapter]["patches"].items()]
    gauges = tuple(map(_gauge, data["gauges"]))
    kept += [{"gauge": gauge} for gauge in data["gauges"] if not _is_exact(gauge)]
    return Parts(tuple(laws), gauges, CONTROLS, kept=tuple(map(json.dumps, kept)))


def migrate(data: dict[str, Any]) -> Parts:
    """The theory that a version 1 file's data stands for, or a `ValueError` with the cause."""
    try:
        return _migrate(data)
    except KeyError as error:
        raise ValueError(f"{error} is missing or unknown") from None
    except (TypeError, AttributeError, IndexError) as error:
        raise ValueError(f"it is not laid out as version 1 was ({error})") from None
