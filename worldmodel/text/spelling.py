"""How a name is spelt in a text: bare where it cannot be misread, and otherwise in quotes."""

import json
import re
from collections import Counter
from collections.abc import Container, Mapping
from functools import cache

from ..language.expressions import PRIMITIVES
from .parsing import Glossary, tokens_of

_LINKING = "a an and any either from if in is it just like missing neither none nor not or out"
LINKS = frozenset(tokens_of(f"{_LINKING} tile to unless when without"))
"""The words that hold a clause together."""
_NUMBERED = frozenset(tokens_of("channel key value"))
"""The words that make a name for whatever has only a number."""
_BARE = re.compile(r"([A-Za-z_]{2,})( ?[0-9]+)?")
_UNCOUNTED = re.compile(
    r"background|blank|empty|fire|floor|food|gold|grass|ground|ice|lava|nothing|sand|snow|unseen"
    r"|water|.*[^s]s|.{2,}ed",
    re.IGNORECASE,
)
"""Names that read better with no article: stuffs, plurals and participles."""


def quoted(name: str) -> str:
    """A name as one token, whatever it holds."""
    text = json.dumps(name, ensure_ascii=not name.isprintable())
    # `filled` takes "(s)" for a plural.
    return text.replace("(s)", r"\u0028s)")


def _is_bare(name: str, reserved: Container[str]) -> bool:
    if not (match := _BARE.fullmatch(name)):
        return False
    word, number = "".join(tokens_of(match[1])), match[2]
    return bool(word) and word not in reserved and not (number and word in _NUMBERED)


class Spellings[T](Glossary[T]):
    """Reads some names, whose `texts` it has chosen. Of equal names only the first is used."""

    def __init__(self, names: Mapping[T, str], reserved: Container[str] = LINKS) -> None:
        super().__init__()
        self.texts: dict[T, str] = {}
        uses = Counter(map(tokens_of, names.values()))
        for meaning, name in names.items():
            if name and self.define(quoted(name), meaning):
                bare = uses[tokens_of(name)] == 1 and _is_bare(name, reserved)
                self.texts[meaning] = name if bare and self.define(name, meaning) else quoted(name)


@cache
def _whole_templates() -> set[tuple[str, ...]]:
    return {tokens_of(word.template) for word in PRIMITIVES.values()}


class Nouns[T](Glossary[T]):
    """Reads what can follow "it is": names with any article or none. `texts` has the best."""

    def __init__(self) -> None:
        super().__init__()
        self.texts: dict[T, str] = {}

    def add(self, meaning: T, text: str, counted: bool, prefix: str = "") -> None:
        """Take up a spelt name, unless the language has that phrase itself, as it has "a mover"."""
        word, article = text.strip('"'), ""
        if counted and re.fullmatch(r"[A-Za-z][\w ]+", word) and not _UNCOUNTED.fullmatch(word):
            article = "an " if word[0] in "aeiouAEIOU" else "a "
        for each in ("", "a ", "an "):
            phrase = prefix + each + text
            free = tokens_of(phrase) not in _whole_templates() and self.define(phrase, meaning)
            if free and each == article:
                self.texts[meaning] = phrase
