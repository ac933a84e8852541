"""Disguise an ARC-AGI-3 game, so that only what is learned by playing it can help."""

from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, Self, SupportsFloat, SupportsIndex, cast

import gymnasium
import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..arc3.actions import CLICK, KEYS, SIDE, Action, available_in, decode, encode, mask_of
from ..arc3.environment import ArcAgi3Env
from ..arc3.steps import COLOURS, Frame, Step
from ..errors import InputError
from .actions import require_plain_game


@dataclass(frozen=True)
class Guise:
    """A disguise for a game: other colours, other keys, and a symmetry of the board.

    The board is mirrored first, and then transposed.
    """

    colours: tuple[int, ...]
    """The colour that is shown for each true one."""
    numbers: tuple[int, ...]
    """The ARC action number that stands for each true one. RESET and the click keep theirs."""
    mirror_x: bool
    mirror_y: bool
    transpose: bool

    @classmethod
    def draw(cls, seed: int) -> Self:
        """Draw the guise of a seed. Its symmetry is one of the seven that move the board."""
        if not isinstance(seed, Integral) or seed < 0:
            raise InputError(f"A disguise's seed must be a whole number from 0 up, not {seed!r}.")
        generator = np.random.default_rng(seed)
        colours = generator.permutation(COLOURS).tolist()
        numbers = [0, *generator.permutation(KEYS[1:]).tolist()]
        numbers.insert(CLICK, CLICK)
        symmetry = int(generator.integers(1, 8))
        return cls(tuple(colours), tuple(numbers), *(bool(symmetry & bit) for bit in (1, 2, 4)))

    def frame(self, frame: ArrayLike) -> Frame:
        """Disguise a true frame, or a stack (..., 64, 64) of them."""
        shown = np.asarray(frame)[..., :: -1 if self.mirror_y else 1, :: -1 if self.mirror_x else 1]
        return np.array(self.colours, np.uint8).take(shown.mT if self.transpose else shown)

    def action(self, action: Action) -> Action:
        """The disguised action that stands for a true one."""
        number, x, y = action
        if number != CLICK:
            return self.numbers[number], 0, 0
        x, y = self._mirrored(x, y)
        return (CLICK, y, x) if self.transpose else (CLICK, x, y)

    def true_action(self, action: Action) -> Action:
        """The true action that a disguised one stands for."""
        number, x, y = action
        if number != CLICK:
            return self.numbers.index(number), 0, 0
        return CLICK, *(self._mirrored(y, x) if self.transpose else self._mirrored(x, y))

    def available(self, numbers: tuple[int, ...]) -> tuple[int, ...]:
        """The disguised numbers of the actions on offer, sorted so as to give nothing away."""
        return tuple(sorted(self.numbers[number] for number in numbers))

    def step(self, step: Step) -> Step:
        """Disguise a true step, such as one of a recording."""
        return replace(
            step,
            action=self.action(step.action),
            frames=tuple(map(self.frame, step.frames)),
            available_actions=self.available(step.available_actions),
        )

    def _mirrored(self, x: int, y: int) -> tuple[int, int]:
        return SIDE - 1 - x if self.mirror_x else x, SIDE - 1 - y if self.mirror_y else y


class Disguise(
    gymnasium.Wrapper[Frame, SupportsIndex, Frame, SupportsIndex],
    gymnasium.utils.RecordConstructorArgs,
):
    """A wrapper that shows `ArcAgi3-v0` in the guise of `seed`, the same in every episode."""

    def __init__(self, env: gymnasium.Env[Frame, Any], seed: int = 0) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(self, seed=seed)
        super().__init__(env)
        require_plain_game(self)
        self.guise = Guise.draw(seed)
        # The game draws its own window while it steps, so no wrapper could redraw it afterwards.
        cast(ArcAgi3Env, env.unwrapped).render_filters.append(self.guise.frame)

    @property
    def last_step(self) -> Step:
        """The last action that reached the game, with its reply, in disguise."""
        return self.guise.step(self.env.get_wrapper_attr("last_step"))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Frame, dict[str, Any]]:
        frame, info = self.env.reset(seed=seed, options=options)
        return self.guise.frame(frame), self._info(info)

    def step(
        self, action: SupportsIndex
    ) -> tuple[Frame, SupportsFloat, bool, bool, dict[str, Any]]:
        true_action = encode(self.guise.true_action(decode(action)))
        frame, reward, terminated, truncated, info = self.env.step(true_action)
        return self.guise.frame(frame), reward, terminated, truncated, self._info(info)

    def action_masks(self) -> NDArray[np.bool_]:
        return self._mask(self.env.get_wrapper_attr("action_masks")())

    def _mask(self, true_mask: NDArray[Any]) -> NDArray[np.bool_]:
        return mask_of(self.guise.available(available_in(true_mask)))

    def _info(self, info: dict[str, Any]) -> dict[str, Any]:
        shown = info | {"action_mask": self._mask(info["action_mask"]).astype(np.int8)}
        if "frames" in info:
            shown["frames"] = tuple(map(self.guise.frame, info["frames"]))
        return shown
