"""The command `rulegym eval worldmodel`, which scores a world model."""

from pathlib import Path
from typing import Annotated

import typer

from ...envs.errors import InputError
from ..options import (
    Disguise,
    Env,
    EnvKwargs,
    Json,
    Levels,
    Out,
    Overwrite,
    Seed,
    StepSeconds,
    Workers,
    Wrapper,
    conclude,
    given,
    split_names,
    world_options,
)
from .games import Games, GamesDir, Level


def main(
    more_recordings: Annotated[
        list[Path] | None, typer.Argument(hidden=True, metavar="PATH")
    ] = None,
    recordings: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="PATH...",
            help="Predict these recordings, which are files or folders to search.",
        ),
    ] = None,
    games: Games = None,
    games_dir: GamesDir = None,
    levels: Levels = None,
    env: Env = None,
    env_kwargs: EnvKwargs = None,
    wrapper: Wrapper = None,
    minari: Annotated[
        str | None,
        typer.Option(
            metavar="DATASET", help="Predict this Minari dataset, given by its id or its folder."
        ),
    ] = None,
    model: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="The world model: symbolic, laws, local, patch, copy, or your module:Class.",
        ),
    ] = "symbolic",
    actions: Annotated[
        int | None,
        typer.Option(
            min=1,
            help="How many actions the model sees of each game. By default 200, or all of a "
            "recording.",
        ),
    ] = None,
    level: Level = 0,
    seed: Seed = 0,
    disguise: Disguise = None,
    step_seconds: StepSeconds = None,
    audit: Annotated[
        bool,
        typer.Option(
            "--audit",
            help="After every change of the theory, check whether it has forgotten anything.",
        ),
    ] = False,
    replay_every: Annotated[
        int,
        typer.Option(
            min=1,
            metavar="N",
            help="Check whether the theory has forgotten anything every N steps.",
        ),
    ] = 20,
    quick: Annotated[
        bool,
        typer.Option(
            "--quick", help="Do not check whether the theory forgets. Use this for long runs."
        ),
    ] = False,
    laws: Annotated[
        int,
        typer.Option(
            min=0,
            metavar="N",
            help="How many lines of each theory to print. All of them are saved.",
        ),
    ] = 20,
    json: Json = None,
    out: Out = None,
    overwrite: Overwrite = False,
    workers: Workers = None,
) -> None:
    """Score how well a world model learns to predict each game, and print its laws."""
    from ...eval.runs import start_run
    from ...eval.runs.settings import parse_settings
    from ...eval.runs.tables import say
    from ...eval.worldmodel import WorldModelSettings, evaluate
    from ...eval.worldmodel.display import print_results

    if more_recordings and not recordings:
        raise InputError(f"Put --recordings before {more_recordings[0]}, or commas between games.")
    if model.partition("(")[0] in ("symbolic", "laws"):
        say("A first run on this machine compiles for a minute or two.", "dim", stderr=True)
    values = {
        "model": model,
        "recordings": (recordings or []) + (more_recordings or []),
        "games": split_names(games),
        "games_dir": games_dir,
        "actions": actions,
        "level": level,
        "seed": seed,
        "audit": audit,
        "replay_every": 0 if quick else replay_every,
    }
    values |= given(disguise=disguise, step_seconds=step_seconds, levels=levels, minari=minari)
    values |= world_options(env, env_kwargs, wrapper)
    settings = parse_settings(WorldModelSettings, values)
    with start_run("eval worldmodel", settings, out, overwrite) as run:
        run.finish(evaluate(settings, run, workers))
    print_results(run.results(), laws)
    conclude(run, json)
