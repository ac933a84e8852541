"""Translates the sentence of one older law into today's laws.

It ran `When CONDITIONS, SUBJECT EFFECT if CONDITIONS, unless CONDITIONS. [RECORD]`.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from ..language.contents import Sprite
from ..language.laws import Condition, Law, names_place
from ..language.words import (
    BACKDROP_LAYER,
    BOARD_LAYER,
    Aspect,
    Attribute,
    Fact,
    LookSource,
    Site,
    Verb,
    View,
)
from ..reading.parsing import SPRITE_LAYER
from ..text import parsing as p
from ..text.clauses import WAY_NAMES
from ..text.sentences import MOST_CONDITIONS
from .conditions import a_condition
from .effects import an_effect
from .formulas import TRUE, Formula, all_of, denied, fact, seen
from .scopes import Clause, Omission, Scope
from .subjects import Noun, OlderThings, Subject, kinds, patch_like, turned_like
from .translator import Case, EffectTranslator, TranslatedEffect
from .ways import AIMLESS, ARROW, CAME, FACING, Aim, fixed

_FIRST_TICK = Fact.KEY, Fact.POINTING, Fact.IS_ARROW
"""These facts have no value in a step's later ticks."""
WELL_HELD = 10
"""A law that has held so often may be carried over without a condition that has no counterpart."""
FAIRLY_HELD = 3
"""A law that has held less often is mostly a coincidence, which a rough count would spread."""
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
    """Whether the older model used it to predict."""

    @property
    def is_weak(self) -> bool:
        """Whether the line says that its law has held, but only once or twice."""
        return 0 < self.held < FAIRLY_HELD

    def mentions[T](self, parser: p.Parser[T]) -> list[T]:
        """All that a parser can read, anywhere in the line."""
        places = range(self.line.tokens.index(""))
        return [found for at in places for found, _ in parser(self.line, at)]

    def begins(self, effect: p.Parser[Any]) -> Any:
        """Read the start of the effect with a parser, or return None if that fails."""
        return next((found for found, _ in effect(self.line, self.end)), None)


class Translation(NamedTuple):
    """Today's laws for a sentence, and the looks that have to be sprites for them."""

    laws: list[Law]
    sprites: list[Sprite]
    is_whole: bool
    """False if a condition has been left out, or it or the effect is only roughly the same."""


def sentences(text: str, a_noun: p.Parser[Noun]) -> list[Sentence]:
    """List each way in which a line can be read as a law, as far as its subject."""
    line, held, is_trusted = p.Line(text), 0, True
    if "[" in line.tokens:
        for (count, failed, confidence), _ in _A_RECORD(line, line.tokens.index("[")):
            held, is_trusted = count, count >= failed if confidence is None else confidence >= 0.5
    starts = [0]
    if line.tokens[0] == "when":
        starts = [at + 1 for at, token in enumerate(line.tokens) if token == ","]
    return [
        Sentence(line, noun, start, end, held, is_trusted)
        for start in starts
        for noun, end in a_noun(line, start)
    ]


def _conditions(sentence: Sentence, end: int, clause: p.Parser[Clause]) -> list[Clause]:
    """The conditions before a subject, and after an effect that ends at a token."""

    def middle(_: p.Line, at: int) -> list[tuple[None, int]]:
        return [(None, end)] if at == sentence.start else []

    denial = p.phrase(
        "{}", lambda found: found if isinstance(found, Omission) else denied(found), clause
    )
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


def _upright(older: OlderThings, subject: Subject) -> Formula:
    """Make the formula that the subject is not turned, if the theory also knows it turned."""
    portrait = subject.noun.portrait
    if not (subject.noun.is_exact and portrait and subject.sprites):
        return TRUE
    has_kin = any(s != portrait and kinds([s]) == kinds([portrait]) for s in older.portraits)
    return turned_like(portrait.picture) if has_kin else TRUE


