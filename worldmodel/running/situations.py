"""Finds the avatar, which is the thing that the keys steer, and numbers what an action meets."""

from typing import NamedTuple

from ..boards.board import LOOK, Things, X, Y
from ..boards.catalogue import LookRow
from ..boards.drawing import covers
from ..boards.records import Rows
from ..compiled import inner, kernel
from ..grids import CLICK, Ints
from ..language.words import NO_WAY, Attribute
from .tape import Small, way_x, way_y

STILL, MOVER, AVATAR = range(3)
"""The roles of a kind. Of several kinds of avatar, the likeliest has the highest number."""


class Cast(NamedTuple):
    """What play has shown of each kind, by its number."""

    roles: Small
    ways: Small
    """The way in which an avatar of that kind faces, or `NO_WAY`."""


class Deed(NamedTuple):
    """An action, and what else decides its situation."""

    key: int
    pointed: int
    y: int
    x: int
    patch: int
    """The look of the patch that is clicked."""
    stride: int
    held: int


@inner
def of_kind(table: Small, look: LookRow, default: int) -> int:
    """The entry for a look's kind in a table of a `Cast`."""
    kind = look.attributes[Attribute.KIND.value]
    return table[kind] if 0 <= kind < len(table) else default


@inner
def avatar_among(things: Things, looks: Rows[LookRow], roles: Small) -> int:
    """The row of the avatar, or -1."""
    found, best = -1, MOVER
    for row in range(len(things)):
        role = of_kind(roles, looks[things[row, LOOK]], STILL)
        if role > best:
            found, best = row, role
    return found


@inner
def _mix(digest: int, number: int) -> int:
    return (digest ^ number ^ digest >> 29) * 0x2545F4914F6CDD1D


@inner
def _values_in(
    backdrop: Ints, things: Things, looks: Rows[LookRow], me: int, box: tuple[int, int, int, int]
) -> int:
    """A folded mask of the values in a box (top, left, bottom, right), apart from one thing's."""
    top, left, bottom, right = box
    height, width = backdrop.shape
    found = 1 if min(top, left, height - bottom, width - right) < 0 else 0
    for y in range(max(top, 0), min(bottom, height)):
        for x in range(max(left, 0), min(right, width)):
            found |= 2 << backdrop[y, x] % 61
    for row in range(len(things)):
        look, y, x = looks[things[row, LOOK]], things[row, Y], things[row, X]
        if row != me and top - look.height < y < bottom and left - look.width < x < right:
            found |= 2 << look.ink % 61
    return found


@kernel
def situation_of(
    backdrop: Ints, things: Things, looks: Rows[LookRow], pixels: Small, cast: Cast, deed: Deed
) -> int:
    """A number for what an action meets: the look that is clicked, or what is by the avatar."""
    if deed.key == CLICK:
        met = deed.patch
        for row in range(len(things)):
            if covers(
                pixels, looks[things[row, LOOK]], deed.y - things[row, Y], deed.x - things[row, X]
            ):
                met = _mix(met, things[row, LOOK])
        return _mix(_mix(CLICK, 0), met)
    me = avatar_among(things, looks, cast.roles)
    if me < 0:
        return _mix(0, deed.key)
    look, top, left = looks[things[me, LOOK]], things[me, Y], things[me, X]
    faced = of_kind(cast.ways, look, NO_WAY)
    way, margin = faced if faced >= 0 else deed.pointed, 1
    if way >= 0:
        far = deed.stride or (look.width if way & 1 else look.height)
        top, left, margin = top + far * way_y(way), left + far * way_x(way), 0
    box = top - margin, left - margin, top + look.height + margin, left + look.width + margin
    met = _mix(1, _values_in(backdrop, things, looks, me, box))
    if faced >= 0:
        return _mix(_mix(met, deed.key), min(deed.held, 1))
    return _mix(_mix(met, look.ink), deed.key if way < 0 else CLICK)
