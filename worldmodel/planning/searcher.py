"""Searches one game by its theory, and keeps the real steps by which a search judges the laws."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import inf
from typing import Any, NamedTuple

import numpy as np

from ..grids import CLICK, MILLIONTHS, NO_KEY, Action, Ending, Mask
from ..language.goals import Clause, Demand, Finish, Goal, Quantifier
from ..language.laws import Effect, Law, Test, counts_of
from ..language.words import BOARD_LAYER, NO_WAY, Attribute, Fact, Verb, View
from ..modelling.model import SymbolicWorldModel
from ..running.advancing import JUDGES
from ..simulating.packer import needs_of, reads_past
from ..worlds.state import State
from . import novelty as n
from . import survey as s
from . import tree as t
from .kinds import Kinds, step_of

MOST_NODES, WORDS_PER_NODE = 600_000, 48
MOST_REAL_STEPS, MOST_READ_AGAIN = 600, 200
OUTCOMES, MARKS = 2**16, 2**18
_JUDGING = Law(Effect(Verb.PAY, BOARD_LAYER, argument=(0, 0)))
"""Earns nothing. With it, the simulator lays out the board that each step leaves."""


class Step(NamedTuple):
    """A real step."""

    before: State
    action: Action
    after: State
    ending: Ending = Ending.NONE
    reward: float = 0.0


class Glimpse(NamedTuple):
    """What goals can say of a real step."""

    present: frozenset[Test]
    true: frozenset[Demand]
    """The finishes that the action has fulfilled, and the clauses of "some" and of "every" that
    hold of the kinds that are present."""


class Witnessed(NamedTuple):
    """What a real step has shown."""

    digest: int
    """A fingerprint of the board that it has left."""
    is_wrong: bool
    """Whether the laws got it wrong in a way that matters to the avatar."""
    glimpse: Glimpse
    context: int


class Way(NamedTuple):
    """A way through imagined states."""

    actions: tuple[Action, ...]
    digests: tuple[int, ...]
    places: tuple[tuple[int, int], ...]
    """After each action: the board's fingerprint, and the avatar's (x, y) or (-1, -1)."""
    cost: float
    """Its actions, and what its risks count for."""
    score: float
    distance: float
    """How far from the guiding goal it ends."""
    met: list[Test]
    """The kinds that its last action meets."""
    restarts: bool
    """Whether it begins in the level's first state."""
    start: tuple[int, int]
    """Where the avatar sets out."""

    def rest(self) -> "Way":
        """The way from its second step on."""
        parts = self.actions[1:], self.digests[1:], self.places[1:], self.cost - 1
        return Way(*parts, self.score, self.distance, self.met, False, self.places[0])


class Findings(NamedTuple):
    """What one search has found."""

    ways: dict[int | Goal, Way]
    """By goal, or by one of the purposes that `tree` lists."""
    distance: float
    """How far the guiding goal is now."""
    unmet: dict[Demand, tuple[int, int]]
    """How many things are wrong for each demand: now, and at the least."""
    work: int
    is_exhausted: bool


class Query(NamedTuple):
    """What to search for. The fields after `goals` are those of `tree.Order`."""

    offers: Mapping[Action, float] | Sequence[Action]
    """The actions, each with how often its like has led anywhere, or a script to follow."""
    work: float
    goals: Sequence[Goal] = ()
    """The first guides the search."""
    greed: float = 0.0
    patience: float = 3.0
    ends: int = t.NOWHERE
    longest: tuple[float, float] = (inf, inf)
    restart_cost: float = inf
    usual_reward: float = 0.0
    lure: float = 0.0
    nearest: float = 0.0


@dataclass
class _Taken:
    step: Step
    digest: int
    was_foreseen: bool
    repeats: int = 0
    packed: bytes = field(default=b"", repr=False)


