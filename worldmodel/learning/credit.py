"""How much work learning may do. It is counted, and not timed, so equal inputs give equal laws."""

WORK_A_STEP = 600_000
EARLY_STEPS, LEAST_SHARE = 600, 0.25
"""After so many steps, each earns less than the last, down to this share."""


class Credit:
    """Each step earns some work, up to a limit. So a world that no law fits costs little."""

    def __init__(self, most: int, left: int) -> None:
        self.most, self.left, self.steps = most, left, 0

    def earn(self) -> None:
        """Add what one more step earns."""
        self.steps += 1
        share = max(min(EARLY_STEPS / self.steps, 1), LEAST_SHARE)
        self.left = min(self.left + int(WORK_A_STEP * share), self.most)

    def spend(self, work: int) -> None:
        self.left -= work

    @property
    def is_in_debt(self) -> bool:
        """Whether more has lately been spent than earned."""
        return self.left <= 0
