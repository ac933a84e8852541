"""What each part of a theory costs, in bits. The learner chooses laws by these and nothing else."""

from functools import lru_cache
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from .counts import Count
from .laws import Condition, Effect, Law, names_subject
from .pictures import Look, Picture
from .words import (
    BACKDROP_LAYER,
    BOARD_LAYER,
    FACTS,
    MINE,
    Aspect,
    Attribute,
    Fact,
    Happening,
    LookSource,
    Site,
    Verb,
    View,
)

ERROR_BITS = 12.0
"""For each event that the laws miss, and each that they wrongly expect."""
STEP_BITS = {Verb.MOVE: 11.0, Verb.BECOME: 8.0, Verb.PAY: 8.0}
"""In each stage, the most that a law may cost for each step that it explains."""
LAW_BITS = 2.0
CHANCE_BITS = 16.0
"""For saying that a law holds only by chance. It is dear, so that no error is lightly put down to
chance. The outcomes then cost what the Krichevsky-Trofimov estimator charges."""
WARY_BITS, PLAIN_LENGTH = 5.0, 2
"""In a world of chance, each condition after the first so many costs this much more."""
COUNT_BITS, EVENT_BITS = 5.0, 5.0
"""For a count, and for each event that it names."""
DENIAL_BITS, DENIED_EVENT_BITS = 1.0, 3.0
"""For saying that a thing is absent, and for saying that it has not done something."""
MINE_BITS = 1.5
PLACE_BITS = 3.0
"""For saying where a thing is, unless it is clicked, as a button is."""
RULING_OUT_BITS = 4.0
"""For denying a place, a time or a key, which would otherwise excuse any single error."""

_VIEW_BITS = {
    0.0: (View.MOMENT, View.CLICKED),
    0.5: (View.SELF,),
    0.8: (View.HERE,),
    1.5: (View.AHEAD, View.BEHIND),
    3.0: (View.TWO_AHEAD, View.TWO_BEHIND, View.AROUND, View.PAST_BEHIND),
    5.0: (View.LINE_AHEAD, View.LINE_BEHIND, View.TOWARDS, View.FURTHER, View.PICKED, View.HELD),
    5.5: (*range(View.LEFT, len(View)),),
    6.0: (View.ANYWHERE, View.AWAY, View.NEARER),
}
_OTHER_VIEW_BITS = 4.0
_ASPECT_BITS = {
    Verb.MOVE: (0, -0.5, 1, 2, 2, np.inf, 2, 0, np.inf),
    Verb.BECOME: (0, 1.2, 1.2, 1, 1, 1, 3, -1, np.inf),
    Verb.PAY: (0, 2, 1.2, 2, 1, 1, 3, 0, -0.5),
}
ATTRIBUTE_BITS = np.full(64, 2.5)
ATTRIBUTE_BITS[: Attribute.CHANNEL] = 1.2, 2, 3, 5, 5, 4.9, 2.7, 2.8, 2.5, 2.6, 1.5
FACT_BITS = np.full((FACTS, 3), 12.0)
"""(facts, values): the last column is for every value from 2 up."""
FACT_BITS[: Fact.PHASE] = np.array([3, 1, 3, 2.5, 3.5, 4, 4, 10, 11, 11])[:, None]
FACT_BITS[Fact.POINTING, 1:], FACT_BITS[Fact.TICK, 1:] = 4.5, 4
FACT_BITS[Fact.ACTIONS_LEFT, 2] = 10

_SOURCE_BITS = 0.0, 0.0, 2.0, 1.5, 1.0, 1.5, 1.0, 1.0, 1.0, 0.5, 0.0, 1.0, 1.0
_SITE_BITS = 0.0, 0.2, 0.8, 0.0, 0.5, 1.5, 0.5
OFFSET_BITS = 1.0
COLOUR_BITS = 1.5
"""For each entry of a table of colours."""
ENTRY_BITS, PART_BITS = 3.0, 6.0
"""For each channel of each entry of a table, and for each part of a picture after the first."""


