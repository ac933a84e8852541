"""Optimisers whose every operation, the learning rate included, can stay on the GPU."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

import torch
from torch import Tensor, nn

from .hardware import Hardware
from .layers import EdgeLinear
from .recipe import Optimiser
from .weights import section

MOMENTUM = 0.85
"""Muon's momentum. The usual 0.95 follows too slowly while two agents adapt to each other."""
NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
"""The coefficients of Jordan and others (2024), "Muon"."""
FLAT_SHARE = 0.4
PLAIN = Hardware()


def orthogonalise(matrices: Tensor, bf16: bool) -> Tensor:
    """Push the singular values of each of (n, rows, columns) towards 1. Rows are the fewer."""
    a, b, c = NEWTON_SCHULZ
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    if bf16:
        matrices = matrices.bfloat16()
    for _ in range(5):
        gram = matrices @ matrices.mT
        matrices = torch.baddbmm(
            matrices, gram.baddbmm(gram, gram, beta=b, alpha=c), matrices, beta=a
        )
    return matrices.float()


class Muon:
    """The Muon optimiser, which here updates all the matrices of one shape at a time.

    torch's own takes them one by one and in bf16, which is slow on a GPU and on most CPUs. Like
    torch's, it leaves a matrix with no gradient as it is.
    """

    def __init__(
        self, matrices: Sequence[Tensor], rate: Tensor, weight_decay: float, bf16: bool = False
    ) -> None:
        self.rate, self.weight_decay, self.bf16 = rate, weight_decay, bf16
        self.groups: dict[tuple[int, ...], list[Tensor]] = defaultdict(list)
        for matrix in matrices:
            self.groups[tuple(sorted(matrix.flatten(1).shape))].append(matrix)
        self.momenta = [group[0].new_zeros(len(group), *key) for key, group in self.groups.items()]

    @torch.no_grad()
    def step(self) -> None:
        for group, momentum in zip(self.groups.values(), self.momenta, strict=True):
            if all(matrix.grad is None for matrix in group):
                continue
            gradients = torch.stack(
                [_wide(torch.zeros_like(m) if m.grad is None else m.grad) for m in group]
            )
            momentum.lerp_(gradients, 1 - MOMENTUM)
            updates = orthogonalise(gradients.lerp_(momentum, MOMENTUM), self.bf16)
            weights = [_wide(matrix) for matrix in group]
            updates.add_(torch.stack(weights), alpha=self.weight_decay).mul_(self.rate)
            for matrix, weight, update in zip(group, weights, updates, strict=True):
                if matrix.grad is not None:
                    weight.sub_(update)


class Updater:
    """Updates one network. Each agent has its own, so not even a gradient's norm is shared."""

    def __init__(
        self,
        network: nn.Module,
        settings: Optimiser,
        scale: float = 1.0,
        hardware: Hardware = PLAIN,
    ) -> None:
        self.parameters = [p for p in network.parameters() if p.requires_grad]
        self.settings, self.peak = settings, scale * settings.learning_rate
        self.rate = torch.zeros((), device=self.parameters[0].device)
        hidden = set(_hidden_matrices(network)) if settings.name == "muon" else set()
        matrices = [p for p in self.parameters if p in hidden]
        self.muon = Muon(matrices, self.rate, settings.weight_decay, hardware.bf16)
        self.adam = torch.optim.AdamW(
            [{"params": [p for p in self.parameters if p not in hidden]}],
            lr=self.rate,
            betas=(0.9, 0.95),
            weight_decay=settings.weight_decay,
            fused=True,
            capturable=hardware.graphs,
        )

    def set_rate(self, share: float) -> None:
        self.rate.fill_(share * self.peak)

    def step(self) -> None:
        """Apply the gradients, and drop them."""
        nn.utils.clip_grad_norm_(self.parameters, self.settings.clip)
        self.muon.step()
        self.adam.step()
        for parameter in self.parameters:
            parameter.grad = None

    def forget(self) -> None:
        """Reset the optimisers. Their state is zeroed in place, where a CUDA graph expects it."""
        for tensor in self.state().values():
            tensor.zero_()

    def state(self) -> dict[str, Tensor]:
        tensors = {f"muon.{n}": momentum for n, momentum in enumerate(self.muon.momenta)}
        for n, moments in self.adam.state_dict()["state"].items():
            tensors |= {f"adam.{n}.{name}": tensor for name, tensor in moments.items()}
        return tensors

    def restore(self, tensors: dict[str, Tensor]) -> None:
        for n, momentum in enumerate(self.muon.momenta):
            momentum.copy_(tensors[f"muon.{n}"])
        for n, parameter in enumerate(self.adam.param_groups[0]["params"]):
            # A parameter has no moments until it has had a gradient.
            moments = section(tensors, f"adam.{n}").items()
            if moments:
                self.adam.state[parameter] = {name: t.to(parameter.device) for name, t in moments}


def descend(loss: Tensor, learners: Sequence[Updater]) -> None:
    """Take one step of gradient descent."""
    if loss.requires_grad:  # A user's executor may have nothing to learn.
        loss.backward()
    for learner in learners:
        learner.step()


def learner_states(learners: Sequence[Updater]) -> dict[str, Tensor]:
    """What a checkpoint holds of the optimisers."""
    return {
        f"learner{number}.{name}": tensor
        for number, learner in enumerate(learners)
        for name, tensor in learner.state().items()
    }


def restore_learners(learners: Sequence[Updater], checkpoint: dict[str, Tensor]) -> None:
    for number, learner in enumerate(learners):
        learner.restore(section(checkpoint, f"learner{number}"))


def rate_share(settings: Optimiser, step: int, progress: float, stage_progress: float) -> float:
    """The share of the peak learning rate. A cosine restarts with each stage of experience."""
    warmed = min(1.0, (step + 1) / max(settings.warmup, 1))
    if settings.decay == "cosine":
        return warmed * (1 + math.cos(math.pi * stage_progress)) / 2
    return warmed * min(1.0, (1 - progress) / (1 - FLAT_SHARE))


def _hidden_matrices(network: nn.Module) -> Iterator[Tensor]:
    for module in network.modules():
        if isinstance(module, nn.Linear | nn.Conv2d) and not isinstance(module, EdgeLinear):
            yield module.weight


def _wide(matrix: Tensor) -> Tensor:
    """Return a view of a matrix that has no more rows than columns."""
    matrix = matrix.flatten(1)
    return matrix.T if len(matrix) > matrix.shape[1] else matrix
