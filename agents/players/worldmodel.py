"""The `worldmodel` player: it learns a theory, and plans in it for goals and for experiments."""

from dataclasses import replace
from os import PathLike
from typing import Any, NamedTuple

import numpy as np

from ...worldmodel import Ending, Law, SymbolicWorldModel, Theory
from ...worldmodel.boards.board import LOOK
from ...worldmodel.grids import CLICK, MILLIONTHS, Action, Ints, Mask, Vector
from ...worldmodel.planning.searcher import SeenTransition
from ...worldmodel.text.goals import write_demands
from ...worldmodel.text.templates import SHIPPED
from .action_values import box_of
from .arc import RESTART, Reply
from .explorer import Explorer, Turn
from .graph import Route
from .guide import Guide
from .planner import Planner
from .plans import Plan
from .returns import ReturnSeeker
from .saved import Folder, write_player
from .settings import SETTINGS

NEGLIGIBLE = 0.04
"""A chance that is no further from 0 or 1 does not change how the player plays."""


def _is_end_screen(grid: Ints, expected: Ints) -> bool:
    differs = np.atleast_3d(grid != expected).any(axis=2)
    most = max(SETTINGS.end_screen_share * differs.size, SETTINGS.smallest_end_screen)
    return int(np.count_nonzero(differs)) > most


class Sketch(NamedTuple):
    """A plan as it can be drawn on the board."""

    way: list[Vector]
    """The pixels that the avatar's centre is to pass through."""
    clicks: list[Vector]
    named: Mask
    """(height, width): the things that the goal names."""


