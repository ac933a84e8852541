"""Abduction for repainting: every small effect on a thing that may account for new pixels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .. import table as t
from ..grids import EDGE, VALUES, WAYS, Frame, Mask
from ..language import channels, effects, facing, step_terms
from ..language import relations as r
from ..language import vectors as v
from ..language.expressions import Expression
from ..language.laws import Law
from ..language.program import evaluate, expression_code
from ..language.values import ColourMap, LookMap
from ..perception.layers import ground_of
from ..perception.sprites import CLEAR, Sprite, Stamp, grid_of, turned
from ..table import Table
from .abduction import constant, length
from .settings import SETTINGS
from .stages import Explanation

SOURCES = (r.the_clicked(), r.the_selection(), r.the_picked(), r.the_avatar())
UPRIGHT = {(0, -1): 0, (0, 1): 3, (-1, 0): 6, (1, 0): 5}
"""For each heading, the symmetry that turns a picture that faces that way to face up."""


@dataclass(frozen=True)
class Change:
    """One region of a step's unexplained pixels, `missed`, and the laws that stand so far."""

    table: Table
    missed: Mask
    region: Mask
    laws: Sequence[Law]

    def _image(self, name: str) -> Frame:
        return self.table[name][: self.missed.shape[0], : self.missed.shape[1]]

    @cached_property
    def canvas(self) -> Frame:
        """The picture before repainting."""
        return self._image("canvas")

    @cached_property
    def truth(self) -> Frame:
        """The picture that came true."""
        return self._image("truth")

    @cached_property
    def things(self) -> np.ndarray:
        """The table's rows."""
        return self.table["things"][: self.table["count"]]

    @cached_property
    def pitch(self) -> int:
        """The board's scale."""
        return int(self.table["pitch"])

    @cached_property
    def heading(self) -> tuple[int, int]:
        """The arrow's direction, or (0, 0)."""
        return int(self.table["heading_x"]), int(self.table["heading_y"])

    @property
    def is_remote(self) -> bool:
        """Whether the action is a click, on a figure that has not changed."""
        x, row = self.table["click_x"], int(self.table["clicked"])
        small = self.things[row]["area"] <= self.table["largest"]
        return bool(x >= 0 and small and not (self.shown(row) & self.missed).any())

    @cached_property
    def stamp(self) -> Stamp:
        """The region as it came true."""
        return Stamp.of(self.region, self.truth, self.pitch)

    @cached_property
    def _masks(self) -> dict[int, Mask]:
        return {}

    def box(self, row: int) -> tuple[int, int, int, int]:
        """A thing's x, y, width and height."""
        thing = self.things[row]
        return int(thing["x"]), int(thing["y"]), int(thing["width"]), int(thing["height"])

    def shown(self, row: int) -> Mask:
        """The pixels at which a thing is to be seen."""
        if row not in self._masks:
            (x, y, width, height), grid = self.box(row), grid_of(self.table, row)
            mask = self._masks[row] = np.zeros_like(self.missed)
            window = np.s_[max(y, 0) : max(y + height, 0), max(x, 0) : max(x + width, 0)]
            under = self.canvas[window]
            mask[window] = grid[max(-y, 0) :, max(-x, 0) :][: len(under), : under.shape[1]] == under
        return self._masks[row]

    @cached_property
    def nearby(self) -> list[int]:
        """The things whose boxes meet or touch the region's, the best fitting first."""
        x, y, width, height = (
            self.things[name].astype(int) for name in ("x", "y", "width", "height")
        )
        sprite, left, top = self.stamp
        down, across = sprite.enlarged(self.pitch).shape
        wide = np.minimum(x + width, left + across) - np.maximum(x, left)
        tall = np.minimum(y + height, top + down) - np.maximum(y, top)
        shared = (wide + 1) * (tall + 1)
        union = (width + 1) * (height + 1) + (across + 1) * (down + 1) - shared
        rows = np.flatnonzero((wide >= 0) & (tall >= 0))[1:]
        return rows[np.argsort(-shared[rows] / union[rows], kind="stable")].tolist()

    @cached_property
    def subjects(self) -> list[int]:
        """The nearby things that have pixels in the region, movers first."""
        rows = [
            row
            for row in self.nearby[: 3 * SETTINGS.most_subjects]
            if self.shown(row)[self.region].any()
        ]
        return sorted(rows, key=lambda row: self.things[row]["kind"] != t.MOVER)[
            : SETTINGS.most_subjects
        ]

    @cached_property
    def anchors(self) -> list[int]:
        """The things by which a picture may be placed."""
        things, table = self.things, self.table
        moving = np.flatnonzero((things["kind"] == t.MOVER) & (things["dx"] | things["dy"] != 0))
        clicked = [len(things) - 1, table["clicked"], table["clicked_whole"]] * (
            table["click_x"] >= 0
        ).item()
        figures = [row for row in self.nearby if things[row]["area"] <= table["largest"]]
        rows = [*moving[-2:], *clicked, *figures[:3], table["avatar"], table["selected"], 0]
        return list(dict.fromkeys(map(int, rows)))

    def offset(self, row: int, x: int, y: int) -> Expression:
        """From a thing's corner to a pixel."""
        left, top, _, _ = self.box(row)
        return constant(self.table, x - left, y - top)

    def known[T](self, kind: type[T]) -> list[T]:
        """The constants of a class that the laws' effects hold."""
        leaves = (leaf for law in self.laws for leaf in law.effect.arguments)
        return list(dict.fromkeys(leaf for leaf in leaves if isinstance(leaf, kind)))


