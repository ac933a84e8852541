"""Goals of counting: no blob is of some kind, or some blob is."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..scenery import Scenery
from ..view import AREA, COLOUR, HIDDEN, View
from .statement import Measure

type Selector = tuple[tuple[str, int], ...]

MOST_COMPARED = 40
ENTITY_DISTANCE = 4.0


@dataclass(frozen=True)
class Census:
    """Some entity meets `selector` if `present`, and otherwise none does."""

    selector: Selector
    present: bool

    def measure(self, scenery: Scenery) -> Measure | None:
        return self._distance if self._distance(scenery.first) else None

    def colours(self, scenery: Scenery) -> list[int]:
        return list(range(HIDDEN))

    @property
    def statement(self) -> str:
        return f"{'some' if self.present else 'no'} ({self._conditions})"

    def __str__(self) -> str:
        return f"have {'some' if self.present else 'no'} entity with {self._conditions}"

    @property
    def _conditions(self) -> str:
        return " and ".join(f"{term} == {value}" for term, value in self.selector)

    def _distance(self, view: View) -> float:
        count = _selectors(view)[self.selector]
        return ENTITY_DISTANCE * (not count if self.present else count)


def contrast(earlier: Sequence[View], won: View) -> Census | None:
    """The shortest statement that holds of the winning view and of none of the earlier ones.

    `earlier` starts with the level's first view.
    """
    seen = [set(_selectors(view)) for view in (earlier[0], *earlier[1:][-MOST_COMPARED:])]
    final = set(_selectors(won))
    found = [Census(selector, False) for selector in set.intersection(*seen) - final]
    found += [Census(selector, True) for selector in final - set.union(*seen)]
    # That all of a kind are gone says more of a level with several than that one has appeared.
    return min(
        found,
        key=lambda goal: (goal.present, len(goal.selector), str(goal)),
        default=None,
    )


def _selectors(view: View) -> Counter[Selector]:
    """What can be said of the blobs: their colours, alone or with their area or surroundings."""
    labels, pixels = view.labels, view.pixels
    around = np.zeros((len(view.blobs), HIDDEN + 1), bool)
    around[labels[1:], pixels[:-1]] = around[labels[:-1], pixels[1:]] = True
    around[labels[:, 1:], pixels[:, :-1]] = around[labels[:, :-1], pixels[:, 1:]] = True
    found: Counter[Selector] = Counter()
    for row in np.flatnonzero(view.things).tolist():
        colour, area = view.blobs[row, [COLOUR, AREA]].tolist()
        kind = ("colours", colour)
        others = (other for other in np.flatnonzero(around[row, :HIDDEN]).tolist())
        found.update([(kind,), (kind, ("area", area))])
        found.update((kind, ("around", other)) for other in others if other != colour)
    return found
