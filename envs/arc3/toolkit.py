"""The official `arc_agi` client, made safe: it raises, keeps to the rate limit and leaks nothing.

Nothing else in RuleGym uses the network. The toolkit takes its key from `ARC_API_KEY`, or gets an
anonymous one, and its server from `ARC_BASE_URL`.
"""

import logging
import os
import threading
import time
from collections import deque
from collections.abc import Callable, Generator
from contextlib import contextmanager
from types import ModuleType
from typing import TYPE_CHECKING, Any

import requests

from ..errors import InputError

if TYPE_CHECKING:
    from arc_agi import Arcade, EnvironmentInfo, EnvironmentWrapper

REQUESTS_PER_MINUTE = 600
BACKOFF_SECONDS = (1, 2, 4, 8, 16, 32)
"""The waits after each "too many requests". Together they outlast the server's minute."""
COMPETITION_REFUSAL = "competition mode"
"""The words that tell a refusal under competition mode from the refusal of a bad key."""


class ApiError(InputError):
    """The online API could not be reached, or refused a request."""


class CompetitionError(ApiError):
    """The rules of competition mode forbid what was asked."""


class RateLimit:
    """A limiter that makes a caller wait until the last minute has under `per_minute` requests."""

    def __init__(self, per_minute: int) -> None:
        self._sent: deque[float] = deque(maxlen=per_minute)
        self._lock = threading.Lock()

    def wait(self) -> None:
        with self._lock:
            if len(self._sent) == self._sent.maxlen:
                time.sleep(max(self._sent[0] + 60 - time.monotonic(), 0))
            self._sent.append(time.monotonic())


RATE_LIMIT = RateLimit(REQUESTS_PER_MINUTE)


@contextmanager
def _environment_kept() -> Generator[None]:
    saved = dict(os.environ)
    try:
        yield
    finally:
        for name in os.environ.keys() - saved.keys():
            del os.environ[name]
        os.environ.update(saved)


def import_toolkit() -> ModuleType:
    """Import `arc_agi`, undoing its reading of `.env` files and its logging to standard output."""
    logger = logging.getLogger("arc_agi.scorecard")
    if not logger.handlers:
        logger.addHandler(logging.NullHandler())
    with _environment_kept():
        import arc_agi
    return arc_agi


class _Complaints(logging.Handler):
    """A log handler that collects the toolkit's failures, which it logs and does not raise."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self._local = threading.local()

    @property
    def records(self) -> list[logging.LogRecord]:
        """The records of this thread alone.

        Another thread's "too many requests" must not make this one repeat its action.
        """
        return vars(self._local).setdefault("records", [])

    def emit(self, record: logging.LogRecord) -> None:
        self.records.append(record)


class Toolkit:
    """A connection to the API. Games are played on the server, or fetched into `download_to`."""

    def __init__(self, download_to: str | None = None, competition: bool = False) -> None:
        self._complaints = _Complaints()
        # A logger outside the registry has no parent, to which the key could be passed.
        self._logger = logging.Logger("rulegym.toolkit")
        self._logger.addHandler(self._complaints)
        self._key = os.environ.get("ARC_API_KEY", "")
        self._making = threading.Lock()
        mode = "normal" if download_to else "competition" if competition else "online"
        self.arcade = self.call("list the games", lambda: self._connect(mode, download_to), cost=2)

    def games(self) -> "list[EnvironmentInfo]":
        return sorted(self.arcade.get_environments(), key=lambda game: game.game_id)

    def make(self, game_id: str, card_id: str | None = None) -> "EnvironmentWrapper":
        """Start a fresh game of exactly this version, and reset it."""
        metadata = self.metadata(game_id.partition("-")[0])
        if metadata["game_id"] != game_id:
            metadata = self.metadata(game_id)
        if metadata["game_id"] != game_id:
            raise ApiError(f"The server gives {metadata['game_id']} when asked for {game_id}.")

        def started() -> "EnvironmentWrapper | None":
            with self._making:
                # The toolkit would look up the bare name, and play whichever version that gives.
                self.arcade._fetch_metadata = lambda game_id: dict(metadata)
                game = self.arcade.make(game_id, scorecard_id=card_id)
            return game if game and game.observation_space else None

        return self.call(f"get {game_id}", started)

    def metadata(self, name: str) -> dict[str, Any]:
        """What the server says of a full id, or of the version that it takes a bare name for."""
        fetch = type(self.arcade)._fetch_metadata
        return {"game_id": name} | self.call(f"get {name}", lambda: fetch(self.arcade, name))

    def call[T](self, purpose: str, request: Callable[[], T | None], cost: int = 1) -> T:
        """Make a toolkit call that sends `cost` requests, and raise if it gives None.

        It is repeated only after "too many requests", when it was certainly not carried out.
        """
        waits = iter(BACKOFF_SECONDS)
        while True:
            for _ in range(cost):
                RATE_LIMIT.wait()
            self._complaints.records.clear()
            try:
                if (result := request()) is not None:
                    return result
            except (requests.RequestException, ValueError) as error:
                self._logger.exception("%s", error)
            except KeyError as error:
                self._logger.error("its reply has no %s.", error)
            status, cause = self._cause()
            if status != requests.codes.too_many_requests or (wait := next(waits, None)) is None:
                cause = cause.replace(self._key, "<key>") if self._key else cause
                kind = CompetitionError if COMPETITION_REFUSAL in cause else ApiError
                raise kind(f"Cannot {purpose} through the ARC-AGI-3 API: {cause}") from None
            time.sleep(wait)

    def _connect(self, mode: str, download_to: str | None) -> "Arcade | None":
        toolkit = import_toolkit()
        with _environment_kept():
            # This variable would override the mode that is asked for.
            os.environ.pop("OPERATION_MODE", None)
            arcade = toolkit.Arcade(
                operation_mode=toolkit.OperationMode(mode),
                environments_dir=download_to or os.devnull,
                logger=self._logger,
            )
        self._key = arcade.arc_api_key
        if not download_to:
            # With a jar of its own, the scorecard would send cookies that a game has since renewed.
            arcade._master_cookie_jar = arcade._session.cookies
        return arcade if arcade.get_environments() else None

    def _cause(self) -> tuple[Any, str]:
        """The HTTP status, if there was one, and the first complaint in words."""
        if not self._complaints.records:
            return None, "it gave nothing."
        record = self._complaints.records[0]
        error = record.exc_info[1] if record.exc_info else None
        if isinstance(error, requests.Timeout):
            return None, "it did not answer in time."
        if isinstance(error, requests.ConnectionError):
            address = error.request.url if error.request else "the server"
            return None, f"there is no connection to {address}."
        if isinstance(error, requests.HTTPError) and (response := error.response) is not None:
            text = " ".join(response.text.split())
            bad_key = response.status_code in (401, 403) and COMPETITION_REFUSAL not in text
            hint = " Check ARC_API_KEY." if bad_key else ""
            return response.status_code, f"it answered {response.status_code}: {text}{hint}"
        message = record.getMessage()
        return requests.codes.too_many_requests if "status=429" in message else None, message

    def __reduce__(self) -> Any:
        raise TypeError("An online game cannot be pickled: it holds a key and a server's session.")
