"""The symbolic world model: it predicts each frame, then learns from it."""

import copy
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import cells, dynamics, transition
from . import table as t
from .grids import CLICK, EDGE, MILLIONTHS, Action, AnyAction, Ending, Frame, GridSpec, Ints
from .language import effects
from .language.conditions import CLICKED
from .language.expressions import AN_AMOUNT, Type
from .language.laws import Law
from .language.program import select
from .learning.learner import Ingredients, Learner
from .learning.revision import Miss
from .perception.lattice import Lattice, find_lattice
from .simulator import UNTRIED, Program, Simulator, compile_theory
from .state import State, digest
from .theory import Theory
from .workspace import WORKSPACE, Level

MOST_REMEMBERED = 20_000
"""The most boards' numbers, and situations' records, that are kept. The oldest go first."""
MOST_STARTS = 64
KNOWN = 0.5


@dataclass(frozen=True, eq=False)
class Outcome:
    """An imagined step."""

    before: State
    action: Action
    state: State
    """The state that the theory expects."""
    ending: Ending
    """Whether the step wins or loses the level."""
    laws: list[Law] = field(repr=False)
    """The laws that fired."""
    kind: int
    """A number for what the action meets. Steps of one kind are expected to go alike."""
    confidence: float
    """The least of each fired law's confidence, and of how well this kind has been predicted."""
    reward: float
    """What the step earns. A win's own reward is not foreseen."""

    @property
    def known(self) -> bool:
        """False where the theory is guessing."""
        return self.confidence >= KNOWN


def _remember[K, V](memory: dict[K, V], key: K, value: V) -> None:
    memory.pop(key, None)
    memory[key] = value
    if len(memory) > MOST_REMEMBERED:
        del memory[next(iter(memory))]


def _millionths(reward: float) -> int:
    if not abs(amount := float(reward) * MILLIONTHS) <= AN_AMOUNT[-1]:
        raise ValueError(f"A reward is a number up to a thousand million, not {reward!r}.")
    return round(amount)


