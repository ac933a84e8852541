"""The changes that the laws miss in a step, each with the effects that may explain it."""

from collections.abc import Container, Iterator, Sequence
from itertools import chain
from typing import cast

import numpy as np
from scipy import ndimage

from ..grids import Ending
from ..language import effects
from ..language.laws import Law
from . import pictures, repaints
from .abduction import motions
from .fitting import Puzzle
from .shuffles import shuffles
from .stages import Explanation, Stage

ON_THINGS = (repaints.recolourings, repaints.new_looks, repaints.growths, pictures.drawings)
"""The proposers of repaintings. Drawing the region on the board always explains it."""


def _of_motion(stage: Stage, slot: int, laws: Sequence[Law]) -> Iterator[tuple[int, Puzzle]]:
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
        if not things[0]["dx"] | things[0]["dy"] or not row or things[row]["pilot"]
    ]
    # Whatever leads must be explained before what follows it.
    along = things["x"] * things["dx"].astype(int) + things["y"] * things["dy"].astype(int)
    for row in sorted(missed, key=lambda row: (not row, not things[row]["pilot"], along[row])):
        yield row, Puzzle(None, 1, motions(table, row, leaders, laws))


def _of_painting(
    stage: Stage, slot: int, laws: Sequence[Law], memory: bool, tried: Container[int]
) -> Iterator[tuple[int, Puzzle]]:
    table = stage.history.tables[slot]
    frame = np.s_[: table["height"], : table["width"]]
    missed, changed = table["residue"][frame] > 0, table["canvas"][frame] != table["truth"][frame]
    labels, _ = cast(tuple[np.ndarray, int], ndimage.label(changed, np.ones((3, 3))))
    sizes = np.bincount(labels[missed], minlength=1)
    for label in np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)].tolist():
        region = np.zeros(table["residue"].shape, bool)
        region[frame] = labels == label
        name, size = int(region.argmax()), int(region.sum())
        if name in tried:
            continue
        change = repaints.Change(table, missed | region[frame], region[frame], laws)
        # Where whole places shift under a click, lesser laws would only explain bits of that.
        found = [*shuffles(change, stage.history), *pictures.conveyors(change)] if memory else []
        whole = [each for each in found if stage.gain(slot, each, region)[1] == size]
        decisive = table["click_x"] >= 0 or any(effect.name == "shuffle" for _, effect in whole)
        if whole and decisive and not table["cellular"]:
            yield -1 - name, Puzzle(region, size, whole)
        proposals = [found, *(propose(change) for propose in ON_THINGS)]
        if memory:
            proposals.append(pictures.rewrites(change))
        known = (Explanation(row, law.effect) for law in laws[-24:] for row in change.anchors[:2])
        yield name, Puzzle(region, size, chain(*proposals, known))


def puzzles(
    stage: Stage, slot: int, laws: Sequence[Law], memory: bool, tried: Container[int]
) -> Iterator[tuple[int, Puzzle]]:
    """After `stage.errors`: each missed change with a name for it, the most telling first."""
    table = stage.history.tables[slot]
    if table["stage"] == 0:
        yield from _of_motion(stage, slot, laws)
    elif table["stage"] == 1:
        yield from _of_painting(stage, slot, laws, memory, tried)
    elif table["ending"]:
        effect = effects.win() if table["ending"] == Ending.WIN else effects.lose()
        yield 0, Puzzle(None, 1, [Explanation(0, effect)])
