"""The command `rulegym train sb3`, which trains a Stable-Baselines3 agent."""

import shlex
from json import dumps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ...eval.runs.tables import print_table, say
from ..options import (
    Env,
    EnvKwargs,
    Json,
    Out,
    Overwrite,
    Seed,
    StepSeconds,
    TensorBoard,
    Wrapper,
    conclude,
    world_options,
)

if TYPE_CHECKING:
    from ...eval.experiments.training.sb3 import Sb3Settings

KIND = "train sb3"


def _player(text: str) -> Any:
    return typer.Option(help=text, rich_help_panel="A player")


def _speaker(text: str) -> Any:
    return typer.Option(help=text, rich_help_panel="A speaker")


def main(
    context: typer.Context,
    seat: Annotated[str, typer.Option(help="What to train: a player or a speaker.")] = "player",
    algorithm: Annotated[
        str, typer.Option("--algorithm", "--algo", help="The algorithm: ppo, maskable-ppo or dqn.")
    ] = "ppo",
    steps: Annotated[
        int, typer.Option(help="How many steps to take in the environment.")
    ] = 200_000,
    learning_rate: Annotated[
        float | None,
        typer.Option(
            help="The learning rate at the start. By default 0.001, or 0.003 for a speaker."
        ),
    ] = None,
    width: Annotated[
        int | None,
        typer.Option(
            help="The width of the network. By default 32, or 16 with --env, or 128 for a speaker."
        ),
    ] = None,
    game: Annotated[str | None, _player("The game to learn. By default gems.")] = None,
    games_dir: Annotated[
        Path | None, _player("A folder of games. Playing one executes its Python file.")
    ] = None,
    slots: Annotated[int, _player("The most things on a board that the policy can click.")] = 64,
    actions: Annotated[
        int | None,
        _player(
            "How many actions each test after the training has. By default 200, or 2000 with --env."
        ),
    ] = None,
    env: Env = None,
    env_kwargs: EnvKwargs = None,
    wrapper: Wrapper = None,
    step_seconds: StepSeconds = None,
    library: Annotated[str, _speaker("The library of rules.")] = "a",
    split: Annotated[str, _speaker("The split of the library to train and test on.")] = "singles",
    partner: Annotated[
        str, _speaker("The executor to speak to: a pair, a run or module:Class.")
    ] = "search",
    reward: Annotated[
        str,
        _speaker(
            "The score that is the reward: exact_match, cell_accuracy or changed_cell_accuracy."
        ),
    ] = "cell_accuracy",
    message_length: Annotated[int, _speaker("How many symbols a message has.")] = 8,
    vocabulary: Annotated[int, _speaker("How many different symbols there are.")] = 32,
    seed: Seed = 0,
    resume: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Go on with a run that was stopped.")
    ] = None,
    tensorboard: TensorBoard = False,
    json: Json = None,
    out: Out = None,
    overwrite: Overwrite = False,
) -> None:
    """Train PPO, MaskablePPO or DQN as a player of one game or grid world, or PPO as a speaker."""
    from ...eval.experiments.training.sb3 import Sb3Settings, train
    from ...eval.runs import start_run
    from ..training_settings import gather_settings

    typed = {
        name: context.params[name]
        for name in Sb3Settings.model_fields
        if (source := context.get_parameter_source(name)) and source.name != "DEFAULT"
    }
    typed |= world_options(env, env_kwargs, wrapper)
    settings = gather_settings(Sb3Settings, KIND, None, None, typed, resume, out)
    folder, again = resume or out, bool(resume)
    with start_run(KIND, settings, folder, overwrite, resume=again, tensorboard=tensorboard) as run:
        if not run.finished:
            run.finish(train(settings, run))
    print_table({settings.algorithm: run.results()["summary"]})
    for note in run.results().get("notes", ()):
        say(note, "yellow", stderr=True)
    scoring = ["rulegym", "eval", *_scoring_options(settings), str(run.folder)]
    say(f"Score it further with: {shlex.join(scoring)}")
    conclude(run, json)


def _scoring_options(settings: "Sb3Settings") -> list[str]:
    """The words of the `eval` command for a trained policy, up to the run's folder."""
    from ...envs.arc3.catalog import find_game

    if settings.seat == "speaker":
        return ["referential", "--executor", settings.partner, "--speaker"]
    if settings.env is not None:
        kwargs = ["--env-kwargs", dumps(settings.env_kwargs)] if settings.env_kwargs else []
        wrappers = [word for name in settings.wrapper for word in ("--wrapper", name)]
        return ["agent", "--env", settings.env, *kwargs, *wrappers, "--frozen", "--agent"]
    # With no game named, the policy would meet games that take none of its actions.
    place = ["--games-dir", str(settings.games_dir)] if settings.games_dir else []
    return ["agent", "--games", find_game(settings.game, settings.games_dir).id, *place, "--agent"]
