"""Colours and keys by name, alone and in sets."""

import re
from collections import Counter
from functools import cache, lru_cache
from typing import Any, cast

from ..cells import A_READING, Cell, Cells, channels_of
from ..grids import CLICK, COLOUR_NAMES, EDGE, MOST_CHANNELS, MOST_KEYS, VALUES, members, set_of
from ..labels import Labels
from ..language.expressions import PRIMITIVES
from .parsing import Line, Parser, called, either, joined, listed, number, phrase, same
from .parsing import tokens_of as tokens
from .parsing import word as fixed
from .spelling import LINKS, Nouns, Spellings
from .traits import Traits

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
_A_KEY = phrase("key {}", same, number(range(MOST_KEYS)))
_NO_LABELS = Labels()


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


def a_set(member: Parser[int], conjunction: str) -> Parser[int]:
    """Reads a list as a `grids.set_of` mask."""
    return either(fixed("none", 0), phrase("{}", set_of, listed(member, conjunction)))


def _spelt(names: dict[int, str]) -> Spellings[int]:
    """The names of values. Some that are now written in quotes were not by earlier versions."""
    spellings, uses = Spellings(names, _reserved() | LINKS), Counter(map(tokens, names.values()))
    for value, name in names.items():
        word = tokens(name)
        plain = name.isalpha() and len(word) == 1 and word[0] not in _reserved()
        if (plain or name.casefold() in _ONCE_PLAIN) and uses[word] == 1:
            spellings.define(name, value)
    return spellings


class Palette:
    """The names of a theory's values, keys and channels, for writing and for reading."""

    def __init__(
        self, names: tuple[str, ...] | None, cells: Cells = (), labels: Labels = _NO_LABELS
    ) -> None:
        self.cells, self._values = cells, {cell: value for value, cell in enumerate(cells)}
        layered = channels_of(cells) if cells else max(len(labels.channels), len(labels.values)) > 1
        self.traits = Traits(labels, cast(Any, cells)) if layered else Traits(_NO_LABELS, ())
        worlds = {} if layered else self._by_value(labels)
        self.of_colours = not (cells or worlds)
        """Whether the values are called colours."""
        if names is None:
            names = () if worlds else COLOUR_NAMES
        spellings = _spelt(worlds | dict(enumerate(names[:VALUES])))
        self._names = {EDGE: "the edge"} | spellings.texts
        self.nouns = Nouns[int]()
        """The values that the world has named, as they follow "it is"."""
        for value in worlds.keys() & spellings.texts.keys():
            self.nouns.add(value, spellings.texts[value], counted=True)
        for cell, name in self.traits.cell_names().items():
            if (value := self._values[cell]) not in self._names and spellings.define(name, value):
                self._names[value] = name
                self.nouns.add(value, name, counted=False)
        numbered = phrase("value {}", same, number(range(VALUES)))
        if cells:
            numbered = phrase("{}" if channels_of(cells) else "value {}", self._value_of, A_CELL)
        self.a_colour = called("a colour", either(numbered, spellings))
        self.a_sight = called("a colour", either(self.a_colour, fixed("the edge", EDGE)))
        """Reads a colour, or what lies beyond the frame."""
        self._actions = Spellings(dict(enumerate(labels.actions)))
        self.an_action = either(_A_KEY, fixed("a click", CLICK), self._actions)
        self.a_key = either(_A_KEY, phrase("the action {}", same, self._actions))

    def _by_value(self, labels: Labels) -> dict[int, str]:
        """The names of a plain grid's numbers, by the values that stand for those."""
        names = dict(labels.values[0]) if labels.values else {}
        if self.cells:
            return {value: names[cell] for cell, value in self._values.items() if cell in names}
        return {value: name for value, name in names.items() if 0 <= value < VALUES}

    def _value_of(self, cell: Cell) -> int:
        if cell not in self._values:
            raise ValueError(f"no value stands for {write_cell(cell)}")
        return self._values[cell]

    def action(self, key: int) -> str:
        """An action's name, or `key 3`, or `a click`, as `an_action` reads them."""
        return self._actions.texts.get(key, "a click" if key == CLICK else f"key {key}")

    def key(self, key: int) -> str:
        """A key as the subject of a sentence, which `a_key` reads."""
        return "the action " * (key in self._actions.texts) + self.action(key)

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


palette_of = lru_cache(maxsize=16)(Palette)
"""A `Palette`, which theories with the same names share."""
