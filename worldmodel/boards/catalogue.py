"""Numbers the cells and the looks of a world as they appear, for compiled code to read."""

import zlib
from collections.abc import Hashable
from typing import Any, Self

import numpy as np

from ..cells import Cell
from ..grids import BYTE, MOST_CHANNELS, VALUES, Ints
from ..language.laws import EDGE_LAYER
from ..language.pictures import Look, Picture, kind_of, shape_of, symmetries
from ..language.words import BOARD_LAYER, MINE, NONE, Attribute
from .records import Rows, dtype_of, with_room

CLEAR = -1
EDGE, BOARD = 0, 1
"""The looks of what lies beyond the board, and of the board itself."""
LARGEST_THING = 600
"""A look of more pixels is scenery, which has no shape and sees nothing around it."""


class LookRow:
    """What compiled code knows of a look."""

    layer: int
    height: int
    width: int
    area: int
    start: int
    """Where its pixels begin."""
    ink: int
    """Its commonest value."""
    rank: int
    """A digest of its picture, by which things are sorted."""
    turn: int
    """How many quarter turns it is from its kind's own picture, or -1 if it is too symmetric."""
    attribute_count: int
    attributes: Rows[int]


LOOK = dtype_of(LookRow, attributes=Attribute.CHANNEL + MOST_CHANNELS)


class Catalogue:
    """Only ever grows, so a number means the same to every model that shares it.

    A *value* is the number of a cell. In a plain grid, 0 to 255 are their own values. A map's
    `unknown` cell has no attributes, so that no law can speak of it.
    """

    def __init__(
        self, channels: int, is_layered: bool, unknown: Cell | None = None, is_stacked: bool = False
    ) -> None:
        self.channels, self.is_layered, self._unknown = channels, is_layered, unknown
        self.is_stacked = is_stacked
        self.cells: list[Cell] = [] if channels else [*range(BYTE)]
        self._values = {cell: value for value, cell in enumerate(self.cells)}
        self._table = np.zeros(0, np.int32)
        self.looks = [Look(layer, Picture.dot(0)) for layer in (EDGE_LAYER, BOARD_LAYER)]
        self._numbers: dict[Look, int] = {}
        self.pictures: list[Picture] = []
        """The kinds and the shapes, by their numbers."""
        self._pictures: dict[Picture, int] = {}
        self.rows: np.ndarray = np.zeros(64, LOOK)
        self.pixels, self._pixel_count = np.zeros(256, np.int32), 0
        for number, (layer, _) in enumerate(self.looks):
            row = self.rows[number]
            row["layer"], row["ink"], row["turn"], row["attributes"] = layer, CLEAR, -1, NONE
            row["attributes"][Attribute.LAYER], row["attribute_count"] = layer, Attribute.CHANNEL

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """Copies share their states, and so they have to share the numbers in those too."""
        return self

    def value(self, cell: Cell) -> int:
        """The number of a cell."""
        if cell not in self._values:
            if len(self.cells) == VALUES:
                raise ValueError(
                    f"A world has at most {VALUES:,} distinct cells. "
                    "Leave out any channel that counts or measures something."
                )
            self._values[cell] = len(self.cells)
            self.cells.append(cell)
        return self._values[cell]

    def values(self, grid: Ints) -> Ints:
        """A world's own grid as (height, width) values."""
        if not self.channels and grid.min() >= 0 and grid.max() < BYTE:
            return grid.astype(np.int16)
        flat = grid.reshape(-1, *grid.shape[2:]).tolist()
        cells = map(tuple, flat) if self.channels else flat
        return np.array([*map(self.value, cells)], np.int16).reshape(grid.shape[:2])

    def grid(self, values: Ints) -> Ints:
        """The inverse of `values`."""
        if len(self._table) < len(self.cells):
            self._table = np.array(self.cells, np.int32)
        return self._table[values]

    def picture(self, values: Ints) -> Picture:
        """The picture of some values."""
        return Picture.of(values, self.cells.__getitem__)

    def image(self, number: int) -> Ints:
        """(height, width): a look's values, which are `CLEAR` where it is."""
        _, height, width, _, start, *_ = self.rows[number].item()
        return self.pixels[start : start + height * width].reshape(height, width)

    def kind(self, number: int) -> Picture:
        """The kind of a look that is no scenery."""
        return kind_of(self.looks[number].picture)

    def code(self, attribute: int, value: Any) -> int:
        """A value of an attribute, as compiled code knows it."""
        if isinstance(value, Picture):
            if value not in self._pictures:
                self._pictures[value] = len(self.pictures)
                self.pictures.append(value)
            return self._pictures[value]
        is_cell = attribute in (Attribute.COLOUR, Attribute.MARK) and value != MINE
        return self.value(value) if is_cell else value

    def meaning(self, attribute: int, code: int) -> Hashable:
        """The inverse of `code`."""
        if code != MINE and attribute in (Attribute.KIND, Attribute.SHAPE):
            return self.pictures[code]
        is_cell = attribute in (Attribute.COLOUR, Attribute.MARK) and code != MINE
        return self.cells[code] if is_cell else code

    def number(self, look: Look) -> int:
        """The number of a look."""
        if (number := self._numbers.get(look)) is None:
            values = np.array([*map(self.value, look.picture.colours), CLEAR])[look.picture.marks]
            number = self._numbers[look] = len(self.looks)
            self.looks.append(look)
            start, self._pixel_count = self._pixel_count, self._pixel_count + values.size
            self.pixels = with_room(self.pixels, start, self._pixel_count)
            self.pixels[start : self._pixel_count] = values.ravel()
            self.rows = with_room(self.rows, number, number + 1)
            self.rows[number] = self._row(look, start)
        return number

    def _row(self, look: Look, start: int) -> tuple[Any, ...]:
        layer, picture = look
        areas = np.bincount(picture.marks.ravel() + 1)[1:]
        main, area, turn = picture.colours[areas.argmax()], int(areas.sum()), -1
        given: dict[int, Any] = {Attribute.ANY: 0}
        if area <= LARGEST_THING:
            given[Attribute.KIND] = kind_of(picture)
            turns = symmetries(picture)
            turn = -turns.index(min(turns[:4])) % 4 if turns[0] != turns[2] else -1
        if isinstance(main, tuple):
            own = 0 if self.is_stacked else layer - 1
            shown = [own][:layer] if self.is_layered else range(len(main))
            given |= {Attribute.CHANNEL + channel: main[channel] for channel in shown}
        else:
            given[Attribute.COLOUR] = main
        if len(areas) > 1:
            given[Attribute.MARK] = picture.colours[len(areas) - 1 - areas[::-1].argmin()]
        if 1 < area <= LARGEST_THING:
            given[Attribute.SHAPE] = shape_of(picture)
        if layer and not self.is_stacked:
            given[Attribute.LAYER] = layer
        elif not layer and (self.is_layered or main == self._unknown):
            given = {}
        attributes = np.full(LOOK["attributes"].shape, NONE)
        attributes[[*given]] = [self.code(*pair) for pair in given.items()]
        rank = zlib.crc32(picture.packed + repr((layer, picture.width, picture.colours)).encode())
        place = layer, *picture.size, area, start
        return *place, self.value(main), rank >> 1, turn, max(given, default=0) + 1, attributes
