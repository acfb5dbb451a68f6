"""A reading made into sound geometry: for each pixel of the drawing, up to two stretches of solid along z."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.sparse import coo_matrix
from scipy.sparse.linalg import cg

from ..planes import blurred, grown, resized, signed_distance, spread
from ..surface.vectors import unit
from .network import MAP_SIZE
from .reading import Reading
from .silhouette import silhouette

PIXEL = 2 / MAP_SIZE
_TRUST_IN_DEPTH = 0.04  # Against the normals. Lower gives flatter faces, and lets the whole drift.
CLIFF = 7 * PIXEL
BUILT = ("building", "chair", "furniture", "gun", "table", "vehicle")
_PIXELS = np.indices((MAP_SIZE, MAP_SIZE), np.float32)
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
    steepest = 2.5 * PIXEL + 2 * np.hypot(*_slopes(reading.front_normal.reshape(3, -1).T)).reshape(inside.shape)
    front, thickness = _without_smear(inside, reading.front, reading.thickness, steepest)
    normals = np.stack([reading.front_normal, reading.back_normal])
    front, back = _follow_normals(np.stack([front, front - np.maximum(thickness, 0)]), normals, inside, reading)
    # The network is unsure of the outermost pixel, so it is used only where a part has no others.
    core = outline > (grown(outline, 5) - 1.5 * PIXEL).clip(0.3 * PIXEL, 1.3 * PIXEL)
    visible = _layer(outline, core, front, back)

    hidden = ndimage.binary_opening(inside & (reading.layered > 0.5), np.ones((2, 2)))
    return [visible, _hidden_layer(reading, hidden, visible)] if hidden.any() else [visible]


def _hidden_layer(reading: Reading, hidden: np.ndarray, visible: Layer) -> Layer:
    front, thickness = _without_smear(hidden, reading.far_front, reading.far_thickness, CLIFF)
    front, back = _smoothed(hidden, 1.2, front, front - thickness.clip(0))

    # A hidden part continues one that shows beside it, so their backs should meet. The gap there is spread inward.
    far, near = spread(np.stack([back, visible.back]), hidden)
    beside = grown(hidden, 7) & ~grown(hidden, 3) & (visible.outline > 0)
    gap = visible.back - far
    beside &= np.abs(gap) < np.minimum(0.35, 0.6 * np.abs(visible.back - near))
    shift = blurred(gap * beside, 5) / (blurred(beside, 5) + 0.002)

    # Grown a little, to join that part.
    outline = blurred(signed_distance(hidden) + 1, 0.8) * PIXEL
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


def _squared(normals: np.ndarray, camera: np.ndarray) -> np.ndarray:
    """In a built thing, a face that is nearly level or upright is meant to be exactly so."""
    own = unit(normals) @ camera.astype(np.float32)
    return own * -np.expm1(-np.square(16 * own * own)) @ camera.T.astype(np.float32)


def _slopes(normals: np.ndarray) -> np.ndarray:
    """For (N, 3) normals, the (2, N) change in depth from one pixel to the next, along x and along y."""
    x, y, z = unit(normals).T
    return np.stack([x, y]) * (-PIXEL * np.sign(z) / np.maximum(np.abs(z), 0.12))


def _follow_normals(depths: np.ndarray, normals: np.ndarray, inside: np.ndarray, reading: Reading) -> np.ndarray:
    """Keep the broad form of (K, S, S) depths, but take their slopes from the normals, which are steadier."""
    known = np.broadcast_to(inside, depths.shape)
    depth, normal = depths[known], np.moveaxis(normals, 1, 3)[known]
    slopes = _slopes(_squared(normal, reading.camera) if reading.category in BUILT else normal)
    count, number = len(depth), np.cumsum(known, dtype=np.int32).reshape(known.shape) - 1
    links = []
    for slope, here, beside in zip(slopes, (np.s_[..., :-1], np.s_[:, :-1]), (np.s_[..., 1:], np.s_[:, 1:])):
        both = known[here] & known[beside]
        a, b = number[here][both], number[beside][both]
        links.append((a, b, (slope[a] + slope[b]) / 2))
    a, b, wanted = map(np.concatenate, zip(*links))
    misfit = wanted - (depth[b] - depth[a])
    # Where the depth disagrees strongly, the surface breaks, and normals say nothing about the jump.
    weight = 1 / (1 + np.square((misfit / (1.2 * PIXEL)) ** 2) + (wanted / (3 * PIXEL)) ** 2)
    pull = np.bincount(b, weight * misfit, count) - np.bincount(a, weight * misfit, count)
    own, each = np.bincount(np.r_[a, b], np.tile(weight, 2), count) + _TRUST_IN_DEPTH, np.arange(count, dtype=np.int32)
    system = coo_matrix((np.r_[-weight, -weight, own], (np.r_[a, b, each], np.r_[b, a, each])), dtype=np.float32)
    followed = depths.copy()
    followed[known] += cg(system, pull.astype(np.float32), maxiter=20)[0]
    return followed


def _layer(outline: np.ndarray, known: np.ndarray, front: np.ndarray, back: np.ndarray) -> Layer:
    """Past the known pixels the layer runs on as it was going, so that its rim has neither steps nor a ridge."""
    known = known if known.any() else outline >= outline.max()
    # Near the rim of a round thing it is the square of the thickness that falls steadily.
    middle, square = (front + back) / 2, ((front - back).clip(0) / 2) ** 2
    nearest = spread(np.stack([*_PIXELS, middle, *_trend(middle, known), square, *_trend(square, known)]), known)
    steps = (_PIXELS - nearest[:2]).clip(-2.5, 2.5)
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
    share = blurred(known, width) + 1e-6
    return [blurred(values * known, width) / share for values in maps]


def flipped(layers: list[Layer], camera: np.ndarray) -> tuple[list[Layer], np.ndarray]:
    """The other reading of the same lines, near for far, and the camera that would see it so."""
    return [Layer(layer.outline, -layer.back, -layer.front) for layer in layers], camera * np.outer(
        [1, 1, -1], [-1, 1, 1]
    )


def thickened(layer: Layer, factor: float) -> Layer:
    """Fatter or thinner about its own middle, so that parts stay at their depths."""
    gain = (layer.front - layer.back) * ((factor - 1) / 2)
    return Layer(layer.outline, layer.front + gain, layer.back - gain)
