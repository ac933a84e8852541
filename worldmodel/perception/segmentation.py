"""Split the backdrop into things: blobs of one colour, their cells, and groups that may be one."""

from typing import Any

from ..compiled import inner
from ..grids import Ints
from ..table import BLOB, BOARD, CELL, GROUP, MOST_MOVERS, MOST_RUNS, MOST_THINGS, MOVER_RUNS, Thing
from ..workspace import Space
from .settings import SETTINGS
from .things import add_run, clear, describe

MOST_STILL = MOST_THINGS - 4 * MOST_MOVERS
RUN_LIMIT = MOST_RUNS - MOVER_RUNS - 256
"""The rest of the pool is for the movers' parts and the clicked cell."""


@inner
def _root(parents: Ints, i: int) -> int:
    while parents[i] != i:
        parents[i] = parents[parents[i]]
        i = parents[i]
    return i


@inner
def _unite(parents: Ints, a: int, b: int) -> None:
    a, b = _root(parents, a), _root(parents, b)
    parents[max(a, b)] = min(a, b)


@inner
def _touch(space: Space, a: int, b: int) -> None:
    space.touching[space.touch_count, 0], space.touching[space.touch_count, 1] = a, b
    space.touch_count += 1


@inner
def _find_strips(space: Space) -> None:
    """Cut the backdrop into runs, unite those of one blob, and list the others that touch."""
    table, strips, parents = space.table, space.strips, space.labels
    count = above = space.touch_count = 0
    for y in range(table.height):
        row, first, start = table.backdrop[y], count, 0
        for x in range(1, table.width + 1):
            if x < table.width and row[x] == row[start]:
                continue
            strip = strips[count]
            strip.x, strip.y, strip.length, strip.colour = start, y, x - start, row[start]
            parents[count] = count
            if start:
                _touch(space, count - 1, count)
            while above < first and strips[above].x + strips[above].length < start:
                above += 1
            other = above
            while other < first and strips[other].x <= x:
                direct = start < strips[other].x + strips[other].length and strips[other].x < x
                if direct and strips[other].colour == strip.colour:
                    _unite(parents, other, count)
                else:
                    _touch(space, other, count)
                other += 1
            count, start = count + 1, x
        above = first
    space.strip_count = count


@inner
def _grow(box: Any, left: int, top: int, right: int, bottom: int, fresh: bool) -> None:
    if fresh:
        box.left, box.top, box.right, box.bottom = left, top, right, bottom
        box.area = box.strips = 0
    box.left, box.top = min(box.left, left), min(box.top, top)
    box.right, box.bottom = max(box.right, right), max(box.bottom, bottom)


@inner
def _find_blobs(space: Space) -> None:
    """Label each strip with its blob, and measure the blobs."""
    labels, count = space.labels, 0
    for i in range(space.strip_count):
        # A parent comes before its child, so it holds a label by now.
        fresh, strip = labels[i] == i, space.strips[i]
        labels[i] = count if fresh else labels[labels[i]]
        count += fresh
        blob = space.blobs[labels[i]]
        _grow(blob, strip.x, strip.y, strip.x + strip.length, strip.y + 1, fresh)
        blob.area, blob.strips = blob.area + strip.length, blob.strips + 1
    space.blob_count = count


@inner
def _is_listed(space: Space, box: Any, since: int) -> bool:
    for i in range(since, space.table.count):
        thing = space.table.things[i]
        if thing.area == box.area and thing.x == box.left and thing.y == box.top:
            return thing.width == box.right - box.left
    return False


@inner
def _list(space: Space, kind: int, smallest: int, since: int) -> None:
    """Add a thing for each set of blobs with one owner. A group is new, and has several blobs."""
    table, owners, slots = space.table, space.owners, space.slots
    for i in range(space.blob_count):
        blob, group = space.blobs[i], space.groups[_root(owners, i)]
        _grow(group, blob.left, blob.top, blob.right, blob.bottom, owners[i] == i)
        group.area, group.strips = group.area + blob.area, group.strips + blob.strips
    start = table.count
    for i in range(space.blob_count):
        group, slots[i] = space.groups[i], -1
        if owners[i] != i:
            slots[i] = slots[_root(owners, i)]
            continue
        side = max(group.right - group.left, group.bottom - group.top)
        if kind == GROUP and (
            group.area == space.blobs[i].area
            or side > SETTINGS.widest_group
            or _is_listed(space, group, since)
        ):
            continue
        room = table.count < MOST_STILL and table.run_count + group.strips <= RUN_LIMIT
        if room and group.area >= smallest:
            clear(table.things[table.count], kind, table.run_count)
            slots[i], table.count = table.count, table.count + 1
            table.run_count += group.strips
    for i in range(space.strip_count if table.count > start else 0):
        slot, strip = slots[space.labels[i]], space.strips[i]
        if slot >= 0:
            add_run(table, table.things[slot], strip.x, strip.y, strip.length, strip.colour)
    for i in range(start, table.count):
        describe(space, table.things[i])


