"""Laws in English."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from .language import (
    ANY,
    AXES,
    EDGE,
    NO_WAY,
    NOTHING,
    Aspect,
    Condition,
    Effect,
    Fact,
    Kind,
    Law,
    View,
)
from .narrowing import is_about_own_thing

WAY_NAMES = ("up", "left", "down", "right")
PLACES = {
    View.ANYWHERE: "somewhere",
    View.HERE: "here",
    View.AHEAD: "ahead",
    View.BEHIND: "behind",
    View.TWO_AHEAD: "two cells ahead",
    View.TWO_BEHIND: "two cells behind",
    View.BESIDE: "to one side",
    View.AROUND: "next to it",
    View.CORNERS_AHEAD: "diagonally ahead",
    View.CORNERS_BEHIND: "diagonally behind",
    View.FIRST_AHEAD: "first in sight ahead",
    View.FIRST_BEHIND: "first in sight behind",
    View.PAST_AHEAD: "past the run ahead",
    View.PAST_BEHIND: "past the run behind",
    View.LINE_AHEAD: "in the line ahead",
    View.LINE_BEHIND: "in the line behind",
    View.GROUP_AHEAD: "ahead of its group",
    View.GROUP_BEHIND: "behind its group",
}
CLAUSES = {
    Aspect.IS: "{thing} is {place}",
    Aspect.WAS: "{thing} was {place}",
    Aspect.GOING: "{thing} {place} sets out forwards",
    Aspect.CAME: "{thing} {place} has come forwards",
    Aspect.GOING_ANY_WAY: "{thing} {place} sets out",
    Aspect.CAME_ANY_WAY: "{thing} {place} has moved",
}
FACTS: dict[frozenset[int], str] = {
    frozenset([Fact.KEY_ALONG]): "the key points forwards",
    frozenset([Fact.KEY_ACROSS]): "the key points sideways",
    frozenset([Fact.KEY_AGAINST]): "the key points backwards",
    frozenset([Fact.KEY_IS_ARROW]): "the key is an arrow",
    frozenset([Fact.FIRST_TICK]): "the step has just begun",
    AXES[0]: "forwards is up or down",
    AXES[1]: "forwards is left or right",
} | {frozenset([Fact.WAY + way]): f"forwards is {name}" for way, name in enumerate(WAY_NAMES)}


@dataclass(frozen=True)
class Wording:
    """Writes a theory in a world's own names, as far as it has any."""

    actions: Sequence[str] = ()
    layers: Sequence[str] = ()
    values: Sequence[Mapping[int, str]] = ()

    def arrows(self, ways: Iterable[int]) -> list[str]:
        """A sentence for each key that points some way."""
        pointing = ((key, way) for key, way in enumerate(ways) if way != NO_WAY)
        return [f"The key {self._key(key)} points {WAY_NAMES[way]}." for key, way in pointing]

    def law(self, law: Law) -> str:
        """A law as a sentence. It holds for any of the four ways as "forwards"."""
        own = [c for c in law.conditions if is_about_own_thing(c, law.target.layer)]
        subject = next((c for c in own if len(own) == 1), None)
        others = sorted(law.conditions - {subject}, key=lambda c: (*c[:2], sorted(c.kinds)))
        needed = " and ".join(self._clause(c) for c in others if not c.denied)
        barred = " or ".join(self._clause(c) for c in others if c.denied)
        text = self._effect(law, subject)
        text += f" if {needed}" if needed else ""
        text += f", unless {barred}" if barred else ""
        return f"{text[0].upper()}{text[1:]}."

    def _effect(self, law: Law, subject: Condition | None) -> str:
        effect, layer, value = law.target
        anything = frozenset([Kind(layer, ANY)])
        result = self._thing([Kind(layer, value)])
        if subject is None:
            thing = self._thing(anything) if value == NOTHING else f"layer {self._layer(layer)}"
        elif not subject.denied:
            thing = self._thing(subject.kinds)
        elif subject.kinds == anything:
            return f"{result} appears"
        else:
            thing = f"anything in layer {self._layer(layer)} but {self._thing(subject.kinds)}"
        if effect == Effect.BECOME:
            return f"{thing} vanishes" if value == NOTHING else f"{thing} becomes {result}"
        return f"{thing} moves forwards" if effect == Effect.MOVE else f"{thing} gives way"

    def _clause(self, condition: Condition) -> str:
        view, aspect, kinds, _ = condition
        if view == View.MOMENT:
            return FACTS.get(kinds) or f"the key is {self._key(min(kinds) - Fact.KEY)}"
        return CLAUSES[aspect].format(thing=self._thing(kinds), place=PLACES[view])

    def _thing(self, kinds: Iterable[Kind]) -> str:
        return " or ".join(map(self._kind, sorted(kinds)))

    def _kind(self, kind: Kind) -> str:
        layer, value = kind
        if kind == EDGE:
            return "the edge"
        if value == ANY:
            return f"anything in layer {self._layer(layer)}"
        if layer < len(self.values) and (name := self.values[layer].get(value)):
            return f"{'an' if name[0].lower() in 'aeiou' else 'a'} {name}"
        return f"a {value} in layer {self._layer(layer)}"

    def _layer(self, layer: int) -> str:
        return self.layers[layer].removeprefix("layer ") if layer < len(self.layers) else str(layer)

    def _key(self, key: int) -> str:
        return self.actions[key] if key < len(self.actions) else str(key)
