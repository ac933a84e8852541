"""How likely each situation is to matter, from its rarity and from what it has done in a game."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from ...worldmodel import Ending
from ...worldmodel.goals import Chart, Fact, Form
from ...worldmodel.goals.facts import NONE, channel_of
from ...worldmodel.goals.sites import COLOUR
from ...worldmodel.grids import VALUES

PRIORS = {
    Form.ENTER: 1.0,
    Form.PUSH: 0.7,
    Form.PRESS: 1.0,
    Form.PRESS_ON: 0.7,
    Form.PRESS_BY: 0.4,
    Form.PRESS_AT: 1.0,
    Form.PRESS_LADEN: 0.8,
    Form.PRESS_FREE: 0.8,
    Form.CLICK: 1.0,
    Form.CLICK_BY: 0.3,
}
"""How likely each form of situation is to matter, with a rare colour."""
COMMON, COMMON_CLICK = 0.03, 0.2
"""The same with the ground or the edge."""
PROVEN = 0.3
"""The least for a situation that has an effect, unless a pilot that faces a way meets dozens."""
FEW_TRIES = 4
ALWAYS_ACTING, FAMILIAR = 0.1, 0.1
"""What is left of a situation's salience if its key always acts, or its traits are all known."""


@dataclass
class Record:
    """How often a situation has been met, and what came of it."""

    tries: int = 0
    effects: int = 0
    lessons: int = 0
    """The tries that have brought about something unforeseen or new."""
    losses: int = 0
    won: bool = False
    fruitless: int = 0
    """The levels on which it was met, and that were left with no win."""


_UNMET = Record()


def _is_press_at_thing(fact: Fact) -> bool:
    return Form.PRESS < fact.form < Form.CLICK


class Salience:
    """Belongs to one game."""

    def __init__(self) -> None:
        self.records: dict[Fact, Record] = {}
        self._weights: dict[Fact, float] = {}

    def begin_level(self, chart: Chart, fruitless: Iterable[Fact]) -> None:
        """Go on to a level, from one on which these situations have not led to a win."""
        self._chart = chart
        self._weights.clear()
        for fact in fruitless:
            self.records[fact].fruitless += 1

    def learn(self, situation: tuple[Fact, ...], effect: bool, lesson: bool, end: Ending) -> None:
        """Count a real step."""
        for fact in situation:
            record = self.records.setdefault(fact, Record())
            record.tries, record.effects = record.tries + 1, record.effects + effect
            record.lessons += lesson
            record.losses += end == Ending.LOSE
            record.won |= end == Ending.WIN and fact == situation[-1]
        self._weights.clear()

    def record(self, fact: Fact) -> Record:
        """A situation's record, which is blank if it has not been met."""
        return self.records.get(fact, _UNMET)

    @property
    def is_tantalised(self) -> bool:
        """Whether the board has a rare colour that the pilot has never met."""
        chart = self._chart
        unmet = set(chart.sites[:, COLOUR].tolist()) - {fact.colour for fact in self.records}
        return bool(chart.steered and unmet - chart.steered)

    def rarity(self, fact: Fact) -> float:
        """How likely a situation is to matter, before anything but its wins is known."""
        chart, colour, weight = self._chart, fact.colour, PRIORS[fact.form]
        if fact.form is Form.PRESS or self.record(fact).won:
            return weight
        places = len(chart.sites_of(colour)) if colour in chart.colours else 1
        common = COMMON_CLICK if fact.form is Form.CLICK and colour >= 0 else COMMON
        return weight * (common if colour < 0 or not places else min(1.0, 1.6 / places**0.5))

    def weight(self, fact: Fact) -> float:
        """How likely a situation is to matter."""
        if (weight := self._weights.get(fact)) is None:
            weight = self._weights[fact] = self._weigh(fact, self.record(fact))
        return weight

    def _weigh(self, fact: Fact, record: Record) -> float:
        weight, yields = self.rarity(fact), record.effects
        if _is_press_at_thing(fact) and not record.won:
            weight *= self._versatility(fact.other) * (1.0 if record.tries else self._oddness(fact))
            yields = record.lessons
        if fact.form is not Form.ENTER and not record.won:
            proven = max(weight, PROVEN * (not self._chart.facings))
            weight = (weight + yields * proven) / (1 + record.tries)
        return weight * (1 - record.losses / (1 + record.tries)) / (1 + record.fruitless) ** 2

    def _versatility(self, key: int) -> float:
        """How much a key's effect may depend on what it meets: little if it always has one, and
        less with each kind of thing that it has left alone, until it has had one."""
        record = self.record(Fact(Form.PRESS, NONE, key))
        if record.effects == record.tries >= FEW_TRIES:
            return ALWAYS_ACTING
        met = {
            fact.colour for fact in self.records if _is_press_at_thing(fact) and fact.other == key
        }
        return 1.0 if record.effects else 1 / (1 + len(met) / FEW_TRIES)

    def _oddness(self, fact: Fact) -> float:
        """In a world with channels, how unlike its colour is to all that the key has met so. A
        trait counts for less, the more readings of its channel have been met."""
        if not (traits := self._chart.telling(fact.colour)[1:]):
            return 1.0
        others = (f.colour for f in self.records if (f.form, f.other) == (fact.form, fact.other))
        known = self._chart.kinds(frozenset(others))
        channels = Counter(channel_of(kind) for kind in known if kind >= VALUES)
        new = (2 / max(channels[channel_of(kind)], 2) for kind in traits if kind not in known)
        return min(sum(new) + FAMILIAR, 1.0)
