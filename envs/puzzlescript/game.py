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
"""A grid, (rows, columns, layers), of each object's number in its layer from 1, or 0 for none."""


class PlayableLevel(NamedTuple):
    """A level that can be played, as opposed to a message between levels."""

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
    """A game as the engine describes it. Its objects are in the order of their bits."""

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
        """Turn the engine's board, 32-bit words of bits column after column, into a grid."""
        bits = np.unpackbits(np.array(words, "<i4").view(np.uint8), bitorder="little")
        cells = bits.reshape(level.columns, level.rows, -1)[..., : len(self._values)]
        return (cells @ self._values).swapaxes(0, 1).astype(np.int16)

    def draw(self, grid: ArrayLike) -> NDArray[np.uint8]:
        """Draw any grid, with five pixels to a cell. A value that is no object is not drawn."""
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
        """What each bit adds to a cell, (bits, layers). Floats multiply faster than integers."""
        values = np.zeros((self.objects[-1].bit + 1, len(self.layers)), np.float32)
        for channel, layer in enumerate(self.layers):
            for value, thing in enumerate(layer, 1):
                values[thing.bit, channel] = value
        return values

    @cached_property
    def _sprites(self) -> list[NDArray[np.uint8]]:
        """The sprites of each layer in red, green, blue and opacity, (objects, 5, 5, 4)."""
        return [np.stack([_pixels(thing.sprite) for thing in layer]) for layer in self.layers]


def _pixels(sprite: list[list[str]]) -> NDArray[np.uint8]:
    """Return a sprite's pixels, (5, 5, 4). Like the engine, this stretches any other size."""
    pixels = np.array([[_rgba(colour) for colour in row] for row in sprite], np.uint8)
    nearest = np.arange(SPRITE_SIDE) * len(sprite) // SPRITE_SIDE
    return pixels[np.ix_(nearest, nearest)]


def _rgba(colour: str) -> NDArray[np.uint8]:
    code = "#0000" if colour.lower() == "transparent" else colour
    return np.array(getcolor(code, "RGBA"), np.uint8)
