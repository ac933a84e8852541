"""The two seats of the game, and the checked calls through which any agent fills one."""

from collections.abc import Callable, Generator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from .episodes import MESSAGE_LENGTH, VOCABULARY, Episodes, Source
from .grids import CLASSES, PAD, Canvases, Demonstration, Grid, as_grid, tidy, unpad, widen
from .library import Library

MOST_SYMBOLS = 256
LARGEST_VOCABULARY = 65_536
PART = 64
"""How many episodes lie between two reports of progress."""

type Messages = NDArray[Any]
"""Messages, as (N, length) symbols, or as (N, length, width) numbers on a continuous channel."""


class Speaker(Protocol):
    """An agent that describes a rule. It sees the demonstrations, and never the query.

    It may also have `speak_batch(inputs, outputs)`, from (N, K, side, side) canvases to messages.
    """

    def speak(self, demonstrations: Sequence[Demonstration], /) -> Sequence[Any]:
        """Return a message for unpadded (input, output) pairs: by default, 8 integers below 32."""
        ...


class Executor(Protocol):
    """An agent that applies a rule. It sees the message and the query, and never a demonstration.

    It may also have `execute_batch(messages, queries)`, from and to (N, side, side) canvases.
    """

    def execute(self, message: Sequence[Any], query: Grid, /) -> Grid:
        """Return the unpadded answer to an unpadded query."""
        ...


@dataclass(frozen=True)
class Game:
    """The terms of a game, which both seats may know: the library, and the size of messages.

    An agent that has a method `join(game)` is told them.
    """

    library: Library | None = None
    """The library of operations, which is None for real rules."""
    length: int = MESSAGE_LENGTH
    vocabulary: int = VOCABULARY

    def __post_init__(self) -> None:
        if self.length not in range(1, MOST_SYMBOLS + 1):
            raise InputError(
                f"A message must have 1 to {MOST_SYMBOLS} symbols, not {self.length!r}."
            )
        if self.vocabulary not in range(2, LARGEST_VOCABULARY + 1):
            raise InputError(
                f"A vocabulary must have 2 to {LARGEST_VOCABULARY} symbols, not "
                f"{self.vocabulary!r}."
            )

    @classmethod
    def between(
        cls,
        agents: Sequence[Any],
        source: Source | None = None,
        length: int | None = None,
        vocabulary: int | None = None,
    ) -> "Game":
        """Return the game for these agents.

        What is not given is an agent's own, or else the default.
        """
        channel: dict[str, Any] = {}
        for setting, given in (("length", length), ("vocabulary", vocabulary)):
            stated = (given, *(getattr(agent, setting, None) for agent in agents))
            if known := [value for value in stated if value is not None]:
                channel[setting] = known[0]
        return cls(source if isinstance(source, Library) else None, **channel)

    def seat(self, *agents: Any) -> None:
        """Tell agents about the game, and refuse one that was made for other messages."""
        for agent in agents:
            name = type(agent).__name__
            if hasattr(agent, "join"):
                with blaming(agent):
                    agent.join(self)
            for setting in ("length", "vocabulary"):
                ours = getattr(self, setting)
                if (theirs := getattr(agent, setting, None)) not in (None, ours):
                    raise InputError(f"{name}'s messages have a {setting} of {theirs}, not {ours}.")

    def checked(self, messages: Any) -> NDArray[np.int64]:
        """Return the messages as integers, (N, length), or raise if they are anything else."""
        if isinstance(messages, np.ndarray) and self._legal(messages, 2):
            return messages.astype(np.int64)
        for message in messages:
            if not self._legal(message, 1):
                raise InputError(
                    f"A message must be {self.length} integers from 0 to {self.vocabulary - 1}, "
                    f"not {message!r:.200}."
                )
        return np.array(messages, np.int64).reshape(-1, self.length)

    def _legal(self, value: Any, dimensions: int) -> bool:
        try:
            symbols = np.asarray(value)
        except ValueError:
            return False
        return (
            symbols.shape[dimensions - 1 :] == (self.length,)
            and symbols.dtype.kind in "iuf"
            and bool(((symbols >= 0) & (symbols < self.vocabulary) & (symbols % 1 == 0)).all())
        )


class Answers(NamedTuple):
    """An executor's answers.

    `grids`, (N, side, side), are on the queries' canvas, and `spill`, (N,), counts the cells beyond
    it.
    """

    grids: Canvases
    spill: NDArray[np.int64]


