"""Where a thing that has to reach a site is lost, found by imagining it alone with the avatar."""

from collections import defaultdict
from collections.abc import Sequence

from ...worldmodel.goals.features import Features
from ...worldmodel.goals.sites import COLOUR
from ...worldmodel.grids import Action, Ints
from .imagination import Imagination, Node

type Stand = tuple[int, ...]
"""A row of `Features.movers`: a mover's box and colours."""


def loads_of(features: Features) -> list[Stand]:
    """The movers other than the avatar."""
    return [row for row in map(tuple, features.movers.tolist()) if row[:4] != features.avatar]


def dead_ends(
    imagination: Imagination, start: Node, keys: Sequence[Action], sites: Ints, effort: float
) -> set[Stand]:
    """The stands from which a load reaches no site. None are given if a load may be spare, or if
    the effort does not cover all the stands."""
    loads, end = loads_of(start.features), imagination.effort + effort
    if not 1 < len(loads) <= len(sites):
        return set()
    queue = [imagination.without(start, [*({*loads} - {load})]) for load in loads]
    seen, sources = {*queue}, defaultdict[Stand, set[Stand]](set)
    for node in queue:
        if imagination.effort > end:
            return set()
        for target in {imagination.step(node, key).target for key in keys}:
            for stand in loads_of(target.features):
                sources[stand].update(loads_of(node.features))
            if target not in seen:
                seen.add(target)
                queue.append(target)
    alive = [stand for stand in sources if _is_housed(stand, sites)]
    for stand in alive:
        alive += sources[stand] - {*alive}
    return sources.keys() - alive if {*loads} <= {*alive} else set()


def _is_housed(stand: Stand, sites: Ints) -> bool:
    x, y = stand[0] + stand[2] // 2, stand[1] + stand[3] // 2
    return any(0 <= x - u < w and 0 <= y - v < h for u, v, w, h in sites[:, :COLOUR].tolist())
