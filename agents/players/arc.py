"""The seam between environments, of ARC-AGI-3 or any grid world, and the shipped players."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...envs.arc3 import actions as arc
from ...envs.arc3.steps import GameState
from ...envs.errors import InputError
from ...envs.gridworlds import GridStep, Names
from ...envs.outcomes import EpisodeOutcome, sought_as
from ...worldmodel import Ending
from ...worldmodel.grids import CLICK, NO_KEY, Action

RESTART = Action(NO_KEY)
"""Begins the level again."""
ENDINGS: dict[EpisodeOutcome | None, Ending] = {
    EpisodeOutcome.WON: Ending.WIN,
    EpisodeOutcome.LOST: Ending.LOSE,
}


class Reply(NamedTuple):
    """What a world has answered to an action."""

    frame: NDArray[Any]
    """The world's own grid to act on next: after a win, or if `moved_on`, the next level's."""
    keys: tuple[int, ...]
    """The keys on offer, with `CLICK` for clicks and `RESTART.key` if a level can be restarted."""
    ending: Ending = Ending.NONE
    last_frames: tuple[NDArray[Any], ...] = ()
    """The pictures of the level that has just been left, if any were shown."""
    moved_on: bool = False
    """Whether the level has given way to another with no win, as a lost or truncated one may."""
    reward: float = 0.0
    """What the step has earned."""
    animated: bool = False
    """Whether other frames came before this one."""
    names: Names = Names()
    judges_success: bool = False
    """Whether the world has said if the step is a success, which is then the aim."""


def index_of(action: Action) -> int:
    """An action's index in ARC's `Discrete(4103)`."""
    if action.key == CLICK:
        return arc.encode((arc.CLICK, action.x, action.y))
    return arc.encode(arc.RESET if action == RESTART else (action.key, 0, 0))


def action_at(index: int) -> Action:
    """The inverse of `index_of`."""
    number, x, y = arc.decode(index)
    return Action(CLICK, x, y) if number == arc.CLICK else Action(number) if number else RESTART


def reply_of(step: GridStep, usual_reward: float) -> Reply:
    """A step of a grid world as a reply, where the last ordinary step has paid `usual_reward`."""
    *last_frames, frame = (np.array(grid) for grid in step.frames)
    ending = ENDINGS.get(sought_as(step.outcome, step.reward, usual_reward), Ending.NONE)
    won, keys = ending == Ending.WIN, tuple(range(len(step.actions)))
    moved_on = step.outcome is not None and not won
    return Reply(frame, keys, ending, tuple(last_frames), moved_on, step.reward, names=step.names)


class GridPlayer(ABC):
    """A player of any grid world, which has the methods of a `Player` too."""

    _usual_reward = 0.0
    """What the last step that ended no episode has paid."""
    _refusals = 0

    @abstractmethod
    def begin(self, reply: Reply) -> None:
        """Begin to play, from a first board."""

    @abstractmethod
    def choose(self) -> Action:
        """The next action. After a loss it is `RESTART`."""

    @abstractmethod
    def observe(self, action: Action, reply: Reply) -> None:
        """Learn from an action, whoever chose it."""

    def reset(self, observation: Any, info: Mapping[str, Any]) -> None:
        if "levels_completed" not in info:
            raise InputError(
                "This player needs to be told how episodes end. Use rulegym.eval.players.play, "
                "or wrap the environment in rulegym.envs.gridworlds.GridWorld."
            )
        self._levels = info["levels_completed"]
        self._taken: Action | None = None
        self.begin(self._reply(observation, info))

    def act(self, observation: Any, info: Mapping[str, Any]) -> int:
        self.see(observation, info)
        if step := info.get("grid_step"):
            self._taken = self._choose_allowed(step)
            assert self._taken.key >= 0, "a grid world offers neither clicks nor a restart"
            return step.actions[self._taken.key]
        self._taken = RESTART if _is_over(info) else self.choose()
        return index_of(self._taken)

    def _choose_allowed(self, step: GridStep) -> Action:
        """The player learns that a forbidden action does nothing, and then chooses again."""
        for _ in step.actions:
            if (action := self.choose()).key not in step.forbidden:
                return action
            idle = replace(step, frames=(step.frame,), reward=self._usual_reward, outcome=None)
            self.observe(action, reply_of(idle, self._usual_reward))
        self._refusals += 1
        return Action(step.allowed[self._refusals % len(step.allowed)])

    def follow(self, observation: Any, info: Mapping[str, Any], action: int) -> None:
        """Learn as `act` does, when someone else chooses the action."""
        self.see(observation, info)
        if step := info.get("grid_step"):
            self._taken = Action(step.actions.index(action))
        else:
            self._taken = RESTART if _is_over(info) else action_at(action)

    def see(self, observation: Any, info: Mapping[str, Any]) -> None:
        """Learn from the reply to the last action, if that has not been done yet."""
        action, self._taken = self._taken, None
        if action is not None:
            self.observe(action, self._reply(observation, info))

    def _reply(self, observation: Any, info: Mapping[str, Any]) -> Reply:
        if step := info.get("grid_step"):
            if step.key is not None and not step.terminated:
                self._usual_reward = step.reward
            reply = reply_of(step, self._usual_reward)
            told = info.get("final_info", info).get("is_success")
            return reply._replace(judges_success=told is not None)
        numbers, frames = arc.available_in(info["action_mask"]), info.get("frames", ())
        # To restart on a level's last life is to give the level up.
        restart = () if info.get("lives") == 1 else (RESTART.key,)
        keys = (*restart, *(CLICK if number == arc.CLICK else number for number in numbers))
        before, self._levels = self._levels, info["levels_completed"]
        won, relapsed = self._levels > before, self._levels < before
        outcome = (
            EpisodeOutcome.WON
            if won
            else EpisodeOutcome.LOST
            if _is_over(info)
            else info.get("outcome")
        )
        moved_on = relapsed or info.get("outcome") not in (None, EpisodeOutcome.WON)
        shown = frames if info["state"] == GameState.WIN else frames[:-1]
        last = tuple(np.array(frame, np.uint8) for frame in shown) if won or moved_on else ()
        ending = ENDINGS.get(outcome, Ending.NONE)
        return Reply(
            np.array(observation, np.uint8), keys, ending, last, moved_on, 0.0, len(frames) > 1
        )


def _is_over(info: Mapping[str, Any]) -> bool:
    """Whether an ARC-AGI-3 level is lost, and waits for a restart."""
    return "grid_step" not in info and info["state"] == GameState.GAME_OVER
