"""The primitives of the law language, as the numbers by which compiled code knows them."""

from enum import IntEnum

WAYS = ((-1, 0), (0, -1), (1, 0), (0, 1))
"""Up, left, down and right, as (rows, columns). Each is a quarter turn left of the one before."""
NO_WAY = -1

BOARD_LAYER, BACKDROP_LAYER = -1, 0
"""The board itself is a thing, and so is each patch of its backdrop. Other layers count from 1."""

NONE = -(2**31)
"""The value of an attribute that a thing does not have."""
MINE = NONE + 1
"""Stands in a condition for the value that the law's own subject has."""


class View(IntEnum):
    """Some things, as a law's subject sees them while it faces forwards.

    From `AHEAD` on, a view that has a way is followed by the same view turned round.
    """

    MOMENT = 0
    """No thing, but the facts of the step, such as the key."""
    ANYWHERE = 1
    CLICKED = 2
    PICKED = 3
    """What lies under the last click that changed the board."""
    HELD = 4
    """The last thing that was taken off the board, until its like is put back."""
    SELF = 5
    HERE = 6
    AHEAD = 7
    BEHIND = 8
    BESIDE = 9
    AROUND = 10
    TWO_AHEAD = 11
    TWO_BEHIND = 12
    CORNERS_AHEAD = 13
    CORNERS_BEHIND = 14
    FIRST_AHEAD = 15
    """The first place that holds more than ground."""
    FIRST_BEHIND = 16
    PAST_AHEAD = 17
    """The first place that is unlike the next one."""
    PAST_BEHIND = 18
    LINE_AHEAD = 19
    LINE_BEHIND = 20
    GROUP_AHEAD = 21
    """What is just ahead of all the like things that are joined to this one."""
    GROUP_BEHIND = 22
    TOWARDS = 23
    """The rare things that lie more forwards than sideways."""
    AWAY = 24
    FURTHER = 25
    """The rare things that lie forwards at all."""
    NEARER = 26
    LEFT = 27
    """From here on, views tell left from right."""
    RIGHT = 28
    AHEAD_LEFT = 29
    BEHIND_RIGHT = 30
    AHEAD_RIGHT = 31
    BEHIND_LEFT = 32


class Aspect(IntEnum):
    """What a condition asks of the things in its view."""

    IS = 0
    GOING = 1
    """It is setting out forwards. After the moves: it has left the view that way."""
    CAME = 2
    """It has come forwards: in the last tick or, after the moves, in any."""
    GOING_ANY_WAY = 3
    CAME_ANY_WAY = 4
    WAS = 5
    """It was in the view when the step began."""
    HEADS = 6
    """Its last move, however long ago, was forwards."""
    CLICKED = 7
    BARE = 8
    """Nothing stands on it."""


class Attribute(IntEnum):
    """What a condition compares. The attribute `CHANNEL + n` is what channel n holds."""

    ANY = 0
    FAMILY = 1
    """Only a search uses this. A law lists the kinds of the family."""
    FACING = 2
    """How many quarter turns left of forwards it faces."""
    ROW = 3
    COLUMN = 4
    HOME = 5
    """Where it first stood."""
    KIND = 6
    """Its picture, however that is turned, flipped or enlarged."""
    SHAPE = 7
    COLOUR = 8
    MARK = 9
    """Its rarest colour, if it has several."""
    LAYER = 10
    CHANNEL = 11


class Fact(IntEnum):
    """The attributes of the moment. The fact `PHASE + n` counts the board's steps modulo n + 2."""

    KEY = 0
    """Like `POINTING` and `IS_ARROW`, it has no value in the later ticks of a step."""
    POINTING = 1
    """The quarter turns, from 0 to 2, between forwards and the arrow."""
    IS_ARROW = 2
    TICK = 3
    WAY = 4
    AXIS = 5
    ACTIONS_LEFT = 6
    """What the tightest budget bar had left before the action, up to `MOST_LEFT`."""
    LAST_KEY = 7
    LEVEL = 8
    COUNT = 9
    """Its value is a `Count`, which is a test of a timer, a counter or a flag."""
    PHASE = 10


FACTS, MOST_LEFT = Fact.PHASE + 7, 3


class Happening(IntEnum):
    """The sorts of event that can be counted."""

    STEP = 0
    BEGINNING = 1
    """The board began. No step has this event."""
    KEY = 2
    MOVED = 3
    """A value has left some place, and come to some other."""
    APPEARED = 4
    VANISHED = 5
    """A value has left more places than it has come to."""
    CHANGED = 6
    """It has moved, appeared or vanished."""


class Comparison(IntEnum):
    """What a condition asks of a count."""

    EXACTLY = 0
    AT_LEAST = 1
    ODD = 2
    AS_BEFORE = 3
    """It has reached the total at which it last began again."""


class Verb(IntEnum):
    """What a law does. A step has ticks of moves, then changes, and then its ending."""

    MOVE = 0
    """The thing sets out forwards. It arrives unless the edge or its own layer blocks it."""
    PASS = 1
    """Nothing blocks the thing."""
    BECOME = 2
    """The thing is replaced by another look, or in another place, or by nothing."""
    PUT = 3
    """The thing stays, and a look is added to the board or drawn on its backdrop."""
    PAY = 4
    WIN = 5
    LOSE = 6


class LookSource(IntEnum):
    """The look that a change brings about."""

    OWN = 0
    NOTHING = 1
    GIVEN = 2
    SEEN = 3
    """That of the top thing in a view."""
    TINTED = 4
    """The subject's shape, in a given colour."""
    TINTED_LIKE = 5
    """The subject's shape, in the colour of the top thing in a view."""
    TINTED_FROM = 6
    """The subject's shape, in the colour of the place that a table gives for its own."""
    RIM = 7
    """In a given colour, as much of the subject as lies at its edge in the way of the offset."""
    SET = 8
    """The subject's look, with a number in one channel."""
    TURNED = 9
    FACING = 10
    REDRAWN = 11
    """The picture that a table gives for the subject's own, turned and flipped alike."""
    RECOLOURED = 12
    """The subject's shape, in the colour that a table gives for its own."""


TABLED = LookSource.TINTED_FROM, LookSource.REDRAWN, LookSource.RECOLOURED
"""The sources whose argument is a table."""


class Site(IntEnum):
    """Where a change puts its look. A law may add an offset."""

    CENTRE = 0
    CORNER = 1
    FORWARDS = 2
    """From the centre, with the offset counted in steps forwards and to the left."""
    CLICK = 3
    HOME = 4
    PLACE = 5
    """The board's top left corner."""
    THING = 6
    """The centre of the nearest thing of a colour, apart from those that the subject stands on."""
