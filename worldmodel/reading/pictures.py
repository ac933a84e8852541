"""Reads pictures as sprites on a backdrop. A sprite is a figure that has been seen to move."""

from collections import Counter

import numpy as np

from ..boards.board import HEADING, LOOK, Board, Things, in_order
from ..boards.catalogue import CLEAR, Catalogue
from ..boards.cutting import Cutter, cell_colours
from ..boards.drawing import draw
from ..boards.lattice import Lattice, find_lattice
from ..cells import Cell
from ..grids import VALUES, Ints, Mask
from ..language.contents import Sprite
from ..language.pictures import Look, Picture, symmetries
from ..language.words import Attribute
from ..running.reel import Moment
from ..windows.shifts import has_shifted
from .marks import take_mark
from .matching import around
from .parsing import MOST_OF_A_KIND, SPRITE_LAYER, Parse, Placed
from .seeking import Seeker
from .settings import Reading, Setting, spacing_of

MOST_SPRITES = 128

LEAST_LIFTED, MOST_COVERED = 0.8, 0.4
"""The share of a sprite that must show where none was, and of a cell that a display may cover."""
LIKELY_WEIGHT = 2
LARGEST_FRONT = 0.1
"""A patch that is seen in front of a thing is wholly so, unless it has this share of the grid."""


def placed(things: Things) -> list[Placed]:
    return [(look, y, x) for look, y, x in things[:, :HEADING].tolist()]


def has_scrolled(before: Ints, after: Ints, setting: Setting) -> bool:
    """Whether a picture that has no cells has shifted. No map can be made of it, so it has to be
    read afresh."""
    is_plain = not setting.lattice.pitch and before.ndim == 2
    return is_plain and has_shifted(before, after, range(1, max(before.shape)))


