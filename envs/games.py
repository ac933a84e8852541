"""The two kinds of game that players and world models meet: ARC-AGI-3's, and any grid world."""

import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gymnasium
from pydantic import BaseModel

from .arc3.environment import ArcAgi3Env
from .arc3.recordings import read_recording
from .arc3.steps import Step
from .gridworlds import GridStep, GridWorld
from .gridworlds.recordings import FORMAT, read_grid_recording
from .jsonl import CutShortWarning, parsed_lines
from .layers import find_layer

type AnyGame = ArcAgi3Env | GridWorld
"""A game of either kind. It has a `game_id`, and a `last_step` once it has been reset."""

type AnyStep = Step | GridStep


class _LineWithFormat(BaseModel):
    format: Any = None


def read_steps(path: str | Path) -> Iterator[AnyStep]:
    """Stream a recording of either kind of game."""
    path = Path(path).expanduser()
    with warnings.catch_warnings(action="ignore", category=CutShortWarning):
        _, first = next(parsed_lines(path, _LineWithFormat), (0, _LineWithFormat()))
    yield from read_grid_recording(path) if first.format == FORMAT else read_recording(path)


def begins_play(step: AnyStep) -> bool:
    """Whether a step is the environment's `reset`, and no action."""
    return step.key is None if isinstance(step, GridStep) else step.full_reset


def as_game(env: gymnasium.Env[Any, Any]) -> tuple[gymnasium.Env[Any, Any], AnyGame]:
    """Return the environment to step, and the game inside it.

    An environment with no game in it is wrapped in a `GridWorld`.
    """
    if (game := find_layer(env, ArcAgi3Env, GridWorld)) is None:
        env = game = GridWorld(env)
    return env, game
