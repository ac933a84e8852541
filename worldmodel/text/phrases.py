"""Expressions, written and read by their primitives' templates."""

from collections.abc import Iterator
from decimal import Decimal
from functools import cache, lru_cache
from typing import Any

from ..grids import MILLIONTHS
from ..language import channels
from ..language.expressions import (
    A_COLOUR,
    AN_AMOUNT,
    COMPARABLE,
    PRIMITIVES,
    Expression,
    Primitive,
    Type,
    type_of,
)
from ..language.program import MOST_NODES
from . import idioms
from . import parsing as p
from .legend import Legend
from .parsing import Line, Parser, filled, phrase
from .traits import Said

A_SMALL_NUMBER = range(-128, 129)
"""What a primitive means by `int`."""
OWNED = frozenset({*COMPARABLE, Type.THING})
"""What a primitive means by None: anything that can be read off a thing."""

KINDS = {
    Type.THING: "a thing",
    Type.LENGTH: "a length",
    Type.VECTOR: "a displacement",
    Type.COLOUR: "a colour",
    Type.FLAG: "a quality",
    Type.MOTION: "an effect",
    Type.PAINT: "an effect",
    Type.REWARD: "an effect",
    Type.ENDING: "an effect",
}
"""How a message calls each type. Any other is a term."""

_GOES, _FROM_TO, _ALIKE = "goes from {}", "{} to {}", "like {1} in {0}"
"""The words about a channel that has names."""

type Wanted = frozenset[Type]


def _wanted(taken: object) -> Wanted | None:
    """The types of expression that an argument can be, or None for a constant."""
    return OWNED if taken is None else frozenset({taken}) if isinstance(taken, Type) else None


@cache
def _leading(word: Primitive) -> int | None:
    """The argument with which a word is written first, if that is an expression."""
    first = p.pieces_of(word.template)[0]
    return first if isinstance(first, int) and _wanted(word.takes[first]) else None


def with_article(word: Primitive, text: str) -> str:
    """A word's text, after `its` if it is a noun that belongs to the thing in hand."""
    noun = word.about_it and word.gives in OWNED - {Type.FLAG}
    return "its " * (noun and not word.template.startswith(("the ", "its ", "{"))) + text


def checked(expression: Expression) -> Expression:
    """The same expression, if it can be compiled."""
    if len(expression.words()) > MOST_NODES:
        raise ValueError(f"a phrase is made of at most {MOST_NODES} terms")
    return expression


def _going(said: Said) -> Expression:
    channel, (old, new) = said
    if old is None or new is None:
        raise ValueError("a channel goes from one of its numbers to another")
    return channels.rechannel(channel, old, new)


