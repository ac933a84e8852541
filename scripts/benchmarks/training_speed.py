"""Episodes a second in training, and a check of the losses against eager fp32 on the CPU.

python -m rulegym.scripts.benchmarks.training_speed [--device cpu] [--bf16] [--compile]
"""

import time
from collections.abc import Callable
from itertools import islice
from typing import Any

import torch
import typer

from ...agents.neural.hardware import Hardware
from ...agents.neural.settings import TrainingSettings
from ...agents.neural.stepping import STEPS_BEFORE_CAPTURE
from ...agents.neural.trainer import Trainer
from ...envs.referential import load_source
from ...eval.runs.tables import print_table

CASES: dict[str, dict[str, Any]] = {
    "paper, reward": {"preset": "paper", "channel": "reward"},
    "paper, gumbel": {"preset": "paper"},
    "compact, gumbel": {
        "preset": "gumbel-pretrained",
        "networks": {"design": "compact", "head": "normalised"}
        | {"speaker_cell_width": 64, "executor_cell_width": 64},
    },
    "pointer, gumbel": {"preset": "gumbel-pretrained"},
    "pointer, reward": {"preset": "gumbel-pretrained", "channel": "reward"},
}
COMPARED_STEPS = 8


def trainer_for(values: dict[str, Any], hardware: Hardware) -> Trainer:
    settings = TrainingSettings.model_validate(values)
    return Trainer(settings, load_source(settings.library), hardware)


def episodes_a_second(values: dict[str, Any], hardware: Hardware, steps: int) -> float:
    """Measure the game phase, including the drawing of episodes. On the CPU, it is in CPU time."""
    clock: Callable[[], float] = (
        time.process_time if hardware.device == "cpu" else time.perf_counter
    )
    trainer = trainer_for(values, hardware)
    taken = trainer.steps(trainer.phases[-1])

    def after(count: int) -> float:
        *_, last = islice(taken, count)
        last["loss"].item()  # Waits for the GPU.
        return clock()

    start = after(STEPS_BEFORE_CAPTURE + 2 if hardware.graphs else 1)
    return steps * trainer.settings.rules * trainer.settings.queries / (after(steps) - start)


def executor_losses(values: dict[str, Any], hardware: Hardware) -> torch.Tensor:
    """Return the losses of the first steps on a small batch, with no warm-up to hide updates."""
    trainer = trainer_for(values | {"rules": 4, "optimiser": {"warmup": 1}}, hardware)
    taken = islice(trainer.steps(trainer.phases[-1]), COMPARED_STEPS)
    return torch.tensor([measures["executor_loss"].item() for measures in taken])


def disagreement(values: dict[str, Any], ways: dict[str, Hardware]) -> dict[str, float]:
    """The relative difference from the CPU's loss, at the first step and at the worst."""
    reference, row = executor_losses(values, Hardware()), {}
    for way, hardware in ways.items():
        errors = (executor_losses(values, hardware) / reference - 1).abs()
        row |= {f"{way}, first": errors[0].item(), f"{way}, worst": errors.max().item()}
    return row


def main(
    device: str = "auto",
    steps: int = 30,
    bf16: bool = False,
    compile: bool = False,
    cuda_graphs: bool = False,
    only: str = "",
) -> None:
    """Time eager fp32, and the options beside it. `only` keeps the cases whose names contain it."""
    tuned = Hardware.choose(device, bf16=bf16, compiled=compile, graphs=cuda_graphs)
    ways = {"eager fp32": Hardware(tuned.device)}
    if tuned not in ways.values():
        ways["with the options"] = tuned
    cases = {name: values for name, values in CASES.items() if only in name}
    speeds = {
        name: {way: episodes_a_second(values, hardware, steps) for way, hardware in ways.items()}
        for name, values in cases.items()
    }
    print_table(speeds, title=f"Episodes a second on {tuned.describe()}")
    if tuned != Hardware():
        errors = {name: disagreement(values, ways) for name, values in cases.items()}
        print_table(errors, title=f"The loss against the CPU's over {COMPARED_STEPS} steps")


if __name__ == "__main__":
    typer.run(main)
