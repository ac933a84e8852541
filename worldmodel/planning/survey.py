"""Surveys a board for a search: what is on it, and which demands it meets."""

from ..compiled import inner
from ..language.goals import Quantifier
from ..language.words import NO_WAY, View
from ..running.situations import MOVER, STILL, of_kind
from ..running.tape import Frame, Numbers, Tape, is_on_board, way_x, way_y
from ..running.views import at_point
from .covering import count_unfilled, cover_places
from .distance import measure
from .kit import (
    ANY_VALUE,
    CONTACTS,
    EDGE,
    FAR,
    FINISH,
    FIRST_KIND,
    LARGEST_SIGN,
    LIKENESS,
    MIRRORED_LIKENESS,
    PLACES,
    UNKNOWN,
    SurveyKit,
    Synopsis,
    centre_of,
    has_other,
    kinds_along,
    lowest_bit,
    mix,
)


@inner
def _list_rows(tape: Tape, frame: Frame, kit: SurveyKit, synopsis: Synopsis) -> None:
    """List the rows that have any kind, find the avatar, and take the fingerprints."""
    count, best, row = 0, MOVER, frame.things if frame.is_layered else frame.patches
    synopsis.digest = synopsis.calm = synopsis.context = 0
    synopsis.avatar = synopsis.facing = NO_WAY
    while row < frame.things_end:
        if row == frame.patches_end and row != frame.things:
            row = frame.things
            continue
        number, end = tape.things[row].look + 0, row + tape.things[row].run
        look, bits, way = tape.looks[number], kit.bits[number], NO_WAY
        if row >= frame.things:
            role, way = of_kind(kit.roles, look, STILL), of_kind(kit.ways, look, NO_WAY)
            if role > best:
                best, synopsis.avatar, synopsis.facing = role, row - frame.things, way
        is_calm = not bits & kit.terms[0].restless
        if way == NO_WAY and is_calm:
            is_sign = row < frame.things and look.area <= LARGEST_SIGN
            own = mix(2, number) if is_sign else mix(1, look.ink + 0) * look.area
            synopsis.context += own * (end - row)
        if not bits:
            row = end
        for alike in range(row, end):
            y, x = centre_of(tape, alike)
            kit.here[alike] = 0
            if is_on_board(frame, y, x) and kit.is_board[y * frame.width + x]:
                piece = mix(number, y * FAR + x)
                synopsis.digest += piece
                synopsis.calm += piece * is_calm
                count += 1
                kit.listed[count], kit.own[alike] = alike, bits
        row = end
    kit.listed[0] = count


@inner
def _stack(tape: Tape, frame: Frame, kit: SurveyKit) -> None:
    """Two things are in one place if one covers the other's centre, and is no scenery."""
    for place in range(1, kit.listed[0] + 1):
        row = int(kit.listed[place])
        if row < frame.things:
            continue
        y, x = centre_of(tape, row)
        for seen in range(at_point(tape, frame, y, x, 0)):
            other = tape.seen[seen]
            if other != row and kit.hues[tape.things[other].look]:
                kit.here[row] |= kit.bits[tape.things[other].look]
                kit.here[other] |= kit.own[row]


