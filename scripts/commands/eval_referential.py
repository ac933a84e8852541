"""The command `rulegym eval referential`, which scores a speaker and an executor."""

from typing import Annotated, Any

import typer

from ...eval.runs.tables import format_value, print_table, say
from ..options import Json, Out, Overwrite, Seed, Workers, conclude, split_names

SCORES = {
    "exact_match": "exact",
    "cell_accuracy": "cells",
    "changed_cell_accuracy": "changed\ncells",
    "shuffled_exact_match": "shuffled\nexact",
    "shuffled_cell_accuracy": "shuffled\ncells",
    "episodes": "episodes",
}
CHOICES = {"choice_accuracy": "picks the target", "shuffled_choice_accuracy": "shuffled"}
HEADLINES = {
    "unfitted": "New triples that no training rule fits (unfitted)",
    "new_triples": "All new triples, the paper's measure",
}


def _option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, show_default=False)


def main(
    pair: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="The pair: differences or reward, which are trained; the baselines search, "
            "memoriser, patches and copy; a run folder; or your module:Class.",
        ),
    ] = "search",
    speaker: Annotated[
        str | None, _option("NAME", "Use this speaker in place of the pair's own.")
    ] = None,
    executor: Annotated[
        str | None, _option("NAME", "Use this executor in place of the pair's own.")
    ] = None,
    library: Annotated[
        str | None,
        _option(
            "NAME",
            "The library of rules: a, b, c, small, a/17, a JSON file or module:name. By default "
            "it is the run's own, or else a.",
        ),
    ] = None,
    split: Annotated[
        list[str] | None,
        _option("NAME", "The splits to score, separated by commas. By default all the usual ones."),
    ] = None,
    tasks: Annotated[
        str | None,
        _option(
            "PATH",
            "Use real rules in place of a library: ARC task files, RE-ARC, arc1-train or "
            "arc1-eval.",
        ),
    ] = None,
    families: Annotated[
        int | None, _option("N", "Use only RE-ARC's first N training families.")
    ] = None,
    episodes: Annotated[int | None, _option("N", "How many episodes each rule gets.")] = None,
    demonstrations: Annotated[
        int | None,
        _option(
            "N",
            "How many demonstrations the speaker sees. By default 3, or all that an ARC task has.",
        ),
    ] = None,
    augment: Annotated[
        bool,
        typer.Option(
            "--augment",
            help="Turn and recolour each episode, which makes another rule of it. The paper "
            "trains on such episodes, and the shipped pairs were not trained on them.",
        ),
    ] = False,
    message_length: Annotated[
        int | None,
        _option("N", "How many symbols a message has. By default the pair's own number, or 8."),
    ] = None,
    vocabulary: Annotated[
        int | None,
        _option(
            "N", "How many different symbols there are. By default the pair's own number, or 32."
        ),
    ] = None,
    noise: Annotated[
        float | None, _option("P", "Replace each symbol by a random one with this probability.")
    ] = None,
    distractors: Annotated[
        int, _option("N", "Also score picking the target among N other rules' answers.")
    ] = 0,
    drafts: Annotated[
        int | None,
        _option(
            "N",
            "Rehearse: the speaker tries N messages, such as 256, on a decoder of its own that "
            "learned with supervision. By default it does not, as in the paper.",
        ),
    ] = None,
    seed: Seed = 0,
    workers: Workers = None,
    json: Json = None,
    out: Out = None,
    overwrite: Overwrite = False,
) -> None:
    """Score a speaker and an executor on each split of rules, beside a control."""
    from ...eval.referential import ReferentialSettings, evaluate
    from ...eval.runs import start_run
    from ...eval.runs.settings import parse_settings

    values = {"pair": pair, "speaker": speaker, "executor": executor, "seed": seed}
    values |= {"library": library, "tasks": tasks, "families": families, "augment": augment}
    values |= {"splits": split_names(",".join(split or [])), "episodes": episodes}
    values |= {"demonstrations": demonstrations, "noise": noise, "drafts": drafts}
    values |= {"message_length": message_length, "vocabulary": vocabulary}
    values |= {"distractors": distractors}
    settings = parse_settings(ReferentialSettings, values)
    with start_run("eval referential", settings, out, overwrite) as run:
        results = evaluate(settings, run, workers)
        run.finish(results)
    seats = dict.fromkeys([speaker or pair, executor or pair])
    _print(results["splits"], f"{' with '.join(seats)} on {results['source']}")
    print_headline(results)
    conclude(run, json)


def print_headline(results: dict[str, Any]) -> None:
    """Print the notes, and the scores on new rules that sum up a table of splits."""
    if any("choice_accuracy" in row for row in results["splits"].values()):
        print_table(results["splits"], CHOICES, title="Among distractors", label="split")
    for note in results.get("notes", []):
        say(note, "dim")
    for split, meaning in HEADLINES.items():
        if row := results["splits"].get(split):
            say(f"{meaning}: {format_value(row['exact_match'])} ({_interval(row)})", "bold")


def _print(splits: dict[str, Any], title: str) -> None:
    name, first = next(iter(splits.items()))
    if "operations" in first:
        heading = f"Episodes of {name} that use each operation"
        print_table(first["operations"], SCORES, title=heading, label="operation")
    rows = {split: row | {"interval": _interval(row)} for split, row in splits.items()}
    columns = {"exact_match": "exact", "interval": "95% over\nrules"} | SCORES
    print_table(rows, columns, title=title, label="split")
    for split, row in splits.items():
        if row["too_large"]:
            say(
                f"{split}: {row['too_large']} of {row['episodes']} episodes have a grid that is "
                "too large for this pair, and count as unsolved.",
                "yellow",
            )


def _interval(row: dict[str, Any]) -> str:
    return "–".join(format_value(row[f"exact_match_{end}"]) for end in ("low", "high"))
