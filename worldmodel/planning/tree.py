"""The tree of a search: its states, the queue in which they wait, and what it has found."""

from typing import NamedTuple

from ..boards.board import COLUMNS, LOOK, X, Y
from ..boards.records import Rows, dtype_of
from ..compiled import inner
from ..grids import NO_KEY
from ..language.words import MOST_LEFT, NO_WAY, Verb
from ..running import advancing as a
from ..running import packing as p
from ..running.dice import LIKELIEST
from ..running.pointers import bare
from ..running.program import Program
from ..running.tape import WORK, Small
from ..simulating.stepper import Workshop
from . import notebook as b
from .echoing import EchoTable
from .kit import CONTACTS, FAR, SurveyKit, Synopsis, mix
from .survey import faces_unknown, survey

EXPERIMENT, REWARD, VICTORY, LOSS, NEAREST, OUTLOOK, FIRST_GOAL = range(7)
"""What a search looks for, as rows of `Tree.finds`."""
NOWHERE = -1
OVERHEAD = 6.0
"""Added to a way's length when ways are compared, so that a far question is still asked."""
STEP_WORK, PIXELS_PER_WORK, CUT_PIXELS_PER_WORK = 60, 24, 3
"""Work is counted in looks at the board. A step counts for more, and so does a large picture,
most of all if it has to be cut into patches again."""
MOST_MOVES = 512
ALIKE = 2**15
LOAD_PATIENCE = 9
"""A state whose loads lie as another's do waits so many times longer again."""


class Node(Synopsis):
    """A state, as a range of `words`, with the cheapest way to it so far."""

    start: int
    end: int
    parent: int
    action: int
    depth: int
    cost: float
    left: int
    """How many more actions the budget allows."""
    is_queued: int
    is_hoped: int
    """In a hopeful search: whether the way to it has left the real steps."""
    outlook: int


class Find:
    """The best step so far for one purpose."""

    demands: int
    """If the purpose is a goal: its demands, as bits."""
    score: float
    cost: float
    parent: int
    action: int
    child: int
    met: int
    """The kinds that the action meets."""


class Move:
    """An action that is on offer."""

    key: int
    way: int
    y: int
    x: int
    promise: float


class StepRow:
    """A step that has really been taken. The state that it led to is a range of `words`."""

    name: int
    digest: int
    start: int
    end: int
    ending: int
    reward: int
    overrules: int
    """Whether it counts where the laws say otherwise."""


class Entry:
    """A node in the queue."""

    rank: float
    node: int


class Order:
    """What a search is to do, and how far it has got."""

    work: int
    """What is left to spend."""
    greed: float
    """The weight of the guiding goal's distance. With none, the search spreads out."""
    haste: float
    """What each thing that is still wrong for that goal adds to a state's rank."""
    patience: float
    """How many actions a state waits for each earlier one that was like it."""
    thrift: float
    """What each action counts for against nearness to that goal, if the goal is not reached."""
    ends: int
    """The search stops once this find is made, unless it is `NOWHERE`."""
    is_scripted: int
    """If so, the moves are taken one after another, and there is no choice."""
    is_hopeful: int
    """If so, a way follows real steps for as long as it has any, and from there on only the laws of
    motion. Nothing changes on that part, and nothing is known to lose."""
    longest: Rows[int]
    """How many actions are left after each origin. A full budget allows the second number."""
    restart_cost: float
    usual_reward: int
    curiosity: float
    """The factor on what is new only in its circumstances, or in its arrangement."""
    lure: float
    """The worth of a step in doubt from a board that is as near to the guiding goal as any has
    really been."""
    nearest: float
    """The distance of that board."""
    is_map: int
    origins: int
    starts: Rows[int]
    """The first states, as ranges of `words`. The second is where a restart leads."""
    offered: int
    clickable: int
    words: int
    nodes: int
    queued: int
    unmet: int
    """If a state has a look that is new to the simulator: its length in `unmet_words`."""


NODE = dtype_of(Node, int, contacts=CONTACTS, beside=4)
ORDER = dtype_of(Order, int, longest=2, starts=3)
FIND, MOVE, STEP_ROW, ENTRY = (dtype_of(row, int) for row in (Find, Move, StepRow, Entry))


class Tree(NamedTuple):
    """The arrays of one search."""

    order: Rows[Order]
    nodes: Rows[Node]
    slots: Small
    """A hash table of nodes, which count from 1 here."""
    queue: Rows[Entry]
    alike: Small
    """How many queued states have had each feature."""
    moves: Rows[Move]
    """Those on offer, and then room for those of one node."""
    reals: Rows[StepRow]
    """Sorted by name."""
    finds: Rows[Find]


