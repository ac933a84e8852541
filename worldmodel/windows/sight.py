"""Which cells of a window are in sight. Views here are stacks of (height, width) values."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from ..grids import Ints, Mask


class Vantage(NamedTuple):
    """Where the viewer stands in its window, and what it cannot see through.

    Sight spreads from the pivot through clear cells to their eight neighbours. Where the window
    reaches further in one direction than in the opposite, it never spreads backwards.
    """

    pivot: tuple[int, int]
    unseen: int
    """The value of a hidden cell."""
    opaque: frozenset[int] = frozenset()

    def _spread(self, views: Ints) -> Mask:
        """(1, 3, 3): the neighbours to which sight spreads."""
        spread = np.ones((1, 3, 3), bool)
        for axis in (1, 2):
            before = self.pivot[axis - 1]
            after = views.shape[axis] - 1 - before
            if abs(before - after) > 1:
                np.moveaxis(spread, axis, 0)[0 if before < after else 2] = False
        return spread

    def in_sight(self, views: Ints) -> Mask:
        """The cells that sight reaches. It passes through unknown ones."""
        if not self.opaque:
            return np.ones(views.shape, bool)
        source, spread = np.zeros(views.shape, bool), self._spread(views)
        source[:, *self.pivot] = True
        is_clear = source | ~np.isin(views, [*self.opaque])
        is_lit = ndimage.binary_propagation(source, spread, is_clear)
        return np.asarray(ndimage.binary_dilation(is_lit, spread), bool)

    def errors(self, views: Ints) -> int:
        """How many cells of some real views are in sight and hidden, or the other way round."""
        return int(np.count_nonzero(self.in_sight(views) == (views == self.unseen)))

    def revised(self, views: Ints) -> "Vantage":
        """The same, with any more opaque values that explain what some real views hide."""
        is_hidden = views == self.unseen
        borders = ndimage.binary_dilation(is_hidden, self._spread(views)[:, ::-1, ::-1])
        borders[:, *self.pivot] = False
        suspects = {*views[borders & ~is_hidden].tolist()} - self.opaque
        if not suspects:
            return self
        best = self._replace(opaque=self.opaque | suspects)
        for value in sorted(suspects):
            cleared = best._replace(opaque=best.opaque - {value})
            best = min(best, cleared, key=lambda vantage: vantage.errors(views))
        return best
