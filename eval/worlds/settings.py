"""The settings that choose what is played, ARC-AGI-3 games or a grid world, and their opening."""

from pathlib import Path
from typing import Any, Self

from pydantic import JsonValue, model_validator

from ...agents.settings import StrictSettings
from ...envs.arc3.catalog import ArcGame, select_games
from ...envs.games import AnyGame
from ...envs.gridworlds import World
from .isolation import IsolatedEnv
from .stalls import StepTimeLimit


class WorldSettings(StrictSettings):
    """The settings that choose games.

    They are `--games`, `--games-dir` and `--levels`, or else `--env`, `--env-kwargs` and
    `--wrapper`.
    """

    games: tuple[str, ...] = ()
    games_dir: Path | None = None
    levels: Path | None = None
    env: str | None = None
    env_kwargs: dict[str, JsonValue] = {}  # noqa: RUF012
    wrapper: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _games_or_an_environment(self) -> Self:
        if self.env is None and (self.env_kwargs or self.wrapper):
            raise ValueError("--env-kwargs and --wrapper need an environment. Name it with --env.")
        self.refuse_with_env("games", "games_dir", "levels")
        return self

    def refuse_with_env(self, *names: str) -> None:
        """Refuse those of these settings that are not at their defaults, if there is an `env`."""
        if self.env is None:
            return
        for name in names:
            if getattr(self, name) != type(self).model_fields[name].default:
                raise ValueError(f"--{name.replace('_', '-')} does not go with --env.")

    def chosen(self) -> list[ArcGame] | list[World]:
        """Return the games, or else the environment, which is built once here to check it."""
        if self.env is None:
            return select_games(self.games, self.games_dir, self.levels)
        world = World(self.env, self.env_kwargs, self.wrapper)
        world.open().close()
        return [world]


def open_with_time_limit(game: ArcGame | World, step_seconds: float, **options: Any) -> AnyGame:
    """Open a game that raises `StalledError` if its code stalls. `options` go to `ArcAgi3Env`."""
    if isinstance(game, ArcGame):
        return IsolatedEnv(game, step_seconds, **options)
    world = game.open()
    world.env = StepTimeLimit(world.env, step_seconds, world.game_id)
    return world
