"""The board's attributes, such as an inventory: small integers that lie beside its grid.

They are drawn under the board, below a row of padding, so that whatever takes a grid sees them.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from ..spaces import Entry, Grid, UnplayableError, bounds_of, entry_in, is_integer, with_entry

MOST_ATTRIBUTES = 64
MOST_VALUES = 1024
HIGHEST_PADDING = 2**30


def size_of(space: spaces.Space[Any]) -> int:
    """How many numbers a space holds."""
    return int(np.prod(space.shape or ()))


def is_small(space: spaces.Space[Any]) -> bool:
    """Whether an entry holds integers of a narrow enough range to be attributes."""
    low, high = bounds_of(space)
    return is_integer(space) and high - low < MOST_VALUES


def title_of(entry: Entry) -> str:
    """An entry's keys in words."""
    return " ".join(map(str, entry))


class Attributes:
    """Draws a board's attributes as cells.

    Each value of each attribute gets a number of its own, above the board's `highest`.
    """

    def __init__(self, entries: Mapping[Entry, spaces.Space[Any]], highest: int) -> None:
        self._entries = entries
        self._titles = [
            title_of(entry) + (f"[{place}]" if size_of(space) > 1 else "")
            for entry, space in entries.items()
            for place in range(size_of(space))
        ]
        limits = [bounds_of(space) for space in entries.values() for _ in range(size_of(space))]
        self._lows, self._highs = np.array(limits).T
        self.padding = min(highest + 1, HIGHEST_PADDING)
        self.highest = int(self._codes(self._highs).max())

    def _codes(self, values: Grid) -> Grid:
        count = len(self._titles)
        return self.padding + 1 + (values - self._lows) * count + np.arange(count)

    def rows(self, width: int) -> int:
        """Return how many rows the attributes take under a board of this width."""
        return 1 + -(-len(self._titles) // width)

    def drawn(self, observation: Any, width: int) -> Grid:
        """Draw an observation's attributes as cells, (rows, width)."""
        parts = [np.ravel(entry_in(observation, entry)) for entry in self._entries]
        values = np.concatenate(parts).astype(np.int64)
        if len(values) != len(self._lows) or (values != values.clip(self._lows, self._highs)).any():
            raise UnplayableError(
                f"The environment gave {values.tolist()} for {', '.join(self._titles)}, which its "
                "observation space does not allow."
            )
        drawn = np.full((self.rows(width), width), self.padding)
        drawn[1:].flat[: len(values)] = self._codes(values)
        return drawn

    def name(self, code: int) -> str:
        """The attribute and the value that a number stands for."""
        if code == self.padding:
            return "padding"
        steps, place = divmod(code - self.padding - 1, len(self._titles))
        return f"{self._titles[place]} {self._lows[place] + steps}"

    def put_back(self, drawn: Grid, observation: Any) -> Any:
        """Return an observation with the attributes that some drawn rows show."""
        codes = drawn[1:].ravel()[: len(self._titles)].astype(np.int64)
        steps = (codes - self.padding - 1) // len(self._titles)
        values = (self._lows + steps).clip(self._lows, self._highs)
        for entry, space in self._entries.items():
            own, values = np.split(values, [size_of(space)])
            value = own.astype(space.dtype).reshape(space.shape or ())
            scalar = isinstance(space, spaces.Discrete)
            observation = with_entry(observation, entry, value[()] if scalar else value)
        return observation
