"""A reading made into sound geometry: for each pixel of the drawing, up to two stretches of solid along z."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ..geometry.planes import blurred, blurred_within, grown, resized, signed_distance, spread
from ..views.network import MAP_SIZE, PIXEL
from ..views.reading import Reading
from ..views.silhouette import silhouette
from .rods import straightened
from .slopes import following_normals, run_together, slopes_of

CLIFF = 7 * PIXEL
_WIDEST_STEP = 0.35  # A hidden surface that is further than this from the one beside it is another part.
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
    steepest = 2.5 * PIXEL + 2 * np.hypot(*slopes_of(reading.front_normal.reshape(3, -1).T)).reshape(inside.shape)
    front, thickness = _without_smear(inside, reading.front, reading.thickness, steepest)
    axes = reading.camera if reading.category in BUILT else None
    depths, normals = [front, front - thickness.clip(0)], [reading.front_normal, reading.back_normal]
    front, back = following_normals(np.stack(depths), np.stack(normals), inside, axes)
    front, back = straightened(outline, front, back, None if axes is None else axes[:, 1])
    # The network is unsure of the outermost pixel, so it is used only where a part has no others.
    core = outline > (grown(outline, 5) - 1.5 * PIXEL).clip(0.3 * PIXEL, 1.3 * PIXEL)
    hidden = ndimage.binary_opening(inside & (reading.layered > 0.5), np.ones((2, 2)))
    if not hidden.any():
        return [_layer(outline, core, front, back)]
    behind, rough = _with_hidden_layer(reading, hidden, Layer(outline, front, back), thinnest)
    return [_layer(outline, core, rough.front, rough.back), behind]


def _with_hidden_layer(reading: Reading, hidden: np.ndarray, visible: Layer, thinnest: float) -> tuple[Layer, Layer]:
    """The layer that is `hidden`, and the visible one changed to meet it."""
    outline, front, back = visible.outline, visible.front, visible.back
    inside, hidden = outline > -PIXEL / 2, hidden.copy()
    far_front, far_thickness = _without_smear(hidden, reading.far_front, reading.far_thickness, CLIFF)
    far_thickness = blurred_within(hidden, 1.5, far_thickness.clip(0))[0]
    far_back, near_front, near_back = spread(np.stack([far_front - far_thickness, front, back]), hidden)
    # A hidden part goes on in plain view beside it. Just where the two meet, the network is sure of neither.
    fringe, gap = inside & grown(hidden, 3), np.abs(back - far_back)
    sequel = inside & grown(hidden, 9) & ~fringe & (gap < np.minimum(_WIDEST_STEP, 0.6 * np.abs(back - near_back)))
    between = fringe & ~hidden & grown(sequel, 3)
    hidden |= between
    rear = run_together(np.where(hidden, far_back, back), hidden, sequel)

    back = np.where(sequel, np.minimum(rear, np.maximum(back, front - PIXEL)), back)
    behind = hidden | (sequel & grown(hidden, 3))
    around = blurred(signed_distance(behind), 0.8) * PIXEL
    around += (thinnest - grown(around, 5)).clip(0.2 * PIXEL)
    rear, far_thickness = spread(np.stack([rear, far_thickness]), behind)
    astray = between & (front < near_front - CLIFF)
    front, back = np.where(astray, rear + far_thickness, front), np.where(astray, rear, back)
    return _layer(np.minimum(outline, around), behind, rear + far_thickness, rear), Layer(outline, front, back)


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
        slopes += blurred_within(np.isfinite(slope), 1.5, np.nan_to_num(slope))
    return slopes


def flipped(layers: list[Layer], camera: np.ndarray) -> tuple[list[Layer], np.ndarray]:
    """The other reading of the same lines, near for far, and the camera that would see it so."""
    return [Layer(layer.outline, -layer.back, -layer.front) for layer in layers], camera * np.outer(
        [1, 1, -1], [-1, 1, 1]
    )


def thickened(layer: Layer, factor: float) -> Layer:
    """Fatter or thinner about its own middle, so that parts stay at their depths."""
    gain = (layer.front - layer.back) * ((factor - 1) / 2)
    return Layer(layer.outline, layer.front + gain, layer.back - gain)
