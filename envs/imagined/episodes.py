"""Holds imagined episodes side by side: one for `ImaginedEnv`, and many for its vector form."""

from numbers import Integral
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from ..arc3.actions import ACTION_COUNT, RESET, decode
from ..errors import InputError
from ..gridworlds.declarations import attribute
from ..gridworlds.spaces import Picture, actions_of, key_of
from ..loading import load
from ..palette import CELL_PALETTE, shades
from .starts import Starts

type Slots = NDArray[np.int64]
"""The numbers of some episodes."""

METADATA: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": 10}
PICTURE_SIDE = 512
USUAL_MAX_STEPS = 500


class EpisodeSlots:
    """Holds `count` episodes, each in a numbered slot. The other arguments are `ImaginedEnv`'s."""

    def __init__(
        self,
        count: int,
        model: Any,
        starts: Any,
        like: gymnasium.Env[Any, Any] | None,
        actions: int | None,
        max_steps: int | None,
        win_reward: float | None,
    ) -> None:
        self.max_steps = _limit_of(like) if max_steps is None else max_steps
        if not self.max_steps >= 1:
            raise InputError(f"`max_steps` must be at least 1, not {max_steps}.")
        has_record = hasattr(model, "imagine")
        # The world model is loaded late, since no environment imports it.
        if not has_record:
            model = load("rulegym.worldmodel:SymbolicWorldModel")(model)
        self._starts = Starts(model := model.frozen(), starts, like, actions)
        self.observation_space, self.action_space = self._starts.spaces
        is_arc = self.action_space == spaces.Discrete(ACTION_COUNT)
        self._actions = None if is_arc else actions_of(self.action_space)
        # No file says how well each situation was predicted, so its laws are taken on trust.
        self._batch = load("rulegym.worldmodel.imagining.choosing:batch_of")(
            model, self._starts.states, count, trusts_laws=not has_record, clicks=is_arc
        )
        self.is_compiled: bool = self._batch.is_compiled
        self.win_reward = 1.0 if win_reward is None and not self._batch.has_rewards else win_reward
        self.slots: Slots = np.arange(count)
        self.has_begun = False
        self._levels, self._steps = np.zeros(count, np.int64), np.zeros(count, np.int64)

    def begin(self, slots: Slots, rng: np.random.Generator, level: Any = None) -> None:
        """Begin an episode in each of some slots, on one level or on random ones."""
        count = len(self._starts.states)
        if level is not None and level not in range(count):
            raise InputError(f"There are levels 0 to {count - 1}, and no level {level!r}.")
        self._levels[slots] = rng.integers(count, size=len(slots)) if level is None else level
        self._steps[slots], self.has_begun = 0, True
        self._batch.begin(slots, self._levels[slots])

    def step(self, slots: Slots, actions: NDArray[Any], rng: np.random.Generator) -> None:
        """Take an action in each of some slots."""
        if not self.has_begun:
            raise ResetNeeded("Call reset() first.")
        chosen = self._decoded(actions)
        self._steps[slots] += 1
        if self._actions is None:
            restarts = (chosen == RESET).all(axis=1)
            self._batch.begin(slots[restarts], self._levels[slots[restarts]])
            slots, chosen = slots[~restarts], chosen[~restarts]
        self._batch.step(slots, chosen, rng)

    def _decoded(self, actions: NDArray[Any]) -> NDArray[Any]:
        """Check some actions, and give their keys or, in ARC-AGI-3, their rows (number, x, y)."""
        own = self._actions
        if own is None:
            return np.array([*map(decode, actions.tolist())], np.int64).reshape(-1, 3)
        if actions.dtype.kind in "iu":
            keys = actions.astype(np.int64) - own.start
            if ((keys >= 0) & (keys < len(own))).all():
                return keys
        return np.array([key_of(action, own) for action in actions.tolist()], np.int64)

    def results(self) -> tuple[NDArray[np.float64], NDArray[np.bool_], NDArray[np.bool_]]:
        """What each slot's latest step has paid, and whether it has terminated and truncated."""
        rewards = self._batch.rewards.copy()
        if self.win_reward is not None:
            rewards[self._batch.wins] = self.win_reward
        return rewards, self._batch.endings != 0, self._steps >= self.max_steps

    def infos(self) -> dict[str, NDArray[Any]]:
        """The entries of `info`, each with a value for every slot."""
        guesses, confidences = self._batch.guesses, self._batch.confidences.copy()
        return {"level": self._levels.copy(), "guess": guesses, "confidence": confidences}

    def observation(self, slot: int) -> Any:
        """What one slot shows."""
        view, imitation = self._batch.views[slot], self._starts.imitation
        if imitation is None:
            return view.astype(self.observation_space.dtype)
        return imitation.observation(view, self._levels[slot])

    def observations(self) -> Any:
        """What all slots show, as one observation of a vector environment."""
        views, imitation = self._batch.views, self._starts.imitation
        if imitation is None:
            return views.astype(self.observation_space.dtype)
        return imitation.observations(views, self._levels)

    def picture(self, slot: int) -> Picture:
        """Draw what one slot shows."""
        picture = CELL_PALETTE[shades(self._batch.views[slot])]
        scale = PICTURE_SIDE // max(picture.shape[:2])
        return picture.repeat(scale, axis=0).repeat(scale, axis=1)


def _limit_of(like: gymnasium.Env[Any, Any] | None) -> int:
    """A real environment's time limit. MiniGrid keeps its own, as `max_steps`."""
    if like is not None:
        for name in ("_max_episode_steps", "max_steps"):
            if isinstance(limit := attribute(like, name), Integral) and int(limit) > 0:
                return int(limit)
    return USUAL_MAX_STEPS
