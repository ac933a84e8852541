"""Imports run one way and in no circle, and the light parts of the package stay light."""

import ast
import subprocess
import sys
from collections import defaultdict
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

ROOT = Path(__file__).parents[1]
MAY_IMPORT = {
    "worldmodel": set(),
    "envs": set(),
    "agents": {"envs", "worldmodel"},
    "eval": {"agents", "envs", "worldmodel"},
    "scripts": {"eval", "agents", "envs", "worldmodel"},
}
LAYERS = {
    "envs": [
        "arrows caching errors infos layers options outcomes palette window",
        "jsonl loading storage",
        "gridworlds referential puzzlescript vgdl generated",
        "arc3",
        "games imagined wrappers",
        "datasets rollout",
    ],
    "worldmodel": [
        "atomic compiled recency",
        "grids",
        "cells",
        "language",
        "boards",
        "running windows text",
        "reading learning",
        "migration",
        "theories",
        "worlds",
        "exceptions simulating",
        "modelling",
        "imagining planning",
    ],
    "agents": ["settings models pairs", "players neural", "llm sb3"],
    "eval": [
        "clocks statistics worlds",
        "runs",
        "worldmodel referential",
        "players",
        "conformance analysis viewer",
        "experiments",
        "benchmarks",
    ],
    "scripts": [
        "options outputs training_settings",
        "commands benchmarks supervision",
        "cli",
        "__main__",
    ],
}
"""The files and folders of a package in layers, from the lowest to the highest."""


def module_name(path):
    parts = path.relative_to(ROOT).with_suffix("").parts
    return ".".join(("rulegym", *parts)).removesuffix(".__init__")


MODULES = {module_name(path): path for part in MAY_IMPORT for path in (ROOT / part).rglob("*.py")}


@cache
def imported_modules(path):
    """Our modules that a file imports, inside functions and under `TYPE_CHECKING` too."""
    package = ".".join(("rulegym", *path.relative_to(ROOT).parent.parts))
    names = []
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            members = (f"{module}.{alias.name}" for alias in node.names)
            names += [member if member in MODULES else module for member in members]
    return set(names) & set(MODULES)


def imports_between_members(package):
    """For each file or folder directly in a package, the others there that it imports."""

    def members(names):
        inside = (name for name in names if name.startswith(f"{package}."))
        return {name.removeprefix(f"{package}.").partition(".")[0] for name in inside}

    imports = {member: set() for member in members(MODULES)}
    for name, path in MODULES.items():
        for member in members([name]):
            imports[member] |= members(imported_modules(path)) - {member}
    return imports


def cycles(imports):
    """The groups of names in which each imports all the others, directly or not."""
    if not imports:
        return []
    edges = [[name in used for name in imports] for used in imports.values()]
    _, labels = connected_components(np.array(edges), connection="strong")
    components = defaultdict(list)
    for name, label in zip(imports, labels, strict=True):
        components[label].append(name)
    return [names for names in components.values() if len(names) > 1]


@pytest.mark.parametrize("part", MAY_IMPORT)
def test_a_part_imports_only_the_parts_below_it(part):
    imports = {
        path: {name.split(".")[1] for name in imported_modules(path)} - {part}
        for path in (ROOT / part).rglob("*.py")
    }
    assert imports
    assert {path: used for path, used in imports.items() if used - MAY_IMPORT[part]} == {}


@pytest.mark.parametrize("package", LAYERS)
def test_a_member_of_a_package_imports_only_the_layers_below_its_own(package):
    layers = [layer.split() for layer in LAYERS[package]]
    imports = imports_between_members(f"rulegym.{package}")
    assert set(imports) == {member for layer in layers for member in layer}
    for place, layer in enumerate(layers):
        below = {member for lower in layers[:place] for member in lower}
        assert {member: imports[member] - below for member in layer} == {m: set() for m in layer}


def test_no_folders_of_a_package_import_one_another_in_a_cycle():
    packages = [name for name, path in MODULES.items() if path.name == "__init__.py"]
    found = {package: cycles(imports_between_members(package)) for package in packages}
    assert {package: members for package, members in found.items() if members} == {}


def test_no_modules_import_one_another_in_a_cycle():
    assert cycles({name: imported_modules(path) for name, path in MODULES.items()}) == []


def test_no_test_imports_a_benchmark():
    imported = set().union(*map(imported_modules, (ROOT / "tests").rglob("*.py")))
    assert "rulegym.scripts.cli" in imported
    assert [name for name in imported if name.startswith("rulegym.scripts.benchmarks")] == []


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
