"""What the history says of a law in each case in which it fires.

A case is written as `frame << 32 | 4 * row + way`. An *event* is something that really happened,
and that some law has to explain. It is written as `4 * number + sort`.
"""

from ..boards.board import PLACES
from ..boards.catalogue import CLEAR
from ..boards.drawing import painted
from ..compiled import inner, kernel
from ..grids import Ending
from ..language.words import BACKDROP_LAYER, Verb
from ..running.changing import IMPOSSIBLE, NOTHING, OWN_INKS, change_of, rim_of
from ..running.firing import fire
from ..running.moving import could_set_out, is_blocked, set_out
from ..running.pointers import bare
from ..running.program import LawRow, Program
from ..running.tape import WORK, Frame, Numbers, Small, Tape, is_on_board, patch_at
from ..running.views import at_point

LOST, MADE, PAINTED, OUTCOME = range(4)
"""The sorts of event. The number of the first two is a row, and a move counts as `LOST`. That of
the third is where its area is stored. That of an ending is the step's final frame, and that of a
reward is the frame before."""
WRONG = -1
"""The verdict on a false alarm. Any other verdict is a count of events that are explained."""
MOST_EVENTS = 256
"""How many events one case can explain."""
REWARD_TOLERANCE = 1000
"""In millionths, for a reward that changes with the time."""


@inner
def _on_paint(
    tape: Tape,
    final: Frame,
    law: LawRow,
    number: int,
    ink: int,
    top: int,
    left: int,
    events: Numbers,
) -> int:
    """A paint explains the events that it covers whole. What lies under a thing is not known."""
    look, count, size = tape.looks[number], 0, final.height * final.width
    dy, dx = rim_of(law)
    for y in range(max(top, 0), min(top + look.height, final.height)):
        for x in range(max(left, 0), min(left + look.width, final.width)):
            value = painted(tape.pixels, look, y - top, x - left, ink, dy, dx)
            if value == CLEAR:
                continue
            true = tape.looks[tape.things[patch_at(tape.places, final, y, x)].look].ink
            event = tape.places[final.paints + y * final.width + x] if final.paints >= 0 else -1
            if true != value:
                if at_point(tape, final, y, x, 0) == 1:
                    return WRONG
            elif event >= 0:
                place = 0
                while place < count and events[place] != event:
                    place += 1
                if place == count < MOST_EVENTS:
                    events[place], events[MOST_EVENTS + place], count = event, 0, count + 1
                events[MOST_EVENTS + place] += 1
    whole = 0
    tape.seen[WORK] += look.area // 2
    for place in range(count):
        area = final.paints + size + events[place]
        events[whole] = 4 * area + PAINTED
        whole += events[MOST_EVENTS + place] == tape.places[area]
    return whole


@inner
def _row_of(tape: Tape, frame: Frame, look: int, y: int, x: int) -> int:
    """The row of the thing that has a look and a place, or -1."""
    if frame.index >= 0:
        for place in range(at_point(tape, frame, y, x, 0)):
            if tape.things[tape.seen[place]].look == look:
                return tape.seen[place]
        return -1
    for row in range(frame.things, frame.things_end):
        thing = tape.things[row]
        if thing.look == look and thing.y == y and thing.x == x:
            return row
    return -1


@inner
def _on_thing(
    tape: Tape, number: int, row: int, law: LawRow, look: int, y: int, x: int, events: Numbers
) -> int:
    """A change explains the thing that it makes, any that it replaces, and its lost subject."""
    frame, me, count = tape.frames[number], tape.things[row], 0
    if look != NOTHING:
        if frame.is_layered and not is_on_board(frame, y, x):
            return 0
        made = _row_of(tape, tape.frames[number + 1], look, y, x)
        if made < 0:
            return WRONG
        events[0], count = 4 * made + MADE, 1 if tape.things[made].is_event else 0
    if frame.is_layered and count:
        for place in range(at_point(tape, frame, y, x, 0)):
            old = tape.seen[place]
            if old != row and tape.looks[tape.things[old].look].layer == tape.looks[look].layer:
                events[count], count = 4 * old + LOST, count + 1
    if law.verb == Verb.PUT.value or (look == me.look and y == me.y and x == me.x):
        return count
    events[count] = 4 * row + LOST
    return count + 1 if me.is_event else WRONG


