"""Translates what an older law says of where things are, in rows and columns."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from ..grids import LONGEST_SIDE
from ..language.words import Attribute, Fact, View
from ..text import parsing as p
from ..text.nouns import A_NUMBER
from ..text.ranges import box_of_places
from .formulas import Formula, all_of, any_of, denied, fact, seen

EVERY = range(LONGEST_SIDE)
"""All rows, or all columns."""
ARC_SIDE = 64
"""An older theory does not give its board's size. One with a budget bar is taken to be of
ARC-AGI-3."""
NARROWEST_BAND = 4
"""Rows are told apart in bands of at least so many, since each band may cost a law."""
_RELATIONS = "is above", "is below", "is not", "is"


class OlderComparison(NamedTuple):
    """A comparison with a number in an older law, such as `is below 9`."""

    relation: str
    number: int

    def holds(self, value: int) -> bool:
        """Whether a value passes this comparison."""
        if self.relation == "is above":
            return value > self.number
        if self.relation == "is below":
            return value < self.number
        return (value == self.number) == (self.relation == "is")

    def of_place(self, view: View, attribute: Attribute, is_home: bool = False) -> Formula:
        """Make the formula that a thing's row or column, now or at the start, passes this."""
        if self.relation == "is not":
            return denied(self._replace(relation="is").of_place(view, attribute, is_home))
        numbers = [self.number] if self.relation == "is" else [*filter(self.holds, EVERY)]
        if not is_home:
            return seen(view, attribute, frozenset(numbers))
        sides = (numbers, EVERY) if attribute == Attribute.ROW else (EVERY, numbers)
        return seen(view, Attribute.HOME, box_of_places(*sides))


A_COMPARISON = p.phrase(
    "{} {}", OlderComparison, p.either(*(p.word(text, text) for text in _RELATIONS)), A_NUMBER
)


class Axis(NamedTuple):
    """The row, or the column, of a thing in a view."""

    view: View
    attribute: Attribute

    def among(self, numbers: Iterable[int]) -> Formula:
        return seen(self.view, self.attribute, frozenset(numbers))


def in_box(view: View, rows: Iterable[int], columns: Iterable[int]) -> Formula:
    """Make the formula that the top left corner of a thing lies in some rows and columns."""
    return all_of(
        [Axis(view, Attribute.ROW).among(rows), Axis(view, Attribute.COLUMN).among(columns)]
    )


def related(one: Axis, other: Axis, holds: Callable[[int, int], bool], step: int) -> Formula:
    """Make the formula that two rows or columns stand in a relation.

    The first is told only to the nearest step.
    """
    band, bands = max(step, NARROWEST_BAND), defaultdict[frozenset[int], list[int]](list)
    for start in range(0, ARC_SIDE, band):
        allowed = frozenset(number for number in range(ARC_SIDE) if holds(start, number))
        bands[allowed] += range(start, start + band)
    return any_of(all_of([one.among(own), other.among(theirs)]) for theirs, own in bands.items())


def near_the_edge(size: tuple[int, int], length: int, is_behind: bool) -> Formula:
    """Make the formula that a move of so many pixels would take the subject over the edge."""
    rows, columns = Axis(View.SELF, Attribute.ROW), Axis(View.SELF, Attribute.COLUMN)
    low, far = (EVERY[max(ARC_SIDE - side - length + 1, 0) :] for side in size)
    near = (
        rows.among(range(length)),
        columns.among(range(length)),
        rows.among(low),
        columns.among(far),
    )
    return any_of(all_of([fact(Fact.WAY, way ^ 2 * is_behind), near[way]]) for way in range(4))
