"""The clicks that have worked, which are the ones worth imagining."""

from ....envs.arc3.actions import FIRST_CLICK
from ..scenery import Scenery
from ..view import HEART, LOOK, View
from .guess import control

MOST_PIECES = 4


class Controls:
    """A control stays in its place and belongs to a level. A piece moves, and is known by look."""

    def __init__(self, scenery: Scenery) -> None:
        self._scenery = scenery
        self._fixed: dict[int, int] = {}
        self._pieces: set[int] = set()

    def begin_level(self) -> None:
        self._fixed.clear()

    @property
    def fixed(self) -> list[int]:
        """An action index for each control."""
        return list(self._fixed.values())

    def pieces(self, view: View) -> list[int]:
        """Action indices for the pieces of a view."""
        blobs = view.blobs[:, [LOOK, HEART]].tolist() if self._pieces else []
        return [FIRST_CLICK + heart for look, heart in blobs if look in self._pieces][:MOST_PIECES]

    def worked(self, view: View, action: int) -> None:
        if action < FIRST_CLICK or not view.things[view.labels.flat[action - FIRST_CLICK]]:
            return
        if self._scenery.moves(blob := view.under(action)):
            self._pieces.add(int(blob[LOOK]))
        else:
            self._fixed.setdefault(control(view, action), action)
