"""Translates a whole theory of versions 2 to 4, which share one language."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from ..cells import Cell
from ..grids import NO_KEY
from ..language.contents import Contents, Sprite
from ..language.counts import MOST_COUNTS, Count
from ..language.laws import Effect, Law
from ..language.pictures import Picture, shape_of, symmetries
from ..language.words import BACKDROP_LAYER, Attribute, Fact, LookSource, Site, Verb, View
from ..reading.parsing import SPRITE_LAYER
from ..text import parsing as p
from ..text.clauses import WAY_NAMES
from ..text.document import Lines, a_gauge_line, blaming, giving_roles, nouns_of
from ..text.legend import ROW
from ..text.names import A_NAMING, is_naming
from ..text.nouns import block
from .formulas import all_of, fact, seen
from .layers import layers_of
from .nouns import CELLS, ENTRY, OlderNouns
from .pixels import main_colour
from .sentences import Sentence, Translation, sentences, translate
from .subjects import OlderThings, a_noun, kinds
from .ways import A_WAY, ARROW, FACING

_IS_KEPT = re.compile(r"\s*kept\s+from\s+version\s+1\s*:(.*)", re.IGNORECASE)
_UNDOES = "When the action is {}, the board goes back one change"
_MOVES = p.phrase("moves {}", p.same, A_WAY)
_CONVEYS = p.phrase("conveys a box of pixels {}", p.same, A_WAY)
MOST_READINGS = 3
"""The laws are read again, at most so often in all, while they bring new looks about."""


def _within_limit_of_counts(done: dict[int, Translation]) -> dict[int, Translation]:
    """The translations, apart from those that ask about more counts than a theory may have."""
    kept, counts = dict[int, Translation](), set[Count]()
    for number, translation in done.items():
        more = counts.union(*(law.counts for law in translation.laws))
        if len(more) <= MOST_COUNTS:
            kept[number], counts = translation, more
    return kept


class Migration:
    """Translates an older theory's lines, one kind after another, and holds the new `theory`."""

    def __init__(self, lines: Lines) -> None:
        self.theory, self._starts = Contents(), dict[Cell, Cell]()
        self._entries: dict[str, list[str]] = {}
        """The lines of the legend, each with the rows of its drawing."""
        cells, rest = self._read_names(lines)
        self._older = OlderThings(OlderNouns(self.theory, cells))
        unread = self._read_legend()
        laws = [line for line in rest if not self._read_fact(line)]
        self._older.words.world = self.theory
        kept = self._read_laws(laws)
        self.theory = replace(self.theory, kept=(*kept, *self._needed(kept, unread)))

    def _read_names(self, lines: Lines) -> tuple[tuple[Cell, ...], list[str]]:
        cells, rest, rows = list[Cell](), list[str](), None
        for place, line in lines:
            tokens = p.tokens_of(line)
            with blaming(place):
                if rows is not None and line.lstrip().startswith(ROW):
                    rows.append(line.strip())
                elif kept := _IS_KEPT.match(line):
                    rest.append(kept[1].strip())
                elif ENTRY.match(line):
                    rows = self._entries.setdefault(line.strip(), [])
                elif is_naming(tokens) and "stand" in tokens[:5]:
                    cells += p.Line(line).read(CELLS)
                    if len({*map(np.shape, cells)}) > 1:
                        raise ValueError("the cells have different numbers of channels")
                elif is_naming(tokens):
                    self.theory = p.Line(line).read(A_NAMING)(self.theory)
                elif tokens:
                    rest.append(line.strip())
        if cells and isinstance(first := cells[0], tuple):
            self.theory = replace(self.theory, channels=len(first))
        return (*cells,), rest

    def _read_legend(self) -> list[str]:
        unread = []
        # Tables name pictures, so those come first.
        for line, rows in sorted(self._entries.items(), key=lambda entry: not entry[1]):
            try:
                self._older.words.define(line, rows)
            except ValueError:
                unread.append(line)
        return unread

    def _needed(self, kept: Sequence[str], unread: Sequence[str]) -> list[str]:
        """The lines of the legend that could not be read, and those that a kept line names."""

        def spaced(text: str) -> str:
            return f" {' '.join(p.tokens_of(text))} "

        said, needed = "".join(map(spaced, kept)), []
        for line, rows in sorted(self._entries.items(), key=lambda entry: bool(entry[1])):
            if line in unread or spaced(ENTRY.findall(line)[0][0]) in said:
                needed += line, *rows
                said += spaced(line)
        return needed

    def _read_fact(self, line: str) -> bool:
        """Read a line about keys, facings, grounds or bars, and return whether it was one."""
        words, way = self._older.words, p.choice(WAY_NAMES)
        key = p.either(words.a_key, p.phrase("the action {}", p.same, words.a_key))
        role = p.either(
            p.phrase("{} points {}", p.together, key, way),
            p.phrase("{} undoes", lambda key: (key, None), key),
            p.phrase("{} picks up", lambda _: None, key),
        )
        facing = p.phrase("{1} faces {0}", p.together, way, words.a_cell)
        parser = p.either(
            p.phrase("{}", lambda s: (self._give_roles, s), p.listed(role, "and")),
            p.phrase("{}", lambda s: (self._face, s), p.listed(facing, "and")),
            p.phrase("The floor is {}", lambda s: (self._lay_floor, s), words.a_cell),
            p.phrase("{} starts on {}", lambda *s: (self._start, s), words.a_cell, words.a_cell),
            p.phrase("{}", lambda s: (self._revise, s), a_gauge_line(nouns_of(self.theory))),
        )
        try:
            take, said = p.Line(line).read(parser)
            take(said)
        except ValueError:
            return False
        return True

    def _revise(self, revision: Any) -> None:
        self.theory = revision(self.theory)

    def _give_roles(self, roles: Iterable[tuple[int, int | None] | None]) -> None:
        """Record which keys point and which undo.

        A key that picks up needs no role, since whatever gives way to the floor is now held.
        """
        self._revise(giving_roles([*filter(None, roles)]))

    def _face(self, facings: Sequence[tuple[int, Cell]]) -> None:
        if len(looks := {way: Picture.dot(cell) for way, cell in facings}) < len(facings):
            raise ValueError("several looks face one way")
        self.theory = replace(self.theory, facings=(tuple(map(looks.get, range(4))),))
        self._older.faces = True
        self._older.portraits += (Sprite(look, True) for look in looks.values())
        self._older.player = frozenset(frozenset([cell]) for _, cell in facings)

    def _lay_floor(self, floor: Cell) -> None:
        self._older.floor = floor

    def _start(self, pair: tuple[Cell, Cell]) -> None:
        self._starts[pair[0]] = pair[1]

    def _survey(self, found: Sequence[Sentence]) -> None:
        """Find out from all the laws what moves, how far, and which thing is the player."""
        older, strides = self._older, Counter[Any]()
        facing = p.phrase(
            "turns to face the arrow,? looking like {}", p.same, older.words.a_picture
        )
        rewrite = p.phrase("rewrites {} as {}", p.together, *[older.words.a_picture] * 2)
        mark = p.phrase("draws {},? shifted to the click", p.same, older.words.a_picture)
        walks = p.phrase(
            "{1} in moving so {2} {0}",
            lambda cells, *_: cells,
            p.listed(older.words.a_cell, "and"),
            p.choice(["met", "crossed"]),
            p.choice(["are", "are all among"]),
        )
        for sentence in sorted(found, key=lambda sentence: -sentence.held):
            noun, way = sentence.noun, sentence.begins(_MOVES)
            older.portraits += filter(None, [noun.portrait, sentence.begins(facing)])
            older.marks += filter(None, [sentence.begins(mark)])
            older.rewrites += filter(None, [sentence.begins(rewrite)])
            if sentence.begins(p.word("moves", True)):
                older.movers.append(noun)
            if way and way.length:
                strides[way.length] += sentence.held + 1
            colours = noun.colours or frozenset(
                noun.portrait.picture.colours if noun.portrait else ()
            )
            if way and way.aim in (ARROW, FACING) and colours and not older.player:
                older.player = older.possible_colours(colours)
                older.walkable = {cell for cells in sentence.mentions(walks) for cell in cells}
            if older.changing_colour is None and noun.portrait:
                older.changing_colour = main_colour(noun.portrait.picture)
            older.keys.update(sentence.mentions(older.words.a_key))
        painting = p.choice(["draws", "rewrites", "shrinks"])
        others = {s.noun.colours for s in found if s.begins(painting) is None}
        if not older.words.world.channels and all(each.in_cells for each in older.portraits):
            older.scenery = {s.noun.colours for s in found if len(s.noun.colours) > 1} - others
        dots = (
            Picture.dot(*look)
            for look in older.player
            if older.words.world.channels and len(look) == 1
        )
        older.portraits += (Sprite(dot, True) for dot in sorted(dots))
        shown = [noun.portrait.picture.colours[0] for noun in older.movers if noun.portrait]
        older.layers = layers_of(older.words.cells, older.floor, shown)
        older.stride = max(strides, key=strides.__getitem__, default=older.stride)
        self._find_pitch(found)

    def _find_pitch(self, found: Sequence[Sentence]) -> None:
        """Guess the side of a cell in pixels.

        A conveyor's step is given in pixels, and is likely to be as long as the other moves.
        """
        older = self._older
        cells = older.stride.units if older.stride.in_cells else 0
        for way in filter(None, (sentence.begins(_CONVEYS) for sentence in found)):
            if cells and way.length and not (way.length.in_cells or way.length.units % cells):
                older.pitch = older.pitch or way.length.units // cells

    def _read_laws(self, lines: Sequence[str]) -> list[str]:
        noun, found = a_noun(self._older.words), dict[int, list[Sentence]]()
        for number, line in enumerate(lines):
            with suppress(ValueError):
                found[number] = [each for each in sentences(line, noun) if each.is_trusted]
        self._survey([each[0] for each in found.values() if each])
        kept, done = list[str](), self._translated(found)
        for number, line in enumerate(lines):
            readings, translation = found.get(number, []), done.get(number)
            if not (translation.is_whole if translation else any(map(self._undoes, readings))):
                kept.append(line)
        self._assemble([*done.values()])
        return kept

    def _translated(self, found: dict[int, list[Sentence]]) -> dict[int, Translation]:
        """Translate every line that can be translated, and return them by their numbers.

        One law may act on a look that only another gives, so all are read again if they have
        brought new looks about.
        """
        older, done = self._older, dict[int, Translation]()
        for _ in range(MOST_READINGS):
            for number, readings in found.items():
                if translation := next(filter(None, (translate(older, s) for s in readings)), None):
                    done[number] = translation
            looks = dict.fromkeys(look for each in done.values() for look in each.sprites)
            known = kinds(older.sprites)
            if not (new := [look for look in looks if not kinds([look]) <= known]):
                break
            older.made += new
        return _within_limit_of_counts(done)

    def _undoes(self, sentence: Sentence) -> bool:
        """Whether a law says just that a key undoes, as the key's role now does by itself."""
        parser = p.phrase(_UNDOES, p.same, self._older.words.a_key)
        for key, end in parser(sentence.line, 0):
            if sentence.line.tokens[end] in (".", "[", ""):
                with suppress(ValueError):  # It may have this role already, or another.
                    self._give_roles([(key, None)])
                return key in self.theory.undo
        return False

    def _depth(self, picture: Picture, laws: Sequence[Law]) -> tuple[bool, bool, bool]:
        """Return a key that sorts sprites from back to front.

        What a law draws anew in its own place, or at the click, is in front. Then come the player
        and other movers.
        """
        again = (law.effect for law in laws if law.effect.source == LookSource.GIVEN)
        shapes = {
            shape_of(effect.argument.picture)
            for effect in again
            if (effect.verb, effect.layer, effect.offset) == (Verb.PUT, SPRITE_LAYER, (0, 0))
        }
        shapes |= {shape_of(mark.picture) for mark in self._older.marks}
        colours = frozenset(picture.colours)
        return (
            shape_of(picture) in shapes,
            colours in self._older.player,
            self._older.moves(colours),
        )

    def _ground(self, picture: Picture) -> Cell | None:
        """Return the cell that a sprite starts on.

        A tile that never moves, and is plain in one of its looks, is that colour all through.
        """
        older = self._older
        grounds = [self._starts[cell] for cell in picture.colours if cell in self._starts]
        if older.floor is None and not older.moves(frozenset(picture.colours)):
            (height, width), looks = picture.size, {sprite.picture for sprite in older.sprites}
            grounds += (cell for cell in picture.colours if block(cell, width, height) in looks)
        return grounds[0] if grounds else older.floor

    def _ground_paintings(self, sprites: Sequence[Sprite]) -> Iterator[Law]:
        """Yield laws that paint each mover's ground in, on a board's first step.

        An older theory stated what a mover started on. A sprite's ground is now only a hint, which
        its surroundings may outweigh.
        """
        for sprite in sprites:
            colours = sprite.picture.colours
            if self._older.moves(frozenset(colours)) and self._starts.keys() & colours:
                tint = LookSource.TINTED, (BACKDROP_LAYER, sprite.ground)
                own = seen(View.SELF, Attribute.KIND, kinds([sprite]))
                (conditions,) = all_of([own, fact(Fact.LAST_KEY, NO_KEY)])
                yield Law(Effect(Verb.PUT, SPRITE_LAYER, *tint, Site.HOME), conditions)

    def _assemble(self, done: Sequence[Translation]) -> None:
        older, laws = self._older, [law for each in done for law in each.laws]
        # Of two older laws the later won, and now a thing goes the way that it first sets out.
        moves = [law for law in reversed(laws) if law.effect.verb == Verb.MOVE]
        others = [law for law in laws if law.effect.verb != Verb.MOVE]
        if older.layers:
            laws = (*dict.fromkeys([*moves, *others]),)
            self.theory = replace(self.theory, laws=laws, is_layered=True, facings=())
            return
        # Nothing used to block a thing but its own law's conditions.
        passes = [Law(Effect(Verb.PASS, SPRITE_LAYER))] if moves else []
        sprites = list[Sprite]()
        moving = [noun.portrait for noun in reversed(older.movers) if noun.portrait]
        for picture, in_cells, _ in (*(s for each in done for s in each.sprites), *moving):
            if not any(picture in symmetries(known.picture) for known in sprites):
                sprites.append(Sprite(picture, in_cells, self._ground(picture)))
        if older.floor is None:
            others = [*self._ground_paintings(sprites), *others]
        sprites.sort(key=lambda sprite: self._depth(sprite.picture, laws))
        dots = [sprite for sprite in sprites if sprite.picture.size == (1, 1) and sprite.in_cells]
        if older.floor is None and not older.has_large_cells and len(dots) < len(sprites):
            # Where figures have many cells, a cell is likely a pixel, and no lattice is found.
            sprites += (dot._replace(in_cells=False) for dot in dots)
        count, in_cells = older.stride
        is_tiled = older.floor is not None
        self.theory = replace(
            self.theory,
            laws=(*dict.fromkeys([*moves, *passes, *others]),),
            sprites=(*sprites,),
            stride=1 if is_tiled else 0 if in_cells else count,
            stride_cells=count if in_cells and not (is_tiled and count == 1) else 0,
        )
