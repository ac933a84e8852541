"""Translate our actions for the engine, and its replies for us."""

from arcengine import ActionInput, FrameData, FrameDataRaw, GameAction

from .actions import CLICK, RESET, Action
from .steps import GameState, Step, as_frame

ENGINE_ACTIONS = {number: GameAction.from_id(number) for number in range(8)}
STATES = {state.name: state for state in GameState}


def engine_input(action: Action) -> ActionInput:
    """Translate an action for the engine.

    A click travels as data, because `GameAction.set_data` writes to a shared enum member.
    """
    number, x, y = action
    return ActionInput(id=ENGINE_ACTIONS[number], data={"x": x, "y": y} if number == CLICK else {})


def step_of(
    game_id: str, action: Action, reply: FrameData | FrameDataRaw, full_reset: bool
) -> Step:
    if not (frames := tuple(map(as_frame, reply.frame))):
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
        restarted=action == RESET and reply.full_reset and not full_reset,
    )
