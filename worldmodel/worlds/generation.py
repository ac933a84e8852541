"""Draws worlds from the law language, so that their true laws are known."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..grids import Action, Ints
from ..language.labels import Labels
from ..language.laws import Condition, Effect, Law, naming
from ..language.pictures import Look, Picture
from ..language.words import BACKDROP_LAYER, BOARD_LAYER, Aspect, Fact, LookSource, Verb, View
from ..theories.theory import Theory
from .state import State
from .world import ModelWorld

ACTIONS = "up", "left", "down", "right", "use"
LAYERS = {"tiles": ("gem", "ice", "moss"), "bodies": ("player", "wall", "crate", "ball")}
SHARES = (0.1, 0.1, 0.1), (0.0, 0.1, 0.1, 0.08)
"""How much of a board each kind starts on. There is always one player."""
TRIAL_BOARDS, TRIAL_STEPS = 6, 30
FEWEST_USES = 8
"""A law is kept only if it changes the outcome of so many steps of random play."""
PATIENCE = 25
"""After so many laws that do not matter, an earlier one is drawn again."""

_KINDS = [
    Look(layer + 1, Picture.dot((number * (layer == 0), number * (layer == 1))))
    for layer, names in enumerate(LAYERS.values())
    for number in range(1, len(names) + 1)
]
_GEM, _PLAYER = _KINDS[0], _KINDS[len(LAYERS["tiles"])]
_NEAR = (
    View.HERE,
    View.AHEAD,
    View.BEHIND,
    View.BESIDE,
    View.AROUND,
    View.TWO_AHEAD,
    View.TWO_BEHIND,
)
_STIRRINGS = Aspect.GOING, Aspect.CAME


def draw_board(rng: np.random.Generator, side: int) -> Ints:
    """(side, side, layers): a board with one player, and at least one gem."""
    layers = [rng.choice(len(s) + 1, (side, side), p=[1 - sum(s), *s]) for s in SHARES]
    player, gem = rng.choice(side * side, 2, replace=False)
    layers[0].flat[[player, gem]], layers[1].flat[[player, gem]] = (0, 1), (1, 0)
    return np.stack(layers, axis=-1).astype(np.int32)


def _has(kind: Look, view: View, aspect: Aspect = Aspect.IS, denied: bool = False) -> Condition:
    return Condition(view, aspect, *naming(True, frozenset([kind.picture])), denied)


def _fact(fact: Fact, value: int) -> Condition:
    return Condition(View.MOMENT, Aspect.IS, fact, frozenset([value]))


def _draw_law(rng: np.random.Generator, laws: list[Law]) -> Law:
    def pick[T](options: tuple[T, ...] | list[T]) -> T:
        return options[rng.integers(len(options))]

    subject = pick([kind for kind in _KINDS if kind != _PLAYER])
    moving = (law.conditions for law in laws if law.effect.verb == Verb.MOVE)
    movers = [kind for asked in moving for kind in _KINDS if _has(kind, View.SELF) in asked]
    conditions = {_has(subject, View.SELF)}
    match pick(["moves", "moves", "vanishes", "becomes", "appears"]):
        case "moves" if subject.layer == _PLAYER.layer:
            effect = Effect(Verb.MOVE, subject.layer)
        case "moves" | "vanishes":
            effect = Effect(Verb.BECOME, subject.layer, LookSource.NOTHING)
        case "becomes":
            kin = [
                kind
                for kind in _KINDS
                if kind.layer == subject.layer and kind not in (subject, _PLAYER)
            ]
            effect = Effect(Verb.BECOME, subject.layer, LookSource.GIVEN, pick(kin))
        case _:
            made = pick([kind for kind in _KINDS if kind.layer == _GEM.layer])
            effect, conditions = Effect(Verb.PUT, BACKDROP_LAYER, LookSource.GIVEN, made), set()
    conditions.add(_has(pick([_PLAYER, *movers]), pick(_NEAR), pick(_STIRRINGS)))
    if rng.integers(3) == 0:
        conditions.add(_has(pick(_KINDS), pick(_NEAR[:3]), denied=bool(rng.integers(2))))
    return Law(effect, frozenset(conditions))


def _random_play(
    world: ModelWorld, rng: np.random.Generator, side: int
) -> Iterator[tuple[State, Action, Ints]]:
    for _ in range(TRIAL_BOARDS):
        board = draw_board(rng, side)
        state = world.begin(board, world.setting(board))
        for key in rng.integers(len(ACTIONS), size=TRIAL_STEPS).tolist():
            after = world.imagine(state, Action(key)).state
            yield state, Action(key), after.board
            state = after


def _all_matter(world: ModelWorld, laws: list[Law], rng: np.random.Generator, side: int) -> bool:
    """Whether leaving out any one law would change many steps of random play."""
    world.engine.obey(laws)
    steps = [*_random_play(world, rng, side)]
    for law in reversed(laws[1:]):
        world.engine.obey([other for other in laws if other != law])
        uses = (not np.array_equal(world.imagine(*step[:2]).state.board, step[2]) for step in steps)
        if sum(uses) < FEWEST_USES:
            return False
    return True


def _clashes(law: Law, laws: list[Law]) -> bool:
    """Whether another law already moves, or changes, the same subject."""

    def fate(law: Law) -> object:
        return law.effect.stage, frozenset(c for c in law.conditions if c.view == View.SELF)

    return law.effect.verb != Verb.PUT and fate(law) in map(fate, laws)


def draw_theory(seed: int, rules: int, side: int) -> Theory:
    """A world with so many laws of moving and changing, each of which matters on boards of a side.
    In the first, the player follows the arrows. One more law says how to win."""
    values = tuple((*enumerate(("nothing", *names)),) for names in LAYERS.values())
    labels, arrows = Labels(ACTIONS, (*LAYERS,), values), tuple((way, way) for way in range(4))
    theory = Theory(arrows=arrows, channels=len(LAYERS), is_layered=True, labels=labels)
    world, rng = ModelWorld(theory), np.random.default_rng([seed, rules])
    laws = [
        Law(
            Effect(Verb.MOVE, _PLAYER.layer),
            frozenset([_has(_PLAYER, View.SELF), _fact(Fact.POINTING, 0)]),
        )
    ]
    failures = 0
    while len(laws) < rules:
        if _clashes(law := _draw_law(rng, laws), laws):
            continue
        if _all_matter(world, [*laws, law], rng, side):
            laws.append(law)
        elif (failures := failures + 1) % PATIENCE == 0 and len(laws) > 1:
            del laws[rng.integers(1, len(laws))]
    return replace(theory, laws=(*laws, _goal(laws)))


def _goal(laws: list[Law]) -> Law:
    """To clear the gems if some law can, and otherwise to reach one."""
    if any(
        law.effect.verb == Verb.BECOME and _has(_GEM, View.SELF) in law.conditions for law in laws
    ):
        return Law(
            Effect(Verb.WIN, BOARD_LAYER), frozenset([_has(_GEM, View.ANYWHERE, denied=True)])
        )
    reaching = (
        _has(_PLAYER, View.SELF),
        _has(_GEM, View.HERE),
        _fact(Fact.KEY, ACTIONS.index("use")),
    )
    return Law(Effect(Verb.WIN, _PLAYER.layer), frozenset(reaching))
