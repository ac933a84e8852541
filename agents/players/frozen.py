"""A player that has stopped learning, for testing what another has learned."""

from copy import deepcopy
from typing import Any

import numpy as np

from ...worldmodel import Ending
from ...worldmodel.grids import Action
from .arc import GridPlayer, Reply
from .saved import Folder


class FrozenPlayer(GridPlayer):
    """Plays each level with a new copy of a player, so that no level teaches it for the next.

    Whatever else that player offers, such as `theory` or `explain`, is the present copy's.
    """

    def __init__(self, kept: Any, rng: np.random.Generator) -> None:
        self._kept = self._playing = kept
        self._rng = deepcopy(rng)

    def seed(self, seed: int) -> None:
        self._rng = np.random.default_rng(seed)

    def begin(self, reply: Reply) -> None:
        self._playing = deepcopy(self._kept)
        self._playing.seed(int(self._rng.integers(2**32)))
        self._playing.begin(reply)

    def choose(self) -> Action:
        return self._playing.choose()

    def observe(self, action: Action, reply: Reply) -> None:
        if reply.ending == Ending.WIN or reply.moved_on:
            self.begin(Reply(reply.frame, reply.keys, names=reply.names))
        else:
            self._playing.observe(action, reply)

    def frozen(self) -> "FrozenPlayer":
        """Another player that is frozen at the same point."""
        return FrozenPlayer(self._kept, self._rng)

    def save(self, path: Folder) -> None:
        """Write the player to a folder, from which it is loaded frozen."""
        self._kept.save(path)

    def restore(self, path: Folder) -> None:
        """Go on after a stop. There is nothing to read, since it has learned nothing."""

    def __getattr__(self, name: str) -> Any:
        if name not in ("theory", "model", "beliefs", "explain", "sketch", "graph"):
            raise AttributeError(f"A frozen player has no {name!r}.")
        return getattr(self._playing, name)
