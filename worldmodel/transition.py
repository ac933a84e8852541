"""Seeing a step: what moved, what was repainted, and what the bars did."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from . import dynamics, packing
from . import table as t
from .grids import CLICK, EDGE, Frame, Vector
from .perception.avatar import follow_vanished
from .perception.bars import Bar, Readings, find_bars, peel
from .perception.layers import REWIND
from .perception.moves import settle_guesses
from .perception.recognition import recognise
from .perception.regrouping import regroup
from .perception.scrolling import find_scroll, overlap, updated_atlas
from .perception.settings import SETTINGS
from .perception.tracking import track
from .perception.twins import rematch
from .simulator import Program, compile_theory
from .state import State
from .theory import Theory
from .workspace import WORKSPACE, Level, Workspace

_EXTENT = "x", "y", "width", "height", "first", "count"

type Box = tuple[slice, slice]
type StageCallback = Callable[[Workspace], None]
"""A function that is given the workspace once each stage's truth is in its table."""


@dataclass(frozen=True, eq=False)
class Observation:
    """A frame that an action has led to, before it is explained."""

    before: State
    action: dynamics.Given
    readings: Readings
    target: Frame
    """The frame with its bars unspent, and with no guises."""
    frame: Frame

    @cached_property
    def undoes(self) -> bool:
        """Whether the step has brought back the board before the last change."""
        state = self.before
        start = 2 * packing.scene_length_of(state.packed)
        if start == len(state.packed):
            return False
        return np.array_equal(State(state.level, state.packed[start:]).board, self.target)


def observe(state: State, action: dynamics.Given, frame: Frame, foreseen: bool) -> Observation:
    """Read a frame's bars. One that was `foreseen` has no new ones."""
    bars = [*state.readings]
    if not foreseen:
        first = state.level.atlas[: frame.shape[0], : frame.shape[1]].astype(np.uint16)
        bars += find_bars(state.readings, state.frame, frame, first)
    readings, target = peel(state.board, bars[: t.MOST_BARS], frame)
    for own, ground, shown in state.level.meanings.guises:
        target[(frame == shown) & (state.backdrop == ground)] = own
    return Observation(state, action, readings, target, frame)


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
    workspace.table["hidden"][t.FLOOR] = (
        floor if level.meanings.cells or floor in level.atlas else EDGE
    )
    recognise(workspace, theory.known_movers, theory.guises, dict(theory.starts))
    known = [gauge.bar for gauge in reversed(theory.gauges)]
    return with_bars(_repacked(workspace, state, theory), {}, {}, known)


def _repacked(workspace: Workspace, state: State, theory: Theory) -> State:
    """A state as the workspace, which has tabulated it, has since been edited."""
    code = compile_theory(theory, state.level).code
    length = dynamics.pack_again(workspace.spaces, code, state.numbers)
    return State(state.level, workspace.out[:length].tobytes())


def reinterpret(state: State, theory: Theory, frame: Frame) -> State:
    """A state that shows a frame, read again by what a theory now says of the values."""
    state = State(replace(state.level, meanings=theory.meanings), state.packed)
    wrong, workspace = state.frame != frame, state.tabulate()
    table, space, backdrop = workspace.table, workspace.space, workspace.image("backdrop")
    backdrop[wrong] = frame[wrong]
    guises, movers = {guise.shown: guise for guise in theory.guises}, space["movers"]
    for mover in movers[: space["mover_count"]]:
        x, y, width, height, first, count = mover[[*_EXTENT]].tolist()
        box, runs = np.s_[max(y, 0) : y + height, max(x, 0) : x + width], table["runs"][first:]
        if mover["colours"] == t.folded(int(mover["colour"])) and len(np.unique(frame[box])) == 1:
            shown = int(frame[box].min())
            if shown in guises and (shown == mover["colour"] or wrong[box].any()):
                runs["colour"][:count], backdrop[box] = guises[shown][:2]
            elif wrong[box].any():
                runs["colour"][:count], backdrop[box] = shown, max(table["hidden"][t.FLOOR], 0)
        elif wrong[box].any():
            backdrop[box], mover["count"] = frame[box], 0
    kept = movers[: space["mover_count"]][movers["count"][: space["mover_count"]] > 0]
    if theory.controls.facings:
        facing = table["facings"][kept["colour"]] != 0
        kept["avatar"] = facing & (facing.cumsum() == 1)
    movers[: len(kept)], space["mover_count"] = kept, len(kept)
    workspace = (state := _repacked(workspace, state, theory)).tabulate()
    recognise(workspace, theory.known_movers, theory.guises, dict(theory.starts))
    return _repacked(workspace, state, theory)


def _find_moves(
    workspace: Workspace, program: Program, seen: Observation, scroll: Vector, unsure: bool
) -> None:
    """Track the things in the old view, as if it had not scrolled."""
    truth, shape = workspace.image("truth"), seen.target.shape
    truth[:] = workspace.image("canvas")
    truth[overlap(shape, *scroll)] = seen.target[overlap(shape, -scroll[0], -scroll[1])]
    for bar in seen.readings if any(scroll) else ():
        bar.strip(truth)[:] = bar.strip(workspace.image("canvas"))
    dynamics.guess_moves(workspace.spaces, program.code)
    guesses = workspace.table["things"][: workspace.table["count"]][["dx", "dy"]].tolist()
    track(workspace.spaces, unsure)
    if seen.action[0] != CLICK and not any(scroll):
        table = workspace.table
        follow_vanished(table, guesses[table["avatar"]], truth)
        if table["cellular"]:
            rematch(table, guesses, truth)
    board = workspace.table["things"][0]
    board["dx"], board["dy"] = scroll
    regroup(workspace)


