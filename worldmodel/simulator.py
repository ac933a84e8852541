"""The simulator: a theory compiled for one board, for search."""

from collections.abc import Container, Mapping
from typing import Any, NamedTuple

import numpy as np

from . import dynamics, packing
from . import table as t
from .grids import MILLIONTHS, AnyAction, Ending, Frame, GridSpec, Ints, members
from .language.effects import rewind
from .language.laws import Law
from .state import State
from .theory import Theory
from .workspace import WORKSPACE, Level

UNTRIED = 0.25
"""The confidence in a step whose situation has never been met."""
_ENDINGS = tuple(Ending)
_ALWAYS_KEPT = 1 << t.CAMERA_X | 1 << t.CAMERA_Y | 1 << t.FLOOR


class Program(NamedTuple):
    """A theory as `dynamics` runs it on one level. `laws` are those that it holds, in order."""

    code: Ints
    confidences: np.ndarray
    laws: tuple[Law, ...]


def compile_theory(theory: Theory, level: Level, lean: bool = False) -> Program:
    """A `lean` program's states keep only the hidden state that its laws read."""
    laws = tuple(law for stage in theory.stages for law in stage)
    kept, depth = packing.EVERYTHING, packing.UNDO_DEPTH
    if lean:
        kept, depth = _ALWAYS_KEPT, depth * any(law.effect == rewind() for law in laws)
        kept |= bool(theory.controls.facings) << t.HELD
        for law in laws:
            kept |= law.reads
    head, starts, firsts = [kept, depth, len(level.bars)], [dynamics.HEAD], [0]
    for stage in theory.stages:
        starts.append(starts[-1] + sum(len(law.code) for law in stage))
        firsts.append(firsts[-1] + len(stage))
    head += *starts, *firsts[:-1]
    gauges = {gauge.bar: gauge for gauge in theory.gauges}
    for bar in level.bars:
        gauge = gauges.get(bar)
        pace = gauge.pace(level.number, level.digest) if gauge else (0, bar.length, 0, 1, 0)
        inert = (gauge.inert, gauge.inert_keys) if gauge else (0, 0)
        head += bar.length, *pace, *(sum({t.folded(n) for n in members(each)}) for each in inert)
    head += [0] * (dynamics.HEAD - len(head))
    code = np.concatenate([np.array(head, np.int64), *(law.code for law in laws)])
    return Program(code, np.array([law.confidence for law in laws], float), laws)


class Simulator:
    """Steps small hashable states by a theory, and draws no picture unless asked.

    A state is `bytes`. It holds the movers, the pixels that differ from the board's first frame,
    and only those hidden registers that some law reads. `model.simulator()` makes one.
    """

    def __init__(
        self,
        theory: Theory,
        state: State,
        spec: GridSpec | None = None,
        record: Mapping[int, float] | None = None,
    ) -> None:
        self.theory, self._state, self._spec = theory, state, spec or GridSpec()
        self._record = dict(record or {})
        self._level = state.level
        self._code, self._confidences, _ = compile_theory(theory, state.level, lean=True)
        self._actions: dict[Any, dynamics.Given] = {}
        self.start = self.shrink(state)
        """The state in which the simulator was made."""
        self.reward = 0.0
        """What the last `step` earned. A win's own reward is not foreseen."""

    def shrink(self, state: State) -> bytes:
        """A state of the model, on this board, as the simulator holds it."""
        if state.level.atlas is not self._level.atlas or state.level.bars != self._level.bars:
            raise ValueError("The state belongs to another board. Make a new simulator for it.")
        workspace = state.tabulate()
        length = dynamics.pack_again(workspace.spaces, self._code, state.numbers)
        return workspace.out[:length].tobytes()

    def _describe(self, action: AnyAction) -> dynamics.Given:
        return self.theory.controls.describe(self._spec.action(action, self._level.shape))

    def step(self, state: bytes, action: AnyAction) -> tuple[bytes, Ending, float]:
        """The next state, the ending, and the confidence in them: the least of the confidence of
        each law that fired, and of how well steps of this situation have been predicted."""
        try:
            given = self._actions[action]
        except KeyError:
            given = self._actions[action] = self._describe(action)
        except TypeError:
            given = self._describe(action)
        workspace = WORKSPACE.enter(self._level)
        length, ending, confidence, situation, reward = dynamics.imagine(
            workspace.spaces,
            self._code,
            self._confidences,
            np.frombuffer(packing.checked(state), np.int16),
            given,
        )
        self.reward = reward / MILLIONTHS
        confidence = min(confidence, self._record.get(situation, UNTRIED))
        return workspace.out[:length].tobytes(), _ENDINGS[ending], confidence

    @staticmethod
    def position(state: bytes) -> bytes:
        """A state without its budget and its undo stack, by which a search knows it again."""
        return state[2 * packing.HIDDEN : 2 * packing.scene_length_of(state)]

    @staticmethod
    def without(state: bytes, corners: Container[tuple[int, int]]) -> bytes:
        """A state without the movers that have these top left corners, and with no undo stack."""
        numbers = np.frombuffer(state, np.int16, packing.scene_length_of(packing.checked(state)))
        at, kept = packing.MOVERS + 1, []
        for _ in range(numbers[packing.MOVERS]):
            runs = at + packing.MOVER_FIELDS
            mover = numbers[at : runs + 4 * int(numbers[runs - 1])]
            kept += [mover] * ((mover[0], mover[1]) not in corners)
            at += len(mover)
        rest = np.concatenate([numbers[: packing.MOVERS + 1], *kept, numbers[at:]])
        rest[:2], rest[packing.MOVERS] = divmod(len(rest), 4096), len(kept)
        return rest.tobytes()

    def expand(self, state: bytes) -> State:
        """A state as the model gives it, with its entities and its picture."""
        return State(self._level, packing.checked(state))

    def frame(self, state: bytes) -> Frame:
        """A state's picture."""
        return self.expand(state).frame

    def __reduce__(self) -> tuple[Any, ...]:
        return Simulator, (self.theory, self._state, self._spec, self._record)
