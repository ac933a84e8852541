"""Counts: the timers, counters and flags that laws can ask about.

Each is the count of one event since another. Steps since a move are a timer, coins taken since the
start are a counter, and whether a switch has changed since a door did is a flag.
"""

from typing import Any, NamedTuple

from .words import Comparison, Happening

MOST_COUNTS = 62
"""How many distinct counts a theory's laws may ask about."""
HIGHEST_COUNT = 30_000
"""A count goes no higher."""


class Event(NamedTuple):
    """Something that may happen in a step."""

    happening: Happening
    subject: Any = 0
    """A key, or the cell that things or patches of the backdrop mostly show."""


EACH_STEP, BEGINNING = Event(Happening.STEP), Event(Happening.BEGINNING)


class Count(NamedTuple):
    """A test of how many steps have had one event, since the last step that had another."""

    counted: Event
    since: Event
    comparison: Comparison
    number: int = 0


class CountState(NamedTuple):
    """The hidden state behind a count."""

    total: int = 0
    last_total: int = -1
    """What it had reached when it last began again."""


def is_just_now(count: Count) -> bool:
    """Whether a count says that an event has happened in the last step. On a new board none has."""
    return count == Count(EACH_STEP, count.since, Comparison.EXACTLY) and count.since != BEGINNING


type CountStates = tuple[tuple[Count, CountState], ...]
