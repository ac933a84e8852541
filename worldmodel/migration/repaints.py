"""Translates older effects on pixels into drawings on the backdrop and new looks of sprites."""

from collections.abc import Callable, Iterable

from ..cells import Cell
from ..language.contents import Sprite
from ..language.laws import Effect
from ..language.pictures import Look, Picture, symmetries
from ..language.words import BACKDROP_LAYER, BOARD_LAYER, Attribute, LookSource, Site, Verb, View
from ..reading.parsing import SPRITE_LAYER
from ..text import parsing as p
from .conveyors import conveyed
from .formulas import TRUE, Formula, all_of, seen
from .pixels import Part, enclosed_parts, flooded, lifted, parts_of, rewritten, rim_of, wiped
from .places import ARC_SIDE, in_box
from .subjects import kinds, patch_like, turned_like
from .translator import Case, EffectTranslator, Spot, TranslatedEffect
from .ways import AIMLESS, ARROW_WAYS, Offset, Way

AS_DRAWN, WITH_THE_ARROW, ANY_WAY = range(3)
A_TURNING = p.choice(["as drawn", "turned with the arrow", "turned any way"])
MOST_PARTS = 3
"""A picture is known by so many of the patches within it."""


def _drawn_about(part: Part, picture: Picture, formula: Formula) -> Case:
    """Make the effect that draws a picture over any patch that is like one of its parts."""
    (y, x), look = part.corner, Look(BACKDROP_LAYER, picture)
    effect = Effect(Verb.PUT, BACKDROP_LAYER, LookSource.GIVEN, look, Site.CORNER, (-y, -x))
    return Case(effect, all_of([patch_like(View.SELF, part.picture), formula]))


def _redrawn(change: Callable[[Picture], Picture], looks: Iterable[Sprite]) -> list[Case]:
    """Make an effect for each look that a change alters, which gives it its new picture."""
    cases = []
    for old in looks:
        if (new := change(old.picture)) != old.picture:
            effect = Effect(Verb.BECOME, SPRITE_LAYER, LookSource.REDRAWN, ((old.picture, new),))
            own = seen(View.SELF, Attribute.KIND, kinds([old]))
            cases.append(Case(effect, own, (old, old._replace(picture=new))))
    return cases


