"""Counts in English, such as "the count of steps since a car moved is 3"."""

from ..cells import Cell
from ..language.counts import BEGINNING, EACH_STEP, HIGHEST_COUNT, Count, Event, is_just_now
from ..language.pictures import Picture
from ..language.words import Comparison, Happening
from . import parsing as p
from .nouns import Nouns

_EVENTS = {
    Happening.KEY: "the action was {}",
    Happening.MOVED: "{} moved",
    Happening.APPEARED: "{} appeared",
    Happening.VANISHED: "{} vanished",
    Happening.CHANGED: "{} changed",
}
_COMPARISONS = {
    Comparison.EXACTLY: "{}",
    Comparison.AT_LEAST: "at least {}",
    Comparison.ODD: "odd",
    Comparison.AS_BEFORE: "as high as last time",
}
_COUNT, _STEPS, _TIMES, _SINCE = "the count of {}{} is {}", "steps", "times that {}", " since {}"
_JUST, _COLOURED = "just now {}", "anything {}"


def _write_event(nouns: Nouns, event: Event) -> str:
    happening, subject = event
    if happening == Happening.KEY:
        name = nouns.action(subject)
    elif nouns.channels:
        name = nouns.picture(Picture.dot(subject))
    else:
        name = _COLOURED.format(nouns.cell(subject))
    return _EVENTS[happening].format(name)


def write_count(nouns: Nouns, count: Count) -> str:
    """What `a_count` reads."""
    counted, since, comparison, number = count
    if is_just_now(count):
        return _JUST.format(_write_event(nouns, since))
    return _COUNT.format(
        _STEPS if counted == EACH_STEP else _TIMES.format(_write_event(nouns, counted)),
        "" if since == BEGINNING else _SINCE.format(_write_event(nouns, since)),
        _COMPARISONS[comparison].format(number),
    )


def _only_cell(picture: Picture) -> Cell:
    if picture.size != (1, 1):
        raise ValueError("an event speaks of one cell, and not of a larger picture")
    return picture.colours[0]


def a_count(nouns: Nouns) -> p.Parser[Count]:
    """Reads a test of a timer, a counter or a flag."""
    cell = p.either(
        p.phrase(_COLOURED, p.same, nouns.a_cell), p.phrase("{}", _only_cell, nouns.a_picture)
    )
    event = p.either(
        *(
            p.phrase(text, lambda s, h=h: Event(h, s), nouns.a_key if h == Happening.KEY else cell)
            for h, text in _EVENTS.items()
        )
    )
    counted = p.either(p.word(_STEPS, EACH_STEP), p.phrase(_TIMES, p.same, event))
    since = p.optional(p.phrase(_SINCE, p.same, event), BEGINNING)
    number = p.number(range(HIGHEST_COUNT))
    test = p.either(
        *(p.phrase(text, lambda n=0, c=c: (c, n), number) for c, text in _COMPARISONS.items())
    )
    return p.either(
        p.phrase(_JUST, lambda last: Count(EACH_STEP, last, Comparison.EXACTLY), event),
        p.phrase(_COUNT, lambda one, other, asked: Count(one, other, *asked), counted, since, test),
    )
