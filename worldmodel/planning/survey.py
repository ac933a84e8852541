"""Surveys a board for a search: what is on it, which demands it meets, and how far a goal is.

Kinds of thing are bits of one number here. A thing may be of several kinds.
"""

from typing import Any, NamedTuple

from numba.cpython.unsafe.numbers import trailing_zeros

from ..boards.catalogue import CLEAR, LARGEST_THING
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
FINISH, LIKENESS, MIRRORED_LIKENESS = range(len(Quantifier), len(Quantifier) + 3)
"""The sorts of demand that are no clause. A clause's sort is its quantifier."""
ANY_VALUE = -1
ANY_ARROW = NO_KEY - 1
ACTIONS_PER_THING = 2
"""What each thing that is still wrong counts for, besides the way there."""
REMOTENESS_PER_THING = 30
"""The same where boards are compared, and one with a thing fewer is nearly always the better."""
MOST_PAIRED, FAR = 48, 1024
CONTACTS = 3
"""Moving things are noted at up to so many distances from the avatar, from 0 steps up."""

lowest_bit: Any = trailing_zeros


class Overview:
    """What a search keeps of a board."""

    digest: int
    """A fingerprint of what lies where."""
    calm: int
    """The same without the restless things, which the next two leave out as well."""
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
    """How many things are wrong for the guiding goal."""
    distance: float
    """About how many actions that goal needs."""
    remoteness: float
    """The distance, with each wrong thing counted dearly."""


class DemandRow:
    """One part of a goal."""

    sort: int
    subject: int
    """The bit of a clause's subject."""
    other: int
    """A mask of what is to be in the view, or is to be met, or 0."""
    sight: int
    """The view. Compiled code has another use for that name."""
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
    """The kinds that have been seen to move."""
    restless: int
    """The kinds that change by themselves, in ways that the laws do not foresee."""
    opaque: int
    """The kinds that hide what lies behind them."""
    guessed_ways: int
    """The ways, as bits, that the avatar may face when it seems to face the opposite one."""
    step: int
    """The usual length of a move, in pixels."""


DEMAND, KIND, TERMS = (dtype_of(row, int) for row in (DemandRow, KindRow, Terms))


class SurveyKit(NamedTuple):
    """What boards are surveyed by."""

    terms: Rows[Terms]
    kinds: Rows[KindRow]
    demands: Rows[DemandRow]
    twins: Numbers
    """(k, 6): a cell's x and y, its counterpart's, whether a mirror lies between them, and the
    value that both or neither are to have. With `ANY_VALUE` they are to be equal."""
    is_board: Small
    """For each pixel: whether it belongs to the board, and not to a display."""
    roles: Small
    ways: Small
    paired: Numbers
    """Scratch: the places of the things that a clause may yet bring to its subjects."""
    bits: Numbers
    """The kinds of each look."""
    sizes: Numbers
    """The pixels that each look covers or frames."""
    own: Numbers
    here: Numbers
    """Scratch, for each row of the tape: its kinds, and those of the other things in its place."""
    listed: Numbers
    """Scratch: how many rows have any kind, and then those rows."""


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
def kinds_seen(tape: Tape, kit: SurveyKit, count: int, skipped: int) -> int:
    """The kinds of the rows that a view has just listed, apart from one row."""
    found = 0
    for place in range(count):
        if tape.seen[place] != skipped:
            found |= kit.bits[tape.things[tape.seen[place]].look]
    return found


@inner
def kinds_along(tape: Tape, frame: Frame, kit: SurveyKit, row: int, way: int, steps: int) -> int:
    """The kinds that a thing would newly cover, so many steps along a way."""
    me = tape.things[row]
    far = steps * reach(frame, tape.looks[me.look], way)
    count = under(tape, frame, me, far * way_y(way), far * way_x(way), 0)
    return kinds_seen(tape, kit, count, row) or 1 << EMPTY


@inner
def _list_rows(tape: Tape, frame: Frame, kit: SurveyKit, overview: Overview) -> None:
    """List the rows that have any kind, find the avatar, and take the fingerprints."""
    count, best, row = 0, MOVER, frame.things if frame.is_layered else frame.patches
    overview.digest = overview.calm = overview.context = 0
    overview.avatar = overview.facing = NO_WAY
    while row < frame.things_end:
        if row == frame.patches_end and row != frame.things:
            row = frame.things
            continue
        number, end = tape.things[row].look + 0, row + tape.things[row].run
        look, bits, way = tape.looks[number], kit.bits[number], NO_WAY
        if row >= frame.things:
            role, way = of_kind(kit.roles, look, STILL), of_kind(kit.ways, look, NO_WAY)
            if role > best:
                best, overview.avatar, overview.facing = role, row - frame.things, way
        is_calm = not bits & kit.terms[0].restless
        if way == NO_WAY and is_calm:
            overview.context += mix(1, look.ink + 0) * look.area * (end - row)
        if not bits:
            row = end
        for alike in range(row, end):
            y, x = centre_of(tape, alike)
            kit.here[alike] = 0
            if is_on_board(frame, y, x) and kit.is_board[y * frame.width + x]:
                piece = mix(number, y * FAR + x)
                overview.digest += piece
                overview.calm += piece * is_calm
                count += 1
                kit.listed[count], kit.own[alike] = alike, bits
        row = end
    kit.listed[0] = count


