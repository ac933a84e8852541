"""Reading a line by the templates that write it.

A parser gives every way in which it can read on from a token, as (value, next token) pairs. The
line remembers the furthest token at which any parser stuck, which is where the mistake is.
"""

import re
import string
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import Any

from rapidfuzz import process
from rapidfuzz.distance import OSA

LONGEST_LINE = 100_000
"""In characters."""

_TOKEN = re.compile(
    r"""  "(?:[^"\\]|\\.)*" | \#.* | (?<![\w"])[-−–]\d*\.?\d+ | \d*\.\d+ | \d+ | ['’][sS]\b
        | [^\W\d]+(?:\(s\))? | ,\? | [^\s-]""",
    re.VERBOSE,
)
_TRAILING_DASH = re.compile(r"""-(?![\w"(])|\s+-\s*(?:[.,)\]]|$)""")
_ARTICLES = {"the", "its"}
_SPELLINGS = {"×": "x", "’s": "'s", "are": "is", "includes": "include", "lacks": "lack"}
_SPELLINGS |= {"gray": "grey", "color": "colour", "colors": "colours", "colored": "coloured"}
_SPELLINGS |= {"value": "colour", "values": "colours"}
_MOST_LISTED = 6


def _plain(word: str) -> str:
    if word.startswith('"'):
        return word
    word = word.casefold().replace("−", "-").replace("–", "-")
    return _SPELLINGS.get(word, word)


def _spelt(text: str) -> list[re.Match[str]]:
    words = (word for word in _TOKEN.finditer(text) if not word[0].startswith("#"))
    return [word for word in words if _plain(word[0]) not in _ARTICLES]


def tokens_of(text: str) -> tuple[str, ...]:
    """The words, numbers and marks of a text. Case, hyphens, articles and comments do not count."""
    return tuple(_plain(word[0]) for word in _spelt(text))


def joined(items: Iterable[str], conjunction: str) -> str:
    """`a, b and c`."""
    *others, last = items
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def capitalised(text: str) -> str:
    """A text with its first letter in upper case, and the rest as it is."""
    return text[:1].upper() + text[1:]


class Line:
    """One line in the course of being read."""

    def __init__(self, text: str) -> None:
        if len(text) > LONGEST_LINE:
            raise ValueError(f"a line has at most {LONGEST_LINE:,} characters")
        self._spelt = _spelt(text)
        self.tokens = [*(_plain(word[0]) for word in self._spelt), ""]
        self.memo: dict[object, list[Any]] = {}
        self._furthest = 0
        self._words: dict[str, bool] = {}
        self._kinds: dict[str, None] = {}
        self._complaint = ""
        self._kind_begins = -1

    def _stuck(self, at: int) -> bool:
        if at > self._furthest:
            self._furthest, self._words, self._kinds, self._complaint = at, {}, {}, ""
        return at == self._furthest

    def has(self, at: int, word: str) -> bool:
        """Whether this word stands there. One that ends in `(s)` may be a plural."""
        token, stem = self.tokens[at], word.removesuffix("(s)")
        if token == stem or (stem != word and token == stem + "s"):
            return True
        if self._stuck(at):
            self._words[stem] = self._words.get(stem, False) or at != self._kind_begins
        return False

    def has_stray_dash(self, at: int, signed: bool) -> bool:
        """Whether a dash beside a number is no part of it, and yet may be meant as its sign. One
        that joins it to a word is a hyphen, if the number can have no sign or is a value's."""
        text, (start, end) = self._spelt[at].string, self._spelt[at].span()
        before = text[self._spelt[at - 1].end() if at else 0 : start]
        hyphen = before == "-" and at > 0 and (not signed or self.tokens[at - 1] == "colour")
        return ("-" in before and not hyphen) or bool(_TRAILING_DASH.match(text, end))

    def complain(self, at: int, cause: str) -> None:
        """Note that what ends before this token is well formed, and cannot be."""
        if self._stuck(at):
            self._complaint = self._complaint or cause

    def read_as[T](self, at: int, kind: str, parser: "Parser[T]") -> list[tuple[T, int]]:
        """What a parser reads. A message speaks of its kind, not of each word that it can begin
        with."""
        outer, self._kind_begins = self._kind_begins, at
        found = list(parser(self, at))
        self._kind_begins = outer
        if outer != at and self._stuck(at):
            self._kinds[kind] = None
        return found

    def _cause(self) -> str:
        if self._complaint:
            return self._complaint
        at, token = self._furthest, self.tokens[self._furthest]
        words = [word for word, listed in self._words.items() if listed]
        wanted = [*self._kinds, *(repr(w) if w else "the end of the line" for w in words)]
        wanted = [*wanted[:_MOST_LISTED], "the like"] if wanted[_MOST_LISTED:] else wanted
        place = f" after {self._spelt[at - 1][0][:40]!r}" if at else ""
        found = repr(self._spelt[at][0][:40]) if token else "the end of the line"
        cause = f"expected {joined(wanted, 'or')}{place}, and found {found}"
        words = [word for word in self._words if word.isalpha()]
        near = process.extractOne(token, words, scorer=OSA.normalized_similarity, score_cutoff=0.6)
        return f"{cause}. Did you mean {near[0]!r}?" if near else cause

    def read[T](self, parser: "Parser[T]") -> T:
        """The first reading of the whole line, or a `ValueError` with the cause."""
        try:
            for value, end in parser(self, 0):
                if self.has(end + (self.tokens[end] == "."), ""):
                    return value
        except RecursionError:
            raise ValueError("its phrases are nested too deeply") from None
        raise ValueError(self._cause())


