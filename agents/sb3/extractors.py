"""Feature extractors that treat colours as names. SB3's own read them as ordered numbers."""

from typing import cast

import gymnasium
import torch
from stable_baselines3.common.preprocessing import get_flattened_obs_dim
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import Tensor, nn

from ...envs.arc3.actions import SIDE
from ...envs.arc3.steps import COLOURS
from ...envs.errors import InputError
from ...envs.referential.grids import CLASSES, PAD
from ..neural.views import VIEWS, Views

BOARD = 8
"""The side of the map on which `FrameExtractor` reasons."""


class FrameExtractor(BaseFeaturesExtractor):
    """A feature extractor for the (64, 64) frames of `ArcAgi3-v0`, with no observation wrapper.

    Colours' embeddings are averaged over squares of `patch` pixels and gathered into an 8 by 8
    map. Residual convolutions follow, and each feature is its largest value on the map, so that
    what is learned in one place holds in all.
    """

    def __init__(
        self, observation_space: gymnasium.Space, width: int = 32, depth: int = 3, patch: int = 4
    ) -> None:
        if observation_space.shape != (SIDE, SIDE):
            raise InputError(f"FrameExtractor takes (64, 64) frames, not {observation_space}.")
        if patch not in (1, 2, 4, 8):
            raise InputError(f"A patch must be 1, 2, 4 or 8 pixels wide, not {patch}.")
        super().__init__(observation_space, features_dim=2 * width)
        self.patch = patch
        self.patches = SIDE // patch
        stride = self.patches // BOARD
        self.embed = nn.Conv2d(COLOURS, width, stride, stride)
        self.places = nn.Parameter(torch.zeros(width, BOARD, BOARD))
        self.blocks = nn.ModuleList(nn.Conv2d(width, width, 3, padding=1) for _ in range(depth))
        self.read = nn.Conv2d(width, self.features_dim, 1)
        self.norm = nn.LayerNorm(self.features_dim)

    def forward(self, frames: Tensor) -> Tensor:
        """Turn frames (N, 64, 64) into features (N, 2 * width)."""
        board = torch.relu(self.embed(self._colour_shares(frames)) + self.places)
        for block in self.blocks:
            board = board + torch.relu(block(board))
        return self.norm(self.read(board).flatten(2).max(dim=2).values)

    def _colour_shares(self, frames: Tensor) -> Tensor:
        """Return each colour's share of each patch, as (N, 16, patches, patches).

        Embedding these is the same as averaging the pixels' embeddings.
        """
        side, patch = self.patches, self.patch
        pixels = frames.reshape(-1, side, patch, side, patch).transpose(2, 3).flatten(3).long()
        shares = torch.zeros(len(frames), side, side, COLOURS, device=frames.device)
        return shares.scatter_(3, pixels, 1 / patch**2, reduce="add").permute(0, 3, 1, 2)


class EpisodeExtractor(BaseFeaturesExtractor):
    """A feature extractor for the `Dict` of any referential environment, with no wrapper.

    Demonstrations go through a `DemonstrationEncoder`, the query's colours are embedded cell by
    cell, and a message or a turn stays one-hot.
    """

    QUERY_WIDTH = 8

    def __init__(self, observation_space: gymnasium.spaces.Dict, width: int = 128) -> None:
        sizes = {key: get_flattened_obs_dim(space) for key, space in observation_space.items()}
        parts = nn.ModuleDict({key: nn.Flatten() for key in sizes})
        if "demonstrations" in sizes:
            side = cast(gymnasium.spaces.Box, observation_space["demonstrations"]).shape[-1]
            parts["demonstrations"] = DemonstrationEncoder(side, width)
            sizes["demonstrations"] = width
        if "query" in sizes:
            parts["query"] = nn.Sequential(_Colours(CLASSES, self.QUERY_WIDTH), nn.Flatten())
            sizes["query"] *= self.QUERY_WIDTH
        super().__init__(observation_space, features_dim=sum(sizes.values()))
        self.parts = parts

    def forward(self, observations: dict[str, Tensor]) -> Tensor:
        return torch.cat([part(observations[key]) for key, part in self.parts.items()], dim=1)


class DemonstrationEncoder(nn.Module):
    """Embeds which colours become which, and how well each fixed view of an input fits its output.

    The views are those of the compact networks: dihedral images, and shifts by one cell.
    """

    def __init__(self, side: int, width: int) -> None:
        super().__init__()
        self.views = Views(side)
        self.embed = nn.Sequential(nn.Linear(2 * CLASSES**2 + 2 * VIEWS, width), nn.ReLU())
        self.mix = nn.Sequential(nn.Linear(2 * width, width), nn.LayerNorm(width), nn.ReLU())

    def forward(self, grids: Tensor) -> Tensor:
        """Encode grids (N, 2K, side, side), each input before its output, as (N, width)."""
        inputs, outputs = grids.long().flatten(0, 1).unflatten(0, (-1, 2)).unbind(1)
        inside = (outputs != PAD).flatten(1)
        cells = inside.sum(1, keepdim=True).clamp(min=1)
        changes = (CLASSES * inputs + outputs).flatten(1)
        counts = grids.new_zeros(len(inputs), CLASSES**2).scatter_(1, changes, 1, reduce="add")
        views = self.views(inputs).flatten(2)
        # Where a view has no cell, a shift leaves background.
        agree = (views % PAD == outputs.flatten(1)[:, None]) & inside[:, None]
        fits = agree.sum(2) / cells
        seen = torch.cat([counts > 0, (counts / cells).clamp(max=1), fits, fits == 1], dim=1)
        pairs = self.embed(seen).unflatten(0, (len(grids), -1))
        return self.mix(torch.cat([pairs.mean(dim=1), pairs.amax(dim=1)], dim=1))


class _Colours(nn.Embedding):
    """An embedding that accepts floats, which is how SB3 hands over every observation."""

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(input.long())
