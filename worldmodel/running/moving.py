"""One tick's moves: which things set out, and which of them arrive.

Things of one layer block each other, so a law of pushing need not speak of what stops the load.
"""

from ..compiled import inner
from ..language.words import NO_WAY, Verb
from .dice import CERTAIN
from .firing import fire
from .gambling import gamble_on_moves, offer_moves
from .program import LawRow, Program
from .tape import EDGE_ROW, Frame, Small, Tape, note_stirring, reach, way_x, way_y
from .views import under


@inner
def is_blocked(tape: Tape, frame: Frame, row: int, way: int) -> bool:
    """Whether a thing cannot take a step, given the others' moves. It is blocked by the edge, and
    by a thing of its layer that stays in its way, comes against it, or enters the same place."""
    me = tape.things[row]
    look = tape.looks[me.look]
    far = reach(frame, look, way)
    for other_way in range(-1, 4):
        if other_way == way:
            continue
        back = 0 if other_way < 0 else far
        dy, dx = (
            far * way_y(way) - back * way_y(other_way),
            far * way_x(way) - back * way_x(other_way),
        )
        for place in range(under(tape, frame, me, dy, dx, 0)):
            other = tape.things[tape.seen[place]]
            if tape.seen[place] == EDGE_ROW and other_way < 0:
                return True
            if tape.looks[other.look].layer == look.layer and tape.seen[place] != row:
                stops = other.went < 0 or other.went == way ^ 2
                if stops if other_way < 0 else other.went == other_way:
                    return True
    return False


@inner
def could_set_out(tape: Tape, frame: Frame, row: int, way: int) -> bool:
    """Whether the moves that really happened leave it possible that a thing set out some way."""
    went = tape.things[row].went
    return went == way if went >= 0 else is_blocked(tape, frame, row, way)


@inner
def _set_going(
    tape: Tape, frame: Frame, law: LawRow, fired: Small, count: int, is_real: bool
) -> bool:
    """Let the subjects of some cases set out, and say whether any does. In a real step, a thing
    that was unlikely to set out is taken to have done so only if it has arrived."""
    has_set_out, is_likely = False, not 0 < 2 * law.chance <= CERTAIN
    for case in range(count):
        row, way = fired[case] >> 2, fired[case] & 3
        thing = tape.things[row]
        if thing.going < 0 and (
            not is_real or thing.went == way or (is_likely and could_set_out(tape, frame, row, way))
        ):
            thing.going, has_set_out = way, True
            note_stirring(frame, row)
    return has_set_out


@inner
def set_out(tape: Tape, number: int, program: Program, recalled: int, fired: Small) -> bool:
    """Run the laws of motion until no more things set out, and say whether any has.

    In a real step, so many of the laws have been `recalled` already. There a thing sets out only
    where it could have, so that one error brings on no other. In an imagined step it is -1.
    """
    frame = tape.frames[number]
    if not recalled:
        for row in range(frame.stirring, frame.stirring_end):
            tape.things[row].going = NO_WAY
    rounds, again = 0, True
    while again:
        again = has_offers = False
        for place in range(len(program.laws)):
            law = program.laws[place]
            is_new = law.follows != 0 if rounds else place >= recalled
            if law.verb != Verb.MOVE.value or not is_new:
                continue
            count = fire(tape, number, program, law, fired)
            if not law.chance or recalled >= 0:
                again |= _set_going(tape, frame, law, fired, count, recalled >= 0)
            elif count:
                offer_moves(frame, law, fired, count, not has_offers)
                has_offers = True
        if has_offers:
            again |= gamble_on_moves(tape, frame, fired)
        rounds += 1
    return rounds > 1


@inner
def resolve(tape: Tape, number: int, program: Program, fired: Small) -> bool:
    """Decide which of the things that set out arrive, and say whether any does."""
    frame = tape.frames[number]
    for row in range(frame.stirring, frame.stirring_end):
        tape.things[row].went = tape.things[row].going
    for place in range(len(program.laws)):
        if program.laws[place].verb == Verb.PASS.value:
            for case in range(fire(tape, number, program, program.laws[place], fired)):
                thing = tape.things[fired[case] >> 2]
                thing.passes |= thing.going == fired[case] & 3
    moved, again = False, True
    while again:
        moved = again = False
        for row in range(frame.stirring_end - 1, frame.stirring - 1, -1):
            thing = tape.things[row]
            if thing.went >= 0 and not thing.passes and is_blocked(tape, frame, row, thing.went):
                thing.went, again = NO_WAY, True
            moved |= thing.went >= 0
    return moved
