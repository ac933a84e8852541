"""The changes that the laws miss in a step, each with the effects that may explain it."""

from collections.abc import Container, Iterator, Sequence
from itertools import chain
from typing import cast

import numpy as np
from scipy import ndimage

from ..grids import Ending, Mask
from ..language import effects
from ..language.laws import Law
from ..language.rewriting import shuffle
from ..table import Table
from . import pictures, repaints
from .abduction import motions
from .fitting import Residual
from .permutations import permutations
from .settings import SETTINGS
from .stages import Explanation, Stage

_TOUCHING = np.ones((3, 3))
ON_THINGS = (repaints.recolourings, repaints.new_looks, repaints.growths, pictures.drawings)
"""The proposers of repaintings. Drawing the region on the board always explains it."""


def _of_motion(stage: Stage, slot: int, laws: Sequence[Law]) -> Iterator[tuple[int, Residual]]:
    table = stage.history.tables[slot]
    things = table["things"][: table["count"]]
    missed = np.flatnonzero(things["missed"]).tolist()
    leaders = [
        row for row in np.flatnonzero(things["active"]).tolist() if row and row not in missed
    ]
    # After a scroll, what seems to have moved is mostly what stays on the screen.
    missed = [
        row
        for row in missed
        if not things[0]["dx"] | things[0]["dy"] or not row or things[row]["avatar"]
    ]
    # Whatever leads must be explained before what follows it.
    along = things["x"] * things["dx"].astype(int) + things["y"] * things["dy"].astype(int)
    for row in sorted(missed, key=lambda row: (not row, not things[row]["avatar"], along[row])):
        yield row, Residual(None, 1, motions(table, row, leaders, laws))


def _regions(table: Table) -> Iterator[tuple[Mask, Mask, bool]]:
    """Each region of change that the laws miss in part, the largest of the board first; all that
    they miss of the board, or else of its margin; and whether it is the margin."""
    frame, margin = np.s_[: table["height"], : table["width"]], int(table["margin"])
    missed, changed = table["residue"][frame] > 0, table["canvas"][frame] != table["truth"][frame]
    labels, count = cast(tuple[np.ndarray, int], ndimage.label(changed, _TOUCHING))
    sizes = np.bincount(labels[missed], minlength=count + 1)
    inside = labels[margin : len(labels) - margin, margin : labels.shape[1] - margin]
    marginal = np.bincount(inside.ravel(), minlength=count + 1) == 0
    for label in np.lexsort((-sizes, marginal)).tolist():
        if sizes[label]:
            region = labels == label
            yield region, region | (missed & (marginal == marginal[label])[labels]), marginal[label]


def _of_painting(
    stage: Stage, slot: int, laws: Sequence[Law], memory: bool, tried: Container[int]
) -> Iterator[tuple[int, Residual]]:
    table = stage.history.tables[slot]
    for region, missed, marginal in _regions(table):
        if (name := int(region.argmax())) in tried:
            continue
        change, size = repaints.Change(table, missed, region, laws), int(region.sum())
        wanted = np.zeros(table["residue"].shape, bool)
        wanted[: region.shape[0], : region.shape[1]] = region
        found = (
            [*permutations(change, stage.history), *pictures.conveyors(change)] if memory else []
        )
        # Where whole places shift at a button, lesser laws would only explain bits of that.
        whole = [each for each in found if stage.gain(slot, each, wanted)[1] == size]
        decisive = change.is_remote or any(effect.name == shuffle.name for _, effect in whole)
        if whole and decisive and not table["cellular"]:
            yield -1 - name, Residual(wanted, size, whole, marginal)
        plain = chain(repaints.pickups(change), repaints.interactions(change))
        if taken := [each for each in plain if stage.gain(slot, each, wanted)[1] == size]:
            yield -2 - name - region.size, Residual(wanted, size, taken[:1], marginal)
        proposals = [found, *(propose(change) for propose in ON_THINGS)]
        if memory:
            proposals += pictures.rewrites(change), repaints.successors(change)
        known = (
            Explanation(row, law.effect)
            for law in laws[: SETTINGS.known_effects]
            for row in change.anchors[:2]
        )
        yield name, Residual(wanted, size, chain(*proposals, known), marginal)


def residuals(
    stage: Stage, slot: int, laws: Sequence[Law], memory: bool, tried: Container[int]
) -> Iterator[tuple[int, Residual]]:
    """After `stage.errors`: each missed change with a name for it, the most telling first."""
    table = stage.history.tables[slot]
    if table["stage"] == 0:
        yield from _of_motion(stage, slot, laws)
    elif table["stage"] == 1:
        yield from _of_painting(stage, slot, laws, memory, tried)
    elif outcome := int(table["outcome"]):
        ending = effects.win() if outcome == Ending.WIN else effects.lose()
        effect = effects.earn(outcome) if table["stage"] == 2 else ending
        yield 0, Residual(None, 1, [Explanation(0, effect)])
