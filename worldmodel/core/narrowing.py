"""Keeps a law to the kinds that it has been seen to hold of.

The shortest law that fits is bold: after one push, anything at all may be pushed. Narrowing makes
an unknown thing stay as it is, until it has been seen to do otherwise.
"""

from collections.abc import Sequence

import numpy as np

from .cases import ASPECTS
from .kinds import Words
from .language import ANY, EDGE, Aspect, Condition, Kind, Law, View
from .trials import Evidence, Trial, ways_of


def narrowed(trial: Trial, evidence: Evidence, families: Sequence[frozenset[Kind]]) -> Law:
    """A law that explains the same examples, names its own thing, and names a kind or a family
    wherever the trial's law names a whole layer and has only met that one."""
    (target, conditions), kinds = trial.law, evidence.kinds
    cases = np.add.outer(sorted(trial.hits), range(ways_of(target))).ravel()
    seen = evidence.describe(cases, target)
    for condition in conditions:
        met = (_feature(seen, condition) & kinds.bits(condition.kinds)).any(axis=1)
        seen = seen[met != condition.denied]
    if not len(seen):
        return trial.law

    def found(condition: Condition, layer: int) -> frozenset[Kind]:
        met = kinds.members(
            np.bitwise_or.reduce(_feature(seen, condition)) & kinds.of_layers[layer]
        )
        return frozenset(met.union(*(family for family in families if family & met)))

    kept = set[Condition]()
    for condition in conditions:
        if (layer := _whole_layer(condition)) is not None and not condition.denied:
            met = found(condition, layer)
            kept.add(
                condition._replace(kinds=met) if len(met) == 1 or met in families else condition
            )
        else:
            kept.add(condition)
    own = {c for c in kept if is_about_own_thing(c, target.layer)}
    if any(not c.denied and _whole_layer(c) is None for c in own):
        return Law(target, frozenset(kept))
    subject = Condition(View.HERE, Aspect.IS, frozenset([Kind(target.layer, ANY)]))
    present = (_feature(seen, subject) & kinds.of_layers[target.layer]).any(axis=1)
    if present.all():
        ruled_out = frozenset().union(*(c.kinds for c in own if c.denied))
        kept = kept - own | {subject._replace(kinds=found(subject, target.layer) - ruled_out)}
    elif not present.any():
        kept = kept - own | {subject._replace(denied=True)}
    return Law(target, frozenset(kept))


def is_about_own_thing(condition: Condition, layer: int) -> bool:
    """Whether a condition says what a law's own layer holds in its own cell."""
    return condition[:2] == (View.HERE, Aspect.IS) and min(condition.kinds).layer == layer


def _feature(seen: Words, condition: Condition) -> Words:
    return seen[:, condition.view * ASPECTS + condition.aspect]


def _whole_layer(condition: Condition) -> int | None:
    """The layer, if a condition speaks of anything in it."""
    kind = min(condition.kinds)
    is_whole = condition.view != View.MOMENT and kind.value == ANY and kind != EDGE
    return kind.layer if is_whole else None
