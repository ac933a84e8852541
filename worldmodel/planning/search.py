"""Grows a graph from one state, and finds its values by dynamic programming.

Some of the work goes to the nearest untried actions, which is all that a small world needs. The
rest goes to trials, which follow the best actions for a while and then strike out.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..compiled import inner, kernel
from ..grids import Ints
from ..running.tape import Small
from ..simulating.stepper import Workshop
from .graph import (
    GUESSED,
    LISTED,
    OVER,
    UNTRIED,
    WEIGHED,
    Edge,
    ImaginedGraph,
    expand,
    node_of,
    random_below,
)

type Floats = NDArray[np.float64]

DISCOUNT, LURE_DISCOUNT = 0.99, 0.93
SPOT_LURE, FATAL_LURE = 0.7, 0.3
"""An experiment counts for less if only its place is new, or if it is expected to lose."""
NEAR_SHARE = 0.3
"""Of the work, for the nearest actions."""
MOST_UPDATES, SETTLED = 12_000, 1e-4
"""Sweeps stop after so many updates of a node, or once no value changes by more."""
MOST_TRIALS, LONGEST_TRIAL, DEEPEST_LISTED = 200, 48, 10
LONGEST_ROLLOUT = 36


class Stakes(NamedTuple):
    """What a player is after, besides rewards."""

    usual: float
    """What most steps pay. Values count only what is earned beyond that."""
    win: float
    loss: float
    """What each ending is worth."""


@inner
def worth(graph: ImaginedGraph, stakes: Stakes, edge: Edge) -> tuple[float, float]:
    """The value and the lure of an edge. One that is untried has neither."""
    if edge.stage == UNTRIED:
        return 0.0, 0.0
    later, lure, seen = 0.0, 0.0, 0.0
    for place in range(edge.first, edge.last):
        result = graph.results[place]
        node = graph.nodes[result.node]
        if not node.is_leaf:
            later, lure = later + result.odds * node.value, lure + result.odds * node.lure
            seen += result.odds
    # The next states that have been looked into stand for those that have not.
    share = (1 - edge.wins - edge.loses) / seen if seen else 0.0
    value = edge.pay - stakes.usual + edge.wins * stakes.win + edge.loses * stakes.loss
    value, lure = value + DISCOUNT * share * later, LURE_DISCOUNT * share * lure
    novelty = max(1 / (1 + graph.tries[edge.situation]), SPOT_LURE / (1 + graph.tries[edge.spot]))
    return value, max(lure, novelty * max(1 - edge.loses, FATAL_LURE))


@inner
def _update(graph: ImaginedGraph, stakes: Stakes, number: int) -> float:
    """Give a node the value and the lure of its best edges, and say how much they have changed."""
    node, count, value, lure = graph.nodes[number], len(graph.actions), -1e300, 0.0
    for action in range(count):
        own_value, own_lure = worth(graph, stakes, graph.edges[number * count + action])
        value, lure = max(value, own_value), max(lure, own_lure)
    change = abs(value - node.value) + abs(lure - node.lure)
    node.value, node.lure = value, lure
    return change


@inner
def _walk(
    graph: ImaginedGraph, shop: Workshop, root: int, reserve: int, order: Small, scratch: Small
) -> int:
    """List the nodes in order of their distance, and count them. Edges are expanded on the way
    while more work than a `reserve` is left."""
    sizes, count, done, listed = graph.sizes[0], len(graph.actions), 0, 1
    sizes.visits += 1
    order[0], graph.nodes[root].visit = root, sizes.visits
    while done < listed:
        for number in range(order[done] * count, (order[done] + 1) * count):
            edge = graph.edges[number]
            if sizes.work > reserve or not (done or sizes.unmet):
                expand(graph, shop, number, LISTED if done else WEIGHED, scratch)
            if edge.stage == UNTRIED:
                continue
            for place in range(edge.first, edge.last):
                node = graph.results[place].node
                if graph.nodes[node].visit != sizes.visits and listed < len(order):
                    graph.nodes[node].visit, order[listed], listed = sizes.visits, node, listed + 1
        done += 1
    return listed


@inner
def _sweep(graph: ImaginedGraph, stakes: Stakes, order: Small, listed: int) -> None:
    for _ in range(max(MOST_UPDATES // listed, 1)):
        change = 0.0
        for place in range(listed - 1, -1, -1):
            change = max(change, _update(graph, stakes, order[place]))
        if change < SETTLED:
            return


@inner
def _best_action(graph: ImaginedGraph, stakes: Stakes, node: int, liked: int) -> int:
    """The action of most value. Of equals, that is a `liked` one, or else the next after it."""
    count, best, most = len(graph.actions), liked, -1e300
    turn = 1 if random_below(graph, 2) else count - 1
    for step in range(count):
        action = (liked + turn * step) % count
        value, _ = worth(graph, stakes, graph.edges[node * count + action])
        if value > most + 1e-9:
            best, most = action, value
    return best


@inner
def _any_result(graph: ImaginedGraph, edge: Edge) -> int:
    """One of an edge's next nodes, by their odds or, half of the time, with equal odds."""
    if edge.stage == UNTRIED or edge.first == edge.last:
        return OVER
    place, left = edge.first, random_below(graph, 1000) / 1000 * (1 - edge.wins - edge.loses)
    if not random_below(graph, 2):
        return graph.results[place + random_below(graph, edge.last - place)].node
    while place < edge.last - 1 and left >= graph.results[place].odds:
        left, place = left - graph.results[place].odds, place + 1
    return graph.results[place].node


