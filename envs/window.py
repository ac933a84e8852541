"""The pygame window of the `human` render mode."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


class RenderWindow:
    """A window that opens at its first picture, in that size, and pickles as a closed one."""

    def __init__(self, title: str, fps: int) -> None:
        self._title, self._fps = title, fps
        self._window: Any = None
        self._clock: Any = None
        self._dismissed = False

    def __reduce__(self) -> tuple[Any, ...]:
        return RenderWindow, (self._title, self._fps)

    def show(self, picture: NDArray[np.uint8]) -> None:
        """Show (height, width, 3) pixels for a frame's time, unless the user has closed it."""
        import pygame

        if self._dismissed:
            return
        if self._window is None:
            pygame.display.init()
            self._window = pygame.Window(self._title, picture.shape[1::-1])
            self._clock = pygame.time.Clock()
        closing = pygame.event.get(pygame.WINDOWCLOSE)
        pygame.event.clear(pump=False)
        if any(event.window is self._window for event in closing):
            self._dismissed = True
            self.close()
            return
        surface = pygame.surfarray.make_surface(picture.swapaxes(0, 1))
        self._window.get_surface().blit(surface, (0, 0))
        self._window.flip()
        self._clock.tick(self._fps)

    def close(self) -> None:
        if self._window is not None:
            self._window.destroy()
            self._window = None