@inner
def _on_outcome(tape: Tape, number: int, law: LawRow, events: Numbers) -> int:
    final = tape.frames[number]
    if law.verb != Verb.PAY.value:
        events[0] = 4 * number + OUTCOME
        ending = Ending.WIN.value if law.verb == Verb.WIN.value else Ending.LOSE.value
        return 1 if final.ending == ending else WRONG
    events[0] = 4 * (number - 1) + OUTCOME
    error = abs(law.argument + law.rate * final.clock // PLACES - final.reward)
    return 1 if final.reward and error <= (REWARD_TOLERANCE if law.rate else 0) else WRONG


@inner
def _on_move(tape: Tape, frame: Frame, row: int, way: int, law: LawRow, wants_alarms: bool) -> int:
    """A law of chance is not judged where its move was blocked, since it could only fail there."""
    thing = tape.things[row]
    if thing.went != way and not wants_alarms:
        return 0
    if law.chance and thing.went != way:
        return 0 if is_blocked(tape, frame, row, way) else WRONG
    if law.verb == Verb.MOVE.value:
        return 1 if thing.went == way else 0 if could_set_out(tape, frame, row, way) else WRONG
    if (thing.went != way and thing.going != way) or not is_blocked(tape, frame, row, way):
        return 0
    return 1 if thing.went == way else WRONG


@kernel
def try_law(
    tape_arrays: Tape,
    program_arrays: Program,
    first: int,
    last: int,
    fired: Small,
    events: Numbers,
    hits: Numbers,
    alarms: Numbers,
) -> tuple[int, int]:
    """List the rows (case, event) that the first law explains in a range of frames, and its false
    alarms, and count both. The latest frames come first. The trial stops when `alarms` is full or,
    if that has no room at all, looks only for hits."""
    tape, program = bare(tape_arrays), bare(program_arrays)
    law, hit_count, alarm_count = program.laws[0], 0, 0
    stage = min(law.verb, Verb.PAY.value) & ~1
    for number in range(last - 1, first - 1, -1):
        frame, done, verdict = tape.frames[number], (-1, 0, 0, 0, 0), 0
        if frame.stage != stage or not (len(alarms) or frame.events):
            continue
        for place in range(fire(tape, number, program, law, fired)):
            row, way = fired[place] >> 2, fired[place] & 3
            if stage == Verb.MOVE.value:
                events[0] = 4 * row + LOST
                verdict = _on_move(tape, frame, row, way, law, len(alarms) > 0)
            elif stage == Verb.PAY.value:
                verdict = _on_outcome(tape, number, law, events)
            else:
                look, ink, y, x = change_of(tape, frame, row, way, program, law)
                if look == IMPOSSIBLE:
                    continue
                if done != (row, look, ink, y, x):
                    done = row, look, ink, y, x
                    if look and (ink != OWN_INKS or tape.looks[look].layer == BACKDROP_LAYER):
                        verdict = _on_paint(
                            tape, tape.frames[number + 1], law, look, ink, y, x, events
                        )
                    else:
                        verdict = _on_thing(tape, number, row, law, look, y, x, events)
            case = number << 32 | fired[place]
            if verdict == WRONG and len(alarms):
                alarms[alarm_count], alarm_count = case, alarm_count + 1
                if alarm_count == len(alarms):
                    return hit_count, alarm_count
            for event in range(min(verdict, len(hits) - hit_count)):
                hits[hit_count, 0], hits[hit_count, 1], hit_count = (
                    case,
                    events[event],
                    hit_count + 1,
                )
    return hit_count, alarm_count


@kernel
def recall_setting_out(
    tape_arrays: Tape, program_arrays: Program, recalled: int, first: int, last: int, fired: Small
) -> None:
    """Note in a range of frames what these laws say set out, blocked or not."""
    tape, program = bare(tape_arrays), bare(program_arrays)
    for number in range(first, last):
        if tape.frames[number].stage == Verb.MOVE.value:
            set_out(tape, number, program, recalled, fired)
