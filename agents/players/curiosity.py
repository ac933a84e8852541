"""What an imagined step would teach, from the circumstances that a level has really shown."""

from collections import Counter, defaultdict, deque
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ...worldmodel import Ending
from ...worldmodel.goals import Form, GoalFact, Layout
from ...worldmodel.goals.distances import is_fresh
from ...worldmodel.goals.features import NO_WAY, Features
from ...worldmodel.goals.measures import holding
from ...worldmodel.grids import CLICK, Action, Frame, Ints
from .imagination import ImaginedStep
from .salience import HANDS, Salience
from .settings import SETTINGS


class Lesson(NamedTuple):
    """A real step, as the planner has seen it."""

    here: Features
    action: Action
    situation: tuple[GoalFact, ...]
    after: Features
    ending: Ending
    facts: frozenset[GoalFact]
    """The facts that hold after the step."""
    surprised: bool
    animated: bool


@dataclass
class Circumstances:
    """The circumstances in which one situation has been met on this level."""

    stages: set[Hashable] = field(default_factory=set)
    contexts: set[int] = field(default_factory=set)
    places: set[Hashable] = field(default_factory=set)
    histories: set[Hashable] = field(default_factory=set)
    exposure: float = 0.0
    """The count of contexts, in which those that led to something new weigh less."""
    idle: int = 0
    """The tries that have left the board as it was."""


