"""`rulegym train sb3`."""

import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

from ...eval.experiments.tables import print_table, say
from ..options import Json, Out, Overwrite, Seed, TensorBoard, conclude

KIND = "train sb3"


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
    resume: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Go on with a run that was stopped.")
    ] = None,
    tensorboard: TensorBoard = False,
    json: Json = None,
    out: Out = None,
    overwrite: Overwrite = False,
) -> None:
    """Train PPO, MaskablePPO or DQN as a player of one game, or PPO as a speaker."""
    from ...envs.arc3.catalog import find_game
    from ...eval.experiments.runs import start_run
    from ...eval.experiments.training.sb3 import Sb3Settings, train
    from ..training_settings import gather_settings

    typed = {
        name: context.params[name]
        for name in Sb3Settings.model_fields
        if (source := context.get_parameter_source(name)) and source.name != "DEFAULT"
    }
    settings = gather_settings(Sb3Settings, KIND, None, None, typed, resume, out)
    folder, again = resume or out, bool(resume)
    with start_run(KIND, settings, folder, overwrite, resume=again, tensorboard=tensorboard) as run:
        if not run.finished:
            run.finish(train(settings, run))
    print_table({settings.algorithm: run.results()["summary"]})
    if settings.seat == "speaker":
        scoring = ["referential", "--executor", settings.partner, "--speaker"]
    else:
        # With no game named, the policy would meet games that take none of its actions.
        place = ["--games-dir", str(settings.games_dir)] if settings.games_dir else []
        scoring = [
            "agent",
            "--games",
            find_game(settings.game, settings.games_dir).id,
            *place,
            "--agent",
        ]
    say(f"Score it further with: {shlex.join(['rulegym', 'eval', *scoring, str(run.folder)])}")
    conclude(run, json)
