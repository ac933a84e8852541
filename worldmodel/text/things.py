"""The phrases that say which things a condition is about, such as "anything red"."""

from typing import Any

from ..language.laws import EDGE_LAYER, Test, naming
from ..language.pictures import Picture, kind_of, shape_of
from ..language.words import MINE, Attribute
from . import parsing as p
from .nouns import Nouns
from .ranges import SOME_NUMBERS, SOME_PLACES, write_numbers, write_places

BLANK = "a thing"
"""In a template, any kind at all."""
TURNS = "forwards", "left", "backwards", "right"
_COMPARED = {
    Attribute.KIND: "kind",
    Attribute.SHAPE: "shape",
    Attribute.COLOUR: "hue",
    Attribute.MARK: "mark",
}
_FORMS = {
    Attribute.FACING: "anything facing {}",
    Attribute.ROW: "anything in row(s) {}",
    Attribute.COLUMN: "anything in column(s) {}",
    Attribute.HOME: "anything from {}",
    Attribute.SHAPE: "anything shaped like {}",
    Attribute.COLOUR: "anything {}",
    Attribute.MARK: "anything marked {}",
    Attribute.LAYER: "anything in {}",
    Attribute.CHANNEL: "anything with {}",
}
_SAME = "anything of the same {}"


def write_things(nouns: Nouns, attribute: int, values: frozenset[Any]) -> str:
    """What `some_things` reads."""
    value, channel = min(values), attribute - Attribute.CHANNEL
    if value == MINE:
        return _SAME.format(
            nouns.channel(channel) if channel >= 0 else _COMPARED[Attribute(attribute)]
        )
    if attribute == Attribute.KIND:
        return nouns.kinds(values)
    if channel >= 0 and nouns.is_layered:
        return nouns.picture(Picture.dot(nouns.alone(channel, value)))
    if channel == 0 and (sort := nouns.sort(value)):
        return sort
    if attribute == Attribute.LAYER and (value == EDGE_LAYER or not nouns.is_layered):
        return "the edge" if value == EDGE_LAYER else "any sprite"
    match attribute:
        case Attribute.ANY:
            return "anything"
        case Attribute.FACING:
            words = [TURNS[value]]
        case Attribute.ROW | Attribute.COLUMN | Attribute.HOME:
            words = [(write_places if attribute == Attribute.HOME else write_numbers)(values)]
        case Attribute.SHAPE:
            words = [nouns.picture(value.recoloured(lambda _: nouns.alone(0, 0) or 0))]
        case Attribute.COLOUR | Attribute.MARK:
            words = [nouns.cell(value)]
        case Attribute.LAYER:
            words = [nouns.channel(value - 1)]
        case _:
            words = [nouns.reading(channel, value)]
    form = _FORMS[Attribute(min(attribute, Attribute.CHANNEL))]
    return form.replace("(s)", "s" * (len(values) > 1)).format(*words)


def some_things(nouns: Nouns) -> p.Parser[Test]:
    """Reads a phrase as an attribute and its values."""

    def one(attribute: int, value: Any) -> Test:
        return attribute, frozenset([value])

    def form(attribute: Attribute, parser: p.Parser[Any]) -> p.Parser[Test]:
        return p.phrase(_FORMS[attribute], lambda value: one(attribute, value), parser)

    def several(attribute: Attribute, parser: p.Parser[frozenset[int]]) -> p.Parser[Test]:
        return p.phrase(_FORMS[attribute], lambda values: (attribute, values), parser)

    def kinds(pictures: tuple[Picture, ...]) -> Test:
        return naming(nouns.is_layered, frozenset(map(kind_of, pictures)))

    same = [p.word(name, int(attribute)) for attribute, name in _COMPARED.items()]
    same.append(p.phrase("{}", lambda channel: Attribute.CHANNEL + channel, nouns.a_channel))
    options = [
        p.phrase("{}", kinds, nouns.some_kinds),
        p.phrase(_SAME, lambda attribute: one(attribute, MINE), p.either(*same)),
        form(Attribute.FACING, p.choice(TURNS)),
        several(Attribute.ROW, SOME_NUMBERS),
        several(Attribute.COLUMN, SOME_NUMBERS),
        several(Attribute.HOME, SOME_PLACES),
        form(Attribute.SHAPE, p.phrase("{}", shape_of, nouns.a_picture)),
        form(Attribute.MARK, nouns.a_cell),
        p.word("the edge", one(Attribute.LAYER, EDGE_LAYER)),
        p.word(BLANK, (Attribute.KIND, frozenset())),
    ]
    if nouns.is_layered and not nouns.is_stacked:
        options.append(form(Attribute.LAYER, p.phrase("{}", lambda n: n + 1, nouns.a_channel)))
    elif not nouns.is_layered:
        options.append(p.word("any sprite", one(Attribute.LAYER, 1)))
        options.append(p.phrase("{}", lambda number: one(Attribute.CHANNEL, number), nouns.a_sort))
        reading = nouns.a_reading(lambda channel, number: one(Attribute.CHANNEL + channel, number))
        with_reading = p.phrase(_FORMS[Attribute.CHANNEL], p.same, reading)
        options.append(with_reading if nouns.channels else form(Attribute.COLOUR, nouns.a_cell))
    return p.called("a thing", p.either(*options, p.word("anything", one(Attribute.ANY, 0))))