def _like_its_portrait(
    older: OlderThings, subject: Subject, translated: TranslatedEffect
) -> Formula:
    """Make the formula that the subject has the shape on which the law was learned.

    This narrows a patch, and a sprite too if the effect draws blindly.
    """
    portrait = subject.noun.portrait
    if not portrait or subject.part is not None:
        return TRUE
    if subject.layer == SPRITE_LAYER and translated.is_blind:
        return seen(View.SELF, Attribute.KIND, kinds([portrait]))
    is_patch = subject.layer == BACKDROP_LAYER and len(portrait.picture.colours) == 1
    if is_patch and older.has_size(portrait):
        return patch_like(View.SELF, older.picture(portrait))
    return TRUE


def _is_about_place(condition: Condition) -> bool:
    is_of_corner = names_place(condition) and condition.attribute != Attribute.HOME
    return condition.view >= View.HERE or (condition.view == View.SELF and is_of_corner)


def _laws(case: Case, formula: Formula) -> Iterator[Law]:
    effect = case.effect
    is_jump = (effect.verb, effect.source) == (Verb.BECOME, LookSource.OWN)
    for conditions in all_of([formula, case.formula]):
        asked = (c for c in conditions if not c.denied)
        is_timed = any(
            c.aspect == Aspect.GOING or (c.view == View.MOMENT and c.attribute in _FIRST_TICK)
            for c in asked
        )
        if effect.verb == Verb.MOVE and not is_timed:
            conditions |= fact(Fact.TICK, 0)[0]
        # A jump follows the moves now, and so would be judged from the place that they led to.
        if is_jump and any(map(_is_about_place, conditions)):
            conditions |= denied(seen(View.SELF, Attribute.ANY, 0, Aspect.CAME_ANY_WAY))[0]
        if len(conditions) >= MOST_CONDITIONS:
            raise ValueError("it has too many conditions")
        yield Law(effect, conditions)


def _is_move(translated: TranslatedEffect) -> bool:
    return all(case.effect.verb == Verb.MOVE for case in translated.cases)


def _may_omit(sentence: Sentence, translated: TranslatedEffect, formula: Formula) -> bool:
    """Whether a law is right more often than not, even without its finer conditions.

    That is so if its effect is anchored, or if it says what is clicked. If it has held often, it is
    also so of a steered move, and of a law about a thing that has moved. A blind effect has to be
    that of the very thing that is clicked.
    """

    def each_has(holds: Callable[[Condition], bool]) -> bool:
        return all(any(holds(c) and not c.denied for c in option) for option in formula)

    if translated.is_anchored:
        return True
    if translated.is_blind:
        return each_has(lambda c: c.view == View.SELF and c.aspect == Aspect.CLICKED)
    if each_has(lambda c: c.view == View.CLICKED or c.aspect == Aspect.CLICKED):
        return True
    is_steered = (
        _is_move(translated)
        and translated.way is not None
        and translated.way.aim.opposite is not None
    )
    has_moved = each_has(lambda c: c.view == View.SELF and c.aspect != Aspect.IS)
    return sentence.held >= WELL_HELD and (is_steered or has_moved)


def _jumps_to_click(translated: TranslatedEffect) -> bool:
    return any(
        c.effect.verb == Verb.BECOME and c.effect.site == Site.CLICK for c in translated.cases
    )


def _aims(sentence: Sentence, translated: TranslatedEffect) -> list[Aim]:
    """List what may decide which way is forwards: the effect, or else a condition."""
    tokens = {*sentence.line.tokens}
    if translated.way and translated.way.aim == CAME and "arrow" in tokens:
        return [CAME, ARROW]  # It has mostly come the way that the arrow points.
    if translated.way:
        return [translated.way.aim]
    if not tokens & {"met", "crossed", "within", "ahead"}:
        return [AIMLESS]
    aims = {"arrow": ARROW, "ahead": FACING}
    aims |= {name: fixed(way) for way, name in enumerate(WAY_NAMES)}
    return [AIMLESS, *(aim for word, aim in aims.items() if word in tokens)]


