"""How far a board is from each form of fact, compiled.

A distance is the count of things still wrong, which is 0 where the fact holds; the pixels that they
have to travel; and the avatar's way to the nearest of them.
"""

import numpy as np

from ..compiled import allocating
from ..grids import Frame, Ints, Mask
from .features import MOST_TOUCHED, WEIGHTS, Box, folded
from .settings import SETTINGS
from .sites import AREA, COLOUR, HEIGHT, WIDTH, X, Y

FAR = 256
MOST_POINTS = 128

type Distance = tuple[float, int, int]


@allocating
def _gap(box: Box, x: int, y: int) -> int:
    """The way from a box to a pixel."""
    left, top, width, height = box
    across, down = max(left - x, x - left - width + 1, 0), max(top - y, y - top - height + 1, 0)
    return across + down if width else 0


@allocating
def _shows(row: Frame, mask: Mask, colour: int) -> bool:
    found, wanted = False, np.uint16(colour)
    for x in range(len(row)):
        found |= (row[x] == wanted) & mask[x]
    return found


@allocating
def _corners(board: Frame, mask: Mask, colour: int) -> Ints:
    """(k, 2): the x and y of the top left corners of a colour's regions."""
    found, count = np.empty((MOST_POINTS, 2), np.int64), 0
    for y in range(board.shape[0]):
        for x in range(board.shape[1] if _shows(board[y], mask[y], colour) else 0):
            if board[y, x] == colour and mask[y, x] and count < MOST_POINTS:
                left = x > 0 and board[y, x - 1] == colour and mask[y, x - 1]
                if not (left or (y > 0 and board[y - 1, x] == colour and mask[y - 1, x])):
                    found[count, 0], found[count, 1], count = x, y, count + 1
    return found[:count]


@allocating
def gone(board: Frame, mask: Mask, kind: Mask, unit: int, avatar: Box) -> Distance:
    """The distance until no colour of a kind shows. `unit` is the area of one thing of it."""
    area, way = 0, FAR
    for y in range(board.shape[0]):
        for x in range(board.shape[1]):
            if kind[board[y, x]] and mask[y, x]:
                area, way = area + 1, min(way, _gap(avatar, x, y))
    return area / unit, 0, way


@allocating
def outline(board: Frame, kind: Mask) -> int:
    """A fingerprint of where the colours of a kind show."""
    found = 0
    for y in range(board.shape[0]):
        for x in range(board.shape[1]):
            found += kind[board[y, x]] * (board[y, x] + 1) * WEIGHTS[y, x]
    return found


@allocating
def is_fresh(board: Frame, seen: Ints) -> bool:
    """Whether some pixel has a colour whose folded bit is not among those `seen` there."""
    found = 0
    for y in range(board.shape[0]):
        for x in range(board.shape[1]):
            found |= ~seen[y, x] & 1 << (board[y, x] & 63)
    return found != 0


@allocating
def _inside(board: Frame, mask: Mask, site: Ints, colour: int, unit: int) -> int:
    """The pixels of a colour in a site, or 0 if they are too few to be a thing that it holds."""
    count = room = 0
    for y in range(site[Y], site[Y] + site[HEIGHT]):
        for x in range(site[X], site[X] + site[WIDTH]):
            count, room = count + (mask[y, x] and board[y, x] == colour), room + mask[y, x]
    hollow = site[AREA] < site[WIDTH] * site[HEIGHT]
    if hollow:
        count, room = count - site[AREA] * (site[COLOUR] == colour), room - site[AREA]
    return count if count >= max(SETTINGS.full_share * min(room, unit), 1) else 0


@allocating
def _wipe(mask: Mask, box: Ints) -> None:
    bottom, right = max(box[Y] + box[HEIGHT], 0), max(box[X] + box[WIDTH], 0)
    mask[max(box[Y], 0) : bottom, max(box[X], 0) : right] = False


