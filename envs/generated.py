"""`RuleGym/Generated-v0`: a world whose laws are drawn from the law language, and so are known."""

from functools import lru_cache
from numbers import Integral
from typing import Any, SupportsIndex

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from .errors import InputError, check_render_mode
from .loading import load
from .options import known_options
from .palette import CELL_PALETTE
from .window import RenderWindow

PICTURE_SIDE = 512
TILE_COLOURS, BODY_COLOURS = (5, 11, 10, 14), (5, 9, 2, 12, 8)
"""Tiles are black, yellow, cyan and green. Bodies are blue, grey, orange and red."""
RULES, SIDES = range(1, 9), range(5, 129)
SIDE_OF_TRIAL = 8
"""Laws are drawn to matter on boards of this side, so a world has the same laws at every size."""


@lru_cache(maxsize=64)
def _theory(world: int, rules: int) -> Any:
    # The world model is loaded late, since no environment imports it.
    return load("rulegym.worldmodel.worlds.generation:draw_theory")(world, rules, SIDE_OF_TRIAL)


class GeneratedEnv(gymnasium.Env[NDArray[np.int16], SupportsIndex]):
    """A random grid game. Each episode has a new board and the same laws, and a win pays 1.

    The observation is (side, side, 2): a layer of tiles, and a layer of bodies. The actions are
    up, left, down, right and use. `theory` holds the true laws, and prints them in English. Nothing
    ensures that a board can be won.

    Args:
        world: The seed from which the laws are drawn.
        rules: How many laws move or change things, from 1 to 8. One more says how to win.
        side: The board's height and width, from 5 to 128.
        limit: The actions after which an episode is truncated.
    """

    metadata = {"render_modes": ["human", "rgb_array"], "render_fps": 10}  # noqa: RUF012
    channels_first = False

    def __init__(
        self,
        world: int = 0,
        rules: int = 4,
        side: int = 8,
        limit: int = 30,
        render_mode: str | None = None,
    ) -> None:
        check_render_mode(render_mode, self.metadata["render_modes"])
        given = {"world": (world, range(2**32)), "rules": (rules, RULES), "side": (side, SIDES)}
        for name, (number, allowed) in (given | {"limit": (limit, range(1, 2**31))}).items():
            if not (isinstance(number, Integral) and int(number) in allowed):
                limits = f"from {allowed[0]} to {allowed[-1]}"
                raise InputError(f"`{name}` must be a whole number {limits}, not {number!r}.")
        self.theory, self.side, self.limit = _theory(int(world), int(rules)), side, limit
        self.render_mode, labels = render_mode, self.theory.labels
        self.action_names, self.channel_names = labels.actions, labels.channels
        self.value_names = tuple(map(dict, labels.values))
        most = max(map(max, self.value_names))
        self.observation_space = gymnasium.spaces.Box(
            0, most, (side, side, len(labels.channels)), np.int16
        )
        self.action_space = gymnasium.spaces.Discrete(len(labels.actions))
        self._model = load("rulegym.worldmodel:SymbolicWorldModel")(
            self.theory, templates=None
        ).frozen()
        self._state: Any = None
        self._steps = 0
        self._window = RenderWindow(f"World {world}", self.metadata["render_fps"])

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.int16], dict[str, Any]]:
        known_options(options)
        super().reset(seed=seed)
        self._model.reset(
            load("rulegym.worldmodel.worlds.generation:draw_board")(self.np_random, self.side)
        )
        self._state, self._steps = self._model.state, 0
        return self._observe(), {}

    def step(
        self, action: SupportsIndex
    ) -> tuple[NDArray[np.int16], float, bool, bool, dict[str, Any]]:
        if self._state is None:
            raise ResetNeeded("Call reset() first.")
        if action not in self.action_space:
            raise InputError(f"An action must be a whole number from 0 to 4, not {action!r}.")
        outcome = self._model.imagine(self._state, int(action))
        self._state, ending = outcome.state, outcome.ending
        self._steps, won = self._steps + 1, ending.name == "WIN"
        return (
            self._observe(),
            float(won),
            won,
            self._steps >= self.limit and not won,
            {"is_success": won},
        )

    def render(self) -> Any:
        if self.render_mode is None or self._state is None:
            return None
        picture = self.draw_grid(self._state.grid)
        zoom = max(PICTURE_SIDE // len(picture), 1)
        picture = picture.repeat(zoom, axis=0).repeat(zoom, axis=1)
        return self._window.show(picture) if self.render_mode == "human" else picture

    def draw_grid(self, grid: Any) -> NDArray[np.uint8]:
        """Any grid of this world, with each body as a square inside its tile."""
        tiles, bodies = np.moveaxis(np.asarray(grid), -1, 0).repeat(4, axis=1).repeat(4, axis=2)
        inner = np.isin(np.arange(len(tiles)) % 4, (1, 2))
        is_body = (bodies > 0) & inner & inner[:, None]
        return CELL_PALETTE[
            np.where(is_body, np.take(BODY_COLOURS, bodies), np.take(TILE_COLOURS, tiles))
        ]

    def close(self) -> None:
        self._window.close()

    def _observe(self) -> NDArray[np.int16]:
        if self.render_mode == "human":
            self.render()
        return self._state.grid.astype(np.int16)
