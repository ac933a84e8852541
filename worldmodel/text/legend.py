"""Stored constants: pictures by how they look, and a legend for what a name cannot spell out."""

import string
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..grids import LONGEST_SIDE, WAYS, Ints
from ..language.values import ColourMap, Colours, Currents, LookMap, Rings, Stored
from ..perception.sprites import CLEAR, Sprite
from . import parsing as p
from .colours import Palette, a_set, palette_of
from .parsing import Glossary, Line, Parser, filled, joined, listed, phrase

ROW = "|"
"""Begins each row of a drawing."""
MOST_NAMED_COLOURS = 3

_A_SIDE = p.number(range(1, LONGEST_SIDE + 1))
_A_COORDINATE = p.number(range(-LONGEST_SIDE, 2 * LONGEST_SIDE))
_UNITS = ("pixels", "cells")
_FORMS = ("block", "frame")
_TILE = "the {} tile"
"""One cell of a value that the world has named."""
_DRAWING, _SYMBOL = "drawn in {},? with {}", "{} for {}"
_CHANGE, _SWAP = "from {} to {}", "{} becomes {}"
_CURRENT = "{} by {}"
_FLOWS = dict(zip((*WAYS, (0, 0)), ("up", "down", "left", "right", "onward"), strict=True))
_RINGS, _RING, _PLACE = "boxes of {}×{} pixels,? {}", "round {}", "({}, {})"


def _plain_grid(colour: int, width: int, height: int, form: int) -> Ints:
    grid = np.full((height, width), colour)
    grid[1:-1, 1:-1] = CLEAR if form else colour
    return grid


def _plain_sprite(colour: int, width: int, height: int, in_cells: bool, form: int) -> Sprite:
    return Sprite.of(_plain_grid(colour, width, height, form))._replace(in_cells=in_cells)


def _tile(colour: int) -> Sprite:
    return _plain_sprite(colour, 1, 1, in_cells=True, form=0)


def _colours_of(sprite: Sprite) -> list[int]:
    """The commonest first."""
    return [
        colour for colour, _ in Counter(sprite.grid[sprite.grid != CLEAR].tolist()).most_common()
    ]


def drawn(symbols: dict[str, int], rows: Sequence[str], in_cells: bool) -> Sprite:
    """The sprite of a drawing's rows."""
    symbols, grid = symbols | {".": CLEAR}, []
    for number, row in enumerate(rows, 1):
        marks = row.partition("#")[0].replace(ROW, " ").casefold().split()
        marks = [*"".join(marks)] if max(map(len, symbols)) == 1 else marks
        if unknown := [mark for mark in marks if mark not in symbols]:
            raise ValueError(f"row {number} of this picture has {unknown[0]!r}, which is no colour")
        if grid and len(marks) != len(grid[0]):
            raise ValueError(
                f"row {number} of this picture is {len(marks)} wide, not {len(grid[0])}"
            )
        if max(number, len(marks)) > LONGEST_SIDE:
            raise ValueError(f"a picture is at most {LONGEST_SIDE} wide and high")
        grid.append([symbols[mark] for mark in marks])
    if not any(colour != CLEAR for row in grid for colour in row):
        raise ValueError(f"a picture needs some colour, in rows below it that begin with {ROW!r}")
    return Sprite.of(np.array(grid))._replace(in_cells=in_cells)


def _distinct[T: tuple[Any, ...]](pairs: tuple[T, ...]) -> tuple[T, ...]:
    if len(dict(pairs)) < len(pairs):
        raise ValueError("the same symbol stands for two colours")
    return pairs


