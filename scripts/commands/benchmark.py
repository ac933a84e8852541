"""The command `rulegym benchmark`, which measures an agent on a standard suite."""

import re
from pathlib import Path
from typing import Annotated

import typer

from ...envs.errors import InputError
from ..options import Json, Out, Overwrite, Workers, conclude, split_names

MOST_SEEDS = 1000
WHERE, HOW_MUCH = "Which games", "How much"


def main(
    suite: Annotated[
        str,
        typer.Argument(
            metavar="SUITE",
            help="The suite: arc3, puzzlescript, vgdl, minigrid, minigrid-partial, toy-text, "
            "minatar "
            "or boxoban.",
        ),
    ],
    agent: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="The player to measure, by name or as module:Class. By default worldmodel.",
        ),
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="Measure this world model, such as symbolic, in place of a player."
        ),
    ] = None,
    split: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="The group of games: design, or report for the held-out ones. arc3 also has "
            "public and bundled.",
            rich_help_panel=WHERE,
        ),
    ] = "design",
    games: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAMES",
            help="Play these games in place of the split's. Separate them by commas, or say `all` "
            "for all in --games-dir.",
            rich_help_panel=WHERE,
        ),
    ] = None,
    games_dir: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="A folder of games. Playing one executes its code.",
            rich_help_panel=WHERE,
        ),
    ] = None,
    levels: Annotated[
        Path | None,
        typer.Option(
            metavar="PATH",
            help="The file or folder of Sokoban levels, for the suite boxoban.",
            rich_help_panel=WHERE,
        ),
    ] = None,
    recordings: Annotated[
        Path | None,
        typer.Option(
            metavar="PATH",
            help="In the suite arc3, have the model predict these recordings.",
            rich_help_panel=WHERE,
        ),
    ] = None,
    seeds: Annotated[
        str,
        typer.Option(
            metavar="LIST", help="The seeds to run, as in 0,1,2 or 0-9.", rich_help_panel=HOW_MUCH
        ),
    ] = "0",
    short: Annotated[
        bool,
        typer.Option(
            "--short",
            help="Run a shorter form, which takes about five minutes.",
            rich_help_panel=HOW_MUCH,
        ),
    ] = False,
    actions: Annotated[
        int | None,
        typer.Option(
            min=1,
            help="Allow this many actions, in place of the suite's own budget.",
            rich_help_panel=HOW_MUCH,
        ),
    ] = None,
    episodes: Annotated[
        int | None,
        typer.Option(
            min=0,
            help="Test on this many episodes, in place of the suite's own number.",
            rich_help_panel=HOW_MUCH,
        ),
    ] = None,
    baselines: Annotated[
        bool | None,
        typer.Option(
            "--baselines/--no-baselines",
            help="Measure all the baselines, or none. By default, only those whose figures do not "
            "come with RuleGym are measured.",
            rich_help_panel=HOW_MUCH,
        ),
    ] = None,
    workers: Workers = None,
    cluster: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Run the jobs on the workers of this Dask scheduler."),
    ] = None,
    json: Json = None,
    out: Out = None,
    overwrite: Overwrite = False,
) -> None:
    """Measure a player or a world model on a standard suite, beside baselines."""
    from ...eval.benchmarks.benchmark import Benchmark
    from ...eval.benchmarks.display import print_results
    from ...eval.benchmarks.tasks import BenchmarkSettings
    from ...eval.runs import start_run
    from ...eval.runs.settings import parse_settings
    from ...eval.runs.tables import say

    if cluster is not None and workers is not None:
        raise InputError(
            "--workers counts local processes, and --cluster uses the cluster's own. Give only one."
        )
    values = {"suite": suite, "agent": agent, "model": model, "split": split, "short": short}
    values |= {"games": games or (), "actions": actions, "episodes": episodes}
    values |= {"games_dir": games_dir, "levels": levels, "recordings": recordings}
    settings = parse_settings(BenchmarkSettings, values)
    benchmark = Benchmark(settings, parse_seeds(seeds), baselines)
    with start_run("benchmark", settings, out, overwrite, resume=not overwrite) as run:
        run.finish(benchmark.run(run, workers, cluster))
    results = run.results()
    print_results(results)
    if results["jobs"]["finished_earlier"]:
        kept = "{finished_earlier} of {jobs} jobs finished earlier.".format(**results["jobs"])
        say(f"{kept} To measure them again, pass --overwrite.", "yellow")
    conclude(run, json)


def parse_seeds(text: str) -> list[int]:
    """The seeds of a list such as `0,5,10-12`, each once."""
    refusal = InputError(
        f"--seeds must list 1 to {MOST_SEEDS:,} seeds below a million, as in 0,1,2 or 0-9, "
        f"unlike {text!r}."
    )
    seeds: set[int] = set()
    for part in split_names(text):
        if not (ends := re.fullmatch(r"(\d{1,6})(?:-(\d{1,6}))?", part)):
            raise refusal
        stretch = range(int(ends[1]), int(ends[2] or ends[1]) + 1)
        if not stretch or len(seeds := seeds.union(stretch)) > MOST_SEEDS:
            raise refusal
    if not seeds:
        raise refusal
    return sorted(seeds)
