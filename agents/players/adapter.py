"""Run any player in the loop of the official ARC-AGI-3 agents."""

import time
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any, Self, cast

import numpy as np
from arcengine import FrameData, FrameDataRaw, GameAction

from ...envs.arc3.actions import CLICK, RESET, Action, decode, mask_of
from ...envs.arc3.engine import step_of
from ...envs.arc3.steps import GameState, Step
from ...envs.errors import InputError
from . import Player, load_player
from .warming import warm_up

type Reply = FrameData | FrameDataRaw

MOST_IDLE_CHOICES = 100


class Click(int):
    """`GameAction.ACTION6` with a position of its own, where the enum member has one for all games.

    An enum cannot be subclassed. Being the action's number, this becomes the true member when the
    engine validates it.
    """

    def __new__(cls, x: int = 0, y: int = 0) -> Self:
        click = super().__new__(cls, CLICK)
        click.set_data({"x": x, "y": y})
        return click

    set_data: Any = GameAction.set_data

    def __getattr__(self, name: str) -> Any:
        return getattr(GameAction.ACTION6, name)

    def __eq__(self, other: object) -> bool:
        return other is GameAction.ACTION6 or isinstance(other, Click)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(GameAction.ACTION6)

    def __repr__(self) -> str:
        return f"ACTION6({self.action_data})"


class OfficialAgent:
    """A mixin with `is_done` and `choose_action`: `class Mine(OfficialAgent, Agent): ...`.

    One agent plays one game.
    """

    player_name = "worldmodel"
    """Any name that `load_player` takes."""
    seed = 0
    deadline: datetime | None = None
    """The moment from which the agent is done, won or not."""

    _player: Player | None = None
    _last: Step | None = None
    _levels_won = 0
    _touched = False
    """Whether the level is known to have had an action. If not, RESET wipes the whole game."""

    def is_done(self, frames: Sequence[Reply], latest_frame: Reply) -> bool:
        if self.deadline is not None and not isinstance(self.deadline, datetime):
            raise InputError(
                "The deadline is a datetime, such as datetime.now() + timedelta(hours=1), "
                f"not {self.deadline!r}."
            )
        late = self.deadline is not None and time.time() >= self.deadline.timestamp()
        state = latest_frame.state.name
        return late or state == "WIN" or (state == "GAME_OVER" and self._wipes(latest_frame))

    def choose_action(self, frames: Sequence[Reply], latest_frame: Reply) -> GameAction:
        number, x, y = action = self._choose(latest_frame)
        self._touched = action != RESET
        return cast(GameAction, Click(x, y)) if number == CLICK else GameAction.from_id(number)

    def _choose(self, reply: Reply) -> Action:
        if reply.state.name == "NOT_PLAYED" or not reply.frame:
            # With no board, the last action may have ended a level, or not have arrived.
            over = reply.state.name == "GAME_OVER" and not self._wipes(reply)
            return RESET if over or self._last is None else _any_move(self._last)
        step = step_of(reply.game_id, RESET, reply, False)
        may_reset = self._in_touched_level(reply) and step.state is not GameState.WIN
        lost = step.state is GameState.GAME_OVER and not self._wipes(reply)
        self._last = step
        # What the environment would not send, the player sees answered by the same frame.
        for _ in range(MOST_IDLE_CHOICES):
            action = self._ask(step)
            if lost:
                return RESET
            offered = action[0] in step.available_actions or not step.available_actions
            if may_reset if action == RESET else offered:
                return action
            step = replace(step, frames=(step.frame,))
        return _any_move(step)

    def _ask(self, step: Step) -> Action:
        self._levels_won = max(self._levels_won, step.levels_completed)
        info = {
            "levels_completed": step.levels_completed,
            "levels_won": self._levels_won,
            "win_levels": step.win_levels,
            "state": int(step.state),
            "action_mask": mask_of(step.available_actions).astype(np.int8),
            "frames": step.frames,
        }
        player = self._player
        if player is None:
            warm_up(self.player_name)
            player = self._player = load_player(self.player_name, self.seed)
            player.reset(step.frame.copy(), info)
        return decode(player.act(step.frame.copy(), info))

    def _in_touched_level(self, reply: Reply) -> bool:
        return self._touched and self._levels(reply) == self._levels(None)

    def _wipes(self, reply: Reply) -> bool:
        """Whether RESET would lose levels that have been won."""
        return self._levels(reply) > 0 and not self._in_touched_level(reply)

    def _levels(self, reply: Reply | None) -> int:
        """The levels completed. A reply with no frames says 0, so the last one with any counts."""
        known = reply if reply is not None and reply.frame else self._last
        return known.levels_completed if known else 0


def _any_move(step: Step) -> Action:
    """An action other than RESET, which gets a board and makes RESET safe."""
    return min(filter(None, step.available_actions), default=1), 0, 0