@inner
def _frames(tape: Tape, row: int, y: int, x: int) -> bool:
    """Whether a small patch lies on two opposite sides of a pixel."""
    patch = tape.things[row]
    look, v, u = tape.looks[patch.look], y - patch.y, x - patch.x
    if not (0 <= v < look.height and 0 <= u < look.width):
        return False
    if look.height * look.width > LARGEST_THING:
        return False
    sides = 0
    for column in range(look.width):
        sides |= (tape.pixels[look.start + v * look.width + column] != CLEAR) << (column > u)
    for line in range(look.height):
        sides |= (tape.pixels[look.start + line * look.width + u] != CLEAR) << 2 + (line > v)
    return sides & 3 == 3 or sides & 12 == 12


@inner
def _stack(tape: Tape, frame: Frame, kit: SurveyKit) -> None:
    """Two things are in one place if one covers the other's centre. On a board that has no cells,
    a thing is also in the place of a patch that frames it."""
    for place in range(1, kit.listed[0] + 1):
        row = kit.listed[place]
        if row < frame.things:
            continue
        y, x = centre_of(tape, row)
        for seen in range(at_point(tape, frame, y, x, 0)):
            other = tape.seen[seen]
            if other != row:
                kit.here[row] |= kit.bits[tape.things[other].look]
                kit.here[other] |= kit.own[row]
        if frame.pitch or frame.is_layered:
            continue
        for other in range(frame.patches, frame.patches_end):
            if _frames(tape, other, y, x):
                kit.here[row] |= kit.bits[tape.things[other].look]
                kit.here[other] |= kit.own[row]


@inner
def _has_other(tape: Tape, frame: Frame, kit: SurveyKit, row: int, demand: DemandRow) -> bool:
    """Whether a subject has a clause's other thing in its view, facing any way. "Every" lets a
    subject off if it is of the other kind itself, as a crate in its target's colour is."""
    if demand.sight == View.HERE.value:
        is_every = demand.sort == Quantifier.EVERY.value
        own = kit.own[row] & ~(1 << demand.subject) if is_every else 0
        return (kit.here[row] | own) & demand.other != 0
    found = 0
    for way in range(4):
        found |= kinds_seen(tape, kit, look_at(tape, frame, row, way, demand.sight), row)
    return found & demand.other != 0


