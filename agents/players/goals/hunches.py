"""The goals that a level suggests by its looks, each with a weight: about 1 for a strong hint."""

from collections.abc import Iterator

import numpy as np

from ..scenery import Scenery
from ..view import AREA, BOTTOM, COLOUR, HIDDEN, LEFT, LOOK, RIGHT, TOP, Ints
from .forms import Clear, Collect, Cover, Goal, Sort
from .matching import Match

MOST_LEADS = 4


def hunches(scenery: Scenery) -> dict[Goal, float]:
    found: dict[Goal, float] = {Sort(): 1.2, Match(): 1.0}
    for mover, area in list(scenery.leads.items())[-MOST_LEADS:]:
        if mover in scenery.twins:
            found[Collect(mover, mover)] = 1.0
        weight = 1.0 if area > 1 else 0.5
        for goal, hint in _destinations(scenery, mover, area):
            found[goal] = weight * hint
    for colour in np.flatnonzero(scenery.first.areas[:HIDDEN]).tolist():
        found[Clear(colour)] = 0.15 if scenery.dwindled[colour] else 0.01
    return found


def _destinations(scenery: Scenery, mover: int, area: int) -> Iterator[tuple[Goal, float]]:
    """A destination is likelier if it is rare, and if it is of the mover's size or colour."""
    fixtures = scenery.first.blobs[scenery.fixed]
    for colour in np.unique(fixtures[:, COLOUR]).tolist():
        alike = fixtures[fixtures[:, COLOUR] == colour]
        looks = [alike[alike[:, LOOK] == look] for look in np.unique(alike[:, LOOK])]
        rarity = 1.0 if alike[:, AREA].sum() <= max(4 * area, 60) else 0.5
        rarity *= 1.5 if colour == mover else 1.0
        hints = [rarity * _fit(blobs[0], area) for blobs in looks]
        whole = float(np.mean(hints)) / len(looks) ** 0.5
        yield Cover(mover, colour), whole / len(alike) ** 0.25
        if colour != mover:
            yield Collect(mover, colour), whole * (0.9 if 1 < len(alike) <= 12 else 0.3)
        for blobs, hint in zip(looks, hints, strict=True) if 1 < len(looks) <= 8 else ():
            yield Cover(mover, colour, int(blobs[0, LOOK])), 0.8 * hint / len(blobs) ** 0.5


def _fit(blob: Ints, area: int) -> float:
    if blob[AREA] == area > 1:
        return 1.0
    box = (blob[RIGHT] - blob[LEFT]) * (blob[BOTTOM] - blob[TOP])
    return 0.6 if area / 3 <= box <= 6 * area else 0.3
