"""Carries a real step's change over to another board that has all that the step has touched."""

from typing import NamedTuple

from ..boards.board import COLUMNS, HEADING, LOOK, Things, compare
from ..boards.catalogue import LookRow
from ..boards.records import Rows, dtype_of
from ..compiled import inner, kernel
from ..grids import Ints
from ..running import packing as p
from ..running.advancing import HEADINGS, HOMES
from ..running.situations import AVATAR, STILL, of_kind
from ..running.tape import Small
from ..simulating.stepper import Workshop

WALK = -1
"""In place of an action: any in which the laws move the avatar. The echo leaves that to them."""
NO_ECHO = -1
MOST_STALE = 0.25
"""So much of a change may seem to have been made already, since things have hidden it."""


class EchoRow:
    """An echo's words are its pixels, as (place, old value, new value), and then its things."""

    cause: int
    start: int
    gone: int
    come: int
    end: int
    """Where the things that go begin among the words, those that come, and the next echo."""


ECHO_ROW = dtype_of(EchoRow, int)


class EchoTable(NamedTuple):
    """Echoes, sorted by their causes, with those that ask most first."""

    rows: Rows[EchoRow]
    words: Small
    pixels: Ints
    """Room for one flat backdrop."""


@inner
def _first_of(table: EchoTable, cause: int) -> int:
    """The first row that has a cause, or `NO_ECHO`."""
    low, high = 0, len(table.rows)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if table.rows[middle].cause < cause else (low, middle)
    return low if low < len(table.rows) and table.rows[low].cause == cause else NO_ECHO


@inner
def _row_of(things: Things, thing: Small) -> int:
    """The row that has a thing's look and place, or -1."""
    for row in range(len(things)):
        is_same = True
        for column in range(HEADING):
            is_same &= things[row, column] == thing[column]
        if is_same:
            return row
    return -1


@kernel
def fits(echo: EchoRow, words: Small, things: Things, pixels: Ints) -> bool:
    """Whether a board has what an echo asks for."""
    for place in range(echo.gone, echo.come, COLUMNS):
        if _row_of(things, words[place:]) < 0:
            return False
    changes = stale = 0
    for place in range(echo.start, echo.gone, 3):
        value, old, new = pixels[words[place]], words[place + 1], words[place + 2]
        if value != old and value != new:
            return False
        changes, stale = changes + (old != new), stale + (value != old)
    return stale <= MOST_STALE * changes


@inner
def _first_fit(table: EchoTable, cause: int, things: Things) -> int:
    """The first echo of a cause that fits some things on the table's pixels, or `NO_ECHO`."""
    number = _first_of(table, cause)
    while 0 <= number < len(table.rows) and table.rows[number].cause == cause:
        if fits(table.rows[number], table.words, things, table.pixels):
            return number
        number += 1
    return NO_ECHO


@inner
def _insert(things: Things, count: int, thing: Small, looks: Rows[LookRow]) -> int:
    """Put a thing in its order among so many, if there is room. Gives the new count."""
    if count == len(things):
        return count
    row = count
    while row and compare(looks, things[row - 1], thing) > 0:
        for column in range(COLUMNS):
            things[row, column] = things[row - 1, column]
        row -= 1
    for column in range(COLUMNS):
        things[row, column] = thing[column]
    return count + 1


@inner
def _remove(things: Things, count: int, row: int) -> int:
    for later in range(row + 1, count):
        for column in range(COLUMNS):
            things[later - 1, column] = things[later, column]
    return count - 1


@inner
def _carry_out(
    table: EchoTable, number: int, things: Things, count: int, looks: Rows[LookRow]
) -> int:
    """Make an echo's change in so many things, and in the table's pixels. Gives the new count."""
    echo, words = table.rows[number], table.words
    for place in range(echo.start, echo.gone, 3):
        table.pixels[words[place]] = words[place + 2]
    for place in range(echo.gone, echo.come, COLUMNS):
        row = _row_of(things[:count], words[place:])
        count = _remove(things, count, row) if row >= 0 else count
    for place in range(echo.come, echo.end, COLUMNS):
        count = _insert(things, count, words[place:], looks)
    return count


@inner
def _take_avatars(
    things: Things, count: int, others: Things, looks: Rows[LookRow], roles: Small
) -> int:
    """Put the avatars of some other things in place of those of so many. Gives the new count."""
    for row in range(count - 1, -1, -1):
        if of_kind(roles, looks[things[row, LOOK]], STILL) >= AVATAR:
            count = _remove(things, count, row)
    for row in range(len(others)):
        if of_kind(roles, looks[others[row, LOOK]], STILL) >= AVATAR:
            count = _insert(things, count, others[row], looks)
    return count


@inner
def overrule(
    table: EchoTable, shop: Workshop, packed: Small, causes: tuple[int, int], out: Small
) -> int:
    """If an echo overrules the step that the laws have just taken from a state, write the state
    that it leads to, and give its length. Otherwise give 0. `causes` are the step's action, and the
    row of the avatar if the action may steer that, or else -1."""
    (action, avatar), bench, looks = causes, shop.bench, shop.tape.looks
    count = len(bench.base) + packed[p.ADDED] - packed[p.MISSING]
    after = bench.after[: len(bench.base) + bench.out[p.ADDED] - bench.out[p.MISSING]]
    walks = avatar >= 0 and table.rows[0].cause == WALK and _row_of(after, bench.things[avatar]) < 0
    if not walks and _first_of(table, action) == NO_ECHO:
        return 0
    p.unpack_pixels(packed, bench.base_pixels, table.pixels)
    number = _first_fit(table, action, bench.things[:count])
    if number == NO_ECHO and walks:
        number = _first_fit(table, WALK, bench.things[:count])
    if number == NO_ECHO:
        return 0
    count = _carry_out(table, number, bench.things, count, looks)
    if table.rows[number].cause == WALK:
        count = _take_avatars(bench.things, count, after, looks, shop.cast.roles)
    for place in range(p.missing_start(packed)):
        out[place] = bench.out[place]
    kept = bench.needs[HEADINGS] != 0, bench.needs[HOMES] != 0
    length = p.pack_things(bench.things[:count], bench.base, looks, kept[0], kept[1], out)
    return p.pack_pixels(table.pixels, bench.base_pixels, out, length)