def colour_terms(colour: int) -> list[Expression]:
    """Ways of naming a colour."""
    return [v.colour(colour), *map(v.colour_of, SOURCES), step_terms.held()]


def _extended[T](tables: list[tuple[tuple[T, T], ...]], new: dict[T, T]) -> Iterator[dict[T, T]]:
    """A table of successors alone, closed into swaps, and added to known ones either way round."""
    yield new
    yield {after: before for before, after in new.items()} | new
    for pairs in tables:
        if len(pairs) < SETTINGS.longest_table:
            yield dict(pairs) | new
            yield {after: before for before, after in pairs} | new


def _successions(change: Change, row: int, old: Frame, new: Frame) -> Iterator[Explanation]:
    pairs = set(zip(old.tolist(), new.tolist(), strict=True))
    if len(dict(pairs)) < len(pairs):
        return
    tables = [table.pairs for table in change.known(ColourMap)]
    for mapping in _extended(tables, {a: b for a, b in sorted(pairs) if a != b}):
        yield Explanation(row, effects.next_colour(ColourMap(tuple(sorted(mapping.items())))))


def pickups(change: Change) -> Iterator[Explanation]:
    """A thing that the player has passed over is gone."""
    passed = expression_code(r.passed(r.the_avatar()))
    for row in change.subjects if change.table["avatar"] else ():
        if evaluate(change.table, passed, 0, row):
            yield Explanation(row, effects.vanish())


def _rechannellings(change: Change, row: int) -> Iterator[Explanation]:
    """A thing's value changes in just one of its channels."""
    table, new = change.table, change.truth[change.shown(row) & change.region]
    if table["channels"] > 1 and len(new):
        old, new = table["cells"][[change.things[row]["colour"], new[0]], : table["channels"]]
        if len(found := np.flatnonzero(old != new).tolist()) == 1:
            yield Explanation(
                row, channels.rechannel(found[0], *map(int, (*old[found], *new[found])))
            )


def interactions(change: Change) -> Iterator[Explanation]:
    """The player turns, or takes, puts down or alters what is ahead of it. The likeliest first."""
    table, row = change.table, len(change.things) - 1
    if avatar := int(table["avatar"]):
        yield from (Explanation(avatar, facing.veer(turn)) for turn in range(len(v.A_TURN)))
    still = not change.things[avatar]["dx"] | change.things[avatar]["dy"]
    if still and change.things[row]["kind"] == t.POINT and table["click_x"] < 0:
        yield from (
            Explanation(row, e) for e in (effects.vanish(), effects.recolour(step_terms.held()))
        )
        yield from _rechannellings(change, row)
        yield Explanation(row, effects.recolour(v.colour(int(change.truth[change.region][0]))))


def recolourings(change: Change) -> Iterator[Explanation]:
    """A thing vanishes, or stays and changes colour."""
    for row in change.subjects:
        shown = change.shown(row)
        new = change.truth[shown & change.region]
        yield from (Explanation(row, word()) for word in (effects.vanish, effects.restore))
        if change.things[row]["area"] <= change.table["largest"]:
            yield from _successions(change, row, change.canvas[shown], change.truth[shown])
        if new.min() == new.max():
            yield from _rechannellings(change, row)
            yield Explanation(row, effects.pass_under(int(new[0])))
            handed = (v.colour_of(r.the_twin(*way)) for way in WAYS)
            yield from (
                Explanation(row, effects.recolour(e)) for e in (*colour_terms(int(new[0])), *handed)
            )
        else:
            models = r.the_selection(), r.the_clicked_figure()
            yield from (Explanation(row, effects.copy(model)) for model in models)


