"""Load a trained pair: a shipped one, a run's, or a file."""

from pathlib import Path

import torch
from torch import Tensor, nn

from ...envs.errors import InputError
from .networks import build_executor, build_speaker
from .pair import NeuralPair
from .weights import read_weights, section

PAIR = "pair.safetensors"
"""In a run folder: the finished pair."""
CHECKPOINT = "checkpoint.safetensors"
"""In a run folder: the latest pair, and all else that resuming needs."""
SHIPPED = {path.stem: path for path in Path(__file__).with_name("pairs").glob("*.safetensors")}
FORMER_NAMES = {"gumbel": SHIPPED["differences"]}
"""Stored runs and policies may name their partner, or the source of their perception, so."""


def load_pair(name: str | Path) -> NeuralPair:
    """Load a pair: a shipped one, a safetensors file, or a run folder, finished or not."""
    path = _locate(name)
    blueprint, facts, tensors = read_weights(path)
    # Building draws initial weights, which must not disturb the caller's random numbers.
    with torch.random.fork_rng(devices=[]):
        speaker = build_speaker(blueprint)
        roles = ("executor", "decoder") if blueprint.drafts > 1 else ("executor",)
        listeners = {role: build_executor(blueprint) for role in roles}
    fill(nn.ModuleDict({"speaker": speaker, **listeners}), tensors, path)
    return NeuralPair(blueprint, facts.get("settings", {}), speaker, **listeners)


def fill(networks: nn.ModuleDict, tensors: dict[str, Tensor], path: Path) -> None:
    """Load each network from the section of its name."""
    try:
        for name, network in networks.items():
            network.load_state_dict(section(tensors, name))
    except RuntimeError as error:
        raise InputError(f"The weights in {path} do not fit the networks.") from error


def _locate(name: str | Path) -> Path:
    named = SHIPPED | FORMER_NAMES
    path = named[str(name)] if name in named else Path(name).expanduser()
    if not path.is_dir():
        return path
    for file in (path / PAIR, path / CHECKPOINT):
        if file.exists():
            return file
    raise InputError(f"{path} holds no trained pair: it has neither {PAIR} nor {CHECKPOINT}.")
