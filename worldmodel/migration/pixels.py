"""Works out what older effects did to the pixels of the pictures that a theory names."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..boards.catalogue import CLEAR
from ..boards.cutting import regions
from ..cells import Cell
from ..grids import Ints
from ..language.pictures import Picture
from .nouns import Place

LEAST_DRAWN = 0.4
"""A drawing brings a sprite about if it has this share of the sprite's pixels, and none unlike."""


class Part(NamedTuple):
    """A picture that lies within another."""

    picture: Picture
    corner: Place


def _marks(*pictures: Picture) -> tuple[list[Ints], list[Cell]]:
    """Some pictures as numbers, which are places in one list of colours."""
    colours = [*dict.fromkeys(cell for picture in pictures for cell in picture.colours)]
    tables = (np.array([*map(colours.index, picture.colours), CLEAR]) for picture in pictures)
    return [table[each.marks] for table, each in zip(tables, pictures, strict=True)], colours


def area_of(picture: Picture) -> int:
    """How many pixels a picture has."""
    return int((picture.marks != CLEAR).sum())


def main_colour(picture: Picture) -> Cell:
    """A picture's commonest colour."""
    return picture.colours[np.bincount(picture.marks[picture.marks != CLEAR]).argmax()]


def parts_of(picture: Picture) -> list[Part]:
    """A picture's regions of one colour, the largest first."""
    owners, found = regions(picture.marks.astype(np.int32), False)
    parts = []
    for region in np.argsort(-found[:, 4], kind="stable"):
        top, left, bottom, right = found[region, :4].tolist()
        marks = np.where(owners == region, picture.marks, CLEAR)[top:bottom, left:right]
        parts.append(Part(Picture.of(marks, picture.colours.__getitem__), (top, left)))
    return parts


def colour_of(picture: Picture, colour: Cell | None) -> Picture:
    """What a picture has of one colour, or all of it if it has none."""
    if colour not in picture.colours:
        return picture
    is_own = picture.marks == picture.colours.index(colour)
    return Picture.of(np.where(is_own, 0, CLEAR), lambda _: colour)


def enclosed_parts(picture: Picture) -> list[Part]:
    """The regions that are whole patches wherever a picture shows, since they touch none of its
    sides."""
    return [
        part
        for part in parts_of(picture)
        if min(part.corner) > 0 and (np.add(part.corner, part.picture.size) < picture.size).all()
    ]


def rewritten(look: Picture, old: Picture, new: Picture) -> Picture:
    """A sprite's look, with `new` drawn on it wherever it shows its own share of `old`."""
    (own, pattern, drawn), colours = _marks(look, old, new)
    if pattern.shape != drawn.shape:
        return look
    height, width = pattern.shape
    canvas = np.pad(own, [(height, height), (width, width)], constant_values=CLEAR)
    windows = sliding_window_view(canvas.copy(), pattern.shape)
    may_be_ground = ~np.isin(pattern, own[own != CLEAR]) & (drawn == CLEAR)
    agrees = np.where(windows == CLEAR, may_be_ground, (windows == pattern) | (pattern == CLEAR))
    for y, x in np.argwhere(agrees.all(axis=(2, 3))):
        np.copyto(canvas[y : y + height, x : x + width], drawn, where=drawn != CLEAR)
    return Picture.of(canvas[height:-height, width:-width], colours.__getitem__)


def flooded(look: Picture, over: Cell) -> Picture:
    """A look whose other colours have grown by one pixel over one colour."""
    (own, dot), colours = _marks(look, Picture.dot(over))
    canvas, padded = own.copy(), np.pad(own, 1, constant_values=CLEAR)
    for beside in padded[1:-1, :-2], padded[1:-1, 2:], padded[:-2, 1:-1], padded[2:, 1:-1]:
        np.copyto(canvas, beside, where=(own == dot) & (beside != CLEAR) & (beside != dot))
    return Picture.of(canvas, colours.__getitem__)


def rim_of(picture: Picture, down: int, across: int) -> Picture:
    """What a picture loses if the sides of its box are drawn in by an offset."""
    marks, (height, width) = picture.marks.copy(), picture.size
    rows = slice(max(down, 0), max(height + down, 0))
    marks[rows, max(across, 0) : max(width + across, 0)] = CLEAR
    return Picture.of(marks, picture.colours.__getitem__)


def _places_of(look: Ints, drawing: Ints) -> Iterator[Place]:
    """The best place in a drawing at which it brings a look about, if there is any."""
    if look.shape[0] > drawing.shape[0] or look.shape[1] > drawing.shape[1]:
        return
    windows = sliding_window_view(drawing, look.shape)
    is_shared = (windows != CLEAR) & (look != CLEAR)
    shown = is_shared.sum(axis=(2, 3)) * ~(is_shared & (windows != look)).any(axis=(2, 3))
    if shown.max() >= LEAST_DRAWN * (look != CLEAR).sum():
        yield divmod(int(shown.argmax()), shown.shape[1])


def lifted(drawing: Picture, looks: Sequence[Picture]) -> tuple[Picture, list[Part]]:
    """Split a drawing into what is left for the backdrop, and the sprites that it shows."""
    (rest, *images), colours = _marks(drawing, *looks)
    parts = []
    for look, image in sorted(zip(looks, images, strict=True), key=lambda pair: -pair[1].size):
        for y, x in _places_of(image, rest):
            rest[y : y + image.shape[0], x : x + image.shape[1]][image != CLEAR] = CLEAR
            parts.append(Part(look, (y, x)))
    return Picture.of(rest, colours.__getitem__), parts


def wiped(rest: Picture, made: Part, looks: Sequence[Picture]) -> Part | None:
    """The look, with its place, that a drawing wipes out. It lay under all the `rest` of the
    drawing, which is of one colour, and otherwise only under the sprite that is `made`."""
    if len(rest.colours) != 1:
        return None
    is_rest, (y, x), (height, width) = rest.marks != CLEAR, made.corner, made.picture.size
    is_drawn = is_rest.copy()
    is_drawn[y : y + height, x : x + width] |= made.picture.marks != CLEAR
    for look in looks:
        is_own = look.marks != CLEAR
        if np.less_equal(look.size, rest.size).all():
            rests, drawn = (sliding_window_view(m, look.size) & is_own for m in (is_rest, is_drawn))
            fits = (rests.sum((2, 3)) == is_rest.sum()) & (drawn.sum((2, 3)) == is_own.sum())
            if fits.any():
                return Part(look, divmod(int(fits.argmax()), fits.shape[1]))
    return None
