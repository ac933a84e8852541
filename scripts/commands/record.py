"""The command `rulegym record`, which records random play."""

from pathlib import Path
from typing import Annotated

import typer

from ...eval.runs.tables import say
from ..options import (
    Env,
    EnvKwargs,
    Levels,
    Overwrite,
    Seed,
    StepSeconds,
    Workers,
    Wrapper,
    given,
    split_names,
    world_options,
)
from .games import Games, GamesDir, Level


def main(
    games: Games = None,
    games_dir: GamesDir = None,
    levels: Levels = None,
    env: Env = None,
    env_kwargs: EnvKwargs = None,
    wrapper: Wrapper = None,
    actions: Annotated[
        int, typer.Option(min=1, help="How many random actions to record in each game.")
    ] = 200,
    level: Level = 0,
    seed: Seed = 0,
    step_seconds: StepSeconds = None,
    out: Annotated[
        Path,
        typer.Option(
            metavar="PATH",
            help="The folder to write to. For one game, it may be a .jsonl, .jsonl.gz or "
            ".jsonl.xz file.",
        ),
    ] = Path("recordings"),
    online: Annotated[
        bool, typer.Option("--online", help="Play through the ARC-AGI-3 API, on one scorecard.")
    ] = False,
    overwrite: Overwrite = False,
    workers: Workers = None,
) -> None:
    """Record random play of each game, or of a grid world, to a file."""
    from ...eval.runs.settings import parse_settings
    from ...eval.worldmodel.recording import RecordingPlan, record_local, record_online

    values = given(out=out, actions=actions, level=level, seed=seed, step_seconds=step_seconds)
    values |= given(games=split_names(games), games_dir=games_dir, levels=levels)
    values |= world_options(env, env_kwargs, wrapper)
    plan = parse_settings(RecordingPlan, values | {"overwrite": overwrite})
    outcomes = record_online(plan) if online else record_local(plan, workers)
    failed = False
    for outcome in outcomes:
        if outcome.error is None:
            say(f"Recorded {outcome.result}")
        else:
            say(f"{outcome.name} failed: {outcome.error}", "red", stderr=True)
            failed = True
    if failed:
        raise typer.Exit(1)
