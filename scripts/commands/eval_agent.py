"""`rulegym eval agent`"""

from pathlib import Path
from typing import Annotated, Any

import typer

from ...eval.tables import format_value, print_table, say
from ..options import (
    Disguise,
    Json,
    Out,
    Overwrite,
    Seed,
    StepSeconds,
    Workers,
    conclude,
    given,
    split_names,
)

COLUMNS = {
    "levels": "levels",
    "win_levels": "of",
    "score": "score",
    "actions": "actions",
    "ms_per_action": "ms an action",
    "per_level": "actions per level (baseline)",
}


def main(
    agent: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="random, explorer, worldmodel, your module:Class, or a run of `train sb3`.",
        ),
    ] = "worldmodel",
    games: Annotated[
        str | None,
        typer.Option(
            metavar="NAMES",
            help="Games, with commas between. By default all in --games-dir, or the bundled ones.",
        ),
    ] = None,
    games_dir: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="A folder of game files. They are Python, and are run."),
    ] = None,
    actions: Annotated[int, typer.Option(min=1, help="The most actions in each game.")] = 2000,
    seed: Seed = 0,
    disguise: Disguise = None,
    step_seconds: StepSeconds = None,
    record: Annotated[
        bool, typer.Option("--record", help="Keep each game's recording in the run folder.")
    ] = False,
    online: Annotated[
        bool, typer.Option("--online", help="Play through the ARC-AGI-3 API, on one scorecard.")
    ] = False,
    theory: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Start from a saved or edited theory. The run is marked."
        ),
    ] = None,
    workers: Workers = None,
    json: Json = None,
    out: Out = None,
    overwrite: Overwrite = False,
) -> None:
    """Score a player under competition rules: levels, actions and the official score."""
    from ...eval.players import AgentSettings, evaluate
    from ...eval.runs import start_run
    from ...eval.settings import parse_settings

    values = {"agent": agent, "games": split_names(games), "games_dir": games_dir}
    values |= {"actions": actions, "seed": seed, "record": record, "online": online}
    values |= given(disguise=disguise, step_seconds=step_seconds, theory=theory)
    settings = parse_settings(AgentSettings, values)
    settings.given_theory()
    with start_run("eval agent", settings, out, overwrite) as run:
        results = evaluate(settings, run, workers)
        run.finish(results)
    rows = {game: row | {"per_level": _per_level(row)} for game, row in results["games"].items()}
    footer = {"all": results["summary"] | {"per_level": ""}}
    print_table(rows, COLUMNS, title=agent, label="game", footer=footer)
    if card := results.get("scorecard"):
        say(f"Scorecard {card['id']}: the server's score is {format_value(card['score'])}")
        if card["earlier"]:
            say(f"The games played before a stop are on {', '.join(card['earlier'])}.")
    for note in results.get("notes", ()):
        say(note, "yellow", stderr=True)
    conclude(run, json)


def _per_level(row: dict[str, Any]) -> str:
    own = row.get("level_actions", ())
    if baseline := row.get("baseline_actions"):
        own = [f"{mine} ({theirs})" for mine, theirs in zip(own, baseline, strict=False)]
    return ", ".join(map(str, own))
