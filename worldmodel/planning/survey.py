"""Surveys a board for a search: what is on it, which demands it meets, and how far a goal is.

Kinds of thing are bits of one number here. A thing may be of several kinds.
"""

from typing import Any, NamedTuple

from numba.cpython.unsafe.numbers import trailing_zeros

from ..boards.catalogue import LARGEST_THING
from ..boards.records import Rows, dtype_of
from ..compiled import inner
from ..grids import NO_KEY
from ..language.goals import Quantifier
from ..language.words import NO_WAY, View
from ..running.situations import MOVER, STILL, of_kind
from ..running.tape import Frame, Numbers, Small, Tape, is_on_board, reach, way_x, way_y
from ..running.views import at_point, look_at, under

EDGE, UNKNOWN, EMPTY, REST, FIRST_KIND = range(5)
"""The first bits stand for what is off the board, for a cell that a map lacks, for nothing, and for
the kinds that have no bit of their own."""
MOST_KINDS = MOST_DEMANDS = 62
FINISH = 3
"""In place of a quantifier: the demand is about the action."""
ANY_ARROW = NO_KEY - 1
ACTIONS_PER_THING = 2
"""What each thing that is still wrong counts for, besides the way there."""
MOST_PAIRED, FAR = 48, 1024
CONTACTS = 3
"""Moving things are noted at up to so many distances from the avatar, from 0 steps up."""

lowest_bit: Any = trailing_zeros


class Sight:
    """What a search keeps of a board."""

    digest: int
    """A fingerprint of what lies where."""
    context: int
    """A fingerprint of how much there is of each value, which moves and turns leave alone."""
    stage: int
    """A fingerprint of which kinds there are, and of which stand on which."""
    present: int
    avatar: int
    """Its number among the things, or -1."""
    y: int
    x: int
    """The avatar's centre."""
    facing: int
    pose: int
    """A fingerprint of the avatar's place and facing."""
    held: int
    contacts: Rows[int]
    """The moving kinds at each distance from the avatar."""
    truths: int
    """The clauses that hold, as bits."""
    unmet: int
    distance: float
    """How many things are wrong for the guiding goal, and about how many actions it needs."""


class DemandRow:
    """A clause or a finish."""

    quantifier: int
    subject: int
    """The bit of a clause's subject."""
    other: int
    """A mask of what is to be in the view, or is to be met, or 0."""
    sight: int
    key: int
    passed: int
    """On the last board: how many subjects had the other thing in the view."""
    unmet: int
    """On the last board: how many things were wrong."""
    first: int
    least: int
    """The same on a search's first board, and the least on any."""


class KindRow:
    """What is known of one bit."""

    name: int
    """A number that the kind keeps from level to level."""
    rarity: float
    """From 0 to 1: how likely meeting it is to matter."""
    count: int
    """Its things on the last board."""
    some: int
    every: int
    """The kinds that some, and that all, of those things have here."""


class Terms:
    """The single numbers of a survey."""

    guide: int
    """The demands of the goal whose distance is wanted, as bits."""
    moving: int
    opaque: int
    """The kinds that have been seen to move, and those that hide what lies behind them."""
    step: int
    """The usual length of a move, in pixels."""


DEMAND, KIND, TERMS = (dtype_of(row, int) for row in (DemandRow, KindRow, Terms))


class Scope(NamedTuple):
    """What boards are surveyed by."""

    terms: Rows[Terms]
    kinds: Rows[KindRow]
    demands: Rows[DemandRow]
    bits: Numbers
    """The kinds of each look."""
    is_board: Small
    """For each pixel: whether it belongs to the board, and not to a display."""
    roles: Small
    ways: Small
    own: Numbers
    here: Numbers
    """Scratch, for each row of the tape: its kinds, and those of the other things in its place."""
    listed: Numbers
    """Scratch: how many rows have any kind, and then those rows."""
    paired: Numbers


@inner
def mix(one: int, other: int) -> int:
    """A fingerprint of two numbers."""
    mixed = (one * 0x2545F4914F6CDD1D + other + 1) * 0x1B03738712FAD5C9
    return mixed ^ mixed >> 31


@inner
def centre_of(tape: Tape, row: int) -> tuple[int, int]:
    thing = tape.things[row]
    look = tape.looks[thing.look]
    return thing.y + look.height // 2, thing.x + look.width // 2


@inner
def kinds_seen(tape: Tape, scope: Scope, count: int, skipped: int) -> int:
    """The kinds of the rows that a view has just listed, apart from one row."""
    found = 0
    for place in range(count):
        if tape.seen[place] != skipped:
            found |= scope.bits[tape.things[tape.seen[place]].look]
    return found


@inner
def kinds_along(tape: Tape, frame: Frame, scope: Scope, row: int, way: int, steps: int) -> int:
    """The kinds that a thing would newly cover, so many steps along a way."""
    me = tape.things[row]
    far = steps * reach(frame, tape.looks[me.look], way)
    count = under(tape, frame, me, far * way_y(way), far * way_x(way), 0)
    return kinds_seen(tape, scope, count, row) or 1 << EMPTY


