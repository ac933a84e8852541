"""Tiny games in plain NumPy, each with one mechanic for the world model to learn.

A world's seed shuffles its keys and colours, and draws its levels. Keys are plain integers.
"""

from typing import NamedTuple

import numpy as np

from rulegym.worldmodel import Ending, SymbolicWorldModel

UP, DOWN, LEFT, RIGHT = WAYS = (0, -1), (0, 1), (-1, 0), (1, 0)
MARKS = ".#@$o*~abcdefgh="
CLICK = 6


def beside(cell, way, steps=1):
    return cell[0] + steps * way[0], cell[1] + steps * way[1]


class Walking:
    """A hero `@` among walls `#`. `tiles` lie on the floor, and `things` stand on them.

    A subclass sets `shown` on each step that shows its own mechanic.
    """

    size, pitch = (7, 6), 3
    """The room's cells inside its walls, and the pixels along a cell."""
    scattered_tiles, scattered_things = "####", ""
    meanings = WAYS
    level_steps, reward = 20, 0

    def __init__(self, seed=0, palette=range(16), keys=range(8), **settings):
        vars(self).update(settings)
        self.generator = np.random.default_rng(seed)
        self.colours = dict(zip(MARKS, self.generator.permutation(palette).tolist(), strict=False))
        self.keys = dict(
            zip(self.meanings, self.generator.permutation(keys).tolist(), strict=False)
        )
        self.start()

    def start(self, plan=None):
        """Begin a new level: a random one, or one whose rows are the words of `plan`."""
        self.tiles, self.things, self.hero, self.count, self.last = {}, {}, None, 0, None
        if plan:
            self.read(plan)
        else:
            self.lay_out()
        self.begin()
        return self.frame()

    def read(self, plan):
        for y, row in enumerate(plan.split()):
            for x, mark in enumerate(row):
                self.tiles[x, y] = "." if mark in "@" + self.scattered_things else mark
                if mark == "@":
                    self.hero = x, y
                elif mark in self.scattered_things:
                    self.things[x, y] = mark

    def lay_out(self):
        width, height = self.size
        self.tiles = {(x, y): "#" for x in range(width + 2) for y in range(height + 2)}
        cells = [(x + 1, y + 1) for x in range(width) for y in range(height)]
        self.tiles |= dict.fromkeys(cells, ".")
        free = map(tuple, self.generator.permutation(cells).tolist())
        self.hero = next(free)
        self.tiles |= {next(free): mark for mark in self.scattered_tiles}
        self.things = {next(free): mark for mark in self.scattered_things}

    def begin(self):
        """Set what is hidden."""

    def choose(self, options):
        return options[self.generator.integers(len(options))]

    def random_action(self):
        """Keys are often pressed twice, or towards whatever is at hand, as in real play."""
        marks = self.tiles | self.things
        lures = [w for w in WAYS if w in self.keys and marks[beside(self.hero, w)] not in ".#"]
        if lures and self.generator.random() < 0.3:
            self.last = self.keys[self.choose(lures)]
        elif self.last is None or self.generator.random() < 0.7:
            self.last = self.choose([*self.keys.values()])
        return self.last

    def click_on(self, cell):
        return CLICK, *(self.pitch * n + self.pitch // 2 for n in cell)

    def step(self, action):
        self.shown, self.foreseeable, self.count = False, True, self.count + 1
        if isinstance(action, tuple):
            ending = self.click((action[1] // self.pitch, action[2] // self.pitch))
        else:
            ending = self.press({key: meaning for meaning, key in self.keys.items()}[action])
        return ending or Ending.NONE

    def is_free(self, cell):
        return self.tiles[cell] != "#" and cell not in self.things

    def walk(self, way):
        if moved := self.is_free(beside(self.hero, way)):
            self.hero = beside(self.hero, way)
        return moved

    def press(self, way):
        self.shown = self.walk(way)

    def picture(self, mark):
        return self.colours[mark]

    def marks(self):
        return self.tiles | self.things | ({self.hero: "@"} if self.hero else {})

    def frame(self):
        width, height = (n + 1 for n in max(self.tiles))
        frame = np.zeros((height, self.pitch, width, self.pitch), np.uint8)
        for (x, y), mark in self.marks().items():
            frame[y, :, x] = self.picture(mark)
        return frame.reshape(height * self.pitch, -1)


class Pushing(Walking):
    """A crate `$` is pushed if there is room behind it."""

    size, scattered_tiles, scattered_things, strength = (6, 6), "##", "$" * 8, 1

    def press(self, way):
        ahead, row = beside(self.hero, way), 0
        while beside(ahead, way, row) in self.things:
            row += 1
        if 0 < row <= self.strength and self.is_free(beside(ahead, way, row)):
            self.things[beside(ahead, way, row)] = self.things.pop(ahead)
            self.shown = row >= min(self.strength, 2)
        self.walk(way)


class Chains(Pushing):
    """A whole row of crates is pushed at once."""

    size, scattered_tiles, scattered_things, strength = (8, 8), "", "$" * 22, 9


class Rolling(Pushing):
    """A barrel `$` that is pushed rolls on until it is blocked."""

    size, scattered_things = (7, 7), "$" * 5

    def press(self, way):
        if (cell := beside(self.hero, way)) in self.things:
            while self.is_free(beside(cell, way)):
                self.things[beside(cell, way)] = self.things.pop(cell)
                cell, self.shown = beside(cell, way), True
        self.walk(way)


class Storing(Pushing):
    """As in Sokoban, the hero and a crate each show another value on a target `o`. Every step
    costs, and a crate earns by coming onto a target what it loses by leaving one."""

    pitch, scattered_tiles, scattered_things = 1, "##oooooo", "$" * 6

    def stored(self):
        return sum(self.tiles[cell] == "o" for cell in self.things)

    def press(self, way):
        before = self.stored()
        super().press(way)
        self.reward = round(self.stored() - before - 0.1, 1)

    def marks(self):
        marks = super().marks()
        return marks | {
            cell: {"@": "a", "$": "b"}.get(marks[cell], "o")
            for cell, mark in self.tiles.items()
            if mark == "o"
        }


class Wrapping(Walking):
    """The board has no rim, and the hero leaves by one side to come in at the other. Coins `o`
    earn 5, and every other step costs 1."""

    pitch, size, scattered_tiles = 1, (3, 3), "##ooo"

    def lay_out(self):
        super().lay_out()
        self.tiles |= {(x, y): "." for x, y in self.tiles if {x, y} & {0, 4}}

    def random_action(self):
        return self.choose([*self.keys.values()])

    def press(self, way):
        if self.tiles[cell := tuple(n % 5 for n in beside(self.hero, way))] != "#":
            self.shown, self.hero = cell != beside(self.hero, way), cell
        self.reward, self.tiles[self.hero] = 5 if self.tiles[self.hero] == "o" else -1, "."


class Carrying(Walking):
    """A key grips the parcel `$` from beside it, which turns it to `o`, and lets it go again."""

    size, scattered_tiles, scattered_things, meanings = (5, 5), "", "$", (*WAYS, "grip")

    def is_near(self):
        return any(beside(self.hero, way) in self.things for way in WAYS)

    def random_action(self):
        loose = "$" in self.things.values()
        if loose and self.is_near() and self.generator.random() < 0.6:
            return self.keys["grip"]
        return super().random_action()

    def press(self, way):
        ((parcel, mark),) = self.things.items()
        if way == "grip":
            if self.is_near():
                self.things[parcel] = "o" if mark == "$" else "$"
        elif mark == "$":
            self.walk(way)
        elif all(self.tiles[beside(cell, way)] == "." for cell in (self.hero, parcel)):
            self.hero, self.things = beside(self.hero, way), {beside(parcel, way): mark}
            self.shown = True


class Patrols(Walking):
    """Two guards `*` pace lanes of their own, one across and one down, and turn at the ends."""

    size, scattered_tiles = (8, 7), ""

    def lay_out(self):
        super().lay_out()
        across, down = self.generator.integers(4, 7, size=2)
        for x, y in self.tiles:
            if (
                y == 2
                or x == 7
                or (y == 1 and across < x < 7)
                or (x == 8 and not 2 < y <= down + 1)
            ):
                self.tiles[x, y] = "#"
        self.hero, self.headings = (3, 5), {(1, 1): RIGHT, (8, 3): DOWN}
        self.things = dict.fromkeys(self.headings, "*")

    def press(self, way):
        self.walk(way)
        headings = {}
        for guard, heading in self.headings.items():
            if self.tiles[beside(guard, heading)] == "#":
                heading, self.shown = (-heading[0], -heading[1]), True
            headings[beside(guard, heading)] = heading
        self.headings, self.things = headings, dict.fromkeys(headings, "*")
        # A still picture does not say which way a guard will set out.
        self.foreseeable = self.count > 1


class Crowds(Walking):
    """Three guards `*` set out to the right across the hero's room, and turn back at walls. They
    pass through each other, and to meet one loses."""

    size, scattered_tiles, scattered_things = (7, 7), "###~", "***"

    def begin(self):
        self.guards = [(cell, 1) for cell in self.things]

    def is_free(self, cell):
        return self.tiles[cell] != "#"

    def press(self, way):
        self.walk(way)
        guards = [(c, dx if self.is_free(beside(c, RIGHT, dx)) else -dx) for c, dx in self.guards]
        self.shown = guards != self.guards
        steps = ((cell, beside(cell, RIGHT, dx), dx) for cell, dx in guards)
        self.guards = [(to if self.is_free(to) else cell, dx) for cell, to, dx in steps]
        self.things = {cell: "*" for cell, _ in self.guards}
        return Ending.LOSE if self.hero in self.things else None


class Chasing(Walking):
    """After the hero's move, a hound `*` steps towards it, along the axis with further to go."""

    size, scattered_tiles, scattered_things, pitch = (13, 13), "", "*", 2

    def press(self, way):
        self.walk(way)
        (hound,) = self.things
        dx, dy = np.subtract(self.hero, hound).tolist()
        if abs(dx) + abs(dy) <= 1:
            return Ending.LOSE
        step = (int(np.sign(dx)), 0) if abs(dx) >= abs(dy) else (0, int(np.sign(dy)))
        self.things, self.shown = {beside(hound, step): "*"}, True
        return None


class Sliding(Walking):
    """The hero goes on until it is blocked."""

    scattered_tiles = "#" * 6

    def press(self, way):
        steps = 0
        while self.walk(way):
            steps += 1
        self.shown = steps > 1


class Hopping(Walking):
    """The hero hops over a peg `o` that has room behind it, and takes it."""

    size, scattered_tiles, scattered_things = (7, 7), "", "o" * 14

    def press(self, way):
        ahead, beyond = beside(self.hero, way), beside(self.hero, way, 2)
        if ahead in self.things and self.is_free(beyond):
            del self.things[ahead]
            self.hero, self.shown = beyond, True
        else:
            self.walk(way)


class Portals(Walking):
    """A step onto one portal `o` ends on the other."""

    size, scattered_tiles = (4, 4), "oo"

    def press(self, way):
        if self.walk(way) and self.tiles[self.hero] == "o":
            (self.hero,) = (c for c, mark in self.tiles.items() if mark == "o" and c != self.hero)
            self.shown = True


class Belts(Walking):
    """A step onto a belt goes on by a cell: to the right from `a`, and down from `b`."""

    size, scattered_tiles = (6, 6), "aaabbb"

    def press(self, way):
        if self.walk(way) and (belt := {"a": RIGHT, "b": DOWN}.get(self.tiles[self.hero])):
            self.shown = self.walk(belt)


class Doors(Walking):
    """A door `d` is a wall until either key `o` has been picked up, which then shows nowhere."""

    size, scattered_tiles = (4, 4), "oodddd"

    def begin(self):
        self.has_key = False

    def press(self, way):
        self.shown = self.tiles[beside(self.hero, way)] == "d"
        if (self.has_key or not self.shown) and self.walk(way):
            self.has_key |= self.tiles[self.hero] == "o"
            self.tiles[self.hero] = "."


class Turning(Walking):
    """As in MiniGrid: a pixel a cell, a value for each facing, and keys to turn and go forward."""

    pitch, meanings = 1, ("left", "right", "forward")
    FACINGS = (RIGHT, DOWN, LEFT, UP)

    def begin(self):
        self.facing = int(self.generator.integers(4))

    def picture(self, mark):
        return self.colours["abcd"[self.facing] if mark == "@" else mark]

    def press(self, meaning):
        if meaning == "forward":
            self.shown = self.walk(self.FACINGS[self.facing])
        else:
            self.facing = (self.facing + (1 if meaning == "right" else -1)) % 4


class Stacked(Storing):
    """The same warehouse as a stack of one-hot channels: walls, targets, crates and the hero."""

    def frame(self):
        frame = np.zeros((*(n + 1 for n in max(self.tiles)[::-1]), 4), np.int8)
        for (x, y), mark in self.tiles.items():
            frame[y, x] = mark == "#", mark == "o", (x, y) in self.things, (x, y) == self.hero
        return frame


class Unlocking(Turning):
    """Cells are (kind, hue, state). The hero picks up a key, puts it down, and with it opens the
    doors of its hue, which it can then walk through."""

    size, scattered_tiles, scattered_things, level_steps = (4, 4), "", "ooddd", 40
    meanings, hues = (*Turning.meanings, "take", "drop", "open"), range(4)

    def begin(self):
        super().begin()
        hues, self.held = self.generator.permutation(self.hues)[:2].tolist() * 3, None
        kinds = ((5, 0) if mark == "o" else (4, 2) for mark in self.things.values())
        self.things = {c: (k, h, s) for c, (k, s), h in zip(self.things, kinds, hues, strict=False)}

    def ahead(self):
        return beside(self.hero, self.FACINGS[self.facing])

    def is_free(self, cell):
        return super().is_free(cell) or self.things.get(cell, ())[::2] == (4, 0)

    def random_action(self):
        kind, _, state = self.things.get(self.ahead(), (0, 0, 0))
        apt = "take" if kind == 5 else "open" if state else "forward"
        return self.keys[self.choose([*self.meanings, "left", *[apt] * 3])]

    def press(self, meaning):
        kind, hue, state = self.things.get(cell := self.ahead(), (0, 0, 0))
        if meaning == "take" and kind == 5 and not self.held:
            self.held = self.things.pop(cell)
        elif meaning == "drop" and self.held and super().is_free(cell):
            self.things[cell], self.held = self.held, None
        elif meaning == "open" and state and self.held == (5, hue, 0):
            self.things[cell] = 4, hue, 0
        elif meaning in Turning.meanings:
            super().press(meaning)
        self.shown = bool(kind)

    def frame(self):
        frame = np.zeros((*(n + 1 for n in max(self.tiles)[::-1]), 3), np.uint8)
        plain = {"#": (2, 5, 0), ".": (1, 0, 0), "@": (10, 0, self.facing)}
        for (x, y), mark in self.marks().items():
            frame[y, x] = plain.get(mark, mark)
        return frame


class Scrolling(Walking):
    """The view stays centred on the hero, over a larger board."""

    size, scattered_tiles, level_steps, REACH = (19, 19), "#" * 50 + "~" * 40, 60, 5

    def begin(self):
        self.hero = 10, 10
        self.tiles[self.hero], self.seen = ".", self.in_view()
        self.tiles |= {c: "#" for c in self.tiles if max(abs(c[0] - 10), abs(c[1] - 10)) == 3}

    def in_view(self):
        span = range(-self.REACH, self.REACH + 1)
        return {beside(self.hero, (dx, dy)) for dx in span for dy in span}

    def press(self, way):
        self.shown = self.walk(way)
        self.foreseeable = self.in_view() <= self.seen
        self.seen |= self.in_view()

    def frame(self):
        x, y = (
            slice(self.pitch * (n - self.REACH), self.pitch * (n + self.REACH + 1))
            for n in self.hero
        )
        return super().frame()[y, x].copy()


class Undoing(Pushing):
    """A key takes back the last move."""

    meanings = (*WAYS, "undo")

    def begin(self):
        self.past = []

    def press(self, way):
        if way != "undo":
            before = self.hero, dict(self.things)
            super().press(way)
            self.past += [before] * (self.hero != before[0])
        self.shown = way == "undo" and bool(self.past)
        if self.shown:
            self.hero, self.things = self.past.pop()


class Budget(Walking):
    """Each action shortens a bar under the room, and the one that uses it up loses."""

    pitch, budget, level_steps = 4, 25, 200

    def frame(self):
        board = super().frame()
        bar = np.full((1, board.shape[1]), self.colours["="], np.uint8)
        bar[0, round(bar.size * (self.budget - self.count) / self.budget) :] = self.colours["h"]
        return np.vstack([board, bar])

    def press(self, way):
        self.walk(way)
        self.shown = True
        return Ending.LOSE if self.count == self.budget else None


class Perils(Walking):
    """The exit `o` wins, and lava `~` loses."""

    size, scattered_tiles = (5, 5), "##o~~"

    def press(self, way):
        self.walk(way)
        self.shown = self.tiles[self.hero] != "."
        return {"o": Ending.WIN, "~": Ending.LOSE}.get(self.tiles[self.hero])


class Collecting(Walking):
    """Coins `o` vanish underfoot, and the last one wins."""

    size, scattered_tiles, level_steps = (3, 3), "oo", 40

    def press(self, way):
        self.walk(way)
        self.shown, self.tiles[self.hero] = self.tiles[self.hero] == "o", "."
        return None if "o" in self.tiles.values() else Ending.WIN


class Clicking(Walking):
    """A board with no hero, whose things stand apart. Most clicks fall on one."""

    size, pitch, meanings = (5, 4), 3, ()

    def lay_out(self):
        width, height = self.size
        self.tiles = {(x, y): "." for x in range(2 * width + 1) for y in range(2 * height + 1)}
        places = self.generator.permutation([c for c in self.tiles if c[0] % 2 and c[1] % 2])
        self.things = dict(zip(map(tuple, places.tolist()), self.scattered_things, strict=False))

    def random_action(self):
        return self.click_on(
            self.choose([*(self.things if self.generator.random() < 0.85 else self.tiles)])
        )


class Colours(Clicking):
    """A click gives a tile the next of three colours."""

    scattered_things = "aabbcc"

    def click(self, cell):
        if cell in self.things:
            self.things[cell], self.shown = {"a": "b", "b": "c", "c": "a"}[self.things[cell]], True


class Looks(Colours):
    """A click gives a glyph the next of three shapes."""

    GLYPHS = (("a", "010 111 010"), ("b", "111 101 111"), ("c", "101 111 101"))

    def picture(self, mark):
        if rows := dict(self.GLYPHS).get(mark):
            ink = np.array([[*row] for row in rows.split()]) == "1"
            return np.where(ink, self.colours["o"], self.colours["."])
        return super().picture(mark)


class Selecting(Clicking):
    """A click on a piece takes the frame off the last one, and puts it around this one."""

    scattered_things = "aabbc"

    def begin(self):
        self.selected = self.choose([*self.things])

    def click(self, cell):
        if cell in self.things:
            self.shown, self.selected = cell != self.selected, cell

    def frame(self):
        frame, (x, y) = super().frame(), (self.pitch * n for n in self.selected)
        box = frame[y - 1 : y + self.pitch + 1, x - 1 : x + self.pitch + 1]
        box[[0, -1]] = box[:, [0, -1]] = self.colours["*"]
        return frame


class Painting(Clicking):
    """A click on a pot picks its colour, which shows nowhere. A click on a tile paints it so."""

    pitch, scattered_things = 4, "abc" + "d" * 6

    def begin(self):
        self.pots, self.brush = [c for c, mark in self.things.items() if mark != "d"], None

    def click(self, cell):
        if cell in self.pots:
            self.brush = self.things[cell]
        elif cell in self.things and self.brush:
            self.shown, self.things[cell] = self.things[cell] != self.brush, self.brush

    def frame(self):
        frame = super().frame()
        for x, y in self.pitch * np.array(self.pots):
            pot = frame[y : y + self.pitch, x : x + self.pitch]
            pot[[0, -1]] = pot[:, [0, -1]] = self.colours["."]
        return frame


class Rings(Clicking):
    """Each of two buttons turns a ring of tiles. The rings share two tiles."""

    ROUND = ((0, 0), (2, 0), (4, 0), (4, 2), (4, 4), (2, 4), (0, 4), (0, 2))
    size = 5, 5

    def begin(self):
        corners = {(9, 1): (1, 1), (1, 9): (3, 3)}
        self.rings = {b: [beside(at, step) for step in self.ROUND] for b, at in corners.items()}
        self.things = {c: self.choose("abcde") for ring in self.rings.values() for c in ring}
        self.things |= dict(zip(self.rings, "o*", strict=True))

    def random_action(self):
        return self.click_on(self.choose([*self.rings, *self.rings, self.choose([*self.tiles])]))

    def click(self, cell):
        if ring := self.rings.get(cell):
            turned = [self.things[place] for place in ring[-1:] + ring[:-1]]
            self.things |= dict(zip(ring, turned, strict=True))
            self.shown = True


class Summoning(Clicking):
    """A click draws a block of three pixels a side half of the way to it."""

    pitch, size = 1, (17, 17)

    def begin(self):
        self.draw(tuple(self.generator.integers(3, 32, size=2).tolist()))

    def draw(self, centre):
        self.centre = centre
        self.things = {beside(centre, (dx, dy)): "a" for dx in (-1, 0, 1) for dy in (-1, 0, 1)}

    def random_action(self):
        return CLICK, *(self.choose(range(2 + n % 2, 33, 2)) for n in self.centre)

    def click(self, cell):
        self.shown = cell != self.centre
        self.draw(tuple((a + b) // 2 for a, b in zip(cell, self.centre, strict=True)))


WORLDS = (
    *(Walking, Pushing, Chains, Carrying, Patrols, Chasing, Sliding, Hopping, Portals, Belts),
    *(Rolling, Crowds, Storing, Stacked, Wrapping, Unlocking),
    *(Doors, Turning, Scrolling, Undoing, Budget, Perils, Collecting),
    *(Colours, Looks, Selecting, Painting, Rings, Summoning),
)


class Trial(NamedTuple):
    """One step: whether the model foresaw all of it, and what kind of step it was."""

    right: bool
    shown: bool
    foreseeable: bool
    ending: Ending


def teach(model, world, action):
    """Have the model predict one action, and then learn what came of it."""
    guess, expected = model.predict(action), model.predict_ending(action)
    reward = model.predict_reward(action)
    if ending := world.step(action):
        model.learn_ending(action, ending)
    else:
        model.learn(action, frame := world.frame(), world.reward)
    right = (expected, reward) == (ending, world.reward)
    right = right and (bool(ending) or np.array_equal(guess, frame))
    return Trial(right, world.shown, world.foreseeable, ending)


def live(world, steps, model=None):
    """Play at random, from a new level and on through others. Gives the model and its trials."""
    model, trials = model or SymbolicWorldModel(), []
    model.reset(world.start())
    for _ in range(steps):
        if world.count == world.level_steps:
            model.reset(world.start())
        trials.append(teach(model, world, world.random_action()))
        if trials[-1].ending:
            model.reset(world.start())
    return model, trials


def accuracy(trials):
    """The share that was right, of the steps that could be foreseen."""
    return float(np.mean([trial.right for trial in trials if trial.foreseeable]))
