"""The official score of ARC-AGI-3, from 0 to 100."""

from collections.abc import Sequence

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
