"""Searches one game by its theory, and keeps the real steps by which a search judges the laws."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from math import inf
from typing import Any, NamedTuple

import numpy as np

from ..boards.board import LOOK, Board
from ..boards.cutting import Cutter
from ..boards.lattice import Lattice
from ..grids import CLICK, MILLIONTHS, NO_KEY, Action, Ending, Mask
from ..language.goals import Clause, Demand, Filling, Finish, Goal, Likeness, Quantifier
from ..language.laws import Effect, Law, Test, counts_of
from ..language.words import BOARD_LAYER, NO_WAY, Attribute, Fact, Verb, View
from ..modelling.model import SymbolicWorldModel
from ..running.advancing import JUDGES, PERIOD
from ..simulating.packer import needs_of, reads_past
from ..worlds.state import State
from . import kit as s
from . import notebook as b
from . import tree as t
from .desks import NO_STEPS, KnownStep, KnownSteps, new_desk, new_tree, trail_of
from .echoes import Echoes
from .growing import grow, witness
from .kinds import KindBits, step_of
from .panels import Panels
from .places import Places
from .queries import Findings, Query
from .roles import Roles

MOST_REAL_STEPS = 1000
MOST_READ_AGAIN, READ_AGAIN_A_STEP = 100, 0.5
"""When boards come to be read otherwise, so many old steps are read again at once, and each new
step makes room for so many more."""
OUTCOMES, MARKS = 2**16, 2**18
LOOK_WORK = 30_000
"""What it counts for to compile the laws for a look that a search has come upon."""
_JUDGING = Law(Effect(Verb.PAY, BOARD_LAYER, argument=(0, 0)))
"""Earns nothing. With it, the simulator lays out the board that each step leaves."""


class SeenTransition(NamedTuple):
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
    """The finishes and the likenesses that hold, and the clauses of "some" and of "every" that
    hold of the kinds that are present."""


class Witnessed(NamedTuple):
    """What a real step has shown."""

    digest: int
    """A fingerprint of the board that it has left."""
    is_wrong: bool
    """Whether the laws got it wrong in a way that matters to the avatar."""
    glimpse: Glimpse
    context: int
    was_loss_foreseen: bool


@dataclass
class _Taken:
    step: SeenTransition
    digest: int
    was_foreseen: bool
    has_recurred: bool = False
    packed: bytes = field(default=b"", repr=False)


class Searcher:
    """Searches the levels of one game."""

    def __init__(self, model: SymbolicWorldModel) -> None:
        self._model, self.kinds = model, KindBits(model.state.level.catalogue)
        self.roles, self._clickable = Roles(self.kinds), list[Test]()
        self._cutter = Cutter(self.kinds.catalogue)
        self._outcomes: Any = np.zeros(OUTCOMES, b.OUTCOMES)
        self._recent: Any = np.zeros(1, b.RECENT)
        self.told: list[Demand] = [Likeness(False), Likeness(True)]
        """The demands that each glimpse is to speak of, besides the usual ones."""
        self.wanted: list[Test] = []
        """The kinds that the likeliest goal names."""
        self.version = 0
        """Rises whenever a step may come out otherwise than it did."""

    def begin_level(self, first: State, mask: Mask) -> None:
        """Take up a level, of whose pixels a `mask` is the board."""
        self.kinds.begin_level(first, mask, self.wanted)
        self._marks, self._may_read = np.zeros(MARKS, np.int32), MOST_READ_AGAIN
        self._recent["clickable"] = self.kinds.mask(self._clickable)
        self.revise_level(first, mask)

    def revise_level(self, first: State, mask: Mask) -> None:
        """Go on with a level whose map has changed, so that it now begins with `first`."""
        self._base, self._is_board = first, mask.astype(np.int32).ravel()
        self.panels, self._taken = Panels(first, mask), dict[int, _Taken]()
        self.places, self._echoes = Places(first, mask), Echoes(first.reading.board)
        self._has_echoes = not (self.kinds.catalogue.channels or first.level.is_map)
        """Only the steps of a plain picture have any. Elsewhere the laws seldom lack words."""
        self._unread: list[SeenTransition] = []
        self._reading = self._packing = self._basis = self._known = None
        self._recent["chart"] += 1
        self.first = first
        """The state that a restart leads to."""

    def begin_life(self, first: State) -> None:
        """Note that the level has begun again."""
        self.first = first
        self._recent["life"] += 1
        self._recent["again"] = self._recent["history"] = self._recent["event"] = 0

    def _way_of_reading(self) -> object:
        if self._model.state.level.catalogue is not self.kinds.catalogue:
            raise RuntimeError("The model numbers its looks anew, so it needs a new searcher.")
        sprites, setting = self._model.theory.sprites, self._model.state.setting
        return {sprite[:2] for sprite in sprites}, setting.lattice, setting.level

    def refresh(self) -> None:
        """Take up the model's present theory, and its present way of reading boards."""
        model, theory, reading = self._model, self._model.theory, self._way_of_reading()
        served = (law for law in theory.laws if _serves_search(law, self.is_lively))
        laws = (*sorted((_JUDGING, *served), key=lambda law: law.effect.stage != Verb.MOVE),)
        stride = model.state.setting.stride
        basis = laws, theory.arrows, theory.facings, model.steering, stride, reading
        if basis != self._basis:
            self.version, self._basis = self.version + 1, basis
            self._take_up(laws, reading)
        if count := min(int(self._may_read), len(self._unread)):
            steps, self._unread = self._unread[-count:], self._unread[:-count]
            self._may_read -= count
            for step in steps:
                self._go_over(self._current(step), notes=False)

    def _take_up(self, laws: tuple[Law, ...], reading: object) -> None:
        model, self._known = self._model, None
        self._base, self.first = model.current(self._base), model.current(self.first)
        self._simulator = model.simulator(replace(self._base, readings={}, counts={}), laws)
        facts = (c for law in laws for c in law.conditions if c.view == View.MOMENT)
        named = {key for c in facts if c.attribute == Fact.KEY for key in c.values}
        self._named_keys = sum(1 << key for key in named if 0 <= key < s.MOST_KINDS)
        needs = self._simulator.stepper.workshop.bench.needs
        self._has_hidden_state = bool(needs_of(laws)[:JUDGES].any() or counts_of(laws))
        packing, self._packing = self._packing, (needs.tobytes(), counts_of(laws), reading)
        if packing != self._packing:
            for taken in self._taken.values():
                taken.packed = b""
        if reading != self._reading:
            self.kinds.take_census(self._base)
            self.places.note_sprites(self._base)
            steps = [*self._unread, *(taken.step for taken in self._taken.values())]
            self._unread, self._taken, self._reading = steps[-MOST_REAL_STEPS:], {}, reading
            self._echoes = Echoes(self._base.reading.board)

    @property
    def is_lively(self) -> bool:
        """Whether some things are restless. Plans then seldom last, and no board comes twice."""
        return bool(self.roles.restless)

    @property
    def has_erred(self) -> bool:
        """Whether any step that is kept of this level has lost, or has not been foreseen."""
        return any(taken.step.ending or not taken.was_foreseen for taken in self._taken.values())

    @property
    def buttons(self) -> list[int]:
        """The keys that have been pressed, and that neither point nor undo."""
        theory = self._model.theory
        return sorted({*self._model.keys} - {*dict(theory.arrows), *theory.undo})

    def _pack(self, state: State) -> bytes:
        return self._simulator.stepper.pack(self._model.current(state))

    def witness(self, step: SeenTransition) -> Witnessed:
        """Learn from a real step. The laws are judged as they were before it, if that can be."""
        if self._way_of_reading() != self._reading:
            self.refresh()
        self._may_read = min(self._may_read + READ_AGAIN_A_STEP, MOST_READ_AGAIN)
        step = self._current(step)
        before, after = self.kinds.count(step.before), self.kinds.count(step.after)
        self.kinds.take_in(after)
        self.panels.note(step.after)
        if step.action.key != NO_KEY and step.ending != Ending.LOSE:
            self.places.note(step.before, step.after)
        self.roles.note_cast(step.after.reading.board.things, self._model.steering)
        if step.ending != Ending.LOSE and step.action.key != NO_KEY:
            self.roles.note_losses(before, after, step.reward > 0)
        found = self._go_over(step, notes=step.action.key != NO_KEY)
        self._clickable = self.kinds.among(int(self._recent["clickable"][0]))
        return found

    def _current(self, step: SeenTransition) -> SeenTransition:
        current = self._model.current
        return step._replace(before=current(step.before), after=current(step.after))

    def _go_over(self, step: SeenTransition, notes: bool) -> Witnessed:
        before, action, after, ending, reward = step
        packed, key = self._pack(after), action.key
        desk = self._desk(Query([action], 0), [self._pack(before), packed], self.told, NO_STEPS)
        desk = desk._replace(kit=desk.kit._replace(places=self.places.rows.copy()))
        refills = any(after.readings.get(bar, n) < n for bar, n in before.readings.items())
        outcome = int(ending), round(reward * MILLIONTHS), refills
        desk, found = self._run(witness, desk, *outcome, notes)
        name, expected, came, met, is_wrong, foreseen = found
        old, guess, new = np.asarray(desk.tree.nodes)[[0, expected, came]]
        digest, finishes = int(new["digest"]), list[Finish]()
        if key != NO_KEY:
            self._remember(name, _Taken(step, digest, digest == guess["digest"], packed=packed))
            if self._has_echoes and not ending:
                is_avatar = self._model.steering.is_avatar(self.kinds.catalogue)
                self._echoes.note(before, action, after, is_avatar, digest == guess["digest"])
            if key in dict(self._simulator.theory.arrows) and old["facing"] == NO_WAY:
                finishes = [Finish(None, kind) for kind in self.kinds.among(met)]
            else:
                finishes = [Finish(key, kind) for kind in (None, *self.kinds.among(met))]
        if notes and key != CLICK and not ending:
            self._note_strays(step, desk.words[guess["start"] : guess["end"]].tobytes(), old, new)
        glimpse, was_loss_foreseen = self._glimpse(desk.kit, finishes), foreseen == Ending.LOSE
        return Witnessed(digest, is_wrong, glimpse, int(new["context"]), was_loss_foreseen)

    def _note_strays(self, step: SeenTransition, guess: bytes, old: Any, new: Any) -> None:
        if old["avatar"] >= 0:
            boards = self._simulator.parts(guess)[1], step.after.reading.board.things
            idle_key = step.action.key if old["pose"] == new["pose"] else None
            self.roles.note_strays(boards, (old["x"], old["y"]), step_of(step.after), idle_key)

    def _remember(self, name: int, taken: _Taken) -> None:
        """An outcome that has recurred gives way only to one that recurs, since a single other may
        be a slip."""
        old, self._known = self._taken.pop(name, None), None
        if old and self._has_echoes and not (old.step.ending or taken.step.ending):
            self.roles.note_recurrence(old.digest == taken.digest)
        if old and (old.digest, old.step.ending) == (taken.digest, taken.step.ending):
            taken.has_recurred = True
        elif old and old.has_recurred:
            taken, old.has_recurred = old, False
        elif not taken.was_foreseen or taken.step.ending:
            self.version += 1
        self._taken[name] = taken
        if len(self._taken) > MOST_REAL_STEPS:
            del self._taken[next(iter(self._taken))]

    def _known_step(self, name: int, taken: _Taken) -> KnownStep:
        """A step that was foreseen does not overrule laws that tell its board's states apart."""
        _, _, after, ending, reward = taken.step
        overrules = not (taken.was_foreseen and self._has_hidden_state) or bool(ending)
        taken.packed = taken.packed or self._pack(after)
        return name, taken.digest, taken.packed, ending, round(reward * MILLIONTHS), overrules

    def _glimpse(self, kit: Any, finishes: list[Finish]) -> Glimpse:
        present, true, among = [], set[Demand](finishes), self.kinds.among
        rows = kit.kinds[["count", "some", "every"]][s.FIRST_KIND :].tolist()
        for kind, (count, some, every) in zip(self.kinds.tests, rows, strict=False):
            if count:
                present.append(kind)
                true.update(Clause(Quantifier.SOME, kind, other) for other in among(some))
                true.update(Clause(Quantifier.EVERY, kind, other) for other in among(every))
        true.update(self.places.filled(kit.places))
        unmet = kit.demands["unmet"].tolist()
        true.update(demand for demand, wrong in zip(self.told, unmet, strict=True) if not wrong)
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
        origins = [self._model.state, self.first][: 1 + (query.restart_cost < inf)]
        if self._known is None:
            self._known = KnownSteps.of(self._known_step(*pair) for pair in self._taken.items())
        desk: Any = self._desk(query, [*map(self._pack, origins)], [*demands], self._known)
        finds = np.zeros(t.FIRST_GOAL + len(goals), t.FIND)
        masks = [sum(map(demands.__getitem__, {*goal})) for goal in goals]
        finds["demands"][t.FIRST_GOAL :], desk.kit.terms["guide"] = masks, sum(masks[:1])
        desk, _ = self._run(grow, desk._replace(tree=desk.tree._replace(finds=finds)))
        (order,), nodes, trails = desk.tree.order, desk.tree.nodes, {}
        for purpose, find in zip([*range(t.FIRST_GOAL), *goals], finds, strict=True):
            if find["score"] > 0:
                trails[purpose] = trail_of(nodes, find, self.kinds.among)
        unmet = dict(zip(demands, desk.kit.demands[["first", "least"]].tolist(), strict=True))
        work, remoteness = int(query.work - order["work"]), float(nodes[0]["remoteness"])
        return Findings(trails, remoteness, unmet, work, not order["queued"])

    def distance(self, state: State, goal: Goal) -> float:
        """About how many actions a goal needs from a state. A goal that names no kind of thing is
        measured on the bare picture and its avatar, so that mistaken sprites cannot mislead."""
        if self.places.is_picture and all(isinstance(d, Filling | Likeness) for d in goal):
            backdrop = self._cutter.cut(self.kinds.catalogue.values(state.board), Lattice(0))
            things = self._model.current(state).reading.board.things
            is_avatar = self._model.steering.is_avatar(self.kinds.catalogue)
            bare = Board(backdrop, things[is_avatar[things[:, LOOK]]][:1])
            packed = self._simulator.stepper.pack(
                replace(state, reading=state.reading._replace(board=bare))
            )
        else:
            packed = self._pack(state)
        desk: Any = self._desk(Query((), 0), [packed], goal, NO_STEPS)
        desk.kit.terms["guide"] = 2 ** len(goal) - 1
        return float(self._run(grow, desk)[0].tree.nodes[0]["distance"])

    def _desk(
        self, query: Query, origins: list[bytes], demands: Sequence[Demand], steps: KnownSteps
    ) -> t.Desk:
        shop, arrows = self._simulator.stepper.workshop, dict(self._simulator.theory.arrows)
        tree, words = new_tree(query, arrows, shop, origins, steps)
        order = np.asarray(tree.order)
        order["is_map"], order["clickable"] = self._base.level.is_map, self._recent["clickable"]
        scratch: Any = np.zeros(1, b.ENCOUNTER), np.zeros(b.MOST_MEETINGS, b.MEETING)
        notebook = b.Notebook(self._outcomes, self._marks, self._recent, *scratch)
        return new_desk(tree, words, self._kit(demands), notebook, self._echoes.table, shop)

    def _run(self, function: Any, desk: t.Desk, *arguments: Any) -> tuple[Any, Any]:
        """Call a kernel until it has no more looks that the simulator has yet to meet."""
        order = np.asarray(desk.tree.order)
        while True:
            result = function(desk, *arguments)
            if not (length := int(order["unmet"][0])):
                return desk, result
            order["unmet"], order["work"] = 0, order["work"] - LOOK_WORK
            shop = self._simulator.stepper.meet(desk.unmet_words[:length].tobytes())
            kit = desk.kit._replace(**self._scratch())
            desk = new_desk(desk.tree, desk.words, kit, desk.notebook, desk.echoes, shop)

    def _scratch(self) -> dict[str, Any]:
        window, size = self._base.window, len(self._simulator.stepper.workshop.tape.things) + 1
        unknown = self.kinds.catalogue.value(window.unseen) if window else None
        own, here, listed = np.empty((3, size), np.int64)
        tables = {"bits": self.kinds.table(unknown), "hues": self.kinds.hues()}
        return tables | {"own": own, "here": here, "listed": listed}

    def _kit(self, demands: Sequence[Demand]) -> s.SurveyKit:
        kinds, cast = self.kinds, self._simulator.stepper.workshop.cast
        rows: Any = np.array([self._row(demand) for demand in demands], s.DEMAND)
        terms: Any = np.zeros(1, s.TERMS)
        terms["moving"], terms["step"] = kinds.mask(self.roles.moving), step_of(self._model.state)
        terms["restless"] = kinds.mask(self.roles.restless)
        if self.is_lively:
            terms["idle_keys"] = ~self._named_keys
        terms["guessed_ways"] = sum(1 << way for way in self._model.steering.guessed_ways)
        if window := self._base.window:
            opaque = {*map(kinds.catalogue.value, window.opaque)}
            whole = (kind for kind in kinds.tests if kind[0] == Attribute.KIND)
            cells = ((kind, kinds.catalogue.value(min(kind[1]).colours[0])) for kind in whole)
            terms["opaque"] = kinds.mask(kind for kind, cell in cells if cell in opaque)
        given = terms, kinds.rows(self.wanted), rows, self.panels.twins
        places = self.places.rows_for(demands), self.places.fixed, self._is_board
        paired = np.empty(s.MOST_PAIRED, np.int64)
        return s.SurveyKit(*given, *places, cast.roles, cast.ways, paired, **self._scratch())

    def _row(self, demand: Demand) -> tuple[int, ...]:
        bit, counts = self.kinds.bit, (0, 0, 0, s.FAR**2)
        if isinstance(demand, Likeness):
            return s.LIKENESS + demand.is_mirrored, s.EMPTY, 0, View.HERE, 0, *counts
        if isinstance(demand, Finish):
            key = s.ANY_ARROW if demand.key is None else demand.key
            met = 1 << bit(demand.met) if demand.met else 0
            return s.FINISH, s.EMPTY, met, View.HERE, key, *counts
        if isinstance(demand, Filling):
            return s.PLACES, *self.places.terms_of(demand), 0, *counts
        quantifier, subject, other, view = demand
        return quantifier, bit(subject), 1 << bit(other) if other else 0, view, 0, *counts


def _serves_search(law: Law, is_lively: bool) -> bool:
    """Whether a search obeys a law. It has no budget bar. It also leaves out the laws that mostly
    rest on a coincidence, and would tell apart states that are alike: those of winning that read
    hidden state and, where things are restless, those of chance and of clocks that no key sets
    off."""
    facts = {c.attribute for c in law.conditions if c.view == View.MOMENT and not c.denied}
    if Fact.ACTIONS_LEFT in facts or (law.effect.verb == Verb.WIN and reads_past(law)):
        return False
    if is_lively and not facts & {Fact.KEY, Fact.POINTING}:
        return not (law.chance or law.counts or needs_of([law])[PERIOD])
    return True
