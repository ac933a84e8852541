"""The panels of a level: one that changes, and a fixed one that it may be meant to match."""

from itertools import permutations
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from ..scenery import Scenery
from ..view import HIDDEN, View, boxes_of

type Box = tuple[slice, slice]

SMALLEST_PANEL = 5
MOST_PANELS = 40
MOST_DIVIDERS = 4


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
