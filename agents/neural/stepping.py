"""One optimiser step: eager, compiled, or replayed as a CUDA graph."""

from collections.abc import Callable, Sequence

import torch
from torch._dynamo.exc import TorchDynamoException

from .batches import TrainingBatch
from .hardware import Hardware, compiler_error
from .objectives import Measures, Objective
from .optimisers import Updater, descend

STEPS_BEFORE_CAPTURE = 3


def stepper(
    objective: Objective, learners: Sequence[Updater], hardware: Hardware
) -> Callable[[TrainingBatch], Measures]:
    """A function that takes one optimiser step on a batch in the CPU's memory."""
    if hardware.compiled:
        objective = torch.compile(objective, dynamic=False)

    def step(batch: TrainingBatch) -> Measures:
        batch = TrainingBatch(*(tensor.to(hardware.device) for tensor in batch))
        try:
            with torch.autocast(hardware.device, torch.bfloat16, hardware.bf16):
                measures = objective(batch)
            descend(measures["loss"], learners)
        except TorchDynamoException as error:
            raise compiler_error(hardware.device, error) from error
        return {name: value.detach() for name, value in measures.items()}

    return Graphed(step) if hardware.graphs else step


class Graphed:
    """Replays a whole step as one CUDA graph: small networks otherwise wait on kernel launches."""

    def __init__(self, step: Callable[[TrainingBatch], Measures]) -> None:
        self.step = step
        self.calls = 0
        self.stream = torch.cuda.Stream()
        self.graph = torch.cuda.CUDAGraph()

    def __call__(self, batch: TrainingBatch) -> Measures:
        self.calls += 1
        if self.calls <= STEPS_BEFORE_CAPTURE:
            return self._warm_up(batch)
        if self.calls == STEPS_BEFORE_CAPTURE + 1:
            self._capture(batch)
        for place, tensor in zip(self.batch, batch, strict=True):
            place.copy_(tensor)
        self.graph.replay()
        return self.measures

    def _warm_up(self, batch: TrainingBatch) -> Measures:
        self.stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self.stream):
            measures = self.step(batch)
        torch.cuda.current_stream().wait_stream(self.stream)
        return measures

    def _capture(self, batch: TrainingBatch) -> None:
        self.batch = TrainingBatch(*(tensor.cuda() for tensor in batch))
        with torch.cuda.graph(self.graph, stream=self.stream, capture_error_mode="thread_local"):
            self.measures = self.step(self.batch)
