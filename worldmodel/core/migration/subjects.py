"""The things that an older law speaks of, as sprites and as patches of the backdrop."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from ...cells import Cell
from ..boards.catalogue import Catalogue
from ..language.contents import Sprite
from ..language.pictures import Look, Picture, kind_of
from ..language.words import BACKDROP_LAYER, BOARD_LAYER, Aspect, Attribute, View
from ..reading.parsing import SPRITE_LAYER
from ..text import parsing as p
from .formulas import TRUE, Formula, all_of, any_of, seen
from .glossary import Glossary
from .layers import Layers


class Length(NamedTuple):
    """So many cells or pixels. No units at all stand for a thing's own size."""

    units: int
    in_cells: bool = True


class Noun(NamedTuple):
    """An older subject, as it was written."""

    role: str = "anything"
    colours: frozenset[Cell] = frozenset()
    portrait: Sprite | None = None
    is_exact: bool = False
    """Whether it must look just like its portrait."""


class Subject(NamedTuple):
    """A noun's things in one layer."""

    noun: Noun
    layer: int
    formula: Formula = TRUE
    sprites: tuple[Sprite, ...] = ()
    """How they are known to look, if they are sprites."""
    is_player: bool = False


def kinds(sprites: Iterable[Sprite]) -> frozenset[Picture]:
    return frozenset(kind_of(sprite.picture) for sprite in sprites)


def turn_of(picture: Picture) -> int:
    """How many quarter turns a picture is from its kind's own, or -1 if it is too symmetric."""
    catalogue = Catalogue(0, False)
    return int(catalogue.rows["turn"][catalogue.number(Look(SPRITE_LAYER, picture))])


def a_noun(words: Glossary) -> p.Parser[Noun]:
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
class Cast:
    """What an older theory as a whole tells of its things."""

    words: Glossary
    floor: Cell | None = None
    stride: Length = field(default=Length(0))
    """That of its best-supported move."""
    movers: list[Noun] = field(default_factory=list)
    portraits: list[Sprite] = field(default_factory=list)
    """Those of all its laws, and the looks of a player that faces some way."""
    player: frozenset[frozenset[Cell]] = frozenset()
    """The sets of colours that the player may have."""
    layers: Layers | None = None
    faces: bool = False
    """Whether the player has a look for each way."""

    @property
    def has_large_cells(self) -> bool:
        """Whether a cell is several pixels wide, as it is if some thing fills no whole cells."""
        return not all(sprite.in_cells for sprite in self.portraits)

    def coloured(self, view: View, cells: Collection[Cell], aspect: Aspect = Aspect.IS) -> Formula:
        """Some thing in a view has one of some cells as its main one."""
        ordered: Any = [*cells]
        ordered.sort()
        if self.words.world.channels:
            if len(cells) > 1 and {*cells} == frozenset().union(
                *self.guises(frozenset(ordered[:1]))
            ):
                return seen(view, Attribute.CHANNEL, ordered[0][0], aspect)
            return seen(view, Attribute.KIND, frozenset(map(Picture.dot, cells)), aspect)
        return any_of(seen(view, Attribute.COLOUR, cell, aspect) for cell in ordered)

    def guises(self, colours: frozenset[Cell]) -> frozenset[frozenset[Cell]]:
        """The colours that a thing may have. A first channel that is not the floor's says what a
        cell holds, and the others how it is."""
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

    def is_sprite(self, colours: Collection[Cell]) -> bool:
        """A patch has one colour, and never moves."""
        return len(colours) > 1 or frozenset(colours) in self._moving

    def looks(self, colourings: Collection[frozenset[Cell]]) -> tuple[Sprite, ...]:
        """The portraits that have one of some sets of colours."""
        found = (s for s in self.portraits if frozenset(s.picture.colours) in colourings)
        return (*dict.fromkeys(found),)

    def players(self, view: View, aspect: Aspect = Aspect.IS) -> Formula:
        """The player is in a view."""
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
            formula = self.coloured(View.SELF, colours)
        else:
            formula = TRUE
        own = {frozenset(sprite.picture.colours) for sprite in looks} or {*colourings}
        return Subject(noun, SPRITE_LAYER, formula, looks, bool(own) and own <= self.player)

    def subjects(self, noun: Noun) -> list[Subject]:
        """A noun's things, layer by layer."""
        if noun.role in ("board", "step", "clicked cell"):
            return [Subject(noun, BOARD_LAYER)]
        if noun.role == "cell ahead":
            faces = seen(View.BEHIND, Attribute.FACING, 0) if self.faces else []
            return [Subject(noun, BACKDROP_LAYER, faces or self.players(View.BEHIND))]
        if noun.role == "player" or (noun.colours and self.is_sprite(noun.colours)):
            found = [self.as_sprites(noun)]
        elif noun.colours:
            formula = self.coloured(View.SELF, noun.colours)
            if noun.is_exact and noun.portrait:
                formula = seen(View.SELF, Attribute.KIND, kinds([noun.portrait]))
            found = [Subject(noun, BACKDROP_LAYER, formula)]
        else:
            looks = [s for s in self.portraits if self.is_sprite(s.picture.colours)]
            found = [Subject(noun, BACKDROP_LAYER)]
            if looks:
                found.append(Subject(noun, SPRITE_LAYER, TRUE, (*dict.fromkeys(looks),)))
            if noun.portrait:
                found = [found[self.is_sprite(noun.portrait.picture.colours)]]
        if noun.role != "clicked thing":
            return found
        clicked = seen(View.SELF, Attribute.ANY, 0, Aspect.CLICKED)
        return [each._replace(formula=all_of([each.formula, clicked])) for each in found]
