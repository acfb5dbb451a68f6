"""The polisher: a graph network that sees the whole mesh at once, and says how each patch should really lie."""

from collections.abc import Callable
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..networks.blocks import Attention, Network
from ..wire.vocabulary import CATEGORIES
from .patches import MIRRORED, SCALARS, TURNS, VECTORS, Patches

_KINS, _MESSAGE = 4, 16


class Polish(NamedTuple):
    """For each patch: its (N, 3) `normal`, not of unit length; the (N, 3) `move`; and the `detail` (N, 1) that stays.

    A face's normal should be `normal + detail * (its own - the patch's own)`.
    """

    normal: Tensor
    move: Tensor
    detail: Tensor


class _Exchange(nn.Module):
    """Each node learns from how it differs from the mean of each of its `kinds` of neighbour."""

    def __init__(self, width: int, kinds: int) -> None:
        super().__init__()
        self.message = nn.Linear(width, _MESSAGE, bias=False)
        self.hidden, self.out = nn.Linear(width + kinds * _MESSAGE, width), nn.Linear(width, width)
        self.out.weight.data *= 0.3

    def forward(self, x: Tensor, means: Callable[[Tensor], Tensor]) -> Tensor:
        message = self.message(x)
        return self.out(self.hidden(torch.cat([x, *(means(message) - message).mul_(3)], 1)).relu_()).add_(x)


class Polisher(Network):
    """A U-Net over patches, regions and blocks."""

    stage = "polisher"

    def __init__(self, width: int = 48) -> None:
        super().__init__(width=width)
        middle, top = 3 * width // 2, 2 * width
        self.stem, self.kinds = nn.Linear(3 * VECTORS + SCALARS, width), nn.Embedding(len(CATEGORIES), width)
        self.fine = nn.ModuleList(_Exchange(width, 1) for _ in range(4))
        self.coarse = nn.ModuleList(_Exchange(middle, _KINS) for _ in range(4))
        self.top = nn.Sequential(Attention(top, 3), Attention(top, 3))
        self.to_regions, self.from_regions = nn.Linear(width + 6, middle), nn.Linear(middle, width)
        self.to_blocks, self.from_blocks = nn.Linear(middle + 6, top), nn.Linear(top, middle)
        self.head = nn.Linear(width, 14)
        for small in (self.kinds.weight, self.head.weight, self.head.bias):
            small.data *= 0.02

    def forward(self, patches: Patches) -> Polish:
        vectors, regions, blocks = patches.vectors, patches.regions, patches.blocks
        poses, areas = _pooled(vectors[:, :2].flatten(1), patches.areas, regions)
        kins = _kins(poses, areas)

        def beside(x: Tensor) -> Tensor:
            return mean_beside(patches, x)[None]

        x = self.stem(torch.cat([vectors.flatten(1), patches.scalars], 1)) + self.kinds(patches.category)
        x = self.fine[1](self.fine[0](x, beside), beside)
        y = self.to_regions(torch.cat([_pooled(x.relu(), patches.areas, regions)[0], 2 * poses], 1))
        y = self.coarse[1](self.coarse[0](y, kins.matmul), kins.matmul)
        z = self.top(self.to_blocks(_pooled(torch.cat([y.relu(), 2 * poses], 1), areas, blocks)[0])[None])[0]
        y = y + self.from_blocks(z).index_select(0, blocks)
        y = self.coarse[3](self.coarse[2](y, kins.matmul), kins.matmul)
        x = x + self.from_regions(y).index_select(0, regions)
        x = self.fine[3](self.fine[2](x, beside), beside)
        turn, move, blur, deeper, votes = self.head(x).split([3, 3, 1, 1, 6], 1)
        # Each of the turns that the drawing, the twin and the axes suggest gets a vote.
        normal = vectors[:, 1] + turn / 2 + (votes[..., None] * vectors[:, TURNS]).sum(1) / 2
        return Polish(normal, (move + deeper * vectors[:, 3]) / 20, 1 - blur)


def mean_beside(patches: Patches, values: Tensor) -> Tensor:
    return F.embedding_bag(patches.beside, values, patches.starts[:-1], mode="sum", per_sample_weights=patches.shares)


def _pooled(values: Tensor, areas: Tensor, groups: Tensor) -> tuple[Tensor, Tensor]:
    """Each group's mean by area, and its area."""
    totals = torch.bincount(groups, areas)
    sums = values.new_zeros(len(totals), values.shape[1]).index_add_(0, groups, values * areas[:, None])
    return sums / totals[:, None], totals


def _kins(poses: Tensor, areas: Tensor) -> Tensor:
    """(_KINS, M, M) shares of the regions near each one, at its mirror twin, on its back, and in its plane."""
    centres, normals = poses[:, :3], F.normalize(poses[:, 3:], dim=1)
    level = (centres * normals).sum(1, keepdim=True)
    keys = torch.cat([centres, normals, level], 1)
    # For each kind, how much a difference counts: in place, in direction, and in the level of the plane.
    scales = [(1 / 0.15, 1, 0), (1 / 0.12, 1.4, 0), (1 / 0.2, 1.7, 0), (1 / 0.7, 2.5, 1 / 0.08)]
    keys = keys * keys.new_tensor(scales)[:, None, [0, 0, 0, 1, 1, 1, 2]]
    queries = keys * keys.new_tensor([[1] * 7, [*MIRRORED, *MIRRORED, 1], [1, 1, 1, -1, -1, -1, 1], [1] * 7])[:, None]
    logits = torch.baddbmm((areas.log() - keys.square().sum(2))[:, None], queries, keys.mT, alpha=2)
    logits[0].fill_diagonal_(-1e4)
    # Shares that are tiny, and yet not zero, would be slow to work with.
    return logits.sub_(logits.amax(2, keepdim=True)).clip_(min=-25).softmax(2)