class DrawingTranslator:
    """Translates the effects of one subject that draw, with a method for each older verb.

    A method raises a `ValueError` if today's language cannot say that of this subject.
    """

    def __init__(self, translator: EffectTranslator) -> None:
        self._translator, self._older, self._subject = (
            translator,
            translator.older,
            translator.subject,
        )

    def _known(self) -> dict[Picture, Sprite]:
        """The sprites whose size is known, by their pictures in pixels."""
        sized = filter(self._older.has_size, self._older.sprites)
        return {self._older.picture(sprite): sprite for sprite in sized}

    def _lifted(self, picture: Picture) -> tuple[Picture, list[Part]]:
        looks = [look for look in self._known() if len(look.colours) > 1 or look == picture]
        return lifted(picture, looks)

    def _replacing(self, picture: Picture, y: int, x: int) -> TranslatedEffect | None:
        """Translate a drawing at a fixed place as one sprite's change into another, if it is one.

        The new law waits for the first sprite to be there.
        """
        known, (rest, parts) = self._known(), self._lifted(picture)
        turns = {turn: sprite for look, sprite in known.items() for turn in symmetries(look)}
        if len(parts) != 1 or not (old := wiped(rest, parts[0], [*turns])):
            return None
        (new, (v, u)), (top, left), looks = parts[0], old.corner, [turns[old.picture]]
        own = seen(View.SELF, Attribute.KIND, kinds(looks))
        there = all_of([own, in_box(View.SELF, [y + top], [x + left])])
        look, corner = Look(SPRITE_LAYER, new), (y + v, x + u)
        effect = Effect(Verb.BECOME, SPRITE_LAYER, LookSource.GIVEN, look, Site.PLACE, corner)
        ground = Effect(Verb.PUT, SPRITE_LAYER, LookSource.GIVEN, Look(BACKDROP_LAYER, rest))
        ground = ground._replace(site=Site.PLACE, offset=(y, x))
        cases = Case(ground, there), Case(effect, there, [*looks, known[new]])
        return TranslatedEffect(cases, is_whole=False, is_anchored=True)

    def _drawing(self, picture: Picture, site: Site, y: int, x: int) -> list[Case]:
        """Make the effects that draw a picture from a corner.

        What it shows of known sprites is made as sprites. At a fixed place, these replace the
        sprites that were there.
        """
        known = self._known()
        rest, parts = (picture, []) if site == Site.CLICK else self._lifted(picture)
        y, x = y - self._subject.corner[0], x - self._subject.corner[1]
        made = Effect(Verb.PUT, self._subject.layer, LookSource.GIVEN, None, site, (y, x))
        cases = list[Case]()
        if parts and site == Site.PLACE:
            height, width = picture.size
            box = in_box(View.SELF, range(y, y + height), range(x, x + width))
            cases.append(Case(Effect(Verb.BECOME, SPRITE_LAYER, LookSource.NOTHING), box))
        if rest.colours:
            cases.append(Case(made._replace(argument=Look(BACKDROP_LAYER, rest))))
        for look, (v, u) in parts:
            effect = made._replace(argument=Look(SPRITE_LAYER, look), offset=(y + v, x + u))
            cases.append(Case(effect, TRUE, [known[look]]))
        return cases

    def draws(self, sprite: Sprite, spot: Spot) -> TranslatedEffect:
        """Translate the drawing of a picture at an offset from the subject's corner."""
        (site, (y, x)), picture = spot, self._older.picture(sprite)
        if self._subject.noun.role == "clicked cell":
            site, y, x = Site.CLICK, y + picture.size[0] // 2, x + picture.size[1] // 2
        elif self._subject.layer == BOARD_LAYER:
            site = Site.PLACE
            if translated := self._replacing(picture, y, x):
                return translated
        return TranslatedEffect(self._drawing(picture, site, y, x))

    def marks(self, sprite: Sprite, offset: Offset) -> TranslatedEffect:
        """Translate the drawing of a picture that is shifted to the click.

        The offset is from where the board's corner would be, if its centre were at the click.
        """
        self._translator.needs(BOARD_LAYER)
        picture, (_, (y, x)) = self._older.picture(sprite), self._translator.shifted(offset)
        down, across = (side // 2 - ARC_SIDE // 2 for side in picture.size)
        look = Look(SPRITE_LAYER if picture in self._known() else BACKDROP_LAYER, picture)
        effect = Effect(
            Verb.PUT, BOARD_LAYER, LookSource.GIVEN, look, Site.CLICK, (y + down, x + across)
        )
        return TranslatedEffect(
            [Case(effect, TRUE, [sprite] if look.layer else [])], is_whole=False
        )

    def rewrites(self, _old: Sprite, new: Sprite, spot: Spot, turning: int) -> TranslatedEffect:
        """Translate a rewrite as a plain drawing, which does not ask whether the old one shows."""
        if turning == WITH_THE_ARROW:
            raise ValueError("it would draw at every arrow")
        return self.draws(new, spot)._replace(is_blind=True)

    def rewrites_all(self, old: Sprite, new: Sprite, turning: int) -> TranslatedEffect:
        """Translate a rewrite of every copy of a picture.

        The old picture is known by the patches within it, or as a part of a sprite.
        """
        self._translator.needs(BOARD_LAYER)
        alike = (sprite for sprite in self._older.sprites if sprite.in_cells == old.in_cells)
        cases = _redrawn(lambda look: rewritten(look, old.picture, new.picture), alike)
        pattern, picture = map(self._older.picture, (old, new))
        turns = 1 if turning == AS_DRAWN else 4
        for way in range(turns):
            if parts := enclosed_parts(pattern.turned(way)):
                others = [patch_like(View.ANYWHERE, part.picture) for part in parts[1:MOST_PARTS]]
                turn = (
                    ARROW_WAYS[way] if turning == WITH_THE_ARROW else turned_like(parts[0].picture)
                )
                cases.append(_drawn_about(parts[0], picture.turned(way), all_of([turn, *others])))
        return TranslatedEffect(cases, is_whole=False)

    def restores(self) -> TranslatedEffect:
        """Translate a return to the first board.

        What a rewrite or a click has drawn gives way to what was there. Any other sprite goes back
        to where it began.
        """
        translator, rewrites, colours = (
            self._translator,
            self._older.rewrites,
            self._subject.noun.colours,
        )
        if self._subject.layer == SPRITE_LAYER:
            looks = [*self._older.marks, *(new for _, new in rewrites)]
            drawn = seen(View.SELF, Attribute.KIND, kinds(looks))
            gone = translator.vanishes().cases[0]._replace(formula=drawn)
            return TranslatedEffect([*translator.jumps(Site.HOME).cases, gone], is_whole=False)
        translator.needs(BACKDROP_LAYER)
        cases = list[Case]()
        for rewrite in rewrites:
            old, new = map(self._older.picture, rewrite)
            known = {part.picture for part in parts_of(old)}
            fresh = (part for part in parts_of(new) if part.picture not in known)
            own = [part for part in fresh if not colours or {*part.picture.colours} == colours]
            cases += (_drawn_about(part, old, turned_like(part.picture)) for part in own[:1])
        return TranslatedEffect(cases, is_whole=False)

    def floods(self, over: Cell) -> TranslatedEffect:
        """Translate a colour's spreading over another.

        A patch of one cell is copied to each side. A sprite's colours grow only within it.
        """
        older, portrait = self._older, self._subject.noun.portrait
        is_cell = portrait is not None and portrait.in_cells and portrait.picture.size == (1, 1)
        if self._subject.layer == BACKDROP_LAYER and is_cell:
            copied = Effect(Verb.PUT, BACKDROP_LAYER, LookSource.OWN, None, Site.FORWARDS, (1, 0))
            return TranslatedEffect(
                [Case(copied, older.coloured(View.AHEAD, [over]))], Way(AIMLESS)
            )
        self._translator.needs(SPRITE_LAYER)
        cases = _redrawn(lambda look: flooded(look, over), self._subject.sprites)
        return TranslatedEffect(cases, is_whole=False)

    def shrinks(self, offset: Offset, cell: Cell) -> TranslatedEffect:
        """Translate the drawing in of one side of a thing. A sprite can only vanish as a whole."""
        (_, (y, x)), noun = self._translator.shifted(offset), self._subject.noun
        if noun.portrait and noun.colours in self._older.scenery:
            rim = rim_of(self._older.picture(noun.portrait), y, x)
            return TranslatedEffect(
                self._drawing(rim.recoloured(lambda _: cell), Site.CORNER, 0, 0)
            )
        if self._subject.layer == BACKDROP_LAYER:
            if self._older.floor is None and noun.colours == {self._older.ground}:
                raise ValueError("the ground has a rim round every thing, and not just at its side")
            tint = BACKDROP_LAYER, cell
            return TranslatedEffect(
                [Case(Effect(Verb.PUT, BACKDROP_LAYER, LookSource.RIM, tint, offset=(-y, -x)))]
            )
        sizes = [sprite.picture.size for sprite in self._subject.sprites]
        if not sizes or any(abs(y) < height and abs(x) < width for height, width in sizes):
            raise ValueError("a part of the sprite is left")
        return self._translator.vanishes()

    def conveys(self, step: Offset, first: Offset, last: Offset) -> TranslatedEffect:
        """Translate a conveyor. It now carries all but the ground whose corner is in its box."""
        self._translator.needs(BOARD_LAYER)
        shift, start, end = (self._translator.shifted(offset)[1] for offset in (step, first, last))
        return TranslatedEffect(conveyed(shift, start, end, self._older), is_whole=False)
