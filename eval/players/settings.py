"""The settings that say what a player is to play, and under which rules."""

from pathlib import Path
from typing import Any, Self

from pydantic import Field, model_validator

from ...agents.players import SHIPPED_PLAYERS, frozen_copy, load_player
from ...agents.players.saved import find_player, read_theory
from ...worldmodel import Theory
from ..worlds.settings import WorldSettings
from ..worlds.stalls import STEP_SECONDS, StepSeconds

LIVES = 3
"""The lives for each level of a file, unless the settings say otherwise."""


class AgentSettings(WorldSettings):
    """The settings of `rulegym eval agent`."""

    agent: str = "worldmodel"
    actions: int = Field(default=2000, ge=1)
    seed: int = Field(default=0, ge=0)
    disguise: int | None = Field(default=None, ge=0)
    step_seconds: StepSeconds = STEP_SECONDS
    frozen: bool = False
    record: bool = False
    online: bool = False
    theory: Path | None = None
    lives: int | None = Field(default=None, ge=1)
    level_seconds: float | None = Field(default=None, gt=0)

    @model_validator(mode="after")
    def _one_source_of_games(self) -> Self:
        self.refuse_with_env("disguise", "online")
        if self.levels is None and (self.lives or self.level_seconds):
            raise ValueError(
                "--lives and --level-seconds apply only to the levels of a file. Name one with "
                "--levels."
            )
        if self.online and self.levels is not None:
            raise ValueError("Online play takes its levels from the server. Leave out --levels.")
        if self.online and self.games_dir is not None:
            raise ValueError("Online play takes its games from the server. Leave out --games-dir.")
        if self.online and self.head_start:
            raise ValueError(
                "A scorecard is a competition result, so --online takes no --theory and no saved "
                "player."
            )
        return self

    @property
    def head_start(self) -> Path | None:
        """The theory, or in ARC-AGI-3 the saved player, that the player knows before it plays."""
        may_be_saved = self.env is None and self.agent not in SHIPPED_PLAYERS
        return self.theory or (find_player(self.agent) if may_be_saved else None)

    def given_theory(self) -> Theory | None:
        """The theory that each game starts from, read from its file."""
        return None if self.theory is None else read_theory(self.theory)

    def player(self, seed: int | None = None) -> Any:
        """Build a new player, as each game gets one."""
        player = load_player(self.agent, seed, self.given_theory())
        return frozen_copy(player, self.agent) if self.frozen else player
