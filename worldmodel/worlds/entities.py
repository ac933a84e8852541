"""Lists what stands out on a board, for players and for people."""

import zlib
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np
from scipy import ndimage

from ..boards.board import HEADING, Backdrop, Board
from ..boards.catalogue import CLEAR, Catalogue
from ..grids import Ints, Mask

MOST_BLOBS, FEW_BLOBS = 300, 8
"""On a backdrop with more, the smallest are left out, except those of a colour that has few."""

type Kind = Literal["blob", "mover", "part"]


class Entity(NamedTuple):
    """Something on a board, with its box.

    Its `kind` is `blob` for a region of one value in the backdrop, `mover` for a thing that stands
    on the backdrop, and `part` for one value of a mover that has several.
    """

    x: int
    y: int
    width: int
    height: int
    area: int
    colour: int
    """Its commonest value."""
    colours: int
    """All its values, as a bit mask."""
    look: int
    """A number that equal pictures share."""
    shape: int
    """A number that equal outlines share."""
    kind: Kind


def entities_of(board: Board, catalogue: Catalogue) -> tuple[Entity, ...]:
    """A board's blobs, and then each of its things with its parts."""
    found = [] if catalogue.is_layered else [*_blobs(board.backdrop)]
    figures: dict[int, list[Entity]] = {}
    for look, y, x in board.things[:, :HEADING].tolist():
        if look not in figures:
            figures[look] = [*_figure(catalogue.image(look))]
        found += (part._replace(x=part.x + x, y=part.y + y) for part in figures[look])
    return tuple(found)


def _plain(own: Mask, x: int, y: int, colour: int, kind: Kind) -> Entity:
    shape = zlib.crc32(own.tobytes(), own.shape[1])
    area, look = int(np.count_nonzero(own)), zlib.crc32(colour.to_bytes(2), shape)
    return Entity(x, y, own.shape[1], own.shape[0], area, colour, 1 << colour, look, shape, kind)


def _figure(image: Ints) -> Iterator[Entity]:
    """A look as a mover with its corner at (0, 0), and any parts."""
    areas = np.bincount(image[image != CLEAR])
    colours: list[int] = np.flatnonzero(areas).tolist()
    whole = _plain(image != CLEAR, 0, 0, int(areas.argmax()), "mover")
    if len(colours) == 1:
        yield whole
        return
    look = zlib.crc32(image.tobytes(), whole.shape)
    yield whole._replace(colours=sum(1 << colour for colour in colours), look=look)
    for colour in colours:
        ys, xs = np.nonzero(image == colour)
        own = image[ys.min() : ys.max() + 1, xs.min() : xs.max() + 1] == colour
        yield _plain(own, int(xs.min()), int(ys.min()), colour, "part")


@lru_cache(maxsize=16)
def _blobs(backdrop: Backdrop) -> tuple[Entity, ...]:
    pixels = backdrop.pixels
    # Between each two pixels goes one that joins them if they are alike.
    joints = np.zeros([2 * side - 1 for side in pixels.shape], bool)
    joints[::2, ::2] = True
    joints[1::2, ::2], joints[::2, 1::2] = (
        pixels[1:] == pixels[:-1],
        pixels[:, 1:] == pixels[:, :-1],
    )
    labels = np.zeros(joints.shape, np.int32)
    ndimage.label(joints, output=labels)
    labels = labels[::2, ::2]
    areas, smallest, found = np.bincount(labels.ravel()), 1, []
    while np.count_nonzero(areas >= smallest) > MOST_BLOBS:
        smallest *= 2
    colours = np.zeros(len(areas), int)
    colours[labels] = pixels
    is_kept = (areas >= smallest) | (np.bincount(colours)[colours] <= FEW_BLOBS)
    for label, box in enumerate(ndimage.find_objects(labels), 1):
        if is_kept[label]:
            own, colour = labels[box] == label, int(colours[label])
            found.append(_plain(own, box[1].start, box[0].start, colour, "blob"))
    return tuple(found)