def _feature_bits(stage: Verb) -> NDArray[np.float64]:
    views = {view: bits for bits, views in _VIEW_BITS.items() for view in views}
    plain = np.add.outer([views.get(v, _OTHER_VIEW_BITS) for v in View], _ASPECT_BITS[stage])
    denial = [DENIAL_BITS if aspect == Aspect.IS else DENIED_EVENT_BITS for aspect in Aspect]
    bits = np.stack([plain, plain + denial], axis=-1)
    bits[View.CLICKED : View.SELF, Aspect.GOING :] = np.inf
    bits[[View.SELF, *range(View.CORNERS_AHEAD, len(View))], Aspect.WAS] = np.inf
    if stage != Verb.MOVE:
        bits[View.SELF, [Aspect.GOING, Aspect.GOING_ANY_WAY]] = np.inf
    if stage == Verb.PAY:
        bits[View.SELF, Aspect.WAS] = bits[View.HERE, Aspect.WAS]
    bits[[View.ANYWHERE, View.HERE], Aspect.CLICKED] = np.inf
    bits[View.SELF :, Aspect.BARE] = np.inf
    if stage == Verb.MOVE:
        # With no denial, more things setting out never stops another, and so a tick settles.
        bits[:, [Aspect.GOING, Aspect.GOING_ANY_WAY], 1] = np.inf
    return bits


FEATURE_BITS = {stage: _feature_bits(stage) for stage in _ASPECT_BITS}
"""For each stage, (views, aspects, 2): a condition without its values, asserted and denied. What
costs infinitely much is never tried."""


def particular_bits(view: Any, attribute: Any, denied: Any) -> Any:
    """What a condition costs extra for naming a place, or for ruling out one place, time or key. It
    also takes arrays."""
    is_fact = view == View.MOMENT
    is_place = (view != View.MOMENT) & (attribute >= Attribute.ROW) & (attribute <= Attribute.HOME)
    is_one = is_place | is_fact & ((attribute >= Fact.LAST_KEY) | (attribute == Fact.KEY))
    return PLACE_BITS * is_place * (view != View.CLICKED) + RULING_OUT_BITS * is_one * denied


def count_bits(count: Count) -> float:
    """The description length of a timer, a counter or a flag, with its test."""
    events = sum(event.happening >= Happening.KEY for event in count[:2])
    return COUNT_BITS + EVENT_BITS * events + float(np.log2(1 + count.number))


def condition_bits(condition: Condition, stage: Verb) -> float:
    """The description length of a condition."""
    view, aspect, attribute, values, denied = condition
    bits = FEATURE_BITS[stage][view, aspect, int(denied)]
    bits += particular_bits(view, attribute, denied)
    if view == View.MOMENT and attribute == Fact.COUNT:
        return float(bits + count_bits(min(values)))
    if view == View.MOMENT:
        return float(bits + FACT_BITS[attribute, min(max(min(values), 0), 2)])
    named = ATTRIBUTE_BITS[Attribute.FAMILY if len(values) > 1 else attribute]
    return float(bits + named + MINE_BITS * (MINE in values))


@lru_cache(maxsize=4096)
def picture_bits(picture: Picture) -> float:
    parts = (
        cast(Any, ndimage.label(picture.marks == mark, np.ones((3, 3))))[1]
        for mark in range(len(picture.colours))
    )
    return PART_BITS * (sum(parts) - 1)


def effect_bits(effect: Effect) -> float:
    """What an effect costs beyond the plainest. An exception would have to give its look too."""
    moved = (effect.offset != (0, 0)) + (effect.layer == BOARD_LAYER and effect.verb == Verb.PUT)
    shifted = OFFSET_BITS * moved * (effect.site != Site.FORWARDS)
    look = effect.argument
    is_drawn = isinstance(look, Look) and look.layer == BACKDROP_LAYER
    drawn = picture_bits(look.picture) if is_drawn else 0
    if effect.source == LookSource.REDRAWN:
        drawn += ENTRY_BITS * sum(np.size(new.colours[0]) for _, new in effect.argument)
    if effect.source == LookSource.RECOLOURED:
        drawn += COLOUR_BITS * len(effect.argument)
    return _SOURCE_BITS[effect.source] + _SITE_BITS[effect.site] + shifted + drawn


@lru_cache(maxsize=4096)
def law_bits(law: Law) -> float:
    """The description length of a law."""
    asked = sum(condition_bits(condition, law.effect.stage) for condition in law.conditions)
    return LAW_BITS + effect_bits(law.effect) + asked + CHANCE_BITS * bool(law.chance)


def wary_bits(law: Law) -> float:
    """What a law costs extra where events need have no cause, and conditions may fit by luck."""
    asked = sum(not names_subject(condition) for condition in law.conditions)
    return WARY_BITS * max(asked - PLAIN_LENGTH, 0)
