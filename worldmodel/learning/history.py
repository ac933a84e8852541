"""The steps that have been seen, written out as frames with their events marked."""

from bisect import bisect_left
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..boards.board import COLUMNS, HEADING, LOOK, Backdrop, Board, Things, centres_of, names_of
from ..boards.catalogue import Catalogue
from ..boards.cutting import regions
from ..boards.drawing import draw
from ..boards.records import with_room
from ..grids import VALUES, Ending
from ..language.words import Verb
from ..running.reel import Moment, Reel
from ..running.step import follow_script
from ..running.tape import Numbers, Small
from .alignment import MOST_CHANGES, UNMATCHED
from .memories import SHAPE, Memory
from .verdicts import LOST, MADE, OUTCOME, PAINTED


class AlignedStep(NamedTuple):
    """A real step, and the moves that are taken to have happened in it."""

    before: Board
    moment: Moment
    after: Board
    script: Small
    """Rows (tick, thing, way)."""
    memories: tuple[Memory, Memory]
    """Before it and after it."""
    ending: Ending = Ending.NONE
    reward: int = 0
    number: int = 0
    is_seen: bool = True
    """If not, its board after is only a guess, and just its ending is evidence."""
    was_foreseen: bool = False
    """Whether the laws of its time allowed it."""
    follows_gap: bool = False
    """Whether the step before it has been forgotten."""


class TapedStep(NamedTuple):
    """A step as it lies on the tape. Its things after it have their hidden columns."""

    step: AlignedStep
    first: int
    final: int
    moved: Things
    """The things once the moves are over."""
    origins: Numbers
    """For each thing after the step, its number before it, or -1."""
    events: dict[Verb, list[int]]
    """Those of the changes and of the ending."""


class History:
    """Some steps. To read them in another way, make a new history of them."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue, self.reel = catalogue, Reel(catalogue)
        self.records: list[TapedStep] = []
        self._memories: np.ndarray = np.zeros((0, *SHAPE), np.int16)
        self.fair_from = 0
        """The frame after which no step has been left out."""

    @property
    def memories(self) -> Memory:
        """Those before and after each step, by the numbers that frames have for them."""
        return self._memories[: 2 * len(self.records)]

    def _remember(self, step: AlignedStep, first: int, final: int) -> None:
        number, frames = 2 * len(self.records), self.reel.frames
        self._memories = with_room(self._memories, number, number + 2)
        self._memories[number], self._memories[number + 1] = step.memories
        frames["memory"][first:final], frames["memory"][final] = number, number + 1
        if self.records and step.follows_gap:
            self.fair_from = first

    def add(self, step: AlignedStep) -> TapedStep:
        """Keep a step, and write out its frames."""
        reel, script = self.reel, step.script
        first = reel.begin(step.before, step.moment, int(script[:, 0].max(initial=-1)) + 2)
        reel.keep(changes := follow_script(reel.tape, first, step.before.things, script))
        start = reel.row_count - len(step.before.things)
        rows = (
            reel.things[start : reel.row_count]
            .view(np.int32)
            .reshape(-1, reel.things.itemsize // 4)
        )
        moved, is_there = (
            rows[:, :COLUMNS].copy(),
            reel.things["is_gone"][start : reel.row_count] == 0,
        )
        origins, lost, made = self._identities(moved, is_there, step.after.things)
        things = np.column_stack([step.after.things, origins]).astype(np.int32)
        things[origins >= 0, HEADING:COLUMNS] = moved[origins[origins >= 0], HEADING:]
        final = reel.finish(step.after.backdrop, things)
        lost, made = lost + start, made + reel.row_count - len(things)
        reel.things["is_event"][lost] = reel.things["is_event"][made] = 1
        changed = [*(4 * lost + LOST).tolist(), *(4 * made + MADE).tolist()]
        changed += self._paints(step.before.backdrop, step.after, final)
        happened = ((final, step.ending), (changes, step.reward))
        ended = [4 * number + OUTCOME for number, outcome in happened if outcome]
        frames = reel.frames
        frames["events"][first : final + 1] = (
            *[1] * (changes - first - 1),
            0,
            len(changed),
            len(ended),
        )
        frames["ending"][final], frames["reward"][final] = step.ending, step.reward
        self._remember(step, first, final)
        if not step.is_seen:
            frames["stage"][first:final], changed = -1, []
        step = step._replace(after=Board(step.after.backdrop, things[:, :COLUMNS].copy()))
        events = {Verb.BECOME: changed, Verb.PAY: ended}
        self.records.append(TapedStep(step, first, final, moved, origins, events))
        return self.records[-1]

    def record_at(self, frame: int) -> TapedStep:
        """The step that a frame belongs to."""
        return self.records[bisect_left(self.records, frame, key=lambda record: record.final)]

    def _identities(
        self, moved: Things, is_there: np.ndarray, after: Things
    ) -> tuple[Numbers, Numbers, Numbers]:
        """Which thing each is after the changes, and those that were lost and made by them."""
        old, new = np.where(is_there, names_of(moved), -1), names_of(after)
        if not len(old):
            return np.full(len(new), -1), np.arange(0), np.arange(len(new))
        order = old.argsort()
        origins = order[old.searchsorted(new, sorter=order).clip(max=len(old) - 1)]
        made = np.flatnonzero(old[origins] != new)
        origins[made] = -1
        is_there[origins[origins >= 0]] = False
        lost = np.flatnonzero(is_there)
        if 0 < len(lost) <= MOST_CHANGES and 0 < len(made) <= MOST_CHANGES:
            looks = self.catalogue.rows
            was, now = looks[moved[lost, LOOK], None], looks[after[made, LOOK]]
            far = abs(centres_of(looks, moved[lost])[:, None] - centres_of(looks, after[made])).sum(
                2
            )
            is_near = far < np.maximum(was["height"], was["width"]) * (1 + (was["area"] > 1))
            is_like = moved[lost, LOOK, None] == after[made, LOOK]
            costs = np.where(is_like | is_near, np.log2(1 + far) + 4 * ~is_like, UNMATCHED)
            costs[was["layer"] != now["layer"]] = UNMATCHED
            rows, columns = linear_sum_assignment(costs)
            is_match = costs[rows, columns] < UNMATCHED
            origins[made[columns[is_match]]] = lost[rows[is_match]]
        return origins, lost, made

    def _paints(self, old: Backdrop, after: Board, final: int) -> list[int]:
        """An event is a joined part of one patch that is seen to take one value."""
        if old is after.backdrop:
            return []
        reel, shown = self.reel, after.backdrop.pixels.copy()
        inked = np.column_stack(
            [after.things[:, :HEADING], np.full((len(after.things), 3), (VALUES, 0, 0))]
        )
        draw(shown, inked.astype(np.int32), self.catalogue.rows, self.catalogue.pixels, True)
        is_changed = (shown != old.pixels) & (shown != VALUES)
        owners, found = regions(np.where(is_changed, old.owners * VALUES + shown, -1))
        reel.make_room(0, 0, owners.size + len(found))
        start, areas = reel.place_count, reel.place_count + owners.size
        reel.frames["paints"][final], reel.place_count = start, areas + len(found)
        reel.places[start:areas], reel.places[areas : reel.place_count] = (
            owners.ravel(),
            found[:, 4],
        )
        return [4 * area + PAINTED for area in range(areas, reel.place_count)]
