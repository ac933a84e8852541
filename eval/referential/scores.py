"""Turns interactions into the rows of a result."""

from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...envs.referential import Source, unpad
from ..statistics import share_interval
from .interactions import Interactions

type Row = dict[str, Any]


def summarise(
    source: Source, played: Interactions, control: Interactions, rng: np.random.Generator
) -> Row:
    """One split's scores, with a 95% interval over programs, and by program and by operation."""
    by_rule: dict[int, list[int]] = defaultdict(list)
    for episode, rule in enumerate(played.episodes.rules.tolist()):
        by_rule[rule].append(episode)
    by_operation: dict[str, list[int]] = defaultdict(list)
    for rule, episodes in by_rule.items():
        for name in dict.fromkeys(source.rules[rule]):
            by_operation[name] += episodes

    programs = {
        ", ".join(source.rules[rule]): _means(played, control, episodes)
        for rule, episodes in by_rule.items()
    }
    row = _means(played, control, slice(None))
    _, low, high = share_interval(played.scores.exact_match, played.episodes.rules, rng)
    row |= {"exact_match_low": low, "exact_match_high": high}
    row["distinct_messages"] = len(np.unique(played.messages[played.held], axis=0))
    row["programs"] = programs
    if "singles" in source.split_names:
        row["operations"] = {name: _means(played, control, e) for name, e in by_operation.items()}
    return row


def sample_episode(source: Source, played: Interactions, index: int, split: str) -> Row:
    """One episode, as the report draws it."""
    episode, message = played.episodes[index], played.messages[index]
    panels: list[Row] = []
    for number, (before, after) in enumerate(episode.demonstrations, 1):
        panels.append({"label": f"input {number}", "grid": before.tolist()})
        panels.append({"label": f"output {number}", "grid": after.tolist()})
    said = " ".join(map(str, message)) if message.ndim == 1 else "real numbers"
    panels.append({"label": "message", "text": said})
    panels.append({"label": "query", "grid": episode.query.tolist()})
    answer = unpad(played.answers.grids[index]).tolist()
    panels.append({"label": "answer"} | ({"grid": answer} if answer else {"text": "none"}))
    panels.append({"label": "target", "grid": episode.target.tolist()})
    rule = ", ".join(source.rules[played.episodes.rules[index]])
    verdict = "solved" if played.scores.exact_match[index] else "not solved"
    return {"title": f"{split}: {rule} ({verdict})", "palette": "grid", "panels": panels}


def _means(played: Interactions, control: Interactions, rows: list[int] | slice) -> Row:
    def mean(score: NDArray[np.float64]) -> float:
        return float(score[rows].mean())

    # With one episode there is no other whose message it could be given.
    shuffled = played.held.sum() > 1
    return {
        **{name: mean(score) for name, score in played.scores._asdict().items()},
        **{
            f"shuffled_{name}": mean(score) if shuffled else None
            for name, score in control.scores._asdict().items()
        },
        "episodes": len(played.held[rows]),
        "too_large": int((~played.held[rows]).sum()),
    }
