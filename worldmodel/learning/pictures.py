"""Abduction for repainting by stored pictures: drawing one, or rewriting one as another."""

from collections.abc import Iterator
from typing import cast

import numpy as np
from scipy import ndimage

from ..grids import Frame, Mask
from ..language import effects, rewriting
from ..language import vectors as v
from ..language.expressions import Expression
from ..language.rewriting import ANY_WAY, AS_DRAWN, WITH_THE_ARROW
from ..perception.sprites import CLEAR, Sprite, Stamp, box_of
from .abduction import constant, length
from .repaints import UPRIGHT, Change, colour_terms, stencil_of
from .settings import SETTINGS
from .stages import Explanation


def _stamps(change: Change) -> Iterator[Stamp]:
    """The region; the whole small blob that it completes; and all that the step has missed."""
    yield change.stamp
    new = change.truth[change.region]
    if new.min() == new.max():
        labels, _ = cast(tuple[np.ndarray, int], ndimage.label(change.truth == new[0]))
        whole = labels == labels[change.region][0]
        if whole[change.region].all() and len(new) < whole.sum() <= min(6 * len(new), 100):
            yield Stamp.of(whole, change.truth, change.pitch)
    if len(new) < np.count_nonzero(change.missed) <= change.table["largest"]:
        yield Stamp.of(change.missed, change.truth, change.pitch)


def _offsets(change: Change, row: int, stamp: Stamp) -> Iterator[Expression]:
    yield change.offset(row, stamp.x, stamp.y)
    x, y, _, _ = change.box(row)
    if row == change.table["avatar"] > 0 and (x == stamp.x) != (y == stamp.y):
        distance = length(change.table, abs(stamp.x - x + stamp.y - y))
        yield from (v.arrow(distance), v.onward(distance))


def drawings(change: Change) -> Iterator[Explanation]:
    """A picture appears beside a thing, at the click or at a fixed place."""
    table, (height, width) = change.table, change.missed.shape
    for stamp in _stamps(change):
        places = [(row, e) for row in change.anchors for e in _offsets(change, row, stamp)]
        if table["click_x"] >= 0 and change.pitch > 1:
            dx, dy = stamp.x - int(table["click_x"]), stamp.y - int(table["click_y"])
            places.append((0, v.plus(v.to_click(), v.by(dx + width // 2, dy + height // 2))))
        yield from (Explanation(row, effects.spawn(stamp.sprite, e)) for row, e in places)
        colours = np.unique(stamp.sprite.grid)
        if len(colours[colours != CLEAR]) == 1:
            stencil = stencil_of(stamp.sprite)
            for row, offset in dict.fromkeys([*places[:2], (0, change.offset(0, *stamp[1:]))]):
                for colour_term in colour_terms(0)[1:]:
                    yield Explanation(row, effects.stain(stencil, offset, colour_term))


def _pair(change: Change, seen: Mask, changed: Mask) -> tuple[Sprite, Sprite, int, int] | None:
    """The `seen` pixels before, the `changed` ones after, and the corner of their box."""
    box = box_of(seen)
    if max(side.stop - side.start for side in box) > SETTINGS.widest_pattern * change.pitch:
        return None
    grids = [
        np.where(mask[box], picture[box].astype(np.int16), CLEAR)
        for mask, picture in ((seen, change.canvas), (changed, change.truth))
    ]
    old, new = (Sprite.of(grid, change.pitch) for grid in grids)
    if old.in_cells != new.in_cells:
        old, new = (Sprite.of(grid)._replace(in_cells=False) for grid in grids)
    return old, new, box[1].start, box[0].start


def _window(change: Change, mask: Mask, margin: int) -> Mask:
    ys, xs = box_of(mask)
    window = np.zeros_like(mask)
    window[
        max(ys.start - margin, 0) : ys.stop + margin, max(xs.start - margin, 0) : xs.stop + margin
    ] = 1
    return window


def _anchored(change: Change, row: int, seen: Mask, changed: Mask) -> Iterator[Explanation]:
    if not (pair := _pair(change, seen, changed)):
        return
    (old, new, left, top), (x, y, width, height) = pair, change.box(row)
    for turning in (ANY_WAY, AS_DRAWN):
        yield Explanation(row, rewriting.rewrite(old, new, change.offset(row, left, top), turning))
    if any(change.heading):
        turn, (down, across) = UPRIGHT[change.heading], old.enlarged(change.pitch).shape
        dx = x + width - left - across if turn & 1 else left - x
        dy = y + height - top - down if turn & 2 else top - y
        offset = constant(change.table, *((dy, dx) if turn & 4 else (dx, dy)))
        yield Explanation(
            row, rewriting.rewrite(old.turned(turn), new.turned(turn), offset, WITH_THE_ARROW)
        )


def rewrites(change: Change) -> Iterator[Explanation]:
    """A change recurs wherever the pixels around it do."""
    regions = [change.region] + [change.missed] * bool((change.missed != change.region).any())
    for changed in regions:
        for row in [row for row in change.anchors if row][:4]:
            yield from _anchored(change, row, changed, changed)
            yield from _anchored(
                change, row, _window(change, changed | change.shown(row), 0), changed
            )
        if pair := _pair(change, _window(change, changed, change.pitch), changed):
            old, new, _, _ = pair
            for turning in (AS_DRAWN, ANY_WAY):
                yield Explanation(0, rewriting.rewrite_all(old, new, turning))
            if any(change.heading):
                old, new = (sprite.turned(UPRIGHT[change.heading]) for sprite in (old, new))
                yield Explanation(0, rewriting.rewrite_all(old, new, WITH_THE_ARROW))


def _lane(fits: Mask, across: slice, along: slice) -> slice | None:
    """The longest stretch of rows around some, in which all of a range of columns fit."""
    whole = fits[:, across].all(axis=1)
    if not whole[along].all():
        return None
    breaks = np.concatenate([[-1], np.flatnonzero(~whole), [len(whole)]])
    after = np.searchsorted(breaks, along.start)
    return slice(int(breaks[after - 1]) + 1, int(breaks[after]))


def _holds_an_edge(lane: Frame, shift: int) -> bool:
    """Whether something is seen to have shifted, and has not merely vanished."""
    return len(lane) > 2 * abs(shift) and bool((lane != lane[0]).any())


def conveyors(change: Change) -> Iterator[Explanation]:
    """All that lies in a lane shifts along it. The lane is as long as the step bears out."""
    before, truth = (
        change.table["before"][: len(change.truth), : change.truth.shape[1]],
        change.truth,
    )
    labels, _ = cast(tuple[np.ndarray, int], ndimage.label((before != truth) | change.region))
    box = box_of(labels == labels[change.region][0])
    for axis in (0, 1):
        old, new = (image.T if axis else image for image in (before, truth))
        along, across = box[::-1] if axis else box
        for shift in (sign * n for n in range(1, SETTINGS.longest_shift + 1) for sign in (1, -1)):
            source = slice(along.start - shift, along.stop - shift)
            if source.start < 0 or not np.array_equal(old[source, across], new[along, across]):
                continue
            fits = np.zeros(old.shape, bool)
            kept = slice(max(shift, 0), len(old) + min(shift, 0))
            fits[kept] = old[kept.start - shift : kept.stop - shift] == new[kept]
            if (lane := _lane(fits, across, along)) and _holds_an_edge(new[lane, across], shift):
                corners = (across.start, lane.start), (across.stop, lane.stop), (0, shift)
                first, last, vector = (v.by(*(pair[::-1] if axis else pair)) for pair in corners)
                yield Explanation(0, rewriting.convey(first, last, vector))
