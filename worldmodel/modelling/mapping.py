"""Joins a map to the laws: they see it as the board of a world that is in full view."""

from dataclasses import replace

import numpy as np

from ..boards.board import X, Y, with_hidden
from ..boards.lattice import Lattice
from ..grids import CLICK, Action, Ints
from ..language.contents import Sprite
from ..language.pictures import Look, Picture
from ..language.windows import Window
from ..language.words import BACKDROP_LAYER
from ..reading.settings import Setting
from ..theories.theory import Theory
from ..windows.charts import Chart
from ..windows.lens import Lens
from ..windows.registration import Pose
from ..worlds.state import Level, State
from ..worlds.world import ModelWorld
from .student import RealStep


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


def _lens_of(world: ModelWorld) -> Lens:
    if world.theory.window is None:
        raise ValueError("This state is a map, and the model's theory has no window.")
    return Lens(world.theory.window, world.catalogue)


def _state(world: ModelWorld, lens: Lens, terrain: Ints, pose: Pose, level: Level) -> State:
    fronts, grid = np.zeros(terrain.shape, bool), lens.board(terrain, pose)
    setting = Setting(1, Lattice(), 1, lens.ground, fronts, terrain.astype(np.int16))
    state = world.begin(grid, setting)
    return replace(state, level=level, sprites=world.reader.sprites, window=lens.window)


def _level(world: ModelWorld, lens: Lens, chart: Chart) -> Level:
    return Level(lens.board(chart.first_terrain(lens), chart.start), world.catalogue, is_map=True)


def first_state(world: ModelWorld, observation: Ints) -> State:
    """The state of a new board, of which the world's window shows an observation."""
    lens = _lens_of(world)
    chart = Chart.begun(lens, lens.read(observation))
    state = _state(world, lens, chart.terrain, chart.pose, _level(world, lens, chart))
    return replace(state, chart=chart)


def opening_of(world: ModelWorld, state: State) -> State:
    """The state in which a real state's board began, with all that has been seen of it."""
    assert state.chart
    lens = _lens_of(world)
    return _state(world, lens, state.chart.first_terrain(lens), state.chart.start, state.level)


def _chart_of(lens: Lens, state: State) -> Chart:
    """The chart that an imagined state stands for."""
    terrain = state.frame.astype(int)
    if (pose := lens.pose(terrain)) is None:
        raise ValueError("The viewer is nowhere on this state's map, so no view follows it.")
    terrain[pose[:2]] = state.backdrop[pose[:2]]
    return Chart(terrain, pose, lens.read(state.view), terrain, pose)


class Stitch:
    """Lays a real step on a state's map. In full view, it leaves the step as it is.

    The laws get the map as it was known, with the changes that have been seen on it. What the step
    brings into sight is added afterwards. Otherwise a law could tell that a door is about to open
    by knowing what lies behind it.
    """

    def __init__(self, world: ModelWorld, state: State, step: RealStep) -> None:
        self._world, self._charts = world, tuple[Chart, ...]()
        self.step = step
        """The step as the laws get it."""
        if state.window and step.board is not None:
            self._lens = lens = _lens_of(world)
            before = state.chart or _chart_of(lens, state)
            changed = before.after(lens, step.action.key, lens.read(step.board))
            self._charts = before, changed, changed.filled(lens)
            self.step = step._replace(board=lens.board(changed.terrain, changed.pose))

    def revised_window(self) -> Window | None:
        """The theory's window, with whatever this step shows of it."""
        if not self._charts:
            return self._world.theory.window
        return self._lens.revised(self._charts[0].view, self._charts[1].view)

    def finish(self, after: State) -> State:
        """The state that the step has led to, given the one that the laws have got."""
        if not self._charts:
            return after
        world, lens, (_, changed, filled) = self._world, _lens_of(self._world), self._charts
        moment = after.moment._replace(held=self._held(lens, after))
        after = replace(after, moment=moment, chart=changed)
        if filled is changed:
            return after
        fresh = _state(world, lens, filled.terrain, filled.pose, _level(world, lens, filled))
        board, things = fresh.reading.board, after.reading.board.things.copy()
        things[:, [Y, X]] += np.subtract(filled.pose[:2], changed.pose[:2]).astype(things.dtype)
        board = board._replace(things=with_hidden(board.things, things, things))
        reading = fresh.reading._replace(board=board)
        return replace(fresh, reading=reading, moment=moment, chart=filled, unrevealed=after)

    def _held(self, lens: Lens, after: State) -> int:
        """The look that is in hand. If the pivot shows that, it overrules what is inferred."""
        value, catalogue = self._charts[1].view[lens.window.pivot], self._world.catalogue
        if not lens.window.shows_hand:
            return after.moment.held
        look = Look(BACKDROP_LAYER, Picture.dot(catalogue.cells[value]))
        return 0 if value == lens.shown else catalogue.number(look)


def on_map(state: State, action: Action) -> Action:
    """An action as the laws get it. A click on a view falls on the cell of the map under it."""
    if action.key != CLICK or state.window is None:
        return action
    window, (height, width) = state.window, state.level.shape
    pose = Lens(window, state.level.catalogue).pose(state.frame) or Pose(0, 0)
    ys, xs = pose.places(window.shape, window.pivot)
    cell = action.y // window.pitch, action.x // window.pitch
    return Action(CLICK, int(xs[cell].clip(0, width - 1)), int(ys[cell].clip(0, height - 1)))
