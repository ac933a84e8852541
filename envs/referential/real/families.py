"""RE-ARC's rule families as a source of episodes. RE-ARC is Michael Hodel's (MIT licence)."""

import hashlib
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple, Protocol

import numpy as np

from ...errors import InputError
from ..episodes import Episodes, Indices, Source
from ..grids import PAD, Canvases, Demonstration, Grid
from .examples import assemble, pick, stack
from .files import File, find_json, read_member, read_pair

CANVAS = 16
LEAST_EXAMPLES = 2
HELD_OUT_BELOW = 883_358_704
"""The CRC-32 of a name below which its family is held out, as 80 of ARC-1's 400 are.

So a family is on the same side in every copy of RE-ARC, whichever others that copy lacks.
"""
RESERVED_ONE_IN = 4
"""The number of examples of which one is kept for scoring.

Changing this would score old runs on their own training examples.
"""


class Store(Protocol):
    """The interface of a place from which the families' examples come."""

    names: Sequence[str]

    def files(self, names: Sequence[str]) -> Iterator[File]:
        """Return a file for each name, which holds a JSON list of examples."""
        ...


class ExampleFiles:
    """RE-ARC's zip or folder, with a file for each family."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._members: dict[str, str] = {}
        with find_json(path) as files:
            for member in files:
                first = self._members.setdefault(PurePosixPath(member).stem, member)
                if first != member:
                    raise InputError(f"{path} has one family twice: in {first} and in {member}.")
        self.names: Sequence[str] = sorted(self._members)

    def files(self, names: Sequence[str]) -> Iterator[File]:
        with find_json(self._path) as files:
            yield from (files[self._members[name]] for name in names)


class Pool(NamedTuple):
    """Examples of one family, from which episodes are made."""

    examples: Canvases
    """The examples, (E, 2, 16, 16), whose inputs are distinct."""
    queries: Indices
    """The examples that are not trivial: the output is not the input, nor of one colour."""


class Family(NamedTuple):
    """A family's examples, in two pools that share no input."""

    training: Pool
    reserved: Pool


