"""Play through the online API, on a scorecard."""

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
from .toolkit import ApiError, Toolkit

if TYPE_CHECKING:
    from arc_agi import EnvironmentInfo, EnvironmentWrapper


class Scorecard:
    """An open scorecard, which several environments of one process may share.

    The server closes it after 15 idle minutes.
    """

    def __init__(self, tags: Sequence[str] = ("rulegym",), source_url: str | None = None) -> None:
        self.toolkit = Toolkit()
        self.id = self.toolkit.call(
            "open a scorecard", lambda: self.toolkit.arcade.open_scorecard(source_url, list(tags))
        )
        self._final: dict[str, Any] | None = None

    def games(self) -> list[str]:
        """The full ids of the games that the server offers."""
        return [game.game_id for game in self.toolkit.games()]

    def results(self) -> dict[str, Any]:
        """The server's scores so far, or its final ones."""
        return self._final or self._fetch("read", self.toolkit.arcade.get_scorecard)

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
    """One game on the server. With no scorecard given, it has its own until `close`."""

    def __init__(self, name: str, scorecard: Scorecard | None = None) -> None:
        self.scorecard = scorecard or Scorecard()
        self._owns_scorecard = scorecard is None
        self._remote: EnvironmentWrapper | None = None
        self._last: Step | None = None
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
        """Begin another run on the scorecard. The server takes no seed."""
        if level:
            raise InputError("An online game starts on its first level.")
        self._remote = self.scorecard.toolkit.make(self.game_id, self.scorecard.id)
        self._info = self._remote.info
        assert self._remote.observation_space is not None
        return self._note(RESET, self._remote.observation_space, full_reset=True)

    def act(self, action: Action) -> Step:
        if (remote := self._remote) is None or self._last is None:
            raise ApiError(f"The state of {self.game_id} is unknown after a failure. Call reset().")
        if action == RESET and self._level_untouched:
            # The server would restart the whole game, and the level is at its start already.
            return replace(self._last, action=RESET, frames=(self._last.frame,), full_reset=False)
        given = engine_input(action)
        try:
            reply = self.scorecard.toolkit.call(
                f"take {describe(action)} in {self.game_id}",
                lambda: remote.step(given.id, data=given.data),
            )
        except ApiError as error:
            self._remote = None
            raise ApiError(
                f"{error} The action may have been carried out, so it is not sent again. "
                "(A scorecard closes after 15 idle minutes.)"
            ) from None
        return self._note(action, reply)

    def close(self) -> None:
        if self._owns_scorecard:
            self._owns_scorecard = False
            self.scorecard.close()

    def _find(self, name: str) -> "EnvironmentInfo":
        games = self.scorecard.toolkit.games()
        by_name = {game.game_id.partition("-")[0]: game for game in games}
        known = by_name | {game.game_id: game for game in games}
        if (found := known.get(name.strip().lower())) is None:
            raise unknown_name("online game", name, known if "-" in name else by_name)
        return found

    def _note(self, action: Action, reply: FrameDataRaw, full_reset: bool = False) -> Step:
        step = step_of(self.game_id, action, reply, full_reset)
        advanced = self._last is not None and step.levels_completed != self._last.levels_completed
        self._last, self._level_untouched = step, action == RESET or advanced
        return step
