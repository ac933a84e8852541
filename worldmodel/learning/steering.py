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
UNDOES = REWIND, 0
ASTRAY = 0, 0


def _vote(table: t.Table, heading: Vector) -> Vector | None:
    """The direction that a step speaks for: the player's, or else that of the largest mover."""
    things = table["things"][: table["count"]]
    if things[0]["dx"] == REWIND:
        return UNDOES
    moved = things[(things["dx"] | things["dy"] != 0) & (things["riding"] == 0)]
    if not len(moved):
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

    def is_unsure(self, key: int) -> bool:
        """Whether a key may yet turn out to point another way."""
        return key != CLICK and self._changes[key] < SETTLED

    def observe(self, controls: Controls, table: t.Table, changed: bool) -> Controls:
        """The controls after a step whose rows have their true moves."""
        key = int(table["key"])
        self._changes[key] += changed
        if key == CLICK or (vote := _vote(table, controls.heading(key))) is None:
            return controls
        votes = self._votes[key]
        votes[vote] += 1
        way, count = max(
            votes.items(), key=lambda item: (item[1], item[0] == controls.heading(key))
        )
        if count < MAJORITY * votes.total():
            way = ASTRAY
        arrows, undo = dict(controls.arrows), set(controls.undo) - {key}
        arrows.pop(key, None)
        rival = next((other for other in arrows if arrows[other] == way), None)
        if way == UNDOES:
            undo.add(key)
        elif way != ASTRAY and (rival is None or self._votes[rival][way] < count):
            arrows = {other: own for other, own in arrows.items() if own != way} | {key: way}
        return Controls(tuple(sorted(arrows.items())), tuple(sorted(undo)))
