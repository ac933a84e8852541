"""Channels and their numbers by name: `a key`, `locked`, `3 in state`, and the cell `(door, red)`.

A *trait* is one number in one channel. A *layer* is a channel whose 0 is called "nothing", or a
plane of zeros and ones. The first channel and the layers say what a cell holds, and the other
channels say how it is.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from ..cells import A_READING
from ..grids import MOST_CHANNELS
from ..labels import Labels
from ..table import WORD
from . import parsing as p
from .parsing import Parser, phrase, tokens_of
from .spelling import Nouns, Spellings

TESTED = range(WORD - 1)
"""The numbers that a condition can tell apart in a channel."""
_NOTHING, _MISSING, _OUT_OF_RANGE = "nothing", "missing", "out of range"
_UNREMARKABLE = ("plain", "normal", "default")
"""A channel whose 0 has such a name is left out of the name of a cell that holds 0 there."""

type Reading = int | None
"""None is what a condition reads where there is no cell, or the number is not among `TESTED`."""
type Said = tuple[int, tuple[Reading, ...]]
"""A channel, and some readings of it."""


def _of_one_channel(traits: tuple[tuple[int, int], ...]) -> Said:
    channels, readings = zip(*traits, strict=True)
    if len(set(channels)) > 1:
        raise ValueError("these names are of different channels, so each needs its own clause")
    return channels[0], readings


class Traits:
    """Writes and reads what the channels of some cells hold, by the world's names."""

    def __init__(self, labels: Labels, cells: Sequence[tuple[int, ...]]) -> None:
        self._cells = cells
        self._held = [set(readings) for readings in zip(*cells, strict=True)]
        self._channels = Spellings(dict(enumerate(labels.channels)))
        named = {k: Spellings(dict(names)) for k, names in enumerate(labels.values) if names}
        self.named = sorted({*self._channels.texts, *named})
        """The channels that have a name, or a number with one."""
        self._words = {k: named.get(k) or Spellings[int]({}) for k in range(MOST_CHANNELS)}
        self._layers = {k for k in named if named[k].texts.get(0, "").casefold() == _NOTHING}
        self._bare = {(k, n): text for k in named for n, text in named[k].texts.items()}
        self._nouns = Nouns[tuple[int, int]]()
        if cells and not named and all(held <= {0, 1} for held in self._held):
            self._layers = set(range(len(self._held)))
            self._bare = {(k, 1): text for k, text in self._channels.texts.items()}
            for k, text in self._channels.texts.items():
                self._nouns.add((k, 0), text, counted=True, prefix="without ")
        uses = Counter(map(tokens_of, self._bare.values()))
        self._bare = {t: text for t, text in self._bare.items() if uses[tokens_of(text)] == 1}
        for (k, n), text in self._bare.items():
            self._nouns.add((k, n), text, counted=k == 0 or k in self._layers)
        numbered = phrase("channel {}", p.same, p.number(range(MOST_CHANNELS)))
        self.a_channel = p.called("a channel", p.either(self._channels, numbered))

    def channel(self, channel: int) -> str:
        """What `a_channel` reads."""
        return self._channels.texts.get(channel, f"channel {channel}")

    def thing(self, channel: int, reading: int, article: bool) -> str:
        """Whatever has a trait, as a noun."""
        trait, noun = (channel, reading), "a thing" if article else "thing"
        if channel not in self.named:
            return f"{noun} whose channel {channel} is {reading}"
        if trait in self._bare and (channel == 0 or channel in self._layers):
            return self._nouns.texts.get(trait, self._bare[trait]) if article else self._bare[trait]
        return f"{noun} that is {self.write(channel, [reading], ''.join)}"

    def _word(self, channel: int, reading: Reading) -> str:
        texts = self._words[channel].texts
        if reading is not None:
            return texts.get(reading, str(reading))
        if channel < len(self._held) and not self._held[channel] <= {*TESTED}:
            return _OUT_OF_RANGE
        taken = channel in self._layers or _NOTHING in map(str.casefold, texts.values())
        return _MISSING if taken else _NOTHING

    def write(
        self, channel: int, readings: Sequence[Reading], join: Callable[[list[str]], str]
    ) -> str:
        """Some readings, joined. Their channel follows unless their names alone tell it."""
        nouns = [self._nouns.texts.get((channel, n), "") for n in readings if n is not None]
        if readings and len(nouns) == len(readings) and all(nouns):
            return join(nouns)
        return f"{join([self._word(channel, n) for n in readings])} in {self.channel(channel)}"

    def parser(self, joined: Callable[[Parser[Any]], Parser[tuple[Any, ...]]]) -> Parser[Said]:
        """Reads what `write` writes. `joined` makes a parser of several from a parser of one."""
        absent = (p.word(text, None) for text in (_NOTHING, _MISSING, _OUT_OF_RANGE))
        unnamed = p.either(p.number(A_READING), *absent)

        def of_channel(channel: int) -> Parser[Said]:
            def this_channel(line: p.Line, at: int) -> list[tuple[int, int]]:
                return [each for each in self.a_channel(line, at) if each[0] == channel]

            readings = joined(p.preferably(self._words[channel], unnamed))
            return phrase("{1} in {0}", p.together, this_channel, readings)

        alone = phrase("{}", _of_one_channel, joined(self._nouns))
        return p.called("a name", p.either(*map(of_channel, self.named), alone))

    def cell_names(self) -> dict[tuple[int, ...], str]:
        """Each cell by what it holds, and by any other channels that tell it from its like."""
        if not self.named:
            return {}
        channels = range(len(self._held))
        things = [k for k in channels if k == 0 or k in self._layers]
        kinds = defaultdict[tuple[int, ...], list[tuple[int, ...]]](list)
        for cell in self._cells:
            kinds[tuple(cell[k] for k in things)].append(cell)
        names = {}
        for kin in kinds.values():
            held = [k for k in things if kin[0][k] or k not in self._layers]
            # What every cell holds, such as a background, is worth saying only by itself.
            held = [k for k in held if len(self._held[k]) > 1] or held
            readings = {k: {cell[k] for cell in kin} for k in channels}
            varied = [k for k in channels if len(readings[k]) > 1]
            for cell in kin:
                told = held + [
                    k for k in varied if cell[k] or self._word(k, 0) not in _UNREMARKABLE
                ]
                words = [self._part(k, cell[k], readings[k]) for k in told]
                names[cell] = f"({', '.join(words) or _NOTHING})"
        return names

    def _part(self, channel: int, reading: int, rivals: set[int]) -> str:
        """One part of a cell's name. Names that miss some of its rivals are meant for others."""
        if all((channel, rival) in self._bare for rival in rivals):
            return self._bare[channel, reading]
        texts = self._words[channel].texts
        return f"{texts[reading] if rivals <= texts.keys() else reading} in {self.channel(channel)}"
