"""Show a frame as pixels, as coloured text, or in a window."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..palette import ARC3_PALETTE
from .actions import SIDE
from .steps import Frame

SCALE = 8
_CODES = [";".join(map(str, colour)) for colour in ARC3_PALETTE.tolist()]


def to_rgb(frame: Frame, scale: int = SCALE) -> NDArray[np.uint8]:
    """(64 * scale, 64 * scale, 3)."""
    return ARC3_PALETTE[frame].repeat(scale, axis=1).repeat(scale, axis=0)


def to_ansi(frame: Frame) -> str:
    """32 lines of 64 characters in 24-bit colour, each showing two pixels."""
    return "\n".join(
        "".join(
            f"\x1b[38;2;{_CODES[upper]};48;2;{_CODES[lower]}m▀"
            for upper, lower in zip(uppers, lowers, strict=True)
        )
        + "\x1b[0m"
        for uppers, lowers in zip(frame[::2].tolist(), frame[1::2].tolist(), strict=True)
    )


class Window:
    """The pygame window of the `human` render mode."""

    def __init__(self, title: str, fps: int) -> None:
        import pygame

        pygame.display.init()
        self._window: pygame.Window | None = pygame.Window(title, (SIDE * SCALE, SIDE * SCALE))
        self._clock = pygame.time.Clock()
        self._fps = fps

    def show(self, frames: Sequence[Frame]) -> None:
        """Play the frames. Once the user has closed the window, nothing more is shown."""
        import pygame

        for frame in frames:
            closing = pygame.event.get(pygame.WINDOWCLOSE)
            pygame.event.clear(pump=False)
            if any(event.window is self._window for event in closing):
                self.close()
            if self._window is None:
                return
            picture = pygame.surfarray.make_surface(to_rgb(frame).swapaxes(0, 1))
            self._window.get_surface().blit(picture, (0, 0))
            self._window.flip()
            self._clock.tick(self._fps)

    def close(self) -> None:
        if self._window is not None:
            self._window.destroy()
            self._window = None
