"""Read recordings: JSON Lines of `{"timestamp", "data"}`, in any of the three dialects."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AliasChoices, BaseModel, BeforeValidator, Field, ValidationError

from ..errors import InputError
from ..jsonl import SUFFIXES, CutShortWarning, line_fault, parsed_lines
from ..storage import files_below
from .actions import CLICK, SIDE, Action, decode, encode
from .steps import Frame, GameState, Step, as_frame

__all__ = ["CutShortWarning", "find_recordings", "read_recording"]

ACTION_NUMBERS = {"RESET": 0} | {f"ACTION{number}": number for number in range(1, 8)}


def _action_number(name: Any) -> Any:
    return ACTION_NUMBERS.get(name.upper(), name) if isinstance(name, str) else name


class _ActionInput(BaseModel):
    id: Annotated[int, BeforeValidator(_action_number)] = 0
    given_id: Any = Field(default=0, validation_alias="id")
    data: dict[str, Any] | None = None


class _Click(BaseModel):
    x: int
    y: int


class _Reply(BaseModel):
    game_id: str = ""
    action_input: _ActionInput | None = None
    frame: list[list[list[int]]] | None = None
    state: Literal["NOT_PLAYED", "NOT_STARTED", "NOT_FINISHED", "WIN", "GAME_OVER"] = "NOT_FINISHED"
    levels_completed: int = Field(0, validation_alias=AliasChoices("levels_completed", "score"))
    win_levels: int = Field(0, validation_alias=AliasChoices("win_levels", "win_score"))
    available_actions: list[Annotated[int, BeforeValidator(_action_number)]] | None = None
    full_reset: bool = False

    def to_step(self) -> Step:
        """The step that a reply with frames stands for."""
        return Step(
            game_id=self.game_id,
            action=self._action(),
            frames=tuple(map(_frame, self.frame or ())),
            state=GameState.__members__.get(self.state, GameState.NOT_PLAYED),
            levels_completed=self.levels_completed,
            win_levels=self.win_levels,
            available_actions=tuple(self.available_actions or ()),
            full_reset=self.full_reset,
        )

    @property
    def tells_action(self) -> bool:
        """Whether the reply says which action was taken.

        The number 0 may stand for an action that was lost, while the name RESET is always meant.
        """
        return self.action_input is not None and self.action_input.given_id != 0

    def _action(self) -> Action:
        given = self.action_input or _ActionInput()
        if given.id != CLICK:
            return decode(encode((given.id, 0, 0)))
        try:
            click = _Click.model_validate(given.data)
        except ValidationError:
            raise InputError("the click has no whole numbers x and y") from None
        # Local games accept a click off the board, so a recording may truly hold one.
        return CLICK, click.x, click.y


def _only_replies(data: Any) -> Any:
    """Blank out data that is no reply.

    A scorecard or an agent's notes may use a reply's field names for other things.
    """
    foreign = isinstance(data, dict) and not data.keys() & {"frame", "action_input"}
    return {} if foreign else data


class _ToolkitLine(BaseModel):
    data: Annotated[_Reply, BeforeValidator(_only_replies)]


def _frame(rows: list[list[int]]) -> Frame:
    if len(rows) != SIDE or set(map(len, rows)) != {SIDE}:
        raise InputError(f"a frame is not {SIDE} by {SIDE}")
    try:
        # This is several times faster, and takes any frame with no negative pixel.
        return as_frame(np.frombuffer(b"".join(map(bytes, rows)), np.uint8).reshape(SIDE, SIDE))
    except ValueError:
        return as_frame(rows)


def find_recordings(paths: Iterable[str | Path]) -> list[Path]:
    """The files named, and the recordings at any depth of the folders named, each once."""
    found: dict[Path, Path] = {}
    for path in (Path(given).expanduser() for given in paths):
        if not path.exists():
            raise InputError(f"There is no file or folder {path}.")
        files = sorted(filter(_is_recording, files_below(path))) if path.is_dir() else [path]
        if not files:
            raise InputError(f"{path} holds no recordings ({', '.join(SUFFIXES)}).")
        for file in files:
            found.setdefault(file.resolve(), file)
    return list(found.values())


def _is_recording(path: Path) -> bool:
    # metrics.jsonl belongs to a run folder.
    return path.name.lower().endswith(SUFFIXES) and path.name != "metrics.jsonl" and path.is_file()


def read_recording(path: str | Path) -> Iterator[Step]:
    """Stream a recording's steps, whose frames are read-only.

    Lines that show no board are passed over: a scorecard, an agent's notes, or the empty reply
    to an action after the game's end. A file that is cut short gives its whole lines and a
    `CutShortWarning`. Any other fault raises `InputError`, with the file, line and cause.
    """
    path = Path(path).expanduser()
    steps = last_line = 0
    acted = False
    for last_line, line in parsed_lines(path, _ToolkitLine):
        reply = line.data
        if reply.frame is None and reply.action_input is not None:
            raise line_fault(
                path, last_line, "it has no frames; record with include_frame_data=True"
            )
        if not reply.frame:
            continue
        try:
            step = reply.to_step()
        except InputError as error:
            raise line_fault(path, last_line, str(error)) from None
        steps += 1
        acted = acted or reply.tells_action
        yield step
    if not steps:
        raise line_fault(path, max(last_line, 1), "the file ends with no frames")
    if not acted:
        raise line_fault(
            path,
            last_line,
            "the file ends with no real actions. Every one is the number 0, as some versions of "
            "the official agents record them, so nothing can be learned from it",
        )
