"""The constants that a law can store, beside small numbers: sets, pictures and tables."""

from typing import NamedTuple

from ..grids import Vector, members
from ..perception.sprites import CLEAR, Sprite
from ..table import WORD, WORDS, pack

NODE_BITS = 4
PIXEL_BITS = 4
SPRITE_BITS = 8
"""What naming a stored sprite costs. Its pixels are paid for once in a theory."""


def number_bits(value: int) -> int:
    """2·⌊log2(|value| + 1)⌋ + 2."""
    return 2 * (abs(value) + 1).bit_length()


def sprite_bits(sprite: Sprite) -> int:
    """The cost of storing a sprite's size and pixels."""
    pixels = int((sprite.grid != CLEAR).sum())
    return number_bits(sprite.width) + number_bits(sprite.height) + PIXEL_BITS * pixels


def words_of(mask: int) -> list[int]:
    """A set's bit mask, a word at a time."""
    return [mask >> WORD * word & (1 << WORD) - 1 for word in range(WORDS)]


class Colours(NamedTuple):
    """A set of colours, as `grids.set_of` gives it."""

    mask: int


class ColourMap(NamedTuple):
    """Which colour follows which."""

    pairs: tuple[tuple[int, int], ...]


class Currents(NamedTuple):
    """The colours of ground that carry a thing, each with its way, or (0, 0) for onward."""

    pairs: tuple[tuple[int, Vector], ...]


class LookMap(NamedTuple):
    """Which picture follows which. A turned picture is followed by one that is turned alike."""

    pairs: tuple[tuple[Sprite, Sprite], ...]


class Rings(NamedTuple):
    """Rounds of places, each a box of this many pixels. Each hands its picture to the next."""

    width: int
    height: int
    rounds: tuple[tuple[Vector, ...], ...]


type Stored = Sprite | Colours | ColourMap | Currents | LookMap | Rings
STORED = (Sprite, Colours, ColourMap, Currents, LookMap, Rings)

WIDTH, HEIGHT, IN_CELLS, GRID = range(4)
"""The layout of a compiled sprite."""


def _look_entries(table: LookMap) -> list[int]:
    """A count of pairs, where each of their sprites lies, and then the sprites."""
    sprites = sprites_in(table)
    code, pool, places = [len(table.pairs)], [], {}
    for sprite in sprites:
        if sprite not in places:
            places[sprite] = 1 + len(sprites) + len(pool)
            pool += code_of(sprite)
        code.append(places[sprite])
    return code + pool


def code_of(value: Stored) -> list[int]:
    """A constant as compiled words read it."""
    match value:
        case Sprite(width, height, _, in_cells):
            return [width, height, in_cells, *value.grid.ravel().tolist()]
        case Colours(mask):
            return words_of(mask)
        case ColourMap(pairs):
            return [len(pairs), *(colour for pair in pairs for colour in pair)]
        case Currents(pairs):
            return [len(pairs), *(n for colour, way in pairs for n in (colour, pack(*way)))]
        case LookMap():
            return _look_entries(value)
        case Rings(width, height, rounds):
            steps = [(*ring[i - 1], *ring[i]) for ring in rounds for i in range(len(ring))]
            return [width, height, len(steps), *(number for step in steps for number in step)]


def sprites_in(value: object) -> list[Sprite]:
    """The sprites that a constant names."""
    if isinstance(value, LookMap):
        return [sprite for pair in value.pairs for sprite in pair]
    return [value] if isinstance(value, Sprite) else []


def bits_of(value: Stored | int) -> int:
    """A constant's description length, without the pixels of its sprites."""
    match value:
        case int():
            numbers = [value]
        case Colours(mask):
            numbers = members(mask)
        case ColourMap(pairs):
            numbers = [colour for pair in pairs for colour in pair]
        case Currents(pairs):
            numbers = [n for colour, way in pairs for n in (colour, *way)]
        case Rings(width, height, rounds):
            numbers = [width, height, *(n for ring in rounds for place in ring for n in place)]
        case _:
            numbers = []
    return sum(map(number_bits, numbers)) + SPRITE_BITS * len(sprites_in(value))
