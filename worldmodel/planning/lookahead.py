"""Finds what each action is worth in a state, and keeps what it has found for the next states."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..language.words import NO_WAY
from ..running.dice import seed_from
from ..running.tape import Small
from ..simulating.simulator import Simulator
from ..worlds.state import State
from .graph import EDGE, MOST_OUTCOMES, NODE, RESULT, SIZES, TRIES, UNTRIED, ImaginedGraph
from .search import Stakes, search

MOST_NODES, MOST_WORDS, MOST_SWEPT = 2**16, 2**23, 6000
"""A graph begins afresh once it is nearly full. Only its nearest nodes are kept up to date."""
FULL = 0.9


class Worths(NamedTuple):
    """What each action promises."""

    values: NDArray[np.float64]
    """The expected return, beyond what usual steps pay."""
    lures: NDArray[np.float64]
    """From 0 to 1: how near, and how new, the best experiment is that the action leads to."""


def no_tries() -> Small:
    """A table that counts how often each sort of step has really been taken."""
    return np.zeros(TRIES, np.int32)


class Lookahead:
    """Searches by one simulator's laws, for some keys. It leaves out budget bars."""

    def __init__(self, simulator: Simulator, keys: Sequence[int], tries: Small) -> None:
        self.simulator, self.keys, arrows = simulator, (*keys,), dict(simulator.theory.arrows)
        actions = np.array([(key, arrows.get(key, NO_WAY)) for key in keys], int)
        # An edge needs room for the longest states that it could lead to.
        spare = 4 * MOST_OUTCOMES * len(simulator.stepper.workshop.bench.out)
        words, slots = np.empty(MOST_WORDS + spare, np.int32), np.zeros(2 * MOST_NODES, np.int32)
        self._nodes: np.ndarray = np.empty(MOST_NODES, NODE)
        self._edges: np.ndarray = np.empty(MOST_NODES * len(keys) + 1, EDGE)
        results: np.ndarray = np.empty(4 * MOST_NODES, RESULT)
        self._sizes: np.ndarray = np.zeros(1, SIZES)
        rows = self._nodes, self._edges, results
        self._graph = ImaginedGraph(self._sizes, actions, words, slots, *rows, tries)
        self._scratch, self._root = np.zeros((2, MOST_SWEPT), np.int32), 0

    def worths(self, state: State, stakes: Stakes, work: int, rng: np.random.Generator) -> Worths:
        """What each key is worth in a state, after some work. A look at one cell counts for 1."""
        graph, sizes, stepper = self._graph, self._sizes[0], self.simulator.stepper
        limits = {"words": MOST_WORDS, "nodes": MOST_NODES, "results": len(graph.results)}
        if any(sizes[name] > FULL * most for name, most in limits.items()):
            self._sizes[:], graph.slots[:] = 0, 0
        packed, worths = np.frombuffer(stepper.pack(state), np.int32), np.zeros((2, len(self.keys)))
        sizes["seed"], shop = seed_from(rng), stepper.workshop
        while True:
            sizes["work"], sizes["unmet"] = work, 0
            self._root = search(graph, shop, stakes, packed, self._scratch, worths)
            if not (unmet := int(sizes["unmet"])):
                return Worths(*worths)
            node = self._nodes[max(unmet - 1, 0)]
            words = (
                graph.words[node["start"] : node["end"]] if unmet > 0 else shop.bench.out[:-unmet]
            )
            shop, work = stepper.meet(words.tobytes()), work * 3 // 4

    def note_try(self, key: int) -> None:
        """Count that a key has really been pressed in the last state that was asked about."""
        edge = self._edges[self._root * len(self.keys) + self.keys.index(key)]
        if edge["stage"] != UNTRIED:
            self._graph.tries[[edge["situation"], edge["spot"]]] += 1
