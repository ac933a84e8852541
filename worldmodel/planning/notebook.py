"""The tables in which a search finds how the real steps that were like an imagined one turned out.

A *meeting* is an action together with something that it meets, such as an arrow and a door.
"""

from typing import NamedTuple

from ..boards.records import Rows, dtype_of
from ..compiled import inner
from ..running.tape import Small
from .kit import (
    mix,
)

PRESS, ENTER, PUSH, PRESS_ON, PRESS_BY, PRESS_AT, CLICK_ON, WHOLE, CONTACT, BESIDE = range(10)
"""The sorts of meeting. `WHOLE` is all that an action meets, taken together."""
LEVEL, STAGE, CONTEXT, PLACE, HISTORY, BOARD, CELL, PIECE, OUTLOOK, PAID, STEP, VISIT = range(12)
LOST, PASSED, BARREN = range(VISIT + 1, VISIT + 4)
"""The sorts of mark that real steps leave on a level."""
MOST_MEETINGS = 48


class Outcomes:
    """How the real steps of one meeting have turned out."""

    tries: int
    effects: int
    lessons: int
    """The tries that have brought about something new or unforeseen."""
    errors: int
    losses: int
    wins: int
    refills: int
    """The tries that have filled the budget up again."""


class Meeting:
    name: int
    sort: int
    weight: float


class Encounter:
    """All that one action meets. Its meetings are the first rows of `Notebook.meetings`."""

    count: int
    kinds: int
    place: int
    promise: float
    """How often the action's like has led anywhere."""


class Recent:
    """What the latest real steps have left behind."""

    history: int
    event: int
    again: int
    """The step that is worth repeating."""
    life: int
    chart: int
    """Numbers that change with each life, and whenever a map grows."""
    clickable: int
    """The kinds on which a click has done something."""


OUTCOMES = dtype_of(Outcomes)
MEETING, ENCOUNTER, RECENT = (dtype_of(row, int) for row in (Meeting, Encounter, Recent))


class Notebook(NamedTuple):
    """Tables that are indexed by fingerprints. Their lengths are powers of 2."""

    outcomes: Rows[Outcomes]
    """For the whole game."""
    marks: Small
    """For one level."""
    recent: Rows[Recent]
    encounter: Rows[Encounter]
    meetings: Rows[Meeting]


@inner
def outcomes_of(notebook: Notebook, name: int) -> Outcomes:
    return notebook.outcomes[name & len(notebook.outcomes) - 1]


@inner
def marks_of(notebook: Notebook, sort: int, name: int) -> int:
    return notebook.marks[mix(sort, name) & len(notebook.marks) - 1] + 0


@inner
def mark(notebook: Notebook, sort: int, name: int) -> bool:
    """Leave a mark, and say whether it is the first of its name."""
    place = mix(sort, name) & len(notebook.marks) - 1
    notebook.marks[place] += 1
    return notebook.marks[place] == 1
