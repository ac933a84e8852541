"""Languages and chains of languages, from the tables in which people keep them."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import median
from typing import Literal

from ...envs.errors import InputError
from ...envs.storage import atomic_path
from .iterated import Generation
from .language import Language, Words, spell
from .sheets import Sheet, read_sheet

type Symbols = Literal["words", "characters"]

MEANING = "meaning.*"
MESSAGE = "message|signal"
WORD = re.compile(r"""[^\s,;|+\[\]()'"]+""")
"""Whatever lies between separators, so that `3 1`, `3,1` and `[3, 1]` all read alike."""


def read_language(path: Path, symbols: Symbols | None = None) -> Language:
    """Read a table with the columns `meaning` and `message`."""
    return _language(read_sheet(path, [MEANING, MESSAGE]), symbols)


def read_chains(path: Path, symbols: Symbols | None = None) -> list[Generation]:
    """Read a table of `chain`, `generation`, `meaning`, `signal` and, optionally, `condition`."""
    sheet = read_sheet(path, ["chain", "generation", MEANING, MESSAGE])
    language = _language(sheet, symbols)
    conditions = sheet.column("condition") if sheet.names("condition") else ["all"] * len(language)
    rows = defaultdict(list)
    keys = zip(conditions, sheet.column("chain"), sheet.column("generation"), strict=True)
    for row, (condition, chain, generation) in enumerate(keys):
        if not re.fullmatch(r"\d{1,9}(\.0*)?", generation):
            raise sheet.error(row, f"the generation {generation!r} is not a whole number")
        rows[condition, chain, int(float(generation))].append(row)
    usual = median(map(len, rows.values()))
    for (_, chain, generation), members in rows.items():
        where = f"generation {generation} of chain {chain!r}"
        _refuse_repeats(sheet, language, members, where)
        # A mistyped label makes a chain of one row, which would count as fully expressive.
        if len(members) == 1 < usual:
            raise sheet.error(members[0], f"this is the only row of {where}")
    return [
        Generation(condition, chain, generation, language.take(members))
        for (condition, chain, generation), members in rows.items()
    ]


def write_language(path: Path, language: Language) -> None:
    """Write the table that `read_language` reads."""
    rows = zip(map(spell, language.meanings), map(spell, language.messages), strict=True)
    _write(path, ["meaning", "message"], rows)


def write_chains(path: Path, generations: Iterable[Generation]) -> None:
    """Write the table that `read_chains` reads. Signals must be made of single characters."""
    rows = (
        (one.condition, one.chain, one.number, spell(meaning), "".join(signal))
        for one in generations
        for meaning, signal in zip(one.language.meanings, one.language.messages, strict=True)
    )
    _write(path, ["condition", "chain", "generation", "meaning", "signal"], rows)


def _write(path: Path, header: list[str], rows: Iterable[Sequence[object]]) -> None:
    with atomic_path(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows([_as_text(str(cell)) for cell in row] for row in rows)


def _as_text(cell: str) -> str:
    """Keep a spreadsheet from running a cell as a formula. Reading drops the quote again."""
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@")) else cell


def _language(sheet: Sheet, symbols: Symbols | None) -> Language:
    meanings, messages = _meanings(sheet), _messages(sheet, symbols)
    try:
        return Language(tuple(meanings), tuple(messages))
    except InputError as error:
        raise InputError(f"{sheet.path}: {error}") from error


def _meanings(sheet: Sheet) -> list[Words]:
    """The words of the column `meaning`, or else one part from each `meaning_…` column."""
    names = sheet.names("meaning") or sheet.names(MEANING)
    if len(names) == 1:
        return [_words(cell) for cell in sheet.column(names[0])]
    return list(zip(*(sheet.column(name) for name in names), strict=True))


def _messages(sheet: Sheet, symbols: Symbols | None) -> list[Words]:
    name, *others = sheet.names(MESSAGE)
    cells = sheet.column(name)
    if others:
        raise InputError(f"{sheet.path} has both a message and a signal column. Keep one.")
    split = _words if (symbols or _symbols_of(sheet, cells)) == "words" else tuple
    return [split(cell) for cell in cells]


def _words(cell: str) -> Words:
    return tuple(WORD.findall(cell)) or (cell,)


def _symbols_of(sheet: Sheet, cells: list[str]) -> Symbols:
    """Whether a symbol is a word or a character, where the cells leave no doubt."""
    words = [_words(cell) for cell in cells]
    separated = sum(len(message) > 1 for message in words)
    numeric = all(word.isdecimal() for message in words for word in message)
    unbroken = [row for row, message in enumerate(words) if len(message) == 1 < len(message[0])]
    if not unbroken or separated > (0 if numeric else len(cells) / 2):
        return "words"
    if not separated and not numeric:
        return "characters"
    raise sheet.error(
        unbroken[0],
        f"{cells[unbroken[0]]!r} could be one symbol or one for each character. "
        "Pass --symbols words or --symbols characters",
    )


def _refuse_repeats(sheet: Sheet, language: Language, rows: list[int], where: str) -> None:
    seen = set()
    for row in rows:
        if language.meanings[row] in seen:
            raise sheet.error(
                row,
                f"{where} has a second signal for {spell(language.meanings[row])!r}. "
                "If two experiments number their chains alike, add a condition column",
            )
        seen.add(language.meanings[row])