def _new_look(change: Change, row: int) -> Stamp | None:
    """What is left of a thing, and the missed pixels nearby that came true in its colours."""
    (x, y, width, height), shown = change.box(row), change.shown(row)
    if change.things[row]["layer"]:
        beneath = change.table["backdrop"][: shown.shape[0], : shown.shape[1]]
    else:
        beneath = ground_of(change.table, row)
    own = np.zeros(VALUES, bool)
    own[change.canvas[shown]] = True
    near = np.s_[
        max(y - SETTINGS.look_reach, 0) : y + height + SETTINGS.look_reach,
        max(x - SETTINGS.look_reach, 0) : x + width + SETTINGS.look_reach,
    ]
    look = np.zeros_like(shown)
    look[near] = change.region[near] & own[change.truth[near]]
    box = np.s_[max(y, 0) : max(y + height, 0), max(x, 0) : max(x + width, 0)]
    look[box] = (change.canvas != change.truth)[box] & own[change.truth[box]]
    look = np.where(shown, (change.truth != beneath) | (change.canvas == beneath), look)
    return Stamp.of(look, change.truth, change.pitch) if look.any() else None


def new_looks(change: Change) -> Iterator[Explanation]:
    """A thing turns, or becomes another picture."""
    for row in change.subjects:
        thing = change.things[row]
        if thing["area"] > change.table["largest"] or not (look := _new_look(change, row)):
            continue
        offset, grid = change.offset(row, look.x, look.y), look.sprite.enlarged(change.pitch)
        yield Explanation(row, effects.become(look.sprite, offset))
        if any(change.heading) and thing["layer"] and len(grid) == len(grid.T) and np.ptp(grid):
            yield Explanation(row, effects.face(look.sprite.turned(UPRIGHT[change.heading])))
        old = grid_of(change.table, row)
        for symmetry in (5, 6, 3, 1, 2, 4, 7):
            if np.array_equal(turned(old, symmetry), grid):
                yield from (
                    Explanation(row, effects.turn(symmetry, e)) for e in (offset, v.centred())
                )


def successors(change: Change) -> Iterator[Explanation]:
    """The picture in a thing's box gives way to the next of a series."""
    tables, seen = [table.pairs for table in change.known(LookMap)], set()
    for row in change.nearby[: 2 * SETTINGS.most_subjects]:
        x, y, width, height = box = change.box(row)
        window = np.s_[y : y + height, x : x + width]
        small = change.pitch < max(width, height) <= SETTINGS.look_reach and min(x, y) >= 0
        thing = change.things[row]
        cells = change.table["cellular"] and thing["whole"] and not thing["layer"]
        if not small or cells or box in seen or not thing["colours"]:
            continue
        seen.add(box)
        old, new = (
            Sprite.of(image[window], change.pitch) for image in (change.canvas, change.truth)
        )
        if change.region[window].sum() == change.region.sum() and old.in_cells == new.in_cells:
            alike = [pairs for pairs in tables if sorted(pairs[0][0][:2]) == sorted(old[:2])]
            for mapping in _extended(alike, {old: new}):
                yield Explanation(row, effects.next_look(LookMap(tuple(mapping.items()))))


def growths(change: Change) -> Iterator[Explanation]:
    """A thing spreads, shrinks, is outlined or leaves a trail."""
    old, new = change.canvas[change.region], change.truth[change.region]
    if new.min() != new.max():
        return
    colour, things, table = int(new[0]), change.things, change.table
    height, width = change.stamp.sprite.enlarged(change.pitch).shape
    for row in change.anchors:
        if things[row]["dx"] or things[row]["dy"]:
            yield from (
                Explanation(row, effects.trail(e)) for e in (v.colour(colour), v.colour_under())
            )
        yield Explanation(row, effects.outline(v.colour(colour)))
    ways = [constant(table, wx * width, wy * height) for wx, wy in WAYS]
    if any(change.heading):
        reach = width if change.heading[0] else height
        ways += [v.arrow(length(table, reach)), v.arrow(length(table, -reach))]
    for row in change.subjects[:3]:
        yield from (Explanation(row, effects.shrink(way, colour)) for way in ways)
    sources = [row for row in change.nearby if things[row]["colour"] == colour]
    for row in sources[:2] if old.min() == old.max() else ():
        yield Explanation(row, effects.flood(int(old[0])))
        yield from (Explanation(row, effects.spread(way, int(old[0]))) for way in ways)


def stencil_of(sprite: Sprite) -> Sprite:
    """A picture's shape."""
    return sprite._replace(
        pixels=np.where(sprite.grid == CLEAR, EDGE, 0).astype(np.int16).tobytes()
    )
