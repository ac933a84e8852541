"""Run any player in the loop of the official ARC-AGI-3 agents."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from arcengine import FrameData, GameAction

from ...envs.arc3.actions import CLICK, RESET, Action, decode, mask_of
from ...envs.arc3.engine import step_of
from ...envs.arc3.steps import GameState, Step
from . import Player, load_player

MOST_IDLE_RESETS = 100


class OfficialAgent:
    """A mixin with `is_done` and `choose_action`: `class Mine(OfficialAgent, Agent): ...`."""

    player_name = "worldmodel"
    """Any name that `load_player` takes."""

    _player: Player | None = None
    _levels = 0
    _untouched = True
    """Whether the level has had no action, in which case the engine's RESET wipes the game."""

    def is_done(self, frames: Sequence[FrameData], latest_frame: FrameData) -> bool:
        return latest_frame.state.name == "WIN"

    def choose_action(self, frames: Sequence[FrameData], latest_frame: FrameData) -> GameAction:
        if latest_frame.state.name == "NOT_PLAYED" or not latest_frame.frame:
            return GameAction.RESET
        reply: Any = latest_frame.model_copy(update={"frame": np.array(latest_frame.frame)})
        number, x, y = self._choose(step_of(reply.game_id, RESET, reply, False))
        action = GameAction.from_id(number)
        if number == CLICK:
            action.set_data({"x": x, "y": y})
        return action

    def _choose(self, step: Step) -> Action:
        info = {
            "levels_completed": step.levels_completed,
            "win_levels": step.win_levels,
            "state": int(step.state),
            "action_mask": mask_of(step.available_actions).astype(np.int8),
            "frames": step.frames,
        }
        if self._player is None:
            self._player = load_player(self.player_name)
            self._player.reset(step.frame.copy(), info)
        self._untouched |= step.levels_completed != self._levels
        self._levels = step.levels_completed
        for _ in range(MOST_IDLE_RESETS):
            action = decode(self._player.act(step.frame.copy(), info))
            if step.state is GameState.GAME_OVER:
                action = RESET
            # The level is at its start already, so the player is shown the same frame again.
            if action != RESET or not self._untouched or step.state is GameState.GAME_OVER:
                self._untouched = action == RESET
                return action
        return RESET
