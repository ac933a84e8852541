"""Lets a search go through things that have never been in the way.

The shortest law of walking often says "if floor is ahead". A search by that law alone would never
try an open door, or push a crate on to a target.
"""

from collections.abc import Iterator, Sequence

from ...worldmodel import Law
from ...worldmodel.core.language import words
from ...worldmodel.core.language.laws import Condition
from ...worldmodel.core.language.pictures import Picture
from ...worldmodel.core.language.words import Aspect, Attribute, Verb, View
from ...worldmodel.goals import Fact, Form, Layout
from ...worldmodel.goals.sites import COLOUR


class Optimism:
    """Keeps the situations in which the avatar has stayed where it was."""

    def __init__(self) -> None:
        self._barriers = set[Fact]()

    def learn(self, situation: tuple[Fact, ...], has_moved: bool) -> None:
        """Count a real step."""
        if not has_moved:
            self._barriers.update(situation)

    def hopes(self, laws: Sequence[Law], layout: Layout) -> Iterator[Law]:
        """For each law of motion that asks for something ahead, a law that asks instead for any of
        a level's rarer things that have not stopped such a move."""
        if layout.catalogue.is_layered:
            return
        rare = {*layout.sites[:, COLOUR].tolist(), *layout.grown} - layout.movers - layout.steered
        for law in laws:
            asked = {*filter(_asks_ahead, law.conditions)}
            if law.effect.verb != Verb.MOVE or not asked:
                continue
            if cells := [layout.catalogue.cells[c] for c in rare - self._stopping(law)]:
                if layout.catalogue.channels:
                    test = Attribute.KIND, frozenset(map(Picture.dot, cells))
                else:
                    test = Attribute.COLOUR, frozenset(cells)
                hope = Condition(View.AHEAD, Aspect.IS, *test)
                yield law._replace(conditions=law.conditions - asked | {hope})

    def _stopping(self, law: Law) -> set[int]:
        """The colours that have stopped a law's subject, which is the avatar or else a load."""
        if any(condition.view == View.BEHIND for condition in law.conditions):
            return {fact.colour for fact in self._barriers if fact.form is Form.PUSH}
        facts = (c for c in law.conditions if c.view == View.MOMENT and not c.denied)
        keys = {key for c in facts if c.attribute == words.Fact.KEY for key in c.values}
        return {
            fact.colour
            for fact in self._barriers
            if fact.form is Form.ENTER or (fact.form is Form.PRESS_AT and fact.other in keys)
        }


def _asks_ahead(condition: Condition) -> bool:
    is_named = condition.aspect == Aspect.IS and condition.attribute >= Attribute.KIND
    return condition.view == View.AHEAD and is_named and not condition.denied
