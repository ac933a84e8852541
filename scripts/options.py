"""The options that commands share, and the first and last steps of a command that makes a run.

def main(json: Json = None, out: Out = None, overwrite: Overwrite = False) -> None:
    with start_run("eval agent", settings, out, overwrite) as run:
        run.finish(evaluate(settings, run, workers))
    print_table(...)
    conclude(run, json)

`supervision` has checked `json` and `out` by then, and says how to go on after a stop.
"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..eval.runs.tables import say

if TYPE_CHECKING:
    from ..eval.runs import Run

Json = Annotated[
    Path | None, typer.Option("--json", metavar="FILE", help="Also write the results to this file.")
]
Out = Annotated[
    Path | None,
    typer.Option(
        "--out",
        metavar="DIR",
        help="The folder in which to save the run. By default a new one under ./runs.",
    ),
]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace outputs that exist already.")]
Workers = Annotated[
    int | None,
    typer.Option(
        "--workers", min=1, help="How many processes to use. By default one for each core."
    ),
]
Seed = Annotated[int, typer.Option("--seed", min=0, help="The seed of all randomness.")]
Disguise = Annotated[
    int | None,
    typer.Option(
        "--disguise",
        min=0,
        metavar="SEED",
        help="Shuffle each game's colours and keys, and turn or mirror its board.",
    ),
]
StepSeconds = Annotated[
    float | None,
    typer.Option(
        "--step-seconds",
        metavar="SECONDS",
        help="Stop a game whose own code takes longer than this for one action. By default 30.",
    ),
]
Levels = Annotated[
    Path | None,
    typer.Option(
        "--levels",
        metavar="PATH",
        help="A file or a folder of Sokoban levels, for the game crates to play.",
    ),
]
Env = Annotated[
    str | None,
    typer.Option(
        "--env",
        metavar="ID",
        help="The Gymnasium environment to play, as Id or module:Id.",
        rich_help_panel="Any grid world",
    ),
]
EnvKwargs = Annotated[
    str | None,
    typer.Option(
        "--env-kwargs",
        metavar="JSON",
        help="""The environment's arguments, as in '{"size": 8}'.""",
        rich_help_panel="Any grid world",
    ),
]
Wrapper = Annotated[
    list[str] | None,
    typer.Option(
        "--wrapper",
        metavar="module:Class",
        help="A wrapper for the environment. Repeat this for more, innermost first.",
        rich_help_panel="Any grid world",
    ),
]
TensorBoard = Annotated[bool, typer.Option("--tensorboard", help="Also log to TensorBoard.")]


def given(**options: Any) -> dict[str, Any]:
    """The options that are not left to their defaults."""
    return {name: value for name, value in options.items() if value is not None}


def world_options(env: str | None, kwargs: str | None, wrapper: list[str] | None) -> dict[str, Any]:
    """Those of `--env`, `--env-kwargs` and `--wrapper` that are given, as settings."""
    from ..envs.errors import InputError
    from ..envs.storage import parse_json, shallow

    source = """--env-kwargs, as in '{"size": 8}',"""
    parsed = None if kwargs is None else shallow(parse_json(kwargs, source), source)
    if kwargs is not None and not isinstance(parsed, dict):
        raise InputError(f"{source} must be one JSON object, unlike {kwargs}.")
    return given(env=env, env_kwargs=parsed, wrapper=wrapper or None)


def split_names(names: str | None) -> list[str]:
    """The names in an option such as `--games ls20,ft09`, each once."""
    if not names:
        return []
    found = [""]
    for character in names:
        in_arguments = found[-1].count("(") > found[-1].count(")")
        if (character == "," or character.isspace()) and not in_arguments:
            found.append("")
        else:
            found[-1] += character
    return list(dict.fromkeys(filter(None, found)))


def conclude(run: "Run", json: Path | None = None) -> None:
    """Write `--json`, say where the run is, and exit with status 1 if it lists `failures`."""
    from ..envs.storage import replaced_by
    from ..eval.runs.results import write_results

    results = run.results()
    if json is not None:
        write_results(json, results)
    say(f"Saved the run in {run.folder}", "dim")
    if old := replaced_by(run.folder):
        say(f"It has failures, so the earlier run in {old} is as it was.", "yellow", stderr=True)
    for name, error in results.get("failures", {}).items():
        say(f"{name} failed: {error}", "red", stderr=True)
    if results.get("failures"):
        raise typer.Exit(1)
