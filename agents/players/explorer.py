"""A player with no theory: it maps the level, and goes to the most promising untried action."""

import zlib
from collections import deque
from collections.abc import Iterable
from copy import deepcopy
from itertools import groupby
from math import inf
from typing import Any, NamedTuple, Self

import numpy as np

from ...envs.errors import InputError
from ...envs.gridworlds import Names
from ...worldmodel import Ending, State, SymbolicWorldModel, Theory
from ...worldmodel.grids import CLICK, Action, Ints
from ...worldmodel.text.clauses import WAY_NAMES
from ..models.symbolic import USUAL_CONTROLS
from .action_values import ActionValues
from .arc import RESTART, GridPlayer, Reply
from .cursor import Cursor
from .displays import Counters, board_mask
from .experience import Experience, SeenStep
from .frozen import FrozenPlayer
from .graph import FATAL, UNREACHED, UNTRIED, Graph, Route, Ways
from .lifespan import Lifespan
from .rarity import Rarity
from .saved import Folder, SavedPlayer, read_player, write_player
from .settings import SETTINGS

MOST_TOLD = 8


class Turn(NamedTuple):
    """An action, and what came of it within one level."""

    before: State
    action: Action
    after: State
    lost: bool = False
    ran_out: bool = False
    """The life was over, whatever the action."""
    reward: float = 0.0
    animated: bool = False

    def __deepcopy__(self, memo: Any) -> Self:
        return self


