"""The `patch` baseline: remember what became of the pixel at the centre of each window."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from ...envs.arc3.actions import CLICK, SIDE, Action
from ...envs.arc3.steps import COLOURS, Frame

type Keys = NDArray[np.uint64]
type ColourSets = NDArray[np.uint16]
"""Each value has one bit for each colour in its set."""

RADII = (1, 3, 5, 8, 16)
MARGIN = max(RADII)
OFF_BOARD = COLOURS


class PatchMemory:
    """Each pixel follows the largest window around it that has only ever had one outcome."""

    def __init__(self) -> None:
        self._tables: defaultdict[int, OutcomeTable] = defaultdict(OutcomeTable)
        self._hash = WindowHash()
        self._frame: Frame = np.zeros((SIDE, SIDE), np.uint8)

    def reset(self, frame: Frame) -> None:
        self._frame = np.array(frame, np.uint8)

    def predict(self, action: Action) -> Frame:
        guess = self._frame.copy()
        for seen in self._tables[action[0]].outcomes(self._hash.keys(self._frame, action)):
            usable = np.bitwise_count(seen) == 1
            guess[usable] = np.bitwise_count(seen[usable] - 1)
        return guess

    def learn(self, action: Action, frame: Frame) -> None:
        keys = self._hash.keys(self._frame, action)
        self.reset(frame)
        colours = np.left_shift(1, self._frame, dtype=np.uint16)
        self._tables[action[0]].add(keys.ravel(), np.tile(colours.ravel(), len(RADII)))


class WindowHash:
    """64-bit polynomial hashes of all of a frame's windows at once, from a summed-area table."""

    def __init__(self) -> None:
        codes = np.random.default_rng(0).bit_generator.random_raw
        self._colours = codes(COLOURS + 1)
        self._radii = codes(len(RADII))
        self._offsets = codes((2 * MARGIN + 1, 2 * MARGIN + 1))
        bases = [int(base) | 3 for base in codes(2)]
        self._weights = _powers(bases, range(-MARGIN, SIDE + MARGIN))
        self._inverses = _powers(bases, range(0, -SIDE, -1))

    def keys(self, frame: Frame, action: Action) -> Keys:
        """(radii, 64, 64): each window's key, with the click's offset if the click is inside it."""
        weighted = self._colours[np.pad(frame, MARGIN, constant_values=OFF_BOARD)] * self._weights
        sums = np.pad(weighted.cumsum(0).cumsum(1), (1, 0))
        keys = np.empty((len(RADII), SIDE, SIDE), np.uint64)
        for layer, radius, salt in zip(keys, RADII, self._radii, strict=True):
            low = slice(MARGIN - radius, MARGIN - radius + SIDE)
            high = slice(MARGIN + radius + 1, MARGIN + radius + 1 + SIDE)
            window = sums[high, high] - sums[low, high] - sums[high, low] + sums[low, low]
            layer[:] = window * self._inverses + salt
            if action[0] == CLICK:
                xs, ys = (np.flatnonzero(abs(np.arange(SIDE) - at) <= radius) for at in action[1:])
                offsets = np.ix_(ys - action[2] + MARGIN, xs - action[1] + MARGIN)
                layer[np.ix_(ys, xs)] += self._offsets[offsets]
        return keys


def _powers(bases: list[int], exponents: range) -> Keys:
    rows, columns = ([pow(base, exponent, 2**64) for exponent in exponents] for base in bases)
    return np.outer(np.array(rows, np.uint64), np.array(columns, np.uint64))


class OutcomeTable:
    """The colours seen for each key, in sorted runs that halve in length, so adding stays cheap."""

    def __init__(self) -> None:
        self._runs: list[tuple[Keys, ColourSets]] = []

    def outcomes(self, keys: Keys) -> ColourSets:
        """The colours seen for each key, in the shape of `keys`."""
        distinct, places = np.unique(keys, return_inverse=True)
        seen = np.zeros(len(distinct), np.uint16)
        for known, colours in self._runs:
            nearest = np.searchsorted(known[:-1], distinct)
            seen |= colours[nearest] * (known[nearest] == distinct)
        return seen[places]

    def add(self, keys: Keys, colours: ColourSets) -> None:
        news = colours & ~self.outcomes(keys) != 0
        if not news.any():
            return
        keys, colours = keys[news], colours[news]
        while self._runs and len(self._runs[-1][0]) < 2 * len(keys):
            older_keys, older_colours = self._runs.pop()
            keys, colours = np.append(older_keys, keys), np.append(older_colours, colours)
        distinct, places = np.unique(keys, return_inverse=True)
        merged = np.zeros(len(distinct), np.uint16)
        np.bitwise_or.at(merged, places, colours)
        self._runs.append((distinct, merged))