@inner
def _list_rows(tape: Tape, frame: Frame, scope: Scope, sight: Sight) -> None:
    """List the rows that have any kind, find the avatar, and take the fingerprints."""
    count, best, row = 0, MOVER, frame.things if frame.is_layered else frame.patches
    sight.digest = sight.context = 0
    sight.avatar = sight.facing = NO_WAY
    while row < frame.things_end:
        if row == frame.patches_end and row != frame.things:
            row = frame.things
            continue
        number, end = tape.things[row].look + 0, row + tape.things[row].run
        look, bits, way = tape.looks[number], scope.bits[number], NO_WAY
        if row >= frame.things:
            role, way = of_kind(scope.roles, look, STILL), of_kind(scope.ways, look, NO_WAY)
            if role > best:
                best, sight.avatar, sight.facing = role, row - frame.things, way
        if way == NO_WAY:
            sight.context += mix(1, look.ink + 0) * look.area * (end - row)
        for alike in range(row, end if bits else row):
            y, x = centre_of(tape, alike)
            scope.here[alike] = 0
            if is_on_board(frame, y, x) and scope.is_board[y * frame.width + x]:
                sight.digest += mix(number, y * FAR + x)
                count += 1
                scope.listed[count], scope.own[alike] = alike, bits
        row = end
    scope.listed[0] = count


@inner
def _stack(tape: Tape, frame: Frame, scope: Scope) -> None:
    """Two things are in one place if one covers the other's centre. On a board that has no cells,
    a thing is also in the place of a patch that frames it."""
    for place in range(1, scope.listed[0] + 1):
        row = scope.listed[place]
        if row < frame.things:
            continue
        y, x = centre_of(tape, row)
        for seen in range(at_point(tape, frame, y, x, 0)):
            other = tape.seen[seen]
            if other != row:
                scope.here[row] |= scope.bits[tape.things[other].look]
                scope.here[other] |= scope.own[row]
        if frame.pitch or frame.is_layered:
            continue
        for other in range(frame.patches, frame.patches_end):
            patch = tape.things[other]
            look = tape.looks[patch.look]
            is_within = 0 <= y - patch.y < look.height and 0 <= x - patch.x < look.width
            if is_within and look.height * look.width <= LARGEST_THING:
                scope.here[row] |= scope.bits[patch.look]
                scope.here[other] |= scope.own[row]


@inner
def _has_other(tape: Tape, frame: Frame, scope: Scope, row: int, demand: DemandRow) -> bool:
    """Whether a subject has a clause's other thing in its view, facing any way."""
    if demand.sight == View.HERE.value:
        return scope.here[row] & demand.other != 0
    found = 0
    for way in range(4):
        found |= kinds_seen(tape, scope, look_at(tape, frame, row, way, demand.sight), row)
    return found & demand.other != 0


