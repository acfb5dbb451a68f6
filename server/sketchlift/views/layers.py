"""A reading made into sound geometry: for each pixel of the drawing, up to two stretches of solid along z."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.sparse.linalg import LinearOperator, cg

from ..sketch.regions import spread
from .network import MAP_SIZE
from .reading import Reading
from .silhouette import resized, silhouette

PIXEL = 2 / MAP_SIZE
_TRUST_IN_DEPTH = 0.03  # Against the normals. Lower gives flatter faces, and lets the whole drift.
CLIFF = 7 * PIXEL


@dataclass(frozen=True)
class Layer:
    """(MAP_SIZE, MAP_SIZE) maps in canvas units. The solid is where `outline` > 0 and `back` < z < `front`."""

    outline: np.ndarray
    front: np.ndarray
    back: np.ndarray


def layers_from(reading: Reading, ink: np.ndarray, thinnest: float) -> list[Layer]:
    """The visible layer, then the one hidden behind it if there is one."""
    outline = resized(silhouette(reading.mask, ink, thinnest), MAP_SIZE)
    inside = outline > -PIXEL / 2
    front, thickness = _without_smear(inside, reading.front, reading.thickness)
    front = _follow_normals(front, reading.front_normal, inside)
    back = _follow_normals(front - np.maximum(thickness, 0), reading.back_normal, inside)
    layers = [Layer(outline, *_spread(inside, front, back))]

    hidden = ndimage.binary_opening(inside & (reading.layered > 0.5), np.ones((2, 2)))
    if hidden.any():
        distance = ndimage.distance_transform_edt(hidden) - ndimage.distance_transform_edt(~hidden)
        # Grown a little, to join the visible part that it continues.
        distance = ndimage.gaussian_filter(distance - np.sign(distance) / 2 + 0.7, 0.8) * PIXEL
        front, thickness = _without_smear(hidden, reading.far_front, reading.far_thickness)
        layers.append(Layer(np.minimum(outline, distance, dtype=np.float32), *_spread(hidden, front, front - thickness)))
    return layers


def _without_smear(inside: np.ndarray, front: np.ndarray, thickness: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where one part passes before another, a network blends their depths. Give each such pixel to one of them."""
    for axis in (0, 1):
        around = [np.roll(np.where(inside, front, np.nan), shift, axis) for shift in (2, 1, -1, -2)]
        drop = np.abs(around[2] - around[1])
        # A steep face also drops fast, but it goes on dropping to either side.
        cliff = (drop > CLIFF) & (drop > 5 * np.fmax(np.abs(around[1] - around[0]), np.abs(around[3] - around[2])))
        before = np.abs(front - around[1]) < np.abs(front - around[2])
        front, thickness = (
            np.where(cliff, np.where(before, np.roll(m, 1, axis), np.roll(m, -1, axis)), m) for m in (front, thickness)
        )
    return front, thickness


def _follow_normals(depth: np.ndarray, normal: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """Keep the depth's broad form but take its slopes from the normals, which are flat where a face is flat."""
    normal = normal / (np.linalg.norm(normal, axis=0) + 1e-6)
    slopes = -normal[:2] * np.sign(normal[2]) / np.maximum(np.abs(normal[2]), 0.15) * PIXEL
    weights, pull = [], np.zeros_like(depth)
    for slope, axis in zip(slopes, (1, 0)):
        wanted = (slope + np.roll(slope, -1, axis)) / 2
        misfit = wanted - (np.roll(depth, -1, axis) - depth)
        # Where the depth disagrees strongly, the surface breaks, and normals say nothing about the jump.
        weight = (inside & np.roll(inside, -1, axis)) / (1 + (misfit / (1.2 * PIXEL)) ** 4 + (wanted / (3 * PIXEL)) ** 2)
        weights.append((weight, axis))
        pull += np.roll(weight * misfit, 1, axis) - weight * misfit

    def apply(flat: np.ndarray) -> np.ndarray:
        change = flat.reshape(depth.shape)
        out = _TRUST_IN_DEPTH * change
        for weight, axis in weights:
            flow = weight * (np.roll(change, -1, axis) - change)
            out += np.roll(flow, 1, axis) - flow
        return out.ravel()

    system = LinearOperator((depth.size, depth.size), apply, dtype=np.float32)
    return depth + cg(system, pull.ravel(), maxiter=40)[0].reshape(depth.shape)


def _spread(inside: np.ndarray, *maps: np.ndarray) -> list[np.ndarray]:
    """The maps with each pixel outside taking the nearest value inside, so that resampling stays sound at the rim."""
    return list(spread(np.stack(maps), inside).clip(-3, 3))


def flipped(layers: list[Layer], camera: np.ndarray) -> tuple[list[Layer], np.ndarray]:
    """The other reading of the same lines, near for far, and the camera that would see it so."""
    return [Layer(layer.outline, -layer.back, -layer.front) for layer in layers], camera * np.outer([1, 1, -1], [-1, 1, 1])
