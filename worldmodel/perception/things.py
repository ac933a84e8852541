"""Describing a thing from its runs of pixels."""

from ..compiled import inner, kernel
from ..grids import BYTE, Ints
from ..table import Table, Thing, folded
from ..workspace import Space

FINGERPRINT = (1 << 60) - 1


@inner
def mix(value: int) -> int:
    """Scramble a number, so that sums of the results seldom collide."""
    value = (value + 1) * 0x2545F4914F6CDD1D
    value = (value ^ value >> 29) * 0x1B873593CC9E2D51
    return (value ^ value >> 32) & FINGERPRINT


@inner
def _run_code(x: int, y: int, length: int) -> int:
    return (y * 256 + x) * 256 + length


@inner
def _run_look(code: int, colour: int) -> int:
    return mix((colour // BYTE << 32) + code * BYTE + colour % BYTE)


@kernel
def look_of(grid: Ints) -> tuple[int, int]:
    """The `look` and `shape` of a thing with this picture, which is negative where it is clear."""
    look = shape = 0
    height, width = grid.shape
    for y in range(height):
        start = 0
        for x in range(1, width + 1):
            if x == width or grid[y, x] != grid[y, start]:
                if grid[y, start] >= 0:
                    code = _run_code(start, y, x - start)
                    look += _run_look(code, grid[y, start] + 0)
                    shape += mix(code)
                start = x
    return look & FINGERPRINT, shape & FINGERPRINT


@inner
def _is_whole(table: Table, thing: Thing) -> bool:
    """Whether a thing is an enlargement, by the pitch, of a smaller picture."""
    pitch, sampled = table.pitch, 0
    if pitch == 1 or thing.width % pitch or thing.height % pitch:
        return pitch == 1
    for i in range(thing.first, thing.first + thing.count):
        run = table.runs[i]
        if run.x % pitch or run.length % pitch:
            return False
        sampled += run.length * (run.y % pitch == 0)
    return sampled * pitch == thing.area


@inner
def _commonest(space: Space, thing: Thing) -> int:
    runs, votes = space.table.runs, space.votes
    best = runs[thing.first].colour
    for i in range(thing.first, thing.first + thing.count):
        votes[runs[i].colour] += runs[i].length
        if votes[runs[i].colour] > votes[best]:
            best = runs[i].colour
    for i in range(thing.first, thing.first + thing.count):
        votes[runs[i].colour] = 0
    return best


@inner
def describe(space: Space, thing: Thing) -> None:
    """Fill in what follows from a thing's runs, and move its corner to their top left."""
    table = space.table
    runs, end = table.runs, thing.first + thing.count
    left, top, right = runs[thing.first].x + 0, runs[thing.first].y + 0, 0
    area = colours = 0
    for i in range(thing.first, end):
        left, right = min(left, runs[i].x), max(right, runs[i].x + runs[i].length)
        area, colours = area + runs[i].length, colours | folded(runs[i].colour)
    for i in range(thing.first, end):
        runs[i].x -= left
        runs[i].y -= top
    thing.x, thing.y = thing.x + left, thing.y + top
    thing.width, thing.height = right - left, runs[end - 1].y + 1
    thing.area, thing.colours = area, colours
    plain = colours & (colours - 1) == 0
    thing.colour = runs[thing.first].colour if plain else _commonest(space, thing)
    thing.whole = _is_whole(table, thing)
    scale, look, shape = table.pitch if thing.whole else 1, 0, 0
    for i in range(thing.first, end):
        run = runs[i]
        if scale == 1:
            code = _run_code(run.x, run.y, run.length)
        elif run.y % scale == 0:
            code = _run_code(run.x // scale, run.y // scale, run.length // scale)
        else:
            continue
        look += _run_look(code, run.colour + 0)
        shape += mix(code)
    thing.look, thing.shape = look & FINGERPRINT, shape & FINGERPRINT


@inner
def clear(thing: Thing, kind: int, first: int) -> None:
    """Make a row an empty thing at rest, whose runs will begin at `first`."""
    thing.kind, thing.first = kind, first
    thing.x = thing.y = thing.count = thing.layer = thing.under = 0
    thing.velocity_x = thing.velocity_y = thing.has_moved = thing.avatar = thing.autonomous = 0
    thing.dx = thing.dy = thing.riding = thing.law = thing.active = 0


@inner
def add_run(table: Table, thing: Thing, x: int, y: int, length: int, colour: int) -> None:
    run = table.runs[thing.first + thing.count]
    run.x, run.y, run.length, run.colour = x, y, length, colour
    thing.count += 1
