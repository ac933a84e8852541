"""Finds the pair, or the one seat, that a name stands for."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from ...envs.errors import InputError, require_extra, unknown_name
from ...envs.loading import build, load
from ...envs.referential.seats import Executor, Game, Speaker


class Pair(Protocol):
    """A speaker and an executor that share nothing but messages."""

    @property
    def speaker(self) -> Speaker: ...

    @property
    def executor(self) -> Executor: ...


@dataclass(frozen=True)
class Partners:
    """Any speaker with any executor."""

    speaker: Speaker
    executor: Executor


class Loader(NamedTuple):
    """A function from a path to a pair or a seat, and the extra and the modules that it needs."""

    function: str
    extra: str
    modules: tuple[str, ...]


NEURAL = Loader("rulegym.agents.neural.checkpoints:load_pair", "neural", ("torch", "safetensors"))
LLM = Loader("rulegym.agents.llm.pair:load_pair", "llm", ("torch", "transformers", "peft"))
SB3 = Loader("rulegym.agents.sb3.saved:load_agent", "neural", ("torch", "stable_baselines3"))

BUILT = {
    "search": "rulegym.agents.pairs.search:SearchPair",
    "memoriser": "rulegym.agents.pairs.memoriser:MemoriserPair",
    "patches": "rulegym.agents.pairs.patches:PatchesPair",
    "copy": "rulegym.agents.pairs.copying:CopyPair",
}
TRAINED = ("reward", "differences", "gumbel")
ADAPTERS = "adapters.safetensors"
"""The file in which a run keeps a language-model pair, and all that resuming it needs."""
MARKERS = {ADAPTERS: LLM, "sb3.json": SB3}
"""The loader of a folder that has one of these files. Any other folder has `NEURAL`."""
CALLS = {"speaker": "speak(demonstrations)", "executor": "execute(message, query)"}


def load_pair(name: str | Path, game: Game | None = None) -> Pair:
    """Load a shipped pair such as `search` or `reward`, a run folder, or a user's `module:Class`.

    A class has the attributes `speaker` and `executor`, or both of their methods. It is built
    once for each seat, so that no instance sees both the demonstrations and the query.
    """
    if _is_class(name):
        speaker, executor = load_speaker(name, game), load_executor(name, game)
        if speaker is executor:
            raise InputError(
                f"{name} gives one object for both seats. The speaker and the executor must be "
                "separate objects."
            )
        return Partners(speaker, executor)
    pair = _load(name)
    for role in CALLS:
        _seat(pair, role, name, game)
    return pair


def load_speaker(name: Any, game: Game | None = None) -> Speaker:
    """Load the speaker of any pair, or a speaker alone, given by name or as an object."""
    return _seat(_load(name), "speaker", name, game)


def load_executor(name: Any, game: Game | None = None) -> Executor:
    """Load the executor of any pair, or an executor alone, given by name or as an object."""
    return _seat(_load(name), "executor", name, game)


def _is_class(name: str | Path) -> bool:
    """Whether `name` is to be built. With its arguments it may be too long for `Path.exists`."""
    named = ":" in str(name) or str(name).startswith(tuple(f"{key}(" for key in BUILT))
    return named and not os.path.exists(name)  # noqa: PTH110


def _load(name: Any) -> Any:
    if not isinstance(name, str | Path):
        return name() if isinstance(name, type) else name
    if name in BUILT or _is_class(name):
        return build("pair", str(name), BUILT)
    path = Path(name).expanduser()
    if name in TRAINED:
        loader = NEURAL
    elif path.exists():
        loader = next((MARKERS[file] for file in MARKERS if (path / file).exists()), NEURAL)
    elif len(path.parts) > 1 or path.suffix:
        raise InputError(f"There is no run folder or trained pair at {name}.")
    else:
        raise unknown_name("pair", str(name), [*BUILT, *TRAINED])
    require_extra(loader.extra, *loader.modules)
    return load(loader.function)(name if name in TRAINED else path)


def _seat(loaded: Any, role: str, name: str | Path, game: Game | None) -> Any:
    agent = getattr(loaded, role, loaded)
    if not callable(getattr(agent, CALLS[role].partition("(")[0], None)):
        raise InputError(f"{name} cannot be the {role}: it needs a method {CALLS[role]}.")
    if game is not None:
        game.seat(agent)
    return agent
