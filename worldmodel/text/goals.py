"""Goals in English, such as "The level is won when every target has a crate here"."""

import re
from collections.abc import Iterator

from ..language.goals import (
    MOST_CLAUSES,
    Clause,
    Demand,
    Filling,
    Finish,
    Goal,
    Likeness,
    Quantifier,
)
from ..language.laws import EDGE_LAYER, Test
from ..language.words import MINE, Attribute, View
from . import parsing as p
from .clauses import A_PLACE, PLACES
from .nouns import Nouns
from .things import some_things, write_things

_GOAL = "the level is won when {}"
_QUANTIFIERS = "no", "some", "every"
_LEFT, _HAS, _KEY, _MEETS = "{} is left", "{} has {} {}", "the action is {}", "{} meets {}"
_ARROW = "an arrow"
_FILLED, _PAIRED = "every {} place has {} {}", "every place has something of its own colour {}"
_LOAD, _ANY_LOAD, _SITES = "something {}", "something", ("on it", "in line with it")
_LIKE, _COUNTERPARTS = (
    "every cell is like its {}",
    ("counterpart in the other panel", "mirror image"),
)


def write_demands(nouns: Nouns, goal: Goal) -> str:
    """What a goal asks for, as part of a sentence."""
    return " and ".join(_write_demand(nouns, demand) for demand in goal)


def write_goal(nouns: Nouns, goal: Goal) -> str:
    """A goal as a sentence."""
    return p.capitalised(_GOAL.format(write_demands(nouns, goal))) + "."


def _write_demand(nouns: Nouns, demand: Demand) -> str:
    if isinstance(demand, Likeness):
        return _LIKE.format(_COUNTERPARTS[demand.is_mirrored])
    if isinstance(demand, Filling):
        if demand.colour is None:
            return _PAIRED.format(_SITES[demand.is_in_line])
        load = _ANY_LOAD if demand.load is None else _LOAD.format(nouns.cell(demand.load))
        return _FILLED.format(nouns.cell(demand.colour), load, _SITES[demand.is_in_line])
    if isinstance(demand, Finish):
        if demand.key is not None and demand.met is None:
            return _KEY.format(nouns.action(demand.key))
        action = _ARROW if demand.key is None else nouns.subject(demand.key)
        return _MEETS.format(action, write_things(nouns, *demand.met) if demand.met else "anything")
    noun = re.sub(r"^(an? |the |any )", "", write_things(nouns, *demand.subject))
    subject = f"{_QUANTIFIERS[demand.quantifier]} {noun}".replace(" anything", "thing", 1)
    if demand.other is None:
        return _LEFT.format(subject)
    return _HAS.format(subject, write_things(nouns, *demand.other), PLACES[demand.view])


def _by_look(test: Test) -> Test:
    attribute, values = test
    if not values:
        raise ValueError("only a template may speak of 'a thing'")
    if attribute < Attribute.KIND or values & {MINE, EDGE_LAYER}:
        raise ValueError("a goal can tell things only by how they look")
    return test


def _quantified(things: p.Parser[Test]) -> p.Parser[Clause]:
    """Reads a phrase for things in which a quantifier has taken the place of the first word."""

    def with_first_word(word: str, line: p.Line, at: int) -> list[tuple[Test, int]]:
        token, memo = line.tokens[at], line.memo
        line.tokens[at], line.memo = word, {}
        found = [*things(line, at)]
        line.tokens[at], line.memo = token, memo
        return found

    def read(line: p.Line, at: int) -> Iterator[tuple[Clause, int]]:
        for quantifier, word in zip(Quantifier, _QUANTIFIERS, strict=True):
            found = []
            if line.has(at, word):
                found += things(line, at + 1)
                found += with_first_word("a", line, at) + with_first_word("any", line, at)
            elif line.has(at, f"{word}thing"):
                found += with_first_word("anything", line, at)
            yield from ((Clause(quantifier, subject), end) for subject, end in found)

    return read


def _left(clause: Clause) -> Clause:
    if clause.quantifier == Quantifier.EVERY:
        raise ValueError("'every' needs a place, as in 'every target has a crate here'")
    return clause


def _has(clause: Clause, other: Test, view: View) -> Clause:
    if view < View.HERE:
        raise ValueError(f"a goal cannot ask what a thing has '{PLACES[view]}'")
    return clause._replace(other=other, view=view)


def _goal(demands: tuple[Demand, ...]) -> Goal:
    if len(demands) > MOST_CLAUSES:
        raise ValueError(f"a goal has at most {MOST_CLAUSES} parts")
    return demands


def a_goal(nouns: Nouns) -> p.Parser[Goal]:
    """Reads what `write_goal` writes."""
    things = p.phrase("{}", _by_look, some_things(nouns))
    subject = _quantified(things)
    action = p.either(p.word(_ARROW, None), nouns.a_subject)
    load = p.either(p.phrase(_LOAD, p.same, nouns.a_cell), p.word(_ANY_LOAD, None))
    site = p.phrase("{}", bool, p.choice(_SITES))
    demand: p.Parser[Demand] = p.either(
        p.phrase(_FILLED, Filling, nouns.a_cell, load, site),
        p.phrase(_PAIRED, lambda is_in_line: Filling(is_in_line=is_in_line), site),
        p.phrase(_LEFT, _left, subject),
        p.phrase(_HAS, _has, subject, things, A_PLACE),
        p.phrase(_LIKE, lambda number: Likeness(bool(number)), p.choice(_COUNTERPARTS)),
        p.phrase(_KEY, Finish, nouns.a_key),
        p.phrase(_MEETS, Finish, action, things),
    )
    return p.phrase(_GOAL, _goal, p.listed(demand, "and"))
