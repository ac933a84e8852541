"""Seeing a step: what moved, what was repainted, and what the bars did."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from . import dynamics, packing
from . import table as t
from .grids import EDGE, Frame, Vector
from .perception import tracking
from .perception.bars import Bar, Readings, find_bars, peel
from .perception.layers import REWIND
from .perception.recognition import recognise
from .perception.regrouping import regroup
from .perception.scrolling import charted, find_scroll, overlap
from .simulator import Program, compile_theory
from .state import State
from .theory import Theory
from .workspace import WORKSPACE, Level, Workspace

PLENTIFUL = 0.08

type Witness = Callable[[Workspace], None]
"""Is shown the workspace after each stage's truth is in its table."""


@dataclass(frozen=True, eq=False)
class Sighting:
    """A frame that an action has led to, before it is explained."""

    before: State
    action: dynamics.Given
    readings: Readings
    target: Frame
    """The frame with its bars unspent."""


def sight(state: State, action: dynamics.Given, frame: Frame, foreseen: bool) -> Sighting:
    """Read a frame's bars. One that was `foreseen` has no new ones."""
    bars = [*state.readings]
    if not foreseen:
        first = state.level.atlas[: frame.shape[0], : frame.shape[1]]
        bars += find_bars(state.readings, state.frame, frame, first)
    return Sighting(state, action, *peel(state.board, bars[: t.MOST_BARS], frame))


def with_bars(state: State, readings: Readings, counts: Readings, known: Iterable[Bar]) -> State:
    """A state with the bars that were read, and with the known ones that its frame shows too."""
    level = state.level
    if tuple(readings) != level.bars:
        level = replace(level, bars=tuple(readings))
    state = state.gauged(level, readings, counts)
    for bar in known if len(readings) < t.MOST_BARS else ():
        alike = any((*bar[:2], bar.full) == (*other[:2], other.full) for other in readings)
        if not alike and bar.read(state.frame) == 0:
            return with_bars(state, {**readings, bar: 0}, counts, known)
    return state


def first_state(level: Level, theory: Theory, floor: int) -> State:
    """The state of a new board, on which the theory's movers and bars are picked out. `floor` is
    the colour that movers stood on in the last one."""
    state = State.blank(level)
    workspace = state.tabulate()
    workspace.table["hidden"][t.FLOOR] = floor if floor in level.atlas else EDGE
    recognise(workspace, theory.cast)
    code = compile_theory(theory, level).code
    length = dynamics.pack_again(workspace.spaces, code, state.numbers)
    state = State(level, workspace.out[:length].tobytes())
    return with_bars(state, {}, {}, [gauge.bar for gauge in reversed(theory.gauges)])


def undoes(seen: Sighting) -> bool:
    """Whether a step has brought back the board before the last change."""
    state = seen.before
    start = 2 * packing.scene_length_of(state.packed)
    if start == len(state.packed):
        return False
    return np.array_equal(State(state.level, state.packed[start:]).board, seen.target)


def _find_moves(
    workspace: Workspace, program: Program, seen: Sighting, scroll: Vector, unsure: bool
) -> None:
    """Track the things in the old view, as if it had not scrolled."""
    truth, shape = workspace.image("truth"), seen.target.shape
    truth[:] = workspace.image("canvas")
    truth[overlap(shape, *scroll)] = seen.target[overlap(shape, -scroll[0], -scroll[1])]
    for bar in seen.readings if any(scroll) else ():
        bar.strip(truth)[:] = bar.strip(workspace.image("canvas"))
    dynamics.guess_moves(workspace.spaces, program.code)
    tracking.track(workspace.spaces, unsure)
    board = workspace.table["things"][0]
    board["dx"], board["dy"] = scroll
    regroup(workspace)


def label_moves(
    program: Program, seen: Sighting, foreseen: bool, unsure: bool, tracked: bool
) -> tuple[Workspace, Level]:
    """Fill the table of a seen step, with each row's true move. A step that was `foreseen` has
    the moves that the theory gave it."""
    state, level, scroll = seen.before, seen.before.level, (0, 0)
    still = np.array_equal(state.board, seen.target)
    searched = tracked and not (foreseen or still)
    undone = tracked and not still and seen.action[-1] == t.UNDO and undoes(seen)
    if searched and not undone and any(scroll := find_scroll(state.board, seen.target)):
        camera = state.camera[0] + scroll[0], state.camera[1] + scroll[1]
        atlas = charted(level.atlas, seen.target, camera, (-scroll[0], -scroll[1]))
        level = replace(level, atlas=atlas, scrolls=True)
    workspace = WORKSPACE.enter(level)
    dynamics.begin(workspace.spaces, program.code, state.numbers, seen.action)
    if undone:
        workspace.table["things"][0]["dx"] = REWIND
    elif searched:
        _find_moves(workspace, program, seen, scroll, unsure)
    elif foreseen:
        dynamics.guess_moves(workspace.spaces, program.code)
        tracking.settle_guesses(workspace.table)
    return workspace, level


def _note_floor(table: t.Table, target: Frame) -> None:
    """On a coarse board, the floor is the first plentiful colour that the player uncovers."""
    if not (table["cellular"] and table["pilot"] and table["hidden"][t.FLOOR] == EDGE):
        return
    x, y, dx, dy = table["things"][table["pilot"]][["x", "y", "dx", "dy"]].tolist()
    if (dx or dy) and 0 <= x - dx < target.shape[1] and 0 <= y - dy < len(target):
        colour = target[y - dy, x - dx]
        if np.mean(target == colour) > PLENTIFUL:
            table["hidden"][t.FLOOR] = colour


def perceive(
    program: Program, seen: Sighting, labelled: tuple[Workspace, Level], witness: Witness | None
) -> State:
    """The state to which a step has led, once `label_moves` has filled its table."""
    (workspace, level), state = labelled, seen.before
    board = workspace.table["things"][0]
    scroll = (0, 0) if board["dx"] == REWIND else (int(board["dx"]), int(board["dy"]))
    if any(scroll):
        level = replace(
            level, atlas=charted(level.atlas, workspace.image("backdrop"), state.camera, scroll)
        )
    if witness:
        witness(workspace)
    dynamics.carry_out(workspace.spaces, state.numbers)
    truth = workspace.image("truth")
    truth[:] = seen.target
    for bar in seen.readings if level.scrolls else ():
        bar.strip(truth)[:] = bar.strip(workspace.image("canvas"))
    if witness and not any(scroll):
        witness(workspace)
    _note_floor(workspace.table, seen.target)
    dynamics.repaint_to(workspace.spaces, True, witness is not None)
    if witness:
        witness(workspace)
    length = dynamics.conclude(workspace.spaces, program.code, state.numbers)
    return State.left_in(workspace, level, length)
