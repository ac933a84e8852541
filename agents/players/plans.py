"""Plans, and the ways to make one: for a goal, for an experiment, or for a reward."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from math import inf
from typing import NamedTuple

from ...worldmodel import Ending
from ...worldmodel.goals import Form, Goal, GoalFact
from ...worldmodel.goals.facts import NONE, Palette
from ...worldmodel.goals.features import NO_WAY, Features
from ...worldmodel.goals.measures import wrong_pixels
from ...worldmodel.grids import CLICK, Action
from .curiosity import Curiosity
from .goal_hypotheses import GoalHypotheses
from .imagination import ImaginedStep
from .risk import RiskModel
from .search import GoalTest, Path, Search, SearchResult, Worth
from .settings import SETTINGS
from .trust import Trust


class Plan(NamedTuple):
    """A way through imagination, its worth for each action, and what it is for."""

    rate: float = 0.0
    path: Path | None = None
    aim: str = ""
    goal: Goal | None = None
    distance: float = 0.0
    """How far from the goal the plan ends, which is infinite if the theory cannot say."""


def best_of(plans: Iterable[Plan]) -> Plan:
    """The first of the plans with the highest rate."""
    return max(plans, key=lambda plan: plan.rate)


def _rate(worth: float, length: float) -> float:
    return worth / (length + SETTINGS.overhead)


@dataclass(frozen=True)
class PlanMaker:
    """Makes the candidate plans for one choice, from the state in which `search` begins."""

    search: Search
    hypotheses: GoalHypotheses
    curiosity: Curiosity
    risks: RiskModel
    trust: Trust
    palette: Palette
    may_experiment: bool = True

    def _target(self, goal: Goal) -> GoalTest:
        record = self.hypotheses.records[goal]
        is_proven = self.trust.wins >= SETTINGS.proving_wins and not record.setbacks
        by_law = self.trust.foresees_wins and record.induced and not is_proven
        return GoalTest(self.search.imagination.layout, goal, record.is_spent, by_law)

    def resume(self, plan: Plan, actions: Sequence[Action]) -> Plan:
        """The rest of a plan for a goal, if what came otherwise than expected has not spoilt it."""
        whole = plan.goal and not plan.distance and self._target(plan.goal)
        path = self.search.retrace(actions, whole) if whole else None
        return plan._replace(path=path, rate=inf) if path else Plan()

    def pursue(self, worth: float, goal: Goal, best: Plan, boldly: bool) -> Plan:
        """The better of a plan and of one for a goal. A way to a belief beats any other."""
        record, target = self.hypotheses.records[goal], self._target(goal)
        here, budget = self.search.origins[0], self.trust.goals
        left = target.distance(here.node.features, here.visited)[1]
        record.nearest = min(record.nearest, left)
        basis = self.search.imagination.version, here.node.features.context, here.visited
        resting = self.trust.clock < record.rests_until or record.basis == basis
        hopeless = _rate(worth, left / 2) <= best.rate
        if resting or hopeless or budget.credit < record.effort:
            return best
        credit = budget.credit
        with budget.charging(self.search.imagination):
            effort = max(credit * SETTINGS.belief_share * boldly, record.effort)
            found = self.search.for_goal(target, effort)
        record.searched(found, credit - budget.credit, self.trust.clock, basis)
        return best_of([best, *self._plans_from(found, worth, goal)])

    def _plans_from(self, found: SearchResult, worth: float, goal: Goal) -> Iterable[Plan]:
        record, text = self.hypotheses.records[goal], goal.text(self.palette)
        induced = record.induced or self.hypotheses.is_landmark(goal)
        source = "induced from a win" if induced else "proposed from the board"
        if found.reached:
            sure = (
                self.hypotheses.is_believed(worth, goal)
                and found.path.cost < SETTINGS.known_loss_cost
            )
            rate = inf if sure else _rate(worth, found.path.cost)
            yield Plan(rate, found.path, f"{text} ({source})", goal)
        elif found.distance < record.nearest - 1:
            rate = _rate(min(worth, SETTINGS.believed) * SETTINGS.progress, found.path.cost)
            rate /= (1 + record.approaches) ** 2
            aim = f"come nearer, so as to {text} ({source})"
            yield Plan(rate, found.path, aim, goal, found.distance)
        if found.test and self.may_experiment:
            most = SETTINGS.overhead if record.induced else SETTINGS.believed
            doubt = max(found.doubt - SETTINGS.idle_doubt, 0)
            rate = _rate(min(worth, most) * doubt, found.test.cost)
            yield Plan(rate, found.test, f"{self._question(found.test)}, so as to {text}")

    def click_wrong_pixel(self, worth: float, goal: Goal, offers: Mapping[Action, float]) -> Plan:
        """A new click on a pixel that a goal needs changed, whatever the theory expects of it."""
        here, imagination = self.search.origins[0], self.search.imagination
        features, clicks = here.node.features, [click for click in offers if click.key == CLICK]
        if not clicks:
            return Plan()
        wrong, options = wrong_pixels(imagination.layout, goal, features), []
        for click in (click for click in clicks if wrong[click.y, click.x]):
            edge = imagination.step(here.node, click)
            newness = self.curiosity.newness(features, click, edge)
            if newness and not self.risks.danger(features, edge):
                options.append((newness, offers[click], click))
        if not options:
            return Plan()
        click, blind_clicks = max(options)[-1], self.hypotheses.records[goal].blind_clicks
        path = here.then(click, imagination.step(here.node, click).target)
        hope = min(worth, 1.0) * min(3 * offers[click], 1.0)
        rate = _rate(hope * SETTINGS.wrong_pixel / (1 + blind_clicks) ** 1.5, 1)
        aim = f"{self._question(path)}, so as to {goal.text(self.palette)}"
        return Plan(rate, path, aim, goal, inf)

    def _worth_near_goal(self, worth: float, goal: Goal, offers: Mapping[Action, float]) -> Worth:
        """What steps are worth if an unreliable theory finds no way to a goal. Untried steps from
        the boards nearest to the goal earn a bonus, as in a best-first search for real."""
        record, distance = self.hypotheses.records[goal], self._target(goal).distance
        left = cache(lambda node, visited: distance(node.features, visited)[1])
        record.best_distance = min(record.best_distance, left(*self.search.origins[0][:2]))
        most = SETTINGS.near_goal * min(worth / SETTINGS.believed, 2.0)

        def near_goal(path: Path, action: Action, edge: ImaginedStep) -> float:
            known, behind = (
                self.search.worth(path, action, edge),
                left(*path[:2]) - record.best_distance,
            )
            if (
                edge.real
                or edge.confidence > SETTINGS.sure
                or self.risks.danger(path.node.features, edge)
            ):
                return known
            return known + most * offers.get(action, 0.0) / (1 + max(behind, 0)) ** 2

        return near_goal

    def experiment(
        self,
        goals: Sequence[tuple[float, Goal]],
        offers: Mapping[Action, float],
        far: bool,
        broken: Counter[str],
    ) -> Plan:
        """The way to the step that teaches most. `broken` counts the plans that have broken off."""
        worth = self.search.worth
        if goals and goals[0][0] > SETTINGS.believed and self.trust.is_unreliable:
            worth = self._worth_near_goal(*goals[0], offers)
        budget = self.trust.experiments
        effort = min(max(budget.credit / 4, SETTINGS.least_effort), SETTINGS.experiment_effort)
        with budget.charging(self.search.imagination):
            rate, path = self.search.for_step(worth, SETTINGS.far_effort * far or effort)
        if path is None:
            return Plan()
        aim = self._question(path)
        return Plan(rate / (1 + SETTINGS.broken_setback * broken[aim]) ** 2, path, aim)

    def transfer(self, promising: set[GoalFact]) -> Plan:
        """The way to a promising situation in which the laws expect nothing. It goes before any
        guess at a goal and any other experiment, either of which may destroy the thing."""

        def is_idle(path: Path, _: Action, edge: ImaginedStep) -> bool:
            return edge.target is path.node and not promising.isdisjoint(edge.situation)

        path = self.search.for_any(is_idle, SETTINGS.goal_effort)
        return Plan(inf, path, self._question(path)) if path else Plan()

    def look(self, outlooks: set[Hashable]) -> Plan:
        """The way to a new outlook from which a cell that the map lacks may be seen."""
        layout = self.search.imagination.layout

        def meets_unknown(_: Path, __: Action, edge: ImaginedStep) -> bool:
            after = edge.target.features
            return layout.faces_unknown(after) and after.outlook not in outlooks

        path = self.search.for_any(meets_unknown, SETTINGS.look_effort)
        return Plan(inf, path, "see what has not been seen") if path else Plan()

    def relearn(self, offers: Mapping[Action, float]) -> Plan:
        """A press of a key that has always turned an avatar that faces a way, and has no law. Plans
        would otherwise go on reaching the goal the long way round."""
        here, imagination = self.search.origins[0], self.search.imagination
        if here.node.features.facing == NO_WAY:
            return Plan()
        for action in offers:
            record = self.curiosity.salience.record(GoalFact(Form.PRESS, NONE, action.key))
            edge = imagination.step(here.node, action)
            if (
                0 < record.tries == record.effects < 3 * SETTINGS.few_tries
                and edge.target is here.node
            ):
                path = here.then(action, edge.target)
                return Plan(
                    inf, path, f"find out again what {self.palette.nouns.action(action.key)} does"
                )
        return Plan()

    def collect_reward(self, can_win: bool, earned: set[Hashable]) -> Plan:
        """The way to the best reward. Before a win, it takes one in each place where it has not
        `earned` any, at most one for each thing of the level, and pushes nothing for it."""
        risks = self.risks

        def worth(path: Path, _: Action, edge: ImaginedStep) -> float:
            harmless = edge.ending == Ending.NONE and edge.situation[-1].form is not Form.PUSH
            fresh = harmless and edge.target.features.pose not in earned
            gain = edge.reward + risks.usual_reward * path.cost
            safe = not risks.danger(path.node.features, edge)
            return gain / risks.best_reward * (safe and (fresh or not can_win))

        def ends(here: Features, edge: ImaginedStep) -> float:
            has_won = self.curiosity.salience.record(edge.situation[-1]).won and not edge.reward
            return risks.danger(here, edge) + (edge.ending == Ending.WIN or has_won)

        sated = can_win and len(earned) >= len(self.search.imagination.layout.sites)
        if risks.best_reward <= 0 or sated:
            return Plan()
        rate, path = replace(self.search, danger=ends).for_step(worth, SETTINGS.goal_effort)
        return Plan(inf if can_win else rate, path, "earn a reward") if path else Plan()

    def _question(self, path: Path) -> str:
        """What a path's last step would show."""
        assert path.previous and path.action
        edge = self.search.imagination.step(path.previous.node, path.action)
        fact = self.curiosity.question(path.previous.node.features, path.action, edge)[1]
        return f"find out what happens if I {fact.text(self.palette)}"
