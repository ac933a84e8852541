"""A best-first search inside the compiled simulator, which looks for several things at once.

It notes the cheapest way to each of some goals, and the best way to an experiment, to a reward and
to a loss. Where a step has really been taken and the laws get it wrong, the real step counts.
"""

from ..boards.board import COLUMNS, LOOK, X, Y
from ..compiled import inner, kernel
from ..grids import CLICK, NO_KEY, Ending
from ..language.words import MOST_LEFT, NO_WAY
from ..running import packing as p
from ..running.dice import LIKELIEST
from ..running.pointers import bare
from ..running.tape import is_on_board
from ..running.views import at_point
from . import notebook as b
from . import novelty as n
from . import risks as r
from . import tree as t
from .echoing import overrule
from .kit import ANY_ARROW, FAR, FINISH, SurveyKit, kinds_seen, mix
from .survey import survey
from .tree import NOWHERE, OVERHEAD, Desk, Move, Node, Tree

GUESS_COST = 2.0
"""Added for a step in doubt on the way to an experiment, which may then never be reached."""
MOMENTUM = 3.0
"""The factor on the lure of a step in doubt whose action has just led nearer to the goal."""
SHORT, SPARE = 20, 2
"""A budget is short below so many actions, and a way is then kept that leaves so many more."""

type Edge = tuple[int, int, int, int]
"""An imagined step: its parent, its action, its child, and the kinds that the action meets."""


@inner
def code_of(key: int, y: int, x: int) -> int:
    """An action as one number."""
    return ((key - NO_KEY) * FAR + y + 1) * FAR + x + 1


@inner
def _name_of(node: Node, action: int) -> int:
    """A fingerprint of a step, which also takes in what the displays show."""
    return mix(mix(node.digest, action), node.context)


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
    tree, order = bare(desk.tree), desk.tree.order[0]
    if order.is_scripted:
        return min(node.depth, order.offered), min(node.depth + 1, order.offered)
    if not node.depth or tree.moves[order.offered - 1].key != CLICK:
        return 0, order.offered
    number, tape, kit = t.lay(desk, node.start, node.end), bare(desk.shop.tape), bare(desk.kit)
    if not number:
        return 0, 0
    frame, end, place = tape.frames[number], order.offered, t.first_piece(desk, node)
    added = desk.words[node.start + p.ADDED]
    for source in range(order.offered + min(added, t.MOST_MOVES)):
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
            end += kinds_seen(tape, kit, count, -1) & order.clickable != 0
    return order.offered, end


@inner
def _offer(tree: Tree, purpose: int, score: float, cost: float, edge: Edge) -> None:
    find = tree.finds[purpose]
    if score > find.score:
        find.score, find.cost = score, cost
        find.parent, find.action, find.child, find.met = edge


@inner
def _finishes(kit: SurveyKit, move: Move, is_arrow: bool, met: int) -> int:
    """The finishes, as bits, that an action fulfils by meeting some kinds."""
    found = 0
    for number in range(len(kit.demands)):
        demand = kit.demands[number]
        if demand.sort == FINISH and demand.key == (ANY_ARROW if is_arrow else move.key):
            found |= (not demand.other or demand.other & met != 0) << number
    return found


@inner
def _imagine(desk: Desk, node: Node, move: Move) -> tuple[int, int, int]:
    """Step by the laws or by an echo, and list what the action meets. Gives the child, the ending
    and the reward. The child is `NOWHERE` if a look is unmet."""
    given = move.key, move.way, move.y, move.x, MOST_LEFT, LIKELIEST
    packed = desk.words[node.start : node.end]
    length, ending, reward, frame = t.step_state(desk, packed, given, True)
    if not length:
        return NOWHERE, 0, 0
    tape, notebook = bare(desk.shop.tape), bare(desk.notebook)
    n.meet(tape, tape.frames[0], bare(desk.kit), notebook, node)
    notebook.encounter[0].promise = move.promise
    is_hoped, free = desk.tree.order[0].is_hopeful, desk.tree.order[0].words + 0
    if len(desk.echoes.rows) and not is_hoped:
        causes = code_of(move.key, move.y, move.x), -1 if move.key == CLICK else node.avatar + 0
        echoed = overrule(desk.echoes, desk.shop, packed, causes, desk.words[free:])
        if echoed:
            return t.given_node(desk, free, free + echoed), ending, reward
    return t.node_of(desk, desk.shop.bench.out[:length], frame, is_hoped), ending, reward


