"""Laws as sentences: `When …, the blue 3×3 block moves by … if …, unless …. [record]`"""

import re
from dataclasses import replace
from typing import Any

from ..grids import EDGE, members, set_of
from ..language import terms
from ..language.conditions import IS, Condition, flag
from ..language.expressions import STAGES, Expression, Type, is_about_it, type_of
from ..language.laws import Law, Selector, confidence_of
from ..perception.sprites import CLEAR, Sprite
from . import idioms
from . import parsing as p
from .clauses import a_condition, a_flag, denies, is_quality, opposite, write_condition
from .colours import a_set
from .idioms import SO
from .legend import Legend
from .parsing import Parser, filled, listed, optional, phrase
from .phrases import Phrases, checked

MOST_CONDITIONS = 64
_LIKE, _COLOURED, _EXAMPLE = "anything coloured like {}", "anything {}", "(such as {})"
_ANY = "any {}"
_BOARD = flag(terms.is_board())
_STEP = Condition(terms.is_board(), IS, 2)
"""Stands for the subject `the step` until the effect is known."""
_QUOTED_OR_COLOUR = re.compile(r'("(?:[^"\\]|\\.)*")|(?<! in )\bcolour(?=s?\b)')
_A_COUNT = p.number(range(2**63))

type Subject = tuple[Selector, Sprite | None]
"""The conditions and the portrait that a noun phrase stands for."""


def _coloured(mask: int) -> Condition:
    return Condition(terms.colours(), IS, mask)


def _coloured_like(portrait: Sprite) -> Subject:
    return (_coloured(set_of({*portrait.grid.ravel().tolist()} - {CLEAR})),), portrait


def _looking_like(portrait: Sprite) -> Subject:
    return (*_coloured_like(portrait)[0], Condition(terms.look(), IS, portrait)), portrait


def _write_subject(phrases: Phrases, law: Law) -> tuple[str, Selector]:
    """The noun phrase, and the conditions that it says."""
    legend, portrait = phrases.legend, law.portrait
    for template, subject in (("{}", _looking_like), (_LIKE, _coloured_like)):
        if portrait and {*subject(portrait)[0]} <= {*law.conditions}:
            return filled(template, legend.write(portrait)), subject(portrait)[0]
    example = " " + filled(_EXAMPLE, legend.write(portrait)) if portrait else ""
    if law.stage is Type.REWARD and _BOARD in law.conditions:
        return "the step" + example, (_BOARD,)
    for condition in law.conditions:
        term = condition.term
        named = is_quality(term) and not denies(condition)
        if named and (noun := phrases.write(term)).startswith("the "):
            return noun + example, (condition,)
    mask = law.required(terms.colours())
    if isinstance(mask, int) and mask and not mask & set_of([EDGE]):
        named = mask.bit_count() == 1 and members(mask)[0] in legend.palette.nouns.texts
        template = _ANY if named else _COLOURED
        return filled(template, legend.palette.names(mask, "and")) + example, (_coloured(mask),)
    parts = law.effect, *(condition.term for condition in law.conditions)
    stepwise = law.stage is not Type.REWARD and not any(map(is_about_it, parts))
    return ("the step" if stepwise else "anything") + example, ()


def write_sentence(phrases: Phrases, law: Law) -> str:
    """What a law says."""
    subject, said = _write_subject(phrases, law)
    when, own, unless = [], [], []
    move = idioms.displacement_of(law.effect)
    for condition in (c for c in law.conditions if c not in said):
        if move and is_about_it(condition.term):
            condition = condition._replace(term=idioms.substituted(condition.term, move, SO))
        if denies(condition):
            unless.append(write_condition(phrases, opposite(condition)))
        else:
            (own if is_about_it(condition.term) else when).append(
                write_condition(phrases, condition)
            )
    effect = phrases.write(law.effect)
    text = f"when {' and '.join(when)}, " * bool(when) + f"{subject} {effect}"
    text += f"{',' * (',' in effect)} if {' and '.join(own)}" * bool(own)
    text += f", unless {' or '.join(unless)}" * bool(unless)
    if not phrases.legend.palette.of_colours:
        # Cells are no colours, and one of their channels may be. Either word is read as the other.
        text = _QUOTED_OR_COLOUR.sub(lambda match: match[1] or "value", text)
    return f"{p.capitalised(text)}."


