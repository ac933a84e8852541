"""Episodes a second in training, and on CUDA a check of its results against the CPU's.

python -m rulegym.scripts.benchmarks.training_speed [--device cpu] [--steps 30] [--no-compile]
"""

import time
from collections.abc import Callable
from itertools import islice
from typing import Any

import torch
import typer

from ...agents.neural.hardware import STEPS_BEFORE_CAPTURE, Hardware
from ...agents.neural.settings import TrainingSettings
from ...agents.neural.trainer import Trainer
from ...envs.referential import load_source
from ...eval.tables import print_table

CASES: dict[str, dict[str, Any]] = {
    "paper, reward": {"preset": "paper", "channel": "reward"},
    "paper, gumbel": {"preset": "paper"},
    "compact, gumbel": {
        "preset": "standard",
        "networks": {"design": "compact", "head": "normalised"}
        | {"speaker_cell_width": 64, "executor_cell_width": 64},
    },
    "standard, gumbel": {"preset": "standard"},
    "standard, reward": {"preset": "standard", "channel": "reward"},
}
COMPARED_STEPS = 8


def trainer_for(values: dict[str, Any], hardware: Hardware) -> Trainer:
    settings = TrainingSettings.model_validate(values)
    return Trainer(settings, load_source(settings.library), hardware)


def episodes_a_second(values: dict[str, Any], hardware: Hardware, steps: int) -> float:
    """In the game phase, drawing the episodes included. On the CPU, a second of CPU time."""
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
    """Of the first steps on a small batch, with no warm-up so that the updates show in them."""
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


def main(device: str = "auto", steps: int = 30, compile: bool = True, only: str = "") -> None:
    """`only` keeps the cases whose names contain it."""
    tuned = Hardware.choose(device, compile)
    ways = {"eager fp32": Hardware(tuned.device)}
    if tuned.graphs:
        ways["bf16 and graphs"] = Hardware.choose(device, compiled=False)
    uncompiled = dict(ways)
    if tuned.compiled:
        ways["compiled too"] = tuned
    cases = {name: values for name, values in CASES.items() if only in name}
    speeds = {
        name: {way: episodes_a_second(values, hardware, steps) for way, hardware in ways.items()}
        for name, values in cases.items()
    }
    print_table(speeds, title=f"Episodes a second on {tuned.describe()}")
    if tuned.device != "cpu":
        errors = {name: disagreement(values, uncompiled) for name, values in cases.items()}
        print_table(errors, title=f"The loss against the CPU's over {COMPARED_STEPS} steps")


if __name__ == "__main__":
    typer.run(main)
