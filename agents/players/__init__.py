"""Players of grid games: what one must offer, and how one is found by name."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from ...envs.errors import InputError
from ...envs.loading import build, load

if TYPE_CHECKING:
    from ...worldmodel import Theory

SHIPPED_PLAYERS = {
    "random": "rulegym.agents.players.random:RandomPlayer",
    "explorer": "rulegym.agents.players.explorer:Explorer",
    "worldmodel": "rulegym.agents.players.worldmodel:WorldModelPlayer",
}


class Player(Protocol):
    """Plays one game, seeing only what the environment's `reset` and `step` return.

    A player may also have `seed(n)`, which is called before `reset`. The viewer shows its
    `explain() -> str`, and calls `follow(observation, info, action)` while a person plays for it.
    `frozen()` gives a copy that no longer learns. With `save(folder)` and `restore(folder)`, a
    stopped run goes on from what the player knew.
    """

    def reset(self, observation: Any, info: Mapping[str, Any]) -> None:
        """Begin to play, given the first observation. A grid world's episodes are its levels."""
        ...

    def act(self, observation: Any, info: Mapping[str, Any]) -> int:
        """Choose an action of the environment's `Discrete`."""
        ...


def load_player(
    name: str | os.PathLike[str], seed: int | None = None, theory: "Theory | None" = None
) -> Any:
    """Build a shipped player or a user's `module:Class`, or load the player in a folder.

    The folder is one that `player.save` wrote, or a run of `eval agent --env` or of `train sb3`.
    `seed` goes to the player's `seed` method, if it has one, and `theory` to its `start_from`.
    """
    if name not in SHIPPED_PLAYERS and os.path.isdir(folder := os.path.expanduser(name)):  # noqa: PTH111, PTH112
        player = _load_folder(Path(folder), has_theory=theory is not None)
    elif isinstance(name, str) and not (os.sep in name.partition("(")[0] and ":" not in name):
        player = build("player", name, SHIPPED_PLAYERS)
    else:
        raise InputError(f"There is no folder {name} to load a player from.")
    name = os.fspath(name)
    for method in ("reset", "act"):
        if not callable(getattr(player, method, None)):
            raise InputError(f"The player {name!r} needs a method {method}(observation, info).")
    if seed is not None and callable(reseed := getattr(player, "seed", None)):
        reseed(seed)
    if theory is not None:
        if not callable(start_from := getattr(player, "start_from", None)):
            raise InputError(f"The player {name!r} takes no theory: it has no method start_from.")
        start_from(theory)
    return player


def frozen_copy(player: Any, name: str) -> Any:
    """A player's `frozen()`, or an error that says that it has none."""
    if not callable(freeze := getattr(player, "frozen", None)):
        raise InputError(f"The player {name!r} cannot be frozen: it has no method frozen().")
    return freeze()


def _load_folder(folder: Path, has_theory: bool) -> Any:
    from .saved import PLAYER, THEORY, find_player, read_player

    kept = find_player(folder)
    if kept is None and (folder / "sb3.json").is_file():
        return load("rulegym.agents.sb3.player:load_player")(folder)
    if kept is None:
        raise InputError(
            f"{folder} holds no player. One is kept by `player.save`, by `eval agent --env` with a "
            "shipped player, and by `train sb3`."
        )
    if has_theory:
        raise InputError(f"A saved player has a theory of its own. Edit {kept / THEORY} instead.")
    saved, _ = read_player(kept)
    if saved.agent not in SHIPPED_PLAYERS:
        raise InputError(f"{kept / PLAYER} names {saved.agent!r}, which is no shipped player.")
    player = build("player", saved.agent, SHIPPED_PLAYERS)
    player.restore(kept)
    return player.frozen() if saved.frozen else player
