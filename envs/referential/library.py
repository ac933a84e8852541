"""A library of operations, whose programs are the rules."""

import copy
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from ..errors import InputError, unknown_name
from .audit import new_rules
from .episodes import UNFITTED, Episodes, Indices, Source
from .experience import JOINT, ORDERS, Stage
from .generator import STYLES, GridSettings, draw_pairs
from .grids import COLOURS, LARGEST_SIDE, Grid
from .memory import ProgramMemory
from .operations import Machine, Operation, Rule, operation
from .operations.definition import Native
from .splits import HELD_OUT, TRAINING, fresh_rules, seeded_splits, usable

MOST_OPERATIONS = 128
AUDITED = {"new_pairs": "heldout_pairs", "new_triples": "heldout_triples"}
"""The splits that the audit finds, and what each is a part of."""
DRAWN = {"validation": (3, 200), "new_quadruples": (4, 100), "new_quintuples": (5, 100)}
"""The splits that the audit picks from fresh programs, with their steps and their greatest size."""
LONGEST_RULE = 5
LISTED = (*TRAINING, *HELD_OUT, *AUDITED, *DRAWN)
"""The splits whose programs can be given."""


class Library(Source):
    """Operations, the splits of their programs, and a generator of episodes.

    An operation is a shipped one's name, an `Operation`, or a function from grid to grid. Splits
    are drawn from `seed` unless given. The audited ones are worked out when first asked for.
    Inputs have `sides[0]` to `sides[1]` cells a side and use the colours 1 to `colours`.
    """

    split_names = ("train", *LISTED, *UNFITTED)
    scored_splits = (*TRAINING, *HELD_OUT, *AUDITED, "unfitted")

    def __init__(
        self,
        operations: Iterable[str | Operation | Callable[[Grid], Any]],
        *,
        name: str = "custom",
        seed: int = 0,
        splits: Mapping[str, Sequence[Sequence[str]]] | None = None,
        sides: Sequence[int] = (3, 6),
        colours: int = 9,
        canvas: int = 12,
        styles: Sequence[str] = STYLES,
    ) -> None:
        self.name, self.seed, self.styles = name, seed, tuple(styles)
        self.machine = Machine(_checked_operations(operations))
        self.grid_settings = _checked_grid_settings(sides, colours, canvas, styles)
        self.canvas, self.colours, self.largest_input = canvas, colours, sides[1]
        _check_colours(self.operations, colours)

        listed: dict[str, list[Rule]] = {split: [] for split in (*TRAINING, *HELD_OUT)}
        listed["singles"] = [(single,) for single in self.machine.index]
        if splits is None:
            self._refuse_idle(listed["singles"])
            splits = seeded_splits(self.machine, self.grid_settings, seed)
        listed |= {split: [tuple(rule) for rule in rules] for split, rules in splits.items()}
        _check_splits(listed)

        rules = dict.fromkeys(rule for rules in listed.values() for rule in rules)
        self._candidates: dict[str, list[Rule]] = {}
        for number, (split, (steps, size)) in enumerate(DRAWN.items(), 1):
            if split not in listed:
                rng = np.random.default_rng([seed, number])
                self._candidates[split] = fresh_rules(
                    self.machine, self.grid_settings, rng, 5 * size, rules, steps
                )
        self.rules = (*rules, *chain.from_iterable(self._candidates.values()))
        self.programs = self.machine.encode(self.rules)
        self._index = {rule: index for index, rule in enumerate(self.rules)}
        self._splits = {split: self.find(rules) for split, rules in listed.items()}
        self._splits["train"] = np.concatenate([self._splits[split] for split in TRAINING])

    def __repr__(self) -> str:
        return f"<Library {self.name}: {len(self.operations)} operations>"

    @property
    def operations(self) -> tuple[Operation, ...]:
        return self.machine.operations

    @cached_property
    def memory(self) -> ProgramMemory:
        """The training programs in all their disguises, the shortest first."""
        return ProgramMemory(self.machine, self.colours, self.rules_of("train"))

    def find(self, rules: Iterable[Rule]) -> Indices:
        """Return the indices of the rules in `self.rules`."""
        return np.array([self._index[tuple(rule)] for rule in rules], np.int64)

    def locate(self, rule: str | Sequence[str]) -> tuple[Source, int]:
        """Locate any program, in a split or not. As text, commas separate its operations."""
        rule = tuple(map(str.strip, rule.split(",")) if isinstance(rule, str) else rule)
        if rule in self._index:
            return self, self._index[rule]
        if not 1 <= len(rule) <= LONGEST_RULE:
            raise InputError(f"A rule must have 1 to {LONGEST_RULE} operations, not {len(rule)}.")
        wider = copy.copy(self)
        wider.rules = (*self.rules, rule)
        wider.programs = self.machine.encode(wider.rules)
        return wider, len(self.rules)

    def rules_of(self, split: str) -> list[Rule]:
        return [self.rules[index] for index in self.split(split)]

    def apply(self, rule: Sequence[str], grid: Any) -> Grid:
        """The output of any sequence of this library's operations on an unpadded grid."""
        return self.machine.apply(rule, grid)

    def subset(self, operations: int | Iterable[str], seed: int = 0) -> "Library":
        """Return a library of the named operations, or that many at random, with new splits."""
        names = list(self.machine.index)
        if isinstance(operations, int):
            if not 1 <= operations <= len(names):
                raise InputError(f"A subset of {self.name} has 1 to {len(names)} operations.")
            rows = np.random.default_rng(seed).choice(len(names), operations, replace=False)
            operations = [names[row] for row in sorted(rows)]
        kept = [
            self.operations[row] for row in self.machine.encode([list(operations)])[0] if row >= 0
        ]
        return self._with(kept, f"{self.name}/{len(kept)}", seed)

    def extended(
        self, operations: Iterable[str | Operation | Callable[[Grid], Any]], seed: int = 0
    ) -> "Library":
        """Return a library that also has these operations, with seeded splits."""
        added = list(operations)
        return self._with([*self.operations, *added], f"{self.name}+{len(added)}", seed)

    def stages(self, order: str) -> tuple[Stage, ...]:
        if order not in ORDERS:
            raise unknown_name("order of training", order, ORDERS)
        return ORDERS[order]

    def choose(
        self, mixture: str | Mapping[str, float], rng: np.random.Generator, count: int
    ) -> Indices:
        for exam, split in UNFITTED.items():
            if mixture == exam or (isinstance(mixture, Mapping) and exam in mixture):
                raise InputError(
                    f"The split {exam} is only for scoring. To draw its rules, use {split}."
                )
        return super().choose(JOINT if mixture == "train" else mixture, rng, count)

    def draw(
        self, rules: Indices, rng: np.random.Generator, pairs: int = 4, augment: bool = False
    ) -> Episodes:
        rules = np.asarray(rules, np.int64)
        programs = self.programs[rules]
        grids = draw_pairs(self.machine, programs, self.grid_settings, rng, pairs, augment)
        return Episodes(*grids, rules)

    def exam(
        self,
        split: str,
        rng: np.random.Generator,
        per_rule: int | None = None,
        demonstrations: int | None = None,
        augment: bool = False,
    ) -> Episodes:
        """Draw a split's exam. An unfitted exam is a part of its split's, and can be empty."""
        episodes = super().exam(UNFITTED.get(split, split), rng, per_rule, demonstrations, augment)
        return episodes.take(~self.memory.fits(episodes)) if split in UNFITTED else episodes

    def _split(self, name: str) -> Indices:
        name = UNFITTED.get(name, name)
        if name not in self._splits:
            self._splits[name] = self.find(self._audited(name))
        return self._splits[name]

    def _audited(self, name: str) -> list[Rule]:
        known = self.rules_of("train")
        if name in AUDITED:
            return new_rules(self.machine, self.colours, self.rules_of(AUDITED[name]), known)
        if name == "validation":
            # Designs are chosen on these, so they must not be the test's programs in disguise.
            known += self.rules_of("heldout_pairs") + self.rules_of("heldout_triples")
        return new_rules(self.machine, self.colours, self._candidates[name], known)[
            : DRAWN[name][1]
        ]

    def _with(self, operations: Sequence[Any], name: str, seed: int) -> "Library":
        smallest, largest, colours, canvas, _ = self.grid_settings
        return Library(
            operations,
            name=name,
            seed=seed,
            sides=(smallest, largest),
            colours=colours,
            canvas=canvas,
            styles=self.styles,
        )

    def _refuse_idle(self, singles: Sequence[Rule]) -> None:
        idle = set(singles) - set(usable(self.machine, singles, self.grid_settings, least=1))
        if idle:
            raise InputError(
                f"The operation {min(idle)[0]!r} changes no input grid, or always outgrows the "
                f"canvas of {self.canvas}."
            )


