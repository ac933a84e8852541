"""Lays frames on a tape, each after the last."""

from ..boards.board import HEADING, HOME, LOOK, Things, X, Y
from ..compiled import inner, kernel
from ..language.words import NO_WAY, Verb
from .pointers import bare
from .tape import Frame, Rows, Tape, Thing, is_on_board, note_stirring, reach, way_x, way_y

FEWEST_INDEXED = 12
ORIGIN = HOME + 1
"""A column that things have after a step: their number before it, or -1."""


@inner
def _write(things: Rows[Thing], start: int, source: Things, count: int) -> None:
    for number in range(count - 1, -1, -1):
        thing, given = things[start + number], source[number]
        thing.look, thing.y, thing.x = given[LOOK], given[Y], given[X]
        thing.heading, thing.home = given[HEADING], given[HOME]
        thing.origin = thing.going = thing.went = thing.came = thing.below = NO_WAY
        thing.passes = thing.moved = thing.is_gone = thing.is_event = 0
        goes_on = number + 1 < count and source[number + 1, LOOK] == given[LOOK]
        thing.run = things[start + number + 1].run + 1 if goes_on else 1


@kernel
def write_rows(things: Rows[Thing], start: int, source: Things) -> None:
    """Write some things of a board as rows."""
    _write(things, start, source, len(source))


@inner
def _index(tape: Tape, frame: Frame) -> None:
    """Find a frame's ground and, if it has many things of one pixel, chain those in each place."""
    row, size, is_fine = frame.things, frame.height * frame.width, True
    frame.index = -1
    while row < frame.things_end:
        thing = tape.things[row]
        is_fine &= tape.looks[thing.look].area == 1
        row += thing.run
    if not is_fine or frame.things_end - frame.things < FEWEST_INDEXED:
        return
    frame.index, frame.places_end = frame.places_end, frame.places_end + size
    for place in range(frame.index, frame.places_end):
        tape.places[place] = -1
    for row in range(frame.things, frame.things_end):
        thing = tape.things[row]
        if not thing.is_gone and is_on_board(frame, thing.y, thing.x):
            place = frame.index + thing.y * frame.width + thing.x
            thing.below, tape.places[place] = tape.places[place], row


@inner
def lay_first(tape: Tape, number: int, things: Things) -> None:
    """Finish a step's first frame, which has its moment, its backdrop and the start of its rows."""
    frame = tape.frames[number]
    if frame.held:
        held = tape.things[frame.things]
        tape.things[frame.things] = tape.things[0]
        held.look, frame.held = frame.held, frame.things
        frame.things += 1
    frame.things_end, frame.first = frame.things + len(things), number
    _write(tape.things, frame.things, things, len(things))
    for origin in range(len(things)):
        tape.things[frame.things + origin].origin = origin
    _index(tape, frame)


@inner
def lay_next_tick(tape: Tape, number: int) -> None:
    """Lay the frame that follows from this one's moves."""
    old, new = tape.frames[number], tape.frames[number + 1]
    tape.frames[number + 1] = old
    size = old.things_end - old.things
    new.things, new.things_end, new.tick = old.things_end, old.things_end + size, old.tick + 1
    has_passed, new.stirring, new.stirring_end = False, 0, 0
    for row in range(new.things, new.things_end):
        tape.things[row] = tape.things[row - size]
        thing = tape.things[row]
        way, has_passed = thing.went, has_passed or thing.passes != 0
        thing.came, thing.went, thing.going, thing.passes = way, NO_WAY, NO_WAY, 0
        if way >= 0:
            look = tape.looks[thing.look]
            thing.y += reach(new, look, way) * way_y(way)
            thing.x += reach(new, look, way) * way_x(way)
            thing.heading, thing.moved = way, thing.moved | 1 << way
            is_above = -look.height < thing.y < new.height
            thing.is_gone = not (is_above and -look.width < thing.x < new.width)
        if thing.moved:
            note_stirring(new, row)
    if new.is_layered and has_passed:
        _replace_the_passed(tape, new)
    _index(tape, new)


@inner
def _replace_the_passed(tape: Tape, frame: Frame) -> None:
    for row in range(frame.things, frame.things_end):
        thing = tape.things[row]
        if thing.came < 0 or thing.is_gone:
            continue
        for other_row in range(frame.things, frame.things_end):
            other = tape.things[other_row]
            if other.y == thing.y and other.x == thing.x and other_row != row:
                other.is_gone |= tape.looks[other.look].layer == tape.looks[thing.look].layer


@kernel
def lay_final(tape_arrays: Tape, number: int, things: Things) -> None:
    """Finish a step's final frame, which has its backdrop and the start of its rows."""
    tape = bare(tape_arrays)
    frame, changes = tape.frames[number], tape.frames[number - 1]
    frame.things_end, frame.stage = frame.things + len(things), Verb.PAY.value
    frame.stirring, frame.stirring_end = frame.things, frame.things_end
    _write(tape.things, frame.things, things, len(things))
    for place in range(len(things)):
        thing = tape.things[frame.things + place]
        thing.origin = things[place, ORIGIN]
        if thing.origin >= 0:
            thing.moved = tape.things[changes.things + thing.origin].moved
    _index(tape, frame)