@inner
def _part_all(space: Space) -> None:
    for i in range(space.blob_count):
        space.owners[i] = i


@inner
def _is_cells(space: Space, blob: Any) -> bool:
    """Whether a blob of a coarse board is made of whole cells, and so stands for itself."""
    pitch = space.table.pitch
    return space.table.cellular and (
        (blob.right - blob.left) % pitch == 0 and (blob.bottom - blob.top) % pitch == 0
    )


@inner
def _join_contained(space: Space) -> None:
    """Join each blob to the tightest small blob whose box holds its box."""
    tightest, container = space.slots, space.stack
    for i in range(space.blob_count):
        tightest[i], container[i] = SETTINGS.widest_container**2 + 1, i
    for i in range(space.blob_count):
        a = space.blobs[i]
        width, height = a.right - a.left, a.bottom - a.top
        if max(width, height) > SETTINGS.widest_container or width * height == a.area:
            continue
        for j in range(i + 1, space.blob_count):
            b = space.blobs[j]
            if b.top >= a.bottom:
                break
            inside = a.left <= b.left and b.right <= a.right and b.bottom <= a.bottom
            apart = _is_cells(space, a) and _is_cells(space, b)
            if inside and not apart and width * height < tightest[j]:
                tightest[j], container[j] = width * height, i
    for i in range(space.blob_count):
        _unite(space.owners, i, container[i])


@inner
def _keep_small_pairs(space: Space) -> None:
    """Leave in `touching` only the strips of two blobs that may belong together."""
    count = 0
    for k in range(space.touch_count):
        i, j = space.touching[k, 0], space.touching[k, 1]
        a, b = space.blobs[space.labels[i]], space.blobs[space.labels[j]]
        if max(a.area, b.area) <= SETTINGS.cluster_areas[-1] and not (
            _is_cells(space, a) and _is_cells(space, b)
        ):
            space.touching[count, 0], space.touching[count, 1] = i, j
            count += 1
    space.touch_count = count


_SQUARE, _ALIKE = -1, -2


@inner
def _join_touching(space: Space, rule: int) -> None:
    """Join blobs that make a square, that have one colour, or that are no larger than `rule`."""
    for k in range(space.touch_count):
        first, second = space.touching[k, 0], space.touching[k, 1]
        i, j = space.labels[first], space.labels[second]
        a, b = space.blobs[i], space.blobs[j]
        if rule == _SQUARE:
            side = max(a.right, b.right) - min(a.left, b.left)
            joins = side == max(a.bottom, b.bottom) - min(a.top, b.top) <= SETTINGS.widest_container
            joins = joins and a.area + b.area == side * side
        elif rule == _ALIKE:
            joins = space.strips[first].colour == space.strips[second].colour
        else:
            joins = max(a.area, b.area) <= rule
        if joins:
            _unite(space.owners, i, j)


@inner
def _list_cells(space: Space, blob: Thing) -> None:
    table, pitch = space.table, space.table.pitch
    for i in range(blob.first, blob.first + blob.count):
        run = table.runs[i]
        for x in range(run.x, run.x + run.length * (run.y % pitch == 0), pitch):
            if table.count < MOST_STILL and table.run_count + pitch <= RUN_LIMIT:
                cell = table.things[table.count]
                clear(cell, CELL, table.run_count)
                for y in range(pitch):
                    add_run(table, cell, blob.x + x, blob.y + run.y + y, pitch, run.colour)
                describe(space, cell)
                table.count, table.run_count = table.count + 1, table.run_count + pitch


@inner
def _smallest_kept(space: Space) -> int:
    smallest, count = 1, space.blob_count
    while count > SETTINGS.most_blobs:
        smallest, count = 2 * smallest, 0
        for i in range(space.blob_count):
            count += space.blobs[i].area >= smallest
    return smallest


@inner
def segment(space: Space) -> None:
    """Fill the table's first rows: the board itself, then the backdrop's things."""
    table = space.table
    board = table.things[0]
    clear(board, BOARD, 0)
    board.width, board.height = table.width, table.height
    board.area = board.colours = board.look = board.shape = board.colour = board.whole = 0
    table.count, table.run_count = 1, MOVER_RUNS
    _find_strips(space)
    _find_blobs(space)
    _part_all(space)
    _list(space, BLOB, _smallest_kept(space), 0)
    blobs, cell = table.count, table.pitch**2
    if space.blob_count <= SETTINGS.most_blobs and not (table.cellular and cell == 1):
        _keep_small_pairs(space)
        for rule in (0, _SQUARE, _ALIKE, *SETTINGS.cluster_areas):
            _part_all(space)
            if rule:
                _join_touching(space, rule)
            else:
                _join_contained(space)
            _list(space, GROUP, 0, blobs)
    for i in range(1, blobs if table.cellular else 0):
        blob = table.things[i]
        if blob.whole and cell < blob.area <= SETTINGS.most_cells * cell:
            _list_cells(space, blob)
    for i in range(table.count):
        table.things[i].home_x, table.things[i].home_y = table.things[i].x, table.things[i].y
