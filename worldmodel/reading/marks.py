"""Finds the mark that a game draws at a click. It may take another look in each later step."""

from collections.abc import Iterable, Sequence

import numpy as np

from ..boards.catalogue import CLEAR
from ..boards.cutting import cell_colours, regions
from ..grids import Ints, Mask
from ..running.reel import Moment
from .matching import box_of
from .parsing import Parse, Placed

REACH = 2
"""A mark has its centre no further than this from its click."""
RADIUS = 4
"""No pixel of a mark is further than this from its centre."""


def _centre(parse: Parse, thing: Placed) -> Ints:
    return np.array(parse.size(thing[0]), int) // 2 + np.array(thing[1:], int)


def _near(parse: Parse, things: Iterable[Placed], click: Ints) -> list[Placed]:
    """The things that could be the mark of a click."""
    return [
        thing
        for thing in things
        if not parse.is_cell(thing[0]) and max(parse.size(thing[0])) <= 2 * RADIUS + 1
        if abs(_centre(parse, thing) - click).max() <= REACH
    ]


def _details(parse: Parse) -> Mask:
    """The unexplained pixels that are finer than the lattice."""
    return parse.is_wanted & (parse.picture != cell_colours(parse.picture, *parse.lattice))


def _about(details: Mask, centre: Ints) -> Mask:
    """The details that lie about a centre, without any figure that reaches further."""
    is_near = np.zeros_like(details)
    top, left = (centre - RADIUS).clip(0)
    is_near[top : centre[0] + RADIUS + 1, left : centre[1] + RADIUS + 1] = True
    owners, _ = regions(np.where(details, 0, -1).astype(np.int32))
    return details & ~np.isin(owners, owners[details & ~is_near])


def _take_known(parse: Parse, things: Iterable[Placed], mask: Mask) -> bool:
    """Take the first of some things that fits and covers a mask, and say whether any does."""
    for thing in things:
        box, image = parse.window(thing)
        if mask[box][image != CLEAR].sum() == mask.sum() and not parse.fit(thing)[1]:
            parse.take(thing)
            return True
    return False


def _take_at(
    parse: Parse, click: Ints, centre: Ints, hinted: Sequence[Placed], looks: Sequence[int]
) -> None:
    """Take what shows about a centre as one thing. It has a look that is hinted at or known, if one
    explains it all, and otherwise a new look."""
    mask = _about(_details(parse), centre)
    if _take_known(parse, hinted, mask) or not mask.any():
        return
    top, left, bottom, right = box_of(mask).tolist()
    middle = np.array([top + bottom, left + right]) // 2
    known = (
        (look, *(place - np.array(parse.size(look)) // 2).tolist())
        for place in (middle, centre)
        for look in looks
    )
    if _take_known(parse, _near(parse, known, click), mask):
        return
    if mask.sum() > 1 and abs(middle - click).max() <= REACH:
        parse.take_novelty(np.where(mask, parse.picture, CLEAR)[top:bottom, left:right], top, left)


def take_mark(parse: Parse, moment: Moment, looks: Sequence[int], hints: Sequence[Placed]) -> None:
    """Take the mark of this step's click. Failing that, take the mark of the click before, if one
    of the `hints` lies there."""
    if moment.click_y >= 0:
        click = np.array([moment.click_y, moment.click_x])
        _take_at(parse, click, click, _near(parse, hints, click), looks)
    if moment.pick_y >= 0 and not parse.things:
        click = np.array([moment.pick_y, moment.pick_x])
        if hinted := _near(parse, hints, click):
            _take_at(parse, click, _centre(parse, hinted[0]), hinted, looks)
