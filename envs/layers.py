"""Look through the layers of an environment: its wrappers, and the environment inside them."""

from collections.abc import Iterator
from typing import Any

import gymnasium


def layers_of(env: gymnasium.Env[Any, Any]) -> Iterator[gymnasium.Env[Any, Any]]:
    """Yield each layer of an environment, from the outermost wrapper inwards."""
    yield env
    if isinstance(env, gymnasium.Wrapper):
        yield from layers_of(env.env)


def find_layer(env: gymnasium.Env[Any, Any], *kinds: type) -> Any:
    """Return the outermost layer of an environment that is of one of the `kinds`, or None."""
    return next((layer for layer in layers_of(env) if isinstance(layer, kinds)), None)
