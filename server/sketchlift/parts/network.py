"""Two branches that label the ink: one reads pixels, the other points."""

from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..networks.blocks import Network, Residual, Up, conv, down, patches
from ..sketch.lines import Lines
from ..wire.vocabulary import CATEGORIES
from .names import LABELS

PIXEL_SHARE = 0.3
SAMPLES = 256
_FEATURES = 25


class Logits(NamedTuple):
    """`parts` (B, N, labels) for each point, and `category` (B, categories)."""

    parts: Tensor
    category: Tensor


def fused(pixel: Tensor, point: Tensor) -> Tensor:
    return PIXEL_SHARE * pixel + (1 - PIXEL_SHARE) * point


def sample_points(lines: Lines) -> Lines:
    """About SAMPLES points, and at least two on each line."""
    return lines.resampled(max(lines.travelled()[1].sum() / max(SAMPLES - 2 * len(lines.counts), SAMPLES / 2), 1e-3))


def point_features(samples: Lines) -> np.ndarray:
    """(N, features), led by the position. None depends on the order of the lines or on their direction."""
    points, owner, first = samples.points, samples.owner, samples.first
    index, last = np.arange(len(points)), first + samples.counts - 1
    ahead, behind = points[np.minimum(index + 1, last[owner])], points[np.maximum(index - 1, first[owner])]
    x, y = (ahead - behind).T
    run = np.hypot(x, y)[:, None] + 1e-6
    low, high = samples.boxes
    along, lengths = samples.travelled()
    share = (along - along[first][owner] + 1e-6) / (lengths[owner] + 2e-6)
    gap = np.hypot(*(points[first] - points[last]).T) / (lengths + 0.02)
    whole = np.column_stack(
        [np.sqrt(high - low), np.log(lengths + 0.02) / 2, gap, (points[first] + points[last] - low - high)]
    )
    bend = (ahead + behind - 2 * points) / run * ((index > first[owner]) & (index < last[owner]))[:, None]
    waves = np.column_stack([points * 3, points * 7])
    columns = [points, np.column_stack([x * x - y * y, 2 * x * y]) / run**2, 3 * bend, np.abs(2 * share - 1)]
    columns += [2 * points - (low + high)[owner], (low + high)[owner] / 2, whole[owner], np.sin(waves), np.cos(waves)]
    return np.column_stack(columns).astype(np.float32)


def _mlp(inputs: int, width: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, width), nn.ReLU(), nn.Linear(width, outputs))


class PixelBranch(nn.Module):
    """An encoder and decoder of residual blocks, behind a spatial transformer that evens out the drawing's pose."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.stem = conv(16, width, 3, 2)
        self.locate = nn.Sequential(nn.ReLU(), nn.AvgPool2d(8), nn.Flatten(), nn.Linear(16 * width, 32), nn.ReLU())
        self.pose_head = nn.Linear(32, 6)
        nn.init.zeros_(self.pose_head.weight)
        self.fine = Residual(width)
        self.down = nn.ModuleList([down(k * width, (k + 1) * width) for k in (1, 2, 3)])
        self.whole = nn.Sequential(nn.Flatten(), nn.ReLU(), nn.Linear(64 * width, 4 * width), nn.ReLU())
        self.up = nn.ModuleList([Up(k * width, (k - 1) * width) for k in (4, 3)])
        self.mix = nn.Linear(3 * width, 3 * width)
        self.parts_head, self.category_head = nn.Linear(3 * width, len(LABELS)), nn.Linear(4 * width, len(CATEGORIES))

    def forward(self, ink: Tensor, points: Tensor) -> Logits:
        x = self.stem(patches(ink))
        with torch.autocast(ink.device.type, enabled=False):
            pose = torch.eye(2, 3, device=ink.device) + 0.15 * self.pose_head(self.locate(x.float())).tanh().view(
                -1, 2, 3
            )
            posed = F.grid_sample(x.float(), F.affine_grid(pose, list(x.shape), False), align_corners=False)
            where = ((points - pose[:, None, :, 2]) @ torch.linalg.inv(pose[:, :, :2]).mT)[:, None]
        skips = [self.fine(posed.to(x.dtype, memory_format=torch.channels_last))]
        for halve in self.down:
            skips.append(halve(skips[-1]))
        whole = self.whole(skips[-1])
        x = skips.pop() + whole[:, :, None, None]
        for up in self.up:
            x = up(x, skips.pop())
        # Only the ink is labelled, so the decoder is read there and not drawn out to full size.
        at_ink = torch.cat([F.grid_sample(m.float(), where, align_corners=False) for m in (x, skips.pop())], 1)
        return Logits(self.parts_head(self.mix(at_ink[:, :, 0].mT).relu()).float(), self.category_head(whole).float())


class PointRound(nn.Module):
    """PointNet's step: a shared MLP, max-pooled, and joined back to each point. It pools over each stroke too."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.own = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width))
        self.stroke, self.whole = _mlp(width, 2 * width, 2 * width), _mlp(width, 2 * width, width)
        self.context, self.out = _mlp(width, 2 * width, width), nn.Linear(width, width)

    def forward(self, x: Tensor, owner: Tensor, strokes: int) -> tuple[Tensor, Tensor]:
        own = self.own(x)
        # Torch has a fast path for whole rows, so the strokes of the whole batch are numbered in one run.
        rows, width = (owner + strokes * torch.arange(len(x), device=x.device)[:, None]).ravel(), x.shape[2]
        pooled = (
            own.new_zeros(len(x) * strokes, width)
            .scatter_reduce(0, rows[:, None].expand(-1, width), own.flatten(0, 1), "amax", include_self=False)
            .view(len(x), strokes, width)
        )
        stroke, offer = self.stroke(pooled).chunk(2, 2)
        unused = torch.ones_like(offer[..., :1]).scatter(1, owner[..., None], 0)
        whole = self.whole((offer - 1e4 * unused).amax(1, keepdim=True))
        context = (stroke + self.context(stroke + whole)).flatten(0, 1).index_select(0, rows)
        return x + self.out((own + context.view_as(own)).relu()), whole[:, 0]


class PointBranch(nn.Module):
    def __init__(self, width: int, depth: int) -> None:
        super().__init__()
        self.embed = _mlp(_FEATURES, width, width)
        self.rounds = nn.ModuleList([PointRound(width) for _ in range(depth)])
        self.norm = nn.LayerNorm(width)
        self.parts_head, self.category_head = nn.Linear(width, len(LABELS)), nn.Linear(width, len(CATEGORIES))

    def forward(self, features: Tensor, owner: Tensor) -> Logits:
        x, strokes = self.embed(features), int(owner.max()) + 1
        for step in self.rounds:
            x, whole = step(x, owner, strokes)
        return Logits(self.parts_head(self.norm(x)).float(), self.category_head(self.norm(whole)).float())


class PartNet(Network):
    stage = "parts"

    def __init__(self, width: int = 32, depth: int = 4) -> None:
        super().__init__(width=width, depth=depth)
        self.pixel, self.point = PixelBranch(width), PointBranch(3 * width, depth)

    def forward(self, ink: Tensor, features: Tensor, owner: Tensor) -> tuple[Logits, Logits]:
        """`ink` (B, 1, S, S), `features` (B, N, features) and `owner` (B, N), to each branch's say, pixel first."""
        return self.pixel(ink, features[..., :2]), self.point(features, owner)
