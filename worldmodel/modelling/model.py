"""The symbolic world model: it predicts each grid, and then learns from it."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ..cells import as_grid, check_channels, narrowed
from ..grids import MILLIONTHS, Action, AnyAction, Ending, Frame, GridSpec, Ints
from ..language.laws import Law
from ..learning.sifting import Excuses
from ..running.dice import seed_from
from ..simulating.simulator import Simulator
from ..text.templates import SHIPPED, read_templates
from ..theories.theory import Theory
from ..worlds.confidence import UNTRIED, situation
from ..worlds.state import State
from ..worlds.world import Expectation
from .hindsight import Hindsight
from .mapping import on_map, with_window
from .outcome import Outcome
from .reasoner import MOST_STARTS, NO_BOARD, Faculties, Reasoner, with_names_of
from .steering import Steering
from .student import RealStep
from .subjects import about

LARGEST_REWARD = 1e9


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
        self._prior = Theory(names=self.spec.names) if theory is None else theory
        self.starts: tuple[Ints, ...] = ()
        """The first grids of the latest boards, in the world's own form."""
        known = () if templates is None else read_templates(templates)
        self._faculties, self._maps = Faculties(known, Excuses(chance, counts), exceptions), maps
        self._reasoner: Reasoner | None = None
        self._hindsight: Hindsight | None = None
        self._is_frozen = False
        self._has_missed_steps = False
        """Whether the model has followed the present board without learning."""
        self._dtype: DTypeLike = np.uint8

    @property
    def _mind(self) -> Reasoner:
        if self._reasoner is None:
            raise RuntimeError(NO_BOARD)
        return self._reasoner

    @property
    def theory(self) -> Theory:
        """All that the model knows of its world."""
        return self._reasoner.theory if self._reasoner else self._prior

    @property
    def state(self) -> State:
        """The present state, which `imagine` can start from."""
        return self._mind.present

    @property
    def keys(self) -> tuple[int, ...]:
        """The keys that the model has learned from, in order."""
        return self._reasoner.keys if self._reasoner else ()

    @property
    def openings(self) -> tuple[State, ...]:
        """The first states of the latest boards. A map shows all that has since been seen."""
        return self._reasoner.openings if self._reasoner else ()

    @property
    def steering(self) -> Steering:
        """Which kinds of thing have moved, and which the keys steer."""
        return self._reasoner.steering if self._reasoner else Steering()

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
        if labels == self.theory.labels:
            return
        if self._reasoner:
            self._reasoner.theory = replace(self.theory, labels=labels)
        else:
            self._prior = replace(self._prior, labels=labels)

    def _enter(self, channels: int, hindsight: Hindsight) -> None:
        """Begin again from the prior, with one way of reading grids. Cells keep their values."""
        cells = self._reasoner.world.catalogue.cells if self._reasoner else []
        theory = replace(self._prior, channels=channels, is_layered=hindsight.is_layered)
        if hindsight.is_stacked:
            theory = replace(theory, stack=theory.stack or ())
        theory = with_names_of(self.theory, theory)
        if hindsight.window:
            theory = with_window(theory, hindsight.window)
        reasoner = Reasoner(theory, self._faculties, cells)
        self._reasoner = reasoner.frozen() if self._is_frozen else reasoner

    def _checked(self, frame: ArrayLike, shape: tuple[int, ...] | None = None) -> Ints:
        grid = as_grid(frame, shape)
        channels, known = grid.shape[2] if grid.ndim == 3 else 0, self.theory.channels
        if known or self.theory.laws or self._reasoner:
            check_channels(grid, known)
        if not self._reasoner:
            hindsight = Hindsight(self.theory, channels, self._maps)
            self._hindsight = None if self._is_frozen else hindsight
            self._enter(channels, hindsight)
        self._dtype = grid.dtype
        return grid.astype(np.int32, order="C")

    def read(self, grid: ArrayLike) -> Frame:
        """A world's own grid as a frame: (height, width) values, one for each distinct cell."""
        grid = self._checked(grid)
        return self._mind.world.catalogue.values(grid).astype(np.uint16)

    def write(self, frame: Frame) -> Ints:
        """A frame as the world's own grid, which is what every other method takes."""
        grid = self._reasoner.world.catalogue.grid(frame) if self._reasoner else frame
        return narrowed(grid, self._dtype)

    def reset(self, frame: ArrayLike) -> None:
        """Begin a new board: the start, a restart or the next level. The theory is kept."""
        grid = self._checked(frame)
        if not any(np.array_equal(grid, start) for start in reversed(self.starts)):
            self.starts = (*self.starts[1 - MOST_STARTS :], narrowed(grid, self._dtype))
            self.starts[-1].flags.writeable = False
        self._mind.begin(grid)
        self._has_missed_steps = False
        if self._hindsight:
            self._hindsight.begin(grid)

    def _action(self, state: State, action: AnyAction) -> Action:
        return on_map(state, self.spec.action(action, state.view_shape))

    def current(self, state: State) -> State:
        """A state as the model now reads it. It may have adopted a sprite since, for example."""
        return self._mind.current(state)

    def imagine(
        self, state: State, action: AnyAction, rng: np.random.Generator | None = None
    ) -> Outcome:
        """Carry any state through an action by the present theory, changing nothing. With a
        generator, chance is sampled, and otherwise it takes its likeliest course."""
        mind, action = self._mind, self._action(state, action)
        before, cast = mind.current(state), mind.steering.cast
        if rng is not None and mind.world.engine.has_chance:
            after, ending, reward = mind.world.imagine(before, action, seed_from(rng))
        else:
            after, ending, reward = mind.expect(before, action)
        kind = situation(mind.world, cast, before, action)
        told = ending, reward / MILLIONTHS, kind, mind.record.get(kind, UNTRIED)
        simulate = partial(Simulator, mind.snapshot(), spec=self.spec, cast=cast, record={})
        return Outcome(before, action, mind.placed(after, before.level), *told, simulate)

    def simulator(self, state: State | None = None, laws: Sequence[Law] | None = None) -> Simulator:
        """The present laws compiled for search, from the present state or from another. Other
        `laws` may take their place."""
        state, world = self.current(state or self.state), copy.copy(self._mind.snapshot())
        world.theory = replace(self.theory, laws=self.theory.laws if laws is None else tuple(laws))
        state = replace(state, setting=replace(state.setting), past=(), chart=None, unrevealed=None)
        return Simulator(world, state, self.spec, self.steering.cast, dict(self._mind.record))

    def _expect(self, action: AnyAction) -> Expectation:
        return self._mind.expect(self.state, self._action(self.state, action))

    def predict(self, action: AnyAction) -> Ints:
        """The grid that is expected after a key's number, or a triple (number, x, y)."""
        after = self._expect(action).state
        if self.state.window:
            after = self._mind.placed(after, self.state.level)
        return narrowed(after.view, self._dtype)

    def sample(self, action: AnyAction, rng: np.random.Generator) -> Ints:
        """A next grid, drawn with the probabilities that the laws of chance give."""
        return narrowed(self.imagine(self.state, action, rng).state.view, self._dtype)

    def log_likelihood(self, action: AnyAction, frame: ArrayLike) -> float:
        """The natural logarithm of the probability that `frame` is the next grid. It is finite,
        since the model allows for being wrong as often as it has been in like steps."""
        grid = self._checked(frame, self.state.view_shape)
        return self._mind.log_likelihood(self._action(self.state, action), grid)

    def predict_ending(self, action: AnyAction) -> Ending:
        """Whether the action is expected to win or lose the level."""
        return self._expect(action).ending

    def predict_reward(self, action: AnyAction) -> float:
        """What the action is expected to earn."""
        return self._expect(action).reward / MILLIONTHS

    def recognise(self, state: State, action: AnyAction, frame: ArrayLike) -> State:
        """The state that `frame` shows if the action led there from `state`, changing nothing."""
        action = self._action(state, action)
        return self._mind.recognise(state, action, self._checked(frame, state.view_shape))

    def follow(self, action: AnyAction, frame: ArrayLike) -> None:
        """Follow the world to its next grid, and leave the theory alone."""
        action = self._action(self.state, action)
        self._mind.follow(action, self._checked(frame, self.state.view_shape))
        self._has_missed_steps = True

    def review(self, action: AnyAction, frame: ArrayLike) -> None:
        """Follow a step that the theory has already learned from, and note whether it predicts
        that step. A model that starts from a saved theory regains its confidence in this way."""
        action = self._action(self.state, action)
        self._mind.review(action, self._checked(frame, self.state.view_shape))
        self._has_missed_steps = True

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
        if (student := self._mind.student) and self._hindsight:
            if self._has_missed_steps:
                student.begin(self.state)
                self._hindsight.begin(self.state.view)
            self._has_missed_steps = False
            if self._hindsight.changes_its_mind(step):
                self._go_over(self._hindsight)
                return
        self._mind.learn(step)

    def _go_over(self, hindsight: Hindsight) -> None:
        """Learn from all that has happened again, since grids are now read in another way."""
        self._enter(self.theory.channels, hindsight)
        for event in hindsight.events:
            if isinstance(event, RealStep):
                self._mind.learn(event)
            else:
                self._mind.begin(event)

    def frozen(self) -> "SymbolicWorldModel":
        """A copy whose `learn` follows the world's state and leaves the theory alone."""
        twin = copy.copy(self)
        twin._is_frozen, twin._hindsight = True, None
        twin._reasoner = self._reasoner.frozen() if self._reasoner else None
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