class Phrases:
    """Writes and reads the expressions of one text."""

    def __init__(self, legend: Legend) -> None:
        self.legend = legend
        self._parsers: dict[str, Parser[Expression]] = {}

    def write(self, expression: Expression, owned: bool = False) -> str:
        """The expression in words, with brackets only if it would be misread without them."""
        return self.spell(expression, not _is_clear(expression), owned)

    def spell(self, expression: Expression, brackets: bool, owned: bool = False) -> str:
        """An `owned` expression follows its owner's name, and so has no article."""
        word, texts = expression.primitive, []
        if expression == idioms.SO:
            return "so"
        for slot, (argument, taken) in enumerate(
            zip(expression.arguments, word.takes, strict=True)
        ):
            if isinstance(argument, Expression):
                text = self.spell(
                    argument, brackets, taken is None or (owned and slot == _leading(word))
                )
                texts.append(f"({text})" if brackets and len(argument.words()) > 1 else text)
            elif not isinstance(argument, int):
                texts.append(self.legend.write(argument))
            elif taken is A_COLOUR:
                texts.append(self.legend.palette.name(argument))
            elif taken is AN_AMOUNT:
                texts.append(f"{Decimal(argument) / MILLIONTHS:f}")
            else:
                texts.append(taken[argument] if isinstance(taken, tuple) else argument)
        text = self._by_name(expression, texts) or idioms.write(expression)
        text = text or filled(word.template, *texts)
        if owned:
            return text.removeprefix("the ").removeprefix("its ")
        return with_article(word, text)

    def _by_name(self, expression: Expression, texts: list[object]) -> str | None:
        """A word about a channel in the world's names, given the texts of its arguments."""
        traits = self.legend.palette.traits
        match expression:
            case Expression(channels.agrees.name, (int(k), _)):
                return filled(_ALIKE, traits.channel(k), texts[1])
            case Expression(channels.rechannel.name, (int(k), int(old), int(new))) if (
                k in traits.named
            ):
                return filled(_GOES, traits.write(k, [old, new], " to ".join))
            case _:
                return None

    def _named(self, word: Primitive, arguments: list[Parser[Any]]) -> list[Parser[Expression]]:
        """What reads `_by_name`'s text, given what reads a word's arguments."""
        traits = self.legend.palette.traits
        if word is channels.agrees:
            return [phrase(_ALIKE, word, traits.a_channel, arguments[1])]
        if word is channels.rechannel and traits.named:
            said = traits.parser(lambda each: phrase(_FROM_TO, p.together, each, each))
            return [phrase(_GOES, _going, said)]
        return []

    def _argument(self, taken: Any) -> Parser[Any]:
        if wanted := _wanted(taken):
            return self.an_expression(*wanted)
        if taken is A_COLOUR:
            return self.legend.palette.a_colour
        if taken is AN_AMOUNT:
            return p.decimal(AN_AMOUNT, MILLIONTHS)
        if isinstance(taken, range) or taken is int:
            return p.number(taken if isinstance(taken, range) else A_SMALL_NUMBER)
        return p.choice(taken) if isinstance(taken, tuple) else self.legend.parsers[taken]

    def _parser(self, word: Primitive) -> Parser[Expression]:
        """Reads a word. If it leads with an expression, that has been read and is in the memo."""
        if word.name not in self._parsers:
            parsers = [*map(self._argument, word.takes)]
            if (slot := _leading(word)) is not None:
                parsers[slot] = lambda line, _: line.memo["leading"]
            parser = phrase(word.template, lambda *values: checked(word(*values)), *parsers)
            others = *idioms.parsers(word, parsers), *self._named(word, parsers)
            self._parsers[word.name] = p.either(parser, *others)
        return self._parsers[word.name]

    def _read(self, line: Line, at: int, wanted: Wanted) -> Iterator[tuple[Expression, int]]:
        """Words that lead with an expression are grown from those that do not."""
        types, seeds, growers = _words_for(wanted, len(PRIMITIVES))
        found = [each for word in seeds for each in self._parser(word)(line, at)]
        if line.tokens[at] == "(":
            found += phrase("({})", p.same, self.an_expression(*types))(line, at)
        seen = set()
        for expression, end in found:
            gives = type_of(expression)
            if (reading := (gives, expression.primitive.about_it, end)) in seen:
                continue
            seen.add(reading)
            if gives in wanted:
                yield expression, end
            for word in (word for word, leading in growers if gives in leading):
                line.memo["leading"] = [(expression, end)]
                found += self._parser(word)(line, at)

    def an_expression(self, *types: Type) -> Parser[Expression]:
        """Reads an expression of any of these types."""
        wanted = frozenset(types)
        kinds = {KINDS.get(each, "a term") for each in wanted}

        def read(line: Line, at: int) -> list[tuple[Expression, int]]:
            if (wanted, at) not in line.memo:
                line.memo[wanted, at] = list(self._read(line, at, wanted))
            return line.memo[wanted, at]

        return p.called(kinds.pop() if len(kinds) == 1 else "a term", read)


@cache
def _words_for(
    wanted: Wanted, _defined: int
) -> tuple[Wanted, list[Primitive], list[tuple[Primitive, Wanted]]]:
    """The types with which an expression of a wanted type can begin, the words of those types
    that begin otherwise, and the rest with the types that each leads with."""
    words = [w for w in PRIMITIVES.values() if ({w.gives} if w.gives else OWNED) & wanted]
    leads = {w: _wanted(w.takes[slot]) for w in words if (slot := _leading(w)) is not None}
    growers = [(word, leading) for word, leading in leads.items() if leading]
    types = wanted.union(*(leading for _, leading in growers))
    if types != wanted:
        return _words_for(types, _defined)
    return types, [word for word in words if word not in leads], growers


@lru_cache(maxsize=4096)
def _is_clear(expression: Expression) -> bool:
    """Whether an expression that is written with no brackets is read as itself."""
    nodes = [node for node in expression.walk() if isinstance(node, Expression)]
    if len(nodes) < 3:
        return True
    phrases = Phrases(Legend())
    text = phrases.spell(expression, brackets=False)
    phrases.legend.learn_own_names()
    try:
        return Line(text).read(phrases.an_expression(type_of(expression))) == expression
    except ValueError:
        return False
