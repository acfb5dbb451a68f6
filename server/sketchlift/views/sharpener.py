"""A small U-Net that holds the view network's blurred maps to the ink, so that creases and steps lie on its lines."""

from typing import NamedTuple

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..geometry.planes import blurred, depth_in
from ..networks.blocks import UNet, conv
from .maps import Maps
from .network import PIXEL

STRIDE = 4  # A map's sides must be multiples of this.
_REACHES = (2, 4)  # Ink pixels: how far from a line the blur of its other side is left behind.


class Sharpened(NamedTuple):
    """`maps` keep their size, and the others have the ink's. `edge` says whether the surface folds or steps at a line.

    `mask` and `edge` are (B, 1, R, C) logits, and `normal` is (B, 3, R, C).
    """

    maps: Maps[Tensor]
    mask: Tensor
    edge: Tensor
    normal: Tensor


def ink_field(ink: np.ndarray) -> np.ndarray:
    """(5, R, C): how near each pixel is to the ink; then x and y of its way out to each of _REACHES."""
    distance = depth_in(~ink).clip(max=16)
    smooth = blurred(distance, 0.7)
    uphill = [*np.gradient(smooth)[::-1], smooth]
    pixels = np.indices(ink.shape, np.float32)[::-1]
    field, places = [np.exp(-distance / 1.5)], pixels
    for reach in _REACHES:
        for _ in range(2):
            x, y, far = (cv2.remap(each, *places, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE) for each in uphill)  # type: ignore[call-overload]
            places = places + np.stack([x, y]) * (0.75 * (reach + 1 - far).clip(0, 2))
        field += list(places - pixels)
    return np.stack(field)


class Sharpener(UNet):
    """A blur across a line is not corrected but passed over: each pixel says how far from the line to read its maps."""

    stage = "sharpener"

    def __init__(self, width: int = 16, depth: int = 1) -> None:
        super().__init__(conv(18, width), [width, 3 * width // 2, 2 * width], width=width, depth=depth)
        self.maps = nn.Conv2d(width, 32, 3, padding=1)
        nn.init.zeros_(self.maps.weight)
        nn.init.zeros_(self.maps.get_parameter("bias"))

    def forward(self, field: Tensor, maps: Maps[Tensor]) -> Sharpened:
        """An `ink_field` (B, 5, 2R, 2C), over (B, channels, R, C) maps whose `mask` and `layered` are probabilities."""
        near, short, long = field.split([1, 2, 2], 1)
        away = F.avg_pool2d(long, 2) / 2
        x = self.through(_features(near, away, maps))
        offset, follow, rise, fine = self.maps(x).float().contiguous().split([2, 1, 1, 28], 1)
        mask, edge, turn, *shares = F.pixel_shuffle(fine, 2).split([1, 1, 3, 1, 1], 1)
        mask = 4 * mask + _doubled(maps.mask.logit(1e-3))
        blurry = _doubled(maps.front_normal)
        normal = blurry + turn / 2
        beside = _read_at(torch.cat([blurry, blurry]), torch.cat([short, long]))  # Torch shares a batch among threads.
        for share, other in zip(shares, beside.chunk(2)):
            normal = normal.addcmul(share, other - blurry, value=2)
        moved = Maps.split(_read_at(maps.stacked(), offset + 2 * follow * away))
        rise = rise * PIXEL  # The back stays where it is.
        sharp = moved._replace(
            mask=F.avg_pool2d(mask.sigmoid(), 2),
            front=moved.front + rise,
            thickness=moved.thickness + rise,
            near_thickness=moved.near_thickness + rise,
            front_normal=F.avg_pool2d(normal, 2),
        )
        return Sharpened(sharp, mask, 4 * edge, normal)


def _features(near: Tensor, away: Tensor, maps: Maps[Tensor]) -> Tensor:
    """Depth comes only as differences, since its level means nothing."""
    padded = F.pad(maps.front, (1, 1, 1, 1), "replicate")
    slopes = torch.cat([padded[..., 1:-1, 2:] - maps.front, padded[..., 2:, 1:-1] - maps.front], 1) / PIXEL
    depths = [(slopes / 2).tanh(), (slopes / 12).tanh(), (3 * maps.thickness).tanh(), maps.layered]
    gap = (3 * (maps.front - maps.far_front)).tanh() * maps.layered
    seen = torch.cat([*depths, gap, maps.front_normal], 1) * (4 * maps.mask).clip(max=1)
    both = torch.cat([2 * F.pixel_unshuffle(near, 2), away, maps.mask, maps.mask.logit(1e-3) / 7, seen], 1)
    return both.contiguous(memory_format=torch.channels_last)


def _doubled(maps: Tensor) -> Tensor:
    return F.interpolate(maps, scale_factor=2, mode="bilinear")


def _read_at(maps: Tensor, offset: Tensor) -> Tensor:
    """Each pixel's values from `offset` (B, 2, R, C) pixels away, in x and y."""
    rows, columns = (torch.arange(size, device=maps.device) + 0.5 for size in maps.shape[2:])
    where = torch.stack([(columns + offset[:, 0]) / len(columns), (rows[:, None] + offset[:, 1]) / len(rows)], 3)
    return F.grid_sample(maps, 2 * where - 1, padding_mode="border", align_corners=False)
