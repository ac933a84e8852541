"""Translates what an older law's conditions look at into today's views."""

from collections.abc import Callable, Sequence
from enum import Enum, auto
from typing import NamedTuple

from ..cells import Cell
from ..language.contents import Sprite
from ..language.laws import EDGE_LAYER
from ..language.pictures import Picture, shape_of, symmetries
from ..language.words import BOARD_LAYER, Aspect, Attribute, View
from ..reading.parsing import SPRITE_LAYER
from .formulas import TRUE, Formula, all_of, any_of, denied, seen
from .nouns import Trait
from .pixels import area_of, colour_of, parts_of
from .places import ARC_SIDE, Axis, OlderComparison, near_the_edge, related
from .subjects import Length, OlderThings, Subject, kinds, sized_like, turned_like
from .ways import AIMLESS, ARROW, FACING, Aim, Way

EDGE = None
"""Stands among some cells for what lies beyond the board."""
_ALONE = View.SELF, View.CLICKED, View.PICKED, View.HELD
"""The views that hold one thing."""
SIZES: dict[str, Callable[[Picture], int]] = {
    "count of cells": area_of,
    "area": area_of,
    "width in cells": lambda picture: picture.size[1],
    "height in cells": lambda picture: picture.size[0],
    "width": lambda picture: picture.size[1],
    "height": lambda picture: picture.size[0],
}


class Omission(Enum):
    """The reason why a clause is left out of a translation."""

    SIZE = auto()
    """It is about the size of a patch, which mostly told whole things from their parts."""
    UNKNOWN = auto()


type Clause = Formula | Omission


class ThingsInView(NamedTuple):
    """Some things that a condition looks at."""

    view: View
    aspect: Aspect = Aspect.IS
    edge: Formula | None = None
    """What shows that the edge is met, where the older law looked further than this view."""


