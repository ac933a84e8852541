"""What each view of the language means. Each puts its rows in `tape.seen`, and counts them."""

from ..boards.catalogue import LARGEST_THING
from ..boards.drawing import covers
from ..compiled import inner
from ..language.words import Verb, View
from .tape import (
    EDGE_ROW,
    LARGEST_GROUP,
    MOST_SEEN,
    WORK,
    Frame,
    Tape,
    Thing,
    is_on_board,
    patch_at,
    reach,
    way_x,
    way_y,
)

MOST_RARE = 4
"""A look is rare if no more things have it."""


@inner
def _note(tape: Tape, row: int, count: int) -> int:
    seen = tape.seen
    if count == MOST_SEEN or (count and seen[count - 1] == row):
        return count
    seen[count] = row
    return count + 1


@inner
def _at_pixel(tape: Tape, frame: Frame, y: int, x: int, count: int) -> int:
    """Add the patch, and the indexed things, at one pixel."""
    tape.seen[WORK] += 1
    if not is_on_board(frame, y, x):
        return _note(tape, EDGE_ROW, count)
    if not frame.is_layered:
        count = _note(tape, patch_at(tape.places, frame, y, x), count)
    row = tape.places[frame.index + y * frame.width + x] if frame.index >= 0 else -1
    while row >= 0:
        count, row = _note(tape, row, count), tape.things[row].below
    return count


@inner
def at_point(tape: Tape, frame: Frame, y: int, x: int, count: int) -> int:
    """Add all that lies at one pixel."""
    count = _at_pixel(tape, frame, y, x, count)
    if frame.index < 0:
        tape.seen[WORK] += (frame.things_end - frame.things) // 2
        for row in range(frame.things, frame.things_end):
            thing = tape.things[row]
            look = tape.looks[thing.look]
            if covers(tape.pixels, look, y - thing.y, x - thing.x) and not thing.is_gone:
                count = _note(tape, row, count)
    return count