def label_moves(
    program: Program, seen: Observation, foreseen: bool, unsure: bool, tracked: bool
) -> tuple[Workspace, Level]:
    """Fill the table of a seen step, with each row's true move. A step that was `foreseen` has
    the moves that the theory gave it."""
    state, level, scroll = seen.before, seen.before.level, (0, 0)
    still = np.array_equal(state.board, seen.target)
    searched = tracked and not (foreseen or still)
    undone = tracked and not still and seen.action[-1] == t.UNDO and seen.undoes
    if searched and not undone and any(scroll := find_scroll(state.board, seen.target)):
        camera = state.camera[0] + scroll[0], state.camera[1] + scroll[1]
        atlas = updated_atlas(level.atlas, seen.target, camera, (-scroll[0], -scroll[1]))
        level = replace(level, atlas=atlas, scrolls=True)
    workspace = WORKSPACE.enter(level)
    dynamics.begin(workspace.spaces, program.code, state.numbers, seen.action)
    if undone:
        workspace.table["things"][0]["dx"] = REWIND
    elif searched:
        _find_moves(workspace, program, seen, scroll, unsure)
    elif foreseen:
        dynamics.guess_moves(workspace.spaces, program.code)
        settle_guesses(workspace.table)
    return workspace, level


def _note_floor(table: t.Table, target: Frame) -> None:
    """On a coarse board, the floor is the first plentiful colour that the player uncovers. A
    tiled one may show very little of it, so there any colour will do until one is far commoner."""
    things, floor = table["things"][1 : table["count"]], table["hidden"][t.FLOOR]
    if not table["cellular"] or table["key"] == CLICK or (floor != EDGE and table["pitch"] > 1):
        return
    moved = things[(things["dx"] | things["dy"] != 0) & (things["riding"] == 0)]
    moved = moved[moved["avatar"] > 0] if table["avatar"] else moved
    if len(moved) != 1 and not (len(moved) and table["pitch"] == 1):
        return
    x, y = min(moved, key=lambda thing: np.count_nonzero(target == thing["colour"]))[
        ["x", "y"]
    ].tolist()
    if 0 <= x < target.shape[1] and 0 <= y < len(target) and target[y, x] != floor:
        least = 0 if floor == EDGE else 2 * np.count_nonzero(target == floor) + 2
        least = SETTINGS.floor_share * target.size if table["pitch"] > 1 else least
        if np.count_nonzero(target == target[y, x]) > least:
            table["hidden"][t.FLOOR] = target[y, x]


def _setting_out(table: t.Table) -> list[tuple[int, Box]]:
    """The rows and boxes of the things that leave, under a key, ground that is only a guess."""
    things = table["things"][: table["count"]]
    first = (things["dx"] | things["dy"] != 0) & (things["riding"] == 0) & (table["key"] != CLICK)
    rows = np.flatnonzero(first & (things["velocity_x"] | things["velocity_y"] == 0))
    boxes = zip(rows.tolist(), things[rows][[*_EXTENT[:4]]].tolist(), strict=True)
    return [
        (row, np.s_[max(y, 0) : y + h, max(x, 0) : x + w]) for row, (x, y, w, h) in boxes if row
    ]


def first_grounds(table: t.Table, target: Frame) -> Iterator[tuple[int, int, int]]:
    """For each mover that uncovers one colour as it first moves: its own colour, the ground that
    it was taken to stand on, and the true one."""
    movers = table["things"][: table["count"]]
    moving = set(movers["colour"][movers["dx"] | movers["dy"] != 0].tolist())
    for row, box in _setting_out(table):
        shown = np.unique(target[box]).tolist()
        if len(shown) == 1 and shown[0] not in moving:
            guessed = table["backdrop"][box].min() if movers[row]["layer"] else shown[0]
            yield int(movers[row]["colour"]), int(guessed), shown[0]


def _uncover(workspace: Workspace, boxes: Iterable[Box]) -> None:
    """What shows in some boxes where the ground was guessed is the ground, and no change."""
    images = [workspace.image(name) for name in ("before", "canvas", "backdrop", "truth")]
    for box in boxes:
        before, canvas, backdrop, truth = (image[box] for image in images)
        bared = (canvas == backdrop) & (before != canvas) & (truth != before)
        canvas[bared] = backdrop[bared] = truth[bared]


def perceive(
    program: Program,
    seen: Observation,
    labelled: tuple[Workspace, Level],
    on_stage: StageCallback | None,
) -> State:
    """The state to which a step has led, once `label_moves` has filled its table."""
    (workspace, level), state = labelled, seen.before
    board = workspace.table["things"][0]
    scroll = (0, 0) if board["dx"] == REWIND else (int(board["dx"]), int(board["dy"]))
    if any(scroll):
        level = replace(
            level,
            atlas=updated_atlas(level.atlas, workspace.image("backdrop"), state.camera, scroll),
        )
    if on_stage:
        on_stage(workspace)
    _note_floor(workspace.table, seen.target)
    guessed = [box for _, box in _setting_out(workspace.table)]
    dynamics.carry_out(workspace.spaces, state.numbers)
    truth = workspace.image("truth")
    truth[:] = seen.target
    for bar in seen.readings if level.scrolls else ():
        bar.strip(truth)[:] = bar.strip(workspace.image("canvas"))
    if not any(scroll):
        _uncover(workspace, guessed)
    if on_stage and not any(scroll):
        on_stage(workspace)
    dynamics.repaint_to(workspace.spaces, True, on_stage is not None)
    if on_stage:
        on_stage(workspace)
    length = dynamics.conclude(workspace.spaces, program.code, state.numbers)
    return State.left_in(workspace, level, length)
