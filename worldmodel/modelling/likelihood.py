"""The probability that a theory gives to a grid.

Its laws give each of their outcomes a probability. Some of that is held back for the case that the
theory is wrong, and is spread over all other grids, with most for those that differ least.
"""

from bisect import bisect
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from ..grids import VALUES, Ints

BANDS = (0.1, 0.25, 0.26, 0.6, 0.8, 0.9, 0.99)
"""They part the confidences that steps may have. An untried situation has a band of its own."""
MEMORY = 0.98
"""What is left of a band's record after each further step in it."""
PRIOR_STEPS, LEAST_DOUBT = 1.0, 0.001
FURTHER_MISS = 0.75
"""If a grid is wrong in so many cells, it is wrong in more with this probability."""


class Reliability(NamedTuple):
    """How often the theory has allowed what happened, in the steps of each band of confidence."""

    bands: tuple[tuple[float, float], ...] = ((0.0, 0.0),) * (len(BANDS) + 1)
    """The recent steps of each band, and how many of them went wrong."""

    def after(self, confidence: float, was_allowed: bool) -> "Reliability":
        """The record with one more step."""
        band = bisect(BANDS, confidence)
        steps, wrong = self.bands[band]
        new = MEMORY * steps + 1, MEMORY * wrong + (not was_allowed)
        return Reliability((*self.bands[:band], new, *self.bands[band + 1 :]))

    def doubt(self, confidence: float) -> float:
        """The probability that the theory does not allow the next step."""
        steps, wrong = self.bands[bisect(BANDS, confidence)]
        doubt = (wrong + PRIOR_STEPS * (1 - confidence)) / (steps + PRIOR_STEPS)
        return min(max(doubt, LEAST_DOUBT), 1 - LEAST_DOUBT)


def log_closeness(expected: Ints, frame: Ints, doubt: float) -> float:
    """The logarithm of the probability of a frame, where another was expected. Both are values."""
    wrong = frame[frame != expected]
    if not (count := len(wrong)):
        return float(np.log1p(-doubt))
    number = np.log(1 - FURTHER_MISS) + (count - 1) * np.log(FURTHER_MISS)
    places = gammaln(count + 1) + gammaln(frame.size - count + 1) - gammaln(frame.size + 1)
    shown = np.unique(expected)
    values = np.log(np.isin(wrong, shown) / (2 * len(shown)) + 1 / (2 * VALUES)).sum()
    return float(np.log(doubt) + number + places + values)
