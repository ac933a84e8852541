"""A level's layout: its board, the sites of its first frame, and what has changed."""

from collections.abc import Iterator
from functools import cache, cached_property
from typing import Any

import numpy as np

from ..boards.board import LOOK, Things
from ..grids import CLICK, EDGE, VALUES, Action, Ints, Mask
from ..language.words import WAYS, Attribute
from ..modelling.steering import Steering
from ..theories.theory import Theory
from ..worlds.state import State
from . import panels
from .facts import NONE, Form, GoalFact, Palette, traits_of
from .features import (
    FIELDS,
    MOST_MOVERS,
    MOST_TOUCHED,
    NO_WAY,
    Features,
    LevelBasis,
    extract_features,
    folded,
)
from .settings import SETTINGS
from .sites import AREA, COLOUR, box_of, find_frames, find_pairs, find_sites, plain_things


class Layout:
    """What can be said of the states of one level, seen or imagined. `mask` is the board, and
    `counters`, which may grow, are the pixels that only count actions."""

    def __init__(self, first: State, mask: Mask, counters: Mask, steering: Steering) -> None:
        self.mask, self.counters, self.steering = mask, counters, steering
        self.catalogue, self.pitch = first.level.catalogue, first.level.lattice.pitch
        self._movers, self._fields = np.zeros((MOST_MOVERS, 5), np.int64), np.zeros(FIELDS, int)
        blank = np.zeros(VALUES, int), np.zeros((0, AREA + 1), int), 0, self.pitch
        depths = np.zeros(mask.shape, np.int32)
        self._stage = LevelBasis(mask, counters, *blank, self.catalogue.is_layered, depths)
        self.first = self.features(first).board
        self.areas = np.bincount(self.first[self.mask], minlength=VALUES)
        self.colours = frozenset(np.flatnonzero(self.areas).tolist())
        self.ground = set(
            np.flatnonzero(self.areas > SETTINGS.ground_share * self.areas.sum()).tolist()
        )
        self.floor = int(self.areas.argmax())
        self._things = plain_things(first, self.mask, self.ground)
        self.sites = find_sites(first, self.first, self._things)
        self.colours = self.colours.union(self._things)
        self._stage = self._stage._replace(areas=self.areas, sites=self.sites)
        self.frames = find_frames(first, self._things, self.sites)
        self.coarse, self.is_map = first.level.is_coarse, first.level.is_map
        self._opaque = {*map(self.catalogue.value, first.window.opaque if first.window else ())}
        self.pairs = [] if self.coarse else find_pairs(self._things)
        self.movers: set[int] = set()
        """The colours of what has moved, or is known to move, apart from the avatar."""
        self.autonomous: set[int] = set()
        """The movers' colours that have moved of their own accord."""
        self.steered: set[int] = set()
        self.grown: set[int] = set()
        self.shrunk: set[int] = set()
        self.changed_colours: set[int] = set()
        """The colours of every pixel that has changed, before and after."""
        self.facings: set[int] = set()
        """The colours of an avatar that goes where it faces."""
        self._miniature = self.matching = np.zeros((0, 4), int)
        if not self.is_map:
            self._miniature = self.matching = panels.miniature(self.first, first.level.lattice)
        self.measures: dict[GoalFact, Any] = {}
        """The distances that `measures.measure` has made, by their facts."""
        self._changed = np.zeros_like(self.mask)
        self._traits: dict[int, list[int]] = {}
        self._note(first)

    def revised(self, first: State, mask: Mask, counters: Mask, steering: Steering) -> "Layout":
        """The layout of the same level on another map, with what has changed on it so far."""
        layout = Layout(first, mask, counters, steering)
        layout._stage = layout._stage._replace(stride=self.stride)
        layout.grown, layout.shrunk = {*self.grown}, {*self.shrunk}
        layout.autonomous, layout.changed_colours = {*self.autonomous}, {*self.changed_colours}
        return layout

    @property
    def stride(self) -> int:
        """The avatar's shortest step so far, in pixels, or 0."""
        return self._stage.stride

    def palette(self, theory: Theory) -> Palette:
        """The names of this world's kinds, in a theory's words."""
        return Palette(theory.palette, self.catalogue.cells)

    @cached_property
    def _panels(self) -> list[tuple[panels.Box, panels.Box]]:
        return [] if self.is_map else panels.find_panels(self.first)

    @cached_property
    def mirroring(self) -> Ints:
        """(k, 4): the pixels that are each other's images in a line that divides the board."""
        return panels.mirroring(self.first, self.mask)

    def sites_of(self, colour: int) -> Ints:
        """(n, 6): the places of a colour."""
        return self.sites[self.sites[:, COLOUR] == colour]

    def bits_of(self, colour: int) -> int:
        """A colour's sites, as `Features.touched` has them."""
        rows = np.flatnonzero(self.sites[:MOST_TOUCHED, COLOUR] == colour)
        return sum(1 << row for row in rows.tolist())

    def unit(self, colour: int) -> int:
        """The area of one thing of a colour."""
        things = self._things.get(colour, ())
        areas = np.array([*self.sites_of(colour)[:, AREA], *(t.area for t in things)])
        return (
            int(areas[areas * SETTINGS.speck_ratio >= areas.max()].min())
            if len(areas)
            else self.pitch**2
        )

    def shapes(self, colour: int) -> set[int]:
        """The shapes that a colour's things had at first."""
        return {thing.shape for thing in self._things.get(colour, ())}

    def speaks_of(self, fact: GoalFact) -> bool:
        """Whether the level has what a fact is about."""
        placed = fact.form in (Form.FILLED, Form.HOUSED, Form.REACHED, Form.VISITED)
        if placed and not len(self.sites_of(fact.colour)):
            return False
        return fact.colour < 0 or fact.colour in self.kinds(self.colours | self.grown)

    def members(self, kind: int) -> Mask:
        """A mask of the colours of a kind."""
        found = np.arange(VALUES) == kind
        found[[colour for colour, traits in self._traits.items() if kind in traits]] = True
        return found

    def kinds(self, colours: frozenset[int]) -> frozenset[int]:
        """Some colours and their traits."""
        return colours.union(*(self.traits(colour) for colour in colours))

    def traits(self, colour: int) -> list[int]:
        """A colour's traits, of which it has none in a world without channels."""
        return self._traits.get(colour, [])

    def _telling(self, colour: int) -> list[int]:
        """A colour, and those of its traits that the floor has not."""
        common = self.traits(self.floor)
        return [colour, *(kind for kind in self.traits(colour) if kind not in common)]

    def generalised(self, situation: tuple[GoalFact, ...]) -> set[GoalFact]:
        """The facts of a situation, said of traits too."""
        return {f._replace(colour=kind) for f in situation for kind in self._telling(f.colour)}

    def instances(self, fact: GoalFact) -> set[GoalFact]:
        """A fact, said of each colour of its kind."""
        colours = np.flatnonzero(self.members(fact.colour)).tolist()
        return {fact, *(fact._replace(colour=colour) for colour in colours)}

    def features(self, state: State) -> Features:
        """The features of a state."""
        backdrop, things = state.reading.board
        return self.features_of(backdrop.pixels.copy(), things, int(state.moment.held))

    def features_of(self, backdrop: Ints, things: Things, held: int) -> Features:
        """The features of a state, from its `Simulator.parts`."""
        board, catalogue = np.empty(backdrop.shape, np.uint16), self.catalogue
        known = catalogue.rows, catalogue.pixels, self.steering.cast, self._stage
        count = extract_features(backdrop, things, held, *known, board, self._movers, self._fields)
        return Features.of(board, self._movers[:count].copy(), self._fields.tolist())

    def _note(self, state: State) -> None:
        """Note a state's movers, and the traits of any new colour."""
        catalogue, things, steering = self.catalogue, state.reading.board.things, self.steering
        rows = catalogue.rows[things[:, LOOK]]
        kinds = rows["attributes"][:, Attribute.KIND]
        steered = next((kind for kind in steering.avatars if kind in kinds), None)
        me = -1 if steered is None else int(np.argmax(kinds == steered))
        moves = np.isin(kinds, [*steering.movers]) | (not catalogue.is_layered)
        for row in np.flatnonzero(moves).tolist():
            _, y, x, *_ = things[row].tolist()
            if self.mask[box_of((x, y, rows["width"][row], rows["height"][row]))].any():
                (self.steered if row == me else self.movers).add(int(rows["ink"][row]))
        pictures = (catalogue.pictures[kind] for kind, _ in steering.ways)
        self.facings = {catalogue.value(cell) for picture in pictures for cell in picture.colours}
        self.steered |= self.facings
        if (
            catalogue.channels
            and not catalogue.is_layered
            and len(catalogue.cells) != len(self._traits)
        ):
            self._traits = dict(enumerate(map(traits_of, catalogue.cells)))
            self.measures.clear()

    def observe(self, before: Features, state: State, steering: Steering) -> Features:
        """Take in a real step, and give the features of the `state` that it has led to."""
        if steering.avatars != self.steering.avatars:
            self.movers = set()
        self.steering = steering
        self._note(state)
        self._compare(before, self.features(state))
        return self.features(state)

    def _compare(self, before: Features, after: Features) -> None:
        if before.avatar[2] and before.avatar[2:] == after.avatar[2:]:
            step = max(abs(a - b) for a, b in zip(before.avatar, after.avatar, strict=True))
            self._stage = self._stage._replace(stride=min(self.stride or step, step or self.stride))
        if before.avatar[2] and after.avatar[2] and before.avatar != after.avatar:
            self.autonomous |= _autonomous(before, after, self.movers)
        old, new = (np.bincount(s.board[self.mask], minlength=VALUES) for s in (before, after))
        self.shrunk |= {colour for colour in self.movers if new[colour] < old[colour]}
        changed = (before.board != after.board) & self.mask
        self.changed_colours.update(
            np.unique([before.board[changed], after.board[changed]]).tolist()
        )
        if before.context != after.context:
            self.grown |= set(np.flatnonzero(new > old).tolist())
            self.shrunk |= set(np.flatnonzero(new < old).tolist())
        if (changed & ~self._changed).any() and not len(self._miniature):
            self._changed |= changed
            self.matching = panels.matching(self._panels, self.first, after.board, self._changed)

    def situation(self, here: Features, action: Action, theory: Theory) -> tuple[GoalFact, ...]:
        """The facts about what an action meets."""
        if action.key == CLICK:
            return self._clicked(here, action)
        way = NO_WAY if self.steering.ways else _way_of(theory.arrows, action.key)
        if not here.avatar[2]:
            steered = way != NO_WAY and self.steered
            return (GoalFact(Form.ENTER) if steered else GoalFact(Form.PRESS, NONE, action.key),)
        if way != NO_WAY:
            ahead = here.ahead[way]
            return _entering(ahead, here.beyond[way] if ahead in self.movers else None)
        if here.facing == NO_WAY:
            return _pressing(action.key, here.beneath, tuple(here.ahead))
        hands = Form.PRESS_FREE if here.held == EDGE else Form.PRESS_LADEN
        faced = (here.ahead[here.facing],)
        if here.facing in self.steering.guessed_ways:
            faced += (here.ahead[here.facing ^ 2],)
        return _pressing(action.key, here.beneath, faced, (hands, Form.PRESS_AT))

    def faces_unknown(self, here: Features) -> bool:
        """Whether the avatar has an unknown cell of a map before it, or behind a clear one. Such
        cells lie off the mask. An avatar that faces no way sees in all four."""
        for way in range(4) if here.facing == NO_WAY else [here.facing]:
            ahead = here.ahead[way]
            if ahead == EDGE or (here.beyond[way] == EDGE and ahead not in self._opaque):
                return bool(here.avatar[2])
        return False

    def _clicked(self, here: Features, action: Action) -> tuple[GoalFact, ...]:
        _, x, y = action
        colour = int(here.board[y, x]) if self.mask[y, x] else EDGE
        for left, top, width, height, colours in here.movers.tolist():
            is_within = 0 <= x - left < width and 0 <= y - top < height
            if colour >= 0 and is_within and colours & folded(colour):
                return GoalFact(Form.CLICK, colour), GoalFact(Form.CLICK_MOVER, colour)
        if not (self.coarse and colour in self.ground):
            return (GoalFact(Form.CLICK, colour),)
        (height, width), pitch = self.mask.shape, self.pitch
        cells = ((y + dy * pitch, x + dx * pitch) for dy, dx in WAYS)
        near = (c for c in cells if 0 <= c[0] < height and 0 <= c[1] < width and self.mask[c])
        colours = {int(here.board[cell]) for cell in near} - self.ground
        return GoalFact(Form.CLICK, colour), *(
            GoalFact(Form.CLICK_BY, other) for other in sorted(colours)
        )

    def candidate_facts(self) -> Iterator[GoalFact]:
        """The facts that can hold of this level's boards."""
        active = (self.movers | self.steered | self.grown) - self.ground - self.facings
        shown = sorted((self.colours | self.grown) - self.steered)
        for kind in dict.fromkeys(kind for colour in shown for kind in self._telling(colour)):
            yield GoalFact(Form.GONE, kind)
        for colour in dict.fromkeys(self.sites[:, COLOUR].tolist()):
            if self.steered and colour not in self.steered and self.bits_of(colour):
                yield GoalFact(Form.VISITED, colour)
            for other in sorted(active - {colour}):
                yield from (
                    GoalFact(f, colour, other) for f in (Form.FILLED, Form.HOUSED, Form.REACHED)
                )
        for colour in sorted(active & self.movers):
            if 1 < len(self.sites_of(colour)) <= 4:
                yield GoalFact(Form.JOINED, colour)
        is_drawn_on = self.grown - self.steered - self.movers - {self.floor}
        if is_drawn_on and not self.is_map and len(self.mirroring):
            yield GoalFact(Form.MIRRORED)
        present = {Form.SORTED: self.frames, Form.ALIGNED: self.pairs, Form.MATCHED: self.matching}
        yield from (GoalFact(form) for form, parts in present.items() if len(parts))
        if any(len(self._things[c]) > 2 * len(own) for c, own in self.frames.items()):
            yield GoalFact(Form.STOWED)


