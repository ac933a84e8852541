"""Colours and keys by name, alone and in sets."""

import json
from collections import Counter
from functools import cache

from ..grids import CLICK, COLOUR_NAMES, EDGE, VALUES, members, set_of
from ..language.expressions import PRIMITIVES
from .parsing import Glossary, Parser, called, either, joined, listed, number, phrase, same
from .parsing import tokens_of as tokens
from .parsing import word as fixed

_GRAMMAR = "all among and anything coloured edge if is like many none not or such unless value when"
A_KEY = phrase("key {}", same, number(range(VALUES)))
AN_ACTION = either(A_KEY, fixed("a click", CLICK))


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

    def __init__(self, names: tuple[str, ...] | None) -> None:
        self._names = {EDGE: "the edge"}
        glossary = Glossary[int]()
        names = COLOUR_NAMES if names is None else names[:VALUES]
        uses = Counter(map(tokens, names))
        for value, name in enumerate(names):
            plain = name.isalpha() and len(tokens(name)) == 1 and tokens(name)[0] not in _reserved()
            if glossary.define(quoted(name), value):
                self._names[value] = name if plain and uses[tokens(name)] == 1 else quoted(name)
            if plain and uses[tokens(name)] == 1:
                glossary.define(name, value)
        numbered = phrase("value {}", same, number(range(VALUES)))
        self.a_colour = called("a colour", either(numbered, glossary))
        self.a_sight = called("a colour", either(self.a_colour, fixed("the edge", EDGE)))
        """Reads a colour, or what lies beyond the frame."""

    def name(self, value: int) -> str:
        """What `a_sight` reads."""
        return self._names.get(value, f"value {value}")

    def adjective(self, value: int) -> str:
        """A name as it stands before a noun."""
        return self._names.get(value, f"value-{value}")

    def names(self, mask: int, conjunction: str) -> str:
        """What `a_set` of sights reads."""
        values = sorted(members(mask), key=lambda value: value == EDGE)
        return joined([*map(self.name, values)] or ["none"], conjunction)
