"""The options of `rulegym train sb3`, under the same names."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, JsonValue, model_validator

from .....agents.settings import StrictSettings
from .....envs.errors import InputError
from .....envs.referential.episodes import MESSAGE_LENGTH, VOCABULARY
from .....envs.wrappers.actions import SLOTS
from ....worlds.stalls import STEP_SECONDS, StepSeconds

GAME_SETTINGS = "game", "games_dir", "slots"
WORLD_SETTINGS = "env", "env_kwargs", "wrapper", "step_seconds"
WORLD_TEST_ACTIONS = 2000
SEAT_SETTINGS = {
    "player": (*GAME_SETTINGS, *WORLD_SETTINGS, "actions"),
    "speaker": ("library", "split", "partner", "reward", "message_length", "vocabulary"),
}


class Sb3Settings(StrictSettings):
    seat: Literal["player", "speaker"] = "player"
    algorithm: Literal["ppo", "maskable-ppo", "dqn"] = "ppo"
    steps: int = Field(200_000, ge=1)
    learning_rate: float | None = Field(None, gt=0, le=1)
    width: int | None = Field(None, ge=1, le=1024)
    seed: int = Field(0, ge=0, lt=2**32)

    game: str | None = None
    games_dir: Path | None = None
    slots: int = Field(SLOTS, ge=1, le=2048)
    actions: int = Field(200, ge=1)

    env: str | None = None
    env_kwargs: dict[str, JsonValue] = {}  # noqa: RUF012
    wrapper: tuple[str, ...] = ()
    step_seconds: StepSeconds = STEP_SECONDS

    library: str = "a"
    split: str = "singles"
    partner: str = "search"
    reward: Literal["exact_match", "cell_accuracy", "changed_cell_accuracy"] = "cell_accuracy"
    message_length: int = MESSAGE_LENGTH
    vocabulary: int = VOCABULARY

    @model_validator(mode="before")
    @classmethod
    def _longer_test_in_a_world(cls, values: dict[str, Any]) -> dict[str, Any]:
        return {"actions": WORLD_TEST_ACTIONS} | values if values.get("env") else values

    @model_validator(mode="after")
    def _suits_the_seat(self) -> Self:
        other = "speaker" if self.seat == "player" else "player"
        self._refuse(SEAT_SETTINGS[other], f"of --seat {other}, and this is a {self.seat}")
        if self.env is None:
            self._refuse(WORLD_SETTINGS, "of a grid world. Name one with --env")
        else:
            self._refuse(GAME_SETTINGS, "of ARC-AGI-3 games, and does not go with --env")
        if self.seat == "speaker" and self.algorithm != "ppo":
            raise InputError(
                "Only ppo can train a speaker, since a speaker picks several symbols at once."
            )
        return self

    def _refuse(self, names: tuple[str, ...], whose: str) -> None:
        for name in names:
            if getattr(self, name) != type(self).model_fields[name].default:
                raise InputError(f"{name} is a setting {whose}.")
