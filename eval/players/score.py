"""The official score of ARC-AGI-3, from 0 to 100."""

from collections.abc import Sequence
from typing import Any

from ...envs.arc3.progress import Progress

BEST_LEVEL_SCORE = 115.0


def game_score(level_actions: Sequence[int], baseline: Sequence[int]) -> float:
    """The score for winning the first levels in `level_actions`, where a person takes `baseline`.

    Each level is worth its number, and scores the square of its efficiency. Beating a person on
    one level can make up for another that was won, but never for one that was not.
    """
    if not level_actions:
        return 0.0
    weights = range(1, len(baseline) + 1)
    earned = sum(
        weight * min(BEST_LEVEL_SCORE, 100 * (human / own) ** 2) if own else 0.0
        for weight, human, own in zip(weights, baseline, level_actions, strict=False)
    )
    ceiling = 100 * sum(weight for weight, own in zip(weights, level_actions, strict=False) if own)
    return min(earned, ceiling) / sum(weights)


def scorecard_entries(progress: Progress, baseline: Sequence[int] | None) -> dict[str, Any]:
    """A game's `score` and `level_actions` as the toolkit's scorecard has them, and its `restarts`.

    A game that restarts itself has several plays. Its score is the best of theirs, and its
    `level_actions` are those of the play that came furthest in the fewest actions.
    """
    plays = progress.plays
    return {
        "score": max(game_score(play, baseline) for play in plays) if baseline else None,
        "level_actions": max(plays, key=lambda play: (len(play), -sum(play))),
        "restarts": len(plays) - 1,
    }
