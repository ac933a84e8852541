"""Say so, with the likeliest cause, when a theory predicts a world worse than `patch` does.

The `patch` baseline only remembers. A theory that does worse has failed to find the world's laws.
"""

from collections.abc import Iterator, Sequence
from statistics import fmean, median
from typing import NamedTuple

import numpy as np

from ...agents.models import WorldModel
from ...agents.models.patch import PatchMemory
from ...envs.gridworlds.spaces import Grid, differing
from ...worldmodel import Theory
from .lives import Event, NewBoard, Transition
from .metrics import change_f1, mean, perception_of, same_board
from .timed_model import TimedModel

MOST_TRANSITIONS = 1000
"""The most transitions that are compared, which bounds the time and memory of `patch`."""
MARGIN = 0.02
"""The largest difference at which two scores count as equal."""
WIDE_CHANGE = 0.25
"""The share of a grid's cells beyond which a change is more than a few things moving."""
MANY_VALUES = 64
LEAST_CONFLICTS, CONFLICT_SHARE = 3, 0.1
"""The fewest different outcomes that are evidence, and their least share of all errors."""
FEW_TRANSITIONS = 100


class Attempt(NamedTuple):
    """A transition, and the grid that a model predicted for it."""

    transition: Transition
    guess: Grid

    @property
    def is_wrong(self) -> bool:
        return not same_board(self.transition.after, self.guess, perception_of(self.transition))

    @property
    def change_f1(self) -> float | None:
        step = self.transition
        return change_f1(step.before, step.after, self.guess, perception_of(step))


class Opening:
    """The events at the start of a life, up to `MOST_TRANSITIONS` transitions."""

    def __init__(self) -> None:
        self.events: list[Event] = []
        self._transitions = 0

    @property
    def is_full(self) -> bool:
        return self._transitions >= MOST_TRANSITIONS

    def add(self, event: Event) -> None:
        if not self.is_full:
            self.events.append(event)
            self._transitions += isinstance(event, Transition)


def attempts_of(model: WorldModel, life: Sequence[Event]) -> Iterator[Attempt]:
    """Have a model predict each transition of a life before it is shown the answer."""
    timed = TimedModel(model)
    for event in life:
        if isinstance(event, Transition):
            yield Attempt(event, timed.predict(event.action, event.before.shape))
        timed.show(event)


def misfit(theory: Theory, life: Sequence[Event], attempts: Sequence[Attempt]) -> str | None:
    """Return one sentence if a theory's `attempts` at a life are worse than those of `patch`.

    The share of boards that are exactly right decides. Where that is equal, change F1 does.
    """
    if not attempts or (rivals := _patch_attempts(life, attempts)) is None:
        return None
    own, other = (fmean(not each.is_wrong for each in found) for found in (attempts, rivals))
    scores = f"{own:.0%} of boards exactly right against {other:.0%}"
    if abs(own - other) <= MARGIN:
        own, other = (mean(each.change_f1 for each in found) or 0 for found in (attempts, rivals))
        scores = f"a change F1 of {own:.2f} against {other:.2f}"
    if other - own <= MARGIN:
        return None
    return (
        f"The theory predicts worse than the patch baseline ({scores}, over {len(attempts):,} "
        f"steps), most likely because {likeliest_cause(theory, life, attempts)}."
    )


def likeliest_cause(theory: Theory, life: Sequence[Event], attempts: Sequence[Attempt]) -> str:
    """Return the first cause for which the life has evidence, as the end of a sentence.

    A view that moves also makes outcomes differ, so it is looked for first.
    """
    if theory.window is not None:
        return (
            "the view is partial, and the theory cannot foresee what an episode has not yet "
            "shown, while patch remembers it from earlier episodes"
        )
    steps = [attempt.transition for attempt in attempts]
    missed = [attempt.transition for attempt in attempts if attempt.is_wrong]
    changed = median([differing(step.before, step.after).mean() for step in missed] or [0])
    if changed > WIDE_CHANGE:
        return (
            f"{changed:.0%} of the grid changes at once in a typical step that it gets wrong, as "
            "when a view scrolls or turns"
        )
    if (values := _distinct_cells(life)) > MANY_VALUES:
        return (
            f"the cells take {values:,} distinct values, as when they count or measure something, "
            "and the laws treat each value as another kind of thing"
        )
    conflicts, repeats = _conflicts(steps)
    if conflicts >= max(LEAST_CONFLICTS, CONFLICT_SHARE * len(missed)):
        return (
            f"the world has chance or hidden state: in {conflicts:,} of {repeats:,} repeats, the "
            "same board and action had another outcome than the last time"
        )
    if len(steps) < FEW_TRANSITIONS:
        return "it has had too few steps to learn from"
    return (
        "the world has a mechanic that the laws do not express, since little points to chance, "
        "a moving view or too few steps"
    )


def _patch_attempts(life: Sequence[Event], attempts: Sequence[Attempt]) -> list[Attempt] | None:
    """Run `patch`, and return None once it is too far behind to catch up, as it soon is."""
    spare = sum(attempt.is_wrong for attempt in attempts) + MARGIN * len(attempts)
    rivals = []
    try:
        for rival in attempts_of(PatchMemory(), life):
            spare -= rival.is_wrong
            if spare < 0:
                return None
            rivals.append(rival)
    except ValueError:  # The world has more distinct cells than `patch` can number.
        return None
    return rivals


def _distinct_cells(life: Sequence[Event]) -> int:
    cells: set[bytes] = set()
    for event in life:
        grid = event.frame if isinstance(event, NewBoard) else event.after
        if grid is not None:
            rows = grid.reshape(grid.shape[0] * grid.shape[1], -1)
            cells.update(row.tobytes() for row in np.unique(rows, axis=0))
    return len(cells)


def _conflicts(steps: Sequence[Transition]) -> tuple[int, int]:
    """Count the repeats of a board and an action that had a new outcome, and all repeats."""
    outcomes: dict[object, Grid] = {}
    conflicts = repeats = 0
    for step in steps:
        situation = step.before.shape, step.before.tobytes(), step.action
        if situation in outcomes:
            repeats += 1
            conflicts += not same_board(outcomes[situation], step.after, perception_of(step))
        outcomes[situation] = step.after
    return conflicts, repeats
