"""Joins a map to the laws: they see it as the board of a world that is in full view."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..grids import CLICK, Action, Ints
from .boards.board import X, Y, with_hidden
from .boards.lattice import Lattice
from .language.contents import Sprite
from .language.pictures import Look, Picture
from .language.windows import Window
from .language.words import BACKDROP_LAYER
from .reading.settings import Setting
from .state import Level, State
from .student import Experience
from .theory import Theory
from .windows.charts import Chart
from .windows.lens import Lens
from .windows.registration import Pose
from .world import World


def with_window(theory: Theory, window: Window) -> Theory:
    """A theory that sees through a window, and so knows the viewer as a sprite. If its world has
    names for its numbers, the cells that only the map has get names too."""
    sprites = tuple(Sprite(Picture.dot(cell), in_cells=True) for cell in window.viewer)
    sprites = theory.sprites or sprites
    labels = theory.labels
    if theory.channels or labels.values:
        cells = {window.unseen: "unseen"} | dict.fromkeys(
            {*window.viewer} - {window.shown}, "viewer"
        )
        names = {cell[0] if isinstance(cell, tuple) else cell: n for cell, n in cells.items()}
        labels = labels.extended(values=[names])
    return replace(
        theory, window=window, is_layered=False, sprites=sprites, stride=1, labels=labels
    )


class Stitch(NamedTuple):
    """A real step as the laws get it. Under a partial view, it has been laid on the map."""

    before: State
    """The state before it, with whatever the step has brought into sight."""
    step: Experience
    opening: State | None = None
    """The board's first state as it is now known, or None if nothing has come into sight."""
    chart: Chart | None = None
    """The map after the step."""
    window: Window | None = None
    """The theory's window, with whatever this step has shown of it."""

    def finished(self, after: State) -> State:
        """The state after the step, with its chart. If the pivot shows what is in hand, that
        overrules what has been inferred."""
        if self.chart is None or self.window is None:
            return after
        catalogue, held = after.level.catalogue, after.moment.held
        if self.window.shows_hand:
            cell = catalogue.cells[self.chart.view[self.window.pivot]]
            look = Look(BACKDROP_LAYER, Picture.dot(cell))
            held = 0 if cell == self.window.shown else catalogue.number(look)
        return replace(after, moment=after.moment._replace(held=held), chart=self.chart)


def lay(world: World, state: State, step: Experience) -> Stitch:
    """A step from a state, as the laws get it."""
    if state.window and step.board is not None:
        return Mapper(world).stitch(state, step, step.board)
    return Stitch(state, step._replace(action=on_map(state, step.action)))


class Mapper:
    """Makes the states of a world whose theory has a window."""

    def __init__(self, world: World) -> None:
        if world.theory.window is None:
            raise ValueError("This state is a map, and the model's theory has no window.")
        self._world, self._lens = world, Lens(world.theory.window, world.catalogue)

    def begin(self, observation: Ints) -> State:
        """The state of a new board."""
        chart = Chart.begun(self._lens, self._lens.read(observation))
        return replace(self._opening(chart), chart=chart)

    def stitch(self, state: State, step: Experience, observation: Ints) -> Stitch:
        """Lay a step on a state's map."""
        lens, chart, opening = self._lens, state.chart or self._chart_of(state), None
        before, after = chart.step(lens, step.action.key, lens.read(observation))
        is_same = map(np.array_equal, (chart.terrain, chart.first), (before.terrain, before.first))
        if not all(is_same):
            opening = self._opening(before)
            state = replace(self._redrawn(state, chart, before), level=opening.level, chart=before)
        board, action = self._board(after.terrain, after.pose), on_map(state, step.action)
        window = lens.revised(before.view, after.view)
        return Stitch(state, step._replace(action=action, board=board), opening, after, window)

    def _board(self, terrain: Ints, pose: Pose) -> Ints:
        return self._world.catalogue.grid(self._lens.with_viewer(terrain, pose))

    def _state(self, terrain: Ints, pose: Pose) -> State:
        world, fronts = self._world, np.zeros(terrain.shape, bool)
        setting = Setting(1, Lattice(), 1, self._lens.ground, fronts, terrain.astype(np.int16))
        state = world.begin(self._board(terrain, pose), setting)
        return replace(state, sprites=world.reader.sprites, window=self._lens.window)

    def _opening(self, chart: Chart) -> State:
        terrain, start = chart.first.copy(), chart.start
        if terrain[start[:2]] == self._lens.unseen:
            terrain[start[:2]] = self._lens.ground
        state = self._state(terrain, start)
        return replace(state, level=Level(state.board, self._world.catalogue, is_map=True))

    def _redrawn(self, state: State, old: Chart, new: Chart) -> State:
        """A state on a map that has grown or been corrected, with its hidden state as it was."""
        fresh, things = self._state(new.terrain, new.pose), state.reading.board.things.copy()
        things[:, [Y, X]] += np.subtract(new.pose[:2], old.pose[:2]).astype(things.dtype)
        board = fresh.reading.board
        board = board._replace(things=with_hidden(board.things, things, things))
        return replace(fresh, reading=fresh.reading._replace(board=board), moment=state.moment)

    def _chart_of(self, state: State) -> Chart:
        lens, terrain = self._lens, state.frame.astype(int)
        if (pose := lens.pose(terrain)) is None:
            raise ValueError("The viewer is nowhere on this state's map, so no view follows it.")
        terrain[pose[:2]] = state.backdrop[pose[:2]]
        return Chart(terrain, pose, lens.read(state.view), terrain, pose)


def on_map(state: State, action: Action) -> Action:
    """An action as the laws get it. A click on a view falls on the cell of the map under it."""
    if action.key != CLICK or state.window is None:
        return action
    window, (height, width) = state.window, state.level.shape
    pose = Lens(window, state.level.catalogue).pose(state.frame) or Pose(0, 0)
    ys, xs = pose.places(window.shape, window.pivot)
    cell = action.y // window.pitch, action.x // window.pitch
    return Action(CLICK, int(xs[cell].clip(0, width - 1)), int(ys[cell].clip(0, height - 1)))
