"""The symbolic world model: it predicts each grid, and then learns from it."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ..cells import as_grid, check_channels, narrowed
from ..exceptions.memory import Exceptions, Memo, Memory, Recollection
from ..grids import CLICK, MILLIONTHS, Action, AnyAction, Ending, Frame, GridSpec, Ints
from ..language.laws import Law
from ..learning.sifting import Excuses
from ..running.dice import seed_from
from ..simulating.simulator import Simulator
from ..text.templates import SHIPPED, read_templates
from ..theories.theory import Theory
from ..worlds.budgets import BarLearner, read_bars
from ..worlds.confidence import UNTRIED, TrackRecord, note_step, situation
from ..worlds.rereading import read_again
from ..worlds.state import Level, State
from ..worlds.world import Expectation, ModelWorld
from .hindsight import Hindsight
from .likelihood import Reliability, log_closeness
from .mapping import Stitch, first_state, on_map, opening_of, with_window
from .outcome import Outcome
from .steering import Steering
from .student import RealStep, Student
from .subjects import about

LARGEST_REWARD = 1e9
MOST_STARTS = 64
"""How many first grids are kept. The oldest go first."""


class _Guess(NamedTuple):
    before: State
    action: Action
    by_law: Expectation
    recalled: Recollection

    @property
    def expected(self) -> Expectation:
        """By the whole theory, with its exceptions."""
        return self.recalled.outcome


class SymbolicWorldModel:
    """Learns an unknown world's laws online, from single experiences and with no gradients.

    Args:
        theory: What to start from. By default the model knows nothing.
        spec: What the world's observations do not say of themselves.
        templates: A file of familiar mechanics, or None for none.
        exceptions: With False, the model predicts by its laws alone.
        maps: With False, it takes each observation for the whole board, and makes no map.
        chance: With False, it learns no law that holds only by chance.
        counts: With False, it invents no timer, counter or flag.
    """

    def __init__(
        self,
        theory: Theory | None = None,
        spec: GridSpec | None = None,
        *,
        templates: str | PathLike[str] | None = SHIPPED,
        exceptions: bool = True,
        maps: bool = True,
        chance: bool = True,
        counts: bool = True,
    ) -> None:
        if not isinstance(theory, Theory | None):
            advice = f"Theory.load({str(theory)!r})" if isinstance(theory, str | PathLike) else ""
            raise TypeError(
                f"A model starts from a Theory, not a {type(theory).__name__}."
                + (advice and f" Read the file first, with {advice}.")
            )
        if theory is not None and theory.window and not maps:
            raise ValueError("This theory has a window, and its laws need a map. Leave maps=True.")
        self.spec = spec or GridSpec()
        self._prior = self.theory = Theory(names=self.spec.names) if theory is None else theory
        self.keys: tuple[int, ...] = ()
        """The keys that the model has learned from, in order."""
        self.starts: tuple[Ints, ...] = ()
        """The first grids of the latest boards, in the world's own form."""
        self.openings: tuple[State, ...] = ()
        """The first states of the latest boards. A map shows all that has since been seen."""
        self.steering = Steering()
        """Which kinds of thing have moved, and which the keys steer."""
        self._templates = () if templates is None else read_templates(templates)
        self._recalls, self._is_frozen, self._has_world = exceptions, False, False
        self._has_missed_steps = False
        """Whether the model has followed the present board without learning."""
        self._dtype: DTypeLike = np.uint8
        self._state: State | None = None
        self._guess: _Guess | None = None
        self._twin: ModelWorld | None = None
        self._maps, self._excuses = maps, Excuses(chance, counts)
        self._hindsight: Hindsight | None = None
        self._record: TrackRecord = {}
        self._reliability = Reliability()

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

    def _enter(self, channels: int, hindsight: Hindsight) -> None:
        """Begin again from the prior, with one way of reading grids. Cells keep their values."""
        cells = self._world.catalogue.cells if self._has_world else []
        theory = replace(self._prior, channels=channels, is_layered=hindsight.is_layered)
        self.theory, self.openings = self._named(theory), ()
        if hindsight.window:
            self.theory = with_window(self.theory, hindsight.window)
        self._world, self._has_world = ModelWorld(self.theory), True
        for cell in cells:
            self._world.catalogue.value(cell)
        self._memory, self._bars = Memory(self.theory.exceptions), BarLearner()
        self._student = (
            None if self._is_frozen else Student(self._world, self._templates, self._excuses)
        )
        self.steering, self._record, self._guess, self._twin = Steering(), {}, None, None

    def _named(self, theory: Theory) -> Theory:
        return replace(theory, labels=self.theory.labels, names=self.theory.names)

    def _checked(self, frame: ArrayLike, shape: tuple[int, ...] | None = None) -> Ints:
        grid = as_grid(frame, shape)
        channels, known = grid.shape[2] if grid.ndim == 3 else 0, self.theory.channels
        if known or self.theory.laws or self._has_world:
            check_channels(grid, known)
        if not self._has_world:
            hindsight = Hindsight(self.theory, channels, self._maps)
            self._hindsight = None if self._is_frozen else hindsight
            self._enter(channels, hindsight)
        self._dtype = grid.dtype
        return grid.astype(np.int32, order="C")

    def read(self, grid: ArrayLike) -> Frame:
        """A world's own grid as a frame: (height, width) values, one for each distinct cell."""
        grid = self._checked(grid)
        return self._world.catalogue.values(grid).astype(np.uint16)

    def write(self, frame: Frame) -> Ints:
        """A frame as the world's own grid, which is what every other method takes."""
        return narrowed(
            self._world.catalogue.grid(frame) if self._has_world else frame, self._dtype
        )

    def reset(self, frame: ArrayLike) -> None:
        """Begin a new board: the start, a restart or the next level. The theory is kept."""
        grid = self._checked(frame)
        if not any(np.array_equal(grid, start) for start in reversed(self.starts)):
            self.starts = (*self.starts[1 - MOST_STARTS :], narrowed(grid, self._dtype))
            self.starts[-1].flags.writeable = False
        self._begin(grid)
        if self._hindsight:
            self._hindsight.begin(grid)

    def _begin(self, grid: Ints) -> None:
        world, self._has_missed_steps = self._world, False
        if world.theory.window and grid.shape[:2] == world.theory.window.size:
            self._state = first_state(world, grid)
        else:
            state, level = world.begin(grid, world.setting(grid)), Level(grid, world.catalogue)
            self._state = self._placed(state, level)
        self.openings = (*self.openings[1 - MOST_STARTS :], self._state)
        if self._student:
            self._student.begin(self._state)

    def _placed(self, state: State, level: Level, **changes: Any) -> State:
        window = self._world.theory.window if level.is_map else None
        sprites = self._world.reader.sprites
        return replace(state, level=level, sprites=sprites, window=window, **changes)

    def _action(self, state: State, action: AnyAction) -> Action:
        return on_map(state, self.spec.action(action, state.view_shape))

    def current(self, state: State) -> State:
        """A state as the model now reads it. It may have adopted a sprite since, for example."""
        is_read = state.sprites is self._world.reader.sprites
        if is_read and state.setting is self.state.setting:
            return state
        return read_again(self._world, state)

    def imagine(
        self, state: State, action: AnyAction, rng: np.random.Generator | None = None
    ) -> Outcome:
        """Carry any state through an action by the present theory, changing nothing. With a
        generator, chance is sampled, and otherwise it takes its likeliest course."""
        action = self._action(state, action)
        before = self.current(state)
        if rng is not None and self._world.engine.has_chance:
            after, ending, reward = self._world.imagine(before, action, seed_from(rng))
        else:
            after, ending, reward = self._imagine(before, action).expected
        kind = situation(self._world, self.steering.cast, before, action)
        told = ending, reward / MILLIONTHS, kind, self._record.get(kind, UNTRIED)
        simulate = partial(
            Simulator, self._snapshot(), spec=self.spec, cast=self.steering.cast, record={}
        )
        return Outcome(before, action, self._placed(after, before.level), *told, simulate)

    def _imagine(self, state: State, action: Action) -> _Guess:
        if self._guess and self._guess.before is state and self._guess.action == action:
            return self._guess
        world = self._world
        recalled = Recollection(by_law := world.imagine(state, action))
        if self._recalls:
            recalled = self._memory.recall(world, state, action, by_law)
        self._guess = _Guess(state, action, by_law, recalled)
        return self._guess

    def _snapshot(self) -> ModelWorld:
        """A twin of the world, which later learning leaves alone."""
        if self._twin is None or self._twin.theory is not self._world.theory:
            self._twin = self._world.twin()
        return self._twin

    def simulator(self, state: State | None = None, laws: Sequence[Law] | None = None) -> Simulator:
        """The present laws compiled for search, from the present state or from another. Other
        `laws` may take their place."""
        state, world = self.current(state or self.state), copy.copy(self._snapshot())
        world.theory = replace(self.theory, laws=self.theory.laws if laws is None else tuple(laws))
        state = replace(state, setting=replace(state.setting), past=(), chart=None, unrevealed=None)
        return Simulator(world, state, self.spec, self.steering.cast, dict(self._record))

    def _expect(self, action: AnyAction) -> Expectation:
        return self._imagine(self.state, self._action(self.state, action)).expected

    def predict(self, action: AnyAction) -> Ints:
        """The grid that is expected after a key's number, or a triple (number, x, y)."""
        after = self._expect(action).state
        if self.state.window:
            after = self._placed(after, self.state.level)
        return narrowed(after.view, self._dtype)

    def sample(self, action: AnyAction, rng: np.random.Generator) -> Ints:
        """A next grid, drawn with the probabilities that the laws of chance give."""
        return narrowed(self.imagine(self.state, action, rng).state.view, self._dtype)

    def log_likelihood(self, action: AnyAction, frame: ArrayLike) -> float:
        """The natural logarithm of the probability that `frame` is the next grid. It is finite,
        since the model allows for being wrong as often as it has been in like steps."""
        state, world, grid = self.state, self._world, self._checked(frame, self.state.view_shape)
        guess = self._imagine(state, self._action(state, action))
        expected, by_chance = guess.expected.state, 0.0
        if world.engine.has_chance and guess.expected is guess.by_law:
            real = self.recognise(state, action, grid)
            expected, by_chance = world.closest(
                state, guess.action, (real.unrevealed or real).board
            )
        met = situation(world, self.steering.cast, state, guess.action)
        view, values = self._placed(expected, state.level).view, world.catalogue.values
        doubt = self._reliability.doubt(self._record.get(met, UNTRIED))
        return by_chance + log_closeness(values(view), values(grid), doubt)

    def predict_ending(self, action: AnyAction) -> Ending:
        """Whether the action is expected to win or lose the level."""
        return self._expect(action).ending

    def predict_reward(self, action: AnyAction) -> float:
        """What the action is expected to earn."""
        return self._expect(action).reward / MILLIONTHS

    def _separated(self, guess: _Guess, grid: Ints | None) -> tuple[dict[Any, int], Ints]:
        """The readings of the bars that a step's grid shows, and that grid with them unspent."""
        state = guess.by_law.state
        if grid is None or np.array_equal(state.grid, grid):
            return state.readings, state.board
        return read_bars(guess.before, grid, guess.before.level.first)

    def _recognised(self, guess: _Guess, readings: dict[Any, int], board: Ints) -> State:
        (state, action, by_law, _), world = guess, self._world
        after = world.after(state, action, board, world.read(state, action, by_law.state, board)[1])
        return self._placed(after, state.level, readings=readings)

    def recognise(self, state: State, action: AnyAction, frame: ArrayLike) -> State:
        """The state that `frame` shows if the action led there from `state`, changing nothing."""
        step = RealStep(self._action(state, action), self._checked(frame, state.view_shape))
        stitch = Stitch(self._world, state := self.current(state), step)
        guess = self._imagine(state, step.action)
        return stitch.finish(self._recognised(guess, *self._separated(guess, stitch.step.board)))

    def follow(self, action: AnyAction, frame: ArrayLike) -> None:
        """Follow the world to its next grid, and leave the theory alone."""
        self._arrive(self.recognise(self.state, action, frame))
        self._has_missed_steps = True

    def _arrive(self, state: State) -> None:
        self._state = state
        if state.unrevealed:
            self.openings = (*self.openings[:-1], opening_of(self._world, state))

    def review(self, action: AnyAction, frame: ArrayLike) -> None:
        """Follow a step that the theory has already learned from, and note whether it predicts
        that step. A model that starts from a saved theory regains its confidence in this way."""
        before = self.state
        self.follow(action, frame)
        guess = self._imagine(before, self._action(before, action))
        self._note(guess, before, self.state.unrevealed or self.state)

    def _note(self, guess: _Guess, before: State, after: State, was_lucky: bool = False) -> None:
        """Take in what a step shows besides laws: what moves, and how far the laws are trusted."""
        key, things = guess.action.key, (before.reading.board.things, after.reading.board.things)
        self.keys = tuple(sorted({*self.keys, key} - {CLICK}))
        catalogue, theory = self._world.catalogue, self._world.theory
        self.steering = self.steering.after(catalogue, theory, things[0], key, things[1])
        met = situation(self._world, self.steering.cast, before, guess.action)
        was_allowed = was_lucky or np.array_equal(guess.expected.state.grid, after.grid)
        self._reliability = self._reliability.after(self._record.get(met, UNTRIED), was_allowed)
        was_lawful = was_lucky or np.array_equal(guess.by_law.state.board, after.board)
        note_step(self._record, met, was_lawful)

    def learn(self, action: AnyAction, frame: ArrayLike, reward: float = 0.0) -> None:
        """Follow the world to its next grid, and revise the theory if it expected another, or
        another reward."""
        self.learn_ending(action, Ending.NONE, as_grid(frame), reward)

    def learn_ending(
        self, action: AnyAction, ending: Ending, frame: ArrayLike | None = None, reward: float = 0.0
    ) -> None:
        """Learn, in place of `learn`, that the action has won or lost the level, and from the grid
        in which it did if there is one. `reset` with the next board follows."""
        shape = self.state.view_shape
        if not abs(reward) <= LARGEST_REWARD:
            raise ValueError(f"A reward is a number up to a thousand million, not {reward!r}.")
        action, ending = self.spec.action(action, shape), Ending(ending)
        grid = None if frame is None else self._checked(frame, shape)
        step = RealStep(action, grid, ending, round(float(reward) * MILLIONTHS))
        if self._student and self._hindsight:
            if self._has_missed_steps:
                self._student.begin(self.state)
                self._hindsight.begin(self.state.view)
            self._has_missed_steps = False
            if self._hindsight.changes_its_mind(step):
                self._go_over(self._hindsight)
                return
        self._take(step)

    def _go_over(self, hindsight: Hindsight) -> None:
        """Learn from all that has happened again, since grids are now read in another way."""
        self._enter(self.theory.channels, hindsight)
        for event in hindsight.events:
            if isinstance(event, RealStep):
                self._take(event)
            else:
                self._begin(event)

    def _take(self, step: RealStep) -> None:
        """Learn from a step as the world gave it."""
        step, world = step._replace(action=on_map(self.state, step.action)), self._world
        stitch = Stitch(world, self.state, step)
        if self._student and (window := stitch.revised_window()) != world.theory.window:
            world.theory = replace(world.theory, window=window)
            self.theory = replace(self.theory, window=window)
        self._see(stitch.step)
        learned = self.state
        self._arrive(state := stitch.finish(learned))
        if self._student and (state.unrevealed or state.moment != learned.moment):
            self._student.begin(state)

    def _see(self, experience: RealStep) -> None:
        state, world, action = self.state, self._world, experience.action
        guess, self._guess = self._imagine(state, action), None
        readings, board = self._separated(guess, experience.board)
        if experience.board is not None:
            self._memory.judge(guess.recalled, state, board)
        if not self._student:
            self._state = self._recognised(guess, readings, board)
            return
        earlier, by_law = world.theory, guess.by_law
        if experience.board is not None:
            experience = experience._replace(board=board)
        before, after = self._student.learn(state, by_law.state, experience)
        if experience.board is not None:
            world.theory = self._bars.learn(world.theory, state, action, readings, board)
        self._state = self._placed(after, state.level, readings=readings, counts=self._bars.counts)
        self._note(guess, before, self._state, self._student.was_lucky)
        past = before.past[-1:] if action.key in world.theory.undo else ()
        memo = Memo(
            self._placed(before, state.level, past=past),
            action,
            board,
            experience.ending,
            experience.reward,
        )
        # A loss may be the budget's, which a board's fingerprint leaves out.
        is_timed = experience.ending == Ending.LOSE and state.readings
        if self._recalls and not (is_timed or self._student.was_lucky):
            self._memory.add(memo, memo.agrees(by_law))
        if world.theory is not earlier or guess.expected is not by_law or not memo.agrees(by_law):
            exceptions = (
                Exceptions(self._memory, world.twin()) if self._recalls else self._prior.exceptions
            )
            self.theory = self._named(replace(world.theory, exceptions=exceptions))

    def frozen(self) -> "SymbolicWorldModel":
        """A copy whose `learn` follows the world's state and leaves the theory alone."""
        twin = copy.copy(self)
        twin._is_frozen, twin._student, twin._hindsight, twin._guess = True, None, None, None
        twin._record = dict(self._record)
        if self._has_world:
            twin._world, twin._memory = self._world.twin(), self._memory.copy()
            twin._take_own_setting()
        return twin

    def _take_own_setting(self) -> None:
        if (state := self._state) is not None:
            own = replace(state.setting) if state.window else self._world.setting(state.level.first)
            self._state = replace(state, setting=own)

    def __deepcopy__(self, memo: dict[int, Any]) -> "SymbolicWorldModel":
        if self._is_frozen:
            return self.frozen()
        twin = memo[id(self)] = copy.copy(self)
        if self._has_world:
            # States are shared among copies, so the numbers that they hold have to be too.
            memo |= {id(part): part for part in (self._world.catalogue, self._world.cutter)}
        vars(twin).update(copy.deepcopy(vars(self) | {"_guess": None, "_twin": None}, memo))
        twin._take_own_setting()
        return twin

    def about(self, x: int, y: int) -> Theory:
        """The part of the theory that speaks of whatever lies at a pixel."""
        _, x, y = self._action(self.state, (self.spec.click, x, y))
        return about(self.theory, self.state, x, y)

    def laws_at(self, x: int, y: int) -> list[str]:
        """The lines of the laws, or of the gauge, that speak of whatever lies at a pixel."""
        part, written = self.about(x, y), replace(self.theory, exceptions=()).to_dict()["laws"]
        pairs = zip(self.theory.laws, written, strict=True)
        return [line for law, line in pairs if law in part.laws] + part.to_dict()["gauges"]
