"""Read and write the symbols in a table's cell.

Only separators, and a list's brackets and quotes, are dropped.
"""

import json
import re
from typing import Literal

from .language import Words
from .sheets import MISSING, Sheet

type Symbols = Literal["words", "characters"]

WORD = re.compile(r"[^\s,]+")
BRACKETED = re.compile(r"\[([^][()]+)\]|\(([^][()]+)\)")
NUMBER = re.compile(r"-?\d+(\.\d*)?")
QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""")
_ITEMS = rf"\s*(?:(?:{QUOTED.pattern})[\s,]*)+"
QUOTED_LIST = re.compile(rf"\[{_ITEMS}\]|\({_ITEMS}\)")
JOINED = re.compile(r"\w[;|+]\w")
"""A pattern for the marks with which other programs join symbols."""
PLAIN = re.compile(r"\w[\w.-]*")
CHOOSE = "Pass --symbols words or --symbols characters"


def read_words(cells: list[str]) -> list[Words]:
    """Read each cell of a column as its words, or as its items if it is a list.

    Brackets around bare words make a list only if the whole column has them.
    """
    bracketed = [BRACKETED.fullmatch(cell) for cell in cells]
    inner = [tuple(WORD.findall(found[0][1:-1])) if found else () for found in bracketed]
    all_lists = all(inner) and max(map(len, inner)) > 1
    return [
        _quoted_items(cell)
        or (items if all_lists or all(map(NUMBER.fullmatch, items)) else ())
        or tuple(WORD.findall(cell))
        or (cell,)
        for cell, items in zip(cells, inner, strict=True)
    ]


def read_messages(sheet: Sheet, name: str, symbols: Symbols | None) -> list[Words]:
    """Read a column of messages. A list of quoted symbols reads alike whatever `symbols` is."""
    cells = sheet.column(name)
    messages = read_words(cells)
    bare = {row: messages[row] for row, cell in enumerate(cells) if not _quoted_items(cell)}
    if (symbols or _symbols_of(sheet, cells, bare)) == "characters":
        return [tuple(cell) if row in bare else messages[row] for row, cell in enumerate(cells)]
    return messages


def write_words(words: Words) -> str:
    """Write a cell that `read_words` reads back, and that no spreadsheet runs as a formula."""
    plain = all(PLAIN.fullmatch(word) and word not in MISSING for word in words)
    return " ".join(words) if plain else _quoted_list(words)


def write_message(message: Words) -> str:
    """Write a message so that `read_messages` will not take one long symbol for several."""
    return _quoted_list(message) if len(message) == 1 < len(message[0]) else write_words(message)


def _quoted_list(words: Words) -> str:
    return "[" + ", ".join("'" + re.sub(r"['\\]", r"\\\g<0>", word) + "'" for word in words) + "]"


def _quoted_items(cell: str) -> Words:
    """Return the strings of a list as Python, NumPy or JSON writes it, or none if it is no list."""
    if not QUOTED_LIST.fullmatch(cell):
        return ()
    try:
        return tuple(json.loads(cell))
    except ValueError:
        return tuple(re.sub(r"""\\(['"\\])""", r"\1", item[1:-1]) for item in QUOTED.findall(cell))


def _symbols_of(sheet: Sheet, cells: list[str], messages: dict[int, Words]) -> Symbols:
    """Whether a symbol is a word or a character, where the rows of `messages` leave no doubt."""
    unbroken = [row for row, words in messages.items() if words == (cells[row],) and cells[row][1:]]
    separated = sum(len(words) > 1 for words in messages.values())
    vocabulary = {word for words in messages.values() for word in words}
    text = "".join(vocabulary - MISSING)
    numeric = any(map(str.isdecimal, text)) and not any(map(str.isalpha, text))
    if not unbroken or separated > (0 if numeric else len(messages) / 2):
        _refuse_doubtful_words(sheet, messages, numeric)
        return "words"
    joined = [row for row in unbroken if JOINED.search(cells[row])]
    if len(joined) > len(messages) / 2:
        raise sheet.error(
            joined[0],
            f"{cells[joined[0]]!r} may be symbols joined by + ; or |, but only spaces and commas "
            f"separate symbols. Put spaces in their place, or keep them: {CHOOSE.lower()}",
        )
    if not separated and not numeric:
        return "characters"
    raise sheet.error(
        unbroken[0],
        f"{cells[unbroken[0]]!r} could be one symbol or one for each character. {CHOOSE}",
    )


def _refuse_doubtful_words(sheet: Sheet, messages: dict[int, Words], numeric: bool) -> None:
    for row, words in messages.items():
        for word in words:
            if numeric and word in MISSING:
                raise sheet.error(row, f"{word!r} among numbers marks a missing symbol")
            if word[1:] and any(word.count(a) != word.count(b) for a, b in ("[]", "()")):
                raise sheet.error(
                    row,
                    f"the bracket in {word!r} could belong to a list or to the symbol. Write every "
                    "message as a plain list, or keep the bracket: pass --symbols words",
                )
