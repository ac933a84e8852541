"""Play any Gymnasium grid world, on the screen that plays ARC-AGI-3."""

from contextlib import closing
from dataclasses import replace
from enum import EnumType
from functools import partial
from typing import Any, cast

from ....envs.gridworlds import GridWorld, World
from ..canvas import Box, Canvas
from ..screen import Command
from .panels import split_for_panel
from .play import PlayScreen

ACTION_KEYS = "0123456789qwertyuoasdfghzxcbm"
"""The digits, and the letters that the screen has no other use for."""
ARROWS = {"up": "up", "forward": "up", "down": "down", "left": "left", "right": "right"}
"""By an action's name."""


class WorldScreen(PlayScreen):
    """Shows the environment's own picture where it draws one, and on request its grid."""

    shows_grid = False

    def _game_commands(self) -> list[Command]:
        world = cast(GridWorld, self.match.game)
        names, commands = _action_names(world), []
        for key, action in zip(ACTION_KEYS, world.actions, strict=False):
            name = names.get(action, "")
            keys = (key, ARROWS[name]) if name in ARROWS else (key,)
            commands.append(Command(keys, partial(self._take, action), name))
        if self._picture is not None:
            commands.append(Command(("v",), self._switch, "picture" if self.shows_grid else "grid"))
        return commands

    def _draw_board(self, canvas: Canvas, box: Box, alone: bool) -> Box:
        if self._picture is not None and not self.shows_grid:
            height, width, _ = self._picture.shape
            room, side = split_for_panel(canvas, box, (width, height), alone)
            if canvas.resolves(place := canvas.fit(room, width, height), width):
                canvas.picture(place, self._picture)
                return side
        return super()._draw_board(canvas, box, alone)

    def _switch(self) -> None:
        self.shows_grid = not self.shows_grid


def open_drawn(world: World) -> GridWorld:
    """A world that renders pictures, if it can."""
    with closing(world.open()) as plain:
        draws = "rgb_array" in plain.metadata.get("render_modes", ())
    kwargs = {"render_mode": "rgb_array", **world.kwargs} if draws else world.kwargs
    return replace(world, kwargs=kwargs).open()


def _action_names(world: GridWorld) -> dict[int, str]:
    """Environments that name their actions keep an enum `actions`, by convention."""
    actions: Any = getattr(world.unwrapped, "actions", None)
    members: Any = actions if isinstance(actions, EnumType) else ()
    return {member.value: member.name.lower() for member in members}
