"""One step of a world: ticks of moves until nothing moves, then the changes, then the ending.

The step is written out frame by frame, so that an imagined step and a real one look alike.
"""

from ..boards.board import HEADING, HOME, LOOK, PLACES, Things, X, Y, compare
from ..boards.drawing import INK, RIM
from ..compiled import inner, kernel
from ..grids import Ending
from ..language.words import BACKDROP_LAYER, NO_WAY, Verb
from .changing import IMPOSSIBLE, NOTHING, OWN_INKS, change_of, rim_of
from .firing import fire
from .frames import ORIGIN, lay_first, lay_next_tick
from .gambling import gamble_on_cases, gamble_on_ending
from .moving import resolve, set_out
from .pointers import bare
from .program import LawRow, Program
from .tape import MOST_TICKS, Frame, Small, Tape, Thing, is_on_board, note_stirring
from .views import at_point


@inner
def _end_ticks(tape: Tape, number: int) -> int:
    tape.frames[number + 1] = tape.frames[number]
    tape.frames[number + 1].stage, tape.frames[number + 1].tick = Verb.BECOME.value, 0
    return number + 1


@kernel
def follow_script(tape_arrays: Tape, number: int, things: Things, script: Small) -> int:
    """Lay the ticks of a real step, whose moves are the rows (tick, thing, way). Gives the frame in
    which things change."""
    tape = bare(tape_arrays)
    lay_first(tape, number, things)
    for tick in range(MOST_TICKS):
        moved = False
        for move in script:
            if move[0] == tick:
                thing = tape.things[tape.frames[number].things + move[1]]
                thing.went, thing.passes, moved = move[2], 1, True
                note_stirring(tape.frames[number], tape.frames[number].things + move[1])
        if not moved:
            break
        lay_next_tick(tape, number)
        number += 1
    return _end_ticks(tape, number)


@inner
def _tidy(tape: Tape, after: Things, count: int) -> int:
    """Drop the things that are gone, and sort the rest as `in_order` does."""
    kept = 0
    for place in range(count):
        for column in range(ORIGIN + 1):
            after[kept, column] = after[place, column]
        kept += after[place, LOOK] != NOTHING
    for gap in (1750, 301, 57, 10, 1):
        for place in range(gap, kept):
            while place >= gap and compare(tape.looks, after[place], after[place - gap]) < 0:
                for column in range(ORIGIN + 1):
                    one, other = after[place, column], after[place - gap, column]
                    after[place, column], after[place - gap, column] = other, one
                place -= gap
    return kept


@inner
def _make_way(tape: Tape, frame: Frame, after: Things, count: int, own: int) -> None:
    """Remove what a new thing replaces: its like in its place or, in layers, any of its layer."""
    look, y, x = after[own, LOOK], after[own, Y], after[own, X]
    old = frame.things_end - frame.things
    seen = at_point(tape, frame, y, x, 0)
    for place in range(seen + count - old):
        other = tape.seen[place] - frame.things if place < seen else old + place - seen
        if other == own or not 0 <= other < count or after[other, LOOK] == NOTHING:
            continue
        is_rival = (
            frame.is_layered and tape.looks[after[other, LOOK]].layer == tape.looks[look].layer
        )
        if (
            after[other, Y] == y
            and after[other, X] == x
            and (is_rival or after[other, LOOK] == look)
        ):
            after[other, LOOK] = NOTHING


@inner
def _has_gone_elsewhere(thing: Thing, fate: Small, y: int, x: int) -> bool:
    """Whether an earlier change has put a thing in another place. Then it ends up in both."""
    has_jumped = fate[Y] != thing.y or fate[X] != thing.x
    return fate[LOOK] != NOTHING and has_jumped and (fate[Y] != y or fate[X] != x)


