"""The one distance of any goal: how far things have to travel if nothing is in their way."""

from ..compiled import inner
from ..language.goals import Quantifier
from ..running.tape import Frame, Tape
from .covering import way_to_places
from .kit import (
    ACTIONS_PER_THING,
    FAR,
    FINISH,
    LIKENESS,
    MOST_PAIRED,
    PLACES,
    REMOTENESS_PER_THING,
    DemandRow,
    SurveyKit,
    Synopsis,
    centre_of,
    has_other,
)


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
    tape: Tape, frame: Frame, kit: SurveyKit, synopsis: Synopsis, demand: DemandRow
) -> tuple[int, int]:
    """How far things have to travel to mend a demand if nothing is in their way, and how far the
    avatar is from the nearest thing that has a part in that. Each wrong subject is paired with the
    nearest other thing that is still free."""
    if demand.sort >= LIKENESS:
        return 0, FAR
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
        if is_finish and row == frame.things + synopsis.avatar and synopsis.avatar >= 0:
            continue
        is_asked = demand.other != 0 and not is_finish
        if not is_asked or has_other(tape, frame, kit, row, demand) != is_brought:
            y, x = centre_of(tape, row)
            least, nearest = _nearest_free(kit, free, y, x)
            if nearest >= 0:
                travel, shortest = travel + least, min(shortest, least)
                if demand.other & moving and not (is_sprite and subject & moving):
                    y, x = kit.paired[nearest] // FAR, kit.paired[nearest] % FAR
                if is_every:
                    free -= 1
                    kit.paired[nearest] = kit.paired[free]
            way = min(way, abs(y - synopsis.y) + abs(x - synopsis.x))
    return shortest % FAR if demand.sort == Quantifier.SOME.value else travel, way


@inner
def measure(tape: Tape, frame: Frame, kit: SurveyKit, synopsis: Synopsis) -> None:
    """Note how far the guiding goal is. Its finish counts only once the clauses hold."""
    terms, travel, way = kit.terms[0], 0, FAR
    synopsis.unmet, synopsis.loads, left = 0, 0, terms.guide & ~synopsis.truths
    for is_finish in range(2):
        if not left or synopsis.unmet:
            break
        for number in range(len(kit.demands)):
            demand = kit.demands[number]
            if left >> number & 1 and (demand.sort == FINISH) == is_finish:
                if demand.sort == PLACES:
                    further, nearest = way_to_places(tape, frame, kit, synopsis, demand)
                else:
                    further, nearest = _mending(tape, frame, kit, synopsis, demand)
                travel, way = travel + further, min(way, nearest)
                synopsis.unmet += 0 if is_finish else demand.unmet
    way = way % FAR if synopsis.avatar >= 0 else 0
    synopsis.distance = ACTIONS_PER_THING * synopsis.unmet + (travel + way) / terms.step
    synopsis.remoteness = synopsis.distance + REMOTENESS_PER_THING * synopsis.unmet
