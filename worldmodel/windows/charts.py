"""Stitches views into a map, in which a cell may be unknown."""

from typing import NamedTuple

import numpy as np

from ..grids import LONGEST_SIDE, Ints
from ..language.windows import Pan
from ..language.words import NO_WAY
from .lens import Lens
from .registration import Pose, likeliest_pan


class Chart(NamedTuple):
    """The map of one board. It reaches one cell past all that has been seen, and its arrays are
    never changed. Whatever is out of sight is taken to stay as it was last seen."""

    terrain: Ints
    """The value of each cell, without the viewer."""
    pose: Pose
    view: Ints
    """The latest view."""
    first: Ints
    """The value that each cell had when it was first seen."""
    start: Pose

    @classmethod
    def begun(cls, lens: Lens, view: Ints) -> "Chart":
        """The map of a first view."""
        blank, pose = np.full((1, 1), lens.unseen), Pose(0, 0)
        return cls(blank, pose, view, blank, pose).filled(lens)

    def first_terrain(self, lens: Lens) -> Ints:
        """`first`, with ground where the viewer started if that place has not been seen."""
        return _grounded(lens, self.first.copy(), self.start)

    def after(self, lens: Lens, key: int, view: Ints) -> "Chart":
        """The map after a step, with the changes in those cells that have stayed in sight."""
        usual = dict(lens.window.pans).get(key, Pan.STAY)
        pan = likeliest_pan(lens.vantage, self.view, view, usual, lens.ground)
        if pan.turns and lens.window.faces == NO_WAY:
            pan = Pan.STAY
        pose, was_watched = self.pose.after(pan), np.zeros(self.terrain.shape, bool)
        was_watched[_shown(lens, self.pose, self.view)[:2]] = True
        was_watched[self.pose[:2]] = self.first[self.pose[:2]] != lens.unseen
        (ys, xs, values), terrain = _shown(lens, pose, view), self.terrain.copy()
        is_mapped = (ys >= 0) & (ys < len(terrain)) & (xs >= 0) & (xs < len(terrain[0]))
        terrain[ys[is_mapped], xs[is_mapped]] = values[is_mapped]
        terrain = np.where(was_watched, terrain, self.terrain)
        return self._replace(terrain=terrain, pose=pose, view=view)

    def filled(self, lens: Lens) -> "Chart":
        """The map with all that its latest view shows. It is this one, if that adds nothing."""
        ys, xs, _ = _shown(lens, self.pose, self.view)
        chart = self._reaching(lens, np.append(ys, self.pose.y), np.append(xs, self.pose.x))
        ys, xs, values = _shown(lens, chart.pose, self.view)
        terrain, first = chart.terrain.copy(), chart.first.copy()
        terrain[ys, xs] = values
        first[ys, xs] = np.where(first[ys, xs] == lens.unseen, values, first[ys, xs])
        terrain = _grounded(lens, terrain, chart.pose)
        if chart is self and (terrain == self.terrain).all() and (first == self.first).all():
            return self
        return chart._replace(terrain=terrain, first=first)

    def _reaching(self, lens: Lens, ys: Ints, xs: Ints) -> "Chart":
        """This map, grown to reach past some places. Past the largest size of a board, it drops
        its far side, and begins again from where the viewer is."""
        widths, cuts = [], []
        for places, side in zip((ys, xs), self.terrain.shape, strict=True):
            low, high = max(1 - int(places.min()), 0), max(int(places.max()) + 2 - side, 0)
            excess = max(low + side + high - LONGEST_SIDE, 0)
            widths.append((low, high))
            cuts.append(0 if low else excess)
        if not np.any(widths):
            return self
        kept = tuple(slice(cut, cut + LONGEST_SIDE) for cut in cuts)
        whole = [np.pad(a, widths, constant_values=lens.unseen) for a in (self.terrain, self.first)]
        shift = widths[0][0] - cuts[0], widths[1][0] - cuts[1]
        terrain, pose = whole[0][kept], _shifted(self.pose, *shift)
        if terrain.shape != whole[0].shape:
            return Chart(terrain, pose, self.view, terrain, pose)
        return Chart(terrain, pose, self.view, whole[1], _shifted(self.start, *shift))


def _shifted(pose: Pose, down: int, across: int) -> Pose:
    return Pose(pose.y + down, pose.x + across, pose.turns)


def _grounded(lens: Lens, terrain: Ints, pose: Pose) -> Ints:
    """Put ground under the viewer, if nothing is known to be there."""
    if terrain[pose[:2]] == lens.unseen:
        terrain[pose[:2]] = lens.ground
    return terrain


def _shown(lens: Lens, pose: Pose, view: Ints) -> tuple[Ints, Ints, Ints]:
    """The map's rows and columns that a view shows, and their values."""
    shows = view != lens.unseen
    shows[lens.window.pivot] = False
    ys, xs = pose.places(view.shape, lens.window.pivot)
    return ys[shows], xs[shows], view[shows]
