"""The Python examples in the README and the docs run as written.

The blocks of one page share a namespace and an empty folder. A block that begins with a comment
such as `# agents.py` is also saved under that name. `<!-- not run -->` before a block skips it.
"""

import ast
import importlib
import re
import sys
from pathlib import Path
from types import ModuleType

import pytest

from rulegym.worldmodel.core.text.clauses import PLACES

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^(<!-- not run -->\s*)?^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"# (\w+)\.py\n")


def examples(page):
    """Each block, moved down to its own line of the page so that tracebacks point there."""
    text = page.read_text(encoding="utf-8")
    blocks = (block for block in BLOCK.finditer(text) if not block[1])
    return ["\n" * text.count("\n", 0, block.start(2)) + block[2] for block in blocks]


MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES = [page for page in MANUAL if examples(page)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    module = ModuleType("example")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    saved = []
    try:
        for code in examples(page):
            if named := FILE_NAME.match(code.lstrip()):
                Path(f"{named[1]}.py").write_text(code, encoding="utf-8")
                saved.append(named[1])
                sys.modules.pop(named[1], None)
                importlib.invalidate_caches()
            exec(compile(code, page, "exec"), vars(module))
    finally:
        for name in saved:
            sys.modules.pop(name, None)


def test_the_api_reference_has_every_name_that_an_example_imports():
    listed = re.findall(r"^::: (\S+)", (ROOT / "docs/api.md").read_text("utf-8"), re.MULTILINE)
    imported = {
        (node.module, alias.name)
        for page in PAGES
        for code in examples(page)
        for node in ast.walk(ast.parse(code))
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