def _translation(
    older: OlderThings,
    subject: Subject,
    translated: TranslatedEffect,
    formula: Formula,
    said: Sequence[Clause],
) -> Translation:
    if Omission.UNKNOWN in said or translated.is_blind:
        formula = all_of([formula, _like_its_portrait(older, subject, translated)])
    laws, sprites = list[Law](), list[Sprite]()
    for case in translated.cases:
        if found := [*_laws(case, formula)]:
            laws += found
            sprites += *subject.sprites, *case.sprites
    has_omitted = any(isinstance(clause, Omission) for clause in said)
    is_rough = translated.is_blind or has_omitted or any(law.counts for law in laws)
    return Translation(laws, sprites, translated.is_whole and not is_rough)


def _for_subject(older: OlderThings, sentence: Sentence, subject: Subject) -> Translation:
    for translated, end in an_effect(EffectTranslator(older, subject))(sentence.line, sentence.end):
        looks = dict.fromkeys([*subject.sprites, *(s for c in translated.cases for s in c.sprites)])
        changed = subject._replace(sprites=(*looks,)) if subject.sprites else subject
        readings = []
        for aim in _aims(sentence, translated):
            with suppress(ValueError):
                scope = Scope(
                    older,
                    changed,
                    aim,
                    translated.way,
                    _jumps_to_click(translated),
                    _is_move(translated),
                )
                readings.append((aim, _conditions(sentence, end, a_condition(scope))))
        for aim, said in sorted(readings, key=lambda each: each[1].count(Omission.UNKNOWN)):
            with suppress(ValueError):
                known = [each for each in said if not isinstance(each, Omission)]
                own = _upright(older, subject) if aim == AIMLESS else aim.formula
                formula = all_of([subject.formula, own, *known])
                omits = translated.is_blind or Omission.UNKNOWN in said
                if not omits or _may_omit(sentence, translated, formula):
                    return _translation(older, subject, translated, formula, said)
    return Translation([], [], False)


def _readings(older: OlderThings, sentence: Sentence) -> Iterator[Sequence[Subject]]:
    """The subjects that a sentence's noun may stand for, the likeliest first."""
    noun = sentence.noun
    if table := sentence.begins(p.phrase("changes look by {}", p.same, older.words.tables)):
        colours = noun.portrait.picture.colours if noun.portrait else ()
        subject = older.as_sprites(noun._replace(is_exact=False), [old for old, _ in table])
        yield [subject._replace(part=colours[0] if len(colours) == 1 else None)]
    if sentence.begins(p.word("moves", True)) and noun.portrait and not noun.colours:
        yield [older.as_sprites(noun, older.looks([frozenset(noun.portrait.picture.colours)]))]
    if sentence.begins(p.word("gives way", True)) and not noun.colours:
        noun = noun._replace(portrait=None)
    yield (subjects := older.subjects(noun))
    if noun.role == "clicked cell":
        yield older.subjects(Noun("clicked thing"))[:1]
    if noun.portrait and noun.role == "anything":
        yield [older.as_sprites(noun, [noun.portrait])]
    is_ending = sentence.begins(p.choice(["earns", "wins", "loses"])) is not None
    if is_ending and subjects[0].layer == BOARD_LAYER and older.player:
        yield older.subjects(Noun("player"))


def translate(older: OlderThings, sentence: Sentence) -> Translation | None:
    """Translate a sentence, or return None if today's language cannot say it."""
    with suppress(ValueError):
        for subjects in _readings(older, sentence):
            parts = [_for_subject(older, sentence, subject) for subject in subjects]
            laws = [law for part in parts for law in part.laws]
            if older.layers:
                laws = [new for law in laws for new in older.layers.laws(law)]
            if laws and not (sentence.is_weak and any(law.counts for law in laws)):
                looks = [look for part in parts for look in part.sprites]
                return Translation(
                    laws,
                    looks,
                    parts[0].is_whole and all(part.is_whole for part in parts if part.laws),
                )
    return None
