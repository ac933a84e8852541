"""Kinds of event: a colour enters or touches a thing of some look."""

from collections import Counter
from collections.abc import Hashable, Iterator

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ...envs.arc3.actions import SIDE
from ...envs.arc3.steps import Frame
from .scenery import Scenery
from .view import COLOUR, COLOUR_NAMES, HIDDEN, LOOK, Ints, View

ENTER, TOUCH = range(2)
VERBS = ("enter", "touch")
WORTHS = (1.0, 0.4)

type Event = tuple[int, int, int]
"""A verb, the colour that does it, and the row of the first view's blob that it is done to."""


class Events:
    """Belongs to one level."""

    def __init__(self, scenery: Scenery) -> None:
        self._scenery = scenery
        self._met = np.zeros((len(VERBS), len(scenery.first.blobs)), np.int64)
        self._kinds: Counter[Hashable] = Counter()
        self._attempts: Counter[Event] = Counter()

    def witness(self, view: View) -> None:
        for verb, colour, row in list(self._unseen(view)):
            self._met[verb, row] |= 1 << colour
            self._kinds[self._kind((verb, colour, row))] += 1

    def attempt(self, event: Event) -> None:
        self._attempts[event] += 1

    def newest(self, view: View) -> tuple[float, Event | None]:
        """The worth, up to 1, of the newest kind of event that a view shows, and that event."""
        return max(((self._worth(e), e) for e in self._unseen(view)), default=(0.0, None))

    def describe(self, event: Event) -> str:
        verb, colour, row = event
        thing = COLOUR_NAMES[self._scenery.first.blobs[row, COLOUR]]
        return f"make {COLOUR_NAMES[colour]} {VERBS[verb]} something {thing}"

    def _kind(self, event: Event) -> Hashable:
        verb, colour, row = event
        return verb, colour, self._scenery.first.blobs[row, LOOK]

    def _worth(self, event: Event) -> float:
        verb, colour, _ = event
        lead = 1.0 if colour in self._scenery.leads else 0.2
        tries = self._kinds[self._kind(event)] + self._attempts[event]
        return WORTHS[verb] * lead / (1 + tries) ** 1.5 / (1 + self._attempts.total() / 20)

    def _unseen(self, view: View) -> Iterator[Event]:
        first, ground = self._scenery.first, self._scenery.ground
        return iter(_contacts(view.pixels, first.pixels, first.labels, ground, self._met))


@njit(cache=True)
def _contacts(
    pixels: Frame, first: Frame, labels: NDArray[np.int16], ground: np.ndarray, met: Ints
) -> list[Event]:
    """What the pixels that differ from the `first` view lie on and beside, unless it is `met`."""
    met, found = met.copy(), []
    for y in range(SIDE):
        for x in range(SIDE):
            colour = pixels[y, x]
            if colour == first[y, x] or ground[colour]:
                continue
            for u, v in ((x, y), (x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)):
                verb = ENTER if (u, v) == (x, y) else TOUCH
                if not (0 <= u < SIDE and 0 <= v < SIDE) or first[v, u] == HIDDEN:
                    continue
                row = labels[v, u]
                if (verb == ENTER or pixels[v, u] == first[v, u]) and not met[
                    verb, row
                ] >> colour & 1:
                    met[verb, row] |= 1 << colour
                    found.append((verb, colour, row))
    return found
