"""An older law's effect, in today's verbs, sources and sites."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ...cells import Cell
from ..language.contents import Sprite
from ..language.laws import Effect
from ..language.pictures import Look, Picture
from ..language.words import (
    BACKDROP_LAYER,
    BOARD_LAYER,
    Aspect,
    Attribute,
    Fact,
    Site,
    Source,
    Verb,
    View,
)
from ..reading.parsing import SPRITE_LAYER
from ..text import parsing as p
from ..text.effects import AN_AMOUNT
from ..text.nouns import A_NUMBER
from .formulas import TRUE, Formula, fact, seen
from .glossary import A_PLACE, Place, Trait
from .subjects import Cast, Subject, kinds, turn_of
from .ways import A_LENGTH, A_WAY, AN_OFFSET, ARROW, Aim, Offset, Way

_SYMMETRIES = (
    *("unturned", "turned left", "turned by half", "turned right"),
    *("flipped across", "transposed", "flipped down", "transposed the other way"),
)
"""In the order of `SYMMETRIES`."""
_SOURCES = {
    "the held value": View.HELD,
    "the main colour of the clicked thing": View.CLICKED,
    "the main colour of the selection": View.PICKED,
}

type Spot = tuple[Site, tuple[int, int]]


class Deed(NamedTuple):
    """What an older effect comes to for one subject."""

    cases: Sequence[tuple[Effect, Formula]]
    """Today's effects, each with what it adds to the law's conditions."""
    way: Way | None = None
    sprites: Sequence[Sprite] = ()
    """The new looks that it gives to sprites."""


class Doer(NamedTuple):
    """Builds the deeds of one subject. Each method refuses what has no counterpart for it."""

    cast: Cast
    subject: Subject

    def _does(self, *effect: Any, formula: Formula = TRUE, way: Way | None = None) -> Deed:
        verb, *rest = effect
        return Deed([(Effect(verb, self.subject.layer, *rest), formula)], way)

    def _needs(self, *layers: int) -> None:
        if self.subject.layer not in layers:
            raise ValueError("such a subject cannot do this")

    def ends(self, verb: Verb, argument: Any = None) -> Deed:
        return self._does(verb, Source.OWN, argument)

    def moves(self, way: Way) -> Deed:
        self._needs(SPRITE_LAYER)
        if (steps := way.steps(self.cast.stride)) > 1:
            return self._does(Verb.BECOME, Source.OWN, None, Site.FORWARDS, (steps, 0), way=way)
        return self._does(Verb.MOVE, way=way)

    def follows(self, view: View, aspect: Aspect, length: Any = None) -> Deed:
        """It moves the way in which the player lies, or goes."""
        return self.moves(Way(Aim(self.cast.players(view, aspect)), length))

    def jumps(self, site: Site, offset: Place = (0, 0), landmark: Cell | None = None) -> Deed:
        self._needs(SPRITE_LAYER)
        return self._does(Verb.BECOME, Source.OWN, None, site, offset, landmark)

    def leaps(self, offset: Offset) -> Deed:
        """It moves by an offset that is along no axis."""
        count, in_cells = self.cast.stride
        if not offset.in_cells:
            return self.jumps(Site.CORNER, offset[:2])
        if not (in_cells and count) or offset.rows % count or offset.columns % count:
            raise ValueError("its length is no whole number of steps")
        deed = self.jumps(Site.FORWARDS, (-offset.rows // count, -offset.columns // count))
        return deed._replace(cases=[(deed.cases[0][0], fact(Fact.WAY, 0))])

    def vanishes(self) -> Deed:
        if self.subject.layer == SPRITE_LAYER:
            return self._does(Verb.BECOME, Source.NOTHING)
        if self.cast.floor is not None:
            return self.turns(self.cast.floor)
        self._needs(BACKDROP_LAYER)
        return self._does(Verb.PUT, Source.TINTED_LIKE, View.AROUND)

    def turns(self, cell: Cell) -> Deed:
        if self.subject.layer == SPRITE_LAYER:
            return self.recolours(
                [(c, cell) for s in self.subject.sprites for c in s.picture.colours]
            )
        self._needs(BACKDROP_LAYER)
        return self._does(Verb.PUT, Source.TINTED, (BACKDROP_LAYER, cell))

    def turns_like(self, view: View) -> Deed:
        self._needs(BACKDROP_LAYER)
        return self._does(Verb.PUT, Source.TINTED_LIKE, view)

    def recolours(self, pairs: Sequence[tuple[Cell, Cell]]) -> Deed:
        change, cases, looks = dict(pairs), [], []
        if self.subject.layer != SPRITE_LAYER:
            for old, new in change.items():
                cases.append((self.turns(new).cases[0][0], self.cast.coloured(View.SELF, [old])))
            return Deed(cases)
        for sprite in self._closed(lambda picture: picture.recoloured(lambda c: change.get(c, c))):
            old = sprite.picture
            new = old.recoloured(lambda cell: change.get(cell, cell))
            changed = [cell for cell in old.colours if change.get(cell, cell) != cell]
            if len(changed) == 1 and isinstance(changed[0], int):
                effect = Effect(
                    Verb.BECOME, SPRITE_LAYER, Source.SET, (changed[0], change[changed[0]])
                )
            else:
                effect = Effect(Verb.BECOME, SPRITE_LAYER, Source.REDRAWN, ((old, new),))
            if changed:
                cases.append((effect, seen(View.SELF, Attribute.KIND, kinds([sprite]))))
                looks += sprite, sprite._replace(picture=new)
        return Deed(cases, None, looks)

    def _closed(self, change: Callable[[Picture], Picture]) -> list[Sprite]:
        """The subject's looks, and all that a change makes of them when it is made again."""
        looks = [*self.subject.sprites]
        for sprite in looks:
            if (new := sprite._replace(picture=change(sprite.picture))) not in looks:
                looks.append(new)
        return looks

    def rechannels(self, old: Trait, new: Trait) -> Deed:
        self._needs(BACKDROP_LAYER, SPRITE_LAYER)
        verb, (channel, number) = Verb.BECOME if self.subject.layer else Verb.PUT, old
        if new[0] != channel or not self.cast.words.world.channels:
            raise ValueError("it names no one channel")
        return self._does(
            verb, Source.SET, new, formula=seen(View.SELF, Attribute.CHANNEL + channel, number)
        )

    def goes(self, old: tuple[Trait, ...], new: tuple[Trait, ...], given: int | None) -> Deed:
        pairs = [(a, b) for a in old for b in new if a[0] == b[0] and given in (None, a[0])]
        if len(pairs) != 1:
            raise ValueError("it names no one channel")
        return self.rechannels(*pairs[0])

    def _as_sprite(self, effect: Effect, *looks: Sprite, way: Way | None = None) -> Deed:
        self._needs(SPRITE_LAYER)
        return Deed([(effect, TRUE)], way, looks)

    def rotates(self, quarters: int) -> Deed:
        return self._as_sprite(Effect(Verb.BECOME, SPRITE_LAYER, Source.TURNED, quarters + 1))

    def faces(self, up: Sprite) -> Deed:
        if (turn := turn_of(up.picture)) < 0:
            raise ValueError("its picture has no front")
        effect = Effect(Verb.BECOME, SPRITE_LAYER, Source.FACING, turn)
        return self._as_sprite(effect, up, way=Way(ARROW))

    def flips(self, symmetry: int, spot: Spot) -> Deed:
        if symmetry < 4:
            return self._as_sprite(
                Effect(Verb.BECOME, SPRITE_LAYER, Source.TURNED, symmetry, *spot)
            )
        pictures = [s.picture for s in self._closed(lambda picture: picture.turned(symmetry))]
        if not pictures:
            raise ValueError("its subject has no picture")
        table = tuple((picture, picture.turned(symmetry)) for picture in pictures)
        return self._as_sprite(Effect(Verb.BECOME, SPRITE_LAYER, Source.REDRAWN, table, *spot))

    def swaps(self, table: Sequence[tuple[Sprite, Sprite]]) -> Deed:
        pairs = tuple((old.picture, new.picture) for old, new in table)
        effect = Effect(Verb.BECOME, SPRITE_LAYER, Source.REDRAWN, pairs)
        return self._as_sprite(effect, *(sprite for pair in table for sprite in pair))

    def becomes(self, sprite: Sprite, spot: Spot) -> Deed:
        look = Look(SPRITE_LAYER, self._in_pixels(sprite))
        return self._as_sprite(Effect(Verb.BECOME, SPRITE_LAYER, Source.GIVEN, look, *spot), sprite)

    def _in_pixels(self, sprite: Sprite) -> Picture:
        if sprite.in_cells and self.cast.has_large_cells:
            raise ValueError("the size of a cell is not known")
        return sprite.picture

    def shifted(self, offset: Offset) -> Spot:
        """An offset from the subject's corner."""
        if offset.in_cells and any(offset[:2]) and self.cast.has_large_cells:
            raise ValueError("the size of a cell is not known")
        return Site.CORNER, offset[:2]

    def draws(self, sprite: Sprite, spot: Spot) -> Deed:
        (site, (y, x)), picture = spot, self._in_pixels(sprite)
        if self.subject.noun.role == "clicked cell":
            site, y, x = Site.CLICK, y + picture.size[0] // 2, x + picture.size[1] // 2
        elif self.subject.layer == BOARD_LAYER:
            site = Site.PLACE
        return self._does(Verb.PUT, Source.GIVEN, Look(BACKDROP_LAYER, picture), site, (y, x))

    def shrinks(self, offset: Offset, cell: Cell) -> Deed:
        """One of its sides is drawn in. A sprite can only go as a whole."""
        _, (y, x) = self.shifted(offset)
        if self.subject.layer == BACKDROP_LAYER:
            return self._does(Verb.PUT, Source.RIM, (BACKDROP_LAYER, cell), Site.CENTRE, (-y, -x))
        sizes = [sprite.picture.size for sprite in self.subject.sprites]
        if not sizes or any(abs(y) < height and abs(x) < width for height, width in sizes):
            raise ValueError("a part of the sprite is left")
        return self.vanishes()

    def trails(self, cell: Cell) -> Deed:
        self._needs(SPRITE_LAYER)
        came = Aim(seen(View.SELF, Attribute.ANY, 0, Aspect.CAME))
        effect = Verb.PUT, Source.TINTED, (BACKDROP_LAYER, cell), Site.FORWARDS, (-1, 0)
        return self._does(*effect, way=Way(came))

    def circles(self, rounds: Sequence[Sequence[Place]]) -> Deed:
        self._needs(BOARD_LAYER)
        table = sorted((ring[n], ring[n - 1]) for ring in rounds for n in range(len(ring)))
        return Deed([(Effect(Verb.PUT, BACKDROP_LAYER, Source.TINTED_FROM, (*table,)), TRUE)])


