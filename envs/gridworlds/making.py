"""Build a grid world from what `--env`, `--env-kwargs` and `--wrapper` say."""

import re
import sys
import warnings
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from importlib import import_module, metadata
from pathlib import Path
from typing import Any

import gymnasium

from ..errors import InputError, require_extra
from ..loading import load
from .episodes import GridWorld
from .spaces import has_plane

EXTRAS = {"minigrid", "minatar"}
"""Packages of environments that an extra of the same name installs."""


@dataclass(frozen=True)
class World:
    """A recipe for an environment: its id, arguments and wrappers.

    The id may be `module:Id`, as in `gymnasium.make`. A `World` can be pickled.
    """

    id: str
    kwargs: Mapping[str, Any] = field(default_factory=dict)
    wrappers: tuple[str, ...] = ()
    """The wrappers, innermost first. Each is a `module:Class` or a function of the environment."""

    def make(self) -> gymnasium.Env[Any, Any]:
        """Build the environment in its wrappers.

        One that shows a grid only as text renders that.
        """
        env = self._make_wrapped()
        renders_text = "ansi" in env.metadata.get("render_modes", ())
        if has_plane(env.observation_space) or "render_mode" in self.kwargs or not renders_text:
            return env
        env.close()
        return replace(self, kwargs={**self.kwargs, "render_mode": "ansi"})._make_wrapped()

    def _make_wrapped(self) -> gymnasium.Env[Any, Any]:
        for package in {re.split("[.:]", name)[0] for name in (self.id, *self.wrappers)} & EXTRAS:
            require_extra(package, package)
        # Wrappers load first, since a wrapper's package may be the one that registers the id.
        wrappers = [(name, load(name)) for name in self.wrappers]
        with ExitStack() as on_failure:
            env = on_failure.enter_context(self._make_bare())
            for name, wrapper in wrappers:
                env = _wrapped(env, name, wrapper)
            on_failure.pop_all()
        return env

    def open(self) -> GridWorld:
        """Build the environment as a `GridWorld`, if its spaces are those of a grid world."""
        with ExitStack() as on_failure:
            world = GridWorld(on_failure.enter_context(self.make()), self.id)
            on_failure.pop_all()
        return world

    def _make_bare(self) -> gymnasium.Env[Any, Any]:
        module, _, name = self.id.rpartition(":")
        if (module or name).endswith(".py"):
            raise InputError(
                f'{self.id!r} names a file. Call gymnasium.register("Maze-v0", Maze) in it, and '
                f"name its module and that id, as in {Path(module or name).stem}:Maze-v0."
            )
        if str(Path.cwd()) not in sys.path:
            sys.path.insert(0, str(Path.cwd()))
        try:
            if module:
                _register(module, name)
            # The passive checker's warnings are for an environment's author, not for its players.
            return gymnasium.make(self.id, **{"disable_env_checker": True, **self.kwargs})
        except InputError:
            raise
        except gymnasium.error.UnregisteredEnv as error:
            advice = f"If a package or a file of yours registers it, write --env MODULE:{name}."
            if module:
                advice = f"Importing {module} must register it, with gymnasium.register."
            raise InputError(f"Unknown environment {self.id!r}. {error} {advice}") from error
        except Exception as error:
            fault = f"{type(error).__name__}: {error}"
            raise InputError(f"Cannot make the environment {self.id!r}: {fault}") from error


def _register(module: str, name: str) -> None:
    """Register a package's ids through its entry point, which Gymnasium never calls itself."""
    import_module(module)
    if name in gymnasium.registry:
        return
    for entry in metadata.entry_points(group="gymnasium.envs"):
        if entry.module.partition(".")[0] == module.partition(".")[0]:
            with warnings.catch_warnings(action="ignore"):  # Of ids that it registers again.
                entry.load()()


def _wrapped(env: gymnasium.Env[Any, Any], name: str, wrapper: Any) -> gymnasium.Env[Any, Any]:
    try:
        wrapped = wrapper(env)
    except InputError:
        raise
    except Exception as error:
        fault = f"{type(error).__name__}: {error}"
        if isinstance(error, TypeError):
            fault += ". Arguments follow the name, with their keywords: 'module:Class(size=3)'."
        raise InputError(f"Cannot apply the wrapper {name!r}: {fault}") from error
    if not isinstance(wrapped, gymnasium.Env):
        raise InputError(f"The wrapper {name!r} must return an environment, but gave {wrapped!r}.")
    return wrapped
