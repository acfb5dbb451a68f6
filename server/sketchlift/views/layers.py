"""A reading made into sound geometry: for each pixel of the drawing, up to two stretches of solid along z."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.sparse.linalg import LinearOperator, cg

from ..sketch.regions import signed_distance, spread
from .network import MAP_SIZE
from .reading import Reading
from .rods import straightened
from .silhouette import resized, silhouette

PIXEL = 2 / MAP_SIZE
_TRUST_IN_DEPTH = 0.04  # Against the normals. Lower gives flatter faces, and lets the whole drift.
CLIFF = 7 * PIXEL
_BUILT = ("building", "chair", "furniture", "gun", "table", "vehicle")
_AROUND = np.array([(0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (1, -1), (-1, 1), (-1, -1)])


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
    steepest = 2.5 * PIXEL + 2 * np.hypot(*_slopes(reading.front_normal))
    front, thickness = _without_smear(inside, reading.front, reading.thickness, steepest)
    front = _follow_normals(front, _squared(reading.front_normal, reading), inside)
    back = _follow_normals(front - np.maximum(thickness, 0), _squared(reading.back_normal, reading), inside)
    front, back = straightened(outline, front, back, reading.camera[:, 1] if reading.category in _BUILT else None)
    # The network is unsure of the outermost pixel, so it is used only where a part has no others.
    core = outline > (ndimage.maximum_filter(outline, 5) - 1.5 * PIXEL).clip(0.3 * PIXEL, 1.3 * PIXEL)
    visible = _layer(outline, core, front, back)

    hidden = ndimage.binary_opening(inside & (reading.layered > 0.5), np.ones((2, 2)))
    return [visible, _hidden_layer(reading, hidden, visible)] if hidden.any() else [visible]


def _hidden_layer(reading: Reading, hidden: np.ndarray, visible: Layer) -> Layer:
    front, thickness = _without_smear(hidden, reading.far_front, reading.far_thickness, CLIFF)
    front, back = _smoothed(hidden, 1.2, front, front - thickness.clip(0))

    # A hidden part continues one that shows beside it, so their backs should meet. The gap there is spread inward.
    far, near = spread(np.stack([back, visible.back]), hidden)
    beside = ndimage.maximum_filter(hidden, 7) & ~ndimage.maximum_filter(hidden, 3) & (visible.outline > 0)
    gap = visible.back - far
    beside &= np.abs(gap) < np.minimum(0.35, 0.6 * np.abs(visible.back - near))
    shift = ndimage.gaussian_filter(gap * beside, 5) / (ndimage.gaussian_filter(beside.astype(np.float32), 5) + 0.002)

    # Grown a little, to join that part.
    outline = ndimage.gaussian_filter(signed_distance(hidden) + 1, 0.8) * PIXEL
    return _layer(np.minimum(visible.outline, outline), hidden, front + shift, back + shift)


def _without_smear(
    inside: np.ndarray, front: np.ndarray, thickness: np.ndarray, steepest: np.ndarray | float
) -> tuple[np.ndarray, np.ndarray]:
    """Where one part passes before another, a network ramps between their depths, which would hang a web there.

    A pixel on a slope above `steepest` on both its sides is given to the neighbour that is nearest in depth.
    """
    ramp = np.zeros_like(inside)
    for axis in (0, 1):
        ahead, behind = (way * (np.roll(np.where(inside, front, np.nan), -way, axis) - front) for way in (1, -1))
        ramp |= (np.abs(ahead + behind) > 2 * steepest) & (ahead * behind > 0.2 * steepest**2)
    front, thickness, settled = front.copy(), thickness.copy(), np.pad(inside & ~ramp, 1)
    for widest in (0.12, 0.2, 0.4, 9):
        rows, columns = np.nonzero(inside & ~settled[1:-1, 1:-1])
        ys, xs = rows + _AROUND[:, :1], columns + _AROUND[:, 1:]
        usable = settled[ys + 1, xs + 1]
        gaps = np.where(usable, np.abs(front[ys % MAP_SIZE, xs % MAP_SIZE] - front[rows, columns]), np.inf)
        # A pixel far from its only settled neighbour may yet be reached from the other side.
        done = np.flatnonzero(gaps.min(0, initial=np.inf) < widest)
        best = gaps[:, done].argmin(0)
        for values in (front, thickness):
            values[rows[done], columns[done]] = values[ys[best, done], xs[best, done]]
        settled[rows[done] + 1, columns[done] + 1] = True
    return front, thickness


def _squared(normal: np.ndarray, reading: Reading) -> np.ndarray:
    """In a built thing, a face that is nearly level or upright is meant to be exactly so."""
    if reading.category not in _BUILT:
        return normal
    own = np.tensordot(reading.camera.T, normal / (np.linalg.norm(normal, axis=0) + 1e-6), 1)
    return np.tensordot(reading.camera, own * -np.expm1(-((own / 0.25) ** 4)), 1).astype(np.float32)


def _slopes(normal: np.ndarray) -> np.ndarray:
    """(2, S, S) change in depth from one pixel to the next, along x and along y."""
    normal = normal / (np.linalg.norm(normal, axis=0) + 1e-6)
    return -normal[:2] * np.sign(normal[2]) / np.maximum(np.abs(normal[2]), 0.12) * PIXEL


def _follow_normals(depth: np.ndarray, normal: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """Keep the depth's broad form but take its slopes from the normals, which are flat where a face is flat."""
    weights, pull = [], np.zeros_like(depth)
    for slope, axis in zip(_slopes(normal), (1, 0)):
        wanted = (slope + np.roll(slope, -1, axis)) / 2
        misfit = wanted - (np.roll(depth, -1, axis) - depth)
        # Where the depth disagrees strongly, the surface breaks, and normals say nothing about the jump.
        weight = (inside & np.roll(inside, -1, axis)) / (
            1 + (misfit / (1.2 * PIXEL)) ** 4 + (wanted / (3 * PIXEL)) ** 2
        )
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