class Desk(NamedTuple):
    """All that a search works with."""

    tree: Tree
    kit: SurveyKit
    notebook: b.Notebook
    echoes: EchoTable
    shop: Workshop
    words: Small
    unmet_words: Small


@inner
def step_state(
    desk: Desk, packed: Small, given: a.Given, is_lawful: bool
) -> tuple[int, int, int, int]:
    """Step a state by the laws, or by none so as to lay it on the tape. Gives the next state's
    length, the ending, the reward and the final frame. The length is 0 if a look is unmet."""
    (tape, program, bench, shears, cast), order = desk.shop, desk.tree.order[0]
    count = len(program.laws) * is_lawful
    while order.is_hopeful and count and program.laws[count - 1].verb > Verb.PASS.value:
        count -= 1
    laws = program.laws[:count]  # pyright: ignore[reportAssignmentType]
    program = Program(laws, program.conditions, program.numbers, program.facings, program.counts)  # pyright: ignore[reportArgumentType]
    length, change, _, ending, reward, frames = a.advance(
        tape, program, bench, shears, cast, packed, given
    )
    order.work -= STEP_WORK + (frames + 1) * len(bench.base) // 2 + tape.seen[WORK]
    order.work -= len(bench.base_pixels) // PIXELS_PER_WORK
    tape.seen[WORK] = 0
    if change == a.UNMET:
        order.unmet = length or len(packed)
        for place in range(order.unmet):
            desk.unmet_words[place] = bench.out[place] if length else packed[place]
        return 0, 0, 0, 0
    if not p.are_equal(
        packed[p.runs_start(packed) :], bench.out[p.runs_start(bench.out[:length]) : length]
    ):
        order.work -= len(bench.base_pixels) // CUT_PIXELS_PER_WORK
    return length, ending, reward, frames - 1


@inner
def lay(desk: Desk, start: int, end: int) -> int:
    """Lay a state on the tape, and give its frame, or 0 if it has a look that is unmet."""
    given = NO_KEY, NO_WAY, -1, -1, MOST_LEFT, LIKELIEST
    return step_state(desk, desk.words[start:end], given, False)[3]


@inner
def piece_at(desk: Desk, node: Node, place: int) -> tuple[int, int]:
    """Give a fingerprint of a piece, and the place of the next. A piece is one thing, or one run of
    the backdrop, in which a state differs from the level's first. A restless thing gives 0."""
    words, kit = desk.words, desk.kit
    if place >= node.start + p.runs_start(words[node.start : node.end]):
        return mix(-words[place + 2], words[place] * FAR + words[place + 1]), place + p.RUN
    look = words[place + LOOK] + 0
    if kit.bits[look] & kit.terms[0].restless:
        return 0, place + COLUMNS
    return mix(look, words[place + Y] * FAR + words[place + X]), place + COLUMNS


@inner
def first_piece(desk: Desk, node: Node) -> int:
    """The place among the words at which a state's pieces begin."""
    packed = desk.words[node.start : node.end]
    return node.start + p.missing_start(packed) + packed[p.MISSING]


@inner
def _slot_of(tree: Tree, words: Small, packed: Small, is_hoped: int) -> int:
    """The entry of the hash table that has a state's node, or is free for it."""
    digest = is_hoped
    for place in range(p.PHASE, len(packed)):
        digest = (digest ^ packed[place] ^ digest >> 29) * 0x2545F4914F6CDD1D
    slot = digest >> 32 & len(tree.slots) - 1
    while tree.slots[slot]:
        node = tree.nodes[tree.slots[slot] - 1]
        own = words[node.start + p.PHASE : node.end]
        if node.is_hoped == is_hoped and p.are_equal(own, packed[p.PHASE :]):
            break
        slot = (slot + 1) & len(tree.slots) - 1
    return slot


