"""Real ARC rules as sources of episodes: ARC task files, and RE-ARC's rule families."""

from functools import lru_cache
from pathlib import Path

from ...errors import InputError, unknown_name
from ..episodes import Source
from .checkout import Checkout
from .families import ExampleFiles, RuleFamilies
from .files import find_json, read_member
from .task_files import PACKAGED, is_task, packaged_tasks, read_tasks
from .tasks import Tasks

__all__ = ["RuleFamilies", "Tasks", "load_real_rules"]


def load_real_rules(tasks: str | Path, families: int | None = None) -> Source:
    """Load `arc1-train`, `arc1-eval`, or a file, zip or folder, whose content says what it is."""
    path = Path(tasks).expanduser()
    if str(tasks) in PACKAGED:
        source = _packaged(str(tasks))
    elif not path.exists() or not str(tasks):
        if str(tasks).lower().startswith("arc") and len(path.parts) == 1 and not path.suffix:
            raise unknown_name("set of tasks", str(tasks), PACKAGED)
        raise InputError(f"There is no file or folder of tasks at {str(tasks)!r}.")
    elif (path / "generators.py").is_file():
        return RuleFamilies(path.resolve().name, Checkout(path.resolve()), families)
    elif _holds_families(path):
        return RuleFamilies(path.resolve().name, ExampleFiles(path.resolve()), families)
    else:
        source = Tasks(path.resolve().name, read_tasks(path))
    if families is not None:
        raise InputError(
            f"The setting families applies only to RE-ARC, and {tasks} holds ARC tasks."
        )
    return source


@lru_cache
def _packaged(name: str) -> Tasks:
    return Tasks(name, packaged_tasks(name))


def _holds_families(path: Path) -> bool:
    """Whether files hold RE-ARC's families, each a list of examples, and not ARC tasks."""
    with find_json(path) as files:
        content = read_member(next(iter(files.values())))
    if content == []:
        return len(files) > 1
    return isinstance(content, list) and not any(map(is_task, content))
