"""Which source speaks: the one that has lately been most right about an action's kind."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ....envs.arc3.actions import FIRST_CLICK
from ..view import COLOUR, PLACE, View
from .guess import ARROWS, Experience, Source

FIRST_TRUST, FAIR_TRUST, LEAST_TRUST = 0.6, 0.5, 0.25
"""Below the fair trust a source's guesses are in doubt, and below the least it is not asked."""
RATE = 0.2
"""How far one outcome moves the trust in a source."""
THRIFT = 0.02
"""Of sources that are about as trusted, the cheaper speaks, and leaves more work for search."""
NEARLY = 0.8
"""The most that a picture earns if it is not exact."""


class Trust:
    """Between 0 and 1, for each source and kind of action."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self._trust: dict[int, dict[Source, float]] = defaultdict(
            lambda: dict.fromkeys(sources, FIRST_TRUST)
        )

    def __getitem__(self, action: int) -> dict[Source, float]:
        return self._trust[kind_of(action)]

    def forgive(self) -> None:
        """Give every source another chance."""
        for trust in self._trust.values():
            trust |= {source: max(own, LEAST_TRUST + 0.1) for source, own in trust.items()}

    def ranking(self, action: int) -> list[Source]:
        trust = self[action]
        asked = (source for source in trust if trust[source] >= LEAST_TRUST)
        return sorted(asked, key=lambda source: THRIFT * source.cost - trust[source])

    def test(self, source: Source, experience: Experience) -> float:
        """How right a source is about a step that it has yet to learn from. 0 if it is not sure."""
        guess, trust = source.guess(experience.before, experience.action), self[experience.action]
        if guess is None:
            return 0.0
        merit = _merit(guess.view, experience)
        trust[source] += (RATE / 3 if guess.doubt else RATE) * (merit - trust[source])
        return 0.0 if guess.doubt else merit


def kind_of(action: int) -> int:
    """All arrows are of one kind, and so are all clicks."""
    return 1 if action in ARROWS else min(action, FIRST_CLICK)


def _merit(guess: View, experience: Experience) -> float:
    """1 for the exact picture, and less for most of its change or for the places of what moved."""
    after = experience.after
    if guess.key == after.key:
        return 1.0
    changed = np.count_nonzero(experience.before.pixels != after.pixels)
    drawn = 1 - 2 * np.count_nonzero(guess.pixels != after.pixels) / max(changed, 1)
    leads = after.blobs[[body.after[0] for body in experience.bodies]]
    guessed = guess.in_place_of(leads)
    placed = (guessed[:, [COLOUR, PLACE]] == leads[:, [COLOUR, PLACE]]).all(axis=1)
    moved = (placed.sum() / max(len(placed), 1) + 3 * placed.any()) / 4
    return NEARLY * float(max(drawn, moved))
