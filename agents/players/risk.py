"""What an imagined step risks, from the losses and the penalties that have really been met."""

from collections import Counter
from collections.abc import Hashable
from math import inf

from ...worldmodel import Ending
from ...worldmodel.goals import Form, GoalFact
from ...worldmodel.goals.facts import NONE
from ...worldmodel.goals.features import Features
from .imagination import ImaginedStep
from .settings import SETTINGS


class RiskModel:
    """Estimates one game's risks. One loss is enough here, where a law of losing needs several."""

    def __init__(self) -> None:
        self._fatal: dict[Hashable, bool] = {}
        """Whether a situation has always lost: at all, and with each palette on the board."""
        self._suspects = set[GoalFact]()
        self._contacts, self._losses = Counter[int](), Counter[int]()
        self._risks: dict[int, float] = {}
        """The share of losses among the steps that were to end in each `Features.contact`."""
        self._duds = set[tuple[GoalFact, int]]()
        """The situations, each with what was in hand, that did nothing when they were last met."""
        self._rewards = Counter[float]()
        self.usual_reward = self.best_reward = 0.0

    def begin_life(self) -> None:
        """Give the duds another chance, since what has held them back may not have shown."""
        self._duds.clear()

    def learn(
        self,
        here: Features,
        situation: tuple[GoalFact, ...],
        expected: Features,
        lost: bool,
        reward: float,
    ) -> None:
        """Count a real step, for which the theory had `expected` a state."""
        for name in (fact := situation[-1], (fact, here.palette)):
            self._fatal[name] = self._fatal.get(name, True) and lost
        self._suspects.update([fact] * lost)
        if (contact := expected.contact) != NONE:
            self._contacts[contact] += 1
            self._losses[contact] += lost
            self._risks[contact] = self._losses[contact] / self._contacts[contact]
        self._rewards[reward] += 1
        self.usual_reward = min(self._rewards.most_common(1)[0][0], 0.0)
        self.best_reward = max(self.best_reward, reward)

    def note_effect(self, here: Features, situation: tuple[GoalFact, ...], has_acted: bool) -> None:
        """Note whether a real step has done anything, if its avatar faces some way."""
        if has_acted:
            self._duds.discard((situation[-1], here.held))
        elif situation[-1].form is Form.PRESS_AT:
            self._duds.add((situation[-1], here.held))

    def danger(self, here: Features, edge: ImaginedStep) -> float:
        """The actions that a step is worth going round by, since it may lose or be penalised, or
        fail to do what a faulty law says."""
        penalty = SETTINGS.predicted_loss_cost if edge.reward < self.usual_reward else 0.0
        if edge.real:
            return inf if edge.ending == Ending.LOSE else penalty
        fact = edge.situation[-1]
        if fact in self._suspects and self._fatal.get((fact, here.palette), self._fatal[fact]):
            return SETTINGS.known_loss_cost
        risk = self._risks.get(edge.target.features.contact, 0.0) + (edge.ending == Ending.LOSE)
        risk += (fact, here.held) in self._duds and edge.target.features.key != here.key
        return penalty + SETTINGS.predicted_loss_cost * risk
