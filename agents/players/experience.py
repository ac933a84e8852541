"""The steps that a player has seen, from which a saved player is made again.

Goals, risks and maps all follow from these steps and the theory. So a stored player holds nothing
of one release's bookkeeping, and any later release can go over its steps again.
"""

import base64
import math
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, FiniteFloat

from ...worldmodel import Ending
from ...worldmodel.grids import LONGEST_SIDE, Action
from .arc import Reply

MOST_STEPS = 5000
"""Past this, old episodes are forgotten. It bounds memory, and the time that loading takes."""
LONGEST_STRETCH = 1000

type _Side = Annotated[int, Field(ge=1, le=LONGEST_SIDE)]


class PackedGrid(BaseModel):
    """A grid's little-endian bytes, compressed by zlib and written in base 64."""

    model_config = ConfigDict(frozen=True)

    shape: tuple[_Side, _Side] | tuple[_Side, _Side, _Side]
    dtype: Literal["u1", "u2", "u4", "u8", "i1", "i2", "i4", "i8"]
    data: str

    @classmethod
    def of(cls, grid: NDArray[Any]) -> Self:
        dtype = grid.dtype.str[1:]
        data = base64.b64encode(zlib.compress(grid.astype(f"<{dtype}").tobytes(), 1)).decode()
        return cls.model_validate({"shape": grid.shape, "dtype": dtype, "data": data})

    def grid(self) -> NDArray[Any]:
        size = math.prod(self.shape) * np.dtype(self.dtype).itemsize
        raw = zlib.decompressobj().decompress(base64.b64decode(self.data), size)
        return np.frombuffer(raw, f"<{self.dtype}").reshape(self.shape).astype(self.dtype)


class SeenStep(BaseModel):
    """An action and its `Reply`. Where play begins there is no action."""

    model_config = ConfigDict(frozen=True)

    action: tuple[int, int, int] | None = None
    frame: PackedGrid
    keys: tuple[int, ...]
    ending: Ending = Ending.NONE
    last_frames: tuple[PackedGrid, ...] = ()
    moved_on: bool = False
    reward: FiniteFloat = 0.0
    animated: bool = False
    judges_success: bool = False

    @classmethod
    def of(cls, action: Action | None, reply: Reply) -> Self:
        told = {name: getattr(reply, name) for name in cls.model_fields if name != "action"}
        told["frame"] = PackedGrid.of(reply.frame)
        told["last_frames"] = tuple(map(PackedGrid.of, reply.last_frames))
        return cls(action=action, **told)

    def reply(self) -> Reply:
        told = {name: value for name, value in self if name != "action"}
        told["frame"] = self.frame.grid()
        told["last_frames"] = tuple(packed.grid() for packed in self.last_frames)
        return Reply(**told)


@dataclass
class _Stretch:
    """An episode, or a part of a long one. Its first step only shows the board."""

    steps: list[SeenStep] = field(default_factory=list)

    @property
    def ending(self) -> Ending:
        return self.steps[-1].ending

    def __deepcopy__(self, memo: Any) -> "_Stretch":
        return _Stretch(self.steps.copy())


class Experience:
    """The latest steps, in whole episodes. Rare wins and rare losses are the last to be dropped."""

    def __init__(self) -> None:
        self._stretches: list[_Stretch] = []
        self._sizes = Counter[Ending]()
        """How many steps the finished stretches hold, by how they end."""

    def add(self, step: SeenStep) -> None:
        """Note the next step."""
        if step.action is None:
            self._begin_stretch(step)
            return
        steps = self._stretches[-1].steps
        steps.append(step)
        playable = step.ending != Ending.LOSE and len(steps) > LONGEST_STRETCH
        if step.ending == Ending.WIN or step.moved_on or playable:
            self._begin_stretch(SeenStep(frame=step.frame, keys=step.keys))

    def _begin_stretch(self, first: SeenStep) -> None:
        if self._stretches:
            self._sizes[self._stretches[-1].ending] += len(self._stretches[-1].steps)
        while self._sizes.total() > MOST_STEPS:
            ((commonest, _),) = self._sizes.most_common(1)
            oldest = next(n for n, old in enumerate(self._stretches) if old.ending == commonest)
            self._sizes[commonest] -= len(self._stretches.pop(oldest).steps)
        self._stretches.append(_Stretch([first]))

    def __iter__(self) -> Iterator[SeenStep]:
        """The steps in order. Play begins anew wherever some are missing."""
        board = None
        for stretch in self._stretches:
            yield from stretch.steps[stretch.steps[0].frame == board :]
            board = stretch.steps[-1].frame
