"""`rulegym train sb3`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ...eval.tables import print_table, say
from ..options import Json, Out, Overwrite, Seed, TensorBoard, check_json, conclude


def _player(text: str) -> Any:
    return typer.Option(help=text, rich_help_panel="A player")


def _speaker(text: str) -> Any:
    return typer.Option(help=text, rich_help_panel="A speaker")


def main(
    context: typer.Context,
    seat: Annotated[str, typer.Option(help="player or speaker.")] = "player",
    algorithm: Annotated[
        str, typer.Option("--algorithm", "--algo", help="ppo, maskable-ppo or dqn.")
    ] = "ppo",
    steps: Annotated[int, typer.Option(help="Steps in the environment.")] = 200_000,
    learning_rate: Annotated[
        float | None, typer.Option(help="By default 0.001, or 0.003 for a speaker.")
    ] = None,
    width: Annotated[
        int | None, typer.Option(help="The network's. By default 32, or 128 for a speaker.")
    ] = None,
    game: Annotated[str | None, _player("The game to learn. By default gems.")] = None,
    games_dir: Annotated[Path | None, _player("A folder of game files, which are run.")] = None,
    slots: Annotated[int, _player("The most entities that can be clicked.")] = 64,
    actions: Annotated[int, _player("Actions in each game of the test afterwards.")] = 200,
    library: Annotated[str, _speaker("The operations.")] = "a",
    split: Annotated[str, _speaker("The rules to train and test on.")] = "singles",
    partner: Annotated[str, _speaker("The executor: a pair, a run or module:Class.")] = "search",
    reward: Annotated[
        str, _speaker("exact_match, cell_accuracy or changed_cell_accuracy.")
    ] = "cell_accuracy",
    message_length: Annotated[int, _speaker("Symbols in a message.")] = 8,
    vocabulary: Annotated[int, _speaker("Symbols to choose from.")] = 32,
    seed: Seed = 0,
    tensorboard: TensorBoard = False,
    json: Json = None,
    out: Out = None,
    overwrite: Overwrite = False,
) -> None:
    """Train PPO, MaskablePPO or DQN as a player of one game, or PPO as a speaker."""
    from ...eval.runs import start_run
    from ...eval.sb3 import Sb3Settings, train
    from ...eval.settings import parse_settings

    values = {name: context.params[name] for name in Sb3Settings.model_fields}
    settings = parse_settings(Sb3Settings, values)
    check_json(json, overwrite)
    with start_run("train sb3", settings, out, overwrite, tensorboard=tensorboard) as run:
        run.finish(train(settings, run))
    print_table({algorithm: run.results()["summary"]})
    scoring = "agent --agent" if seat == "player" else f"referential --executor {partner} --speaker"
    say(f"Score it further with: rulegym eval {scoring} {run.folder}")
    conclude(run, json)
