"""A batch of imagined episodes whose states are packed, and are stepped in compiled code."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from ..boards.cutting import Cutter
from ..compiled import unchecked
from ..grids import MILLIONTHS, MOST_KEYS, Ints
from ..language.laws import has_chance
from ..language.words import NO_WAY, Fact, View
from ..modelling.model import SymbolicWorldModel
from ..reading.pictures import PictureReader
from ..reading.stacks import from_the_bottom
from ..simulating.simulator import Simulator
from ..simulating.stepper import Workshop
from ..theories.theory import Theory
from ..worlds.confidence import UNTRIED
from ..worlds.state import State
from .batch import Batch
from .desks import Desks, desks_for
from .stepping import Easel, Slots, step_slots


def can_pack(theory: Theory) -> bool:
    """Whether the laws alone say all that a theory does of a key's step. Windows, budget bars,
    undoing and exceptions are the model's work. It ignores exceptions when it samples chance."""
    recalls = not has_chance(theory.laws) and len(theory.exceptions) > 0
    return not (theory.window or theory.gauges or theory.undo or recalls)


def _setting_of(state: State, theory: Theory) -> Hashable:
    """All that laws and drawing need of a start and packing leaves out. Starts that agree in it
    share a simulator."""
    conditions = (condition for law in theory.laws for condition in law.conditions)
    names_level = any((c.view, c.attribute) == (View.MOMENT, Fact.LEVEL) for c in conditions)
    setting, moment = state.setting, state.moment
    level = moment.level if names_level else None
    drawn = setting.lattice, setting.scale, setting.fronts.tobytes()
    return level, moment.ground, setting.step, setting.floor, drawn


def _easel_of(state: State, stack: tuple[int, ...] | None) -> Easel:
    """An easel for the boards of a start, with every look and cell that has a number by now."""
    catalogue, size = state.level.catalogue, np.prod(state.level.shape)
    reader = PictureReader(catalogue, Cutter(catalogue), state.sprites)
    known = reader.looks(state.setting)
    depths = np.full(len(catalogue.looks), len(state.sprites), np.int32)
    depths[[*known]] = [*known.values()]
    if stack is not None:
        numbers = [look.layer for look in catalogue.looks]
        depths[:] = [*map(from_the_bottom(stack, numbers).index, numbers)]
    cells = np.array(catalogue.cells, np.int32).reshape(len(catalogue.cells), -1)
    scratch = np.empty(size, np.int16), np.empty(size, np.int32)
    highest = -1 if stack is None else int(depths.max())
    return Easel(cells, depths, state.setting.fronts.flatten(), *scratch, highest)


class PackedBatch(Batch):
    """Steps by the laws alone, and takes only keys. `can_pack` says which theories it suits."""

    is_compiled = True

    def __init__(
        self, model: SymbolicWorldModel, starts: Sequence[State], size: int, trusts_laws: bool
    ) -> None:
        super().__init__(model, starts, size, trusts_laws)
        theory, numbers = model.theory, dict[Hashable, int]()
        self._simulators: list[tuple[Simulator, State]] = []
        """One for each setting, with the start that its states are packed against."""
        self._firsts: list[tuple[int, Ints]] = []
        """For each start: the number of its simulator, and its packed state."""
        for start in map(model.current, starts):
            number = numbers.setdefault(_setting_of(start, theory), len(numbers))
            if number == len(self._simulators):
                self._simulators.append((model.simulator(start), start))
            packed = self._simulators[number][0].stepper.pack(start)
            self._firsts.append((number, np.frombuffer(packed, np.int32)))
        self._ways = np.full(MOST_KEYS, NO_WAY)
        for key, way in theory.arrows:
            self._ways[key] = way
        self._has_chance = has_chance(theory.laws)
        self._has_fired = np.zeros(len(theory.laws) if trusts_laws else 0, bool)
        self._owners = np.zeros(size, np.int64)
        """The number of each slot's simulator."""
        self._states = np.zeros((size, max(len(first) for _, first in self._firsts)), np.int32)
        self._numbers = np.zeros((5, size), np.int64)
        """The lengths of the states, the keys, the seeds, the rewards and the situations."""
        self._is_lawful = np.zeros(size, bool)
        self._tools: dict[int, tuple[Workshop, Desks, Easel]] = {}
        self._step_slots: Any = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_tools": {}, "_step_slots": None}

    def begin(self, slots: Ints, starts: Ints) -> None:
        super().begin(slots, starts)
        lengths = self._numbers[0]
        for slot, start in zip(slots.tolist(), starts.tolist(), strict=True):
            self._owners[slot], packed = self._firsts[start]
            self._states[slot, : len(packed)], lengths[slot] = packed, len(packed)

    def step(self, slots: Ints, actions: Ints, rng: np.random.Generator) -> None:
        _, keys, seeds, rewards, situations = self._numbers
        keys[slots] = actions
        if self._has_chance:
            # These are the seeds that the model would draw, one step after another.
            seeds[slots] = rng.integers(1, 2**63, len(slots))
        for number in range(len(self._simulators)):
            self._advance(number, slots[self._owners[slots] == number].astype(np.int64))
        self.rewards[slots] = rewards[slots] / MILLIONTHS
        if self._trusts_laws:
            self.confidences[slots] = np.where(self._is_lawful[slots], 1, UNTRIED)
        else:
            record = self._simulators[0][0].record
            met = situations[slots].tolist()
            self.confidences[slots] = [record.get(situation, UNTRIED) for situation in met]

    def _advance(self, number: int, chosen: Ints) -> None:
        """Step some slots of one simulator, and compile its laws for each look that is new."""
        stepper = self._simulators[number][0].stepper
        while len(chosen):
            shop, desks, easel = self._tools_of(number)
            slots = self._slots(len(shop.bench.out))
            given = shop, desks, easel, slots, chosen, self._ways, self._has_fired
            self._step_slots = self._step_slots or unchecked(step_slots, given)
            done, length = self._step_slots(*given)
            if len(chosen := chosen[done:]):
                own = slots.states[chosen[0], : slots.lengths[chosen[0]]]
                stepper.meet((shop.bench.out[:length] if length else own).tobytes())

    def _tools_of(self, number: int) -> tuple[Workshop, Desks, Easel]:
        """A simulator's workshop, with what is made anew whenever that is."""
        simulator, start = self._simulators[number]
        shop = simulator.stepper.workshop
        if number not in self._tools or self._tools[number][0] is not shop:
            # Boards of layers all have one blank backdrop, so one desk serves them.
            episodes = 1 if simulator.theory.is_layered else len(self.views)
            desks = desks_for(shop, episodes // len(self._simulators))
            self._tools[number] = shop, desks, _easel_of(start, simulator.theory.stack)
        return self._tools[number]

    def _slots(self, room: int) -> Slots:
        """The arrays for compiled code, with room for states of some length."""
        if (lacking := room - self._states.shape[1]) > 0:
            self._states = np.pad(self._states, ((0, 0), (0, lacking)))
        lengths, keys, seeds, rewards, situations = self._numbers
        grids = self.views.reshape(*self.views.shape[:3], -1)
        told = rewards, self.endings, situations, self._is_lawful
        return Slots(self._states, lengths, keys, seeds, grids, *told)
