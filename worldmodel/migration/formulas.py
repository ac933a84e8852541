"""Conditions joined by "and", "or" and "not". A law has only "and", so each "or" costs a law."""

from collections.abc import Callable, Iterable
from itertools import product
from typing import Any

from ..language.laws import Condition, names_place
from ..language.words import MINE, Aspect, Attribute, Fact, View
from ..text import parsing as p

type Formula = list[frozenset[Condition]]
"""It holds where all the conditions of any of its members do."""

TRUE: Formula = [frozenset()]
MOST_LAWS = 32
"""A line that would come to more laws than this is not translated."""


def seen(view: View, attribute: int, value: Any = 0, aspect: Aspect = Aspect.IS) -> Formula:
    """Make a formula of one condition. Only a kind and a place may have a set of values."""
    values = value if isinstance(value, frozenset) else frozenset([value])
    return [frozenset([Condition(view, aspect, attribute, values)])] if values else []


def fact(name: int, *values: int) -> Formula:
    """Make the formula that a fact of the step has one of some values."""
    return any_of(seen(View.MOMENT, name, value) for value in values)


def any_of(formulas: Iterable[Formula]) -> Formula:
    return [*dict.fromkeys(option for formula in formulas for option in formula)]


def _is_single(condition: Condition) -> bool:
    """Whether a condition asks about something that has only one value at a time."""
    is_one_place = condition.view in (View.CLICKED, View.PICKED) and names_place(condition)
    is_fact = condition.view == View.MOMENT and condition.attribute != Fact.COUNT
    is_one = (
        is_one_place or is_fact or (condition.view == View.SELF and MINE not in condition.values)
    )
    return is_one and condition.aspect == Aspect.IS


def _tidied(conditions: frozenset[Condition]) -> Formula:
    """The same conditions without those that others imply, or none if they clash."""
    allowed: dict[tuple[View, int], frozenset[Any]] = {}
    for c in sorted(filter(_is_single, conditions), key=lambda c: c.denied):
        if (name := (c.view, c.attribute)) in allowed or not c.denied:
            values = allowed.get(name, c.values)
            allowed[name] = values - c.values if c.denied else values & c.values
    rest = {c for c in conditions if not (_is_single(c) and (c.view, c.attribute) in allowed)}
    if not all(allowed.values()) or any(c._replace(denied=not c.denied) in rest for c in rest):
        return []
    if (View.MOMENT, Fact.POINTING) in allowed:
        allowed.pop((View.MOMENT, Fact.IS_ARROW), None)
    if (View.SELF, Attribute.KIND) in allowed:
        allowed.pop((View.SELF, Attribute.LAYER), None)
    rest |= {Condition(view, Aspect.IS, name, values) for (view, name), values in allowed.items()}
    return [frozenset(rest)]


def all_of(formulas: Iterable[Formula]) -> Formula:
    found = TRUE
    for formula in formulas:
        found = any_of(_tidied(one | other) for one, other in product(found, formula))
        if len(found) > MOST_LAWS:
            raise ValueError("it has too many cases")
    return found


def denied(formula: Formula) -> Formula:
    return all_of(
        [frozenset([c._replace(denied=not c.denied)]) for c in sorted(option, key=repr)]
        for option in formula
    )


def affirmed(template: str, build: Callable[..., Formula], *parsers: Any) -> p.Parser[Formula]:
    """Reads a clause with "is" or with "is not", which the template has as `IS`."""
    return p.either(
        p.phrase(template.replace("IS", "is not"), lambda *said: denied(build(*said)), *parsers),
        p.phrase(template.replace("IS", "is"), build, *parsers),
    )