@inner
def _count(tape: Tape, frame: Frame, kit: SurveyKit, synopsis: Synopsis) -> None:
    """Count each kind, and the subjects that pass each clause."""
    for bit in range(len(kit.kinds)):
        kind = kit.kinds[bit]
        kind.count, kind.some, kind.every = 0, 0, -1
    wanted = viewing = synopsis.present = 0
    for number in range(len(kit.demands)):
        demand = kit.demands[number]
        demand.passed = 0
        if demand.sort < FINISH:
            wanted |= demand.other
            viewing |= (demand.sight != View.HERE.value) << demand.subject
    for place in range(1, kit.listed[0] + 1):
        row = int(kit.listed[place])
        own, here = int(kit.own[row]), int(kit.here[row])
        synopsis.present |= own
        if (here | own) & wanted or own & viewing:
            for number in range(len(kit.demands)):
                demand = kit.demands[number]
                if demand.sort < FINISH and own >> demand.subject & 1:
                    demand.passed += has_other(tape, frame, kit, row, demand)
        left = own
        while left:
            kind, lowest = kit.kinds[lowest_bit(left)], left & -left
            kind.count, kind.some = kind.count + 1, kind.some | here
            kind.every, left = kind.every & (here | own ^ lowest), left ^ lowest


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
def _judge(tape: Tape, frame: Frame, kit: SurveyKit, synopsis: Synopsis) -> None:
    """Find from the counts the board's stage, and what is wrong for each clause."""
    mine = kit.own[frame.things + synopsis.avatar] if synopsis.avatar >= 0 else 0
    restless = kit.terms[0].restless
    skipped = restless | (mine if synopsis.facing != NO_WAY else 0)
    synopsis.stage = synopsis.truths = 0
    for bit in range(FIRST_KIND, len(kit.kinds)):
        kind = kit.kinds[bit]
        if kind.count and kind.rarity and not skipped >> bit & 1:
            synopsis.stage += mix(bit, 0 if mine >> bit & 1 else kind.some & ~mine & ~restless)
    for number in range(len(kit.demands)):
        demand = kit.demands[number]
        count = kit.kinds[demand.subject].count if demand.sort < FINISH else 0
        passed = demand.passed if demand.other else count
        if demand.sort >= LIKENESS:
            demand.unmet = _count_unlike(tape, frame, kit.twins, demand.sort == MIRRORED_LIKENESS)
        elif demand.sort == PLACES:
            demand.unmet = count_unfilled(kit, demand)
        elif demand.sort == Quantifier.EVERY.value:
            demand.unmet = count - passed
        else:
            demand.unmet = passed if demand.sort == Quantifier.NO.value else int(not passed)
        demand.least = min(demand.least, demand.unmet)
        synopsis.truths |= (demand.sort != FINISH and not demand.unmet) << number


@inner
def _note_avatar(tape: Tape, frame: Frame, kit: SurveyKit, synopsis: Synopsis) -> None:
    synopsis.y = synopsis.x = synopsis.pose = -1
    for steps in range(CONTACTS):
        synopsis.contacts[steps] = 0
    for way in range(4):
        synopsis.beside[way] = 0
    if synopsis.avatar < 0:
        return
    me, terms = frame.things + synopsis.avatar, kit.terms[0]
    synopsis.y, synopsis.x = centre_of(tape, me)
    synopsis.pose = (synopsis.y * FAR + synopsis.x) * 8 + synopsis.facing + 1
    for way in range(0 if frame.is_layered else 4):
        y, x = synopsis.y + terms.step * way_y(way), synopsis.x + terms.step * way_x(way)
        if is_on_board(frame, y, x):
            synopsis.beside[way] = tape.things[tape.seen[at_point(tape, frame, y, x, 0) - 1]].look
    for place in range(1, kit.listed[0] + 1):
        row = int(kit.listed[place])
        if row >= frame.things and row != me and kit.own[row] & terms.moving:
            y, x = centre_of(tape, row)
            gap = abs(y - synopsis.y) + abs(x - synopsis.x)
            steps = int((gap + terms.step // 2) // terms.step)
            if steps < CONTACTS:
                synopsis.contacts[steps] |= kit.own[row] & terms.moving


@inner
def survey(tape: Tape, frame: Frame, kit: SurveyKit, synopsis: Synopsis) -> None:
    """Fill in the synopsis of a frame, apart from what is in hand."""
    _list_rows(tape, frame, kit, synopsis)
    _stack(tape, frame, kit)
    _count(tape, frame, kit, synopsis)
    cover_places(tape, frame, kit)
    _judge(tape, frame, kit, synopsis)
    _note_avatar(tape, frame, kit, synopsis)
    measure(tape, frame, kit, synopsis)


@inner
def faces_unknown(tape: Tape, frame: Frame, kit: SurveyKit, synopsis: Synopsis) -> int:
    """If the avatar has an unknown cell of a map before it, or behind a clear one, a fingerprint of
    its outlook, and otherwise 0. An avatar that faces no way sees in all four."""
    unseen = 1 << EDGE | 1 << UNKNOWN
    if synopsis.avatar < 0:
        return 0
    for way in range(4):
        if synopsis.facing in (NO_WAY, way):
            ahead = kinds_along(tape, frame, kit, frame.things + synopsis.avatar, way, 1)
            beyond = kinds_along(tape, frame, kit, frame.things + synopsis.avatar, way, 2)
            if ahead & unseen or (beyond & unseen and not ahead & kit.terms[0].opaque):
                return mix(synopsis.pose, ahead)
    return 0