@allocating
def _travel(things: Ints, places: Ints, count: int) -> int:
    """The way that so many things have to go, if they and places are paired off nearest first."""
    travel = 0
    for _ in range(min(count, len(things), len(places), 8)):
        least, thing, place = 4 * FAR, 0, 0
        for i in range(len(things)):
            for j in range(len(places)):
                gap = abs(things[i, X] - places[j, X]) + abs(things[i, Y] - places[j, Y])
                if gap < least:
                    least, thing, place = gap, i, j
        travel, things[thing, X], places[place, Y] = travel + least, 8 * FAR, 8 * FAR
    return travel


@allocating
def covered(
    mask: Mask,
    sites: Ints,
    colour: int,
    unit: int,
    wanted: int,
    board: Frame,
    movers: Ints,
    avatar: Box,
) -> Distance:
    """The distance until `wanted` sites hold a colour or, for 0, all of it lies in sites."""
    free, empty, held = mask.copy(), np.empty((len(sites), 2), np.int64), 0
    loose, count = np.empty((len(movers) + MOST_POINTS, 2), np.int64), 0
    for i, site in enumerate(sites):
        full = _inside(board, mask, site, colour, unit) > 0
        if full or site[COLOUR] == colour:
            _wipe(free, site)
        held += full
        if not full:
            empty[i - held, X] = site[X] + site[WIDTH] // 2
            empty[i - held, Y] = site[Y] + site[HEIGHT] // 2
    for mover in movers:
        x, y = mover[X] + mover[WIDTH] // 2, mover[Y] + mover[HEIGHT] // 2
        shown = 0 <= x < mask.shape[1] and 0 <= y < len(mask)
        if mover[COLOUR] & folded(colour) and shown:
            loose[count, X], loose[count, Y], count = x, y, count + (1 if free[y, x] else 0)
            _wipe(free, mover)
    for x, y in _corners(board, free, colour):
        half = int(unit**0.5) // 2
        loose[count, X], loose[count, Y], count = x + half, y + half, count + 1
    loose, empty, way = loose[:count], empty[: len(sites) - held], FAR
    unmet = max(wanted - held, 0) if wanted else max(count, held == 0)
    for x, y in loose if count else empty:
        way = min(way, _gap(avatar, x, y))
    return float(unmet), _travel(loose, empty, unmet), way


@allocating
def unvisited(sites: Ints, left: int, avatar: Box) -> Distance:
    """The distance until the avatar has been on the sites of a bit mask, the nearest first."""
    count, first, travel = 0, 0, 0
    x, y = np.int64(avatar[0]), np.int64(avatar[1])
    while left:
        least, nearest = 4 * FAR, 0
        for i in range(min(len(sites), MOST_TOUCHED)):
            gap = abs(sites[i, X] - x) + abs(sites[i, Y] - y)
            if left >> i & 1 and gap < least:
                least, nearest = gap, i
        first, travel = first if count else least, travel + least
        x, y = np.int64(sites[nearest, X]), np.int64(sites[nearest, Y])
        count, left = count + 1, left ^ 1 << nearest
    return float(count), travel - first, first


@allocating
def scattered(board: Frame, mask: Mask, colour: int) -> Distance:
    """The distance until a colour is one block."""
    corners = _corners(board, mask, colour)
    if not len(corners):
        return 1.0, FAR, 0
    return len(corners) - 1.0, np.ptp(corners[:, 0]) + np.ptp(corners[:, 1]), 0


@allocating
def misaligned(board: Frame, mask: Mask, colour: int) -> Distance:
    """The distance until a colour's two things share their first row or their first column."""
    corners = _corners(board, mask, colour)
    if len(corners) != 2:
        return 1.0, FAR // 8, 0
    gap = np.abs(corners[0] - corners[1]).min()
    return 1.0 * (gap > 0), gap, 0


@allocating
def unlike(board: Frame, model: Frame, pairs: Ints, colour: int, avatar: Box) -> Distance:
    """The distance until the board's pixel and the model's in each row (x, y, x, y) agree in a
    colour, or in all if it is negative."""
    count, way = 0, FAR
    for x, y, u, v in pairs:
        if board[y, x] != model[v, u] and (colour < 0 or colour in (board[y, x], model[v, u])):
            count, way = count + 1, min(way, _gap(avatar, x, y))
    return float(count), 0, way
