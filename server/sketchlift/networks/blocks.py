"""Layers that the networks share."""

from itertools import pairwise
from typing import Self

import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.utils import fuse_conv_bn_eval


class Network(nn.Module):
    """One stage's network. `config` is its constructor's arguments, which are stored with its weights."""

    stage: str

    def __init__(self, **config: int) -> None:
        super().__init__()
        self.config = config

    def for_inference(self) -> Self:
        """With each batch norm folded into its convolution."""
        for block in list(self.eval().modules()):
            if isinstance(block, nn.Sequential) and isinstance(block[-1], nn.BatchNorm2d):
                block[0] = fuse_conv_bn_eval(block[0], block.pop(1))  # type: ignore[type-var, arg-type]
            if isinstance(block, nn.Linear):  # A product of few rows is quicker with the weights stored this way.
                block.weight.data = block.weight.data.T.contiguous().T
        return self


def patches(ink: Tensor) -> Tensor:
    """(B, 1, S, S) ink as (B, 16, S / 4, S / 4), in channels-last memory."""
    size = ink.shape[-1] // 4
    return ink.view(-1, size, 4, size, 4).transpose(2, 3).flatten(3).permute(0, 3, 1, 2)


def conv(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    padding = (kernel - stride + 1) // 2
    return nn.Sequential(nn.Conv2d(inputs, outputs, kernel, stride, padding, bias=False), nn.BatchNorm2d(outputs))


class Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.first, self.second = conv(width, width), conv(width, width)
        nn.init.constant_(self.second.get_parameter("1.weight"), 0.3)

    def forward(self, x: Tensor) -> Tensor:
        return self.second(self.first(x.relu()).relu_()).add_(x)


class Attention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.norm = nn.LayerNorm(width)
        self.query_key_value = nn.Linear(width, 3 * width)
        self.out = nn.Linear(width, width)
        self.mlp = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 3 * width), nn.ReLU(True), nn.Linear(3 * width, width)
        )

    def forward(self, x: Tensor) -> Tensor:
        query, key, value = self.query_key_value(self.norm(x)).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        if self.training and x.is_cpu:  # There, the fused kernel's backward pass is several times slower.
            attended = (query @ key.mT * query.shape[3] ** -0.5).softmax(3) @ value
        else:
            attended = F.scaled_dot_product_attention(query, key, value)
        x = x + self.out(attended.transpose(1, 2).flatten(2))
        return x + self.mlp(x)


class Up(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.spread = nn.ConvTranspose2d(inputs, outputs, 2, 2)
        self.mix = Residual(outputs)

    def forward(self, x: Tensor, skip: Tensor) -> Tensor:
        return self.mix(self.spread(x) + skip)


def down(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.ReLU(), conv(inputs, outputs, 3, 2), Residual(outputs))


class UNet(Network):
    """After its `stem`, each level is half as large as the last, and the lowest has `depth` more blocks."""

    def __init__(self, stem: nn.Module, widths: list[int], **config: int) -> None:
        super().__init__(**config)
        self.stem = stem
        self.down = nn.ModuleList(down(finer, coarser) for finer, coarser in pairwise(widths))
        self.bottom = nn.Sequential(*[Residual(widths[-1]) for _ in range(config["depth"])])
        self.up = nn.ModuleList(Up(coarser, finer) for coarser, finer in pairwise(widths[::-1]))

    def through(self, x: Tensor) -> Tensor:
        skips = [self.stem(x)]
        for halve in self.down:
            skips.append(halve(skips[-1]))
        x = self.bottom(skips.pop())
        for up in self.up:
            x = up(x, skips.pop())
        return x
