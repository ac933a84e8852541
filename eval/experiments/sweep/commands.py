"""The commands that a sweep can run. A new one is one line of `COMMANDS`."""

from collections.abc import Mapping
from typing import Any, NamedTuple, get_origin

from pydantic import BaseModel

from ....agents.neural.requirements import refuse_ignored_order
from ....envs.errors import unknown_name
from ....envs.loading import load
from ...runs import Run
from ...runs.settings import parse_settings


class SweptCommand(NamedTuple):
    """Where a command's settings and work are: in a module of `eval` that is imported on use."""

    module: str
    settings: str
    work: str
    """A function from settings and a run to results. The run may hold work half done."""


COMMANDS = {
    "eval worldmodel": SweptCommand("worldmodel.evaluation", "WorldModelSettings", "evaluate"),
    "eval agent": SweptCommand("players", "AgentSettings", "evaluate"),
    "eval referential": SweptCommand("referential", "ReferentialSettings", "evaluate"),
    "train referential": SweptCommand(
        "experiments.training.referential", "TrainingSettings", "train"
    ),
    "train sb3": SweptCommand("experiments.training.sb3", "Sb3Settings", "train"),
    "train llm": SweptCommand("experiments.training.llm", "LanguageSettings", "train"),
    "analyze": SweptCommand("analysis.analyze", "AnalysisSettings", "analyze"),
    "chains": SweptCommand("analysis.analyze", "ChainSettings", "analyze_chains"),
    "benchmark job": SweptCommand("benchmarks.job", "JobSettings", "work"),
}


def settings_model(command: str) -> type[BaseModel]:
    """The class of a command's settings."""
    if command not in COMMANDS:
        raise unknown_name("command", command, COMMANDS)
    return _load(command, COMMANDS[command].settings)


def settings_for(command: str, values: Mapping[str, Any]) -> BaseModel:
    """Validate `values`. One name may stand where a list is wanted, as in `games = "ls20"`."""
    model = settings_model(command)
    fields = model.model_fields.items()
    lists = {name for name, field in fields if get_origin(field.annotation) in (list, tuple)}
    listed = {k: [v] if k in lists and not isinstance(v, list) else v for k, v in values.items()}
    settings = parse_settings(model, listed)
    if "order" in values:
        refuse_ignored_order(settings)
    return settings


def perform(command: str, settings: BaseModel, run: Run) -> dict[str, Any]:
    return _load(command, COMMANDS[command].work)(settings, run)


def _load(command: str, name: str) -> Any:
    return load(f"rulegym.eval.{COMMANDS[command].module}:{name}")
