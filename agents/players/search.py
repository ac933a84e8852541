"""Best-first searches in imagination: for a goal, and for the step that is most worth taking."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from heapq import heappop, heappush, nsmallest
from itertools import count
from math import inf
from typing import NamedTuple

from ...worldmodel import Ending
from ...worldmodel.goals import Form, Goal, Layout
from ...worldmodel.goals.distances import outline
from ...worldmodel.goals.features import Features
from ...worldmodel.goals.measures import distance_to, kinds_in, sites_to_fill
from ...worldmodel.grids import CLICK, Action
from ...worldmodel.worlds.confidence import KNOWN
from .dead_ends import Placement, dead_ends, loads_of
from .imagination import Imagination, ImaginedStep, Node
from .settings import SETTINGS


class Path(NamedTuple):
    """A way to a node. `visited` are the sites that the avatar has stood on in this life."""

    node: Node
    visited: int
    actions_left: float
    cost: float = 0.0
    action: Action | None = None
    previous: "Path | None" = None

    def then(self, action: Action, node: Node, cost: float = 1.0) -> "Path":
        """One action longer."""
        visited = self.visited | node.features.touched
        return Path(node, visited, self.actions_left - 1, self.cost + cost, action, self)

    def steps(self) -> list[tuple[Action, Node]]:
        """Each action, with where it should lead."""
        path, steps = self, []
        while path and path.action:
            steps.append((path.action, path.node))
            path = path.previous
        return steps[::-1]


type Worth = Callable[[Path, Action, ImaginedStep], float]
"""The worth of taking a step at the end of a path."""


class SearchResult(NamedTuple):
    """The way to a goal if it was `reached`, and otherwise to the state that is nearest to it."""

    path: Path
    distance: float
    reached: bool
    exhausted: bool = False
    """There is no way, unless the theory is wrong."""
    test: Path | None = None
    """The way to the step that most deserves a try, of those in doubt or expected to be idle."""
    doubt: float = 0.0


class GoalTest:
    """A goal as a search tests it. `is_spent` rules out the ways that have met it in vain, and
    `by_law` lets any step count that the laws say wins."""

    def __init__(
        self, layout: Layout, goal: Goal, is_spent: Callable[[Path], bool], by_law: bool
    ) -> None:
        self.distance, self._kinds = distance_to(layout, goal), kinds_in(layout, goal)
        self.watched = sum(layout.bits_of(f.colour) for f in goal.facts if f.form is Form.VISITED)
        """The sites whose visits matter."""
        self._finishes = goal.finish and layout.instances(goal.finish)
        self._is_spent, self._by_law = is_spent, by_law
        self.sites, self.dead_ends = sites_to_fill(layout, goal), set[Placement]()

    def is_met(self, path: Path, edge: ImaginedStep, holds: bool) -> bool:
        """Whether a path's last step meets the goal, given whether its board does."""
        if edge.ending == Ending.WIN and (edge.real or self._by_law):
            return True
        finished = holds and not (self._finishes and self._finishes.isdisjoint(edge.situation))
        return finished and not self._is_spent(path)

    def dead_end_cost(self, features: Features) -> float:
        """How long a state waits if it has a load in a dead end."""
        lost = self.dead_ends and not self.dead_ends.isdisjoint(loads_of(features))
        return SETTINGS.known_loss_cost if lost else 0.0

    def novelty_key(self, features: Features, left: float) -> tuple[Hashable, float]:
        """What states share if one brings nothing new after another, and how long it then waits."""
        if features.avatar[2]:
            return (features.pose, features.context, left), SETTINGS.revisit_cost
        return (features.context, outline(features.board, self._kinds)), SETTINGS.overhead


