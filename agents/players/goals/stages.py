"""A level's first view as a table of entities, which is what the law language reads."""

from itertools import permutations
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from ....envs.arc3.actions import SIDE
from ....envs.arc3.steps import Frame
from ....worldmodel import table as t
from ....worldmodel.perception import columns as c
from ....worldmodel.perception.segmentation import THE_BOARD, Entities, describe, join
from ....worldmodel.table import Table
from ..scenery import Scenery
from ..view import HIDDEN, Mask, View, boxes_of

type Box = tuple[slice, slice]

SMALLEST_PANEL = 5
MOST_PANELS = 40
MOST_DIVIDERS = 4


def of_things(scenery: Scenery) -> Table:
    """The fixtures and the movers. What looks like a mover counts as one."""
    return _of_blobs(scenery, scenery.fixed)


def of_twins(scenery: Scenery) -> Table:
    """The same, but a mover's unmoved twin may be the fixture that marks its place."""
    return _of_blobs(scenery, scenery.pinned)


def of_panels(scenery: Scenery) -> Table:
    """A panel that changes, as a mover, and a fixed one that it may be meant to match."""
    labels = np.full((SIDE, SIDE), -1, np.int32)
    pair = find_pair(scenery)
    for label, box in enumerate((pair.canvas, pair.model) if pair else ()):
        labels[box] = label
    return _tabulate(scenery.first, labels, np.array([True, False] if pair else []), None)


def _of_blobs(scenery: Scenery, still: Mask) -> Table:
    kept = scenery.fixed | scenery.loose
    labels = np.where(kept, np.cumsum(kept) - 1, -1).astype(np.int32)[scenery.first.labels]
    return _tabulate(scenery.first, labels, ~still[kept], scenery.stationary(still))


def _tabulate(view: View, labels: np.ndarray, moved: Mask, backdrop: Frame | None) -> Table:
    things = Entities(*describe(view.pixels.view(np.int8), labels, len(moved), c.BLOB))
    things.rows[:, c.LAYER] = moved
    entities = join([THE_BOARD, things])
    steps = np.zeros((1, t.BAR_SPENT + 1), np.int32)
    steps[0, t.COUNT] = len(entities.rows)
    images = np.tile(view.pixels, (1, t.EARLIER + 1, 1, 1))
    if backdrop is not None:
        images[0, t.BACKDROP] = backdrop
    return Table(*entities, steps, images)


class Pair(NamedTuple):
    """`likeness` is the share of the model whose colours the canvas has shown."""

    canvas: Box
    model: Box
    likeness: float


def find_pair(scenery: Scenery) -> Pair | None:
    """The likeliest panel that changes and unchanged panel of its proportions, if there are any."""
    changed = np.bitwise_count(scenery.shown) > 1
    if not changed.any():
        return None
    boxes = {str(box): box for view in (scenery.first, scenery.latest) for box in _panels(view)}
    pairs = [
        Pair(canvas, model, _likeness(scenery, canvas, model))
        for canvas, model in permutations(list(boxes.values())[:MOST_PANELS], 2)
        if _proportional(canvas, model)
        and _apart(canvas, model)
        and changed[canvas].mean() > 0.03
        and not changed[model].any()
        and np.ptp(scenery.first.pixels[model])
        and HIDDEN not in scenery.first.pixels[canvas]
        and HIDDEN not in scenery.first.pixels[model]
    ]
    return max(pairs, key=lambda p: (0.1 + p.likeness) * np.prod(_size(p.canvas)), default=None)


def _panels(view: View) -> list[Box]:
    """The boxes of what stands out from the commonest colours, alone and joined across gaps."""
    common = [c for c in np.argsort(-view.areas, kind="stable").tolist() if c != HIDDEN]
    rim = int(np.bincount(view.pixels[[2, -3]].ravel()).argmax())
    backgrounds = [[rim, other] for other in common[:MOST_DIVIDERS]] + [common[:1], common[:3]]
    boxes: list[Box] = []
    for colours in backgrounds:
        figure = ~np.isin(view.pixels, [HIDDEN, *colours])
        joined = np.logical_or(figure, ndimage.binary_closing(figure, np.ones((3, 3), bool)))
        boxes += boxes_of(joined) + boxes_of(figure)
    return [box for box in boxes if min(_size(box)) >= SMALLEST_PANEL]


def _size(box: Box) -> tuple[int, int]:
    return box[0].stop - box[0].start, box[1].stop - box[1].start


def _proportional(canvas: Box, model: Box) -> bool:
    (height, width), (rows, columns) = _size(canvas), _size(model)
    return height * columns == width * rows and not (height % rows and rows % height)


def _apart(box: Box, other: Box) -> bool:
    return any(a.stop <= b.start or b.stop <= a.start for a, b in zip(box, other, strict=True))


def _likeness(scenery: Scenery, canvas: Box, model: Box) -> float:
    shown = int(np.bitwise_or.reduce(scenery.shown[canvas], axis=None))
    return float(np.mean(shown >> scenery.first.pixels[model].astype(int) & 1))