@inner
def _expect(desk: Desk, node: Node, move: Move) -> tuple[int, int, int, bool]:
    """Give what `_imagine` does, unless a real step overrules it, and whether the step is real."""
    tree = bare(desk.tree)
    found, ending, reward = _imagine(desk, node, move)
    taken = _real_step(tree, mix(node.digest, code_of(move.key, move.y, move.x)))
    if taken == NOWHERE or found == NOWHERE or node.is_hoped:
        return found, ending, reward, False
    real, is_hopeful = tree.reals[taken], tree.order[0].is_hopeful != 0
    agrees = real.digest == tree.nodes[found].digest
    if (is_hopeful or (real.overrules and not agrees)) and not real.ending:
        found = t.given_node(desk, real.start, real.end)
    if is_hopeful or real.overrules or agrees:
        ending, reward = real.ending + 0, real.reward + 0
    return found, ending, reward, True


@inner
def _offer_goals(tree: Tree, truths: int, cost: float, edge: Edge) -> None:
    """Offer a step for each goal that it newly meets."""
    for purpose in range(t.FIRST_GOAL, len(tree.finds)):
        demands = tree.finds[purpose].demands
        if truths & demands == demands and tree.nodes[edge[0]].truths & demands != demands:
            _offer(tree, purpose, 1 / cost, cost, edge)


@inner
def _offer_experiment(desk: Desk, danger: float, edge: Edge) -> None:
    """Offer a step that has never been taken, for what it would teach."""
    tree, notebook, order = bare(desk.tree), bare(desk.notebook), desk.tree.order[0]
    node, child = tree.nodes[edge[0]], tree.nodes[edge[2]]
    length = node.cost + 1
    if tree.finds[t.EXPERIMENT].score * (length + OVERHEAD) >= n.MOST_WORTH:
        return
    step = _name_of(node, edge[1])
    worth = n.worth_of(notebook, node, child, step, order.curiosity)
    lure = order.lure * n.doubt_of(notebook) * n.zest_of(notebook)
    if node.parent != NOWHERE and node.action == edge[1]:
        lure *= MOMENTUM if node.remoteness < tree.nodes[node.parent].remoteness else 1.0
    worth += lure / (1 + max(node.remoteness - order.nearest, 0)) ** 2
    worth /= 1 + min(danger, r.LIKELY_LOSS) / OVERHEAD
    _offer(tree, t.EXPERIMENT, worth / (length + OVERHEAD), length, edge)


@inner
def _offer_gains(desk: Desk, reward: int, cost: float, edge: Edge) -> None:
    """Offer a safe step for what it earns, and for what it brings into sight."""
    tree, notebook, usual = bare(desk.tree), bare(desk.notebook), desk.tree.order[0].usual_reward
    child, recent = tree.nodes[edge[2]], notebook.recent[0]
    if reward > max(usual, 0) and not b.marks_of(notebook, b.PAID, mix(recent.life, child.pose)):
        _offer(tree, t.REWARD, (reward + usual * cost) / (cost + OVERHEAD), cost, edge)
    if child.outlook and not b.marks_of(notebook, b.OUTLOOK, mix(recent.chart, child.outlook)):
        _offer(tree, t.OUTLOOK, 1 / cost, cost, edge)


