"""Seat the user, a partner and perhaps an agent at the referential game."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ....agents.pairs import Game
from ....envs.errors import InputError, unknown_name
from ....envs.referential import Demonstration, Grid
from ...referential.evaluation import ReferentialSettings, SeatedPair, set_up
from .executor import ExecutorScreen
from .seat import SeatScreen
from .speaker import SpeakerScreen

SEATS = {"speaker": SpeakerScreen, "executor": ExecutorScreen}


class PlaceholderAgent:
    """Stands in the user's seat when the partner has no other half that could."""

    def join(self, game: Game) -> None:
        self._silence = [0] * game.length

    def speak(self, demonstrations: Sequence[Demonstration]) -> list[int]:
        return self._silence

    def execute(self, message: Sequence[int], query: Grid) -> Grid:
        return query


def open_seat(
    seat: str = "speaker",
    *,
    partner: str = "search",
    agent: str | None = None,
    library: str | None = None,
    split: str | None = None,
    tasks: Path | None = None,
    seed: int = 0,
    speed: float = 0.5,
) -> SeatScreen:
    """A screen for one seat. With `agent`, that seat plays itself until the user takes over."""
    if seat not in SEATS:
        raise unknown_name("seat", seat, SEATS)

    def seated(stand_in: str) -> SeatedPair:
        given: dict[str, Any] = {"library": library, "tasks": tasks and str(tasks), seat: stand_in}
        return set_up(ReferentialSettings(pair=partner, **given))

    try:
        match = seated(agent or partner)
    except InputError:
        if agent is not None:
            raise
        match = seated(f"{__name__}:PlaceholderAgent")
    if getattr(match.pair.speaker, "continuous", False):
        raise InputError(f"{partner} has a continuous channel, with no symbols to show or change.")
    return SEATS[seat](match, split or match.source.scored_splits[0], partner, agent, seed, speed)
