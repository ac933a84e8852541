"""Keeps precedents, and lists the ways in which they fit a board."""

from collections.abc import Hashable, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from ..grids import CLICK, Action, Immutable, Ints
from ..language.pictures import SYMMETRIES, turned
from ..worlds.state import State
from .placing import FIT, Shelf, Sight, carry_out, marks_of, place
from .precedents import ClickedPatch, Precedent

MOST_PRECEDENTS, MOST_ALIKE = 600, 4
"""The oldest give way past so many in all, and past so many that make the same change."""
MOST_PLACES = 1500, 200
"""A piece is sought by a colour that has at most so many pixels: as it was, and turned."""
SLIGHTLY = 0.05
"""With no more than this share of its rim unlike, a precedent fits exactly."""


class Candidates(NamedTuple):
    """The ways in which precedents fit one board."""

    fits: NDArray[np.void]
    symmetries: Ints
    sorts: Ints
    """A number for each, from 0 to 127, which is equal for those that fit in the same manner."""
    features: dict[str, np.ndarray]


def _turned_click(click: ClickedPatch, symmetry: int, shape: tuple[int, ...]) -> ClickedPatch:
    if click.y < 0:
        return click
    (y, x, top, left, height, width, colour), (rows, columns) = click, shape
    if symmetry >= 4:
        x, left = columns - 1 - x, columns - left - width
    for _ in range(symmetry % 4):
        y, x, top, left = columns - 1 - x, y, columns - left - width, top
        height, width, rows, columns = width, height, columns, rows
    return ClickedPatch(y, x, top, left, height, width, colour)


class PrecedentIndex(Immutable):
    """Some precedents, each with the name of its exception."""

    def __init__(self, entries: tuple[tuple[Precedent, Hashable], ...] = ()) -> None:
        self.entries = entries

    def added(self, precedent: Precedent, source: Hashable) -> "PrecedentIndex":
        """The library with one more precedent."""
        alike = [n for n, (old, _) in enumerate(self.entries) if old.likeness == precedent.likeness]
        kept = [entry for n, entry in enumerate(self.entries) if n not in alike[: 1 - MOST_ALIKE]]
        return PrecedentIndex((*kept[1 - MOST_PRECEDENTS :], (precedent, source)))

    @cached_property
    def _shelf(self) -> Shelf:
        return Shelf.of([precedent for precedent, _ in self.entries])

    @cached_property
    def _causes(self) -> Ints:
        """(3, precedents): the key, whether it is reversed, and the level."""
        return np.array([(p.key, p.is_reversed, p.level) for p, _ in self.entries]).T

    def _of_key(self, key: int, symmetry: int, arrows: Mapping[int, int]) -> Ints:
        """The precedents that an action calls for, once the board has been turned."""
        own, opposite = key, CLICK if key == CLICK else None
        if key in arrows:
            way = (symmetry + (-arrows[key] if symmetry >= 4 else arrows[key])) % 4
            pointing = {way: key for key, way in arrows.items()}
            own, opposite = pointing.get(way), pointing.get(way ^ 2)
        keys, is_reversed, _ = self._causes
        return np.flatnonzero(np.where(is_reversed, keys == opposite, keys == own))

    def candidates(
        self, state: State, values: Ints, action: Action, arrows: Mapping[int, int]
    ) -> Candidates:
        """The best place for each of an action's precedents, under each symmetry, on a state's
        board, which has some `values`."""
        remoteness, click = np.zeros(values.shape, np.int32), ClickedPatch.of(values, action)
        if state.past:
            is_still = np.atleast_3d(state.past[-1][0] == state.board).all(axis=2)
            remoteness[:] = np.asarray(ndimage.distance_transform_cdt(is_still)).clip(0)
        planes, found = (values, marks_of(values.shape), remoteness), []
        for symmetry in SYMMETRIES:
            fits = np.zeros(len(wanted := self._of_key(action.key, symmetry, arrows)), FIT)
            if len(wanted):
                shown, marks, far = (turned(plane, symmetry).copy() for plane in planes)
                sight = Sight(shown, marks, far, _turned_click(click, symmetry, values.shape))
                fits = fits[: place(self._shelf, wanted, sight, MOST_PLACES[symmetry > 0], fits)]
            found.append(fits)
        fits, symmetries = np.concatenate(found), np.repeat(SYMMETRIES, [*map(len, found)])
        features = self._features(fits, symmetries, click, state.moment.level)
        names = "is_turned", "is_reversed", "is_apart", "same_button", "is_astray", "other_colour"
        traits = [*(features[name] > 0 for name in names), fits["unlike_rim"] > SLIGHTLY]
        return Candidates(fits, symmetries, np.dot(1 << np.arange(len(traits)), traits), features)

    def _features(
        self, fits: NDArray[np.void], symmetries: Ints, click: ClickedPatch, level: int
    ) -> dict[str, np.ndarray]:
        """What speaks for or against each fit. A click on the `same_button` as the precedent's may
        act anywhere. Any other is `astray` by as much as the change has not kept beside it."""
        numbers, is_turned = fits["precedent"].astype(int), symmetries > 0
        (_, is_reversed, levels), clicks = self._causes[:, numbers], self._shelf.clicks[numbers]
        same_button = (clicks[:, 2:] == click[2:]).all(axis=1) & (click.height > 0)
        same_button &= (levels == level) & ~is_turned
        astray = (click.y >= 0) * np.log2(1 + fits["astray"])
        return {name: fits[name] for name in ("unlike", "unlike_rim", "is_apart", "missing")} | {
            "is_turned": is_turned,
            "is_reversed": is_reversed,
            "same_level": levels == level,
            "remote": np.log2(1 + fits["remote"]) * ((click.y < 0) | (astray > 0)),
            "same_button": same_button,
            "is_astray": (astray > 0) & ~same_button,
            "astray": astray,
            "other_colour": clicks[:, -1] != click.colour,
            "is_click": np.full(len(fits), click.y >= 0),
            "button_astray": same_button & (astray > 0),
        }

    def source(self, candidates: Candidates, row: int) -> Hashable:
        """The name of a candidate's exception."""
        return self.entries[int(candidates.fits["precedent"][row])][1]

    def carry_out(self, candidates: Candidates, row: int, values: Ints) -> None:
        """Make a candidate's change in a board's values."""
        fit = candidates.fits[row]
        shown = turned(values, candidates.symmetries[row])
        carry_out(self.entries[int(fit["precedent"])][0], fit["shifts"], shown)
