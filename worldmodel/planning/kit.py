"""What a search surveys boards by, and what it keeps of each.

Kinds of thing are bits of one number here. A thing may be of several kinds.
"""

from typing import Any, NamedTuple

from numba.cpython.unsafe.numbers import trailing_zeros

from ..boards.records import Rows, dtype_of
from ..compiled import inner
from ..grids import NO_KEY
from ..language.goals import Quantifier
from ..language.words import View
from ..running.tape import Frame, Numbers, Small, Tape, reach, way_x, way_y
from ..running.views import look_at, under

EDGE, UNKNOWN, EMPTY, REST, FIRST_KIND = range(5)
"""The first bits stand for what is off the board, for a cell that a map lacks, for nothing, and for
the kinds that have no bit of their own."""
MOST_KINDS = MOST_DEMANDS = 62
FINISH, PLACES, LIKENESS, MIRRORED_LIKENESS = range(len(Quantifier), len(Quantifier) + 4)
"""The sorts of demand that are no clause about things. Such a clause's sort is its quantifier."""
HUES = 62
"""Colours are bits of one number too, and go round again after so many."""
ANY_VALUE = -1
ANY_ARROW = NO_KEY - 1
ACTIONS_PER_THING = 2
"""What each thing that is still wrong counts for, besides the way there."""
REMOTENESS_PER_THING = 30
"""The same where boards are compared, and one with a thing fewer is nearly always the better."""
MOST_PAIRED, FAR = 48, 1024
LARGEST_SPECK = 3
"""A figure of so few pixels is often taken for a sprite by mistake."""
LARGEST_SIGN = 64
"""A patch of so few pixels may show some state by its shape."""
CONTACTS = 3
"""Moving things are noted at up to so many distances from the avatar, from 0 steps up."""

lowest_bit: Any = trailing_zeros


class Synopsis:
    """What a search keeps of a board."""

    digest: int
    """A fingerprint of what lies where."""
    calm: int
    """The same without the restless things, which the next two leave out as well."""
    context: int
    """A fingerprint of how much there is of each value, and of the small figures on the backdrop.
    Things leave it alone when they move or turn."""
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
    is_fresh: int
    """Whether it has some thing where that has never really been."""
    contacts: Rows[int]
    """The moving kinds at each distance from the avatar."""
    beside: Rows[int]
    """In a picture: the look that shows a step from the avatar in each way, or 0."""
    truths: int
    """The clauses that hold, as bits."""
    unmet: int
    """How many things are wrong for the guiding goal."""
    loads: int
    """If that goal speaks of places: a fingerprint of where the things lie that can fill them."""
    distance: float
    """About how many actions that goal needs."""
    remoteness: float
    """The distance, with each wrong thing counted dearly."""


class DemandRow:
    """One part of a goal."""

    sort: int
    subject: int
    """The bit of a clause's subject, or the colour of its places, which may be `ANY_VALUE`."""
    other: int
    """A mask of what is to be in the view, or is to be met, or 0. For places it has colours."""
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


class PlaceRow:
    """The middle of one cell of a place."""

    y: int
    x: int
    value: int
    is_paired: int
    """Whether something of its own colour moves."""
    here: int
    in_line: int
    """On the last board: the colours of the loose things on it, and in its row or its column."""


class Terms:
    """The single numbers of a survey."""

    guide: int
    """The demands of the goal whose distance is wanted, as bits."""
    moving: int
    """The kinds that have been seen to move."""
    restless: int
    """The kinds that change by themselves, in ways that the laws do not foresee."""
    idle_keys: int
    """Where things are restless, every key seems to act. These, as bits, are named by no law."""
    opaque: int
    """The kinds that hide what lies behind them."""
    guessed_ways: int
    """The ways, as bits, that the avatar may face when it seems to face the opposite one."""
    step: int
    """The usual length of a move, in pixels."""


DEMAND, KIND, PLACE, TERMS = (dtype_of(row, int) for row in (DemandRow, KindRow, PlaceRow, Terms))


class SurveyKit(NamedTuple):
    """What boards are surveyed by."""

    terms: Rows[Terms]
    kinds: Rows[KindRow]
    demands: Rows[DemandRow]
    twins: Numbers
    """(k, 6): a cell's x and y, its counterpart's, whether a mirror lies between them, and the
    value that both or neither are to have. With `ANY_VALUE` they are to be equal."""
    places: Rows[PlaceRow]
    fixed: Numbers
    """For each pixel: `VALUES` times the area of the fixed figure that has it, plus its value."""
    is_board: Small
    """For each pixel: whether it belongs to the board, and not to a display."""
    roles: Small
    ways: Small
    paired: Numbers
    """Scratch: the places of the things that a clause may yet bring to its subjects."""
    bits: Numbers
    """The kinds of each look."""
    hues: Numbers
    """The colours of each look. Scenery has none."""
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
def has_other(tape: Tape, frame: Frame, kit: SurveyKit, row: int, demand: DemandRow) -> bool:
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
