"""Learn what each key is for: which way it points, or that it undoes."""

from collections import Counter, defaultdict

import numpy as np

from .. import table as t
from ..grids import CLICK, Vector
from ..language.controls import Controls
from ..perception.layers import REWIND

SETTLED = 3
"""After so many changes under a key, the tracker no longer looks for a new direction of it."""
MAJORITY = 0.5
UNDOING = 0.75
"""A key undoes if this share of its changes, and at least two, have brought the last board back."""
ASTRAY = 0, 0


def _vote(table: t.Table, heading: Vector) -> Vector | None:
    """The direction that a step speaks for: the player's, or else that of the largest mover."""
    things = table["things"][: table["count"]]
    moved = things[(things["dx"] | things["dy"] != 0) & (things["riding"] == 0)]
    if not len(moved) or things[0]["dx"] == REWIND:
        return None
    ways = list(zip(np.sign(moved["dx"]).tolist(), np.sign(moved["dy"]).tolist(), strict=True))
    if heading in ways:
        return heading
    way = ways[int(np.argmax(moved["area"] + (moved["pilot"].astype(int) << 16)))]
    return ASTRAY if all(way) else way


class Steering:
    """Counts votes. What a theory says of a key at first weighs less than one step."""

    def __init__(self) -> None:
        self._votes: defaultdict[int, Counter[Vector]] = defaultdict(Counter)
        self._changes: Counter[int] = Counter()
        self._undoings: Counter[int] = Counter()

    def is_unsure(self, key: int) -> bool:
        """Whether a key may yet turn out to point another way."""
        return key != CLICK and self._changes[key] < SETTLED

    def may_undo(self, key: int) -> bool:
        """Whether it is still worth asking if a key's change is an undoing."""
        return key != CLICK and self._undoings[key] + 1 >= UNDOING * (self._changes[key] - 2)

    def _way(self, key: int, heading: Vector) -> Vector:
        votes = self._votes[key]
        way = max(votes, key=lambda way: (votes[way], way == heading), default=heading)
        return way if votes[way] >= MAJORITY * votes.total() else ASTRAY

    def observe(self, controls: Controls, table: t.Table, undone: bool) -> Controls:
        """The controls after a step that changed the board, and whose rows have their true moves."""
        if (key := int(table["key"])) == CLICK:
            return controls
        self._changes[key] += 1
        self._undoings[key] += undone
        if (vote := _vote(table, controls.heading(key))) is not None:
            self._votes[key][vote] += 1
        way, arrows = self._way(key, controls.heading(key)), dict(controls.arrows)
        undo, least = set(controls.undo) - {key}, 1 if key in controls.undo else 2
        arrows.pop(key, None)
        rival = next((other for other in arrows if arrows[other] == way), None)
        # A key that has gone only its own way is an arrow that happened to reverse the last one.
        steady = len(self._votes[key]) == 1 and rival is None and key not in controls.undo
        if self._undoings[key] >= max(least, UNDOING * self._changes[key]) and not steady:
            undo.add(key)
        elif way != ASTRAY and (rival is None or self._votes[rival][way] < self._votes[key][way]):
            arrows = {other: own for other, own in arrows.items() if own != way} | {key: way}
        return Controls(tuple(sorted(arrows.items())), tuple(sorted(undo)))
