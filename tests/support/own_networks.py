"""A user's own networks, awkward on purpose, and a game that they learn within a second."""

import torch
from torch import nn
from torch.nn import functional

from rulegym.envs.referential import Library

PAINTS = Library([f"border_{c}" for c in range(1, 5)], splits={}, sides=(2, 2), colours=4, canvas=2)
GAME = {
    "library": "own_networks:PAINTS",
    "speaker": "own_networks:Speaker",
    "executor": "own_networks:Executor",
    "message_length": 4,
    "vocabulary": 6,
    "steps": 100,
    "rules": 8,
    "stage_shares": [1, 0, 0],
    "contrast": 0,
    "checkpoint_every": 1000,
    "networks": {"head": "none"},
    "optimiser": {"name": "adamw", "learning_rate": 0.03},
    "reward": {"speaker_rate": 1},
}


class Speaker(nn.Module):
    """Has dropout, a lazy layer, a frozen weight, and two tied layers that it never uses."""

    def __init__(self, dimensions):
        super().__init__()
        self.logits = nn.LazyLinear(dimensions.length * dimensions.symbol_width)
        self.dropout = nn.Dropout(0.05)
        self.frozen = nn.Parameter(torch.ones(11), requires_grad=False)
        self.unused = nn.Sequential(nn.Linear(3, 3), nn.Linear(3, 3))
        self.unused[1].weight = self.unused[0].weight

    def forward(self, inputs, outputs, shown):
        colours = functional.one_hot(outputs, 11).float().mean((1, 2, 3)) * self.frozen
        return self.logits(self.dropout(colours))


class Executor(nn.Module):
    def __init__(self, dimensions, hidden=16):
        super().__init__()
        self.read = nn.Linear(dimensions.length * dimensions.symbol_width, hidden)
        self.paint, self.unused = nn.Linear(hidden, 11), nn.Linear(hidden, 11)

    def forward(self, message, query):
        return self.paint(self.read(message.flatten(1)))[:, None, None].expand(*query.shape, 11)


class Annealed(nn.Module):
    """Straight-through Gumbel-softmax with a learned temperature."""

    def __init__(self):
        super().__init__()
        self.sharpness = nn.Parameter(torch.zeros(()))

    def forward(self, logits):
        logits = logits * self.sharpness.exp()
        return functional.gumbel_softmax(logits, hard=True) if self.training else logits


class Squashed(nn.Tanh):
    continuous = True


class Detached(nn.Module):
    def forward(self, logits):
        return logits.detach()


class Peeker(nn.Module):
    def forward(self, inputs, outputs, shown):
        self.seen = inputs, outputs, shown
        return torch.zeros(len(shown), 24)


class Copier(nn.Module):
    def forward(self, message, query):
        return 9.0 * functional.one_hot(query, 11)
