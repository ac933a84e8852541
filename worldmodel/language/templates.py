"""Templates: laws with blanks for their kinds, which make familiar mechanics cheap."""

from collections.abc import Sequence
from itertools import permutations
from math import inf

from .laws import Condition, Law, names_subject
from .prices import FEATURE_BITS, condition_bits, law_bits, wary_bits
from .words import Attribute, Verb, View


def slots_of(template: Law) -> list[Condition]:
    """The conditions that a law must have to fill a template in. It need not name its subject."""
    return [slot for slot in template.conditions if slot.values or not names_subject(slot)]


def fills(condition: Condition, slot: Condition) -> bool:
    """Whether a condition is a slot, with any blank filled in."""
    is_blank = not slot.values or (slot.attribute == Attribute.ANY and slot.view == View.SELF)
    is_named = condition.attribute >= Attribute.KIND or condition.attribute == Attribute.ANY
    return condition == slot or (
        is_blank and is_named and (*condition[:2], condition.denied) == (*slot[:2], slot.denied)
    )


def _discount(slot: Condition, stage: Verb) -> float:
    if slot.values:
        return condition_bits(slot, stage)
    return float(FEATURE_BITS[stage][slot.view, slot.aspect, int(slot.denied)])


class Templates:
    """Prices laws by some templates, whose views, aspects and facts are free."""

    def __init__(self, templates: Sequence[Law]) -> None:
        self.is_wary = False
        """Whether the world has chance, so that a long law may rest on luck."""
        self.slots = {
            verb: [slots_of(t) for t in templates if t.effect.verb == verb] for verb in Verb
        }

    def bits(self, law: Law) -> float:
        """The description length of a law, by a template if one makes it shorter."""
        saved = 0.0
        for slots in self.slots[law.effect.verb]:
            fillings = [c for c in law.conditions if any(fills(c, slot) for slot in slots)]
            if any(all(map(fills, order, slots)) for order in permutations(fillings, len(slots))):
                discount = sum(_discount(slot, law.effect.stage) for slot in slots)
                saved = max(saved, discount if discount < inf else 0)
        return law_bits(law) - saved + self.is_wary * wary_bits(law)
