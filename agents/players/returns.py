"""Plays for expected return, by looking ahead in a theory that may hold chance."""

from collections import Counter, deque
from typing import Any

import numpy as np

from ...worldmodel import Ending, SymbolicWorldModel
from ...worldmodel.planning.lookahead import Lookahead, Worths, no_tries
from ...worldmodel.planning.search import DISCOUNT, Stakes

WORK, FRESH_WORK = 500_000, 1_000_000
"""For the search before each action, and for one that begins with no graph."""
LEAST_STAKE, MOST_STAKE = 0.1, 10.0
"""What a loss forfeits, in units of the largest reward."""
STRONG_LURE, SLIGHT = 0.3, 1e-3
"""A lure that is always followed, and a value that is as good as none."""
STRETCH, CURIOUS_STRETCHES = 40, 10
"""One in so many stretches of steps is spent on experiments, however much is known."""
BEARABLE_RISK = 0.1
"""How likely a loss may be on the way to an experiment, unless that has a strong lure."""
EPISODES = 10
TRIAL_STEPS, WINNING_SHARE = 300, 0.7
"""After so many steps, seeking wins has failed if it wins less of the latest episodes."""


class Earnings:
    """What the steps so far have paid, from which a player knows what is at stake."""

    def __init__(self) -> None:
        self._pays, self._largest = Counter[float](), 0.0
        self.has_gained, self._prize = False, 0.0
        """Whether anything has been won or earned, and the most that a win has paid."""
        self._steps, self._wins = 0, deque[bool](maxlen=EPISODES)
        self.outweigh_wins = False
        """Whether the world pays or charges on the way, and seeking wins has been seen to fail."""
        self._returns, self._running = deque[float](maxlen=EPISODES), 0.0

    def add(self, reward: float, ending: Ending, is_last: bool) -> None:
        """Note a step, which may be the last of its episode."""
        self._largest = max(self._largest, abs(reward))
        self.has_gained |= ending == Ending.WIN or reward > max(self.usual, 0)
        if ending == Ending.WIN:
            self._prize = max(self._prize, reward)
        if not ending:
            self._pays[reward] += 1
            self._running += reward - self.usual
            if len(self._pays) > STRETCH:
                self._pays = Counter(dict(self._pays.most_common(EPISODES)))
        if is_last:
            self._returns.append(self._running)
            self._running = 0.0
            self._wins.append(ending == Ending.WIN)
        self._steps += 1
        if self._steps >= TRIAL_STEPS and len(self._wins) > 1 and any(self._pays):
            self.outweigh_wins |= sum(self._wins) < WINNING_SHARE * len(self._wins)

    @property
    def usual(self) -> float:
        """What most steps pay."""
        return max(self._pays, key=self._pays.__getitem__, default=0.0)

    @property
    def unit(self) -> float:
        """The size of the largest reward."""
        return self._largest or 1.0

    @property
    def forfeit(self) -> float:
        """What an episode earns on its way, within limits."""
        pays = max(self._pays, default=0.0) > self.usual
        typical = np.mean([*self._returns, self._running]) + self.unit * pays
        return float(np.clip(typical, LEAST_STAKE * self.unit, MOST_STAKE * self.unit))

    def stakes(self) -> Stakes:
        """An ending stops the usual pay. A loss also forfeits what an episode earns on its way, and
        so does a win that has paid no more than other steps do."""
        most, forfeit = max(self._pays, default=0.0), self.forfeit
        ending, is_prize = -self.usual * DISCOUNT / (1 - DISCOUNT), not 0 < self._prize <= most
        return Stakes(
            float(self.usual), ending + (forfeit if is_prize else -forfeit), ending - forfeit
        )


class ReturnSeeker:
    """Chooses the key of most expected return, or one that leads to an experiment."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.earnings, self._rng, self._tries = Earnings(), rng, no_tries()
        self._lookahead: Lookahead | None = None
        self._basis: object = None
        self._steps, self.aim = 0, ""

    def __getstate__(self) -> dict[str, Any]:
        """A graph is too large to copy. The original lets go of it too, so that both play alike."""
        self._lookahead = self._basis = None
        return vars(self)

    def choose(self, model: SymbolicWorldModel, keys: tuple[int, ...], may_experiment: bool) -> int:
        """The next key."""
        theory, state, work = model.theory, model.state, WORK
        basis = (
            theory.laws,
            theory.arrows,
            theory.facings,
            model.steering.avatars,
            state.level,
            keys,
        )
        if self._lookahead is None or basis != self._basis:
            self._lookahead, work = Lookahead(model.simulator(), keys, self._tries), FRESH_WORK
            self._basis = basis
        stakes = self.earnings.stakes()
        worths = self._lookahead.worths(state, stakes, work, self._rng)
        scores, self.aim = worths.values, "earn as much as can be expected"
        if may_experiment and self._is_curious(worths):
            # Until something has been gained, a loss forfeits nothing.
            least = min(worths.values.max(), 0) - BEARABLE_RISK * self.earnings.forfeit
            is_safe = (worths.values >= least) | (worths.lures >= STRONG_LURE)
            scores = np.where(is_safe | (not self.earnings.has_gained), worths.lures, -1)
            self.aim = "try what has been tried least"
        best = np.flatnonzero(np.isclose(scores, scores.max(), rtol=1e-6))
        key, self._steps = keys[self._rng.choice(best)], self._steps + 1
        if may_experiment:
            self._lookahead.note_try(key)
        return key

    def _is_curious(self, worths: Worths) -> bool:
        has_prospect = worths.values.max() > SLIGHT * self.earnings.unit
        is_time = self._steps // STRETCH % CURIOUS_STRETCHES == 0
        return bool(is_time or not has_prospect or worths.lures.max() >= STRONG_LURE)
