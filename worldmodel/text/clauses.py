"""Conditions in English, such as "a crate is ahead"."""

from typing import Any

from ..grids import NO_KEY
from ..language.laws import Condition, Test
from ..language.words import FACTS, MINE, Aspect, Attribute, Fact, View
from . import parsing as p
from .counts import a_count, write_count
from .nouns import Nouns
from .things import some_things, write_things

WAY_NAMES = "up", "left", "down", "right"
PLACES = {
    View.ANYWHERE: "somewhere",
    View.CLICKED: "under the click",
    View.PICKED: "under the last telling click",
    View.HELD: "in hand",
    View.HERE: "here",
    View.AHEAD: "ahead",
    View.BEHIND: "behind",
    View.BESIDE: "to one side",
    View.AROUND: "next to it",
    View.TWO_AHEAD: "two steps ahead",
    View.TWO_BEHIND: "two steps behind",
    View.CORNERS_AHEAD: "diagonally ahead",
    View.CORNERS_BEHIND: "diagonally behind",
    View.FIRST_AHEAD: "first in sight ahead",
    View.FIRST_BEHIND: "first in sight behind",
    View.PAST_AHEAD: "past the run ahead",
    View.PAST_BEHIND: "past the run behind",
    View.LINE_AHEAD: "in the line ahead",
    View.LINE_BEHIND: "in the line behind",
    View.GROUP_AHEAD: "ahead of its group",
    View.GROUP_BEHIND: "behind its group",
    View.TOWARDS: "mostly forwards of it",
    View.AWAY: "mostly backwards of it",
    View.FURTHER: "at all forwards of it",
    View.NEARER: "at all backwards of it",
    View.LEFT: "on the left",
    View.RIGHT: "on the right",
    View.AHEAD_LEFT: "ahead on the left",
    View.BEHIND_RIGHT: "behind on the right",
    View.AHEAD_RIGHT: "ahead on the right",
    View.BEHIND_LEFT: "behind on the left",
}
A_PLACE: p.Parser[View] = p.called(
    "a place such as 'ahead'", p.either(*(p.word(t, v) for v, t in PLACES.items()))
)
_DOINGS = {
    Aspect.GOING: "sets out forwards",
    Aspect.CAME: "has come forwards",
    Aspect.GOING_ANY_WAY: "sets out",
    Aspect.CAME_ANY_WAY: "has moved",
    Aspect.HEADS: "last went forwards",
    Aspect.CLICKED: "is clicked",
    Aspect.BARE: "lies bare",
}
_BEINGS = {Aspect.IS: "is", Aspect.WAS: "was"}
_FIXED_FACTS = {
    (Fact.POINTING, 0): "the key points forwards",
    (Fact.POINTING, 1): "the key points sideways",
    (Fact.POINTING, 2): "the key points backwards",
    (Fact.IS_ARROW, 1): "the key is an arrow",
    (Fact.TICK, 0): "the step has just begun",
    (Fact.AXIS, 0): "forwards is up or down",
    (Fact.AXIS, 1): "forwards is left or right",
    (Fact.LAST_KEY, NO_KEY): "the board is new",
} | {(Fact.WAY, way): f"forwards is {name}" for way, name in enumerate(WAY_NAMES)}
_KEYED = {Fact.KEY: "the action is {}", Fact.LAST_KEY: "the last action was {}"}
_COUNTED = {
    Fact.TICK: "the step has had {} tick(s)",
    Fact.LEVEL: "the level is {}",
    Fact.ACTIONS_LEFT: "the budget has {} action(s) left",
}
_PHASE = "the count of steps modulo {} is {}"


def write_clause(nouns: Nouns, condition: Condition) -> str:
    """A condition, as if it were not denied."""
    view, aspect, attribute, values, _ = condition
    if view == View.MOMENT:
        return _write_fact(nouns, attribute, min(values))
    things = write_things(nouns, attribute, values)
    if view == View.SELF:
        if aspect in _BEINGS:
            return f"it {_BEINGS[aspect]} {things}"
        does = f"it {_DOINGS[aspect]}"
        return does if attribute == Attribute.ANY else f"{does} as {things}"
    if aspect in _BEINGS:
        return f"{things} {_BEINGS[aspect]} {PLACES[view]}"
    return f"{things} {PLACES[view]} {_DOINGS[aspect]}"


def _write_fact(nouns: Nouns, fact: Any, value: Any) -> str:
    if fact == Fact.COUNT:
        return write_count(nouns, value)
    if (fact, value) in _FIXED_FACTS:
        return _FIXED_FACTS[fact, value]
    if fact >= Fact.PHASE:
        return _PHASE.format(fact - Fact.PHASE + 2, value)
    return (
        _KEYED[fact].format(nouns.action(value))
        if fact in _KEYED
        else p.filled(_COUNTED[fact], value)
    )


def _fact(fact: int, value: Any) -> Condition:
    return Condition(View.MOMENT, Aspect.IS, fact, frozenset([value]))


def _seen(test: Test, view: View, aspect: Aspect) -> Condition:
    is_placed = Attribute.FAMILY < test[0] < Attribute.KIND
    if view == View.ANYWHERE and (is_placed or MINE in test[1]):
        raise ValueError("what is 'somewhere' can be told only by how it looks")
    if aspect == Aspect.BARE and view != View.ANYWHERE:
        raise ValueError("only what is 'somewhere' can be said to lie bare")
    return Condition(view, aspect, *test)


def a_clause(nouns: Nouns) -> p.Parser[Condition]:
    """Reads what `write_clause` writes."""
    things, count = some_things(nouns), p.number(range(2**31))
    doing, being = (
        p.either(*(p.word(t, a) for a, t in each.items())) for each in (_DOINGS, _BEINGS)
    )
    own = p.optional(p.phrase("as {}", p.same, things), (Attribute.ANY, frozenset([0])))
    periods = p.number(range(2, FACTS - Fact.PHASE + 2))
    return p.either(
        *(p.word(text, _fact(*pair)) for pair, text in _FIXED_FACTS.items()),
        *(p.phrase(t, lambda key, f=f: _fact(f, key), nouns.a_key) for f, t in _KEYED.items()),
        *(p.phrase(t, lambda n, f=f: _fact(f, n), count) for f, t in _COUNTED.items()),
        p.phrase(_PHASE, lambda period, n: _fact(Fact.PHASE + period - 2, n), periods, count),
        p.phrase("{}", lambda found: _fact(Fact.COUNT, found), a_count(nouns)),
        p.phrase("it {} {}", lambda aspect, test: _seen(test, View.SELF, aspect), doing, own),
        p.phrase("it {} {}", lambda aspect, test: _seen(test, View.SELF, aspect), being, things),
        p.phrase("{0} {2} {1}", _seen, things, A_PLACE, being),
        p.phrase("{} {} {}", _seen, things, A_PLACE, doing),
    )