def holds(agent: Any, inputs: Canvases, outputs: Canvases) -> NDArray[np.bool_]:
    """Return whether each episode's grids fit the agent's `canvas` and `largest_input`.

    An agent that has neither holds everything.
    """
    canvas = getattr(agent, "canvas", None) or inputs.shape[-1]
    largest = getattr(agent, "largest_input", None) or canvas
    edges = (inputs[..., largest:, 0], inputs[..., 0, largest:])
    edges += (outputs[..., canvas:, 0], outputs[..., 0, canvas:])
    return (np.concatenate(edges, axis=-1) == PAD).all(axis=(1, 2))


def speak_all(speaker: Any, episodes: Episodes, game: Game) -> Messages:
    """The speaker's message for each episode."""
    spoken: list[Any] = [None] * len(episodes)
    shown = episodes.shown
    with blaming(speaker):
        if hasattr(speaker, "speak_batch"):
            for count in np.unique(shown):
                rows = np.flatnonzero(shown == count)
                said = speaker.speak_batch(
                    episodes.inputs[rows, :count], episodes.outputs[rows, :count]
                )
                for row, message in zip(rows, said, strict=True):
                    spoken[row] = message
        else:
            spoken = [speaker.speak(episodes[n].demonstrations) for n in range(len(episodes))]
    if getattr(speaker, "continuous", False):
        return np.array(spoken, np.float32)
    return game.checked(spoken)


def execute_all(executor: Any, messages: Messages, queries: Canvases) -> Answers:
    """The executor's answer to each message and (side, side) query."""
    side = queries.shape[-1]
    if len(queries) and hasattr(executor, "execute_batch"):
        with blaming(executor):
            # Copies, because a view of the queries leads back to the demonstrations.
            painted = np.asarray(executor.execute_batch(messages.copy(), queries.copy()))
        return _fit_batch(painted, len(queries), side)
    answers = Answers(np.full_like(queries, PAD), np.zeros(len(queries), np.int64))
    for n, (message, query) in enumerate(zip(messages, queries, strict=True)):
        with blaming(executor):
            answer = executor.execute(message.tolist(), unpad(query))
        if isinstance(answer, np.ndarray) and answer.size == 0:
            continue
        grid = as_grid(answer, f"The answer of {type(executor).__name__}")
        kept = grid[:side, :side]
        answers.grids[n, : len(kept), : kept.shape[1]] = kept
        answers.spill[n] = grid.size - kept.size
    return answers


def speak_held(
    speaker: Any,
    episodes: Episodes,
    game: Game,
    held: NDArray[np.bool_],
    on_progress: Callable[[int], None] | None = None,
) -> Messages:
    """Call `speak_all` for the episodes that are `held`, and give zeros for the others."""
    parts, rows = [], np.flatnonzero(held)
    count = 1 + len(rows) // PART if on_progress else 1
    for part in np.array_split(rows, count):
        parts.append(speak_all(speaker, episodes.take(part), game))
        if on_progress:
            on_progress(sum(map(len, parts)))
    spoken = np.concatenate(parts)
    messages = np.zeros((len(episodes), game.length, *spoken.shape[2:]), spoken.dtype)
    if held.any():
        messages[held] = spoken
    return messages


def execute_held(
    executor: Any, messages: Messages, queries: Canvases, held: NDArray[np.bool_]
) -> Answers:
    """Call `execute_all` for the episodes that are `held`, and leave the other answers empty."""
    grids, spill = np.full_like(queries, PAD), np.zeros(len(queries), np.int64)
    grids[held], spill[held] = execute_all(executor, messages[held], queries[held])
    return Answers(grids, spill)


def _fit_batch(painted: NDArray[Any], count: int, side: int) -> Answers:
    square = painted.ndim == 3 and painted.shape[1] == painted.shape[2]
    if not (square and len(painted) == count and np.isin(painted, range(CLASSES)).all()):
        raise InputError(
            f"execute_batch must return {count} square canvases of the classes 0 to {PAD}. "
            f"Its result has the shape {painted.shape}, or another value."
        )
    whole = widen(tidy(painted), side)
    grids = whole[:, :side, :side]
    return Answers(grids, (whole != PAD).sum(axis=(1, 2)) - (grids != PAD).sum(axis=(1, 2)))


@contextmanager
def blaming(agent: Any) -> Generator[None]:
    """Turn a fault in an agent's own code into an error that names the agent."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"{type(agent).__name__} raised {type(error).__name__}: {error}"
        ) from error
