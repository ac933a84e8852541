"""Policies on disk: `sb3.json` and `sb3.safetensors`.

SB3's own zip holds pickles, which run code when they are loaded. These files cannot.
"""

from pathlib import Path
from typing import NamedTuple

import torch
from pydantic import BaseModel
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from stable_baselines3.common.policies import BasePolicy

from ...envs.errors import InputError
from ...envs.storage import atomic_path, read_document, write_document
from ..neural.weights import section
from .blueprints import Blueprint, SpeakerBlueprint
from .speaker import PolicySpeaker

KIND, VERSION = "sb3-policy", 3
"""The format. Version 1 lacks the step and the optimiser's state, and 2 lacks grid worlds."""
DESCRIPTION, WEIGHTS = "sb3.json", "sb3.safetensors"


class _Description(BaseModel):
    blueprint: Blueprint


class Saved(NamedTuple):
    blueprint: Blueprint
    policy: BasePolicy
    """The policy, with its optimiser as training left it."""
    step: int | None


def save_policy(folder: Path, blueprint: Blueprint, policy: BasePolicy, step: int = 0) -> None:
    """Write all that training needs to go on into one file, so that its parts always agree."""
    tensors = {**policy.state_dict(), "training.step": torch.tensor(step)}
    for number, moments in policy.optimizer.state_dict()["state"].items():
        tensors |= {f"training.{number}.{name}": tensor for name, tensor in moments.items()}
    with atomic_path(folder / WEIGHTS) as scratch:
        # An extractor that actor and critic share appears twice, and safetensors refuses aliases.
        scratch.write_bytes(save({name: t.cpu().clone() for name, t in tensors.items()}))
    write_document(folder / DESCRIPTION, KIND, VERSION, {"blueprint": blueprint.model_dump()})


def holds_policy(folder: Path) -> bool:
    return (folder / DESCRIPTION).is_file()


def discard_policy(folder: Path) -> None:
    for name in (DESCRIPTION, WEIGHTS):
        (folder / name).unlink(missing_ok=True)


def load_policy(folder: Path) -> Saved:
    if not holds_policy(folder):
        raise InputError(
            f"{folder} holds no model of `rulegym train sb3`: {DESCRIPTION} is absent."
        )
    document = read_document(folder / DESCRIPTION, KIND, VERSION)
    try:
        blueprint = _Description.model_validate(document).blueprint
        policy = blueprint.build()
        tensors = load_file(folder / WEIGHTS)
        policy.load_state_dict({k: t for k, t in tensors.items() if not k.startswith("training.")})
        training = section(tensors, "training")
        state = policy.optimizer.state_dict()
        numbers = state["param_groups"][0]["params"]
        state["state"] = {number: section(training, str(number)) for number in numbers}
        policy.optimizer.load_state_dict(state)
    except (ValueError, OSError, RuntimeError, SafetensorError) as error:
        raise InputError(f"The model in {folder} is damaged: {error}") from error
    return Saved(blueprint, policy, int(training["step"]) if training else None)


def load_agent(folder: Path) -> PolicySpeaker:
    """The speaker that a run of `rulegym train sb3 --seat speaker` saved."""
    blueprint, policy, _ = load_policy(folder)
    if not isinstance(blueprint, SpeakerBlueprint):
        raise InputError(f"{folder} holds a player, not a speaker. Use `rulegym eval agent`.")
    return PolicySpeaker(policy)
