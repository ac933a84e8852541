"""A seen transition, taken apart into what moved, what was repainted and what the bars did."""

from dataclasses import dataclass

import numpy as np

from .frames import HEADINGS, UNDO, Action, Frame
from .perception.bars import Readings, read_bars
from .perception.layers import Moves, move
from .perception.repainting import repaint
from .perception.scene import Scene
from .perception.tracking import track
from .state import State

REWIND: Moves = {0: (-1, -1)}
"""The move of the board's own row that stands for going back one change."""


def heading_of(action: Action) -> tuple[int, int]:
    """The direction of an arrow key, and (0, 0) for any other action."""
    return HEADINGS.get(action[0], (0, 0))


def midway(state: State, action: Action, moves: Moves) -> Scene:
    """The scene once things have moved, before anything is repainted."""
    if moves.get(0) == REWIND[0]:
        return state.rewound
    return move(state.scene, moves, state.hidden.clock + 1, heading_of(action))


@dataclass(frozen=True, eq=False)
class Transition:
    """`before` and `action`, then the scenes after the moves and after the repainting."""

    before: State
    action: Action
    moves: Moves
    moved: Scene
    scene: Scene
    readings: Readings

    @property
    def changed(self) -> bool:
        """Whether anything but a bar changed."""
        return self.scene.digest != self.before.scene.digest


def perceive(state: State, action: Action, frame: Frame, tracking: bool = True) -> Transition:
    """Explain a frame. The result hangs on this board's frames and actions, and on no theory."""
    scene = state.scene
    readings, target = read_bars(scene.board, state.readings, state.frame, frame, state.first.board)
    undone = action[0] == UNDO and state.rewound.digest != scene.digest
    if undone and np.array_equal(state.rewound.board, target):
        moves = REWIND
    else:
        moves = track(scene, target, heading_of(action)) if tracking else {}
    moved = midway(state, action, moves)
    return Transition(state, action, moves, moved, repaint(moved, target), readings)