@inner
def _link(desk: Desk, cost: float, edge: Edge) -> None:
    """Make a step the way to its child if it is the cheapest so far. A state gets a second node
    if a script comes back to it, or if a dearer way leaves more of a budget that is short."""
    tree, order, (parent, action, found, met) = bare(desk.tree), desk.tree.order[0], edge
    left = order.longest[1] if r.refills(bare(desk.notebook)) else tree.nodes[parent].left - 1
    child = tree.nodes[found]
    if child.is_queued and (order.is_scripted or child.left < min(left - SPARE, SHORT)):
        found = t.twin_of(desk, found)
    child = tree.nodes[found]
    if cost < child.cost:
        child.cost, child.parent, child.action, child.left = cost, parent, action, left
        child.depth = tree.nodes[parent].depth + 1
        if cost < r.LAST_RESORT:
            score = 1 / (1 + child.remoteness + cost * order.thrift)
            _offer(tree, t.NEAREST, score, cost, (parent, action, found, met))
        if not child.is_queued:
            t.enqueue(desk, found)


@inner
def _try(desk: Desk, number: int, move: Move) -> None:
    """Take one action in one state, note what that finds, and queue the state that it leads to."""
    tree, kit, notebook = bare(desk.tree), bare(desk.kit), bare(desk.notebook)
    order, node = tree.order[0], tree.nodes[number]
    found, ending, reward, is_real = _expect(desk, node, move)
    if found == NOWHERE:
        return
    child, met = tree.nodes[found], notebook.encounter[0].kinds
    edge = number, code_of(move.key, move.y, move.x), found, met
    if move.key == CLICK and child.digest != node.digest:
        order.clickable |= met
    danger = 0.0 if is_real else r.danger_of(notebook, kit, node, child)
    wins, loses = ending == Ending.WIN.value, ending == Ending.LOSE.value
    if (loses and is_real) or danger >= r.LAST_RESORT:
        _offer(tree, t.LOSS, 1 / (node.cost + 1), node.cost + 1, edge)
        if is_real or r.always_loses(notebook, move.key):
            return
    danger += r.LIKELY_LOSS * (loses or (reward < order.usual_reward and not ending))
    cost, is_arrow = node.cost + 1 + danger, move.way != NO_WAY and node.facing == NO_WAY
    # Where walking into one thing has not won, its like comes next.
    is_spent = is_arrow and not wins and child.pose != node.pose
    is_spent = is_spent and b.marks_of(notebook, b.VISIT, n.visit_of(notebook, child)) > 0
    truths = child.truths | (0 if is_spent else _finishes(kit, move, is_arrow, met))
    guide = kit.terms[0].guide
    # A step may turn out otherwise once a display has moved on.
    is_open = not (is_real and b.marks_of(notebook, b.STEP, _name_of(node, edge[1])))
    if wins or is_open:
        _offer_goals(tree, truths, cost, edge)
    if wins:
        _offer(tree, t.VICTORY, (1 + is_real * FAR) / cost, cost, edge)
    if is_open:
        _offer_experiment(desk, danger, edge)
    if wins if is_real else guide != 0 and truths & guide == guide:
        return
    if order.is_hopeful and not is_real and not node.is_hoped and child.pose == node.pose:
        cost += GUESS_COST
    if not danger:
        _offer_gains(desk, 0 if ending else reward, cost, edge)
    doubt = 0.0 if is_real or order.greed else n.doubt_of(notebook)
    _link(desk, cost + max(GUESS_COST * doubt * (doubt > 0.5), r.strangeness_of(notebook)), edge)


@inner
def _begin(desk: Desk) -> None:
    """Queue the origins."""
    tree, order, demands = desk.tree, desk.tree.order[0], desk.kit.demands
    for origin in range(order.origins):
        number = t.given_node(desk, order.starts[origin], order.starts[origin + 1])
        if number == NOWHERE:
            return
        node = tree.nodes[number]
        if not node.is_queued:
            node.cost, node.depth, node.left = origin * order.restart_cost, 0, order.longest[origin]
            t.enqueue(desk, number)
            if not origin:
                for demand in range(len(demands)):
                    demands[demand].first = demands[demand].unmet
    order.origins = 0


