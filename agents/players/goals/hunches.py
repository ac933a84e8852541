"""The goals that a level suggests by its looks, each with a weight: about 1 for a strong hint."""

from collections.abc import Iterator

import numpy as np

from ..scenery import Scenery
from ..view import AREA, BOTTOM, COLOUR, HIDDEN, LEFT, LOOK, RIGHT, TOP, Ints
from . import stages
from .distances import LARGEST_MARK
from .forms import clear, collect, cover, match, meet, sort
from .statement import Goal

MOST_LEADS = 4


def hunches(scenery: Scenery) -> dict[Goal, float]:
    found: dict[Goal, float] = {sort(): 1.2, match(): _match_hint(scenery)}
    for mover, lead in list(scenery.leads.items())[-MOST_LEADS:]:
        if mover in scenery.twins:
            found[meet(mover)] = 1.0
        weight = 1.0 if lead[AREA] > 1 else 0.5
        for goal, hint in _destinations(scenery, lead):
            found[goal] = weight * hint
    for colour in np.flatnonzero(scenery.first.areas[:HIDDEN]).tolist():
        rare = scenery.first.areas[colour] <= LARGEST_MARK
        found[clear(colour)] = (0.45 if rare else 0.1) if scenery.dwindled[colour] else 0.01
    return found


def _match_hint(scenery: Scenery) -> float:
    """A mover that only crosses a panel says little, and so do colours that it has never shown."""
    if (pair := stages.find_pair(scenery)) is None:
        return 0.0
    changed = np.bitwise_count(scenery.shown) > 1
    shuffled = (
        changed[pair.canvas].mean() > 0.3 and changed[pair.canvas].sum() > 0.9 * changed.sum()
    )
    painted = shuffled or scenery.repainted[pair.canvas].mean() > 0.03
    return 1.0 if painted and pair.likeness > 0.4 else 0.3


def _destinations(scenery: Scenery, lead: Ints) -> Iterator[tuple[Goal, float]]:
    """A destination is likelier if it is rare, and if it is of the mover's size or colour."""
    mover, area = int(lead[COLOUR]), lead[AREA]
    pieces = sum(scenery.moves(blob) for blob in scenery.first.blobs if blob[COLOUR] == mover)
    fixtures = scenery.first.blobs[scenery.fixed]
    # Where several colours have marks of their own, each is unlikely to belong on another's.
    rival = 0.3 if len(sort().colours(scenery)) > 1 else 1.0
    for colour in np.unique(fixtures[:, COLOUR]).tolist():
        alike = fixtures[fixtures[:, COLOUR] == colour]
        looks = [alike[alike[:, LOOK] == look] for look in np.unique(alike[:, LOOK])]
        rarity = 1.0 if alike[:, AREA].sum() <= max(4 * area, 60) else 0.5
        rarity *= 1.5 if colour == mover else rival
        hints = [rarity * _fit(blobs[0], lead) for blobs in looks]
        whole = float(np.mean(hints)) / len(looks) ** 0.5
        yield (
            cover(mover, colour),
            whole * (1.5 if len(alike) == pieces > 1 else len(alike) ** -0.25),
        )
        if colour != mover:
            yield collect(mover, colour), whole * (0.9 if 1 < len(alike) <= 12 else 0.3)
        for blobs, hint in zip(looks, hints, strict=True) if 1 < len(looks) <= 8 else ():
            yield cover(mover, colour, int(blobs[0, LOOK])), 0.8 * hint / len(blobs) ** 0.5


def _fit(blob: Ints, lead: Ints) -> float:
    """1 for a copy of the mover, nearly as much for a frame that would hold it."""
    size, own = (b[[RIGHT, BOTTOM]] - b[[LEFT, TOP]] for b in (blob, lead))
    if blob[AREA] == lead[AREA] > 1:
        return 1.0
    if (size - own == 2).all() and blob[AREA] + lead[AREA] <= size.prod():
        return 0.9
    return 0.6 if lead[AREA] / 3 <= size.prod() <= 6 * lead[AREA] else 0.3
