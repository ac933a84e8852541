"""`rulegym games`, and the options with which other commands choose games."""

from pathlib import Path
from typing import Annotated

import typer

Games = Annotated[
    str | None,
    typer.Option(
        "--games",
        metavar="NAMES",
        help="Games, between commas. By default all in --games-dir, or else the bundled ones.",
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
