"""The command `rulegym compare`, which tests the differences between groups of runs."""

from typing import Annotated

import typer

from ..options import Json, Out, Overwrite, Seed, conclude, split_names


def main(
    conditions: Annotated[
        list[str],
        typer.Argument(
            metavar="CONDITION...",
            help="The groups to compare. Each is a run, a folder of runs, a --json file or "
            "NAME=RUN,RUN. "
            "One folder alone, such as a sweep's, is split by the settings that vary in it.",
        ),
    ],
    by: Annotated[
        list[str] | None, typer.Option(metavar="SETTING", help="Group the runs by these settings.")
    ] = None,
    split: Annotated[
        str | None,
        typer.Option(
            help="The split, or any table of the results, to compare on. "
            "By default it is the games, or for pairs the split unfitted."
        ),
    ] = None,
    metric: Annotated[
        str | None,
        typer.Option(
            help="The figure to compare. By default exact_match, exact_changes, score or "
            "mean_return."
        ),
    ] = None,
    interaction: Annotated[
        bool,
        typer.Option(
            "--interaction",
            help="With four conditions a, b, c and d, test the interaction (a - b) - (c - d).",
        ),
    ] = False,
    resamples: Annotated[
        int, typer.Option(help="How many resamples the bootstrap draws.")
    ] = 10_000,
    seed: Seed = 0,
    json: Json = None,
    out: Out = None,
    overwrite: Overwrite = False,
) -> None:
    """Compare groups of runs, and give each difference with an interval and tests."""
    from ...eval.experiments.comparison.compare import CompareSettings, compare
    from ...eval.experiments.comparison.drawing import print_comparison
    from ...eval.runs import start_run
    from ...eval.runs.settings import parse_settings

    settings = parse_settings(
        CompareSettings,
        {
            "sources": conditions,
            "by": split_names(" ".join(by or [])),
            "split": split,
            "metric": metric,
            "interaction": interaction,
            "resamples": resamples,
            "seed": seed,
        },
    )
    with start_run("compare", settings, out, overwrite) as run:
        run.finish(compare(settings, run))
    print_comparison(run.results())
    conclude(run, json)
