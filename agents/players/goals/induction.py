"""What a win teaches: the goals that the winning frames came nearer to than any frame before."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ..scenery import Scenery
from ..view import COLOUR, View
from .census import Census, contrast
from .errands import Errands
from .forms import collect, cover, sort
from .statement import Every, Goal

BELIEF = 2.0
GOOD_FIT = 0.15
KEPT = 3
MOST_COMPARED = 300
TOLERANCE = 0.2


def induce(
    beliefs: Mapping[Goal, float],
    hunches: Mapping[Goal, float],
    scenery: Scenery,
    earlier: Sequence[View],
    winning: Sequence[View],
) -> dict[Goal, float]:
    """The goals to believe from now on, with weights. `earlier` starts with the first view."""
    earlier = [earlier[0], *earlier[1:][-MOST_COMPARED:]]
    candidates = dict(hunches) | {
        goal: 2 * weight
        for goal, weight in beliefs.items()
        if not isinstance(goal, Census | Errands)
    }
    idle = {c for c in sort().colours(scenery) if not _fit(cover(c, c), scenery, earlier, winning)}
    if idle:
        candidates[sort(idle)] = 0.9 * candidates[sort()]
    scores = {
        goal: _fit(goal, scenery, earlier, winning) * max(weight, 0.1) ** 0.5
        for goal, weight in candidates.items()
    }
    best = sorted((goal for goal in scores if scores[goal]), key=lambda goal: -scores[goal])[:KEPT]
    # A goal that this level has not borne out may still hold on others.
    revised = {goal: weight / 2 for goal, weight in beliefs.items()}
    revised |= {goal: BELIEF * (scores[goal] / scores[best[0]]) ** 3 for goal in best}
    if best and isinstance(last := best[0], Every):
        errands = tuple(_errands(last, scenery, earlier, winning))
        if errands and last not in errands:
            revised |= {Errands(errands, last): BELIEF, last: BELIEF / 3}
    if winning and (census := contrast(earlier, winning[-1])) is not None:
        # A statement about entities gives no distance to follow, so it leads only when alone.
        alone = not best or scores[best[0]] < GOOD_FIT
        revised[census] = max(revised.get(census, 0), BELIEF / 2 if alone else BELIEF / 6)
    return revised


def _errands(
    last: Every, scenery: Scenery, earlier: Sequence[View], winning: Sequence[View]
) -> Iterator[Every]:
    """The things that were all gone some time before the win, which may have waited for that."""
    movers = [colour for colour in last.colours(scenery) if colour in scenery.leads]
    for colour in np.unique(scenery.first.blobs[scenery.fixed, COLOUR]).tolist():
        gone = [not view.areas[colour] for view in (*earlier, *winning)]
        taken = scenery.backdrop.taken[colour] and colour not in scenery.refills
        if gone[-1] and sum(gone[: len(earlier)]) > 1 and taken:
            yield from (collect(mover, colour) for mover in movers[:1])


def _fit(goal: Goal, scenery: Scenery, earlier: Sequence[View], winning: Sequence[View]) -> float:
    """0 if a frame that did not win came nearer to the goal; up to 1 if the win met it fully."""
    if not winning or (measure := goal.measure(scenery)) is None:
        return 0.0
    won, start = min(map(measure, winning)), measure(earlier[0])
    ties = 0
    for view in reversed(earlier):
        distance = measure(view)
        if distance < won - TOLERANCE:
            return 0.0
        ties += distance < won + TOLERANCE
    if start < won + TOLERANCE:
        return 0.0
    return (1 - max(won, 0) / start) ** 2 / (1 + ties) ** 0.5
