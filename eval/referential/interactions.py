"""The one record of a pair's play, from which every score and analysis is worked out."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...agents.pairs import Executor, Game, Pair, Speaker
from ...envs.errors import InputError
from ...envs.referential import Episodes
from ...envs.referential.accuracy import Accuracy, accuracy
from ...envs.referential.episodes import END
from ...envs.referential.seats import Answers, Messages, execute_held, holds, speak_held


@dataclass(frozen=True)
class Interactions:
    """N episodes, what was said in each, and what was answered.

    Where `held` (N,) is false, a grid is too large for a seat. Such an episode has a message of
    zeros and an empty answer, and scores 0.
    """

    episodes: Episodes
    messages: Messages
    answers: Answers
    held: NDArray[np.bool_]

    def __len__(self) -> int:
        return len(self.episodes)

    @cached_property
    def scores(self) -> Accuracy:
        return Accuracy(*(score * self.held for score in accuracy(self.answers, self.episodes)))

    def lengths(self, speaker: Speaker) -> NDArray[np.int64]:
        """The length of each held episode's message, which this speaker may have ended early."""
        messages = self.messages[self.held]
        if not getattr(speaker, "variable_length", False):
            return np.full(len(messages), messages.shape[1])
        return (messages != END).cumprod(axis=1).sum(axis=1)

    def with_noise(
        self, executor: Executor, noise: float, vocabulary: int, rng: np.random.Generator
    ) -> "Interactions":
        """Answer the episodes again, with each symbol drawn anew at the probability `noise`."""
        if self.messages.ndim > 2:
            raise InputError("Noise acts on symbols, and this pair's channel is continuous.")
        hit = rng.random(self.messages.shape) < noise
        drawn = rng.integers(vocabulary, size=hit.shape)
        return self.answered_again(executor, np.where(hit, drawn, self.messages))

    def answered_again(self, executor: Executor, messages: Messages) -> "Interactions":
        """Answer the same episodes again, from other messages or by another executor."""
        answers = execute_held(executor, messages, self.episodes.queries, self.held)
        return replace(self, messages=messages, answers=answers)

    def shuffled(self, executor: Executor, rng: np.random.Generator) -> "Interactions":
        """Answer each query from the message of another episode, which is the control."""
        order = rng.permutation(np.flatnonzero(self.held))
        messages = self.messages.copy()
        messages[order] = self.messages[np.roll(order, 1)]
        return self.answered_again(executor, messages)


def game_of(pair: Pair) -> Game:
    """Return the game that a pair was made for: 8 symbols of 32, unless a seat says otherwise."""
    return Game.between((pair.speaker, pair.executor))


def interact(
    pair: Pair,
    episodes: Episodes,
    game: Game | None = None,
    on_progress: Callable[[int], None] | None = None,
) -> Interactions:
    """Play the episodes. Only messages that are legal in `game` cross between the seats.

    `on_progress` is told now and then how many episodes the speaker has seen.
    """
    speaker, executor = pair.speaker, pair.executor
    if speaker is executor:
        raise InputError(
            "One object fills both seats. Build the speaker and the executor as separate objects."
        )
    game = game or game_of(pair)
    held = holds(speaker, episodes.inputs[:, :-1], episodes.outputs[:, :-1])
    held &= holds(executor, episodes.inputs[:, -1:], episodes.outputs[:, -1:])
    messages = speak_held(speaker, episodes, game, held, on_progress)
    answers = execute_held(executor, messages, episodes.queries, held)
    return Interactions(episodes, messages, answers, held)
