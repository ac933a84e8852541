"""The online loop: each step revises the controls, the three stages of laws, and the gauges."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from .. import table as t
from .. import transition
from ..grids import CLICK, NO_KEY, Action, Ending, set_of
from ..language import terms
from ..language.conditions import IS, WITHIN
from ..language.expressions import STAGES
from ..perception.bars import Readings
from ..simulator import Program
from ..state import State
from ..theory import Theory
from ..transition import Sighting
from ..workspace import Level, Workspace
from .gauging import Gauging, Moment
from .pacing import KEYS
from .revision import Miss, Reviser
from .steering import Steering

CAPACITIES = (300, 300, 120)
"""The steps that each stage's history holds."""
WARINESS = (0.0, 0.0, 3.0)
"""Endings are so rare that most of what sets one apart is chance."""


@dataclass(frozen=True)
class Ingredients:
    """Parts of the learner that can be switched off, to measure what each adds."""

    memory: bool = True
    """Rewrites, series of pictures, rings and conveyors."""
    gauges: bool = True
    """Hidden counters behind budget bars."""
    tracking: bool = True
    """Moves, common fate and layers. Without it every change is a repainting."""
    probes: bool = True
    """Conditions on what lies at an offset."""
    painting: bool = True
    """Laws of appearing, vanishing and changing looks."""
    cells: bool = True
    """The lattice. Without it a cell is a pixel."""


class Learner:
    """Holds the evidence. After each step, `theory` and `misses` say what came of it."""

    def __init__(self, ingredients: Ingredients) -> None:
        self.theory = Theory()
        self.misses: Counter[str] = Counter()
        self._ingredients = ingredients
        self._revisers = [
            Reviser(*stage, ingredients.probes, ingredients.memory)
            for stage in zip(CAPACITIES, WARINESS, strict=True)
        ]
        self._steering, self._gauging = Steering(), Gauging()

    def _witness(self, workspace: Workspace) -> None:
        """Revise the stage that the workspace's table has come to."""
        stage = int(workspace.table["stage"])
        if stage == 1 and not self._ingredients.painting:
            return
        parts = [[law for law in self.theory.laws if law.stage is kind] for kind in STAGES]
        old = parts[stage]
        new, misses = self._revisers[stage].observe(old, workspace.tables)
        self.misses += Counter({str(miss): count for miss, count in misses.items()})
        if len(new) != len(old) or any(a is not b for a, b in zip(old, new, strict=True)):
            parts[stage] = list(new)
            self.theory = replace(self.theory, laws=tuple(law for part in parts for law in part))

    def _forget(self, key: int) -> None:
        """Drop the steps of a key, and the laws for it alone: they were misread."""
        alone = set_of([key])
        laws = (
            law
            for law in self.theory.laws
            if not any(
                c.term == terms.action() and c.relation in (IS, WITHIN) and c.value == alone
                for c in law.conditions
            )
        )
        self.theory = replace(self.theory, laws=tuple(laws))
        for reviser in self._revisers:
            reviser.stage.history.blank(key)

    def _label(
        self, program: Program, seen: Sighting, foreseen: bool
    ) -> tuple[Sighting, tuple[Workspace, Level]]:
        """Find the step's moves, and find them again if they show what the key is for."""
        action, old = Action(*seen.action[:3]), self.theory.controls
        unsure, tracked = self._steering.is_unsure(action.key), self._ingredients.tracking
        changed = not np.array_equal(seen.before.board, seen.target)
        # A key that takes back only its own changes is a switch.
        own = seen.before.register(t.LAST_CHANGE) == action.key and action.key not in old.undo
        asked = changed and not own and self._steering.may_undo(action.key)
        undone = transition.undoes(seen) if asked else None
        labelled = transition.label_moves(program, seen, foreseen, unsure, tracked)
        controls = self._steering.observe(old, labelled[0].table, undone) if changed else old
        if controls == old:
            return seen, labelled
        self.theory = replace(self.theory, controls=controls)
        if action.key in set(controls.undo) ^ set(old.undo):
            self._forget(action.key)
        for key in {action.key, *dict(old.arrows)}:
            for reviser in self._revisers:
                reviser.stage.history.redefine(key, controls.heading(key), controls.role(key))
        seen = replace(seen, action=controls.describe(action))
        labelled = transition.label_moves(program, seen, False, False, tracked)
        # What seemed to go against the old arrows may well follow the new.
        labelled[0].space["movers"]["wayward"] = 0
        return seen, labelled

    def observe(
        self, theory: Theory, program: Program, seen: Sighting, foreseen: bool, ending: Ending
    ) -> tuple[State, Readings]:
        """Learn from a step. Gives the next state, and the counts behind its bars."""
        self.theory, self.misses = theory, Counter()
        seen, labelled = self._label(program, seen, foreseen)
        workspace, before = labelled[0], seen.before
        workspace.table["ending"] = ending
        after = transition.perceive(program, seen, labelled, self._witness)
        if not self._ingredients.gauges:
            return after, {}
        key, x, y, *_, role = seen.action
        target = set_of([int(before.board[y, x])]) if key == CLICK else set_of([key]) << KEYS
        fresh = before.register(t.LAST_ACTION) == NO_KEY
        changed = not np.array_equal(before.board, after.board)
        moment = Moment(
            *(before.level.number, fresh, before.frame, before.readings, seen.readings),
            *(role, changed, target),
        )
        gauges, misses = self._gauging.observe(theory.gauges, moment)
        self.misses += Counter({str(Miss.GAUGE): misses})
        if gauges != theory.gauges or misses:
            self.theory = replace(self.theory, gauges=gauges)
        return after, self._gauging.counts

    def observe_ending(self, theory: Theory, workspace: Workspace, ending: Ending) -> None:
        """Learn from the table of a step that has ended the level."""
        self.theory, self.misses = theory, Counter()
        workspace.table["ending"] = ending
        self._witness(workspace)
