"""Translate our actions for the engine, and its replies for us."""

from typing import Any

import numpy as np
from arcengine import ActionInput, FrameDataRaw, GameAction
from numpy.typing import NDArray

from .actions import CLICK, SIDE, Action
from .steps import COLOURS, Frame, GameState, Step

ENGINE_ACTIONS = {number: GameAction.from_id(number) for number in range(8)}
STATES = {state.name: state for state in GameState}
BLACK = 5
SHOWN_AS = bytes(value if value < COLOURS else BLACK for value in range(256))
"""A game may leave a pixel transparent, and the toolkit shows any such value as black."""


def engine_input(action: Action) -> ActionInput:
    """The click travels as data, because `GameAction.set_data` writes to a shared enum member."""
    number, x, y = action
    return ActionInput(id=ENGINE_ACTIONS[number], data={"x": x, "y": y} if number == CLICK else {})


def step_of(game_id: str, action: Action, reply: FrameDataRaw, full_reset: bool) -> Step:
    if not (frames := tuple(map(_frame, reply.frame))):
        raise ValueError("it drew no frame")
    return Step(
        game_id=game_id,
        action=action,
        frames=frames,
        state=STATES[reply.state],
        levels_completed=int(reply.levels_completed),
        win_levels=int(reply.win_levels),
        available_actions=tuple(map(int, reply.available_actions)),
        full_reset=full_reset,
    )


def _frame(drawn: NDArray[Any]) -> Frame:
    """A read-only copy. Going through bytes costs a fraction of NumPy's checks, on every step."""
    if drawn.shape != (SIDE, SIDE):
        raise ValueError(f"it drew a frame of shape {drawn.shape}")
    pixels = (drawn if drawn.itemsize == 1 else drawn.astype(np.uint8)).tobytes()
    return np.ndarray((SIDE, SIDE), np.uint8, pixels.translate(SHOWN_AS))
