"""The world as a search sees it: the theory's steps, overruled wherever a real one is known."""

from collections import Counter
from collections.abc import Iterable, Sequence
from copy import copy, deepcopy
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

from ...worldmodel import Ending, Law, State, SymbolicWorldModel
from ...worldmodel.goals import GoalFact, Layout
from ...worldmodel.goals.features import Features
from ...worldmodel.grids import CLICK, Action
from ...worldmodel.language import words
from ...worldmodel.language.words import Verb, View
from ...worldmodel.simulating.packer import reads_past
from .settings import SETTINGS


@dataclass(slots=True, eq=False)
class Node:
    """A state of the simulator, with the steps that have been imagined from it."""

    state: bytes
    features: Features
    edges: dict[Action, "ImaginedStep"] = field(default_factory=dict)


class ImaginedStep(NamedTuple):
    """An imagined step. `situation` is what its action meets."""

    target: Node
    ending: Ending
    confidence: float
    reward: float
    situation: tuple[GoalFact, ...]
    real: bool
    """Whether the step has really been taken from a board that looked the same."""


class TakenStep(NamedTuple):
    """The latest real step that was taken by some action from some board."""

    before: State
    after: State
    key: int
    """The fingerprint of the board that the step led to."""
    ending: Ending
    reward: float


