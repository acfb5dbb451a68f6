"""Making the layers obey a side drawing. The network has seen it too, so what is left is a correction."""

import numpy as np
from scipy import ndimage

from ..geometry.frames import pixel_centres, to_pixels
from ..geometry.planes import resized
from ..views.network import MAP_SIZE, PIXEL
from ..views.silhouette import silhouette
from .layers import Layer


def fitted_to_side(layers: list[Layer], side_mask: np.ndarray, side_ink: np.ndarray, thinnest: float) -> list[Layer]:
    """Each row is stretched to the profile's depth there, and what still lies outside the profile is moved in."""
    # Indexed [row, z], since the side drawing's right is -z.
    profile = resized(silhouette(side_mask, side_ink, thinnest), MAP_SIZE)[:, ::-1]
    z = pixel_centres(MAP_SIZE)
    shown = [layer.outline > 0 for layer in layers]
    rows = np.flatnonzero(shown[0].any(1) & (profile > 0).any(1))
    if not len(rows):
        return layers
    near = np.max([np.where(at, layer.front, -np.inf).max(1) for layer, at in zip(layers, shown)], 0)[rows]
    far = np.min([np.where(at, layer.back, np.inf).min(1) for layer, at in zip(layers, shown)], 0)[rows]
    wanted_near = np.where(profile > 0, z + profile.clip(max=PIXEL), -np.inf).max(1)[rows]
    wanted_far = np.where(profile > 0, z - profile.clip(max=PIXEL), np.inf).min(1)[rows]

    def by_row(values: np.ndarray) -> np.ndarray:
        """The median passes over rows where the two drawings put an edge at slightly different heights."""
        steady = ndimage.gaussian_filter1d(ndimage.median_filter(values, 11, mode="reflect"), 2.5)
        return np.interp(np.arange(MAP_SIZE), rows, steady)[:, None].astype(np.float32)

    scale = by_row(((wanted_near - wanted_far + PIXEL) / ((near - far).clip(0) + PIXEL)).clip(0.1, 6))
    shift = by_row((wanted_near + wanted_far) / 2 - (near + far) / 2 * scale[rows, 0])

    def stretched(depth: np.ndarray) -> np.ndarray:
        return depth * scale + shift

    allowed = ndimage.maximum_filter1d(profile > 0, 3, axis=0)
    return [
        Layer(layer.outline, *_confined(stretched(layer.front), stretched(layer.back), allowed)) for layer in layers
    ]


def _confined(front: np.ndarray, back: np.ndarray, allowed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Trim each stretch to the allowed z; one that misses altogether moves to the nearest."""
    index, rows = np.arange(MAP_SIZE), np.arange(MAP_SIZE)[:, None]
    below = np.maximum.accumulate(np.where(allowed, index, -9 * MAP_SIZE), 1)
    above = np.minimum.accumulate(np.where(allowed, index, 9 * MAP_SIZE)[:, ::-1], 1)[:, ::-1]
    high, low = (to_pixels(depth, MAP_SIZE) for depth in (front, back))
    high_cell, low_cell = (np.round(depth).clip(0, MAP_SIZE - 1).astype(int) for depth in (high, low))
    top, bottom = below[rows, high_cell] + 0.5, above[rows, low_cell] - 0.5
    misses = top < bottom
    move = np.where(high - top < bottom - low, top - high, bottom - low) * allowed.any(1)[:, None]
    front = front + np.where(misses, move, np.minimum(top - high, 0)) * PIXEL
    back = back + np.where(misses, move, np.maximum(bottom - low, 0)) * PIXEL
    return front.astype(np.float32), back.astype(np.float32)
