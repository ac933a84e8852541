"""Split one layer into entities: blobs of one colour, and groups that may be single things."""

from typing import NamedTuple

import numpy as np

from ..compiled import inner, kernel
from ..frames import COLOUR_COUNT, SIDE, Ints, Mask
from . import columns as c

MOST_BLOBS = 200
"""A layer with more keeps its largest, so that noise costs no more than a busy board."""

CLUSTER_AREAS = (12, 48, 300)
"""Touching blobs up to each of these areas form a group."""

WIDEST_GROUP = 32
WIDEST_CONTAINER = 16
FINGERPRINT_MASK = (1 << 20) - 1


class Entities(NamedTuple):
    """Rows (n, COLUMN_COUNT) and the pool (m, 3) of (dx, dy, colour) that they point into."""

    rows: Ints
    cells: Ints


THE_BOARD = Entities(np.zeros((1, c.COLUMN_COUNT), np.int32), np.empty((0, 3), np.int8))
"""Row 0 of every table."""
THE_BOARD.rows[0, [c.WIDTH, c.HEIGHT]] = SIDE


@kernel
def label(keys: Ints, diagonal: bool) -> tuple[Ints, int]:
    """Number the connected regions of equal key. Negative keys get the label -1."""
    height, width = keys.shape
    labels = np.full((height, width), -1, np.int32)
    stack = np.empty((height * width, 2), np.int32)
    count = 0
    for top in range(height):
        for left in range(width):
            key = keys[top, left]
            if key < 0 or labels[top, left] >= 0:
                continue
            labels[top, left] = count
            stack[0, 0], stack[0, 1] = top, left
            size = 1
            while size:
                size -= 1
                y, x = stack[size, 0], stack[size, 1]
                for v in range(max(y - 1, 0), min(y + 2, height)):
                    reach = 1 if diagonal or v == y else 0
                    for u in range(max(x - reach, 0), min(x + reach + 1, width)):
                        if labels[v, u] < 0 and keys[v, u] == key:
                            labels[v, u] = count
                            stack[size, 0], stack[size, 1] = v, u
                            size += 1
            count += 1
    return labels, count


def label_mask(mask: Mask, diagonal: bool) -> tuple[Ints, int]:
    """Number the connected regions of a mask. All else gets the label -1."""
    return label(mask.view(np.int8) - np.int8(1), diagonal)


@inner
def mix(value: int) -> int:
    """Scramble a small number, so that sums of the results seldom collide."""
    value = (value + 1) * 0x2C1B3C6D & 0xFFFFFFFF
    value = (value ^ value >> 15) * 0x297A2D39 & 0xFFFFFFFF
    return value ^ value >> 14


@inner
def _measure(labels: Ints, count: int) -> Ints:
    rows = np.zeros((count, c.COLUMN_COUNT), np.int32)
    for y in range(labels.shape[0]):
        for x in range(labels.shape[1]):
            i = labels[y, x]
            if i < 0:
                continue
            if rows[i, c.AREA] == 0:
                rows[i, c.X], rows[i, c.Y] = x, y
            right = max(rows[i, c.X] + rows[i, c.WIDTH], x + 1)
            rows[i, c.X] = min(rows[i, c.X], x)
            rows[i, c.WIDTH] = right - rows[i, c.X]
            rows[i, c.HEIGHT] = y + 1 - rows[i, c.Y]
            rows[i, c.AREA] += 1
    for i in range(1, count):
        rows[i, c.START] = rows[i - 1, c.START] + rows[i - 1, c.AREA]
    return rows


@kernel
def describe(grid: Ints, labels: Ints, count: int, kind: int) -> tuple[Ints, Ints]:
    """The rows and cells of the labelled regions."""
    rows = _measure(labels, count)
    cells = np.empty((labels.size, 3), np.int8)
    filled = np.zeros(count, np.int32)
    histograms = np.zeros((count, COLOUR_COUNT), np.int32)
    total = 0
    for y in range(labels.shape[0]):
        for x in range(labels.shape[1]):
            i = labels[y, x]
            if i < 0:
                continue
            dx, dy, colour = x - rows[i, c.X], y - rows[i, c.Y], grid[y, x]
            at = rows[i, c.START] + filled[i]
            cells[at, 0], cells[at, 1], cells[at, 2] = dx, dy, colour
            filled[i] += 1
            total += 1
            histograms[i, colour] += 1
            if histograms[i, colour] > histograms[i, rows[i, c.COLOUR]]:
                rows[i, c.COLOUR] = colour
            place = mix(dy * 128 + dx)
            rows[i, c.KIND] = kind
            rows[i, c.COLOURS] |= 1 << colour
            rows[i, c.SHAPE] = (rows[i, c.SHAPE] + place) & FINGERPRINT_MASK
            rows[i, c.LOOK] = (rows[i, c.LOOK] + mix((place >> 8) + colour)) & FINGERPRINT_MASK
    return rows, cells[:total]


