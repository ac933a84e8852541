"""Conditions as clauses: `it is clicked`, `the colours around it include red or blue`."""

from typing import Any

from ..grids import members
from ..language import relations
from ..language.conditions import (
    ABOVE,
    BELOW,
    HAS,
    IS,
    IS_NOT,
    LACKS,
    WITHIN,
    Condition,
    pack,
    unpack,
)
from ..language.expressions import COMPARABLE, Expression, Type, type_of
from ..perception.sprites import Sprite
from . import parsing as p
from .colours import AN_ACTION, a_set, write_action
from .parsing import Parser, filled, phrase
from .phrases import Phrases

_A_NUMBER = p.number(range(-(2**31), 2**31))
_A_COORDINATE = p.number(range(-(2**15) + 1, 2**15))
_EQUALITY = {IS: "is {}", IS_NOT: "is not {}"}
_ORDER = _EQUALITY | {ABOVE: "is above {}", BELOW: "is below {}"}
VERBS = {
    Type.COLOURS: {IS: "are {}", IS_NOT: "are not {}", WITHIN: "are all among {}"}
    | {HAS: "include {}", LACKS: "lack {}"},
    Type.ACTIONS: _EQUALITY | {WITHIN: "is among {}", HAS: "is either {}", LACKS: "is neither {}"},
    Type.NUMBER: _ORDER,
}
"""How each type is compared. Any other can only be equal or not."""
_OPPOSITES = {IS: IS_NOT, IS_NOT: IS, HAS: LACKS, LACKS: HAS}


def _conjunction(gives: Type, relation: int) -> str:
    if gives is Type.ACTIONS and relation == LACKS:
        return "nor"
    return "or" if relation in (HAS, LACKS) else "and"


def _is_one_action(condition: Condition) -> bool:
    term, _, value = condition
    return type_of(term) is Type.ACTIONS and isinstance(value, int) and value.bit_count() == 1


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
    if _is_one_action(condition) and relation in (IS, LACKS):
        return Condition(term, LACKS if relation == IS else IS, value)
    if relation in (ABOVE, BELOW) and isinstance(value, int):
        return Condition(term, ABOVE + BELOW - relation, value + (1 if relation == ABOVE else -1))
    if relation not in _OPPOSITES:
        raise ValueError("'among' cannot follow 'unless'")
    return Condition(term, _OPPOSITES[relation], value)


def _write_value(phrases: Phrases, condition: Condition) -> str:
    gives, value, palette = type_of(condition.term), condition.value, phrases.legend.palette
    conjunction = _conjunction(gives, condition.relation)
    if isinstance(value, Sprite):
        return "that of " + phrases.legend.write(value)
    if gives is Type.COLOURS:
        return palette.names(value, conjunction)
    if gives is Type.ACTIONS:
        return p.joined([*map(write_action, members(value))] or ["none"], conjunction)
    if gives is Type.COLOUR:
        return "none" if value < 0 else palette.name(value)
    return str(unpack(value) if gives is Type.PLACE else value)


def _a_value(phrases: Phrases, gives: Type, relation: int) -> Parser[Any]:
    palette, picture = phrases.legend.palette, phrases.legend.parsers[Sprite]
    if gives in (Type.LOOK, Type.SHAPE):
        return p.either(phrase("that of {}", p.same, picture), picture)
    if gives in (Type.COLOURS, Type.ACTIONS):
        member = palette.a_sight if gives is Type.COLOURS else AN_ACTION
        return a_set(member, _conjunction(gives, relation))
    if gives is Type.COLOUR:
        return p.either(p.word("none", -1), palette.a_colour)
    place = phrase("({}, {})", pack, _A_COORDINATE, _A_COORDINATE)
    return place if gives is Type.PLACE else _A_NUMBER


def _write_flag(phrases: Phrases, term: Expression) -> str:
    if term.name == relations.of.name:
        owner, quality = (each for each in term.arguments if isinstance(each, Expression))
        if quality.primitive.about_it:
            return f"{phrases.write(owner)} is {phrases.write(quality)}"
    return "it is " * term.primitive.about_it + phrases.write(term)


def write_condition(phrases: Phrases, condition: Condition) -> str:
    """A condition that `denies` nothing."""
    term, relation, _ = condition
    if (gives := type_of(term)) is Type.FLAG:
        return _write_flag(phrases, term)
    verb = VERBS.get(gives, _ORDER)[relation]
    return f"{phrases.write(term)} {filled(verb, _write_value(phrases, condition))}"


def a_quality(phrases: Phrases, about_it: bool = True) -> Parser[Expression]:
    """Reads a flag that is said of a thing, or else one that is a clause by itself."""
    flag = phrases.an_expression(Type.FLAG)
    return lambda line, at: [x for x in flag(line, at) if x[0].primitive.about_it == about_it]


def a_condition(phrases: Phrases) -> Parser[Condition]:
    """Reads a clause."""
    truth, quality = p.either(p.word("is not", 0), p.word("is", 1)), a_quality(phrases)
    thing, term = phrases.an_expression(Type.THING), phrases.an_expression(*COMPARABLE)
    tests = {
        gives: p.either(
            *(
                phrase(verb, lambda value, r=relation: (r, value), _a_value(phrases, gives, relation))
                for relation, verb in VERBS.get(gives, _EQUALITY).items()
            )
        )
        for gives in COMPARABLE
        if gives is not Type.FLAG
    }

    def comparison(line: p.Line, at: int) -> list[tuple[Condition, int]]:
        terms = [(each, end) for each, end in term(line, at) if type_of(each) in tests]
        return [
            (Condition(each, *test), after)
            for each, end in terms
            for test, after in tests[type_of(each)](line, end)
        ]

    clause = p.either(
        phrase("it {} {}", lambda value, flag: Condition(flag, IS, value), truth, quality),
        phrase("{}", lambda flag: Condition(flag, IS, 1), a_quality(phrases, about_it=False)),
        comparison,
        phrase(
            "{} {} {}",
            lambda owner, value, flag: Condition(relations.of(owner, flag), IS, value),
            *(thing, truth, quality),
        ),
    )
    return p.called("a condition", clause)
