"""What a search keeps of each state: its fingerprints, its movers, and what lies by the avatar."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from ..boards import board as b
from ..boards.catalogue import CLEAR, LookRow
from ..boards.records import Rows
from ..compiled import inner, kernel
from ..grids import EDGE, LONGEST_SIDE, VALUES, Frame, Ints, Mask
from ..running.situations import STILL, Cast, avatar_among, of_kind
from ..running.tape import way_x, way_y
from .facts import NONE

KEY, CONTEXT, PALETTE, X, Y, WIDTH, HEIGHT, FACING, HELD, TOUCHED, BENEATH, CONTACT = range(12)
AHEAD = CONTACT + 1
BEYOND = AHEAD + 4
FIELDS = BEYOND + 4
MOST_TOUCHED = 62
"""Visits are kept of so many sites, as the bits of one number."""
MOST_MOVERS = 128
NO_WAY = -1
OVERLAP, SIDE_BY_SIDE = range(2)

_RANDOM = np.random.default_rng(0)
WEIGHTS = _RANDOM.integers(1, 2**32, (LONGEST_SIDE, LONGEST_SIDE), np.uint32)
"""A picture's fingerprint is the sum of its pixels by these."""
_SHARES = _RANDOM.integers(1, 2**48, VALUES)


class Features(NamedTuple):
    """The features of one state. A colour near the avatar is the rarest one there."""

    board: Frame
    """The state's picture, with its movers on top. In layers, it shows each place's top thing."""
    movers: Ints
    """(n, 5): each one's box, and its colours as a folded mask."""
    key: int
    """A fingerprint of `board`, without the displays."""
    context: int
    """A fingerprint of each colour's area, covered or not. Moves and turns leave it alone."""
    palette: int
    """A fingerprint of which colours there are."""
    avatar: tuple[int, int, int, int]
    """The box of what the keys steer. It is empty if nothing is known to be steered."""
    facing: int
    """The way that the avatar's look says that it faces, or `NO_WAY`."""
    held: int
    """The colour that an avatar that faces a way is carrying, or `EDGE`."""
    touched: int
    """The sites that the avatar stands on, as a bit mask."""
    beneath: int
    contact: int
    """Twice the colour of the mover nearest the avatar plus `OVERLAP` or `SIDE_BY_SIDE`, or else
    `NONE`."""
    ahead: list[int]
    beyond: list[int]
    """The colours one step from the avatar, and two, up, left, down and right."""

    @property
    def pose(self) -> tuple[object, ...]:
        """Where the avatar stands and faces."""
        return self.avatar, self.facing

    @property
    def outlook(self) -> Hashable:
        """The avatar's pose, and what lies before it."""
        return self.pose, self.ahead[self.facing] if self.facing != NO_WAY else NONE

    @classmethod
    def of(cls, board: Frame, movers: Ints, fields: list[int]) -> "Features":
        """The features that `extract_features` has written."""
        box = fields[X], fields[Y], fields[WIDTH], fields[HEIGHT]
        near = fields[AHEAD:BEYOND], fields[BEYOND:]
        return cls._make((board, movers, *fields[:X], box, *fields[FACING:AHEAD], *near))


class LevelBasis(NamedTuple):
    """What a level's features are taken against."""

    mask: Mask
    counters: Mask
    areas: Ints
    """The colours' usual ones."""
    sites: Ints
    stride: int
    """The avatar's step in pixels, or 0 if that is its own size."""
    pitch: int
    is_layered: bool
    depths: Ints
    """Scratch, of the board's shape."""


type Box = tuple[int, int, int, int]
"""The x, y, width and height."""


@inner
def folded(colour: int) -> int:
    """A colour's bit in a mask of one word. Only colours from 62 up share their bits."""
    return 1 << colour % 62


@inner
def _holds(box: Box, x: int, y: int) -> bool:
    return 0 <= x - box[0] < box[2] and 0 <= y - box[1] < box[3]


@inner
def _box_of(thing: Ints, look: LookRow) -> Box:
    return thing[b.X] + 0, thing[b.Y] + 0, look.width + 0, look.height + 0


@inner
def _rarest(image: Frame, stage: LevelBasis, avatar: Box, dx: int, dy: int) -> int:
    """The rarest colour that the avatar's box would newly cover, or with no move that it covers."""
    best, (left, top, width, height) = NONE, avatar
    for y in range(max(top + dy, 0), min(top + dy + height, image.shape[0])):
        for x in range(max(left + dx, 0), min(left + dx + width, image.shape[1])):
            if stage.mask[y, x] and not ((dx or dy) and _holds(avatar, x, y)):
                colour = image[y, x] + 0
                best = colour if best < 0 or stage.areas[colour] < stage.areas[best] else best
    return EDGE if best < 0 else best


@inner
def _draw(board: Frame, depths: Ints, pixels: Ints, look: LookRow, box: Box, depth: int) -> int:
    """Draw a thing wherever nothing higher is, and give its colours as a folded mask."""
    colours = 0
    for v in range(max(-box[1], 0), min(look.height, board.shape[0] - box[1])):
        for u in range(max(-box[0], 0), min(look.width, board.shape[1] - box[0])):
            value, y, x = pixels[look.start + v * look.width + u], box[1] + v, box[0] + u
            if value != CLEAR:
                colours |= folded(value)
                if depth >= depths[y, x]:
                    board[y, x], depths[y, x] = value, depth
    return colours


