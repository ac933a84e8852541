"""An action with the game's reply: what sessions give, recordings hold and the harness scores."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .actions import SIDE, Action

type Frame = NDArray[np.uint8]
"""A frame, (64, 64), of colours below 16, indexed [y, x]."""

COLOURS = 16
BLACK = 5
SHOWN_AS = bytes(value if value < COLOURS else BLACK for value in range(256))
"""The colour that each byte is shown as.

The toolkit shows any value that is no colour, such as a transparent pixel, as black.
"""


def as_frame(drawn: ArrayLike) -> Frame:
    """Return a read-only copy of what a game drew.

    It works on bytes, which cost a fraction of NumPy's checks at every step.
    """
    pixels = np.asarray(drawn)
    if pixels.shape != (SIDE, SIDE):
        raise ValueError(f"it drew a frame of shape {pixels.shape}")
    if pixels.itemsize != 1:
        pixels = pixels.clip(-1, COLOURS).astype(np.int8)
    return np.ndarray((SIDE, SIDE), np.uint8, pixels.tobytes().translate(SHOWN_AS))


class GameState(IntEnum):
    """The values of `info["state"]`, under the engine's names."""

    NOT_PLAYED = 0
    NOT_FINISHED = 1
    WIN = 2
    GAME_OVER = 3


@dataclass(frozen=True, slots=True, eq=False)
class Step:
    """One action and its reply. `frames` is never empty, and all but its last are animation."""

    game_id: str
    action: Action
    frames: tuple[Frame, ...]
    state: GameState
    levels_completed: int
    """The game's own count, which falls if the game goes back to an earlier level."""
    win_levels: int
    available_actions: tuple[int, ...]
    full_reset: bool = False
    """Whether this is the first step of a fresh game, and no action."""
    restarted: bool = False
    """Whether the game has answered the action RESET by starting again from its first level."""

    @property
    def frame(self) -> Frame:
        """The last frame of the reply, which is the board to act on next."""
        return self.frames[-1]
