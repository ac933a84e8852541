"""The original PuzzleScript engine, run from the user's clone in an embedded V8."""

import ctypes
import html
import os
import re
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import InputError, require_extra
from .game import CompiledGame, GameObject, PlayableLevel

ENGINE_FILES = (
    *("storagewrapper", "bitvec", "level", "languageConstants", "globalVariables", "debug"),
    *("font", "rng", "riffwave", "sfxr", "codemirror/stringstream", "colorhelpers", "colors"),
    *("engine", "parser", "compiler", "soundbar"),
)
"""The files of the clone's `src/js` that need no screen, in the order in which they load."""
HOW_TO_GET = (
    "Run `git clone https://github.com/increpare/PuzzleScript`, and name the new folder in the "
    "variable PUZZLESCRIPT or the argument `engine`. RuleGym is tested with commit 4db08ebe."
)
MOST_TICKS = 500
"""The most ticks that `again` may add to one turn."""
MOST_MEMORY = 2**30
MOST_ERRORS_SHOWN = 10
STOPPING_SECONDS = 2
_MARKUP = re.compile(r"</?(?:a|b|br|i|span)\b[^<>]*>")


class EngineReply(NamedTuple):
    """The engine's reply to a key, or to the start of a level."""

    won: bool
    lost: bool
    unsettled: bool
    """Whether rules still asked for another tick after `MOST_TICKS`."""
    errors: list[str]
    """The engine's complaints. It breaks out of an endless loop of rules with one."""
    words: list[int]
    """The board, as `CompiledGame.grid` takes it."""


def find_engine(engine: str | Path | None) -> Path:
    """The clone that `engine` or $PUZZLESCRIPT names."""
    if not (named := engine or os.environ.get("PUZZLESCRIPT")):
        raise InputError(f"PuzzleScript games need the PuzzleScript engine. {HOW_TO_GET}")
    clone = Path(str(named)).expanduser().absolute()
    for script in _scripts(clone):
        if not script.is_file():
            raise InputError(f"The PuzzleScript engine's {script} is missing. {HOW_TO_GET}")
    return clone


class ScriptEngine:
    """One game, compiled in a JavaScript context of its own, which has no files or network.

    A call that fails, or takes more than `seconds`, closes the engine and raises `InputError`.
    """

    def __init__(self, clone: Path, source: str, name: str, seconds: float) -> None:
        require_extra("puzzlescript", "py_mini_racer")
        from py_mini_racer import MiniRacer

        self._name, self._seconds, self._process = name, seconds, os.getpid()
        # Made on a thread that runs an event loop, as a notebook's does, it has no time limits.
        with ThreadPoolExecutor(1) as thread:
            self._context = thread.submit(MiniRacer).result()
        # This also runs at exit, where a context that is still open would hang Python.
        self.close = weakref.finalize(self, _close, self._context, self._process)
        self._context.set_hard_memory_limit(MOST_MEMORY)
        self._load_scripts(clone)
        self.game = self._compile(source)

    @property
    def running(self) -> bool:
        """Whether it can be called. A fork leaves its threads behind in the parent."""
        return self.close.alive and self._process == os.getpid()

    def start(self, level: PlayableLevel, seed: int) -> EngineReply:
        """Begin a level. The seed decides what its random rules do."""
        return EngineReply(**self._call("start the level", "startLevel", level.entry, str(seed)))

    def press(self, key: int) -> EngineReply:
        """Press up (0), left, down, right or the action key (4)."""
        return EngineReply(**self._call("settle", "pressKey", key))

    def _load_scripts(self, clone: Path) -> None:
        from py_mini_racer import JSEvalException

        ours = Path(__file__).parent
        scripts = [ours / "browser.js", *_scripts(clone), ours / "bridge.js"]
        try:
            self._context.eval("\n".join(path.read_text("utf-8-sig") for path in scripts))
            self._context.eval(f"const MOST_TICKS = {MOST_TICKS};")
        except (JSEvalException, OSError, UnicodeError) as error:
            self.close()
            fault = _first_line(error)
            raise InputError(f"The engine in {clone} does not run: {fault} {HOW_TO_GET}") from None

    def _compile(self, source: str) -> CompiledGame:
        reply = self._call("compile", "loadGame", source)
        if not reply.get("levels"):
            self.close()
            errors = as_text(reply.get("errors", ["It has messages, but no level."]))
            raise InputError(f"{self._name} does not compile.\n{errors}")
        levels = tuple(PlayableLevel(**level) for level in reply["levels"])
        objects = tuple(GameObject(**thing) for thing in reply["objects"])
        return CompiledGame(levels, objects, reply["background"], reply["takes_action"])

    def _call(self, task: str, function: str, *arguments: Any) -> dict[str, Any]:
        """Call a function of bridge.js. The arguments travel as JSON, so text stays text."""
        from py_mini_racer import JSEvalException

        try:
            return self._context.call(function, *arguments, timeout_sec=self._seconds)
        except JSEvalException as error:
            # A call that was stopped still replies, and must do so before the context closes.
            with suppress(JSEvalException):
                self._context.eval("0", timeout_sec=STOPPING_SECONDS)
            self.close()
            if isinstance(error, TimeoutError):
                raise InputError(
                    f"{self._name} did not {task} within {self._seconds:g} seconds. "
                    "If it is only slow, raise the argument `seconds`."
                ) from None
            fault = _first_line(error)
            raise InputError(f"{self._name} did not {task}. The engine failed: {fault}") from None


def as_text(messages: list[str]) -> str:
    """The engine's messages, which are HTML, as lines of plain text with the errors first."""
    ordered = sorted(dict.fromkeys(messages), key=lambda message: "warningText" in message)
    texts = (html.unescape(_MARKUP.sub("", message)) for message in ordered)
    lines = ["".join(filter(str.isprintable, text)).strip() for text in texts]
    if (more := len(lines) - MOST_ERRORS_SHOWN) > 0:
        lines[MOST_ERRORS_SHOWN:] = [f"And {more} more."]
    return "\n".join(lines)


def _scripts(clone: Path) -> list[Path]:
    return [clone / "src" / "js" / f"{name}.js" for name in ENGINE_FILES]


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]


def _close(context: Any, process: int) -> None:
    if process == os.getpid():
        context.close()
    else:
        # Freeing a parent's context, even at exit, would wait for a thread that is not here.
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(context))