class Scope(NamedTuple):
    """Translates the conditions of one law, given its subject and its direction.

    A method raises a `ValueError` if today's language cannot ask that.
    """

    older: OlderThings
    subject: Subject
    aim: Aim
    """What makes a way forwards."""
    way: Way | None
    """What "so" stands for."""
    jumps_to_click: bool = False
    is_move: bool = False
    """Whether the law is tried while things set out, and not after they have moved."""

    def _own(self, holds: Callable[[Sprite], bool]) -> Formula:
        return seen(View.SELF, Attribute.KIND, kinds(filter(holds, self.subject.sprites)))

    def _has_several_colours(self, in_view: ThingsInView) -> bool:
        looks = self.subject.sprites
        return in_view.view == View.SELF and any(len(s.picture.colours) > 1 for s in looks)

    def _beyond(self, in_view: ThingsInView, cell: Cell) -> Cell:
        """Return the colour to look for in place of `cell`.

        A patch that stands for a larger figure has that figure's other colours around it. So they
        are sought in another such figure, by the patch's own colour.
        """
        noun = self.subject.noun
        if (
            in_view.view > View.HERE
            and noun.portrait
            and cell in noun.colours in self.older.scenery
        ):
            return parts_of(noun.portrait.picture)[0].picture.colours[0]
        return cell

    def has(self, in_view: ThingsInView, cells: Sequence[Cell | None]) -> Formula:
        """Make the formula that one of some cells is in view."""
        if self._has_several_colours(in_view):
            return self._own(lambda sprite: bool({*cells} & {*sprite.picture.colours}))
        inside = [self._beyond(in_view, cell) for cell in cells if cell is not None]
        edge = seen(in_view.view, Attribute.LAYER, EDGE_LAYER) if EDGE in cells else []
        if EDGE in cells and in_view.edge:
            edge = in_view.edge
        found = self.older.coloured(in_view.view, inside, in_view.aspect)
        # One colour of a sprite was a thing too, and which one has been picked is not known.
        if in_view.view in (View.CLICKED, View.ANYWHERE):
            found = any_of([found, self.older.marked(in_view.view, inside, in_view.aspect)])
        elif in_view.view == View.PICKED:
            found = all_of([found, denied(self.older.marked(in_view.view, inside, in_view.aspect))])
        return any_of([found, edge])

    def within(self, in_view: ThingsInView, cells: Sequence[Cell | None]) -> Formula:
        """Make the formula that nothing but some cells is in view."""
        if self._has_several_colours(in_view):
            return self._own(lambda sprite: {*cells} >= {*sprite.picture.colours})
        if not cells:
            return denied(seen(in_view.view, Attribute.ANY, 0, in_view.aspect))
        is_one_cell = self.older.floor is not None and in_view.view not in (
            View.AROUND,
            View.ANYWHERE,
        )
        if in_view.view in _ALONE or (in_view.view == View.HERE and len(cells) == 1):
            return self.has(in_view, cells)
        others = [cell for cell in (*self.older.words.universe, EDGE) if cell not in cells]
        if is_one_cell and len(cells) == 1:
            sprite = seen(in_view.view, Attribute.LAYER, SPRITE_LAYER, in_view.aspect)
            is_ground = not self.older.is_sprite([c for c in cells if c is not None])
            return all_of([self.has(in_view, cells), denied(sprite) if is_ground else TRUE])
        return denied(self.has(in_view, others))

    def just(self, in_view: ThingsInView, cells: Sequence[Cell | None]) -> Formula:
        """Make the formula that each of some cells is in view, and no other."""
        if cells and (in_view.aspect == Aspect.CAME_ANY_WAY or in_view.view in _ALONE[1:]):
            return self.has(in_view, cells)
        return all_of([self.within(in_view, cells), *(self.has(in_view, [cell]) for cell in cells)])

    def shows(self, cell: Cell) -> Formula:
        """Make the formula that a cell shows in the subject's place: its own, or a sprite's."""
        if self.subject.layer == BOARD_LAYER or not self.subject.noun.colours:
            raise ValueError("its subject has no colours")
        if cell in self.subject.noun.colours:
            return self.has(ThingsInView(View.SELF), [cell])
        return self.older.coloured(View.HERE, [cell])

    def having(self, in_view: ThingsInView, traits: Sequence[Trait]) -> Formula:
        """Make the formula that a cell in view has one of some numbers in a channel."""
        return any_of(
            seen(in_view.view, Attribute.CHANNEL + k, n, in_view.aspect) for k, n in traits
        )

    def _step(self) -> int:
        """The length of a step in pixels, on a board whose size is known."""
        is_unscaled = self.older.stride in (Length(0), Length(1)) and not self.older.pitch
        if is_unscaled or not self.older.words.world.gauges:
            raise ValueError("it is not known how large the board and its steps are")
        return self.older.pixels(self.older.stride)

    def _size(self) -> tuple[int, int]:
        """The subject's height and width, as its picture has them."""
        if not (look := self.subject.noun.portrait or next(iter(self.subject.sprites), None)):
            raise ValueError("its subject has no picture")
        return self.older.picture(look).size

    def _in_cells(self, pixels: int) -> int:
        cell = self.older.pixels(Length(1))
        return (2 * abs(pixels) + cell) // (2 * cell) * (1 if pixels > 0 else -1)

    def offset(self, axis: Attribute, view: View, comparison: OlderComparison) -> Formula:
        """Translate a comparison with the offset from the subject's centre to another thing's.

        That thing is taken to be one step wide.
        """
        step, theirs = self._step(), Axis(view, axis)

        def holds(corner: int, centre: int) -> bool:
            return comparison.holds(self._in_cells(corner + step // 2 - centre))

        if self.subject.layer == BOARD_LAYER:
            return theirs.among(n for n in range(ARC_SIDE) if holds(n, ARC_SIDE // 2))
        if comparison.relation == "is":
            raise ValueError("two sizes that are only guessed cannot give an exact offset")
        half = self._size()[axis == Attribute.COLUMN] // 2
        return related(theirs, Axis(View.SELF, axis), lambda n, own: holds(n, own + half), step)

    def distance(self, view: View, comparison: OlderComparison) -> Formula:
        """Translate a comparison with the distance from the board's centre, down plus across."""
        if self.subject.layer != BOARD_LAYER:
            raise ValueError("it would take a law for each place")
        step = self._step()

        def holds(*corner: int) -> bool:
            far = sum(abs(number + step // 2 - ARC_SIDE // 2) for number in corner)
            return comparison.holds(self._in_cells(far))

        return related(Axis(view, Attribute.ROW), Axis(view, Attribute.COLUMN), holds, step)

    def along(self, way: Way, is_crossed: bool) -> ThingsInView:
        """Return the view of what a displacement would meet, or cross."""
        if way.aim.formula not in (self.aim.formula, self.aim.opposite):
            raise ValueError("it looks another way than the law does")
        views, steps = (View.AHEAD, View.TWO_AHEAD)[: 2 - is_crossed], way.steps(self.older.stride)
        is_behind = way.aim.formula != self.aim.formula
        if steps <= len(views):
            return ThingsInView(View(views[steps - 1] + is_behind))
        # Of a longer way, only the first step and the edge can be seen.
        edge = near_the_edge(self._size(), steps * self._step(), is_behind)
        return ThingsInView(View(View.AHEAD + is_behind), Aspect.IS, edge)

    def reaching(self, way: Way) -> ThingsInView:
        """Return the view of what lies in line with the subject, as far as a length in pixels."""
        if way.length and way.length.units == self.older.pixels(self.older.stride):
            way = Way(way.aim)
        return self.along(way, True)

    def looks_like(self, view: View, sprite: Sprite) -> Formula:
        """Make the formula that a thing has a picture.

        If the law has no direction, the subject must also be turned as the picture is.
        """
        is_turned = view == View.SELF and self.aim == AIMLESS and self.subject.sprites
        turn = turned_like(sprite.picture) if is_turned else TRUE
        is_detail = view == View.SELF and not sprite.in_cells
        size = sized_like(sprite.picture) if is_detail else TRUE
        return all_of([seen(view, Attribute.KIND, kinds([sprite])), turn, size])

    def stepped_on(self, cell: Cell) -> Formula:
        """Make the formula that a cell showed, before the step, where the subject's centre is now.

        If the subject has not moved, that is its own centre.
        """
        trodden = self.has(ThingsInView(View.HERE, Aspect.WAS), [cell])
        if not self._has_several_colours(ThingsInView(View.SELF)):
            return trodden
        turns = {
            sprite._replace(picture=turn): turn.marks[turn.size[0] // 2, turn.size[1] // 2]
            for sprite in self.subject.sprites
            for turn in symmetries(sprite.picture)[:4]
        }
        own = any_of(
            self.looks_like(View.SELF, look)
            for look, mark in turns.items()
            if mark >= 0 and look.picture.colours[mark] == cell
        )
        moved = seen(View.SELF, Attribute.ANY, 0, Aspect.CAME_ANY_WAY)
        return any_of([all_of([moved, trodden]), all_of([denied(moved), own])])

    def sized(self, name: str, comparison: OlderComparison) -> Clause:
        """Translate a comparison with the subject's size, as far as its pictures can tell that."""
        size, looks, portrait = SIZES[name], self.subject.sprites, self.subject.noun.portrait
        is_measured = name.endswith("cells") or not self.older.has_large_cells
        pictures = looks or filter(None, [portrait])
        if not (is_measured and all(each.in_cells for each in pictures)):
            return Omission.SIZE
        if looks:
            meant = (colour_of(sprite.picture, self.subject.part) for sprite in looks)
            passing = [
                s for s, own in zip(looks, meant, strict=True) if comparison.holds(size(own))
            ]
            return TRUE if len(passing) == len(looks) else self._own(passing.__contains__)
        is_exact = comparison.relation == "is" and not self.older.has_large_cells
        if portrait and is_exact and comparison.holds(size(portrait.picture)):
            return seen(View.SELF, Attribute.SHAPE, shape_of(portrait.picture))
        return Omission.SIZE

    def _near(self, comparison: OlderComparison) -> tuple[View, View]:
        """The views that stand for anything that is less than two steps away."""
        steps, in_cells = self.older.stride
        if comparison.relation != "is below" or not in_cells or comparison.number > 2 * steps:
            raise ValueError("it looks too far")
        return View.HERE, View.AROUND

    def near_player(self, comparison: OlderComparison) -> Formula:
        return any_of([self.is_player(), *map(self.older.players, self._near(comparison))])

    def near_click(self, comparison: OlderComparison) -> Formula:
        views = View.SELF, *self._near(comparison)
        return any_of(seen(view, Attribute.ANY, 0, Aspect.CLICKED) for view in views)

    def of_player[T](self, found: T) -> T:
        """Return `found` if the law's subject is the player, and else raise a `ValueError`."""
        if not self.subject.is_player:
            raise ValueError("it speaks of another thing's surroundings")
        return found

    def player_meets(self, way: Way, cells: Sequence[Cell | None]) -> Formula:
        """Translate "the player meets one of these cells", in a law about another thing.

        Today's law can only tell that from whether the player moves.
        """
        walkable = self.older.walkable
        is_its_move = way.aim == ARROW and way.steps(self.older.stride) == 1
        if self.subject.is_player or not (is_its_move and walkable):
            raise ValueError("the player's move does not tell what it meets")
        aspect = Aspect.GOING_ANY_WAY if self.is_move else Aspect.CAME_ANY_WAY
        moves = self.older.players(View.ANYWHERE, aspect)
        if walkable.isdisjoint(cells):
            return denied(moves)
        if not walkable <= {*cells}:
            raise ValueError("the player also moves over other colours")
        return moves

    def ahead(self) -> ThingsInView:
        """Return the view of the cell that the player faces."""
        if self.subject.noun.role == "cell ahead":
            return ThingsInView(View.SELF)
        return self.of_player(self.along(Way(self.aim if not self.older.faces else FACING), False))

    def around(self) -> ThingsInView:
        """Return the view of what lies just outside a thing, in a world whose cells are pixels."""
        if self.older.floor is None:
            raise ValueError("it looks less far than a step")
        return ThingsInView(View.AROUND)

    def underfoot(self) -> ThingsInView:
        return self.of_player(ThingsInView(View.HERE, Aspect.WAS))

    def so(self) -> Way:
        if self.way is None:
            raise ValueError("its effect names no displacement")
        return self.way

    def landing(self) -> ThingsInView:
        """Return the view of what a jump to the click lands on."""
        if not self.jumps_to_click:
            raise ValueError("its effect is no jump to the click")
        return ThingsInView(View.CLICKED)

    def flies_over(self, cells: Sequence[Cell | None]) -> Formula:
        """Translate "a jump to the click crosses one of these cells", by its two ends alone."""
        views_crossed = self.landing(), ThingsInView(View.AROUND), ThingsInView(View.CORNERS_AHEAD)
        return any_of(self.has(in_view, cells) for in_view in views_crossed)

    def is_player(self) -> Formula:
        if self.subject.layer != SPRITE_LAYER:
            return []
        return TRUE if self.subject.is_player else self.older.players(View.SELF)
