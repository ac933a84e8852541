"""Trained networks as a speaker and an executor."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ...envs.errors import InputError
from ...envs.referential import PAD, Canvases, Demonstration, Episodes, Grid, pad, sizes_of, unpad
from ...envs.referential.grids import as_grid
from .channels import most_probable, unconstrained
from .interfaces import ExecutorNetwork, SpeakerNetwork
from .layers import one_hot
from .messages import ended
from .rehearsal import rehearsed
from .views import paint, resize
from .weights import Blueprint, write_weights

CHUNK = 256
"""How many episodes are processed at a time, which bounds the memory of a large batch."""


class _Agent[N: nn.Module]:
    def __init__(self, network: N, blueprint: Blueprint, continuous: bool = False) -> None:
        self.network, self.dimensions = network, blueprint.dimensions
        self.canvas, self.largest_input = self.dimensions.canvas, self.dimensions.largest_input
        self.continuous, self.variable_length = continuous, blueprint.variable_length
        self.length = self.dimensions.length
        self.vocabulary = None if self.continuous else self.dimensions.symbol_width

    def _run(self, function: Callable[..., Tensor], *arrays: NDArray[Any]) -> NDArray[Any]:
        device = next(
            chain(self.network.parameters(), self.network.buffers()), torch.empty(0)
        ).device
        chunks = [torch.tensor(np.ascontiguousarray(array)).split(CHUNK) for array in arrays]
        was_training = self.network.training
        try:
            self.network.eval()
            with torch.no_grad():
                parts = [
                    function(*(c.to(device) for c in row)) for row in zip(*chunks, strict=True)
                ]
        finally:
            self.network.train(was_training)
        return torch.cat(parts).cpu().numpy()

    def _canvases(self, canvases: Canvases, largest: int) -> NDArray[np.int64]:
        """Put grids on this agent's canvas.

        A grid that does not fit is refused, and not cropped.
        """
        side = sizes_of(canvases).max(initial=0)
        if side > largest:
            raise InputError(f"A grid has a side of {side}, and this pair holds up to {largest}.")
        return resize(torch.tensor(np.array(canvases, np.int64)), self.canvas).numpy()


class NeuralSpeaker(_Agent[SpeakerNetwork]):
    """A trained speaker, which says its most probable symbols.

    If it has a `decoder`, it rehearses once `drafts` is above 1.

    Batches are (episodes, demonstrations, side, side).
    """

    def __init__(
        self, network: SpeakerNetwork, blueprint: Blueprint, decoder: ExecutorNetwork | None
    ) -> None:
        super().__init__(network, blueprint, network.continuous)
        self.decoder, self.drafts = decoder, 1

    def speak(self, demonstrations: Sequence[Demonstration]) -> list[Any]:
        if not len(demonstrations):
            raise InputError("A speaker needs at least one demonstration.")
        sides = zip(*demonstrations, strict=True)
        inputs, outputs = (pad([as_grid(g) for g in grids], self.canvas) for grids in sides)
        return self.speak_batch(inputs[None], outputs[None])[0].tolist()

    def speak_batch(self, inputs: Canvases, outputs: Canvases) -> NDArray[Any]:
        """Return messages, (episodes, length), with a further axis if they are continuous."""
        return self._run(self._say, *self._shown(inputs, outputs))

    def perceive(self, inputs: Canvases, outputs: Canvases) -> NDArray[np.float32]:
        """Return the vectors, (episodes, width), that the speaker sees before it speaks."""
        return self._run(self._see, *self._shown(inputs, outputs))

    def _shown(self, inputs: Canvases, outputs: Canvases) -> tuple[NDArray[np.int64], ...]:
        return self._canvases(inputs, self.largest_input), self._canvases(outputs, self.canvas)

    def _see(self, inputs: Tensor, outputs: Tensor) -> Tensor:
        return self.network.perception(inputs, outputs, inputs[:, None, :, 0, 0] != PAD)[:, 0]

    def _say(self, *grids: Tensor) -> Tensor:
        context = self._see(*grids)
        if self.decoder is not None and self.drafts > 1:
            message = rehearsed(self.network, self.decoder.eval(), self.drafts, context, *grids)
        else:
            choose = self.network.channel or (unconstrained if self.continuous else most_probable)
            message = self.network.say(context, choose)[1]
        if self.continuous:
            return message
        return self.network.finish(most_probable(message, slice(None))).argmax(-1)


class NeuralExecutor(_Agent[ExecutorNetwork]):
    """A trained executor, which paints its most probable grid.

    Batches of queries are (episodes, side, side).
    """

    def execute(self, message: Sequence[Any], query: Grid) -> Grid:
        queries = pad([as_grid(query, "The query")], self.canvas)
        return unpad(self.execute_batch(np.asarray(message)[None], queries)[0])

    def execute_batch(self, messages: NDArray[Any], queries: Canvases) -> Canvases:
        """Return an answer for each query, on the larger of their canvas and the executor's own."""
        return self._answer(self.network, messages, queries)

    def weigh_batch(self, messages: NDArray[Any], queries: Canvases) -> NDArray[np.float32]:
        """Return each cell's log-probabilities, as (episodes, canvas, canvas, 11)."""
        vectors = self._vectors(np.asarray(messages))
        return self._run(self.network, vectors, self._canvases(queries, self.largest_input))

    def trace_batch(self, messages: NDArray[Any], queries: Canvases) -> Canvases | None:
        """Return the answer as it stands after each symbol, as (episodes, length, side, side).

        None if the design reads the whole message at once.
        """
        trace = getattr(self.network, "trace", None)
        return None if trace is None else self._answer(trace, messages, queries)

    def _answer(
        self, network: Callable[..., Tensor], messages: NDArray[Any], queries: Canvases
    ) -> Canvases:
        side = max(queries.shape[-1], self.canvas)
        return self._run(
            lambda message, query: resize(paint(network(message, query)), side),
            self._vectors(np.asarray(messages)),
            self._canvases(queries, self.largest_input),
        ).astype(np.uint8)

    def _vectors(self, messages: NDArray[Any]) -> NDArray[np.float32]:
        length, width = self.length, self.dimensions.symbol_width
        if self.continuous:
            if messages.shape[1:] != (length, width):
                raise InputError(f"A message to this executor must be {length} vectors of {width}.")
            return messages.astype(np.float32)
        if messages.shape[1:] != (length,) or not np.isin(messages, np.arange(width)).all():
            raise InputError(
                f"A message to this executor must be {length} integers from 0 to {width - 1}."
            )
        vectors = one_hot(torch.tensor(messages.astype(np.int64)), width)
        return (ended(vectors) if self.variable_length else vectors).numpy()


