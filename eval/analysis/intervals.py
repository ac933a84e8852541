"""The 95% intervals that an analysis's tables hold beside their shares, and its figures draw."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..statistics import share_interval

RESAMPLES = 2000
ENDS = ("_low", "_high")
"""The endings that turn a share's key into the keys of its interval."""


def with_interval(key: str, scores: ArrayLike, meanings: ArrayLike) -> dict[str, Any]:
    """The mean of (episodes,) `scores`, and its bootstrap interval over their `meanings`.

    With one meaning, the ends are None.
    """
    _, *ends = share_interval(scores, meanings, np.random.default_rng(0), RESAMPLES)
    row = {key + name: None if np.isnan(end) else end for name, end in zip(ENDS, ends, strict=True)}
    return {key: float(np.mean(np.asarray(scores))), **row}


def without_intervals[T](row: dict[str, T]) -> dict[str, T]:
    return {key: value for key, value in row.items() if not key.endswith(ENDS)}
