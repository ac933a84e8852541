"""What the events and the counts of the language mean."""

from ..boards.board import LOOK, Things, compare
from ..boards.catalogue import LookRow
from ..boards.records import Rows, dtype_of
from ..compiled import inner, kernel
from ..grids import Ints
from ..language.counts import HIGHEST_COUNT
from ..language.words import Comparison, Happening
from .tape import Small

MOST_CHANGED = 64
"""A step in which more values change is taken to change only the first so many."""
VALUE, LEFT, COME = range(3)
"""A step's changes have a row for each value: how many places it has left, and come to."""


class CountRow:
    """A count. The subject of each event is a key or a value."""

    counted: int
    counted_subject: int
    since: int
    since_subject: int
    comparison: int
    number: int


COUNT = dtype_of(CountRow)


@inner
def _note(changes: Small, listed: int, value: int, column: int) -> int:
    row = 0
    while row < listed and changes[row, VALUE] != value:
        row += 1
    if row == len(changes):
        return listed
    if row == listed:
        changes[row, VALUE], changes[row, LEFT], changes[row, COME] = value, 0, 0
    changes[row, column] += 1
    return max(listed, row + 1)


@kernel
def list_changes(
    looks: Rows[LookRow], before: Things, after: Things, old: Ints, new: Ints, changes: Small
) -> int:
    """Write the changes between two boards, given their things and their flat backdrops, and give
    the count of rows."""
    listed = was = now = 0
    while was < len(before) or now < len(after):
        if was == len(before) or now == len(after):
            order = 1 if was == len(before) else -1
        else:
            order = compare(looks, before[was], after[now])
        if order < 0:
            listed = _note(changes, listed, looks[before[was, LOOK]].ink, LEFT)
        elif order > 0:
            listed = _note(changes, listed, looks[after[now, LOOK]].ink, COME)
        was, now = was + (order <= 0), now + (order >= 0)
    for place in range(len(old)):
        if old[place] != new[place]:
            listed = _note(changes, _note(changes, listed, old[place], LEFT), new[place], COME)
    return listed


@inner
def is_shown(happening: int, left: int, come: int) -> bool:
    """Whether something has happened to a value that has left and come so often."""
    if happening == Happening.CHANGED.value:
        return True
    if happening == Happening.MOVED.value:
        return left > 0 and come > 0
    return come > left if happening == Happening.APPEARED.value else left > come


@inner
def _has_happened(changes: Small, key: int, happening: int, subject: int) -> bool:
    if happening <= Happening.KEY.value:
        is_pressed = happening == Happening.KEY.value and key == subject
        return happening == Happening.STEP.value or is_pressed
    for row in range(len(changes)):
        if changes[row, VALUE] == subject:
            return is_shown(happening, changes[row, LEFT], changes[row, COME])
    return False


@inner
def settled(comparison: int, number: int, total: int) -> int:
    """The least total that a test cannot tell from another, now or later. States that differ in
    nothing else are then equal."""
    if comparison == Comparison.ODD.value:
        return total & 1
    if comparison == Comparison.AS_BEFORE.value:
        return min(total, HIGHEST_COUNT)
    return min(total, number + (comparison == Comparison.EXACTLY.value))


@inner
def passes(comparison: int, number: int, total: int, last_total: int) -> bool:
    """Whether a tally passes a count's test. It also takes arrays of tallies."""
    if comparison == Comparison.EXACTLY.value:
        return total == number
    if comparison == Comparison.AT_LEAST.value:
        return total >= number
    return total % 2 == 1 if comparison == Comparison.ODD.value else total == last_total


@kernel
def count_step(counts: Rows[CountRow], tallies: Small, key: int, changes: Small) -> None:
    """Carry some tallies, which are pairs laid end to end, through a step."""
    for place in range(len(counts)):
        count, total = counts[place], tallies[2 * place]
        if _has_happened(changes, key, count.since, count.since_subject):
            if count.comparison == Comparison.AS_BEFORE.value:
                tallies[2 * place + 1] = total
            tallies[2 * place] = 0
        elif _has_happened(changes, key, count.counted, count.counted_subject):
            tallies[2 * place] = settled(count.comparison, count.number, total + 1)


@kernel
def counts_that_hold(counts: Rows[CountRow], tallies: Small) -> int:
    """A bit for each count, which is set if its tally passes its test."""
    bits = 0
    for place in range(len(counts)):
        count = counts[place]
        if passes(count.comparison, count.number, tallies[2 * place], tallies[2 * place + 1]):
            bits |= 1 << place
    return bits
