"""A graph of imagined states, whose edges are actions with their outcomes and those outcomes' odds.

An edge begins with only its likeliest outcome. Once it matters, it gets every outcome that is one
draw away, if those are few and hold nearly all the odds. Otherwise a sample gives its reward and
its risk, and the likeliest next state stands for all the others.
"""

from typing import NamedTuple

from ..boards.board import X, Y
from ..boards.records import Rows, dtype_of
from ..compiled import inner
from ..grids import MILLIONTHS, Ending, Ints
from ..language.words import MOST_LEFT
from ..running import advancing as a
from ..running.dice import CERTAIN, LIKELIEST, MOST_DRAWS, below, next_seed
from ..running.packing import ADDED, MISSING, are_equal
from ..running.situations import avatar_among
from ..running.tape import WORK, Small
from ..simulating.stepper import Workshop

UNTRIED, GUESSED, LISTED, WEIGHED = range(4)
"""The stages of an edge: it has no outcome; its likeliest; a list, if it can have one; and a list
or a sample."""
OVER = -1
"""In place of a node: the episode has ended."""
MOST_OUTCOMES, LISTED_SHARE = 16, 0.9
"""An edge's outcomes are listed if they are no more, and hold that share of the odds."""
SLIGHT_ODDS = 0.04
"""An outcome that is less likely gets no node of its own."""
TRIES = 2**16
"""The length of the table that counts how often each sort of step has really been taken."""
STEP_WORK, THING_WORK = 200, 8
"""What a step counts for besides its looks at the board, and what each of its things does."""


class GraphNode:
    """A state, as a range of `ImaginedGraph.words`."""

    start: int
    end: int
    is_leaf: int
    """Whether none of its edges has been tried."""
    visit: int
    """The last walk that has reached it."""
    value: float
    """The return that is expected from it, beyond what usual steps pay."""
    lure: float
    """How much of an experiment is within reach of it."""


class Edge:
    """An action in a state. Its outcomes are a range of `ImaginedGraph.outcomes`."""

    stage: int
    first: int
    last: int
    situation: int
    spot: int
    """Places in the table of tries: for what the action meets, and for where the avatar is."""
    pay: float
    wins: float
    loses: float


class Result:
    """One outcome of an edge that does not end the episode."""

    node: int
    odds: float


class Sizes:
    """How much of each array is in use, and the state of the search."""

    words: int
    nodes: int
    results: int
    visits: int
    work: int
    """What is left to spend."""
    seed: int
    unmet: int
    """If a state has a new look: 1 more than its node or, if it has none yet, minus its length."""


NODE, EDGE, RESULT, SIZES = (dtype_of(row, int) for row in (GraphNode, Edge, Result, Sizes))


class ImaginedGraph(NamedTuple):
    """The edges of a node lie together, with one for each action."""

    sizes: Rows[Sizes]
    actions: Ints
    """Rows (key, the way that it points)."""
    words: Small
    slots: Small
    """A hash table of nodes, which count from 1 here."""
    nodes: Rows[GraphNode]
    edges: Rows[Edge]
    results: Rows[Result]
    tries: Small


@inner
def random_below(graph: ImaginedGraph, limit: int) -> int:
    sizes = graph.sizes[0]
    sizes.seed = next_seed(sizes.seed)
    return below(sizes.seed, limit)


@inner
def node_of(graph: ImaginedGraph, packed: Small) -> int:
    """A state's node, which is added if it is new."""
    sizes, digest = graph.sizes[0], 0
    for word in packed:
        digest = (digest ^ word ^ digest >> 29) * 0x2545F4914F6CDD1D
    slot = digest >> 32 & len(graph.slots) - 1
    while graph.slots[slot]:
        known = graph.nodes[graph.slots[slot] - 1]
        if are_equal(graph.words[known.start : known.end], packed):
            return graph.slots[slot] - 1
        slot = (slot + 1) & len(graph.slots) - 1
    node = graph.nodes[sizes.nodes]
    node.start, node.end = sizes.words, sizes.words + len(packed)
    node.is_leaf, node.visit, node.value, node.lure = 1, 0, 0.0, 0.0
    for place in range(len(packed)):
        graph.words[node.start + place] = packed[place]
    for action in range(len(graph.actions)):
        graph.edges[sizes.nodes * len(graph.actions) + action].stage = UNTRIED
    sizes.words, sizes.nodes = node.end, sizes.nodes + 1
    graph.slots[slot] = sizes.nodes
    return sizes.nodes - 1


@inner
def has_room(graph: ImaginedGraph, longest: int) -> bool:
    """Whether the graph can take another edge, whose states are no longer than some length."""
    sizes, most = graph.sizes[0], MOST_OUTCOMES + 1
    has_words = sizes.words + most * longest < len(graph.words)
    has_results = sizes.results + most < len(graph.results)
    return has_words and has_results and sizes.nodes + most < len(graph.nodes)


