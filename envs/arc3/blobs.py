"""The first step of the fixed perception, which finds the entity that owns each pixel."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ..caching import cached
from .actions import SIDE
from .steps import COLOURS, Frame

type Ints = NDArray[np.int64]

PIXELS = SIDE * SIDE
SMALLEST = 2
LARGEST = 0.2 * PIXELS
AREA, SUM_X, SUM_Y, LEFT, TOP, RIGHT, BOTTOM = range(7)
"""The columns of a table of regions. The right and bottom edges are exclusive."""


def segment(frame: Frame) -> tuple[Ints, Ints]:
    """Return each pixel's entity, or -1 for none, and the (entities, 7) table of their regions."""
    labels = np.full((SIDE, SIDE), -1)
    blobs = _measure(labels, _label(np.array(frame, dtype=np.int64, order="C"), labels))
    parents = _containers(labels, blobs)
    while not np.array_equal(parents, parents[parents]):
        parents = parents[parents]
    # Entities stand in the order of their first blobs, which settles ties in matching.
    order = {root: index for index, root in enumerate(dict.fromkeys(parents.tolist()))}
    owners = np.array([*(order[root] for root in parents.tolist()), -1])[labels]
    return owners, _measure(owners, len(order))


@cached(njit)
def _label(frame: Ints, labels: Ints) -> int:
    """Number the blobs that are kept, by colour and then by first pixel, and count them."""
    seen = np.zeros((SIDE, SIDE), np.int64)
    members = np.zeros(PIXELS, np.int64)
    count = 0
    for colour in range(COLOURS):
        for first in range(PIXELS):
            if (
                frame[first // SIDE, first % SIDE] == colour
                and not seen[first // SIDE, first % SIDE]
            ):
                area = _flood(frame, seen, members, first, True)
                if SMALLEST <= area <= LARGEST:
                    for i in range(area):
                        labels[members[i] // SIDE, members[i] % SIDE] = count
                    count += 1
    return count


@cached(njit, "int64(int64[:, ::1], int64[:, ::1], int64[::1], int64, boolean)")
def _flood(image: Ints, seen: Ints, members: Ints, first: int, diagonal: bool) -> int:
    """Mark the region of one value around the flat position `first`, and list it in `members`."""
    height, width = image.shape
    value = image[first // width, first % width]
    seen[first // width, first % width] = 1
    members[0] = first
    done, found = 0, 1
    while done < found:
        row, column = members[done] // width, members[done] % width
        done += 1
        for y in range(max(row - 1, 0), min(row + 2, height)):
            for x in range(max(column - 1, 0), min(column + 2, width)):
                if (
                    (diagonal or y == row or x == column)
                    and image[y, x] == value
                    and not seen[y, x]
                ):
                    seen[y, x] = 1
                    members[found] = y * width + x
                    found += 1
    return found


@cached(njit)
def _measure(labels: Ints, count: int) -> Ints:
    regions = np.zeros((count, 7), np.int64)
    for y in range(SIDE):
        for x in range(SIDE):
            if labels[y, x] < 0:
                continue
            region = regions[labels[y, x]]
            if not region[AREA]:
                region[LEFT], region[TOP] = x, y
            region[AREA] += 1
            region[SUM_X] += x
            region[SUM_Y] += y
            region[LEFT] = min(region[LEFT], x)
            region[RIGHT] = max(region[RIGHT], x + 1)
            region[BOTTOM] = y + 1
    return regions


def _containers(labels: Ints, blobs: Ints) -> Ints:
    """Return, for each blob, the container that it joins, or else the blob itself."""
    boxes = (blobs[:, RIGHT] - blobs[:, LEFT]) * (blobs[:, BOTTOM] - blobs[:, TOP])
    centres = np.rint(blobs[:, [SUM_X, SUM_Y]] / blobs[:, [AREA]]).astype(np.int64, order="C")
    parents = np.arange(len(blobs))
    _join(labels, blobs, boxes, centres, parents)
    return parents


@cached(njit)
def _join(labels: Ints, blobs: Ints, boxes: Ints, centres: Ints, parents: Ints) -> None:
    members = np.zeros((SIDE + 2) ** 2, np.int64)
    for container in range(len(blobs)):
        left, top = blobs[container, LEFT], blobs[container, TOP]
        width, height = blobs[container, RIGHT] - left, blobs[container, BOTTOM] - top
        # A margin of one pixel connects all that lies outside the shape with its holes filled.
        shape = np.zeros((height + 2, width + 2), np.int64)
        for y in range(height):
            for x in range(width):
                shape[y + 1, x + 1] = labels[top + y, left + x] == container
        outside = np.zeros((height + 2, width + 2), np.int64)
        if shape.size - _flood(shape, outside, members, 0, False) > LARGEST:
            continue
        for blob in range(len(blobs)):
            x, y = centres[blob, 0] - left, centres[blob, 1] - top
            held = 0 <= x < width and 0 <= y < height and not outside[y + 1, x + 1]
            tightest = parents[blob] == blob or boxes[container] < boxes[parents[blob]]
            if held and tightest and boxes[container] > boxes[blob]:
                parents[blob] = container
