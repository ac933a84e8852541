"""The command `rulegym audit`, which finds the held-out rules that are really new."""

from typing import Annotated

import typer

from ...eval.runs.tables import print_table, say
from ..options import Json, Out, Overwrite, conclude


def main(
    library: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="The library of rules: a, b, c, small, a/17, a JSON file or your module:name.",
        ),
    ] = "a",
    witnesses: Annotated[
        bool,
        typer.Option(
            "--witnesses",
            help="For each rule that is not new, print the training rule that does the same.",
        ),
    ] = False,
    json: Json = None,
    out: Out = None,
    overwrite: Overwrite = False,
) -> None:
    """Find the held-out rules of a library that are not training rules in disguise."""
    from ...eval.referential.auditing import AuditSettings, audit
    from ...eval.runs import start_run

    settings = AuditSettings(library=library)
    with start_run("audit", settings, out, overwrite) as run:
        results = audit(settings, run)
        run.finish(results)
    new = (*results["new_pairs"], *results["new_repeats"], *results["new_triples"])
    verdicts = dict.fromkeys(new, "new")
    if witnesses:
        verdicts |= {found["program"]: f"= {found['text']}" for found in results["witnesses"]}
    rows = {", ".join(rule): {"verdict": verdict} for rule, verdict in verdicts.items()}
    print_table(rows, label="held-out program")
    print_table(results["counts"], title=f"Library {results['library']}", label="split")
    if not witnesses:
        say("--witnesses prints why each of the others is not new. The results hold that too.")
    conclude(run, json)
