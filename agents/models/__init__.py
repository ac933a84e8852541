"""World models: what one must offer, and how one is found by name."""

from typing import Any, Protocol

from numpy.typing import NDArray

from ...envs.arc3.actions import Action
from ...envs.errors import InputError
from ...envs.loading import build

SHIPPED_MODELS = {
    "symbolic": "rulegym.agents.models.symbolic:symbolic",
    "laws": "rulegym.agents.models.symbolic:laws_alone",
    "local": "rulegym.agents.models.local:LocalLaws",
    "patch": "rulegym.agents.models.patch:PatchMemory",
    "copy": "rulegym.agents.models.copy:CopyModel",
}


class WorldModel(Protocol):
    """Predicts a game's next frame, and learns online from the true one.

    The harness measures more of a model that also has any of these:

    - `frozen()`: a copy whose `learn` follows the game's state but leaves the theory alone.
    - `theory`: an immutable value. `str` prints it, `len` counts its laws, `==` says whether it
      changed, `bits` is its cost, and `save(path)` stores it.
    - `predict_ending(action)`: 0 if the level goes on, 1 if the action wins it and 2 if it loses.
      With it comes `learn_ending(action, ending)`, called in place of `learn` on a 1 or a 2.
    - `predict_reward(action)`: what the step earns. In a Gymnasium world such a model is called as
      `learn(action, grid, reward)` and `learn_ending(action, ending, grid, reward)`.
    - `log_likelihood(action, frame)`: the natural logarithm of the probability that the action
      leaves this frame. It is asked before `learn`, and changes nothing.
    - `name(actions, channels, values)`: takes a grid world's names, before its first board and
      again whenever more become known.

    In ARC-AGI-3 a frame is (64, 64) and an action is (number, x, y). In a Gymnasium world a frame
    is that world's own grid of integers, with any channels last, and an action is an integer.
    """

    def reset(self, frame: NDArray[Any]) -> None:
        """See a new board: the start, a RESET or the next level. What was learned is kept."""
        ...

    def predict(self, action: Action | int) -> NDArray[Any]:
        """Return the frame that the action would lead to. This must not change the model."""
        ...

    def learn(self, action: Action | int, frame: NDArray[Any]) -> None:
        """Learn from the frame that the action really led to."""
        ...


def load_model(name: str, for_arc3: bool = True) -> WorldModel:
    """Build a shipped model or a user's `module:Class`.

    The symbolic models start from ARC-AGI-3's usual keys, unless they are not `for_arc3`.
    """
    has_prior = name.partition("(")[0].strip() in ("symbolic", "laws")
    defaults = {"usual_controls": for_arc3} if has_prior else {}
    model = build("model", name, SHIPPED_MODELS, defaults)
    for call in ("reset(frame)", "predict(action)", "learn(action, frame)"):
        if not callable(getattr(model, call.partition("(")[0], None)):
            raise InputError(f"The model {name!r} needs a method {call}.")
    return model
