"""The examples in the README and the docs run as written.

The blocks of one page share a namespace and an empty folder. A Python or TOML block that begins
with a comment such as `# agents.py` is saved under that name. A `console` block is a command after
`$ ` and its output, whose words must be printed, while its numbers may differ and `…` skips lines.
The Python block before a `text` block that is marked `<!-- printed -->` must print it in that way.
`<!-- not run -->` before a block skips it.
"""

import ast
import importlib
import os
import re
import shlex
import sys
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from types import ModuleType

import pytest

from rulegym.eval.runs import jobs
from rulegym.worldmodel.text.clauses import PLACES

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(
    r"^(?:<!-- (?P<remark>[^\n]*) -->\s*)?^```(?P<language>\w+)\n(?P<text>.*?)^```",
    re.MULTILINE | re.DOTALL,
)
FILE_NAME = re.compile(r"# (\w+\.(?:py|toml))\n")
ADDED_OPTIONS = "to be quick, the test adds:"


def blocks(page, *languages):
    found = BLOCK.finditer(page.read_text(encoding="utf-8"))
    return [b for b in found if b["language"] in languages and b["remark"] != "not run"]


def code_of(block):
    """A block's text, moved down to its own line of the page so that tracebacks point there."""
    return "\n" * block.string.count("\n", 0, block.start("text")) + block["text"]


def words_by_line(text):
    return [words for line in text.splitlines() if (words := re.findall(r"[A-Za-z]+", line))]


def check_output(shown, output):
    printed = words_by_line(output)
    assert [words for words in words_by_line(shown) if words not in printed] == [], output


def check_command(block, rulegym):
    command, _, shown = block["text"].partition("\n")
    added = (block["remark"] or "").removeprefix(ADDED_OPTIONS)
    outcome = rulegym(*shlex.split(f"{command.removeprefix('$ rulegym ')} {added}"))
    assert outcome.status == 0, outcome.err
    check_output(shown, outcome.out)


MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES = [page for page in MANUAL if blocks(page, "python", "console")]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch, rulegym, jobs_in_this_process):
    if page.name == "tutorial-puzzlescript.md" and "PUZZLESCRIPT" not in os.environ:
        pytest.skip("set PUZZLESCRIPT to a clone of the engine")
    monkeypatch.setattr(jobs, "_on_processes", lambda work, _: (jobs._attempt(job) for job in work))
    monkeypatch.syspath_prepend(tmp_path)
    module = ModuleType("example")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    saved = []
    try:
        for block in blocks(page, "python", "toml", "console", "text"):
            if named := FILE_NAME.match(block["text"]):
                Path(named[1]).write_text(code_of(block), encoding="utf-8")
            if named and block["language"] == "python":
                saved.append(Path(named[1]).stem)
                sys.modules.pop(saved[-1], None)
                importlib.invalidate_caches()
            if block["language"] == "python":
                with redirect_stdout(output := StringIO()):
                    exec(compile(code_of(block), page, "exec"), vars(module))
            elif block["remark"] == "printed":
                check_output(block["text"], output.getvalue())
            elif block["language"] == "console":
                check_command(block, rulegym)
    finally:
        for name in saved:
            sys.modules.pop(name, None)


def test_the_api_reference_has_every_name_that_an_example_imports():
    listed = re.findall(r"^::: (\S+)", (ROOT / "docs/api.md").read_text("utf-8"), re.MULTILINE)
    imported = {
        (node.module, alias.name)
        for page in PAGES
        for block in blocks(page, "python")
        for node in ast.walk(ast.parse(block["text"]))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("rulegym")
        for alias in node.names
    }
    assert imported
    assert not {name for name in imported if not {name[0], ".".join(name)} & set(listed)}


def test_the_source_paths_that_the_docs_name_exist():
    named = re.compile(r"`((?:envs|worldmodel|agents|eval|scripts)/\w+/[\w/.]*)`")
    paths = {path for page in MANUAL for path in named.findall(page.read_text("utf-8"))}
    assert paths
    assert not {path for path in paths if not (ROOT / path).exists()}


def test_the_reference_of_laws_has_every_place():
    reference = (ROOT / "docs/laws.md").read_text("utf-8")
    assert [place for place in PLACES.values() if f"`{place}`" not in reference] == []
