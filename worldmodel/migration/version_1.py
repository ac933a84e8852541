"""Translates a theory of version 1, which was JSON, through the sentences of later versions."""

import json
from dataclasses import replace
from functools import reduce
from typing import Any

from ..grids import COLOUR_NAMES
from ..language.bars import DIRECTIONS, Bar
from ..language.contents import Contents
from ..language.gauges import ALWAYS, OUTCOMES, ROUNDINGS, Gauge, Pace
from ..text import parsing as p
from ..text.bars import LARGEST_BUDGET
from ..text.legend import ROW
from .lines import Migration

_KEYS = "Key 1 points up, key 2 points down, key 3 points left, key 4 points right and key 7 undoes"
"""What version 1 took every game's keys to be."""
_SIDE, _ANY_ACTION, _ARROWS = 64, 0b11111110, 0b11110
_SIGHTS = *COLOUR_NAMES, "the edge"
_ACTIONS = "none", *(f"key {key}" for key in range(1, 6)), "a click", "key 7"
_ROLES = (5,), (1, 2, 3, 4), (6,), (7,)
"""The actions of each role that a bar tells apart."""

_WORDS = {
    "move": "moves {}",
    "rewind": "goes back one change",
    "vanish": "vanishes",
    "recolour": "turns {}",
    "trail": "leaves a trail of {}",
    "become": "becomes {}, shifted {}",
    "spawn": "draws {}, shifted {}",
    "face": "turns to face the arrow, looking like {} when it faces up",
    "arrow": "{} pixels along the arrow",
    "stride": "its own size along the arrow",
    "momentum": "as it last moved",
    "to_home": "back to where it started",
    "to": "to the pixel ({}, {})",
    "to_click": "to the click",
    "scaled": "{}, times {} across and {} down",
    "colour_of": "the main colour of {}",
    "the_pilot": "the player",
    "the_clicked": "the clicked thing",
    "the_selection": "the selection",
    "of": "{}'s {}",
    "colours": "colours",
    "around": "surrounding colours",
    "beneath": "ground colours",
    "at": "colours met in moving {}",
    "along": "colours crossed in moving {}",
    "board_colours": "colours of all things",
    "moving_colours": "moving colours",
    "action": "the action",
    "last_action": "the last action",
    "last_change": "the last action that changed the board",
    "area": "area",
    "width": "width",
    "height": "height",
    "x": "left edge",
    "y": "top edge",
    "clock_phase": "the count of actions modulo {}",
    "clicked": "it is clicked",
    "moving": "it is moving",
    "has_moved": "it is a mover",
    "is_part": "it is a part of a mover",
    "same_as": "it is {}",
    "bar_spent": "the bar is spent",
}
"""The words that today's language may have a counterpart for."""
_ON_COLOURS = {
    "is": ("are", "and"),
    "is_not": ("are not", "and"),
    "within": ("are all among", "and"),
    "has": ("include", "or"),
    "lacks": ("lack", "or"),
}
_ON_ACTIONS = dict.fromkeys(["is", "within", "has"], ("is", "or"))
_ON_ACTIONS |= dict.fromkeys(["is_not", "lacks"], ("is neither", "nor"))
"""For each relation, its verb and the conjunction between the members of its set."""
_ON_NUMBERS = {"is": "is", "is_not": "is not", "above": "is above", "below": "is below"}


def _number(value: Any, low: int = -(2**31), high: int = 2**31) -> int:
    if type(value) is not int or not low <= value <= high:
        raise ValueError(f"{value!r} is not a whole number from {low} to {high}")
    return value


def _listed(names: tuple[str, ...], mask: int, conjunction: str) -> str:
    return p.joined(
        [name for n, name in enumerate(names) if mask >> n & 1] or ["none"], conjunction
    )


