"""Play any Gymnasium grid world, on the screen that plays ARC-AGI-3."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import cast

from ....envs.arrows import arrows_by_name
from ....envs.gridworlds import GridStep, GridWorld, World
from ..canvas import Box, Canvas
from ..screen import Command
from .looks import LabelledLook, look_of
from .maps import draw_map
from .match import MatchTurn
from .panels import split_for_panel
from .play import PlayScreen

MAP_SHARE = 0.42
"""Of the screen's width, for the world with the agent's map below it."""
ACTION_KEYS = "0123456789qwertyuoasdfghzxcbm"
"""The digits, and the letters that the screen has no other use for."""
ARROW_KEYS = {"up": "w", "left": "a", "down": "s", "right": "d"}
NAMED_KEYS = {
    ("forward",): ("up", "w"),
    ("action", "fire", "toggle", "use", "act"): ("space", "x"),
    ("restart",): ("r",),
}
"""The keys for an action that has one of these names."""


class WorldScreen(PlayScreen):
    """Shows the world as it draws itself where it does, and on request its plain grid. Below
    a partial view, it shows the agent's map."""

    shows_grid = False

    def _begin(self, turn: MatchTurn) -> None:
        super()._begin(turn)
        self._take_map(turn)
        self._choose_look()

    def _arrive(self, turn: MatchTurn) -> None:
        names = self._step.names
        super()._arrive(turn)
        self._take_map(turn)
        if self._step.names != names:
            self._choose_look()

    def _take_map(self, turn: MatchTurn) -> None:
        """Take the agent's map, if it has one. Its plan is then drawn on that map."""
        state = turn.models[1].state if turn.models else None
        self._map = (state, turn.sketch) if state and state.window else None
        if self._map:
            self._sketch = None

    def _choose_look(self) -> None:
        self._own_look = look_of(self._step, cast(GridWorld, self.match.game).draw)
        self.look = LabelledLook(self._step.names) if self.shows_grid else self._own_look

    @property
    def _step(self) -> GridStep:
        return cast(GridStep, self.counted.step)

    def _game_commands(self) -> list[Command]:
        step = self._step
        names = step.names.actions or [""] * len(step.actions)
        commands = [
            Command(keys, partial(self._take, step.actions[n]), names[n], n in step.allowed)
            for n, keys in enumerate(keys_for(names))
            if keys
        ]
        if self._picture is not None or type(self._own_look) is not LabelledLook:
            commands.append(Command(("v",), self._switch, "picture" if self.shows_grid else "grid"))
        return commands

    def _draw_board(self, canvas: Canvas, box: Box, alone: bool) -> Box:
        if self._map is None:
            return self._draw_world(canvas, box, alone)
        left, side = box.cut_left(int(MAP_SHARE * box.width), 2)
        world, below = left.cut_top(left.height // 2, canvas.margin)
        self._draw_world(canvas, world, alone=True)
        draw_map(canvas, below, self._map[0], self.look, self._step.names, self._map[1])
        return side

    def _draw_world(self, canvas: Canvas, box: Box, alone: bool) -> Box:
        if self._picture is not None and not self.shows_grid:
            height, width, _ = self._picture.shape
            room, side = split_for_panel(canvas, box, (width, height), alone)
            if canvas.resolves(place := canvas.fit(room, width, height), width):
                canvas.picture(place, self._picture)
                return side
        return super()._draw_board(canvas, box, alone)

    def _switch(self) -> None:
        self.shows_grid = not self.shows_grid
        self._choose_look()


def keys_for(names: Sequence[str]) -> list[tuple[str, ...]]:
    """Each action's keys: those that its name suggests, and then a digit or a letter in order."""
    suggested: dict[int, tuple[str, ...]] = {
        action: (arrow, ARROW_KEYS[arrow]) for arrow, action in arrows_by_name(names).items()
    }
    for words, keys in NAMED_KEYS.items():
        named = [action for action, name in enumerate(names) if name.lower() in words]
        if named and keys not in suggested.values():
            suggested[named[0]] = keys
    spare = [key for key in ACTION_KEYS if not any(key in keys for keys in suggested.values())]
    return [(*suggested.get(n, ()), *spare[n : n + 1]) for n in range(len(names))]


def open_drawn(world: World) -> GridWorld:
    """A world that renders pictures, if it can and its grids have no look of their own."""
    with closing(world.open()) as plain:
        plain.reset(seed=0)
        unadorned = type(look_of(plain.last_step, plain.draw)) is LabelledLook
        renders = unadorned and "rgb_array" in plain.metadata.get("render_modes", ())
    kwargs = {"render_mode": "rgb_array", **world.kwargs} if renders else world.kwargs
    return replace(world, kwargs=kwargs).open()
