"""Translates laws about whole cells into laws about the layers that those cells are made of.

An older theory knew only whole cells, so a crate on a target was one value.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ..language.laws import EDGE_LAYER, Condition, Effect, Law
from ..language.pictures import Look, Picture
from ..language.words import BOARD_LAYER, MINE, Aspect, Attribute, LookSource, Verb, View
from .formulas import TRUE, Formula, all_of, any_of, denied, seen
from .nouns import Trait

type Channels = tuple[int, ...]


class Layers(NamedTuple):
    """A world's floor, and the channels in which its other cells may differ from that."""

    floor: Channels
    varied: Sequence[int]

    def _top(self, cell: Channels) -> Trait | None:
        """The highest thing that a cell has and the floor has not."""
        things = [(k, cell[k]) for k in self.varied if cell[k] not in (0, self.floor[k])]
        return max(things, default=None)

    def _own(self, law: Law) -> Trait:
        """The thing that a law's subject stands for."""
        found = set[Trait | None]()
        for view, aspect, attribute, values, is_denied in law.conditions:
            if (view, aspect, is_denied) != (View.SELF, Aspect.IS, False):
                continue
            if attribute == Attribute.KIND:
                found |= {self._top(picture.colours[0]) for picture in values}
            elif attribute >= Attribute.CHANNEL and min(values):
                found.add((attribute - Attribute.CHANNEL, min(values)))
        if len(found) != 1 or (own := found.pop()) is None:
            raise ValueError("its subject is no one thing")
        return own

    def _having(self, view: View, aspect: Aspect, trait: Trait, layer: int) -> Formula:
        channel, number = trait
        if view == View.SELF and channel + 1 != layer:
            view = View.HERE
        elif view == View.HERE and channel + 1 == layer and not number:
            return TRUE
        if number:
            return seen(view, Attribute.CHANNEL + channel, number, aspect)
        return denied(seen(view, Attribute.LAYER, channel + 1, aspect))

    def _formula(self, condition: Condition, layer: int) -> Formula:
        """Translate a condition into layers, leaving out any denial."""
        view, aspect, attribute, values, _ = condition
        if view == View.MOMENT or attribute < Attribute.KIND or values & {EDGE_LAYER, MINE}:
            return [frozenset([condition._replace(denied=False)])]
        if attribute >= Attribute.CHANNEL:
            return self._having(view, aspect, (attribute - Attribute.CHANNEL, min(values)), layer)
        if attribute != Attribute.KIND:
            return []  # A cell that is all floor has no sprite on it.
        tops = (self._top(picture.colours[0]) for picture in sorted(values))
        bare = [(channel, self.floor[channel]) for channel in self.varied]
        options = ([top] if top else bare for top in tops)
        return any_of(
            all_of(self._having(view, aspect, trait, layer) for trait in traits)
            for traits in options
        )

    def _effect(self, effect: Effect, channel: int) -> Effect:
        verb, _, source, given, *_ = effect
        if source == LookSource.OWN and verb != Verb.PUT:
            return effect._replace(layer=channel + 1)
        if source == LookSource.TINTED and not any(effect.offset):
            source, given = LookSource.SET, (channel, given[1][channel])
        if source == LookSource.NOTHING or (source == LookSource.SET and given == (channel, 0)):
            return Effect(Verb.BECOME, channel + 1, LookSource.NOTHING)
        if source != LookSource.SET or given[0] != channel:
            raise ValueError("it changes more than its own layer")
        cell = tuple(given[1] * (k == channel) for k in range(len(self.floor)))
        return Effect(
            Verb.BECOME, channel + 1, LookSource.GIVEN, Look(channel + 1, Picture.dot(cell))
        )

    def laws(self, law: Law) -> list[Law]:
        """Translate one law into laws about layers, or raise a `ValueError`."""
        effect = law.effect
        if effect.layer != BOARD_LAYER or effect.stage != Verb.PAY:
            effect = self._effect(effect, self._own(law)[0])
        parts = (
            (self._formula(c, effect.layer), c.denied) for c in sorted(law.conditions, key=repr)
        )
        formula = all_of(denied(part) if is_denied else part for part, is_denied in parts)
        return [Law(effect, conditions) for conditions in formula]


def layers_of(cells: Any, floor: Any, movers: Sequence[Any]) -> Layers | None:
    """Find a world's layers. Its channels are layers if each mover only adds to the floor's."""
    if not (isinstance(floor, tuple) and movers):
        return None
    is_on_floor = (n in (0, floor[k]) for mover in movers for k, n in enumerate(mover) if floor[k])
    if not all(is_on_floor):
        return None
    varied = [k for k in range(len(floor)) if len({cell[k] for cell in cells if any(cell)}) > 1]
    return Layers(floor, varied)