class SymbolicWorldModel:
    """Learns an unknown game's laws online, from single experiences and with no gradients.

    The model starts from `theory`, or from nothing. Keyword arguments switch `Ingredients` off.
    """

    def __init__(
        self, theory: Theory | None = None, spec: GridSpec | None = None, **ingredients: bool
    ) -> None:
        if not isinstance(theory, Theory | None):
            advice = f"Theory.load({str(theory)!r})" if isinstance(theory, str | PathLike) else ""
            raise TypeError(
                f"A model starts from a Theory, not a {type(theory).__name__}."
                + (advice and f" Read the file first, with {advice}.")
            )
        self.spec = spec or GridSpec()
        self.theory = Theory(names=self.spec.names) if theory is None else theory
        self.misses: Counter[str] = Counter()
        """How often each part of the theory has stood in the way of a right prediction."""
        self._ingredients = Ingredients(**ingredients)
        self._learner: Learner | None = Learner(self._ingredients)
        self._levels: dict[int, int] = {}
        self._level_count = self._highest = 0
        self._plain = 0
        """How many values have stood for themselves."""
        self._record: dict[int, float] = {}
        self._state: State | None = None
        self._guess: tuple[Theory, Outcome] | None = None
        self.keys: tuple[int, ...] = ()
        """The keys that the model has learned from, in order."""
        self.starts: tuple[Ints, ...] = ()
        """The first grids of the latest boards, in the world's own form."""
        self._dtype: DTypeLike = np.int64
        self._updated: tuple[Level, Level] | None = None
        self._compiled: tuple[Theory, Level, Program] | None = None

    @property
    def state(self) -> State:
        """The present state, which `imagine` can start from."""
        if self._state is None:
            raise RuntimeError("The model has seen no board yet. Call reset(frame) first.")
        return self._state

    def name(
        self,
        actions: Sequence[str] = (),
        channels: Sequence[str] = (),
        values: Sequence[Mapping[int, str]] = (),
    ) -> None:
        """Name the actions and the channels, each from 0 up, and the world's own numbers, with a
        mapping for each channel or one for a plain grid. Whatever has a name already keeps it.
        Names change how the theory reads, and never what it predicts."""
        labels = self.theory.labels.extended(actions, channels, values)
        if labels != self.theory.labels:
            self.theory = replace(self.theory, labels=labels)

    def read(self, grid: ArrayLike, shape: tuple[int, ...] | None = None) -> Frame:
        """A world's own grid as a frame, (height, width) values, of the `shape` if one is given.
        The theory gets a value for each cell that is new."""
        grid, theory = cells.as_grid(grid, shape), self.theory
        if not (self._plain or theory.cells):
            self._plain = theory.values_in_use
        frame, known = cells.read(grid, theory.cells, self._plain)
        self._dtype = grid.dtype
        if not known:
            self._plain = max(self._plain, int(frame.max()) + 1)
        elif known is not theory.cells:
            self.theory = replace(theory, cells=known, names=theory.names or ()).completed()
        return frame

    def write(self, frame: Frame) -> Ints:
        """A frame as the world's own grid, which is what every other method takes."""
        known = self.theory.cells
        return cells.write(frame, known, self._dtype if known else np.uint8)

    def reset(self, frame: ArrayLike) -> None:
        """Begin a new board: the start, a RESET or the next level. The theory is kept."""
        grid = cells.as_grid(frame)
        self.theory.check_channels(grid.shape[2] if grid.ndim == 3 else 0)
        frame = self.read(grid)
        name, (height, width) = digest(frame), frame.shape
        if name not in self._levels:
            self._level_count += 1
            self.starts = (*self.starts[1 - MOST_STARTS :], self.write(frame))
            self.starts[-1].flags.writeable = False
        _remember(self._levels, name, self._levels.get(name, self._level_count))
        self._highest = max(self._highest, int(frame.max()))
        lattice = find_lattice(frame) if self._ingredients.cells else Lattice()
        atlas = Level.atlas_of(frame)
        level = Level((height, width), atlas, lattice, self._levels[name], name, self._highest)
        floor = self._state.register(t.FLOOR) if self._state else EDGE
        floor = self.theory.floor if floor == EDGE else floor
        self.theory = self.theory.completed()
        level = replace(level, meanings=self.theory.meanings)
        self._state = transition.first_state(level, self.theory, floor)

    def _current(self, state: State) -> State:
        """A state, on a level that has the present theory's meanings."""
        level, meanings = state.level, self.theory.meanings
        if level.meanings == meanings:
            return state
        if not (
            self._updated and self._updated[0] is level and self._updated[1].meanings == meanings
        ):
            self._updated = level, replace(level, meanings=meanings)
        return State(self._updated[1], state.packed)

    def _program(self, level: Level) -> Program:
        if not (self._compiled and self._compiled[0] is self.theory and self._compiled[1] is level):
            self._compiled = self.theory, level, compile_theory(self.theory, level)
        return self._compiled[2]

    def imagine(self, state: State, action: AnyAction) -> Outcome:
        """Carry any state through an action by the present theory, changing nothing."""
        level, action = self._current(state).level, self.spec.action(action, state.level.shape)
        program, workspace = self._program(level), WORKSPACE.enter(level)
        length, ending, confidence, kind, reward = dynamics.imagine(
            workspace.spaces, *program[:2], state.numbers, self.theory.controls.describe(action)
        )
        fired = dict.fromkeys(workspace.space["fired"][: workspace.space["firings"]].tolist())
        after, laws = State.left_in(workspace, level, length), [program.laws[i] for i in fired]
        confidence = min(confidence, self._record.get(kind, UNTRIED))
        return Outcome(
            state, action, after, Ending(ending), laws, kind, confidence, reward / MILLIONTHS
        )

    def simulator(self, state: State | None = None) -> Simulator:
        """The present theory compiled for search, from the present state or from another."""
        return Simulator(self.theory, self._current(state or self.state), self.spec, self._record)

    def _expect(self, action: AnyAction) -> Outcome:
        action = self.spec.action(action, self.state.level.shape)
        if self._guess and self._guess[0] is self.theory:
            guess = self._guess[1]
            if guess.before is self.state and guess.action == action:
                return guess
        self._guess = self.theory, self.imagine(self.state, action)
        return self._guess[1]

    def predict(self, action: AnyAction) -> Ints:
        """The grid that is expected after a key's number, or a triple (number, x, y)."""
        return self.write(self._expect(action).state.frame)

    def predict_ending(self, action: AnyAction) -> Ending:
        """Whether the action is expected to win or lose the level."""
        return self._expect(action).ending

    def predict_reward(self, action: AnyAction) -> float:
        """What the action is expected to earn, apart from a win's own reward."""
        return self._expect(action).reward

    def _see(
        self,
        guess: Outcome,
        frame: Frame,
        learner: Learner | None = None,
        ending: Ending = Ending.NONE,
        reward: int = 0,
        scored: bool = False,
    ) -> State:
        state, exact = self._current(guess.before), np.array_equal(guess.state.frame, frame)
        if (highest := max(int(frame.max()), guess.action.key)) > state.level.highest:
            state = replace(state, level=replace(state.level, highest=highest))
        seen = transition.observe(state, self.theory.controls.describe(guess.action), frame, exact)
        foreseen = np.array_equal(guess.state.board, seen.target)
        program = self._program(guess.state.level)
        # On a coarse board, a repainting that happens to be right may hide a move.
        painted = guess.action.key != CLICK and any(law.stage is Type.PAINT for law in guess.laws)
        trusted = foreseen and not (painted and state.level.lattice.is_coarse(frame.shape))
        if learner:
            after, counts = learner.observe(self.theory, program, seen, trusted, ending, reward)
            self.misses += learner.misses or Counter(
                {str(Miss.GAUGE if foreseen else Miss.UNNAMED): int(not exact)}
            )
            self.theory = learner.theory.completed() if learner.misses else learner.theory
        else:
            tracked = self._ingredients.tracking
            labelled = transition.label_moves(program, seen, trusted, False, tracked)
            after = transition.perceive(program, seen, labelled, None)
            counts = after.counts
        if learner or scored:
            record = self._record.get(guess.kind, KNOWN)
            _remember(self._record, guess.kind, (1 + record) / 2 if foreseen else record / 4)
        known = [gauge.bar for gauge in reversed(self.theory.gauges)]
        after = transition.with_bars(self._current(after), seen.readings, counts, known)
        if self.theory.guises and not np.array_equal(after.frame, frame):
            return transition.reinterpret(after, self.theory, frame)
        return after

    def recognise(self, state: State, action: AnyAction, frame: ArrayLike) -> State:
        """The state that `frame` shows if the action led there from `state`, changing nothing."""
        frame = self.read(frame, state.level.shape)
        return self._see(self.imagine(state, action), frame)

    def follow(self, action: AnyAction, frame: ArrayLike) -> None:
        """Follow the game to its next frame, and leave the theory alone."""
        frame = self.read(frame, self.state.level.shape)
        self._state = self._see(self._expect(action), frame)

    def review(self, action: AnyAction, frame: ArrayLike) -> None:
        """Follow a step that the theory has already learned from, and note whether it predicts
        that step. A model that starts from a saved theory regains its confidence in this way."""
        frame, guess = self.read(frame, self.state.level.shape), self._expect(action)
        self.keys = tuple(sorted({*self.keys, guess.action.key} - {CLICK}))
        self._state = self._see(guess, frame, scored=True)

    def learn(self, action: AnyAction, frame: ArrayLike, reward: float = 0.0) -> None:
        """Follow the game to its next frame, and revise the theory if it expected another, or
        another reward."""
        self._learn(action, frame, Ending.NONE, _millionths(reward))

    def _learn(self, action: AnyAction, frame: ArrayLike, ending: Ending, reward: int) -> None:
        frame, guess = self.read(frame, self.state.level.shape), self._expect(action)
        self._name_values(action)
        self.keys = tuple(sorted({*self.keys, guess.action.key} - {CLICK}))
        self._state = self._see(guess, frame, self._learner, ending, reward)
        self._highest = self._state.level.highest

    def _name_values(self, action: AnyAction) -> None:
        plain = self._learner and self.theory.names is None and np.ndim(action) == 0
        if plain and not len(self.theory):
            self.theory = replace(self.theory, names=())

    def learn_ending(
        self, action: AnyAction, ending: Ending, frame: ArrayLike | None = None, reward: float = 0.0
    ) -> None:
        """Learn, in place of `learn`, that the action has won or lost the level, and from the
        frame in which it did if there is one. `reset` with the next board follows."""
        amount = _millionths(reward)
        if frame is not None:
            self._learn(action, frame, Ending(ending), amount)
        elif self._learner:
            level = self._current(self.state).level
            action, ending = self.spec.action(action, level.shape), Ending(ending)
            # With no frame, the ending is learned from the board that the theory imagines.
            endless = replace(self.theory, laws=(*self.theory.laws, Law((), effects.win())))
            program, workspace = compile_theory(endless, level), WORKSPACE.enter(level)
            given = self.theory.controls.describe(action)
            dynamics.imagine(workspace.spaces, *program[:2], self.state.numbers, given)
            self._learner.observe_ending(self.theory, workspace, ending, amount)
            self.misses += self._learner.misses
            self.theory = self._learner.theory

    def frozen(self) -> "SymbolicWorldModel":
        """A copy whose `learn` follows the game's state and leaves the theory alone."""
        twin = copy.copy(self)
        twin._learner, twin.misses = None, self.misses.copy()
        twin._levels, twin._record = dict(self._levels), dict(self._record)
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> "SymbolicWorldModel":
        twin = self.frozen()
        twin._learner = copy.deepcopy(self._learner, memo)
        return twin

    def about(self, x: int, y: int) -> Theory:
        """The part of the theory that speaks of whatever lies at a pixel."""
        state, theory = self.state, self.theory
        self.spec.action((self.spec.click, x, y), state.level.shape)
        blank = Theory(names=theory.names, cells=theory.cells, labels=theory.labels)
        bars = [bar for bar in state.readings if bar.covers(x, y, state.level.shape)]
        if gauges := tuple(gauge for gauge in theory.gauges if gauge.bar in bars):
            return replace(blank, gauges=gauges)
        workspace = state.tabulate((CLICK, x, y, 0, 0, t.POINTER))
        table, rows = workspace.table, workspace.space["rows"]
        here = table["things"]["colours"] & t.folded(int(state.board[y, x]))

        def speaks(law: Law) -> bool:
            probe = Law((*law.identity, CLICKED), law.effect)
            return bool(law.identity) and here[rows[: select(table, probe.code, 0, rows)]].any()

        return replace(blank, laws=tuple(filter(speaks, theory.laws)))

    def laws_at(self, x: int, y: int) -> list[str]:
        """The lines of the laws, or of the gauge, that speak of whatever lies at a pixel."""
        part, written = self.about(x, y), self.theory.to_dict()["laws"]
        lines = [
            line for law, line in zip(self.theory.laws, written, strict=True) if law in part.laws
        ]
        return lines + part.to_dict()["gauges"]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_compiled": None}
