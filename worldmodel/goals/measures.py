"""How far the states of a level are from each fact, and from a goal."""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np
from scipy import ndimage

from ..grids import Frame, Ints, Mask
from . import distances as d
from .facts import NONE, Form, Goal, GoalFact
from .features import Features
from .layout import Layout
from .settings import SETTINGS
from .sites import COLOUR

_FRAMED = (Form.SORTED, Form.STOWED)

type Measure = Callable[[Features, int], d.Distance]
"""A distance, from a state and the sites that the avatar has visited in this life."""


def measure(layout: Layout, fact: GoalFact) -> Measure:
    """How far states are from a fact."""
    if fact not in layout.measures:
        layout.measures[fact] = _measure(layout, *fact)
    return layout.measures[fact]


def _measure(layout: Layout, form: Form, colour: int, other: int) -> Measure:
    mask, sites = layout.mask, layout.sites_of(colour)
    match form:
        case Form.FILLED | Form.HOUSED | Form.REACHED if len(sites) or form is not Form.FILLED:
            wanted = {Form.FILLED: len(sites), Form.HOUSED: 0, Form.REACHED: 1}[form]
            return _covered(layout, sites, other, wanted)
        case Form.VISITED:
            bits = layout.bits_of(colour)
            return lambda here, visited: d.unvisited(layout.sites, bits & ~visited, here.avatar)
        case Form.SORTED:
            return _all([_covered(layout, own, c, len(own)) for c, own in layout.frames.items()])
        case Form.STOWED:
            return _all([_covered(layout, own, c, 0) for c, own in layout.frames.items()])
        case Form.ALIGNED:
            return _all([partial(_misaligned, mask, colour) for colour in layout.pairs])
        case Form.MATCHED:
            return lambda here, _: _unlike(layout.matching, NONE, here, layout.first)
        case Form.MIRRORED:
            return lambda here, _: _unlike(layout.mirroring, layout.floor, here, here.board)
        case Form.JOINED:
            return lambda here, _: d.scattered(here.board, mask, colour)
        case Form.FILLED | Form.PRESS | Form.CLICK | Form.CLICK_BY | Form.CLICK_MOVER:
            return lambda *_: (0.0, 0, 0)
    unit, kind = layout.unit(colour), layout.members(other if form is Form.PUSH else colour)
    return lambda here, _: d.gone(here.board, mask, kind, unit, here.avatar)


def holding(
    layout: Layout, here: Features, visited: int, others: Iterable[GoalFact] = ()
) -> frozenset[GoalFact]:
    """The facts that hold, among a layout's candidates and any `others` about its board."""
    facts = {
        *layout.candidate_facts(),
        *(f for f in others if not f.of_action and layout.speaks_of(f)),
    }
    return frozenset(fact for fact in facts if not measure(layout, fact)(here, visited)[0])


def distance_to(layout: Layout, goal: Goal) -> Callable[[Features, int], tuple[bool, float]]:
    """Whether a board is as a goal wants it, and about how many actions are left to take."""
    parts = [measure(layout, fact) for fact in goal.facts if not fact.of_action]
    board, finish = _all(parts, 0.0), goal.finish and measure(layout, goal.finish)

    def distance(here: Features, visited: int) -> tuple[bool, float]:
        step = layout.stride or max(here.avatar[2], layout.pitch)
        unmet, travel, way = board(here, visited)
        if not unmet:
            return True, finish(here, visited)[2] % d.FAR / step if finish else 0.0
        return False, (SETTINGS.actions_per_thing * unmet + (travel + way) / step)

    return distance


def kinds_in(layout: Layout, goal: Goal) -> Mask:
    """A mask of the colours that a goal speaks of, or of all if it speaks of whole pictures."""
    found = np.zeros(len(layout.areas), bool)
    for fact in goal.facts:
        own = dict.fromkeys(_FRAMED, layout.frames) | {Form.ALIGNED: layout.pairs}
        found |= fact.form in (Form.MATCHED, Form.MIRRORED)
        for kind in own.get(fact.form, fact.colours):
            found |= layout.members(kind)
    return found


def sites_to_fill(layout: Layout, goal: Goal) -> Ints:
    """(n, 6): the sites to which a goal wants things brought."""
    found = [layout.sites_of(f.colour) for f in goal.facts if f.form in (Form.FILLED, Form.HOUSED)]
    found += layout.frames.values() if any(f.form in _FRAMED for f in goal.facts) else ()
    return np.concatenate([layout.sites[:0], *found])


def named(layout: Layout, goal: Goal, here: Features) -> Mask:
    """(height, width): the pixels of the things and places that a goal speaks of."""
    of_things = tuple(f for f in goal.facts if f.form not in (Form.MATCHED, Form.MIRRORED))
    found = kinds_in(layout, Goal(of_things))[here.board] & ~np.isin(here.board, [*layout.ground])
    for fact in goal.facts:
        if fact.form in _FRAMED:
            for sites in layout.frames.values():
                for x, y, width, height in sites[:, :COLOUR].tolist():
                    found[y : y + height, x : x + width] = True
        if fact.form is Form.MATCHED:
            found[*layout.matching.reshape(-1, 2).T[::-1]] = True
    return np.asarray(ndimage.binary_fill_holes(found)) & layout.mask


def wrong_pixels(layout: Layout, goal: Goal, here: Features) -> Mask:
    """(height, width): the pixels that have to change before a goal's board is reached."""
    found, board = np.zeros_like(layout.mask), here.board
    for form, colour, other in goal.facts:
        if form is Form.GONE:
            found |= layout.members(colour)[board]
        if form is Form.FILLED:
            for x, y, width, height in layout.sites_of(colour)[:, :COLOUR]:
                box = np.s_[y : y + height, x : x + width]
                found[box] |= other not in board[box]
        if form in (Form.MATCHED, Form.MIRRORED):
            x, y, u, v = (layout.matching if form is Form.MATCHED else layout.mirroring).T
            own, model = board[y, x], (layout.first if form is Form.MATCHED else board)[v, u]
            if form is Form.MIRRORED:
                own, model = own == layout.floor, model == layout.floor
                found[v, u] |= own != model
            found[y, x] |= own != model
    return found & layout.mask


def _covered(layout: Layout, sites: Ints, colour: int, wanted: int) -> Measure:
    covered = partial(d.covered, layout.mask, sites, colour, layout.unit(colour), wanted)
    return lambda here, _: covered(here.board, here.movers, here.avatar)


def _misaligned(mask: Mask, colour: int, here: Features, _: int) -> d.Distance:
    return d.misaligned(here.board, mask, colour)


def _unlike(pairs: Ints, colour: int, here: Features, model: Frame) -> d.Distance:
    """Differences count by their share, since a pair may stand for a pixel or for a cell."""
    count, _, way = d.unlike(here.board, model, pairs, colour, here.avatar)
    return (SETTINGS.whole_panel * count / len(pairs), 0, way) if len(pairs) else (1.0, 0, 0)


def _all(parts: list[Measure], if_none: float = 1.0) -> Measure:
    """All of several facts, the avatar going first to the nearest that is unmet."""

    def together(here: Features, visited: int) -> d.Distance:
        unmet, travel, way = 0.0 if parts else if_none, 0, d.FAR
        for part in parts:
            more, further, own = part(here, visited)
            if more:
                unmet, travel, way = unmet + more, travel + further, min(way, own)
        return unmet, travel, way

    return parts[0] if len(parts) == 1 else together
