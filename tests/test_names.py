"""One name has one meaning."""

import ast
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).parents[1]
PARTS = "envs", "worldmodel", "agents", "eval", "scripts"


def test_no_two_classes_have_the_same_name():
    files = defaultdict(list)
    for path in (path for part in PARTS for path in (ROOT / part).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ClassDef):
                files[node.name].append(path.relative_to(ROOT).as_posix())
    assert "Rollout" in files
    assert {name: found for name, found in files.items() if len(found) > 1} == {}
