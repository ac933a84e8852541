"""What an imagined step would teach, from counts of the situations that have really been met."""

from collections import Counter, defaultdict, deque
from collections.abc import Hashable

import numpy as np

from ...worldmodel import Ending
from ...worldmodel.goals import Chart, Fact, Form
from ...worldmodel.goals.distances import is_fresh
from ...worldmodel.goals.measures import holding
from ...worldmodel.goals.sites import COLOUR
from ...worldmodel.goals.survey import Survey
from ...worldmodel.grids import CLICK, Action, Frame, Ints
from .imagination import Edge
from .settings import SETTINGS

SALIENCE = {
    Form.ENTER: 1.0,
    Form.PUSH: 0.7,
    Form.PRESS: 1.0,
    Form.PRESS_ON: 0.7,
    Form.PRESS_BY: 0.4,
    Form.PRESS_AT: 1.0,
    Form.CLICK: 1.0,
    Form.CLICK_BY: 0.3,
}
"""How likely each form of situation is to matter, with a rare colour."""
COMMON, COMMON_CLICK = 0.03, 0.2
"""The same with the ground or the edge."""
STAGE, CONTEXT, PLACE, STORY = range(4)
EVENTFUL = 0.5
"""A situation of this much salience is an event."""
LAST_EVENTS = 2


