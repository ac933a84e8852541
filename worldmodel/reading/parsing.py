"""Explains one picture as sprites on a backdrop that is already believed in."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from ..boards.catalogue import Catalogue
from ..boards.lattice import Lattice
from ..grids import Ints, Mask
from ..language.pictures import Look
from .matching import FREE, HIDDEN, MOST_MATCHES, Worksheet, box_of, claim, find, fit

SPRITE_LAYER = 1
LEAST_SHOWN = 0.5
"""The share of a sprite that must show where it is not expected."""
MOST_OF_A_KIND, MOST_FIGURES = 24, 48
"""Off a lattice, figures that show more often, alone or in all, are a texture."""
PLENTIFUL = 0.25
"""A colour that has this share of the backdrop is never a sprite by itself."""

type Placed = tuple[int, int, int]
"""A look, and the row and column of its corner."""
type Box = tuple[slice, slice]


class Parse:
    """The things that have been found in a picture so far, from front to back."""

    def __init__(
        self, catalogue: Catalogue, picture: Ints, backdrop: Ints, fronts: Mask, lattice: Lattice
    ) -> None:
        self.catalogue, self.backdrop, self.lattice = catalogue, backdrop, lattice
        self.picture, self.is_wanted = picture, picture != backdrop
        self.owners = np.where(fronts & ~self.is_wanted, HIDDEN, FREE).astype(np.int32)
        self.things: list[Placed] = []
        self._counts = Counter[int]()
        self.covered: list[tuple[int, int]] = []
        """Pairs of looks, of which the first has been seen behind the second."""
        self.fronts = np.zeros_like(fronts)
        """The pixels of the backdrop that have newly been seen in front of a thing."""
        self.novelties: list[Placed] = []
        """The things whose looks were not known."""

    @property
    def _scene(self) -> Worksheet:
        rows, pixels = self.catalogue.rows, self.catalogue.pixels
        return Worksheet(self.picture, self.is_wanted, self.owners, rows, pixels)

    def size(self, look: int) -> tuple[int, int]:
        return self.catalogue.looks[look].picture.size

    def is_cell(self, look: int) -> bool:
        """Whether a look fills a cell of the lattice."""
        pitch = self.lattice.pitch
        return self.size(look) == (pitch, pitch) and self.catalogue.rows["area"][look] == pitch**2

    def fit(self, thing: Placed) -> tuple[int, int]:
        """How many wanted pixels a thing would explain, and how many it would get wrong."""
        return fit(self._scene, *thing)

    def window(self, thing: Placed) -> tuple[Box, Ints]:
        """Where a thing lies in the picture, and its values there."""
        (look, top, left), (height, width) = thing, self.picture.shape
        rows, columns = (
            slice(max(-at, 0), max(end - at, 0)) for at, end in ((top, height), (left, width))
        )
        image, top, left = self.catalogue.image(look)[rows, columns], max(top, 0), max(left, 0)
        return np.s_[top : top + image.shape[0], left : left + image.shape[1]], image

    def take(self, thing: Placed) -> None:
        is_under = np.zeros(len(self.things), bool)
        claim(self._scene, *thing, len(self.things), is_under)
        self.covered += [(thing[0], self.things[other][0]) for other in np.flatnonzero(is_under)]
        self.things.append(thing)
        self._counts[thing[0]] += 1

    def take_novelty(self, values: Ints, top: int, left: int, plenty: float = PLENTIFUL) -> bool:
        """Take some values as a thing of a new look, unless they are only ground."""
        if is_ground(values, self.backdrop, plenty):
            return False
        look = self.catalogue.number(Look(SPRITE_LAYER, self.catalogue.picture(values)))
        self.novelties.append((look, int(top), int(left)))
        self.take(self.novelties[-1])
        return True

    def found(self, looks: Iterable[int], shown: float, wrong: float) -> list[list[int]]:
        """The rows (look, y, x, gain, wrong) in which at least a share of a look is `shown`, and at
        most a share is `wrong`. What is as large as a cell keeps to the lattice."""
        (pitch, left, top), trials = self.lattice, []
        for look in looks:
            area, step = self.catalogue.rows["area"][look], pitch if self.is_cell(look) else 1
            trials.append((look, max(np.ceil(shown * area), 1), wrong * area, step, top, left))
        if not trials or not self.is_wanted.any():
            return []
        found = np.empty((MOST_MATCHES, 5), int)
        count = find(self._scene, np.array(trials).astype(int), box_of(self.is_wanted), found)
        return found[:count].tolist()

    def take_known(
        self,
        looks: Sequence[int],
        hints: Iterable[Placed],
        shown: float = LEAST_SHOWN,
        wrong: float = 0,
    ) -> None:
        """Take every sprite that shows well enough, those that explain most first. Less of one need
        show where it is hinted at."""
        hinted, count = dict.fromkeys(hints), -1
        while count < len(self.things) and self.is_wanted.any():
            count, scene, inks = len(self.things), self._scene, self.catalogue.rows["ink"]
            wanted = np.bincount(self.picture[self.is_wanted]).nonzero()[0].tolist()
            found = self.found((look for look in looks if inks[look] in wanted), shown, wrong)
            found += ([*thing, *fit(scene, *thing)] for thing in hinted)
            for look, y, x, gain, errors in sorted(
                found, key=lambda r: (-r[3], (*r[:3],) not in hinted)
            ):
                has_room = self._counts[look] < MOST_OF_A_KIND and len(self.things) < MOST_FIGURES
                has_room |= self.is_cell(look)
                if (
                    gain
                    and has_room
                    and (wrong or not errors)
                    and fit(scene, look, y, x) == (gain, errors)
                ):
                    self.take((look, y, x))


def is_ground(values: Ints, backdrop: Ints, plenty: float = PLENTIFUL) -> bool:
    """Whether some values are all one of the backdrop's plentiful colours."""
    colours = values[values >= 0]
    return bool(not np.ptp(colours) and np.mean(backdrop == colours[0]) > plenty)
