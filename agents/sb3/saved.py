"""Policies on disk: `sb3.json` and `sb3.safetensors`.

SB3's own zip holds pickles, which run code when they are loaded. These files cannot.
"""

from pathlib import Path

from pydantic import BaseModel
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from stable_baselines3.common.policies import BasePolicy

from ...envs.errors import InputError
from ...envs.storage import atomic_path, read_document, write_document
from .blueprints import Blueprint, SpeakerBlueprint
from .speaker import PolicySpeaker

KIND, VERSION = "sb3-policy", 1
DESCRIPTION, WEIGHTS = "sb3.json", "sb3.safetensors"


class _Description(BaseModel):
    blueprint: Blueprint


def save_policy(folder: Path, blueprint: Blueprint, policy: BasePolicy) -> None:
    # An extractor that actor and critic share appears twice, and safetensors refuses aliases.
    weights = {name: tensor.cpu().clone() for name, tensor in policy.state_dict().items()}
    with atomic_path(folder / WEIGHTS) as scratch:
        scratch.write_bytes(save(weights))
    write_document(folder / DESCRIPTION, KIND, VERSION, {"blueprint": blueprint.model_dump()})


def load_policy(folder: Path) -> tuple[Blueprint, BasePolicy]:
    if not (folder / DESCRIPTION).is_file():
        raise InputError(
            f"{folder} holds no model of `rulegym train sb3`: {DESCRIPTION} is absent."
        )
    document = read_document(folder / DESCRIPTION, KIND, VERSION)
    try:
        blueprint = _Description.model_validate(document).blueprint
        policy = blueprint.build()
        policy.load_state_dict(load_file(folder / WEIGHTS))
    except (ValueError, OSError, RuntimeError, SafetensorError) as error:
        raise InputError(f"The model in {folder} is damaged: {error}") from error
    return blueprint, policy


def load_agent(folder: Path) -> PolicySpeaker:
    """The speaker that a run of `rulegym train sb3 --seat speaker` saved."""
    blueprint, policy = load_policy(folder)
    if not isinstance(blueprint, SpeakerBlueprint):
        raise InputError(f"{folder} holds a player, not a speaker. Use `rulegym eval agent`.")
    return PolicySpeaker(policy)
