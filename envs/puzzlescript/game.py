"""A compiled game: its levels and objects, and how its boards become grids and pictures."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL.ImageColor import getcolor

SPRITE_SIDE = 5
NOTHING = "nothing"
"""The name of the value 0, in every layer."""

type Grid = NDArray[np.int16]
"""(rows, columns, layers): each object's number in its layer, counted from 1, or 0."""


class PlayableLevel(NamedTuple):
    """A playable level."""

    entry: int
    """Its place in the game's LEVELS section, where messages count too."""
    rows: int
    columns: int


class GameObject(NamedTuple):
    """An entry of the game's OBJECTS section."""

    name: str
    bit: int
    """The bit that stands for it in a cell of the engine's board."""
    layer: int
    sprite: list[list[str]]
    """Rows of colours. Each is a hexadecimal code or `transparent`."""


@dataclass(frozen=True)
class CompiledGame:
    """What the engine says of a game. Its objects are in the order of their bits."""

    levels: tuple[PlayableLevel, ...]
    objects: tuple[GameObject, ...]
    background: str
    takes_action: bool
    """Whether it has an action key. A game drops that key by `noaction`."""

    @cached_property
    def layers(self) -> list[list[GameObject]]:
        """The objects of each collision layer that has any, from the bottom up."""
        numbers = sorted({thing.layer for thing in self.objects})
        return [[thing for thing in self.objects if thing.layer == number] for number in numbers]

    def grid(self, words: ArrayLike, level: PlayableLevel) -> Grid:
        """The grid of an engine's board, which is 32-bit words of bits, column after column."""
        bits = np.unpackbits(np.array(words, "<i4").view(np.uint8), bitorder="little")
        cells = bits.reshape(level.columns, level.rows, -1)[..., : len(self._values)]
        return (cells @ self._values).swapaxes(0, 1).astype(np.int16)

    def draw(self, grid: ArrayLike) -> NDArray[np.uint8]:
        """A picture of any grid, five pixels to a cell. A value that is no object is not drawn."""
        cells = np.asarray(grid, np.int64)
        rows, columns, _ = cells.shape
        tiles = np.zeros((rows, columns, SPRITE_SIDE, SPRITE_SIDE, 3)) + _rgba(self.background)[:3]
        for values, sprites in zip(np.moveaxis(cells, 2, 0), self._sprites, strict=True):
            drawn = (values > 0) & (values <= len(sprites))
            colours, opacity = np.split(sprites[values[drawn] - 1], [3], axis=-1)
            tiles[drawn] += (colours - tiles[drawn]) * (opacity / 255)
        picture = tiles.swapaxes(1, 2).reshape(rows * SPRITE_SIDE, columns * SPRITE_SIDE, 3)
        return picture.round().astype(np.uint8)

    @cached_property
    def _values(self) -> NDArray[np.float32]:
        """(bits, layers): what each bit adds to a cell. Floats multiply faster than integers."""
        values = np.zeros((self.objects[-1].bit + 1, len(self.layers)), np.float32)
        for channel, layer in enumerate(self.layers):
            for value, thing in enumerate(layer, 1):
                values[thing.bit, channel] = value
        return values

    @cached_property
    def _sprites(self) -> list[NDArray[np.uint8]]:
        """For each layer, (objects, 5, 5, 4): red, green, blue and opacity."""
        return [np.stack([_pixels(thing.sprite) for thing in layer]) for layer in self.layers]


def _pixels(sprite: list[list[str]]) -> NDArray[np.uint8]:
    """(5, 5, 4). The engine only warns of a sprite of another size, and stretches it."""
    pixels = np.array([[_rgba(colour) for colour in row] for row in sprite], np.uint8)
    nearest = np.arange(SPRITE_SIDE) * len(sprite) // SPRITE_SIDE
    return pixels[np.ix_(nearest, nearest)]


def _rgba(colour: str) -> NDArray[np.uint8]:
    code = "#0000" if colour.lower() == "transparent" else colour
    return np.array(getcolor(code, "RGBA"), np.uint8)