@inner
def _weight(tape: Tape, frame: Frame, kit: SurveyKit, row: int) -> int:
    """How many things a row counts as. A wide patch of a board that has no cells is several."""
    if row >= frame.things or frame.pitch:
        return 1
    return max(kit.sizes[tape.things[row].look] // kit.terms[0].step ** 2, 1)


@inner
def _room_taken(tape: Tape, frame: Frame, kit: SurveyKit, row: int, kinds: int) -> int:
    """How much of a wide patch's weight the sprites of some kinds take up."""
    patch, step, taken = tape.things[row], kit.terms[0].step, 0
    look = tape.looks[patch.look]
    for place in range(1, kit.listed[0] + 1):
        sprite = kit.listed[place]
        if sprite >= frame.things and kit.own[sprite] & kinds and kit.here[sprite] & kit.own[row]:
            y, x = centre_of(tape, sprite)
            if 0 <= y - patch.y < look.height and 0 <= x - patch.x < look.width:
                own = tape.looks[tape.things[sprite].look]
                taken += -(-own.height // step) * -(-own.width // step)
    return taken


@inner
def _passing(tape: Tape, frame: Frame, kit: SurveyKit, row: int, demand: DemandRow) -> int:
    """How much of a subject's weight has a clause's other thing in its view."""
    if not _has_other(tape, frame, kit, row, demand):
        return 0
    weight = _weight(tape, frame, kit, row)
    if weight == 1 or demand.sight != View.HERE.value or not kit.here[row] & demand.other:
        return weight
    return min(_room_taken(tape, frame, kit, row, demand.other), weight)


@inner
def _count(tape: Tape, frame: Frame, kit: SurveyKit, overview: Overview) -> None:
    """Count each kind, and the subjects that pass each clause."""
    for bit in range(len(kit.kinds)):
        kind = kit.kinds[bit]
        kind.count, kind.some, kind.every = 0, 0, -1
    wanted = viewing = overview.present = 0
    for number in range(len(kit.demands)):
        demand = kit.demands[number]
        demand.passed, wanted = 0, wanted | demand.other
        viewing |= (demand.sight != View.HERE.value) << demand.subject
    for place in range(1, kit.listed[0] + 1):
        row = kit.listed[place]
        own, here, weight = kit.own[row], kit.here[row], _weight(tape, frame, kit, row)
        overview.present |= own
        if (here | own) & wanted or own & viewing:
            for number in range(len(kit.demands)):
                demand = kit.demands[number]
                if own >> demand.subject & 1:
                    demand.passed += _passing(tape, frame, kit, row, demand)
        filling, left = here, here if weight > 1 else 0
        while left:
            lowest = left & -left
            filling ^= lowest * (_room_taken(tape, frame, kit, row, lowest) < weight)
            left ^= lowest
        left = own
        while left:
            kind, lowest = kit.kinds[lowest_bit(left)], left & -left
            kind.count, kind.some = kind.count + weight, kind.some | here
            kind.every, left = kind.every & (filling | own ^ lowest), left ^ lowest


@inner
def _value_at(tape: Tape, frame: Frame, y: int, x: int) -> int:
    top = tape.things[tape.seen[at_point(tape, frame, y, x, 0) - 1]]
    look = tape.looks[top.look]
    return tape.pixels[look.start + (y - top.y) * look.width + x - top.x] + 0


@inner
def _count_unlike(tape: Tape, frame: Frame, twins: Numbers, is_mirrored: bool) -> int:
    """How many cells differ from their counterparts. If none has any, that counts as one."""
    pairs = unlike = 0
    for row in range(len(twins)):
        if twins[row, 4] == is_mirrored:
            one = _value_at(tape, frame, twins[row, 1], twins[row, 0])
            other, ground = _value_at(tape, frame, twins[row, 3], twins[row, 2]), twins[row, 5]
            pairs += 1
            unlike += one != other and (ground == ANY_VALUE or one == ground or other == ground)
    return unlike if pairs else 1


@inner
def _judge(tape: Tape, frame: Frame, kit: SurveyKit, overview: Overview) -> None:
    """Find from the counts the board's stage, and what is wrong for each clause."""
    mine = kit.own[frame.things + overview.avatar] if overview.avatar >= 0 else 0
    restless = kit.terms[0].restless
    skipped = restless | (mine if overview.facing != NO_WAY else 0)
    overview.stage = overview.truths = 0
    for bit in range(FIRST_KIND, len(kit.kinds)):
        kind = kit.kinds[bit]
        if kind.count and kind.rarity and not skipped >> bit & 1:
            overview.stage += mix(bit, 0 if mine >> bit & 1 else kind.some & ~mine & ~restless)
    for number in range(len(kit.demands)):
        demand = kit.demands[number]
        count = kit.kinds[demand.subject].count
        passed = demand.passed if demand.other else count
        if demand.sort >= LIKENESS:
            demand.unmet = _count_unlike(tape, frame, kit.twins, demand.sort == MIRRORED_LIKENESS)
        elif demand.sort == Quantifier.EVERY.value:
            demand.unmet = count - passed
        else:
            demand.unmet = passed if demand.sort == Quantifier.NO.value else int(not passed)
        demand.least = min(demand.least, demand.unmet)
        overview.truths |= (demand.sort != FINISH and not demand.unmet) << number


@inner
def _note_avatar(tape: Tape, frame: Frame, kit: SurveyKit, overview: Overview) -> None:
    overview.y = overview.x = overview.pose = -1
    for steps in range(CONTACTS):
        overview.contacts[steps] = 0
    if overview.avatar < 0:
        return
    me, terms = frame.things + overview.avatar, kit.terms[0]
    overview.y, overview.x = centre_of(tape, me)
    overview.pose = (overview.y * FAR + overview.x) * 8 + overview.facing + 1
    for place in range(1, kit.listed[0] + 1):
        row = kit.listed[place]
        if row >= frame.things and row != me and kit.own[row] & terms.moving:
            y, x = centre_of(tape, row)
            steps = (abs(y - overview.y) + abs(x - overview.x) + terms.step // 2) // terms.step
            if steps < CONTACTS:
                overview.contacts[steps] |= kit.own[row] & terms.moving


@inner
def _list_free(tape: Tape, kit: SurveyKit, subject: int, other: int) -> int:
    """List the places of the other things that no subject has, and count them. If both are of one
    kind, the sprites are the other things."""
    free = 0
    for place in range(1, kit.listed[0] + 1):
        row = kit.listed[place]
        if subject == other and not tape.looks[tape.things[row].look].layer:
            continue
        if kit.own[row] & other and not kit.here[row] & subject and free < MOST_PAIRED:
            y, x = centre_of(tape, row)
            kit.paired[free], free = y * FAR + x, free + 1
    return free


@inner
def _nearest_free(kit: SurveyKit, free: int, y: int, x: int) -> tuple[int, int]:
    """How far the nearest of the listed places is, and its number, which is -1 if there is none."""
    least, nearest = FAR, -1
    for other in range(free):
        gap = abs(kit.paired[other] // FAR - y) + abs(kit.paired[other] % FAR - x)
        if gap < least:
            least, nearest = gap, other
    return least, nearest


@inner
def _mending(
    tape: Tape, frame: Frame, kit: SurveyKit, overview: Overview, demand: DemandRow
) -> tuple[int, int]:
    """How far things have to travel to mend a demand if nothing is in their way, and how far the
    avatar is from the nearest thing that has a part in that. Each wrong subject is paired with the
    nearest other thing that is still free."""
    is_finish, moving = demand.sort == FINISH, kit.terms[0].moving
    subject = demand.other if is_finish else 1 << demand.subject
    is_brought = not is_finish and demand.sort != Quantifier.NO.value
    is_every, free, travel, shortest, way = demand.sort == Quantifier.EVERY.value, 0, 0, FAR, FAR
    if is_brought:
        free = _list_free(tape, kit, subject, demand.other)
    for place in range(1, kit.listed[0] + 1):
        row = kit.listed[place]
        is_sprite = row >= frame.things
        if not kit.own[row] & subject or (is_brought and subject == demand.other and is_sprite):
            continue
        wrong = 1
        if demand.other and not is_finish:
            passing = _passing(tape, frame, kit, row, demand)
            wrong = _weight(tape, frame, kit, row) - passing if is_brought else passing
        for _ in range(min(wrong, max(free, 1) if is_every else 1)):
            y, x = centre_of(tape, row)
            least, nearest = _nearest_free(kit, free, y, x)
            if nearest >= 0:
                travel, shortest = travel + least, min(shortest, least)
                if demand.other & moving and not (is_sprite and subject & moving):
                    y, x = kit.paired[nearest] // FAR, kit.paired[nearest] % FAR
                if is_every:
                    free -= 1
                    kit.paired[nearest] = kit.paired[free]
            way = min(way, abs(y - overview.y) + abs(x - overview.x))
    return shortest % FAR if demand.sort == Quantifier.SOME.value else travel, way


@inner
def _measure(tape: Tape, frame: Frame, kit: SurveyKit, overview: Overview) -> None:
    """The one distance of any goal. The finish counts only once the clauses hold."""
    terms, travel, way = kit.terms[0], 0, FAR
    overview.unmet, left = 0, terms.guide & ~overview.truths
    for is_finish in range(2):
        if not left or overview.unmet:
            break
        for number in range(len(kit.demands)):
            demand = kit.demands[number]
            if left >> number & 1 and (demand.sort == FINISH) == is_finish:
                further, nearest = _mending(tape, frame, kit, overview, demand)
                travel, way = travel + further, min(way, nearest)
                overview.unmet += 0 if is_finish else demand.unmet
    way = way % FAR if overview.avatar >= 0 else 0
    overview.distance = ACTIONS_PER_THING * overview.unmet + (travel + way) / terms.step
    overview.remoteness = overview.distance + REMOTENESS_PER_THING * overview.unmet


@inner
def survey(tape: Tape, frame: Frame, kit: SurveyKit, overview: Overview) -> None:
    """Fill in the overview of a frame, apart from what is in hand."""
    _list_rows(tape, frame, kit, overview)
    _stack(tape, frame, kit)
    _count(tape, frame, kit, overview)
    _judge(tape, frame, kit, overview)
    _note_avatar(tape, frame, kit, overview)
    _measure(tape, frame, kit, overview)


@inner
def faces_unknown(tape: Tape, frame: Frame, kit: SurveyKit, overview: Overview) -> int:
    """If the avatar has an unknown cell of a map before it, or behind a clear one, a fingerprint of
    its outlook, and otherwise 0. An avatar that faces no way sees in all four."""
    unseen = 1 << EDGE | 1 << UNKNOWN
    if overview.avatar < 0:
        return 0
    for way in range(4):
        if overview.facing in (NO_WAY, way):
            ahead = kinds_along(tape, frame, kit, frame.things + overview.avatar, way, 1)
            beyond = kinds_along(tape, frame, kit, frame.things + overview.avatar, way, 2)
            if ahead & unseen or (beyond & unseen and not ahead & kit.terms[0].opaque):
                return mix(overview.pose, ahead)
    return 0
