"""The one record of a pair's play, from which every score and analysis is worked out."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...agents.pairs import Executor, Game, Pair
from ...envs.errors import InputError
from ...envs.referential import PAD, Episodes
from ...envs.referential.accuracy import Accuracy, accuracy
from ...envs.referential.seats import Answers, Messages, execute_all, holds, speak_all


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

    def retold(self, executor: Executor, messages: Messages) -> "Interactions":
        """The same episodes, answered again from other messages or by another executor."""
        grids = np.full_like(self.episodes.queries, PAD)
        spill = np.zeros(len(self), np.int64)
        grids[self.held], spill[self.held] = execute_all(
            executor, messages[self.held], self.episodes.queries[self.held]
        )
        return replace(self, messages=messages, answers=Answers(grids, spill))

    def shuffled(self, executor: Executor, rng: np.random.Generator) -> "Interactions":
        """The control: each query is answered from the message of another episode."""
        order = rng.permutation(np.flatnonzero(self.held))
        messages = self.messages.copy()
        messages[order] = self.messages[np.roll(order, 1)]
        return self.retold(executor, messages)


def game_of(pair: Pair) -> Game:
    """The channel that the seats were made for: 8 symbols of 32, unless one says otherwise."""
    seats = (pair.speaker, pair.executor)
    stated = {
        setting: value
        for setting in ("length", "vocabulary")
        for seat in seats
        if (value := getattr(seat, setting, None)) is not None
    }
    return Game(**stated)


def interact(pair: Pair, episodes: Episodes, game: Game | None = None) -> Interactions:
    """Play the episodes. Only messages that are legal in `game` cross between the seats."""
    speaker, executor = pair.speaker, pair.executor
    if speaker is executor:
        raise InputError("One object fills both seats. A speaker and an executor are built apart.")
    game = game or game_of(pair)
    held = holds(speaker, episodes.inputs[:, :-1], episodes.outputs[:, :-1])
    held &= holds(executor, episodes.inputs[:, -1:], episodes.outputs[:, -1:])
    spoken = speak_all(speaker, episodes.take(held), game)
    messages = np.zeros((len(episodes), game.length, *spoken.shape[2:]), spoken.dtype)
    if held.any():
        messages[held] = spoken
    unanswered = Answers(episodes.queries, np.zeros(len(episodes), np.int64))
    return Interactions(episodes, messages, unanswered, held).retold(executor, messages)
