"""Fusing several looks at one drawing, by warping each look's maps back onto it."""

from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..geometry.frames import FILL, pixel_centres
from ..geometry.planes import spread
from ..sketch.lines import Lines
from ..variants.sampling import Variant
from .network import MAP_SIZE, Prediction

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
    def at(cls, variant: Variant, lines: Lines, mirrored: bool) -> "Look":
        # A steadier hand, which helps with rough drawings.
        redrawn = variant.redrawn(lines.resampled(max(0.012, lines.travelled()[1].sum() / 20_000)).smoothed(5))
        low, high = redrawn.points.min(0), redrawn.points.max(0)
        centre, scale = (low + high) / 2, 2 * FILL / (high - low).max()
        deformer = variant.rig.deformer
        shifts = (variant.moved - centre) * scale - deformer.rest
        growth = scale * np.sqrt(deformer.areas(variant.moved).sum() / deformer.areas(deformer.rest).sum())
        values = np.column_stack([shifts, deformer.angles(variant.moved), np.full(len(shifts), growth)])
        warp = variant.rig.lattice.carry(_PIXELS.reshape(-1, 2), values).T.reshape(-1, _COARSE, _COARSE)
        covered = np.isfinite(warp[0])
        ink = Lines((redrawn.points - centre) * scale, redrawn.counts).raster()
        return cls(ink, mirrored, np.concatenate([spread(warp, covered), covered[None]]).astype(np.float32))

    def shown(self) -> np.ndarray:
        return self.ink[:, ::-1] if self.mirrored else self.ink

    def undone(self, maps: Tensor) -> tuple[Tensor, Tensor]:
        """(13, S, S) maps of this look, as maps of the drawing itself; and the (1, S, S) weight that they carry."""
        if self.mirrored:
            maps = maps.flip(2)
            maps[[7, 10]] *= -1
        if self.warp is None:
            return maps, torch.ones_like(maps[:1])
        warp = F.interpolate(torch.from_numpy(self.warp)[None], MAP_SIZE, mode="bilinear")[0]
        ticks = torch.from_numpy(pixel_centres(MAP_SIZE))
        where = torch.stack([ticks + warp[0], ticks[:, None] + warp[1]], 2)
        maps = F.grid_sample(maps[None], where[None], padding_mode="border", align_corners=False)[0]
        maps[[1, 2, 4, 5, 6]] /= warp[3]
        x, y, cos, sin = maps[[7, 10]], maps[[8, 11]], warp[2].cos(), warp[2].sin()
        maps[[7, 10]], maps[[8, 11]] = cos * x + sin * y, cos * y - sin * x
        return maps, warp[4:]


def consensus(out: Prediction, looks: list[Look]) -> dict[str, np.ndarray]:
    """The mean of each of the prediction's maps, with `mask` and `layered` as probabilities."""
    fields = out._replace(mask=out.mask.sigmoid(), layered=out.layered.sigmoid())[:9]
    maps, weights = map(torch.stack, zip(*(look.undone(m) for look, m in zip(looks, torch.cat(fields, 1)))))
    # Each look has its own idea of the distance from the viewer.
    shared = maps[:, :1] * maps[:1, :1] + 1e-6
    maps[:, [1, 5]] -= ((maps[:, 1:2] - maps[:1, 1:2]) * shared).sum((2, 3), True) / shared.sum((2, 3), True)
    # Where a look disagrees with the drawing's own, as beside a cliff, their mean would be neither.
    weights = weights / (1 + ((maps[:, 1:2] - maps[:1, 1:2]) / _DISAGREEMENT).square().square())
    mean = ((maps * weights).sum(0) / weights.sum(0)).split([field.shape[1] for field in fields])
    return {name: values.squeeze(0).numpy() for name, values in zip(Prediction._fields, mean)}
