"""The names by which a theory speaks of keys, channels, cells and pictures."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from ..cells import A_READING, Cell
from ..grids import CLICK, COLOUR_NAMES, LONGEST_SIDE, MOST_KEYS
from ..language.labels import Labels
from ..language.pictures import Picture
from . import parsing as p
from .spelling import Spellings

RESERVED = frozenset(
    p.tokens_of(
        "a action an and any anything backdrop block board cell click clicked edge facing figure "
        "from if in is it key marked nothing of or patch shaped sprite thing unless value with"
    )
)
"""A name that is one of these words is written in quotes."""
A_NUMBER = p.number(A_READING)
MOST_HUES = 3
"""A figure of so many colours, or fewer, has them in its name."""
_BLOCK, _SORT = "{} {}×{} block", "{} cell"


def with_article(noun: str) -> str:
    return f"{'an' if noun.lstrip('"(')[:1].lower() in 'aeiou' else 'a'} {noun}"


def block(cell: Cell, width: int, height: int) -> Picture:
    """A rectangle of one colour."""
    return Picture.of(np.zeros((height, width), int), lambda _: cell)


def after_article[T](parser: p.Parser[T]) -> p.Parser[T]:
    """Reads what `with_article` writes."""
    return p.phrase("{} {}", lambda _, found: found, p.choice(["a", "an"]), parser)


def _things_named(
    layers: Sequence[str], values: Sequence[dict[int, str]]
) -> dict[tuple[int, int], str]:
    """The names of things, by their layers and numbers. In a layer with no named numbers, 1 is
    called after the layer. A name that an earlier layer has is told apart by its own layer's."""
    names, taken = {}, set[str]()
    for layer, own in enumerate(values):
        title = layers[layer] if layer < len(layers) else ""
        things = {number: name for number, name in (own or {1: title}).items() if number}
        for number, name in things.items():
            names[layer, number] = f"{name} {title}" if name and name in taken else name
        taken.update(things.values())
    return names