@dataclass(frozen=True)
class Search:
    """Searches from the `origins`, taking from each node the actions that `actions` gives."""

    imagination: Imagination
    origins: Sequence[Path]
    actions: Callable[[Path], Sequence[Action]]
    worth: Worth
    """What a step would teach."""
    danger: Callable[[Features, ImaginedStep], float]

    def _steps(self, path: Path) -> Iterator[tuple[Action, ImaginedStep]]:
        if path.actions_left > 0:
            for action in self.actions(path):
                yield action, self.imagination.step(path.node, action)

    def retrace(self, actions: Sequence[Action], target: GoalTest) -> Path | None:
        """The way by some actions, if it is safe and still meets a goal."""
        path = self.origins[0]
        for action in actions:
            edge = self.imagination.step(path.node, action)
            if self.danger(path.node.features, edge) or path.actions_left <= 0:
                return None
            path = path.then(action, edge.target)
            if target.is_met(path, edge, target.distance(edge.target.features, path.visited)[0]):
                return path
        return None

    def for_goal(self, target: GoalTest, effort: float) -> SearchResult:
        """A short way to a step that meets a goal. A long search first learns the dead ends."""
        first, *others = SETTINGS.heuristic_weights
        found = self._for_goal(target, min(effort / 3, 2 * SETTINGS.goal_effort), first)
        for weight in others:
            if not (found.reached or found.exhausted):
                if effort > SETTINGS.goal_budget:
                    start = self.origins[0]
                    keys = [action for action in self.actions(start) if action.key != CLICK]
                    args = self.imagination, start.node, keys, target.sites, effort / 4
                    target.dead_ends = dead_ends(*args)
                found = self._for_goal(target, effort * 2 / 3, weight)
        return found

    def _for_goal(self, target: GoalTest, effort: float, weight: float) -> SearchResult:
        """Weighted A*. States that bring nothing new wait, as in best-first width search."""
        imagination, order = self.imagination, count()
        end, alike = imagination.effort + effort, Counter[Hashable]()
        known: dict[tuple[Node, int], tuple[float, bool, float]] = {}
        queue = [(path.cost, 0.0, next(order), path) for path in self.origins]
        nearest, risky = SearchResult(self.origins[0], inf, False), None
        doubts: list[tuple[float, int, Path, ImaginedStep]] = []
        first = target.distance(self.origins[0].node.features, self.origins[0].visited)[1]
        while queue and imagination.effort < end and not imagination.is_full:
            path = heappop(queue)[-1]
            if risky and path.cost >= SETTINGS.known_loss_cost:
                break
            here = path.node.features
            for action, edge in self._steps(path):
                danger, features = self.danger(here, edge), edge.target.features
                if danger == inf:
                    continue
                onward = path.then(action, edge.target, 1 + danger)
                name = edge.target, onward.visited & target.watched
                cost, holds, left = known.get(name) or (inf, *target.distance(features, name[1]))
                imagination.effort += SETTINGS.cached_step_cost * (cost == inf)
                if target.is_met(onward, edge, holds):
                    if onward.cost < SETTINGS.known_loss_cost:
                        return SearchResult(onward, 0.0, True)
                    risky = risky or SearchResult(onward, 0.0, True)
                if features.key == here.key or edge.confidence < KNOWN:
                    way = first + onward.cost if action.key == CLICK else left + onward.cost / 4
                    doubts.append((1 + way, next(order), onward, edge))
                if onward.cost >= cost:
                    continue
                known[name] = onward.cost, holds, left
                if left < nearest.distance and onward.cost < SETTINGS.known_loss_cost:
                    nearest = SearchResult(onward, left, False)
                novelty_key, wait = target.novelty_key(features, left)
                rank = (
                    onward.cost
                    + weight * left
                    + wait * alike[novelty_key]
                    + target.dead_end_cost(features)
                )
                alike[novelty_key] += 1
                heappush(queue, (rank, left, next(order), onward))
        exhausted = imagination.effort < end and not imagination.is_full
        return risky or self._with_test(nearest._replace(exhausted=exhausted), doubts)

    def _with_test(
        self, found: SearchResult, doubts: list[tuple[float, int, Path, ImaginedStep]]
    ) -> SearchResult:
        """A failed search's finding, with the doubt that is worth most for its distance."""
        test, doubt, urge = None, 0.0, 0.0
        for way, _, path, edge in nsmallest(SETTINGS.most_tests, doubts):
            assert path.previous and path.action
            if (worth := self.worth(path.previous, path.action, edge)) / way > urge:
                test, doubt, urge = path, worth, worth / way
        return found._replace(test=test, doubt=doubt)

    def for_any(self, is_wanted: Worth, effort: float) -> Path | None:
        """The way to any step that is wanted. A state waits behind all those that are newer, by how
        often its like has come: in what is on the board, or in the avatar's pose and load."""
        imagination, order, origin = self.imagination, count(), self.origins[0]
        end, queue = imagination.effort + effort, [(0, 0.0, next(order), origin)]
        known, alike = {origin.node}, Counter[Hashable]()
        while queue and imagination.effort < end:
            path = heappop(queue)[-1]
            for action, edge in self._steps(path):
                if self.danger(path.node.features, edge):
                    continue
                if is_wanted(path, action, edge):
                    return path.then(action, edge.target)
                if edge.target not in known and not (edge.ending == Ending.WIN and edge.real):
                    known.add(edge.target)
                    onward, features = path.then(action, edge.target), edge.target.features
                    names = features.context, (features.pose, features.held)
                    wait = min(alike[name] for name in names)
                    alike.update(names)
                    heappush(queue, (wait, onward.cost, next(order), onward))
        return None

    def for_step(self, worth: Worth, effort: float) -> tuple[float, Path | None]:
        """The step with the most `worth` for each action that it takes, and that rate. Few steps
        are worth more than 1. A state with the avatar as it has been before waits."""
        imagination, order = self.imagination, count()
        end, best, chosen = imagination.effort + effort, 0.0, None
        queue = [(path.cost, next(order), path) for path in self.origins]
        known, alike = {path.node for path in self.origins}, Counter[Hashable]()
        while queue and imagination.effort < end:
            path = heappop(queue)[-1]
            if 1 / (path.cost + 1 + SETTINGS.overhead) <= best:
                continue
            for action, edge in self._steps(path):
                imagination.effort += SETTINGS.cached_step_cost
                rate = worth(path, action, edge) / (path.cost + 1 + SETTINGS.overhead)
                if rate > best:
                    best, chosen = rate, path.then(action, edge.target)
                ends = edge.ending == Ending.WIN and edge.real
                if not (edge.target in known or ends or self.danger(path.node.features, edge)):
                    known.add(edge.target)
                    cost = 1 + SETTINGS.guess_cost * (edge.confidence < KNOWN)
                    onward, features = path.then(action, edge.target, cost), edge.target.features
                    novelty_key = features.pose, features.context
                    wait = SETTINGS.overhead * (alike[novelty_key] + min(alike[features.pose], 3))
                    alike.update(
                        [novelty_key, features.pose] if features.avatar[2] else [novelty_key]
                    )
                    if 1 / (onward.cost + wait + SETTINGS.overhead) > best:
                        heappush(queue, (onward.cost + wait, next(order), onward))
        return best, chosen
