"""Turns of phrase that suit any template of a form: offsets, directions, and `so`."""

import re
from collections.abc import Sequence
from typing import Any

from ..language import vectors
from ..language.expressions import Expression, Primitive, Type, type_of
from . import parsing as p
from .parsing import Parser, filled, phrase

SO = vectors.by(2**14, 2**14)
"""Stands for the displacement of the law's own effect, and is too long to be a real one."""

_OFFSET = re.compile(r"([^{]*)\(\{\}, \{\}\) (\w+)s")
"""`(2, -1) cells` is written `2 cells right and 1 up`."""
_LEGS = (("left", "right"), ("up", "down"))
_DIRECTION = re.compile(r"([^{]*?)(\w+) towards \(\{\}, \{\}\)")
"""`the twin towards (0, -1)` is written `the upper twin`."""
_DIRECTIONS: dict[Any, str] = {(0, -1): "upper", (0, 1): "lower", (0, 0): "closest"}
_DIRECTIONS |= {(-1, 0): "left-hand", (1, 0): "right-hand"}
_ALONG, _AGAINST = "{} along ", "{} against "
"""`-1 cell along the arrow` is written `1 cell against the arrow`."""


def _negated(length: Any) -> Expression:
    return Expression(length.name, tuple(-count for count in length.arguments))


def _has_a_length_along(word: Primitive) -> bool:
    return word.template.startswith(_ALONG) and word.takes == (Type.LENGTH,)


def _is_constant(length: Any) -> bool:
    return [*map(type, length.arguments)] == [int]


def write(expression: Expression) -> str | None:
    """The expression in an idiom, if it has one."""
    template, numbers = expression.primitive.template, expression.arguments
    if (match := _DIRECTION.fullmatch(template)) and numbers in _DIRECTIONS:
        return f"{match[1]}{_DIRECTIONS[numbers]} {match[2]}"
    if _has_a_length_along(expression.primitive) and _is_constant(numbers[0]):
        length = _negated(numbers[0])
        text = filled(length.primitive.template, *length.arguments)
        if text[0] not in "-0":
            return filled(template.replace(_ALONG, _AGAINST), text)
    if match := _OFFSET.fullmatch(template):
        pairs = zip(numbers, _LEGS, strict=True)
        legs = [(abs(n), ways[n > 0]) for n, ways in pairs if isinstance(n, int) and n]
        (count, way), *others = legs or [(0, "")]
        first = filled(f"{match[1]}{count} {match[2]}(s) {way}").rstrip()
        return " and ".join([first, *(f"{count} {way}" for count, way in others)])
    return None


def parsers(word: Primitive, arguments: Sequence[Parser[Any]]) -> list[Parser[Expression]]:
    """What reads a word's idioms, given what reads its arguments."""
    if match := _DIRECTION.fullmatch(word.template):
        ways = _DIRECTIONS.items()
        return [p.word(f"{match[1]}{text} {match[2]}", word(*way)) for way, text in ways]
    if _has_a_length_along(word):

        def a_constant(line: p.Line, at: int) -> list[tuple[Expression, int]]:
            return [each for each in arguments[0](line, at) if _is_constant(each[0])]

        against = word.template.replace(_ALONG, _AGAINST)
        return [phrase(against, lambda length: word(_negated(length)), a_constant)]
    if not (match := _OFFSET.fullmatch(word.template)):
        return []
    count, start = arguments[0], f"{match[1]}{{}} {match[2]}(s)"
    across, down = (p.either(p.word(less, -1), p.word(more, 1)) for less, more in _LEGS)
    rest = p.optional(phrase("and {} {}", int.__mul__, count, down), 0)
    return [
        phrase(start + " {} {}", lambda n, way, dy: word(n * way, dy), count, across, rest),
        phrase(start + " {}", lambda n, way: word(0, n * way), count, down),
        p.word(start.format(0), word(0, 0)),
        *([p.word("so", SO)] if word.name == SO.name else []),
    ]


def displacement_of(effect: Expression) -> Expression | None:
    """What `so` stands for in a law with this effect."""
    first = effect.arguments[0] if effect.arguments else None
    return first if isinstance(first, Expression) and type_of(first) is Type.VECTOR else None


def substituted(expression: Expression, old: Expression, new: Expression) -> Expression:
    """The expression with one part for another."""
    if expression == old:
        return new
    parts = (
        substituted(e, old, new) if isinstance(e, Expression) else e for e in expression.arguments
    )
    return Expression(expression.name, tuple(parts))
