"""The page network: a colour picture in; its subjects, what is solid in them, and their lines out."""

from typing import NamedTuple

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..geometry.planes import closed, greatest
from ..networks.blocks import Network, Residual, conv
from .paper import away_from

PAGE_SIZE = 256
STRIDE = 32
GUIDES = slice(3, 6)  # The features that are sharp where the outputs should be.
_FAINTEST = 14  # Of 255. Contrast is stretched, but no further than to make this black.
_CELL = 4
_ROOT = np.sqrt(np.arange(256) / 255).astype(np.float32)


class Found(NamedTuple):
    """Logits, each (B, 1, R, C). `subject` covers a subject with its holes and a narrow margin; `solid` is its mask."""

    subject: Tensor
    solid: Tensor
    lines: Tensor


def features(picture: np.ndarray) -> np.ndarray:
    """(R, C, 6) float32 for an RGB picture, all 0 on even paper of any colour.

    They are the difference from the paper in each channel, that difference's size, the dark ridges, and the edges.
    """
    rim = np.concatenate([picture.take([1, -2], axis, mode="wrap").reshape(-1, 3)[::3] for axis in (0, 1)])
    paper, most = np.median(rim, 0), np.median(picture[::6, ::6].reshape(-1, 3), 0)
    paper = most if most.mean() > paper.mean() + 40 else paper  # The rim is the table.
    if paper.mean() < 100:
        picture, paper = 255 - picture, 255 - paper
    away = away_from(picture, paper)
    above = np.cumsum(cv2.calcHist([away], [0], None, [256], [0, 256]).ravel()[::-1])
    gain = 255 / max(255 - int(np.searchsorted(above, 30)), _FAINTEST)
    ridges = greatest(closed(picture, 5) - picture)
    edges = greatest(cv2.morphologyEx(picture, cv2.MORPH_GRADIENT, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))))
    colour = cv2.subtract(np.append(paper, 0.0), picture, dtype=cv2.CV_32F) * np.float32(gain / 255)
    stretch = (_ROOT * np.float32(gain**0.5)).clip(max=1.5)
    return cv2.merge([*cv2.split(colour), *(cv2.LUT(plane, stretch) for plane in (away, ridges, edges))])


class PageNet(Network):
    """A U-Net that works at a quarter of the picture's size and below. Its sides are multiples of STRIDE.

    Each cell gives logits for its 16 pixels, and also how far each output follows each of the GUIDES there.
    """

    stage = "pages"

    def __init__(self, width: int = 32, depth: int = 2) -> None:
        super().__init__(width=width, depth=depth)
        widths = [width, width * 3 // 2, width * 2, width * 2]
        self.stem = nn.Sequential(conv(6 * _CELL**2, width, 1), nn.ReLU(), conv(width, width))
        self.downs = nn.ModuleList(
            nn.Sequential(nn.ReLU(), conv(finer, coarser, 3, 2), *(Residual(coarser) for _ in range(blocks)))
            for finer, coarser, blocks in zip(widths, widths[1:], (0, 1, depth))
        )
        self.narrowing = nn.ModuleList(conv(coarser, finer, 1) for finer, coarser in zip(widths, widths[1:]))
        self.ups = nn.ModuleList(conv(finer, finer) for finer in widths[:-1])
        self.head = nn.Conv2d(2 * width, 2 * _CELL**2 + 2 * 3 + 1, 1)

    def forward(self, seen: Tensor) -> Found:
        """`seen` is (B, R, C, 6) features."""
        cells = seen.unflatten(2, (-1, _CELL)).unflatten(1, (-1, _CELL)).permute(0, 1, 3, 5, 2, 4).flatten(3)
        levels = [self.stem(cells.permute(0, 3, 1, 2))]
        for down in self.downs:
            levels.append(down(levels[-1]))
        x = levels.pop()
        for skip, narrow, up in list(zip(levels, self.narrowing, self.ups))[::-1]:
            x = skip + F.interpolate(narrow(x.relu()), scale_factor=2)
            x = x + up(x.relu())
        out = self.head(torch.cat([x.relu(), levels[0]], 1)).permute(0, 2, 3, 1)
        pixels, gates, subject = out.split([2 * _CELL**2, 2 * 3, 1], 3)
        steered = (4 * gates).unflatten(3, (2, 3)) @ cells.unflatten(3, (6, -1))[..., GUIDES, :]
        logits = (pixels + steered.flatten(3)).unflatten(3, (2, _CELL, _CELL)).permute(3, 0, 1, 4, 2, 5)
        solid, lines = logits.reshape(2, len(seen), 1, *seen.shape[1:3])
        return Found(F.interpolate(2 * subject[:, None, ..., 0], scale_factor=_CELL, mode="bilinear"), solid, lines - 3)