def an_effect(doer: Doer) -> p.Parser[Deed]:
    """Reads an effect."""
    words = doer.cast.words
    cell, picture, channel = words.a_cell, words.a_picture, words.a_channel
    spot = p.either(
        p.phrase(",? shifted {}", doer.shifted, AN_OFFSET),
        p.word(",? shifted to keep its centre", (Site.CENTRE, (0, 0))),
    )
    source = p.either(*(p.word(text, view) for text, view in _SOURCES.items()))
    pairs = p.listed(p.phrase("from {} to {}", p.together, cell, cell), "and")
    chase = p.choice(["the longer way first", "the longer way first,? or else down"])
    table: list[tuple[Any, ...]] = [
        ("moves {}", doer.moves, A_WAY),
        ("moves {}", doer.leaps, AN_OFFSET),
        ("moves along with the player", lambda: doer.follows(View.ANYWHERE, Aspect.GOING)),
        (
            "moves {} towards the player,? {}",
            lambda length, _: doer.follows(View.TOWARDS, Aspect.IS, length),
            A_LENGTH,
            chase,
        ),
        ("moves to the click", lambda: doer.jumps(Site.CLICK)),
        ("moves back to where it started", lambda: doer.jumps(Site.HOME)),
        ("moves to the pixel {}", lambda place: doer.jumps(Site.PLACE, place), A_PLACE),
        ("moves onto the nearest {} thing", lambda c: doer.jumps(Site.THING, (0, 0), c), cell),
        ("vanishes", doer.vanishes),
        ("turns {}", doer.turns, cell),
        ("turns {}", doer.turns_like, source),
        ("changes colour {}", doer.recolours, pairs),
        (
            "changes {} from {} to {}",
            lambda k, old, new: doer.rechannels((k, old), (k, new)),
            channel,
            A_NUMBER,
            A_NUMBER,
        ),
        (
            "goes from {} to {} {}",
            doer.goes,
            words.a_trait,
            words.a_trait,
            p.optional(p.phrase("in {}", p.same, channel), None),
        ),
        ("turns to its {}", doer.rotates, p.choice(["left", "back", "right"])),
        ("turns to face the arrow,? looking like {} when it faces up", doer.faces, picture),
        ("is {} {}", doer.flips, p.choice(_SYMMETRIES), spot),
        ("changes look by {}", doer.swaps, words.tables),
        ("becomes {} {}", doer.becomes, picture, spot),
        ("draws {} {}", doer.draws, picture, spot),
        ("shrinks {},? leaving {}", doer.shrinks, AN_OFFSET, cell),
        ("leaves a trail of {}", doer.trails, cell),
        ("passes the pictures round {}", doer.circles, words.circuits),
        ("earns {}", lambda amount: doer.ends(Verb.PAY, (amount, 0)), AN_AMOUNT),
        ("wins the level", lambda: doer.ends(Verb.WIN)),
        ("loses the level", lambda: doer.ends(Verb.LOSE)),
    ]
    return p.either(*(p.phrase(*row) for row in table))
