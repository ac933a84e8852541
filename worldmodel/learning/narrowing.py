"""Keeps a law to the kinds that it has been seen to hold of.

The shortest law that fits is bold: after one push, anything at all may be pushed. Narrowing makes
an unknown thing stay as it is, until it has been seen to do otherwise.
"""

from typing import Any

import numpy as np

from ..boards.catalogue import Catalogue
from ..language.laws import Condition, Law, names_subject, naming
from ..language.words import BACKDROP_LAYER, MINE, NONE, TABLED, Aspect, Attribute, View
from .families import Families
from .samples import Sample


def is_broad(condition: Condition) -> bool:
    """Whether a condition asks for anything at all, or for anything in a layer."""
    is_any = condition.attribute in (Attribute.ANY, Attribute.LAYER)
    is_edge = min(condition.values) < 0 if is_any else False
    return is_any and not (
        condition.view in (View.MOMENT, View.SELF) or condition.denied or is_edge
    )


def with_kinds(law: Law, hits: Sample, is_layered: bool) -> Law:
    """A law that names a kind or a family wherever it was broad, and has only met that one."""
    conditions = set(law.conditions)
    for broad in filter(is_broad, law.conditions):
        shared = hits.shared(broad.view, broad.aspect)
        named = [c for c in shared if c.attribute >= Attribute.KIND and MINE not in c.values]
        named = [c for c in named if c.attribute not in (Attribute.LAYER, Attribute.SHAPE)]
        if broad.attribute == Attribute.LAYER:
            own = Attribute.CHANNEL + min(broad.values) - 1
            named = [c for c in named if c.attribute < Attribute.CHANNEL or c.attribute == own]
        if broad.view == View.ANYWHERE and law.reads_intentions:
            # A thing is somewhere itself, and cannot be its own reason for setting out.
            mine = {(c.attribute, c.values) for c in hits.shared(View.SELF, Aspect.IS)}
            named = [c for c in named if (c.attribute, c.values) not in mine]
        is_one_thing = is_layered and broad.attribute == Attribute.LAYER
        if named and (is_one_thing or broad.aspect not in (Aspect.IS, Aspect.WAS)):
            conditions.remove(broad)
            conditions.add(max(named, key=lambda c: (len(c.values), -c.attribute)))
    return law._replace(conditions=frozenset(conditions))


def with_subject(law: Law, looks: np.ndarray, catalogue: Catalogue, families: Families) -> Law:
    """A law that names its subject, which has had some looks."""
    own = {*filter(names_subject, law.conditions)}
    is_tabled = law.effect.source in TABLED
    if (
        is_tabled
        or law.effect.layer < BACKDROP_LAYER
        or not all(condition.denied for condition in own)
    ):
        return law
    attributes = catalogue.rows["attributes"][looks]
    seen = {*attributes[:, Attribute.KIND].tolist()}
    kinds = {kin for kind in seen for kin in families.members(kind)}
    denied = {kind for denial in own for kind in _kinds(denial, catalogue)}
    agreed = np.flatnonzero((attributes == attributes[0]).all(axis=0) & (attributes[0] != NONE))
    agreed = [a for a in agreed.tolist() if a > Attribute.KIND and a != Attribute.LAYER]
    rows = catalogue.rows[looks]
    if law.effect.layer == BACKDROP_LAYER and (rows["area"] == rows["height"] ** 2).all():
        # To be square says little of a patch, and a display that is drawn over it would undo that.
        agreed = [attribute for attribute in agreed if attribute != Attribute.SHAPE]
    is_one_family = len({*families.of_looks[looks].tolist()}) == 1 and NONE not in kinds
    if law.effect.layer > BACKDROP_LAYER and (is_one_family or not agreed) and NONE not in kinds:
        attribute, codes = Attribute.KIND, seen | (kinds - denied)
    elif agreed:
        attribute = min(agreed, key=lambda a: (a == Attribute.SHAPE, a))
        codes = {int(attributes[0, attribute])}
    else:
        return law
    values: frozenset[Any] = frozenset(catalogue.meaning(attribute, code) for code in codes)
    # A denial is still needed if it tells apart the looks of one kind.
    says_all = attribute == Attribute.KIND and not seen & denied
    kept = law.conditions - own if says_all else law.conditions
    test = (
        naming(catalogue.is_layered, values) if attribute == Attribute.KIND else (attribute, values)
    )
    return law._replace(conditions=kept | {Condition(View.SELF, Aspect.IS, *test)})


def plain(law: Law) -> Law:
    """A law that names its subject's looks once, where it also says what that is doing."""
    conditions = set[Condition]()
    for condition in law.conditions:
        is_doing = condition.aspect not in (Aspect.IS, Aspect.WAS)
        if condition.view == View.SELF and is_doing and not condition.denied:
            conditions.add(Condition(View.SELF, condition.aspect))
            if condition.attribute < Attribute.KIND or condition.attribute == Attribute.LAYER:
                continue
            condition = condition._replace(aspect=Aspect.IS)
        conditions.add(condition)
    return law._replace(conditions=frozenset(conditions))


def _kinds(denial: Condition, catalogue: Catalogue) -> list[int]:
    """The kinds of which a denial rules out some look."""
    attributes = catalogue.rows["attributes"][: len(catalogue.looks)]
    codes = [catalogue.code(denial.attribute, value) for value in denial.values]
    kinds = attributes[np.isin(attributes[:, denial.attribute], codes), Attribute.KIND]
    return kinds[kinds != NONE].tolist()