class Explorer(GridPlayer):
    """A player that keeps a graph of states, seen through a world model that learns nothing."""

    def __init__(self) -> None:
        self._rng = np.random.default_rng(0)
        self._experience: Experience | None = None
        """None until the player has seen a board."""
        self._is_frozen = self._is_recalling = False

    def seed(self, seed: int) -> None:
        self._rng.bit_generator.state = np.random.default_rng(seed).bit_generator.state

    def frozen(self) -> FrozenPlayer:
        """A copy that plays its best, and learns no law."""
        # Every episode copies this copy, so it leaves out the model's evidence.
        begun = self._experience is not None
        twin = deepcopy(self, {id(self._model): self._model.frozen()} if begun else {})
        twin._is_frozen, twin._aim = True, "look at the board"
        return FrozenPlayer(twin, self._rng)

    def save(self, path: Folder) -> None:
        """Write all that the player knows to a folder, which `load_player` takes."""
        write_player(path, self._saved("explorer"))

    def _saved(self, agent: str, has_theory: bool = False) -> SavedPlayer:
        steps = [*(self._experience or ())]
        return SavedPlayer(
            agent=agent, has_theory=has_theory, frozen=self._is_frozen, experience=steps
        )

    def restore(self, path: Folder) -> None:
        """Know what the player in a folder knew, by going over its steps again."""
        saved, theory = read_player(path)
        self._forget(theory)
        self._is_recalling = True
        try:
            for step in saved.experience:
                if step.action is None or self._experience is None:
                    self.begin(step.reply())
                else:
                    self.observe(Action(*step.action), step.reply())
        except (ValueError, zlib.error) as error:
            raise InputError(f"Cannot restore the player in {path}: {error}") from error
        finally:
            self._is_recalling = False

    def _forget(self, theory: Theory | None) -> None:
        """Know nothing but a theory, of which an explorer makes no use."""
        self._experience = None

    def begin(self, reply: Reply) -> None:
        """Go on from what the player knows, if it has played before."""
        try:
            if self._experience is None:
                self._begin_game(reply)
            elif self._bare != (0 in reply.keys):
                raise ValueError("One is an ARC-AGI-3 game, and the other is not.")
            else:
                self._keys = reply.keys
                self._arrive(reply)
        except ValueError as error:
            if self._experience is None:
                raise InputError(str(error)) from error
            advice = "Load a new player for this one."
            raise InputError(f"The player has learned another world. {error} {advice}") from error
        self._remember(None, reply)

    def _remember(self, action: Action | None, reply: Reply) -> None:
        """Keep a step, and take up any names that came with it."""
        if reply.names is not self._names:
            self._names = names = reply.names
            self._model.name(names.actions, names.channels, names.values)
        self._experience = self._experience or Experience()
        if not self._is_frozen:
            self._experience.add(SeenStep.of(action, reply))

    def _begin_game(self, reply: Reply) -> None:
        self._bare = 0 in reply.keys
        """Keys that count from 0 are a Gymnasium world's: none has a usual meaning, and the frame
        is all board."""
        blank = Theory(names=()) if self._bare else Theory(controls=USUAL_CONTROLS)
        self._model, self._keys, self._cursor = self._new_model(blank), reply.keys, Cursor()
        self._values = ActionValues(self._model.theory.controls.undo)
        self._counters = Counters(reply.frame.shape[:2])
        self._names: Names | None = None
        self._aim, self._wins = "look at the board", 0
        self._begin_level(reply.frame)

    def _new_model(self, blank: Theory) -> SymbolicWorldModel:
        return SymbolicWorldModel(blank, exceptions=False)

    def choose(self) -> Action:
        if self._turns and self._turns[-1].lost:
            self._route = deque([(RESTART, None)])
        elif not self._route:
            self._route = deque(self._plan())
        return self._route[0][0]

    def observe(self, action: Action, reply: Reply) -> None:
        self._keys = reply.keys
        self._remember(action, reply)
        if not (reply.ending == Ending.WIN or reply.moved_on):
            self._step(action, reply)
            return
        if reply.ending == Ending.WIN:
            self._win(action, reply)
        elif reply.last_frames and action != RESTART:
            self._step(action, reply._replace(frame=reply.last_frames[-1]))
        self._arrive(reply)

    def _arrive(self, reply: Reply) -> None:
        # A world that cannot be restarted may bring the same level back, and all of it still holds.
        again = not self._first.window and np.array_equal(reply.frame, self._first.grid)
        if again and RESTART.key not in self._keys:
            self._route.clear()
            self._step(RESTART, reply._replace(ending=Ending.NONE))
        else:
            self._begin_level(reply.frame)

    def _step(self, action: Action, reply: Reply) -> None:
        planned, expected = self._route.popleft() if self._route else (None, None)
        turn = self._perceive(action, reply)
        if self._model.state.level is not self._first.level:
            self._revise_level()
            return
        self._turns.append(turn)
        ordinary = not (action == RESTART or turn.lost or turn.ran_out)
        if ordinary and not self._bare and self._counters.learn(turn.before, action, turn.after):
            if not self._wins:
                self._values.discount(0)
            self._redraw(self._turns)
        elif self.graph.full or len(self._turns) > SETTINGS.most_turns:
            self._redraw([])
        else:
            self._record(turn)
        if planned != action or expected not in (None, self._state):
            self._route.clear()

    def explain(self) -> str:
        """The current goal and plan."""
        if self._experience is None:
            return "Goal: look at the board\nPlan: none yet"
        return f"Goal: {self._aim}\nPlan: {self._told(action for action, _ in self._route)}"

    def _told(self, actions: Iterable[Action]) -> str:
        runs = [(self._name(action), len([*run])) for action, run in groupby(actions)]
        words = [name if count == 1 else f"{name} ×{count}" for name, count in runs]
        more = sum(count for _, count in runs[MOST_TOLD:])
        return (", ".join(words[:MOST_TOLD]) or "none yet") + (f" and {more} more" if more else "")

    def _name(self, action: Action) -> str:
        theory = self._model.theory
        if action == RESTART:
            return "restart"
        if action.key == CLICK:
            return f"click ({action.x}, {action.y})"
        way = dict(theory.arrows).get(action.key)
        if way is None or theory.labels.actions or self._model.steering.ways:
            return theory.palette.action(action.key)
        return WAY_NAMES[way]

    def _begin_level(self, grid: Ints) -> None:
        self._model.reset(self._first_grid(grid))
        self._values.begin_level()
        self._lifespan = Lifespan()
        self._take_up(self._model.state)

    def _revise_level(self) -> None:
        """Go on with a board that is not as it had seemed, as when more has come into sight."""
        self._take_up(self._model.openings[-1])

    def _take_up(self, first: State) -> None:
        """Begin the graph of a board that has this first state."""
        if first.level.shape != self._counters.mask.shape:
            self._counters = Counters(first.level.shape)
        self._counters.restart()
        self._first, self._board = first, first.is_known if self._bare else board_mask(first)
        self._redraw([])

    def _first_grid(self, grid: Ints) -> Ints:
        model = self._model
        return grid if self._bare else model.write(self._cursor.begin(model.read(grid)))

    def _win(self, action: Action, reply: Reply) -> None:
        """Learn from the action that won the level."""
        self._wins += 1
        if (slot := self.graph.slot(self._state, action)) is not None:
            self._values.learn(self.graph.action_classes[slot], 1.0)
            self.graph.wins.add(slot)

    def _perceive(self, action: Action, reply: Reply) -> Turn:
        model, before, lost = self._model, self._model.state, reply.ending == Ending.LOSE
        if action == RESTART:
            model.reset(self._first_grid(reply.frame))
            self._counters.restart()
            self._first, self._lifespan.age = model.state, 0
            return Turn(before, action, model.state)
        grid = self._cleaned(action, reply.frame)
        if lost:
            after = model.recognise(before, action, grid)
        else:
            self._follow(action, grid, reply.reward)
            after = model.state
        after = after.unrevealed or after
        ran_out = self._lifespan.ran_out((self._key(before), action), before, after, lost)
        return Turn(before, action, after, lost, ran_out, reply.reward, reply.animated)

    def _follow(self, action: Action, grid: Ints, reward: float) -> None:
        self._model.follow(action, grid)

    def _cleaned(self, action: Action, grid: Ints) -> Ints:
        """A grid with no cursor, and with its counters stopped, since laws for those are waste."""
        if self._bare:
            return grid
        before, stopped = self._model.state.frame, self._counters.unexplained & ~self._board
        frame = np.where(stopped, before, self._model.read(grid))
        frame = self._cursor.erase(before, action, frame, self._board)
        return self._model.write(self._cursor.uncover(frame, self._model.state))

    def _key(self, state: State) -> int:
        """A fingerprint of a state's picture without its counters."""
        return hash(state.grid[~self._counters.mask].tobytes())

    def _redraw(self, turns: list[Turn]) -> None:
        """Build the graph from these turns, under the present mask of counters."""
        self._route: deque[tuple[Action, int | None]] = deque()
        self.graph, self._turns = Graph(self._rng), turns
        self._rarity = Rarity(self.graph, self._board)
        self._enter(self._first)
        self._enter(turns[0].before if turns else self._model.state)
        for turn in turns:
            self._record(turn)

    def _enter(self, state: State) -> None:
        if (key := self._key(state)) not in self.graph.states:
            offers = self._values.offer(state, self._keys, self._board, self._cursor.lattice)
            self.graph.add(key, state, offers)
        self._state = self.graph.states[key]

    def _record(self, turn: Turn) -> None:
        graph, source, known = self.graph, self._state, len(self.graph.states)
        if not turn.lost:
            self._enter(turn.after)
        graph.wins.discard(graph.slot(source, turn.action))
        if turn.action == RESTART:
            graph.start = self._state
        elif not turn.ran_out and (slot := graph.claim(source, turn.action)) is not None:
            if graph.targets[slot] == UNTRIED:
                gain = (
                    1.0
                    if self._state >= known
                    else 0.0
                    if source == self._state
                    else SETTINGS.known_state_gain
                )
                self._values.learn(graph.action_classes[slot], gain)
            graph.link(slot, FATAL if turn.lost else self._state)

    @property
    def _may_restart(self) -> bool:
        return RESTART.key in self._keys and self._lifespan.age > 0

    def _promises(self) -> tuple[Ints, Any, Ways]:
        """The untried slots, what each promises for the length of the way there, and those ways."""
        graph, slots = self.graph, self.graph.untried()
        left = self._lifespan.actions_left if self._lifespan.age else inf
        ways = graph.ways(self._state, left, self._may_restart)
        nearness = (ways.lengths < UNREACHED) / (1 + ways.lengths)
        promises = graph.priority[slots] * nearness[graph.sources[slots]]
        return slots, promises * self._values.rates()[graph.action_classes[slots]], ways

    def _promise(self) -> float:
        """The most that any untried slot promises."""
        return float(self._promises()[1].max(initial=0))

    def _merits(self, slots: Ints, ways: Ints) -> Any:
        """A factor for each of some untried slots, which lie so far away."""
        return 1.0

    def _known_win(self) -> Route:
        """The shortest way to a step that has won this level before."""
        graph = self.graph
        ways = graph.ways(self._state, inf, self._may_restart)
        length, slot = min((ways.lengths[graph.sources[slot]], slot) for slot in graph.wins)
        if length == UNREACHED:
            return []
        self._aim = "win the way that has won before"
        return [*ways.to(graph.sources[slot]), (graph.actions[slot] or RESTART, None)]

    def _plan(self) -> Route:
        if self._is_frozen and self.graph.wins and (route := self._known_win()):
            return route
        graph, (slots, promises, ways) = self.graph, self._promises()
        if promises.max(initial=0) < SETTINGS.least_promise:
            return self._remap()
        sources = graph.sources[slots]
        if not self._bare:
            promises *= self._rarity.of_states()[sources]
        slot = slots[(promises * self._merits(slots, ways.lengths[sources])).argmax()]
        route = [*ways.to(int(graph.sources[slot])), (graph.actions[slot] or RESTART, None)]
        # If the way fails, the slot is still untried, and must not be chosen for ever.
        graph.priority[slot] *= SETTINGS.retry_priority
        self._aim = f"try {self._name(route[-1][0])} where it has not been tried"
        return route

    def _remap(self) -> Route:
        self._aim = "map the level again, since nothing untried is promising"
        self._values.refine(self._rng, self._counters.mask.shape)
        self._values.discount()
        self._redraw([])
        offered = [*filter(None, self.graph.actions[self.graph.slots(self._state)])] or [RESTART]
        return [(offered[self._rng.integers(len(offered))], None)]
