"""The things that an older law speaks of, as sprites and as patches of the backdrop."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from ..boards.catalogue import LARGEST_THING, Catalogue
from ..cells import Cell
from ..grids import LONGEST_SIDE
from ..language.contents import Sprite
from ..language.pictures import Look, Picture, kind_of, shape_of
from ..language.words import BACKDROP_LAYER, BOARD_LAYER, MINE, Aspect, Attribute, Fact, View
from ..reading.parsing import SPRITE_LAYER
from ..text import parsing as p
from .formulas import TRUE, Formula, all_of, any_of, denied, fact, seen
from .layers import Layers
from .nouns import OlderNouns, Place
from .pixels import area_of, parts_of


class Length(NamedTuple):
    """A length in cells or in pixels. A length of 0 stands for a thing's own size."""

    units: int
    in_cells: bool = True


class Noun(NamedTuple):
    """The subject of an older law, as it was written. Its `portrait` is any picture it names."""

    role: str = "anything"
    colours: frozenset[Cell] = frozenset()
    portrait: Sprite | None = None
    is_exact: bool = False
    """Whether it must look just like its portrait."""


class Subject(NamedTuple):
    """The things of one layer that a noun stands for."""

    noun: Noun
    layer: int
    formula: Formula = TRUE
    sprites: tuple[Sprite, ...] = ()
    """How they are known to look, if they are sprites."""
    is_player: bool = False
    part: Cell | None = None
    """The one colour of those sprites that is meant, if the noun stands for a part of them."""
    corner: Place = (0, 0)
    """Where it lies in the noun's picture, if it is a patch that stands for a larger figure."""


def kinds(sprites: Iterable[Sprite]) -> frozenset[Picture]:
    return frozenset(kind_of(sprite.picture) for sprite in sprites)


@lru_cache(maxsize=4096)
def turn_of(picture: Picture) -> int:
    """How many quarter turns a picture is from its kind's own, or -1 if it is too symmetric."""
    catalogue = Catalogue(0, False)
    return int(catalogue.rows["turn"][catalogue.number(Look(SPRITE_LAYER, picture))])


def turned_like(picture: Picture) -> Formula:
    """Make the formula that the subject is turned as a picture is.

    If the picture's turns differ, this also makes forwards up.
    """
    if (turn := turn_of(picture)) < 0:
        return TRUE
    return all_of([fact(Fact.WAY, 0), seen(View.SELF, Attribute.FACING, turn)])


def sized_like(picture: Picture) -> Formula:
    """Make the formula that the subject has a picture's shape in pixels, and is not enlarged."""
    if (area := area_of(picture)) > LARGEST_THING:
        return TRUE
    if area > 1:
        return seen(View.SELF, Attribute.SHAPE, shape_of(picture))
    return denied(seen(View.SELF, Attribute.SHAPE, MINE))  # A single pixel has no shape.


def patch_like(view: View, picture: Picture) -> Formula:
    """Make the formula that a patch in view has a picture's colour, shape and size."""
    is_shaped = 1 < area_of(picture) <= LARGEST_THING
    shape = seen(view, Attribute.SHAPE, shape_of(picture)) if is_shaped else TRUE
    if isinstance(cell := picture.colours[0], tuple):  # Cells with channels have no one colour.
        return seen(view, Attribute.KIND, frozenset([kind_of(picture)]))
    return all_of([seen(view, Attribute.COLOUR, cell), shape])


def a_noun(words: OlderNouns) -> p.Parser[Noun]:
    """Reads a subject."""

    def like(portrait: Sprite, is_exact: bool = False) -> Noun:
        return Noun("anything", frozenset(portrait.picture.colours), portrait, is_exact)

    roles = "board", "step", "player", "cell ahead", "clicked cell", "clicked thing"
    plain = p.either(
        p.phrase(
            "anything {}", lambda c: Noun(colours=frozenset(c)), p.listed(words.a_cell, "and")
        ),
        p.phrase("any {}", lambda cell: Noun(colours=frozenset([cell])), words.a_cell),
        *(p.word(role, Noun(role)) for role in ("anything", *roles)),
    )
    example = p.optional(p.phrase("(such as {})", p.same, words.a_picture), None)
    return p.either(
        p.phrase("{}", lambda portrait: like(portrait, True), words.a_picture),
        p.phrase("anything coloured like {}", like, words.a_picture),
        p.phrase("{} {}", lambda noun, found: noun._replace(portrait=found), plain, example),
    )


