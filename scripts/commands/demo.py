"""The command `rulegym demo`, which shows both halves of RuleGym in the terminal."""

from typing import Annotated

import typer

from ..options import Seed, Workers


def main(
    game: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The game to learn. `rulegym games` lists them."),
    ] = None,
    actions: Annotated[
        int, typer.Option(min=1, help="How many random actions to learn from.")
    ] = 120,
    seed: Seed = 0,
    workers: Workers = None,
) -> None:
    """Watch a game's laws being learned, and a rule being passed on in eight symbols."""
    from ...eval.viewer.demo import show_demo

    show_demo(game, actions, seed, workers)
