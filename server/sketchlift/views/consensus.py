"""Fusing several looks at one drawing, by warping each look's maps back onto it."""

from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..geometry.frames import FILL, pixel_centres
from ..geometry.planes import spread
from ..geometry.raster import mark
from ..sketch.lines import Lines, trace
from ..variants.sampling import Variant
from .maps import Maps
from .network import MAP_SIZE

_DISAGREEMENT = 0.15  # In canvas units.
_COARSE = MAP_SIZE // 2
_PIXELS = np.stack(np.meshgrid(*[pixel_centres(_COARSE)] * 2), -1)


@dataclass(frozen=True)
class Look:
    """A version of the drawing to show to the network.

    For a variant, `warp` (5, R, R) says for each spot of the drawing how far it has moved and how far it has
    turned, then how much depth was scaled and whether the variant covers the spot at all.
    """

    ink: np.ndarray
    mirrored: bool = False
    warp: np.ndarray | None = None

    @classmethod
    def at(cls, variant: Variant, ink: np.ndarray, mirrored: bool) -> "Look":
        # The ink is moved pixel by pixel. Lines that were smoothed or traced again lose detail that the network uses.
        points = variant.carry(_along(ink))
        low, high = points.min(0), points.max(0)
        centre, scale = (low + high) / 2, 2 * FILL / (high - low).max()
        deformer = variant.puppet.deformer
        shifts = (variant.moved - centre) * scale - deformer.rest
        growth = scale * np.sqrt(deformer.areas(variant.moved).sum() / deformer.areas(deformer.rest).sum())
        values = np.column_stack([shifts, deformer.angles(variant.moved), np.full(len(shifts), growth)])
        warp = variant.puppet.lattice.carry(_PIXELS.reshape(-1, 2), values).T.reshape(-1, _COARSE, _COARSE)
        covered = np.isfinite(warp[0])
        ink = mark((points - centre) * scale)
        return cls(ink, mirrored, np.concatenate([spread(warp, covered), covered[None]]).astype(np.float32))

    @classmethod
    def filling(cls, ink: np.ndarray, mirrored: bool) -> "Look":
        """Enlarged if a top drawing has made it small. The network knows such ink only with a side drawing."""
        scale = FILL / np.abs(pixel_centres(len(ink))[ink.any(0) | ink.any(1)]).max(initial=0.01)
        if scale < 1.1:
            return cls(ink, mirrored)
        lines, same = trace(ink), np.ones((_COARSE, _COARSE))
        warp = np.stack([*np.moveaxis(_PIXELS, 2, 0) * (scale - 1), 0 * same, scale * same, same], dtype=np.float32)
        return cls(Lines(lines.points * scale, lines.counts).raster(), mirrored, warp)

    def shown(self, raster: np.ndarray) -> np.ndarray:
        return raster[..., ::-1] if self.mirrored else raster

    def undone(self, stacked: Tensor) -> tuple[Tensor, Tensor]:
        """Stacked maps of this look, as maps of the drawing itself; and the (1, S, S) weight that they carry."""
        if self.mirrored:
            stacked = Maps.split(stacked).mirrored().stacked()
        if self.warp is None:
            return stacked, torch.ones_like(stacked[:1])
        right, up, turn, growth, covered = F.interpolate(torch.from_numpy(self.warp)[None], MAP_SIZE, mode="bilinear")[
            0
        ]
        ticks = torch.from_numpy(pixel_centres(MAP_SIZE))
        where = torch.stack([ticks + right, ticks[:, None] + up], 2)
        stacked = F.grid_sample(stacked[None], where[None], padding_mode="border", align_corners=False)[0]
        maps = Maps.split(stacked)
        for length in (maps.front, maps.thickness, maps.near_thickness, maps.far_front, maps.far_thickness):
            length /= growth
        for x, y, _ in (maps.front_normal, maps.back_normal):
            x[:], y[:] = turn.cos() * x + turn.sin() * y, turn.cos() * y - turn.sin() * x
        return stacked, covered[None]


def _along(ink: np.ndarray) -> np.ndarray:
    """(N, 2) canvas points: the inked pixels, and half way between neighbours, so that a stretched line stays whole."""
    across, upward = ink[:, :-1] & ink[:, 1:], ink[:-1] & ink[1:]
    rising = ink[:-1, :-1] & ink[1:, 1:] & ~ink[1:, :-1] & ~ink[:-1, 1:]
    falling = ink[1:, :-1] & ink[:-1, 1:] & ~ink[:-1, :-1] & ~ink[1:, 1:]
    places = [(ink, (0.5, 0.5)), (across, (1, 0.5)), (upward, (0.5, 1)), (rising | falling, (1, 1))]
    return np.concatenate([np.argwhere(where)[:, ::-1] + shift for where, shift in places]) * (2 / len(ink)) - 1


def consensus(seen: Tensor, looks: list[Look]) -> Tensor:
    """The mean of the stacked maps that were `seen` in each look. The first is the drawing itself."""
    if len(looks) == 1:
        return looks[0].undone(seen[0])[0]
    stacked, weights = map(torch.stack, zip(*(look.undone(each) for look, each in zip(looks, seen))))
    maps = Maps.split(stacked)
    # Each look has its own idea of the distance from the viewer.
    shared = maps.mask * maps.mask[0] + 1e-6
    offset = ((maps.front - maps.front[0]) * shared).sum((2, 3), True) / shared.sum((2, 3), True)
    maps.front.sub_(offset)
    maps.far_front.sub_(offset)
    # Where a look disagrees with the drawing's own, as beside a cliff, their mean would be neither.
    weights = weights / (1 + ((maps.front - maps.front[0]) / _DISAGREEMENT).square().square())
    return (stacked * weights).sum(0) / weights.sum(0)
