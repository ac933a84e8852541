"""Read and write languages, and chains of languages, as the tables that people keep."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import median

from ...envs.errors import InputError
from ...envs.storage import atomic_path
from .cells import Symbols, read_messages, read_words, write_message, write_words
from .iterated import Generation
from .labels import refuse_mixed_case, refuse_respellings, refuse_typos
from .language import Language, Words, spell
from .sheets import Sheet, read_sheet

MEANING = "meaning.*"
MESSAGE = "message|signal"


def read_language(path: Path, symbols: Symbols | None = None) -> Language:
    """Read a table with the columns `meaning` and `message`."""
    return _language(read_sheet(path, [MEANING, MESSAGE]), symbols)


def read_chains(path: Path, symbols: Symbols | None = None) -> list[Generation]:
    """Read a table of `chain`, `generation`, `meaning`, `signal` and, optionally, `condition`."""
    sheet = read_sheet(path, ["chain", "generation", MEANING, MESSAGE])
    language = _language(sheet, symbols)
    conditions = sheet.column("condition") if sheet.names("condition") else ["all"] * len(language)
    chains, numbers = sheet.column("chain"), _generations(sheet)
    _refuse_doubtful_labels(sheet, conditions, chains, numbers, language.meanings)
    rows = defaultdict(list)
    for row, key in enumerate(zip(conditions, chains, numbers, strict=True)):
        rows[key].append(row)
    usual = median(map(len, rows.values()))
    for (condition, chain, generation), members in rows.items():
        where = f"generation {generation} of chain {chain!r}"
        where += f" in the condition {condition!r}" if sheet.names("condition") else ""
        _refuse_repeats(sheet, language, members, where)
        # A mistyped label makes a chain of one row, which would count as fully expressive.
        if len(members) == 1 < usual:
            raise sheet.error(members[0], f"this is the only row of {where}: check its labels")
    return [
        Generation(condition, chain, generation, language.take(members))
        for (condition, chain, generation), members in rows.items()
    ]


def write_language(path: Path, language: Language) -> None:
    """Write the table that `read_language` reads."""
    rows = zip(
        map(write_words, language.meanings), map(write_message, language.messages), strict=True
    )
    _write(path, ["meaning", "message"], rows)


def write_chains(path: Path, generations: Iterable[Generation]) -> None:
    """Write the table that `read_chains` reads."""
    rows = (
        (one.condition, one.chain, one.number, write_words(meaning), write_message(signal))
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
    """Keep a spreadsheet from running a label as a formula."""
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@")) else cell


def _language(sheet: Sheet, symbols: Symbols | None) -> Language:
    meanings, messages = _meanings(sheet), _messages(sheet, symbols)
    refuse_mixed_case(sheet, meanings)
    try:
        return Language(tuple(meanings), tuple(messages))
    except InputError as error:
        raise InputError(f"{sheet.path}: {error}") from error


def _meanings(sheet: Sheet) -> list[Words]:
    """The words of the column `meaning`, or else one part from each `meaning_…` column."""
    names = sheet.names("meaning") or sheet.names(MEANING)
    if len(names) == 1:
        return read_words(sheet.column(names[0]))
    return list(zip(*(sheet.column(name) for name in names), strict=True))


def _messages(sheet: Sheet, symbols: Symbols | None) -> list[Words]:
    name, *others = sheet.names(MESSAGE)
    if set(others) - {name}:
        raise InputError(f"{sheet.path} has both a message and a signal column. Keep one.")
    return read_messages(sheet, name, symbols)


def _generations(sheet: Sheet) -> list[int]:
    cells = sheet.column("generation")
    for row, cell in enumerate(cells):
        if not re.fullmatch(r"\d{1,9}(\.0*)?", cell):
            raise sheet.error(row, f"the generation {cell!r} is not a whole number")
    return [int(float(cell)) for cell in cells]


def _refuse_doubtful_labels(
    sheet: Sheet,
    conditions: list[str],
    chains: list[str],
    generations: list[int],
    meanings: Sequence[Words],
) -> None:
    refuse_respellings(sheet, "condition", conditions, [None] * len(conditions))
    refuse_respellings(sheet, "chain", chains, conditions)
    for name, labels, others in (("condition", conditions, chains), ("chain", chains, conditions)):
        places = list(zip(others, generations, meanings, strict=True))
        refuse_typos(sheet, name, labels, chains, places)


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
