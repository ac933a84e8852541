"""What a law of change makes of its subject: a look, and the place where that goes."""

from ..boards.board import PLACES
from ..boards.catalogue import LookRow
from ..boards.drawing import covers
from ..compiled import inner
from ..language.words import BACKDROP_LAYER, LookSource, Site, View
from .program import LawRow, Program
from .tape import Frame, Tape, Thing, patch_at, reach, way_x, way_y
from .views import look_at

NOTHING, IMPOSSIBLE = 0, -1
"""The results that are no look."""
OWN_INKS = -1


@inner
def _looked_up(program: Program, law: LawRow, key: int, way: int) -> int:
    low, high = 0, (law.table_end - law.table) // 5
    while low < high:
        middle = (low + high) // 2
        place = law.table + 5 * middle
        if program.numbers[place] == key:
            return program.numbers[place + 1 + way]
        low, high = (middle + 1, high) if program.numbers[place] < key else (low, middle)
    return IMPOSSIBLE


@inner
def _top_look(tape: Tape, frame: Frame, subject: int, way: int, law: LawRow) -> int:
    """The look of the highest thing in the law's view. In layers, or for a colour, it is that
    of the thing in the law's own layer."""
    best, highest = IMPOSSIBLE, -1
    for place in range(look_at(tape, frame, subject, way, law.argument)):
        look = tape.things[tape.seen[place]].look
        layer = tape.looks[look].layer
        is_own = frame.is_layered or law.source == LookSource.TINTED_LIKE.value
        is_own &= law.argument != View.HELD.value
        if layer == law.layer if is_own else layer > highest:
            best, highest = look, layer
    return best


@inner
def _look_and_ink(
    tape: Tape, frame: Frame, subject: int, way: int, program: Program, law: LawRow
) -> tuple[int, int]:
    me, source = tape.things[subject], law.source
    if source <= LookSource.GIVEN.value:
        return me.look if source == LookSource.OWN.value else law.argument, OWN_INKS
    if (
        source == LookSource.TINTED.value and law.rate == BACKDROP_LAYER
    ) or source == LookSource.RIM.value:
        return me.look, law.argument
    if source == LookSource.TINTED_FROM.value:
        y, x = divmod(_looked_up(program, law, PLACES * me.y + me.x, way), PLACES)
        if not (0 <= y < frame.height and x < frame.width):
            return IMPOSSIBLE, OWN_INKS
        return me.look, tape.looks[tape.things[patch_at(tape.places, frame, y, x)].look].ink
    if source == LookSource.RECOLOURED.value:
        ink = _looked_up(program, law, tape.looks[me.look].ink, way)
        return (IMPOSSIBLE, OWN_INKS) if ink == IMPOSSIBLE else (me.look, ink)
    if source == LookSource.SEEN.value or source == LookSource.TINTED_LIKE.value:
        top = _top_look(tape, frame, subject, way, law)
        is_tinted = source == LookSource.TINTED_LIKE.value and top != IMPOSSIBLE
        return (me.look, tape.looks[top].ink) if is_tinted else (top, OWN_INKS)
    return _looked_up(program, law, me.look, way), OWN_INKS


@inner
def _landmark(tape: Tape, frame: Frame, me: Thing, way: int, ink: int) -> int:
    """The nearest row of a colour, apart from any that a thing stands on or is about to enter."""
    own, best, least = tape.looks[me.look], -1, PLACES**2
    for start, end in ((frame.patches, frame.patches_end), (frame.things, frame.things_end)):
        for row in range(start, end):
            other = tape.things[row]
            look = tape.looks[other.look]
            if look.ink == ink and not other.is_gone:
                v, u = other.y + look.height // 2 - me.y, other.x + look.width // 2 - me.x
                far = reach(frame, own, way)
                is_ahead = covers(tape.pixels, own, v - far * way_y(way), u - far * way_x(way))
                if abs(v) + abs(u) < least and not (is_ahead or covers(tape.pixels, own, v, u)):
                    best, least = row, abs(v) + abs(u)
    return best


@inner
def _corner(
    tape: Tape, frame: Frame, subject: int, way: int, law: LawRow, look: LookRow
) -> tuple[bool, int, int]:
    """Whether a law's site is there, and where it puts the corner of a look."""
    me, site = tape.things[subject], law.site
    if law.source == LookSource.RIM.value:
        return True, me.y, me.x
    if site == Site.PLACE.value:
        return True, law.dy, law.dx
    if site == Site.CORNER.value:
        return True, me.y + law.dy, me.x + law.dx
    if site == Site.HOME.value:
        home = me.home + PLACES // 2
        return True, home // PLACES + law.dy, home % PLACES - PLACES // 2 + law.dx
    if site == Site.CLICK.value:
        top, left = frame.click_y - look.height // 2, frame.click_x - look.width // 2
        return frame.click_y >= 0, top + law.dy, left + law.dx
    row = _landmark(tape, frame, me, way, law.landmark) if site == Site.THING.value else subject
    anchor = tape.things[max(row, 0)]
    own = tape.looks[anchor.look]
    y, x = (
        anchor.y + own.height // 2 - look.height // 2,
        anchor.x + own.width // 2 - look.width // 2,
    )
    if site != Site.FORWARDS.value:
        return row >= 0, y + law.dy, x + law.dx
    far, aside = law.dy * reach(frame, own, way), law.dx * reach(frame, own, way + 1)
    y += far * way_y(way) + aside * way_y(way + 1)
    return True, y, x + far * way_x(way) + aside * way_x(way + 1)


@inner
def rim_of(law: LawRow) -> tuple[int, int]:
    """The offset at which a painted pixel has none of its look, or (0, 0) if all are painted."""
    return (law.dy, law.dx) if law.source == LookSource.RIM.value else (0, 0)


@inner
def change_of(
    tape: Tape, frame: Frame, subject: int, way: int, program: Program, law: LawRow
) -> tuple[int, int, int, int]:
    """The look that a law brings about, an ink for it, and its corner. A look is painted on the
    backdrop if it belongs there, or if it has an ink."""
    number, ink = _look_and_ink(tape, frame, subject, way, program, law)
    is_there, y, x = _corner(tape, frame, subject, way, law, tape.looks[max(number, 0)])
    return number if is_there else IMPOSSIBLE, ink, y, x
