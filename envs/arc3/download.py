"""Fetch the public games through the toolkit."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from ..errors import InputError
from .catalog import scan
from .toolkit import ApiError, Toolkit


def download_games(folder: Path) -> Iterator[tuple[str, InputError | None]]:
    """Fetch each game that `folder` lacks, and yield its id with the failure, if it failed.

    A game is moved into place once it has loaded, so an interruption leaves no half of one.
    """
    folder.mkdir(parents=True, exist_ok=True)
    present = {game.id for game in scan(folder) if game.fault is None}
    with TemporaryDirectory(prefix=".download-", dir=folder) as scratch:
        toolkit = Toolkit(download_to=scratch)
        for game_id in (game.game_id for game in toolkit.games() if game.game_id not in present):
            try:
                fetched = Path(toolkit.make(game_id).info.local_dir or "")
            except ApiError as error:
                yield game_id, error
                continue
            place = folder / fetched.relative_to(scratch)
            place.mkdir(parents=True, exist_ok=True)
            # The metadata goes last, since it is what makes a folder a game.
            for file in sorted(fetched.iterdir(), key=lambda file: file.name == "metadata.json"):
                file.replace(place / file.name)
            yield game_id, None
