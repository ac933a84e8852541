"""A whole theory as lines of text: names, keys, laws, gauges, then the legend."""

import json
import re
from collections.abc import Generator, Iterable
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

from ..grids import EDGE, VALUES, WAYS
from ..language.controls import Controls
from ..language.gauges import Gauge
from ..language.laws import Law
from ..parts import Parts
from ..perception.sprites import Sprite
from ..workspace import Guise
from . import parsing as p
from . import preamble
from .bars import a_gauge, an_amendment, write_gauge
from .colours import Palette, palette_of
from .legend import ROW, Legend
from .parsing import Line, filled, joined, listed, phrase
from .phrases import Phrases
from .sentences import a_law, write_law

VERSION = 4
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

_POINTS, _UNDOES = "{} points {}", "{} undoes"
_TAKES, _FACES, _FLOOR = "{} picks up", "{} faces {}", "The floor is {}"
_GUISE, _START = "{} on {} shows as {}", "{} starts on {}"
_WAYS = ("up", "down", "left", "right")
_KEPT = "Kept from version 1: "
_IS_KEPT = re.compile(r"\s*kept\s+from\s+version\s+1\s*:(.*)", re.IGNORECASE)
_IS_ENTRY = re.compile(r'((?:[^":#]|"(?:[^"\\]|\\.)*+")*+):(.*)')


def palette_for(parts: Parts) -> Palette:
    """The names by which some parts are written."""
    return palette_of(parts.names, parts.cells, parts.labels)


def sections(parts: Parts) -> dict[str, list[str]]:
    """The lines of each of `HEADINGS`."""
    legend, (arrows, undo, takers, facings) = Legend(palette_for(parts)), parts.controls
    phrases, name, called = Phrases(legend), legend.palette.name, legend.palette.key
    keys = [filled(_POINTS, called(key), _WAYS[WAYS.index(way)]) for key, way in arrows]
    keys += [filled(_UNDOES, called(key)) for key in undo]
    keys += [filled(_TAKES, called(key)) for key in takers]
    faces = [filled(_FACES, name(value), _WAYS[WAYS.index(way)]) for value, way in facings]
    floor = [filled(_FLOOR, name(parts.floor))] * (parts.floor != EDGE)
    guises = [[filled(_GUISE, *map(name, guise))] for guise in parts.guises]
    starts = [[filled(_START, *map(name, pair))] for pair in parts.starts]
    facts = (joined(items, "and") for items in (keys, faces, floor, *starts, *guises) if items)
    return {
        "names": preamble.write(parts),
        "keys": [f"{p.capitalised(text)}." for text in facts],
        "laws": [write_law(law, phrases) for law in parts.laws],
        "gauges": [line for gauge in parts.gauges for line in write_gauge(legend.palette, gauge)],
        "legend": legend.lines,
        "kept": [_KEPT + each for each in parts.kept],
    }


def pictures(parts: Parts) -> list[tuple[tuple[str, Sprite], ...]]:
    """For each law, its portrait and its stored pictures, by their names in the text."""
    phrases = Phrases(Legend(palette_for(parts)))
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


def _a_role(palette: Palette) -> p.Parser[Controls]:
    key = palette.a_key
    return p.either(
        phrase(_POINTS, lambda key, way: Controls(((key, WAYS[way]),)), key, p.choice(_WAYS)),
        phrase(_UNDOES, lambda key: Controls(undo=(key,)), key),
        phrase(_TAKES, lambda key: Controls(takers=(key,)), key),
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
    parts, kept, entries, others, in_entry = Parts(), [], [], [], False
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
            elif preamble.opens(line):
                parts = preamble.read(line, parts)
            else:
                others.append(_Statement(place, text, []))
    names = (parts.names or ()) if parts.cells else parts.names
    return replace(parts, names=names, kept=(*kept,)), entries, others


def read(lines: Iterable[tuple[str, str]]) -> Parts:
    """Read (place, text) lines. A mistake raises a `ValueError` with its place and its cause."""
    parts, entries, others = _sort(lines)
    legend, controls = Legend(palette_for(parts)), Controls()
    # Tables name pictures, so those come first.
    for place, text, rows in sorted(entries, key=lambda entry: not entry.rows):
        with _blaming(place):
            name, meaning = _IS_ENTRY.findall(text)[0]
            legend.define(name, meaning, rows)
    statement: p.Parser[Any] = p.either(
        a_law(Phrases(legend)),
        p.called("a bar", p.either(a_gauge(legend.palette), an_amendment(legend.palette))),
        p.called("a key", listed(_a_role(legend.palette), "and")),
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
