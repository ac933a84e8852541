"""The settings of a training run, which start from a preset. Loads no torch."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import model_validator

from ...envs.errors import unknown_name
from ...envs.referential.episodes import MESSAGE_LENGTH
from ...envs.storage import parse_toml
from .recipe import DEFAULT_CHANNEL, DEFAULT_PRESET, Recipe
from .requirements import conflicts

PRESETS = {path.stem: path for path in sorted(Path(__file__).with_name("presets").glob("*.toml"))}


class TrainingSettings(Recipe):
    """The settings of `rulegym train referential`. Those that are not given come from `preset`."""

    @model_validator(mode="wrap")
    @classmethod
    def _start_from_preset(cls, given: Any, validate: Callable[[Any], Self]) -> Self:
        """Lay the given settings over the preset, and change the preset where the two conflict."""
        if not isinstance(given, Mapping):
            return validate(given)
        name, channel = given.get("preset", DEFAULT_PRESET), given.get("channel")
        preset, conceded = read_preset(str(name), channel and str(channel)), []
        if given.get("message_length", MESSAGE_LENGTH) != MESSAGE_LENGTH:
            preset = merge(preset, {"networks": {"words": None}})
        while conflict := next(conflicts(settings := validate(merge(preset, given))), None):
            untried = [change for change in conflict.concessions if change not in conceded]
            if not untried:
                raise ValueError(conflict.fault)
            conceded.append(untried[0])
            preset = merge(preset, untried[0])
        return settings


def read_preset(name: str, channel: str | None) -> dict[str, Any]:
    """A preset's settings, with those under `[channels.<channel>]` laid over the rest."""
    if name not in PRESETS:
        raise unknown_name("preset", name, PRESETS)
    values = parse_toml(PRESETS[name].read_text(encoding="utf-8"), PRESETS[name])
    by_channel = values.pop("channels", {})
    return merge(values, by_channel.get(channel or values.get("channel", DEFAULT_CHANNEL), {}))


def merge(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """`base` with `changes` laid over it, table by table."""
    merged = dict(base)
    for key, value in changes.items():
        nested = isinstance(value, Mapping) and isinstance(base.get(key), Mapping)
        merged[key] = merge(base[key], value) if nested else value
    return merged