def write_record(law: Law) -> str:
    """How a law has fared."""
    return f"held {law.held}, failed {law.failed}, confidence {float(law.confidence):.2f}"


def write_law(law: Law, phrases: Phrases | None = None) -> str:
    """A law's line."""
    line = f"{write_sentence(phrases or Phrases(Legend()), law)} [{write_record(law)}]"
    return line if law.trusted else f"{line}  # too doubtful to use"


Law.writer = write_law


def _confidence(digits: str) -> float:
    if not 0 <= float(digits) <= 1:
        raise ValueError(f"a confidence is from 0 to 1, not {digits}")
    return float(digits)


def _record(held: int, failed: int, confidence: float | None) -> dict[str, Any]:
    confidence = confidence_of(held, failed) if confidence is None else confidence
    return {"held": held, "failed": failed, "confidence": confidence}


def _a_record() -> Parser[dict[str, Any]]:
    held, failed = (phrase(f"{name} {{}},?", p.same, _A_COUNT) for name in ("held", "failed"))
    confidence = phrase("confidence {}", _confidence, p.A_DECIMAL)
    return phrase(
        "[{} {} {}]", _record, optional(held, 0), optional(failed, 0), optional(confidence, None)
    )


def _a_subject(phrases: Phrases) -> Parser[Subject]:
    picture, colour = phrases.legend.parsers[Sprite], phrases.legend.palette.a_colour
    noun = p.either(
        p.word("anything", ()),
        p.word("the step", (_STEP,)),
        phrase(_COLOURED, lambda mask: (_coloured(mask),), a_set(colour, "and")),
        phrase(_ANY, lambda value: (_coloured(set_of([value])),), colour),
        phrase("{}", lambda quality: (flag(quality),), a_flag(phrases, True)),
    )
    subject = p.either(
        phrase("{}", _looking_like, picture),
        phrase(_LIKE, _coloured_like, picture),
        phrase("{} {}", p.together, noun, optional(phrase(_EXAMPLE, p.same, picture), None)),
    )
    return p.called("a subject such as 'anything blue' or 'the blue 3×3 block'", subject)


def _law(
    when: Selector, subject: Subject, effect: Expression, own: Selector, unless: Selector
) -> Law:
    step = (_BOARD,) * (type_of(effect) is Type.REWARD)
    conditions = *when, *(step if subject[0] == (_STEP,) else subject[0]), *own, *unless
    if len(conditions) > MOST_CONDITIONS:
        raise ValueError(f"a law has at most {MOST_CONDITIONS} conditions")
    move = idioms.displacement_of(effect) or SO
    conditions = tuple(
        c._replace(term=checked(idioms.substituted(c.term, SO, move))) for c in conditions
    )
    if any(SO in part.walk() for part in (effect, *(c.term for c in conditions))):
        raise ValueError("'so' stands for the effect's displacement, and the effect names none")
    return Law(conditions, effect, portrait=subject[1])


def a_law(phrases: Phrases) -> Parser[Law]:
    """Reads a law's line."""
    condition = a_condition(phrases)
    every, exceptions = listed(condition, "and"), listed(phrase("{}", opposite, condition), "or")
    sentence = phrase(
        "{} {} {} {} {}",
        _law,
        optional(phrase("when {},", p.same, every), ()),
        _a_subject(phrases),
        phrases.an_expression(*STAGES),
        optional(phrase(",? if {}", p.same, every), ()),
        optional(phrase(",? unless {}", p.same, exceptions), ()),
    )
    stop, record = optional(p.word(".", None), None), optional(_a_record(), {})
    return phrase("{} {} {}", lambda law, _, record: replace(law, **record), sentence, stop, record)
