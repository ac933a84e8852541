"""The referential game as Gymnasium environments. Their settings are those of `Rounds`."""

from typing import Any, ClassVar

import gymnasium
from gymnasium.error import ResetNeeded

from ..options import known_options
from .episodes import Episode
from .grids import Demonstration
from .operations import Rule
from .rendering import METADATA, Renderer
from .rounds import OPTIONS, BothSeats, ExecutorSeat, Seating, SpeakerSeat
from .spaces import Observation


def one_of(view: Observation, index: int = 0) -> Observation:
    """One observation of a batch."""
    return {key: batch[index] for key, batch in view.items()}


class _RoundEnv(gymnasium.Env[Observation, Any]):
    """The base of the three environments.

    `info` is empty until the last step, and then holds only the scores.
    """

    metadata = METADATA
    seating: ClassVar[type[Seating]]

    def __init__(self, render_mode: str | None = None, **settings: Any) -> None:
        self.render_mode, self._renderer = render_mode, Renderer(render_mode)
        self.rounds = self.seating(**settings)
        self.observation_space, self.action_space = self.rounds.observations, self.rounds.actions

    @property
    def episode(self) -> Episode:
        """The whole episode, for an onlooker. No seat is shown all of it."""
        return self.rounds.episodes[0]

    @property
    def rule(self) -> Rule:
        """The episode's rule, before any augmentation, for an onlooker."""
        return self.rounds.rule(0)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self.rounds.deal(self.np_random, 1, **known_options(options, *OPTIONS))
        return self._observe(), {}

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if self.rounds.answers is not None:
            raise ResetNeeded("The episode is over. Call reset().")
        self.rounds.act([action])
        scores = {name: float(score[0]) for name, score in self.rounds.scores().items()}
        return self._observe(), scores.get(self.rounds.reward, 0.0), bool(scores), False, scores

    def render(self) -> Any:
        return self._renderer.render(self.rounds.scene(0))

    def close(self) -> None:
        self._renderer.close()

    def _observe(self) -> Observation:
        if self.render_mode == "human":
            self.render()
        return one_of(self.rounds.observe())


class ReferentialEnv(_RoundEnv):
    """An environment in which one agent takes both seats in turn.

    It first sees only the demonstrations, and then only the message and the query.
    """

    seating = BothSeats


class SpeakerEnv(_RoundEnv):
    """The speaker's environment.

    In its one step, the agent sees the demonstrations and sends a message, which `partner`
    executes.
    """

    seating = SpeakerSeat

    @property
    def demonstrations(self) -> list[Demonstration]:
        """The observation, unpadded, as `Speaker.speak` takes it."""
        return self.episode.demonstrations


class ExecutorEnv(_RoundEnv):
    """The executor's environment.

    In its one step, the agent sees the query and the message of `partner`, and paints the answer.
    """

    seating = ExecutorSeat