def _checked_operations(given: Iterable[Any]) -> list[Operation]:
    operations: list[Operation] = []
    for item in given:
        if not (isinstance(item, str) or callable(item)):
            raise InputError(f"{item!r} is neither an operation's name nor a function.")
        if isinstance(item, str):
            item = operation(item)
        elif not isinstance(item, Operation):
            item = Operation(getattr(item, "__name__", repr(item)), item)
        operations.append(item)
    if not 1 <= len(operations) <= MOST_OPERATIONS:
        raise InputError(
            f"A library must have 1 to {MOST_OPERATIONS} operations, not {len(operations)}."
        )
    name, count = Counter(item.name for item in operations).most_common(1)[0]
    if count > 1:
        raise InputError(f"{count} operations are named {name!r}. Give each its own name.")
    return operations


def _checked_grid_settings(
    sides: Sequence[int], colours: int, canvas: int, styles: Sequence[str]
) -> GridSettings:
    if len(sides) != 2 or not 1 <= sides[0] <= sides[1] <= canvas <= LARGEST_SIDE:
        raise InputError(
            "`sides` must be the least and the greatest side of an input, and `canvas` must lie "
            f"between the greatest and {LARGEST_SIDE}. They are {tuple(sides)} and {canvas}."
        )
    if not 1 <= colours < COLOURS:
        raise InputError(f"A library must have 1 to 9 colours, not {colours}.")
    if not styles:
        raise InputError(f"A library needs at least one style of grid: {', '.join(STYLES)}.")
    for style in styles:
        if style not in STYLES:
            raise unknown_name("grid style", style, STYLES)
    bits = sum(1 << STYLES.index(style) for style in set(styles))
    return GridSettings(int(sides[0]), int(sides[1]), int(colours), int(canvas), bits)


def _check_colours(operations: Iterable[Operation], colours: int) -> None:
    for item in operations:
        if isinstance(item.function, Native) and max(item.function.named, default=0) > colours:
            stray = next(colour for colour in item.function.named if colour > colours)
            raise InputError(f"{item.name} names the colour {stray}, past the library's {colours}.")


def _check_splits(listed: Mapping[str, Sequence[Rule]]) -> None:
    trained = {rule for split in TRAINING for rule in listed[split]}
    for split, rules in listed.items():
        if split not in LISTED:
            raise unknown_name("split", split, LISTED)
        steps = 1 if split == "singles" else 2 if split.endswith(("pairs", "repeats")) else 3
        steps = DRAWN[split][0] if split in DRAWN else steps
        for rule in rules:
            if len(rule) != steps:
                raise InputError(f"{list(rule)} is in {split}, whose programs have {steps} steps.")
            if split not in TRAINING and rule in trained:
                raise InputError(f"{list(rule)} is in {split}, and in a training split too.")
