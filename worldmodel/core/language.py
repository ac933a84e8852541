"""The law language. A law is an effect on one layer, and the conditions under which it happens.

A condition crosses a *view* (where to look) with an *aspect* (what to ask) and some kinds. Every
view goes with every aspect, and mechanics such as pushing or falling are products of the two.
A law is tried facing each of the four ways, so that one example teaches all four.
"""

from enum import IntEnum
from typing import Any, NamedTuple

ANY = -(2**32)
"""The value of the kind that stands for anything in its layer."""
NOTHING = 0
"""The value of a layer that holds no thing."""

WAYS = ((-1, 0), (0, -1), (1, 0), (0, 1))
"""Up, left, down and right, as (rows, columns). Each is a quarter turn from the one before."""
NO_WAY = -1


class Kind(NamedTuple):
    """The things that have one value in one layer."""

    layer: int
    value: int


EDGE = Kind(-1, ANY)
"""What lies just beyond the board."""


class View(IntEnum):
    """Some cells, as they are seen from a law's own cell while facing its way.

    A view ahead has an odd number, and the same view behind has the next.
    """

    MOMENT = 0
    """No cell, but the facts of the moment, such as the key."""
    ANYWHERE = 1
    HERE = 2
    AHEAD = 3
    BEHIND = 4
    TWO_AHEAD = 5
    TWO_BEHIND = 6
    BESIDE = 7
    AROUND = 8
    CORNERS_AHEAD = 9
    CORNERS_BEHIND = 10
    FIRST_AHEAD = 11
    """The first cell that holds more than ground."""
    FIRST_BEHIND = 12
    PAST_AHEAD = 13
    """The first cell that is unlike the one next to this."""
    PAST_BEHIND = 14
    LINE_AHEAD = 15
    LINE_BEHIND = 16
    GROUP_AHEAD = 17
    """The cells just ahead of all the like things that are joined to this one."""
    GROUP_BEHIND = 18


class Aspect(IntEnum):
    """What a condition asks of the things in its view."""

    IS = 0
    WAS = 1
    """It was there when the step began."""
    GOING = 2
    """It is setting out the law's way. After the moves: it has left that way."""
    CAME = 3
    """It has come the law's way: in the last tick or, after the moves, in any."""
    GOING_ANY_WAY = 4
    CAME_ANY_WAY = 5


class Fact(IntEnum):
    """The facts of a moment. The number `KEY + n` says that the key is n."""

    KEY_ALONG = 0
    KEY_ACROSS = 1
    KEY_AGAINST = 2
    KEY_IS_ARROW = 3
    FIRST_TICK = 4
    WAY = 5
    """The number `WAY + n` says that the law faces way n."""
    KEY = 9


MOST_KEYS = 64 - Fact.KEY
AXES = frozenset([Fact.WAY + 0, Fact.WAY + 2]), frozenset([Fact.WAY + 1, Fact.WAY + 3])
"""The facts that a law faces up or down, and that it faces left or right."""


class Effect(IntEnum):
    """What a law does to its layer in its own cell."""

    MOVE = 0
    """The thing sets out the law's way. It arrives unless the edge or its own layer blocks it."""
    GIVE_WAY = 1
    """The thing does not block one that comes the law's way, and is replaced by it."""
    BECOME = 2
    """Once nothing moves, the layer takes a value. That also creates and removes things."""


class Condition(NamedTuple):
    """Some thing of one of the `kinds` has an aspect in a view or, if `denied`, none has.

    In the view of the moment, `kinds` holds the numbers of facts.
    """

    view: View
    aspect: Aspect
    kinds: frozenset[Any]
    denied: bool = False


class Target(NamedTuple):
    """An effect on a layer. Laws with one target are learned together."""

    effect: Effect
    layer: int
    value: int = NOTHING


class Law(NamedTuple):
    """Wherever all the conditions hold for some way, the target happens."""

    target: Target
    conditions: frozenset[Condition]
