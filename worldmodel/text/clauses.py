"""Conditions as clauses: `it is clicked`, `its surrounding colours include red or blue`."""

from functools import partial
from typing import Any

from ..grids import BYTE, EDGE, members, set_of
from ..language import channels, facing, relations, step_terms, terms
from ..language.conditions import (
    ABOVE,
    BELOW,
    HAS,
    IS,
    IS_NOT,
    LACKS,
    WITHIN,
    Condition,
    flag,
)
from ..language.expressions import COMPARABLE, Expression, Type, type_of
from ..perception.sprites import Sprite
from ..table import pack, unpack
from . import parsing as p
from .colours import a_set
from .parsing import Parser, filled, phrase
from .phrases import Phrases, checked
from .traits import TESTED, Said

type Verbs = dict[int, tuple[str, str]]
"""For each relation, its template and the conjunction between the members of its set."""

_EQUALITY: Verbs = {IS: ("is {}", "and"), IS_NOT: ("is not {}", "and")}
_AMONG_ACTIONS: Verbs = {HAS: ("is either {}", "or"), LACKS: ("is neither {}", "nor")}
_ONE_OF: Verbs = _EQUALITY | _AMONG_ACTIONS | {WITHIN: ("is {}", "or"), IS: ("is just {}", "and")}
"""A step has exactly one action, and a channel one number, so there `is` can offer a choice."""
VERBS: dict[Type | Expression, Verbs] = dict.fromkeys(COMPARABLE[1:], _EQUALITY) | {
    Type.NUMBER: _EQUALITY | {ABOVE: ("is above {}", ""), BELOW: ("is below {}", "")},
    Type.COLOURS: {
        IS: ("are {}", "and"),
        IS_NOT: ("are not {}", "and"),
        WITHIN: ("are all among {}", "and"),
        HAS: ("include {}", "or"),
        LACKS: ("lack {}", "or"),
    },
    Type.ACTIONS: _EQUALITY | _AMONG_ACTIONS | {WITHIN: ("is,? if any,? {}", "or")},
    Type.READINGS: _ONE_OF,
    step_terms.action(): _ONE_OF,
}
"""How the terms of each type are compared."""

_OPPOSITES = {IS: IS_NOT, IS_NOT: IS, HAS: LACKS, LACKS: HAS}
_A_NUMBER = p.number(range(-(2**31), 2**31))
_A_COORDINATE = p.number(range(-(2**15) + 1, 2**15))


def _kind(term: Expression) -> Type | Expression:
    return term if term in VERBS else type_of(term)


def denies(condition: Condition) -> bool:
    """Whether a condition is written as its `opposite`, after `unless`."""
    if type_of(condition.term) is Type.FLAG:
        return (condition.relation == IS) != bool(condition.value)
    return condition.relation == LACKS


def opposite(condition: Condition) -> Condition:
    """The condition that holds wherever this one does not."""
    term, relation, value = condition
    if type_of(term) is Type.FLAG:
        return Condition(term, IS, int(denies(condition)))
    if VERBS[_kind(term)] is _ONE_OF and relation in (WITHIN, LACKS):
        return Condition(term, WITHIN + LACKS - relation, value)
    if isinstance(value, int):
        if _kind(term) is Type.ACTIONS and value.bit_count() == 1 and relation in (IS, LACKS):
            return Condition(term, IS + LACKS - relation, value)
        if relation in (ABOVE, BELOW):
            return Condition(term, ABOVE + BELOW - relation, value + (relation == ABOVE) * 2 - 1)
    if relation not in _OPPOSITES:
        raise ValueError("'all among' and 'if any' cannot follow 'unless'")
    return Condition(term, _OPPOSITES[relation], value)


