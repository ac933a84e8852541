"""The forms of goal. Each speaks only of colours and looks, so that it holds on other levels."""

from collections.abc import Iterable

from ..view import COLOUR_NAMES
from . import distances
from .statement import Every


def cover(mover: int, target: int, look: int | None = None) -> Every:
    """Movers of one colour come to lie on, in or in line with all fixtures of another."""
    gloss = f"bring {COLOUR_NAMES[mover]} onto the {COLOUR_NAMES[target]}"
    gloss += "" if look is None else " of one shape"
    return Every(gloss, distances.uncovered, (mover, target, look))


def sort(ignored: Iterable[int] = ()) -> Every:
    """Every mover comes to the fixtures of its own colour, except for the `ignored` colours."""
    gloss = "bring each mover to the marks of its own colour"
    return Every(gloss, distances.unsorted, tuple(sorted(ignored)))


def collect(mover: int, target: int) -> Every:
    """Things of a colour vanish as a mover reaches them."""
    gloss = f"reach every {COLOUR_NAMES[target]} thing with {COLOUR_NAMES[mover]}"
    return Every(gloss, distances.uncollected, (mover, target))


def meet(mover: int) -> Every:
    """The movers of one colour become one."""
    return Every(f"make the {COLOUR_NAMES[mover]} movers meet", distances.scatter, (mover,))


def clear(colour: int) -> Every:
    """A colour vanishes from the board."""
    return Every(f"make the {COLOUR_NAMES[colour]} vanish", distances.showing, (colour,))


def match() -> Every:
    """A panel that changes comes to show what a fixed panel of its proportions shows."""
    return Every("make the panel that changes match the one that does not", distances.unlike)
