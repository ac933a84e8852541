"""Gauges as a line for the bar, and a line below it for each pace."""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce

from ..cells import Cell
from ..grids import BYTE, LONGEST_SIDE, members, set_of
from ..language import gauges as g
from ..language.bars import Bar
from ..language.gauges import Gauge, Pace
from . import parsing as p
from .nouns import Nouns
from .parsing import Parser, filled, optional, phrase

_BAR = (
    "The {} bar,? {} pixel(s) long and {} thick,? {} from the {} and {} from the {},? "
    "turns {} in {}"
)
_STARTS = ("left", "right", "top", "bottom")
"""The side from which a bar is spent, for each of `bars.DIRECTIONS`."""
_SIDES = ("top", "left")
_PACE = "{} action(s),? counting {},? {}{}{}"
_ROUNDINGS = ("rounded to the nearest", "rounded down", "rounded up")
_BLOCKS, _REFILLS = ",? in blocks of {} pixel(s)", ",? and then refills"
_ON_LEVEL, _INERT = "On level {} it lasts {}", "A click on {} is inert"
_INERT_KEY = "{} is inert"

_ROLES = ("other keys", "arrows", "clicks", "undo keys")
"""In the order of `OTHER`, `ARROW`, `POINTER` and `UNDO`."""
_OUTCOMES = {
    g.ALWAYS: "{}",
    g.UNLESS_INERT: "{} that are not inert",
    g.WHEN_CHANGING: "{} that change the board",
    1 << g.IDLE: "idle {}",
    1 << g.INERT: "inert {}",
}
_EVERY_ROLE = sum(1 << g.OUTCOMES * role for role in range(g.ROLES))
_OCCASIONS = {
    text.format("all actions"): mask * _EVERY_ROLE for mask, text in [*_OUTCOMES.items()][:3]
}
_OCCASIONS |= {
    text.format(name): mask << g.OUTCOMES * role
    for role, name in enumerate(_ROLES)
    for mask, text in _OUTCOMES.items()
}
_A_PLACE, _AN_EXTENT = p.number(range(LONGEST_SIDE)), p.number(range(1, LONGEST_SIDE + 1))
LARGEST_BUDGET = 2**15 - 1
"""A state holds a bar's count in 16 bits."""

type Amendment = Callable[[Gauge], Gauge]


def _write_pace(pace: Pace) -> str:
    counted, covered = [], 0
    for text, mask in _OCCASIONS.items():
        if pace.ticks & mask == mask and mask & ~covered:
            counted, covered = [*counted, text], covered | mask
    blocks, refills = filled(_BLOCKS, pace.unit) * (pace.unit > 1), filled(_REFILLS) * pace.refills
    counting = p.joined(counted or ["none"], "and")
    return filled(_PACE, pace.budget, counting, _ROUNDINGS[pace.rounding], blocks, refills)


def write_gauge(nouns: Nouns, gauge: Gauge) -> list[str]:
    """A gauge's lines."""
    direction, offset, thickness, start, length, full, spent = gauge.bar
    place = offset, _SIDES[direction // 2], start, _STARTS[direction]
    colours, pace = (nouns.cell(full), nouns.cell(spent)), _write_pace(gauge.latest)
    lines = [filled(_BAR, colours[0], length, thickness, *place, colours[1], pace)]
    lines += ["  " + filled(_ON_LEVEL, level, _write_pace(pace)) for level, pace in gauge.paces]
    if gauge.inert:
        lines.append("  " + filled(_INERT, p.joined(map(nouns.cell, members(gauge.inert)), "or")))
    lines += [
        "  " + p.capitalised(filled(_INERT_KEY, nouns.subject(key)))
        for key in members(gauge.inert_keys)
    ]
    return [f"{line}." for line in lines]


def _a_colour(nouns: Nouns) -> Parser[int]:
    def checked(cell: Cell) -> int:
        if not (isinstance(cell, int) and 0 <= cell < BYTE):
            raise ValueError(f"only a plain grid of numbers below {BYTE} has bars")
        return cell

    return phrase("{}", checked, nouns.a_cell)


def _a_pace() -> Parser[Pace]:
    occasion = p.either(*(p.word(*each) for each in _OCCASIONS.items()), p.word("none", 0))
    return phrase(
        _PACE,
        lambda budget, masks, *rest: Pace(reduce(int.__or__, masks), budget, *rest),
        p.number(range(1, LARGEST_BUDGET + 1)),
        p.listed(p.called("a kind of action such as 'all actions' or 'arrows'", occasion), "and"),
        optional(p.choice(_ROUNDINGS), 0),
        optional(phrase(_BLOCKS, p.same, _AN_EXTENT), 1),
        optional(p.word(_REFILLS, 1), 0),
    )


def _gauge(
    full: int, length: int, thickness: int, offset: int, side: int, start: int, direction: int,
    spent: int, pace: Pace,
) -> Gauge:  # fmt: skip
    if side != direction // 2:
        raise ValueError(
            f"a bar that is spent from the {_STARTS[direction]} is first placed from the "
            f"{_SIDES[direction // 2]}"
        )
    if max(offset + thickness, start + length) > LONGEST_SIDE:
        raise ValueError(f"the bar reaches beyond {LONGEST_SIDE} pixels, the largest frame")
    if full == spent:
        raise ValueError("a bar must turn another colour than its own")
    return Gauge(Bar(direction, offset, thickness, start, length, full, spent), pace)


def a_gauge(nouns: Nouns) -> Parser[Gauge]:
    """Reads a gauge's first line."""
    place = _A_PLACE, p.choice(_SIDES), _A_PLACE, p.choice(_STARTS)
    colour = _a_colour(nouns)
    return phrase(_BAR, _gauge, colour, _AN_EXTENT, _AN_EXTENT, *place, colour, _a_pace())


def an_amendment(nouns: Nouns) -> Parser[Amendment]:
    """Reads one of a gauge's further lines."""

    def paced(level: int, pace: Pace) -> Amendment:
        return lambda gauge: replace(gauge, paces=(*gauge.paces, (level, pace)))

    def inert(colours: tuple[int, ...]) -> Amendment:
        return lambda gauge: replace(gauge, inert=gauge.inert | set_of(colours))

    def inert_key(key: int) -> Amendment:
        return lambda gauge: replace(gauge, inert_keys=gauge.inert_keys | set_of([key]))

    return p.either(
        phrase(_INERT_KEY, inert_key, nouns.a_subject),
        phrase(_ON_LEVEL, paced, p.number(range(2**32)), _a_pace()),
        phrase(_INERT, inert, p.listed(_a_colour(nouns), "or")),
    )
