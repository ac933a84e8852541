"""Best-first searches in imagination: for a goal, and for the experiment that is most worth it."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import count
from math import inf
from typing import NamedTuple

from ...worldmodel.goals import Form, Goal
from ...worldmodel.goals.survey import Survey
from ...worldmodel.grids import Action
from ...worldmodel.model import KNOWN
from .imagination import Edge, Imagination, Node
from .settings import SETTINGS


class Path(NamedTuple):
    """A way to a node. `visited` are the sites that the pilot has stood on in this life."""

    node: Node
    visited: int
    actions_left: float
    cost: float = 0.0
    action: Action | None = None
    previous: "Path | None" = None

    def then(self, action: Action, node: Node, cost: float = 1.0) -> "Path":
        """One action longer."""
        visited = self.visited | node.survey.touched
        return Path(node, visited, self.actions_left - 1, self.cost + cost, action, self)

    def steps(self) -> list[tuple[Action, Node]]:
        """Each action, with where it should lead."""
        path, steps = self, []
        while path and path.action:
            steps.append((path.action, path.node))
            path = path.previous
        return steps[::-1]


class Finding(NamedTuple):
    """The way to a goal if it was `reached`, and otherwise to the state that is nearest to it."""

    path: Path
    distance: float
    reached: bool
    exhausted: bool = False
    """There is no way, unless the theory is wrong."""
    test: Path | None = None
    """The way to the step that most deserves a try, of those in doubt or expected to be idle."""
    doubt: float = 0.0


@dataclass(frozen=True)
class Search:
    """Searches from the `origins`, taking from each node the actions that `actions` gives."""

    imagination: Imagination
    origins: Sequence[Path]
    actions: Callable[[Path], Sequence[Action]]
    worth: Callable[[Path, Action, Edge], float]
    """What a step would teach."""
    danger: Callable[[Survey, Edge], float]

    def _steps(self, path: Path) -> Iterator[tuple[Action, Edge]]:
        for action in self.actions(path) if path.actions_left > 0 else ():
            yield action, self.imagination.step(path.node, action)

    def for_goal(self, goal: Goal, effort: float, is_spent: Callable[[Path], bool]) -> Finding:
        """A short way to a step that meets the goal, other than those that `is_spent` rules out."""
        first, *others = SETTINGS.greed
        found = self._for_goal(goal, min(effort / 3, 2 * SETTINGS.goal_effort), first, is_spent)
        for greed in others:
            if not (found.reached or found.exhausted):
                found = self._for_goal(goal, effort * 2 / 3, greed, is_spent)
        return found

    def _for_goal(
        self, goal: Goal, effort: float, greed: float, is_spent: Callable[[Path], bool]
    ) -> Finding:
        """Weighted A*. States that bring nothing new wait, as in best-first width search."""
        imagination, chart, finish = self.imagination, self.imagination.chart, goal.finish
        distance, end, order = chart.distance(goal), imagination.effort + effort, count()
        watched = sum(chart.bits_of(f.colour) for f in goal.facts if f.form is Form.VISITED)
        known: dict[tuple[Node, int], tuple[float, bool, float]] = {}
        alike: Counter[tuple[object, ...]] = Counter()
        queue = [(path.cost, 0.0, next(order), path) for path in self.origins]
        nearest = Finding(self.origins[0], inf, False)
        test, doubt, urge, risky = None, 0.0, 0.0, None
        while queue and imagination.effort < end:
            path = heappop(queue)[-1]
            if risky and path.cost >= SETTINGS.danger:
                break
            for action, edge in self._steps(path):
                danger, survey = self.danger(path.node.survey, edge), edge.target.survey
                if danger == inf:
                    continue
                onward = path.then(action, edge.target, 1 + danger)
                name = edge.target, onward.visited & watched
                cost, holds, left = known.get(name) or (inf, *distance(survey, onward.visited))
                imagination.effort += SETTINGS.recall * (cost == inf)
                met = holds and (finish is None or finish in edge.situation)
                if met and not is_spent(onward):
                    if onward.cost < SETTINGS.danger:
                        return Finding(onward, 0.0, True)
                    risky = risky or Finding(onward, 0.0, True)
                if survey.key == path.node.survey.key or edge.confidence < KNOWN:
                    worth, way = self.worth(path, action, edge), 1 + left + onward.cost / 4
                    if worth / way > urge:
                        test, doubt, urge = onward, worth, worth / way
                if onward.cost >= cost:
                    continue
                known[name] = onward.cost, holds, left
                if left < nearest.distance and onward.cost < SETTINGS.danger:
                    nearest = Finding(onward, left, False)
                likeness = survey.pilot, survey.context, left
                wait = SETTINGS.staleness * alike[likeness] * bool(survey.pilot[2])
                alike[likeness] += 1
                heappush(queue, (onward.cost + greed * left + wait, left, next(order), onward))
        return (risky or nearest)._replace(
            exhausted=imagination.effort < end, test=test, doubt=doubt
        )

    def for_experiment(self, effort: float) -> tuple[float, Path | None]:
        """The step with the most `worth` for each action that it takes, and that rate. Few steps
        are worth more than 1. A state with the pilot where it has been before waits."""
        imagination, order = self.imagination, count()
        end, best, chosen = imagination.effort + effort, 0.0, None
        queue = [(path.cost, next(order), path) for path in self.origins]
        known = {path.node for path in self.origins}
        alike: Counter[tuple[object, ...]] = Counter()
        while queue and imagination.effort < end:
            rank, _, path = heappop(queue)
            if 1 / (rank + 1 + SETTINGS.overhead) <= best:
                break
            for action, edge in self._steps(path):
                imagination.effort += SETTINGS.recall
                rate = self.worth(path, action, edge) / (path.cost + 1 + SETTINGS.overhead)
                if rate > best:
                    best, chosen = rate, path.then(action, edge.target)
                if edge.target not in known and not self.danger(path.node.survey, edge):
                    known.add(edge.target)
                    onward, survey = path.then(action, edge.target), edge.target.survey
                    likeness = survey.pilot, survey.context
                    wait = SETTINGS.overhead * (alike[likeness] + min(alike[survey.pilot], 3))
                    alike.update([likeness, survey.pilot] if survey.pilot[2] else [likeness])
                    heappush(queue, (onward.cost + wait, next(order), onward))
        return best, chosen