def _write_value(phrases: Phrases, gives: Type, value: int | Sprite, conjunction: str) -> str:
    palette = phrases.legend.palette
    if isinstance(value, Sprite):
        return "that of " + phrases.legend.write(value)
    if gives is Type.COLOURS:
        return palette.names(value, conjunction)
    if gives is Type.ACTIONS:
        return p.joined([*map(palette.action, members(value))] or ["none"], conjunction)
    if gives is Type.READINGS:
        readings = ["nothing" if n == EDGE else str(n) for n in members(value)]
        return p.joined(readings or ["none"], conjunction)
    if gives is Type.COLOUR:
        return "none" if value < 0 else palette.name(value)
    return str(unpack(value) if gives is Type.PLACE else value)


def _a_value(phrases: Phrases, gives: Type, conjunction: str) -> Parser[Any]:
    palette, picture = phrases.legend.palette, phrases.legend.parsers[Sprite]
    if gives in (Type.LOOK, Type.SHAPE):
        return p.either(phrase("that of {}", p.same, picture), picture)
    if gives in (Type.COLOURS, Type.ACTIONS):
        return a_set(palette.a_sight if gives is Type.COLOURS else palette.an_action, conjunction)
    if gives is Type.READINGS:
        return a_set(p.either(p.number(range(BYTE)), p.word("nothing", EDGE)), conjunction)
    if gives is Type.COLOUR:
        return p.either(p.word("none", -1), palette.a_colour)
    place = phrase("({}, {})", pack, _A_COORDINATE, _A_COORDINATE)
    return place if gives is Type.PLACE else _A_NUMBER


def _write_flag(phrases: Phrases, term: Expression) -> str:
    if term.name == relations.of.name:
        owner, quality = (each for each in term.arguments if isinstance(each, Expression))
        if is_quality(quality):
            return f"{phrases.write(owner)} is {phrases.write(quality)}"
    return "it is " * is_quality(term) + phrases.write(term)


_OWNERS = {terms.colours(): "it", facing.colour_ahead(): "the cell ahead"}
"""What a clause about a cell, in the world's names, says in place of these terms."""


def _in_channel(whole: Expression, channel: int) -> Expression:
    """The term for one channel of what another term gives whole."""
    if type_of(whole) is Type.COLOUR:
        return channels.channel_of(channel, whole)
    own = channels.channel(channel)
    return relations.of(whole.arguments[0], own) if whole.arguments else own


def _whole_of(term: Expression) -> tuple[Expression, int | None]:
    """The inverse of `_in_channel`. Any other term is given back with no channel."""
    match term:
        case Expression(channels.channel.name, (int(channel),)):
            return terms.colours(), channel
        case Expression(channels.channel_of.name, (int(channel), Expression() as whole)):
            return whole, channel
        case Expression(
            relations.of.name, (thing, Expression(channels.channel.name, (int(channel),)))
        ):
            return relations.of(thing, terms.colours()), channel
        case _:
            return term, None


def _write_owner(phrases: Phrases, whole: Expression) -> str | None:
    match whole:
        case Expression(relations.of.name, (Expression() as thing, term)) if (
            term == terms.colours()
        ):
            return phrases.write(thing)
        case _ if whole in _OWNERS:
            return _OWNERS[whole]
        case _:
            return phrases.write(whole) if type_of(whole) is Type.COLOUR else None


def _write_by_name(phrases: Phrases, condition: Condition) -> str | None:
    """A clause such as `the cell ahead is a key`, if the world has the names for one."""
    (term, relation, value), palette = condition, phrases.legend.palette
    whole, channel = _whole_of(term)
    if not isinstance(value, int) or not (owner := _write_owner(phrases, whole)):
        return None
    if channel in palette.traits.named:
        verb, conjunction = _ONE_OF[relation]
        readings = [None if reading == EDGE else reading for reading in members(value)]
        if not (readings and {*readings} <= {None, *TESTED}):
            return None
        said = palette.traits.write(channel, readings, partial(p.joined, conjunction=conjunction))
        return f"{owner} {filled(verb, said)}"
    values = [value] if type_of(term) is Type.COLOUR else members(value)
    if channel is None and relation in _EQUALITY and len(values) == 1:
        noun = palette.nouns.texts.get(values[0])
        return noun and f"{owner} {filled(_EQUALITY[relation][0], noun)}"
    return None


