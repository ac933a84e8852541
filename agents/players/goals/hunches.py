"""The goals that a level suggests by its looks, each with a weight: about 1 for a strong hint."""

from collections.abc import Iterator

import numpy as np

from ..scenery import Scenery
from ..view import AREA, BOTTOM, COLOUR, HIDDEN, LEFT, LOOK, RIGHT, TOP, Ints
from .forms import LARGEST_MARK, Clear, Collect, Cover, Goal, Sort
from .matching import Match

MOST_LEADS = 4


def hunches(scenery: Scenery) -> dict[Goal, float]:
    found: dict[Goal, float] = {Sort(): 1.2, Match(): 1.0}
    for mover, lead in list(scenery.leads.items())[-MOST_LEADS:]:
        if mover in scenery.twins:
            found[Collect(mover, mover)] = 1.0
        weight = 1.0 if lead[AREA] > 1 else 0.5
        for goal, hint in _destinations(scenery, lead):
            found[goal] = weight * hint
    for colour in np.flatnonzero(scenery.first.areas[:HIDDEN]).tolist():
        rare = scenery.first.areas[colour] <= LARGEST_MARK
        found[Clear(colour)] = (0.45 if rare else 0.1) if scenery.dwindled[colour] else 0.01
    return found


def _destinations(scenery: Scenery, lead: Ints) -> Iterator[tuple[Goal, float]]:
    """A destination is likelier if it is rare, and if it is of the mover's size or colour."""
    mover, area = int(lead[COLOUR]), lead[AREA]
    pieces = sum(scenery.moves(blob) for blob in scenery.first.blobs if blob[COLOUR] == mover)
    fixtures = scenery.first.blobs[scenery.fixed]
    # Where several colours have marks of their own, each is unlikely to belong on another's.
    rival = 0.3 if len(Sort().colours(scenery)) > 1 else 1.0
    for colour in np.unique(fixtures[:, COLOUR]).tolist():
        alike = fixtures[fixtures[:, COLOUR] == colour]
        looks = [alike[alike[:, LOOK] == look] for look in np.unique(alike[:, LOOK])]
        rarity = 1.0 if alike[:, AREA].sum() <= max(4 * area, 60) else 0.5
        rarity *= 1.5 if colour == mover else rival
        hints = [rarity * _fit(blobs[0], lead) for blobs in looks]
        whole = float(np.mean(hints)) / len(looks) ** 0.5
        yield (
            Cover(mover, colour),
            whole * (1.5 if len(alike) == pieces > 1 else len(alike) ** -0.25),
        )
        if colour != mover:
            yield Collect(mover, colour), whole * (0.9 if 1 < len(alike) <= 12 else 0.3)
        for blobs, hint in zip(looks, hints, strict=True) if 1 < len(looks) <= 8 else ():
            yield Cover(mover, colour, int(blobs[0, LOOK])), 0.8 * hint / len(blobs) ** 0.5


def _fit(blob: Ints, lead: Ints) -> float:
    """1 for a copy of the mover, nearly as much for a frame that would hold it."""
    size, own = (b[[RIGHT, BOTTOM]] - b[[LEFT, TOP]] for b in (blob, lead))
    if blob[AREA] == lead[AREA] > 1:
        return 1.0
    if (size - own == 2).all() and blob[AREA] + lead[AREA] <= size.prod():
        return 0.9
    return 0.6 if lead[AREA] / 3 <= size.prod() <= 6 * lead[AREA] else 0.3