@dataclass
class OlderThings:
    """What an older theory as a whole tells of its things."""

    words: OlderNouns
    floor: Cell | None = None
    stride: Length = field(default=Length(0))
    """That of its best-supported move."""
    pitch: int = 0
    """The side of a cell, if its step is given both in cells and in pixels."""
    movers: list[Noun] = field(default_factory=list)
    portraits: list[Sprite] = field(default_factory=list)
    """Those of all its laws, and the looks of a player that faces some way."""
    player: frozenset[frozenset[Cell]] = frozenset()
    """The sets of colours that the player may have."""
    layers: Layers | None = None
    faces: bool = False
    """Whether the player has a look for each way."""
    scenery: set[frozenset[Cell]] = field(default_factory=set)
    """The colours of each figure that is only ever drawn over or beside, and so needs no sprite."""
    made: list[Sprite] = field(default_factory=list)
    """The looks that its laws give to sprites."""
    rewrites: list[tuple[Sprite, Sprite]] = field(default_factory=list)
    """The pictures that its laws draw over, each with what they draw."""
    marks: list[Sprite] = field(default_factory=list)
    """The pictures that its laws draw at the click."""
    keys: set[int] = field(default_factory=set)
    """The actions that its laws name."""
    changing_colour: Cell | None = None
    """The main colour of what changes most often."""
    walkable: set[Cell] = field(default_factory=set)
    """The colours over which the player's best-supported move leads, if it names them."""

    @property
    def has_large_cells(self) -> bool:
        """Whether a cell is several pixels wide, as it is if some thing fills no whole cells."""
        return not all(sprite.in_cells for sprite in self.portraits)

    def pixels(self, length: Length) -> int:
        """Convert a length to pixels."""
        if not (length.in_cells and length.units and self.has_large_cells):
            return length.units
        if not self.pitch:
            raise ValueError("the size of a cell is not known")
        if abs(length.units) * self.pitch > LONGEST_SIDE:
            raise ValueError("it is longer than any board")
        return length.units * self.pitch

    def has_size(self, sprite: Sprite) -> bool:
        """Whether it is known how many pixels a picture covers."""
        return bool(self.pitch) or not (sprite.in_cells and self.has_large_cells)

    @property
    def ground(self) -> Cell | None:
        """The floor, or else the colour of the largest patch in any law, if that is scenery."""
        plain = (s.picture for s in self.portraits if len(s.picture.colours) == 1)
        largest = max(plain, key=area_of, default=None)
        if self.floor is None and largest and area_of(largest) > LARGEST_THING:
            return largest.colours[0]
        return self.floor

    def picture(self, sprite: Sprite) -> Picture:
        """Return a sprite's picture in pixels."""
        side = max(sprite.picture.size)
        return sprite.picture.enlarged(self.pixels(Length(side, sprite.in_cells)) // side)

    @property
    def sprites(self) -> tuple[Sprite, ...]:
        """Every look that a sprite is known to have."""
        shown = (s for s in self.portraits if self.is_sprite(s.picture.colours))
        return (*dict.fromkeys([*shown, *self.made]),)

    def marked(self, view: View, cells: Collection[Cell], aspect: Aspect) -> Formula:
        """Make the formula that a sprite in view has several colours, one of them among these."""
        multicoloured = (s for s in self.sprites if len(s.picture.colours) > 1)
        having = (s for s in multicoloured if {*cells} & {*s.picture.colours})
        return seen(view, Attribute.KIND, kinds(having), aspect)

    def coloured(self, view: View, cells: Collection[Cell], aspect: Aspect = Aspect.IS) -> Formula:
        """Make the formula that a thing in view has one of some cells as its main colour."""
        ordered: Any = [*cells]
        ordered.sort()
        if self.words.world.channels:
            if len(cells) > 1 and {*cells} == frozenset().union(
                *self.possible_colours(frozenset(ordered[:1]))
            ):
                return seen(view, Attribute.CHANNEL, ordered[0][0], aspect)
            return seen(view, Attribute.KIND, frozenset(map(Picture.dot, cells)), aspect)
        return any_of(seen(view, Attribute.COLOUR, cell, aspect) for cell in ordered)

    def possible_colours(self, colours: frozenset[Cell]) -> frozenset[frozenset[Cell]]:
        """Return the sets of colours that a thing may have.

        A first channel that is not the floor's says what a cell holds, and the others its state.
        """
        cells: Any = self.words.cells
        own: Any = min(colours)
        floor: Any = self.floor
        if not self.words.world.channels or len(colours) > 1 or (floor and floor[0] == own[0]):
            return frozenset([colours])
        return frozenset(frozenset([cell]) for cell in cells if cell[0] == own[0])

    @cached_property
    def _moving(self) -> set[frozenset[Cell]]:
        shown = (frozenset(n.portrait.picture.colours) for n in self.movers if n.portrait)
        return {*self.player, *shown, *(noun.colours for noun in self.movers)}

    def moves(self, colours: frozenset[Cell]) -> bool:
        """Whether a law moves things of some colours."""
        return colours in self._moving

    def is_sprite(self, colours: Collection[Cell]) -> bool:
        """Whether a thing of these colours is a sprite. A patch has one colour, and never moves."""
        own = frozenset(colours)
        return (len(own) > 1 and own not in self.scenery) or own in self._moving

    def looks(self, colourings: Collection[frozenset[Cell]]) -> tuple[Sprite, ...]:
        """The known looks that have one of some sets of colours."""
        found = (
            s for s in (*self.portraits, *self.made) if frozenset(s.picture.colours) in colourings
        )
        return (*dict.fromkeys(found),)

    def players(self, view: View, aspect: Aspect = Aspect.IS) -> Formula:
        """Make the formula that the player is in a view."""
        if not self.player:
            raise ValueError("the theory has no player")
        if looks := self.looks(self.player):
            return seen(view, Attribute.KIND, kinds(looks), aspect)
        return self.coloured(view, frozenset().union(*self.player), aspect)

    def as_sprites(self, noun: Noun, looks: Iterable[Sprite] = ()) -> Subject:
        """A noun's things as sprites, which have some looks if the noun gives no colours."""
        colourings = self.player if noun.role == "player" else [noun.colours]
        if noun.is_exact and noun.portrait:
            looks = (noun.portrait,)
        looks = (*looks,) or self.looks(colourings)
        if noun.is_exact or any(len(sprite.picture.colours) > 1 for sprite in looks):
            formula = seen(View.SELF, Attribute.KIND, kinds(looks))
        elif colours := {c for s in looks for c in s.picture.colours}.union(*colourings):
            has_several_colours = self.marked(View.SELF, colours, Aspect.IS)
            formula = all_of([self.coloured(View.SELF, colours), denied(has_several_colours)])
        else:
            formula = TRUE
        own = {frozenset(sprite.picture.colours) for sprite in looks} or {*colourings}
        return Subject(noun, SPRITE_LAYER, formula, looks, bool(own) and own <= self.player)

    def containing_sprites(self, noun: Noun) -> list[Subject]:
        """The sprites of which a noun's picture is one colour, and whose box it fills."""
        if not noun.portrait or len((own := noun.portrait.picture).colours) > 1:
            return []
        looks = [
            sprite
            for sprite in self.sprites
            if len(sprite.picture.colours) > 1
            and sprite.picture.size == own.size
            and any(part.picture == own for part in parts_of(sprite.picture))
        ]
        if not looks:
            return []
        formula = seen(View.SELF, Attribute.KIND, kinds(looks))
        return [Subject(noun, SPRITE_LAYER, formula, (*looks,), part=min(own.colours))]

    def _names_sprites(self, noun: Noun) -> bool:
        """Whether a noun has a sprite's colours, or a figure that a law makes of a sprite."""
        shown = noun.portrait
        is_made = shown is not None and shown in self.made and -1 in shown.picture.marks
        return bool(noun.colours) and (is_made or self.is_sprite(noun.colours))

    def subjects(self, noun: Noun) -> list[Subject]:
        """Return the things that a noun stands for, layer by layer."""
        if noun.role in ("board", "step", "clicked cell"):
            return [Subject(noun, BOARD_LAYER)]
        if noun.role == "cell ahead":
            faces = seen(View.BEHIND, Attribute.FACING, 0) if self.faces else []
            return [Subject(noun, BACKDROP_LAYER, faces or self.players(View.BEHIND))]
        if noun.role == "player" or self._names_sprites(noun):
            found = [self.as_sprites(noun)]
        elif noun.portrait and noun.colours in self.scenery:
            main, corner = parts_of(self.picture(noun.portrait))[0]
            found = [Subject(noun, BACKDROP_LAYER, patch_like(View.SELF, main), corner=corner)]
        elif noun.colours:
            formula = self.coloured(View.SELF, noun.colours)
            if noun.is_exact and noun.portrait:
                formula = seen(View.SELF, Attribute.KIND, kinds([noun.portrait]))
                if not noun.portrait.in_cells:
                    formula = all_of([formula, sized_like(noun.portrait.picture)])
            found = [Subject(noun, BACKDROP_LAYER, formula), *self.containing_sprites(noun)]
        else:
            found = [Subject(noun, BACKDROP_LAYER)]
            if self.sprites:
                found.append(Subject(noun, SPRITE_LAYER, TRUE, self.sprites))
            if noun.portrait and self.is_sprite(noun.portrait.picture.colours):
                found = found[1:]
            elif noun.portrait:
                found = [found[0], *self.containing_sprites(noun)]
        if noun.role != "clicked thing":
            return found
        clicked = seen(View.SELF, Attribute.ANY, 0, Aspect.CLICKED)
        return [each._replace(formula=all_of([each.formula, clicked])) for each in found]
