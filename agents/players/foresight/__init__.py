"""Tell what an untried action will do.

The first source is the theory. Where it is poor, or dearer than it needs to be, analogies carry the
graph's edges over to states in which they have not been taken. Each goes on from the others'
guesses, so that one plan may rest on several.
"""

from collections import defaultdict
from collections.abc import Sequence

from ....envs.arc3.actions import FIRST_CLICK
from ..scenery import Scenery
from ..view import View
from .badge import Badge
from .controls import Controls
from .drift import Drift
from .echo import Echo
from .guess import ARROWS, RISK, Experience, Guess, Source
from .laws import Laws
from .rewrite import Rewrite
from .shuffle import Shuffle
from .slide import Slide
from .stencil import Stencil
from .summon import Summon
from .trust import FAIR_TRUST, FIRST_TRUST, LEAST_TRUST, RATE, Trust, kind_of

UNDO_INDEX = FIRST_CLICK - 1
SLIGHT_DOUBT = 0.4
PROVEN = 0.7
"""The trust from which the theory goes on from the guesses of others, which is dear."""
MOST_VIEWS = 20_000


class Foresight:
    """Each real step tests every source, and the most trusted of them speaks."""

    def __init__(self, scenery: Scenery) -> None:
        self.laws, self.shuffle, self.drift = Laws(), Shuffle(), Drift(scenery)
        self._summon, self._slide, self._badge = Summon(scenery), Slide(), Badge()
        analogies = [self.shuffle, self._summon, self.drift, Echo(scenery), Rewrite(), Stencil()]
        analogies += [self._slide, self._badge]
        self._sources: list[Source] = [self.laws, *analogies]
        self.trust, self.controls = Trust(self._sources), Controls(scenery)
        self._scenery = scenery
        self._guesses: dict[int, dict[int, Guess | None]] = defaultdict(dict)
        """By action and then by view. Searches share them, until a step of their kind surprises."""
        self._views: dict[int, View] = {}
        self.work = 0.0
        """The cost of all guesses so far."""
        self.accuracy = 0.0
        """The recent share of changes that were foreseen exactly."""

    def begin_level(self) -> None:
        self._guesses.clear()
        self._views.clear()
        self.controls.begin_level()
        self.trust.forgive()
        for source in self._sources:
            source.begin_level()

    def actions(self, view: View, available: Sequence[int]) -> list[int]:
        """The action indices worth imagining: the keys, and the clicks that may do something."""
        actions = [key for key in available if key < UNDO_INDEX] + self.controls.fixed
        if wearers := self._badge.clicks(view):
            actions += wearers
        elif self.trust[FIRST_CLICK][self.laws] >= FIRST_TRUST:
            actions += self.controls.pieces(view)
        if self.trust[FIRST_CLICK][self._summon] >= LEAST_TRUST:
            actions += self._summon.clicks(view)
        return actions

    def guess(self, view: View, action: int) -> Guess | None:
        """None where nothing trustworthy is known. A step that would lose leads nowhere."""
        if len(self._views) > MOST_VIEWS:
            self._guesses.clear()
            self._views.clear()
        guesses = self._guesses[action]
        if view.key not in guesses:
            risk = self.risk(view, action)
            guess = Guess(view) if risk == 1 else self._consult(view, action)
            if guess is not None and guess.view.key != view.key:
                doubt = RISK * (1 + risk) if risk else guess.doubt
                guess = Guess(self._views.setdefault(guess.view.key, guess.view), doubt)
                self.laws.adopt(view, action, guess.view)
                self._scenery.backdrop.hand_on(view, guess.view)
            guesses[view.key] = guess
        return guesses[view.key]

    def risk(self, view: View, action: int) -> float:
        """How like a step that has lost a life this one is, from 0 to 1."""
        trust = self.trust[action]
        slides = trust[self._slide] > max(trust[self.drift], PROVEN)
        return (self._slide if slides else self.drift).risk(view, action)

    def learn(self, experience: Experience) -> bool:
        """Test and teach every source, and say whether the step changed something unforeseen."""
        before, action = experience.before, experience.action
        if action == UNDO_INDEX:
            return False
        believed = self.guess(before, action)
        theory, *analogies = (self.trust.test(source, experience) for source in self._sources)
        for source in self._sources:
            source.learn(experience)
        exact = believed is not None and believed.view.key == experience.after.key
        if changed := before.key != experience.after.key:
            if theory == 1 and max(analogies) < 1:
                self.laws.reward()
            self.accuracy += RATE / 2 * (exact - self.accuracy)
            self.controls.worked(before, action)
        if believed is None or believed.doubt > SLIGHT_DOUBT or not exact:
            self._forget(action)
        return changed and not exact

    def _forget(self, action: int) -> None:
        """Drop the guesses that a surprise may have changed. Other controls keep theirs."""
        kept = set(self.controls.fixed) - {action}
        for other in self._guesses.keys() - kept:
            if kind_of(other) == kind_of(action):
                del self._guesses[other]

    def _consult(self, view: View, action: int) -> Guess | None:
        """The most trusted guess. If that is in doubt, one from a source that is sure."""
        trust, doubtful = self.trust[action], None
        for source in self.trust.ranking(action):
            if doubtful and not self._can_settle(source, action):
                continue
            if source is self.laws and trust[source] < PROVEN and not self.laws.has_state(view):
                continue
            if (guess := source.guess(view, action)) is not None:
                self.work += source.cost
                # A door that has been shut so far may be open now, whatever the laws say.
                if not (guess.doubt or (doubtful and guess.view.key == view.key)):
                    return guess if trust[source] >= FAIR_TRUST else Guess(guess.view, SLIGHT_DOUBT)
                doubtful = (
                    doubtful if doubtful and (source is self.laws or not guess.doubt) else guess
                )
        return doubtful

    def _can_settle(self, source: Source, action: int) -> bool:
        """The theory is dear to ask, and of the analogies only drift tells doors from walls."""
        trust = self.trust[action]
        if source is self.laws:
            return trust[source] >= max(trust.values()) - 0.05
        return source is self.drift or action not in ARROWS
