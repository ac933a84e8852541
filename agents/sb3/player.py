"""Any SB3 policy over raw frames as a player."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from numpy.typing import NDArray
from stable_baselines3.dqn.policies import DQNPolicy

from ...envs.arc3.actions import ACTION_COUNT, CLICK, RESET, SIDE, available_in, encode
from ...envs.errors import InputError
from ...envs.wrappers import ActionMenu
from .blueprints import PlayerBlueprint
from .saved import load_policy

DQN_EXPLORATION = 0.05
UNDO = 7


class PolicyPlayer:
    """Samples from `model.policy` among the actions that the game offers.

    A policy that always took its best action would walk into one wall for ever, so DQN's keeps
    the exploration that it ends its training with. `menu` is the action wrapper's, if it had one.
    """

    def __init__(self, policy: Any, menu: ActionMenu | None = None) -> None:
        wanted = (SIDE, SIDE), spaces.Discrete(menu.size if menu else ACTION_COUNT)
        if (policy.observation_space.shape, policy.action_space) != wanted:
            raise InputError(
                f"The policy maps {policy.observation_space} to {policy.action_space}. It must "
                "take (64, 64) frames, and come with the `menu` of its action wrapper, if any."
            )
        self.policy, self.menu = policy, menu
        policy.set_training_mode(False)
        self.seed(0)

    def seed(self, seed: int) -> None:
        self._rng = np.random.default_rng(seed)

    def reset(self, observation: NDArray[np.uint8], info: Mapping[str, Any]) -> None:
        """Refuse a game in which the policy could do nothing but RESET and undo."""
        if "grid_step" in info:
            raise InputError("A run of `rulegym train sb3` plays only ARC-AGI-3 games, not --env.")
        offered = set(available_in(info["action_mask"])) - {UNDO}
        own = _numbers(self.menu) if self.menu else offered
        if offered and own.isdisjoint(offered):
            raise InputError(
                f"The policy has none of this game's actions: it has {_names(own)}, and the game "
                f"takes {_names(offered)}. Train one on this game."
            )

    def act(self, observation: NDArray[np.uint8], info: Mapping[str, Any]) -> int:
        allowed = info["action_mask"].astype(bool)
        indices = np.arange(ACTION_COUNT)
        if self.menu is not None:
            indices, allowed = self.menu.offer(observation, allowed)
        if not allowed.any():
            return encode(RESET)
        return int(self._rng.choice(indices[allowed], p=self._chances(observation, allowed)))

    @torch.no_grad()
    def _chances(self, frame: NDArray[np.uint8], allowed: NDArray[np.bool_]) -> NDArray[Any]:
        frames, _ = self.policy.obs_to_tensor(frame)
        if isinstance(self.policy, DQNPolicy):
            values = self.policy.q_net(frames)[0].cpu().numpy()[allowed]
            chances = np.full(len(values), DQN_EXPLORATION / len(values))
            chances[values.argmax()] += 1 - DQN_EXPLORATION
            return chances
        logits = self.policy.get_distribution(frames).distribution.logits[0].cpu()
        return logits[torch.from_numpy(allowed)].double().softmax(0).numpy()


def load_player(folder: Path) -> PolicyPlayer:
    """The player that a run of `rulegym train sb3` saved."""
    blueprint, policy, _ = load_policy(folder)
    if not isinstance(blueprint, PlayerBlueprint):
        raise InputError(f"{folder} holds a speaker, not a player. Use `rulegym eval referential`.")
    return PolicyPlayer(policy, blueprint.menu)


def _numbers(menu: ActionMenu) -> set[int]:
    return {*menu.keys, CLICK} if menu.slots else set(menu.keys)


def _names(numbers: set[int]) -> str:
    names = {0: "RESET", CLICK: "clicks", UNDO: "undo"}
    return ", ".join(names.get(number, f"ACTION{number}") for number in sorted(numbers))