@kernel
def _containers(blobs: Ints) -> Ints:
    """For each blob, the tightest small blob whose box holds its box, or -1. One that holds
    others belongs to itself."""
    owner = np.full(len(blobs), -1, np.int32)
    boxes = np.full(len(blobs), WIDEST_CONTAINER**2 + 1, np.int32)
    for i in range(len(blobs)):
        x, y, width, height = blobs[i, c.X], blobs[i, c.Y], blobs[i, c.WIDTH], blobs[i, c.HEIGHT]
        if max(width, height) > WIDEST_CONTAINER or width * height == blobs[i, c.AREA]:
            continue
        for j in range(len(blobs)):
            across = x <= blobs[j, c.X] <= x + width - blobs[j, c.WIDTH]
            down = y <= blobs[j, c.Y] <= y + height - blobs[j, c.HEIGHT]
            if across and down and j != i and width * height < boxes[j]:
                owner[j], boxes[j] = i, width * height
    for i in owner.copy():
        if i >= 0:
            owner[i] = i
    return owner


@kernel
def _halves(blobs: Ints) -> Ints:
    """For each blob, the first of two that make a small square between them, or -1."""
    owner = np.full(len(blobs), -1, np.int32)
    for i in range(len(blobs)):
        for j in range(i + 1, len(blobs)):
            left, top = min(blobs[i, c.X], blobs[j, c.X]), min(blobs[i, c.Y], blobs[j, c.Y])
            right = max(blobs[i, c.X] + blobs[i, c.WIDTH], blobs[j, c.X] + blobs[j, c.WIDTH])
            bottom = max(blobs[i, c.Y] + blobs[i, c.HEIGHT], blobs[j, c.Y] + blobs[j, c.HEIGHT])
            side, area = right - left, blobs[i, c.AREA] + blobs[j, c.AREA]
            square = side == bottom - top <= WIDEST_CONTAINER and area == side * side
            if square and owner[i] < 0 and owner[j] < 0:
                owner[i] = owner[j] = i
    return owner


def join(layers: list[Entities]) -> Entities:
    """One table of all the given entities."""
    rows = np.concatenate([layer.rows for layer in layers])
    first = offset = 0
    for layer in layers:
        if offset:
            rows[first : first + len(layer.rows), c.START] += offset
        first, offset = first + len(layer.rows), offset + len(layer.cells)
    return Entities(rows, np.concatenate([layer.cells for layer in layers]))


def _without_repeats(rows: Ints, known: Ints) -> Ints:
    seen = set(map(tuple, known[:, : c.AREA + 1].tolist()))
    keep = []
    for index, box in enumerate(map(tuple, rows[:, : c.AREA + 1].tolist())):
        if box not in seen and box[c.AREA] and max(box[c.WIDTH], box[c.HEIGHT]) <= WIDEST_GROUP:
            seen.add(box)
            keep.append(index)
    return rows[keep]


def segment_backdrop(grid: Ints) -> Entities:
    """The blobs of an int8 grid, then every way of grouping them that gives something new."""
    labels, count = label(grid, False)
    blobs = Entities(*describe(grid, labels, count, c.BLOB))
    if count > MOST_BLOBS:
        largest = np.argsort(-blobs.rows[:, c.AREA], kind="stable")[:MOST_BLOBS]
        return Entities(blobs.rows[np.sort(largest)], blobs.cells)
    areas = blobs.rows[:, c.AREA].take(labels)
    groupings = [(owners(blobs.rows).take(labels), count) for owners in (_containers, _halves)]
    groupings += [label_mask(areas <= most, True) for most in CLUSTER_AREAS]
    groups = join([Entities(*describe(grid, *grouping, c.GROUP)) for grouping in groupings])
    return join([blobs, Entities(_without_repeats(groups.rows, blobs.rows), groups.cells)])


def segment_sprite(grid: Ints) -> Entities:
    """A mover's int8 grid, transparent where negative, as a whole and then as parts."""
    whole = Entities(*describe(grid, np.where(grid < 0, -1, 0).astype(np.int32), 1, c.MOVER))
    labels, count = label(grid, False)
    if not 1 < count <= WIDEST_GROUP:
        return whole
    return join([whole, Entities(*describe(grid, labels, count, c.PART))])
