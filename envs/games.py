"""The two kinds of game that players and world models meet: ARC-AGI-3's, and any grid world."""

from typing import Any

import gymnasium

from .arc3.environment import ArcAgi3Env
from .arc3.steps import Step
from .gridworlds import GridStep, GridWorld

type AnyGame = ArcAgi3Env | GridWorld
"""Either has a `game_id`, and a `last_step` once it has been reset."""

type AnyStep = Step | GridStep


def game_in(env: gymnasium.Env[Any, Any]) -> AnyGame | None:
    """The outermost game within an environment's wrappers, if there is one."""
    if isinstance(env, ArcAgi3Env | GridWorld):
        return env
    return game_in(env.env) if isinstance(env, gymnasium.Wrapper) else None
