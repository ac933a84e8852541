"""Compiled loops behind the terms that look at pixels and at other entities."""

import numpy as np

from .. import table as t
from ..compiled import inner, kernel
from ..frames import EDGE, SIDE, Ints
from ..perception import columns as c
from ..perception.segmentation import FINGERPRINT_MASK, mix
from ..table import Table

OFF_FRAME = 1 << EDGE


@inner
def _colour_bit(image: Ints, x: int, y: int) -> int:
    return 1 << image[y, x] if 0 <= x < SIDE and 0 <= y < SIDE else OFF_FRAME


@kernel
def footprint_colours(table: Table, rows: Ints, image: int) -> Ints:
    """The colours that one of the pictures has where each entity stands."""
    entities, cells, _, images = table
    found = np.zeros(len(rows), np.int32)
    for k in range(len(rows)):
        row = entities[rows[k]]
        if row[c.AREA] <= c.LARGEST_FIGURE:
            picture = images[row[c.STEP], image]
            for i in range(row[c.START], row[c.START] + row[c.AREA]):
                found[k] |= _colour_bit(picture, row[c.X] + cells[i, 0], row[c.Y] + cells[i, 1])
    return found


@kernel
def entered_colours(table: Table, rows: Ints, vectors: Ints, swept: bool) -> Ints:
    """The colours of the pixels that each entity would newly cover if displaced by its vector.

    With `swept`, also those that it would pass over on the way.
    """
    entities, cells, _, images = table
    found = np.zeros(len(rows), np.int32)
    owner = np.zeros((2 * SIDE, 2 * SIDE), np.int16)
    for k in range(len(rows)):
        row = entities[rows[k]]
        dx, dy, mark = vectors[k, 0], vectors[k, 1], k % 32000 + 1
        if row[c.AREA] > c.LARGEST_FIGURE or not (dx or dy):
            continue
        own = cells[row[c.START] : row[c.START] + row[c.AREA]]
        for i in range(len(own)):
            owner[own[i, 1], own[i, 0]] = mark
        picture, length = images[row[c.STEP], t.CANVAS], max(abs(dx), abs(dy))
        for part in range(1 if swept and length <= 16 else length, length + 1):
            across, down = dx * part // length, dy * part // length
            for i in range(len(own)):
                u, v = own[i, 0] + across, own[i, 1] + down
                if not (0 <= u < row[c.WIDTH] and 0 <= v < row[c.HEIGHT] and owner[v, u] == mark):
                    found[k] |= _colour_bit(picture, row[c.X] + u, row[c.Y] + v)
    return found


@kernel
def box_colours(table: Table, rows: Ints, left: int, top: int, right: int, bottom: int) -> Ints:
    """The colours in each entity's box grown by the given margins, outside the box itself."""
    found = np.zeros(len(rows), np.int32)
    for k in range(len(rows)):
        row = table.entities[rows[k]]
        if row[c.AREA] > c.LARGEST_FIGURE or row[c.KIND] == c.BOARD:
            continue
        picture, x0, y0 = table.images[row[c.STEP], t.CANVAS], row[c.X], row[c.Y]
        x1, y1 = x0 + row[c.WIDTH], y0 + row[c.HEIGHT]
        for y in range(max(y0 - top, -1), min(y1 + bottom, SIDE + 1)):
            beside = y0 <= y < y1
            for x in range(max(x0 - left, -1), x0 if beside else min(x1 + right, SIDE + 1)):
                found[k] |= _colour_bit(picture, x, y)
            for x in range(x1, min(x1 + right, SIDE + 1) if beside else x1):
                found[k] |= _colour_bit(picture, x, y)
    return found


@kernel
def window_digest(table: Table, rows: Ints, margin: int) -> Ints:
    """A fingerprint of the pixels in and around each small entity's box."""
    found = np.zeros(len(rows), np.int32)
    for k in range(len(rows)):
        row = table.entities[rows[k]]
        if max(row[c.WIDTH], row[c.HEIGHT]) > SIDE // 2:
            continue
        picture, total = table.images[row[c.STEP], t.CANVAS], 0
        for y in range(row[c.Y] - margin, row[c.Y] + row[c.HEIGHT] + margin):
            for x in range(row[c.X] - margin, row[c.X] + row[c.WIDTH] + margin):
                total = (total * 1000003 + _colour_bit(picture, x, y)) & 0xFFFFFFFF
        found[k] = mix(total) & FINGERPRINT_MASK
    return found


