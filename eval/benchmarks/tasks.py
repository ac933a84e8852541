"""What the user asks of a benchmark, and the task that this comes to for each game."""

import hashlib
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, JsonValue, model_validator

from ...agents.settings import StrictSettings

type Role = Literal["agent", "model"]
"""Whether a player is measured, or a world model."""
type Row = dict[str, Any]
"""What was measured in one game with one seed. A list has a value for each test episode."""


class BenchmarkSettings(StrictSettings):
    """The options of `rulegym benchmark` that may not change when a run goes on."""

    suite: str
    agent: str | None = None
    model: str | None = None
    split: str = "design"
    short: bool = False
    games: tuple[str, ...] = ()
    actions: int | None = Field(default=None, ge=1)
    episodes: int | None = Field(default=None, ge=0)
    games_dir: Path | None = None
    levels: Path | None = None
    recordings: Path | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.agent is not None and self.model is not None:
            raise ValueError(
                "A benchmark measures a player or a model. Give --agent or --model, and not both."
            )
        if self.model is not None and self.episodes is not None:
            raise ValueError(
                "--episodes counts a player's test episodes. Leave it out with --model."
            )
        if self.recordings is not None and (self.model is None or self.games_dir is not None):
            raise ValueError("--recordings needs --model, and takes the place of --games-dir.")
        return self

    @property
    def role(self) -> Role:
        return "agent" if self.model is None else "model"

    @property
    def subject(self) -> str:
        """The name of the player or model that is measured."""
        name = self.agent if self.model is None else self.model
        return "worldmodel" if name is None else name

    @property
    def form(self) -> str:
        """`full` or `short`, or `custom` where the user has chosen the games or the budgets."""
        chosen = self.actions, self.episodes, self.recordings
        if self.games or any(option is not None for option in chosen):
            return "custom"
        return "short" if self.short else "full"


class BenchmarkTask(StrictSettings):
    """One game of a benchmark: what is spent on it, and where it is found."""

    name: str
    actions: int
    """The budget of actions. A task that has `levels` gets it anew for each level."""
    levels: int | None = None
    """How many of the game's first levels are played."""
    episodes: int | None = None
    """How many episodes count after the player has learned."""
    env: str | None = None
    env_kwargs: dict[str, JsonValue] = {}  # noqa: RUF012
    wrapper: tuple[str, ...] = ()
    path: Path | None = None
    engine: Path | None = None
    digest: str | None = None
    """A digest of the game's own text, so that results on two versions of it are never mixed."""

    def found(self, path: Path, content: bytes, **changes: Any) -> Self:
        """Return the task with the place of its game, and the digest of its content."""
        place = {"path": path.resolve(), "digest": digest_of(content)}
        return self.model_copy(update=place | changes)


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