@kernel
def grow(desk: Desk) -> None:
    """Search until the work is spent, the states run out, or a look is unmet. After that last, the
    search can go on from where it was."""
    tree, order = bare(desk.tree), desk.tree.order[0]
    most_words = len(desk.words) - 2 * len(desk.unmet_words)
    _begin(desk)
    while order.queued and order.work > 0 and not order.unmet:
        if order.ends != NOWHERE and 0 < tree.finds[order.ends].cost < r.LAST_RESORT:
            return
        work, rank, number = order.work, tree.queue[0].rank, t.pop(tree)
        if tree.nodes[number].left <= 0:
            continue
        first, last = _list_moves(desk, tree.nodes[number])
        for move in range(first, last):
            if order.nodes + 4 > len(tree.nodes) or order.words > most_words:
                order.work = min(order.work, 0)
            elif not order.unmet:
                _try(desk, number, tree.moves[move])
        if order.unmet:
            order.work = work
            t.push(tree, rank, number)


@inner
def _take_notes(desk: Desk, nodes: tuple[Node, Node, Node], ending: int, reward: int) -> bool:
    """Count a real step, given the boards before it, as expected, and after it. Says whether the
    laws erred."""
    notebook, move, (old, _, new) = bare(desk.notebook), desk.tree.moves[0], nodes
    recent, action = notebook.recent[0], code_of(move.key, move.y, move.x)
    n.note_board(notebook, old)
    is_fruitful = not b.marks_of(notebook, b.CONTEXT, new.context)
    won, lost = ending == Ending.WIN.value, ending == Ending.LOSE.value
    is_wrong = n.note_step(notebook, bare(desk.kit), nodes, won, lost)
    goes_on = (is_wrong and new.is_fresh) or (is_fruitful and new.calm == old.calm)
    is_press = old.pose == new.pose and move.way == NO_WAY
    recent.again = _name_of(new, action) if goes_on and is_press else 0
    place = t.first_piece(desk, new)
    while place < new.end:
        piece, place = t.piece_at(desk, new, place)
        b.mark(notebook, b.PIECE, piece)
    b.mark(notebook, b.OUTLOOK, mix(recent.chart, new.outlook))
    b.mark(notebook, b.OUTLOOK, mix(recent.chart, old.outlook))
    if reward > 0:
        b.mark(notebook, b.PAID, mix(recent.life, new.pose))
    return is_wrong


@kernel
def witness(
    desk: Desk, ending: int, reward: int, refills: bool, notes: bool
) -> tuple[int, int, int, int, bool, int]:
    """Go over a real step by the first move, between the two origins. Gives its name, the nodes
    that were expected and that came, what the action met, whether the laws erred, and the ending
    that they foresaw. The kit is left with the board after the step."""
    tree, order, tape = bare(desk.tree), desk.tree.order[0], bare(desk.shop.tape)
    move, before = tree.moves[0], t.given_node(desk, order.starts[0], order.starts[1])
    if order.unmet:
        return 0, 0, 0, 0, False, 0
    guess, foreseen, _ = _imagine(desk, tree.nodes[before], move)
    frame = 0 if order.unmet else t.lay(desk, order.starts[1], order.starts[2])
    if order.unmet:
        return 0, 0, 0, 0, False, 0
    after = t.node_of(desk, desk.words[order.starts[1] : order.starts[2]], frame, order.is_hopeful)
    survey(tape, tape.frames[frame], bare(desk.kit), tree.nodes[after])
    nodes = tree.nodes[before], tree.nodes[guess], tree.nodes[after]
    b.mark(bare(desk.notebook), b.STEP, _name_of(nodes[0], code_of(move.key, move.y, move.x)))
    is_wrong = notes and _take_notes(desk, nodes, ending, reward)
    if notes and refills:
        r.note_refill(bare(desk.notebook))
    name = mix(nodes[0].digest, code_of(move.key, move.y, move.x))
    return name, guess, after, desk.notebook.encounter[0].kinds, is_wrong, foreseen
