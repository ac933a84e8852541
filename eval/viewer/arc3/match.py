"""A game in progress, in which a person and an agent may take turns."""

from typing import Any, NamedTuple

import gymnasium
import numpy as np

from ....agents.players import Player
from ....agents.players.worldmodel import Sketch, WorldModelPlayer
from ....envs.arc3.actions import decode
from ....envs.games import AnyStep
from ....envs.gridworlds import GridStep, GridWorld
from ....envs.gridworlds.spaces import key_of
from ....envs.rollout import Rollout
from ....worldmodel import SymbolicWorldModel
from ..canvas import Picture
from ..worker import describe_failure


class MatchTurn(NamedTuple):
    """One step of a match, with what the screen shows of the agent that took it."""

    step: AnyStep
    explanation: str = ""
    models: tuple[SymbolicWorldModel, SymbolicWorldModel] | None = None
    """Copies of the agent's own world model, from before the step and after it."""
    sketch: Sketch | None = None
    picture: Picture | None = None
    """What a grid world has rendered."""


class Match:
    """A game and its agent. Every method may be slow, and all belong on one worker."""

    def __init__(self, env: gymnasium.Env[Any, Any], agent: Player | None, name: str) -> None:
        self._rollout, self.agent, self.name = Rollout(env), agent, name
        self.env, self.game = self._rollout.env, self._rollout.game
        self.failure: str | None = None
        self._agent_is_following = False

    def start(self, seed: int) -> MatchTurn:
        self._rollout.reset(seed)
        self._agent_is_following = False
        return self._turn(None)

    def play(self, action: int) -> MatchTurn:
        """Take a person's action. An agent that has `follow` learns from it.

        An action that a grid world's mask forbids is not taken.
        """
        step = self.game.last_step
        if isinstance(step, GridStep) and key_of(action, step.actions) in step.forbidden:
            return MatchTurn(step)
        agent: Any = self.agent
        try:
            if hasattr(agent, "follow") and not self.failure:
                self._catch_up(agent)
                agent.follow(*self._seen, action)
            else:
                # It would take the next frame for the outcome of its own last action.
                self._agent_is_following = False
        except Exception as error:
            self._fail(error)
        return self._turn(action)

    def let_agent_play(self) -> MatchTurn:
        agent: Any = self.agent
        try:
            self._catch_up(agent)
            action = agent.act(*self._seen)
            self._check(action)
            explanation = str(agent.explain()) if hasattr(agent, "explain") else ""
        except Exception as error:
            self._fail(error)
            return MatchTurn(self.game.last_step, picture=self._picture())
        return self._turn(action, explanation)

    @property
    def _seen(self) -> tuple[Any, dict[str, Any]]:
        return self._rollout.observation, self._rollout.info

    def _catch_up(self, agent: Player) -> None:
        if not self._agent_is_following:
            agent.reset(*self._seen)
            self._agent_is_following = True

    def _turn(self, action: int | None, explanation: str = "") -> MatchTurn:
        """Take the action, if there is one, and let an agent with a world model see the reply."""
        agent = self.agent if isinstance(self.agent, WorldModelPlayer) else None
        before = agent and agent.model.frozen()
        if action is not None:
            self._rollout.step(action)
        turn = MatchTurn(self.game.last_step, explanation, picture=self._picture())
        try:
            if agent and before and not self.failure:
                self._catch_up(agent)
                agent.see(*self._seen)
                return turn._replace(models=(before, agent.model.frozen()), sketch=agent.sketch())
        except Exception as error:
            self._fail(error)
        return turn

    def _check(self, action: Any) -> None:
        if isinstance(self.game, GridWorld):
            key_of(action, self.game.actions)
        else:
            decode(action)

    def _picture(self) -> Picture | None:
        drawn: Any = self.env.render() if self.env.render_mode == "rgb_array" else None
        if drawn is None:
            return None
        picture = np.asarray(drawn)
        in_fractions = picture.dtype.kind == "f" and picture.max() <= 1  # As MinAtar's are.
        return (picture * 255 if in_fractions else picture).astype(np.uint8)

    def _fail(self, error: Exception) -> None:
        self.failure = describe_failure(f"The agent {self.name}", error)
