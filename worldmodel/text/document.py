"""A whole theory as lines of text: names, keys, laws, gauges, then the legend."""

import json
import re
from collections.abc import Generator, Iterable
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

from ..cells import Cells, channels_of
from ..grids import EDGE, VALUES, WAYS
from ..language.controls import Controls
from ..language.gauges import Gauge
from ..language.laws import Law
from ..parts import Parts
from ..perception.sprites import Sprite
from ..workspace import Guise
from . import parsing as p
from .bars import a_gauge, an_amendment, write_gauge
from .colours import A_CELL, A_KEY, Palette, quoted, write_cell
from .legend import ROW, Legend
from .parsing import Line, filled, joined, listed, phrase
from .phrases import Phrases
from .sentences import a_law, write_law

VERSION = 3
READABLE = range(2, VERSION + 1)
"""Each of these versions has only added words to the one before."""
TITLE = "RuleGym theory,? version {}"
HEADINGS = {
    "names": "",
    "keys": "# Keys and values",
    "laws": "# Laws: moves, repaints, rewards, then endings. Where two clash, the later wins.",
    "gauges": "# Gauges",
    "legend": "# Legend",
    "kept": "# Memorised by version 1, and no longer used",
}
"""The sections, in order."""

_NAMED, _UNNAMED = "The values from 0 up are called {}", "The values have no names"
_CELLS = "The values from 0 up stand for {}"
_POINTS, _UNDOES = "key {} points {}", "key {} undoes"
_TAKES, _FACES, _FLOOR = "key {} picks up", "{} faces {}", "The floor is {}"
_GUISE, _START = "{} on {} shows as {}", "{} starts on {}"
_WAYS = ("up", "down", "left", "right")
_KEPT = "Kept from version 1: "
_IS_KEPT = re.compile(r"\s*kept\s+from\s+version\s+1\s*:(.*)", re.IGNORECASE)
_IS_ENTRY = re.compile(r'((?:[^":#]|"(?:[^"\\]|\\.)*+")*+):(.*)')


def _goes_unsaid(parts: Parts) -> bool:
    """Whether the values have the names that they get by default. Cells have none."""
    return parts.names == (() if parts.cells else None)


def sections(parts: Parts) -> dict[str, list[str]]:
    """The lines of each of `HEADINGS`."""
    legend, (arrows, undo, takers, facings) = Legend(parts.names, parts.cells), parts.controls
    phrases = Phrases(legend)
    keys = [filled(_POINTS, key, _WAYS[WAYS.index(way)]) for key, way in arrows]
    keys += [filled(_UNDOES, key) for key in undo]
    keys += [filled(_TAKES, key) for key in takers]
    name = legend.palette.name
    faces = [filled(_FACES, name(value), _WAYS[WAYS.index(way)]) for value, way in facings]
    floor = [filled(_FLOOR, name(parts.floor))] * (parts.floor != EDGE)
    guises = [[filled(_GUISE, *map(name, guise))] for guise in parts.guises]
    starts = [[filled(_START, *map(name, pair))] for pair in parts.starts]
    facts = (joined(items, "and") for items in (keys, faces, floor, *starts, *guises) if items)
    names = filled(_NAMED, joined(map(quoted, parts.names), "and")) if parts.names else _UNNAMED
    cells = (
        [f"{filled(_CELLS, joined(map(write_cell, parts.cells), 'and'))}."] if parts.cells else []
    )
    return {
        "names": cells if _goes_unsaid(parts) else [f"{names}.", *cells],
        "keys": [f"{text[0].upper()}{text[1:]}." for text in facts],
        "laws": [write_law(law, phrases) for law in parts.laws],
        "gauges": [line for gauge in parts.gauges for line in write_gauge(legend.palette, gauge)],
        "legend": legend.lines,
        "kept": [_KEPT + each for each in parts.kept],
    }


def pictures(parts: Parts) -> list[tuple[tuple[str, Sprite], ...]]:
    """For each law, its portrait and its stored pictures, by their names in the text."""
    phrases = Phrases(Legend(parts.names, parts.cells))
    found = []
    for law in parts.laws:
        write_law(law, phrases)
        sprites = dict.fromkeys(filter(None, (law.portrait, *law.sprites())))
        found.append(tuple((phrases.legend.write(sprite), sprite) for sprite in sprites))
    return found


def write(parts: Parts) -> str:
    """The text of a theory."""
    found = sections(parts)
    blocks = [[HEADINGS[name], *lines] for name, lines in found.items() if lines]
    blocks += [] if found["laws"] or found["gauges"] else [["# No laws yet"]]
    return "\n\n".join("\n".join(filter(None, block)) for block in blocks)


class _Statement(NamedTuple):
    place: str
    text: str
    rows: list[str]


@contextmanager
def _blaming(place: str) -> Generator[None]:
    try:
        yield
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{place}: {error}") from None


def _check_version(version: int) -> None:
    if version not in READABLE:
        raise ValueError(f"the text is of version {version}, and this release reads 2 to {VERSION}")


