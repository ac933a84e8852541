"""Which actions a view offers, and how often each has been worth taking.

A *handle* is a key, or a click on a blob of one look in one place. What is known of a handle backs
off to its look, and that to its colour, so a few idle clicks rule out a whole kind of decoration.
"""

from collections.abc import Hashable

import numpy as np
from numpy.typing import NDArray

from ...envs.arc3.actions import CLICK, FIRST_CLICK, SIDE, encode
from .view import AREA, COLOUR, GROUND_AREA, HEART, HIDDEN, LOOK, Ints, View

UNDO = 7
MOST_CLICKS = 160
WIDE_AREA = 100
"""Blobs this large may be boards of several cells, and are also clicked on a lattice."""
CARRIED_TRIES = 3.0
"""What a new level keeps of the evidence on each handle, since an idle thing may come to life."""
PRIOR, TRIES, GAIN = range(3)


class Usefulness:
    """Estimates, between 0 and 1, of what each handle yields."""

    def __init__(self) -> None:
        self._ids: dict[Hashable, int] = {None: 0}
        self._parents = np.zeros(1024, np.int64)
        self._counts = np.zeros((3, 1024))
        self._counts[PRIOR, 0] = 1.0
        self.lattice = _lattice(8, 4, 4)

    def offer(self, view: View, available: tuple[int, ...]) -> tuple[list[int], list[int]]:
        """The action indices worth a place in the graph, and their handles."""
        keys = [number for number in available if number != CLICK]
        actions = [encode((number, 0, 0)) for number in keys]
        handles = [self._intern(key, 0, 0.05 if key == UNDO else 0.9) for key in keys]
        if CLICK in available:
            for pixel, blob in _clicks(view, self.lattice):
                actions.append(FIRST_CLICK + pixel)
                handles.append(self._click_handle(pixel, blob))
        return actions, handles

    def situated(self, situation: Hashable) -> int:
        """A handle of its own for a key whose effect may depend on the surroundings."""
        return self._intern(("situation", situation), 0, 0.8)

    def rates(self) -> NDArray[np.float64]:
        """(handles,)"""
        prior, tries, gain = self._counts[:, : len(self._ids)]
        rates = np.ones(len(self._ids))
        for _ in range(3):
            rates = (gain + prior * rates[self._parents[: len(rates)]]) / (tries + 1)
            rates[0] = 1.0
        return rates

    def tries(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """(handles,) twice: how often each handle has been tried, and how often its look."""
        tries = self._counts[TRIES, : len(self._ids)]
        parents = self._parents[: len(tries)]
        return tries, np.where(parents > 0, tries[parents], tries)

    def learn(self, handle: int, gain: float) -> None:
        # The more general the estimate, the less one more try of the same handle says of it.
        weight = 1.0
        while handle:
            self._counts[TRIES, handle] += weight
            self._counts[GAIN, handle] += weight * gain
            weight *= (1.0 if gain else 0.7) / max(self._counts[TRIES, handle], 1)
            handle = self._parents[handle]

    def soften(self) -> None:
        self._counts[TRIES:] *= CARRIED_TRIES / self._counts[TRIES].clip(CARRIED_TRIES)

    def forget(self) -> None:
        self._counts[TRIES:] = 0

    def refine(self, rng: np.random.Generator) -> None:
        """Offer other, closer points on large blobs."""
        self.lattice = _lattice(5, *rng.integers(5, size=2))

    def _click_handle(self, pixel: int, blob: list[int]) -> int:
        if (handle := self._ids.get((blob[LOOK], pixel))) is not None:
            return handle
        area = blob[AREA]
        size, prior = (0, 0.2) if area < 4 else (1, 0.5) if area < GROUND_AREA else (2, 0.2)
        colour = self._intern(("colour", blob[COLOUR], size), 0, prior)
        look = self._intern(("look", blob[LOOK]), colour, 1.0)
        return self._intern((blob[LOOK], pixel), look, 1.0 if pixel == blob[HEART] else 0.4)

    def _intern(self, name: Hashable, parent: int, prior: float) -> int:
        if name not in self._ids:
            handle = self._ids[name] = len(self._ids)
            if handle == len(self._parents):
                self._parents = np.pad(self._parents, (0, handle))
                self._counts = np.pad(self._counts, ((0, 0), (0, handle)))
            self._parents[handle], self._counts[PRIOR, handle] = parent, prior
        return self._ids[name]


def _lattice(spacing: int, x: int, y: int) -> Ints:
    return (np.arange(y, SIDE, spacing)[:, None] * SIDE + np.arange(x, SIDE, spacing)).ravel()


def _clicks(view: View, lattice: Ints) -> list[tuple[int, list[int]]]:
    """Flat positions to click, each with its blob. In a crowd, the larger blobs are kept."""
    blobs = view.blobs[view.blobs[:, COLOUR] != HIDDEN]
    if len(blobs) > MOST_CLICKS:
        blobs = blobs[np.argsort(-blobs[:, AREA], kind="stable")[:MOST_CLICKS]]
    clicks = {blob[HEART]: blob for blob in blobs.tolist()}
    under = view.blobs[view.labels.ravel()[lattice]]
    wide = (under[:, AREA] >= WIDE_AREA) & (under[:, COLOUR] != HIDDEN)
    clicks.update(zip(lattice[wide].tolist(), under[wide].tolist(), strict=True))
    return list(clicks.items())