class Curiosity:
    """Scores novelty: a situation is worth meeting once, and less in each new circumstance."""

    def __init__(self) -> None:
        self.salience, self._won = Salience(), False
        self._firsts, self._surprises = Counter[GoalFact](), Counter[GoalFact]()
        """How often a situation has been met in a new place, and a click there mispredicted."""
        self._met = defaultdict[GoalFact, Circumstances](Circumstances)

    def begin_level(self, layout: Layout, first: Features) -> None:
        """Forget the circumstances, and keep how each situation has turned out."""
        met = [fact for fact, circumstances in self._met.items() if circumstances.places]
        self.salience.leave_level([] if self._won else met)
        self._met.clear()
        self._won, self._clicked, self._tasks = False, set[Action](), set[GoalFact]()
        self._history = deque[Hashable](maxlen=SETTINGS.last_events)
        """The latest events. Their order may matter, and leave no trace."""
        self._again: tuple[int, int, Action] | None = None
        """The repetition of a step that has moved a display on, or drawn something unforeseen."""
        self._taken: set[tuple[int, int, Action]] = set()
        self._boards, self._contexts, self._palettes = set[int](), set[int](), set[int]()
        self._cells: set[Hashable] = set()
        self.take_up(layout, first)
        self._achieve(holding(layout, first, 0))

    def take_up(self, layout: Layout, here: Features) -> None:
        """Go on in a new layout, from a state that has been seen."""
        self._layout = layout
        self.salience.take_up(layout)
        self._boards.add(here.key)
        self._contexts.add(here.context)
        self._palettes.add(here.palette)
        self._seen = np.where(layout.mask, _bits(here.board), -1)
        """For each pixel, the colours that it has had."""

    def is_idle(self, fact: GoalFact) -> bool:
        """Whether a situation has been met on this level, and has never changed the board."""
        return bool(self._met[fact].places) and not self.salience.record(fact).effects

    def newness(self, here: Features, action: Action, edge: ImaginedStep) -> int:
        """2 if a step meets its situation in a new place, 1 if after other events, and else 0."""
        met = self._met[edge.situation[0]]
        _, place, history = self._circumstances(here, action, edge.target.features)
        return 2 if place not in met.places else history not in met.histories

    def _circumstances(
        self, here: Features, action: Action, after: Features
    ) -> tuple[Hashable, Hashable, tuple[Hashable, ...]]:
        """A step's stage, place and history."""
        place, spot = (action, action) if action.key == CLICK else (here.pose, after.touched)
        stage: Hashable = here.held
        if here.facing == NO_WAY:
            stage = here.palette, len(self._tasks)
        elif here.facing in self._layout.steering.guessed_ways:
            stage = here.held, here.facing
        return stage, (place, action), (*self._history, spot)

    def learn(self, step: Lesson) -> None:
        """Count a real step."""
        here, action, situation, after, ending, facts, surprised, animated = step
        stage, place, history = self._circumstances(here, action, after)
        fruitful = after.context not in self._contexts and after.context != here.context
        walks, idle = situation[0].form is Form.ENTER, here.key == after.key
        shown = fruitful or (animated and not walks)
        self.salience.learn(situation, shown or not idle, shown or surprised, ending)
        for fact in situation:
            met = self._met[fact]
            met.exposure += (here.context not in met.contexts) * (
                SETTINGS.fruitful_weight if fruitful else 1
            )
            self._firsts[fact] += place not in met.places
            self._surprises[fact] += place not in met.places and surprised and action.key == CLICK
            met.idle += idle
            met.stages.add(stage)
            met.contexts.add(here.context)
            met.places.add(place)
            met.histories.add(history)
        events = [
            f for f in situation if f.colour >= 0 and self.salience.rarity(f) >= SETTINGS.eventful
        ]
        if events and not (walks and idle):
            self._history.append((events[0], history[-1]))
        self._won = ending == Ending.WIN
        self._achieve(facts)
        fresh = surprised and here.pose == after.pose and is_fresh(after.board, self._seen)
        progress = not walks and (fresh or (fruitful and idle))
        self._again = (after.key, after.context, action) if progress else None
        if walks and not fruitful:
            self._met[situation[0]].stages.add(self._circumstances(after, action, after)[0])
        self._remember(here, action, after)

    def _remember(self, here: Features, action: Action, after: Features) -> None:
        self._taken.add((here.key, here.context, action))
        self._clicked.add(action)
        self._seen |= _bits(after.board)
        for features in (here, after):
            self._boards.add(features.key)
            self._contexts.add(features.context)
            self._palettes.add(features.palette)
            self._cells.update([features.avatar, (features.pose, features.context)])

    def _achieve(self, facts: frozenset[GoalFact]) -> None:
        """Note what holds of the board. A task that is done for the first time opens a stage."""
        self._tasks |= {fact for fact in facts if fact.form in (Form.FILLED, Form.VISITED)}

    def question(
        self, here: Features, action: Action, edge: ImaginedStep
    ) -> tuple[float, GoalFact]:
        """The least known of what an action meets, and the worth of meeting it."""
        best, asked = 0.0, edge.situation[0]
        stage, place, history = self._circumstances(here, action, edge.target.features)
        for fact in edge.situation:
            if (salience := self.salience.weight(fact)) <= best:
                continue
            met, record = self._met[fact], self.salience.record(fact)
            if not met.places:
                novelty = SETTINGS.new_level if record.tries else 1.0
            elif fact.form is Form.PRESS and here.avatar[2]:
                continue
            else:
                novelty = (stage not in met.stages) * SETTINGS.new_stage / len(met.stages)
                new_context = here.context not in met.contexts
                novelty += new_context * SETTINGS.new_context / max(met.exposure, 1)
                if place not in met.places:
                    odd = (
                        SETTINGS.surprising_place * self._surprises[fact] / (1 + self._firsts[fact])
                    )
                    novelty += max(SETTINGS.new_place / len(met.places) ** 0.5, odd)
                if history not in met.histories and (fact.form is not Form.ENTER or record.effects):
                    novelty += SETTINGS.new_history / len(met.histories) ** 0.25
            if salience * novelty > best:
                best, asked = salience * novelty, fact
        return best, asked

    def worth(self, here: Features, action: Action, edge: ImaginedStep, promise: float) -> float:
        """What a step would teach. `promise` is how often its like has led anywhere."""
        worth, after = self.question(here, action, edge)[0], edge.target.features
        if (step := (here.key, here.context, action)) in self._taken:
            return min(worth, SETTINGS.new_history)
        doubt = (1 - edge.confidence) * promise
        if action.key == CLICK:
            button = SETTINGS.button * doubt * (action not in self._clicked)
            unmet = edge.situation[-1].form is Form.CLICK_MOVER and worth > SETTINGS.eventful
            worth = max(worth * (1.0 if unmet else min(promise, 1) ** 0.5), button)
        worth += SETTINGS.doubt * doubt + SETTINGS.repeat * (step == self._again)
        if after.key == here.key and not edge.real:
            worth += self._anomaly(here, edge.situation[0])
            if here.facing != NO_WAY:
                faced = (fact for fact in edge.situation if fact.form in HANDS)
                worth += SETTINGS.anomaly * any(map(self.salience.is_like_effective, faced))
        if after.key not in self._boards:
            worth += self._news(here, after, edge.confidence)
        return worth

    def _anomaly(self, here: Features, fact: GoalFact) -> float:
        """The worth of an arrow that is expected to do nothing, where its like has mostly moved
        the avatar, or where the theory has lost sight of the avatar."""
        if fact.form is not Form.ENTER:
            return 0.0
        record = self.salience.record(fact)
        usual = record.effects / (1 + record.tries) if here.avatar[2] else 1.0
        return SETTINGS.anomaly * usual**4 / (1 + self._met[fact].idle) ** 2

    def _news(self, here: Features, after: Features, confidence: float) -> float:
        """The worth of a board that has not been seen. A mere guess at a new thing earns little."""
        stage = (after.palette not in self._palettes) * SETTINGS.new_stage / len(self._palettes)
        context = (after.context not in self._contexts) * SETTINGS.new_context / len(self._contexts)
        board = SETTINGS.new_board * (1 + ((after.pose, after.context) not in self._cells))
        cell = SETTINGS.new_cell * (after.avatar not in self._cells)
        pixel = SETTINGS.new_pixel * (here.pose == after.pose and is_fresh(after.board, self._seen))
        return board + cell + pixel * confidence + (stage + context) * confidence**2


def _bits(board: Frame) -> Ints:
    return np.int64(1) << (board & 63)
