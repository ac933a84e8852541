"""The online loop: each step revises the controls, the four stages of laws, and the gauges."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from .. import table as t
from .. import transition
from ..grids import CLICK, EDGE, NO_KEY, Action, Ending, Frame, set_of
from ..language import step_terms
from ..language.conditions import IS, WITHIN
from ..language.controls import Controls
from ..language.expressions import STAGES
from ..perception.bars import Readings
from ..simulator import Program
from ..state import State
from ..theory import Theory
from ..transition import Observation
from ..workspace import Guise, Level, Workspace
from .controls import ControlsLearner
from .facings import FacingLearner
from .gauges import BarStep, GaugeLearner
from .guises import GuiseLearner
from .paces import KEYS
from .revision import Miss, Reviser
from .settings import SETTINGS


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
            for stage in zip(SETTINGS.capacities, SETTINGS.extra_term_costs, strict=True)
        ]
        self._controls_learner, self._gauge_learner = ControlsLearner(), GaugeLearner()
        self._facing_learner, self._guise_learner = FacingLearner(), GuiseLearner()
        self._outcome = Ending.NONE, 0
        self._grounds: defaultdict[int, Counter[int]] = defaultdict(Counter)
        self._avatars = {0}
        """The looks that the player has had. It is known only once it has moved."""
        self._taker = NO_KEY
        """The key that made the held thing vanish."""

    def _revise_stage(self, workspace: Workspace) -> None:
        """Revise the stage that the workspace's table has come to."""
        table, (ending, reward) = workspace.table, self._outcome
        if (stage := int(table["stage"])) == 2:
            # A win's own reward may hang on the time that it took, which no law can say.
            if ending != Ending.WIN:
                table["outcome"] = reward
                self._revise(2, workspace)
            table["stage"], table["outcome"] = 3, ending
            self._revise(3, workspace)
        elif stage == 0 or self._ingredients.painting:
            self._revise(stage, workspace)

    def _revise(self, stage: int, workspace: Workspace) -> None:
        table = workspace.table
        look = int(table["things"][table["avatar"]]["look"])
        if stage == 1 and table["cellular"] and look not in self._avatars:
            self._avatars.add(look)
            for reviser in self._revisers:
                reviser.stage.history.name_avatar(look)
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
                c.term == step_terms.action() and c.relation in (IS, WITHIN) and c.value == alone
                for c in law.conditions
            )
        )
        self.theory = replace(self.theory, laws=tuple(laws))
        for reviser in self._revisers:
            reviser.stage.history.blank(key)

    def _face(self, old: Controls) -> None:
        """Drop the laws and the steps in which the player's values were only so many colours."""
        facings = dict(self.theory.controls.facings)
        laws = (
            law
            for law in self.theory.laws
            if law.stage not in STAGES[:2]
            or (old.facings and not law.portrait and facings.keys().isdisjoint(law.colours()))
        )
        self.theory = replace(self.theory, laws=tuple(laws))
        for reviser in self._revisers[:2]:
            reviser.stage.history.face(self.theory.meanings)

    def _adopt_guises(self, guises: tuple[Guise, ...]) -> None:
        """Take up guises, and drop the laws and steps in which they were things of their own."""
        shown = {guise.shown for guise in guises if guise not in self.theory.guises}
        laws = tuple(law for law in self.theory.laws if shown.isdisjoint(law.colours()))
        self.theory = replace(self.theory, laws=laws, guises=guises)
        for reviser in self._revisers:
            reviser.stage.history.blank_showing(shown)

    def _controls(self, table: t.Table, target: Frame, undone: bool | None) -> Controls:
        """The controls after a step that changed the board."""
        old = self.theory.controls
        if facings := self._facing_learner.observe(dict(old.facings), table, target):
            return Controls(takers=old.takers, facings=tuple(sorted(facings.items())))
        return self._controls_learner.observe(old._replace(facings=()), table, undone)

    def _note_tiles(self, key: int, before: State, after: State) -> None:
        """Keep the floor, and know a key to pick up once what it took has been put back."""
        controls, (old, new) = self.theory.controls, (s.register(t.HELD) for s in (before, after))
        if new != old:
            self._taker, taker = key, self._taker
            if new == EDGE and taker not in controls.takers and controls.role(taker) == t.OTHER:
                takers = tuple(sorted({*controls.takers, taker} - {NO_KEY}))
                self.theory = replace(self.theory, controls=controls._replace(takers=takers))
        if (floor := after.register(t.FLOOR)) not in (EDGE, self.theory.floor):
            self.theory = replace(self.theory, floor=floor)

    def _note_starts(self, uncovered: Iterable[tuple[int, int, int]]) -> None:
        """Keep what movers of each colour mostly start on, once that has been guessed wrongly."""
        starts = dict(self.theory.starts)
        for colour, guessed, ground in uncovered:
            self._grounds[colour][ground] += 1
            if guessed != ground or colour in starts:
                starts[colour] = self._grounds[colour].most_common(1)[0][0]
        starts = tuple(pair for pair in starts.items() if pair[1] != self.theory.floor)
        if starts != self.theory.starts:
            self.theory = replace(self.theory, starts=starts)

    def _label(
        self, program: Program, seen: Observation, foreseen: bool
    ) -> tuple[Observation, tuple[Workspace, Level]]:
        """Find the step's moves, and find them again if they show what the key is for."""
        action, old = Action(*seen.action[:3]), self.theory.controls
        unsure, tracked = self._controls_learner.is_unsure(action.key), self._ingredients.tracking
        changed = not np.array_equal(seen.before.board, seen.target)
        # A key that takes back only its own changes is a switch.
        own = seen.before.register(t.LAST_CHANGE) == action.key and action.key not in old.undo
        asked = changed and not own and self._controls_learner.may_undo(action.key)
        undone = seen.undoes if asked else None
        labelled = transition.label_moves(program, seen, foreseen, unsure, tracked)
        controls = self._controls(labelled[0].table, seen.target, undone) if changed else old
        if changed and labelled[0].table["cellular"]:
            guises = self._guise_learner.observe(self.theory.guises, labelled[0].table, seen.frame)
        else:
            guises = self.theory.guises
        if controls == old and guises == self.theory.guises:
            return seen, labelled
        if guises != self.theory.guises:
            self._adopt_guises(guises)
        self.theory = replace(self.theory, controls=controls)
        if action.key in set(controls.undo) ^ set(old.undo):
            self._forget(action.key)
        for key in {action.key, *dict(old.arrows)}:
            for reviser in self._revisers:
                reviser.stage.history.redefine(key, controls.heading(key), controls.role(key))
        if controls.facings != old.facings:
            self._face(old)
        if self.theory.meanings != seen.before.level.meanings:
            before = transition.reinterpret(seen.before, self.theory, seen.before.frame)
            seen = transition.observe(before, seen.action, seen.frame, False)
        seen = replace(seen, action=controls.describe(action))
        labelled = transition.label_moves(program, seen, False, False, tracked)
        # What seemed to go against the old arrows may well follow the new.
        labelled[0].space["movers"]["autonomous"] = 0
        return seen, labelled

    def observe(
        self,
        theory: Theory,
        program: Program,
        seen: Observation,
        foreseen: bool,
        ending: Ending,
        reward: int,
    ) -> tuple[State, Readings]:
        """Learn from a step. Gives the next state, and the counts behind its bars."""
        self.theory, self.misses, self._outcome = theory, Counter(), (ending, reward)
        seen, labelled = self._label(program, seen, foreseen)
        uncovered = [*transition.first_grounds(labelled[0].table, seen.target)]
        before, after = (
            seen.before,
            transition.perceive(program, seen, labelled, self._revise_stage),
        )
        self._note_starts(uncovered)
        if before.level.lattice.is_tiled(before.level.shape):
            self._note_tiles(seen.action[0], before, after)
        if not self._ingredients.gauges:
            return after, {}
        key, x, y, *_, role = seen.action
        target = set_of([int(before.board[y, x])]) if key == CLICK else set_of([key]) << KEYS
        fresh = before.register(t.LAST_ACTION) == NO_KEY
        changed = not np.array_equal(before.board, after.board)
        bar_step = BarStep(
            *(before.level.number, fresh, before.frame, before.readings, seen.readings),
            *(role, changed, target),
        )
        gauges, misses = self._gauge_learner.observe(theory.gauges, bar_step)
        self.misses += Counter({str(Miss.GAUGE): misses})
        if gauges != theory.gauges or misses:
            self.theory = replace(self.theory, gauges=gauges)
        return after, self._gauge_learner.counts

    def observe_ending(
        self, theory: Theory, workspace: Workspace, ending: Ending, reward: int
    ) -> None:
        """Learn from the table of a step that has ended the level."""
        self.theory, self.misses, self._outcome = theory, Counter(), (ending, reward)
        self._revise_stage(workspace)