@inner
def node_of(desk: Desk, packed: Small, number: int, is_hoped: int) -> int:
    """The node of a state that lies in a frame of the tape. It is added if it is new."""
    tree, words, order = desk.tree, desk.words, desk.tree.order[0]
    slot = _slot_of(tree, words, packed, is_hoped)
    if tree.slots[slot]:
        return tree.slots[slot] - 1
    node, tape, kit = tree.nodes[order.nodes], bare(desk.shop.tape), bare(desk.kit)
    node.start, node.end = order.words, order.words + len(packed)
    for place in range(len(packed)):
        words[node.start + place] = packed[place]
    order.words, order.nodes = node.end, order.nodes + 1
    tree.slots[slot], node.is_hoped = order.nodes, is_hoped
    node.parent, node.cost, node.is_queued, node.held = NOWHERE, 1e9, 0, packed[p.HELD]
    survey(tape, tape.frames[number], kit, node)
    node.held *= node.facing != NO_WAY
    node.outlook = faces_unknown(tape, tape.frames[number], kit, node) if order.is_map else 0
    node.is_fresh, place, notebook = 0, first_piece(desk, node), bare(desk.notebook)
    avatar = tape.things[tape.frames[number].things + max(node.avatar, 0)]
    own = mix(avatar.look + 0, avatar.y * FAR + avatar.x) if node.avatar >= 0 else 0
    while place < node.end and not node.is_fresh:
        piece, place = piece_at(desk, node, place)
        node.is_fresh = piece != 0 and piece != own and not b.marks_of(notebook, b.PIECE, piece)
    return order.nodes - 1


@inner
def twin_of(desk: Desk, number: int) -> int:
    """A second node of a state, with no way to it yet. It takes the first one's place."""
    tree, order, node = desk.tree, desk.tree.order[0], desk.tree.nodes[number]
    twin, order.nodes = order.nodes + 0, order.nodes + 1
    tree.slots[_slot_of(tree, desk.words, desk.words[node.start : node.end], node.is_hoped)] = (
        twin + 1
    )
    tree.nodes[twin] = node
    tree.nodes[twin].cost, tree.nodes[twin].is_queued = 1e9, 0
    return twin


@inner
def given_node(desk: Desk, start: int, end: int) -> int:
    """The node of a state that Python has put among the words, or `NOWHERE` if a look is unmet."""
    packed = desk.words[start:end]
    known = desk.tree.slots[_slot_of(desk.tree, desk.words, packed, 0)]
    if known:
        return known - 1
    frame = lay(desk, start, end)
    return node_of(desk, packed, frame, 0) if frame else NOWHERE


@inner
def push(tree: Tree, rank: float, node: int) -> None:
    """Put a node in the queue, which is a heap."""
    order, queue = tree.order[0], tree.queue
    place, order.queued = order.queued, order.queued + 1
    while place and queue[(place - 1) // 2].rank > rank:
        queue[place], place = queue[(place - 1) // 2], (place - 1) // 2
    queue[place].rank, queue[place].node = rank, node


@inner
def pop(tree: Tree) -> int:
    """Take the node of least rank from the queue."""
    order, queue = tree.order[0], tree.queue
    order.queued -= 1
    found, last, place = queue[0].node, queue[order.queued], 0
    while 2 * place + 1 < order.queued:
        child = 2 * place + 1
        child += child + 1 < order.queued and queue[child + 1].rank < queue[child].rank
        if queue[child].rank >= last.rank:
            break
        queue[place], place = queue[child], child
    queue[place] = last
    return found


@inner
def _tally(tree: Tree, feature: int) -> int:
    tree.alike[feature & ALIKE - 1] += 1
    return tree.alike[feature & ALIKE - 1] - 1


@inner
def enqueue(desk: Desk, number: int) -> None:
    """Queue a state. It waits by how often its rarest feature has come up, as in a search by
    width."""
    tree, order, node = bare(desk.tree), desk.tree.order[0], desk.tree.nodes[number]
    progress = mix(node.unmet, int(node.distance)) if order.greed else node.stage
    # For a goal of places, all that matters of the backdrop is where its loads are.
    has_loads = order.greed != 0 and node.loads != 0
    progress = node.loads if has_loads else progress
    wait = _tally(tree, mix(mix(node.pose, node.held), mix(node.context, progress)))
    if not order.greed:
        wait += min(_tally(tree, mix(node.pose, node.held)), 2) * (node.avatar >= 0)
    place, node.is_queued = first_piece(desk, node), 1
    end = node.start + p.runs_start(desk.words[node.start : node.end]) if has_loads else node.end
    while place < end:
        piece, place = piece_at(desk, node, place)
        if piece:
            wait = min(wait, _tally(tree, mix(piece, node.unmet)))
    left = order.greed * node.distance + order.haste * node.unmet
    push(tree, node.cost + left + order.patience * wait * (1 + LOAD_PATIENCE * has_loads), number)
