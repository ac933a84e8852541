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
    """

    def reset(self, observation: Any, info: Mapping[str, Any]) -> None:
        """Begin a game, given its first observation. A grid world's episodes are its levels."""
        ...

    def act(self, observation: Any, info: Mapping[str, Any]) -> int:
        """Choose an action of the environment's `Discrete`."""
        ...


def load_player(name: str, seed: int | None = None, theory: "Theory | None" = None) -> Player:
    """Build a shipped player, a user's `module:Class`, or the model in a `train sb3` run folder.

    `seed` goes to the player's `seed` method, if it has one, and `theory` to its `start_from`.
    """
    if name not in SHIPPED_PLAYERS and os.path.isdir(name):  # noqa: PTH112
        player = load("rulegym.agents.sb3.player:load_player")(Path(name))
    else:
        player = build("player", name, SHIPPED_PLAYERS)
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
