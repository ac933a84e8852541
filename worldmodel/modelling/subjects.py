"""Picks out the parts of a theory that speak of whatever lies at one place."""

from dataclasses import replace

from ..boards.board import HEADING, LOOK
from ..boards.catalogue import CLEAR, Catalogue
from ..language.laws import Condition, Law, names_subject
from ..language.words import BACKDROP_LAYER, MINE, Attribute, View
from ..theories.theory import Theory
from ..worlds.state import State


def about(theory: Theory, state: State, x: int, y: int) -> Theory:
    """The gauge of the bar at a pixel, or else the laws that name what is there."""
    blank = replace(theory, laws=(), gauges=(), exceptions=(), kept=(), goals=())
    bars = [bar for bar in state.readings if bar.covers(x, y, state.level.shape)]
    if gauges := tuple(gauge for gauge in theory.gauges if gauge.bar in bars):
        return replace(blank, gauges=gauges)
    catalogue, looks = state.level.catalogue, _looks_at(state, x, y)
    laws = (law for law in theory.laws if any(_speaks_of(catalogue, law, look) for look in looks))
    return replace(blank, laws=tuple(laws))


def _looks_at(state: State, x: int, y: int) -> list[int]:
    """Those of the things at a pixel, or else that of its patch."""
    (backdrop, things), found = state.reading.board, []
    for look, top, left in things[:, :HEADING].tolist():
        image, v, u = state.level.catalogue.image(look), y - top, x - left
        if 0 <= v < image.shape[0] and 0 <= u < image.shape[1] and image[v, u] != CLEAR:
            found.append(look)
    return found or [int(backdrop.patches[backdrop.owners[y, x], LOOK])]


def _speaks_of(catalogue: Catalogue, law: Law, look: int) -> bool:
    def has(condition: Condition) -> bool:
        codes = {catalogue.code(condition.attribute, value) for value in condition.values - {MINE}}
        return int(catalogue.rows["attributes"][look, condition.attribute]) in codes

    layer, naming = catalogue.looks[look].layer, [*filter(names_subject, law.conditions)]
    may_be_subject = layer == law.effect.layer and (naming or layer != BACKDROP_LAYER)
    if may_be_subject and all(has(condition) != condition.denied for condition in naming):
        return True
    others = (c for c in law.conditions if c.view not in (View.MOMENT, View.SELF))
    return any(c.attribute >= Attribute.KIND and has(c) for c in others)
