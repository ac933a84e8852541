"""Where a thing that has to reach a site is lost, found by imagining it alone with the avatar."""

from collections import defaultdict
from collections.abc import Sequence

from ...worldmodel.goals.features import Features
from ...worldmodel.goals.sites import COLOUR
from ...worldmodel.grids import Action, Ints
from .imagination import Imagination, Node

type Placement = tuple[int, ...]
"""A row of `Features.movers`: a mover's box and colours."""


def loads_of(features: Features) -> list[Placement]:
    """The movers other than the avatar."""
    return [row for row in map(tuple, features.movers.tolist()) if row[:4] != features.avatar]


def dead_ends(
    imagination: Imagination, start: Node, keys: Sequence[Action], sites: Ints, effort: float
) -> set[Placement]:
    """The placements from which a load reaches no site. None are given if a load may be spare, or
    if the effort does not cover all the placements."""
    loads, end = loads_of(start.features), imagination.effort + effort
    if not 1 < len(loads) <= len(sites):
        return set()
    queue = [imagination.without(start, [*({*loads} - {load})]) for load in loads]
    seen, sources = {*queue}, defaultdict[Placement, set[Placement]](set)
    for node in queue:
        if imagination.effort > end:
            return set()
        for target in {imagination.step(node, key).target for key in keys}:
            for placement in loads_of(target.features):
                sources[placement].update(loads_of(node.features))
            if target not in seen:
                seen.add(target)
                queue.append(target)
    alive = [placement for placement in sources if _is_housed(placement, sites)]
    for placement in alive:
        alive += sources[placement] - {*alive}
    return sources.keys() - alive if {*loads} <= {*alive} else set()


def _is_housed(placement: Placement, sites: Ints) -> bool:
    x, y = placement[0] + placement[2] // 2, placement[1] + placement[3] // 2
    return any(0 <= x - u < w and 0 <= y - v < h for u, v, w, h in sites[:, :COLOUR].tolist())
