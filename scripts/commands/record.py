"""`rulegym record`."""

from pathlib import Path
from typing import Annotated

import typer

from ...eval.tables import say
from ..options import Overwrite, Seed, StepSeconds, Workers, given, split_names
from .games import Games, GamesDir, Level


def main(
    games: Games = None,
    games_dir: GamesDir = None,
    actions: Annotated[int, typer.Option(min=1, help="Random actions in each life.")] = 200,
    level: Level = 0,
    seed: Seed = 0,
    step_seconds: StepSeconds = None,
    out: Annotated[
        Path,
        typer.Option(
            metavar="PATH",
            help="A folder; or, for one game, a .jsonl, .jsonl.gz or .jsonl.xz file.",
        ),
    ] = Path("recordings"),
    online: Annotated[
        bool, typer.Option("--online", help="Play through the ARC-AGI-3 API, on one scorecard.")
    ] = False,
    overwrite: Overwrite = False,
    workers: Workers = None,
) -> None:
    """Record a life of random play in each game, in the official toolkit's format."""
    from ...eval.settings import parse_settings
    from ...eval.worldmodel.recording import RecordingPlan, record_local, record_online

    values = given(out=out, actions=actions, level=level, seed=seed, step_seconds=step_seconds)
    plan = parse_settings(RecordingPlan, values | {"overwrite": overwrite})
    names = split_names(games)
    if online:
        outcomes = record_online(plan, names, games_dir)
    else:
        outcomes = record_local(plan, names, games_dir, workers)
    failed = False
    for outcome in outcomes:
        if outcome.error is None:
            say(f"Recorded {outcome.result}")
        else:
            say(f"{outcome.name} failed: {outcome.error}", "red", stderr=True)
            failed = True
    if failed:
        raise typer.Exit(1)
