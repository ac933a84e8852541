"""Translates older displacements into steps in the direction that a law calls "forwards"."""

from typing import NamedTuple

from ..language.words import WAYS, Aspect, Attribute, Fact, View
from ..text import parsing as p
from .formulas import TRUE, Formula, all_of, any_of, fact, seen
from .subjects import Length

_A_COUNT = p.number(range(1, 257))
_A_UNIT = p.either(p.word("cell(s)", True), p.word("pixel(s)", False))
A_LENGTH = p.either(p.phrase("{} {}", Length, _A_COUNT, _A_UNIT), p.word("own size", Length(0)))


class Offset(NamedTuple):
    """So many cells or pixels down and to the right."""

    rows: int
    columns: int
    in_cells: bool


def _offset(count: int, in_cells: bool, way: int, more: tuple[int, int]) -> Offset:
    (y, x), (v, _) = WAYS[way], WAYS[more[1]]
    return Offset(count * y + more[0] * v, count * x, in_cells)


_A_SIDE = p.choice(["up", "left", "down", "right"])
AN_OFFSET: p.Parser[Offset] = p.either(
    p.phrase("0 {}", lambda in_cells: Offset(0, 0, in_cells), _A_UNIT),
    p.phrase(
        "{} {} {} {}",
        _offset,
        _A_COUNT,
        _A_UNIT,
        _A_SIDE,
        p.optional(p.phrase("and {} {}", p.together, _A_COUNT, _A_SIDE), (0, 0)),
    ),
)


class Aim(NamedTuple):
    """The conditions that decide which way is forwards."""

    formula: Formula
    opposite: Formula | None = None


def fixed(way: int) -> Aim:
    return Aim(fact(Fact.WAY, way), fact(Fact.WAY, way ^ 2))


def _mirrored(axis: int) -> Aim:
    """Along the arrow, but against it on one axis."""

    def against(one: int) -> Formula:
        cases = ((fact(Fact.AXIS, a), fact(Fact.POINTING, 2 * (a == one))) for a in range(2))
        return any_of(map(all_of, cases))

    return Aim(against(axis), against(1 - axis))


AIMLESS = Aim(TRUE)
ARROW = Aim(fact(Fact.POINTING, 0), fact(Fact.POINTING, 2))
ARROW_WAYS = [all_of([ARROW.formula, fact(Fact.WAY, way)]) for way in range(4)]
"""For each way: the arrow points so, and that is forwards."""
FACING = Aim(seen(View.SELF, Attribute.FACING, 0))
CAME = Aim(seen(View.SELF, Attribute.ANY, 0, Aspect.CAME))
_AIMS = {
    "along the arrow": ARROW,
    "against the arrow": Aim(fact(Fact.POINTING, 2), fact(Fact.POINTING, 0)),
    "along the arrow,? times -1 across and 1 down": _mirrored(1),
    "along the arrow,? times 1 across and -1 down": _mirrored(0),
    "ahead": FACING,
}
_LENGTHLESS = {
    "as it is pushed": Aim(seen(View.BEHIND, Attribute.ANY, 0, Aspect.GOING)),
    "as it last moved": Aim(seen(View.SELF, Attribute.ANY, 0, Aspect.HEADS)),
}


class Way(NamedTuple):
    """A displacement along an axis. With no length, it is one step."""

    aim: Aim
    length: Length | None = None

    def steps(self, stride: Length) -> int:
        """Return the length as a number of the theory's steps."""
        if self.length in (None, stride) or (self.length, stride) == (Length(0), Length(1)):
            return 1
        count, in_cells = self.length or stride
        if not (count and stride.units) or in_cells != stride.in_cells or count % stride.units:
            raise ValueError("its length is no whole number of steps")
        return count // stride.units


def _straight(offset: Offset) -> Way:
    rows, columns, in_cells = offset
    if not (count := max(abs(rows), abs(columns))) or (rows and columns):
        raise ValueError("it is not along an axis")
    return Way(fixed(WAYS.index((rows // count, columns // count))), Length(count, in_cells))


A_WAY: p.Parser[Way] = p.either(
    *(
        p.phrase(f"{{}} {text}", lambda n, aim=aim: Way(aim, n), A_LENGTH)
        for text, aim in _AIMS.items()
    ),
    *(p.word(text, Way(aim)) for text, aim in _LENGTHLESS.items()),
    p.phrase("{}", _straight, AN_OFFSET),
)
