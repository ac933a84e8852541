"""The settings of a training run, and the presets that they start from. Loads no torch."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from ...envs.errors import unknown_name
from ...envs.referential.episodes import MESSAGE_LENGTH, MOST_DEMONSTRATIONS, VOCABULARY
from ...envs.referential.sources import DEFAULT_LIBRARY
from ...envs.storage import parse_toml
from ..settings import Settings
from .requirements import conflicts

PRESETS = {path.stem: path for path in sorted(Path(__file__).with_name("presets").glob("*.toml"))}
DEFAULT_PRESET = "quick"
DEFAULT_CHANNEL = "gumbel"
CHANNEL_NAMES = ("reward", "gumbel", "continuous")
MOST_AGENTS = 16
"""Of each role. Every speaker is scored with every executor."""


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
Shown = Annotated[int, Field(ge=1, le=MOST_DEMONSTRATIONS)]


class Networks(Settings):
    """The architecture of a pair. The defaults are the paper's."""

    design: Literal["paper", "compact", "pointer"] = "paper"
    head: Literal["recurrent", "plain", "normalised", "pointing", "none"] = "recurrent"
    width: Width = 128
    speaker_cell_width: Width = 64
    executor_cell_width: Width = 64
    speaker_blocks: Depth = 2
    executor_blocks: Depth = 2
    passes: Depth = 3
    gain: float = Field(default=3.0, gt=0)


class Optimiser(Settings):
    """The defaults are the paper's."""

    name: Literal["adamw", "muon"] = "adamw"
    learning_rate: float = Field(default=3e-4, gt=0)
    warmup: Steps = 500
    decay: Literal["cosine", "linear"] = "cosine"
    weight_decay: Weight = 0.01
    clip: float = Field(default=1.0, gt=0)


class Reward(Settings):
    """How the speaker learns in the reward channel. The defaults are the paper's."""

    measure: Literal["cells", "changed-cells", "likelihood"] = "cells"
    group: int = Field(default=4, ge=2, le=64)
    policy_gradient: bool = True
    entropy_floor: Weight = 0.3
    information: Weight = 0.0
    speaker_rate: Weight = 0.3


class TrainingSettings(Settings):
    """What is not given comes from `preset`. The manual's page on training explains each."""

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

    speaker: str | None = None
    executor: str | None = None
    speakers: int | None = Field(default=None, ge=1, le=MOST_AGENTS)
    executors: int | None = Field(default=None, ge=1, le=MOST_AGENTS)
    replace_speaker_every: int | None = Field(default=None, ge=1)
    replace_executor_every: int | None = Field(default=None, ge=1)

    perception: Literal["end-to-end", "copied", "contrastive", "predictive"] = "end-to-end"
    perception_from: str | None = None
    pretraining_steps: Steps = 0
    listening_steps: Steps = 0
    steps: int = Field(default=32_000, ge=1)
    contrast: Weight = 0.0

    rules: int = Field(default=32, ge=2, le=16_384)
    queries: int = Field(default=1, ge=1)
    demonstrations: tuple[Shown, Shown] = (2, 4)
    checkpoint_every: int = Field(default=500, ge=1)
    splits: list[str] = Field(default_factory=list)

    networks: Networks = Networks()
    optimiser: Optimiser = Optimiser()
    reward: Reward = Reward()

    @model_validator(mode="wrap")
    @classmethod
    def _start_from_preset(cls, given: Any, validate: Callable[[Any], Self]) -> Self:
        """What is given always stands. Where the preset conflicts with it, the preset gives way."""
        if not isinstance(given, Mapping):
            return validate(given)
        name, channel = given.get("preset", DEFAULT_PRESET), given.get("channel", DEFAULT_CHANNEL)
        preset, conceded = read_preset(str(name), str(channel)), []
        while conflict := next(conflicts(settings := validate(merge(preset, given))), None):
            untried = [change for change in conflict.concessions if change not in conceded]
            if not untried:
                raise ValueError(conflict.fault)
            conceded.append(untried[0])
            preset = merge(preset, untried[0])
        return settings

    @property
    def pretrains(self) -> bool:
        return self.perception in ("contrastive", "predictive")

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


def read_preset(name: str, channel: str) -> dict[str, Any]:
    """A preset's settings, with those under `[channels.<channel>]` laid over the rest."""
    if name not in PRESETS:
        raise unknown_name("preset", name, PRESETS)
    values = parse_toml(PRESETS[name].read_text(encoding="utf-8"), PRESETS[name])
    by_channel = values.pop("channels", {})
    return merge(values, by_channel.get(channel, {}))


def merge(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """`base` with `changes` laid over it, table by table."""
    merged = dict(base)
    for key, value in changes.items():
        nested = isinstance(value, Mapping) and isinstance(base.get(key), Mapping)
        merged[key] = merge(base[key], value) if nested else value
    return merged
