"""The command `rulegym games`, and the options with which other commands choose games."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from ...envs.errors import InputError
from ...eval.runs.tables import print_table, say

Games = Annotated[
    str | None,
    typer.Option(
        "--games",
        "--game",
        metavar="NAMES",
        help="The games, separated by commas. By default all in --games-dir, or else the bundled "
        "ones.",
    ),
]
GamesDir = Annotated[
    Path | None,
    typer.Option(
        "--games-dir",
        metavar="DIR",
        help="A folder of games. Playing one executes its Python file.",
    ),
]
Level = Annotated[
    int, typer.Option("--level", min=0, help="The level to start on, counted from 0.")
]


def main(
    games_dir: GamesDir = None,
    download: Annotated[
        bool,
        typer.Option(
            "--download", help="Fetch the public games into your cache, or into --games-dir."
        ),
    ] = False,
    online: Annotated[
        bool, typer.Option("--online", help="List the games that the online API offers.")
    ] = False,
) -> None:
    """List the games that can be played, without running any of them."""
    from ...envs.arc3.catalog import cache_folder

    if online and (download or games_dir):
        raise InputError("--online lists the server's games. Leave out the other options.")
    if online:
        print_table(_online_listing(), label="game")
        return
    failures = _download(games_dir or cache_folder()) if download else []
    listing = _local_listing(games_dir)
    print_table(listing, label="game")
    if not games_dir and all(row["where"] == "bundled" for row in listing.values()):
        say("`rulegym games --download` fetches the public games.", "dim")
    if failures:
        raise InputError(" ".join(failures) + " Run the command again to fetch what is missing.")


def _download(folder: Path) -> list[str]:
    from ...envs.arc3.download import download_games

    failures = []
    for game_id, failure in download_games(folder.expanduser()):
        if failure is None:
            say(f"Downloaded {game_id}", "dim")
        else:
            failures.append(str(failure))
    return failures


def _local_listing(games_dir: Path | None) -> dict[str, dict[str, Any]]:
    from ...envs.arc3.catalog import games_on_disk
    from ...envs.arc3.games import BUNDLED

    rows: dict[str, dict[str, Any]] = {
        name: {
            "where": "bundled",
            "about": f"{game().win_score} levels; actions {' '.join(map(str, game.controls))}",
        }
        for name, game in BUNDLED.items()
    }
    for game in games_on_disk(games_dir):
        rows[game.id] = {"where": str(game.source), "about": game.fault or _about(game.baseline)}
    return rows


def _online_listing() -> dict[str, dict[str, Any]]:
    from ...envs.arc3.toolkit import Toolkit

    return {game.game_id: {"about": _about(game.baseline_actions)} for game in Toolkit().games()}


def _about(baseline: Sequence[int] | None) -> str:
    return f"Human actions: {' '.join(map(str, baseline))}" if baseline else ""
