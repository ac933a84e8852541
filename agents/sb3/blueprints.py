"""Blueprints: the plain data from which a policy's network can be built again."""

from typing import Annotated, Any, Literal

import numpy as np
from gymnasium import spaces
from pydantic import Field
from sb3_contrib import MaskablePPO
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.policies import BasePolicy

from ...envs.arc3.actions import SIDE
from ...envs.arc3.steps import COLOURS
from ...envs.referential.episodes import MOST_DEMONSTRATIONS
from ...envs.referential.grids import LARGEST_SIDE
from ...envs.referential.seats import LARGEST_VOCABULARY, MOST_SYMBOLS
from ...envs.referential.spaces import GameSpaces
from ...envs.wrappers import ActionMenu
from ..settings import StrictSettings
from .boards import BoardExtractor, PolicyCanvas
from .extractors import EpisodeExtractor, FrameExtractor
from .masked_dqn import MaskedDqn

ALGORITHMS: dict[str, Any] = {"ppo": PPO, "maskable-ppo": MaskablePPO, "dqn": DQN}
WIDEST = 1024


class _Blueprint(StrictSettings):
    algorithm: Literal["ppo", "maskable-ppo", "dqn"]
    width: int = Field(ge=1, le=WIDEST)

    def spaces(self) -> tuple[spaces.Space[Any], spaces.Space[Any]]:
        """Return the spaces of observations and of actions."""
        raise NotImplementedError

    def algorithm_class(self) -> Any:
        return ALGORITHMS[self.algorithm]

    def policy_class(self) -> Any:
        by_keys = isinstance(self.spaces()[0], spaces.Dict)
        return self.algorithm_class().policy_aliases["MultiInputPolicy" if by_keys else "MlpPolicy"]

    def policy_kwargs(self) -> dict[str, Any]:
        by_keys = isinstance(self.spaces()[0], spaces.Dict)
        return {
            "features_extractor_class": EpisodeExtractor if by_keys else FrameExtractor,
            "features_extractor_kwargs": {"width": self.width},
            "net_arch": [],
        }

    def build(self) -> BasePolicy:
        """Build an untrained policy."""
        return self.policy_class()(*self.spaces(), lambda _: 0.0, **self.policy_kwargs())


class PlayerBlueprint(_Blueprint):
    seat: Literal["player"] = "player"
    menu: ActionMenu

    def spaces(self) -> tuple[spaces.Space[Any], spaces.Space[Any]]:
        return spaces.Box(0, COLOURS - 1, (SIDE, SIDE), np.uint8), spaces.Discrete(self.menu.size)


class WorldBlueprint(_Blueprint):
    """The blueprint of a player of a grid world. Every algorithm obeys the world's mask."""

    seat: Literal["world"] = "world"
    canvas: PolicyCanvas

    def spaces(self) -> tuple[spaces.Space[Any], spaces.Space[Any]]:
        return self.canvas.spaces()

    def algorithm_class(self) -> Any:
        # Where nothing is forbidden, maskable PPO is PPO.
        return MaskedDqn if self.algorithm == "dqn" else MaskablePPO

    def policy_kwargs(self) -> dict[str, Any]:
        return super().policy_kwargs() | {
            "features_extractor_class": BoardExtractor,
            "features_extractor_kwargs": {"canvas": self.canvas, "width": self.width},
        }


class SpeakerBlueprint(_Blueprint):
    seat: Literal["speaker"] = "speaker"
    demonstrations: int = Field(ge=1, le=MOST_DEMONSTRATIONS)
    canvas: int = Field(ge=1, le=LARGEST_SIDE)
    length: int = Field(ge=1, le=MOST_SYMBOLS)
    vocabulary: int = Field(ge=2, le=LARGEST_VOCABULARY)

    def spaces(self) -> tuple[spaces.Space[Any], spaces.Space[Any]]:
        layout = GameSpaces(self.canvas, self.demonstrations, self.length, self.vocabulary)
        return layout.speaker_observations(), layout.messages()


type Blueprint = Annotated[
    PlayerBlueprint | WorldBlueprint | SpeakerBlueprint, Field(discriminator="seat")
]
