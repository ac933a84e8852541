"""Probes of what the two agents do with a message: lesions, serial execution and perception."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...envs.referential import Library, pad
from ...envs.referential.accuracy import accuracy
from ...envs.referential.seats import Answers, Executor
from ..referential import Interactions
from .intervals import with_interval

type Table = dict[str, dict[str, float]]

CHUNK = 1024


def lesions(
    played: Interactions, executor: Executor, vocabulary: int, rng: np.random.Generator
) -> Table:
    """Score the executor when each symbol in turn is replaced, and when the whole message is.

    A continuous channel has no symbols, so it only gets another episode's message.
    """
    outcomes = {"intact": played}
    messages = played.messages
    if messages.ndim == 2:
        others = (messages + rng.integers(1, vocabulary, messages.shape)) % vocabulary
        for position, lesioned in enumerate(np.eye(messages.shape[1], dtype=bool), 1):
            outcomes[f"position {position}"] = played.answered_again(
                executor, np.where(lesioned, others, messages)
            )
        noise = rng.integers(vocabulary, size=messages.shape)
        outcomes["random symbols"] = played.answered_again(executor, noise)
    outcomes["another episode"] = played.shuffled(executor, rng)
    intact, rules = played.scores.cell_accuracy.mean(), played.episodes.rules
    return {
        name: {
            **with_interval("exact_match", outcome.scores.exact_match, rules),
            **with_interval("cell_accuracy", outcome.scores.cell_accuracy, rules),
            "cell_accuracy_drop": float(intact - outcome.scores.cell_accuracy.mean()),
        }
        for name, outcome in outcomes.items()
    }


def serial_execution(played: Interactions, executor: Any, library: Library) -> Table:
    """Score the answer after each symbol against the three grids of a two-step rule.

    An executor that works step by step passes from the input through the intermediate grid to the
    output. Empty unless its `trace_batch(messages, queries)` gives (N, length, side, side).
    """
    episodes = played.episodes.take(played.held)
    if not (len(episodes) and hasattr(executor, "trace_batch")):
        return {}
    states = executor.trace_batch(played.messages[played.held], episodes.queries.copy())
    if states is None:
        return {}
    side = library.canvas
    halfway = [
        library.apply(library.rules[rule][:1], episodes[row].query)
        for row, rule in enumerate(episodes.rules)
    ]
    references = {
        "input": episodes.queries,
        "intermediate": pad(halfway, side),
        "output": episodes.targets,
    }

    def agreements(state: np.ndarray) -> dict[str, float]:
        answers = Answers(state[:, :side, :side], np.zeros(len(state), np.int64))
        row = {}
        for name, reference in references.items():
            scores = accuracy(answers, replace(episodes, outputs=reference[:, None]))
            row |= with_interval(name, scores.cell_accuracy, episodes.rules)
        return row

    return {
        f"after symbol {position}": agreements(state)
        for position, state in enumerate(states.swapaxes(0, 1), 1)
    }


def encoder_identity(played: Interactions, speaker: Any) -> dict[str, float]:
    """How often the episode that looks most alike to the speaker, by cosine, has the same rule.

    Empty unless the speaker's `perceive(inputs, outputs)` gives (N, width).
    """
    episodes = played.episodes.take(played.held)
    if len(episodes) < 2 or not hasattr(speaker, "perceive"):
        return {}
    seen = np.asarray(speaker.perceive(episodes.inputs[:, :-1], episodes.outputs[:, :-1]), float)
    seen /= np.linalg.norm(seen, axis=1, keepdims=True).clip(min=1e-12)
    rules, same = episodes.rules, []
    for rows in np.array_split(np.arange(len(seen)), 1 + len(seen) // CHUNK):
        similarity = seen[rows] @ seen.T
        similarity[np.arange(len(rows)), rows] = -np.inf
        # Tied neighbours share the credit, or a blind encoder would gain from the episodes' order.
        nearest = similarity >= similarity.max(axis=1, keepdims=True) - 1e-9
        same.extend((nearest & (rules[rows, None] == rules)).sum(1) / nearest.sum(1))
    counts = np.bincount(rules)
    chance = (counts * (counts - 1)).sum() / (len(rules) * (len(rules) - 1))
    return {"encoder_identity": float(np.mean(same)), "encoder_identity_chance": float(chance)}
