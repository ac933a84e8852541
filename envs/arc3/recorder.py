"""Write what is played as a recording: for ARC-AGI-3, in the toolkit's own dialect."""

import json
import uuid
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Any, SupportsFloat, SupportsIndex

import gymnasium

from ..errors import InputError
from ..gridworlds import GridStep, GridWorld, World
from ..gridworlds.recordings import line_of
from ..jsonl import SUFFIXES, open_recording
from ..layers import find_layer
from .actions import CLICK
from .environment import ArcAgi3Env
from .steps import Frame, Step


class RecordingWriter:
    """A new recording at `path`, compressed if the name ends in .gz or .xz.

    No file is ever replaced. Each line is flushed, which keeps it through a crash except in .xz.
    The `world` that is played, if it is given, is noted wherever play begins.
    """

    def __init__(self, path: str | Path, world: World | None = None) -> None:
        self.path, self._world = Path(path).expanduser(), world
        if not self.path.name.lower().endswith(SUFFIXES):
            raise InputError(
                f"A recording's name must end in {' or '.join(SUFFIXES)}, unlike {path}."
            )
        if self.path.exists():
            raise InputError(f"{path} exists already. Choose another name.")
        self._guid = str(uuid.uuid4())
        self._file: IO[str] | None = None
        self._last: GridStep | None = None

    def write(self, step: Step | GridStep) -> None:
        if self._file is None:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._file = open_recording(self.path, "xt")
        line = self._toolkit_line(step) if isinstance(step, Step) else self._grid_line(step)
        self._file.write(json.dumps(line) + "\n")
        self._file.flush()

    def _grid_line(self, step: GridStep) -> dict[str, Any]:
        before, self._last = self._last, step
        line = line_of(step, before)
        if (world := self._world) and step.key is None:
            line["made_with"] = {
                "env": world.id,
                "env_kwargs": world.kwargs,
                "wrapper": world.wrappers,
            }
        return line

    def _toolkit_line(self, step: Step) -> dict[str, Any]:
        number, x, y = step.action
        data = {
            "game_id": step.game_id,
            "state": step.state.name,
            "levels_completed": step.levels_completed,
            "win_levels": step.win_levels,
            "action_input": {
                "id": f"ACTION{number}" if number else "RESET",
                "data": {"x": int(x), "y": int(y)} if number == CLICK else {},
                "reasoning": None,
            },
            "guid": self._guid,
            "full_reset": step.full_reset,
            "available_actions": step.available_actions,
            "frame": [frame.tolist() for frame in step.frames],
        }
        return {"timestamp": datetime.now(UTC).isoformat(), "data": data}

    def close(self) -> None:
        if self._file is not None:
            self._file.close()


class Record(gymnasium.Wrapper[Frame, SupportsIndex, Frame, SupportsIndex]):
    """Record every episode of an `ArcAgi3-v0` in one file, which `close()` completes.

    It holds what reached the game: RESET for any action after a game over, and nothing for an
    action that the game does not offer. A `GridWorld` can be recorded too.
    """

    def __init__(self, env: gymnasium.Env[Any, Any], path: str | Path) -> None:
        if (game := find_layer(env, ArcAgi3Env, GridWorld)) is None:
            raise InputError("Only RuleGym/ArcAgi3-v0, or a GridWorld, can be recorded.")
        super().__init__(env)
        self._game = game
        self._writer = RecordingWriter(path)
        self._written: Step | GridStep | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Frame, dict[str, Any]]:
        result = self.env.reset(seed=seed, options=options)
        self._write()
        return result

    def step(
        self, action: SupportsIndex
    ) -> tuple[Frame, SupportsFloat, bool, bool, dict[str, Any]]:
        result = self.env.step(action)
        self._write()
        return result

    def close(self) -> None:
        self._writer.close()
        super().close()

    def _write(self) -> None:
        step = self._game.last_step
        if step is not self._written:
            self._writer.write(step)
            self._written = step