class Curiosity:
    """A situation is worth meeting once, and again in new circumstances, less so each time."""

    def __init__(self) -> None:
        self._tries: Counter[Fact] = Counter()
        self._losses: Counter[Fact] = Counter()
        self._effects: Counter[Fact] = Counter()
        self._wins: set[Fact] = set()
        self._firsts, self._surprises = Counter[Fact](), Counter[Fact]()
        """How often a situation has been met in a new place, and a click there mispredicted."""
        self._fruitless = Counter[Fact]()
        """The levels on which it was met, and that were left with no win."""
        self._met: defaultdict[Fact, tuple[set[Hashable], ...]] = defaultdict(tuple)
        self._won = False

    def begin_level(self, chart: Chart, first: Survey) -> None:
        """Forget the circumstances, and keep how each situation has turned out."""
        self._fruitless.update(f for f, met in self._met.items() if met[PLACE] and not self._won)
        self._chart, self._won = chart, False
        self._met = defaultdict(lambda: (set(), set(), set(), set()))
        self._story = deque[Hashable](maxlen=LAST_EVENTS)
        """The latest events. Their order may matter, and leave no trace."""
        self._anomalies: Counter[Fact] = Counter()
        self._again: tuple[int, int, Action] | None = None
        """The repetition of a step that has moved a display on, or drawn something unforeseen."""
        self._wear: defaultdict[Fact, float] = defaultdict(float)
        self._taken: set[tuple[int, int, Action]] = set()
        self._boards, self._contexts, self._palettes = {first.key}, {first.context}, {first.palette}
        self._clicked = set[Action]()
        self._seen = np.where(chart.mask, _bits(first.board), -1)
        """For each pixel, the colours that it has had."""
        self._cells: set[Hashable] = set()
        self._facts: set[Fact] = set()
        self._salience: dict[Fact, float] = {}
        self._achieve(holding(chart, first, 0))

    def tried(self, form: Form) -> list[Fact]:
        """The situations of one form that have been met."""
        return [fact for fact in self._tries if fact.form is form]

    def has_mattered(self, fact: Fact) -> bool:
        """Whether a situation has ever changed the board, or won."""
        return bool(self._effects[fact]) or fact in self._wins

    def is_idle(self, fact: Fact) -> bool:
        """Whether a situation has been met on this level, and has never changed the board."""
        return bool(self._met[fact][PLACE]) and not self._effects[fact]

    def newness(self, here: Survey, action: Action, edge: Edge) -> int:
        """2 if a step meets its situation in a new place, 1 if after other events, and else 0."""
        met = self._met[edge.situation[0]]
        *_, place, story = self._circumstances(here, action, edge.target.survey)
        return 2 if place not in met[PLACE] else story not in met[STORY]

    @property
    def is_tantalised(self) -> bool:
        """Whether the board has a rare colour that the pilot has never met."""
        chart = self._chart
        unmet = set(chart.sites[:, COLOUR].tolist()) - {fact.colour for fact in self._tries}
        return bool(chart.steered and unmet - chart.steered)

    def _circumstances(self, here: Survey, action: Action, after: Survey) -> tuple[Hashable, ...]:
        place, spot = (action, action) if action.key == CLICK else (here.pose, after.touched)
        stage = here.palette, len(self._facts)
        return stage, here.context, (place, action), (*self._story, spot)

    def learn(
        self,
        here: Survey,
        action: Action,
        situation: tuple[Fact, ...],
        after: Survey,
        ending: Ending,
        facts: frozenset[Fact],
        surprised: bool,
        animated: bool,
    ) -> None:
        """Count a real step, after which these facts hold."""
        self._taken.add((here.key, here.context, action))
        self._clicked.add(action)
        circumstances = self._circumstances(here, action, after)
        fruitful = after.context not in self._contexts and after.context != here.context
        walks = situation[0].form is Form.ENTER
        for fact in situation:
            if here.context not in self._met[fact][CONTEXT]:
                self._wear[fact] += SETTINGS.fruitful_wear if fruitful else 1
            if circumstances[PLACE] not in self._met[fact][PLACE]:
                self._firsts[fact] += 1
                self._surprises[fact] += surprised and action.key == CLICK
            self._tries[fact] += 1
            self._anomalies[fact] += here.key == after.key
            self._losses[fact] += ending == Ending.LOSE
            self._effects[fact] += here.key != after.key or fruitful or (animated and not walks)
            for met, circumstance in zip(self._met[fact], circumstances, strict=True):
                met.add(circumstance)
        idle = walks and here.key == after.key
        if events := [f for f in situation if f.colour >= 0 and self._rarity(f) >= EVENTFUL > idle]:
            self._story.append((events[0], circumstances[STORY][-1]))
        self._won = ending == Ending.WIN
        self._wins.update(situation[-1:] * self._won)
        self._achieve(facts)
        fresh = surprised and here.pose == after.pose and is_fresh(after.board, self._seen)
        self._seen |= _bits(after.board)
        progress = not walks and (fresh or (fruitful and after.key == here.key))
        self._again = (after.key, after.context, action) if progress else None
        if walks and not fruitful:
            self._met[situation[0]][STAGE].add(self._circumstances(after, action, after)[STAGE])
        for survey in (here, after):
            self._boards.add(survey.key)
            self._contexts.add(survey.context)
            self._palettes.add(survey.palette)
            self._cells.update([survey.pilot, (survey.pose, survey.context)])
        self._salience.clear()

    def _achieve(self, facts: frozenset[Fact]) -> None:
        """Note what holds of the board. A task that is done for the first time opens a stage."""
        self._facts |= {fact for fact in facts if fact.form in (Form.FILLED, Form.VISITED)}

    def _rarity(self, fact: Fact) -> float:
        """How likely a situation is to matter, before anything is known of it."""
        chart, colour, weight = self._chart, fact.colour, SALIENCE[fact.form]
        if fact.form is Form.PRESS or fact in self._wins:
            return weight
        places = len(chart.sites_of(colour)) if colour in chart.colours else 1
        common = COMMON_CLICK if fact.form is Form.CLICK and colour >= 0 else COMMON
        return weight * (common if colour < 0 or not places else min(1.0, 1.6 / places**0.5))

    def _weigh(self, fact: Fact) -> float:
        """How likely a situation is to matter, by its rarity and by what it has done."""
        weight = self._rarity(fact) / (1 + self._fruitless[fact]) ** 2
        if fact.form is not Form.ENTER and fact not in self._wins:
            floor = 0.3 * (fact.form is not Form.PRESS_AT) / (1 + self._fruitless[fact]) ** 2
            weight = (weight + self._effects[fact] * max(weight, floor)) / (1 + self._tries[fact])
        return weight * (1 - self._losses[fact] / (1 + self._tries[fact]))

    def question(self, here: Survey, action: Action, edge: Edge) -> tuple[float, Fact]:
        """The least known of what an action meets, and the worth of meeting it."""
        best, asked = 0.0, edge.situation[0]
        stage, context, place, story = self._circumstances(here, action, edge.target.survey)
        for fact in edge.situation:
            if (salience := self._salience.get(fact)) is None:
                salience = self._salience[fact] = self._weigh(fact)
            if salience <= best:
                continue
            stages, contexts, places, stories = self._met[fact]
            if not places:
                novelty = SETTINGS.new_level if self._tries[fact] else 1.0
            elif fact.form is Form.PRESS and here.pilot[2]:
                continue
            else:
                novelty = (stage not in stages) * SETTINGS.new_stage / len(stages)
                wear = max(self._wear[fact], 1)
                novelty += (context not in contexts) * SETTINGS.new_context / wear
                if place not in places:
                    odd = self._surprises[fact] / (1 + self._firsts[fact])
                    novelty += max(SETTINGS.new_place / len(places) ** 0.5, SETTINGS.oddity * odd)
                if story not in stories and (fact.form is not Form.ENTER or self._effects[fact]):
                    novelty += SETTINGS.new_story / len(stories) ** 0.25
            if salience * novelty > best:
                best, asked = salience * novelty, fact
        return best, asked

    def _anomaly(self, here: Survey, fact: Fact) -> float:
        """The worth of an arrow that is expected to do nothing, where its like has mostly moved
        the pilot, or where the theory has lost sight of the pilot."""
        if fact.form is not Form.ENTER:
            return 0.0
        usual = self._effects[fact] / (1 + self._tries[fact]) if here.pilot[2] else 1.0
        return SETTINGS.anomaly * usual**4 / (1 + self._anomalies[fact]) ** 2

    def worth(self, here: Survey, action: Action, edge: Edge, promise: float) -> float:
        """What a step would teach. `promise` is how often its like has led anywhere."""
        if (here.key, here.context, action) in self._taken:
            return min(self.question(here, action, edge)[0], SETTINGS.new_story)
        worth, after = self.question(here, action, edge)[0], edge.target.survey
        doubt = (1 - edge.confidence) * promise
        if action.key == CLICK:
            button = SETTINGS.button * doubt * (action not in self._clicked)
            worth = max(worth * min(promise, 1) ** 0.5, button)
        worth += SETTINGS.doubt * doubt
        worth += SETTINGS.again * ((here.key, here.context, action) == self._again)
        if after.key == here.key and not edge.real:
            worth += self._anomaly(here, edge.situation[0])
        if after.key not in self._boards:
            worth += self._news(here, after, edge.confidence)
        return worth

    def _news(self, here: Survey, after: Survey, confidence: float) -> float:
        """The worth of a board that has not been seen. A mere guess at a new thing earns little."""
        stage = (after.palette not in self._palettes) * SETTINGS.new_stage / len(self._palettes)
        context = (after.context not in self._contexts) * SETTINGS.new_context / len(self._contexts)
        board = SETTINGS.new_board * (1 + ((after.pose, after.context) not in self._cells))
        cell = SETTINGS.new_cell * (after.pilot not in self._cells)
        fresh = here.pose == after.pose and is_fresh(after.board, self._seen)
        return (
            board
            + cell
            + (stage + context) * confidence**2
            + SETTINGS.new_pixel * fresh * confidence
        )


def _bits(board: Frame) -> Ints:
    return np.int64(1) << (board & 63)
