"""The command `rulegym train referential`, which trains a neural pair."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ...envs.errors import require_extra
from ...eval.runs.tables import print_table
from ..options import Json, Out, Overwrite, TensorBoard, conclude
from .eval_referential import print_headline

KIND = "train referential"
SHORTCUTS = (
    *("preset", "channel", "speaker", "executor"),
    *("library", "tasks", "families", "order", "steps", "seed"),
)
COLUMNS = ("exact_match", "cell_accuracy", "shuffled_exact_match", "distinct_messages", "episodes")


def _option(metavar: str, text: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=text, show_default=False)


def main(
    context: typer.Context,
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="A TOML file of settings.")
    ] = None,
    preset: Annotated[
        str | None,
        _option(
            "NAME",
            "The settings to start from: quick (the default), general, standard, large, re-arc, "
            "paper, miniature or gumbel-pretrained. general, standard and large depart from the "
            "paper: they have lessons, and their channel is differences. Of those three, only "
            "general augments its episodes.",
        ),
    ] = None,
    channel: Annotated[
        str | None,
        _option(
            "NAME",
            "How the speaker learns: gumbel, differences, reward, continuous or your "
            "module:Class. By default the preset chooses.",
        ),
    ] = None,
    speaker: Annotated[
        str | None, _option("NAME", "Train your own nn.Module as the speaker, as module:Class.")
    ] = None,
    executor: Annotated[
        str | None, _option("NAME", "Train your own nn.Module as the executor, as module:Class.")
    ] = None,
    library: Annotated[
        str | None,
        _option("NAME", "The library of rules: a, b, c, small, a/17, a JSON file or module:name."),
    ] = None,
    tasks: Annotated[
        str | None, _option("PATH", "Use RE-ARC or ARC task files in place of a library.")
    ] = None,
    families: Annotated[
        int | None, _option("N", "Use only RE-ARC's first N training families.")
    ] = None,
    order: Annotated[
        str | None, _option("NAME", "The order in which rules are met: staged, reversed or joint.")
    ] = None,
    steps: Annotated[
        int | None,
        _option("N", "How many steps the game has. They follow any pretraining and lessons."),
    ] = None,
    seed: Annotated[int | None, _option("N", "The seed of all randomness. By default 0.")] = None,
    changes: Annotated[
        list[str] | None,
        _option(
            "KEY=VALUE",
            "Change any setting, as in reward.information=0.1. You may repeat this option.",
            "--set",
        ),
    ] = None,
    resume: Annotated[
        Path | None, _option("DIR", "Go on with a run that was stopped, with its own settings.")
    ] = None,
    device: Annotated[
        str, typer.Option(metavar="NAME", help="Where to train: auto, cuda, mps or cpu.")
    ] = "auto",
    bf16: Annotated[bool, typer.Option("--bf16", help="Compute in bfloat16.")] = False,
    compiled: Annotated[
        bool,
        typer.Option(
            "--compile/--no-compile",
            help="Use torch.compile. On CUDA it cannot be combined with --bf16.",
        ),
    ] = False,
    graphs: Annotated[
        bool, typer.Option("--cuda-graphs", help="Replay each step as one CUDA graph.")
    ] = False,
    tensorboard: TensorBoard = False,
    json: Json = None,
    out: Out = None,
    overwrite: Overwrite = False,
) -> None:
    """Train a speaker and an executor. Options override the file, which overrides the preset."""
    from ...eval.experiments.training.referential import TrainingSettings, train
    from ...eval.runs import start_run
    from ..training_settings import gather_settings

    shortcuts = {name: context.params[name] for name in SHORTCUTS}
    settings = gather_settings(TrainingSettings, KIND, file, changes, shortcuts, resume, out)
    require_extra("neural", "torch", "safetensors")
    from ...agents.neural.hardware import Hardware

    hardware = Hardware.choose(device, bf16=bf16, compiled=compiled, graphs=graphs)
    with start_run(
        KIND, settings, resume or out, overwrite, resume=bool(resume), tensorboard=tensorboard
    ) as run:
        if not run.finished:
            run.finish(train(settings, run, hardware))
    results = run.results()
    if "population" in results:
        print_table(results["population"], title="Exact match on the watched training rules")
    if "rehearsed" in results:
        title = "With rehearsal, on a decoder that was trained with supervision"
        print_table(results["rehearsed"], COLUMNS, title=title, label="split")
    print_table(results["splits"], COLUMNS, label="split")
    print_headline(results)
    conclude(run, json)