def _autonomous(before: Features, after: Features, colours: set[int]) -> set[int]:
    """The colours of the movers that have gone along an axis that the avatar has not."""
    stride, found = np.abs(np.subtract(after.avatar, before.avatar)[:2]), set()
    for colour in colours:
        old, new = (s.movers[s.movers[:, COLOUR] & folded(colour) != 0] for s in (before, after))
        step = np.abs(old[:, :2].sum(axis=0) - new[:, :2].sum(axis=0))
        if len(old) == len(new) and (step[stride == 0] != 0).any():
            found.add(colour)
    return found


@cache
def _way_of(arrows: tuple[tuple[int, int], ...], key: int) -> int:
    return dict(arrows).get(key, NO_WAY)


@cache
def _entering(ahead: int, beyond: int | None) -> tuple[GoalFact, ...]:
    return GoalFact(Form.ENTER, ahead), *(
        [] if beyond is None else [GoalFact(Form.PUSH, beyond, ahead)]
    )


@cache
def _pressing(
    key: int, beneath: int, around: tuple[int, ...], forms: tuple[Form, ...] = (Form.PRESS_BY,)
) -> tuple[GoalFact, ...]:
    near = (GoalFact(form, colour, key) for form in forms for colour in sorted({*around}))
    return GoalFact(Form.PRESS, NONE, key), GoalFact(Form.PRESS_ON, beneath, key), *near
