"""Cut the 4,103 actions of `ArcAgi3-v0` down to a few keys and one click for each entity."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, SupportsFloat

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from ..arc3.actions import ACTION_COUNT, FIRST_CLICK, KEYS, SIDE
from ..arc3.steps import Frame
from ..errors import InputError

SLOTS = 64


@dataclass(frozen=True)
class ActionMenu:
    """A small menu of actions: the `keys`, and then `slots` clicks on entities in reading order.

    The keys are ARC action numbers.
    """

    keys: tuple[int, ...] = KEYS
    slots: int = 0

    def __post_init__(self) -> None:
        if not set(self.keys) <= set(KEYS):
            raise InputError(f"Keys must be ARC action numbers among {KEYS}, not {self.keys}.")
        if self.slots < 0 or not self.size:
            raise InputError("An agent needs at least one key or one slot for clicks.")

    @property
    def size(self) -> int:
        return len(self.keys) + self.slots

    def offer(self, frame: Frame, allowed: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.bool_]]:
        """Return each choice's index among the 4,103 actions, and a mask of the choices.

        `allowed` is the game's own mask. Spare slots are masked, and repeat the earlier ones.
        """
        pixels = _entity_pixels(frame, self.slots) if self.slots else np.zeros(0, int)
        keys = np.array([KEYS.index(key) for key in self.keys], int)
        indices = np.concatenate([keys, FIRST_CLICK + np.resize(pixels, self.slots)])
        filled = np.arange(self.size) < len(keys) + len(pixels)
        return indices, filled & allowed[indices].astype(bool)


class MenuActions(gymnasium.Wrapper[Frame, Any, Frame, Any]):
    """A wrapper whose actions are those of an `ActionMenu`.

    Put it inside any wrapper that changes observations.
    """

    def __init__(self, env: gymnasium.Env[Frame, Any], menu: ActionMenu) -> None:
        super().__init__(env)
        require_plain_game(self)
        self.menu = menu
        self.action_space = gymnasium.spaces.Discrete(menu.size)
        self._offer: tuple[NDArray[Any], NDArray[np.bool_]] | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Frame, dict[str, Any]]:
        frame, info = self.env.reset(seed=seed, options=options)
        return frame, self._follow(frame, info)

    def step(self, action: Any) -> tuple[Frame, SupportsFloat, bool, bool, dict[str, Any]]:
        indices, _ = self._current()
        if not 0 <= action < len(indices):
            raise InputError(f"Actions run from 0 to {len(indices) - 1}, not {action}.")
        frame, reward, terminated, truncated, info = self.env.step(indices[action])
        return frame, reward, terminated, truncated, self._follow(frame, info)

    def action_masks(self) -> NDArray[np.bool_]:
        return self._current()[1].copy()

    def _current(self) -> tuple[NDArray[Any], NDArray[np.bool_]]:
        if self._offer is None:
            raise ResetNeeded("Call reset() first.")
        return self._offer

    def _follow(self, frame: Frame, info: dict[str, Any]) -> dict[str, Any]:
        self._offer = self.menu.offer(frame, info["action_mask"])
        return info | {"action_mask": self._offer[1].astype(np.int8)}


class KeysOnly(MenuActions, gymnasium.utils.RecordConstructorArgs):
    """A wrapper that offers keys and no clicks.

    Action `i` is `keys[i]`, which are by default RESET, ACTION1 to ACTION5 and undo.
    """

    def __init__(self, env: gymnasium.Env[Frame, Any], keys: Sequence[int] = KEYS) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(self, keys=keys)
        super().__init__(env, ActionMenu(tuple(keys)))


class EntityClicks(MenuActions, gymnasium.utils.RecordConstructorArgs):
    """A wrapper that offers the keys, and then one click for each entity.

    If there are more entities than `slots`, the largest are offered.
    """

    def __init__(
        self, env: gymnasium.Env[Frame, Any], slots: int = SLOTS, keys: Sequence[int] = KEYS
    ) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(self, slots=slots, keys=keys)
        super().__init__(env, ActionMenu(tuple(keys), slots))


def require_plain_game(wrapper: gymnasium.Wrapper[Any, Any, Any, Any]) -> None:
    """Refuse a wrapper around anything but the actions and frames of `ArcAgi3-v0`."""
    spaces = wrapper.env.action_space, wrapper.env.observation_space.shape
    if spaces != (gymnasium.spaces.Discrete(ACTION_COUNT), (SIDE, SIDE)):
        raise InputError(
            f"{type(wrapper).__name__} takes RuleGym/ArcAgi3-v0 with its own actions and frames. "
            "Apply it before any wrapper that changes either."
        )


def _entity_pixels(frame: Frame, most: int) -> NDArray[Any]:
    """Return, as `64 * y + x`, each entity's own pixel that is nearest to its centre.

    The centre itself may not belong to it, as in a ring.
    """
    from ..arc3.perception import entities

    found = entities(frame)
    ys, xs = np.nonzero(found.owners >= 0)
    if not len(ys):
        return np.zeros(1, int)
    owners = found.owners[ys, xs]
    distances = np.hypot(xs - found.centroids[owners, 0], ys - found.centroids[owners, 1])
    order = np.lexsort((distances, owners))
    nearest = order[np.unique(owners[order], return_index=True)[1]]
    largest = np.argsort(-found.areas, kind="stable")[:most]
    return np.sort((SIDE * ys + xs)[nearest[largest]])
