"""Numbers the kinds of a world as they appear, so that a set of kinds is a few machine words."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from .language import ANY, EDGE, NOTHING, Kind

type Board = NDArray[np.int16]
"""(rows, columns, layers): the number of each thing's kind, and 0 for nothing."""
type Words = NDArray[np.uint64]
"""Sets of kinds, as bits along the last axis."""

MOST_KINDS = 1024


class Kinds:
    """The kinds that have been seen. The edge is number 0, and each layer's `ANY` comes next."""

    def __init__(self, layers: int) -> None:
        self.layers = layers
        self.listed = [EDGE, *(Kind(layer, ANY) for layer in range(layers))]
        self.numbers = {kind: number for number, kind in enumerate(self.listed)}
        self._index()

    @property
    def words(self) -> int:
        """How many words a set of kinds takes."""
        return -(-len(self.listed) // 64)

    def add(self, kinds: Iterable[Kind]) -> None:
        """Number those of some kinds that are new."""
        for kind in kinds:
            if kind not in self.numbers and kind.value != NOTHING:
                if len(self.listed) == MOST_KINDS:
                    raise ValueError(f"A world has at most {MOST_KINDS:,} kinds of thing.")
                self.numbers[kind] = len(self.listed)
                self.listed.append(kind)
        self._index()

    def _index(self) -> None:
        known = {Kind(layer, NOTHING): 0 for layer in range(self.layers)}
        known |= {kind: n for kind, n in self.numbers.items() if kind.value != ANY}
        codes = np.array([kind.value * self.layers + kind.layer for kind in known])
        order = codes.argsort()
        self._codes, self._by_code = codes[order], np.array([*known.values()], np.int16)[order]
        self._values = np.array(
            [NOTHING if kind.value == ANY else kind.value for kind in self.listed]
        )
        by_layer = ([k for k in self.listed if k.layer == layer] for layer in range(self.layers))
        self.of_layers: Words = np.array([self.bits(kinds) for kinds in by_layer])

    def read(self, grid: NDArray[np.integer]) -> Board:
        """A grid of (rows, columns, layers) as a board."""
        codes = grid.astype(np.int64) * self.layers + np.arange(self.layers)
        places = np.searchsorted(self._codes, codes).clip(max=len(self._codes) - 1)
        if len(new := codes[self._codes[places] != codes]):
            pairs = (divmod(code, self.layers) for code in np.unique(new).tolist())
            self.add(Kind(layer, value) for value, layer in pairs)
            places = np.searchsorted(self._codes, codes)
        return self._by_code[places]

    def write(self, board: Board) -> NDArray[np.integer]:
        """The inverse of `read`."""
        return self._values[board]

    def members(self, bits: Words) -> set[Kind]:
        """The inverse of `bits`, without the edge and the kinds that stand for whole layers."""
        numbers = np.flatnonzero(np.unpackbits(bits.view(np.uint8), bitorder="little"))
        return {self.listed[number] for number in numbers[numbers > self.layers]}

    def bits(self, members: Iterable[Kind] | Iterable[int]) -> Words:
        """(words,): a set of kinds, or of the numbers of facts."""
        total = sum(1 << (m if isinstance(m, int) else self.numbers[m]) for m in members)
        return np.frombuffer(total.to_bytes(8 * self.words, "little"), "<u8")
