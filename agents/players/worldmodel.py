"""The `worldmodel` player: it learns a theory, and plans in it for goals and for experiments."""

from collections import deque
from dataclasses import replace
from os import PathLike
from typing import Any, NamedTuple

import numpy as np

from ...worldmodel import Ending, Law, SymbolicWorldModel, Theory
from ...worldmodel.goals import Goal
from ...worldmodel.goals.features import Features
from ...worldmodel.goals.measures import named
from ...worldmodel.grids import CLICK, MILLIONTHS, Action, Ints, Mask, Vector
from ...worldmodel.text.templates import SHIPPED
from .arc import RESTART, Reply
from .explorer import Explorer, Turn
from .graph import Route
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
    `maps=False`, it takes a partial view for the whole board. `chance`, `counts` and `templates`
    are the model's. Where a world has chance, or a score and few wins, it plays for return.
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
        self._learns, self._maps = theory is not False, maps
        self._options: dict[str, Any] = {"chance": chance, "counts": counts, "templates": templates}
        self._prior = theory if isinstance(theory, Theory) else None
        self.model = self._model_from(self._prior)

    def _model_from(self, theory: Theory | None, is_arc: bool = False) -> SymbolicWorldModel:
        """Plans rest on laws and on real steps, so the model is judged by its laws alone. The
        player clicks and restarts on whole frames, so it makes no map of an ARC-AGI-3 game."""
        maps = self._maps and not is_arc
        return SymbolicWorldModel(theory, exceptions=False, maps=maps, **self._options)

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
        """The laws that the player plays by."""
        return self.model.theory

    @property
    def beliefs(self) -> list[str]:
        """The goals that wins have borne out, in words, the most trusted first."""
        if self._experience is None:
            return []
        palette = self._planner.layout.palette(self.theory)
        return [goal.text(palette) for goal in self._planner.evidence.beliefs]

    def _new_model(self, blank: Theory) -> SymbolicWorldModel:
        given = self._learns and self._prior is not None
        self.model = self._model_from(self._prior if given else blank, not self._bare)
        self._planner, self._seeker = Planner(self.model), ReturnSeeker(self._rng)
        self._seeks_return = self._is_told_of_success = False
        return self.model

    def explain(self) -> str:
        """The goal or the question, the plan, and the laws that the plan rests on."""
        if self._experience is None:
            return super().explain()
        laws = replace(self.theory, laws=self._laws_of_plan(), gauges=(), exceptions=()).to_dict()[
            "laws"
        ]
        return "\n".join([super().explain(), *(f"Law: {law}" for law in laws)])

    def _laws_of_plan(self) -> tuple[Law, ...]:
        if not self._expected:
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
        actions, planner = [action for action, _ in self._route], self._planner
        boards = [*([] if RESTART in actions else [planner.here]), *self._expected]
        avatars = (board.avatar for board in boards if board.avatar[2] and self._expected)
        way = [(x + width // 2, y + height // 2) for x, y, width, height in avatars]
        clicks = [(action.x, action.y) for action in actions if action.key == CLICK]
        goal = self._current.goal or Goal(())
        return Sketch(way, clicks, named(planner.layout, goal, planner.here))

    @property
    def _has_cause_to_seek_return(self) -> bool:
        """Whether a world has chance, or a score that matters more than wins, and names no success
        to aim for. On a map, chance is no cause, since what has not been seen comes first."""
        if not (self._learns and self._bare) or self._is_told_of_success:
            return False
        shares = (law.chance.share / MILLIONTHS for law in self.theory.laws if law.chance)
        has_chance = any(NEGLIGIBLE < share < 1 - NEGLIGIBLE for share in shares)
        has_chance &= self.theory.window is None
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
            self._seeks_return, self._expected = True, deque()
            self._route.clear()

    def _arrive(self, reply: Reply) -> None:
        if not self._seeks_return:
            super()._arrive(reply)
        elif self._has_cause_to_seek_return:
            self.model.reset(reply.frame)
        else:
            self._seeks_return, self._planner = False, Planner(self.model)
            self._begin_level(reply.frame)

    def _begin_level(self, grid: Ints) -> None:
        super()._begin_level(grid)
        self._planner.begin_level(self._first, self._board, self._counters.mask)
        self._current, self._expected, self._rest = Plan(), deque[Features](), list[Action]()

    def _revise_level(self) -> None:
        """If the model has come to read grids in another way, planning begins afresh."""
        self._rest = [action for action, _ in self._route] or self._rest
        self._expected = deque()
        super()._revise_level()
        if self._first.level.catalogue is not self._planner.layout.catalogue:
            self._planner, self._current = Planner(self.model), Plan()
            self._planner.begin_level(self._first, self._board, self._counters.mask)
        self._planner.revise_level(self._first, self._board, self._counters.mask)

    def _win(self, action: Action, reply: Reply) -> None:
        super()._win(action, reply)
        if not self._learns or action == RESTART:
            return
        model, before = self.model, self.model.state
        guess = model.imagine(before, action)
        after = guess.state
        shown = (grid for grid in reply.last_frames[::-1] if grid.shape == after.view.shape)
        grid = next((grid for grid in shown if not _is_end_screen(grid, after.view)), None)
        if grid is not None:
            grid = self._cleaned(action, grid)
            after = model.recognise(before, action, grid)
        self._learn_ending(action, Ending.WIN, grid, reply.reward)
        if model.state.level.catalogue is before.level.catalogue:
            self._planner.learn(Turn(before, action, after.unrevealed or after), Ending.WIN, guess)
        else:
            self._revise_level()

    def _perceive(self, action: Action, reply: Reply) -> Turn:
        if not self._learns:
            return super()._perceive(action, reply)
        guess = None if action == RESTART else self.model.imagine(self.model.state, action)
        turn = super()._perceive(action, reply)
        if turn.after.level.catalogue is not turn.before.level.catalogue:
            return turn
        if guess is None or turn.ran_out:
            self._planner.begin_life(self._first, turn.after)
        else:
            # The theory comes first, since the step may show which way its key points.
            if turn.lost:
                self._learn_loss(turn)
            self._planner.learn(turn, reply.ending, guess)
        if self._expected:
            surprised = self._expected.popleft().key != self._planner.here.key or turn.lost
            if surprised or not self._expected:
                self._planner.close(self._current, finished=not self._expected)
                self._rest = [] if turn.lost else [action for action, _ in self._route]
                self._route.clear()
                self._expected.clear()
        return turn

    @property
    def _pauses_learning(self) -> bool:
        return self._planner.trust.pauses_learning and not self._seeks_return

    def _follow(self, action: Action, grid: Ints, reward: float) -> None:
        if self._learns and self._is_recalling:
            self.model.review(action, grid)
        elif self._learns and not (self._is_frozen or self._pauses_learning):
            self.model.learn(action, grid, reward)
        else:
            self.model.follow(action, grid)

    def _learn_ending(
        self, action: Action, ending: Ending, grid: Ints | None, reward: float
    ) -> None:
        if not (self._is_frozen or self._is_recalling):
            self.model.learn_ending(action, ending, grid, reward)

    def _learn_loss(self, turn: Turn) -> None:
        grid = None if _is_end_screen(turn.after.view, turn.before.view) else turn.after.view
        self._learn_ending(turn.action, Ending.LOSE, grid, turn.reward)

    def _plan(self) -> Route:
        broken, rest = self._current, self._rest
        self._current, self._expected, self._rest = Plan(), deque(), []
        if not self._learns:
            return super()._plan()
        graph, undo = self.graph, self.theory.controls.undo
        slots = graph.slots(self._state)
        rates = (self._values.rates()[graph.action_classes[slots]] * graph.priority[slots]).tolist()
        offers = zip(graph.actions[slots], rates, strict=True)
        offers = {action: rate for action, rate in offers if action and action.key not in undo}
        plan = self._planner.plan(
            offers, self._lifespan, self._may_restart, (broken, rest), not self._is_frozen
        )
        if plan.path is None or (
            plan.rate < SETTINGS.untried
            and plan.rate < SETTINGS.untried * self._nearest_untried()[0]
        ):
            return super()._plan()
        steps, self._current, self._aim = plan.path.steps(), plan._replace(path=None), plan.aim
        self._expected.extend(node.features for _, node in steps)
        return [(action, None) for action, _ in steps]
