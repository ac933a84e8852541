"""A level as goals speak of it: its board, the sites of its first frame, and what has changed."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from ..grids import CLICK, EDGE, VALUES, WAYS, Action, Ints, Mask
from ..language.controls import Controls
from ..state import State
from ..workspace import WORKSPACE
from . import distances as d
from . import panels
from .facts import NONE, Fact, Form, Goal
from .margins import board_mask
from .survey import FIELDS, MOST_TOUCHED, Survey, survey

MOST_SITES = 40
"""A colour with more places than this is a wall or a floor."""
GROUND = 0.25
"""So is one with this share of the board."""
LARGEST_SITE = 1 / 12
WIDEST_BRACKETS = 10
WHOLE_PANEL = 30
"""A panel that is all wrong counts as so many things amiss."""
SPECK = 6
"""A thing that is so many times smaller than another of its colour is a detail."""

type Measure = Callable[[Survey, int], d.Distance]
"""Is given a state, and the sites that the pilot has visited in this life."""


class Chart:
    """Measures facts on the states of one level, seen or imagined. `counters` may grow."""

    def __init__(self, first: State, counters: Mask) -> None:
        self.first, self.mask, self.counters = first.board, board_mask(first), counters
        self.areas = np.bincount(self.first[self.mask], minlength=VALUES)
        self.colours = frozenset(np.flatnonzero(self.areas).tolist())
        self.sites = self._find_sites(first)
        """(n, 6): the places of the first frame's things, the rarest colours' first."""
        self.movers: set[int] = set()
        """The colours of what has moved, or is known to move, apart from the pilot."""
        self.steered: set[int] = set()
        self.grown: set[int] = set()
        self.dwindled: set[int] = set()
        self.stride, self._pitch = 0, first.level.lattice.pitch
        self._changed = np.zeros_like(self.mask)
        self._panels, self._matching = panels.find_panels(self.first), panels.NO_PAIRS
        self._mirroring = panels.mirroring(self.first, self.mask)
        self._ground = int(self.areas.argmax())
        self._fields = np.zeros(FIELDS, np.int64)
        self._measures: dict[Fact, Measure] = {}
        self._note_movers(first)

    def _find_sites(self, first: State) -> Ints:
        (pitch, left, top), found = first.level.lattice, dict[int, set[tuple[int, ...]]]()
        coarse = first.level.lattice.is_coarse(self.first.shape)
        for x, y, width, height, area, colour, colours, *_, kind in first.entities:
            box = np.s_[max(y, 0) : y + height, max(x, 0) : x + width]
            if kind in ("group", "cell") or colours.bit_count() > 1 or not self.mask[box].any():
                continue
            own = found.setdefault(colour, set())
            if coarse and not any(n % pitch for n in (x - left, y - top, width, height, area)):
                cells = np.argwhere(self.first[box][::pitch, ::pitch] == colour).tolist()
                own |= {
                    (x + u * pitch, y + v * pitch, pitch, pitch, colour, pitch**2) for v, u in cells
                }
            elif width * height <= LARGEST_SITE * self.first.size:
                own.add((max(x, 0), max(y, 0), *self.first[box].shape[::-1], colour, area))
        found = {colour: _bracketed(sites) for colour, sites in found.items()}
        rare = [c for c in found if len(found[c]) <= MOST_SITES and not self.is_ground(c)]
        rare.sort(key=lambda colour: (len(found[colour]), colour))
        return np.array([site for c in rare for site in sorted(found[c])], np.int64).reshape(-1, 6)

    def is_ground(self, colour: int) -> bool:
        """Whether a colour is so common that it is floor or wall."""
        return self.areas[colour] > GROUND * self.areas.sum()

    def sites_of(self, colour: int) -> Ints:
        """(n, 6): the places of a colour."""
        return self.sites[self.sites[:, d.COLOUR] == colour]

    def bits_of(self, colour: int) -> int:
        """A colour's sites, as `Survey.touched` has them."""
        rows = np.flatnonzero(self.sites[:MOST_TOUCHED, d.COLOUR] == colour)
        return sum(1 << row for row in rows.tolist())

    def _unit(self, colour: int) -> int:
        """The area of one thing of a colour."""
        sites = self.sites_of(colour)
        sizable = sites[sites[:, d.AREA] * SPECK >= sites[:, d.AREA].max(initial=0), d.AREA]
        return int(sizable.min()) if len(sizable) else self._pitch**2

    def survey(self, state: State | None = None) -> Survey:
        """Of a state, or with none of the one that a simulator has just stepped to."""
        spaces = (state.tabulate() if state else WORKSPACE).spaces
        board = np.empty_like(self.first)
        survey(
            spaces,
            self.mask,
            self.counters,
            self.areas,
            self.sites,
            self.stride,
            board,
            self._fields,
        )
        return Survey.of(board, self._fields.tolist())

    def _note_movers(self, state: State) -> None:
        space = state.tabulate().space
        for colour, pilot in space["movers"][: space["mover_count"]][["colour", "pilot"]].tolist():
            (self.steered if pilot else self.movers).add(colour)

    def observe(self, before: Survey, after: Survey, state: State) -> None:
        """Take in a real step, which has led to `state`."""
        self._note_movers(state)
        if before.pilot[2] and before.pilot[2:] == after.pilot[2:]:
            step = max(abs(a - b) for a, b in zip(before.pilot, after.pilot, strict=True))
            self.stride = min(self.stride or step, step or self.stride)
        old, new = (np.bincount(s.board[self.mask], minlength=VALUES) for s in (before, after))
        self.dwindled |= {colour for colour in self.movers if new[colour] < old[colour]}
        if before.context != after.context:
            self.grown |= set(np.flatnonzero(new > old).tolist())
            self.dwindled |= set(np.flatnonzero(new < old).tolist())
        if ((changed := (before.board != after.board) & self.mask) & ~self._changed).any():
            self._changed |= changed
            self._matching = panels.matching(self._panels, self.first, after.board, self._changed)

    def situation(self, here: Survey, action: Action, controls: Controls) -> tuple[Fact, ...]:
        """The facts about what an action meets."""
        if action.key == CLICK:
            place = action.y, action.x
            return (Fact(Form.CLICK, int(here.board[place]) if self.mask[place] else EDGE),)
        press, heading = Fact(Form.PRESS, NONE, action.key), controls.heading(action.key)
        if not here.pilot[2]:
            return (Fact(Form.ENTER),) if heading in WAYS and self.steered else (press,)
        if heading not in WAYS:
            beside = (Fact(Form.PRESS_BY, colour, action.key) for colour in sorted({*here.ahead}))
            return press, Fact(Form.PRESS_ON, here.beneath, action.key), *beside
        ahead, beyond = here.ahead[way := WAYS.index(heading)], here.beyond[way]
        pushed = [Fact(Form.PUSH, beyond, ahead)] if ahead in self.movers else []
        return Fact(Form.ENTER, ahead), *pushed

    def statements(self) -> Iterator[Fact]:
        """All that may be said of this level's boards."""
        active = (self.movers | self.steered | self.grown) - {*filter(self.is_ground, self.colours)}
        for colour in sorted((self.colours | self.grown) - self.steered):
            yield Fact(Form.GONE, colour)
        for colour in dict.fromkeys(self.sites[:, d.COLOUR].tolist()):
            if self.steered and colour not in self.steered and self.bits_of(colour):
                yield Fact(Form.VISITED, colour)
            for other in sorted(active - {colour}):
                yield from (
                    Fact(f, colour, other) for f in (Form.FILLED, Form.HOUSED, Form.REACHED)
                )
        for colour in sorted(active):
            if 1 < len(self.sites_of(colour)) <= 4 and colour in self.movers:
                yield Fact(Form.JOINED, colour)
        if len(self._mirroring) and self.grown - self.steered - self.movers - {self._ground}:
            yield Fact(Form.MIRRORED)
        if self._frames():
            yield Fact(Form.SORTED)
        if len(self._matching):
            yield Fact(Form.MATCHED)

    def facts(self, here: Survey, visited: int) -> frozenset[Fact]:
        """Those of the statements that hold."""
        return frozenset(f for f in self.statements() if not self.measure(f)(here, visited)[0])

    def _frames(self) -> dict[int, Ints]:
        """The hollow sites of each colour that also has other things."""
        found = {}
        for colour in sorted(set(self.sites[:, d.COLOUR].tolist())):
            sites = self.sites_of(colour)
            boxes = sites[:, d.WIDTH] * sites[:, d.HEIGHT]
            centres = sites[:, [d.Y, d.X]] + sites[:, [d.HEIGHT, d.WIDTH]] // 2
            hollow = (self.first[*centres.T] != colour) & (boxes > boxes.min())
            if hollow.any():
                found[colour] = sites[hollow]
        return found

    def measure(self, fact: Fact) -> Measure:
        """How far states are from a fact."""
        if fact not in self._measures:
            self._measures[fact] = self._measure(*fact)
        return self._measures[fact]

    def _measure(self, form: Form, colour: int, other: int) -> Measure:
        mask, sites = self.mask, self.sites_of(colour)
        match form:
            case Form.FILLED | Form.HOUSED | Form.REACHED:
                wanted = {Form.FILLED: len(sites), Form.HOUSED: 0, Form.REACHED: 1}[form]
                if form is Form.FILLED and not wanted:
                    return lambda *_: (0.0, 0, 0)
                return partial(_covered, mask, sites, other, self._unit(other), wanted)
            case Form.VISITED:
                bits = self.bits_of(colour)
                return lambda here, visited: d.unvisited(self.sites, bits & ~visited, here.pilot)
            case Form.SORTED:
                frames = self._frames().items()
                parts = [partial(_covered, mask, s, c, self._unit(c), len(s)) for c, s in frames]
                return lambda here, _: _together([part(here, 0) for part in parts])
            case Form.MATCHED:
                return lambda here, _: _unlike(self._matching, NONE, here)
            case Form.MIRRORED:
                return lambda here, _: _unlike(self._mirroring, self._ground, here)
            case Form.JOINED:
                return lambda here, _: d.scattered(here.board, mask, colour)
            case Form.PRESS | Form.CLICK:
                return lambda *_: (0.0, 0, 0)
        unit, met = self._unit(colour), other if form is Form.PUSH else colour
        return lambda here, _: d.gone(here.board, mask, met, unit, here.pilot)

    def distance(self, goal: Goal) -> Callable[[Survey, int], tuple[bool, float]]:
        """Whether a board is as a goal wants it, and about how many actions are left to take."""
        measures = [self.measure(fact) for fact in goal.facts if not fact.of_action]
        finish = goal.finish and self.measure(goal.finish)

        def distance(here: Survey, visited: int) -> tuple[bool, float]:
            step = self.stride or max(here.pilot[2], self._pitch)
            amiss, travel, way = _together([(0.0, 0, 0), *(m(here, visited) for m in measures)])
            if not amiss:
                return True, finish(here, visited)[2] / step if finish else 0.0
            return False, (2 * amiss + (travel + way) / step)

        return distance

    def named(self, goal: Goal, here: Survey) -> Mask:
        """(height, width): the pixels of the things and places that a goal speaks of."""
        colours = [fact.colour for fact in goal.facts]
        colours += [fact.other for fact in goal.facts if fact.form <= Form.PUSH]
        found = np.isin(here.board, [c for c in colours if c >= 0 and not self.is_ground(c)])
        for fact in goal.facts:
            for sites in self._frames().values() if fact.form is Form.SORTED else ():
                for x, y, width, height in sites[:, : d.COLOUR].tolist():
                    found[y : y + height, x : x + width] = True
            if fact.form is Form.MATCHED:
                found[*self._matching.reshape(-1, 2).T[::-1]] = True
        return found & self.mask


