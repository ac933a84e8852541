"""Lays out the arrays of one search, and reads its trails from them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..grids import CLICK, MILLIONTHS, NO_KEY, Action
from ..language.laws import Test
from ..language.words import NO_WAY
from ..simulating.stepper import Workshop
from . import tree as t
from .echoing import EchoTable
from .kit import FAR, SurveyKit
from .notebook import Notebook
from .queries import Query, Trail

MOST_NODES, WORDS_PER_NODE = 600_000, 48

type KnownStep = tuple[int, int, bytes, int, int, bool]
"""A `tree.StepRow`, with its packed state in place of the range of words."""


class KnownSteps(NamedTuple):
    """Real steps as a search takes them. Their states are the first of its words."""

    rows: np.ndarray
    words: bytes

    @classmethod
    def of(cls, steps: Iterable[KnownStep]) -> "KnownSteps":
        states, rows, used = list[bytes](), [], 0
        for name, digest, packed, *outcome in sorted(steps):
            start, used = used, used + len(packed) // 4
            states.append(packed)
            rows.append((name, digest, start, used, *outcome))
        return cls(np.array(rows, t.STEP_ROW), b"".join(states))


NO_STEPS = KnownSteps.of(())


def new_tree(
    query: Query,
    arrows: Mapping[int, int],
    shop: Workshop,
    origins: Sequence[bytes],
    steps: KnownSteps,
) -> tuple[t.Tree, np.ndarray]:
    """An empty tree with room for a query's work, and its words."""
    states = steps.words, *origins
    starts = np.cumsum([*(len(packed) // 4 for packed in states), 0])[:3]
    used = int(starts[2])
    is_scripted = not isinstance(query.offers, Mapping)
    count = min(int(query.work) // (t.STEP_WORK + 2 * len(shop.bench.base)), MOST_NODES)
    count += 8 + 2 * len(query.offers)
    words_per_node = WORDS_PER_NODE
    if count < MOST_NODES // 4:
        words_per_node = max(words_per_node, len(origins[0]) // 4 * 3 // 2)
    words = np.empty(used + count * words_per_node + 4 * len(shop.bench.out), np.int32)
    words[:used] = np.frombuffer(b"".join(states), np.int32)
    given = query._asdict() | {
        "longest": np.minimum(query.longest, FAR**2),
        "usual_reward": round(query.usual_reward * MILLIONTHS),
        "is_scripted": is_scripted,
        "restart_cost": min(query.restart_cost, FAR),
        "origins": len(origins),
        "starts": starts,
        "offered": len(query.offers),
        "words": used,
    }
    order = np.zeros(1, t.ORDER)
    for name in given.keys() & {*(t.ORDER.names or ())}:
        order[name] = given[name]
    parts: list[Any] = [
        order,
        np.empty(count, t.NODE),
        np.zeros(2 << count.bit_length(), np.int32),
        np.empty(count + 1, t.ENTRY),
        np.zeros(t.ALIKE, np.int32),
        _moves(query.offers, arrows),
        steps.rows,
        np.zeros(0, t.FIND),
    ]
    return t.Tree(*parts), words


def new_desk(
    tree: t.Tree,
    words: np.ndarray,
    kit: SurveyKit,
    notebook: Notebook,
    echoes: EchoTable,
    shop: Workshop,
) -> t.Desk:
    """A desk that has room for a few more of a workshop's states."""
    order = np.asarray(tree.order)[0]
    # A given state may have more things than the workshop has yet made room for.
    reals = np.asarray(tree.reals)
    longest = (reals["end"] - reals["start"]).max(initial=0)
    lengths = [len(shop.bench.out), *np.diff(order["starts"]), longest]
    if (lacking := order["words"] + 4 * max(lengths) - len(words)) > 0:
        words = np.pad(words, (0, lacking))
    return t.Desk(tree, kit, notebook, echoes, shop, words, np.empty(max(lengths), np.int32))


def _moves(
    offers: Mapping[Action, float] | Sequence[Action], arrows: Mapping[int, int]
) -> np.ndarray:
    """The offers, with clicks last unless they are a script, and room for a node's own."""
    pairs = [(action, 1.0) for action in offers]
    if isinstance(offers, Mapping):
        pairs = sorted(offers.items(), key=lambda pair: (pair[0].key == CLICK, -pair[1]))
    moves = np.empty(2 * len(pairs) + t.MOST_MOVES + 1, t.MOVE)
    moves[: len(pairs)] = [(key, arrows.get(key, NO_WAY), y, x, p) for (key, x, y), p in pairs]
    return moves


def trail_of(nodes: np.ndarray, find: Any, kinds_among: Callable[[int], list[Test]]) -> Trail:
    """The trail from an origin to a find."""
    numbers, codes, number = [int(find["child"])], [int(find["action"])], int(find["parent"])
    parents, actions = nodes["parent"], nodes["action"]
    while parents[number] != t.NOWHERE:
        numbers.append(number)
        codes.append(int(actions[number]))
        number = int(parents[number])
    rows = nodes[numbers[::-1]]
    return Trail(
        tuple(map(_action_of, codes[::-1])),
        tuple(rows["digest"].tolist()),
        tuple(rows[["x", "y"]].tolist()),
        float(find["cost"]),
        float(find["score"]),
        float(rows["remoteness"][-1]),
        kinds_among(int(find["met"])),
        number != 0,
        (int(nodes[number]["x"]), int(nodes[number]["y"])),
    )


def _action_of(code: int) -> Action:
    """The inverse of `growing.code_of`."""
    return Action(code // FAR**2 + NO_KEY, code % FAR - 1, code // FAR % FAR - 1)
