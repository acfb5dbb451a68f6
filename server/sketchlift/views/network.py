"""The network that reads a drawing: a U-Net with attention at the bottom, and small heads for the whole object."""

from typing import NamedTuple

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..geometry.raster import INK_SIZE
from ..networks.blocks import Attention, Network, Residual, Up, conv, down, patches
from ..wire.vocabulary import CATEGORIES, VIEWS
from .maps import CHANNELS, WIDTHS, Maps

MAP_SIZE = INK_SIZE // 2
PIXEL = 2 / MAP_SIZE  # In canvas units.
ANGLE_STEP = 7.5
AZIMUTHS = torch.arange(-180, 180, ANGLE_STEP)
ELEVATIONS = torch.arange(-15, 91, ANGLE_STEP)

NO_SHADES = np.zeros((3, MAP_SIZE, MAP_SIZE), np.float32)

_HEAD_SIZES = (len(CATEGORIES), len(AZIMUTHS), len(ELEVATIONS), 1)
_SIDE_BINS = 32


class Prediction(NamedTuple):
    """`maps` are (B, channels, MAP_SIZE, MAP_SIZE). Their `mask` and `layered` are logits, as the other fields are."""

    maps: Maps[Tensor]
    category: Tensor
    azimuth: Tensor
    elevation: Tensor
    symmetric: Tensor

    def probable(self) -> Maps[Tensor]:
        """The maps, with probabilities in place of logits."""
        return self.maps._replace(mask=self.maps.mask.sigmoid(), layered=self.maps.layered.sigmoid())


class Mixer(nn.Module):
    """Attention among the pixels of a feature map, so that a leg can find its foot and its twin."""

    def __init__(self, width: int, size: int, layers: int) -> None:
        super().__init__()
        self.position = nn.Parameter(0.5 * torch.randn(size**2, width))
        self.layers = nn.Sequential(*[Attention(width, 3) for _ in range(layers)])

    def forward(self, x: Tensor) -> Tensor:
        return self.layers(x.flatten(2).mT + self.position).mT.unflatten(2, x.shape[2:])


class SideRows(nn.Module):
    """A side drawing shares only its rows with the main one, so it becomes a feature for each row."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Conv2d(_SIDE_BINS + 3, 64, (6, 1), (2, 1), (2, 0)),
            nn.ReLU(),
            nn.Conv2d(64, 64, (5, 1), 1, (2, 0)),
            nn.ReLU(),
            nn.Conv2d(64, width, 1),
        )

    def forward(self, side: Tensor) -> Tensor:
        """(B, 1, INK_SIZE, INK_SIZE) ink to (B, width, INK_SIZE / 4, 1); zeros for a blank drawing."""
        rows = torch.maximum(side[:, :, ::2], side[:, :, 1::2])
        ramp = torch.linspace(0, 2, INK_SIZE, device=side.device)
        inked = rows.amax(3, keepdim=True)
        ends = [4 * ((rows * r).amax(3, keepdim=True) - inked) for r in (ramp, 2 - ramp)]
        bins = rows.unflatten(3, (_SIDE_BINS, -1)).amax(4).transpose(1, 3)
        return self.layers(torch.cat([inked, *ends, bins], 1)) * inked.amax(2, keepdim=True)


def shades_of(colours: np.ndarray, solid: np.ndarray) -> np.ndarray:
    """(3, MAP_SIZE, MAP_SIZE) darkness, for colours of that size from 0 to 1, and a bool raster of what is painted.

    It is a logarithm, so that a shadow makes the same step on any colour. White paper is zero.
    """
    share = cv2.resize(solid.astype(np.float32), (MAP_SIZE, MAP_SIZE), interpolation=cv2.INTER_AREA)
    return np.log(1.1 / (colours.transpose(2, 0, 1) + 0.1), dtype=np.float32) * share


class Shading(nn.Module):
    """What a painting's light and shade add to its lines. It has no biases, so bare lines get nothing from it."""

    def __init__(self, outputs: int, width: int = 32) -> None:
        super().__init__()
        self.first = nn.Conv2d(3 * 5, width, 4, 2, 1, bias=False)
        self.second = nn.Conv2d(width, width, 3, padding=1, bias=False)
        self.last = nn.Conv2d(width, outputs, 3, padding=1, bias=False)
        nn.init.zeros_(self.last.weight)

    def forward(self, shades: Tensor) -> Tensor:
        # Steps are what tell of shape, and faint ones as much as strong ones.
        steps = [shades - shades.roll(1, axis) for axis in (2, 3)]
        seen = torch.cat([shades / 2, *((gain * step).tanh() for step in steps for gain in (3, 20))], 1)
        x = self.first(2 * seen.contiguous(memory_format=torch.channels_last)).relu()
        return 3 * self.last(x + self.second(x).relu())  # So that it learns at a rate that trained layers bear.


class Finer(nn.Module):
    """A correction to the maps from the ink beside them. It starts as none."""

    def __init__(self, channels: int, width: int = 32) -> None:
        super().__init__()
        self.layers = nn.Sequential(conv(channels + 4, width), Residual(width), nn.ReLU())
        self.maps = nn.Conv2d(width, channels, 3, padding=1, bias=False)
        nn.init.zeros_(self.maps.weight)

    def forward(self, maps: Tensor, ink: Tensor) -> Tensor:
        both = torch.cat([maps.tanh(), F.pixel_unshuffle(ink, 2)], 1).contiguous(memory_format=torch.channels_last)
        return maps + self.maps(self.layers(both)).contiguous()