@inner
def _count(tape: Tape, frame: Frame, scope: Scope, sight: Sight) -> None:
    """Count each kind, and what is wrong for each clause. A wide patch counts as several things."""
    for bit in range(len(scope.kinds)):
        kind = scope.kinds[bit]
        kind.count, kind.some, kind.every = 0, 0, -1
    wanted = viewing = sight.present = 0
    for number in range(len(scope.demands)):
        demand = scope.demands[number]
        demand.passed, wanted = 0, wanted | demand.other
        viewing |= (demand.sight != View.HERE.value) << demand.subject
    me, cell = frame.things + sight.avatar if sight.avatar >= 0 else -1, scope.terms[0].step ** 2
    mine = scope.own[me] if me >= 0 else 0
    for place in range(1, scope.listed[0] + 1):
        row = scope.listed[place]
        own, here, weight = scope.own[row], scope.here[row], 1
        if row < frame.things and not frame.pitch:
            weight = max(tape.looks[tape.things[row].look].area // cell, 1)
        sight.present |= own
        for number in range(len(scope.demands) if here & wanted or own & viewing else 0):
            demand = scope.demands[number]
            if own >> demand.subject & 1 and _has_other(tape, frame, scope, row, demand):
                demand.passed += weight
        while own:
            kind, own = scope.kinds[lowest_bit(own)], own & own - 1
            kind.count, kind.some, kind.every = (
                kind.count + weight,
                kind.some | here,
                kind.every & here,
            )
    sight.stage = sight.truths = 0
    for bit in range(FIRST_KIND, len(scope.kinds)):
        kind = scope.kinds[bit]
        if kind.count and not (mine >> bit & 1 and sight.facing != NO_WAY):
            sight.stage += mix(bit, 0 if mine >> bit & 1 else kind.some & ~mine)
    for number in range(len(scope.demands)):
        demand = scope.demands[number]
        count = scope.kinds[demand.subject].count
        passed = demand.passed if demand.other else count
        if demand.quantifier == Quantifier.EVERY.value:
            demand.unmet = count - passed
        else:
            demand.unmet = passed if demand.quantifier == Quantifier.NO.value else int(not passed)
        demand.least = min(demand.least, demand.unmet)
        sight.truths |= (demand.quantifier != FINISH and not demand.unmet) << number


@inner
def _note_avatar(tape: Tape, frame: Frame, scope: Scope, sight: Sight) -> None:
    sight.y = sight.x = sight.pose = -1
    for steps in range(CONTACTS):
        sight.contacts[steps] = 0
    if sight.avatar < 0:
        return
    me, terms = frame.things + sight.avatar, scope.terms[0]
    sight.y, sight.x = centre_of(tape, me)
    sight.pose = (sight.y * FAR + sight.x) * 8 + sight.facing + 1
    for place in range(1, scope.listed[0] + 1):
        row = scope.listed[place]
        if row >= frame.things and row != me and scope.own[row] & terms.moving:
            y, x = centre_of(tape, row)
            steps = (abs(y - sight.y) + abs(x - sight.x) + terms.step // 2) // terms.step
            if steps < CONTACTS:
                sight.contacts[steps] |= scope.own[row] & terms.moving


@inner
def _mending(
    tape: Tape, frame: Frame, scope: Scope, sight: Sight, demand: DemandRow
) -> tuple[int, int]:
    """How far things have to travel to mend a demand if nothing is in their way, and how far the
    avatar is from the nearest thing that has a part in that. Each wrong subject is paired with the
    nearest other thing that is still free."""
    is_finish, moving = demand.quantifier == FINISH, scope.terms[0].moving
    subject = demand.other if is_finish else 1 << demand.subject
    is_brought = not is_finish and demand.quantifier != Quantifier.NO.value
    free, travel, shortest, way = 0, 0, FAR, FAR
    for place in range(1, scope.listed[0] + 1 if is_brought else 0):
        row = scope.listed[place]
        if scope.own[row] & demand.other and not scope.here[row] & subject and free < MOST_PAIRED:
            y, x = centre_of(tape, row)
            scope.paired[free], free = y * FAR + x, free + 1
    goes_to_other = free > 0 and demand.other & moving != 0 and not subject & moving
    for place in range(1, scope.listed[0] + 1):
        row = scope.listed[place]
        if not scope.own[row] & subject:
            continue
        if (
            demand.other
            and not is_finish
            and _has_other(tape, frame, scope, row, demand) == is_brought
        ):
            continue
        y, x = centre_of(tape, row)
        least, nearest = FAR, -1
        for other in range(free):
            gap = abs(scope.paired[other] // FAR - y) + abs(scope.paired[other] % FAR - x)
            if gap < least:
                least, nearest = gap, other
        if nearest >= 0:
            travel, shortest = travel + least, min(shortest, least)
            if goes_to_other:
                y, x = scope.paired[nearest] // FAR, scope.paired[nearest] % FAR
            if demand.quantifier == Quantifier.EVERY.value:
                free -= 1
                scope.paired[nearest] = scope.paired[free]
        way = min(way, abs(y - sight.y) + abs(x - sight.x))
    return shortest % FAR if demand.quantifier == Quantifier.SOME.value else travel, way


@inner
def _measure(tape: Tape, frame: Frame, scope: Scope, sight: Sight) -> None:
    """The one distance of any goal. The finish counts only once the clauses hold."""
    terms, travel, way = scope.terms[0], 0, FAR
    sight.unmet, left = 0, terms.guide & ~sight.truths
    for is_finish in range(2):
        for number in range(len(scope.demands) if left and not sight.unmet else 0):
            demand = scope.demands[number]
            if left >> number & 1 and (demand.quantifier == FINISH) == is_finish:
                further, nearest = _mending(tape, frame, scope, sight, demand)
                travel, way = travel + further, min(way, nearest)
                sight.unmet += 0 if is_finish else demand.unmet
    way = way % FAR if sight.avatar >= 0 else 0
    sight.distance = ACTIONS_PER_THING * sight.unmet + (travel + way) / terms.step


@inner
def survey(tape: Tape, frame: Frame, scope: Scope, sight: Sight) -> None:
    """Fill in the sight of a frame, apart from what is in hand."""
    _list_rows(tape, frame, scope, sight)
    _stack(tape, frame, scope)
    _count(tape, frame, scope, sight)
    _note_avatar(tape, frame, scope, sight)
    _measure(tape, frame, scope, sight)


@inner
def faces_unknown(tape: Tape, frame: Frame, scope: Scope, sight: Sight) -> int:
    """If the avatar has an unknown cell of a map before it, or behind a clear one, a fingerprint of
    its outlook, and otherwise 0. An avatar that faces no way sees in all four."""
    unseen = 1 << EDGE | 1 << UNKNOWN
    for way in range(4 if sight.avatar >= 0 else 0):
        if sight.facing in (NO_WAY, way):
            ahead = kinds_along(tape, frame, scope, frame.things + sight.avatar, way, 1)
            beyond = kinds_along(tape, frame, scope, frame.things + sight.avatar, way, 2)
            if ahead & unseen or (beyond & unseen and not ahead & scope.terms[0].opaque):
                return mix(sight.pose, ahead)
    return 0
