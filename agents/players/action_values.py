"""Which actions a state offers, and how often each has been worth taking.

An action's *class* is a key, or a click on a thing of one look in one place. A class's estimate
backs off to its look, and that to its colour, so a few idle clicks rule out a kind of decoration.
"""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...worldmodel import Entity, State
from ...worldmodel.boards.lattice import Lattice
from ...worldmodel.grids import CLICK, Action, Ints, Mask
from .settings import SETTINGS

PRIOR, TRIES, GAIN = range(3)


class ActionValues:
    """Estimates, between 0 and 1, of what each class yields. `undo` are keys that go back."""

    def __init__(self, undo: tuple[int, ...] = ()) -> None:
        self._undo = undo
        self._ids: dict[Hashable, int] = {None: 0}
        self._parents = np.zeros(1024, np.int64)
        self._counts = np.zeros((3, 1024))
        self._counts[PRIOR, 0] = 1.0
        self._finer: Lattice | None = None

    def offer(
        self, state: State, keys: tuple[int, ...], board: Mask, cells: Lattice | None
    ) -> dict[Action, int]:
        """The actions worth a place in the graph, with their classes. What is off the `board` is
        seldom a button, and has one class for each colour. `cells` overrule the state's own."""
        priors = {
            key: SETTINGS.undo_prior if key in self._undo else SETTINGS.key_prior
            for key in keys
            if key >= 0
        }
        offers = {Action(key): self._intern(key, 0, prior) for key, prior in priors.items()}
        displays = self._intern("displays", 0, SETTINGS.display_prior)
        if CLICK not in keys:
            return offers
        for x, y, thing, central in self._clicks(state, board, cells):
            share = thing.area / board.size
            size, prior = (
                (0, SETTINGS.odd_size_prior)
                if share < SETTINGS.speck_share
                else (1, SETTINGS.click_prior)
                if share < SETTINGS.ground_share
                else (2, SETTINGS.odd_size_prior)
            )
            if board[y, x]:
                colour = self._intern(("colour", thing.colour, size), 0, prior)
                look = self._intern(("look", thing.look if size < 2 else colour), colour, 1.0)
                action_class = self._intern(
                    (look, x, y), look, 1.0 if central else SETTINGS.off_centre_prior
                )
                offers.setdefault(Action(CLICK, x, y), action_class)
            elif (
                action_class := self._intern((displays, thing.colour), displays, 1.0)
            ) not in offers.values():
                offers[Action(CLICK, x, y)] = action_class
        return offers

    def _clicks(
        self, state: State, mask: Mask, cells: Lattice | None
    ) -> list[tuple[int, int, Entity, bool]]:
        """Pixels to click, each with its thing and whether it is that thing's centre."""
        board, lattice = state.board, cells or state.level.lattice
        coarse = lattice.is_coarse(board.shape) and not (
            self._finer and lattice.pitch > SETTINGS.widest_cell
        )
        spacing = max(board.shape) // 8 or 1
        pitch, left, top = lattice if coarse else self._finer or Lattice(spacing)
        plain = (e for e in state.entities if e.colours.bit_count() == 1)
        things = sorted(plain, key=lambda thing: -thing.area)
        owners, clicks = np.full(board.shape, -1), []
        for number, thing in enumerate(things := things[: SETTINGS.most_clicks]):
            box = box_of(thing)
            owners[box][board[box] == thing.colour] = number
        for y in range((top + pitch // 2) % pitch, board.shape[0], pitch):
            for x in range((left + pitch // 2) % pitch, board.shape[1], pitch):
                thing = things[owners[y, x]] if owners[y, x] >= 0 else None
                if thing and thing.area >= (
                    pitch**2 if coarse else SETTINGS.wide_share * board.size
                ):
                    clicks.append(
                        (x, y, thing, coarse and thing.area < SETTINGS.ground_share * board.size)
                    )
        done = {thing for _, _, thing, _ in clicks} if coarse else set()
        centres = ((_centre(board, mask, thing), thing) for thing in things if thing not in done)
        return [(*centre, thing, True) for centre, thing in centres if centre] + clicks

    def rates(self) -> NDArray[np.float64]:
        """(classes,): the value of each."""
        prior, tries, gain = self._counts[:, : len(self._ids)]
        rates = np.ones(len(self._ids))
        for _ in range(3):
            rates = (gain + prior * rates[self._parents[: len(rates)]]) / (tries + 1)
            rates[0] = 1.0
        return rates

    def learn(self, action_class: int, gain: float) -> None:
        """Count a try. The more general the estimate, the less one more of the same says of it."""
        weight = 1.0
        while action_class:
            self._counts[TRIES, action_class] += weight
            self._counts[GAIN, action_class] += weight * gain
            tries = max(self._counts[TRIES, action_class], 1)
            weight *= (1.0 if gain else SETTINGS.idle_weight) / tries
            action_class = self._parents[action_class]

    def discount(self, tries: float = SETTINGS.carried_tries) -> None:
        """Keep of each class the evidence of at most so many tries."""
        self._counts[TRIES:] *= tries / self._counts[TRIES].clip(max(tries, 1))

    def refine(self, rng: np.random.Generator, shape: tuple[int, ...]) -> None:
        """Offer other, closer points on wide things."""
        pitch = max(shape) // 12 or 1
        self._finer = Lattice(pitch, *rng.integers(pitch, size=2).tolist())

    def begin_level(self) -> None:
        """Go back to the board's own cells, and doubt what other levels have shown."""
        self._finer = None
        self.discount()

    def _intern(self, name: Hashable, parent: int, prior: float) -> int:
        if name not in self._ids:
            action_class = self._ids[name] = len(self._ids)
            if action_class == len(self._parents):
                self._parents = np.pad(self._parents, (0, action_class))
                self._counts = np.pad(self._counts, ((0, 0), (0, action_class)))
            self._parents[action_class], self._counts[PRIOR, action_class] = parent, prior
        return self._ids[name]


def _centre(board: Ints, mask: Mask, thing: Entity) -> tuple[int, int] | None:
    """The most central pixel of a thing that shows, within the mask if any is."""
    rows, columns = box = box_of(thing)
    own, x, y = board[box] == thing.colour, thing.width // 2, thing.height // 2
    inside = own & mask[box]
    if not (y < own.shape[0] and x < own.shape[1] and inside[y, x]):
        if not len(pixels := np.argwhere(inside if inside.any() else own)):
            return None
        y, x = pixels[np.abs(pixels - (y, x)).sum(axis=1).argmin()].tolist()
    return columns.start + x, rows.start + y


def box_of(thing: Sequence[Any]) -> tuple[slice, slice]:
    """The part of the frame that a thing covers, given its x, y, width and height."""
    x, y, width, height = thing[:4]
    return slice(max(y, 0), max(y + height, 0)), slice(max(x, 0), max(x + width, 0))
