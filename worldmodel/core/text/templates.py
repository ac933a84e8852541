"""Reads files of templates: laws that have blanks, written "a thing", in place of their kinds."""

from functools import lru_cache
from os import PathLike
from pathlib import Path

from ...labels import Labels
from ...text.parsing import Line
from ..language.laws import Law
from .document import numbered_lines, on_line
from .nouns import Nouns
from .sentences import a_law

SHIPPED = Path(__file__).parents[1] / "templates.txt"
LARGEST_FILE, MOST_TEMPLATES = 2**20, 256


def read_templates(file: str | PathLike[str]) -> tuple[Law, ...]:
    """The templates in a file, or a `ValueError` that names it and the cause."""
    path = Path(file)
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise ValueError(f"it is larger than {LARGEST_FILE >> 20} MiB")
        return _parsed(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    except (ValueError, OSError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise ValueError(f"{path} cannot be read as templates: {cause}") from None


@lru_cache(maxsize=8)
def _parsed(text: str) -> tuple[Law, ...]:
    parser, templates = a_law(Nouns(Labels(), 0, False)), list[Law]()
    for number, line in numbered_lines(text).items():
        with on_line(number):
            if len(templates) == MOST_TEMPLATES:
                raise ValueError(f"a file has at most {MOST_TEMPLATES} templates")
            templates.append(Line(line).read(parser))
    return tuple(templates)