class _Writer:
    """Writes laws as sentences, and their pictures as a legend. An unknown word is a `KeyError`."""

    def __init__(self) -> None:
        self.legend: list[str] = []

    def _picture(self, text: str) -> str:
        name = f"The picture {len(self.legend)}"
        key = p.joined((f"{n:x} for {colour}" for n, colour in enumerate(COLOUR_NAMES)), "and")
        self.legend.append(f"{name}: drawn in pixels, with {key}.")
        self.legend += (f"{ROW} {row}" for row in text.split("/"))
        return name

    def phrase(self, data: Any) -> str:
        match data:
            case str():
                return self._picture(data)
            case ["colour", int(colour)]:
                return dict(enumerate(COLOUR_NAMES))[colour]
            case ["by", int(x), int(y)]:
                legs = (x, "left", "right"), (y, "up", "down")
                said = [f"{abs(n)} {more if n > 0 else less}" for n, less, more in legs if n]
                return " and ".join(said).replace(" ", " pixels ", 1) or "0 pixels"
            case [str(name), *arguments]:
                return _WORDS[name].format(*map(self.phrase, arguments))
        return str(_number(data))

    def clause(self, term: list[Any], relation: str, value: int) -> str:
        text = self.phrase(term)
        if "colours" in text:
            verb, conjunction = _ON_COLOURS[relation]
            return f"{text} {verb} {_listed(_SIGHTS, value, conjunction)}"
        if text.startswith(("the action", "the last")):
            verb, conjunction = _ON_ACTIONS[relation]
            return f"{text} {verb} {_listed(_ACTIONS, value, conjunction)}"
        if " is " not in text:
            return f"{text} {_ON_NUMBERS[relation]} {value}"
        holds = {"is": 1, "is_not": 0}[relation] == value
        return text if holds else text.replace(" is ", " is not ")

    def sentences(self, law: dict[str, Any]) -> list[str]:
        """Write a sentence for each of a law's effects."""
        subject, clauses = "anything", []
        if (actions := _number(law["actions"], 0, _ANY_ACTION)) == _ARROWS:
            clauses.append("an arrow is pressed")
        elif actions != _ANY_ACTION:
            clauses.append(self.clause(["action"], "within", actions))
        for term, relation, value in (*law["focus"], *law["selector"]):
            if (term, relation) == (["colours"], "is"):
                subject = f"anything {_listed(_SIGHTS, value, 'and')}" if value else "the board"
            else:
                clauses.append(self.clause(term, relation, value))
        when = f"When {' and '.join(clauses)}, " * bool(clauses)
        effects = map(self.phrase, law["transforms"])
        return [
            f"{when}{subject} {effect}. [held {_number(law['support'], 0)}]" for effect in effects
        ]


def _outcomes(pace: dict[str, Any]) -> list[set[int]]:
    """For each role, the outcomes that count for each of its actions."""
    ticks = _number(pace["ticks"], 0)
    return [{ticks >> OUTCOMES * action & ALWAYS for action in role} for role in _ROLES]


def _pace(data: dict[str, Any]) -> Pace:
    ticks = sum(reduce(int.__or__, own) << OUTCOMES * i for i, own in enumerate(_outcomes(data)))
    budget = min(_number(data["budget"], 1), LARGEST_BUDGET)
    rounding, unit = _number(data["rounding"], 0, len(ROUNDINGS) - 1), _number(data["unit"], 1)
    return Pace(ticks, budget, rounding, min(unit, _SIDE), _number(data["refills"], 0, 1))


def _gauge(data: dict[str, Any]) -> Gauge:
    bar = Bar(**{name: _number(value, 0, _SIDE) for name, value in data["bar"].items()})
    fits = max(bar.offset + bar.thickness, bar.start + bar.length) <= _SIDE
    shows = bar.thickness and bar.length and bar.full != bar.spent
    if not (fits and shows and bar.direction < len(DIRECTIONS)):
        raise ValueError(f"{bar!r} is no bar of a frame")
    paces = [(_number(int(level), 0), _pace(pace)) for level, pace in data["paces"].items()]
    return Gauge(bar, _pace(data["latest"]), tuple(paces))


def _is_exact(gauge: dict[str, Any]) -> bool:
    paces = [gauge["latest"], *gauge["paces"].values()]
    by_role = all(len(own) == 1 for pace in paces for own in _outcomes(pace))
    fits = all(pace["budget"] <= LARGEST_BUDGET and pace["unit"] <= _SIDE for pace in paces)
    return by_role and fits and not (gauge["patches"] or gauge["inert"])


def _migrated(data: dict[str, Any]) -> Contents:
    writer, laws, patches = _Writer(), list[tuple[Any, list[str]]](), []
    for chapter in "motion", "painting":
        for law in data[chapter]["laws"]:
            try:
                sentences = writer.sentences(law)
            except KeyError:
                sentences = []
            laws.append(({f"{chapter} law": law}, sentences))
        patches += ({f"{chapter} patch": dict([each])} for each in data[chapter]["patches"].items())
    lines = [_KEYS, *(line for _, sentences in laws for line in sentences), *writer.legend]
    theory = Migration([("a law", line) for line in lines]).theory
    kept = [law for law, sentences in laws if not sentences or {*sentences} & {*theory.kept}]
    kept += *patches, *({"gauge": gauge} for gauge in data["gauges"] if not _is_exact(gauge))
    gauges = tuple(map(_gauge, data["gauges"]))
    return replace(theory, gauges=gauges, kept=tuple(map(json.dumps, kept)))


def from_version_1(data: dict[str, Any]) -> Contents:
    """The theory that a file's data stands for, or a `ValueError` with the cause."""
    try:
        return _migrated(data)
    except KeyError as error:
        raise ValueError(f"{error} is missing or unknown") from None
    except (TypeError, AttributeError, IndexError) as error:
        raise ValueError(f"it is not laid out as version 1 was ({error})") from None
