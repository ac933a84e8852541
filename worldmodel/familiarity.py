"""When the theory does not know: it has not yet been proved right in a situation of this kind."""

import numpy as np

from . import table as t
from .frames import CLICK, HEADINGS, Action
from .language import probes
from .perception import columns as c
from .state import State

type Kind = tuple[int, ...]


def kind_of(state: State, action: Action, mover: int) -> Kind:
    """What an action meets: the look that is clicked, or the colours in the way of the pilot.

    Before anything has been steered on this board, the row `mover` stands in for the pilot.
    """
    number, scene = action[0], state.scene
    entities, cells = scene.entities
    if number == CLICK:
        return number, int(entities[t.row_at(entities, cells, *action[1:]), c.LOOK])
    if not (row := scene.pilot or mover):
        return number, scene.digest
    table, rows = t.tabulate(state, action, scene), np.array([row])
    if number not in HEADINGS:
        met = probes.box_colours(table, rows, 1, 1, 1, 1)
        return number, int(entities[row, c.COLOURS]), int(met[0])
    speed = abs(entities[row, c.VELOCITY_X]) + abs(entities[row, c.VELOCITY_Y])
    stride = np.array([HEADINGS[number]], np.int32) * (speed or entities[row, c.WIDTH])
    met = probes.entered_colours(table, rows, stride, True)
    return 0, int(entities[row, c.COLOURS]), int(met[0])


class Familiarity:
    """Which actions have been taken on which boards, and how the last guess of each kind went."""

    def __init__(self) -> None:
        self._tried: set[tuple[int, Action]] = set()
        self._keys: set[int] = set()
        self._trusted: set[Kind] = set()

    def note(self, state: State, action: Action, kind: Kind, right: bool) -> None:
        """Remember whether the board, bars aside, was predicted exactly."""
        self._keys.add(action[0])
        if right:
            self._tried.add((state.scene.digest, action))
            self._trusted.add(kind)
        else:
            self._tried ^= {(state.scene.digest, action)}
            self._trusted.discard(kind)

    def knows(self, state: State, action: Action, kind: Kind) -> bool:
        """Whether a prediction here rests on experience."""
        proved = action[0] in self._keys and kind in self._trusted
        return proved or (state.scene.digest, action) in self._tried
