"""How well one displacement of one thing explains the next picture.

The picture is the table's `truth`. The thing's own pixels are set in `marks`, and the workspace's
`loose` says what is known of each pixel.
"""

from .. import table as t
from ..compiled import inner
from ..grids import EDGE
from ..table import Table, Thing
from ..workspace import Space
from .settings import SETTINGS

SAME, CHANGED, VACATED, ENTERED = range(4)
"""What is known of a pixel: the last two are explained by a move that is already chosen."""

NO_FIT = -1e9


@inner
def _owns(table: Table, x: int, y: int) -> bool:
    return t.on_frame(table, x, y) and table.marks[y, x] != 0


@inner
def _arrival(
    space: Space, thing: Thing, dx: int, dy: int, floor: int, spare: int
) -> tuple[int, int, int, int, int, int]:
    """Destination pixels that are: right, of those new, of those on a place just vacated; in
    another of the thing's colours, of those new; and plainly wrong, which stops past `spare`."""
    table = space.table
    exact = new = following = near = near_new = wrong = 0
    for i in range(thing.first, thing.first + thing.count):
        run = table.runs[i]
        y, left = thing.y + run.y + dy, thing.x + run.x + dx
        for x in range(left, left + run.length):
            if not t.on_frame(table, x, y) or space.loose[y, x] == ENTERED:
                continue
            colour, known, was_own = table.truth[y, x], space.loose[y, x], table.marks[y, x] != 0
            if colour == run.colour:
                exact, new = exact + 1, new + (known == CHANGED)
                following += known == VACATED
            elif thing.colours & t.folded(colour) and (known != SAME or was_own):
                near, near_new = near + 1, near_new + (known == CHANGED)
            elif colour == floor or (known != SAME and not was_own):
                wrong += 1
        if wrong > spare:
            break
    return exact, new, following, near, near_new, wrong


@inner
def _departure(space: Space, thing: Thing, dx: int, dy: int) -> tuple[int, int]:
    """Pixels left behind that changed, and those that still show the thing."""
    table, cleared, lingering = space.table, 0, 0
    for i in range(thing.first, thing.first + thing.count):
        run = table.runs[i]
        y = thing.y + run.y
        for x in range(thing.x + run.x, thing.x + run.x + run.length):
            if t.on_frame(table, x, y) and not _owns(table, x - dx, y - dy):
                cleared += space.loose[y, x] == CHANGED
                lingering += space.loose[y, x] == SAME and table.truth[y, x] == run.colour
    return cleared, lingering


@inner
def _same_colours(table: Table, thing: Thing, dx: int, dy: int) -> bool:
    """Whether the destination has the thing's histogram, as when a sprite turns as it moves."""
    balance = 0
    for i in range(thing.first, thing.first + thing.count):
        run = table.runs[i]
        for x in range(thing.x + run.x, thing.x + run.x + run.length):
            seen = t.colour_at(table, table.truth, x + dx, thing.y + run.y + dy)
            balance += (seen + 7) ** 5 - (run.colour + 7) ** 5
    return balance == 0


@inner
def _embedded(table: Table, thing: Thing, dx: int, dy: int) -> int:
    """How many pixels would run on, in their own colour, past the destination's outline."""
    count = 0
    for i in range(thing.first, thing.first + thing.count):
        run = table.runs[i]
        y = thing.y + run.y
        for x in range(thing.x + run.x, thing.x + run.x + run.length):
            for u, v in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)):
                beyond = t.colour_at(table, table.truth, u + dx, v + dy)
                count += beyond == run.colour and not _owns(table, u, v)
    return count


@inner
def _is_likely(
    space: Space, thing: Thing, dx: int, dy: int, exact: int, near: int, expected: bool
) -> bool:
    """Whether enough of a thing has arrived. Less will do for a move that is `expected`."""
    table, area, known = space.table, thing.area, thing.kind == t.MOVER
    if expected:
        turned = near > 0 and exact + near == area and _same_colours(table, thing, dx, dy)
        least = (
            SETTINGS.mover_arrived
            if known
            else SETTINGS.nearly_all_arrived
            if area > SETTINGS.large_blob and thing.kind == t.BLOB
            else SETTINGS.thing_arrived
        )
        return turned or (exact >= area * least and (known or not near))
    if (
        thing.kind == t.PART
        or near
        or exact
        < area * (SETTINGS.unexpected_mover_arrived if known else SETTINGS.nearly_all_arrived)
    ):
        return False
    return (known and exact == area) or _embedded(table, thing, dx, dy) <= area // 16


