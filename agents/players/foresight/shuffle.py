"""An action sends the tile in each place to another: rings that turn, rows that slide."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..view import AREA, BOX, COLOUR, HEART, HIDDEN, PLACE, Ints, View
from .guess import Experience, Guess, control

FEWEST_COLOURS = 3
"""With fewer, a change of places cannot be told from switches that happen to cancel out."""
REMEMBERED = 8
MOST_TILES = 120


@dataclass(frozen=True)
class Permutation:
    """The flat positions of all tiles' pixels, and for each the pixel that gives it its colour."""

    pixels: Ints
    sources: Ints


class Shuffle:
    """Fits, for each control, the shortest permutation that agrees with all that it has done."""

    def __init__(self) -> None:
        self.begin_level()

    def begin_level(self) -> None:
        self._seen: dict[int, list[Experience]] = {}
        self._permutations: dict[int, Permutation] = {}
        self.colours = np.zeros(HIDDEN + 1, bool)
        """(17,): the colours of the tiles."""

    def learn(self, experience: Experience) -> None:
        before, after = experience.before, experience.after
        rows = _recoloured(before, after)
        old = before.blobs[rows, COLOUR]
        new = after.pixels.flat[before.blobs[rows, HEART]]
        if len(set(old.tolist())) < FEWEST_COLOURS or sorted(old) != sorted(new):
            return
        name = control(before, experience.action)
        seen = self._seen[name] = [experience, *self._seen.get(name, [])][:REMEMBERED]
        self.colours[old] = True
        if permutation := _fit(seen):
            self._permutations[name] = permutation

    def guess(self, view: View, action: int) -> Guess | None:
        if not (self._permutations and (found := self._permutations.get(control(view, action)))):
            return None
        pixels = view.pixels.copy()
        pixels.ravel()[found.pixels] = view.pixels.ravel()[found.sources]
        return Guess(View(pixels))


def _recoloured(before: View, after: View) -> Ints:
    """The rows of the things whose place is taken by a like thing of another colour."""
    heirs = after.blobs[after.labels.flat[before.blobs[:, HEART]]]
    same = (heirs[:, [PLACE, AREA]] == before.blobs[:, [PLACE, AREA]]).all(axis=1)
    return np.flatnonzero(before.things & same & (heirs[:, COLOUR] != before.blobs[:, COLOUR]))


def _fit(seen: list[Experience]) -> Permutation | None:
    view = seen[0].before
    hearts = {int(h) for e in seen for h in e.before.blobs[_recoloured(e.before, e.after), HEART]}
    changed = np.unique(view.labels.flat[sorted(hearts)])
    # A tile that takes the colour it had shows no change, so all tiles of that size may take part.
    rows = np.flatnonzero(np.isin(view.blobs[:, AREA], view.blobs[changed, AREA]) & view.things)
    if len(rows) > MOST_TILES:
        return None
    tiles = view.blobs[rows]
    old = np.array([e.before.pixels.flat[tiles[:, HEART]] for e in seen])
    new = np.array([e.after.pixels.flat[tiles[:, HEART]] for e in seen])
    corners = tiles[:, BOX][:, :2]
    squares = ((corners[:, None] - corners[None]) ** 2).sum(axis=-1)
    wrong = (new[:, :, None] != old[:, None, :]).sum(axis=0)
    wrong += len(seen) * (tiles[:, None, AREA] != tiles[None, :, AREA])
    _, sources = linear_sum_assignment(squares + 1e5 * wrong)
    members = [np.flatnonzero(view.labels == row) for row in rows]
    return Permutation(
        np.concatenate(members),
        np.repeat(tiles[sources, HEART], [len(member) for member in members]),
    )
