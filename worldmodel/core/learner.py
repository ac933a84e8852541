"""Learns from each step: align it, find the targets that it refutes, and fit those again."""

from collections import Counter

import numpy as np

from .alignment import align
from .arrows import Arrows
from .fitting import MOVES, Fit, Fitter
from .history import History, Step
from .kinds import MOST_KINDS, Board, Kinds
from .language import NOTHING, Effect, Kind, Law, Target
from .simulator import Simulator
from .tape import IS, cell_at
from .trials import Evidence
from .vocabulary import Vocabulary

PATIENCE = 8
"""A target that has n errors already is fitted again only after n / PATIENCE more refutations."""


class Learner:
    """The laws of one world so far, with the history that they rest on."""

    def __init__(self, layers: int) -> None:
        self.kinds = Kinds(layers)
        self.simulator = Simulator(self.kinds)
        self.history = History(self.simulator, self.kinds.words)
        self.laws: list[Law] = []
        self._arrows, self._fitter = Arrows(), Fitter()
        self._fits: dict[Target, Fit] = {}
        self._refutations = Counter[Target]()
        self._family_of = np.arange(MOST_KINDS)
        self._update_words()

    def read(self, grid: np.ndarray) -> Board:
        """A grid as a board, whose kinds may be new."""
        known = len(self.kinds.listed)
        board = self.kinds.read(grid)
        if len(self.kinds.listed) > known:
            self.simulator.obey(self.laws)
            self._update_words()
            if self.kinds.words > self.history.words:
                self._read_again(self.history.steps)
        return board

    def imagine(self, board: Board, key: int) -> Board:
        """What the laws alone expect."""
        self.simulator.run(board, key)
        return self.simulator.board()

    def learn(self, before: Board, key: int, after: Board) -> None:
        """Take in a real step."""
        known = self.history.outcome(before, key)
        if known is not None and np.array_equal(known, after):
            return
        if self.history.is_full:
            self._read_again(self.history.steps[len(self.history.steps) // 2 :])
        step, foreseen = self._aligned(before, key, after)
        self._count_first_moves(step)
        self.history.add(step)
        if foreseen:
            return
        doubtful = [step]
        if not np.array_equal(ways := self._arrows.ways(), self.simulator.arrows):
            self.simulator.arrows[:] = ways
            doubtful = [self._aligned(*old[:3])[0] for old in self.history.steps]
            self._read_again(doubtful)
        self._revise(doubtful)

    def _aligned(self, before: Board, key: int, after: Board) -> tuple[Step, bool]:
        """A step with its moves, which are the laws' own in each layer that they get right."""
        wrong = (self.imagine(before, key) != after).any(axis=(0, 1))
        script = self.simulator.script()
        rows, pointed = script[~wrong[script[:, 3]]].tolist(), int(self.simulator.arrows[key])
        for layer in np.flatnonzero(wrong).tolist():
            moves = align(before[..., layer], after[..., layer], pointed, self._family_of)
            rows += [(*move, layer) for move in moves]
        return Step(before, key, after, np.array(rows, np.int64).reshape(-1, 4)), not wrong.any()

    def _count_first_moves(self, step: Step) -> None:
        _, cells, ways, layers = step.script[step.script[:, 0] == 0].T
        width = step.before.shape[1]
        rows, columns = np.divmod(cells - cell_at(0, 0, width), width + 1)
        kinds = step.before[rows, columns, layers]
        self._arrows.count(step.key, zip(kinds.tolist(), ways.tolist(), strict=True))

    def _read_again(self, steps: list[Step]) -> None:
        self.history = History(self.simulator, self.kinds.words)
        self._fitter.forget_cases()
        for step in steps:
            self.history.add(step)

    def _revise(self, steps: list[Step]) -> None:
        """Moves come first, since they decide what is pressed."""
        for step in steps:
            self._find_families(step)
        if any(self._refuted_in_ticks(step, Effect.MOVE) for step in steps):
            self._fit(MOVES)
        refuted = set[Target]()
        for step in steps:
            refuted |= self._refuted_in_ticks(step, Effect.GIVE_WAY) | self._refuted_changes(step)
        for target in sorted(refuted):
            self._fit(target)

    def _refuted_in_ticks(self, step: Step, effect: Effect) -> set[Target]:
        self.simulator.run(step.before, step.key, step.script)
        evidence = Evidence(self.simulator.ticks, self.kinds)
        layers = {law.target.layer for law in self.laws if law.target.effect == effect}
        targets = (Target(effect, layer) for layer in layers.union(step.script[:, 3].tolist()))
        return {target for target in targets if evidence.refutes(target, self.laws)}

    def _refuted_changes(self, step: Step) -> set[Target]:
        self.simulator.run(step.before, step.key, step.script)
        moved, guess = self.simulator.board(IS), self.simulator.board()
        refuted = set[Target]()
        for result in (guess, step.after):
            wrong = (guess != step.after) & (result != moved)
            layers, values = np.nonzero(wrong)[2].tolist(), self.kinds.write(result[wrong]).tolist()
            refuted |= {Target(Effect.BECOME, *pair) for pair in zip(layers, values, strict=True)}
        return refuted

    def _find_families(self, step: Step) -> None:
        """Two kinds are kin if one has turned into the other, and has become rarer by it."""
        self.simulator.run(step.before, step.key, step.script)
        moved, count = self.simulator.board(IS), len(self.kinds.listed)
        before, after = (np.bincount(b.ravel(), minlength=count) for b in (step.before, step.after))
        changed = (moved != step.after) & (moved > 0) & (step.after > 0)
        for old, new in {*zip(moved[changed].tolist(), step.after[changed].tolist(), strict=True)}:
            one, other = self._family_of[[old, new]]
            if one != other and after[old] < before[old] and after[new] > before[new]:
                self._family_of[self._family_of == other] = one
                self._update_words()

    def _update_words(self) -> None:
        members: dict[int, set[Kind]] = {}
        for kind, family in zip(self.kinds.listed, self._family_of.tolist(), strict=False):
            members.setdefault(family, set()).add(kind)
        families = [frozenset(kinds) for kinds in members.values() if len(kinds) > 1]
        self._fitter.speak(Vocabulary(self.kinds, families), families)

    def _fit(self, target: Target) -> None:
        old = self._fits.get(target, Fit())
        self._refutations[target] += 1
        if self._refutations[target] < old.errors / PATIENCE:
            return
        del self._refutations[target]
        changes = target.effect == Effect.BECOME
        evidence = Evidence(self.history.changes if changes else self.history.ticks, self.kinds)
        self._fits[target] = self._fitter.fit(evidence, target, old)
        self.laws = sorted((law for fit in self._fits.values() for law in fit.laws), key=_order)
        self.simulator.obey(self.laws)


def _order(law: Law) -> tuple[int, ...]:
    """Moves keep their order. Of two changes the later wins, so the more particular comes last."""
    effect, _, value = law.target
    return (effect,) if effect == Effect.MOVE else (effect, value != NOTHING, len(law.conditions))
