"""MkDocs hooks, which give the site what is written elsewhere: the README, help and docstrings."""

import shutil
import tomllib
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import Any

import typer
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.plugins import event_priority
from mkdocs.structure.files import File, Files

from rulegym.scripts.cli import COMMANDS, app

ROOT = Path(__file__).parents[1]
SOURCES = ROOT / "build" / "api"
MARK = "<!-- commands -->"
TOP_PAGES = {"index.md": "README.md", "changelog.md": "CHANGELOG.md"}


@event_priority(100)
def on_config(_config: MkDocsConfig) -> None:
    """Copy the sources as they install, before mkdocstrings looks. It ignores `package-dir`."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    shutil.rmtree(SOURCES, ignore_errors=True)
    for package, folder in project["tool"]["setuptools"]["package-dir"].items():
        target = SOURCES.joinpath(*package.split("."))
        shutil.copytree(ROOT / folder, target, ignore=shutil.ignore_patterns("__pycache__"))
    (SOURCES / "rulegym" / "__init__.py").touch()


def on_post_build(**_: Any) -> None:
    """Leave no second copy of the sources for editors and searches to find."""
    shutil.rmtree(SOURCES)


def on_files(files: Files, config: MkDocsConfig) -> Files:
    """Add the pages that stand above `docs/`, with their links made relative to it."""
    for name, source in TOP_PAGES.items():
        text = (ROOT / source).read_text(encoding="utf-8")
        text = text.replace("](docs/", "](").replace("](LICENSE)", "](LICENSE.txt)")
        files.append(File.generated(config, name, content=text))
    files.append(File.generated(config, "LICENSE.txt", abs_src_path=str(ROOT / "LICENSE")))
    return files


def on_page_markdown(markdown: str, **_: Any) -> str:
    """Put the reference of commands in place of its comment."""
    return markdown.replace(MARK, commands()) if MARK in markdown else markdown


def commands() -> str:
    """A section for each command, with a table of its arguments and options."""
    return "\n".join(line for words in COMMANDS for line in _section(words))


def _section(words: str) -> Iterator[str]:
    command: Any = typer.main.get_command(app)
    for word in words.split():
        command = command.get_command(None, word)
    yield f"\n## rulegym {words}\n\n{command.help}\n"
    yield "| Argument | Meaning | Default |\n|---|---|---|"
    for option in command.params:
        if not option.hidden:
            default = "" if option.default is None or option.default is False else option.default
            yield f"| {_usage(option)} | {escape(option.help or '', quote=False)} | {default} |"


def _usage(option: Any) -> str:
    if option.param_type_name == "argument":
        return f"`{option.metavar or option.name.upper()}`"
    value = "" if option.is_flag else f" {option.metavar or option.name.upper()}"
    return ", ".join(f"`{name}{value}`" for name in option.opts + option.secondary_opts)
