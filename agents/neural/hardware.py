"""Where and how training steps run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch

from ...envs.errors import InputError, unknown_name
from .batches import Batch
from .objectives import Measures, Objective
from .optimisers import Learner

STEPS_BEFORE_CAPTURE = 3


@dataclass(frozen=True)
class Hardware:
    device: str = "cpu"
    bf16: bool = False
    compiled: bool = False
    graphs: bool = False

    @classmethod
    def choose(cls, device: str = "auto", compiled: bool = True) -> "Hardware":
        """`auto` is CUDA, else MPS, else the CPU. On CUDA every way to speed it up is on."""
        present = {
            "cuda": torch.cuda.is_available(),
            "mps": torch.backends.mps.is_available(),
            "cpu": True,
        }
        if device == "auto":
            device = next(name for name, found in present.items() if found)
        if device not in present:
            raise unknown_name("device", device, ["auto", *present])
        if not present[device]:
            raise InputError(f"PyTorch finds no {device} device on this machine.")
        if device != "cuda":
            return cls(device)
        return cls(device, torch.cuda.is_bf16_supported(including_emulation=False), compiled, True)

    def describe(self) -> str:
        name = torch.cuda.get_device_name() if self.device == "cuda" else self.device
        ways = {"bf16": self.bf16, "compiled": self.compiled, "CUDA graphs": self.graphs}
        return ", ".join([name, *(way for way, used in ways.items() if used)])


def stepper(
    objective: Objective, learners: Sequence[Learner], hardware: Hardware
) -> Callable[[Batch], Measures]:
    """A function that takes one optimiser step on a batch in the CPU's memory."""
    if hardware.compiled:
        objective = torch.compile(objective, dynamic=False)

    def step(batch: Batch) -> Measures:
        batch = Batch(*(tensor.to(hardware.device) for tensor in batch))
        with torch.autocast(hardware.device, torch.bfloat16, hardware.bf16):
            measures = objective(batch)
        measures["loss"].backward()
        for learner in learners:
            learner.step()
        return {name: value.detach() for name, value in measures.items()}

    return Graphed(step) if hardware.graphs else step


class Graphed:
    """Replays a whole step as one CUDA graph: small networks otherwise wait on kernel launches."""

    def __init__(self, step: Callable[[Batch], Measures]) -> None:
        self.step = step
        self.calls = 0
        self.stream = torch.cuda.Stream()
        self.graph = torch.cuda.CUDAGraph()

    def __call__(self, batch: Batch) -> Measures:
        self.calls += 1
        if self.calls <= STEPS_BEFORE_CAPTURE:
            return self._warm_up(batch)
        if self.calls == STEPS_BEFORE_CAPTURE + 1:
            self._capture(batch)
        for place, tensor in zip(self.batch, batch, strict=True):
            place.copy_(tensor)
        self.graph.replay()
        return self.measures

    def _warm_up(self, batch: Batch) -> Measures:
        self.stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self.stream):
            measures = self.step(batch)
        torch.cuda.current_stream().wait_stream(self.stream)
        return measures

    def _capture(self, batch: Batch) -> None:
        self.batch = Batch(*(tensor.cuda() for tensor in batch))
        with torch.cuda.graph(self.graph, stream=self.stream, capture_error_mode="thread_local"):
            self.measures = self.step(self.batch)