class NeuralPair:
    """A trained speaker and executor. `settings` are those of the run that made them, as JSON."""

    def __init__(
        self,
        blueprint: Blueprint,
        settings: Mapping[str, Any],
        speaker: SpeakerNetwork,
        executor: ExecutorNetwork,
        decoder: ExecutorNetwork | None = None,
    ) -> None:
        self.blueprint, self.settings = blueprint, settings
        self.speaker = NeuralSpeaker(speaker, blueprint, decoder)
        self.executor = NeuralExecutor(executor, blueprint, speaker.continuous)

    def save(self, path: Path) -> None:
        both = nn.ModuleDict({"speaker": self.speaker.network, "executor": self.executor.network})
        if self.speaker.decoder is not None:
            both["decoder"] = self.speaker.decoder
        write_weights(path, self.blueprint, {"settings": self.settings}, both.state_dict())

    def rehearsing(self) -> "NeuralPair":
        """Return a copy of the pair whose speaker tries as many drafts as its run was given."""
        pair = copy(self)
        pair.speaker = copy(self.speaker)
        pair.speaker.drafts = self.blueprint.drafts
        return pair

    def solves(self, episodes: Episodes) -> int:
        """How many of the episodes get exactly their target."""
        messages = self.speaker.speak_batch(episodes.inputs[:, :-1], episodes.outputs[:, :-1])
        answers = self.executor.execute_batch(messages, episodes.queries)
        return int((answers == episodes.targets).all(axis=(1, 2)).sum())
