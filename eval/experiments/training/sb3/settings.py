"""The options of `rulegym train sb3`, under the same names."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from .....agents.settings import Settings
from .....envs.errors import InputError
from .....envs.referential.episodes import MESSAGE_LENGTH, VOCABULARY
from .....envs.wrappers.actions import SLOTS

SEAT_SETTINGS = {
    "player": ("game", "games_dir", "slots", "actions"),
    "speaker": ("library", "split", "partner", "reward", "message_length", "vocabulary"),
}


class Sb3Settings(Settings):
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

    library: str = "a"
    split: str = "singles"
    partner: str = "search"
    reward: Literal["exact_match", "cell_accuracy", "changed_cell_accuracy"] = "cell_accuracy"
    message_length: int = MESSAGE_LENGTH
    vocabulary: int = VOCABULARY

    @model_validator(mode="after")
    def _suits_the_seat(self) -> Self:
        other = "speaker" if self.seat == "player" else "player"
        for name in SEAT_SETTINGS[other]:
            if getattr(self, name) != type(self).model_fields[name].default:
                raise InputError(
                    f"{name} is a setting of --seat {other}, and this is a {self.seat}."
                )
        if self.seat == "speaker" and self.algorithm != "ppo":
            raise InputError("A speaker picks several symbols at once, with no mask. Use ppo.")
        return self
