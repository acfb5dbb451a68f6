"""The layer that the drawing shows."""

import numpy as np

from ..geometry.planes import depth_in, grown, labelled
from ..sketch.regions import rooms
from ..views.maps import Maps
from ..views.network import PIXEL
from .layers import DOUBTFUL, Layer
from .slopes import following_normals

_LARGEST_MARK = 0.1  # As a share of the shape's area.
_DEEPEST_IMPRINT = 10 * PIXEL


def visible_layer(maps: Maps[np.ndarray], outline: np.ndarray) -> Layer:
    """Its depths hold only on its `core`."""
    share = ((maps.layered - DOUBTFUL) / (1 - 2 * DOUBTFUL)).clip(0, 1)
    thickness = maps.thickness * (1 - share) + maps.near_thickness * share
    return Layer(outline, maps.front, maps.front - thickness.clip(0))


def refined(layer: Layer, maps: Maps[np.ndarray], ink: np.ndarray) -> Layer:
    """With the slopes of the normals, which are steadier than those of the depths, and with a plain back."""
    depths, normals = np.stack([layer.front, layer.back]), np.stack([maps.front_normal, maps.back_normal])
    front, back = following_normals(depths, normals, layer.outline > -PIXEL / 2)
    single = (layer.outline > PIXEL) & (maps.layered <= DOUBTFUL)
    return Layer(layer.outline, front, _without_imprints(back, single, ink))


def _without_imprints(back: np.ndarray, solid: np.ndarray, ink: np.ndarray) -> np.ndarray:
    """The network gives thickness, so a window or an eye shows faintly behind too. There, carry the surroundings on."""
    regions, sizes = rooms(grown(ink, 3))
    regions, sizes, back = np.ascontiguousarray(regions[::2, ::2]), sizes / 4, back.copy()
    small = (sizes > 4) & (sizes < _LARGEST_MARK * solid.sum())
    small[0] = False
    labels, count = labelled(grown(small[regions], 9) & solid)
    for number in np.argsort(-np.bincount(labels.ravel())[1:])[:8] + 1 if count else ():
        mark = labels == number
        ring = grown(mark, 7) & solid & (labels == 0)
        if ring.sum() < 4 * np.sqrt(mark.sum()) + 12:
            continue
        around, within = (_quadratics(np.argwhere(each) / len(back)) for each in (ring, mark))
        surface = np.linalg.lstsq(around, back[ring], rcond=None)[0]
        if (
            np.std(around @ surface - back[ring]) < 0.6 * PIXEL
            and np.ptp(within @ surface - back[mark]) < _DEEPEST_IMPRINT
        ):
            share = (depth_in(~ring)[mark] / 3).clip(max=1)
            back[mark] += share * (within @ surface - back[mark])
    return back


def _quadratics(points: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(points)), points, points**2, points.prod(1)])


def core(outline: np.ndarray) -> np.ndarray:
    """The network is unsure of the outermost pixel, so it is used only where a part has no others."""
    return outline > (grown(outline, 5) - 1.5 * PIXEL).clip(0.3 * PIXEL, 1.8 * PIXEL)