@inner
def under(tape: Tape, frame: Frame, me: Thing, dy: int, dx: int, count: int) -> int:
    """Add what a thing would newly cover if it were displaced, or else what it covers now."""
    look, pixels, seen, moves = tape.looks[me.look], tape.pixels, tape.seen, dy != 0 or dx != 0
    if look.height == look.width == 1:
        return at_point(tape, frame, me.y + dy, me.x + dx, count)
    middle = frame.pitch // 2
    is_cell = look.height == look.width == frame.pitch and covers(pixels, look, middle, middle)
    grain = frame.pitch if is_cell else 1
    for v in range(grain // 2, look.height, grain):
        for u in range(grain // 2, look.width, grain):
            if covers(pixels, look, v, u) and not (moves and covers(pixels, look, v + dy, u + dx)):
                count = _at_pixel(tape, frame, me.y + dy + v, me.x + dx + u, count)
    if frame.index >= 0:
        return count
    seen[WORK] += (frame.things_end - frame.things) // 2
    for row in range(frame.things, frame.things_end):
        other = tape.things[row]
        theirs, top, left = tape.looks[other.look], other.y - me.y - dy, other.x - me.x - dx
        is_me = other.look == me.look and other.y == me.y and other.x == me.x
        if (
            is_me
            or min(top + theirs.height, look.height - top, left + theirs.width, look.width - left)
            <= 0
        ):
            continue
        meets, seen[WORK] = False, seen[WORK] + min(look.area, theirs.area) // 4
        for v in range(max(top, 0), min(top + theirs.height, look.height)):
            for u in range(max(left, 0), min(left + theirs.width, look.width)):
                if covers(pixels, theirs, v - top, u - left) and covers(pixels, look, v, u):
                    meets |= not (moves and covers(pixels, look, v + dy, u + dx))
            if meets and not other.is_gone:
                count = _note(tape, row, count)
                break
    return count


@inner
def ahead(tape: Tape, frame: Frame, me: Thing, way: int, count: int) -> int:
    """Add what a thing would cross or cover in one step."""
    look = tape.looks[me.look]
    extent = look.width if way & 1 else look.height
    for far in range(reach(frame, look, way), 0, -extent):
        count = under(tape, frame, me, far * way_y(way), far * way_x(way), count)
    return count


@inner
def is_ground(tape: Tape, frame: Frame, row: int) -> bool:
    """Whether a row only covers the floor."""
    look = tape.looks[tape.things[row].look]
    if look.layer > 0:
        return frame.ground >> look.layer & 1 != 0
    return look.layer == 0 and look.ink == frame.floor


@inner
def _along(tape: Tape, frame: Frame, me: Thing, way: int, view: int) -> int:
    """The views along a ray from a thing's centre."""
    look, count, first = tape.looks[me.look], 0, -1
    y, x, step = me.y + look.height // 2, me.x + look.width // 2, max(frame.pitch, 1)
    while True:
        y, x = y + step * way_y(way), x + step * way_x(way)
        if 0 <= y - me.y < look.height and 0 <= x - me.x < look.width:
            continue
        count = at_point(tape, frame, y, x, count if view == View.LINE_AHEAD.value else 0)
        stops, digest = not is_on_board(frame, y, x), 0
        if view == View.LINE_AHEAD.value and not stops:
            continue
        for place in range(count):
            row = tape.seen[place]
            stops |= view == View.FIRST_AHEAD.value and not is_ground(tape, frame, row)
            digest += tape.looks[tape.things[row].look].rank
        if stops or (view == View.PAST_AHEAD.value and 0 <= first != digest):
            return count
        first = digest


@inner
def _past_group(tape: Tape, frame: Frame, me: Thing, way: int) -> int:
    look, seen, group = tape.looks[me.look], tape.seen, MOST_SEEN
    if look.layer <= 0:
        return 0
    size, done, count = 0, -1, 0
    while done < size:
        member = me if done < 0 else tape.things[seen[group + done]]
        for turn in range(4):
            start, joins = count, False
            count = ahead(tape, frame, member, (way + turn) & 3, count)
            for place in range(start, count):
                other = tape.things[seen[place]]
                is_new = other.look == me.look and (other.y != me.y or other.x != me.x)
                joins |= other.look == me.look
                for known in range(size):
                    is_new &= seen[group + known] != seen[place]
                if is_new:
                    if size == LARGEST_GROUP:
                        return 0
                    seen[group + size], size = seen[place], size + 1
            count = start if turn or joins else count
        done += 1
    return count


@inner
def _towards(tape: Tape, frame: Frame, me: Thing, way: int, is_narrow: bool) -> int:
    row, count, look = frame.things, 0, tape.looks[me.look]
    while row < frame.things_end:
        run = tape.things[row].run
        row += run
        if run > MOST_RARE:
            continue
        for rare in range(row - run, row):
            other = tape.things[rare]
            dy = 2 * (other.y - me.y) + tape.looks[other.look].height - look.height
            dx = 2 * (other.x - me.x) + tape.looks[other.look].width - look.width
            along, across = dy * way_y(way) + dx * way_x(way), abs(dy if way & 1 else dx)
            if along > 0 and (along >= across or not is_narrow) and not other.is_gone:
                count = _note(tape, rare, count)
    return count


@inner
def _at_steps(tape: Tape, frame: Frame, me: Thing, way: int, view: int) -> int:
    """The views that lie some steps forwards, and a step to one side or to either."""
    look, count = tape.looks[me.look], 0
    steps = 2 if view == View.TWO_AHEAD.value else 0 if view == View.LEFT.value else 1
    far = steps * reach(frame, look, way)
    aside = 0 if view == View.TWO_AHEAD.value else reach(frame, look, way + 1)
    first = 3 if view == View.AHEAD_RIGHT.value else 1
    for side in range(first, 4 if view == View.CORNERS_AHEAD.value else first + 1, 2):
        dy, dx = aside * way_y(way + side), aside * way_x(way + side)
        count = under(tape, frame, me, far * way_y(way) + dy, far * way_x(way) + dx, count)
    return count


@inner
def _all_in(tape: Tape, frame: Frame, me: Thing, way: int, view: int) -> int:
    look, count = tape.looks[me.look], 0
    if not 0 < look.area <= LARGEST_THING:
        return 0
    if view == View.BESIDE.value or view == View.AROUND.value:
        for turn in range(1, 5, 2 if view == View.BESIDE.value else 1):
            count = ahead(tape, frame, me, (way + turn) & 3, count)
        return count
    if view == View.HERE.value:
        return under(tape, frame, me, 0, 0, count)
    if not view & 1:
        view, way = view - 1, way ^ 2
    if view == View.AHEAD.value:
        return ahead(tape, frame, me, way, count)
    if View.TOWARDS.value <= view < View.LEFT.value:
        return _towards(tape, frame, me, way, view == View.TOWARDS.value)
    if view == View.GROUP_AHEAD.value:
        return _past_group(tape, frame, me, way)
    if View.FIRST_AHEAD.value <= view < View.LEFT.value:
        return _along(tape, frame, me, way, view)
    return _at_steps(tape, frame, me, way, view)


@inner
def look_at(tape: Tape, frame: Frame, subject: int, way: int, view: int) -> int:
    """The rows of a frame in any view of a subject but the moment and anywhere. The subject may
    belong to a later frame of the step."""
    seen, me, count = tape.seen, tape.things[subject], 0
    if view == View.SELF.value and frame.stage == Verb.MOVE.value and subject >= frame.things_end:
        seen[0] = frame.things + me.origin
        return 1 if me.origin >= 0 else 0
    if view == View.SELF.value or view == View.HELD.value:
        seen[0] = subject if view == View.SELF.value else frame.held
        return 1 if seen[0] else 0
    if view < View.HELD.value:
        y = frame.click_y if view == View.CLICKED.value else frame.pick_y
        x = frame.click_x if view == View.CLICKED.value else frame.pick_x
        return at_point(tape, frame, y, x, count) if y >= 0 else 0
    for place in range(_all_in(tape, frame, me, way, view)):
        row = seen[place]
        if row != subject and not 0 <= me.origin == tape.things[row].origin:
            seen[count], count = row, count + 1
    return count
