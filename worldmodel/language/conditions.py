"""A condition compares one term with one value."""

from enum import IntEnum
from typing import NamedTuple

from ..grids import members
from ..perception.sprites import Sprite
from ..table import unpack
from . import terms
from .expressions import SETS, Expression, Type, type_of
from .values import NODE_BITS, SPRITE_BITS, number_bits


class Relation(IntEnum):
    """How a term's value stands to a condition's. The last three are for sets."""

    IS = 0
    IS_NOT = 1
    ABOVE = 2
    BELOW = 3
    HAS = 4
    """The set has at least one of the members."""
    LACKS = 5
    WITHIN = 6


IS, IS_NOT, ABOVE, BELOW, HAS, LACKS, WITHIN = (relation.value for relation in Relation)


class Condition(NamedTuple):
    """`term relation value`. The value is a sprite for a look or a shape, a `grids.set_of` mask
    for a set, and 1 or 0 for a flag."""

    term: Expression
    relation: int
    value: int | Sprite

    @property
    def on_sets(self) -> bool:
        """Whether the condition's value is a bit mask."""
        return type_of(self.term) in SETS

    @property
    def bits(self) -> int:
        """The condition's description length, without the pixels of a sprite."""
        if isinstance(self.value, Sprite):
            return NODE_BITS + self.term.bits + SPRITE_BITS
        if self.on_sets:
            numbers = members(self.value)
        else:
            numbers = unpack(self.value) if type_of(self.term) == Type.PLACE else [self.value]
        return NODE_BITS + self.term.bits + sum(map(number_bits, numbers))


def flag(term: Expression) -> Condition:
    """The condition that a flag is set."""
    return Condition(term, IS, 1)


CLICKED = flag(terms.clicked())
