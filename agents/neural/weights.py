"""The safetensors files of a pair, and of a run's checkpoint."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from ...envs.errors import InputError
from ...envs.storage import atomic_path, parse_json, shallow
from .interfaces import Dimensions
from .recipe import Channel, Drafts, Networks

FORMAT = "rulegym.pair"
VERSION = 4
"""The version of the format. Earlier ones lack some designs, channels and optional settings."""


@dataclass(frozen=True)
class Blueprint:
    """The settings that are needed to rebuild a pair's networks."""

    networks: Networks
    dimensions: Dimensions
    channel: Channel
    speaker: str | None = None
    """A user's `module:Class` that replaces the design's speaker. `executor` does likewise."""
    executor: str | None = None
    variable_length: bool = False
    drafts: Drafts = 1
    """The drafts that the speaker may try. Above 1, the file also holds its own decoder."""


_BLUEPRINTS = TypeAdapter(Blueprint)
_FACTS = TypeAdapter(dict[str, Any])


def write_weights(
    path: Path, blueprint: Blueprint, facts: Mapping[str, Any], tensors: Mapping[str, Tensor]
) -> None:
    """Write a pair's file atomically. `facts` is anything that JSON can hold."""
    metadata = {
        "format": FORMAT,
        "version": str(VERSION),
        "blueprint": _BLUEPRINTS.dump_json(blueprint).decode(),
        "facts": json.dumps(facts),
    }
    # Copies, because safetensors refuses tied weights.
    apart = {name: tensor.cpu().contiguous().clone() for name, tensor in tensors.items()}
    with atomic_path(path) as scratch:
        scratch.write_bytes(save(apart, metadata))


def read_weights(path: Path) -> tuple[Blueprint, dict[str, Any], dict[str, Tensor]]:
    """Read a pair's file, and return its blueprint, its facts and its tensors."""
    try:
        with safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
            names = file.keys()
            tensors = {name: file.get_tensor(name).clone() for name in names}
    except (SafetensorError, OSError) as error:
        raise InputError(f"Cannot read {path} as safetensors: {error}.") from error
    if metadata.get("format") != FORMAT:
        raise InputError(f"{path} does not hold a RuleGym pair.")
    if metadata.get("version") not in [str(version) for version in range(1, VERSION + 1)]:
        raise InputError(
            f"{path} has pair format version {metadata.get('version')}, and this release reads up "
            f"to {VERSION}."
        )
    try:
        blueprint = _BLUEPRINTS.validate_json(metadata["blueprint"])
        facts = _FACTS.validate_python(shallow(parse_json(metadata["facts"], path), path))
        return blueprint, facts, tensors
    except (KeyError, ValueError, InputError) as error:
        raise InputError(f"The description of the networks in {path} is damaged.") from error


def section(tensors: Mapping[str, Tensor], name: str) -> dict[str, Tensor]:
    """The tensors under `name.`, without that prefix."""
    prefix = f"{name}."
    return {key.removeprefix(prefix): t for key, t in tensors.items() if key.startswith(prefix)}
