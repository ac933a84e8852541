"""A batch of episodes as padded arrays, and the interface of whatever makes them."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError, unknown_name
from .experience import Mixture, Stage
from .grids import PAD, Canvases, Demonstration, Grid, sizes_of, unpad, unpad_pairs
from .operations import Rule

type Indices = NDArray[np.int64]

DEMONSTRATIONS = 3
MOST_DEMONSTRATIONS = 10
MESSAGE_LENGTH = 8
VOCABULARY = 32
END = 0
"""The symbol that ends a message of variable length, and fills the rest of it."""

STUDY_EPISODES = {"singles": 20, "new_pairs": 20, "new_triples": 10, "validation": 10}
EXAM_SIZE = 1000
UNFITTED = {"unfitted": "new_triples", "unfitted_validation": "validation"}
"""The unfitted exams, each with the split whose episodes it picks from.

It keeps those that no training rule fits in any disguise.
"""


@dataclass(frozen=True)
class Episode:
    """One episode, unpadded."""

    demonstrations: list[Demonstration]
    query: Grid
    target: Grid


@dataclass(frozen=True)
class Episodes:
    """N episodes of K pairs each. The last pair is the query and its target.

    `inputs` and `outputs` are (N, K, canvas, canvas). `rules` (N,) indexes the source's rules.
    """

    inputs: Canvases
    outputs: Canvases
    rules: Indices

    def __len__(self) -> int:
        return len(self.rules)

    def __getitem__(self, index: int) -> Episode:
        shown = unpad_pairs(self.inputs[index, :-1], self.outputs[index, :-1])
        return Episode(shown, unpad(self.queries[index]), unpad(self.targets[index]))

    def take(self, rows: Any) -> "Episodes":
        """The episodes that a slice, a mask or an array of indices selects."""
        return Episodes(self.inputs[rows], self.outputs[rows], self.rules[rows])

    @property
    def queries(self) -> Canvases:
        """The query of each episode, (N, canvas, canvas)."""
        return self.inputs[:, -1]

    @property
    def targets(self) -> Canvases:
        """The right answer of each episode, (N, canvas, canvas)."""
        return self.outputs[:, -1]

    @property
    def shown(self) -> Indices:
        """How many demonstrations each episode has, (N,). Absent ones come after them."""
        return (self.inputs[:, :-1, 0, 0] != PAD).sum(axis=1)

    @property
    def input_sizes(self) -> Indices:
        """The heights and widths of the inputs, (N, K, 2)."""
        return sizes_of(self.inputs)


class Source(ABC):
    """A source of episodes, with its rules in named splits: a library, or real ARC rules.

    A source has no state. The same generator state gives the same episodes.
    """

    name: str
    canvas: int
    largest_input: int
    """The longest side that an input grid can have."""
    colours: int = 9
    """The highest colour that grids use. The lowest is 0."""
    rules: Sequence[Rule]
    split_names: Sequence[str]
    scored_splits: Sequence[str]
    """The splits that an evaluation covers unless told otherwise."""
    demonstrations: int = DEMONSTRATIONS
    """The most demonstrations that an episode shows, unless a caller asks for another number."""

    @abstractmethod
    def _split(self, name: str) -> Indices: ...

    @abstractmethod
    def draw(
        self, rules: Indices, rng: np.random.Generator, pairs: int = 4, augment: bool = False
    ) -> Episodes:
        """Draw an episode of `pairs` pairs, none of them absent, for each of `rules`.

        `augment` gives each episode one dihedral transform and one permutation of the colours.
        """

    def split(self, name: str) -> Indices:
        """The rules of a split, as indices of `rules`. Every source has the split `train`."""
        if name not in self.split_names:
            raise unknown_name("split", str(name), self.split_names)
        return self._split(name)

    def locate(self, rule: str | Sequence[str]) -> tuple["Source", int]:
        """Return a source that has the named rule, and its index there.

        It is this one if possible.
        """
        names = [", ".join(listed) for listed in self.rules]
        name = rule if isinstance(rule, str) else ", ".join(rule)
        if name not in names:
            raise unknown_name("rule", name, names)
        return self, names.index(name)

    def stages(self, order: str) -> tuple[Stage, ...]:
        """Return the stages of an order of training. Real rules have one, whatever the order."""
        return (Stage(1.0, {"train": 1.0}),)

    def choose(self, mixture: str | Mixture, rng: np.random.Generator, count: int) -> Indices:
        """Draw `count` rules from one split, or from several by weight.

        Empty splits are skipped.
        """
        weights = _checked_weights(mixture)
        parts = [(self.split(name), weight) for name, weight in weights.items()]
        parts = [(rules, weight) for rules, weight in parts if weight > 0]
        if not any(len(rules) for rules, _ in parts):
            wanted = (name for name, weight in weights.items() if weight > 0)
            raise InputError(f"{self.name} has no rules in {' or '.join(wanted)}.")
        rules = np.concatenate([rules for rules, _ in parts])
        chances = np.concatenate([np.full(len(r), weight / max(len(r), 1)) for r, weight in parts])
        bounds = chances.cumsum()
        return rules[bounds.searchsorted(rng.random(count) * bounds[-1])]

    def sample(
        self,
        mixture: str | Mixture,
        rng: np.random.Generator,
        count: int,
        pairs: int = 4,
        augment: bool = False,
    ) -> Episodes:
        """Draw a training batch of `count` rules from `mixture`, with `pairs` pairs each."""
        return self.draw(self.choose(mixture, rng, count), rng, pairs, augment)

    def pose(
        self,
        rules: Indices,
        rng: np.random.Generator,
        demonstrations: int | None = None,
        augment: bool = False,
    ) -> Episodes:
        """Draw an episode to play and score for each of `rules`. Demonstrations may be absent."""
        return self.draw(rules, rng, (demonstrations or self.demonstrations) + 1, augment)

    def exam(
        self,
        split: str,
        rng: np.random.Generator,
        per_rule: int | None = None,
        demonstrations: int | None = None,
        augment: bool = False,
    ) -> Episodes:
        """Draw the episodes on which a split is scored, `per_rule` for each of its rules.

        By default that is the study's number, and fewer in a split of several hundred programs.
        """
        rules = self.split(split)
        usual = min(10, -(-EXAM_SIZE // max(len(rules), 1)))
        per_rule = per_rule or STUDY_EPISODES.get(split, usual)
        return self.pose(np.repeat(rules, per_rule), rng, demonstrations, augment)


def _checked_weights(mixture: object) -> Mixture:
    if isinstance(mixture, str):
        return {mixture: 1.0}
    if not isinstance(mixture, Mapping):
        raise InputError(
            'A split must be one name, as in "train", or weights by name, as in '
            f'{{"singles": 3, "train_pairs": 1}}, not the {type(mixture).__name__} {mixture!r}.'
        )
    for name, weight in mixture.items():
        if not (isinstance(weight, Real) and 0 <= float(weight) < math.inf):
            raise InputError(
                f"The weight of the split {name!r} is {weight!r}, "
                "and must be a finite number that is not negative."
            )
    if not any(mixture.values()):
        raise InputError(
            f"At least one split needs a weight above 0, but {dict(mixture)} has none."
        )
    return mixture