class Searcher:
    """Searches the levels of one game."""

    def __init__(self, model: SymbolicWorldModel) -> None:
        self._model, self.kinds = model, Kinds(model.state.level.catalogue)
        self._outcomes: np.ndarray = np.zeros(OUTCOMES, n.OUTCOMES)
        self._recent: np.ndarray = np.zeros(1, n.RECENT)
        self.moving, self.steered = set[Test](), set[Test]()
        """The kinds that have been seen to move, apart from the avatar, and the avatar's."""
        self.told: list[Clause] = []
        """More clauses, of any form, that each glimpse is to speak of."""
        self.wanted: list[Test] = []
        """The kinds that the likeliest goal names."""
        self.version = 0
        """Rises whenever a step may come out otherwise than it did."""

    def begin_level(self, first: State, mask: Mask) -> None:
        """Take up a level, of whose pixels a `mask` is the board."""
        self.kinds.begin_level(first, self.wanted)
        self._marks = np.zeros(MARKS, np.int32)
        self._recent["clickable"] = self.kinds.mask(getattr(self, "_clickable", ()))
        self.revise_level(first, mask)

    def revise_level(self, first: State, mask: Mask) -> None:
        """Go on with a level whose map has changed, so that it now begins with `first`."""
        self._base, self._is_board = first, mask.astype(np.int32).ravel()
        self._taken: dict[int, _Taken] = {}
        self._reading = self._packing = self._basis = None
        self._recent["chart"] += 1
        self.kinds.take_in(first, is_new_ground=True)
        self.kinds.counts |= self.kinds.count(first)
        self.first = first
        """The state that a restart leads to."""

    def begin_life(self, first: State) -> None:
        """Note that the level has begun again."""
        self.first = first
        self._recent["life"] += 1
        self._recent["again"] = self._recent["history"] = self._recent["event"] = 0

    def refresh(self) -> None:
        """Take up the model's present theory, and its present way of reading boards."""
        model, theory, setting = self._model, self._model.theory, self._model.state.setting
        laws = _JUDGING, *filter(_serves_search, theory.laws)
        reading = {sprite[:2] for sprite in theory.sprites}, setting.lattice, setting.level
        basis = laws, theory.arrows, theory.facings, model.steering, setting.stride, reading
        if basis == self._basis:
            return
        self.version, self._basis = self.version + 1, basis
        self._base = self._current(self._base)
        self._simulator = model.simulator(replace(self._base, readings={}, counts={}), laws)
        needs = self._simulator.stepper.workshop.bench.needs
        self._has_hidden_state = bool(needs_of(laws)[:JUDGES].any() or counts_of(laws))
        packing, self._packing = self._packing, (needs.tobytes(), counts_of(laws), reading)
        if packing != self._packing:
            for taken in self._taken.values():
                taken.packed = b""
        if reading != self._reading:
            steps, self._taken, self._reading = [*self._taken.values()], {}, reading
            for taken in steps[-MOST_READ_AGAIN:]:
                self._go_over(taken.step, notes=False)

    def _current(self, state: State) -> State:
        return self._model.current(state)

    def _pack(self, state: State) -> bytes:
        return self._simulator.stepper.pack(self._current(state))

    def witness(self, step: Step) -> Witnessed:
        """Learn from a real step. The laws are judged as they were before it, if that can be."""
        theory, setting, steering = (
            self._model.theory,
            self._model.state.setting,
            self._model.steering,
        )
        if (
            {sprite[:2] for sprite in theory.sprites},
            setting.lattice,
            setting.level,
        ) != self._reading:
            self.refresh()
        self.kinds.take_in(step.after, is_new_ground=False)
        things = step.after.reading.board.things
        self.steered |= self.kinds.of_things(things, steering.avatars)
        self.moving = (self.moving | self.kinds.of_things(things, steering.movers)) - self.steered
        found = self._go_over(step, notes=step.action.key != NO_KEY)
        self._clickable = self.kinds.among(int(self._recent["clickable"][0]))
        return found

    def _go_over(self, step: Step, notes: bool) -> Witnessed:
        before, action, after, ending, reward = step
        packed = self._pack(after)
        desk = self._desk(Query([action], 0), [self._pack(before), packed], self.told, [])
        desk, (name, guess, last, met, is_wrong) = self._run(
            t.witness, desk, int(ending), round(reward * MILLIONTHS), notes
        )
        nodes: Any = desk.tree.nodes
        digest, is_foreseen = (
            int(nodes[last]["digest"]),
            nodes[last]["digest"] == nodes[guess]["digest"],
        )
        if action.key != NO_KEY:
            self._remember(name, _Taken(step, digest, bool(is_foreseen), packed=packed))
        is_arrow = (
            action.key in dict(self._simulator.theory.arrows) and nodes[0]["facing"] == NO_WAY
        )
        finishes = [
            Finish(None if is_arrow else action.key, kind) for kind in self.kinds.among(met)
        ]
        finishes += [] if is_arrow else [Finish(action.key)]
        glimpse = self._glimpse(desk.scope, [] if action.key == NO_KEY else finishes)
        return Witnessed(digest, is_wrong, glimpse, int(nodes[last]["context"]))

    def _remember(self, name: int, taken: _Taken) -> None:
        """An outcome that has been repeated gives way only to one that recurs, since a single other
        may be a slip."""
        old = self._taken.pop(name, None)
        if old and (old.digest, old.step.ending) == (taken.digest, taken.step.ending):
            taken.repeats = 1
        elif old and old.repeats:
            taken, old.repeats = old, 0
        elif not taken.was_foreseen or taken.step.ending:
            self.version += 1
        self._taken[name] = taken
        if len(self._taken) > MOST_REAL_STEPS:
            del self._taken[next(iter(self._taken))]

    def _glimpse(self, scope: Any, finishes: list[Finish]) -> Glimpse:
        present, true, among = [], {*finishes}, self.kinds.among
        rows = scope.kinds[["count", "some", "every"]][s.FIRST_KIND :].tolist()
        for kind, (count, some, every) in zip(self.kinds.tests, rows, strict=False):
            if count:
                present.append(kind)
            if count and some:
                true.update(Clause(Quantifier.SOME, kind, other) for other in among(some))
                true.update(Clause(Quantifier.EVERY, kind, other) for other in among(every))
        unmet = scope.demands["unmet"].tolist()
        true.update(clause for clause, wrong in zip(self.told, unmet, strict=True) if not wrong)
        return Glimpse(frozenset(present), frozenset(true))

    def search(self, query: Query) -> Findings:
        """Search from the model's present state and, at a cost, from the level's first."""
        self.refresh()
        demands, goals = dict[Demand, int](), []
        for goal in query.goals:
            if len(demands) + len(goal) <= s.MOST_DEMANDS:
                goals.append(goal)
                for demand in goal:
                    demands.setdefault(demand, 1 << len(demands))
        origins = [self._model.state, *([self.first] if query.restart_cost < inf else [])]
        desk = self._desk(query, [*map(self._pack, origins)], [*demands], [*self._taken.items()])
        finds: Any = np.zeros(t.FIRST_GOAL + len(goals), t.FIND)
        finds["demands"][t.FIRST_GOAL :] = masks = [sum(map(demands.__getitem__, g)) for g in goals]
        desk.scope.terms["guide"] = masks[0] if masks else 0  # pyright: ignore[reportIndexIssue]
        desk, _ = self._run(t.grow, desk._replace(tree=desk.tree._replace(finds=finds)))
        order, nodes, rows = (
            np.asarray(each) for each in (desk.tree.order, desk.tree.nodes, desk.scope.demands)
        )
        purposes = zip([*range(t.FIRST_GOAL), *goals], finds, strict=True)
        return Findings(
            {purpose: self._way(nodes, find) for purpose, find in purposes if find["score"] > 0},
            float(nodes[0]["distance"]),
            dict(zip(demands, rows[["first", "least"]].tolist(), strict=True)),
            int(query.work - order["work"][0]),
            not order["queued"][0],
        )

    def _way(self, nodes: np.ndarray, find: Any) -> Way:
        numbers, codes, number = [int(find["child"])], [int(find["action"])], int(find["parent"])
        parents, actions = nodes["parent"], nodes["action"]
        while parents[number] != t.NOWHERE:
            numbers.append(number)
            codes.append(int(actions[number]))
            number = int(parents[number])
        rows = nodes[numbers[::-1]]
        return Way(
            tuple(map(_action_of, codes[::-1])),
            tuple(rows["digest"].tolist()),
            tuple(rows[["x", "y"]].tolist()),
            float(find["cost"]),
            float(find["score"]),
            float(rows["distance"][-1]),
            self.kinds.among(int(find["met"])),
            number != 0,
            (int(nodes[number]["x"]), int(nodes[number]["y"])),
        )

    def _run(self, function: Any, desk: t.Desk, *arguments: Any) -> tuple[t.Desk, Any]:
        """Call a kernel until it has no more looks that the simulator has yet to meet."""
        order: Any = desk.tree.order
        while True:
            result = function(desk, *arguments)
            if not (length := int(order["unmet"][0])):
                return desk, result
            order["unmet"], shop = (
                0,
                self._simulator.stepper.meet(desk.unmet_words[:length].tobytes()),
            )
            scope = desk.scope._replace(**self._scratch())
            unmet_words, words = np.empty_like(shop.bench.out), desk.words
            if len(words) < order["words"][0] + 4 * len(unmet_words) and function is t.witness:
                words = np.pad(words, (0, 4 * len(unmet_words)))
            desk = desk._replace(shop=shop, scope=scope, words=words, unmet_words=unmet_words)

    def _scratch(self) -> dict[str, Any]:
        window, size = self._base.window, len(self._simulator.stepper.workshop.tape.things) + 1
        unknown = self.kinds.catalogue.value(window.unseen) if window else None
        own, here, listed = np.empty((3, size), np.int64)
        return {"bits": self.kinds.table(unknown), "own": own, "here": here, "listed": listed}

    def _scope(self, demands: Sequence[Demand]) -> s.Scope:
        kinds, window, cast = self.kinds, self._base.window, self._simulator.stepper.workshop.cast
        rows = np.array([self._row(demand) for demand in demands], s.DEMAND)
        opaque = {kinds.catalogue.value(cell) for cell in window.opaque} if window else ()
        hiding = (
            kind
            for kind in kinds.tests
            if kind[0] == Attribute.KIND
            and kinds.catalogue.value(min(kind[1]).colours[0]) in opaque
        )
        terms = (
            0,
            kinds.mask(self.moving),
            kinds.mask(hiding) if window else 0,
            step_of(self._model.state),
        )
        return s.Scope(
            np.array([terms], s.TERMS),
            kinds.rows(self.wanted),
            rows,
            is_board=self._is_board,
            roles=cast.roles,
            ways=cast.ways,
            paired=np.empty(s.MOST_PAIRED, np.int64),
            **self._scratch(),
        )

    def _row(self, demand: Demand) -> tuple[int, ...]:
        bit, counts = self.kinds.bit, (0, 0, 0, s.FAR**2)
        if isinstance(demand, Finish):
            key = s.ANY_ARROW if demand.key is None else demand.key
            return (
                s.FINISH,
                s.EMPTY,
                1 << bit(demand.met) if demand.met else 0,
                View.HERE,
                key,
                *counts,
            )
        quantifier, subject, other, view = demand
        return quantifier, bit(subject), 1 << bit(other) if other else 0, view, 0, *counts

    def _desk(
        self,
        query: Query,
        origins: list[bytes],
        demands: Sequence[Demand],
        taken: list[tuple[int, _Taken]],
    ) -> t.Desk:
        shop, states, rows = self._simulator.stepper.workshop, [*origins], []
        starts = np.cumsum([0, *(len(packed) // 4 for packed in origins), 0])[:3]
        used = int(starts[2])
        for name, real in sorted(taken, key=lambda pair: pair[0]):
            overrules = not (real.was_foreseen and self._has_hidden_state) or bool(real.step.ending)
            real.packed = real.packed or self._pack(real.step.after)
            start, used = used, used + len(real.packed) // 4
            states.append(real.packed)
            reward = round(real.step.reward * MILLIONTHS)
            rows.append((name, real.digest, start, used, real.step.ending, reward, overrules))
        moves = self._moves(query.offers)
        count = min(int(query.work) // (t.STEP_WORK + 2 * len(shop.bench.base)), MOST_NODES) + 8
        count += len(moves) if not isinstance(query.offers, Mapping) else 0
        room = count * max(WORDS_PER_NODE, starts[1] * (count < MOST_NODES // 4) * 3 // 2)
        words = np.empty(used + room + 4 * len(shop.bench.out), np.int32)
        words[:used] = np.frombuffer(b"".join(states), np.int32)
        order = np.zeros(1, t.ORDER)
        given = query._asdict() | {
            "longest": np.minimum(query.longest, s.FAR**2),
            "usual_reward": round(query.usual_reward * MILLIONTHS),
            "is_scripted": not isinstance(query.offers, Mapping),
            "restart_cost": min(query.restart_cost, s.FAR),
            "is_map": self._base.level.is_map,
            "origins": len(origins),
            "starts": starts,
            "offered": len(query.offers),
            "clickable": self._recent["clickable"],
            "words": used,
        }
        for name in given.keys() & {*(t.ORDER.names or ())}:
            order[name] = given[name]
        tree = t.Tree(
            order,
            np.empty(count, t.NODE),
            np.zeros(2 << count.bit_length(), np.int32),
            np.empty(count + 1, t.ENTRY),
            np.zeros(t.ALIKE if query.work else 0, np.int32),
            moves,
            np.array(rows, t.REAL_STEP),
            np.zeros(0, t.FIND),
        )
        scratch = np.zeros(1, n.ENCOUNTER), np.zeros(n.MOST_MEETINGS, n.MEETING)
        memory = n.Memory(self._outcomes, self._marks, self._recent, *scratch)
        return t.Desk(
            tree, self._scope(demands), memory, shop, words, np.empty_like(shop.bench.out)
        )

    def _moves(self, offers: Mapping[Action, float] | Sequence[Action]) -> np.ndarray:
        """The offers, with clicks last unless they are a script, and room for a node's own."""
        arrows, pairs = dict(self._simulator.theory.arrows), [(action, 1.0) for action in offers]
        if isinstance(offers, Mapping):
            pairs = sorted(offers.items(), key=lambda pair: (pair[0].key == CLICK, -pair[1]))
        moves = np.empty(2 * len(pairs) + t.MOST_MOVES + 1, t.MOVE)
        moves[: len(pairs)] = [(key, arrows.get(key, NO_WAY), y, x, p) for (key, x, y), p in pairs]
        return moves


def _action_of(code: int) -> Action:
    """The inverse of `tree.code_of`."""
    return Action(code // s.FAR**2 + NO_KEY, code % s.FAR - 1, code // s.FAR % s.FAR - 1)


def _serves_search(law: Law) -> bool:
    """A law of winning that reads hidden state mostly rests on a coincidence. It would make every
    state carry its past, and tell apart states that are alike. A search has no budget bar."""
    for view, _, attribute, _, denied in law.conditions:
        if (view, attribute) == (View.MOMENT, Fact.ACTIONS_LEFT) and not denied:
            return False
    return not (law.effect.verb == Verb.WIN and reads_past(law))
