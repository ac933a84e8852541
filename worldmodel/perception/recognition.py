"""Finding the things that are known to move on a new board, so that each is whole at once."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from .. import table as t
from ..compiled import kernel
from ..grids import EDGE, Frame, Ints, Mask
from ..workspace import Guise, Space, Workspace
from .layers import lift
from .scene import gather
from .settings import SETTINGS
from .sprites import CLEAR, Sprite, turned
from .things import clear


class KnownMover(NamedTuple):
    """The picture of something that moves, and whether it follows the arrow keys."""

    sprite: Sprite
    steered: bool


@kernel
def _matches(frame: Frame, grid: Ints, found: Ints) -> int:
    """Put into `found` the (x, y) of a grid's first places in a frame, and give their number."""
    height, width = grid.shape
    count = 0
    for top in range(frame.shape[0] - height + 1):
        for left in range(frame.shape[1] - width + 1):
            k = 0
            while k < grid.size:
                y, x = divmod(k, width)
                if grid[y, x] != CLEAR and grid[y, x] != frame[top + y, left + x]:
                    break
                k += 1
            if k == grid.size and count < len(found):
                found[count, 0], found[count, 1], count = left, top, count + 1
    return count


@kernel
def lift_grid(spaces: Any, grid: Ints, left: int, top: int, avatar: bool) -> bool:
    """Give a layer to the pixels of the backdrop that a grid has from (left, top)."""
    space = spaces[0]
    thing = space.table.things[t.MOST_THINGS - 1]
    clear(thing, t.MOVER, 0)
    for y in range(grid.shape[0]):
        for x in range(grid.shape[1]):
            space.sheet[top + y, left + x] = grid[y, x] + 1
    if not gather(space, thing, left, top, left + grid.shape[1], top + grid.shape[0]):
        return False
    thing.home_x, thing.home_y, thing.avatar = thing.x, thing.y, avatar
    return lift(space, thing)


def _plain_places(things: np.ndarray, grid: Ints, colour: int) -> Iterator[tuple[int, int]]:
    """A picture of one colour must be a blob, or a rectangle that tiles a small one."""
    height, width = grid.shape
    area = int(np.count_nonzero(grid != CLEAR))
    blobs = things[(things["kind"] == t.BLOB) & (things["colour"] == colour)]
    for left, top, across, down, size in blobs[["x", "y", "width", "height", "area"]].tolist():
        tiles = area == grid.size and not (across % width or down % height or size % area)
        if (across, down, size) == (width, height, area) or (tiles and size <= 6 * area):
            for y in range(top, top + down, height):
                yield from ((x, y) for x in range(left, left + across, width))


def _places(workspace: Workspace, grid: Ints) -> list[tuple[int, int]]:
    colours = np.unique(grid[grid != CLEAR])
    if (
        len(colours) == 1
        and grid.size < SETTINGS.smallest_plain
        and not workspace.table["cellular"]
    ):
        return []
    if len(colours) == 1:
        things = workspace.table["things"][: workspace.table["count"]]
        return list(_plain_places(things, grid, int(colours[0])))
    found = np.empty((SETTINGS.most_of_a_kind + 1, 2), np.int64)
    count = _matches(np.ascontiguousarray(workspace.image("backdrop")), grid, found)
    return [(x, y) for x, y in found[:count].tolist()]


def _settle(
    workspace: Workspace, x: int, y: int, own: Mask, steered: bool, starts: Mapping[int, int]
) -> None:
    """If the mover just lifted stands on known ground, its first move has nothing to reveal. Coming
    back then gives the same state. One that is not steered is never taken for the player."""
    table, space = workspace.table, workspace.space
    mover = space["movers"][space["mover_count"] - 1]
    beneath = workspace.image("backdrop")[y : y + len(own), x : x + own.shape[1]]
    floor = table["hidden"][t.FLOOR] if table["cellular"] else EDGE
    single = own.shape == (table["pitch"],) * 2
    ground = starts.get(int(mover["colour"]), floor if single or beneath[0, 0] == floor else EDGE)
    mover["autonomous"] = not steered
    if ground != EDGE:
        beneath[own], mover["has_moved"] = ground, 1


def _split_guise(workspace: Workspace, guise: Guise, steered: bool) -> None:
    """Part each cell of the backdrop that shows a guise into a mover and its ground."""
    table, space, backdrop = workspace.table, workspace.space, workspace.image("backdrop")
    pitch = int(table["pitch"])
    grid = np.full((pitch, pitch), guise.own, np.int16)
    for y, x in np.argwhere(backdrop == guise.shown)[: t.MOST_MOVERS * grid.size].tolist():
        cell = backdrop[y : y + pitch, x : x + pitch]
        if cell.shape == grid.shape and (cell == guise.shown).all():
            cell[:] = guise.own
            lifted = lift_grid(workspace.spaces, grid, x, y, steered and not _has_avatar(space))
            cell[:] = guise.ground if lifted else guise.shown
            space["movers"][space["mover_count"] - 1]["has_moved"] |= lifted


def _has_avatar(space: Space) -> bool:
    return bool(space["movers"]["avatar"][: space["mover_count"]].any())


def recognise(
    workspace: Workspace,
    known: Sequence[KnownMover],
    guises: Iterable[Guise],
    starts: Mapping[int, int],
) -> None:
    """Give a layer to each likeness, turned or flipped, of the known things in the backdrop."""
    pitch = int(workspace.table["pitch"])
    for guise in guises if workspace.table["cellular"] else ():
        _split_guise(
            workspace, guise, KnownMover(Sprite.of(np.array([[guise.own]])), True) in known
        )
    has_avatar = _has_avatar(workspace.space)
    for sprite, steered in known:
        grids = (np.array(turned(sprite.enlarged(pitch), turn), order="C") for turn in range(8))
        for grid in {(grid.shape, grid.tobytes()): grid for grid in grids}.values():
            places = _places(workspace, grid)
            for x, y in places if len(places) <= SETTINGS.most_of_a_kind else ():
                avatar = steered and not has_avatar
                if lift_grid(workspace.spaces, grid, x, y, avatar):
                    has_avatar |= avatar
                    _settle(workspace, x, y, grid != CLEAR, steered, starts)
