"""Wrong answers for a discrimination game: what other rules make of the same query."""

import numpy as np

from ..errors import InputError
from .episodes import Source
from .experience import Mixture
from .grids import PAD, Canvases
from .library import Library

MOST_DISTRACTORS = 63
TRIES = 8
"""How many rules are tried for each distractor."""
NEEDS_LIBRARY = "Distractors are other rules' answers to a query, and only a library has those."


def draw_distractors(
    source: Source,
    mixture: str | Mixture,
    queries: Canvases,
    targets: Canvases,
    count: int,
    rng: np.random.Generator,
) -> Canvases:
    """Draw wrong answers, (N, count, canvas, canvas).

    They differ from the query, the target and each other.

    Their rules come from `mixture`. Where those give too few such grids, the rest are all padding.
    """
    distractors = np.full((len(queries), count, *queries.shape[1:]), PAD, np.uint8)
    if not count:
        return distractors
    if not isinstance(source, Library):
        raise InputError(NEEDS_LIBRARY)
    rules = source.choose(mixture, rng, len(queries) * count * TRIES).reshape(len(queries), -1)
    for found, tried, query, target in zip(distractors, rules, queries, targets, strict=True):
        outputs, _ = source.machine.run(source.programs[tried], query[None], source.canvas)
        barred = {grid.tobytes() for grid in (query, target, found[0])}
        distinct = {grid.tobytes(): grid for grid in outputs[:, 0]}
        wrong = [grid for cells, grid in distinct.items() if cells not in barred][:count]
        found[: len(wrong)] = np.reshape(wrong, (-1, *query.shape))
    return distractors
