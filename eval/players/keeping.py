"""Save a game's progress while it is played, so that a stop loses only a few seconds."""

import time
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from ...agents.players.saved import IN_A_RUN
from ...envs.errors import InputError
from ...envs.storage import atomic_path, read_document, write_document
from ...worldmodel import Theory
from .playing import Tally

PROGRESS, KIND, VERSION = "progress.json", "play-progress", 1
SHORTEST_PAUSE_SECONDS = 5.0
PAUSE_OVER_WRITING = 30
"""The least ratio of the pause between two checkpoints to the time that the last one took."""

_TALLY = TypeAdapter(Tally)


class Keeper:
    """Writes a player's theory to a run's folder.

    In a grid world it also writes the episodes and the whole player, from which the run can go on.
    An ARC-AGI-3 game is one run under the competition's rules, so it starts again after a stop.
    """

    def __init__(self, folder: Path, name: str, in_world: bool) -> None:
        self._folder, self._in_world = folder, in_world
        self._theory_path = folder / "theories" / f"{name}.txt"
        self._due = time.monotonic() + SHORTEST_PAUSE_SECONDS

    def earlier_tally(self) -> Tally | None:
        """The episodes of a run that was stopped. The one that was under way is left out."""
        if not (self._in_world and (path := self._folder / PROGRESS).is_file()):
            return None
        try:
            return _TALLY.validate_python(read_document(path, KIND, VERSION))
        except ValidationError as error:
            raise InputError(f"{path} is damaged: {error.errors()[0]['msg']}.") from None

    def restore(self, player: Any) -> bool:
        """Give a player what it knew at the stop, if it has kept that."""
        if found := _can_be_kept(player) and (self._folder / IN_A_RUN).is_dir():
            player.restore(self._folder / IN_A_RUN)
        return found

    def keep(self, player: Any, tally: Tally) -> None:
        """Save now.

        The episodes are written first, so the player never knows more than was counted.
        """
        began = time.monotonic()
        if self._in_world and tally.actions:
            body = _TALLY.dump_python(tally, mode="json", exclude={"unfinished"})
            write_document(self._folder / PROGRESS, KIND, VERSION, body)
            if _can_be_kept(player):
                _save(player, self._folder / IN_A_RUN)
        if theory := theory_of(player):
            theory.save(self._theory_path)
        now = time.monotonic()
        self._due = now + max(SHORTEST_PAUSE_SECONDS, PAUSE_OVER_WRITING * (now - began))

    def keep_if_due(self, player: Any, tally: Tally) -> None:
        """Save, if the last save was long enough ago."""
        if time.monotonic() >= self._due:
            self.keep(player, tally)


def theory_of(player: Any) -> Theory | None:
    """A player's theory, if it has one with any laws."""
    theory = getattr(player, "theory", None)
    return theory if isinstance(theory, Theory) and len(theory) else None


def _save(player: Any, folder: Path) -> None:
    """Save a player.

    The first save appears whole or not at all, since half could not be restored.
    """
    if folder.is_dir():
        player.save(folder)
        return
    with atomic_path(folder) as scratch:
        scratch.mkdir()
        player.save(scratch)


def _can_be_kept(player: Any) -> bool:
    return all(callable(getattr(player, method, None)) for method in ("save", "restore"))