class WorldModelPlayer(Explorer):
    """A player that follows its plan, or else seeks a goal, or an experiment, or explores.

    `theory` is one to start from, or False to play with none, which leaves the explorer. With
    `maps=False`, it takes a partial view for the whole board. `chance`, `counts` and
    `templates` are the model's. Where a world has chance, or a score and few wins, it plays for
    return.
    """

    def __init__(
        self,
        theory: Theory | bool = True,
        maps: bool = True,
        chance: bool = True,
        counts: bool = True,
        templates: str | PathLike[str] | None = SHIPPED,
    ) -> None:
        super().__init__()
        self._learns = theory is not False
        self._options: dict[str, Any] = {"maps": maps, "chance": chance, "counts": counts}
        self._options["templates"] = templates
        self._prior = theory if isinstance(theory, Theory) else None
        self.model = self._model_from(self._prior)

    def _model_from(self, theory: Theory | None, is_arc: bool = False) -> SymbolicWorldModel:
        """Plans rest on laws and on real steps, so the model is judged by its laws alone. The
        player clicks and restarts on whole frames, so it makes no map of an ARC-AGI-3 game. Nor
        does it play such a game for return, so it has no use there for laws of chance."""
        options = dict(self._options)
        if is_arc:
            options["maps"] = options["chance"] = False
        return SymbolicWorldModel(theory, exceptions=False, **options)

    def start_from(self, theory: Theory) -> None:
        """Forget any play so far, and start from this theory."""
        self._forget(theory)

    def _forget(self, theory: Theory | None) -> None:
        super()._forget(theory)
        self._prior, self.model = theory, self._model_from(theory)

    def save(self, path: Folder) -> None:
        if not self._learns:
            super().save(path)
        elif self._experience is None and self._prior is None:
            write_player(path, self._saved("worldmodel"))
        else:
            write_player(path, self._saved("worldmodel", has_theory=True), self.theory)

    @property
    def theory(self) -> Theory:
        """The laws that the player plays by, with the goal that it trusts most."""
        if self._experience is None or not self._learns:
            return self.model.theory
        hypotheses, theory = self.planner.hypotheses, self.model.theory
        goals = [goal for goal in hypotheses.beliefs if goal in theory.goals]
        return replace(theory, goals=(*(goals or [*hypotheses.beliefs][:1]),))

    @property
    def beliefs(self) -> list[str]:
        """The goals that are given or that wins bear out, in words, the most trusted first."""
        goals = self.theory.goals if self._experience is None else self.planner.hypotheses.beliefs
        return [write_demands(self.model.theory.palette, goal) for goal in goals]

    def _new_model(self, blank: Theory) -> SymbolicWorldModel:
        given = self._learns and self._prior is not None
        self.model = self._model_from(self._prior if given else blank, not self._bare)
        self._seeker, self._catalogue = ReturnSeeker(self._rng), None
        self._seeks_return = self._is_told_of_success = False
        return self.model

    def explain(self) -> str:
        """The goal or the question, the plan, and the laws that the plan rests on."""
        if self._experience is None:
            return super().explain()
        part = replace(self.model.theory, laws=self._laws_of_plan(), gauges=(), exceptions=())
        laws = part.to_dict()["laws"]
        return "\n".join([super().explain(), *(f"Law: {law}" for law in laws)])

    def _laws_of_plan(self) -> tuple[Law, ...]:
        if self._current is None:
            return ()
        state, laws = self.model.state, dict[Law, None]()
        for action, _ in self._route:
            if action == RESTART:
                state = self._first
            else:
                outcome = self.model.imagine(state, action)
                state, laws = outcome.state, laws | dict.fromkeys(outcome.laws)
        return tuple(laws)

    def sketch(self) -> Sketch:
        """What is left of the plan, from the last restart in it on."""
        plan, state, kinds = self._current, self.model.state, self.planner.searcher.kinds
        named = np.zeros(state.level.shape, bool)
        if plan is None:
            clicks = [(action.x, action.y) for action, _ in self._route if action.key == CLICK]
            return Sketch([], clicks, named)
        places = [*([] if plan.trail.restarts else [plan.trail.start]), *plan.trail.places]
        backdrop, things = state.reading.board
        for kind in (kind for demand in plan.goal for kind in demand.kinds):
            named |= kinds.has(kind, backdrop.patches[:, LOOK])[backdrop.owners]
            for look, y, x, *_ in things[kinds.has(kind, things[:, LOOK])].tolist():
                height, width = kinds.catalogue.image(look).shape
                named[box_of((x, y, width, height))] = True
        clicks = [(action.x, action.y) for action in plan.trail.actions if action.key == CLICK]
        return Sketch([place for place in places if min(place) >= 0], clicks, named & self._board)

    @property
    def _has_cause_to_seek_return(self) -> bool:
        """Whether a world has chance, or a score that matters more than wins, and names no success
        to aim for. On a map, chance is no cause, since what has not been seen comes first."""
        if not (self._learns and self._bare) or self._is_told_of_success:
            return False
        shares = (law.chance.share / MILLIONTHS for law in self.model.theory.laws if law.chance)
        has_chance = any(NEGLIGIBLE < share < 1 - NEGLIGIBLE for share in shares)
        has_chance &= self.model.theory.window is None
        return has_chance or self._seeker.earnings.outweigh_wins

    def choose(self) -> Action:
        if not self._seeks_return:
            return super().choose()
        key = self._seeker.choose(self.model, self._keys, not self._is_frozen)
        self._aim = self._seeker.aim
        return Action(key)

    def observe(self, action: Action, reply: Reply) -> None:
        is_last = reply.ending == Ending.WIN or reply.moved_on
        self._is_told_of_success |= reply.judges_success
        self._seeker.earnings.add(reply.reward, reply.ending, is_last)
        if not self._seeks_return:
            super().observe(action, reply)
        else:
            self._remember(action, reply)
            grid = reply.last_frames[-1] if is_last and reply.last_frames else reply.frame
            if reply.ending:
                self._learn_ending(action, reply.ending, grid, reply.reward)
            else:
                self._follow(action, grid, reply.reward)
            if is_last or self._is_told_of_success:
                self._arrive(reply)
        if not self._seeks_return and self._has_cause_to_seek_return:
            self._seeks_return, self._current = True, None
            self._route.clear()

    def _arrive(self, reply: Reply) -> None:
        if not self._seeks_return:
            super()._arrive(reply)
        elif self._has_cause_to_seek_return:
            self.model.reset(reply.frame)
        else:
            self._seeks_return, self._catalogue = False, None
            self._begin_level(reply.frame)

    def _begin_level(self, grid: Ints) -> None:
        super()._begin_level(grid)
        self._current: Plan | None = None
        """The plan that is being followed, from its next step on."""
        self._guide = Guide()
        if not self._renew_planner():
            self.planner.begin_level(self._first, self._board)

    def _renew_planner(self) -> bool:
        """Begin planning afresh if the model has come to read grids in another way."""
        if is_new := self._first.level.catalogue is not self._catalogue:
            self._catalogue, self._current = self._first.level.catalogue, None
            self.planner, self._guide = Planner(self.model), Guide()
            self.planner.begin_level(self._first, self._board)
        return is_new

    def _revise_level(self) -> None:
        super()._revise_level()
        if not self._renew_planner():
            self.planner.searcher.revise_level(self._first, self._board)

    def _win(self, action: Action, reply: Reply) -> None:
        super()._win(action, reply)
        if not self._learns or action == RESTART:
            return
        model, before = self.model, self.model.state
        after = model.imagine(before, action).state
        shown = (grid for grid in reply.last_frames[::-1] if grid.shape == after.view.shape)
        grid = next((grid for grid in shown if not _is_end_screen(grid, after.view)), None)
        if grid is not None:
            grid = self._cleaned(action, grid)
            after = model.recognise(before, action, grid)
        self._learn_ending(action, Ending.WIN, grid, reply.reward)
        if model.state.level.catalogue is before.level.catalogue:
            self.planner.learn(
                SeenTransition(before, action, after.unrevealed or after, Ending.WIN)
            )
            self._current = None
        else:
            self._revise_level()

    def _perceive(self, action: Action, reply: Reply) -> Turn:
        if not self._learns:
            return super()._perceive(action, reply)
        turn, planner = super()._perceive(action, reply), self.planner
        if turn.lost and not turn.ran_out:
            self._learn_loss(turn)
        if self.model.state.level.catalogue is not self._catalogue:
            return turn
        plan, self._current = self._current, None
        if action == RESTART or turn.ran_out:
            planner.begin_life(self._first, turn.after)
            if plan and plan.trail.restarts and action == RESTART:
                self._current = plan._replace(trail=plan.trail._replace(restarts=False))
            self._route.clear()
            return turn
        is_hidden = turn.lost and _is_end_screen(turn.after.view, turn.before.view)
        after = turn.before if is_hidden else turn.after
        planner.learn(SeenTransition(turn.before, action, after, reply.ending, turn.reward))
        if plan and plan.trail.restarts:
            self._current = plan if turn.lost or self._route else None
        elif plan and plan.trail.actions[0] == action:
            if turn.lost or len(plan.trail.actions) == 1:
                planner.close(plan, is_finished=len(plan.trail.actions) == 1)
            else:
                self._current = plan._replace(trail=plan.trail.rest())
            if turn.lost or not planner.foresaw(plan):
                self._route.clear()
        return turn

    def _follow(self, action: Action, grid: Ints, reward: float) -> None:
        if self._learns and self._is_recalling:
            self.model.review(action, grid)
        elif self._learns and not self._is_frozen:
            self.model.learn(action, grid, reward)
        else:
            self.model.follow(action, grid)

    def _learn_ending(
        self, action: Action, ending: Ending, grid: Ints | None, reward: float
    ) -> None:
        if not (self._is_frozen or self._is_recalling):
            self.model.learn_ending(action, ending, grid, reward)

    def _learn_loss(self, turn: Turn) -> None:
        """A picture of a loss often shows its aftermath, so the laws say what has led to it."""
        is_shown = self._bare and not _is_end_screen(turn.after.view, turn.before.view)
        grid = turn.after.view if is_shown else None
        self._learn_ending(turn.action, Ending.LOSE, grid, turn.reward)

    def _plan(self) -> Route:
        """Follow what is left of the last plan, or else make a new one, or else explore."""
        if not self._learns:
            return super()._plan()
        planner, broken, way_out = self.planner, self._current, ()
        planner.is_told_of_success, self._current = self._is_told_of_success, None
        plan = planner.follow(broken) if broken and not broken.trail.restarts else None
        if plan is None:
            if broken:
                planner.close(broken, is_finished=False)
            is_idle = planner.standing.is_at_a_loss() or (
                planner.standing.is_spent and not self._bare
            )
            if is_idle and self._promise() > SETTINGS.fair_promise:
                return self._explore()
            is_learning = not self._is_frozen
            made = planner.plan(self._offers(), self._lifespan, self._may_restart, is_learning)
            if made is None or self._is_outdone_by_graph(made[0]):
                return self._explore()
            plan, way_out = made
        self._current, self._aim = plan, planner.aim_of(plan)
        return [(action, None) for action in way_out or plan.trail.actions]

    def _explore(self) -> Route:
        """Go to an untried action of the graph, and as near to a likely goal as may be."""
        planner, guide = self.planner, self._guide
        planner.searcher.refresh()
        guide.choose(planner.hypotheses.leads(self.model.state.level.is_map))
        route = super()._plan()
        guide.spend(len(route))
        if guide.goal:
            self._aim += f", to come nearer to where {planner.aim_at(guide.goal)}"
        return route

    def _merits(self, slots: Ints, ways: Ints) -> Any:
        if not (self._learns and self._guide.goal):
            return 1.0
        return self._guide.merits(self.graph, slots, ways, self.planner.searcher)

    def _offers(self) -> dict[Action, float]:
        """The present state's actions, each with how often its like has led anywhere."""
        graph, undo = self.graph, self.model.theory.controls.undo
        slots = graph.slots(self._state)
        rates = (self._values.rates()[graph.action_classes[slots]] * graph.priority[slots]).tolist()
        offers = zip(graph.actions[slots], rates, strict=True)
        return {action: rate for action, rate in offers if action and action.key not in undo}

    def _is_outdone_by_graph(self, plan: Plan) -> bool:
        untried = SETTINGS.untried * (not self.planner.searcher.is_lively)
        return plan.rate < untried and plan.rate < untried * self._promise()