def write_condition(phrases: Phrases, condition: Condition) -> str:
    """A condition that `denies` nothing."""
    term, relation, value = condition
    if (gives := type_of(term)) is Type.FLAG:
        return _write_flag(phrases, term)
    if text := _write_by_name(phrases, condition):
        return text
    verb, conjunction = VERBS[_kind(term)][relation]
    return f"{phrases.write(term)} {filled(verb, _write_value(phrases, gives, value, conjunction))}"


def is_quality(term: Expression) -> bool:
    """Whether a term is a flag that is said of a thing, and not a clause by itself."""
    return type_of(term) is Type.FLAG and term.primitive.about_it


def a_flag(phrases: Phrases, quality: bool) -> Parser[Expression]:
    """Reads a flag that `is_quality`, or one that is not."""
    parser = phrases.an_expression(Type.FLAG)
    return lambda line, at: [each for each in parser(line, at) if is_quality(each[0]) == quality]


def _a_comparison(phrases: Phrases) -> Parser[Condition]:
    def a_test(kind: Type | Expression, relation: int) -> Parser[tuple[int, Any]]:
        verb, conjunction = VERBS[kind][relation]
        value = _a_value(phrases, kind if isinstance(kind, Type) else type_of(kind), conjunction)
        return phrase(verb, lambda value: (relation, value), value)

    tests = {kind: p.either(*(a_test(kind, each) for each in VERBS[kind])) for kind in VERBS}
    a_term = phrases.an_expression(*COMPARABLE[1:])
    return lambda line, at: [
        (Condition(term, *test), after)
        for term, end in a_term(line, at)
        for test, after in tests[_kind(term)](line, end)
    ]


def _of_a_value(relation: int, whole: Expression, value: int) -> Condition:
    return Condition(whole, relation, value if type_of(whole) is Type.COLOUR else set_of([value]))


def _of_a_channel(relation: int, whole: Expression, said: Said) -> Condition:
    channel, readings = said
    if not {*readings} <= {None, *TESTED}:
        raise ValueError(
            f"a law can test a channel only for the numbers 0 to {TESTED[-1]}, so name the whole "
            "cell, in brackets"
        )
    mask = set_of(EDGE if reading is None else reading for reading in readings)
    return Condition(checked(_in_channel(whole, channel)), relation, mask)


def _a_clause_by_name(phrases: Phrases) -> Parser[Condition]:
    """Reads what `_write_by_name` writes."""
    palette, thing = phrases.legend.palette, phrases.an_expression(Type.THING)
    a_things = phrase("{}", lambda thing: checked(relations.of(thing, terms.colours())), thing)
    owner = p.either(
        *(p.word(text, whole) for whole, text in _OWNERS.items()),
        p.preferably(phrases.an_expression(Type.COLOUR), a_things),
    )
    clauses = []
    if palette.nouns.texts:
        for relation, (verb, _) in _EQUALITY.items():
            build = partial(_of_a_value, relation)
            clauses.append(phrase(f"{{}} {verb}", build, owner, palette.nouns))
    if palette.traits.named:
        for relation, (verb, conjunction) in _ONE_OF.items():
            said = palette.traits.parser(partial(p.listed, conjunction=conjunction))
            clauses.append(phrase(f"{{}} {verb}", partial(_of_a_channel, relation), owner, said))
    return p.either(*clauses)


def a_condition(phrases: Phrases) -> Parser[Condition]:
    """Reads a clause."""

    def of_another(owner: Expression, truth: int, quality: Expression) -> Condition:
        return Condition(checked(relations.of(owner, quality)), IS, truth)

    truth, quality = p.either(p.word("is not", 0), p.word("is", 1)), a_flag(phrases, True)
    clause = p.either(
        phrase("it {} {}", lambda value, term: Condition(term, IS, value), truth, quality),
        phrase("{}", flag, a_flag(phrases, False)),
        _a_comparison(phrases),
        phrase("{} {} {}", of_another, phrases.an_expression(Type.THING), truth, quality),
    )
    return p.called("a condition", p.preferably(_a_clause_by_name(phrases), clause))
