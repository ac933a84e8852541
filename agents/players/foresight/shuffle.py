"""An action sends the tile in each place to another: rings that turn, rows that slide."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..motion import FEWEST_COLOURS, recoloured
from ..view import AREA, BOX, COLOUR, HEART, HIDDEN, Ints, View
from .guess import Experience, Guess, control

REMEMBERED = 8
MOST_TILES = 120


type Turning = tuple[View, View]
type Permutation = tuple[Ints, Ints]
"""The flat positions of the tiles' pixels, and for each the pixel that gives it its colour."""


class Ring:
    """The shortest permutation that agrees with the latest turnings of some tiles."""

    def __init__(self) -> None:
        self.turns: list[Turning] = []
        self.permutation: Permutation | None = None

    def add(self, turn: Turning) -> None:
        self.turns = [turn, *self.turns][:REMEMBERED]
        self.permutation = _fit(self.turns)
        if self.permutation is None:
            self.turns, self.permutation = [turn], _fit([turn])


class Shuffle:
    """Gives each control a ring to turn, forwards or backwards. Controls may share one."""

    cost = 0.3

    def __init__(self) -> None:
        self.begin_level()

    def begin_level(self) -> None:
        self._roles: dict[int, tuple[Ring, bool]] = {}
        self.colours = np.zeros(HIDDEN + 1, bool)
        """(17,): the colours of the tiles."""

    def learn(self, experience: Experience) -> None:
        before, after = experience.before, experience.after
        rows = recoloured(before, after)
        old = before.blobs[rows, COLOUR]
        new = after.pixels.flat[before.blobs[rows, HEART]]
        if len(set(old.tolist())) < FEWEST_COLOURS or sorted(old) != sorted(new):
            return
        self.colours[old] = True
        name = control(before, experience.action)
        if name not in self._roles:
            self._roles[name] = self._role_of(experience)
        ring, backward = self._roles[name]
        ring.add((after, before) if backward else (before, after))

    def _role_of(self, experience: Experience) -> tuple[Ring, bool]:
        """A known ring that this turned, either way, or else a new one."""
        before, after = experience.before, experience.after
        for ring in dict.fromkeys(ring for ring, _ in self._roles.values()):
            for backward in (False, True):
                turn = (after, before) if backward else (before, after)
                if turn not in ring.turns and _fit([turn, *ring.turns]) is not None:
                    return ring, backward
        return Ring(), False

    def guess(self, view: View, action: int) -> Guess | None:
        if not self._roles or (role := self._roles.get(control(view, action))) is None:
            return None
        ring, backward = role
        if ring.permutation is None:
            return None
        places, sources = ring.permutation[:: -1 if backward else 1]
        pixels = view.pixels.copy()
        pixels.ravel()[places] = view.pixels.ravel()[sources]
        return Guess(View(pixels))


def _fit(turns: list[Turning]) -> Permutation | None:
    view = turns[0][0]
    sizes = np.concatenate([old.blobs[recoloured(old, new), AREA] for old, new in turns])
    # A tile that takes the colour it had shows no change, so all tiles of its size may take part.
    rows = np.flatnonzero(np.isin(view.blobs[:, AREA], sizes) & view.things)
    if len(rows) > MOST_TILES:
        return None
    tiles = view.blobs[rows]
    old, new = np.array(
        [[side.pixels.flat[tiles[:, HEART]] for side in turn] for turn in turns]
    ).swapaxes(0, 1)
    wrong = (new[:, :, None] != old[:, None, :]).any(axis=0)
    wrong |= tiles[:, None, AREA] != tiles[None, :, AREA]
    corners = tiles[:, BOX][:, :2]
    squares = ((corners[:, None] - corners[None]) ** 2).sum(axis=-1)
    places, sources = linear_sum_assignment(squares + 1e7 * wrong)
    if wrong[places, sources].any():
        return None
    members = [np.flatnonzero(view.labels == row) for row in rows]
    return np.concatenate(members), np.concatenate([members[source] for source in sources])
