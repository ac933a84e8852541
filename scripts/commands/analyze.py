"""The command `rulegym analyze`, which measures the language of a pair or of a table."""

from itertools import islice
from typing import Annotated, Any

import typer

from ...eval.runs.tables import print_table, say
from ..options import Json, Out, Overwrite, Seed, Workers, conclude

MOST_NAMES_PRINTED = 40
TITLES = {
    "dictionary": "Names",
    "decoding": "Decoding of held-out episodes",
    "lesions": "Lesions of the message",
    "serial_execution": "Cell accuracy of the executor's state against each grid",
    "co_adaptation": "Exact match from the frozen speaker's messages",
    "larc": "Mantel correlations with LARC",
    "runs": "Runs",
    "correlations": "Spearman's rho of exact match with decoding, and its 95% interval",
    "libraries": "Predictors of collapse, as means over each library's runs",
    "predictors": "Spearman's rho of each predictor with names per meaning, over libraries",
}


def _option(metavar: str, text: str, panel: str) -> Any:
    return typer.Option(metavar=metavar, help=text, show_default=False, rich_help_panel=panel)


def main(
    context: typer.Context,
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="RUN...",
            help="What to analyse: a run folder, a pair's name, a sweep, or a CSV table of "
            "meanings and messages.",
        ),
    ],
    library: Annotated[
        str | None,
        _option(
            "NAME", "The library of rules. By default it is the run's own, or else a.", "Pairs"
        ),
    ] = None,
    tasks: Annotated[
        str | None, _option("PATH", "Use RE-ARC or ARC task files in place of a library.", "Pairs")
    ] = None,
    families: Annotated[
        int | None, _option("N", "Use only RE-ARC's first N training families.", "Pairs")
    ] = None,
    episodes: Annotated[
        int | None, _option("N", "How many episodes each rule gets.", "Pairs")
    ] = None,
    demonstrations: Annotated[
        int | None, _option("N", "How many demonstrations the speaker sees. By default 3.", "Pairs")
    ] = None,
    drafts: Annotated[
        int | None,
        _option("N", "Let the speaker try N messages on its own decoder first.", "Pairs"),
    ] = None,
    listener_steps: Annotated[
        int | None,
        _option(
            "N",
            "Train a fresh executor on the code for N steps. By default 500, and 0 skips this.",
            "Pairs",
        ),
    ] = None,
    symbols: Annotated[
        str | None,
        _option(
            "KIND",
            "Whether symbols are words or characters, if the table leaves that in doubt.",
            "Tables",
        ),
    ] = None,
    meaning_distance: Annotated[
        str | None, _option("KIND", "The distance between meanings: hamming or edit.", "Tables")
    ] = None,
    message_distance: Annotated[
        str | None, _option("KIND", "The distance between messages: hamming or edit.", "Tables")
    ] = None,
    larc: Annotated[
        str | None,
        typer.Option(
            metavar="DIR",
            help="Compare the code with people's descriptions, from this folder of the LARC "
            "corpus.",
        ),
    ] = None,
    seed: Seed = 0,
    workers: Workers = None,
    json: Json = None,
    out: Out = None,
    overwrite: Overwrite = False,
) -> None:
    """Analyse a pair's messages: what each one means, and how the language is built."""
    from ...eval.analysis.analyze import analyze
    from ...eval.analysis.settings import AnalysisSettings
    from ...eval.runs import start_run
    from ...eval.runs.settings import parse_settings

    given = {name: context.params[name] for name in AnalysisSettings.model_fields}
    settings = parse_settings(AnalysisSettings, {k: v for k, v in given.items() if v is not None})
    with start_run("analyze", settings, out, overwrite) as run:
        results = analyze(settings, run, workers)
        run.finish(results)
    _print(results)
    conclude(run, json)


def _print(results: dict[str, Any]) -> None:
    from ...eval.analysis.intervals import without_intervals

    for key, title in TITLES.items():
        rows = results.get(key) or {}
        if key == "dictionary" and len(rows) > MOST_NAMES_PRINTED:
            title += f": the first {MOST_NAMES_PRINTED} of {len(rows):,}"
            rows = dict(islice(rows.items(), MOST_NAMES_PRINTED))
        if rows:
            print_table({name: without_intervals(row) for name, row in rows.items()}, title=title)
    if "runs" not in results:
        summary = results["summary"].items()
        print_table(
            {name.replace("_", " "): {"": value} for name, value in summary}, title="Summary"
        )
    for note in results["notes"]:
        say(note, "dim")
    if results["summary"].get("collapsed"):
        say("This code has collapsed: most meanings share a few names.", "yellow")
