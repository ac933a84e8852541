"""The forms of goal. Each speaks only of colours and looks, so that it holds on other levels."""

from collections.abc import Iterable

from ....worldmodel.language import distances, terms, vectors
from ....worldmodel.language.conditions import Condition, Relation
from ..view import COLOUR_NAMES
from . import stages
from .statement import FAR, Every

ERRAND = 2 * FAR
"""What a thing left to collect adds to the distance: more than any way across the board."""
LARGEST_MARK = 200
"""More fixed pixels of one colour than this are decoration, not marks of where things belong."""

_THE_BOARD = Condition(terms.colours(), Relation.IS.value, 0)
_MOVED, _FIXED = (Condition(terms.has_moved(), Relation.IS.value, flag) for flag in (1, 0))
_OWN_GAP = distances.gap(distances.own_colour())


def cover(mover: int, target: int, look: int | None = None) -> Every:
    """Movers of one colour come to lie on, in or in line with all fixtures of another."""
    selector = [Condition(terms.colours(), Relation.IS.value, 1 << target), _FIXED]
    gloss = f"bring {COLOUR_NAMES[mover]} onto the {COLOUR_NAMES[target]}"
    if look is not None:
        selector.append(Condition(terms.look(), Relation.IS.value, look))
        gloss += " of one shape"
    stage = stages.of_twins if mover == target else stages.of_things
    return Every(gloss, tuple(selector), distances.gap(vectors.colour(mover)), stage=stage)


def sort(ignored: Iterable[int] = ()) -> Every:
    """Every mover comes to the fixtures of its own colour, except for the `ignored` colours."""
    selector = [
        _FIXED,
        Condition(terms.colours(), Relation.IS_NOT.value, 0),
        Condition(_OWN_GAP, Relation.BELOW.value, distances.FAR),
        Condition(distances.fixed_area(distances.own_colour()), Relation.BELOW.value, LARGEST_MARK),
    ]
    if colours := sum(1 << colour for colour in ignored):
        selector.append(Condition(terms.colours(), Relation.LACKS.value, colours))
    gloss = "bring each mover to the marks of its own colour"
    return Every(gloss, tuple(selector), _OWN_GAP, stage=stages.of_twins)


def collect(mover: int, target: int) -> Every:
    """Things of a colour vanish as a mover reaches them."""
    gloss = f"reach every {COLOUR_NAMES[target]} thing with {COLOUR_NAMES[mover]}"
    return Every(
        gloss, (_THE_BOARD,), distances.count(target), ERRAND, distances.way(mover, target)
    )


def meet(mover: int) -> Every:
    """The movers of one colour become one."""
    return Every(
        f"make the {COLOUR_NAMES[mover]} movers meet", (_THE_BOARD,), distances.scatter(mover)
    )


def clear(colour: int) -> Every:
    """A colour vanishes from the board."""
    return Every(
        f"make the {COLOUR_NAMES[colour]} vanish", (_THE_BOARD,), distances.count(colour), 4
    )


def match() -> Every:
    """A panel that changes comes to show what a fixed panel of its proportions shows."""
    gloss = "make the panel that changes match the one that does not"
    term = distances.unlike(distances.the_model())
    return Every(gloss, (_MOVED,), term, 0.4, stage=stages.of_panels)
