"""A user's own `nn.Module`, as `module:Class`, serving as speaker, executor or channel."""

import inspect
from typing import Any

import torch
from torch import Tensor, nn

from ...envs.errors import InputError
from ...envs.loading import load
from ...envs.referential import CLASSES, PAD
from ...envs.referential.seats import blaming
from .interfaces import Dimensions, ExecutorNetwork, Perception

TRIAL_EPISODES = 2


class OwnPerception(Perception):
    """Wraps a user's speaker: it is given each episode's grids, and its result is flattened."""

    def __init__(self, reference: str, dimensions: Dimensions) -> None:
        super().__init__()
        self.module, self.canvas = _build(reference, dimensions), dimensions.canvas
        grids = torch.zeros(TRIAL_EPISODES, 1, self.canvas, self.canvas, dtype=torch.int64)
        shown = torch.ones(TRIAL_EPISODES, 1, 1, dtype=torch.bool)
        self.width = _try_out(self, grids, grids, shown).shape[-1]

    def encode(self, inputs: Tensor, outputs: Tensor) -> Tensor:
        return torch.stack([inputs, outputs], 1).flatten(1)

    def combine(self, encoded: Tensor, shown: Tensor) -> Tensor:
        # The pairs that are not shown include the query's, which a module that ignores the mask
        # would otherwise see.
        grids = encoded.masked_fill(~shown[..., None], PAD).unflatten(-1, (2, self.canvas, -1))
        inputs, outputs = (side.contiguous() for side in grids.unbind(2))
        seen = _call(self.module, None, inputs, outputs, shown)
        return seen.reshape(len(shown), -1).contiguous()


class OwnExecutor(ExecutorNetwork):
    """Wraps a user's executor, and turns its logits into log-probabilities."""

    def __init__(self, reference: str, dimensions: Dimensions) -> None:
        super().__init__()
        self.module = _build(reference, dimensions)
        query = torch.zeros(TRIAL_EPISODES, dimensions.canvas, dimensions.canvas, dtype=torch.int64)
        _try_out(self, _trial_message(dimensions), query)

    @property
    def trace(self) -> Any:
        return getattr(self.module, "trace", None)

    def forward(self, message: Tensor, query: Tensor) -> Tensor:
        return _call(self.module, (*query.shape, CLASSES), message, query).float().log_softmax(-1)


class OwnChannel(nn.Module):
    """Wraps a user's channel, so that it can be called as a `Choose`."""

    def __init__(self, reference: str, dimensions: Dimensions) -> None:
        super().__init__()
        self.module = _build(reference, dimensions)
        self.continuous = bool(getattr(self.module, "continuous", False))
        _try_out(self, _trial_message(dimensions), slice(None))

    def forward(self, logits: Tensor, positions: slice) -> Tensor:
        message = _call(self.module, tuple(logits.shape), logits)
        if logits.requires_grad and not message.requires_grad:
            raise InputError(
                f"{type(self.module).__name__} passes no gradient back, so the speaker cannot "
                'learn through it. To learn from scores alone, use the channel "reward".'
            )
        return message.float()


def _build(reference: str, dimensions: Dimensions) -> nn.Module:
    found = load(reference)
    # A pair's file can hold the reference, and must not be a way to call any function.
    if not (isinstance(found, type) and issubclass(found, nn.Module)):
        raise InputError(f"{reference} is not a subclass of torch.nn.Module.")
    asks = "dimensions" in inspect.signature(found.__init__).parameters
    try:
        return found(**{"dimensions": dimensions} if asks else {})
    except Exception as error:
        raise InputError(f"Cannot build {reference}: {type(error).__name__}: {error}") from error


def _call(module: nn.Module, shape: tuple[int, ...] | None, *arguments: Tensor) -> Tensor:
    """Call a module, and check that its result has `shape`, or else a row for each episode."""
    with blaming(module):
        result = module(*arguments)
    wanted = shape or (len(arguments[0]),)
    if not (isinstance(result, Tensor) and result.is_floating_point()):
        found = f"a {getattr(result, 'dtype', type(result).__name__)}"
    elif (result.shape if shape else result.shape[:1]) != wanted:
        found = f"the shape {tuple(result.shape)}"
    else:
        return result
    raise InputError(
        f"{type(module).__name__} must return floats of the shape "
        f"{shape or f'({wanted[0]}, features)'}, not {found}."
    )


@torch.no_grad()
def _try_out(network: nn.Module, *arguments: Any) -> Tensor:
    """Call a network once, to find any fault before training and to give lazy layers weights."""
    result = network.eval()(*arguments)
    network.train()
    return result


def _trial_message(dimensions: Dimensions) -> Tensor:
    return torch.eye(1, dimensions.symbol_width).repeat(TRIAL_EPISODES, dimensions.length, 1)
