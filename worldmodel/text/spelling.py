"""How a name is spelt in a text: bare where it cannot be misread, and otherwise in quotes."""

import json
import re
from collections import Counter
from collections.abc import Container, Mapping

from .parsing import Glossary, tokens_of

_NUMBERED = frozenset(tokens_of("channel key value"))
"""The words that make a name for whatever has only a number."""
_BARE = re.compile(r"([A-Za-z_]{2,})( ?[0-9]+)?")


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

    def __init__(self, names: Mapping[T, str], reserved: Container[str]) -> None:
        super().__init__()
        self.texts: dict[T, str] = {}
        uses = Counter(map(tokens_of, names.values()))
        for meaning, name in names.items():
            if name and self.define(quoted(name), meaning):
                bare = uses[tokens_of(name)] == 1 and _is_bare(name, reserved)
                self.texts[meaning] = name if bare and self.define(name, meaning) else quoted(name)
