"""Translates an older law's effect into today's verbs, sources and sites."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ..cells import Cell
from ..language.contents import Sprite
from ..language.laws import Effect
from ..language.pictures import Look, Picture, symmetries
from ..language.words import (
    BACKDROP_LAYER,
    BOARD_LAYER,
    Aspect,
    Attribute,
    Fact,
    LookSource,
    Site,
    Verb,
    View,
)
from ..reading.parsing import SPRITE_LAYER
from .formulas import TRUE, Formula, fact, seen
from .nouns import Place, Trait
from .subjects import Length, OlderThings, Subject, kinds, turn_of
from .ways import ARROW, ARROW_WAYS, CAME, Aim, Offset, Way

type Spot = tuple[Site, tuple[int, int]]


class Case(NamedTuple):
    """One of today's effects, and what it adds to a law's conditions."""

    effect: Effect
    formula: Formula = TRUE
    sprites: Sequence[Sprite] = ()
    """The looks that it gives to sprites, or takes from them."""


class TranslatedEffect(NamedTuple):
    """The translation of an older effect, for one subject."""

    cases: Sequence[Case]
    way: Way | None = None
    is_whole: bool = True
    """False if it does only some of what the older effect did, or does it in more places."""
    is_blind: bool = False
    """Whether it draws without the older effect's own test of what it draws over."""
    is_anchored: bool = False
    """Whether it happens only to one look in one place."""


