"""Play through the online API, on a scorecard."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

from arcengine import FrameDataRaw

from ..errors import InputError, unknown_name
from .actions import RESET, Action, describe
from .catalog import fitting_baseline
from .engine import engine_input, step_of
from .steps import Step
from .toolkit import ApiError, CompetitionError, Toolkit

if TYPE_CHECKING:
    from arc_agi import EnvironmentInfo, EnvironmentWrapper


class Scorecard:
    """An open scorecard, which several environments of one process may share.

    The server closes it after 15 idle minutes. In competition mode each game has one run, and
    scores are hidden until the close. By default `OPERATION_MODE=competition` asks for that mode.
    """

    def __init__(
        self,
        tags: Sequence[str] = ("rulegym",),
        source_url: str | None = None,
        competition: bool | None = None,
    ) -> None:
        if competition is None:
            competition = os.environ.get("OPERATION_MODE", "").strip().lower() == "competition"
        self._competition = competition or None
        self._begun: set[str] = set()
        self.toolkit = Toolkit(competition=competition)
        self.id = self.toolkit.call(
            "open a scorecard", lambda: self.toolkit.arcade.open_scorecard(source_url, list(tags))
        )
        self._final: dict[str, Any] | None = None

    def games(self) -> list[str]:
        """The full ids of the games that the server offers."""
        return [game.game_id for game in self.toolkit.games()]

    def in_competition(self) -> bool:
        """Whether competition mode was asked for, or is imposed by the server.

        Only a refusal shows that the server imposes it.
        """
        if self._competition is None:
            with suppress(ApiError):
                self._competition = bool(self.results().get("competition_mode"))
        return bool(self._competition)

    def begin(self, game_id: str) -> "EnvironmentWrapper":
        """Begin a run of a game."""
        again = game_id in self._begun
        self._begun.add(game_id)
        try:
            return self.toolkit.make(game_id, self.id)
        except ApiError as error:
            # The server says that it cannot find the game.
            if again and "not found" in str(error) and self.in_competition():
                raise CompetitionError(
                    f"{game_id} has had its run on this scorecard, and competition mode allows "
                    "only one. Action 0 restarts the level."
                ) from None
            raise

    def results(self) -> dict[str, Any]:
        """The server's scores so far, or its final ones."""
        try:
            return self._final or self._fetch("read", self.toolkit.arcade.get_scorecard)
        except CompetitionError:
            self._competition = True
            raise CompetitionError(
                f"The scorecard {self.id} is in competition mode, which hides its scores until "
                "the end. close() returns them."
            ) from None

    def close(self) -> dict[str, Any]:
        """Close the scorecard, if it is still open, and return the final scores."""
        self._final = self._final or self._fetch("close", self.toolkit.arcade.close_scorecard)
        return self._final

    def __deepcopy__(self, memo: object) -> Self:
        # Gymnasium copies an environment's arguments into its spec, and there is only one card.
        return self

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        # A scorecard that cannot be closed must not hide the failure that came first.
        with suppress(*[ApiError] if failure else []):
            self.close()

    def _fetch(self, verb: str, request: Any) -> dict[str, Any]:
        card = self.toolkit.call(f"{verb} the scorecard {self.id}", lambda: request(self.id))
        return card.model_dump(mode="json", exclude={"api_key"}, exclude_none=True)


class OnlineSession:
    """A game that runs on the server. With no scorecard given, it has its own until `close`."""

    def __init__(self, name: str, scorecard: Scorecard | None = None) -> None:
        self.scorecard = scorecard or Scorecard()
        self._owns_scorecard = scorecard is None
        self._remote: EnvironmentWrapper | None = None
        self._last: Step | None = None
        """The last step. It is None from the sending of an action until its reply is understood."""
        self._level_untouched = True
        try:
            self._info = self._find(name)
        except InputError:
            self.close()
            raise

    @property
    def game_id(self) -> str:
        return self._info.game_id

    def human_actions(self, levels: int) -> tuple[int, ...] | None:
        return fitting_baseline(self._info.baseline_actions or (), levels)

    def start(self, seed: int, level: int) -> Step:
        """Begin another run on the scorecard. The server takes no seed.

        Competition mode allows no second run. There, one whose state is unknown goes on from the
        start of its level, and one that has had no action is as good as new.
        """
        if level:
            raise InputError(
                "An online game can only start on its first level. Leave out the level."
            )
        if self._remote is not None and self.scorecard.in_competition():
            if self._last is None:
                # In this mode the server never lets RESET restart a game that is in play.
                return self._note(RESET, self._send(RESET))
            if self._last.full_reset:
                return replace(self._last)
        self._remote, self._last = self.scorecard.begin(self.game_id), None
        self._info = self._remote.info
        assert self._remote.observation_space is not None
        return self._note(RESET, self._remote.observation_space, full_reset=True)

    def require_known_state(self) -> None:
        if self._last is None:
            raise ApiError(f"The state of {self.game_id} is unknown after a failure. Call reset().")

    def act(self, action: Action) -> Step:
        before = self._last
        assert before is not None
        if action == RESET and self._level_untouched:
            # The server would restart the whole game, and the level is at its start already.
            return replace(
                before, action=RESET, frames=(before.frame,), full_reset=False, restarted=False
            )
        step = self._note(action, self._send(action))
        self._level_untouched |= step.levels_completed != before.levels_completed
        return step

    def close(self) -> None:
        if self._owns_scorecard:
            self._owns_scorecard = False
            self.scorecard.close()

    def _send(self, action: Action) -> FrameDataRaw:
        remote, given, self._last = self._remote, engine_input(action), None
        assert remote is not None
        try:
            return self.scorecard.toolkit.call(
                f"take {describe(action)} in {self.game_id}",
                lambda: remote.step(given.id, data=given.data),
            )
        except ApiError as error:
            raise ApiError(
                f"{error} The action may have been carried out, so it is not sent again. "
                "(A scorecard closes after 15 idle minutes.)"
            ) from None

    def _find(self, name: str) -> "EnvironmentInfo":
        games = {game.game_id: game for game in self.scorecard.toolkit.games()}
        names = {game_id.partition("-")[0] for game_id in games}
        wanted = name if name in games or name in names else name.strip().lower()
        if wanted in names and wanted not in games:
            wanted = self.scorecard.toolkit.metadata(wanted)["game_id"]
        if wanted not in games:
            raise unknown_name("online game", name, games if "-" in name else names)
        return games[wanted]

    def _note(self, action: Action, reply: FrameDataRaw, full_reset: bool = False) -> Step:
        try:
            step = step_of(self.game_id, action, reply, full_reset)
        except ValueError as error:
            raise ApiError(
                f"The server answered {describe(action)} in {self.game_id}, but {error}, so the "
                "game's state is unknown. Call reset()."
            ) from None
        self._last, self._level_untouched = step, action == RESET
        return step
