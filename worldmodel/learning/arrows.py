"""Learns which key points which way, from what moves first after each."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping
from itertools import permutations

import numpy as np
from scipy.optimize import linear_sum_assignment

PRIOR_SUPPORT = 0.6
USUAL, KNOWN = 0.5, 0.3
"""A key points a way only if more than this share of some kind's moves after it go that way. Less
will do for the way that it was said to point, since other things may go against it."""


CONTRAST, MOST_IDLE = 1.5, 16
"""Once a key has been pressed so often, it is no longer guessed to be an arrow. Its move has to be
so many times as common as after the other keys."""
SCATTER, FEWEST_SHUNNED = 0.2, 3
FEWEST_DRIVEN = 8
"""A key that alone has moved some kind so often, and several ways, is no arrow for any kind."""


class Arrows:
    """Counts, for each key, how often a thing of each kind has at once moved each way."""

    def __init__(self, prior: Mapping[int, int]) -> None:
        self._prior, self._presses = dict(prior), Counter[int]()
        self._moves = defaultdict[Hashable, Counter[tuple[int, int]]](Counter)

    def count(self, key: int, moves: Iterable[tuple[Hashable, int]]) -> None:
        """Note a step, with the kind and the way of each of its first moves."""
        self._presses[key] += 1
        for kind, way in {*moves}:
            self._moves[kind][key, way] += 1

    def ways(self) -> dict[int, int]:
        """The way that each arrow points. A key points where some kind goes more often after it
        than after the others, and no two keys point the same way."""
        if not self._moves:
            return self._prior
        keys = sorted({*self._presses, *self._prior})
        presses = np.array([self._presses[key] for key in keys])[:, None].clip(1)
        tables = self._moves.values()
        moves = np.array([[[t[key, way] for way in range(4)] for key in keys] for t in tables])
        elsewhere = (moves.sum(1, keepdims=True) - moves) / (presses.sum() - presses + 1)
        is_usual = moves > USUAL * moves.sum(axis=2, keepdims=True)
        for key, way in self._prior.items():
            row = moves[:, keys.index(key)]
            is_usual[:, keys.index(key), way] |= row[:, way] > KNOWN * row.sum(axis=1)
        is_usual &= (moves / presses > CONTRAST * elsewhere) | (presses < MOST_IDLE)
        is_driven = _is_driven(moves)
        is_usual &= ~is_driven & ((is_driven * moves).sum(axis=(0, 2)) < FEWEST_DRIVEN)[:, None]
        support = (is_usual * (moves / presses - elsewhere) * np.sqrt(presses)).max(axis=0).clip(0)
        support += _slipping(moves, elsewhere * presses)
        for key, way in self._prior.items():
            support[keys.index(key), way] += PRIOR_SUPPORT
        chosen = zip(*linear_sum_assignment(support, maximize=True), strict=True)
        ways = {keys[row]: int(way) for row, way in chosen if support[row, way]}
        return {
            key: way
            for key, way in _with_guesses(ways).items()
            if key in ways or self._presses[key] < MOST_IDLE or self._only_slips(key, way)
        }

    def _only_slips(self, key: int, way: int) -> bool:
        """Whether things have gone to both sides of a way after a key, and never against it. So
        they do on ice, where a wall is ahead."""
        gone = {other for moves in self._moves.values() for own, other in moves if own == key}
        return gone - {way} == {(way + 1) % 4, (way + 3) % 4}


def _is_driven(moves: np.ndarray) -> np.ndarray:
    """(kinds, 1, 1): whether one key alone moves a kind, and moves it several ways."""
    is_alone = (moves.any(axis=2).sum(axis=1) == 1) & (moves.shape[1] > 2)
    return (is_alone & (moves.any(axis=1).sum(axis=1) > 1))[:, None, None]


def _slipping(moves: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """(keys, ways): where a kind goes several ways after a key, as on ice, the key points away
    from the one that it never goes. Both arguments are (kinds, keys, ways)."""
    is_scattered = np.sort(moves)[..., -2, None] > SCATTER * moves.sum(axis=2, keepdims=True)
    missing = expected * (moves == 0) * is_scattered
    is_shunned = (missing >= FEWEST_SHUNNED) & (missing == missing.max(axis=2, keepdims=True))
    return np.roll((missing * is_shunned).max(axis=0), 2, axis=1)


def _with_guesses(ways: dict[int, int]) -> dict[int, int]:
    """Worlds number their arrows in a row, as a rule round the compass or in opposite pairs. The
    other keys follow the first such order that fits."""
    if not 0 < len(ways) < 4 or max(ways) - min(ways) > 3:
        return ways
    first = max(max(ways) - 3, 0)
    fitting = [o for o in permutations(range(4)) if all(o[k - first] == ways[k] for k in ways)]
    usual = [order for order in fitting if order[0] ^ 2 in order[1:3]] or fitting
    return dict(enumerate(usual[0], first))