class EffectTranslator(NamedTuple):
    """Translates the effects of one subject, with a method for each older verb.

    A method raises a `ValueError` if today's language cannot say that of this subject.
    """

    older: OlderThings
    subject: Subject

    def _does(
        self, *effect: Any, formula: Formula = TRUE, way: Way | None = None
    ) -> TranslatedEffect:
        verb, *rest = effect
        return TranslatedEffect([Case(Effect(verb, self.subject.layer, *rest), formula)], way)

    def needs(self, *layers: int) -> None:
        """Raise a `ValueError` unless the subject is in one of these layers."""
        if self.subject.layer not in layers:
            raise ValueError("such a subject cannot do this")

    def ends(self, verb: Verb, argument: Any = None) -> TranslatedEffect:
        return self._does(verb, LookSource.OWN, argument)

    def moves(self, way: Way) -> TranslatedEffect:
        self.needs(SPRITE_LAYER)
        if (steps := way.steps(self.older.stride)) > 1:
            return self._does(Verb.BECOME, LookSource.OWN, None, Site.FORWARDS, (steps, 0), way=way)
        return self._does(Verb.MOVE, way=way)

    def follows(self, view: View, aspect: Aspect, length: Any = None) -> TranslatedEffect:
        """Translate a move towards the player, or in the direction in which the player goes."""
        return self.moves(Way(Aim(self.older.players(view, aspect)), length))

    def jumps(
        self, site: Site, offset: Place = (0, 0), landmark: Cell | None = None
    ) -> TranslatedEffect:
        self.needs(SPRITE_LAYER)
        return self._does(Verb.BECOME, LookSource.OWN, None, site, offset, landmark)

    def leaps(self, offset: Offset) -> TranslatedEffect:
        """Translate a move by an offset that is along neither axis."""
        count, in_cells = self.older.stride
        if not offset.in_cells:
            return self.jumps(Site.CORNER, offset[:2])
        if not (in_cells and count) or offset.rows % count or offset.columns % count:
            raise ValueError("its length is no whole number of steps")
        translated = self.jumps(Site.FORWARDS, (-offset.rows // count, -offset.columns // count))
        return translated._replace(cases=[Case(translated.cases[0].effect, fact(Fact.WAY, 0))])

    def vanishes(self) -> TranslatedEffect:
        if self.subject.layer == SPRITE_LAYER:
            return self._does(Verb.BECOME, LookSource.NOTHING)
        if self.older.floor is not None:
            return self.turns(self.older.floor)
        self.needs(BACKDROP_LAYER)
        return self._does(Verb.PUT, LookSource.TINTED_LIKE, View.AROUND)

    def turns(self, cell: Cell) -> TranslatedEffect:
        if self.subject.layer == SPRITE_LAYER:
            colours = (c for s in self.subject.sprites for c in s.picture.colours)
            return self.recolours([(c, cell) for c in colours])
        self.needs(BACKDROP_LAYER)
        return self._does(Verb.PUT, LookSource.TINTED, (BACKDROP_LAYER, cell))

    def turns_like(self, view: View) -> TranslatedEffect:
        self.needs(BACKDROP_LAYER)
        return self._does(Verb.PUT, LookSource.TINTED_LIKE, view)

    def recolours(self, pairs: Sequence[tuple[Cell, Cell]]) -> TranslatedEffect:
        part, cases = self.subject.part, list[Case]()
        change = {old: new for old, new in pairs if part in (None, old)}
        if self.subject.layer != SPRITE_LAYER:
            for old, new in change.items():
                cases.append(
                    Case(self.turns(new).cases[0].effect, self.older.coloured(View.SELF, [old]))
                )
            return TranslatedEffect(cases)
        for sprite in self._reachable_looks(
            lambda picture: picture.recoloured(lambda c: change.get(c, c))
        ):
            old = sprite.picture
            new = old.recoloured(lambda cell: change.get(cell, cell))
            changed = [cell for cell in old.colours if change.get(cell, cell) != cell]
            if len(changed) == 1 and isinstance(changed[0], int):
                effect = Effect(
                    Verb.BECOME, SPRITE_LAYER, LookSource.SET, (changed[0], change[changed[0]])
                )
            else:
                effect = Effect(Verb.BECOME, SPRITE_LAYER, LookSource.REDRAWN, ((old, new),))
            if changed:
                own = seen(View.SELF, Attribute.KIND, kinds([sprite]))
                cases.append(Case(effect, own, (sprite, sprite._replace(picture=new))))
        return TranslatedEffect(cases)

    def _reachable_looks(self, change: Callable[[Picture], Picture]) -> list[Sprite]:
        """List the subject's looks, and all that repeating a change can make of them."""
        looks = [*self.subject.sprites]
        for sprite in looks:
            if (new := sprite._replace(picture=change(sprite.picture))) not in looks:
                looks.append(new)
        return looks

    def rechannels(self, old: Trait, new: Trait) -> TranslatedEffect:
        self.needs(BACKDROP_LAYER, SPRITE_LAYER)
        verb, (channel, number) = Verb.BECOME if self.subject.layer else Verb.PUT, old
        if new[0] != channel or not self.older.words.world.channels:
            raise ValueError("it names no one channel")
        return self._does(
            verb, LookSource.SET, new, formula=seen(View.SELF, Attribute.CHANNEL + channel, number)
        )

    def goes(
        self, old: tuple[Trait, ...], new: tuple[Trait, ...], given: int | None
    ) -> TranslatedEffect:
        pairs = [(a, b) for a in old for b in new if a[0] == b[0] and given in (None, a[0])]
        if len(pairs) != 1:
            raise ValueError("it names no one channel")
        return self.rechannels(*pairs[0])

    def _as_sprite(
        self, effect: Effect, *looks: Sprite, way: Way | None = None
    ) -> TranslatedEffect:
        self.needs(SPRITE_LAYER)
        return TranslatedEffect([Case(effect, TRUE, looks)], way)

    def rotates(self, quarters: int) -> TranslatedEffect:
        return self._as_sprite(Effect(Verb.BECOME, SPRITE_LAYER, LookSource.TURNED, quarters + 1))

    def faces(self, up: Sprite) -> TranslatedEffect:
        turns, is_one_kind = symmetries(up.picture), kinds(self.subject.sprites) <= kinds([up])
        if not (is_one_kind and turns[4] in turns[:4]) and self.older.has_size(up):
            looks = (up._replace(picture=turn) for turn in turns)
            translations = (self.becomes(look, (Site.CORNER, (0, 0))) for look in looks)
            ways = zip(translations, ARROW_WAYS, strict=False)
            return TranslatedEffect(
                [translated.cases[0]._replace(formula=way) for translated, way in ways], Way(ARROW)
            )
        if (turn := turn_of(up.picture)) < 0:
            raise ValueError("its picture has no front")
        effect = Effect(Verb.BECOME, SPRITE_LAYER, LookSource.FACING, turn)
        return self._as_sprite(effect, up, way=Way(ARROW))

    def flips(self, symmetry: int, spot: Spot) -> TranslatedEffect:
        if symmetry < 4:
            return self._as_sprite(
                Effect(Verb.BECOME, SPRITE_LAYER, LookSource.TURNED, symmetry, *spot)
            )
        portrait = self.subject.noun.portrait
        if self.subject.noun.is_exact and portrait and self.older.has_size(portrait):
            return self.becomes(portrait._replace(picture=portrait.picture.turned(symmetry)), spot)
        pictures = [
            s.picture for s in self._reachable_looks(lambda picture: picture.turned(symmetry))
        ]
        if not pictures:
            raise ValueError("its subject has no picture")
        table = tuple((picture, picture.turned(symmetry)) for picture in pictures)
        return self._as_sprite(Effect(Verb.BECOME, SPRITE_LAYER, LookSource.REDRAWN, table, *spot))

    def swaps(self, table: Sequence[tuple[Sprite, Sprite]]) -> TranslatedEffect:
        pairs = tuple((old.picture, new.picture) for old, new in table)
        effect = Effect(Verb.BECOME, SPRITE_LAYER, LookSource.REDRAWN, pairs)
        return self._as_sprite(effect, *(sprite for pair in table for sprite in pair))

    def becomes(self, sprite: Sprite, spot: Spot) -> TranslatedEffect:
        look = Look(SPRITE_LAYER, self.older.picture(sprite))
        return self._as_sprite(
            Effect(Verb.BECOME, SPRITE_LAYER, LookSource.GIVEN, look, *spot), sprite
        )

    def shifted(self, offset: Offset) -> Spot:
        """Turn an offset from the subject's corner into a site, in pixels."""
        y, x = (self.older.pixels(Length(count, offset.in_cells)) for count in offset[:2])
        return Site.CORNER, (y, x)

    def trails(self, cell: Cell) -> TranslatedEffect:
        self.needs(SPRITE_LAYER)
        layer = SPRITE_LAYER if self.older.is_sprite([cell]) else BACKDROP_LAYER
        effect = Verb.PUT, LookSource.TINTED, (layer, cell), Site.FORWARDS, (-1, 0)
        return self._does(*effect, formula=CAME.formula, way=Way(CAME))

    def circles(self, rounds: Sequence[Sequence[Place]]) -> TranslatedEffect:
        self.needs(BOARD_LAYER)
        table = sorted((ring[n], ring[n - 1]) for ring in rounds for n in range(len(ring)))
        return TranslatedEffect(
            [Case(Effect(Verb.PUT, BACKDROP_LAYER, LookSource.TINTED_FROM, (*table,)))]
        )
