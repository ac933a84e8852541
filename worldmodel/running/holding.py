"""What is in hand: the last patch to give way to the floor, until its like is put back."""

from ..boards.board import HEADING, LOOK, Things
from ..boards.catalogue import LookRow
from ..boards.records import Rows
from ..compiled import inner, kernel
from ..grids import Ints
from .tape import Small


@inner
def have_moved(before: Things, after: Things) -> bool:
    """Whether two boards differ in their things' looks or places."""
    differs = len(before) != len(after)
    for row in range(min(len(before), len(after))):
        for column in range(HEADING):
            differs |= before[row, column] != after[row, column]
    return differs


@kernel
def held_after(
    looks: Rows[LookRow],
    backdrop: tuple[Ints, Small, Things],
    new: Ints,
    things: tuple[Things, Things],
    floor: int,
    held: int,
    areas: Small,
) -> int:
    """The look that is in hand after a step, or 0. The `backdrop` before it has flat pixels, their
    owners and its patches. With full hands, only a thing that moves takes another. `areas` is
    scratch, with a number for each patch."""
    (old, owners, patches), taken, has_covered_floor = backdrop, -1, False
    for patch in range(len(patches)):
        areas[patch] = 0
    for place in range(len(old)):
        if old[place] == new[place]:
            continue
        if held and new[place] == looks[held].ink:
            return 0
        has_covered_floor |= old[place] == floor
        areas[owners[place]] += new[place] == floor
    if held and not have_moved(things[0], things[1]):
        return 0 if has_covered_floor else held
    for patch in range(len(patches)):
        taken = patch if areas[patch] > (areas[taken] if taken >= 0 else 0) else taken
    return patches[taken, LOOK] if taken >= 0 else held