@inner
def _imagine(graph: ImaginedGraph, shop: Workshop, number: int, seed: int, found: Edge) -> int:
    """Step along an edge, and give the length of the next state. The step's reward, ending and
    sorts are left in `found`. If a look is unmet, that is noted and all work is over."""
    sizes, count = graph.sizes[0], len(graph.actions)
    node, action = graph.nodes[number // count], graph.actions[number % count]
    tape, program, bench, shears, cast = shop
    packed, given = (
        graph.words[node.start : node.end],
        (action[0], action[1], -1, -1, MOST_LEFT, seed),
    )
    length, change, situation, ending, reward, _ = a.advance(
        tape, program, bench, shears, cast, packed, given
    )
    if change == a.UNMET:
        sizes.unmet, sizes.work = -length if length else 1 + number // count, 0
        return 0
    things = bench.things[: len(bench.base) + packed[ADDED] - packed[MISSING]]
    sizes.work -= STEP_WORK + THING_WORK * len(things) + tape.seen[WORK]
    tape.seen[WORK], avatar = 0, avatar_among(things, tape.looks, cast.roles)
    place = things[avatar, Y] * 256 + things[avatar, X] if avatar >= 0 else -1
    found.situation = below(situation + action[0], TRIES)
    found.spot, found.pay = below(next_seed(place * 256 + action[0]), TRIES), reward / MILLIONTHS
    found.wins, found.loses = ending == Ending.WIN.value, ending == Ending.LOSE.value
    return length


@inner
def _add(
    graph: ImaginedGraph, edge: Edge, found: Edge, packed: Small, odds: float, is_own: bool
) -> None:
    """Give an edge, whose results are the latest, one more outcome. Unless its state is to have a
    node of its `own`, it joins the first."""
    edge.situation, edge.spot = found.situation, found.spot
    edge.pay += odds * found.pay
    edge.wins += odds * found.wins
    edge.loses += odds * found.loses
    if found.wins or found.loses:
        return
    is_own |= edge.first == edge.last
    node = node_of(graph, packed) if is_own else graph.results[edge.first].node
    place = edge.first
    while place < edge.last and graph.results[place].node != node:
        place += 1
    if place == edge.last:
        graph.results[place].node, graph.results[place].odds = node, 0.0
        edge.last = graph.sizes[0].results = place + 1
    graph.results[place].odds += odds


@inner
def _clear(graph: ImaginedGraph, edge: Edge) -> None:
    edge.first = edge.last = graph.sizes[0].results
    edge.pay = edge.wins = edge.loses = 0.0


@inner
def _last_odds(shop: Workshop) -> float:
    dice, odds = shop.tape.dice[0], 1.0
    for draw in range(min(dice.drawn, MOST_DRAWS)):
        odds *= dice.odds[draw] / CERTAIN
    return odds


@inner
def _wishes(shop: Workshop, wishes: Small) -> int:
    """List the pairs (draw, wish) that differ from the last step in one draw, and count them. The
    count is -1 if they are too many, or leave out too much."""
    dice, count, share = shop.tape.dice[0], 0, 1.0
    for draw in range(min(dice.drawn, MOST_DRAWS)):
        share += (CERTAIN - dice.odds[draw]) / max(dice.odds[draw], 1)
        for option in range(dice.options[draw]):
            if option != dice.picks[draw]:
                if count == MOST_OUTCOMES:
                    return -1
                wishes[2 * count], wishes[2 * count + 1], count = draw, option + 1, count + 1
    return count if share * _last_odds(shop) >= LISTED_SHARE else -1


@inner
def expand(graph: ImaginedGraph, shop: Workshop, number: int, stage: int, scratch: Small) -> None:
    """Bring an edge up to a stage. The last edge of the graph is scratch."""
    edge, found, sizes = graph.edges[number], graph.edges[len(graph.edges) - 1], graph.sizes[0]
    if edge.stage >= stage:
        return
    if not has_room(graph, len(shop.bench.out)):
        sizes.work = 0
        return
    dice, total, listed, run = shop.tape.dice[0], 0.0, 0, 0
    _clear(graph, edge)
    while run <= (listed if listed >= 0 else MOST_OUTCOMES) and not sizes.unmet:
        seed, draw = LIKELIEST + 0, scratch[2 * run - 2] if listed > 0 else 0
        if listed < 0:
            seed = sizes.seed = next_seed(sizes.seed)
        dice.wishes[draw] = scratch[2 * run - 1] if listed > 0 else 0
        packed = shop.bench.out[: _imagine(graph, shop, number, seed, found)]
        dice.wishes[draw], odds = 0, _last_odds(shop) if listed >= 0 else 1.0
        if not run:
            listed = _wishes(shop, scratch) if stage > GUESSED or odds == 1 else -1
            stage = WEIGHED if listed >= 0 else stage
            listed, odds = (0, odds) if stage < WEIGHED else (listed, odds if listed >= 0 else 1e-9)
        if not sizes.unmet:
            _add(graph, edge, found, packed, odds, listed > 0 and odds >= SLIGHT_ODDS)
        total, run = total + odds, run + 1
    edge.stage, total = UNTRIED if sizes.unmet else stage, total or 1.0
    graph.nodes[number // len(graph.actions)].is_leaf = 0
    edge.pay, edge.wins, edge.loses = edge.pay / total, edge.wins / total, edge.loses / total
    for place in range(edge.first, edge.last):
        graph.results[place].odds /= total
