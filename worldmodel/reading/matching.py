"""Finds where known sprites show in a picture, in front of a backdrop and of each other."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from ..boards.catalogue import CLEAR, LookRow
from ..boards.records import Rows
from ..compiled import inner, kernel
from ..grids import Ints, Mask

MOST_MATCHES = 2**14
FREE, HIDDEN = -1, -2
"""The owner of a pixel that no thing has taken, and of one that hides any thing."""


class Worksheet(NamedTuple):
    """A picture that is being explained."""

    picture: Ints
    is_wanted: Mask
    """The pixels that the backdrop does not explain."""
    owners: Ints
    looks: Rows[LookRow]
    pixels: Ints


@inner
def _fit(scene: Worksheet, number: int, top: int, left: int, most_wrong: int) -> tuple[int, int]:
    """How many wanted pixels a look explains in one place, and how many it gets wrong."""
    look, (height, width), gain, wrong = scene.looks[number], scene.picture.shape, 0, 0
    for y in range(max(top, 0), min(top + look.height, height)):
        for x in range(max(left, 0), min(left + look.width, width)):
            value = scene.pixels[look.start + (y - top) * look.width + x - left]
            if value != CLEAR and scene.owners[y, x] == FREE:
                if value == scene.picture[y, x]:
                    gain += scene.is_wanted[y, x]
                    continue
                wrong += 1
                if wrong > most_wrong:
                    return 0, wrong
    return gain, wrong


@kernel
def fit(scene: Worksheet, number: int, top: int, left: int) -> tuple[int, int]:
    """How many wanted pixels a look explains in one place, and how many it gets wrong."""
    return _fit(scene, number, top, left, scene.picture.size)


@kernel
def find(scene: Worksheet, trials: Ints, box: Ints, found: Ints) -> int:
    """List the rows (look, y, x, gain, wrong) that reach into a box, and count them. A trial is a
    look, the least gain, the most that may be wrong, and a lattice's pitch, top and left."""
    count = 0
    for trial in trials:
        look, pitch = scene.looks[trial[0]], trial[3]
        top, left = box[0] - look.height + 1, box[1] - look.width + 1
        for y in range(top + (trial[4] - top) % pitch, box[2], pitch):
            for x in range(left + (trial[5] - left) % pitch, box[3], pitch):
                gain, wrong = _fit(scene, trial[0], y, x, trial[2])
                if gain >= trial[1] and count < len(found):
                    row, count = found[count], count + 1
                    row[0], row[1], row[2], row[3], row[4] = trial[0], y, x, gain, wrong
    return count


@kernel
def claim(scene: Worksheet, number: int, top: int, left: int, owner: int, is_under: Mask) -> None:
    """Give a thing the free pixels that it explains, and note the owners that cover it."""
    look, (height, width) = scene.looks[number], scene.picture.shape
    for y in range(max(top, 0), min(top + look.height, height)):
        for x in range(max(left, 0), min(left + look.width, width)):
            value = scene.pixels[look.start + (y - top) * look.width + x - left]
            if value == scene.picture[y, x]:
                if scene.owners[y, x] < 0:
                    scene.owners[y, x], scene.is_wanted[y, x] = owner, False
            elif value != CLEAR and scene.owners[y, x] >= 0:
                is_under[scene.owners[y, x]] = True


def box_of(mask: Mask) -> Ints:
    """The top, left, bottom and right of what a mask holds."""
    ys, xs = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    return np.array([ys[0], xs[0], ys[-1] + 1, xs[-1] + 1])


def around(mask: Mask) -> Mask:
    """The pixels that share a side with a mask."""
    return np.asarray(ndimage.binary_dilation(mask), bool) & ~mask
