"""The command `rulegym chains`, which analyses chains of iterated learning."""

from typing import Annotated

import typer

from ...envs.errors import InputError
from ...eval.runs.tables import print_table
from ..options import Json, Out, Overwrite, Seed, conclude

COLUMNS = {
    "signals_per_meaning": "signals per\nmeaning",
    "signals_per_meaning_low": "95%\nlow",
    "signals_per_meaning_high": "95%\nhigh",
    "topographic_similarity": "topographic\nsimilarity",
    "topographic_similarity_low": "95%\nlow",
    "topographic_similarity_high": "95%\nhigh",
    "signals_per_meaning_chains": "chains",
}


def main(
    table: Annotated[
        str | None,
        typer.Argument(
            metavar="[TABLE]",
            help="A CSV table of chain, generation, meaning and signal. "
            "Without one, chains of simulated learners are run.",
        ),
    ] = None,
    symbols: Annotated[
        str | None,
        typer.Option(
            metavar="KIND",
            help="Whether symbols are words or characters, if the table leaves that in doubt.",
        ),
    ] = None,
    chains: Annotated[
        int | None,
        typer.Option(
            metavar="N", help="How many chains to simulate in each condition. By default 12."
        ),
    ] = None,
    generations: Annotated[
        int | None,
        typer.Option(
            metavar="N", help="How many learners each simulated chain has. By default 10."
        ),
    ] = None,
    seed: Seed = 0,
    json: Json = None,
    out: Out = None,
    overwrite: Overwrite = False,
) -> None:
    """Measure how a language changes as each learner in a chain passes it to the next."""
    from ...eval.analysis.analyze import analyze_chains
    from ...eval.analysis.settings import ChainSettings
    from ...eval.runs import start_run
    from ...eval.runs.settings import parse_settings

    sizes = {"chains": chains, "generations": generations}
    sizes = {name: size for name, size in sizes.items() if size is not None}
    if table and sizes:
        raise InputError(
            "--chains and --generations apply only to a simulation. Leave them out with a table."
        )
    settings = parse_settings(
        ChainSettings, {"table": table, "symbols": symbols, "seed": seed} | sizes
    )
    with start_run("chains", settings, out, overwrite) as run:
        results = analyze_chains(settings, run)
        run.finish(results)
    print_table(results["generations"], COLUMNS, label="condition,\ngeneration")
    if results["contrasts"]:
        print_table(results["contrasts"], title="Differences, with 95% intervals over chains")
    conclude(run, json)
