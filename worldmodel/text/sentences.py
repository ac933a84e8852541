"""Laws in English: a subject, an effect, the conditions that it needs, and those that bar it."""

from ..grids import MILLIONTHS
from ..language.laws import Chance, Condition, Effect, Law, Test, names_subject
from ..language.pictures import Picture
from ..language.words import (
    BACKDROP_LAYER,
    BOARD_LAYER,
    MINE,
    Aspect,
    Attribute,
    LookSource,
    Verb,
    View,
)
from . import parsing as p
from .clauses import a_clause, write_clause
from .effects import an_effect, layer_of, write_amount, write_effect
from .nouns import Nouns
from .things import some_things, write_things

MOST_CONDITIONS = 64
_OF_BACKDROP = "{} in the backdrop"
_CHANCE, _SINGLE = "with chance {}{},? {}", " and in just one place"

type Subject = tuple[int, Test | None]
"""A layer, and what its thing looks like."""


def write_law(nouns: Nouns, law: Law) -> str:
    """A law as a sentence. It holds for any of the four ways as "forwards"."""
    layer, conditions = (
        law.effect.layer,
        sorted(law.conditions, key=lambda c: (*c[:3], sorted(c.values))),
    )
    own = next((c for c in conditions if names_subject(c) and not c.denied), None)
    if layer == BOARD_LAYER:
        text = "the board"
    elif own and own.attribute != Attribute.LAYER and (layer or not nouns.is_layered):
        conditions.remove(own)
        text = ("{}" if layer else _OF_BACKDROP).format(write_things(nouns, *own[2:4]))
    elif layer == BACKDROP_LAYER:
        text = "a cell" if nouns.is_layered else "any patch"
    elif nouns.is_stacked:
        text = write_things(nouns, Attribute.CHANNEL, frozenset([layer]))
    else:
        text = write_things(nouns, Attribute.LAYER, frozenset([layer]))
    text += f" {write_effect(nouns, law.effect)}"
    if needed := " and ".join(write_clause(nouns, c) for c in conditions if not c.denied):
        text += f" if {needed}"
    if barred := " or ".join(write_clause(nouns, c) for c in conditions if c.denied):
        text += f", unless {barred}"
    if law.chance:
        text = p.filled(
            _CHANCE, write_amount(law.chance.share), _SINGLE * law.chance.is_single, text
        )
    return p.capitalised(text) + "."


def _subject(nouns: Nouns, test: Test) -> Subject:
    attribute, values = test
    if attribute == Attribute.LAYER and min(values) > 0:
        return min(values), None
    if attribute < Attribute.KIND or attribute == Attribute.LAYER or MINE in values:
        raise ValueError("a subject is the board, a cell, or things that look a certain way")
    if not (nouns.is_layered and values):
        return 1, test
    if attribute >= Attribute.CHANNEL:
        cell = nouns.alone(attribute - Attribute.CHANNEL, min(values))
        return layer_of(nouns, Picture.dot(cell)), test
    if attribute != Attribute.KIND or len(layers := {layer_of(nouns, kind) for kind in values}) > 1:
        raise ValueError("the things of a subject belong to one layer")
    return min(layers), test


def _law(
    subject: Subject, effect: Effect, needed: tuple[Condition, ...], barred: tuple[Condition, ...]
) -> Law:
    layer, test = subject
    if effect.verb <= Verb.BECOME and layer <= BACKDROP_LAYER:
        raise ValueError("the board and its backdrop cannot move, vanish or be replaced")
    if (
        layer == BOARD_LAYER
        and effect.verb == Verb.PUT
        and effect.source not in (LookSource.GIVEN, LookSource.SEEN)
    ):
        raise ValueError("the board itself has no look")
    if (
        effect.source == LookSource.GIVEN
        and effect.verb == Verb.BECOME
        and effect.argument.layer != layer
    ):
        raise ValueError("a thing can only become another of its own layer")
    if (
        effect.source in (LookSource.SEEN, LookSource.TINTED_LIKE)
        and effect.argument == View.ANYWHERE
    ):
        raise ValueError("a look cannot be taken from just 'somewhere'")
    conditions = {*needed, *(condition._replace(denied=True) for condition in barred)}
    if len(conditions) > MOST_CONDITIONS:
        raise ValueError(f"a law has at most {MOST_CONDITIONS} conditions")
    if test:
        conditions.add(Condition(View.SELF, Aspect.IS, *test))
    return Law(effect._replace(layer=layer), frozenset(conditions))


def _by_chance(share: int, is_single: bool, law: Law) -> Law:
    if not share:
        raise ValueError("a chance is more than 0")
    if law.reads_intentions:
        raise ValueError("passing, and moves that follow what else sets out, have no chance")
    if is_single and law.effect.stage != Verb.BECOME:
        raise ValueError("only a change can happen in just one place")
    return law._replace(chance=Chance(share, is_single))


def a_law(nouns: Nouns) -> p.Parser[Law]:
    """Reads what `write_law` writes."""
    things, clause = some_things(nouns), a_clause(nouns)
    subject: p.Parser[Subject] = p.either(
        p.word("the board", (BOARD_LAYER, None)),
        p.word("a cell" if nouns.is_layered else "any patch", (BACKDROP_LAYER, None)),
        p.phrase(_OF_BACKDROP, lambda test: (BACKDROP_LAYER, _subject(nouns, test)[1]), things),
        p.phrase("{}", lambda test: _subject(nouns, test), things),
    )
    needed = p.optional(p.phrase(",? if {}", p.same, p.listed(clause, "and")), ())
    barred = p.optional(p.phrase(",? unless {}", p.same, p.listed(clause, "or")), ())
    law = p.phrase("{} {} {} {}", _law, subject, an_effect(nouns), needed, barred)
    share = p.decimal(range(MILLIONTHS + 1), MILLIONTHS)
    is_single = p.optional(p.word(_SINGLE, True), False)
    return p.either(law, p.phrase(_CHANCE, _by_chance, share, is_single, law))
