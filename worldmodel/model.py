"""The symbolic world model: it predicts each frame, then learns from it."""

import copy
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from numpy.typing import ArrayLike

from . import forward
from .familiarity import Familiarity, Kind, kind_of
from .frames import CLICK, Action, Frame, as_action, as_frame
from .language import terms
from .language.conditions import Condition, Relation
from .language.laws import Law, select
from .learning.learner import Ingredients, Learner
from .perception import columns as c
from .state import State
from .table import tabulate
from .theory import Theory
from .transition import perceive


@dataclass(frozen=True, eq=False)
class Outcome:
    """An imagined step."""

    before: State
    action: Action
    _step: forward.Step
    _familiarity: Familiarity

    @property
    def state(self) -> State:
        """The state that the theory expects."""
        return self._step.state

    @property
    def laws(self) -> list[Law]:
        """The laws that fired."""
        return [firing.law for firing in (*self._step.moving, *self._step.painting)]

    @cached_property
    def kind(self) -> Kind:
        """What the action meets. Steps of one kind are expected to go alike."""
        mover = int(self._step.moving[-1].rows[0]) if self._step.moving else 0
        return kind_of(self.before, self.action, mover)

    @property
    def known(self) -> bool:
        """False where the theory is guessing: it was not right on the last step of this kind."""
        return self._familiarity.knows(self.before, self.action, self.kind)


class SymbolicWorldModel:
    """Learns an unknown game's laws online, from single experiences and with no gradients.

    It starts from `theory`, or from nothing. Keyword arguments switch `Ingredients` off.
    """

    def __init__(self, theory: Theory | None = None, **ingredients: bool) -> None:
        self.theory = Theory() if theory is None else theory
        self.misses: Counter[str] = Counter()
        """How often each part of the theory has stood in the way of a right prediction."""
        self._ingredients = Ingredients(**ingredients)
        self._learner: Learner | None = Learner(self.theory, self._ingredients)
        self._familiarity = Familiarity()
        self._state: State | None = None
        self._guess: Outcome | None = None

    @property
    def state(self) -> State:
        """The present state, which `imagine` can start from."""
        if self._state is None:
            raise RuntimeError("The model has seen no board yet. Call reset(frame) first.")
        return self._state

    def reset(self, frame: ArrayLike) -> None:
        """Begin a new board: the start, a RESET or the next level. The theory is kept."""
        self._state = State.begin(as_frame(frame))

    def imagine(self, state: State, action: Sequence[int]) -> Outcome:
        """Carry any state through an action by the present theory, changing nothing."""
        action = as_action(action)
        return Outcome(state, action, forward.step(self.theory, state, action), self._familiarity)

    def _expect(self, action: Action) -> Outcome:
        guess = self._guess
        if guess is None or guess.before is not self.state or guess.action != action:
            guess = self._guess = self.imagine(self.state, action)
        return guess

    def predict(self, action: Sequence[int]) -> Frame:
        """The (64, 64) frame that is expected after (ARC action number, x, y)."""
        return self._expect(as_action(action)).state.frame.copy()

    def recognise(self, state: State, action: Sequence[int], frame: ArrayLike) -> State:
        """The state that `frame` shows if the action led there from `state`, changing nothing."""
        action = as_action(action)
        seen = perceive(state, action, as_frame(frame), self._ingredients.tracking)
        _, counts = forward.run_gauges(self.theory, state, action, seen.changed)
        return state.after(action, seen.moves, seen.scene, seen.readings, counts)

    def follow(self, action: Sequence[int], frame: ArrayLike) -> None:
        """Follow the game to its next frame, and leave the theory alone."""
        self._state = self.recognise(self.state, action, frame)

    def learn(self, action: Sequence[int], frame: ArrayLike) -> None:
        """Follow the game to its next frame, and revise the theory if it expected another."""
        if self._learner is None:
            self.follow(action, frame)
            return
        state, action = self.state, as_action(action)
        seen = perceive(state, action, as_frame(frame), self._ingredients.tracking)
        guess = self._expect(action)
        right = guess.state.scene.digest == seen.scene.digest
        self._familiarity.note(state, action, guess.kind, right)
        self.misses.update({str(k): n for k, n in self._learner.observe(seen).items()})
        self.theory, counts = self._learner.theory, self._learner.gauging.counts
        self._state = state.after(action, seen.moves, seen.scene, seen.readings, counts)

    def frozen(self) -> "SymbolicWorldModel":
        """A copy whose `learn` follows the game's state and leaves the theory alone."""
        twin = copy.copy(self)
        twin._learner, twin.misses = None, self.misses.copy()
        return twin

    def laws_at(self, x: int, y: int) -> list[str]:
        """The laws that speak of whatever lies at a pixel."""
        state = self.state
        bars = (gauge for gauge in self.theory.gauges if gauge.bar.covers(x, y))
        if shown := [str(g) for g in bars if forward.reading_of(state, g.bar) is not None]:
            return shown
        table = tabulate(state, as_action((CLICK, x, y)), state.scene)
        rows = select([Condition(terms.clicked(), Relation.IS.value, 1)], table, table.rows_of(0))
        rows = rows[(table.own(c.COLOURS, rows) >> state.board[y, x] & 1) > 0]
        laws = (law for law in self.theory.laws if law.identity and not law.memorised)
        return [str(law) for law in laws if len(select(law.identity, table, rows))]
