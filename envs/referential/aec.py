"""The referential game as a PettingZoo environment, in which two agents take turns."""

from typing import Any

import numpy as np
from gymnasium import spaces

from ..errors import require_extra
from ..options import known_options
from .environments import one_of
from .rendering import METADATA, Renderer
from .rounds import OPTIONS, Rounds
from .spaces import Observation

require_extra("multiagent", "pettingzoo")

from pettingzoo import AECEnv  # noqa: E402
from pettingzoo.utils.wrappers import OrderEnforcingWrapper  # noqa: E402

SPEAKER, EXECUTOR = "speaker_0", "executor_0"
AEC_METADATA = METADATA | {"name": "referential_v0", "is_parallelizable": False}


def env(**settings: Any) -> AECEnv[str, Any, Any]:
    """Build the environment, with PettingZoo's check that it is reset before it is used."""
    return OrderEnforcingWrapper(ReferentialAecEnv(**settings))


class ReferentialAecEnv(AECEnv[str, Any, Any]):
    """The referential game for PettingZoo, with the settings of `Rounds`.

    The speaker moves, then the executor, and both get the same reward.
    """

    metadata = AEC_METADATA

    def __init__(self, render_mode: str | None = None, **settings: Any) -> None:
        super().__init__()
        self.render_mode, self._renderer = render_mode, Renderer(render_mode)
        self.rounds = Rounds(**settings)
        layout = self.rounds.layout
        self.possible_agents = [SPEAKER, EXECUTOR]
        self.observation_spaces = {
            SPEAKER: layout.speaker_observations(),
            EXECUTOR: layout.executor_observations(),
        }
        self.action_spaces = {SPEAKER: layout.messages(), EXECUTOR: layout.answers()}
        self._rng = np.random.default_rng()

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._rng = np.random.default_rng(seed)
        self.rounds.deal(self._rng, 1, **known_options(options, *OPTIONS))
        self.agents, self.agent_selection = list(self.possible_agents), SPEAKER
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.truncations = dict.fromkeys(self.agents, False)
        self._settle()

    def observe(self, agent: str) -> Observation:
        return one_of(
            self.rounds.speaker_view() if agent == SPEAKER else self.rounds.executor_view()
        )

    def step(self, action: Any) -> None:
        if self.terminations[self.agent_selection]:
            self._was_dead_step(action)
            return
        if self.agent_selection == SPEAKER:
            self.rounds.say([action])
            self.agent_selection = EXECUTOR
        else:
            self.rounds.paint([action])
            self.agent_selection = SPEAKER
        self._settle()
        self._accumulate_rewards()

    def render(self) -> Any:
        return self._renderer.render(self.rounds.scene(0))

    def close(self) -> None:
        self._renderer.close()

    def _settle(self) -> None:
        scores = {name: float(score[0]) for name, score in self.rounds.scores().items()}
        self.rewards = dict.fromkeys(self.agents, scores.get(self.rounds.reward, 0.0))
        self.terminations = dict.fromkeys(self.agents, bool(scores))
        self.infos = {agent: dict(scores) for agent in self.agents}
        if self.render_mode == "human":
            self.render()
