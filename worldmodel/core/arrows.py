"""Learns which key points which way, from what moves first after each."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import permutations

import numpy as np
from scipy.optimize import linear_sum_assignment

from .language import MOST_KEYS, NO_WAY
from .tape import Numbers


class Arrows:
    """Counts, for each key, how often a thing of each kind has at once moved each way."""

    def __init__(self) -> None:
        self._presses = Counter[int]()
        self._moves = defaultdict[int, Counter[tuple[int, int]]](Counter)

    def count(self, key: int, moves: Iterable[tuple[int, int]]) -> None:
        """Note a step, with the kind and the way of each of its first moves."""
        self._presses[key] += 1
        for kind, way in {*moves}:
            self._moves[kind][key, way] += 1

    def ways(self) -> Numbers:
        """(keys,): the way that each key points. A key points where some kind goes more often
        after it than after the others, and no two keys point the same way."""
        ways, keys = np.full(MOST_KEYS, NO_WAY), sorted(self._presses)
        if not self._moves:
            return ways
        presses = np.array([self._presses[key] for key in keys])[:, None]
        tables = self._moves.values()
        moves = np.array([[[t[key, way] for way in range(4)] for key in keys] for t in tables])
        elsewhere = (moves.sum(1, keepdims=True) - moves) / (presses.sum() - presses + 1)
        support = ((moves / presses - elsewhere) * np.sqrt(presses)).max(axis=0).clip(0)
        for row, way in zip(*linear_sum_assignment(support, maximize=True), strict=True):
            if support[row, way]:
                ways[keys[row]] = way
        _guess_the_rest(ways)
        return ways


def _guess_the_rest(ways: Numbers) -> None:
    """Worlds number their arrows in a row, as a rule round the compass or in opposite pairs. A key
    gets the way that it has in at least half of the orders that fit."""
    known = np.flatnonzero(ways != NO_WAY)
    if not 0 < len(known) < 4 or np.ptp(known) > 3:
        return
    first = max(int(known.max()) - 3, 0)
    fitting = [o for o in permutations(range(4)) if all(o[k - first] == ways[k] for k in known)]
    usual = [order for order in fitting if order[0] ^ 2 in order[1:3]] or fitting
    for key, options in enumerate(zip(*usual, strict=True), first):
        ((way, count),) = Counter(options).most_common(1)
        if 2 * count >= len(options):
            ways[key] = way
