"""A best-first search inside the compiled simulator, which looks for several things at once.

It notes the cheapest way to each of some goals, and the best way to an experiment, to a reward and
to a loss. Where a step has really been taken and the laws get it wrong, the real step counts.
"""

from typing import NamedTuple

from ..boards.board import COLUMNS, LOOK, X, Y
from ..boards.records import Rows, dtype_of
from ..compiled import inner, kernel
from ..grids import CLICK, NO_KEY, Ending
from ..language.words import MOST_LEFT, NO_WAY
from ..running import advancing as a
from ..running import packing as p
from ..running.dice import LIKELIEST
from ..running.pointers import bare
from ..running.program import Program
from ..running.tape import WORK, Numbers, Small, is_on_board
from ..running.views import at_point
from ..simulating.stepper import Workshop
from . import novelty as n
from .survey import (
    ANY_ARROW,
    CONTACTS,
    FAR,
    FINISH,
    Scope,
    Sight,
    faces_unknown,
    kinds_seen,
    mix,
    survey,
)

EXPERIMENT, REWARD, VICTORY, LOSS, NEAREST, OUTLOOK, FIRST_GOAL = range(7)
"""What a search looks for, as rows of `Tree.finds`."""
NOWHERE = -1
OVERHEAD = 6.0
"""Added to a way's length when ways are compared, so that a far question is still asked."""
STEP_WORK, PIXELS_PER_WORK = 60, 16
"""Work is counted in looks at the board. A step counts for more, and so does a large picture."""
GUESS_COST = 2.0
"""Added for a step in doubt on the way to an experiment, which may then never be reached."""
MOST_MOVES = 512
ALIKE = 2**15


class Node(Sight):
    """A state, as a range of `words`, with the cheapest way to it so far."""

    start: int
    end: int
    parent: int
    action: int
    depth: int
    cost: float
    is_queued: int
    is_fresh: int
    """Whether it has some thing where that has never really been."""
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


class RealStep:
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
    rank: float
    node: int


class Order:
    """What a search is to do, and how far it has got."""

    work: int
    """What is left to spend."""
    greed: float
    """The weight of the guiding goal's distance. With none, the search spreads out."""
    patience: float
    """How many actions a state waits for each earlier one that was like it."""
    ends: int
    """The search stops once this find is made, unless it is `NOWHERE`."""
    is_scripted: int
    """If so, the moves are taken one after another, and there is no choice."""
    longest: Rows[int]
    """How many actions are left after each origin."""
    restart_cost: float
    usual_reward: int
    lure: float
    nearest: float
    """The worth of a step in doubt from a board that is as near to the guiding goal as any has
    really been, and that distance."""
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


NODE = dtype_of(Node, int, contacts=CONTACTS)
ORDER = dtype_of(Order, int, longest=2, starts=3)
FIND, MOVE, REAL_STEP, ENTRY = (dtype_of(row, int) for row in (Find, Move, RealStep, Entry))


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
    reals: Rows[RealStep]
    """Sorted by name."""
    finds: Rows[Find]


class Desk(NamedTuple):
    """All that a search works with."""

    tree: Tree
    scope: Scope
    memory: n.Memory
    shop: Workshop
    words: Small
    unmet_words: Small


@inner
def _advance(
    desk: Desk, packed: Small, given: a.Given, is_lawful: bool
) -> tuple[int, int, int, int]:
    """Step a state by the laws, or by none so as to lay it on the tape. Gives the next state's
    length, the ending, the reward and the final frame. The length is 0 if a look is unmet."""
    (tape, program, bench, shears, cast), order = desk.shop, desk.tree.order[0]
    laws = program.laws[: len(program.laws) * is_lawful]  # pyright: ignore[reportAssignmentType]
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
    return length, ending, reward, frames - 1


@inner
def _lay(desk: Desk, start: int, end: int) -> int:
    """Lay a state on the tape, and give its frame, or 0 if it has a look that is unmet."""
    return _advance(
        desk, desk.words[start:end], (NO_KEY, NO_WAY, -1, -1, MOST_LEFT, LIKELIEST), False
    )[3]


