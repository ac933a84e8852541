"""The `env_spec` of a dataset, from which Minari's `recover_environment` builds its world."""

import warnings
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import gymnasium
from gymnasium.envs.registration import EnvSpec
from pydantic import BaseModel

from ..errors import InputError
from ..gridworlds import World
from ..gridworlds.readers import reader_for
from ..gridworlds.spaces import Grid
from ..jsonl import CutShortWarning, parsed_lines
from ..storage import read_json


class GridObservation(gymnasium.ObservationWrapper[Any, Any, Any]):
    """Observes the grid that RuleGym reads from a world, as the world's datasets hold it."""

    def __init__(self, env: gymnasium.Env[Any, Any]) -> None:
        super().__init__(env)
        observation, _ = env.reset(seed=0)
        self._reader = reader_for(env, observation)
        grid: Any = self._reader.grid(observation)
        self.observation_space = gymnasium.spaces.Box(*self._reader.bounds, grid.shape, grid.dtype)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Grid, dict[str, Any]]:
        self._reader.begin()
        return super().reset(seed=seed, options=options)

    def observation(self, observation: Any) -> Grid:
        return self._reader.grid(observation).copy()


def make_world(
    env: str, env_kwargs: Mapping[str, Any], wrapper: Sequence[str], **more_kwargs: Any
) -> GridObservation:
    """The entry point in the `env_spec` of a grid world's dataset. Stored datasets name it."""
    with ExitStack() as on_failure:
        made = World(env, {**env_kwargs, **more_kwargs}, tuple(wrapper)).make()
        observed = GridObservation(on_failure.enter_context(made))
        on_failure.pop_all()
    return observed


def env_spec_of(recordings: Sequence[Path]) -> EnvSpec | None:
    """Return how to build the world of some recordings, or None unless it is one known world."""
    first, *others = map(_env_spec, recordings)
    return first if all(other == first for other in others) else None


class _Source(BaseModel):
    """The settings of a command that say what it played."""

    env: str | None = None
    env_kwargs: dict[str, Any] = {}
    wrapper: list[str] = []
    games_dir: str | None = None
    levels: str | None = None
    online: bool = False


class _LineWithSource(BaseModel):
    made_with: _Source | None = None
    data: dict[str, Any] = {}


def _env_spec(recording: Path) -> EnvSpec | None:
    """Find the world that a recording of `rulegym record --env`, or a run's settings, names."""
    with warnings.catch_warnings(action="ignore", category=CutShortWarning):
        _, line = next(parsed_lines(recording, _LineWithSource), (0, _LineWithSource()))
    source = line.made_with or _run_settings(recording.resolve().parent.parent)
    if source and source.env:
        kwargs = source.model_dump(include={"env", "env_kwargs", "wrapper"})
        name, entry_point = source.env.rpartition(":")[2], f"{__name__}:{make_world.__name__}"
        return EnvSpec(name, entry_point, kwargs=kwargs, disable_env_checker=True)
    if source is None or source.online or "game_id" not in line.data:
        return None
    kwargs = source.model_dump(include={"games_dir", "levels"}, exclude_none=True)
    kwargs["game"] = line.data["game_id"]
    return replace(gymnasium.spec("RuleGym/ArcAgi3-v0"), kwargs=kwargs)


def _run_settings(folder: Path) -> _Source | None:
    try:
        return _Source.model_validate(read_json(folder / "run.json")["settings"])
    except (InputError, ValueError, LookupError, TypeError):
        return None
