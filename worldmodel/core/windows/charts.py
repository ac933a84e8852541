"""Stitches views into a map, in which a cell may be unknown."""

from typing import NamedTuple

import numpy as np

from ...grids import LONGEST_SIDE, Ints, Mask
from ..language.windows import Pan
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
        return (
            cls(blank, pose, np.full_like(view, lens.unseen), blank, pose)
            ._filled(lens, pose, view)[0]
            ._replace(view=view)
        )

    def step(self, lens: Lens, key: int, view: Ints) -> tuple["Chart", "Chart"]:
        """The maps before and after a step. What the step brings into sight is on both, since it
        is taken to have been there already. So they differ only in what has been seen to change."""
        usual = dict(lens.window.pans).get(key, Pan.STAY)
        pan = likeliest_pan(lens.vantage, self.view, view, usual, lens.ground)
        if pan.turns and len(lens.window.viewer) == 1:
            pan = Pan.STAY
        before, pose = self._filled(lens, self.pose.after(pan), view)
        terrain, (ys, xs, shows) = before.terrain.copy(), _shown(lens, pose, view)
        terrain[ys, xs] = view[shows]
        return before, before._replace(terrain=terrain, pose=pose, view=view)

    def _filled(self, lens: Lens, pose: Pose, view: Ints) -> tuple["Chart", Pose]:
        """This map with whatever a view from a pose shows and the latest view did not, and that
        pose on it. The viewer is taken to stand on ground until its place has been seen."""
        ys, xs, _ = _shown(lens, pose, view)
        chart = self._reaching(lens, np.append(ys, pose.y), np.append(xs, pose.x))
        pose = _shifted(pose, chart.pose.y - self.pose.y, chart.pose.x - self.pose.x)
        terrain, first, (ys, xs, shows) = chart.terrain, chart.first, _shown(lens, pose, view)
        seen, is_watched = terrain.copy(), np.zeros(terrain.shape, bool)
        seen[ys, xs] = view[shows]
        is_watched[_shown(lens, chart.pose, chart.view)[:2]] = True
        is_watched[chart.pose[:2]] = first[chart.pose[:2]] != lens.unseen
        is_new = np.zeros(terrain.shape, bool)
        is_new[ys, xs] = first[ys, xs] == lens.unseen
        terrain, first = np.where(is_watched, terrain, seen), np.where(is_new, seen, first)
        if terrain[pose[:2]] == lens.unseen:
            terrain[pose[:2]] = lens.ground
        return chart._replace(terrain=terrain, first=first), pose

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


def _shown(lens: Lens, pose: Pose, view: Ints) -> tuple[Ints, Ints, Mask]:
    """The map's rows and columns that a view shows, and the cells of the view that show them."""
    shows = view != lens.unseen
    shows[lens.window.pivot] = False
    ys, xs = pose.places(view.shape, lens.window.pivot)
    return ys[shows], xs[shows], shows
