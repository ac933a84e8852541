"""The speaker and the executor of a language-model pair."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import batched
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ...envs.errors import InputError
from ...envs.referential import Canvases, Demonstration, Grid, pad, unpad
from ...envs.referential.grids import as_grid, unpad_pairs
from ..neural.channels import most_probable
from ..neural.interfaces import Choose
from .adapted import AdaptedModel
from .text import GridWriter, Tokens, write

CHUNK = 64
"""How many episodes are processed at a time, which bounds the memory of a large batch."""
UNSCORED = -100


@dataclass(frozen=True)
class LanguageSpeaker:
    """Reads the demonstrations as text, and says its most probable symbols."""

    model: AdaptedModel
    tokens: Tokens
    length: int

    @property
    def vocabulary(self) -> int:
        return len(self.tokens.alphabet)

    def speak(self, demonstrations: Sequence[Demonstration]) -> list[int]:
        if not len(demonstrations):
            raise InputError("A speaker needs at least one demonstration.")
        return self._speak([[(as_grid(a), as_grid(b)) for a, b in demonstrations]])[0].tolist()

    def speak_batch(self, inputs: Canvases, outputs: Canvases) -> NDArray[np.int64]:
        """Return messages, (episodes, length), for grids (episodes, demonstrations, side, side)."""
        episodes = map(unpad_pairs, inputs, outputs)
        return np.concatenate([self._speak(chunk) for chunk in batched(episodes, CHUNK)])

    def say(
        self, episodes: Sequence[Sequence[Demonstration]], choose: Choose, group: int = 1
    ) -> tuple[Tensor, Tensor]:
        """Return the logits and one-hot messages, each (episodes * group, length, vocabulary)."""
        logits, context = self.model.read([self.tokens.speaker_prompt(one) for one in episodes])
        context.repeat(group)
        steps, symbols = [logits[:, -1:].repeat_interleave(group, 0)], []
        for position in range(self.length):
            symbols.append(choose(steps[-1], slice(position, position + 1)))
            if position + 1 < self.length:
                steps.append(self.model.extend(symbols[-1][:, 0].argmax(-1), context))
        return torch.cat(steps, 1), torch.cat(symbols, 1)

    @torch.no_grad()
    def _speak(self, episodes: Sequence[Sequence[Demonstration]]) -> NDArray[np.int64]:
        return self.say(episodes, most_probable)[1].argmax(-1).cpu().numpy()


@dataclass(frozen=True)
class LanguageExecutor:
    """Reads the message and the query as text, and writes a grid of up to `canvas` a side."""

    model: AdaptedModel
    tokens: Tokens
    length: int
    canvas: int

    @property
    def vocabulary(self) -> int:
        return len(self.tokens.alphabet)

    def execute(self, message: Sequence[int], query: Grid) -> Grid:
        return self._write(self._prompts([message], [as_grid(query, "The query")]))[0]

    def execute_batch(self, messages: NDArray[Any], queries: Canvases) -> Canvases:
        """Return an answer for each query, on the larger of their canvas and the executor's own."""
        prompts = self._prompts(messages, [unpad(query) for query in queries])
        grids = [grid for chunk in batched(prompts, CHUNK) for grid in self._write(chunk)]
        return pad(grids, max(queries.shape[-1], self.canvas))

    def teacher_force(
        self, messages: Sequence[Sequence[int]], queries: Sequence[Grid], targets: Sequence[Grid]
    ) -> tuple[Tensor, Tensor]:
        """Return the logits of each target's characters, given those before, and the characters.

        The logits are (episodes, n, characters). The characters are (episodes, n), and are
        `UNSCORED` before the start of a shorter target.
        """
        answers = [write(target) for target in targets]
        prompts = self._prompts(messages, queries)
        logits, _ = self.model.read(
            [p + self.tokens.of_characters(a[:-1]) for p, a in zip(prompts, answers, strict=True)]
        )
        rows = [torch.tensor(answer, device=logits.device) for answer in answers]
        right = torch.nn.utils.rnn.pad_sequence(rows, True, UNSCORED, "left")
        return logits[:, -right.shape[1] :], right

    def _prompts(self, messages: Any, queries: Sequence[Grid]) -> list[list[int]]:
        symbols = np.asarray(messages)
        if (
            symbols.shape[1:] != (self.length,)
            or not np.isin(symbols, range(self.vocabulary)).all()
        ):
            raise InputError(
                f"A message to this executor must be {self.length} integers from 0 to "
                f"{self.vocabulary - 1}."
            )
        return list(map(self.tokens.executor_prompt, symbols.astype(int), queries))

    @torch.no_grad()
    def _write(self, prompts: Sequence[list[int]]) -> list[Grid]:
        writers = [GridWriter(self.canvas) for _ in prompts]
        logits, context = self.model.read(prompts)
        while True:
            allowed = torch.tensor([writer.allowed() for writer in writers], device=logits.device)
            chosen = logits[:, -1].nan_to_num().masked_fill(~allowed, -torch.inf).argmax(-1)
            for writer, character in zip(writers, chosen.tolist(), strict=True):
                writer.add(character)
            if all(writer.done for writer in writers):
                return [writer.grid for writer in writers]
            logits = self.model.extend(chosen, context)
