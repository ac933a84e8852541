"""How likely each situation is to matter, from its rarity and from what it has done in a game."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ...worldmodel import Ending
from ...worldmodel.goals import Form, GoalFact, Layout
from ...worldmodel.goals.facts import NONE, channel_of
from ...worldmodel.goals.sites import COLOUR
from .settings import SETTINGS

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
    Form.CLICK_MOVER: 1.0,
}
"""How likely each form of situation is to matter, with a rare colour."""
HANDS = Form.PRESS_LADEN, Form.PRESS_FREE
"""The forms that say what is in hand."""


@dataclass
class SituationRecord:
    """How often a situation has been met, and what came of it."""

    tries: int = 0
    effects: int = 0
    lessons: int = 0
    """The tries that have brought about something unforeseen or new."""
    losses: int = 0
    won: bool = False
    fruitless: int = 0
    """The levels on which the situation was met, and that were left with no win."""


_UNMET = SituationRecord()


def _is_press_at_thing(fact: GoalFact) -> bool:
    return Form.PRESS < fact.form < Form.CLICK


class Salience:
    """Keeps the record of each situation in one game, and weighs situations by it."""

    def __init__(self) -> None:
        self.records: dict[GoalFact, SituationRecord] = {}
        self._compared, self._differed = Counter[int](), Counter[int]()
        """By channel: the similar pairs of which either has had an effect, and only one has."""
        self._weights: dict[GoalFact, float] = {}
        self._likenesses: dict[GoalFact, bool] = {}

    def leave_level(self, fruitless: Iterable[GoalFact]) -> None:
        """Leave a level on which these situations have not led to a win."""
        for fact in fruitless:
            self.records[fact].fruitless += 1

    def take_up(self, layout: Layout) -> None:
        """Weigh situations by a new layout."""
        self._layout = layout
        self._weights, self._likenesses = {}, {}

    def learn(
        self, situation: tuple[GoalFact, ...], effect: bool, lesson: bool, end: Ending
    ) -> None:
        """Count a real step."""
        for fact in situation:
            if fact not in self.records:
                for channel, other in self._similar(fact).items():
                    acts = bool(self.records[other].effects)
                    self._compared[channel] += acts or effect
                    self._differed[channel] += acts != effect
            record = self.records.setdefault(fact, SituationRecord())
            record.tries, record.effects = record.tries + 1, record.effects + effect
            record.lessons += lesson
            record.losses += end == Ending.LOSE
            record.won |= end == Ending.WIN and fact == situation[-1]
        self._weights, self._likenesses = {}, {}

    def record(self, fact: GoalFact) -> SituationRecord:
        """A situation's record, which is blank if it has not been met."""
        return self.records.get(fact, _UNMET)

    @property
    def has_unmet_rare_colour(self) -> bool:
        """Whether the board has a rare colour that the avatar has never met."""
        layout = self._layout
        unmet = set(layout.sites[:, COLOUR].tolist()) - {fact.colour for fact in self.records}
        return bool(layout.steered and unmet - layout.steered)

    def rarity(self, fact: GoalFact) -> float:
        """How likely a situation is to matter, before anything but its wins is known."""
        layout, colour, weight = self._layout, fact.colour, PRIORS[fact.form]
        if fact.form is Form.PRESS or self.record(fact).won:
            return weight
        places = len(layout.sites_of(colour)) if colour in layout.colours else 1
        common = (
            SETTINGS.common_click if fact.form is Form.CLICK and colour >= 0 else SETTINGS.common
        )
        return weight * (
            common if colour < 0 or not places else min(1.0, SETTINGS.rarity_scale / places**0.5)
        )

    def weight(self, fact: GoalFact) -> float:
        """How likely a situation is to matter."""
        if (weight := self._weights.get(fact)) is None:
            weight = self._weights[fact] = self._weigh(fact, self.record(fact))
        return weight

    def _weigh(self, fact: GoalFact, record: SituationRecord) -> float:
        if (
            fact.form is Form.PRESS_LADEN
            and fact.colour in self._layout.ground
            and not record.tries
        ):
            return SETTINGS.proven  # Any key may be the one that puts a thing down.
        weight, yields = self.rarity(fact), record.effects
        if _is_press_at_thing(fact) and not record.won:
            weight *= self._context_dependence(fact.other) * (
                1.0 if record.tries else self._chance_of_differing(fact)
            )
            yields = record.lessons
        if fact.form is not Form.ENTER and not record.won:
            proven = max(weight, SETTINGS.proven * (not self._layout.facings))
            weight = (weight + yields * proven) / (1 + record.tries)
        return weight * (1 - record.losses / (1 + record.tries)) / (1 + record.fruitless) ** 2

    def _context_dependence(self, key: int) -> float:
        """How much a key's effect may depend on what it meets: little if it always has one, and
        less with each kind of thing that it has left alone, until it has had one."""
        record = self.record(GoalFact(Form.PRESS, NONE, key))
        if record.effects == record.tries >= SETTINGS.few_tries:
            return SETTINGS.always_acting
        met = {
            fact.colour for fact in self.records if _is_press_at_thing(fact) and fact.other == key
        }
        return 1.0 if record.effects else 1 / (1 + len(met) / SETTINGS.few_tries)

    def _similar(self, fact: GoalFact) -> dict[int, GoalFact]:
        """For each channel, a situation that has been met and differs from this only there."""
        return dict(self._alike(fact))

    def _alike(self, fact: GoalFact) -> Iterator[tuple[int, GoalFact]]:
        """Each situation that has been met and differs from this in one channel, after that."""
        own = {*self._layout.traits(fact.colour)}
        if not own:
            return
        for other in self.records:
            if (other.form, other.other) == (fact.form, fact.other):
                unlike = own - {*self._layout.traits(other.colour)}
                if len(unlike) == 1:
                    yield channel_of(min(unlike)), other

    def is_like_effective(self, fact: GoalFact) -> bool:
        """Whether a situation has always had an effect or, if it is new, whether one that differs
        in a channel has had any."""
        if (record := self.records.get(fact)) is not None:
            return record.effects == record.tries
        if (found := self._likenesses.get(fact)) is None:
            alike = self._alike(fact)
            found = self._likenesses[fact] = any(self.records[f].effects for _, f in alike)
        return found

    def promising(self, colours: Iterable[int]) -> set[GoalFact]:
        """The untried situations in which a key that has acted on some thing meets one of these
        colours, with the hands that it then had. A key that always acts shows nothing by that."""
        things = {*colours} - self._layout.ground - self._layout.steered
        uses = {
            (fact.form, fact.other)
            for fact, record in self.records.items()
            if fact.form in HANDS and record.effects and fact.colour not in self._layout.ground
        }
        facts = (
            GoalFact(form, colour, key)
            for form, key in uses
            if self._context_dependence(key) > SETTINGS.always_acting
            for colour in things
        )
        return {fact for fact in facts if not self._is_answered(fact)}

    def _is_answered(self, fact: GoalFact) -> bool:
        """Whether a situation has been met, or one that differs in a channel that seldom tells."""
        return fact in self.records or self._chance_of_differing(fact) < SETTINGS.telling

    def _chance_of_differing(self, fact: GoalFact) -> float:
        """How likely a new situation is to go otherwise than those that differ in one channel."""
        odds = ((1 + self._differed[k]) / (1 + self._compared[k]) for k in self._similar(fact))
        return min(odds, default=1.0) ** 2