class PictureReader:
    """Knows some sprites, from back to front."""

    def __init__(self, catalogue: Catalogue, cutter: Cutter, sprites: tuple[Sprite, ...]) -> None:
        self._catalogue, self._cutter, self.sprites = catalogue, cutter, sprites
        self._known: tuple[object, dict[int, int]] = None, {}

    def looks(self, setting: Setting) -> dict[int, int]:
        """The looks of the sprites, each with its sprite's depth."""
        pitch, scale = setting.lattice.pitch, setting.scale
        if self._known[0] != (self.sprites, pitch, scale):
            looks = {}
            for depth, (picture, in_cells, _) in enumerate(self.sprites):
                if pitch or not in_cells or picture.size != (1, 1):
                    for turn in symmetries(picture.enlarged(scale) if in_cells else picture):
                        looks[self._catalogue.number(Look(SPRITE_LAYER, turn))] = depth
            self._known = (self.sprites, pitch, scale), looks
        return self._known[1]

    def _draw(self, image: Ints, things: Ints) -> Ints:
        rows, pixels = self._catalogue.rows, self._catalogue.pixels
        draw(image, np.ascontiguousarray(things, np.int32), rows, pixels, False)
        return image

    def write(self, board: Board, setting: Setting) -> Ints:
        """The grid that a board shows."""
        depths, things = self.looks(setting), board.things
        order = np.argsort(
            [depths.get(n, len(self.sprites)) for n in things[:, LOOK].tolist()], kind="stable"
        )
        picture = self._draw(board.backdrop.pixels.copy(), things[order])
        return self._catalogue.grid(np.where(setting.fronts, board.backdrop.pixels, picture))

    def note_fronts(self, grid: Ints, board: Board, setting: Setting) -> None:
        """Note wherever a grid shows a board's backdrop in front of one of its things."""
        if (is_hidden := np.atleast_3d(self.write(board, setting) != grid).any(axis=2)).any():
            shows_backdrop = self._catalogue.values(grid) == board.backdrop.pixels
            setting.fronts = setting.fronts | (is_hidden & shows_backdrop)

    def covered(self, things: Ints, shape: tuple[int, ...]) -> Mask:
        """The pixels that some things lie on."""
        return self._draw(np.full(shape, CLEAR, np.int16), things) != CLEAR

    def may_mistake_looks(self, pitch: int) -> bool:
        """Whether a new look of a thing may be taken for the ground under it. A cell with channels
        has many looks, such as one for each facing."""
        return pitch == 1 and self._catalogue.channels > 0

    def setting(self, grid: Ints, level: int, stride: int) -> Setting:
        """A first grid's setting. Off a lattice, the `stride` carries over from other levels."""
        picture = self._catalogue.values(grid)
        lattice = find_lattice(picture.astype(np.uint16))
        is_tiled = stride == 1 and any(sprite.in_cells for sprite in self.sprites)
        if not (is_tiled or lattice.is_coarse(picture.shape)):
            lattice = self._lattice_of_cell(picture) or lattice
        scale = 1 if is_tiled else lattice.pitch
        if is_tiled:
            lattice = Lattice()
        elif not lattice.is_coarse(picture.shape):
            lattice = Lattice(0)
        floor = int(np.bincount(picture.ravel()).argmax())
        grounds = [self._catalogue.value(s.ground) for s in self.sprites if s.ground is not None]
        if is_tiled and grounds:
            floor = grounds[0]  # On a crowded board, things may cover all of it.
        floor = next((value for value in grounds if value in picture), floor)
        blank = np.full(picture.shape, CLEAR, np.int16)
        fronts = np.zeros(picture.shape, bool)
        setting = Setting(
            level, lattice, lattice.pitch or stride, floor, fronts, blank, scale=scale
        )
        if not setting.stride:
            setting.spacing = spacing_of(
                self._catalogue, self._cutter.cut(picture, lattice).patches
            )
        return setting

    def _lattice_of_cell(self, picture: Ints) -> Lattice | None:
        """The lattice on which a square of a known sprite of one cell lies, if one shows."""
        cells = {s.picture.colours for s in self.sprites if s.in_cells and s.picture.size == (1, 1)}
        if not cells:
            return None
        for look, y, x in placed(self._cutter.cut(picture, Lattice(0)).patches):
            shown = self._catalogue.looks[look].picture
            side = shown.size[0]
            lattice = Lattice(side, x % side, y % side)
            is_cell = shown.colours in cells and shown.reduced().size == (1, 1)
            if is_cell and side > 2 and lattice.is_coarse(picture.shape):
                return lattice
        return None

    def adopt_lattice(self, setting: Setting, lattice: Lattice) -> None:
        """Read a level in cells from now on. A sprite that fills a cell is then kept as one."""
        setting.lattice, setting.stride, setting.scale = lattice, lattice.pitch, lattice.pitch
        setting.fronts = np.zeros_like(setting.fronts)
        sprites, self.sprites = self.sprites, ()
        for picture, in_cells, ground in sprites:
            self.add(picture, 1 if in_cells else lattice.pitch, ground)

    def first(self, grid: Ints, setting: Setting) -> Reading:
        """The first grid of a board."""
        picture = self._catalogue.values(grid)
        unknown = np.full(picture.shape, VALUES, np.int16)
        parse = Parse(self._catalogue, picture, unknown, setting.fronts & False, setting.lattice)
        self._lift(parse, [*self.looks(setting)])
        pixels, is_covered = picture.copy(), parse.owners >= 0
        for owner, (look, *_) in enumerate(parse.things):
            pixels[parse.owners == owner] = self._ground(parse, owner, look, setting)
        is_known = is_covered & (setting.grounds != CLEAR) & (setting.grounds != picture)
        if self.may_mistake_looks(setting.lattice.pitch):
            # What has seemed to lie under a thing may have been that thing in a look still unknown.
            inks = self._catalogue.rows["ink"][[*self.looks(setting)]]
            is_known &= ~np.isin(setting.grounds, inks)
        pixels[is_known] = setting.grounds[is_known]
        return Reading(self.board(pixels, parse.things, setting), is_covered & ~is_known)

    def _lift(self, parse: Parse, looks: list[int]) -> None:
        """Take the sprites that stand out. One of a single colour has to be a patch by itself, or a
        cell."""
        pictures = {look: self._catalogue.looks[look].picture for look in looks}
        plain = {p: n for n, p in pictures.items() if len(p.colours) == 1 and not parse.is_cell(n)}
        parse.take_known([n for n in looks if pictures[n] not in plain], (), LEAST_LIFTED)
        patches = placed(self._cutter.cut(parse.picture, Lattice(0)).patches) if plain else []
        things = [(plain.get(self._catalogue.looks[look].picture), y, x) for look, y, x in patches]
        counts = Counter(look for look, *_ in things)
        for look, y, x in things:
            if look and counts[look] <= MOST_OF_A_KIND and parse.fit((look, y, x))[0]:
                parse.take((look, y, x))
        parse.take_known([*filter(parse.is_cell, looks)], (), 1 - MOST_COVERED, MOST_COVERED)

    def _ground(self, parse: Parse, owner: int, look: int, setting: Setting) -> int:
        """A guess at what lies under a thing: its sprite's usual ground, or its surroundings."""
        ground = self.sprites[self.looks(setting)[look]].ground
        likely = setting.floor if ground is None else self._catalogue.value(ground)
        if parse.is_cell(look) and (setting.lattice.pitch == 1 or likely in parse.picture):
            return likely
        is_near = around(parse.owners == owner) & (parse.owners < 0)
        votes = np.bincount(parse.picture[is_near], minlength=likely + 1)
        votes[likely] = LIKELY_WEIGHT * votes[likely] + 1
        return int(votes.argmax())

    def board(self, pixels: Ints, things: list[Placed], setting: Setting) -> Board:
        """The board that has some things on a backdrop."""
        rows = np.array(things, int).reshape(-1, 3)
        return Board(self._cutter.cut(pixels, setting.lattice), in_order(self._catalogue, rows))

    def _repainted(self, picture: Ints, believed: Ints, setting: Setting) -> Ints:
        """A backdrop with each cell in the colour that it now shows, unless a sprite as large as a
        cell has that colour. Otherwise smaller sprites would be found all over it."""
        colours, looks = cell_colours(picture, *setting.lattice), self._catalogue.looks
        large = (looks[n].picture for n in self.looks(setting))
        large = (p for p in large if 2 * (p.marks >= 0).sum() > setting.lattice.pitch**2)
        inks = [self._catalogue.value(colour) for each in large for colour in each.colours]
        is_new = (colours != cell_colours(believed, *setting.lattice)) & ~np.isin(colours, inks)
        return np.where(is_new, colours, believed)

    def parse(
        self, picture: Ints, before: Reading, guess: Board, setting: Setting, moment: Moment
    ) -> tuple[Parse, Ints, Ints]:
        """The things in a picture, the backdrop behind them, and the backdrop before the step
        with whatever ground has now been bared."""
        old, pitch = before.board.backdrop.pixels, setting.lattice.pitch
        believed = np.where(guess.backdrop.pixels == picture, picture, old)
        if pitch > 2:
            believed = self._repainted(picture, believed, setting)
        parse = Parse(self._catalogue, picture, believed, setting.fronts, setting.lattice)
        was, expected, looks = (
            placed(before.board.things),
            placed(guess.things),
            [*self.looks(setting)],
        )
        if pitch > 2:
            take_mark(parse, moment, looks, [*expected, *was])
        # A thing in a new look must be sought before a smaller sprite is taken for a part of it.
        shapes = self._catalogue.rows["attributes"][:, Attribute.SHAPE]
        at_hand = {shapes[look] for look, *_ in (*was, *expected)}
        parse.take_known([n for n in looks if pitch or shapes[n] in at_hand], [*expected, *was])
        Seeker(parse, setting.stride, moment.pointed, before.is_guessed).seek(was, expected)
        if not pitch:
            motley = [n for n in looks if len(self._catalogue.looks[n].picture.colours) > 1]
            parse.take_known(motley, (), LEAST_LIFTED)
        shows = (parse.owners < 0) | parse.is_wanted
        new = np.where(shows, picture, guess.backdrop.pixels)
        if pitch > 2:  # A mark hides too little of a cell for that to have kept another colour.
            colours = cell_colours(
                np.where(shows, picture, VALUES).astype(np.int16), *setting.lattice
            )
            is_plain = old == cell_colours(old, *setting.lattice)
            new = np.where(~shows & is_plain & (colours != VALUES), colours, new)
        return parse, new, np.where(shows & before.is_guessed, picture, old)

    def follow(
        self,
        grid: Ints | None,
        before: Reading,
        guess: Board,
        setting: Setting,
        moment: Moment,
        learns: bool,
    ) -> tuple[Board, Reading]:
        """The board before a step, with the ground that the step has bared, and the reading of
        the next grid, which is None if it was foreseen."""
        earlier, after = before.board, guess
        if grid is not None and has_scrolled(self.write(earlier, setting), grid, setting):
            return earlier, self.first(grid, setting)
        if grid is not None:
            parse, new, old = self.parse(
                self._catalogue.values(grid), before, guess, setting, moment
            )
            earlier = Board(self._cutter.cut(old, setting.lattice), earlier.things)
            after = self.board(new, parse.things, setting)
            if learns:
                self._note(parse, after, setting)
        if not before.is_guessed.any():
            return earlier, Reading(after, before.is_guessed)
        picture = after.backdrop.pixels
        is_guessed = before.is_guessed & self.covered(after.things, picture.shape)
        if learns and (is_bared := before.is_guessed & ~is_guessed).any():
            setting.grounds = np.where(is_bared, picture, setting.grounds)
            self._note_grounds(earlier, is_bared, picture, setting)
        return earlier, Reading(after, is_guessed)

    def _note_grounds(self, board: Board, is_bared: Mask, picture: Ints, setting: Setting) -> None:
        depths, sprites = self.looks(setting), [*self.sprites]
        for thing in board.things:
            values = np.unique(picture[is_bared & self.covered(thing[None], picture.shape)])
            if len(values) == 1 and (depth := depths.get(thing[LOOK])) is not None:
                sprites[depth] = sprites[depth]._replace(ground=self._catalogue.cells[values[0]])
                setting.floor = (
                    int(values[0]) if setting.lattice.pitch == len(sprites) == 1 else setting.floor
                )
        if sprites != [*self.sprites]:
            self.sprites = (*sprites,)

    def _note(self, parse: Parse, after: Board, setting: Setting) -> None:
        """Learn the new looks of a parse, and what lies in front of what."""
        pitch, backdrop = setting.lattice.pitch, after.backdrop
        for look, y, x in parse.novelties:
            ground = self._catalogue.cells[backdrop.pixels[max(y, 0), max(x, 0)]]
            is_telling = parse.is_cell(look) and not self.may_mistake_looks(pitch)
            self.add(self._catalogue.looks[look].picture, pitch, ground if is_telling else None)
        for back, front in dict.fromkeys(parse.covered):
            depths, sprites = self.looks(setting), [*self.sprites]
            if depths.get(back, -1) > depths.get(front, len(sprites)):
                sprites.insert(depths[back], sprites.pop(depths[front]))
                self.sprites = (*sprites,)
        if parse.fronts.any():
            rows = self._catalogue.rows[backdrop.patches[:, LOOK]]
            is_detail = (rows["area"] < LARGEST_FRONT * backdrop.owners.size) & (
                rows["ink"] != setting.floor
            )
            looks = backdrop.patches[:, LOOK]
            is_front = (np.isin(looks, looks[backdrop.owners[parse.fronts]]) & is_detail)[
                backdrop.owners
            ]
            setting.fronts = setting.fronts | parse.fronts | is_front
        setting.fronts = setting.fronts & (parse.picture == backdrop.pixels)

    def add(self, picture: Picture, pitch: int, ground: Cell | None = None) -> None:
        """Know a figure as a sprite."""
        in_cells = picture.size == (pitch, pitch) and picture.reduced().size == (1, 1)
        sprite = Sprite(picture.reduced() if in_cells else picture, in_cells, ground)
        alike = (known.picture for known in self.sprites if known.in_cells == in_cells)
        if not any(picture in symmetries(sprite.picture) for picture in alike):
            kept = self.sprites[1 - MOST_SPRITES :]
            if in_cells and self.may_mistake_looks(pitch):
                kept = [s._replace(ground=None) if s.ground in picture.colours else s for s in kept]
            self.sprites = (*kept, sprite)