def _unless(skip: Tensor | bool, block: nn.Module, x: Tensor) -> Tensor:
    """A residual block, which all samples `skip`, or none, or those of a (B,) tensor."""
    if isinstance(skip, bool):
        return x if skip else block(x)
    return torch.where(skip.view(-1, *[1] * (x.ndim - 1)), x, block(x))


class ViewNet(Network):
    """`width` channels at a quarter of the ink's size, and `depth` attention layers at a thirty-second of it.

    At a sixteenth there are `mixing` more, on the way down and again on the way up. A trained network
    can be given `wider` more channels at its finest level and twice that at the next, and `finer` blocks that correct
    the maps at their own size. One that is `lean` has also learned to do with half of its attention, for previews.
    One that is `shaded` reads a painting's shades too.
    """

    stage = "views"

    def __init__(
        self,
        width: int = 48,
        depth: int = 6,
        mixing: int = 2,
        wider: int = 0,
        finer: int = 0,
        lean: int = 0,
        shaded: int = 0,
    ) -> None:
        super().__init__(width=width, depth=depth, mixing=mixing, wider=wider, finer=finer, lean=lean, shaded=shaded)
        fine, middle, coarse, token = width + wider, 2 * (width + wider), 3 * width, 6 * width
        self.stem = conv(16, fine)
        self.side = SideRows(fine)
        self.shading = Shading(fine) if shaded else None
        self.down = nn.ModuleList([down(fine, middle), down(middle, coarse)])
        self.mixers = nn.ModuleList(
            Mixer(coarse, INK_SIZE // 16, mixing) if mixing else nn.Identity() for _ in ("down", "up")
        )
        self.to_tokens = nn.Sequential(nn.ReLU(), conv(coarse, token, 3, 2))
        self.position = nn.Parameter(0.5 * torch.randn(1 + (INK_SIZE // 32) ** 2, token))
        self.category_hint = nn.Embedding(len(CATEGORIES) + 1, token, padding_idx=0)
        self.view_hint = nn.Embedding(len(VIEWS) + 1, token, padding_idx=0)
        self.attention = nn.Sequential(*[Attention(token, token // 32) for _ in range(depth)], nn.LayerNorm(token))
        self.heads = nn.Linear(token, sum(_HEAD_SIZES))
        self.up = nn.ModuleList([Up(token, coarse), Up(coarse, middle), Up(middle, fine)])
        self.maps = nn.Conv2d(fine, 4 * CHANNELS, 3, padding=1)
        nn.init.zeros_(self.maps.weight)
        self.finer = nn.ModuleList(Finer(CHANNELS) for _ in range(finer))

    def forward(
        self,
        ink: Tensor,
        side: Tensor | None,
        category: Tensor,
        view: Tensor,
        quick: Tensor | bool = False,
        shades: Tensor | None = None,
    ) -> Prediction:
        """`ink` and any `side` are (B, 1, INK_SIZE, INK_SIZE); the hints are (B,) indices, -1 where there is none.

        If it is lean, samples that are `quick` skip the layers that count for least.
        """
        quick = quick if self.config["lean"] else False
        x = self.stem(patches(ink))
        if side is not None:
            x = x + self.side(side)
        if self.shading and shades is not None:
            x = x + self.shading(shades)
        skips = [x]
        for halve in self.down:
            skips.append(halve(skips[-1]))
        skips[-1] = _unless(quick, self.mixers[0], skips[-1])
        grid = self.to_tokens(skips[-1])
        tokens = F.pad(grid.flatten(2).transpose(1, 2), (0, 0, 1, 0)) + self.position
        hints = self.category_hint(category + 1) + self.view_hint(view + 1)
        tokens = tokens + 0.3 * hints[:, None]
        for number, layer in enumerate(self.attention):
            tokens = _unless(quick, layer, tokens) if 0 < number <= self.config["depth"] // 2 else layer(tokens)
        x = tokens[:, 1:].transpose(1, 2).unflatten(2, grid.shape[2:]).contiguous(memory_format=torch.channels_last)
        x = self.mixers[1](self.up[0](x, skips.pop()))
        for up in self.up[1:]:
            x = up(x, skips.pop())
        maps = F.pixel_shuffle(self.maps(x), 2).contiguous()
        for block in self.finer:
            maps = block(maps, ink)
        # Split while flat: otherwise the backward pass takes single channels for channels-last, and copies slowly.
        flat = maps.flatten(2).float().split(WIDTHS, 1)
        raw = Maps(*(field.unflatten(2, (MAP_SIZE, -1)) for field in flat))
        # Logits need a wide range and lengths a narrow one; the factors let one learning rate serve both.
        scaled = raw._replace(
            mask=4 * raw.mask,
            front=raw.front / 4,
            thickness=raw.thickness / 4,
            layered=2 * raw.layered,
            near_thickness=raw.near_thickness / 4,
            far_front=(raw.front - raw.far_front) / 4,
            far_thickness=raw.far_thickness / 4,
        )
        return Prediction(scaled, *self.heads(tokens[:, 0]).float().split(_HEAD_SIZES, 1))
