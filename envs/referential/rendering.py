"""The render modes that the referential environments share."""

from typing import Any

from ..errors import check_render_mode
from ..window import RenderWindow
from .scene import EpisodeScene, to_ansi

METADATA: dict[str, Any] = {"render_modes": ["human", "rgb_array", "ansi"], "render_fps": 2}


class Renderer:
    def __init__(self, mode: str | None) -> None:
        check_render_mode(mode, METADATA["render_modes"])
        self._mode = mode
        self._window = RenderWindow("RuleGym: the referential game", METADATA["render_fps"])

    def render(self, scene: EpisodeScene) -> Any:
        if self._mode is None:
            return None
        if self._mode == "ansi":
            return to_ansi(scene)
        from .picture import to_rgb  # Late, because it loads pygame.

        return to_rgb(scene) if self._mode == "rgb_array" else self._window.show(to_rgb(scene))

    def close(self) -> None:
        self._window.close()