@inner
def _piece(desk: Desk, node: Node, place: int) -> tuple[int, int]:
    """A fingerprint of one thing, or one run of the backdrop, in which a state differs from the
    level's first, and where the next begins."""
    words = desk.words
    if place < node.start + p.runs_start(words[node.start : node.end]):
        return mix(
            words[place + LOOK] + 0, words[place + Y] * FAR + words[place + X]
        ), place + COLUMNS
    return mix(-words[place + 2], words[place] * FAR + words[place + 1]), place + p.RUN


@inner
def _first_piece(desk: Desk, node: Node) -> int:
    packed = desk.words[node.start : node.end]
    return node.start + p.missing_start(packed) + packed[p.MISSING]


@inner
def _node_of(desk: Desk, packed: Small, number: int) -> int:
    """The node of a state that lies in a frame of the tape. It is added if it is new."""
    tree, words, order, digest = desk.tree, desk.words, desk.tree.order[0], 0
    for place in range(p.PHASE, len(packed)):
        digest = (digest ^ packed[place] ^ digest >> 29) * 0x2545F4914F6CDD1D
    slot = digest >> 32 & len(tree.slots) - 1
    while tree.slots[slot]:
        node = tree.nodes[tree.slots[slot] - 1]
        differs = node.end - node.start != len(packed)
        for place in range(p.PHASE, 0 if differs else len(packed)):
            differs |= words[node.start + place] != packed[place]
        if not differs:
            return tree.slots[slot] - 1
        slot = (slot + 1) & len(tree.slots) - 1
    node, tape, scope = tree.nodes[order.nodes], bare(desk.shop.tape), bare(desk.scope)
    node.start, node.end = order.words, order.words + len(packed)
    for place in range(len(packed)):
        words[node.start + place] = packed[place]
    order.words, order.nodes = node.end, order.nodes + 1
    tree.slots[slot] = order.nodes
    node.parent, node.cost, node.is_queued, node.held = NOWHERE, 1e9, 0, packed[p.HELD]
    survey(tape, tape.frames[number], scope, node)
    node.held *= node.facing != NO_WAY
    node.outlook = faces_unknown(tape, tape.frames[number], scope, node) if order.is_map else 0
    node.is_fresh, place, memory = 0, _first_piece(desk, node), bare(desk.memory)
    avatar = tape.things[tape.frames[number].things + max(node.avatar, 0)]
    own = mix(avatar.look + 0, avatar.y * FAR + avatar.x) if node.avatar >= 0 else 0
    while place < node.end and not node.is_fresh:
        piece, place = _piece(desk, node, place)
        node.is_fresh = piece != own and not n.marks_of(memory, n.PIECE, piece)
    return order.nodes - 1


@inner
def _given_node(desk: Desk, start: int, end: int) -> int:
    """The node of a state that Python has put among the words, or `NOWHERE` if a look is unmet."""
    frame = _lay(desk, start, end)
    return _node_of(desk, desk.words[start:end], frame) if frame else NOWHERE