@inner
def _trial(
    graph: ImaginedGraph, shop: Workshop, stakes: Stakes, root: int, path: Small, scratch: Small
) -> None:
    """Follow the best actions and list their outcomes, until the turn comes to take another. From
    there on, keep to one action for a while wherever none is known to be better."""
    count, sizes, node, depth = len(graph.actions), graph.sizes[0], root, 0
    turn = random_below(graph, 1 + random_below(graph, LONGEST_TRIAL // 2))
    end, patience = turn + 4 + random_below(graph, LONGEST_ROLLOUT), 2 << random_below(graph, 4)
    liked = random_below(graph, count)
    while node != OVER and depth < min(end, LONGEST_TRIAL) and sizes.work > 0:
        path[depth], stage = node, LISTED if depth < min(turn, DEEPEST_LISTED) else GUESSED
        if depth == turn or not random_below(graph, patience):
            liked = random_below(graph, count)
        action = liked if depth == turn else _best_action(graph, stakes, node, liked)
        for _ in range(count):
            edge = graph.edges[node * count + action]
            is_new = edge.stage < stage
            expand(graph, shop, node * count + action, stage, scratch)
            if not is_new or sizes.unmet or worth(graph, stakes, edge)[0] >= 0:
                break
            action = _best_action(graph, stakes, node, liked)
        node, depth = _any_result(graph, graph.edges[node * count + action]), depth + 1
    for place in range(depth - 1, -1, -1):
        _update(graph, stakes, path[place])


@kernel
def search(
    graph: ImaginedGraph,
    shop: Workshop,
    stakes: Stakes,
    packed: Small,
    scratch: Ints,
    worths: Floats,
) -> int:
    """Spend the graph's work on a state, and give its node. `worths` gets the value and the lure of
    each action. `scratch` has two rows, whose length is the most nodes that are swept."""
    sizes, root, order = graph.sizes[0], node_of(graph, packed), scratch[0]
    listed = 0
    for reserve in (int(sizes.work * (1 - NEAR_SHARE)), 2**62):
        listed = _walk(graph, shop, root, reserve, order, scratch[1])
        _sweep(graph, stakes, order, listed)
        if reserve == 2**62 or sizes.work > reserve:
            break  # With work to spare, every edge within reach has been tried.
        for _ in range(MOST_TRIALS):
            if sizes.work > 0:
                _trial(graph, shop, stakes, root, order, scratch[1])
    for action in range(len(graph.actions)):
        edge = graph.edges[root * len(graph.actions) + action]
        worths[0, action], worths[1, action] = worth(graph, stakes, edge)
    return root
