"""How far the states of a level are from each fact, and from a goal."""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np
from scipy import ndimage

from ..grids import Frame, Ints, Mask
from . import distances as d
from .chart import Chart
from .facts import NONE, Fact, Form, Goal
from .sites import COLOUR
from .survey import Survey

WHOLE_PANEL = 30
"""A panel that is all wrong counts as so many things amiss."""
_FRAMED = (Form.SORTED, Form.STOWED)

type Measure = Callable[[Survey, int], d.Distance]
"""Is given a state, and the sites that the avatar has visited in this life."""


def measure(chart: Chart, fact: Fact) -> Measure:
    """How far states are from a fact."""
    if fact not in chart.measures:
        chart.measures[fact] = _measure(chart, *fact)
    return chart.measures[fact]


def _measure(chart: Chart, form: Form, colour: int, other: int) -> Measure:
    mask, sites = chart.mask, chart.sites_of(colour)
    match form:
        case Form.FILLED | Form.HOUSED | Form.REACHED if len(sites) or form is not Form.FILLED:
            wanted = {Form.FILLED: len(sites), Form.HOUSED: 0, Form.REACHED: 1}[form]
            return _covered(chart, sites, other, wanted)
        case Form.VISITED:
            bits = chart.bits_of(colour)
            return lambda here, visited: d.unvisited(chart.sites, bits & ~visited, here.avatar)
        case Form.SORTED:
            return _all([_covered(chart, own, c, len(own)) for c, own in chart.frames.items()])
        case Form.STOWED:
            return _all([_covered(chart, own, c, 0) for c, own in chart.frames.items()])
        case Form.ALIGNED:
            return _all([partial(_askew, mask, colour) for colour in chart.pairs])
        case Form.MATCHED:
            return lambda here, _: _unlike(chart.matching, NONE, here, chart.first)
        case Form.MIRRORED:
            return lambda here, _: _unlike(chart.mirroring, chart.floor, here, here.board)
        case Form.JOINED:
            return lambda here, _: d.scattered(here.board, mask, colour)
        case Form.FILLED | Form.PRESS | Form.CLICK | Form.CLICK_BY | Form.CLICK_MOVER:
            return lambda *_: (0.0, 0, 0)
    unit, kind = chart.unit(colour), chart.members(other if form is Form.PUSH else colour)
    return lambda here, _: d.gone(here.board, mask, kind, unit, here.avatar)


def holding(
    chart: Chart, here: Survey, visited: int, others: Iterable[Fact] = ()
) -> frozenset[Fact]:
    """Those that hold of a chart's statements, and of any `others` about its board."""
    facts = {*chart.statements(), *(f for f in others if not f.of_action and chart.speaks_of(f))}
    return frozenset(fact for fact in facts if not measure(chart, fact)(here, visited)[0])


def distance_to(chart: Chart, goal: Goal) -> Callable[[Survey, int], tuple[bool, float]]:
    """Whether a board is as a goal wants it, and about how many actions are left to take."""
    parts = [measure(chart, fact) for fact in goal.facts if not fact.of_action]
    board, finish = _all(parts, 0.0), goal.finish and measure(chart, goal.finish)

    def distance(here: Survey, visited: int) -> tuple[bool, float]:
        step = chart.stride or max(here.avatar[2], chart.pitch)
        amiss, travel, way = board(here, visited)
        if not amiss:
            return True, finish(here, visited)[2] % d.FAR / step if finish else 0.0
        return False, (2 * amiss + (travel + way) / step)

    return distance


def kinds_in(chart: Chart, goal: Goal) -> Mask:
    """(256,): the colours that a goal speaks of, or all if it speaks of whole pictures."""
    found = np.zeros(len(chart.areas), bool)
    for fact in goal.facts:
        own = dict.fromkeys(_FRAMED, chart.frames) | {Form.ALIGNED: chart.pairs}
        found |= fact.form in (Form.MATCHED, Form.MIRRORED)
        for kind in own.get(fact.form, fact.colours):
            found |= chart.members(kind)
    return found


def sites_to_fill(chart: Chart, goal: Goal) -> Ints:
    """(n, 6): the sites to which a goal wants things brought."""
    found = [chart.sites_of(f.colour) for f in goal.facts if f.form in (Form.FILLED, Form.HOUSED)]
    found += chart.frames.values() if any(f.form in _FRAMED for f in goal.facts) else ()
    return np.concatenate([chart.sites[:0], *found])


def named(chart: Chart, goal: Goal, here: Survey) -> Mask:
    """(height, width): the pixels of the things and places that a goal speaks of."""
    of_things = tuple(f for f in goal.facts if f.form not in (Form.MATCHED, Form.MIRRORED))
    found = kinds_in(chart, Goal(of_things))[here.board] & ~np.isin(here.board, [*chart.ground])
    for fact in goal.facts:
        for sites in chart.frames.values() if fact.form in _FRAMED else ():
            for x, y, width, height in sites[:, :COLOUR].tolist():
                found[y : y + height, x : x + width] = True
        if fact.form is Form.MATCHED:
            found[*chart.matching.reshape(-1, 2).T[::-1]] = True
    return np.asarray(ndimage.binary_fill_holes(found)) & chart.mask


def amiss(chart: Chart, goal: Goal, here: Survey) -> Mask:
    """(height, width): the pixels that have to change before a goal's board is reached."""
    found, board = np.zeros_like(chart.mask), here.board
    for form, colour, other in goal.facts:
        if form is Form.GONE:
            found |= chart.members(colour)[board]
        for x, y, width, height in (
            chart.sites_of(colour)[:, :COLOUR] if form is Form.FILLED else ()
        ):
            box = np.s_[y : y + height, x : x + width]
            found[box] |= other not in board[box]
        if form in (Form.MATCHED, Form.MIRRORED):
            x, y, u, v = (chart.matching if form is Form.MATCHED else chart.mirroring).T
            own, model = board[y, x], (chart.first if form is Form.MATCHED else board)[v, u]
            if form is Form.MIRRORED:
                own, model = own == chart.floor, model == chart.floor
                found[v, u] |= own != model
            found[y, x] |= own != model
    return found & chart.mask


def _covered(chart: Chart, sites: Ints, colour: int, wanted: int) -> Measure:
    covered = partial(d.covered, chart.mask, sites, colour, chart.unit(colour), wanted)
    return lambda here, _: covered(here.board, here.movers, here.avatar)


def _askew(mask: Mask, colour: int, here: Survey, _: int) -> d.Distance:
    return d.askew(here.board, mask, colour)


def _unlike(pairs: Ints, colour: int, here: Survey, model: Frame) -> d.Distance:
    """Differences count by their share, since a pair may stand for a pixel or for a cell."""
    count, _, way = d.unlike(here.board, model, pairs, colour, here.avatar)
    return (WHOLE_PANEL * count / len(pairs), 0, way) if len(pairs) else (1.0, 0, 0)


def _all(parts: list[Measure], if_none: float = 1.0) -> Measure:
    """All of several facts, the avatar going first to the nearest that is unmet."""

    def together(here: Survey, visited: int) -> d.Distance:
        amiss, travel, way = 0.0 if parts else if_none, 0, d.FAR
        for part in parts:
            more, further, own = part(here, visited)
            if more:
                amiss, travel, way = amiss + more, travel + further, min(way, own)
        return amiss, travel, way

    return parts[0] if len(parts) == 1 else together