class RuleFamilies(Source):
    """RE-ARC's families as a source of episodes, with the splits `train` and `heldout`.

    `families` keeps only that many training families, from the first on.

    Only `exam` uses the reserved examples, and it uses no others. Examples that do not fit the
    canvas are dropped. A family is read when a split first needs it.
    """

    split_names = scored_splits = ("train", "heldout")
    canvas = largest_input = CANVAS

    def __init__(self, name: str, store: Store, families: int | None = None) -> None:
        if families is not None and families < 1:
            raise InputError(f"The number of families must be at least 1, not {families}.")
        self.name, self._store, self._limit = name, store, families
        self.rules = [(family,) for family in store.names]
        self._families: dict[int, Family] = {}
        self._splits: dict[str, Indices] = {}

    def draw(
        self, rules: Indices, rng: np.random.Generator, pairs: int = 4, augment: bool = False
    ) -> Episodes:
        return self._episodes(rules, self._training_pools(rules), rng, pairs, augment, trivial=True)

    def pose(
        self,
        rules: Indices,
        rng: np.random.Generator,
        demonstrations: int | None = None,
        augment: bool = False,
    ) -> Episodes:
        """Draw episodes of training examples, since agents also learn in the environments.

        A query is trivial only in a family that has no other kind.
        """
        pairs = (demonstrations or self.demonstrations) + 1
        return self._episodes(rules, self._training_pools(rules), rng, pairs, augment)

    def exam(
        self,
        split: str,
        rng: np.random.Generator,
        per_rule: int | None = None,
        demonstrations: int | None = None,
        augment: bool = False,
    ) -> Episodes:
        """Draw ten episodes of each family, under the paper's filter that no query is trivial."""
        pools = {rule: self._families[rule].reserved for rule in self.split(split)}
        scored = [rule for rule, pool in pools.items() if _enough(pool) and len(pool.queries)]
        if not scored:
            raise InputError(
                f"No family in the split {split} of {self.name} can be scored. One example in "
                f"{RESERVED_ONE_IN} is reserved for scoring, and a family needs {LEAST_EXAMPLES} "
                "of those, with one that is not trivial."
            )
        rules = np.repeat(scored, per_rule or 10)
        pairs = (demonstrations or self.demonstrations) + 1
        return self._episodes(rules, [pools[rule] for rule in rules], rng, pairs, augment)

    def _split(self, name: str) -> Indices:
        if name not in self._splits:
            waiting = [
                rule
                for rule, (family,) in enumerate(self.rules)
                if (zlib.crc32(family.encode()) < HELD_OUT_BELOW) == (name == "heldout")
            ]
            limit = self._limit if name == "train" else None
            usable: list[int] = []
            while waiting and (missing := (limit or len(self.rules)) - len(usable)):
                batch, waiting = waiting[:missing], waiting[missing:]
                self._read(batch)
                usable += (r for r in batch if _enough(self._families[r].training))
            if limit and len(usable) < limit:
                raise InputError(f"{self.name} has {len(usable)} training families, not {limit}.")
            self._splits[name] = np.array(usable, np.int64)
        return self._splits[name]

    def _read(self, rules: Sequence[int]) -> None:
        if unread := sorted(set(rules) - self._families.keys()):
            files = self._store.files([self.rules[rule][0] for rule in unread])
            for rule, file in zip(unread, files, strict=True):
                self._families[rule] = _family(read_member(file), str(file))

    def _training_pools(self, rules: Indices) -> list[Pool]:
        self._read(np.asarray(rules).tolist())
        for rule in rules:
            if not _enough(self._families[rule].training):
                raise InputError(f"The family {self.rules[rule][0]} has too few small examples.")
        return [self._families[rule].training for rule in rules]

    @staticmethod
    def _episodes(
        rules: Indices,
        pools: Sequence[Pool],
        rng: np.random.Generator,
        pairs: int,
        augment: bool,
        trivial: bool = False,
    ) -> Episodes:
        chosen = []
        for examples, queries in pools:
            allowed = range(len(examples)) if trivial or not len(queries) else queries
            query = allowed[rng.integers(len(allowed))]
            chosen.append(examples[pick(len(examples), query, pairs, rng)])
        return assemble(chosen, rules, (pairs, CANVAS), rng, augment)


def is_reserved(grid: Grid) -> bool:
    """Whether an example with this input is kept for scoring.

    The grid alone decides, so every copy of RE-ARC agrees. Its turned and recoloured images have
    the same answer, so augmentation cannot make a reserved example out of a training one.
    """
    images = (np.rot90(side, turns) for side in (grid, grid.T) for turns in range(4))
    digest = hashlib.sha256(min(map(_pattern, images))).digest()
    return int.from_bytes(digest) % RESERVED_ONE_IN == 0


def _pattern(grid: Grid) -> bytes:
    """The shape and the cells, with all colours but 0 numbered in the order of their appearance."""
    cells = grid.tobytes()
    colours = bytes(dict.fromkeys(b"\0" + cells))
    return bytes(grid.shape) + cells.translate(bytes.maketrans(colours, bytes(range(len(colours)))))


def _enough(pool: Pool) -> bool:
    return len(pool.examples) >= LEAST_EXAMPLES


def _family(records: Any, where: str) -> Family:
    if not isinstance(records, list):
        raise InputError(f"{where} must be a list of examples, as RE-ARC's other files are.")
    pairs = (read_pair(r, f"{where}, example {n}", None) for n, r in enumerate(records, 1))
    distinct = {
        (before.shape, before.tobytes()): (before, after)
        for before, after in pairs
        if max(*before.shape, *after.shape) <= CANVAS
    }
    training, reserved = [], []
    for example in distinct.values():
        (reserved if is_reserved(example[0]) else training).append(example)
    return Family(_pool(training), _pool(reserved))


def _pool(pairs: Sequence[Demonstration]) -> Pool:
    examples = stack(pairs, CANVAS)
    inputs, outputs = examples.swapaxes(0, 1)
    plain = ((outputs == outputs[:, :1, :1]) | (outputs == PAD)).all(axis=(1, 2))
    return Pool(examples, np.flatnonzero(~plain & (inputs != outputs).any(axis=(1, 2))))