@kernel
def differs(table: Table, rows: Ints) -> Ints:
    """Whether any of an entity's pixels took part in the board's last change."""
    found = np.zeros(len(rows), np.int32)
    for k in range(len(rows)):
        row = table.entities[rows[k]]
        pictures = table.images[row[c.STEP]]
        for i in range(row[c.START], row[c.START] + min(row[c.AREA], c.LARGEST_FIGURE)):
            x, y = row[c.X] + table.cells[i, 0], row[c.Y] + table.cells[i, 1]
            found[k] |= _colour_bit(pictures[t.BEFORE], x, y) != _colour_bit(
                pictures[t.EARLIER], x, y
            )
    return found


@kernel
def twins_before(table: Table, rows: Ints, wx: int, wy: int) -> Ints:
    """How many entities of the same colours lie further in the direction (wx, wy)."""
    entities = table.entities
    found = np.zeros(len(rows), np.int32)
    for k in range(len(rows)):
        row = entities[rows[k]]
        step = table.steps[row[c.STEP]]
        for j in range(step[t.FIRST], step[t.FIRST] + step[t.COUNT]):
            if entities[j, c.COLOURS] == row[c.COLOURS] and entities[j, c.SHAPE] == row[c.SHAPE]:
                lead = wx * (entities[j, c.X] - row[c.X]) + wy * (entities[j, c.Y] - row[c.Y])
                found[k] += lead > 0
    return found


@kernel
def neighbours(table: Table, rows: Ints, wx: int, wy: int, twins: bool) -> Ints:
    """The relation graph: the nearest figure whose box lies wholly in the direction (wx, wy) and
    in line with the entity's, or in any direction for (0, 0). The board's row stands for none.
    With `twins`, only figures of the entity's own shape count."""
    entities = table.entities
    found = np.zeros(len(rows), np.int64)
    for k in range(len(rows)):
        row = entities[rows[k]]
        step = table.steps[row[c.STEP]]
        found[k], nearest = step[t.FIRST], 2 * SIDE
        for j in range(step[t.FIRST] + 1, step[t.FIRST] + step[t.COUNT]):
            right = entities[j, c.X] - row[c.X] - row[c.WIDTH]
            left = row[c.X] - entities[j, c.X] - entities[j, c.WIDTH]
            below = entities[j, c.Y] - row[c.Y] - row[c.HEIGHT]
            above = row[c.Y] - entities[j, c.Y] - entities[j, c.HEIGHT]
            across, down = max(left, right), max(above, below)
            if wx:
                gap = (right if wx > 0 else left) if down < 0 else -1
            elif wy:
                gap = (below if wy > 0 else above) if across < 0 else -1
            else:
                gap = max(across, down)
            figure = entities[j, c.AREA] <= c.LARGEST_FIGURE and entities[j, c.KIND] != c.GROUP
            if (
                figure
                and 0 <= gap < nearest
                and (not twins or entities[j, c.SHAPE] == row[c.SHAPE])
            ):
                found[k], nearest = j, gap
    return found


@kernel
def colour_census(table: Table, rows: Ints, moving: bool) -> Ints:
    """The colours of all of the step's entities, or only of those that move in it."""
    found = np.zeros(len(rows), np.int32)
    last = -1
    for k in range(len(rows)):
        index = table.entities[rows[k], c.STEP]
        if index == last:
            found[k] = found[k - 1]
            continue
        step, last = table.steps[index], index
        for j in range(step[t.FIRST], step[t.FIRST] + step[t.COUNT]):
            if not moving or table.entities[j, c.MOVED_AT] > step[t.CLOCK]:
                found[k] |= table.entities[j, c.COLOURS]
    return found
