"""The scores of one predicted frame, the quartiles of a curve, and the cost of a change in bits."""

from collections.abc import Callable, Iterable, Sequence
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from ...envs.arc3.actions import SIDE
from ...envs.arc3.perception import Change, changes
from ...envs.arc3.steps import COLOURS
from ...envs.gridworlds.spaces import Grid, differing
from .lives import Transition

CHANGE_BITS = 12
BIN_BITS = 4
RIM = 3
"""The depth in pixels of an ARC-AGI-3 frame's edge, where budget bars lie. It is not board."""


class FixedPerception(NamedTuple):
    """How the metrics see one kind of game."""

    changes: Callable[[Any, Any], frozenset[Change]]
    rim: int


def cell_changes(before: Grid, after: Grid) -> frozenset[Change]:
    """A grid world's changes: each cell that differs, with its new value."""
    places = np.flatnonzero(differing(before, after))
    cells = after.reshape(after.shape[0] * after.shape[1], -1)[places].tolist()
    return frozenset(
        Change(int(n), "cell", tuple(cell)) for n, cell in zip(places, cells, strict=True)
    )


ARC, CELLS = FixedPerception(changes, RIM), FixedPerception(cell_changes, 0)


def perception_of(transition: Transition) -> FixedPerception:
    return CELLS if isinstance(transition.action, int) else ARC


def change_f1(
    before: Grid, truth: Grid, guess: Grid, perception: FixedPerception = ARC
) -> float | None:
    """F1 of the changes that the perception sees, or None if none truly happened."""
    if not (true := perception.changes(before, truth)):
        return None
    predicted = perception.changes(before, guess)
    return 2 * len(true & predicted) / (len(true) + len(predicted))


def pixel_f1(
    before: Grid, truth: Grid, guess: Grid, perception: FixedPerception = ARC
) -> float | None:
    """F1 of the pixels that differ from `before`, or None if none truly do."""
    true, predicted = differing(truth, before), differing(guess, before)
    if not true.any():
        return None
    return float(2 * (true & ~differing(guess, truth)).sum() / (true.sum() + predicted.sum()))


def exact_frame(before: Grid, truth: Grid, guess: Grid, perception: FixedPerception = ARC) -> float:
    return float(np.array_equal(truth, guess))


def exact_change(
    before: Grid, truth: Grid, guess: Grid, perception: FixedPerception = ARC
) -> float | None:
    """Whether the whole board is right, or None if it did not change."""
    return (
        None
        if same_board(before, truth, perception)
        else float(same_board(truth, guess, perception))
    )


def exact_still(
    before: Grid, truth: Grid, guess: Grid, perception: FixedPerception = ARC
) -> float | None:
    """Whether the whole board is right, or None if it changed."""
    return (
        float(same_board(truth, guess, perception))
        if same_board(before, truth, perception)
        else None
    )


def same_board(one: Grid, other: Grid, perception: FixedPerception) -> bool:
    """Whether two grids are equal, apart from the rim of an ARC-AGI-3 frame."""
    rim = perception.rim if one.shape == (SIDE, SIDE) else 0
    board = np.s_[rim : -rim or None, rim : -rim or None]
    return np.array_equal(one[board], other[board])


METRICS: dict[str, Callable[[Grid, Grid, Grid, FixedPerception], float | None]] = {
    "exact_changes": exact_change,
    "change_f1": change_f1,
    "exact_stills": exact_still,
    "pixel_f1": pixel_f1,
    "exact_frames": exact_frame,
}
"""The metrics of one prediction. Each gets a curve, a mean and quarters in the results."""


def ending_f1(endings: Sequence[tuple[int, int]], ending: int) -> float | None:
    """F1 for one ending over (true, predicted) pairs, or None if it is in none of them."""
    if not (named := sum(pair.count(ending) for pair in endings)):
        return None
    return 2 * endings.count((ending, ending)) / named


def mean(values: Iterable[float | None]) -> float | None:
    """The mean of the values that are present, if any are."""
    present = [value for value in values if value is not None]
    return fmean(present) if present else None


def part_means(curve: Sequence[float | None], parts: int = 4) -> list[float | None]:
    """The means of a curve's n points in equal parts. The last holds ⌈n / parts⌉ of them."""
    backwards = [value for value in reversed(curve) if value is not None]
    return [mean(part.tolist()) for part in reversed(np.array_split(backwards, parts))]


def with_quarters(name: str, curve: Sequence[float | None]) -> dict[str, float | None]:
    """Return a curve's mean under `name`, and the mean of each quarter under `name_q1` and on."""
    quarters = {f"{name}_q{n}": value for n, value in enumerate(part_means(curve), 1)}
    return {name: mean(curve)} | quarters


def number_bits(value: int) -> int:
    """Return the bits that a number costs, which are 2·⌊log2(|value| + 1)⌋ + 2."""
    return 2 * (abs(value) + 1).bit_length()


def literal_bits(change: Change) -> int:
    """The cost of listing a change with no law to explain it."""
    histogram = change.value[-COLOURS:] if change.axis in ("recolor", "spawn") else ()
    numbers = sum(number_bits(value) for value in change.value if value)
    return CHANGE_BITS + numbers + BIN_BITS * sum(map(bool, histogram))
