"""A language-model pair, and the file that holds its adapters."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import torch
from pydantic import TypeAdapter, ValidationError
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from ...envs.errors import InputError
from ...envs.storage import atomic_path
from ..neural.hardware import Hardware, has_bf16, require_bf16
from ..pairs.loading import ADAPTERS
from .adapted import AdaptedModel
from .seats import LanguageExecutor, LanguageSpeaker
from .text import Tokens

FORMAT = "rulegym.adapters"
VERSION = 1


@dataclass(frozen=True)
class AdapterRecipe:
    """The settings that are needed to rebuild a language-model pair around its adapters."""

    model: str
    rank: int
    alpha: int
    tokens: Tokens
    length: int
    canvas: int
    bf16: bool


_RECIPES = TypeAdapter(AdapterRecipe)


class LanguagePair:
    """A speaker and an executor, each with its own copy of a language model."""

    def __init__(self, recipe: AdapterRecipe, device: str = "cpu", seed: int = 0) -> None:
        if recipe.bf16:
            require_bf16(device)
        self.recipe, tokens = recipe, recipe.tokens
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            speaker, executor = (
                AdaptedModel(recipe.model, recipe.rank, recipe.alpha, choices, recipe.bf16)
                for choices in (tokens.alphabet, tokens.characters)
            )
        self.speaker = LanguageSpeaker(speaker.to(device), tokens, recipe.length)
        self.executor = LanguageExecutor(executor.to(device), tokens, recipe.length, recipe.canvas)

    def adapters(self) -> dict[str, Tensor]:
        models = {"speaker": self.speaker.model, "executor": self.executor.model}
        return {
            f"{seat}.{name}": weight
            for seat, model in models.items()
            for name, weight in model.adapters().items()
        }

    def save(self, folder: Path, extra: Mapping[str, Tensor]) -> None:
        """Write the adapters atomically, with `extra` tensors beside them."""
        metadata = {
            "format": FORMAT,
            "version": str(VERSION),
            "recipe": _RECIPES.dump_json(self.recipe).decode(),
        }
        tensors = {name: t.detach().cpu() for name, t in {**self.adapters(), **extra}.items()}
        with atomic_path(folder / ADAPTERS) as scratch:
            scratch.write_bytes(save(tensors, metadata))

    @torch.no_grad()
    def restore(self, tensors: Mapping[str, Tensor]) -> None:
        for name, weight in self.adapters().items():
            if name not in tensors or tensors[name].shape != weight.shape:
                raise InputError(f"The saved adapters do not fit the model {self.recipe.model}.")
            weight.copy_(tensors[name])


def load_pair(folder: str | Path) -> LanguagePair:
    """Load the pair of a run, finished or not, on the best device that supports its precision."""
    recipe, tensors = read_adapters(Path(folder) / ADAPTERS)
    device = Hardware.choose().device
    pair = LanguagePair(recipe, "cpu" if recipe.bf16 and not has_bf16(device) else device)
    pair.restore(tensors)
    return pair


def read_adapters(path: Path) -> tuple[AdapterRecipe, dict[str, Tensor]]:
    try:
        with safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
            if metadata.get("format") != FORMAT or metadata.get("version") != str(VERSION):
                raise InputError(f"{path} does not hold RuleGym adapters of version {VERSION}.")
            recipe, names = _RECIPES.validate_json(metadata.get("recipe", "")), file.keys()
            return recipe, {name: file.get_tensor(name).clone() for name in names}
    except (SafetensorError, OSError, ValidationError) as error:
        raise InputError(f"Cannot read the adapters in {path}: {error}.") from error
