"""The online loop: each transition revises the three parts of the theory."""

from collections import Counter
from dataclasses import dataclass

from ..language.terms import MEMORISED, VOCABULARY
from ..theory import Chapter, Theory
from ..transition import Transition
from .fitting import Fitter
from .gauging import Gauging
from .revision import Miss, Reviser
from .stages import Motion, Painting, Stage


@dataclass(frozen=True)
class Ingredients:
    """Parts of the learner that can be switched off, to measure what each adds."""

    memory: bool = True
    """Patches, and conditions that recognise a stored picture."""
    gauges: bool = True
    """Hidden counters behind budget bars."""
    tracking: bool = True
    """Moves, common fate and layers. Without it every change is a repainting."""
    probes: bool = True
    """Conditions on what lies at an offset."""
    painting: bool = True
    """Laws of appearing, vanishing and changing looks."""


class Learner:
    """Holds the history, and the theory that is exact on it."""

    def __init__(self, theory: Theory, ingredients: Ingredients) -> None:
        self.theory = theory
        self._ingredients = ingredients
        self._motion = self._reviser(Motion(), theory.motion)
        self._painting = self._reviser(Painting(), theory.painting)
        self.gauging = Gauging(theory.gauges, ingredients.memory)

    def _reviser[Patch: tuple](self, stage: Stage[Patch], known: Chapter[Patch]) -> Reviser[Patch]:
        memory = self._ingredients.memory
        vocabulary = {t: t.surprise for t in VOCABULARY if memory or t.name not in MEMORISED}
        return Reviser(stage, Fitter(stage, vocabulary, self._ingredients.probes), known, memory)

    def observe(self, transition: Transition) -> Counter[Miss]:
        """Revise the theory if it got the transition wrong, and attribute each miss."""
        misses = self._motion.observe(transition)
        if self._ingredients.painting:
            misses += self._painting.observe(transition)
        if self._ingredients.gauges:
            misses += Counter({Miss.GAUGE: self.gauging.observe(transition)})
        old, parts = (
            self.theory,
            (self._motion.chapter, self._painting.chapter, self.gauging.gauges),
        )
        if any(
            a is not b for a, b in zip((old.motion, old.painting, old.gauges), parts, strict=True)
        ):
            self.theory = Theory(*parts)
        return misses
