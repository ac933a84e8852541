"""Plans, and the ways to make one: for a goal, for an experiment, or for a reward."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from math import inf
from typing import NamedTuple

from ...worldmodel import Ending
from ...worldmodel.goals import Fact, Form, Goal
from ...worldmodel.goals.facts import NONE
from ...worldmodel.goals.features import NO_WAY, Features
from ...worldmodel.goals.measures import wrong_pixels
from ...worldmodel.grids import CLICK, Action
from ...worldmodel.text.colours import Palette
from .agenda import Agenda
from .caution import Caution
from .curiosity import Curiosity
from .imagination import Edge
from .salience import FEW_TRIES
from .search import Finding, Path, Search, Target, Worth
from .settings import SETTINGS
from .trust import Trust

SURE = 0.9
"""The confidence in a step that need not be tried to be known."""


class Plan(NamedTuple):
    """A way through imagination, its worth for each action, and what it is for."""

    rate: float = 0.0
    path: Path | None = None
    aim: str = ""
    goal: Goal | None = None
    distance: float = 0.0
    """How far from the goal it ends, which is infinite if the theory cannot say."""


def best_of(plans: Iterable[Plan]) -> Plan:
    """The first of the plans with the highest rate."""
    return max(plans, key=lambda plan: plan.rate)


def _rate(worth: float, length: float) -> float:
    return worth / (length + SETTINGS.overhead)


@dataclass(frozen=True)
class Deliberation:
    """One choice of plan, from the state in which `search` begins."""

    search: Search
    agenda: Agenda
    curiosity: Curiosity
    caution: Caution
    trust: Trust
    palette: Palette

    def _target(self, goal: Goal) -> Target:
        pursuit = self.agenda.pursuits[goal]
        by_law = self.trust.foresees_wins and pursuit.induced
        return Target(self.search.imagination.layout, goal, pursuit.is_spent, by_law)

    def resume(self, plan: Plan, actions: Sequence[Action]) -> Plan:
        """The rest of a plan for a goal, if what came otherwise than expected has not spoilt it."""
        whole = plan.goal and not plan.distance and self._target(plan.goal)
        path = self.search.retrace(actions, whole) if whole else None
        return plan._replace(path=path, rate=inf) if path else Plan()

    def pursue(self, worth: float, goal: Goal, best: Plan, boldly: bool) -> Plan:
        """The better of a plan and of one for a goal. A way to a belief beats any other."""
        pursuit, target = self.agenda.pursuits[goal], self._target(goal)
        here, account = self.search.origins[0], self.trust.goals
        left = target.distance(here.node.features, here.visited)[1]
        pursuit.nearest = min(pursuit.nearest, left)
        basis = self.search.imagination.version, here.node.features.context, here.visited
        resting = self.trust.clock < pursuit.rests_until or pursuit.basis == basis
        hopeless = _rate(worth, left / 2) <= best.rate
        if resting or hopeless or account.credit < pursuit.effort:
            return best
        credit = account.credit
        with account.paying(self.search.imagination):
            effort = max(credit * SETTINGS.boldness * boldly, pursuit.effort)
            found = self.search.for_goal(target, effort)
        pursuit.searched(found, credit - account.credit, self.trust.clock, basis)
        return best_of([best, *self._plans_from(found, worth, goal)])

    def _plans_from(self, found: Finding, worth: float, goal: Goal) -> Iterable[Plan]:
        pursuit, text = self.agenda.pursuits[goal], goal.text(self.palette)
        induced = pursuit.induced or self.agenda.is_landmark(goal)
        source = "induced from a win" if induced else "proposed from the board"
        if found.reached:
            sure = self.agenda.is_believed(worth, goal) and found.path.cost < SETTINGS.danger
            rate = inf if sure else _rate(worth, found.path.cost)
            yield Plan(rate, found.path, f"{text} ({source})", goal)
        elif found.distance < pursuit.nearest - 1:
            rate = _rate(min(worth, SETTINGS.doubted) * SETTINGS.progress, found.path.cost)
            rate /= (1 + pursuit.approaches) ** 2
            aim = f"come nearer, so as to {text} ({source})"
            yield Plan(rate, found.path, aim, goal, found.distance)
        if found.test:
            most = SETTINGS.overhead if pursuit.induced else SETTINGS.doubted
            doubt = max(found.doubt - SETTINGS.idle_doubt, 0)
            rate = _rate(min(worth, most) * doubt, found.test.cost)
            yield Plan(rate, found.test, f"{self._question(found.test)}, so as to {text}")

    def attend(self, worth: float, goal: Goal, offers: Mapping[Action, float]) -> Plan:
        """A new click on what a goal finds amiss, whatever the theory expects of it."""
        here, imagination = self.search.origins[0], self.search.imagination
        features, clicks = here.node.features, [click for click in offers if click.key == CLICK]
        if not clicks:
            return Plan()
        wrong, options = wrong_pixels(imagination.layout, goal, features), []
        for click in (click for click in clicks if wrong[click.y, click.x]):
            edge = imagination.step(here.node, click)
            newness = self.curiosity.newness(features, click, edge)
            if newness and not self.caution.danger(features, edge):
                options.append((newness, offers[click], click))
        if not options:
            return Plan()
        click, stabs = max(options)[-1], self.agenda.pursuits[goal].stabs
        path = here.then(click, imagination.step(here.node, click).target)
        hope = min(worth, 1.0) * min(3 * offers[click], 1.0)
        rate = _rate(hope * SETTINGS.attention / (1 + stabs) ** 1.5, 1)
        aim = f"{self._question(path)}, so as to {goal.text(self.palette)}"
        return Plan(rate, path, aim, goal, inf)

    def _groping(self, worth: float, goal: Goal, offers: Mapping[Action, float]) -> Worth:
        """What steps are worth if a shaky theory finds no way to a goal: those that have not been
        taken from the boards nearest to it are tried too, as in a best-first search for real."""
        pursuit, distance = self.agenda.pursuits[goal], self._target(goal).distance
        left = cache(lambda node, visited: distance(node.features, visited)[1])
        pursuit.record = min(pursuit.record, left(*self.search.origins[0][:2]))
        most = SETTINGS.groping * min(worth / SETTINGS.doubted, 2.0)

        def groping(path: Path, action: Action, edge: Edge) -> float:
            known, behind = self.search.worth(path, action, edge), left(*path[:2]) - pursuit.record
            if edge.real or edge.confidence > SURE or self.caution.danger(path.node.features, edge):
                return known
            return known + most * offers.get(action, 0.0) / (1 + max(behind, 0)) ** 2

        return groping

    def experiment(
        self,
        goals: Sequence[tuple[float, Goal]],
        offers: Mapping[Action, float],
        far: bool,
        broken: Counter[str],
    ) -> Plan:
        """The way to the step that teaches most. `broken` counts the plans that have broken off."""
        worth = self.search.worth
        if goals and goals[0][0] > SETTINGS.doubted and self.trust.is_shaky:
            worth = self._groping(*goals[0], offers)
        account = self.trust.experiments
        effort = min(max(account.credit / 4, SETTINGS.least_effort), SETTINGS.experiment_effort)
        with account.paying(self.search.imagination):
            rate, path = self.search.for_step(worth, SETTINGS.far_effort * far or effort)
        if path is None:
            return Plan()
        aim = self._question(path)
        return Plan(rate / (1 + SETTINGS.mishap * broken[aim]) ** 2, path, aim)

    def relearn(self, offers: Mapping[Action, float]) -> Plan:
        """A press of a key that has always turned an avatar that faces a way, and has no law. Plans
        would otherwise go on reaching the goal the long way round."""
        here, imagination = self.search.origins[0], self.search.imagination
        for action in offers if here.node.features.facing != NO_WAY else ():
            record = self.curiosity.salience.record(Fact(Form.PRESS, NONE, action.key))
            edge = imagination.step(here.node, action)
            if 0 < record.tries == record.effects < 3 * FEW_TRIES and edge.target is here.node:
                path = here.then(action, edge.target)
                return Plan(inf, path, f"find out again what key {action.key} does")
        return Plan()

    def gather(self, can_win: bool, earned: set[Hashable]) -> Plan:
        """The way to the best reward. Before a win, it takes one in each place where it has not
        `earned` any, at most one for each thing of the level, and pushes nothing for it."""
        caution = self.caution

        def worth(path: Path, _: Action, edge: Edge) -> float:
            harmless = edge.ending == Ending.NONE and edge.situation[-1].form is not Form.PUSH
            fresh = harmless and edge.target.features.pose not in earned
            gain = edge.reward + caution.usual_reward * path.cost
            safe = not caution.danger(path.node.features, edge)
            return gain / caution.best_reward * (safe and (fresh or not can_win))

        def ends(here: Features, edge: Edge) -> float:
            has_won = self.curiosity.salience.record(edge.situation[-1]).won and not edge.reward
            return caution.danger(here, edge) + (edge.ending == Ending.WIN or has_won)

        sated = can_win and len(earned) >= len(self.search.imagination.layout.sites)
        if caution.best_reward <= 0 or sated:
            return Plan()
        rate, path = replace(self.search, danger=ends).for_step(worth, SETTINGS.goal_effort)
        return Plan(inf if can_win else rate, path, "earn a reward") if path else Plan()

    def _question(self, path: Path) -> str:
        """What a path's last step would show."""
        assert path.previous and path.action
        edge = self.search.imagination.step(path.previous.node, path.action)
        fact = self.curiosity.question(path.previous.node.features, path.action, edge)[1]
        return f"find out what happens if I {fact.text(self.palette)}"
