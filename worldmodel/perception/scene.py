"""A board as layers: a remembered backdrop, and over it the things that move."""

from .. import table as t
from ..compiled import inner
from ..table import Image, Table, Thing
from ..workspace import Space
from .segmentation import segment
from .settings import SETTINGS
from .things import add_run, clear, describe


@inner
def draw(table: Table, mover: Thing, image: Image) -> None:
    """Put a mover on an image, except over the colours that it passes beneath."""
    for i in range(mover.first, mover.first + mover.count):
        run = table.runs[i]
        y, left = mover.y + run.y, mover.x + run.x
        if 0 <= y < table.height:
            for x in range(max(left, 0), min(left + run.length, table.width)):
                if not (mover.under and mover.under & t.folded(image[y, x])):
                    image[y, x] = run.colour


@inner
def flatten(space: Space, depth: int, image: Image) -> None:
    """Draw the backdrop, and so many of the movers."""
    t.copy_image(space.table, space.table.backdrop, image)
    for i in range(depth):
        draw(space.table, space.movers[i], image)


@inner
def remove(space: Space, index: int) -> None:
    """Take a mover out of the scene. It stays readable in the spare row."""
    space.movers[t.MOST_MOVERS] = space.movers[index]
    space.mover_count -= 1
    for i in range(index, space.mover_count):
        space.movers[i] = space.movers[i + 1]


@inner
def gather(space: Space, mover: Thing, left: int, top: int, right: int, bottom: int) -> bool:
    """Give a mover the pixels in a box of the sheet, and wipe them. False if it gets none."""
    table, sheet = space.table, space.sheet
    home_x, home_y = mover.home_x - mover.x, mover.home_y - mover.y
    mover.first, mover.count, mover.x, mover.y = table.mover_runs, 0, 0, 0
    left, right, fits = max(left, 0), min(right, table.width), True
    for y in range(max(top, 0), min(bottom, table.height)):
        start = left
        for x in range(left + 1, right + 1):
            if x == right or sheet[y, x] != sheet[y, start]:
                fits = fits and mover.first + mover.count < t.MOVER_RUNS
                if sheet[y, start] and fits:
                    add_run(table, mover, start, y, x - start, sheet[y, start] - 1)
                start = x
        for x in range(left, right):
            sheet[y, x] = 0
    if not (fits and mover.count):
        return False
    table.mover_runs += mover.count
    describe(space, mover)
    mover.home_x, mover.home_y = mover.x + home_x, mover.y + home_y
    return True


@inner
def spread_out(space: Space, thing: Thing, colour: int, wanted: bool) -> None:
    """Put on the sheet a thing's pixels that have a colour, or those that do not."""
    table = space.table
    for i in range(thing.first, thing.first + thing.count):
        run = table.runs[i]
        y, left = thing.y + run.y, thing.x + run.x
        if 0 <= y < table.height and (run.colour == colour) == wanted:
            for x in range(max(left, 0), min(left + run.length, table.width)):
                space.sheet[y, x] = run.colour + 1


@inner
def _list_parts(space: Space, mover: Thing) -> None:
    table, done = space.table, 0
    for i in range(mover.first, mover.first + mover.count):
        colour = table.runs[i].colour
        if done & t.folded(colour) or table.count + t.MOST_MOVERS + 1 >= t.MOST_THINGS:
            continue
        done |= t.folded(colour)
        table.things[table.count] = mover
        part = table.things[table.count]
        part.kind, part.first, part.count = t.PART, table.run_count, 0
        for j in range(i, mover.first + mover.count):
            run = table.runs[j]
            if run.colour == colour:
                add_run(table, part, run.x, run.y, run.length, colour)
        describe(space, part)
        part.home_x, part.home_y = part.home_x + part.x - mover.x, part.home_y + part.y - mover.y
        table.count, table.run_count = table.count + 1, table.run_count + part.count


