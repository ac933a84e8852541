"""Reads the nouns of an older theory: the names of its cells, pictures and tables."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ..cells import Cell
from ..grids import CLICK, COLOUR_NAMES, LONGEST_SIDE, MOST_CHANNELS, MOST_KEYS
from ..language.contents import Contents, Sprite
from ..language.pictures import Picture
from ..text import parsing as p
from ..text.legend import ROW
from ..text.nouns import A_NUMBER, block
from ..text.spelling import quoted

type Trait = tuple[int, int]
"""A channel, and a number in it."""
type Place = tuple[int, int]
"""A row and a column."""

ENTRY = re.compile(r'((?:[^":#]|"(?:[^"\\]|\\.)*+")*+):(.*)')
"""A line of the legend: a name, and what it stands for."""
_A_SIDE = p.number(range(1, LONGEST_SIDE + 1))
A_PLACE: p.Parser[Place] = p.phrase("({1}, {0})", p.together, *[p.number(range(LONGEST_SIDE))] * 2)
_SPELT_OUT = p.either(p.phrase("({})", p.same, p.separated(A_NUMBER)), A_NUMBER)
CELLS = p.phrase(
    "The values from {} up stand for {}",
    lambda _, cells: cells,
    A_NUMBER,
    p.listed(_SPELT_OUT, "and"),
)


def _by_name[T](names: Sequence[tuple[T, str]]) -> p.Parser[T]:
    glossary = p.Glossary[T]()
    for meaning, name in names:
        if name:
            glossary.define(quoted(name), meaning)
            glossary.define(name, meaning)
    return glossary


def _plain(cell: Cell, width: int, height: int, in_cells: bool, is_hollow: int) -> Sprite:
    marks = block(cell, width, height).marks.copy()
    marks[1:-1, 1:-1] = -is_hollow
    return Sprite(Picture.of(marks, lambda _: cell), in_cells)


def _drawn(symbols: dict[str, Cell], rows: Sequence[str]) -> Picture:
    numbers = {symbol: number for number, symbol in enumerate(symbols)} | {".": -1}
    marks = [row.partition("#")[0].replace(ROW, " ").casefold().split() for row in rows]
    if max(map(len, symbols)) == 1:
        marks = [[*"".join(row)] for row in marks]
    used = {mark for row in marks for mark in row}
    if len({*map(len, marks)}) != 1 or not used <= numbers.keys() or used <= {"."}:
        raise ValueError("these rows draw no picture")
    if max(len(marks), len(marks[0])) > LONGEST_SIDE:
        raise ValueError("the picture is larger than any board")
    cells = [*symbols.values()]
    return Picture.of(np.array([[numbers[m] for m in row] for row in marks]), cells.__getitem__)


@dataclass
class OlderNouns:
    """Reads the nouns of one older theory, which has the names of a `world`."""

    world: Contents
    cells: tuple[Cell, ...]
    """Every cell that the theory has met. It is empty for a plain grid of small numbers."""
    drawings: p.Glossary[Sprite] = field(default_factory=p.Glossary)
    tables: p.Glossary[tuple[tuple[Sprite, Sprite], ...]] = field(default_factory=p.Glossary)
    circuits: p.Glossary[tuple[tuple[Place, ...], ...]] = field(default_factory=p.Glossary)

    @cached_property
    def _plain_names(self) -> dict[Cell, str]:
        labels, names = self.world.labels.values, self.world.names
        if names is None and not (self.cells or labels):
            names = COLOUR_NAMES
        named = enumerate(names or ())
        if self.cells:
            named = zip(self.cells, names or (), strict=False)
        return {**dict(labels[0] if labels and not self.world.channels else ()), **dict(named)}

    @cached_property
    def universe(self) -> tuple[Cell, ...]:
        """The cells that "all among" chooses from."""
        return self.cells or (*(self._plain_names or range(len(COLOUR_NAMES))),)

    @cached_property
    def a_key(self) -> p.Parser[int]:
        numbered = p.phrase("key {}", p.same, p.number(range(MOST_KEYS)))
        named = _by_name([*enumerate(self.world.labels.actions)])
        return p.either(numbered, p.word("a click", CLICK), named)

    @cached_property
    def a_channel(self) -> p.Parser[int]:
        if not self.world.channels:
            return p.either()
        numbered = p.phrase("channel {}", p.same, p.number(range(self.world.channels)))
        return p.either(numbered, _by_name([*enumerate(self.world.labels.channels)]))

    @cached_property
    def a_trait(self) -> p.Parser[tuple[Trait, ...]]:
        """Reads a name or a number, as each trait that it may stand for."""
        labels, channels = self.world.labels, range(min(self.world.channels, MOST_CHANNELS))
        named = [
            _by_name([((channel, number), name) for number, name in names])
            for channel, names in zip(channels, labels.values, strict=False)
        ]
        if not labels.values:
            planes = [*zip(channels, labels.channels, strict=False)]
            named.append(_by_name([((k, 1), name) for k, name in planes]))
        noun = p.phrase("{1}{0}", lambda trait, _: trait, p.either(*named), _AN_ARTICLE)

        def read(line: p.Line, at: int) -> list[tuple[tuple[Trait, ...], int]]:
            found = [*noun(line, at)]
            ends = sorted({end for _, end in found}, reverse=True)
            return [(tuple(t for t, e in found if e == end), end) for end in ends]

        return p.either(
            read,
            p.phrase("without {}", lambda traits: tuple((k, 0) for k, _ in traits), read),
            p.phrase("{}", lambda number: tuple((k, number) for k in channels), A_NUMBER),
        )

    def traits(self, conjunction: str | None) -> p.Parser[tuple[Trait, ...]]:
        """Reads some numbers of one channel, such as `a wall or a key` or `3 in state`."""

        def of_one(named: tuple[tuple[Trait, ...], ...], given: int | None) -> tuple[Trait, ...]:
            channels = set.intersection(*({k for k, _ in traits} for traits in named))
            if len(channels := channels if given is None else channels & {given}) != 1:
                raise ValueError("these are not of one channel")
            return tuple(trait for traits in named for trait in traits if trait[0] in channels)

        one = p.phrase("{}", p.together, self.a_trait)
        channel = p.optional(p.phrase("in {}", p.same, self.a_channel), None)
        return p.phrase(
            "{} {}", of_one, p.listed(self.a_trait, conjunction) if conjunction else one, channel
        )

    def _having(self, traits: Sequence[tuple[Trait, ...]]) -> Cell:
        """The plainest cell with some traits."""
        cells: Any = self.cells
        found = [cell for cell in cells if all(cell[k] == n for ((k, n),) in traits)]
        if not found:
            raise ValueError("no value stands for this cell")
        return min(found, key=np.count_nonzero)

    def _listed(self, cell: Cell) -> Cell:
        if (cell not in self.cells) if self.cells else isinstance(cell, tuple):
            raise ValueError("no value stands for this cell")
        return cell

    @cached_property
    def a_cell(self) -> p.Parser[Cell]:
        named = _by_name([*self._plain_names.items()])
        if not self.world.channels:
            return p.either(p.phrase("value {}", self._listed, A_NUMBER), named)
        return p.either(
            p.phrase("{}", self._listed, _SPELT_OUT),
            p.phrase("({})", self._having, p.separated(self.traits(None))),
            p.phrase("(nothing)", lambda: self._having(())),
            named,
        )

    @cached_property
    def a_picture(self) -> p.Parser[Sprite]:
        unit, form = p.optional(p.word("pixel", False), True), p.choice(["block", "frame"])
        return p.either(
            self.drawings,
            p.phrase("{} {}×{} {} {}", _plain, self.a_cell, _A_SIDE, _A_SIDE, unit, form),
            p.phrase("the {} tile", lambda cell: Sprite(Picture.dot(cell), True), self.a_cell),
        )

    def define(self, line: str, rows: Sequence[str]) -> None:
        """Read an entry of the legend, and any rows of a drawing below it."""
        name, meaning = ENTRY.findall(line)[0]
        symbol = p.phrase("{} for {}", p.together, p.matching(r"\w+", "a letter"), self.a_cell)
        drawing = p.phrase(
            "drawn in {},? with {}",
            lambda in_cells, key: Sprite(_drawn(dict(key), rows), bool(in_cells)),
            p.choice(["pixels", "cells"]),
            p.listed(symbol, "and"),
        )
        swaps = p.listed(p.phrase("{} becomes {}", p.together, *[self.a_picture] * 2), "and")
        rounds = p.listed(p.phrase("round {}", p.same, p.listed(A_PLACE, "then")), "and")
        circuit = p.phrase("boxes of {}×{} pixels,? {}", p.together, _A_SIDE, _A_SIDE, rounds)
        p.Line(meaning).read(
            p.either(
                p.phrase("{}", lambda found: lambda: self.drawings.define(name, found), drawing),
                p.phrase("{}", lambda found: lambda: self.circuits.define(name, found[2]), circuit),
                p.phrase("{}", lambda found: lambda: self.tables.define(name, found), swaps),
            )
        )()


_AN_ARTICLE = p.optional(p.choice(["a", "an"]), 0)