@inner
def _tally(pixels: Ints, look: LookRow, out: Ints) -> None:
    for place in range(look.start, look.start + look.height * look.width):
        if pixels[place] != CLEAR:
            out[CONTEXT] += _SHARES[pixels[place]]
            out[PALETTE] |= 1 << (pixels[place] & 63)


@inner
def _begin(backdrop: Ints, stage: LevelBasis, board: Frame, out: Ints) -> None:
    """Copy the backdrop, and tally it."""
    for i in range(FIELDS):
        out[i] = 0
    context = palette = 0
    for y in range(board.shape[0]):
        for x in range(board.shape[1]):
            board[y, x], stage.depths[y, x] = backdrop[y, x], 0
        for x in range(board.shape[1]):
            if not stage.counters[y, x]:
                context += _SHARES[backdrop[y, x]]
                palette |= 1 << (backdrop[y, x] & 63)
    out[CONTEXT], out[PALETTE] = context, palette
    out[FACING], out[HELD], out[CONTACT] = NO_WAY, EDGE, NONE


@inner
def _key(board: Frame, things: b.Things, looks: Rows[LookRow], stage: LevelBasis) -> np.uint64:
    key = np.uint64(0)
    if stage.is_layered:
        for thing in things:
            share = np.uint64(_SHARES[looks[thing[b.LOOK]].ink])
            key += share * np.uint64(WEIGHTS[thing[b.Y], thing[b.X]])
        return key
    for y in range(board.shape[0]):
        for x in range(board.shape[1]):
            key += np.uint64(board[y, x] * np.uint8(stage.mask[y, x])) * np.uint64(WEIGHTS[y, x])
    return key


@kernel
def extract_features(
    backdrop: Ints,
    things: b.Things,
    held: int,
    looks: Rows[LookRow],
    pixels: Ints,
    cast: Cast,
    stage: LevelBasis,
    board: Frame,
    movers: Ints,
    out: Ints,
) -> int:
    """Draw a state on `board`, write its movers and its fields, and count the movers. In layers,
    only the kinds that have been seen to move are movers."""
    _begin(backdrop, stage, board, out)
    me, count, avatar = avatar_among(things, looks, cast.roles), 0, (0, 0, 0, 0)
    if me >= 0:
        avatar = _box_of(things[me], looks[things[me, b.LOOK]])
        out[FACING] = of_kind(cast.ways, looks[things[me, b.LOOK]], NO_WAY)
    for wants_movers in range(2):
        for row in range(len(things)):
            look = looks[things[row, b.LOOK]]
            is_mover = not stage.is_layered or of_kind(cast.roles, look, STILL) != STILL
            if is_mover != wants_movers:
                continue
            box, tier = _box_of(things[row], look), 1 + wants_movers + (row == me)
            colours = _draw(
                board, stage.depths, pixels, look, box, (64 * tier + look.layer << 15) - look.area
            )
            if row != me or out[FACING] == NO_WAY:
                _tally(pixels, look, out)
            if is_mover and count < len(movers):
                mover, count = movers[count], count + 1
                mover[0], mover[1], mover[2], mover[3] = box
                mover[4] = colours
        if not wants_movers and me >= 0:
            out[BENEATH] = _rarest(board, stage, avatar, 0, 0)
    out[KEY] = _key(board, things, looks, stage)
    if me >= 0:
        _look_around(board, stage, avatar, out)
        _note_contact(things, looks, cast, stage, me, out)
        if held and out[FACING] != NO_WAY:
            out[HELD] = looks[held].ink
    return count


@inner
def _note_contact(
    things: b.Things, looks: Rows[LookRow], cast: Cast, stage: LevelBasis, me: int, out: Ints
) -> None:
    x, y, width, height = _box_of(things[me], looks[things[me, b.LOOK]])
    least = max(stage.stride, width) + 1
    for row in range(len(things)):
        look = looks[things[row, b.LOOK]]
        if row == me or (stage.is_layered and of_kind(cast.roles, look, STILL) == STILL):
            continue
        across = abs(2 * (things[row, b.X] - x) + look.width - width)
        down = abs(2 * (things[row, b.Y] - y) + look.height - height)
        if (across + down) // 2 < least:
            overlaps = across < look.width + width and down < look.height + height
            least = (across + down) // 2
            out[CONTACT] = 2 * look.ink + (OVERLAP if overlaps else SIDE_BY_SIDE)


@inner
def _look_around(board: Frame, stage: LevelBasis, avatar: Box, out: Ints) -> None:
    out[X], out[Y], out[WIDTH], out[HEIGHT] = avatar
    centre_x, centre_y, sites = avatar[0] + avatar[2] // 2, avatar[1] + avatar[3] // 2, stage.sites
    for i in range(min(len(sites), MOST_TOUCHED)):
        site = sites[i, 0], sites[i, 1], sites[i, 2], sites[i, 3]
        covers = _holds(avatar, site[0] + site[2] // 2, site[1] + site[3] // 2)
        out[TOUCHED] |= (covers or _holds(site, centre_x, centre_y)) << i
    for way in range(4):
        size = avatar[2] if way & 1 else avatar[3]
        near = min(stage.stride, max(size, stage.pitch)) if stage.stride else size
        far, across, down = near + max(size, near), way_x(way), way_y(way)
        out[AHEAD + way] = _rarest(board, stage, avatar, near * across, near * down)
        out[BEYOND + way] = _rarest(board, stage, avatar, far * across, far * down)
