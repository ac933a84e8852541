"""Everything that the model holds about the present board, seen and hidden."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .frames import CLICK, HEADINGS, INTERACT, SIDE, UNDO, Action, Frame, digest
from .perception import columns as c
from .perception.bars import Bar, Readings, overlay
from .perception.layers import Moves
from .perception.scene import Scene

CYCLE = 12
"""Laws read counters modulo the divisors of this."""

UNDO_DEPTH = 48
NOWHERE = (-1, -1)


class Entity(NamedTuple):
    """One entity of a state. `colours` is a bit mask, and equal pictures have an equal `look`."""

    x: int
    y: int
    width: int
    height: int
    area: int
    colour: int
    colours: int
    look: int
    shape: int
    kind: str


class Hidden(NamedTuple):
    """What the actions since the board began have left behind, for laws to read."""

    clock: int = 0
    interactions: int = 0
    idle: int = 0
    """Actions since the board last changed."""
    last_action: int = 0
    last_change: int = 0
    """The last action that changed the board."""
    facing: int = 0
    """The last arrow key."""
    last_click: tuple[int, int] = NOWHERE
    selection: tuple[int, int] = NOWHERE
    """The last click that changed the board. It travels with whatever lies under it."""
    pick: tuple[int, int] = NOWHERE
    """The last click that changed nothing, and so may have set a mode that does not show."""


class Undoable(NamedTuple):
    """An action that undo may take back, and the scene before it if it changed anything."""

    action: int
    before: Scene | None


@dataclass(frozen=True, eq=False)
class State:
    """An immutable moment of a game. States with equal pictures and hidden state are equal."""

    scene: Scene
    first: Scene
    """The scene with which this board began."""
    earlier: Frame
    """The board as it was before its last change."""
    hidden: Hidden = field(default_factory=Hidden)
    readings: Readings = field(default_factory=dict)
    counts: dict[Bar, int] = field(default_factory=dict)
    """The hidden counter behind each bar. Gauges write it."""
    undo: tuple[Undoable, ...] = ()

    @classmethod
    def begin(cls, frame: Frame) -> "State":
        """The state of a new board, which knows nothing of any other."""
        scene = Scene(frame)
        return cls(scene, scene, frame)

    @cached_property
    def frame(self) -> Frame:
        """The (64, 64) picture, read-only."""
        frame = overlay(self.scene.board, self.readings)
        frame.flags.writeable = False
        return frame

    @property
    def board(self) -> Frame:
        """The picture with its budget bars unspent, read-only."""
        board = self.scene.board.view()
        board.flags.writeable = False
        return board

    @cached_property
    def entities(self) -> tuple[Entity, ...]:
        """Blobs, groups of them, movers and their parts. They overlap."""
        rows = self.scene.entities.rows[1:].tolist()
        return tuple(Entity._make([*row[: c.START], c.KIND_NAMES[row[c.KIND]]]) for row in rows)

    @cached_property
    def key(self) -> int:
        """A fingerprint of the picture, its layers and the hidden state that laws can read."""
        clock, interactions, idle, *actions, last_click, selection, pick = self.hidden
        numbers = [self.scene.digest, self.first.digest, clock % CYCLE, interactions % CYCLE, idle]
        numbers += [*actions, *last_click, *selection, *pick, self.undone]
        numbers += self.readings.values()
        for mover in self.scene.movers:
            numbers += [mover.stamp.x, mover.stamp.y, *mover.velocity, mover.under]
        pictures = self.earlier.tobytes() + self.scene.backdrop.tobytes()
        return digest(np.array(numbers, "<i4").tobytes() + pictures)

    def situation(self, action: Action) -> int:
        """A fingerprint of this state and an action, on which patches are keyed."""
        return digest(self.key.to_bytes(4) + bytes(action))

    def __hash__(self) -> int:
        return self.key

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, State):
            return NotImplemented
        return self.key == other.key and np.array_equal(self.frame, other.frame)

    @cached_property
    def _undo_depth(self) -> int:
        """How far down the undo stack its last real change lies."""
        changes = (i for i, entry in enumerate(self.undo) if entry.before)
        return next(changes, len(self.undo))

    @property
    def rewound(self) -> Scene:
        """The scene before the last change that has not been undone."""
        entries = self.undo[self._undo_depth :]
        return entries[0].before or self.scene if entries else self.scene

    @property
    def undone(self) -> int:
        """A fingerprint of `rewound` and of the idle actions above it."""
        return self.rewound.digest ^ self.idle_actions

    @property
    def idle_actions(self) -> int:
        """The actions since the last undoable change, as a bit mask."""
        return sum({1 << entry.action for entry in self.undo[: self._undo_depth]})

    def _undo_after(self, action: int, changed: bool) -> tuple[Undoable, ...]:
        if action != UNDO:
            return (Undoable(action, self.scene if changed else None), *self.undo[:UNDO_DEPTH])
        if changed:
            return self.undo[self._undo_depth + 1 :]
        # An undo that changes nothing has taken back a key that changed nothing.
        keys = (i for i, entry in enumerate(self.undo[: self._undo_depth]) if entry.action != CLICK)
        return self.undo[next(keys, -1) + 1 :]

    def _selection_after(self, moves: Moves) -> tuple[int, int]:
        x, y = self.hidden.selection
        for row, (dx, dy) in sorted(moves.items()) if x >= 0 else ():
            left, top, width, height = self.scene.entities.rows[row, : c.AREA].tolist()
            if left <= x < left + width and top <= y < top + height:
                return min(max(x + dx, 0), SIDE - 1), min(max(y + dy, 0), SIDE - 1)
        return x, y

    def after(
        self, action: Action, moves: Moves, scene: Scene, readings: Readings, counts: dict[Bar, int]
    ) -> "State":
        """The state in which `action` has led to `scene`."""
        number, old = action[0], self.hidden
        changed = scene.digest != self.scene.digest
        hidden = Hidden(
            clock=old.clock + 1,
            interactions=old.interactions + (number == INTERACT),
            idle=0 if changed else old.idle + 1,
            last_action=number,
            last_change=number if changed else old.last_change,
            facing=number if number in HEADINGS else old.facing,
            last_click=action[1:] if number == CLICK else old.last_click,
            selection=action[1:] if number == CLICK and changed else self._selection_after(moves),
            pick=action[1:] if number == CLICK and not changed else old.pick,
        )
        earlier = self.scene.board if changed else self.earlier
        undo = self._undo_after(number, changed)
        return State(scene, self.first, earlier, hidden, readings, counts, undo)
