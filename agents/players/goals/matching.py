"""The goal of making one panel of the board look like another."""

from dataclasses import dataclass
from itertools import permutations

import numpy as np
from scipy import ndimage

from ..scenery import Scenery
from ..view import HIDDEN, View, boxes_of
from .forms import Measure

type Box = tuple[slice, slice]

SMALLEST_PANEL = 5
MOST_PANELS = 24


@dataclass(frozen=True)
class Match:
    """A panel that actions repaint comes to show what a fixed panel of its proportions shows."""

    def measure(self, scenery: Scenery) -> Measure | None:
        panels = {str(box): box for view in scenery.samples for box in _panels(view, scenery)}
        pairs = [
            (canvas, model)
            for canvas, model in permutations(list(panels.values())[:MOST_PANELS], 2)
            if scenery.repainted[canvas].mean() > 0.03
            and not scenery.repainted[model].any()
            and _proportional(canvas, model)
        ]
        candidates = [(canvas, _scaled(scenery.first, model, canvas)) for canvas, model in pairs]
        candidates = [(canvas, wanted) for canvas, wanted in candidates if np.ptp(wanted)]
        if not candidates:
            return None
        canvas, wanted = max(candidates, key=lambda pair: _likeness(scenery, *pair))
        if not _likeness(scenery, canvas, wanted):
            return None
        return lambda view: 40 * np.count_nonzero(view.pixels[canvas] != wanted) / wanted.size

    def colours(self, scenery: Scenery) -> list[int]:
        return list(range(HIDDEN))

    def __str__(self) -> str:
        return "make the panel that changes match the one that does not"


def _panels(view: View, scenery: Scenery) -> list[Box]:
    """The boxes of what stands out from the ground, alone and joined across narrow gaps."""
    figure = ~scenery.ground[view.pixels]
    joined = np.logical_or(figure, ndimage.binary_closing(figure, np.ones((3, 3), bool)))
    boxes = boxes_of(joined) + boxes_of(figure)
    return [box for box in boxes if min(_size(box)) >= SMALLEST_PANEL]


def _size(box: Box) -> tuple[int, int]:
    return box[0].stop - box[0].start, box[1].stop - box[1].start


def _proportional(canvas: Box, model: Box) -> bool:
    (height, width), (rows, columns) = _size(canvas), _size(model)
    return height * columns == width * rows and not (height % rows and rows % height)


def _scaled(view: View, model: Box, canvas: Box) -> np.ndarray:
    """The model's pixels at the canvas's size."""
    rows, columns = (
        np.arange(new) * old // new for old, new in zip(_size(model), _size(canvas), strict=True)
    )
    return view.pixels[model][np.ix_(rows, columns)]


def _likeness(scenery: Scenery, canvas: Box, wanted: np.ndarray) -> float:
    """The canvas's area, or 0 unless it has shown most of the colours that are wanted."""
    shown = np.unique([view.pixels[canvas] for view in scenery.samples])
    return float(wanted.size * (np.isin(wanted, shown).mean() > 0.4))
