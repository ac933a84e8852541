"""Expression trees, and the decorator that adds a primitive to the language."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple

from ..frames import COLOUR_COUNT, Ints
from ..perception.sprites import Sprite
from ..table import Table

NODE_BITS = 4
PIXEL_BITS = 4


class Type(Enum):
    """What an expression gives for each row. The first six may be compared in a condition."""

    FLAG = auto()
    NUMBER = auto()
    TOKEN = auto()
    """A fingerprint, which can only be equal or not."""
    PLACE = auto()
    """A pair of small numbers packed by `pack`."""
    COLOURS = auto()
    """A set of colours, as a bit mask."""
    ACTIONS = auto()
    COLOUR = auto()
    ENTITY = auto()
    VECTOR = auto()
    MOTION = auto()
    BRUSH = auto()


class Expression(NamedTuple):
    """A primitive applied to numbers, sprites and other expressions."""

    name: str
    arguments: tuple["Argument", ...] = ()

    @property
    def primitive(self) -> "Primitive":
        """The definition of the root."""
        return PRIMITIVES[self.name]

    def evaluate(self, table: Table, rows: Ints) -> Any:
        """The value for each of the rows, all at once."""
        return PRIMITIVES[self.name].function(table, rows, *self.arguments)

    def walk(self) -> Iterator["Argument"]:
        """Every node and leaf, root first."""
        yield self
        for argument in self.arguments:
            yield from argument.walk() if isinstance(argument, Expression) else (argument,)

    @property
    def bits(self) -> int:
        """The cost of its nodes and numbers. A sprite counts as a reference into the theory's."""
        leaves = (SPRITE_REFERENCE if isinstance(n, Sprite) else n for n in self.walk())
        return sum(number_bits(n) if isinstance(n, int) else NODE_BITS for n in leaves)

    @property
    def surprise(self) -> float:
        """How unlikely it is to matter, before any evidence, in bits. It steers learning."""
        return sum(n.primitive.surprise for n in self.walk() if isinstance(n, Expression))

    def __str__(self) -> str:
        return self.primitive.template.format(*self.arguments)


type Argument = int | Sprite | Expression

SPRITE_REFERENCE = 7
"""Naming a stored sprite costs what this number does."""

A_COLOUR = range(COLOUR_COUNT)


@dataclass(frozen=True)
class Primitive:
    """One word of the language. Calling it builds an expression."""

    name: str
    function: Callable[..., Any]
    gives: Type | None
    """None for a word that gives what its last argument gives."""
    takes: tuple[Type | type | range | None, ...]
    """For each argument: the type of an expression (None for any that a condition can compare),
    `Sprite`, `int` for a small number, or the range of a number."""
    template: str
    surprise: float

    def __call__(self, *arguments: Argument) -> Expression:
        """The expression that applies this word to the arguments."""
        return Expression(self.name, arguments)


PRIMITIVES: dict[str, Primitive] = {}


def primitive(
    gives: Type | None, surprise: float, template: str = "", takes: tuple[Any, ...] = ()
) -> Callable[[Callable[..., Any]], Primitive]:
    """Define a word by a function of (table, rows, *arguments). Its name is what files store."""

    def define(function: Callable[..., Any]) -> Primitive:
        name = function.__name__
        PRIMITIVES[name] = Primitive(name, function, gives, takes, template or name, surprise)
        return PRIMITIVES[name]

    return define


def type_of(expression: Expression) -> Type:
    """What the expression gives."""
    last = expression.arguments[-1:]
    return expression.primitive.gives or next(type_of(e) for e in last if isinstance(e, Expression))


def number_bits(value: int) -> int:
    """2·⌊log2(|value| + 1)⌋ + 2."""
    return 2 * (abs(value) + 1).bit_length()


def sprite_bits(sprite: Sprite) -> int:
    """The cost of storing a sprite's size and pixels once."""
    return number_bits(sprite.width) + number_bits(sprite.height) + PIXEL_BITS * len(sprite.cells)


def pack(x: Ints, y: Ints) -> Ints:
    """Two numbers between -128 and 127 as one."""
    return y * 256 + x


def unpack(place: int) -> tuple[int, int]:
    """The inverse of `pack`."""
    y = (place + 128) // 256
    return place - 256 * y, y