@inner
def _list_point(space: Space, x: int, y: int, colour: int) -> Thing:
    """List the cell that has its corner at (x, y)."""
    table, pitch = space.table, space.table.pitch
    point = table.things[table.count]
    clear(point, t.POINT, table.run_count)
    for dy in range(pitch):
        add_run(table, point, 0, dy, pitch, colour)
    describe(space, point)
    point.x, point.y, point.home_x, point.home_y = x, y, x, y
    table.count, table.run_count = table.count + 1, table.run_count + pitch
    return point


@inner
def list_ahead(space: Space) -> None:
    """After a key's moves, list the cell that the player faces."""
    table = space.table
    avatar = table.things[table.avatar]
    dx, dy = t.unpack(t.facing(table, avatar))
    x, y = avatar.x + dx * table.pitch, avatar.y + dy * table.pitch
    single = avatar.width == avatar.height == table.pitch
    if single and (dx or dy) and table.click_x < 0 and t.on_frame(table, x, y):
        _list_point(space, x, y, table.canvas[y, x] + 0)


@inner
def thing_at(table: Table, x: int, y: int, whole: bool) -> int:
    """The smallest thing of the highest layer with a pixel at (x, y), or with `whole` the largest
    figure; the board if there is none."""
    best = 0
    for row in range(1, table.count if x >= 0 else 0):
        thing, rival = table.things[row], table.things[best]
        if not t.holds(thing, x, y) or thing.kind == t.POINT:
            continue
        better = rival.area < thing.area <= table.largest if whole else thing.area < rival.area
        if (best == 0 or thing.layer > rival.layer or better) and t.covers(table, thing, x, y):
            best = row
    return best


@inner
def _aimed_at(table: Table) -> int:
    """The small thing that a click on the ground has only just missed, or the board."""
    best, least, x, y = 0, SETTINGS.near_miss + 1, table.click_x, table.click_y
    for row in range(1, table.count * (x >= 0 and not table.cellular)):
        thing = table.things[row]
        across = max(thing.x - x, x + 1 - thing.x - thing.width, 0)
        down = max(thing.y - y, y + 1 - thing.y - thing.height, 0)
        small = 16 * thing.area < table.things[table.clicked].area
        if small and thing.kind != t.GROUP and across + down < least:
            best, least = row, across + down
    return best


@inner
def tabulate(space: Space) -> None:
    """Bring the table's canvas and rows up to date with the layers and the action."""
    table = space.table
    if not space.still_things or t.differ(table, table.backdrop, space.segmented):
        segment(space)
        t.copy_image(table, table.backdrop, space.segmented)
        space.still_things, space.still_runs = table.count, table.run_count
    table.count, table.run_count, table.avatar = space.still_things, space.still_runs, 0
    for row in range(table.count):
        thing = table.things[row]
        thing.dx = thing.dy = thing.law = thing.riding = 0
    flatten(space, space.mover_count, table.canvas)
    for i in range(space.mover_count):
        mover = space.movers[i]
        mover.layer = i + 1
        table.avatar = table.count if mover.avatar else table.avatar
        table.things[table.count] = mover
        table.count += 1
        if mover.colours & (mover.colours - 1):
            _list_parts(space, mover)
    table.clicked = thing_at(table, table.click_x, table.click_y, False)
    table.clicked_whole = thing_at(table, table.click_x, table.click_y, True)
    table.aimed, hidden = _aimed_at(table), table.hidden
    table.selected = thing_at(table, hidden[t.SELECTION_X], hidden[t.SELECTION_Y], False)
    table.picked = thing_at(table, hidden[t.PICK_X], hidden[t.PICK_Y], False)
    if table.click_x >= 0:
        x = table.click_x - (table.click_x - table.offset_x) % table.pitch
        y = table.click_y - (table.click_y - table.offset_y) % table.pitch
        point = _list_point(space, x, y, table.canvas[table.click_y, table.click_x] + 0)
        point.colours = point.look = point.shape = 0
    elif table.stage:
        list_ahead(space)
