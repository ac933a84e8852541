"""Recordings of grid worlds: JSON Lines, with one that begins play and then one for each action."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat

from ..errors import InputError
from ..jsonl import line_fault, parsed_lines
from ..outcomes import EpisodeOutcome, Judge
from .episodes import GridStep
from .names import Names
from .spaces import LONGEST_SIDE, MOST_ACTIONS, Grid
from .tileset import StoredTile, Tileset

FORMAT, VERSION = "rulegym.grid-recording", 2


class _World(BaseModel):
    id: str
    first_action: int
    actions: int = Field(ge=1, le=MOST_ACTIONS)
    bounds: tuple[int, int]
    dtype: Literal["uint8", "uint16", "uint32", "uint64", "int8", "int16", "int32", "int64"]


class _GridLine(BaseModel):
    version: int = VERSION
    world: _World | None = None
    action: int | None = None
    reward: FiniteFloat = 0.0
    terminated: bool = False
    truncated: bool = False
    outcome: EpisodeOutcome | None = None
    forbidden: tuple[int, ...] = ()
    names: Names | None = None
    tiles: list[StoredTile] = []
    grids: list[list[list[int]] | list[list[list[int]]]] = Field([], max_length=2)


def line_of(step: GridStep, before: GridStep | None = None) -> dict[str, Any]:
    """Write a step as a line of a recording, with only the names and tiles that `before` lacks."""
    line: dict[str, Any]
    if step.key is None:
        world = {"id": step.game_id, "first_action": step.actions[0], "actions": len(step.actions)}
        world |= {"bounds": step.bounds, "dtype": step.frame.dtype.name}
        line, before = {"format": FORMAT, "version": VERSION, "world": world}, None
    else:
        line = {"action": step.actions[step.key], "reward": step.reward}
        line |= {"terminated": step.terminated, "truncated": step.truncated}
    if step.outcome:
        line["outcome"] = step.outcome.value
    if step.forbidden:
        line["forbidden"] = [step.actions[key] for key in step.forbidden]
    if step.names != (before.names if before else Names()):
        line["names"] = asdict(step.names)
    if tiles := step.tiles.stored_since(before.tiles if before else Tileset()):
        line["tiles"] = tiles
    return line | {"grids": [grid.tolist() for grid in step.frames]}


def read_grid_recording(path: Path) -> Iterator[GridStep]:
    """Stream a recording's steps. Faults and files that are cut short are as in ARC-AGI-3's."""
    step, judge = None, Judge()
    for number, line in parsed_lines(path, _GridLine):
        if line.world:
            judge = Judge()
        try:
            step = _next_step(line, step, judge)
            step = replace(step, tiles=step.tiles.with_stored(line.tiles))
        except InputError as error:
            raise line_fault(path, number, str(error)) from None
        forbidden = (step.actions.index(a) for a in line.forbidden if a in step.actions)
        yield (step := replace(step, forbidden=tuple(forbidden), names=line.names or step.names))
    if step is None:
        raise line_fault(path, 1, "the file ends with no grids")


def _next_step(line: _GridLine, before: GridStep | None, judge: Judge) -> GridStep:
    if not 1 <= line.version <= VERSION:
        raise InputError(f"its version is {line.version}, and this release reads up to {VERSION}")
    if world := line.world:
        actions = range(world.first_action, world.first_action + world.actions)
        return GridStep(world.id, actions, world.bounds, _grids(line, world.dtype)[-1:])
    if before is None or line.action is None or line.action not in before.actions:
        raise InputError("it neither begins a world, nor has one of that world's actions")
    frames = _grids(line, before.frame.dtype)
    if frames[0].shape != before.frame.shape or frames[-1].shape[2:] != before.frame.shape[2:]:
        raise InputError(f"its grid's shape is {frames[0].shape}, after {before.frame.shape}")
    reply = line.model_dump(include={"reward", "terminated", "truncated"})
    judged = judge.outcome(**reply)  # Version 1 stored no outcomes.
    key = before.actions.index(line.action)
    return replace(before, frames=frames, key=key, outcome=line.outcome or judged, **reply)


def _grids(line: _GridLine, dtype: Any) -> tuple[Grid, ...]:
    try:
        grids = tuple(np.array(rows, dtype) for rows in line.grids)
    except (ValueError, OverflowError):
        raise InputError(f"a grid is not a rectangle of {dtype}") from None
    if not grids or not all(grid.size and max(grid.shape[:2]) <= LONGEST_SIDE for grid in grids):
        raise InputError(f"it needs a grid with 1 to {LONGEST_SIDE} cells a side")
    return grids
