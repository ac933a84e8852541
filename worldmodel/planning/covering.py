"""Finds what lies on a picture's places, and how far the things are that would fill them."""

from ..boards.catalogue import CLEAR
from ..compiled import inner
from ..grids import VALUES
from ..language.words import View
from ..running.tape import WORK, Frame, Tape, is_on_board
from .kit import (
    ANY_VALUE,
    FAR,
    HUES,
    LARGEST_SPECK,
    DemandRow,
    PlaceRow,
    SurveyKit,
    Synopsis,
    centre_of,
    mix,
)


@inner
def _is_loose(tape: Tape, frame: Frame, kit: SurveyKit, row: int) -> bool:
    """Whether a row is more than a part of any fixed figure at its first pixel."""
    thing = tape.things[row]
    look, column = tape.looks[thing.look], 0
    while tape.pixels[look.start + column] == CLEAR:
        column += 1
    value, y, x = tape.pixels[look.start + column], thing.y + 0, thing.x + column
    fixed = kit.fixed[y * frame.width + x] if is_on_board(frame, y, x) else 0
    is_fixed = fixed % VALUES == value and look.area <= fixed // VALUES
    if row >= frame.things:
        return not is_fixed or look.area > LARGEST_SPECK
    return not is_fixed and value != frame.floor


@inner
def cover_places(tape: Tape, frame: Frame, kit: SurveyKit) -> None:
    """Note the colours of the loose things on each place, and in line with it."""
    if not len(kit.places):
        return
    for number in range(len(kit.places)):
        kit.places[number].here = kit.places[number].in_line = 0
    for listed in range(1, kit.listed[0] + 1):
        row = kit.listed[listed]
        thing = tape.things[row]
        if not (kit.hues[thing.look] and _is_loose(tape, frame, kit, row)):
            continue
        look = tape.looks[thing.look]
        for number in range(len(kit.places)):
            place = kit.places[number]
            v, u = place.y - thing.y, place.x - thing.x
            is_level, is_plumb = 0 <= v < look.height, 0 <= u < look.width
            if is_level and is_plumb and tape.pixels[look.start + v * look.width + u] != CLEAR:
                place.here |= kit.hues[thing.look]
            for step in range(look.width * is_level + look.height * is_plumb):
                down = step - look.width * is_level
                at = v * look.width + step if down < 0 else down * look.width + u
                if tape.pixels[look.start + at] != CLEAR:
                    place.in_line |= 1 << tape.pixels[look.start + at] % HUES


@inner
def _wanted(place: PlaceRow, demand: DemandRow) -> int:
    """The colours of which a demand would have one at a place, or 0 if it says nothing of that."""
    if demand.subject == ANY_VALUE:
        return place.is_paired << place.value % HUES
    return demand.other if place.value == demand.subject else 0


@inner
def _lacked(place: PlaceRow, demand: DemandRow) -> int:
    """The same, or 0 if the place has one of them."""
    wanted = _wanted(place, demand)
    found = place.here if demand.sight == View.HERE.value else place.in_line
    return 0 if found & wanted else wanted


@inner
def count_unfilled(kit: SurveyKit, demand: DemandRow) -> int:
    """How many of a demand's places lack their loads. If it has no places, that counts as one."""
    unfilled = spoken_of = 0
    for number in range(len(kit.places)):
        place = kit.places[number]
        unfilled += _lacked(place, demand) != 0
        spoken_of += _wanted(place, demand) != 0
    return unfilled if spoken_of else 1


@inner
def _gap(tape: Tape, row: int, place: PlaceRow, wanted: int, is_in_line: bool) -> int:
    """How far a place is from the nearest pixel of a row, or from a line through one."""
    thing = tape.things[row]
    look, least = tape.looks[thing.look], FAR
    tape.seen[WORK] += look.height * look.width // 16
    for v in range(look.height):
        for u in range(look.width):
            value = tape.pixels[look.start + v * look.width + u]
            if value != CLEAR and (not is_in_line or wanted >> value % HUES & 1):
                down, across = abs(thing.y + v - place.y), abs(thing.x + u - place.x)
                least = min(least, min(down, across) if is_in_line else down + across)
    return least


@inner
def way_to_places(
    tape: Tape, frame: Frame, kit: SurveyKit, synopsis: Synopsis, demand: DemandRow
) -> tuple[int, int]:
    """How far the nearest loads are from the places that lack one, and how far the avatar is from
    the nearest of those loads."""
    travel, way, synopsis.loads = 0, FAR, synopsis.loads + 1
    wanted = 0
    for number in range(len(kit.places)):
        wanted |= _wanted(kit.places[number], demand)
    for listed in range(1, kit.listed[0] + 1):
        row = kit.listed[listed]
        if kit.hues[tape.things[row].look] & wanted:
            y, x = centre_of(tape, row)
            synopsis.loads += mix(kit.hues[tape.things[row].look], y * FAR + x)
    me = tape.things[frame.things + max(synopsis.avatar, 0)]
    is_carrier = synopsis.avatar >= 0 and not kit.hues[me.look] & wanted
    for number in range(len(kit.places)):
        place = kit.places[number]
        wanted, least, nearest = _lacked(place, demand), FAR, -1
        if not wanted:
            continue
        for listed in range(1, kit.listed[0] + 1):
            row = kit.listed[listed]
            if kit.hues[tape.things[row].look] & wanted and _is_loose(tape, frame, kit, row):
                gap = _gap(tape, row, place, wanted, demand.sight != View.HERE.value)
                least, nearest = min(least, gap), row if gap < least else nearest
        travel += min(least, frame.height + frame.width)
        if nearest >= frame.things or (nearest >= 0 and is_carrier):
            y, x = centre_of(tape, nearest)
            way = min(way, abs(y - synopsis.y) + abs(x - synopsis.x))
    return travel, way