@inner
def _cases_of(
    tape: Tape, number: int, program: Program, law: LawRow, fired: Small, after: Things
) -> int:
    """`fire`, for a law of change. Chance does not replace a thing that has been replaced."""
    count, kept = fire(tape, number, program, law, fired), 0
    if not law.chance:
        return count
    for place in range(count):
        fired[kept], is_open = fired[place], True
        if law.verb == Verb.BECOME.value:
            row = fired[place] >> 2
            thing, fate = tape.things[row], after[row - tape.frames[number].things]
            is_open = fate[LOOK] == thing.look and fate[Y] == thing.y and fate[X] == thing.x
        kept += is_open
    return gamble_on_cases(tape, law, fired, kept)


@inner
def _change(
    tape: Tape, number: int, program: Program, fired: Small, after: Things, paints: Small
) -> tuple[int, int]:
    frame, painted = tape.frames[number], 0
    count = frame.things_end - frame.things
    for place in range(count):
        thing, row = tape.things[frame.things + place], after[place]
        row[LOOK], row[Y], row[X] = NOTHING if thing.is_gone else thing.look, thing.y, thing.x
        row[HEADING], row[HOME], row[ORIGIN] = thing.heading, thing.home, place
    for place in range(len(program.laws)):
        law, last = program.laws[place], (-1, 0, 0, 0, 0)
        if not Verb.BECOME.value <= law.verb <= Verb.PUT.value:
            continue
        for case in range(_cases_of(tape, number, program, law, fired, after)):
            subject = fired[case] >> 2
            look, ink, y, x = change_of(tape, frame, subject, fired[case] & 3, program, law)
            if look == IMPOSSIBLE or last == (subject, look, ink, y, x):
                continue
            last, own = (subject, look, ink, y, x), subject - frame.things
            if look and (ink != OWN_INKS or tape.looks[look].layer == BACKDROP_LAYER):
                row = paints[min(painted, len(paints) - 1)]
                row[LOOK], row[Y], row[X], row[INK] = look, y, x, ink
                row[RIM], row[RIM + 1] = rim_of(law)
                painted = min(painted + 1, len(paints))
            elif look == NOTHING:
                after[own, LOOK] = NOTHING
            elif not frame.is_layered or is_on_board(frame, y, x):
                if law.verb == Verb.PUT.value or _has_gone_elsewhere(
                    tape.things[subject], after[own], y, x
                ):
                    if count == len(after):
                        continue
                    own, count = count, count + 1
                    after[own, HEADING], after[own, HOME] = NO_WAY, PLACES * y + x
                    after[own, ORIGIN] = -1
                after[own, LOOK], after[own, Y], after[own, X] = look, y, x
                _make_way(tape, frame, after, count, own)
    return _tidy(tape, after, count), painted


@kernel
def run(
    tape_arrays: Tape,
    things: Things,
    program_arrays: Program,
    fired: Small,
    after: Things,
    paints: Small,
) -> tuple[int, int, int]:
    """Imagine a step from the tape's first frame. Gives the frame in which things change, and how
    many things and paints it has left in `after` and `paints`."""
    tape, program = bare(tape_arrays), bare(program_arrays)
    number = tape.dice[0].drawn = 0
    lay_first(tape, number, things)
    while number < MOST_TICKS and set_out(tape, number, program, -1, fired):
        if not resolve(tape, number, program, fired):
            break
        lay_next_tick(tape, number)
        number += 1
    number = _end_ticks(tape, number)
    count, painted = _change(tape, number, program, fired, after, paints)
    return number, count, painted


@kernel
def judge(tape_arrays: Tape, number: int, program_arrays: Program, fired: Small) -> tuple[int, int]:
    """The ending and the reward that the laws give to a final frame. A later law wins."""
    tape, program = bare(tape_arrays), bare(program_arrays)
    ending, reward = Ending.NONE.value, 0
    for place in range(len(program.laws)):
        law = program.laws[place]
        if law.verb < Verb.PAY.value or not fire(tape, number, program, law, fired):
            continue
        if not law.chance or gamble_on_ending(tape, law):
            if law.verb == Verb.PAY.value:
                reward = law.argument + law.rate * tape.frames[number].clock // PLACES
            else:
                ending = Ending.WIN.value if law.verb == Verb.WIN.value else Ending.LOSE.value
    return ending, reward
