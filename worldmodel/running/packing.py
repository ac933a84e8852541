"""Packs a state into a few numbers, as its differences from one base board.

After the head come the tallies; the base's things that are missing, by their rows; the things that
the base lacks; and the runs (start, length, value) in which the backdrop differs from the base's.
"""

from ..boards.board import COLUMNS, HEADING, HOME, Things, compare
from ..boards.catalogue import LookRow
from ..boards.records import Rows
from ..compiled import inner, kernel
from ..grids import VALUES, Ints
from ..language.words import NO_WAY
from .tape import Small

TAG, CLOCK, PHASE, PICK_Y, PICK_X, LAST_KEY, HELD, TALLIES, MISSING, ADDED, HEAD = range(11)
"""The head. `TAG` tells one base from another, and the position begins at `PHASE`."""
RUN = 3
UNSOUND = -1


@inner
def missing_start(packed: Small) -> int:
    return HEAD + packed[TALLIES]


@inner
def runs_start(packed: Small) -> int:
    return missing_start(packed) + packed[MISSING] + COLUMNS * packed[ADDED]


@inner
def unpack_things(packed: Small, base: Things, looks: Rows[LookRow], things: Things) -> int:
    """Write a state's things, and count them. The count is `UNSOUND` if the numbers are no state,
    or there is no room."""
    if len(packed) < HEAD or min(packed[TALLIES], packed[MISSING], packed[ADDED]) < 0:
        return UNSOUND
    missing, end = missing_start(packed), runs_start(packed)
    added = missing + packed[MISSING]
    if end > len(packed) or (len(packed) - end) % RUN or len(base) + packed[ADDED] > len(things):
        return UNSOUND
    row, count, last = 0, 0, added
    while row < len(base) or added < end:
        if row < len(base) and missing < last and packed[missing] == row:
            row, missing = row + 1, missing + 1
            continue
        if added < end and not 0 <= packed[added] < len(looks):
            return UNSOUND
        if added < end and (row == len(base) or compare(looks, packed[added:], base[row]) < 0):
            for column in range(COLUMNS):
                things[count, column] = packed[added + column]
            added += COLUMNS
        else:
            for column in range(COLUMNS):
                things[count, column] = base[row, column]
            row += 1
        count += 1
    return count


@inner
def unpack_pixels(packed: Small, base: Ints, pixels: Ints) -> bool:
    """Write a state's flat backdrop, and say whether its runs are sound."""
    if len(packed) - runs_start(packed) > RUN * len(pixels):
        return False
    for place in range(len(pixels)):
        pixels[place] = base[place]
    for run in range(runs_start(packed), len(packed), RUN):
        start, end, value = packed[run], packed[run] + packed[run + 1], packed[run + 2]
        if start < 0 or end > len(pixels) or not 0 <= value < VALUES:
            return False
        for place in range(start, end):
            pixels[place] = value
    return True


@kernel
def unpack(
    packed: Small,
    base: Things,
    base_pixels: Ints,
    looks: Rows[LookRow],
    things: Things,
    pixels: Ints,
) -> int:
    """`unpack_things`, and the backdrop too. Pixels are flat."""
    count = unpack_things(packed, base, looks, things)
    return count if count == UNSOUND or unpack_pixels(packed, base_pixels, pixels) else UNSOUND


@kernel
def pack_things(
    things: Things, base: Things, looks: Rows[LookRow], heading: bool, home: bool, out: Small
) -> int:
    """Write how some things differ from the base's, and give the length so far. Their hidden
    columns are first blanked, except for those that are to be kept."""
    for row in range(len(things)):
        things[row, HEADING] = things[row, HEADING] if heading else NO_WAY
        things[row, HOME] = things[row, HOME] if home else 0
    length = missing_start(out)
    for field in (MISSING, ADDED):
        row = old = out[field] = 0
        while row < len(things) or old < len(base):
            if row == len(things) or old == len(base):
                order = 1 if row == len(things) else -1
            else:
                order = compare(looks, things[row], base[old])
            if order == 0 and (
                things[row, HEADING] != base[old, HEADING] or things[row, HOME] != base[old, HOME]
            ):
                order = -1
            if order > 0 and field == MISSING:
                out[length], length, out[field] = old, length + 1, out[field] + 1
            if order < 0 and field == ADDED:
                for column in range(COLUMNS):
                    out[length + column] = things[row, column]
                length, out[field] = length + COLUMNS, out[field] + 1
            row, old = row + (order <= 0), old + (order >= 0)
    return length


@kernel
def pack_pixels(pixels: Ints, base: Ints, out: Small, length: int) -> int:
    """Add the runs in which a flat backdrop differs from the base's, and give the new length."""
    end = -1
    for place in range(len(pixels)):
        if pixels[place] != base[place]:
            if place != end or out[length - 1] != pixels[place]:
                out[length], out[length + 1], out[length + 2] = place, 0, pixels[place]
                length += RUN
            out[length - 2], end = out[length - 2] + 1, place + 1
    return length


@inner
def are_equal(one: Small, other: Small) -> bool:
    """Whether two runs of words are the same."""
    if len(one) != len(other):
        return False
    differs = False
    for place in range(len(one)):
        differs |= one[place] != other[place]
    return not differs
