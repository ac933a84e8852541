"""Lets a search go through things that have never been in the way.

The shortest law of walking often says "if floor is ahead". A search by that law alone would never
try an open door, or push a crate on to a target.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from ...worldmodel import Law
from ...worldmodel.cells import Cell
from ...worldmodel.goals import Form, GoalFact, Layout
from ...worldmodel.goals.sites import COLOUR
from ...worldmodel.language import words
from ...worldmodel.language.laws import Condition, Effect, names_subject
from ...worldmodel.language.pictures import Picture
from ...worldmodel.language.words import Aspect, Attribute, Verb, View


class Optimism:
    """Keeps the situations in which the avatar has stayed where it was."""

    def __init__(self) -> None:
        self._barriers = set[GoalFact]()

    def learn(self, situation: tuple[GoalFact, ...], has_moved: bool) -> None:
        """Count a real step."""
        if not has_moved:
            self._barriers.update(situation)

    def hopes(self, laws: Sequence[Law], layout: Layout) -> Iterator[Law]:
        """More laws, by which things go on to a level's rarer things until one has stopped them."""
        rare = {*layout.sites[:, COLOUR].tolist(), *layout.grown} - layout.movers - layout.steered
        for law in laws:
            if law.effect.verb != Verb.MOVE or not any(map(_is_caused, law.conditions)):
                continue
            cells = [layout.catalogue.cells[colour] for colour in rare - self._stopping(law)]
            asked = {*filter(_asks_ahead, law.conditions)}
            if layout.catalogue.is_layered:
                # Here it is a thing's own layer that blocks it, with no law to say so.
                own = [cell for cell in cells if np.argmax(np.abs(cell)) + 1 == law.effect.layer]
                if own and (subject := {*filter(names_subject, law.conditions)}):
                    yield Law(
                        Effect(Verb.PASS, law.effect.layer), frozenset({*subject, _ahead(own)})
                    )
            elif asked and cells:
                yield law._replace(conditions=law.conditions - asked | {_ahead(cells)})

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


def _ahead(cells: Sequence[Cell]) -> Condition:
    if isinstance(cells[0], tuple):
        return Condition(View.AHEAD, Aspect.IS, Attribute.KIND, frozenset(map(Picture.dot, cells)))
    return Condition(View.AHEAD, Aspect.IS, Attribute.COLOUR, frozenset(cells))


def _is_caused(condition: Condition) -> bool:
    """Whether a condition asks for a key or a push. What moves by itself needs no hope."""
    is_key = condition.view == View.MOMENT and condition.attribute <= words.Fact.POINTING
    return (is_key or condition.view == View.BEHIND) and not condition.denied


def _asks_ahead(condition: Condition) -> bool:
    is_named = condition.aspect == Aspect.IS and condition.attribute >= Attribute.KIND
    return condition.view == View.AHEAD and is_named and not condition.denied
