"""The settings of a language-model run. The defaults are the paper's. Loads no torch."""

from pathlib import Path
from typing import Literal

from pydantic import Field, field_validator

from ...envs.referential.episodes import DEMONSTRATIONS, MESSAGE_LENGTH, VOCABULARY
from ..neural.recipe import Optimiser, Order, Reward, Shown
from ..settings import StrictSettings

DEFAULT_MODEL = "Qwen/Qwen2.5-0.5B-Instruct"


class LanguageOptimiser(Optimiser):
    learning_rate: float = Field(default=1e-4, gt=0)
    warmup: int = Field(default=100, ge=0)


class LanguageSettings(StrictSettings):
    """The settings of `rulegym train llm`, which the manual's page on language models explains."""

    model: str = DEFAULT_MODEL
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    rank: int = Field(default=16, ge=1, le=1024)
    alpha: int = Field(default=32, ge=1)
    seed: int = Field(default=0, ge=0, lt=2**63)

    library: str = "a"
    tasks: str | None = None
    families: int | None = Field(default=None, ge=1)
    order: Order = "staged"
    demonstrations: Shown = DEMONSTRATIONS
    message_length: int = Field(default=MESSAGE_LENGTH, ge=1, le=64)
    vocabulary: int = Field(default=VOCABULARY, ge=2, le=128)

    steps: int = Field(default=5000, ge=1)
    batch: int = Field(default=16, ge=2, le=4096)
    checkpoint_every: int = Field(default=100, ge=1)
    optimiser: LanguageOptimiser = LanguageOptimiser.model_validate({})
    reward: Reward = Reward.model_validate({})

    @field_validator("model")
    @classmethod
    def _anchor_folder(cls, model: str) -> str:
        """Make a local model's path absolute, so that a run finds it from any working folder."""
        folder = Path(model).expanduser()
        return str(folder.resolve()) if folder.is_dir() else model

    @field_validator("reward")
    @classmethod
    def _check_measure(cls, reward: Reward) -> Reward:
        if reward.measure == "changed-cells":
            raise ValueError('A language model\'s reward.measure is "cells" or "likelihood".')
        if reward.credit != "message" or reward.exploration:
            raise ValueError("reward.credit and reward.exploration are not for a language model.")
        return reward
