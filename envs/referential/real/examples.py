"""Episodes made of stored examples."""

from collections.abc import Sequence

import numpy as np

from ..episodes import Episodes, Indices
from ..generator import Disguises
from ..grids import COLOURS, PAD, Canvases, Demonstration, pad


def stack(pairs: Sequence[Demonstration], canvas: int) -> Canvases:
    """Stack each example's input and output, as (E, 2, canvas, canvas)."""
    return pad([grid for pair in pairs for grid in pair], canvas).reshape(-1, 2, canvas, canvas)


def pick(count: int, query: int, pairs: int, rng: np.random.Generator) -> Indices:
    """Pick `pairs` of `count` examples, ending with `query`.

    The others repeat if they are too few.
    """
    others = rng.choice(count - 1, min(count, pairs) - 1, replace=False)
    others += others >= query
    return np.append(np.resize(others, pairs - 1), query)


def assemble(
    examples: Sequence[Canvases],
    rules: Indices,
    shape: tuple[int, int],
    rng: np.random.Generator,
    augment: bool,
) -> Episodes:
    """Build episodes from the examples of each, of which the last is the query.

    `shape` is the pairs of an episode and the canvas. Demonstrations past k - 1 are absent.
    """
    pairs, canvas = shape
    grids = np.full((2, len(rules), pairs, canvas, canvas), PAD, np.uint8)
    for n, chosen in enumerate(examples):
        grids[:, n, : len(chosen) - 1] = chosen[:-1].swapaxes(0, 1)
        grids[:, n, -1] = chosen[-1]
    inputs, outputs = grids
    if augment:
        disguises = Disguises.draw(rng, len(rules), COLOURS - 1, augment)
        inputs, outputs = disguises.apply(inputs), disguises.apply(outputs)
    return Episodes(inputs, outputs, np.asarray(rules, np.int64))
