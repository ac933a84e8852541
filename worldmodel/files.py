"""Theories as JSON. Expressions are stored as [name, arguments…], and type-checked when read."""

import json
import secrets
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from .frames import COLOUR_COUNT, SIDE
from .language.conditions import Condition, Relation
from .language.expressions import PRIMITIVES, Argument, Expression, Type, type_of
from .language.gauges import HIDDEN, ROUNDINGS, Gauge, Pace
from .language.laws import ANY_ACTION, Law
from .language.terms import COMPARABLE
from .perception.bars import DIRECTIONS, Bar
from .perception.sprites import CLEAR, WIDEST, Sprite, Stamp
from .theory import Chapter, Theory

FORMAT, VERSION = "rulegym.theory", 1
LARGEST_FILE = 64 * 2**20

_DIGITS = {colour: f"{colour:x}" for colour in range(COLOUR_COUNT)} | {CLEAR: "."}
_COLOURS = {digit: colour for colour, digit in _DIGITS.items()}


def _encode_argument(argument: Argument) -> Any:
    if isinstance(argument, Expression):
        return [argument.name, *map(_encode_argument, argument.arguments)]
    if isinstance(argument, Sprite):
        return "/".join("".join(map(_DIGITS.__getitem__, row)) for row in argument.grid.tolist())
    return argument


def _encode_law(law: Law) -> dict[str, Any]:
    def tests(conditions: tuple[Condition, ...]) -> list[Any]:
        return [[_encode_argument(t), Relation(r).name.lower(), v] for t, r, v in conditions]

    return {
        "actions": law.actions,
        "focus": tests(law.focus),
        "selector": tests(law.selector),
        "transforms": [*map(_encode_argument, law.transforms)],
        "support": law.support,
    }


def encode(theory: Theory) -> dict[str, Any]:
    """The theory as JSON-ready data."""
    motion, painting = theory.motion, theory.painting
    return {
        "format": FORMAT,
        "version": VERSION,
        "motion": {
            "laws": [*map(_encode_law, motion.laws)],
            "patches": {str(key): [*map(list, moves)] for key, moves in motion.patches.items()},
        },
        "painting": {
            "laws": [*map(_encode_law, painting.laws)],
            "patches": {
                str(key): [[*map(_encode_argument, stamp)] for stamp in stamps]
                for key, stamps in painting.patches.items()
            },
        },
        "gauges": [
            {
                "bar": gauge.bar._asdict(),
                "latest": gauge.latest._asdict(),
                "paces": {str(level): pace._asdict() for level, pace in gauge.paces.items()},
                "patches": {str(key): level for key, level in gauge.patches.items()},
                "inert": sorted(gauge.inert),
            }
            for gauge in theory.gauges
        ],
    }


def _number(value: Any, low: int = -(2**15), high: int = 2**15) -> int:
    if type(value) is not int or not low <= value <= high:
        raise ValueError(f"{value!r} is not a whole number from {low} to {high}")
    return value


def _sprite(text: str) -> Sprite:
    grid = np.array([[_COLOURS[digit] for digit in row] for row in text.split("/")], np.int8)
    height, width = (_number(side, 1, WIDEST) for side in grid.shape)
    return Sprite(width, height, grid.tobytes())


def _argument(data: Any, wanted: Type | type | range | None) -> Argument:
    if wanted is Sprite:
        return _sprite(data)
    if isinstance(wanted, range):
        return _number(data, wanted[0], wanted[-1])
    return _number(data) if wanted is int else _expression(data, wanted)


def _expression(data: list[Any], wanted: Any) -> Expression:
    name, *arguments = data
    if name not in PRIMITIVES:
        raise ValueError(f"the language has no word {name!r}")
    takes = PRIMITIVES[name].takes
    if len(arguments) != len(takes):
        raise ValueError(f"{name} takes {len(takes)} arguments, not {len(arguments)}")
    expression = Expression(name, tuple(map(_argument, arguments, takes)))
    if type_of(expression) not in (COMPARABLE if wanted is None else (wanted,)):
        raise ValueError(
            f"{expression} is a {type_of(expression).name.lower()}, which is misplaced"
        )
    return expression


def _law(data: dict[str, Any], effect: Type) -> Law:
    def tests(conditions: list[Any]) -> tuple[Condition, ...]:
        return tuple(
            Condition(_expression(t, None), Relation[r.upper()].value, _number(v, -(2**31), 2**31))
            for t, r, v in conditions
        )

    first, *others = (_expression(transform, effect) for transform in data["transforms"])
    actions, support = _number(data["actions"], 0, ANY_ACTION), _number(data["support"], 0, 2**31)
    return Law(actions, tests(data["focus"]), tests(data["selector"]), (first, *others), support)


def _pace(data: dict[str, Any]) -> Pace:
    ticks, budget = _number(data["ticks"], 0, 2**31), _number(data["budget"], 1, 2**16)
    rounding = _number(data["rounding"], 0, len(ROUNDINGS) - 1)
    return Pace(ticks, budget, rounding, _number(data["unit"], 1), _number(data["refills"], 0, 1))


def _gauge(data: dict[str, Any]) -> Gauge:
    bar = Bar(**{name: _number(value, 0, SIDE) for name, value in data["bar"].items()})
    fits = max(bar.offset + bar.thickness, bar.start + bar.length) <= SIDE
    if not fits or bar.direction >= len(DIRECTIONS) or max(bar.full, bar.spent) >= COLOUR_COUNT:
        raise ValueError(f"{bar!r} is no bar of a frame")
    paces = {int(level): _pace(pace) for level, pace in data["paces"].items()}
    patches = {int(key): _number(n, HIDDEN, bar.length) for key, n in data["patches"].items()}
    inert = frozenset(_number(target, 0, 2**31) for target in data["inert"])
    return Gauge(bar, _pace(data["latest"]), paces, patches, inert)


def decode(data: Any) -> Theory:
    """The inverse of `encode`."""
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise ValueError(f'it lacks "format": "{FORMAT}"')
    if data.get("version") != VERSION:
        raise ValueError(
            f"its version is {data.get('version')!r}, and this release reads {VERSION}"
        )
    motion, painting = data["motion"], data["painting"]
    moves = {
        int(key): tuple((_number(row, 0, 2**16), _number(x), _number(y)) for row, x, y in patch)
        for key, patch in motion["patches"].items()
    }
    stamps = {
        int(key): tuple(Stamp(_sprite(text), _number(x), _number(y)) for text, x, y in patch)
        for key, patch in painting["patches"].items()
    }
    return Theory(
        Chapter(tuple(_law(law, Type.MOTION) for law in motion["laws"]), moves),
        Chapter(tuple(_law(law, Type.BRUSH) for law in painting["laws"]), stamps),
        tuple(map(_gauge, data["gauges"])),
    )


def save(theory: Theory, path: str | PathLike[str]) -> None:
    """Write the theory atomically."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{secrets.token_hex(4)}-{path.name}")
    try:
        scratch.write_text(json.dumps(encode(theory)) + "\n", encoding="utf-8")
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def load(path: str | PathLike[str]) -> Theory:
    """Read a theory, or raise a `ValueError` that names the file and the cause."""
    path = Path(path)
    if path.stat().st_size > LARGEST_FILE:
        raise ValueError(f"{path} is larger than {LARGEST_FILE >> 20} MiB, the limit for a theory.")
    try:
        return decode(json.loads(path.read_bytes()))
    except KeyError as error:
        raise ValueError(
            f"{path} is not a RuleGym theory: {error} is missing or unknown."
        ) from error
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError(f"{path} is not a RuleGym theory: {error}.") from error