@inner
def fit(space: Space, thing: Thing, vector: int, floor: int, steered: bool, shared: bool) -> float:
    """About the number of changed pixels explained. `shared` says that others move likewise."""
    dx, dy = t.unpack(vector)
    area, known = thing.area, thing.kind == t.MOVER
    spare = area // 5 if known and steered else area // 16
    exact, new, following, near, near_new, wrong = _arrival(space, thing, dx, dy, floor, spare)
    if wrong > spare or not _is_likely(space, thing, dx, dy, exact, near, steered or shared):
        return NO_FIT
    chancy = area < SETTINGS.tiny_thing and not (shared or known or space.table.cellular)
    if chancy and space.changed > (
        4 * SETTINGS.tiny_thing if steered and space.table.avatar == 0 else 6 * area
    ):
        return NO_FIT
    cleared, lingering = _departure(space, thing, dx, dy)
    gained = (
        new + SETTINGS.recoloured_pixel * near_new + SETTINGS.following_pixel * following * shared
    )
    leaves = cleared > 0 if lingering else True
    if not (leaves and (gained or (shared and cleared and not space.table.cellular))):
        return NO_FIT
    if lingering and not (steered or known or (shared and 2 * lingering < cleared)):
        return NO_FIT
    unseen = area - exact - near - wrong
    return (
        gained
        + cleared
        - wrong
        - SETTINGS.lingering_pixel * lingering
        - SETTINGS.unseen_pixel * unseen
        + SETTINGS.steered_bonus * steered
        + SETTINGS.mover_bonus * known
    )


@inner
def turning(space: Space, thing: Thing, floor: int) -> float:
    """The score of a sprite that stays where it is, and only rearranges its colours."""
    area = thing.area + 0
    exact, _, _, near, near_new, _ = _arrival(space, thing, 0, 0, floor, area)
    square = thing.width == thing.height and area <= 64
    if (
        exact + near == area
        and near_new
        and (thing.kind == t.MOVER or (square and 2 * near >= area))
    ):
        return near_new + 1.0
    return NO_FIT


@inner
def _left_behind(table: Table, thing: Thing, dx: int, dy: int) -> tuple[int, bool, bool]:
    """The commonest colour where a thing has left, whether it is the only one, and whether any
    pixel there shows the backdrop."""
    colour, lead, plain, bare = EDGE, 0, True, False
    for i in range(thing.first, thing.first + thing.count):
        run = table.runs[i]
        y = thing.y + run.y
        for x in range(thing.x + run.x, thing.x + run.x + run.length):
            if t.on_frame(table, x, y) and not _owns(table, x - dx, y - dy):
                seen = table.truth[y, x] + 0
                plain, bare = (
                    plain and (colour < 0 or colour == seen),
                    bare or seen == table.backdrop[y, x],
                )
                colour = colour if lead else seen
                lead += 1 if seen == colour else -1
    return colour, plain, bare


@inner
def is_recolouring(table: Table, thing: Thing, vector: int) -> bool:
    """Whether a thing that seems to have jumped is still there, in other colours.

    It has really gone if it leaves its known backdrop or the colour around it or, under a key, the
    colour that it goes onto or one more tile of a floor on which it was the odd one out.
    """
    dx, dy = t.unpack(vector)
    colour, plain, bare = _left_behind(table, thing, dx, dy)
    ahead = t.colour_at(table, table.canvas, thing.x + dx, thing.y + dy)
    stepped = t.is_tiled(table) and abs(dx) + abs(dy) == 1
    if table.cellular and table.role != t.POINTER and (ahead == colour or stepped):
        return False
    if thing.layer and (bare or thing.has_moved):
        return plain and not bare
    outside = 0
    for y in range(thing.y - 1, thing.y + thing.height + 1):
        for x in range(thing.x - 1, thing.x + thing.width + 1):
            if t.colour_at(table, table.truth, x, y) == colour and not t.holds(thing, x, y):
                outside += 2 * (table.canvas[y, x] == colour) if table.cellular else 1
    alike = tiles = 0
    for row in range(1, table.count):
        other = table.things[row]
        alike += other.look == thing.look
        sized = other.width == thing.width and other.height == thing.height
        tiles += sized and other.colours == t.folded(colour)
    return outside < 2 and not (
        table.role != t.POINTER and SETTINGS.tiles_per_odd_one * max(alike, 2) <= 2 * tiles
    )
