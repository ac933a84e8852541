"""An older law's sentence, as today's laws.

It ran `When CONDITIONS, SUBJECT EFFECT if CONDITIONS, unless CONDITIONS. [RECORD]`.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product
from typing import Any, NamedTuple

from ..language.contents import Sprite
from ..language.laws import Law
from ..language.words import BOARD_LAYER, Aspect, Attribute, Fact, Verb, View
from ..text import parsing as p
from ..text.sentences import MOST_CONDITIONS
from .conditions import Scope, a_condition, skipping
from .effects import Deed, Doer, an_effect
from .formulas import TRUE, Formula, all_of, denied, fact, seen
from .subjects import Cast, Noun, Subject, kinds, turn_of
from .ways import AIMLESS, ARROW, FACING, fixed

_FIRST_TICK = Fact.KEY, Fact.POINTING, Fact.IS_ARROW
"""These facts have no value in a step's later ticks."""
WELL_HELD = 10
"""A law that has held so often may be carried over without a condition that has no counterpart."""
_A_COUNT = p.number(range(2**63))
_A_RECORD = p.phrase(
    "[{} {} {}]",
    p.together,
    *(p.optional(p.phrase(f"{name} {{}},?", p.same, _A_COUNT), 0) for name in ("held", "failed")),
    p.optional(p.phrase("confidence {}", float, p.A_DECIMAL), None),
)


class Sentence(NamedTuple):
    """A line that has been read as far as its subject."""

    line: p.Line
    noun: Noun
    start: int
    end: int
    """Where the subject's tokens start and end."""
    held: int
    """On how many steps it was right."""
    is_trusted: bool
    """A law that was not predicted nothing."""

    def begins(self, effect: p.Parser[Any]) -> Any:
        """What its effect begins with, if a parser can read that."""
        return next((found for found, _ in effect(self.line, self.end)), None)


class Translation(NamedTuple):
    """Today's laws for a sentence, and the looks that have to be sprites for them."""

    laws: list[Law]
    sprites: list[Sprite]
    is_whole: bool
    """False if a condition has been left out."""


def sentences(text: str, a_noun: p.Parser[Noun]) -> list[Sentence]:
    """Each way in which a line may be a law."""
    line, held, is_trusted = p.Line(text), 0, True
    if "[" in line.tokens:
        for (count, failed, confidence), _ in _A_RECORD(line, line.tokens.index("[")):
            held, is_trusted = count, count >= failed if confidence is None else confidence >= 0.5
    commas = [at + 1 for at, token in enumerate(line.tokens) if token == ","]
    return [
        Sentence(line, noun, start, end, held, is_trusted)
        for start in (commas if line.tokens[0] == "when" else [0])
        for noun, end in a_noun(line, start)
    ]


def _conditions(
    sentence: Sentence, end: int, clause: p.Parser[Formula | None]
) -> list[Formula | None]:
    """The conditions before a subject, and after an effect that ends at a token."""

    def middle(_: p.Line, at: int) -> list[tuple[None, int]]:
        return [(None, end)] if at == sentence.start else []

    denial = p.phrase("{}", lambda found: None if found is None else denied(found), clause)
    parser = p.phrase(
        "{} {} {} {} {} {}",
        lambda when, _, own, unless, *__: [*when, *own, *unless],
        p.optional(p.phrase("when {},", p.same, p.listed(clause, "and")), ()),
        middle,
        p.optional(p.phrase(",? if {}", p.same, p.listed(clause, "and")), ()),
        p.optional(p.phrase(",? unless {}", p.same, p.listed(denial, "or")), ()),
        p.optional(p.word(".", None), None),
        p.optional(_A_RECORD, None),
    )
    return sentence.line.read(parser)


def _upright(cast: Cast, subject: Subject) -> Formula:
    """What tells a subject's very look from the same turned, where the theory knows both."""
    portrait = subject.noun.portrait
    if not (subject.noun.is_exact and portrait and subject.sprites):
        return TRUE
    has_kin = any(s != portrait and kinds([s]) == kinds([portrait]) for s in cast.portraits)
    if not has_kin or (turn := turn_of(portrait.picture)) < 0:
        return TRUE
    return all_of([fact(Fact.WAY, 0), seen(View.SELF, Attribute.FACING, turn)])