def _names(tokens: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(json.loads(token) if token.startswith('"') else token for token in tokens)


def _cells(cells: Cells) -> dict[str, Any]:
    if len({channels_of((cell,)) for cell in cells}) > 1:
        raise ValueError("the cells have different numbers of channels")
    if not len(set(cells)) == len(cells) <= VALUES:
        raise ValueError(f"the values stand for up to {VALUES} cells, each listed once")
    return {"cells": cells}


_A_NAME = p.matching(r'".*"|[^\W\d]+', "a name")
_VALUES = p.either(
    p.word(_UNNAMED, {"names": ()}),
    phrase(_NAMED, lambda tokens: {"names": _names(tokens)}, listed(_A_NAME, "and")),
    phrase(_CELLS, _cells, listed(A_CELL, "and")),
)
_A_ROLE = p.either(
    phrase("{} points {}", lambda key, way: Controls(((key, WAYS[way]),)), A_KEY, p.choice(_WAYS)),
    phrase("{} undoes", lambda key: Controls(undo=(key,)), A_KEY),
    phrase("{} picks up", lambda key: Controls(takers=(key,)), A_KEY),
)


def _a_facing(palette: Palette) -> p.Parser[Controls]:
    def facing(value: int, way: int) -> Controls:
        return Controls(facings=((value, WAYS[way]),))

    return phrase(_FACES, facing, palette.a_colour, p.choice(_WAYS))


def _a_fact(palette: Palette) -> p.Parser[dict[str, Any]]:
    """Reads a line about the ground, as a field of `Parts` and its value, or one more of them."""
    colour = palette.a_colour
    return p.called(
        "a colour",
        p.either(
            phrase(_FLOOR, lambda floor: {"floor": floor}, colour),
            phrase(_START, lambda *pair: {"starts": (pair,)}, colour, colour),
            phrase(_GUISE, lambda *values: {"guises": (Guise(*values),)}, colour, colour, colour),
        ),
    )


def _with_roles(controls: Controls, roles: Iterable[Controls]) -> Controls:
    for role in roles:
        controls = Controls._make(old + new for old, new in zip(controls, role, strict=True))
        keys = [key for key, _ in controls.arrows] + [*controls.undo, *controls.takers]
        if repeated := [key for key in keys if keys.count(key) > 1]:
            raise ValueError(f"key {repeated[0]} is given a second role")
        if len(dict(controls.facings)) < len(controls.facings):
            raise ValueError("a value is given a second facing")
    return controls


def _sort(lines: Iterable[tuple[str, str]]) -> tuple[Parts, list[_Statement], list[_Statement]]:
    """The names and what is kept, the legend's entries, and the other statements."""
    values, kept, entries, others, in_entry = {}, [], [], [], False
    for place, text in lines:
        with _blaming(place):
            if match := _IS_KEPT.match(text):
                kept.append(json.dumps(json.loads(match[1])))
            elif text.lstrip().startswith(ROW):
                if not in_entry:
                    raise ValueError("this row of a drawing follows no picture's name")
                entries[-1].rows.append(text)
            elif not (line := Line(text)).tokens[0]:
                continue
            elif in_entry := bool(_IS_ENTRY.match(text)):
                entries.append(_Statement(place, text, []))
            elif line.tokens[0] != "colours":
                others.append(_Statement(place, text, []))
            elif values.keys().isdisjoint(said := line.read(_VALUES)):
                values |= said
            else:
                raise ValueError("the values have been named already")
    names, cells = values.get("names"), values.get("cells", ())
    return Parts(names=names or () if cells else names, kept=(*kept,), cells=cells), entries, others


def read(lines: Iterable[tuple[str, str]]) -> Parts:
    """Read (place, text) lines. A mistake raises a `ValueError` with its place and its cause."""
    parts, entries, others = _sort(lines)
    legend, controls = Legend(parts.names, parts.cells), Controls()
    # Tables name pictures, so those come first.
    for place, text, rows in sorted(entries, key=lambda entry: not entry.rows):
        with _blaming(place):
            name, meaning = _IS_ENTRY.findall(text)[0]
            legend.define(name, meaning, rows)
    statement: p.Parser[Any] = p.either(
        a_law(Phrases(legend)),
        p.called("a bar", p.either(a_gauge(legend.palette), an_amendment(legend.palette))),
        p.called("a key", listed(_A_ROLE, "and")),
        p.called("a facing", listed(_a_facing(legend.palette), "and")),
        _a_fact(legend.palette),
        p.called("a title", phrase(TITLE, _check_version, p.number(range(VALUES)))),
    )
    laws: list[Law] = []
    gauges: list[Gauge] = []
    for place, text, _ in others:
        with _blaming(place):
            match said := Line(text).read(statement):
                case Law():
                    laws.append(said)
                case Gauge():
                    gauges.append(said)
                case dict():
                    ((name, new),) = said.items()
                    new = getattr(parts, name) + new if isinstance(new, tuple) else new
                    parts = replace(parts, **{name: new})
                case tuple():
                    controls = _with_roles(controls, said)
                case _ if said and not gauges:
                    raise ValueError("no bar has been described above this line")
                case _ if said:
                    gauges[-1] = said(gauges[-1])
    return replace(parts, laws=tuple(laws), gauges=tuple(gauges), controls=controls)


def parse(text: str) -> Parts:
    """The inverse of `write`."""
    lines = re.split(r"\r\n?|\n", text.removeprefix("\ufeff"))
    return read((f"line {number}", line) for number, line in enumerate(lines, 1))
