"""The laws of motion, which are fitted together because one may ask what another has set going."""

from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from functools import partial
from itertools import chain

import numpy as np

from ..boards.board import LOOK
from ..language.laws import Condition, Effect, Law
from ..language.prices import ERROR_BITS
from ..language.words import Fact, Verb, View
from .families import Families
from .fitting import MOST_LAWS, Fitter
from .history import History
from .ledger import Patience
from .odds import bits_a_hit
from .reviews import Reviewer

LAWLESS_BITS, BENEFIT_OF_DOUBT = 3.0, 45.0
"""What a family's laws of motion may cost for each move, and besides."""


STEERED = Condition(View.MOMENT, attribute=Fact.POINTING)


def _moving_layers(history: History) -> list[int]:
    looks = (record.moved[record.step.script[:, 1], LOOK] for record in history.records)
    moved = np.concatenate([np.zeros(0, int), *looks])
    return np.unique(history.catalogue.rows["layer"][moved]).tolist()


class Motion:
    """The laws of setting out, and for each layer that moves, those of passing."""

    def __init__(self, reviewer: Reviewer) -> None:
        self._reviewer = reviewer
        self._moves: list[Law] = []
        self._passes: dict[int, list[Law]] = {}
        self._patience = Patience()

    @property
    def laws(self) -> list[Law]:
        return [*self._moves, *chain(*self._passes.values())]

    def revise(self, fitter: Fitter) -> None:
        """Fit again whatever has new errors. Setting out comes first, as it decides what is
        blocked."""
        layers, errors = _moving_layers(fitter.evidence.history), self._patience.errors
        fitter.evidence.recall(self._moves)
        chancy = {law.effect.layer for law in self._moves if law.chance}
        certain = [layer for layer in layers if layer not in chancy]
        old, given = self._parted(certain)
        if self._is_due(fitter, Verb.MOVE, [Effect(Verb.MOVE, n) for n in certain], old):
            laws, errors[Verb.MOVE], _ = fitter.cover_moves(certain, old, given)
            self._moves = [*given, *laws]
        self._moves = [law for law in self._moves if law.effect.layer in layers]
        for layer in layers:
            self._review(fitter, Effect(Verb.MOVE, layer))
        self._passes = {layer: self._passes.get(layer, []) for layer in layers}
        for layer, old in self._passes.items():
            effect = Effect(Verb.PASS, layer)
            if self._is_due(fitter, effect, [effect], old):
                cover = fitter.cover(effect, fitter.events(effect), old, MOST_LAWS)
                self._passes[layer], errors[effect] = cover.laws, cover.errors

    def _parted(self, layers: Container[int]) -> tuple[list[Law], list[Law]]:
        """The laws of setting out for some layers, and the others."""
        own = [law for law in self._moves if law.effect.layer in layers]
        return own, [law for law in self._moves if law not in own]

    def _review(self, fitter: Fitter, effect: Effect) -> None:
        old, others = self._parted([effect.layer])
        certain = [law for law in old if not law.chance]
        cover = partial(fitter.cover_moves, [effect.layer], certain, others)

        def recall(own: Sequence[Law]) -> None:
            fitter.evidence.recall([*others, *own])

        laws = self._reviewer.reviewed(fitter, effect, fitter.events(effect), old, cover, recall)
        if laws is not None:
            self._moves = self._moves if laws == old else [*others, *laws]
            fitter.evidence.recall(self._moves)

    def _is_due(
        self, fitter: Fitter, name: object, effects: Sequence[Effect], laws: Sequence[Law]
    ) -> bool:
        trials = [*map(fitter.evidence.trial, laws)]
        events = set[int]().union(*map(fitter.events, effects))
        missed = events.difference(*(trial.hits for trial in trials))
        errors = len(missed) + sum(trial.errors + (not trial.hits) for trial in trials)
        return errors != self._patience.errors[name] and self._patience.has_run_out(name)

    def lawless(self, fitter: Fitter, families: Families) -> set[int]:
        """The kinds whose moves are so dear to describe that they are likely to be no moves, but
        things that vanish and others that appear. What follows the arrows does move."""
        events = set[int]().union(*(fitter.events(Effect(Verb.MOVE, n)) for n in self._passes))
        looks = fitter.evidence.history.reel.things["look"][np.array([*events], int) // 4]
        family_of = dict(zip(events, families.of_looks[looks].tolist(), strict=True))
        bits, steered = defaultdict[int, float](float), Counter[int]()
        for trial in map(fitter.evidence.trial, self.laws):
            events -= trial.hits.keys()
            for family, count in Counter(map(family_of.__getitem__, trial.hits)).items():
                bits[family] += (trial.bits + ERROR_BITS * trial.errors) * count / len(trial.hits)
                if trial.law.chance:
                    bits[family] += count * bits_a_hit(trial.law.chance)
                steered[family] += count * (STEERED in trial.law.conditions)
        for event in events:
            bits[family_of[event]] += ERROR_BITS
        moves = Counter(family_of.values())
        excess = {
            family: bits[family] - LAWLESS_BITS * count - BENEFIT_OF_DOUBT
            for family, count in moves.items()
            if 2 * steered[family] < count
            and not families.habits.only_walk(families.members(family))
        }
        # One family at a time, since its laws may have crowded out the others'.
        dearest = max(excess, key=excess.__getitem__, default=None)
        return set() if dearest is None or excess[dearest] <= 0 else {*families.members(dearest)}
