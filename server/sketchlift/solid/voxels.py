"""The solid that the layers describe, as a volume."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..geometry.frames import pixel_centres, to_pixels
from ..geometry.planes import averaged, blurred_within, gentler_slopes
from ..geometry.volume import BAND, THINNEST, Volume
from ..views.network import MAP_SIZE
from .layers import CLIFF, Layer

_BLUNT = 1.2  # The least thickness of an edge, in voxels.


@dataclass(frozen=True)
class _Slab:
    """A layer on the volume's columns, in voxels. `facing` turns a distance along z into one along the normal."""

    outline: np.ndarray
    front: np.ndarray
    back: np.ndarray
    front_facing: np.ndarray
    back_facing: np.ndarray


def solid_from(layers: list[Layer], voxel: float) -> Volume:
    """Values are distances to the surface in voxels, positive inside and clipped to BAND."""
    rows, columns = np.nonzero(layers[0].outline > -voxel)
    low = pixel_centres(MAP_SIZE)[[columns.min(), rows.min()]] - 3 * voxel
    high = pixel_centres(MAP_SIZE)[[columns.max(), rows.max()]] + 4 * voxel
    x, y = (to_pixels(np.arange(a, b, voxel), MAP_SIZE) for a, b in zip(low, high))
    slabs = [_slab(layer, x, y, voxel) for layer in layers]
    near = [slab.outline > -BAND for slab in slabs]
    bottom = np.floor(min(slab.back[at].min(initial=np.inf) for slab, at in zip(slabs, near))) - 4
    top = max(slab.front[at].max(initial=-np.inf) for slab, at in zip(slabs, near)) + 5
    z = np.arange(bottom, top, dtype=np.float32)

    values = np.full((len(x), len(y), len(z)), -BAND, np.float32)
    for slab, at in zip(slabs, near):
        along = np.minimum(
            (slab.front[at, None] - z) * slab.front_facing[at, None],
            (z - slab.back[at, None]) * slab.back_facing[at, None],
        )
        values[at] = np.maximum(values[at], np.minimum(along, slab.outline[at, None].clip(max=BAND)))
    return Volume(values, np.append(low, bottom * voxel), voxel).sealed(-BAND)


def _slab(layer: Layer, x: np.ndarray, y: np.ndarray, voxel: float) -> _Slab:
    rows, columns = np.meshgrid(y.astype(np.float32), x.astype(np.float32))

    def sampled(plane: np.ndarray, how: int = cv2.INTER_LINEAR) -> np.ndarray:
        return cv2.remap((plane / voxel).astype(np.float32), columns, rows, how, borderMode=cv2.BORDER_REPLICATE)

    def without_ramps(plane: np.ndarray) -> np.ndarray:
        """Interpolating across a cliff would hang a web between two parts."""
        at_cliff = sampled(np.abs(cv2.Laplacian(plane, -1)), cv2.INTER_NEAREST) * voxel > CLIFF
        return np.where(at_cliff, sampled(plane, cv2.INTER_NEAREST), sampled(plane))

    front, back = without_ramps(layer.front), without_ramps(layer.back)
    outline, front_slopes, back_slopes = sampled(layer.outline), gentler_slopes(front), gentler_slopes(back)
    front_facing, back_facing = _facing(front_slopes), _facing(back_slopes)
    # A sheet seen at a slant needs more length along z to keep its thickness.
    lacking = np.maximum(2 * THINNEST / np.maximum(front_facing, back_facing) - (front - back), 0) / 2

    front, front_facing = _blunted(front + lacking, front_slopes, front_facing, outline)
    back, back_facing = _blunted(lacking - back, -back_slopes, back_facing, outline)
    return _Slab(outline, front, -back, front_facing, back_facing)


def _blunted(
    depth: np.ndarray, slopes: np.ndarray, facing: np.ndarray, outline: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The outline cuts a slanting sheet to a knife edge, which a grid turns into teeth. So the edge is cut off square.

    Returns the front surface's new depth and facing.
    """
    slopes = np.stack(blurred_within(outline > 0, 2, *slopes.clip(-8, 8)))
    length = np.sqrt(1 + (slopes**2).sum(0))
    share = ((-(slopes * np.gradient(outline)).sum(0) / length - 0.55) / 0.25).clip(0, 1)
    share *= np.abs(outline) < _BLUNT
    edge = blurred_within(share, 2, depth - (_BLUNT - outline) * length)[0]
    return depth - share * (depth - edge).clip(0, 2 * _BLUNT * length), np.maximum(facing, share / 2)


def _facing(slopes: np.ndarray) -> np.ndarray:
    """The z of the unit normal."""
    return averaged(np.maximum((1 + (slopes**2).sum(0)) ** -0.5, 0.14), 3)
