"""SB3 policies as players: of ARC-AGI-3 games, and of grid worlds."""

import copy
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from gymnasium import spaces
from numpy.typing import NDArray
from stable_baselines3.dqn.policies import DQNPolicy

from ...envs.arc3.actions import ACTION_COUNT, CLICK, RESET, SIDE, available_in, encode
from ...envs.errors import InputError
from ...envs.wrappers import ActionMenu
from .blueprints import PlayerBlueprint, WorldBlueprint
from .boards import PolicyCanvas
from .saved import load_policy

DQN_EXPLORATION = 0.05
UNDO = 7


class _Chooser:
    """Draws a policy's actions as at the end of its training, when DQN still explores a little."""

    def __init__(self, policy: Any) -> None:
        self.policy, self._frozen = policy, False
        self._met: set[int] = set()
        policy.set_training_mode(False)
        self.seed(0)

    def seed(self, seed: int) -> None:
        self._rng = np.random.default_rng(seed)

    def frozen(self) -> Self:
        """A copy that takes the policy's best action.

        That alone could walk into one wall for ever, so on a board that it has met before in the
        same episode it draws an action.
        """
        twin = copy.copy(self)
        twin._frozen, twin._met, twin._rng = True, set(), copy.deepcopy(self._rng)
        return twin

    def _choose(self, observation: NDArray[Any], allowed: NDArray[np.bool_]) -> int:
        """Choose an action, and return its index in `allowed`."""
        places, chances = np.flatnonzero(allowed), self._chances(observation, allowed)
        if self._frozen and (board := hash(observation.tobytes())) not in self._met:
            self._met.add(board)
            return int(places[chances.argmax()])
        return int(self._rng.choice(places, p=chances))

    @torch.no_grad()
    def _chances(self, observation: NDArray[Any], allowed: NDArray[np.bool_]) -> NDArray[Any]:
        batch, _ = self.policy.obs_to_tensor(observation)
        if isinstance(self.policy, DQNPolicy):
            values = self.policy.q_net(batch)[0].cpu().numpy()[allowed]
            chances = np.full(len(values), DQN_EXPLORATION / len(values))
            chances[values.argmax()] += 1 - DQN_EXPLORATION
            return chances
        logits = self.policy.get_distribution(batch).distribution.logits[0].cpu()
        return logits[torch.from_numpy(allowed)].double().softmax(0).numpy()


class PolicyPlayer(_Chooser):
    """Samples from `model.policy` among the actions that an ARC-AGI-3 game offers.

    `menu` is the action wrapper's, if it had one.
    """

    def __init__(self, policy: Any, menu: ActionMenu | None = None) -> None:
        wanted = (SIDE, SIDE), spaces.Discrete(menu.size if menu else ACTION_COUNT)
        if (policy.observation_space.shape, policy.action_space) != wanted:
            raise InputError(
                f"The policy maps {policy.observation_space} to {policy.action_space}. It must "
                "take (64, 64) frames, and come with the `menu` of its action wrapper, if any."
            )
        super().__init__(policy)
        self.menu = menu

    def reset(self, observation: NDArray[np.uint8], info: Mapping[str, Any]) -> None:
        """Refuse a game in which the policy could do nothing but RESET and undo."""
        if "grid_step" in info:
            raise InputError(
                "This policy plays only ARC-AGI-3 games, not --env. Train one for this world with "
                "`rulegym train sb3 --env`."
            )
        self._met.clear()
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
        return int(indices[self._choose(observation, allowed)])


class WorldPolicyPlayer(_Chooser):
    """Plays a grid world that fits the policy's canvas, among the actions that its mask allows."""

    def __init__(self, policy: Any, canvas: PolicyCanvas) -> None:
        super().__init__(policy)
        self.canvas = canvas

    def reset(self, observation: Any, info: Mapping[str, Any]) -> None:
        """Refuse a world with other actions, other channels or a larger board."""
        if "grid_step" not in info:
            raise InputError("This policy was trained in a grid world. Name that world with --env.")
        self.canvas.check(info["grid_step"])
        self._met.clear()

    def act(self, observation: Any, info: Mapping[str, Any]) -> int:
        step = info["grid_step"]
        if step.outcome is not None:
            self._met.clear()
        seen = self.canvas.observe(step.frame, step.allowed)
        return step.actions[self._choose(seen, seen[self.canvas.values :] > 0)]


def load_player(folder: Path) -> PolicyPlayer | WorldPolicyPlayer:
    """The player that a run of `rulegym train sb3` saved."""
    blueprint, policy, _ = load_policy(folder)
    if isinstance(blueprint, WorldBlueprint):
        return WorldPolicyPlayer(policy, blueprint.canvas)
    if not isinstance(blueprint, PlayerBlueprint):
        raise InputError(f"{folder} holds a speaker, not a player. Use `rulegym eval referential`.")
    return PolicyPlayer(policy, blueprint.menu)


def _numbers(menu: ActionMenu) -> set[int]:
    return {*menu.keys, CLICK} if menu.slots else set(menu.keys)


def _names(numbers: set[int]) -> str:
    names = {0: "RESET", CLICK: "clicks", UNDO: "undo"}
    return ", ".join(names.get(number, f"ACTION{number}") for number in sorted(numbers))
