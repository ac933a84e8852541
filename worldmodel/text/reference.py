"""The reference of terms, from the primitives' templates and docstrings."""

import inspect
from typing import Any

from ..language import fingerprints
from ..language.expressions import A_COLOUR, PRIMITIVES, Primitive, Type
from ..language.values import ColourMap, Colours, Currents, LookMap, Rings
from ..perception.sprites import Sprite
from .parsing import filled
from .phrases import with_article

_SLOTS: dict[Any, str] = {None: "TERM", Type.VECTOR: "WAY", Sprite: "PICTURE", Colours: "COLOURS"}
_SLOTS |= {ColourMap: "from COLOUR to COLOUR, …", LookMap: "TABLE", Rings: "CIRCUIT"}
_SLOTS |= {Currents: "[up / down / left / right / onward] by NAME, …"}
_HEADINGS = {
    Type.MOTION: "Effects that move",
    Type.PAINT: "Effects that repaint",
    Type.REWARD: "Effects that earn",
    Type.ENDING: "Effects that end the level",
    Type.FLAG: "Conditions by themselves",
    Type.COLOURS: "Terms for sets of colours",
    Type.ACTIONS: "Terms for actions",
    Type.READINGS: "Terms for channels",
    Type.NUMBER: "Terms for numbers",
    None: "Other terms",
    Type.COLOUR: "COLOUR",
    Type.THING: "THING",
    Type.VECTOR: "WAY",
    Type.LENGTH: "LENGTH",
}
_MIGRATED = "Conditions from version 1"


def _slot(taken: Any) -> str:
    if taken is A_COLOUR:
        return "NAME"
    if isinstance(taken, tuple):
        return f"[{' / '.join(taken)}]"
    if isinstance(taken, range) or taken is int:
        return "N"
    return _SLOTS.get(taken) or taken.name


def _heading(word: Primitive) -> str:
    if word.function.__module__ == fingerprints.__name__:
        return _MIGRATED
    return _HEADINGS.get(word.gives, _HEADINGS[None])


def _row(word: Primitive) -> str:
    text = with_article(word, filled(word.template, *map(_slot, word.takes)))
    text = "it is " * (word.gives is Type.FLAG and word.about_it) + text
    meaning = " ".join((inspect.getdoc(word.function) or "").split())
    return f"| `{text}` | {meaning} |"


def reference() -> str:
    """A Markdown table for each kind of word."""
    blocks = []
    for heading in (*_HEADINGS.values(), _MIGRATED):
        rows = [_row(word) for word in PRIMITIVES.values() if _heading(word) == heading]
        blocks += f"### {heading}", "\n".join(["| Written | Meaning |", "|---|---|", *rows])
    return "\n\n".join(blocks)
