"""An action paints a region in the colour of some thing: a brush, a stamp, a bucket."""

from collections.abc import Iterator

import numpy as np

from ..view import AREA, COLOUR, PLACE, Mask, View
from .guess import Experience, Guess, control

MOST_BRUSHES = 4

type Brush = tuple[int, int]
"""The place and area of a blob, whatever its colour."""


class Stencil:
    """Keeps, for each control and brush, all the pixels that have taken the brush's colour."""

    cost = 0.5

    def __init__(self) -> None:
        self._regions: dict[int, dict[Brush, Mask]] = {}

    def begin_level(self) -> None:
        self._refuted: set[tuple[int, Brush]] = set()

    def learn(self, experience: Experience) -> None:
        before, after = experience.before, experience.after
        name, changed = control(before, experience.action), before.pixels != after.pixels
        for brush, colour, region in list(self._present(before, name)):
            if (after.pixels[region] != colour).any() and not experience.lost:
                self._refuted.add((name, brush))
                del self._regions[name][brush]
        if len(colours := np.unique(after.pixels[changed])) != 1:
            return
        alike = before.blobs[before.things & (before.blobs[:, COLOUR] == colours[0])]
        regions = self._regions.setdefault(name, {})
        for blob in alike[np.argsort(-alike[:, AREA], kind="stable")[:MOST_BRUSHES]].tolist():
            if (name, brush := (blob[PLACE], blob[AREA])) not in self._refuted:
                regions[brush] = regions.get(brush, changed) | changed

    def guess(self, view: View, action: int) -> Guess | None:
        present = self._present(view, control(view, action))
        if (largest := max(present, key=lambda found: found[0][1], default=None)) is None:
            return None
        _, colour, region = largest
        return Guess(View(np.where(region, np.uint8(colour), view.pixels)))

    def _present(self, view: View, name: int) -> Iterator[tuple[Brush, int, Mask]]:
        if regions := self._regions.get(name):
            for place, area, colour in view.blobs[:, [PLACE, AREA, COLOUR]].tolist():
                if (place, area) in regions:
                    yield (place, area), colour, regions[place, area]
