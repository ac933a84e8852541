"""Translate our actions for the engine, and its replies for us."""

from typing import Any

import numpy as np
from arcengine import ActionInput, FrameDataRaw, GameAction

from .actions import CLICK, SIDE, Action
from .steps import COLOURS, Frame, GameState, Step

ENGINE_ACTIONS = {number: GameAction.from_id(number) for number in range(8)}
BLACK = 5


def engine_input(action: Action) -> ActionInput:
    """The click travels as data, because `GameAction.set_data` writes to a shared enum member."""
    number, x, y = action
    return ActionInput(id=ENGINE_ACTIONS[number], data={"x": x, "y": y} if number == CLICK else {})


def step_of(game_id: str, action: Action, reply: FrameDataRaw, full_reset: bool) -> Step:
    if not reply.frame:
        raise ValueError("it drew no frame")
    return Step(
        game_id=game_id,
        action=action,
        frames=tuple(map(_frame, reply.frame)),
        state=GameState[reply.state.name],
        levels_completed=int(reply.levels_completed),
        win_levels=int(reply.win_levels),
        available_actions=tuple(map(int, reply.available_actions)),
        full_reset=full_reset,
    )


def _frame(drawn: Any) -> Frame:
    frame = np.asarray(drawn).astype(np.uint8)
    if frame.shape != (SIDE, SIDE):
        raise ValueError(f"it drew a frame of shape {frame.shape}")
    if frame.max() >= COLOURS:
        # A game may leave a pixel transparent, and the toolkit shows it as black.
        frame[frame >= COLOURS] = BLACK
    frame.flags.writeable = False
    return frame