def _laws(deed: Deed, formula: Formula) -> Iterator[Law]:
    for effect, own in deed.cases:
        for conditions in all_of([formula, own]):
            asked = (c for c in conditions if not c.denied)
            is_timed = any(
                c.aspect == Aspect.GOING or (c.view == View.MOMENT and c.attribute in _FIRST_TICK)
                for c in asked
            )
            once = fact(Fact.TICK, 0)[0] if effect.verb == Verb.MOVE and not is_timed else ()
            if len(conditions) >= MOST_CONDITIONS:
                raise ValueError("it has too many conditions")
            yield Law(effect, conditions.union(once))


def _is_narrow(deed: Deed, formula: Formula) -> bool:
    """Whether a law is a steered move, or is about a thing that is clicked or has moved. Such a law
    is right more often than not, even without its finer conditions."""
    is_steered = (
        all(e.verb == Verb.MOVE for e, _ in deed.cases) and deed.way and deed.way.aim.opposite
    )
    return bool(is_steered) or all(
        any(c.view == View.SELF and c.aspect != Aspect.IS and not c.denied for c in conditions)
        for conditions in formula
    )


def _for_subject(cast: Cast, sentence: Sentence, subject: Subject) -> Translation:
    for deed, end in an_effect(Doer(cast, subject))(sentence.line, sentence.end):
        aims = [deed.way.aim] if deed.way else [AIMLESS, ARROW, FACING, *map(fixed, range(4))]
        changed = subject._replace(sprites=(*subject.sprites, *deed.sprites))
        for skips, aim in product((False, True), aims):
            clause = a_condition(Scope(cast, changed, aim, deed.way))
            with suppress(ValueError):
                said = _conditions(sentence, end, skipping(clause) if skips else clause)
                own = _upright(cast, subject) if aim == AIMLESS else aim.formula
                formula = all_of([subject.formula, own, *(f for f in said if f is not None)])
                if skips and not (sentence.held >= WELL_HELD and _is_narrow(deed, formula)):
                    continue
                laws = [*_laws(deed, formula)]
                looks = [*changed.sprites] if laws else []
                return Translation(laws, looks, None not in said)
    return Translation([], [], False)


def _readings(cast: Cast, sentence: Sentence) -> Iterator[Sequence[Subject]]:
    """The subjects that a sentence's noun may stand for, the likeliest first."""
    noun = sentence.noun
    if table := sentence.begins(p.phrase("changes look by {}", p.same, cast.words.tables)):
        yield [cast.as_sprites(noun._replace(is_exact=False), [old for old, _ in table])]
    if sentence.begins(p.word("moves", True)) and noun.portrait and not noun.colours:
        yield [cast.as_sprites(noun, cast.looks([frozenset(noun.portrait.picture.colours)]))]
    yield (subjects := cast.subjects(noun))
    if noun.portrait and noun.role == "anything":
        yield [cast.as_sprites(noun, [noun.portrait])]
    is_ending = sentence.begins(p.choice(["earns", "wins", "loses"])) is not None
    if is_ending and subjects[0].layer == BOARD_LAYER and cast.player:
        yield cast.subjects(Noun("player"))


def translate(cast: Cast, sentence: Sentence) -> Translation | None:
    """What a sentence comes to, if it has a counterpart."""
    with suppress(ValueError):
        for subjects in _readings(cast, sentence):
            parts = [_for_subject(cast, sentence, subject) for subject in subjects]
            laws = [law for part in parts for law in part.laws]
            if cast.layers:
                laws = [new for law in laws for new in cast.layers.laws(law)]
            if laws:
                looks = [look for part in parts for look in part.sprites]
                return Translation(laws, looks, all(part.is_whole for part in parts))
    return None
