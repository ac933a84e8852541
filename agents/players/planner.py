"""Chooses between goals and experiments, by what each is worth for the actions that it takes."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from math import inf

import numpy as np

from ...worldmodel import Ending, Outcome, State, SymbolicWorldModel
from ...worldmodel.goals import Goal, GoalEvidence, Layout
from ...worldmodel.goals.features import NO_WAY
from ...worldmodel.goals.measures import distance_to, holding
from ...worldmodel.grids import Action, Mask
from ...worldmodel.language.words import Verb
from .action_filter import ActionFilter
from .arc import RESTART
from .curiosity import Curiosity, Lesson
from .explorer import Turn
from .goal_hypotheses import GoalHypotheses
from .imagination import Imagination, ImaginedStep, TakenStep
from .lifespan import Lifespan
from .optimism import Optimism
from .plans import Plan, PlanMaker, best_of
from .risk import RiskModel
from .search import Path, Search
from .settings import SETTINGS
from .trust import Trust


class Planner:
    """Plans for one game, and learns from each real step what the theory does not hold: what has
    been tried, and which goals are borne out."""

    def __init__(self, model: SymbolicWorldModel) -> None:
        self._model, self.evidence, self._curiosity = model, GoalEvidence(), Curiosity()
        self._risks, self._optimism, self.trust = RiskModel(), Optimism(), Trust()

    def begin_level(self, first: State, board: Mask, counters: Mask) -> None:
        """Take up a level's first state."""
        self.layout = Layout(first, board, counters, self._model.steering)
        self._imagination = Imagination(self._model, self.layout)
        self.hypotheses = GoalHypotheses(self.evidence, self.layout)
        self.evidence.begin_level()
        self.trust.begin_level()
        self._curiosity.begin_level(self.layout, self.layout.features(first))
        self._broken, self._looked_far = Counter[str](), set[Hashable]()
        self.begin_life(first, first)

    def revise_level(self, first: State, board: Mask, counters: Mask) -> None:
        """Go on with a level whose map has changed, so that it now begins with `first`."""
        self.layout = self.layout.revised(first, board, counters, self._model.steering)
        self._imagination = Imagination(self._model, self.layout)
        self.hypotheses.layout = self.layout
        self._first, self.here, self._visited = first, self.layout.features(self._model.state), 0
        self._curiosity.take_up(self.layout, self.here)
        self._failures.clear()
        self._outlooks = {self.here.outlook}

    def begin_life(self, first: State, state: State) -> None:
        """Follow the game to the `state` in which a life begins. A restart leads to `first`."""
        self.hypotheses.begin_life()
        self._risks.begin_life()
        self._first, self.here, self._visited = first, self.layout.features(state), 0
        self._facts, self._outlooks = holding(self.layout, self.here, 0), {self.here.outlook}
        self.evidence.begin_life(self._facts)
        self._earned, self._failures = set[Hashable](), dict[str, Hashable]()

    def learn(self, turn: Turn, ending: Ending, guess: Outcome) -> None:
        """Take in a real step, and what the theory had expected of it."""
        layout, action, won = self.layout, turn.action, ending == Ending.WIN
        before, expected = layout.features(turn.before), layout.features(guess.state)
        situation = layout.situation(before, action, self._model.theory)
        self.here = after = layout.observe(before, turn.after, self._model.steering)
        wrong = bool((guess.state.board != turn.after.board)[layout.mask].any())
        if wrong:
            self._failures.clear()
        walked = after.avatar[:2] == expected.avatar[:2] != before.avatar[:2]
        self.trust.learn(wrong and not walked, ending, guess.ending)
        self._visited |= after.touched
        self._outlooks.add(after.outlook)
        self._earned.update([after.pose] * (turn.reward > 0))
        sought = {fact for goal in self.hypotheses.records for fact in goal.facts}
        facts = holding(layout, after, self._visited, sought) | layout.generalised(situation)
        self._facts, self._was_fruitful = facts, after.context != before.context
        step = before, action, situation, after, ending, facts, wrong, turn.animated
        self._curiosity.learn(Lesson(*step))
        self._optimism.learn(situation, after.avatar != before.avatar)
        self._risks.learn(before, situation, expected, turn.lost, turn.reward)
        self._risks.note_effect(before, situation, has_acted=after.key != before.key)
        real = TakenStep(turn.before, turn.after, after.key, ending, turn.reward)
        self._imagination.remember(before.key, action, real)
        if won:
            self.hypotheses.records.clear()
        elif not turn.lost:
            self.hypotheses.attempted(facts, after.context, self._visited)
        if not turn.lost:
            self.evidence.add(facts, layout.kinds(layout.colours | layout.grown), won)

    def close(self, plan: Plan, finished: bool) -> None:
        """Note that a plan has ended without a win, at its last step or before."""
        self._broken[plan.aim] += not finished
        if plan.goal is None:
            return
        record = self.hypotheses.records[plan.goal]
        left = self._left(plan.goal)
        nearer = left < record.start_distance
        if plan.distance == inf:
            record.blind_clicks = 0 if left < record.nearest else record.blind_clicks + 1
            record.nearest = min(record.nearest, left)
        elif finished and not plan.distance and self._facts.issuperset(plan.goal.facts):
            is_done = self._was_fruitful or not plan.goal.finish
            if not (is_done and self.hypotheses.is_landmark(plan.goal)):
                record.setbacks += SETTINGS.refuted_setback
        elif finished and not plan.distance:
            self.hypotheses.note_unmet({*plan.goal.facts} - self._facts)
        elif not (finished or nearer):
            record.setbacks += SETTINGS.broken_setback

    def plan(
        self,
        offers: Mapping[Action, float],
        life: Lifespan,
        may_restart: bool,
        broken: tuple[Plan, Sequence[Action]],
        may_experiment: bool = True,
    ) -> Plan:
        """The best plan. `offers` are the actions, each with how often its like has been of use,
        and `broken` is the last plan, with the actions that were left of it."""
        theory = self._model.theory
        self._imagination.refresh(
            self._optimism.hopes(theory.laws, self.layout) if may_experiment else ()
        )
        search = self._search(offers, life, may_restart)
        parts = self.hypotheses, self._curiosity, self._risks, self.trust
        maker = PlanMaker(search, *parts, self.layout.palette(theory), may_experiment)
        plan = self._choose(maker, offers, broken)
        self.trust.restarts += bool(plan.path and plan.path.steps()[0][0] == RESTART)
        if plan.goal:
            record = self.hypotheses.records[plan.goal]
            record.start_distance = self._left(plan.goal)
            record.nearest = min(record.nearest, record.start_distance)
            if 0 < plan.distance < inf:
                record.nearest, record.approached = plan.distance, True
        return plan

    def _choose(
        self,
        maker: PlanMaker,
        offers: Mapping[Action, float],
        broken: tuple[Plan, Sequence[Action]],
    ) -> Plan:
        goals = self.hypotheses.goals(self._facts)
        believed = [pair for pair in goals if self.hypotheses.is_believed(*pair)]
        relearning = maker.relearn(offers) if maker.may_experiment else Plan()
        reward = maker.collect_reward(bool(believed), self._earned)
        plan = best_of([relearning, reward])
        plan = plan if plan.rate == inf else best_of([plan, maker.resume(*broken)])
        for worth, goal in believed:
            plan = maker.pursue(worth, goal, plan, boldly=goal == believed[0][1])
        if plan.rate < inf and maker.may_experiment:
            plan = best_of([plan, self._transfer(maker)])
        if plan.rate < inf and self.layout.is_map and not reward.path:
            plan = best_of([plan, self._seek(partial(maker.look, self._outlooks), "look")])
        if plan.rate == inf or self.trust.pauses_learning:
            return plan if plan.rate == inf or not plan.goal else Plan()
        # On a map, what lies in a box or behind a door may show only to one who tries.
        if maker.may_experiment or self.layout.is_map:
            experiment = maker.experiment(goals, offers, self._looks_far(), self._broken)
            best = goals[: SETTINGS.most_beliefs]
            blind_clicks = (maker.click_wrong_pixel(*pair, offers) for pair in best)
            plan = best_of([plan, experiment, *blind_clicks])
        # A belief whose search was cut short has first claim on the credit.
        saving = believed and self.hypotheses.records[believed[0][1]].effort > SETTINGS.goal_effort
        for worth, goal in (pair for pair in goals if pair not in believed):
            if not saving or self.hypotheses.is_landmark(goal):
                plan = maker.pursue(worth, goal, plan, boldly=False)
        urgent = SETTINGS.urgent_rate * (1.0 if self.trust.is_unreliable else 0.25)
        return Plan() if self.trust.defers_to_graph and plan.rate < urgent else plan

    def _seek(self, make: Callable[[], Plan], purpose: str) -> Plan:
        """A plan from a wide search. What was out of reach stays so after steps that the theory has
        foreseen, so a search that fails waits for a surprise, or for some actions."""
        failure = self._imagination.version, self.trust.clock // SETTINGS.period
        plan = Plan() if self._failures.get(purpose) == failure else make()
        if plan.path is None:
            self._failures[purpose] = failure
        return plan

    def _transfer(self, maker: PlanMaker) -> Plan:
        """A plan to try a key on a new kind of thing."""
        if self.here.facing == NO_WAY:
            return Plan()
        colours = np.unique(self.here.board[self.layout.mask]).tolist()
        promising = self._curiosity.salience.promising(colours)
        return self._seek(partial(maker.transfer, promising), "transfer") if promising else Plan()

    def _looks_far(self) -> bool:
        """Whether to seek an experiment far off: once for each set of laws and of colours."""
        basis = len(self._model.theory), self.here.palette
        rich = self.trust.experiments.credit > SETTINGS.far_effort
        if (
            far := rich
            and basis not in self._looked_far
            and self._curiosity.salience.has_unmet_rare_colour
        ):
            self._looked_far.add(basis)
        return far

    def _search(self, offers: Mapping[Action, float], life: Lifespan, may_restart: bool) -> Search:
        imagination, curiosity, danger = self._imagination, self._curiosity, self._risks.danger
        origins = [Path(imagination.node(self._model.state), self._visited, life.actions_left)]
        if may_restart and self.trust.may_give_up(life.age):
            start = imagination.start(self._first)
            stake = min(life.age, SETTINGS.most_lost_actions) * (
                start.features.context != self.here.context
            )
            origins.append(Path(start, 0, life.limit, SETTINGS.restart_cost + stake, RESTART))
        # One win fits too many laws for any of them to be worth a trip.
        has_law = any(law.effect.verb == Verb.WIN for law in self._model.theory.laws)
        credible = has_law and self.trust.wins != 1
        victory = credible / (1 + self.trust.false_wins) ** 2

        def worth(path: Path, action: Action, edge: ImaginedStep) -> float:
            here = path.node.features
            worth = curiosity.worth(here, action, edge, offers.get(action, 1.0))
            worth += victory * (edge.ending == Ending.WIN)
            # What has always lost may not do so in the new circumstances that give it any worth.
            stake = (
                min(risk, SETTINGS.predicted_loss_cost)
                if (risk := danger(here, edge)) < inf
                else inf
            )
            return worth / (1 + stake / SETTINGS.overhead)

        action_filter = ActionFilter(offers, imagination, curiosity, origins[0].node.features)
        return Search(imagination, origins, action_filter.at, worth, danger)

    def _left(self, goal: Goal) -> float:
        return distance_to(self.layout, goal)(self.here, self._visited)[1]