type Parser[T] = Callable[[Line, int], Iterable[tuple[T, int]]]


@lru_cache(maxsize=1024)
def pieces_of(template: str) -> tuple[str | int, ...]:
    """A template's tokens, and the numbers of the arguments between them."""
    pieces: list[str | int] = []
    for slot, (literal, field, _, _) in enumerate(string.Formatter().parse(template)):
        pieces += tokens_of(literal)
        pieces += [] if field is None else [int(field or slot)]
    return tuple(pieces)


def phrase[T](template: str, build: Callable[..., T], *parsers: Parser[Any]) -> Parser[T]:
    """Reads a template, in which `,?` is a comma that may be left out. `build` is given what
    each `{}` has read, and refuses it with a `ValueError`."""
    pieces = pieces_of(template)

    def read_on(line: Line, at: int, done: int, values: dict[int, Any]) -> Iterator[tuple[T, int]]:
        for index, piece in enumerate(pieces[done:], done + 1):
            if isinstance(piece, int):
                for value, end in parsers[piece](line, at):
                    yield from read_on(line, end, index, values | {piece: value})
                return
            if piece == ",?":
                at += line.tokens[at] == ","
            elif line.has(at, piece):
                at += 1
            else:
                return
        try:
            yield build(*(values[slot] for slot in sorted(values))), at
        except ValueError as error:
            line.complain(at, str(error))

    first = pieces[0] if pieces else None
    if isinstance(first, str) and first != ",?":
        # Most phrases fail at their first word, which needs no generator.
        return lambda line, at: read_on(line, at + 1, 1, {}) if line.has(at, first) else ()
    return lambda line, at: read_on(line, at, 0, {})


def filled(template: str, *texts: object) -> str:
    """What `phrase` reads. `(s)` is a plural, unless the number before it is 1."""
    text = re.sub(r"\b(1 \w+)\(s\)", r"\1", template.replace(",?", ",").format(*texts))
    return text.replace("(s)", "s")


def same[T](value: T) -> T:
    """For a phrase that stands for its one argument."""
    return value


def together(*values: Any) -> tuple[Any, ...]:
    """For a phrase that stands for all of its arguments."""
    return values


def word[T](text: str, value: T) -> Parser[T]:
    """Reads fixed words as a value."""
    return phrase(text, lambda: value)


def either[T](*parsers: Parser[T]) -> Parser[T]:
    """Reads what any of them reads, the earlier first."""
    return lambda line, at: (found for parser in parsers for found in parser(line, at))


def preferably[T](first: Parser[T], second: Parser[T]) -> Parser[T]:
    """Reads what either reads. Words that both can read mean what the first says."""

    def read(line: Line, at: int) -> list[tuple[T, int]]:
        found = list(first(line, at))
        ends = {end for _, end in found}
        return found + [each for each in second(line, at) if each[1] not in ends]

    return read


def optional[T, D](parser: Parser[T], default: D) -> Parser[T | D]:
    """Reads what the parser reads, or nothing."""
    return lambda line, at: [*parser(line, at), (default, at)]