def _layer(outline: np.ndarray, known: np.ndarray, front: np.ndarray, back: np.ndarray) -> Layer:
    """Past the known pixels the layer runs on as it was going, so that its rim has neither steps nor a ridge."""
    known = known if known.any() else outline >= outline.max()
    # Near the rim of a round thing it is the square of the thickness that falls steadily.
    middle, square = (front + back) / 2, ((front - back).clip(0) / 2) ** 2
    here = np.indices(known.shape, np.float32)
    nearest = spread(np.stack([*here, middle, *_trend(middle, known), square, *_trend(square, known)]), known)
    steps = (here - nearest[:2]).clip(-2.5, 2.5)
    middle = nearest[2] + (nearest[3:5].clip(-CLIFF, CLIFF) * steps).sum(0)
    half = np.sqrt((nearest[5] + (nearest[6:] * steps).sum(0)).clip(0.05 * nearest[5], nearest[5]))
    return Layer(outline, (middle + half).clip(-3, 3), (middle - half).clip(-3, 3))


def _trend(values: np.ndarray, known: np.ndarray) -> list[np.ndarray]:
    """The smoothed change for each pixel upward and rightward, by the gentler side so that a cliff does not count."""
    values, slopes = np.where(known, values, np.nan), []
    for axis in (0, 1):
        ahead, behind = np.roll(values, -1, axis) - values, values - np.roll(values, 1, axis)
        slope = np.where(np.isnan(behind) | (np.abs(ahead) < np.abs(behind)), ahead, behind)
        slopes += _smoothed(np.isfinite(slope), 1.5, np.nan_to_num(slope))
    return slopes


def _smoothed(known: np.ndarray, width: float, *maps: np.ndarray) -> list[np.ndarray]:
    share = ndimage.gaussian_filter(known.astype(np.float32), width) + 1e-6
    return [ndimage.gaussian_filter(values * known, width) / share for values in maps]


def flipped(layers: list[Layer], camera: np.ndarray) -> tuple[list[Layer], np.ndarray]:
    """The other reading of the same lines, near for far, and the camera that would see it so."""
    return [Layer(layer.outline, -layer.back, -layer.front) for layer in layers], camera * np.outer(
        [1, 1, -1], [-1, 1, 1]
    )