class Imagination:
    """The imagined states of one level, which are kept for as long as the theory says the same."""

    def __init__(self, model: SymbolicWorldModel, layout: Layout) -> None:
        self._model, self.layout = model, layout
        self._real_steps: dict[tuple[int, Action], TakenStep] = {}
        self._repeats = Counter[tuple[int, Action]]()
        self.effort = 0.0
        """The steps that have been imagined so far."""
        self.live = set[GoalFact]()
        """The clicks that have been imagined to change the board."""
        self.version = 0
        """Rises whenever a step may come out otherwise than it did."""
        self._basis: object = None
        self._start: Node | None = None
        self._nodes: dict[bytes, Node] = {}
        self._by_key: dict[int, list[Node]] = {}

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """Copy the nodes in a loop, since their edges run too deep for recursion."""
        twin = memo[id(self)] = copy(self)
        nodes = {node: Node(node.state, node.features) for node in self._nodes.values()}
        for old, new in nodes.items():
            new.edges = {key: e._replace(target=nodes[e.target]) for key, e in old.edges.items()}
            memo[id(old)] = new
        vars(twin).update(deepcopy(vars(self), memo))
        return twin

    @property
    def is_full(self) -> bool:
        """Whether there are as many nodes as memory is allowed for."""
        return len(self._nodes) > SETTINGS.most_nodes

    def refresh(self, hopes: Iterable[Law] = ()) -> None:
        """Take up the model's present theory, and some more laws that may hold."""
        theory, state, layout = self._model.theory, self._model.state, self.layout
        setting, sprites = state.setting, {sprite[:2] for sprite in theory.sprites}
        laws = *filter(_serves_search, theory.laws), *hopes
        basis = laws, theory.arrows, theory.facings, sprites, layout.steering, layout.stride
        basis += setting.level, setting.lattice, setting.stride, int(layout.counters.sum())
        if basis != self._basis or self.is_full:
            self.version += basis != self._basis
            self._basis, self._level = basis, state.level
            unbudgeted = replace(state, readings={}, counts={})
            self._simulator = self._model.simulator(unbudgeted, laws)
            # Nodes refer to each other in cycles, which would keep them until a collection.
            for node in self._nodes.values():
                node.edges.clear()
            self._nodes, self._by_key, self._start = {}, {}, None

    def remember(self, key: int, action: Action, real: TakenStep) -> None:
        """Note a real step from the board with this fingerprint. An outcome that has been
        repeated gives way only to one that recurs, since a single other may be a slip."""
        old, step = self._real_steps.get((key, action)), (key, action)
        same = old is not None and _seen(old) == _seen(real)
        self._repeats[step] = min(self._repeats[step] + (1 if same else -1), SETTINGS.most_repeats)
        if self._repeats[step] >= 0 and not same:
            return
        self._real_steps[step], self._repeats[step] = real, max(self._repeats[step], 0)
        if old is None or old[2:] != real[2:]:
            for node in self._by_key.get(key, ()):
                if (edge := node.edges.pop(action, None)) is not None:
                    self.version += _said(edge.target, edge.ending) != _seen(real)

    def node(self, state: State) -> Node:
        """The node of a state that the model has seen."""
        return self._intern(self._simulator.shrink(replace(state, level=self._level)))

    def without(self, node: Node, movers: Sequence[Sequence[int]]) -> Node:
        """A node without some movers, given as rows of `Features.movers`."""
        packed = self._simulator.without(node.state, {(x, y) for x, y, *_ in movers})
        return self._intern(packed)

    def start(self, first: State) -> Node:
        """The node that a restart leads to, with the movers that the theory now knows."""
        if self._start is None:
            twin = self._model.frozen()
            twin.reset(first.grid)
            self._start = self.node(twin.state)
        return self._start

    def _intern(self, packed: bytes) -> Node:
        position = self._simulator.position(packed)
        if (node := self._nodes.get(position)) is None:
            features = self.layout.features_of(*self._simulator.parts(packed))
            node = self._nodes[position] = Node(packed, features)
            self._by_key.setdefault(node.features.key, []).append(node)
        return node

    def step(self, node: Node, action: Action) -> ImaginedStep:
        """Imagine an action."""
        if (edge := node.edges.get(action)) is not None:
            self.effort += SETTINGS.cached_step_cost
            return edge
        target, ending, confidence, reward = self._predict(node, action)
        if (real := self._real_step(node.features.key, action)) is not None:
            if _said(target, ending) == _seen(real):
                ending, confidence, reward = real.ending, 1.0, real.reward
            elif not self._explains(real, action):
                target, ending, reward = self.node(real.after), real.ending, real.reward
                confidence = 1.0
        situation = self.layout.situation(node.features, action, self._simulator.theory)
        if action.key == CLICK and target.features.key != node.features.key:
            self.live.add(situation[0])
        edge = ImaginedStep(target, ending, confidence, reward, situation, real is not None)
        node.edges[action] = edge
        return edge

    def _real_step(self, key: int, action: Action) -> TakenStep | None:
        """The real step from a board, with its states as the model now reads them."""
        if (real := self._real_steps.get((key, action))) is not None:
            before, after = map(self._model.current, real[:2])
            real = self._real_steps[key, action] = real._replace(before=before, after=after)
        return real

    def _predict(self, node: Node, action: Action) -> tuple[Node, Ending, float, float]:
        self.effort += 1
        packed, ending, confidence = self._simulator.step(node.state, action)
        target = node if packed == node.state else self._intern(packed)
        return target, ending, confidence, 0.0 if ending == Ending.WIN else self._simulator.reward

    def _explains(self, real: TakenStep, action: Action) -> bool:
        """Whether the theory is right about a real step, given the hidden state of that time."""
        return _said(*self._predict(self.node(real.before), action)[:2]) == _seen(real)


def _serves_search(law: Law) -> bool:
    """A law of winning that reads hidden state mostly rests on a coincidence. It would make every
    state carry its past, and tell apart states that are alike. A search has no budget bar."""
    for condition in law.conditions:
        asks_budget = (condition.view, condition.attribute) == (
            View.MOMENT,
            words.Fact.ACTIONS_LEFT,
        )
        if asks_budget and not condition.denied:
            return False
    return not (law.effect.verb == Verb.WIN and reads_past(law))


def _said(target: Node, ending: Ending) -> tuple[int, bool]:
    return target.features.key, ending == Ending.LOSE


def _seen(real: TakenStep) -> tuple[int, bool]:
    return real.key, real.ending == Ending.LOSE
