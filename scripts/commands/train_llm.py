"""The command `rulegym train llm`, which trains a language-model pair."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ...envs.errors import require_extra
from ...eval.runs.tables import print_table
from ..options import Json, Out, Overwrite, TensorBoard, conclude
from .eval_referential import print_headline
from .train_referential import COLUMNS

KIND = "train llm"


def _option(metavar: str, text: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=text, show_default=False)


def main(
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="A TOML file of settings.")
    ] = None,
    model: Annotated[
        str | None,
        _option(
            "NAME",
            "The language model, as a folder or a Hugging Face name. By default "
            "Qwen/Qwen2.5-0.5B-Instruct.",
        ),
    ] = None,
    library: Annotated[
        str | None, _option("NAME", "The library of rules: a (the default), b, small or a file.")
    ] = None,
    order: Annotated[
        str | None,
        _option(
            "NAME", "The order in which rules are met: staged (the default), reversed or joint."
        ),
    ] = None,
    steps: Annotated[
        int | None, _option("N", "How many steps to train for. By default 5,000.")
    ] = None,
    seed: Annotated[int | None, _option("N", "The seed of all randomness. By default 0.")] = None,
    changes: Annotated[
        list[str] | None,
        _option(
            "KEY=VALUE", "Change any setting, as in rank=8. You may repeat this option.", "--set"
        ),
    ] = None,
    resume: Annotated[Path | None, _option("DIR", "Go on with a run that was stopped.")] = None,
    device: Annotated[
        str, typer.Option(metavar="NAME", help="Where to train: auto, cuda, mps or cpu.")
    ] = "auto",
    tensorboard: TensorBoard = False,
    json: Json = None,
    out: Out = None,
    overwrite: Overwrite = False,
) -> None:
    """Train two copies of a language model as speaker and executor. The defaults need a GPU."""
    from ...eval.experiments.training.llm import LanguageSettings, train
    from ...eval.runs import start_run
    from ..training_settings import gather_settings

    named = {"model": model, "library": library, "order": order, "steps": steps, "seed": seed}
    settings = gather_settings(LanguageSettings, KIND, file, changes, named, resume, out)
    require_extra("llm", "torch", "transformers", "peft")
    from ...agents.neural.hardware import Hardware

    hardware = Hardware.choose(device)
    folder, again = resume or out, bool(resume)
    with start_run(KIND, settings, folder, overwrite, resume=again, tensorboard=tensorboard) as run:
        if not run.finished:
            run.finish(train(settings, run, hardware))
    print_table(run.results()["splits"], COLUMNS, label="split")
    print_headline(run.results())
    conclude(run, json)
