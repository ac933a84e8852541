"""The wrapper through which the harness calls a model, times it and checks its answers."""

import inspect
from collections.abc import Callable, Sized
from numbers import Integral, Real
from typing import Any

import numpy as np

from ...agents.models import WorldModel
from ...envs.arc3.actions import SIDE, Action
from ...envs.arc3.steps import COLOURS
from ...envs.errors import InputError
from ...envs.gridworlds import Names
from ...envs.gridworlds.spaces import Grid
from ..clocks import cpu_time
from .lives import GOES_ON, LOSES, WINS, Event, NewBoard, Transition

ROUNDING = 1e-6
"""How far rounding may lift a probability above 1."""


class TimedModel:
    """Hands a model copies of frames, and adds up the CPU time of its methods."""

    def __init__(self, model: WorldModel) -> None:
        self.model = model
        self.cpu_seconds = 0.0
        self._names = Names()

    def reset(self, frame: Grid) -> None:
        self._timed(self.model.reset, frame.copy())

    def predict(self, action: Action | int, shape: tuple[int, ...] = (SIDE, SIDE)) -> Grid:
        guess = np.asarray(self._timed(self.model.predict, action))
        if guess.shape != shape:
            found = "None" if guess.shape == () and guess.item() is None else f"shape {guess.shape}"
            raise InputError(f"predict must return a {shape} array, and gave {found}.")
        whole = guess.dtype.kind in "iu" or (guess.dtype.kind == "f" and not (guess % 1).any())
        if isinstance(action, int):
            if not (whole or guess.dtype.kind == "b"):
                raise InputError("predict must return whole numbers.")
            return guess.astype(np.int64)
        if not (whole and guess.min() >= 0 and guess.max() < COLOURS):
            raise InputError(f"predict must return whole numbers from 0 to {COLOURS - 1}.")
        return guess.astype(np.uint8)

    def learn(self, action: Action | int, frame: Grid, *reward: float | None) -> None:
        self._timed(self.model.learn, action, frame.copy(), *reward)

    def log_likelihood(self, action: Action | int, frame: Grid) -> float | None:
        """Ask how likely a frame is, or return None if the model cannot say. This is not timed."""
        if (method := getattr(self.model, "log_likelihood", None)) is None:
            return None
        value = method(action, frame.copy())
        if isinstance(value, bool) or not (isinstance(value, Real) and float(value) <= ROUNDING):
            raise InputError(
                "log_likelihood must return the natural logarithm of a probability, which is a "
                f"number of at most 0, and gave {value!r}."
            )
        return min(float(value), 0.0)

    def predict_reward(self, action: Action | int) -> float | None:
        """The reward, or None for a model that does not predict rewards."""
        if (method := getattr(self.model, "predict_reward", None)) is None:
            return None
        if not isinstance(guess := self._timed(method, action), Real):
            raise InputError(f"predict_reward must return a number, not {guess!r}.")
        return float(guess)

    def predict_ending(self, action: Action | int) -> int | None:
        """`GOES_ON`, `WINS` or `LOSES`, or None for a model that does not predict endings."""
        if (method := getattr(self.model, "predict_ending", None)) is None:
            return None
        guess = self._timed(method, action)
        whole = isinstance(guess, Integral) and not isinstance(guess, bool)
        if not (whole and guess in (GOES_ON, WINS, LOSES)):
            raise InputError(
                f"predict_ending must return 0 (goes on), 1 (wins) or 2 (loses), not {guess!r}."
            )
        return int(guess)

    def show(self, event: Event) -> None:
        """Give the model an event, by the method that it has for it."""
        if event.names != self._names:
            self._tell_names(event.names)
        if isinstance(event, NewBoard):
            self.reset(event.frame)
            return
        rewarded = event.reward is not None and hasattr(self.model, "predict_reward")
        if isinstance(event, Transition) and rewarded:
            self.learn(event.action, event.after, event.reward)
        elif isinstance(event, Transition):
            self.learn(event.action, event.after)
        elif method := getattr(self.model, "learn_ending", None):
            shown = (np.array(event.after), event.reward) if rewarded else ()
            self._timed(method, event.action, event.ending, *shown)

    @property
    def theory(self) -> Any:
        return getattr(self.model, "theory", None)

    @property
    def law_count(self) -> int | None:
        theory = self.theory
        return len(theory) if isinstance(theory, Sized) and not isinstance(theory, str) else None

    def fingerprint(self) -> Any:
        """Return a value that stays equal while the theory does, even one edited in place."""
        theory = self.theory
        by_text = isinstance(theory, list | dict | set) or type(theory).__eq__ is object.__eq__
        return str(theory) if by_text else theory

    def _tell_names(self, names: Names) -> None:
        self._names, method = names, getattr(self.model, "name", None)
        given = names.actions, names.channels, tuple(map(dict, names.values))
        if callable(method) and inspect.signature(method).parameters:  # Or it is the model's name.
            self._timed(method, *given)

    def _timed(self, method: Callable[..., Any], *arguments: Any) -> Any:
        start = cpu_time()
        result = method(*arguments)
        self.cpu_seconds += cpu_time() - start
        return result
