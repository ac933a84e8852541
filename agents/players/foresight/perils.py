"""What loses: the things that stood near a fatal step, and have stood so near no safe one."""

from numba import njit

from ..scenery import COMMON_AREA
from ..view import BOTTOM, COLOUR, LEFT, RIGHT, TOP, Ints, View
from .habits import Found

REACH = 1.5
"""In strides from where the step ends."""
GRAIN = 6
"""The places that are told apart within one stride."""
MOST_DEATHS = 30

type Sign = tuple[int, int, int]
"""A colour, and how far ahead and to either side it lies. So a sign holds in all directions."""


class Perils:
    """Carries over from level to level."""

    def __init__(self) -> None:
        self._safe: set[Sign] = set()
        self._deaths: list[set[Sign]] = []

    @property
    def known(self) -> bool:
        return bool(self._deaths)

    def survived(self, body: Found, view: View) -> None:
        signs = _signs(body, view)
        self._safe |= signs
        self._deaths = [rest for death in self._deaths if (rest := death - signs)]

    def died(self, body: Found, view: View) -> bool:
        """Whether anything was there to blame."""
        suspects = _signs(body, view) - self._safe
        if suspects and not any(death <= suspects for death in self._deaths):
            # What two deaths have in common is the likelier cause of both.
            shared = max((death & suspects for death in self._deaths), key=len, default=set())
            self._deaths = [shared or suspects, *self._deaths][:MOST_DEATHS]
        return bool(suspects)

    def risk(self, body: Found, view: View) -> float:
        """The largest share of a death's suspects that this step has too."""
        signs = _signs(body, view)
        return max((len(death & signs) / len(death) for death in self._deaths), default=0.0)


def _signs(body: Found, view: View) -> set[Sign]:
    lead, (x, y) = body.habit.sprite.lead, body.end
    centre = x + (lead[RIGHT] - lead[LEFT]) / 2, y + (lead[BOTTOM] - lead[TOP]) / 2
    return set(_near(view.blobs, view.areas, *centre, body.habit.dx, body.habit.dy))


@njit(cache=True)
def _near(blobs: Ints, areas: Ints, x: float, y: float, dx: int, dy: int) -> list[Sign]:
    signs, square = [], max(dx * dx + dy * dy, 1)
    for blob in blobs:
        u, v = (blob[LEFT] + blob[RIGHT]) / 2 - x, (blob[TOP] + blob[BOTTOM]) / 2 - y
        ahead, aside = (u * dx + v * dy) / square, abs(u * dy - v * dx) / square
        if areas[blob[COLOUR]] <= COMMON_AREA and abs(ahead) + aside <= REACH:
            signs.append((blob[COLOUR], round(ahead * GRAIN), round(aside * GRAIN)))
    return signs
