"""A law is an effect on a subject, and the conditions under which it happens.

Every view goes with every aspect and attribute, and every source with every site. Mechanics such as
pushing or falling are products of these. A law is tried facing each of the four ways, so that one
example teaches all four.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

from .counts import MOST_COUNTS, Count
from .pictures import Picture
from .words import Aspect, Attribute, Fact, LookSource, Site, Verb, View

EDGE_LAYER = -2
"""The layer of what lies beyond the board."""

type Test = tuple[int, frozenset[Any]]
"""An attribute, and the values that it may have."""


def naming(is_layered: bool, kinds: frozenset[Picture]) -> Test:
    """The test for some kinds. In layers, one kind is a number in a channel."""
    if is_layered and len(kinds) == 1:
        cell: Any = min(kinds).colours[0]
        for channel, number in enumerate(cell):
            if number:
                return Attribute.CHANNEL + channel, frozenset([number])
    return Attribute.KIND, kinds


class Condition(NamedTuple):
    """Some thing in a view has an aspect, and one of some values. If it is `denied`, none has."""

    view: View
    aspect: Aspect = Aspect.IS
    attribute: int = Attribute.ANY
    """An `Attribute` or, in the view of the moment, a `Fact`."""
    values: frozenset[Any] = frozenset([0])
    """Pictures for a kind or a shape, cells for a colour or a mark, and otherwise numbers."""
    denied: bool = False


def names_subject(condition: Condition) -> bool:
    """Whether a condition says what the subject looks like."""
    is_own = condition.view == View.SELF and condition.aspect == Aspect.IS
    return is_own and condition.attribute >= Attribute.KIND


def names_place(condition: Condition) -> bool:
    """Whether a condition says where a thing is, or where it began."""
    return condition.view != View.MOMENT and Attribute.ROW <= condition.attribute <= Attribute.HOME


class Effect(NamedTuple):
    """What happens to a subject of one layer. Laws with one effect are learned together."""

    verb: Verb
    layer: int
    source: LookSource = LookSource.OWN
    argument: Any = None
    """What the source needs. For `PAY`, the amount and what each step of the board adds to it."""
    site: Site = Site.CENTRE
    offset: tuple[int, int] = (0, 0)
    landmark: Any = None
    """The colour of the thing that is the site."""

    @property
    def stage(self) -> Verb:
        """The first verb of those that happen together: `MOVE`, `BECOME` or `PAY`."""
        if self.verb <= Verb.PASS:
            return Verb.MOVE
        return Verb.BECOME if self.verb <= Verb.PUT else Verb.PAY

    @property
    def is_aimed(self) -> bool:
        """Whether what it brings about depends on which way is forwards."""
        copies = (
            self.source in (LookSource.SEEN, LookSource.TINTED_LIKE) and self.argument > View.HERE
        )
        faces = self.source == LookSource.FACING or self.site == Site.FORWARDS
        return self.stage == Verb.MOVE or faces or copies


class Chance(NamedTuple):
    """How likely an effect is."""

    share: int
    """In millionths."""
    is_single: bool = False
    """If so, this is the chance for a whole step, in which the effect happens just once."""


class Law(NamedTuple):
    """Wherever all the conditions hold for a thing and a way, the effect happens, or it may."""

    effect: Effect
    conditions: frozenset[Condition] = frozenset()
    chance: Chance | None = None

    @property
    def counts(self) -> list[Count]:
        """The timers, counters and flags that it asks about."""
        asked = (c for c in self.conditions if c.view == View.MOMENT and c.attribute == Fact.COUNT)
        return sorted(min(condition.values) for condition in asked)

    @property
    def reads_intentions(self) -> bool:
        """Whether its truth in a tick hangs on what other laws have set going."""
        asks = any(c.aspect in (Aspect.GOING, Aspect.GOING_ANY_WAY) for c in self.conditions)
        return self.effect.verb == Verb.PASS or (asks and self.effect.verb == Verb.MOVE)


def has_chance(laws: Iterable[Law]) -> bool:
    """Whether any of some laws holds only by chance."""
    return any(law.chance for law in laws)


def counts_of(laws: Iterable[Law]) -> list[Count]:
    """The distinct counts that some laws ask about, in order."""
    counts = [*dict.fromkeys(count for law in laws for count in law.counts)]
    if len(counts) > MOST_COUNTS:
        raise ValueError(f"A theory asks about at most {MOST_COUNTS} counts, not {len(counts)}.")
    return counts