def choice(texts: Sequence[str]) -> Parser[int]:
    """Reads one of some texts as its index."""
    return either(*(word(text, index) for index, text in enumerate(texts)))


def called[T](kind: str, parser: Parser[T]) -> Parser[T]:
    """The same parser, which a message calls by its kind."""
    return lambda line, at: line.read_as(at, kind, parser)


def matching(pattern: str, kind: str) -> Parser[str]:
    """Reads one token of a form."""
    fits = re.compile(pattern).fullmatch
    return called(kind, lambda line, at: [(line.tokens[at], at + 1)] * bool(fits(line.tokens[at])))


def _a_numeral(pattern: str, kind: str, signed: bool) -> Parser[str]:
    token = matching(pattern, kind)

    def read(line: Line, at: int) -> Iterable[tuple[str, int]]:
        if (found := token(line, at)) and line.has_stray_dash(at, signed):
            advice = (
                "Put a minus sign after a space and right before its number, as in 'earns -0.1'"
            )
            line.complain(at + 1, f"the dash beside {line.tokens[at][:20]} is unclear. {advice}")
            return ()
        return found

    return read


def number(allowed: range) -> Parser[int]:
    """Reads a whole number within a range."""

    def checked(digits: str) -> int:
        if len(digits) > 20 or int(digits) not in allowed:
            raise ValueError(f"{digits[:20]} is not from {allowed[0]} to {allowed[-1]}")
        return int(digits)

    return phrase("{}", checked, _a_numeral(r"-?\d+", "a whole number", allowed[0] < 0))


A_DECIMAL = _a_numeral(r"-?\d*\.?\d+", "a number", signed=True)


def decimal(allowed: range, scale: int) -> Parser[int]:
    """Reads a decimal as a whole number of its parts, of which `scale` make one."""

    def checked(digits: str) -> int:
        if len(digits) > 40 or (parts := round(Decimal(digits) * scale)) not in allowed:
            raise ValueError(
                f"{digits[:20]} is not from {allowed[0] // scale} to {allowed[-1] // scale}"
            )
        if Decimal(digits) and not parts:
            raise ValueError(f"{digits[:20]} would be rounded to 0")
        return parts

    return phrase("{}", checked, A_DECIMAL)


def listed[T](item: Parser[T], conjunction: str) -> Parser[tuple[T, ...]]:
    """Reads what `joined` writes, or items with the conjunction between each two."""
    separator = either(word(f",? {conjunction}", True), word(",", False))

    def read(line: Line, at: int) -> Iterator[tuple[tuple[T, ...], int]]:
        found: list[tuple[tuple[T, ...], int, bool]] = []
        found += (((value,), end, True) for value, end in item(line, at))
        seen = set()
        for values, end, _ in found:
            for final, start in separator(line, end):
                for value, after in item(line, start):
                    if (after, final) not in seen:
                        seen.add((after, final))
                        found.append(((*values, value), after, final))
        return ((values, end) for values, end, final in reversed(found) if final)

    return read


def separated[T](item: Parser[T]) -> Parser[tuple[T, ...]]:
    """Reads items with a comma between each two, and as many as there are."""

    def read(line: Line, at: int) -> list[tuple[tuple[T, ...], int]]:
        items = list[T]()
        while found := [*item(line, at)]:
            items.append(found[0][0])
            if not line.has(at := found[0][1], ","):
                return [((*items,), at)]
            at += 1
        return []

    return read


class Glossary[T]:
    """A parser of names that are defined as a text goes along."""

    def __init__(self) -> None:
        self._tree: dict[str | None, Any] = {}

    def define(self, name: str, value: T) -> bool:
        """Give a name its meaning, unless it has one."""
        node = self._tree
        for token in tokens_of(name):
            node = node.setdefault(token, {})
        if node is self._tree or None in node:
            return False
        node[None] = value
        return True

    def __call__(self, line: Line, at: int) -> list[tuple[T, int]]:
        """The names that begin at a token, the longest first."""
        found, node = [], self._tree
        while True:
            found += [(node[None], at)] if None in node else []
            if line.tokens[at] not in node:
                for token in filter(None, node):
                    line.has(at, token)
                return found[::-1]
            node, at = node[line.tokens[at]], at + 1
