"""Finds the table of places by which an action passes colours from patch to patch."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from ...grids import Ints
from ..boards.board import LOOK, X, Y
from ..language.words import Attribute, Verb
from .history import History, Record

FEWEST_CHANGES, MOST_PLACES = 3, 200
MISFIT = 1e5

type Place = tuple[int, int]


def _cause(record: Record) -> object:
    """The key, or the patch that was clicked, and the level."""
    moment, backdrop = record.step.moment, record.step.before.backdrop
    if moment.click_y < 0:
        return moment.level, moment.key
    return moment.level, backdrop.patches[
        backdrop.owners[moment.click_y, moment.click_x], : X + 1
    ].tolist()


def circuit(history: History, record: Record, patch: Ints) -> tuple[tuple[Place, Place], ...]:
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
    steps.sort(key=lambda step: step is record.step)
    old = np.array([step.before.backdrop.pixels[*places.T] for step in steps])
    new = np.array([step.after.backdrop.pixels[*places.T] for step in steps])
    is_moving = (old != new).any(axis=0)
    if is_moving.sum() < FEWEST_CHANGES or (np.sort(old[-1]) != np.sort(new[-1])).any():
        return ()
    squares = ((places[:, None] - places) ** 2).sum(axis=2)
    costs = squares + MISFIT * (new[:, :, None] != old[:, None, :]).sum(axis=0)
    _, sources = linear_sum_assignment(costs)
    if (new[-1] != old[-1, sources]).any():
        return ()
    pairs = zip(places.tolist(), places[sources].tolist(), strict=True)
    return tuple(sorted(((y, x), (v, u)) for (y, x), (v, u) in pairs if (y, x) != (v, u)))
