"""Goals in English, such as "The level is won when every target has a crate here"."""

import re

from ..language.goals import MOST_CLAUSES, Clause, Demand, Finish, Goal, Likeness, Quantifier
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
    if isinstance(demand, Finish):
        if demand.key is not None and demand.met is None:
            return _KEY.format(nouns.action(demand.key))
        action = _ARROW if demand.key is None else nouns.subject(demand.key)
        return _MEETS.format(action, write_things(nouns, *demand.met) if demand.met else "anything")
    noun = re.sub(r"^(an? |the |any ?)", "", write_things(nouns, *demand.subject))
    subject = f"{_QUANTIFIERS[demand.quantifier]} {noun}"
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


def _without_article(things: p.Parser[Test]) -> p.Parser[Test]:
    """Reads a phrase for things that follows a quantifier, and so has lost its first word."""

    def read(line: p.Line, at: int) -> list[tuple[Test, int]]:
        found = [*things(line, at)]
        articles = [(at - 1, "a"), (at - 1, "any")]
        if line.tokens[at] == "thing":
            articles.append((at, "anything"))
        for place, article in articles:
            token, memo = line.tokens[place], line.memo
            line.tokens[place], line.memo = article, {}
            found += things(line, place)
            line.tokens[place], line.memo = token, memo
        return found

    return read


def _left(quantifier: int, subject: Test) -> Clause:
    if quantifier == Quantifier.EVERY:
        raise ValueError("'every' needs a place, as in 'every target has a crate here'")
    return Clause(Quantifier(quantifier), subject)


def _has(quantifier: int, subject: Test, other: Test, view: View) -> Clause:
    if view < View.HERE:
        raise ValueError(f"a goal cannot ask what a thing has '{PLACES[view]}'")
    return Clause(Quantifier(quantifier), subject, other, view)


def _goal(demands: tuple[Demand, ...]) -> Goal:
    if len(demands) > MOST_CLAUSES:
        raise ValueError(f"a goal has at most {MOST_CLAUSES} parts")
    return demands


def a_goal(nouns: Nouns) -> p.Parser[Goal]:
    """Reads what `write_goal` writes."""
    things, quantifier = p.phrase("{}", _by_look, some_things(nouns)), p.choice(_QUANTIFIERS)
    subject = _without_article(things)
    action = p.either(p.word(_ARROW, None), nouns.a_subject)
    demand: p.Parser[Demand] = p.either(
        p.phrase("{} " + _LEFT, _left, quantifier, subject),
        p.phrase("{} " + _HAS, _has, quantifier, subject, things, A_PLACE),
        p.phrase(_LIKE, lambda number: Likeness(bool(number)), p.choice(_COUNTERPARTS)),
        p.phrase(_KEY, Finish, nouns.a_key),
        p.phrase(_MEETS, Finish, action, things),
    )
    return p.phrase(_GOAL, _goal, p.listed(demand, "and"))
