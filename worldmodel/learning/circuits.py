"""Finds the table of places by which an action passes colours from patch to patch."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from ..boards.board import LOOK, X, Y
from ..grids import Ints, Mask
from ..language.words import Attribute, Verb
from .history import History, TapedStep

FEWEST_CHANGES, MOST_PLACES = 3, 200
MISFIT = 1e5

LONGEST_LINK, KNOWN_LINK, SWAP = 2.5, 0.6, 3.0
"""Costs in the gap between neighbours: a link's most, one that another action uses, and a swap."""

type Place = tuple[int, int]
type Table = tuple[tuple[Place, Place], ...]
type Links = dict[tuple[int, ...], Table]
"""The latest table for each cause."""


def _cause(record: TapedStep) -> tuple[int, ...]:
    """The key, or the patch that was clicked, and the level."""
    moment, backdrop = record.step.moment, record.step.before.backdrop
    if moment.click_y < 0:
        return moment.level, moment.key
    return moment.level, *backdrop.patches[
        backdrop.owners[moment.click_y, moment.click_x], : X + 1
    ].tolist()


def _distances(places: Ints, is_moving: Mask) -> NDArray[np.float64]:
    """(places, places): what it costs for one to pass its colour to another."""
    far = np.linalg.norm(places[:, None] - places, axis=2)
    gaps = far[np.ix_(is_moving, is_moving)]
    far /= np.median(np.where(gaps > 0, gaps, np.inf).min(axis=1))
    return far.clip(max=LONGEST_LINK) ** 2 + far / 10


def _rings(costs: NDArray[np.float64]) -> Ints:
    """Each place's cheapest source. Two that would trade colours are likelier part of a ring."""
    places, sources = linear_sum_assignment(costs)
    for _ in range(3):
        swapped = places[(sources[sources] == places) & (sources != places)]
        costs[swapped, sources[swapped]] += SWAP
        _, sources = linear_sum_assignment(costs)
    return sources


def circuit(history: History, record: TapedStep, patch: Ints, links: Links) -> Table:
    """Each place of the patch's shape, with the place whose colour it takes. That is the shortest
    shuffle that best fits the steps with the same cause."""
    backdrop, shapes = record.step.before.backdrop, history.catalogue.rows["attributes"]
    alike = (
        shapes[backdrop.patches[:, LOOK], Attribute.SHAPE] == shapes[patch[LOOK], Attribute.SHAPE]
    )
    places = backdrop.patches[alike, Y : X + 1]
    if len(places) > MOST_PLACES:
        return ()
    cause = _cause(record)
    steps = [r.step for r in history.records if r.events[Verb.BECOME] and _cause(r) == cause]
    steps = [step for step in steps if step.before.backdrop.pixels.shape == backdrop.pixels.shape]
    steps.sort(key=lambda step: step is record.step)
    old = np.array([step.before.backdrop.pixels[*places.T] for step in steps])
    new = np.array([step.after.backdrop.pixels[*places.T] for step in steps])
    is_moving = (old != new).any(axis=0)
    if is_moving.sum() < FEWEST_CHANGES or (np.sort(old[-1]) != np.sort(new[-1])).any():
        return ()
    costs = _distances(places, is_moving)
    numbers = {(y, x): number for number, (y, x) in enumerate(places.tolist())}
    for other, table in links.items():
        if other != cause and other[0] == cause[0]:
            for one, another in table:
                if one in numbers and another in numbers:
                    ends = [numbers[one], numbers[another]]
                    costs[ends, ends[::-1]] = costs[ends, ends[::-1]].clip(max=KNOWN_LINK)
    sources = _rings(costs + MISFIT * (new[:, :, None] != old[:, None, :]).sum(axis=0))
    if (new[-1] != old[-1, sources]).any():
        return ()
    pairs = zip(places.tolist(), places[sources].tolist(), strict=True)
    links[cause] = tuple(sorted(((y, x), (v, u)) for (y, x), (v, u) in pairs if (y, x) != (v, u)))
    return links[cause]
