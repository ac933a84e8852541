"""The kinds of thing that goals and experiments speak of on one level, each with its bit."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from ..boards.board import LOOK, X, Y, centres_of
from ..boards.catalogue import LARGEST_THING, Catalogue
from ..grids import Ints, Mask
from ..language.laws import Test
from ..language.words import NONE, Attribute
from ..running.tape import Numbers
from ..worlds.state import State
from .kit import EDGE, EMPTY, FIRST_KIND, HUES, KIND, MOST_KINDS, REST, UNKNOWN

SPARE_BITS = 10
"""So many bits are left for the kinds that a level has yet to show."""
RARITY_SCALE, MOST_RARE, COMMON = 1.6, 40, 0.05
"""A kind's rarity is the scale over the root of its count. Past the most, it is common."""
LESSER = 0.3
"""The factor for a kind that goes by a cell's later channels, such as its tint or its state."""
WANTED = 0.6
"""The least rarity of a kind that the likeliest goal names."""


class KindBits:
    """A kind is a test of the language, such as "anything red" or "a crate"."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue, self._names = catalogue, dict[Test, int]()
        self._of_looks: dict[int, list[Test]] = {}
        self._hues, self.grown = np.zeros(2, np.int64), set[Test]()
        """The kinds that have appeared in the course of a level."""

    def begin_level(self, first: State, board: Mask, wanted: Iterable[Test]) -> None:
        """Give out the bits anew: to what is `wanted`, to the rarest things, and to known kinds."""
        self._board = board
        """The pixels that are no display's. The patches of a display are of no kind."""
        things, known = first.reading.board.things, [*self._names]
        self.counts = self.count(first)
        """How many things of each kind the level began with."""
        self._extents = self._cells_covered(first)
        places = len(np.unique(things[:, [Y, X]], axis=0)) if self.catalogue.is_layered else 0
        self._ground = {
            kind for kind, count in self.counts.items() if count == places > MOST_RARE / 4
        }
        self.tests: list[Test] = []
        self.seen = {*self.counts}
        """The kinds that the level has shown."""
        self._bits, self._table = dict[Test, int](), np.zeros(0, np.int64)
        by_rarity = sorted(self.counts, key=lambda kind: (is_layer(kind), self.counts[kind]))
        for kind in (*wanted, *by_rarity, *reversed(known)):
            if kind not in self._ground and FIRST_KIND + len(self.tests) < MOST_KINDS - SPARE_BITS:
                self.bit(kind)

    def _census(self, state: State) -> Counter[int]:
        """How many things of each look a state has."""
        backdrop, things = state.reading.board
        census = Counter[int](things[:, LOOK].tolist())
        if not self.catalogue.is_layered:
            patches = backdrop.patches
            if not state.level.is_map:
                patches = patches[self._board[*centres_of(self.catalogue.rows, patches).T]]
            census.update(patches[:, LOOK].tolist())
        return census

    def _cells_covered(self, state: State) -> Counter[Test]:
        """For each kind of patch on a board that has no cells: how many it would fill."""
        extents, backdrop = Counter[Test](), state.reading.board.backdrop
        if not backdrop.lattice.pitch:
            for look in backdrop.patches[:, LOOK].tolist():
                cells = int(self.catalogue.rows["area"][look]) // step_of(state) ** 2
                extents.update(dict.fromkeys(self.of_look(look), cells))
        return extents

    def hues(self) -> Numbers:
        """The colours of each look, as bits. Scenery has none."""
        catalogue = self.catalogue
        new = [
            sum({1 << catalogue.value(colour) % HUES for colour in picture.colours})
            * (picture.size[0] * picture.size[1] <= 2 * LARGEST_THING)
            for _, picture in catalogue.looks[len(self._hues) :]
        ]
        if new:
            self._hues = np.concatenate([self._hues, np.array(new, np.int64)])
        return self._hues

    def count(self, state: State) -> Counter[Test]:
        """How many things of each kind a state has."""
        counts = Counter[Test]()
        for look, count in self._census(state).items():
            for kind in self.of_look(look):
                counts[kind] += count
        return counts

    def take_census(self, first: State) -> None:
        """Count a level's first state again, since it is read anew or more of it has been seen."""
        self._first_looks, self.counts = self._census(first), self.count(first)
        self._extents = self._cells_covered(first)
        for kind in self.counts:
            if kind not in self.seen:
                self.seen.add(kind)
                self.bit(kind)

    def count_apart(self, subject: Test, other: Test) -> tuple[int, int]:
        """How many things of two kinds the level began with. One that is of both counts as the
        other. If the kinds are one, its patches are the subjects and its sprites the others."""
        counts = [0, 0]
        for look, count in self._first_looks.items():
            own = self.of_look(look)
            if subject == other and subject in own:
                counts[int(self.catalogue.rows["layer"][look] > 0)] += count
            elif other in own or subject in own:
                counts[other in own] += count
        return counts[0], counts[1]

    def take_in(self, kinds: Iterable[Test]) -> None:
        """Give bits to any of a state's kinds that have newly appeared."""
        for kind in kinds:
            if kind not in self.seen:
                self.seen.add(kind)
                self.grown.add(kind)
                self.bit(kind)

    def of_look(self, look: int) -> list[Test]:
        """The kinds of a look, the most telling first."""
        if look not in self._of_looks:
            catalogue, row = self.catalogue, self.catalogue.rows[look]
            attributes = [*range(Attribute.CHANNEL, row["attribute_count"])]
            if catalogue.is_layered:
                attributes.append(Attribute.LAYER)
            elif not catalogue.channels:
                attributes += Attribute.COLOUR, Attribute.MARK
            elif row["area"] == 1:
                attributes.append(Attribute.KIND)
            codes = ((int(each), int(row["attributes"][each])) for each in attributes)
            self._of_looks[look] = [
                (each, frozenset([catalogue.meaning(each, code)]))
                for each, code in codes
                if code != NONE
            ]
        return self._of_looks[look]

    def telling(self, look: int) -> list[Test]:
        """The kinds of a look that say what it is, and not only its layer, tint or state."""
        return self.of_look(look)[: 1 if self.catalogue.channels else 2]

    def bit(self, kind: Test) -> int:
        """A kind's bit. If none is left, that is the one for nothing."""
        if kind not in self._bits and FIRST_KIND + len(self.tests) < MOST_KINDS:
            self._names.setdefault(kind, FIRST_KIND + len(self._names))
            self._bits[kind], self._table = FIRST_KIND + len(self.tests), self._table[:0]
            self.tests.append(kind)
        return self._bits.get(kind, EMPTY)

    def mask(self, kinds: Iterable[Test]) -> int:
        """The bits of those of some kinds that have any."""
        return sum(1 << self._bits[kind] for kind in {*kinds} if kind in self._bits)

    def among(self, mask: int) -> list[Test]:
        """The kinds of a mask."""
        return [kind for bit, kind in enumerate(self.tests, FIRST_KIND) if mask >> bit & 1]

    def has(self, kind: Test, looks: Ints | slice) -> np.ndarray:
        """Whether each of some looks is of a kind."""
        attribute, values = kind
        found = self.catalogue.rows["attributes"][looks, attribute]
        codes = [self.catalogue.code(attribute, value) for value in values]
        return found == codes[0] if len(codes) == 1 else np.isin(found, codes)

    def table(self, unknown: int | None) -> Numbers:
        """The bits of each look. Those of the value `unknown` are cells that a map lacks."""
        if (done := len(self._table)) < len(self.catalogue.looks):
            looks = slice(done, len(self.catalogue.looks))
            table = np.zeros(looks.stop - done, np.int64)
            for kind, bit in self._bits.items():
                table[self.has(kind, looks)] |= 1 << bit
            table[table == 0] = 1 << REST
            for kind in self._ground - self._bits.keys():
                table[self.has(kind, looks) & (not is_layer(kind))] = 0
            table[self.catalogue.rows["ink"][looks] == unknown] = 1 << UNKNOWN
            self._table = np.concatenate([self._table, table])
            self._table[:2] = 1 << EDGE, 0
        return self._table

    def rows(self, wanted: Iterable[Test]) -> Any:
        """What compiled code knows of each bit."""
        rows, wanted = np.zeros(FIRST_KIND + len(self.tests), KIND), {*wanted}
        rows["name"] = [*range(FIRST_KIND), *map(self._names.get, self.tests)]
        rarities = (max(self._rarity(kind), WANTED * (kind in wanted)) for kind in self.tests)
        rows["rarity"] = [*[COMMON] * FIRST_KIND, *rarities]
        return rows

    def _rarity(self, kind: Test) -> float:
        if is_layer(kind):
            return 0.0
        count = max(self.counts[kind], self._extents[kind])
        rarity = COMMON if count > MOST_RARE else min(1.0, RARITY_SCALE / max(count, 1) ** 0.5)
        return LESSER * rarity if self.is_lesser(kind) else rarity

    def is_lesser(self, kind: Test) -> bool:
        """Whether a kind goes by a cell's later channels."""
        is_whole = self.catalogue.is_layered or not self.catalogue.channels
        return not is_whole and kind[0] != Attribute.CHANNEL


def is_layer(kind: Test) -> bool:
    """Whether a kind is all the things of one layer."""
    return kind[0] == Attribute.LAYER


def step_of(state: State) -> int:
    """The usual length of a move on a state's board, in pixels."""
    guess = state.level.lattice.pitch if state.level.is_coarse else max(state.level.shape) // 16
    return max(state.setting.step or guess, 1)
