"""The solid that the layers describe, as a volume."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..geometry.frames import pixel_centres, to_pixels
from ..geometry.planes import averaged, gentler_slopes
from ..geometry.volume import BAND, THINNEST, Volume
from ..views.network import MAP_SIZE
from .layers import CLIFF, Layer


@dataclass(frozen=True)
class Slab:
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
    slabs = [slab_of(layer, x, y, voxel) for layer in layers]
    near = [slab.outline > -BAND for slab in slabs]
    bottom = np.floor(min(slab.back[at].min(initial=np.inf) for slab, at in zip(slabs, near))) - 4
    top = max(slab.front[at].max(initial=-np.inf) for slab, at in zip(slabs, near)) + 5
    z = np.arange(bottom, top, dtype=np.float32)

    values = np.full((len(x), len(y), len(z)), -BAND, np.float32)
    for slab, at in zip(slabs, near):  # In place, since these arrays are large.
        before, behind = slab.front[at, None] - z, z - slab.back[at, None]
        before *= slab.front_facing[at, None]
        behind *= slab.back_facing[at, None]
        np.minimum(np.minimum(before, behind, out=before), slab.outline[at, None].clip(max=BAND), out=before)
        values[at] = np.maximum(before, values[at], out=before)
    return Volume(values, np.append(low, bottom * voxel), voxel).sealed(-BAND)


def slab_of(layer: Layer, x: np.ndarray, y: np.ndarray, voxel: float) -> Slab:
    rows, columns = np.meshgrid(y.astype(np.float32), x.astype(np.float32))

    def sampled(plane: np.ndarray, how: int = cv2.INTER_LINEAR) -> np.ndarray:
        return cv2.remap((plane / voxel).astype(np.float32), columns, rows, how, borderMode=cv2.BORDER_REPLICATE)

    def without_ramps(plane: np.ndarray) -> np.ndarray:
        """Interpolating across a cliff would hang a web between two parts."""
        at_cliff = sampled(np.abs(cv2.Laplacian(plane, -1)), cv2.INTER_NEAREST) * voxel > CLIFF
        return np.where(at_cliff, sampled(plane, cv2.INTER_NEAREST), sampled(plane))

    front, back = without_ramps(layer.front), without_ramps(layer.back)
    front_facing, back_facing = _facing(front), _facing(back)
    # A sheet seen at a slant needs more length along z to keep its thickness.
    lacking = np.maximum(2 * THINNEST / np.maximum(front_facing, back_facing) - (front - back), 0) / 2
    return Slab(sampled(layer.outline), front + lacking, back - lacking, front_facing, back_facing)


def _facing(depth: np.ndarray) -> np.ndarray:
    """The z of the unit normal."""
    return averaged(np.maximum((1 + (gentler_slopes(depth) ** 2).sum(0)) ** -0.5, 0.14), 3)
