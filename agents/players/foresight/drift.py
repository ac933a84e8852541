"""An action moves the same things as far as it did before, unless something is in their way."""

from collections.abc import Hashable
from dataclasses import replace

from ..motion import Body
from ..scenery import Scenery
from ..view import COLOUR, LEFT, PLACE, TOP, View
from .guess import ARROWS, Experience, Guess, control
from .habits import PRESUMED, SETTLED, Found, Habit
from .obstacles import Obstacles
from .patrol import Patrol, across
from .perils import Perils
from .repertoire import Repertoire
from .sprite import Sprite
from .triggers import Triggers

SMALLEST_LOAD = 4
MOST_BODIES = 8


class Drift:
    """Moves the bodies of a precedent, and blames whatever made one of them do otherwise."""

    cost = 1.1

    def __init__(self, scenery: Scenery) -> None:
        self._scenery = scenery
        self._obstacles, self._patrol = Obstacles(scenery), Patrol(scenery)
        self._perils = Perils()
        self._repertoire = Repertoire(scenery)
        self._linked = False
        """Whether an obstacle to one body has lately stopped them all."""

    def begin_level(self) -> None:
        self._obstacles.begin_level()
        self._patrol.begin_level()
        self._triggers = Triggers()
        self._repertoire.begin_level()

    def guess(self, view: View, action: int) -> Guess | None:
        if not (found := self._repertoire.expected(view, action)):
            return None
        plain = self._move(found, view, action)
        if action not in ARROWS:
            return plain
        if (fired := self._triggers.fire(self._place(found[0]), plain.view.pixels)) is None:
            return plain
        guess = Guess(View(fired))
        self._scenery.backdrop.hand_on(plain.view, guess.view)
        return guess

    def _place(self, body: Found) -> Hashable:
        """A thing answers from whichever side it is entered. Elsewhere only this move is known."""
        return body.colour, body.end if self._obstacles.meets_thing(body) else body.spot

    def _move(self, found: list[Found], view: View, action: int) -> Guess:
        passages = [self._obstacles.judge(body, view) for body in found]
        moving = [body for body, passage in zip(found, passages, strict=True) if passage.open]
        doubt = max(passage.doubt for passage in passages)
        if not moving or (self._linked and len(moving) < len(found)):
            return Guess(view, doubt)
        pixels = view.pixels.copy()
        parts = [
            (body.habit, *part)
            for body in moving
            for part in ((body.habit.sprite, body.x, body.y), body.load)
            if part
        ]
        backdrop = self._scenery.backdrop
        uncovered = backdrop.uncovered(view)
        for _, sprite, x, y in parts:
            sprite.erase(pixels, uncovered, x, y)
        beneath = uncovered.copy()
        for habit, sprite, x, y in parts:
            sprite.shadow(beneath, pixels, x + habit.dx, y + habit.dy)
        for habit, sprite, x, y in parts:
            sprite.draw(pixels, x + habit.dx, y + habit.dy)
        if action in ARROWS:
            self._patrol.advance(view, pixels, moving[0].habit.sprite.floor)
        guess = Guess(View(pixels), doubt)
        backdrop.note(guess.view, beneath)
        return guess

    def risk(self, view: View, action: int) -> float:
        """How like a step that has lost a life an arrow's step is, from 0 to 1."""
        if not ((self._obstacles.deadly or self._perils.known) and action in ARROWS):
            return 0.0
        bodies = self._repertoire.expected(view, action)
        if any(map(self._obstacles.kills, bodies)):
            return 1.0
        moving = (body for body in bodies if self._obstacles.judge(body, view).open)
        return max((self._perils.risk(body, view) for body in moving), default=0.0)

    def learn(self, experience: Experience) -> None:
        expected = self._repertoire.expected(experience.before, experience.action)
        moved = experience.bodies
        if experience.action in ARROWS:
            moved = self._patrol.steered(experience)
        unexplained = moved[:MOST_BODIES]
        barred = [bool(self._obstacles.untried(body)) for body in expected]
        if any(barred) and not all(barred) and not experience.lost:
            self._linked = not unexplained
        habits = []
        for body in expected:
            if not (experience.action in ARROWS and self._patrol.roams(body.colour)):
                habits += self._review(body, experience, unexplained, self._linked and any(barred))
        habits += [self._adopt(body, experience) for body in unexplained]
        if any(habit.confirmed != PRESUMED for habit in habits):
            self._repertoire.remember(control(experience.before, experience.action), habits)
        if experience.action in ARROWS and not (experience.lost or self._patrol.present):
            self._note_trigger(experience)

    def _note_trigger(self, experience: Experience) -> None:
        if found := self._repertoire.expected(experience.before, experience.action):
            plain = self._move(found, experience.before, experience.action).view
            self._triggers.learn(self._place(found[0]), plain.pixels, experience.after.pixels)

    def _review(
        self, body: Found, experience: Experience, unexplained: list[Body], held: bool
    ) -> list[Habit]:
        """What becomes of a habit after a step. What it accounts for leaves `unexplained`.

        `held` says that an obstacle to one body has stopped them all.
        """
        actual = next((other for other in unexplained if body.row in other.before), None)
        if body.came_true(actual, experience.after):
            return [self._confirm(body, actual, experience, unexplained)]
        home = actual is not None and self._sent_home(actual, experience)
        if (home or experience.lost) and self._obstacles.is_walled(body, experience.before):
            # It has only bumped, so something else is to blame.
            unexplained[:] = [other for other in unexplained if other is not actual]
            return [body.habit]
        if home and self._patrol.present:
            self._perils.died(body, experience.before)
        elif home and experience.action in ARROWS and self._obstacles.untried(body):
            self._obstacles.stopped(body, experience.before, lost=True)
        if actual is not None:
            # A settled habit outlives one exception, such as a trap that throws the body back.
            if body.habit.confirmed < SETTLED and not across(actual, experience.action):
                return []
            unexplained.remove(actual)
        if held and not self._obstacles.untried(body):
            return [body.habit]
        return self._excuse(body, experience, thrown=actual is not None)

    def _sent_home(self, body: Body, experience: Experience) -> bool:
        """Whether it is back where it began, which is how many games take a life."""
        lead = experience.after.blobs[body.after[0], [COLOUR, PLACE]]
        return bool((self._scenery.first.blobs[:, [COLOUR, PLACE]] == lead).all(axis=1).any())

    def _confirm(
        self, body: Found, actual: Body | None, experience: Experience, unexplained: list[Body]
    ) -> Habit:
        self._obstacles.passed(body)
        self._perils.survived(body, experience.before)
        self._obstacles.entered(body, experience.before, experience.after)
        load = body.pushed(unexplained, experience)
        if body.load is not None and not body.shifted_its_load(experience.after):
            self._repertoire.forget_load(body.load[0])
        if load is not None and len(load.cells) >= SMALLEST_LOAD:
            self._repertoire.remember_load(load)
            unexplained[:] = [other for other in unexplained if not body.habit.agrees(other)]
        unexplained[:] = [b for b in unexplained if not body.holds(experience.before, b.before[0])]
        return body.habit.confirm(None if load else actual, experience)

    def _excuse(self, body: Found, experience: Experience, thrown: bool) -> list[Habit]:
        """Blame something for a body's failing to move, and say what becomes of its habit."""
        habit, barred = body.habit, self._obstacles.untried(body)
        excused = barred or experience.lost or self._obstacles.meets_thing(body)
        if habit.confirmed == PRESUMED and not excused:
            return [replace(habit, dx=0, dy=0, confirmed=0)]
        if experience.action in ARROWS or (barred and not experience.bodies):
            timed = experience.lost and self._patrol.present
            unexplained = experience.lost and (timed or not barred)
            if not (unexplained and self._perils.died(body, experience.before)) and not timed:
                self._obstacles.stopped(body, experience.before, experience.lost)
        if thrown and not barred and len(experience.bodies) == 1:
            return [replace(habit, confirmed=1)]
        return [habit] if thrown or barred or not experience.bodies else []

    def _adopt(self, body: Body, experience: Experience) -> Habit:
        habit = Habit(Sprite.of(body, experience.before, experience.after), body.dx, body.dy)
        if not across(body, experience.action):
            x, y = habit.sprite.lead[LEFT] - body.dx, habit.sprite.lead[TOP] - body.dy
            ahead = habit.sprite.ahead(experience.before, x, y, body.dx, body.dy)
            self._obstacles.passed(Found(habit, body.before[0], x, y, ahead))
        return habit
