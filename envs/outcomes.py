"""How a level or an episode ends, where play goes on to the next either way."""

from enum import StrEnum


class EpisodeOutcome(StrEnum):
    """The values of `info["outcome"]`, which is None while the level goes on."""

    WON = "won"
    LOST = "lost"
    ENDED = "ended"
    """The episode terminated, and nothing shows that this was a win or a loss."""
    TRUNCATED = "truncated"
    """The episode's time ran out, or the player gave it up."""


def sought_as(
    outcome: EpisodeOutcome | None, reward: float, usual_reward: float
) -> EpisodeOutcome | None:
    """Turn an outcome into a win or a loss, for an agent that knows only those.

    `usual_reward` is what an ordinary step pays.

    An episode that has merely ended is a win if that pays or stops a run of costs, and else a loss.
    """
    if outcome is not EpisodeOutcome.ENDED:
        return outcome
    return EpisodeOutcome.WON if reward > 0 or usual_reward < 0 else EpisodeOutcome.LOST


class Judge:
    """Decides how episodes have ended, by comparing their last reward with ordinary steps' rewards.

    A step is ordinary if it does not terminate its episode.
    """

    def __init__(self) -> None:
        self._ordinary: tuple[float, float] | None = None
        """The least that an ordinary step has paid, and the most, or 0 if that is more."""

    def outcome(
        self, reward: float, terminated: bool, truncated: bool, success: bool | None = None
    ) -> EpisodeOutcome | None:
        """Take in the next step, and return its outcome.

        `success` is the world's own `is_success`, if it gave one.
        """
        least, most = self._ordinary or (reward, 0.0)
        if not terminated:
            self._ordinary = min(least, reward), max(most, reward)
        if not (terminated or truncated):
            return None
        if success:
            return EpisodeOutcome.WON
        if not terminated:
            return EpisodeOutcome.TRUNCATED
        if success is not None or reward < least:
            return EpisodeOutcome.LOST
        return EpisodeOutcome.WON if reward > most else EpisodeOutcome.ENDED
