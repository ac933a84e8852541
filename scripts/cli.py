"""The `rulegym` program. Each command is a function in a module of `commands`, loaded on use."""

import importlib
import io
import sys
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup

from ..envs.errors import InputError, unknown_name
from ..eval.runs.tables import say
from .supervision import command_line, supervised

COMMANDS = (
    "demo",
    "games",
    "play",
    "record",
    "replay",
    "export",
    "eval worldmodel",
    "eval agent",
    "eval referential",
    "benchmark",
    "train referential",
    "train sb3",
    "train llm",
    "audit",
    "analyze",
    "chains",
    "compare",
    "sweep",
    "report",
)
"""Every command. The words `a b` run the function `main` of the module `commands.a_b`."""

GROUPS = {
    "eval": "Score a world model, a player or a speaker-executor pair.",
    "train": "Train a speaker-executor pair or a Stable-Baselines3 agent.",
}


class PlainHelp:
    """Shows no value for a flag in `--help`, where Typer would show `<bool>`."""

    def get_params(self, ctx: Any) -> list[Any]:
        parameters = super().get_params(ctx)  # type: ignore[attr-defined]
        for option in parameters:
            if getattr(option, "is_flag", False):
                option.metavar = ""
        return parameters


class PlainCommand(PlainHelp, TyperCommand):
    pass


class LazyGroup(PlainHelp, TyperGroup):
    """Imports a command only when it is wanted, which keeps start-up short."""

    def _prefix(self) -> str:
        return f"{self.name} " if self.name in GROUPS else ""

    def list_commands(self, ctx: Any) -> list[str]:
        prefix = self._prefix()
        below = (words.removeprefix(prefix) for words in COMMANDS if words.startswith(prefix))
        return list(dict.fromkeys(words.split()[0] for words in below))

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        names = self.list_commands(ctx)
        if cmd_name not in names:
            raise unknown_name("command", cmd_name, names)
        if cmd_name in GROUPS:
            return LazyGroup(name=cmd_name, help=GROUPS[cmd_name], no_args_is_help=True)
        module = (self._prefix() + cmd_name).replace(" ", "_")
        command = typer.Typer(add_completion=False)
        work = importlib.import_module(f".commands.{module}", __package__).main
        command.command(cmd_name, cls=PlainCommand)(supervised(work))
        return typer.main.get_command(command)


app = typer.Typer(
    cls=LazyGroup, add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False
)


@app.callback()
def _describe() -> None:
    """Environments and agents for learning rules from a few examples."""


def main(arguments: list[str] | None = None) -> None:
    """Run the program. A fault in the user's input ends it with one line and status 2."""
    for stream in (sys.stdout, sys.stderr):
        # A redirected stream may have a narrow encoding, which must not cost a finished run.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        with command_line(sys.argv[1:] if arguments is None else arguments):
            app(arguments, prog_name="rulegym")
    except (InputError, OSError) as error:
        say("\n".join([f"Error: {error}", *getattr(error, "__notes__", ())]), stderr=True)
        sys.exit(2)
