"""Reads files of templates: laws that have blanks, written "a thing", in place of their kinds."""

from functools import lru_cache
from os import PathLike
from pathlib import Path

from ..language.labels import Labels
from ..language.laws import Law
from .document import blaming, numbered_lines
from .loading import read_file
from .nouns import Nouns
from .parsing import Line
from .sentences import a_law

SHIPPED = Path(__file__).parents[1] / "templates.txt"
LARGEST_FILE, MOST_TEMPLATES = 2**20, 256


def read_templates(file: str | PathLike[str]) -> tuple[Law, ...]:
    """The templates in a file, or a `ValueError` that names it and the cause."""
    try:
        return read_file(Path(file), "templates", LARGEST_FILE, _parsed)
    except OSError as error:
        raise ValueError(f"{file} cannot be read as templates: {error.strerror}.") from None


@lru_cache(maxsize=8)
def _parsed(content: bytes) -> tuple[Law, ...]:
    parser, templates = a_law(Nouns(Labels(), 0, False)), list[Law]()
    for place, line in numbered_lines(content.decode()):
        with blaming(place):
            if len(templates) == MOST_TEMPLATES:
                raise ValueError(f"a file has at most {MOST_TEMPLATES} templates")
            templates.append(Line(line).read(parser))
    return tuple(templates)
