"""The `patch` baseline: remember what became of the pixel at the centre of each window."""

from collections import defaultdict
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ...envs.arc3.actions import CLICK, SIDE, Action
from ...worldmodel.boards.catalogue import Catalogue
from ...worldmodel.cells import as_grid, check_channels, narrowed
from ...worldmodel.grids import VALUES, Frame

type Keys = NDArray[np.uint64]
type Outcomes = NDArray[np.uint16]
"""What followed each key: 0 if it is new, one more than its only outcome, or `MIXED`."""

RADII = (1, 3, 5, 8, 16)
MARGIN = max(RADII)
OFF_BOARD = VALUES
MIXED = 2**16 - 1


class PatchMemory:
    """A world model that remembers what became of the pixel at the centre of each window.

    Each pixel follows the largest window around it that has only ever had one outcome.
    """

    def __init__(self) -> None:
        self._tables: defaultdict[int, OutcomeTable] = defaultdict(OutcomeTable)
        self._frame: Frame = np.zeros((SIDE, SIDE), np.uint16)
        self._catalogue: Catalogue | None = None
        self._dtype: DTypeLike = np.uint8

    def reset(self, frame: ArrayLike) -> None:
        grid = as_grid(frame)
        channels = grid.shape[2] if grid.ndim == 3 else 0
        self._catalogue = self._catalogue or Catalogue(channels, is_layered=False)
        check_channels(grid, self._catalogue.channels)
        self._dtype, self._frame = grid.dtype, self._catalogue.values(grid).astype(np.uint16)

    def _recall(self, action: Action | int) -> tuple["OutcomeTable", Keys]:
        key, *place = np.ravel(action).tolist()
        click = place if key == CLICK else []
        return self._tables[key], _hash_for(*self._frame.shape).keys(self._frame, click)

    def predict(self, action: Action | int) -> NDArray[Any]:
        guess, (table, keys) = self._frame.copy(), self._recall(action)
        for seen in table.outcomes(keys):
            usable = (seen > 0) & (seen < MIXED)
            guess[usable] = seen[usable] - 1
        return narrowed(self._catalogue.grid(guess) if self._catalogue else guess, self._dtype)

    def learn(self, action: Action | int, frame: ArrayLike) -> None:
        table, keys = self._recall(action)
        self.reset(frame)
        table.add(keys.ravel(), np.tile(self._frame.ravel() + np.uint16(1), len(RADII)))


class WindowHash:
    """Hashes all of a frame's windows at once, to 64 bits, with a summed-area table."""

    def __init__(self, height: int, width: int) -> None:
        codes = np.random.default_rng(0).bit_generator.random_raw
        self._colours = codes(VALUES + 1)
        self._radii = codes(len(RADII))
        self._offsets = codes((2 * MARGIN + 1, 2 * MARGIN + 1))
        bases = [int(base) | 3 for base in codes(2)]
        self._weights = _powers(bases, [range(-MARGIN, n + MARGIN) for n in (height, width)])
        self._inverses = _powers(bases, [range(0, -n, -1) for n in (height, width)])

    def keys(self, frame: Frame, click: list[int]) -> Keys:
        """Return each window's key, as (radii, height, width). It includes any click inside it."""
        padded = np.pad(frame.astype(np.int16), MARGIN, constant_values=OFF_BOARD)
        sums = np.pad((self._colours[padded] * self._weights).cumsum(0).cumsum(1), (1, 0))
        keys, (height, width) = np.empty((len(RADII), *frame.shape), np.uint64), frame.shape
        for k, (radius, salt) in enumerate(zip(RADII, self._radii, strict=True)):
            starts = MARGIN - radius, MARGIN + radius + 1
            top, bottom = (slice(start, start + height) for start in starts)
            left, right = (slice(start, start + width) for start in starts)
            window = sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]
            keys[k] = window * self._inverses + salt
            if click:
                x, y = click
                xs = np.flatnonzero(abs(np.arange(width) - x) <= radius)
                ys = np.flatnonzero(abs(np.arange(height) - y) <= radius)
                offsets = self._offsets[np.ix_(ys - y + MARGIN, xs - x + MARGIN)]
                keys[k, ys[:, None], xs] += offsets
        return keys


_hash_for = lru_cache(maxsize=8)(WindowHash)


def _powers(bases: list[int], exponents: list[range]) -> Keys:
    pairs = zip(bases, exponents, strict=True)
    rows, columns = ([pow(base, n, 2**64) for n in numbers] for base, numbers in pairs)
    return np.outer(np.array(rows, np.uint64), np.array(columns, np.uint64))


def _merged(a: Outcomes, b: Outcomes) -> Outcomes:
    return np.where((a == b) | (a == 0) | (b == 0), a | b, np.uint16(MIXED))


class OutcomeTable:
    """A table from keys to outcomes, in sorted runs that halve in length, so adding is cheap."""

    def __init__(self) -> None:
        self._runs: list[tuple[Keys, Outcomes]] = []

    def outcomes(self, keys: Keys) -> Outcomes:
        """Look up the outcomes of keys, and return them in the shape of `keys`."""
        distinct, places = np.unique(keys, return_inverse=True)
        seen = np.zeros(len(distinct), np.uint16)
        for known, colours in self._runs:
            nearest = np.searchsorted(known[:-1], distinct)
            seen = _merged(seen, colours[nearest] * (known[nearest] == distinct))
        return seen[places]

    def add(self, keys: Keys, colours: Outcomes) -> None:
        known = self.outcomes(keys)
        news = _merged(known, colours) != known
        if not news.any():
            return
        keys, colours = keys[news], colours[news]
        while self._runs and len(self._runs[-1][0]) < 2 * len(keys):
            older_keys, older_colours = self._runs.pop()
            keys, colours = np.append(older_keys, keys), np.append(older_colours, colours)
        distinct, places = np.unique(keys, return_inverse=True)
        merged = np.zeros(len(distinct), np.uint16)
        merged[places] = colours
        merged[places[merged[places] != colours]] = MIXED
        self._runs.append((distinct, merged))
