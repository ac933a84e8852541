"""Keeps the changes of one level that the laws have got wrong, so that a search can expect them.

An *echo* is such a change, with all that it has touched. It is expected again on any board that
has those pixels and things, whatever else differs. It stands until a real step contradicts it.
"""

from collections import defaultdict, deque
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from ..boards.board import COLUMNS, HEADING, LOOK, Board, Things, X, Y, names_of
from ..grids import CLICK, Action, Ints, Mask
from ..running.tape import Small
from ..worlds.state import State
from .echoing import ECHO_ROW, WALK, EchoTable, fits
from .growing import code_of
from .kinds import step_of

MOST_ECHOES, MOST_CHECKED = 400, 60
"""The oldest give way past so many. A new one has to agree with so many steps of its cause."""
LARGEST_SHARE = 0.25
"""A step that changes more of the picture has drawn it anew."""


class BoardChange(NamedTuple):
    """What a step has done to a board."""

    before: Board
    places: Ints
    values: Ints
    """The pixels of the flat backdrop that have changed, and what they have become."""
    gone: Things
    come: Things

    @classmethod
    def between(cls, before: Board, after: Board) -> "BoardChange":
        old, new = before.backdrop.pixels.ravel(), after.backdrop.pixels.ravel()
        places, was, now = np.flatnonzero(old != new), *map(names_of, (before.things, after.things))
        is_same = was[:, None] == now
        gone, come = before.things[~is_same.any(axis=1)], after.things[~is_same.any(axis=0)]
        return cls(before, places, new[places], gone, come)

    def without(self, is_avatar: Mask) -> "BoardChange":
        """The change of all but the things of some looks."""
        gone, come = (things[~is_avatar[things[:, LOOK]]] for things in (self.gone, self.come))
        return self._replace(gone=gone, come=come)


class Echo:
    """A change, with some pixels and things about it that have to be as they were."""

    def __init__(self, change: BoardChange, surroundings: Ints, bystanders: Things) -> None:
        old = change.before.backdrop.pixels.ravel()
        places = np.concatenate([change.places, np.setdiff1d(surroundings, change.places)])
        values = np.concatenate([change.values, old[places[len(change.places) :]]])
        pixels = np.column_stack([places, old[places], values])
        parts = pixels, change.gone, bystanders, change.come, bystanders
        self.words: Small = np.concatenate([part.ravel() for part in parts]).astype(np.int32)
        come = pixels.size + COLUMNS * (len(change.gone) + len(bystanders))
        self.row: Any = np.array([(0, 0, pixels.size, come, len(self.words))], ECHO_ROW)[0]
        self._places, self._values = change.places, change.values
        self._things = _placed(change.gone), _placed(change.come)

    def is_contradicted_by(self, change: BoardChange) -> bool:
        """Whether it fits the board of a step that has done something else."""
        pixels = change.before.backdrop.pixels.ravel()
        if not fits(self.row, self.words, change.before.things, pixels):
            return False
        is_due = pixels[self._places] != self._values
        paints_alike = np.array_equal(self._places[is_due], change.places)
        paints_alike = paints_alike and np.array_equal(self._values[is_due], change.values)
        return not paints_alike or self._things != (_placed(change.gone), _placed(change.come))


def _placed(things: Things) -> bytes:
    return things[:, :HEADING].tobytes()


class Echoes:
    """The echoes of one level, for as long as its boards are read in one way."""

    def __init__(self, first: Board) -> None:
        self._pixels = first.backdrop.pixels.flatten()
        self._echoes = defaultdict[int, list[Echo]](list)
        self._ages = deque[tuple[int, Echo]]()
        self._changes = defaultdict[int, deque[BoardChange]](lambda: deque(maxlen=MOST_CHECKED))
        self._table: EchoTable | None = None

    def note(
        self, before: State, action: Action, after: State, is_avatar: Mask, was_foreseen: bool
    ) -> None:
        """Take in a real step. `is_avatar` says which looks are steered.

        A change is first taken to come with any walk. If earlier walks contradict that, it belongs
        to its own action, and that of a key also to what lay about the avatar."""
        change = BoardChange.between(before.reading.board, after.reading.board)
        causes = {code_of(action.key, action.y, action.x): change}
        if action.key != CLICK and is_avatar[change.gone[:, LOOK]].any():
            causes = {WALK: change.without(is_avatar)} | causes
        is_wanted = not was_foreseen and len(change.places) < LARGEST_SHARE * len(self._pixels)
        for cause, own in causes.items():
            if not was_foreseen:
                self._drop(cause, (e for e in self._echoes[cause] if e.is_contradicted_by(own)))
            if is_wanted:
                is_local = action.key != CLICK and cause != WALK
                about = _about(before, own.gone, is_avatar & is_local)
                is_wanted = not self._add(cause, own, about)
            self._changes[cause].append(own)

    def _add(self, cause: int, change: BoardChange, about: tuple[Ints, Things]) -> bool:
        """Keep a change unless it is known, asks for nothing, or has been contradicted."""
        echo = Echo(change, *about)
        is_known = any(np.array_equal(echo.words, old.words) for old in self._echoes[cause])
        is_blind = cause == WALK and not len(echo.words)
        if is_known or is_blind or any(map(echo.is_contradicted_by, self._changes[cause])):
            return False
        self._echoes[cause].append(echo)
        self._ages.append((cause, echo))
        self._table = None
        if len(self._ages) > MOST_ECHOES:
            cause, oldest = self._ages.popleft()
            self._drop(cause, {oldest}.intersection(self._echoes[cause]))
        return True

    def _drop(self, cause: int, echoes: Iterable[Echo]) -> None:
        for echo in [*echoes]:
            self._echoes[cause].remove(echo)
            self._table = None

    @property
    def table(self) -> EchoTable:
        """The echoes as compiled code takes them."""
        if self._table is None:
            pairs = [(cause, echo) for cause, own in self._echoes.items() for echo in own]
            pairs.sort(key=lambda pair: (pair[0], -len(pair[1].words)))
            rows: Any = np.array([echo.row for _, echo in pairs], ECHO_ROW)
            starts = rows["end"].cumsum() - rows["end"]
            for field in ("start", "gone", "come", "end"):
                rows[field] += starts
            rows["cause"] = [cause for cause, _ in pairs]
            words = np.concatenate([np.zeros(0, np.int32), *(e.words for _, e in pairs)])
            self._table = EchoTable(rows, words, self._pixels)
        return self._table


def _about(state: State, gone: Things, is_avatar: Mask) -> tuple[Ints, Things]:
    """The pixels, and the things that have not gone, within a step of some avatars."""
    (backdrop, things), far = state.reading.board, step_of(state)
    is_near = np.zeros(backdrop.pixels.shape, bool)
    for look, y, x in things[is_avatar[things[:, LOOK]], :HEADING].tolist():
        height, width = state.level.catalogue.looks[look].picture.size
        is_near[max(y - far, 0) : max(y + height + far, 0), max(x, 0) : max(x + width, 0)] = True
        is_near[max(y, 0) : max(y + height, 0), max(x - far, 0) : max(x + width + far, 0)] = True
    corners = things[:, Y : X + 1].clip(0, np.array(is_near.shape) - 1)
    has_stayed = ~np.isin(names_of(things), names_of(gone))
    return np.flatnonzero(is_near), things[is_near[*corners.T] & has_stayed]