class Legend:
    """The names of one text's constants. Writing adds to `lines`, and reading to the parsers."""

    def __init__(self, palette: Palette | None = None) -> None:
        self.palette = palette or palette_of(None)
        self.lines: list[str] = []
        self._names: dict[tuple[type, Stored], str] = {}
        self._uses: Counter[tuple[str, ...]] = Counter()
        self._defined = {kind: Glossary[Any]() for kind in (Sprite, LookMap, Rings)}
        colour, unit = self.palette.a_colour, p.optional(p.word("pixel", False), True)
        plain = phrase(
            "{} {}×{} {} {}", _plain_sprite, colour, _A_SIDE, _A_SIDE, unit, p.choice(_FORMS)
        )
        tile = phrase(_TILE, _tile, colour)
        changes = listed(phrase(_CHANGE, p.together, colour, colour), "and")
        flow = p.either(*(p.word(text, way) for way, text in _FLOWS.items()))
        current = phrase(_CURRENT, lambda way, ground: (ground, way), flow, colour)
        self.parsers: dict[type, Parser[Any]] = {
            Sprite: p.called("a picture", p.either(self._defined[Sprite], plain, tile)),
            Colours: phrase("{}", Colours, a_set(self.palette.a_sight, "or")),
            ColourMap: phrase("{}", ColourMap, changes),
            Currents: phrase("{}", Currents, listed(current, "and")),
            LookMap: p.called("a table of the legend", self._defined[LookMap]),
            Rings: p.called("a circuit of the legend", self._defined[Rings]),
        }

    def write(self, value: Stored) -> str:
        """What `parsers` reads."""
        name = self.palette.name
        match value:
            case Colours(mask):
                return self.palette.names(mask, "or")
            case ColourMap(pairs):
                return joined((filled(_CHANGE, name(a), name(b)) for a, b in pairs), "and")
            case Currents(pairs):
                return joined((filled(_CURRENT, _FLOWS[way], name(c)) for c, way in pairs), "and")
            case Sprite():
                return self._picture(value)
            case LookMap():
                return self._entry(value, "the table", self._swaps)
            case Rings():
                return self._entry(value, "the circuit", self._rounds)

    def _entry[T: Stored](self, value: T, name: str, spell: Callable[[T], list[str]]) -> str:
        if (type(value), value) not in self._names:
            earlier = self._uses[p.tokens_of(name)]
            self._uses[p.tokens_of(name)] += 1
            name += f" {string.ascii_uppercase[earlier] if earlier < 26 else earlier}" * (
                earlier > 0
            )
            self._names[type(value), value], (first, *rows) = name, spell(value)
            self.lines += f"{p.capitalised(name)}: {first}.", *rows
        return self._names[type(value), value]

    def _picture(self, sprite: Sprite) -> str:
        colours, (width, height, _, in_cells) = _colours_of(sprite), sprite
        if colours and colours[0] in self.palette.nouns.texts and sprite == _tile(colours[0]):
            return filled(_TILE, self.palette.name(colours[0]))
        size = f"{width}×{height}" + "-pixel" * (not in_cells)
        hue = "-and-".join(map(self.palette.adjective, colours))
        hue = hue.replace("-and-", "-", len(colours) - 2) if '"' not in hue else hue
        hue = hue if len(colours) <= MOST_NAMED_COLOURS else "many-coloured"
        for form, noun in enumerate(_FORMS):
            if colours and np.array_equal(
                sprite.grid, _plain_grid(colours[0], width, height, form)
            ):
                return f"the {hue} {size} {noun}"
        noun = "figure" if CLEAR in sprite.grid else "block"
        return self._entry(sprite, f"the {hue} {size} {noun}", self._drawing)

    def _drawing(self, sprite: Sprite) -> list[str]:
        symbols: dict[int, str] = {}
        for colour in sorted(_colours_of(sprite), reverse=True):
            name = self.palette.name(colour).lower()
            letters = [letter for letter in name if letter in string.ascii_lowercase]
            own = (
                []
                if name.startswith(("value ", "("))
                else [*letters[:1], *letters[::-1], *string.ascii_lowercase]
            )
            symbols[colour] = next((s for s in own if s not in symbols.values()), str(colour))
        key = joined((filled(_SYMBOL, s, self.palette.name(c)) for c, s in symbols.items()), "and")
        width = max(map(len, symbols.values()))
        rows = (" ".join(symbols.get(c, ".").rjust(width) for c in r) for r in sprite.grid.tolist())
        return [filled(_DRAWING, _UNITS[sprite.in_cells], key), *(f"  {ROW} {row}" for row in rows)]

    def _swaps(self, table: LookMap) -> list[str]:
        return [joined((filled(_SWAP, *map(self._picture, pair)) for pair in table.pairs), "and")]

    def _rounds(self, rings: Rings) -> list[str]:
        places = (" then ".join(filled(_PLACE, *place) for place in ring) for ring in rings.rounds)
        rounds = joined((filled(_RING, ring) for ring in places), "and")
        return [filled(_RINGS, rings.width, rings.height, rounds)]

    def learn_own_names(self) -> None:
        """Let the parsers read the names that have been written."""
        for (kind, value), name in self._names.items():
            self._defined[kind].define(name, value)

    def define(self, name: str, meaning: str, rows: Sequence[str]) -> None:
        """Read an entry: the two sides of its colon, and the rows of the drawing below it."""
        picture, symbol = self.parsers[Sprite], p.matching(r"\w+", "a letter")
        key = listed(phrase(_SYMBOL, p.together, symbol, self.palette.a_colour), "and")
        drawing = phrase(_DRAWING, p.together, p.choice(_UNITS), phrase("{}", _distinct, key))
        swaps = listed(phrase(_SWAP, p.together, picture, picture), "and")
        place = phrase(_PLACE, p.together, _A_COORDINATE, _A_COORDINATE)
        rounds = listed(phrase(_RING, p.same, listed(place, "then")), "and")
        rings = phrase(_RINGS, Rings, _A_SIDE, _A_SIDE, rounds)
        value: Any = Line(meaning).read(p.either(drawing, rings, phrase("{}", LookMap, swaps)))
        if not isinstance(value, Rings | LookMap):
            value = drawn(dict(value[1]), rows, bool(value[0]))
        elif rows:
            raise ValueError("only a picture has rows below it")
        if not self._defined[type(value)].define(name, value):
            raise ValueError(f"the name {name.strip()!r} is empty or is taken")
