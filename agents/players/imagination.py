"""The world as a search sees it: the theory's steps, overruled wherever a real one is known."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ...worldmodel import Ending, State, SymbolicWorldModel
from ...worldmodel.goals import Chart, Fact
from ...worldmodel.goals.survey import Survey
from ...worldmodel.grids import Action
from .settings import SETTINGS


@dataclass(slots=True, eq=False)
class Node:
    """A state of the simulator, with the steps that have been imagined from it."""

    state: bytes
    survey: Survey
    edges: dict[Action, "Edge"] = field(default_factory=dict)


class Edge(NamedTuple):
    """An imagined step. `situation` is what its action meets."""

    target: Node
    ending: Ending
    confidence: float
    situation: tuple[Fact, ...]
    real: bool
    """Whether it has really been taken from a board that looked the same."""


class Precedent(NamedTuple):
    """The latest real step that was taken by some action from some board."""

    before: State
    after: State
    key: int
    """The fingerprint of the board that it led to."""
    lost: bool


class Imagination:
    """Belongs to one level. Its nodes last for as long as the theory says the same."""

    def __init__(self, model: SymbolicWorldModel, chart: Chart) -> None:
        self._model, self.chart = model, chart
        self._precedents: dict[tuple[int, Action], Precedent] = {}
        self.effort = 0.0
        """The steps that have been imagined so far."""
        self.version = 0
        """Rises whenever a step may come out otherwise than it did."""
        self._basis: object = None
        self._start: Node | None = None
        self._nodes: dict[bytes, Node] = {}
        self._by_key: dict[int, list[Node]] = {}

    def refresh(self) -> None:
        """Take up the model's present theory."""
        theory, level, chart = self._model.theory, self._model.state.level, self.chart
        basis = theory.stages, theory.controls, level.bars, chart.stride, len(chart.movers)
        basis += level.scrolls and level, level.digest, int(chart.counters.sum())
        if basis != self._basis or len(self._nodes) > SETTINGS.most_effort:
            self.version += basis != self._basis
            self._basis, self._level = basis, level
            self._simulator, self._controls = self._model.simulator(), theory.controls
            # Nodes refer to each other in cycles, which would keep them until a collection.
            for node in self._nodes.values():
                node.edges.clear()
            self._nodes, self._by_key, self._start = {}, {}, None

    def remember(self, key: int, action: Action, precedent: Precedent) -> None:
        """Note a real step from the board with this fingerprint."""
        old, self._precedents[key, action] = self._precedents.get((key, action)), precedent
        if old is None or old[2:] != precedent[2:]:
            for node in self._by_key.get(key, ()):
                if (edge := node.edges.pop(action, None)) is not None:
                    lost = edge.ending == Ending.LOSE
                    self.version += (edge.target.survey.key, lost) != precedent[2:]

    def node(self, state: State) -> Node:
        """The node of a state that the model has seen."""
        state = State(self._level, state.packed)
        packed = self._simulator.shrink(state)
        return self._intern(packed, state)

    def start(self, first: State) -> Node:
        """The node that a restart leads to, with the movers that the theory now knows."""
        if self._start is None:
            twin = self._model.frozen()
            twin.reset(first.frame)
            self._start = self.node(twin.state)
        return self._start

    def _intern(self, packed: bytes, state: State | None) -> Node:
        position = self._simulator.position(packed)
        if (node := self._nodes.get(position)) is None:
            node = self._nodes[position] = Node(packed, self.chart.survey(state))
            self._by_key.setdefault(node.survey.key, []).append(node)
        return node

    def step(self, node: Node, action: Action) -> Edge:
        """Imagine an action."""
        if (edge := node.edges.get(action)) is not None:
            self.effort += SETTINGS.recall
            return edge
        target, ending, confidence = self._predict(node, action)
        if (real := self._precedents.get((node.survey.key, action))) is not None:
            said = target.survey.key, ending == Ending.LOSE
            if said == real[2:]:
                ending, confidence = Ending.LOSE if real.lost else Ending.NONE, 1.0
            elif not self._explains(real, action):
                target, confidence = self.node(real.after), 1.0
                ending = Ending.LOSE if real.lost else Ending.NONE
        situation = self.chart.situation(node.survey, action, self._controls)
        edge = node.edges[action] = Edge(target, ending, confidence, situation, real is not None)
        return edge

    def _predict(self, node: Node, action: Action) -> tuple[Node, Ending, float]:
        self.effort += 1
        packed, ending, confidence = self._simulator.step(node.state, action)
        return self._intern(packed, None), ending, confidence

    def _explains(self, real: Precedent, action: Action) -> bool:
        """Whether the theory is right about a real step, given the hidden state of that time."""
        target, ending, _ = self._predict(self.node(real.before), action)
        return (target.survey.key, ending == Ending.LOSE) == real[2:]
