"""The command `rulegym eval agent`, which scores a player."""

from pathlib import Path
from statistics import fmean
from typing import Annotated, Any

import typer

from ...eval.runs.tables import format_value, print_table, say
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

COLUMNS = {
    "levels": "levels",
    "win_levels": "of",
    "score": "score",
    "actions": "actions",
    "ms_per_action": "ms an action",
    "per_level": "actions per level (baseline)",
}
WORLD_COLUMNS = {
    "mean_return": "mean return",
    "lately": "lately",
    "episodes": "episodes",
    "wins": "won",
    "losses": "lost",
    "actions": "actions",
    "ms_per_action": "ms an action",
}
LATEST_EPISODES = 20
MOST_LEVELS_LISTED = 20


def main(
    agent: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="The player: random, explorer, worldmodel, your module:Class, a saved player, or "
            "a run of "
            "`eval agent --env` or `train sb3`.",
        ),
    ] = "worldmodel",
    frozen: Annotated[
        bool, typer.Option("--frozen", help="Test the player: it neither learns nor experiments.")
    ] = False,
    games: Annotated[
        str | None,
        typer.Option(
            metavar="NAMES",
            help="The games, separated by commas. By default all in --games-dir, or else the "
            "bundled ones.",
        ),
    ] = None,
    games_dir: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="A folder of games. Playing one executes its Python file."
        ),
    ] = None,
    levels: Levels = None,
    lives: Annotated[
        int | None,
        typer.Option(
            min=1, help="How many tries the player gets at each level of --levels. By default 3."
        ),
    ] = None,
    level_seconds: Annotated[
        float | None,
        typer.Option(
            metavar="SECONDS",
            help="The CPU time allowed for each level of --levels. By default there is no limit.",
        ),
    ] = None,
    env: Env = None,
    env_kwargs: EnvKwargs = None,
    wrapper: Wrapper = None,
    actions: Annotated[
        int, typer.Option(min=1, help="The most actions that the player may take in each game.")
    ] = 2000,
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
            metavar="FILE",
            help="Start from a saved or edited theory. The results note this head start.",
        ),
    ] = None,
    workers: Workers = None,
    json: Json = None,
    out: Out = None,
    overwrite: Overwrite = False,
) -> None:
    """Score a player: in ARC-AGI-3 games under competition rules, or in any grid world."""
    from ...eval.players import AgentSettings, evaluate
    from ...eval.runs import start_run
    from ...eval.runs.settings import parse_settings

    values = {"agent": agent, "games": split_names(games), "games_dir": games_dir, "frozen": frozen}
    values |= {"actions": actions, "seed": seed, "record": record, "online": online}
    values |= given(disguise=disguise, step_seconds=step_seconds, theory=theory)
    values |= given(levels=levels, lives=lives, level_seconds=level_seconds)
    settings = parse_settings(AgentSettings, values | world_options(env, env_kwargs, wrapper))
    settings.given_theory()
    with start_run("eval agent", settings, out, overwrite) as run:
        results = evaluate(settings, run, workers)
        run.finish(results)
    _print_rows(results, agent, in_world=env is not None)
    if card := results.get("scorecard"):
        say(f"Scorecard {card['id']}: the server's score is {format_value(card['score'])}")
        if card["earlier"]:
            say(f"The games played before a stop are on {', '.join(card['earlier'])}.")
    for note in results.get("notes", ()):
        say(note, "yellow", stderr=True)
    conclude(run, json)


def _print_rows(results: dict[str, Any], agent: str, in_world: bool) -> None:
    games = results["games"].items()
    if in_world:
        rows = {game: row | _extra_columns(row) for game, row in games}
        print_table(rows, WORLD_COLUMNS, title=agent, label="environment")
    else:
        rows = {game: row | {"per_level": _per_level(row)} for game, row in games}
        footer = {"all": results["summary"] | {"per_level": ""}}
        print_table(rows, COLUMNS, title=agent, label="game", footer=footer)


def _extra_columns(row: dict[str, Any]) -> dict[str, Any]:
    latest = row.get("episode_rewards", [])[-LATEST_EPISODES:]
    lately = f"{format_value(fmean(latest))} in the last {len(latest)}" if latest else ""
    return {"lately": lately, "losses": row.get("episode_outcomes", []).count("lost")}


def _per_level(row: dict[str, Any]) -> str:
    own = row.get("level_actions", ())
    if baseline := row.get("baseline_actions"):
        own = [f"{mine} ({theirs})" for mine, theirs in zip(own, baseline, strict=False)]
    more = f" and {len(own) - MOST_LEVELS_LISTED} more" if len(own) > MOST_LEVELS_LISTED else ""
    return ", ".join(map(str, own[:MOST_LEVELS_LISTED])) + more
