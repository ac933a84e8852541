"""Shows a map through a window. Maps and views here are (height, width) values of a catalogue."""

import numpy as np

from ..boards.catalogue import Catalogue
from ..grids import Ints
from ..language.windows import Window
from ..language.words import NO_WAY
from .registration import Pose
from .sight import Vantage


class Lens:
    """A window, with its cells numbered by a catalogue."""

    def __init__(self, window: Window, catalogue: Catalogue) -> None:
        self.window, self._catalogue, value = window, catalogue, catalogue.value
        self.shown, self.ground = value(window.shown), value(window.ground)
        self.unseen, self._viewer = value(window.unseen), [*map(value, window.viewer)]
        self.vantage = Vantage(window.pivot, self.unseen, frozenset(map(value, window.opaque)))

    def read(self, observation: Ints) -> Ints:
        """The view that an observation shows."""
        return self._catalogue.values(observation[:: self.window.pitch, :: self.window.pitch])

    def write(self, view: Ints) -> Ints:
        """The observation that shows a view."""
        pitch = self.window.pitch
        return self._catalogue.grid(view.repeat(pitch, axis=0).repeat(pitch, axis=1))

    def board(self, terrain: Ints, pose: Pose) -> Ints:
        """A map with the viewer drawn on it, in the world's own cells."""
        frame, faces = terrain.copy(), self.window.faces
        frame[pose.y, pose.x] = self._viewer[0 if faces == NO_WAY else (faces + pose.turns) % 4]
        return self._catalogue.grid(frame)

    def pose(self, frame: Ints) -> Pose | None:
        """Where the viewer is drawn on a map, if it is."""
        faces = self.window.faces
        for way, value in enumerate(self._viewer):
            if len(places := np.argwhere(frame == value)):
                y, x = places[0].tolist()
                return Pose(y, x, 0 if faces == NO_WAY else (way - faces) % 4)
        return None

    def view(self, frame: Ints, held: int | None) -> Ints:
        """What the viewer sees of a map, with a value in hand or None. In a world that hides
        nothing, an unknown cell is taken for ground."""
        window, view = self.window, np.full(self.window.shape, self.unseen)
        if (pose := self.pose(frame)) is not None:
            ys, xs = pose.places(window.shape, window.pivot)
            is_mapped = (ys >= 0) & (ys < frame.shape[0]) & (xs >= 0) & (xs < frame.shape[1])
            view[is_mapped] = frame[ys[is_mapped], xs[is_mapped]]
        if window.opaque:
            view[~self.vantage.in_sight(view[None])[0]] = self.unseen
        else:
            view[view == self.unseen] = self.ground
        view[window.pivot] = held if window.shows_hand and held is not None else self.shown
        return view

    def revised(self, before: Ints, after: Ints) -> Window:
        """The window, given one more step. More cells may be found to be opaque, and the pivot to
        show what has just been taken off the board, or else mere ground in place of the viewer."""
        window, cells = self.window, self._catalogue.cells
        if window.shown not in window.viewer and np.count_nonzero(after == self.shown) > 1:
            window = window._replace(ground=window.shown)
        opaque = frozenset(cells[value] for value in self.vantage.revised(after[None]).opaque)
        held = after[window.pivot]
        is_taken = held != before[window.pivot] == self.shown and held in before[before != after]
        return window._replace(opaque=opaque, shows_hand=bool(window.shows_hand or is_taken))
