"""Expression trees, and the decorator that adds a primitive to the language."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from numba import from_dtype, types

from ..compiled import addressable
from ..grids import MILLIONTHS, VALUES, members
from ..table import TABLE
from .values import NODE_BITS, STORED, ColourMap, Colours, Currents, Stored, bits_of


class Type(Enum):
    """What an expression gives for a thing. A condition can compare the first ten."""

    FLAG = auto()
    NUMBER = auto()
    TOKEN = auto()
    """A number that can only be equal or not."""
    PLACE = auto()
    """A pair of numbers, packed by `table.pack`."""
    COLOURS = auto()
    ACTIONS = auto()
    READINGS = auto()
    """What a channel holds, as a set of one number, or of `EDGE` for none."""
    COLOUR = auto()
    LOOK = auto()
    SHAPE = auto()
    THING = auto()
    LENGTH = auto()
    VECTOR = auto()
    MOTION = auto()
    PAINT = auto()
    REWARD = auto()
    ENDING = auto()


COMPARABLE = tuple(Type)[:10]
SETS = (Type.COLOURS, Type.ACTIONS, Type.READINGS)
STAGES = (Type.MOTION, Type.PAINT, Type.REWARD, Type.ENDING)
"""The kinds of effect, in the order in which a step goes through them."""

A_COLOUR = range(VALUES)
"""Among a primitive's arguments: a constant that is written as a colour's name."""
AN_AMOUNT = range(-(10**9) * MILLIONTHS, 10**9 * MILLIONTHS + 1)
"""Among a primitive's arguments: a reward, which is written as a decimal."""


class Expression(NamedTuple):
    """A primitive applied to constants and other expressions."""

    name: str
    arguments: tuple["Argument", ...] = ()

    @property
    def primitive(self) -> "Primitive":
        """The definition of the root."""
        return PRIMITIVES[self.name]

    def walk(self) -> Iterator["Argument"]:
        """Every node and leaf, root first."""
        yield self
        for argument in self.arguments:
            yield from argument.walk() if isinstance(argument, Expression) else (argument,)

    def words(self) -> list["Primitive"]:
        """The definition of every node."""
        return [node.primitive for node in self.walk() if isinstance(node, Expression)]

    def colours(self) -> Iterator[int]:
        """The colours that the expression names, but for those of its pictures."""
        for argument, taken in zip(self.arguments, self.primitive.takes, strict=True):
            match argument:
                case Expression():
                    yield from argument.colours()
                case Colours(mask):
                    yield from members(mask)
                case ColourMap(pairs):
                    yield from (colour for pair in pairs for colour in pair)
                case Currents(pairs):
                    yield from dict(pairs)
                case int() if taken is A_COLOUR:
                    yield argument
                case _:
                    pass

    @property
    def bits(self) -> int:
        """The cost of the expression's nodes and constants."""
        return sum(NODE_BITS if isinstance(n, Expression) else bits_of(n) for n in self.walk())

    @property
    def surprise(self) -> float:
        """The expression's prior cost in bits: how unlikely it is to matter, before evidence."""
        return _surprise(self)


type Argument = int | Stored | Expression


@lru_cache(maxsize=4096)
def _surprise(expression: Expression) -> float:
    parts = (part for part in expression.arguments if isinstance(part, Expression))
    return expression.primitive.surprise + sum(map(_surprise, parts))


@dataclass(frozen=True)
class Primitive:
    """One word of the language. Calling it builds an expression."""

    name: str
    function: Callable[..., Any]
    gives: Type | None
    """None for a word that gives what its last argument gives."""
    takes: tuple[Type | type | range | tuple[str, ...] | None, ...]
    """For each argument: the type of an expression (None for a term or a thing), the class of a
    stored constant, `int` for a small number, the range of a number, or the names of choices."""
    template: str
    """The word's text, with `{}` for each argument. `(s)` marks a plural after a number, and `,?`
    a comma that may be left out. A flag follows `it is`, a term `its`, and a vector `moves`."""
    surprise: float
    reads: int
    """The registers that the word reads, as a bit mask."""

    def __call__(self, *arguments: Argument) -> Expression:
        """The expression that applies this word to the arguments."""
        return Expression(self.name, arguments)

    @cached_property
    def about_it(self) -> bool:
        """Whether the word speaks of the thing in hand, and not only of the step."""
        return [*inspect.signature(self.function).parameters][1] == "it"

    @cached_property
    def compiled(self) -> Any:
        """The function in machine code. It is given each stored constant as a pointer."""
        given = [types.CPointer(types.int64) if t in STORED else types.int64 for t in self.takes]
        return addressable(self.function, from_dtype(TABLE), types.int64, *given)


PRIMITIVES: dict[str, Primitive] = {}


def primitive(
    gives: Type | None, surprise: float, template: str, *takes: Any, reads: tuple[int, ...] = ()
) -> Callable[[Callable[..., Any]], Primitive]:
    """Define a word by a function of (table, it, *arguments) that numba can compile.

    `it` is the row of the thing in hand; a word that speaks only of the step calls it `_`. Every
    value is an integer: a thing is its row, and a vector is packed. There are up to four arguments.
    """

    def define(function: Callable[..., Any]) -> Primitive:
        name, mask = function.__name__, sum(1 << register for register in reads)
        PRIMITIVES[name] = Primitive(name, function, gives, takes, template, surprise, mask)
        return PRIMITIVES[name]

    return define


def type_of(expression: Expression) -> Type:
    """What the expression gives."""
    last = expression.arguments[-1:]
    return expression.primitive.gives or next(type_of(e) for e in last if isinstance(e, Expression))


def is_about_it(expression: Expression) -> bool:
    """Whether an expression's value can differ between the things of one step."""
    arguments = expression.arguments[:1] if expression.name == "of" else expression.arguments
    inner = (is_about_it(argument) for argument in arguments if isinstance(argument, Expression))
    return expression.primitive.about_it or any(inner)