@inner
def _push(tree: Tree, rank: float, node: int) -> None:
    order, queue = tree.order[0], tree.queue
    place, order.queued = order.queued, order.queued + 1
    while place and queue[(place - 1) // 2].rank > rank:
        queue[place], place = queue[(place - 1) // 2], (place - 1) // 2
    queue[place].rank, queue[place].node = rank, node


@inner
def _pop(tree: Tree) -> int:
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
def _enqueue(desk: Desk, number: int) -> None:
    """A state waits by how often its rarest feature has come up, as in a search by width."""
    tree, order, node = bare(desk.tree), desk.tree.order[0], desk.tree.nodes[number]
    progress = mix(node.unmet, int(node.distance)) if order.greed else node.stage
    wait = _tally(tree, mix(mix(node.pose, node.held), mix(node.context, progress)))
    if not order.greed:
        wait += min(_tally(tree, mix(node.pose, node.held)), 2) * (node.avatar >= 0)
    place, node.is_queued = _first_piece(desk, node), 1
    while place < node.end:
        piece, place = _piece(desk, node, place)
        wait = min(wait, _tally(tree, mix(piece, node.unmet)))
    _push(tree, node.cost + order.greed * node.distance + order.patience * wait, number)


@inner
def code_of(key: int, y: int, x: int) -> int:
    """An action as one number."""
    return ((key - NO_KEY) * FAR + y + 1) * FAR + x + 1


@inner
def _real_step(tree: Tree, name: int) -> int:
    low, high = 0, len(tree.reals)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if tree.reals[middle].name < name else (low, middle)
    return low if low < len(tree.reals) and tree.reals[low].name == name else NOWHERE


@inner
def _list_moves(desk: Desk, node: Node) -> tuple[int, int]:
    """The range of moves that are tried in a state. Away from the origins, a click is tried only on
    kinds that clicks have acted on, and also on things that have moved."""
    tree, order, tape, scope = (
        bare(desk.tree),
        desk.tree.order[0],
        bare(desk.shop.tape),
        bare(desk.scope),
    )
    if order.is_scripted:
        return min(node.depth, order.offered), min(node.depth + 1, order.offered)
    if not node.depth or tree.moves[order.offered - 1].key != CLICK:
        return 0, order.offered
    number = _lay(desk, node.start, node.end)
    if not number:
        return 0, 0
    frame, end, place = tape.frames[number], order.offered, _first_piece(desk, node)
    added = desk.words[node.start + p.ADDED]
    for source in range(order.offered + min(added, MOST_MOVES)):
        tree.moves[end] = tree.moves[min(source, order.offered - 1)]
        move = tree.moves[end]
        if source >= order.offered:
            look = tape.looks[desk.words[place + LOOK]]
            move.y = desk.words[place + Y] + look.height // 2
            move.x, place = desk.words[place + X] + look.width // 2, place + COLUMNS
        if move.key != CLICK:
            end += 1
        elif is_on_board(frame, move.y, move.x):
            count = at_point(tape, frame, move.y, move.x, 0)
            end += kinds_seen(tape, scope, count, -1) & order.clickable != 0
    return order.offered, end


@inner
def _offer(
    tree: Tree, purpose: int, score: float, cost: float, step: tuple[int, int, int, int]
) -> None:
    find = tree.finds[purpose]
    if score > find.score:
        find.score, find.cost = score, cost
        find.parent, find.action, find.child, find.met = step


@inner
def finishes_of(scope: Scope, move: Move, is_arrow: bool, met: int) -> int:
    """The finishes, as bits, that an action fulfils by meeting some kinds."""
    found = 0
    for number in range(len(scope.demands)):
        demand = scope.demands[number]
        if demand.quantifier == FINISH and demand.key == (ANY_ARROW if is_arrow else move.key):
            found |= (not demand.other or demand.other & met != 0) << number
    return found


@inner
def _imagine(desk: Desk, node: Node, move: Move) -> tuple[int, int, int]:
    """Step by the laws, and list what the action meets. Gives the child, the ending and the reward.
    The child is `NOWHERE` if a look is unmet."""
    given = move.key, move.way, move.y, move.x, MOST_LEFT, LIKELIEST
    length, ending, reward, frame = _advance(desk, desk.words[node.start : node.end], given, True)
    if not length:
        return NOWHERE, 0, 0
    tape, memory = bare(desk.shop.tape), bare(desk.memory)
    n.meet(tape, tape.frames[0], bare(desk.scope), memory, node)
    memory.encounter[0].promise = move.promise
    return _node_of(desk, desk.shop.bench.out[:length], frame), ending, reward


@inner
def _try(desk: Desk, number: int, move: Move) -> None:
    """Take one action in one state, note what that finds, and queue the state that it leads to."""
    tree, scope, memory = bare(desk.tree), bare(desk.scope), bare(desk.memory)
    order, node, action = tree.order[0], tree.nodes[number], code_of(move.key, move.y, move.x)
    found, ending, reward = _imagine(desk, node, move)
    name, met = mix(node.digest, action), memory.encounter[0].kinds
    taken = _real_step(tree, name)
    if taken != NOWHERE and found != NOWHERE:
        real = tree.reals[taken]
        if real.digest != tree.nodes[found].digest and real.overrules and not real.ending:
            found = _given_node(desk, real.start, real.end)
        if found != NOWHERE and (real.overrules or real.digest == tree.nodes[found].digest):
            ending, reward = real.ending, real.reward
    if found == NOWHERE:
        return
    child, step, is_real = tree.nodes[found], (number, action, found, met), taken != NOWHERE
    if move.key == CLICK and child.digest != node.digest:
        order.clickable |= met
    danger = 0.0 if is_real else n.danger_of(memory, scope, node, child)
    loses, length = ending == Ending.LOSE.value, node.cost + 1
    if (loses and is_real) or danger >= n.LAST_RESORT:
        _offer(tree, LOSS, 1 / length, length, step)
        if is_real or n.outcomes_of(memory, mix(n.PRESS, move.key)).losses >= max(
            n.outcomes_of(memory, mix(n.PRESS, move.key)).tries, 1
        ):
            return
    danger += n.LIKELY_LOSS * (loses or (reward < order.usual_reward and not ending))
    cost, doubt = length + danger, 0.0 if is_real else n.doubt_of(memory)
    truths = child.truths | finishes_of(
        scope, move, move.way != NO_WAY and node.facing == NO_WAY, met
    )
    if not is_real or ending == Ending.WIN.value:
        for purpose in range(FIRST_GOAL, len(tree.finds)):
            demands = tree.finds[purpose].demands
            if truths & demands == demands and node.truths & demands != demands:
                _offer(tree, purpose, 1 / cost, cost, step)
    if ending == Ending.WIN.value:
        _offer(tree, VICTORY, (1 + is_real * FAR) / cost, cost, step)
    if not is_real and tree.finds[EXPERIMENT].score * (length + OVERHEAD) < 1.5:
        worth = n.worth_of(memory, node, child, mix(name, node.context), child.is_fresh != 0)
        worth += (
            order.lure * doubt * move.promise / (1 + max(node.distance - order.nearest, 0)) ** 2
        )
        worth /= 1 + min(danger, n.LIKELY_LOSS) / OVERHEAD
        _offer(tree, EXPERIMENT, worth / (length + OVERHEAD), length, step)
    guide = scope.terms[0].guide
    if (ending == Ending.WIN.value and is_real) or (
        guide and truths & guide == guide and not is_real
    ):
        return
    if reward > max(order.usual_reward, 0) and not (ending or danger):
        if not n.marks_of(memory, n.PAID, mix(memory.recent[0].life, child.pose)):
            _offer(
                tree, REWARD, (reward + order.usual_reward * cost) / (cost + OVERHEAD), cost, step
            )
    if (
        child.outlook
        and not danger
        and not n.marks_of(memory, n.OUTLOOK, mix(memory.recent[0].chart, child.outlook))
    ):
        _offer(tree, OUTLOOK, 1 / cost, cost, step)
    cost += GUESS_COST * doubt * (doubt > 0.5 and not order.greed)
    if order.is_scripted and child.is_queued:
        order.nodes, found = order.nodes + 1, order.nodes
        tree.nodes[found] = child
        child = tree.nodes[found]
        child.cost, child.is_queued = 1e9, 0
    if cost < child.cost:
        child.cost, child.parent, child.action, child.depth = cost, number, action, node.depth + 1
        if cost < n.LAST_RESORT:
            _offer(
                tree,
                NEAREST,
                1 / (1 + child.distance + cost / FAR),
                cost,
                (number, action, found, met),
            )
        if not child.is_queued:
            _enqueue(desk, found)


@inner
def _has_actions_left(tree: Tree, number: int) -> bool:
    order, depth = tree.order[0], tree.nodes[number].depth
    if depth < min(order.longest[0], order.longest[1]):
        return True
    while tree.nodes[number].parent != NOWHERE:
        number = tree.nodes[number].parent
    return depth < order.longest[min(number, 1)]


@inner
def _begin(desk: Desk) -> None:
    """Queue the origins."""
    tree, order = desk.tree, desk.tree.order[0]
    for origin in range(order.origins):
        number = _given_node(desk, order.starts[origin], order.starts[origin + 1])
        if number == NOWHERE:
            return
        node = tree.nodes[number]
        if not node.is_queued:
            node.cost, node.depth = origin * order.restart_cost, 0
            _enqueue(desk, number)
            for demand in range(0 if origin else len(desk.scope.demands)):
                desk.scope.demands[demand].first = desk.scope.demands[demand].unmet
    order.origins = 0


@kernel
def grow(desk: Desk) -> None:
    """Search until the work is spent, the states run out, or a look is unmet. After that last, the
    search can go on from where it was."""
    tree, order = bare(desk.tree), desk.tree.order[0]
    _begin(desk)
    while order.queued and order.work > 0 and not order.unmet:
        if order.ends != NOWHERE and 0 < tree.finds[order.ends].cost < n.LAST_RESORT:
            return
        work, rank, number = order.work, tree.queue[0].rank, _pop(tree)
        if not _has_actions_left(tree, number):
            continue
        first, last = _list_moves(desk, tree.nodes[number])
        for move in range(first, last):
            if order.nodes + 4 > len(tree.nodes) or order.words + 2 * len(desk.unmet_words) > len(
                desk.words
            ):
                order.work = min(order.work, 0)
            elif not order.unmet:
                _try(desk, number, tree.moves[move])
        if order.unmet:
            order.work = work
            _push(tree, rank, number)


@kernel
def witness(desk: Desk, ending: int, reward: int, notes: bool) -> tuple[int, int, int, int, bool]:
    """Go over a real step by the first move, between the two origins. Gives its name, the nodes
    that were expected and that came, what the action met, and whether the laws erred. The scope is
    left with the last board that was new."""
    tree, scope, memory, order = (
        bare(desk.tree),
        bare(desk.scope),
        bare(desk.memory),
        desk.tree.order[0],
    )
    move, before = tree.moves[0], _given_node(desk, order.starts[0], order.starts[1])
    if order.unmet:
        return 0, 0, 0, 0, False
    guess, _, _ = _imagine(desk, tree.nodes[before], move)
    if order.unmet:
        return 0, 0, 0, 0, False
    frame, tape = _lay(desk, order.starts[1], order.starts[2]), bare(desk.shop.tape)
    if order.unmet:
        return 0, 0, 0, 0, False
    after = _node_of(desk, desk.words[order.starts[1] : order.starts[2]], frame)
    survey(tape, tape.frames[frame], scope, tree.nodes[after])
    old, new, is_wrong = tree.nodes[before], tree.nodes[after], False
    action, recent = code_of(move.key, move.y, move.x), memory.recent[0]
    if notes:
        n.note_board(memory, old)
        is_fruitful = not n.marks_of(memory, n.CONTEXT, new.context)
        sights = old, tree.nodes[guess], new
        is_wrong = n.note_step(
            memory, scope, sights, ending == Ending.WIN.value, ending == Ending.LOSE.value
        )
        goes_on = (is_wrong and new.is_fresh) or (is_fruitful and new.digest == old.digest)
        is_press = old.pose == new.pose and move.way == NO_WAY
        recent.again = mix(mix(new.digest, action), new.context) if goes_on and is_press else 0
        place = _first_piece(desk, new)
        while place < new.end:
            piece, place = _piece(desk, new, place)
            n.mark(memory, n.PIECE, piece)
        n.mark(memory, n.OUTLOOK, mix(recent.chart, new.outlook))
        n.mark(memory, n.OUTLOOK, mix(recent.chart, old.outlook))
        if reward > 0:
            n.mark(memory, n.PAID, mix(recent.life, new.pose))
    return mix(old.digest, action), guess, after, memory.encounter[0].kinds, is_wrong
