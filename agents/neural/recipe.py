"""Every setting of a training run, with its range and its default. Loads no torch."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from ...envs.errors import unknown_name
from ...envs.referential.distractors import MOST_DISTRACTORS
from ...envs.referential.episodes import MESSAGE_LENGTH, MOST_DEMONSTRATIONS, VOCABULARY
from ...envs.referential.sources import DEFAULT_LIBRARY
from ..settings import StrictSettings

DEFAULT_PRESET = "quick"
DEFAULT_CHANNEL = "gumbel"
CHANNEL_NAMES = ("reward", "gumbel", "differences", "continuous")
MOST_AGENTS = 16
"""The most agents of each role. Every speaker is scored with every executor."""


def _check_channel(name: str) -> str:
    if name not in CHANNEL_NAMES and ":" not in name:
        raise unknown_name("channel", name, CHANNEL_NAMES)
    return name


type Order = Literal["staged", "reversed", "joint"]
Channel = Annotated[str, AfterValidator(_check_channel)]
Width = Annotated[int, Field(ge=8, le=2048, multiple_of=8)]
Depth = Annotated[int, Field(ge=1, le=32)]
Steps = Annotated[int, Field(ge=0)]
Weight = Annotated[float, Field(ge=0)]
Temperature = Annotated[float, Field(ge=0.01, le=100)]
Distractors = Annotated[int, Field(ge=0, le=MOST_DISTRACTORS)]
Drafts = Annotated[int, Field(ge=1, le=4096)]
Shown = Annotated[int, Field(ge=1, le=MOST_DEMONSTRATIONS)]


class Networks(StrictSettings):
    """The architecture of a pair. The defaults are the paper's."""

    design: Literal["paper", "compact", "pointer", "stepwise", "general", "cellular"] = "paper"
    head: Literal["recurrent", "words", "phrases", "plain", "normalised", "pointing", "none"] = (
        "recurrent"
    )
    width: Width = 128
    speaker_cell_width: Width = 64
    executor_cell_width: Width = 64
    speaker_blocks: Depth = 2
    executor_blocks: Depth = 2
    passes: Depth = 3
    words: int | None = Field(default=None, ge=1, le=64)
    gain: float = Field(default=3.0, gt=0)


class Optimiser(StrictSettings):
    """The settings of each agent's optimiser. The defaults are the paper's."""

    name: Literal["adamw", "muon"] = "adamw"
    learning_rate: float = Field(default=3e-4, gt=0)
    warmup: Steps = 500
    decay: Literal["cosine", "linear"] = "cosine"
    weight_decay: Weight = 0.01
    clip: float = Field(default=1.0, gt=0)


class Reward(StrictSettings):
    """How the speaker learns in the reward channel. The defaults are the paper's."""

    measure: Literal["cells", "changed-cells", "likelihood"] = "cells"
    group: int = Field(default=4, ge=2, le=64)
    policy_gradient: bool = True
    summed: bool = False
    teach: Literal["all", "best"] = "all"
    entropy_floor: Weight = 0.3
    information: Weight = 0.0
    speaker_rate: Weight = 0.3
    credit: Literal["message", "symbol"] = "message"
    exploration: Weight = 0.0


class Gumbel(StrictSettings):
    """How the speaker learns under `gumbel` and `differences`. The defaults are the paper's."""

    entropy_floor: Weight = 0.0
    rivals: int = Field(default=0, ge=0, le=64)
    temperature: Temperature = 1.0
    final_temperature: Temperature | None = None


class Recipe(StrictSettings):
    """All the settings of a training run. The manual's page on training explains each one."""

    preset: str = DEFAULT_PRESET
    seed: int = Field(default=0, ge=0, lt=2**63)

    library: str = DEFAULT_LIBRARY
    tasks: str | None = None
    families: int | None = Field(default=None, ge=1)
    order: Order = "staged"
    stage_shares: tuple[Weight, Weight, Weight] | None = None
    augment: bool = True

    channel: Channel = DEFAULT_CHANNEL
    message_length: int = Field(default=MESSAGE_LENGTH, ge=1, le=64)
    vocabulary: int = Field(default=VOCABULARY, ge=2, le=1024)
    length_cost: Weight | None = None
    noise: float | None = Field(default=None, ge=0, le=1)
    distractors: Distractors = 0

    speaker: str | None = None
    executor: str | None = None
    speakers: int | None = Field(default=None, ge=1, le=MOST_AGENTS)
    executors: int | None = Field(default=None, ge=1, le=MOST_AGENTS)
    replace_speaker_every: int | None = Field(default=None, ge=1)
    replace_executor_every: int | None = Field(default=None, ge=1)

    perception: Literal["end-to-end", "copied", "contrastive", "fine-tuned", "predictive"] = (
        "end-to-end"
    )
    perception_from: str | None = None
    pretraining_steps: Steps = 0
    listening_steps: Steps = 0
    lessons: tuple[Steps, ...] = Field(default=(), max_length=8)
    steps: int = Field(default=32_000, ge=1)
    rehearsal_steps: Steps = 0
    contrast: Weight = 0.0
    naming_information: Weight = 1.0
    naming_agreement: Weight = 0.0
    tolerance: Weight = 0.0
    drafts: Drafts = 1

    rules: int = Field(default=32, ge=2, le=16_384)
    queries: int = Field(default=1, ge=1)
    demonstrations: tuple[Shown, Shown] = (2, 4)
    checkpoint_every: int = Field(default=500, ge=1)
    splits: list[str] = Field(default_factory=list)

    networks: Networks = Networks()
    optimiser: Optimiser = Optimiser()
    reward: Reward = Reward()
    gumbel: Gumbel = Gumbel()

    @property
    def pretrains_by_contrast(self) -> bool:
        return self.perception in ("contrastive", "fine-tuned")

    @property
    def pretrains(self) -> bool:
        return self.pretrains_by_contrast or self.perception == "predictive"

    @property
    def frozen_perception(self) -> bool:
        return self.perception in ("copied", "contrastive")

    @property
    def uses_pointer(self) -> bool:
        return self.networks.design == "pointer" and None in (self.speaker, self.executor)

    @property
    def varies_symbols(self) -> bool:
        """Whether a setting is in use that means nothing in a continuous channel."""
        return bool(self.noise) or self.length_cost is not None

    @property
    def symbol_width(self) -> int:
        return self.networks.width if self.channel == "continuous" else self.vocabulary