def _bracketed(sites: set[tuple[int, ...]]) -> set[tuple[int, ...]]:
    """The sites of one colour, with each four that mark the corners of a square as one frame."""
    sites, largest = set(sites), max((site[d.AREA] for site in sites), default=0)
    for x, y, *rest in sorted(sites) if len(sites) <= 4 * MOST_SITES else ():
        width, height, colour, area = rest
        for gap in range(width + 1, WIDEST_BRACKETS) if width == height and area < largest else ():
            corners = {(x + u, y + v, *rest) for u in (0, gap) for v in (0, gap)}
            if corners <= sites:
                sites = sites - corners | {(x, y, gap + width, gap + height, colour, 4 * area)}
    return sites


def _covered(
    mask: Mask, sites: Ints, colour: int, unit: int, wanted: int, here: Survey, _: int
) -> d.Distance:
    return d.covered(here.board, mask, sites, colour, unit, wanted, here.pilot)


def _unlike(pairs: Ints, colour: int, here: Survey) -> d.Distance:
    """Differences count by their share, since a pair may stand for a pixel or for a cell."""
    count, _, way = d.unlike(here.board, pairs, colour, here.pilot)
    return (WHOLE_PANEL * count / len(pairs), 0, way) if len(pairs) else (1.0, 0, 0)


def _together(parts: list[d.Distance]) -> d.Distance:
    """All of several facts, the pilot going first to the nearest that is unmet."""
    amiss, travel, way = 0.0 if parts else 1.0, 0, d.FAR
    for part in parts:
        if part[0]:
            amiss, travel, way = amiss + part[0], travel + part[1], min(way, part[2])
    return amiss, travel, way
