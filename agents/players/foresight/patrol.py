"""Things that go their own way, whichever arrow is pressed, repeat their rounds."""

from collections import Counter

import numpy as np

from ....envs.arc3.steps import Frame
from ..backdrop import FREE
from ..motion import Body
from ..scenery import COMMON_AREA, Scenery
from ..view import AREA, BOX, COLOUR, Mask, View
from .guess import ARROWS, Experience

DISOBEDIENCE = 3
"""One move across the arrow outweighs this many along it."""


class Patrol:
    """Tells roamers from what is steered, and remembers what followed each picture of them."""

    def __init__(self, scenery: Scenery) -> None:
        self._scenery = scenery
        self._obedience: Counter[int] = Counter()

    def begin_level(self) -> None:
        self._rounds: dict[bytes, Frame] = {}
        self._colours: set[int] = set()
        self._homes: dict[int, Mask] = {}

    @property
    def present(self) -> bool:
        return bool(self._colours)

    def roams(self, colour: int) -> bool:
        return self._obedience[colour] < 0

    def steered(self, experience: Experience) -> list[Body]:
        """Learn from a step under an arrow, and give the bodies that obeyed it."""
        before, after = experience.before, experience.after
        colours = {body: int(before.blobs[body.before[0], COLOUR]) for body in experience.bodies}
        for body, colour in colours.items():
            self._obedience[colour] += -DISOBEDIENCE if across(body, experience.action) else 1
        steered = [body for body, colour in colours.items() if not self.roams(colour)]
        if steered:
            areas = self._scenery.first.areas
            self._colours |= {
                colour
                for body, colour in colours.items()
                if self.roams(colour)
                and areas[colour] < COMMON_AREA
                and before.blobs[body.before[0], AREA] > 1
            }
            for colour in self._colours:
                self._homes[colour] = _layer(self._scenery.first, colour) != FREE
                self._rounds[_layer(before, colour).tobytes()] = _layer(after, colour)
        return steered

    def advance(self, view: View, pixels: Frame, floor: int) -> None:
        """Move the roamers of `view` on in `pixels`, over whatever they run into."""
        for colour in self._colours:
            layer = _layer(view, colour)
            if (following := self._rounds.get(layer.tobytes())) is not None:
                left, first = layer == pixels, self._scenery.first
                beneath = self._scenery.backdrop.pixels[left]
                at_first = np.where(self._homes[colour][left], floor, first.pixels[left])
                pixels[left] = np.where(beneath == FREE, at_first, beneath)
                np.copyto(pixels, following, where=following != FREE)


def _layer(view: View, colour: int) -> Frame:
    """(64, 64): the boxes of a colour's blobs, and `FREE` elsewhere."""
    layer = np.full_like(view.pixels, FREE)
    for left, top, right, bottom in view.blobs[view.blobs[:, COLOUR] == colour, BOX].tolist():
        layer[top:bottom, left:right] = view.pixels[top:bottom, left:right]
    return layer


def across(body: Body, action: int) -> bool:
    """Whether a move is off the axis of the arrow that led to it."""
    dx, dy = ARROWS.get(action, (1, 1))
    return bool((body.dx and not dx) or (body.dy and not dy))
