"""What each part of a theory costs, in bits. The learner chooses laws by these and nothing else."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from .language import ANY, AXES, Aspect, Effect, Fact, Kind, Law, View

ERROR_BITS = 12.0
"""For each case in which the laws are wrong."""
LAW_BITS = 2.0
KIND_BITS, LAYER_BITS, FAMILY_BITS = 2.5, 1.5, 2.0
DENIAL_BITS, DENIED_EVENT_BITS = 1.0, 3.0
"""For saying that a thing is absent, and for saying that it has not done something."""

_VIEW_BITS = {
    0.5: (View.HERE,),
    1.0: (View.MOMENT,),
    1.5: (View.AHEAD, View.BEHIND),
    3.0: (View.TWO_AHEAD, View.TWO_BEHIND, View.AROUND, View.PAST_BEHIND),
    5.0: (View.LINE_AHEAD, View.LINE_BEHIND),
    6.0: (View.ANYWHERE,),
}
_OTHER_VIEW_BITS = 4.0
_ASPECT_BITS = {
    Effect.MOVE: (0, 3, -0.5, 1, 2, 2),
    Effect.GIVE_WAY: (0, 3, 3, 3, 3, 3),
    Effect.BECOME: (0, 1, 1.2, 1.2, 1, 1),
}
_FACT_BITS: dict[int, float] = {
    Fact.KEY_ALONG: 0,
    Fact.KEY_ACROSS: 4,
    Fact.KEY_IS_ARROW: 2,
    Fact.FIRST_TICK: 1.5,
}
_WAY_BITS, _OTHER_FACT_BITS = 2.5, 3.0


def _feature_bits(effect: Effect) -> NDArray[np.float64]:
    views = {view: bits for bits, views in _VIEW_BITS.items() for view in views}
    plain = np.add.outer([views.get(v, _OTHER_VIEW_BITS) for v in View], _ASPECT_BITS[effect])
    denial = [DENIAL_BITS if aspect == Aspect.IS else DENIED_EVENT_BITS for aspect in Aspect]
    bits = np.stack([plain, plain + denial], axis=-1)
    if effect == Effect.MOVE:
        # With no denial, more things setting out never stops another, and so a tick settles.
        bits[:, [Aspect.GOING, Aspect.GOING_ANY_WAY], 1] = np.inf
    return bits


FEATURE_BITS = {effect: _feature_bits(effect) for effect in Effect}
"""For each effect, (views, aspects, 2): a condition without its kinds, asserted and denied."""


def fact_bits(facts: frozenset[int]) -> float:
    """The price of one fact of the moment, or of an axis."""
    if facts not in AXES and Fact.WAY <= min(facts) < Fact.KEY:
        return _WAY_BITS
    return _FACT_BITS.get(min(facts), _OTHER_FACT_BITS)


def kinds_bits(kinds: frozenset[Kind], families: Collection[frozenset[Kind]]) -> float:
    """The price of naming some kinds."""
    if kinds in families:
        return FAMILY_BITS
    return sum(LAYER_BITS if kind.value == ANY else KIND_BITS for kind in kinds)


def law_bits(law: Law, families: Collection[frozenset[Kind]]) -> float:
    """The description length of a law."""
    total = LAW_BITS
    for view, aspect, kinds, denied in law.conditions:
        total += FEATURE_BITS[law.target.effect][view, aspect, int(denied)]
        total += fact_bits(kinds) if view == View.MOMENT else kinds_bits(kinds, families)
    return total
