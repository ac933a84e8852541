"""Colours and keys by name, alone and in sets."""

import json
import re
from collections import Counter
from functools import cache

from ..cells import A_READING, Cell, Cells, channels_of
from ..grids import CLICK, COLOUR_NAMES, EDGE, MOST_CHANNELS, VALUES, members, set_of
from ..language.expressions import PRIMITIVES
from .parsing import Glossary, Line, Parser, called, either, joined, listed, number, phrase, same
from .parsing import tokens_of as tokens
from .parsing import word as fixed

_GRAMMAR = "all among and anything coloured edge if is like many none not or such unless value when"
_ONCE_PLAIN = {
    "ahead",
    "at",
    "cell",
    "channel",
    "earns",
    "from",
    "on",
    "turning",
    "values",
    "wrapping",
}
"""Version 2 wrote these names with no quotes, so they are still read that way."""
A_KEY = phrase("key {}", same, number(range(VALUES)))
AN_ACTION = either(A_KEY, fixed("a click", CLICK))


def _a_cell(line: Line, at: int) -> list[tuple[Cell, int]]:
    found, readings = list[tuple[Cell, int]](_A_READING(line, at)), []
    while len(readings) < MOST_CHANNELS and line.has(at, "," if readings else "("):
        if not (read := [*_A_READING(line, at + 1)]):
            break
        readings, at = [*readings, read[0][0]], read[0][1]
        found += [((*readings,), at + 1)] * line.has(at, ")")
    return found


_A_READING = number(A_READING)
A_CELL = called("a cell", _a_cell)


def write_cell(cell: Cell) -> str:
    """What `A_CELL` reads."""
    return f"({', '.join(map(str, cell))})" if isinstance(cell, tuple) else str(cell)


@cache
def _reserved() -> set[str]:
    """The words that can stand where a name can: those that begin a template, or follow a gap."""
    stretches = (part for word in PRIMITIVES.values() for part in word.template.split("}"))
    return {*tokens(_GRAMMAR), *(w for part in stretches for w in tokens(part.lstrip(",?"))[:1])}


def quoted(name: str) -> str:
    """A name as one token, whatever it holds."""
    return json.dumps(name, ensure_ascii=not name.isprintable())


def write_action(key: int) -> str:
    """What `AN_ACTION` reads."""
    return "a click" if key == CLICK else f"key {key}"


def a_set(member: Parser[int], conjunction: str) -> Parser[int]:
    """Reads a list as a `grids.set_of` mask."""
    return either(fixed("none", 0), phrase("{}", set_of, listed(member, conjunction)))


class Palette:
    """The names of a theory's values. One that could be misread is written in quotes."""

    def __init__(self, names: tuple[str, ...] | None, cells: Cells = ()) -> None:
        self._names, self.cells = {EDGE: "the edge"}, cells
        glossary = Glossary[int]()
        names = COLOUR_NAMES if names is None else names[:VALUES]
        uses = Counter(map(tokens, names))
        for value, name in enumerate(names):
            plain = name.isalpha() and len(tokens(name)) == 1 and tokens(name)[0] not in _reserved()
            if glossary.define(quoted(name), value):
                self._names[value] = name if plain and uses[tokens(name)] == 1 else quoted(name)
            if (plain or name.casefold() in _ONCE_PLAIN) and uses[tokens(name)] == 1:
                glossary.define(name, value)
        numbered = phrase("value {}", same, number(range(VALUES)))
        if cells:
            numbered = phrase("{}" if channels_of(cells) else "value {}", self._value_of, A_CELL)
        self.a_colour = called("a colour", either(numbered, glossary))
        self.a_sight = called("a colour", either(self.a_colour, fixed("the edge", EDGE)))
        """Reads a colour, or what lies beyond the frame."""

    def _value_of(self, cell: Cell) -> int:
        if cell not in self.cells:
            raise ValueError(f"no value stands for {write_cell(cell)}")
        return self.cells.index(cell)

    def name(self, value: int) -> str:
        """What `a_sight` reads."""
        if value in self._names:
            return self._names[value]
        cell = self.cells[value] if self.cells else value
        return "value " * isinstance(cell, int) + write_cell(cell)

    def adjective(self, value: int) -> str:
        """A name as it stands before a noun."""
        return self._names.get(value) or re.sub(r"^value (?=\d)", "value-", self.name(value))

    def names(self, mask: int, conjunction: str) -> str:
        """What `a_set` of sights reads."""
        values = sorted(members(mask), key=lambda value: value == EDGE)
        return joined([*map(self.name, values)] or ["none"], conjunction)
