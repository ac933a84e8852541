"""Imports run one way, and the light parts of the package stay light."""

import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
MAY_IMPORT = {
    "worldmodel": set(),
    "envs": set(),
    "agents": {"envs", "worldmodel"},
    "eval": {"agents", "envs", "worldmodel"},
    "scripts": {"eval", "agents", "envs", "worldmodel"},
}


def imported_parts(path):
    """The top-level folders that a file imports from, inside functions too."""
    package = ".".join(("rulegym", *path.relative_to(ROOT).parent.parts))
    names = []
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            names += [f"{module}.{alias.name}" for alias in node.names]
    return {name.removeprefix("rulegym.").split(".")[0] for name in names} & set(MAY_IMPORT)


@pytest.mark.parametrize("part", MAY_IMPORT)
def test_a_part_imports_only_the_parts_below_it(part):
    imports = {path: imported_parts(path) - {part} for path in (ROOT / part).rglob("*.py")}
    assert imports
    assert {path: used for path, used in imports.items() if used - MAY_IMPORT[part]} == {}


@pytest.mark.parametrize(
    "code",
    [
        "import rulegym.envs, rulegym.envs.wrappers",
        "from rulegym.scripts.cli import app; app(['--help'], standalone_mode=False)",
    ],
)
def test_heavy_libraries_load_only_when_used(code, tmp_path):
    heavy = "{'torch', 'pygame', 'arc_agi', 'distributed'}"
    check = f"{code}; import sys; assert not (found := {heavy} & set(sys.modules)), found"
    done = subprocess.run([sys.executable, "-c", check], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


@pytest.mark.parametrize("module", ["typer", "rulegym.scripts.commands.games"])
def test_ctrl_c_during_an_import_gives_no_traceback(module):
    program = f"""
import signal, sys
class Interrupter:
    def find_spec(self, name, *_):
        if name == {module!r}:
            signal.signal(signal.SIGINT, signal.default_int_handler)
            signal.raise_signal(signal.SIGINT)
sys.meta_path.insert(0, Interrupter())
from rulegym.scripts.__main__ import main
main()
"""
    done = subprocess.run([sys.executable, "-c", program, "games"], capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr) == (130, False)