class Nouns:
    """Writes and reads one world's names. Each `a_…` reads what the method of its name writes."""

    def __init__(
        self,
        labels: Labels,
        channels: int,
        is_layered: bool,
        plain: tuple[str, ...] | None = None,
        is_stacked: bool = False,
    ) -> None:
        self.channels, self.is_layered, self.is_stacked = channels, is_layered, is_stacked
        self.figures: list[Picture] = []
        """The pictures of the legend, which are numbered from 1."""
        self._figure_numbers: dict[Picture, int] = {}
        self._families: dict[frozenset[Picture], str] = {}
        self._a_family = p.Glossary[tuple[Picture, ...]]()
        self.portraits: dict[Picture, Picture] = {}
        """For some kinds, the picture by which they are written."""
        self.mentioned: dict[str, Picture] = {}
        """Every picture that has been named."""
        self._keys = Spellings(dict(enumerate(labels.actions)), RESERVED)
        self._channels = Spellings(dict(enumerate(labels.channels[:channels])), RESERVED)
        values = [*map(dict, labels.values), *({} for _ in range(max(channels, 1)))]
        reserved, values = RESERVED - {"key"}, values[: max(channels, 1)]
        self._numbers = [Spellings({} if is_layered else names, reserved) for names in values]
        self.is_coloured = plain is None and not (channels or values[0])
        if is_layered:
            layers = ((), values[:1]) if is_stacked else (labels.channels[:channels], values)
            named = _things_named(*layers)
            names: dict[Cell, str] = {self.alone(*thing): name for thing, name in named.items()}
        else:
            listed = COLOUR_NAMES if self.is_coloured else plain or ()
            names = {} if channels else {**values[0], **dict(enumerate(listed))}
        self._cells = Spellings(names, RESERVED)
        self.a_key: p.Parser[int] = p.called(
            "a key",
            p.either(
                p.phrase("key {}", p.same, p.number(range(MOST_KEYS))),
                p.word("a click", CLICK),
                self._keys,
            ),
        )
        numbered = p.phrase("channel {}", p.same, p.number(range(max(channels, 1))))
        self.a_channel: p.Parser[int] = p.called("a channel", p.either(numbered, self._channels))
        readings = [p.either(A_NUMBER, names) for names in self._numbers]
        spelt = p.phrase(f"({', '.join(['{}'] * channels)})", p.together, *readings)
        short = p.phrase("({})", lambda number: self.alone(0, number), self._numbers[0])
        spelt = p.either(spelt, short) if channels else p.phrase("value {}", p.same, A_NUMBER)
        self.a_first_name: p.Parser[int] = self._numbers[0] if channels else p.Glossary()
        """Reads the name of a number in the first channel."""
        self.a_cell: p.Parser[Cell] = p.called("a name or a value", p.either(self._cells, spelt))
        dot = p.phrase("{} block" if self.is_coloured else "{}", Picture.dot, self.a_cell)
        side = p.number(range(1, 2 * LONGEST_SIDE + 1))
        plainly = p.either(p.phrase(_BLOCK, block, self.a_cell, side, side), dot)
        hues = p.optional(p.listed(p.called("a colour", self._cells), "and"), ())
        figure = p.phrase("{} figure {}", self._figure, hues, p.number(range(1, 2**31)))
        self.a_picture: p.Parser[Picture] = p.either(after_article(plainly), figure)

    def alone(self, layer: int, number: int) -> Cell:
        """The cell that has a number in one channel, counted from 0, and nothing else."""
        return tuple(number * (channel == layer) for channel in range(self.channels))

    def _figure(self, hues: tuple[Cell, ...], number: int) -> Picture:
        if number > len(self.figures):
            raise ValueError(f"figure {number} is not drawn anywhere")
        if strange := {*hues} - {*self.figures[number - 1].colours}:
            raise ValueError(f"figure {number} is drawn with no {self.cell(min(strange))}")
        return self.figures[number - 1]

    def action(self, key: int) -> str:
        """An action's name, or `key 3`, or `a click`."""
        return self._keys.texts.get(key, "a click" if key == CLICK else f"key {key}")

    def subject(self, key: int) -> str:
        """An action as the subject of a sentence."""
        return "the action " * (key in self._keys.texts) + self.action(key)

    @property
    def a_subject(self) -> p.Parser[int]:
        return p.either(p.phrase("the action {}", p.same, self.a_key), self.a_key)

    def channel(self, channel: int) -> str:
        """A channel's name, or `channel 2`."""
        return self._channels.texts.get(channel, f"channel {channel}")

    def cell(self, cell: Cell) -> str:
        """What a grid holds at one place, such as `red`, `value 20` or `(door, red, locked)`."""
        if cell in self._cells.texts or isinstance(cell, int):
            return self._cells.texts.get(cell, f"value {cell}")
        if cell[0] in self._numbers[0].texts and not any(cell[1:]):
            return f"({self._numbers[0].texts[cell[0]]})"
        return f"({', '.join(self.number(*each) for each in enumerate(cell))})"

    def number(self, channel: int, number: int) -> str:
        """The name of a number in a channel, or else its digits."""
        return self._numbers[channel].texts.get(number, str(number))

    def reading(self, channel: int, number: int) -> str:
        """A channel and what it holds."""
        if channel in self._channels.texts and number in self._numbers[channel].texts:
            return f"{self.channel(channel)} {self._numbers[channel].texts[number]}"
        return f"{number} in {self.channel(channel)}"

    def a_reading[T](self, build: Callable[[int, Any], T]) -> p.Parser[T]:
        def read(line: p.Line, at: int) -> list[tuple[T, int]]:
            found = []
            for channel, start in self.a_channel(line, at):
                numbers = p.either(A_NUMBER, self._numbers[channel])(line, start)
                found += ((build(channel, number), end) for number, end in numbers)
            return found

        numbered = p.phrase("{1} in {0}", build, self.a_channel, A_NUMBER)
        return p.either(numbered, read)

    def sort(self, number: int) -> str | None:
        """The cells that have a named number in their first channel, such as `a wall cell`."""
        name = self._numbers[0].texts.get(number) if self.channels else None
        return name and with_article(_SORT.format(name))

    @property
    def a_sort(self) -> p.Parser[int]:
        sort: p.Parser[int] = p.phrase(_SORT, int, self.a_first_name)
        return after_article(sort)

    def name_family(self, kinds: Iterable[Picture | None]) -> str | None:
        """Call one thing's four looks after what their first channel holds, if that has a name."""
        looks: Any = frozenset(filter(None, kinds))
        if not self.channels or any(look.size != (1, 1) for look in looks):
            return None
        names = {self._numbers[0].texts.get(look.colours[0][0]) for look in looks}
        name = names.pop() if len(names) == 1 < len(looks) else None
        if name and p.tokens_of(name)[0] not in RESERVED and self._a_family.define(name, (*looks,)):
            self._families[looks] = f"the {name}"
        return self._families.get(looks)

    def kinds(self, kinds: frozenset[Picture]) -> str:
        """Any of some pictures."""
        if name := self._families.get(kinds):
            self.mentioned[name] = min(kinds)
        pictures = (self.portraits.get(kind, kind) for kind in sorted(kinds))
        return name or " or ".join(map(self.picture, pictures))

    @property
    def some_kinds(self) -> p.Parser[tuple[Picture, ...]]:
        return p.either(p.listed(self.a_picture, "or"), self._a_family)

    def picture(self, picture: Picture) -> str:
        """A picture's name. One that is no plain block joins the legend."""
        self.mentioned[name := self._name(picture)] = picture
        return name

    def _name(self, picture: Picture) -> str:
        if picture.size == (1, 1) and picture.colours:
            return with_article(self.cell(picture.colours[0]) + " block" * self.is_coloured)
        height, width = picture.size
        if len(picture.colours) == 1 and not any(picture.packed):
            return with_article(_BLOCK.format(self.cell(picture.colours[0]), width, height))
        if picture not in self._figure_numbers:
            self.figures.append(picture)
            self._figure_numbers[picture] = len(self.figures)
        name, hues = f"figure {self._figure_numbers[picture]}", picture.colours
        if self.is_coloured and len(hues) <= MOST_HUES and {*hues} <= self._cells.texts.keys():
            return f"the {p.joined(map(self.cell, hues), 'and')} {name}"
        return name
