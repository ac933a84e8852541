"""What else happens when a mover comes to a place: a door opens, a dial turns, it lands afar."""

from collections.abc import Hashable

import numpy as np

from ....envs.arc3.steps import Frame
from ..view import grown

REMEMBERED = 16
SURROUNDINGS = (3, 3)


class Triggers:
    """Keeps, for each place, the pixels on which the plain move and the real step have differed."""

    def __init__(self) -> None:
        self._effects: dict[Hashable, list[tuple[np.ndarray, bytes, np.ndarray]]] = {}

    def learn(self, place: Hashable, plain: Frame, real: Frame) -> None:
        effects = self._effects.get(place, [])
        effects = [(w, old, new) for w, old, new in effects if plain.flat[w].tobytes() != old]
        if (differs := plain != real).any():
            # The pixels that stay as they are tell one setting of a dial from another.
            where = np.flatnonzero(grown(differs, SURROUNDINGS))
            effects.insert(0, (where, plain.flat[where].tobytes(), real.flat[where]))
        self._effects[place] = effects[:REMEMBERED]

    def fire(self, place: Hashable, plain: Frame) -> Frame | None:
        """The picture after the place's effect, if one is known for what `plain` shows."""
        for where, old, new in self._effects.get(place, ()):
            if plain.flat[where].tobytes() == old:
                pixels = plain.copy()
                pixels.flat[where] = new
                return pixels
        return None
